//! Which hunks of a unit a decision takes, and why it leaves the others.

use std::collections::BTreeSet;

use super::units::Unit;
use crate::pairing::match_renames;
use crate::{
    Change, ConflictRegion, Context, Hunk, HunkId, KeptReason, Obstacle, Ownership, Plan, RelPath,
    Selection, Side, Verdict,
};

/// Notes in `plan` what is decided, left or in the way. `stranded` files are left like skipped ones.
pub(super) fn choose_hunks(
    context: &Context,
    (verdict, selection): (Verdict, &Selection),
    Unit { changes: unit, paths, is_one_hunk }: &Unit,
    stranded: &BTreeSet<RelPath>,
    plan: &mut Plan,
) -> BTreeSet<HunkId> {
    let (side, is_one_hunk) = (verdict.side(), *is_one_hunk);
    let targeted: Vec<_> =
        unit.iter().filter(|change| selection.targets(change, context)).collect();
    // The user's edit in the review is accepted with the session's work, but a revert passes it over like any other.
    let is_spared = |hunk: &Hunk| {
        verdict == Verdict::Revert
            && hunk.is_only_users()
            && !context.others
            && !selection.names(hunk)
    };
    let mut chosen = BTreeSet::new();
    for change in &targeted {
        let taken = change.state.hunks.iter().filter(|hunk| selection.takes(change, hunk, context));
        chosen.extend(taken.filter(|hunk| !is_spared(hunk)).map(|hunk| hunk.id));
    }
    // A revert leaves what it cannot put back, and what may be a last copy.
    if verdict == Verdict::Revert && !chosen.is_empty() {
        let lost = unit.iter().map(|change| &change.state).find(|it| !it.is_restorable());
        if let Some(lost) = lost {
            targeted.iter().for_each(|change| plan.keep(change.label(), KeptReason::of(lost)));
            chosen.clear();
        }
        for change in unit {
            // A change that is named goes as asked, unless the file would go with it.
            let stays = |hunk: &&Hunk| {
                hunk.moved_in && !(selection.names(hunk) && change.state.base.exists())
            };
            for hunk in change.state.hunks.iter().filter(stays) {
                if chosen.remove(&hunk.id) || (is_one_hunk && !chosen.is_empty()) {
                    plan.keep(change.label(), KeptReason::MovedIn);
                    chosen.retain(|_| !is_one_hunk);
                }
            }
        }
    }
    let is_folder_rename = unit[0].is_folder && unit[0].old_path.is_some();
    let is_inside = |path: &RelPath| unit[0].paths().any(|folder| path.is_within(folder));
    if paths.iter().any(|path| context.skip.contains(*path) || stranded.contains(*path))
        || (is_folder_rename && context.skip.iter().any(is_inside))
    {
        chosen.clear();
    }
    let is_group = is_one_hunk || !unit[0].members.is_empty();
    if is_group && !chosen.is_empty() && matches!(selection, Selection::Lines { .. }) {
        // Some lines cannot go or stay without the folder or the name that they came with.
        targeted.iter().for_each(|change| plan.block(&change.path, Obstacle::NoRoom, []));
        return BTreeSet::new();
    } else if is_one_hunk && !chosen.is_empty() {
        chosen = unit.iter().flat_map(|change| change.state.ids()).collect();
    }

    // Work that is not the session's own needs the user's answer.
    let is_foreign = |hunk: &Hunk| !selection.names(hunk) && !may_take(context, verdict, hunk);
    let mut declined = BTreeSet::new();
    for change in unit {
        let hunks = change.state.hunks.iter();
        for hunk in hunks.filter(|hunk| chosen.contains(&hunk.id) && is_foreign(hunk)) {
            match context.choices.get(&hunk.id) {
                Some(true) => {}
                Some(false) => drop(declined.insert(hunk.id)),
                None => plan.block(&change.path, Obstacle::Shared, [region(change, hunk, side)]),
            }
        }
    }
    chosen.retain(|id| if is_one_hunk { declined.is_empty() } else { !declined.contains(id) });

    for change in unit {
        let (taken, kept): (Vec<_>, Vec<_>) =
            change.state.hunks.iter().partition(|hunk| chosen.contains(&hunk.id));
        if !taken.is_empty() {
            plan.decided.insert(change.label(), taken.len());
        }
        let is_named = matches!(selection, Selection::Hunks(_) | Selection::Lines { .. });
        if (!is_named || taken.is_empty()) && !kept.is_empty() && selection.targets(change, context)
        {
            plan.left.insert(change.label());
        }
    }
    chosen
}

/// The added files that are skipped ones under another name. Deleting one would lose it, as its old name stays empty.
pub(super) fn stranded(context: &Context) -> BTreeSet<RelPath> {
    let pending = context.ledger.pending();
    let skipped = context.skip.iter().filter_map(|path| pending.get_key_value(path));
    let deleted = skipped.filter(|(_, it)| it.disk.file().is_none());
    let deleted: Vec<_> = deleted.map(|(path, it)| (path, &it.base)).collect();
    let added = pending.iter().filter(|(_, it)| !it.base.exists() && it.renamed.is_none());
    let added: Vec<_> = added.map(|(path, it)| (path, &it.disk)).collect();
    match_renames(&deleted, &added, |_, _| true, context.texts).into_values().collect()
}

fn region(change: &Change, hunk: &Hunk, side: Side) -> ConflictRegion {
    let [current, wanted] = [side, side.other()].map(|side| change.state.side(side).clone());
    let lines = hunk.edit().map(|edit| edit.facing(side));
    ConflictRegion { id: hunk.id, current, wanted, lines }
}

pub(super) fn may_take(context: &Context, verdict: Verdict, hunk: &Hunk) -> bool {
    context.others
        || match context.reviewer.ownership(&hunk.origins) {
            Ownership::Own => true,
            Ownership::Shared => verdict == Verdict::Accept,
            Ownership::Outside => verdict == Verdict::Accept && hunk.is_outside(),
            Ownership::Other => false,
        }
}

//! Accept and revert, for hunks, files and all.

use std::collections::{BTreeMap, BTreeSet, HashMap};

use crate::ledger::Draft;
use crate::pairing::pair;
use crate::partial::settle_lines;
use crate::rename::Named;
use crate::tree::prune;
use crate::{
    Change, Clash, Context, Edit, Entry, FileState, Hunk, HunkId, Kept, Obstacle, Origin, Origins,
    Ownership, Pending, Plan, RelPath, Result, Rewrite, Side, Span, list_with,
};

#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub enum Verdict {
    Accept,
    Revert,
}

#[derive(Debug, Clone)]
pub enum Selection {
    /// Files and folders; the root stands for all.
    Paths(BTreeSet<RelPath>),
    /// These hunks, whoever made them.
    Hunks(BTreeSet<HunkId>),
    /// Files as they were shown. Ownership counts as for `Paths`.
    Shown(BTreeMap<RelPath, BTreeSet<HunkId>>),
    /// The hunks of one of the session's turns that no later turn has changed.
    Turn(u32),
    /// Some of a hunk's removed and added lines, each counted from its start.
    Lines { id: HunkId, old: BTreeSet<u32>, new: BTreeSet<u32> },
}

impl Verdict {
    /// The side that it moves.
    pub fn side(self) -> Side {
        if self == Self::Accept { Side::Base } else { Side::Disk }
    }
}

pub fn decide(context: &Context, verdict: Verdict, selection: &Selection) -> Result<Plan> {
    decide_with(context, verdict, selection, &[])
}

/// The added files that are skipped ones under another name. A file that cannot go back keeps its new name.
fn stranded(context: &Context) -> BTreeSet<RelPath> {
    let pending = context.ledger.pending();
    let skipped = context.skip.iter().filter_map(|path| pending.get_key_value(path));
    let gone = skipped.filter(|(_, it)| it.disk.file().is_none());
    let gone: Vec<_> = gone.map(|(path, it)| (path, &it.base)).collect();
    let come = pending.iter().filter(|(_, it)| !it.base.exists() && it.renamed.is_none());
    let come: Vec<_> = come.map(|(path, it)| (path, &it.disk)).collect();
    pair(&gone, &come, |_, _| true, context.texts).into_values().collect()
}

/// The selection and then the rewrites, as one operation.
pub fn decide_with(
    context: &Context,
    verdict: Verdict,
    selection: &Selection,
    rewrites: &[Rewrite],
) -> Result<Plan> {
    let pending = context.ledger.pending();
    // A file that is named by itself goes by itself, even if it is only listed with its folder.
    let has_named_member = |folder: &Change| match selection {
        Selection::Paths(paths) => folder.members.iter().any(|path| {
            let is_edited = || pending[path].renamed.as_ref().is_some_and(|it| it.hunks.len() > 1);
            paths.contains(path) && folder.paths().all(|own| own != path) && !is_edited()
        }),
        _ => false,
    };
    let changes = list_with(pending, |folder| !has_named_member(folder));
    let mut plan = Plan::default();
    note_stale(&mut plan, context, &changes, selection);

    let mut draft = Draft::new(context.ledger);
    let (side, mut folders) = (verdict.side(), Vec::new());
    let stranded = if verdict == Verdict::Revert { stranded(context) } else { BTreeSet::new() };
    for unit in units(pending, &changes) {
        let aimed: Vec<_> =
            unit.iter().filter(|change| selection.aims_at(change, context)).collect();
        if aimed.is_empty() {
            continue;
        }
        let mut chosen: BTreeSet<_> = aimed
            .iter()
            .flat_map(|change| {
                change.state.hunks.iter().filter(|hunk| selection.takes(change, hunk, context))
            })
            .map(|hunk| hunk.id)
            .collect();
        let own_paths = unit.iter().flat_map(|change| change.paths().chain(&change.members));
        let paths: BTreeSet<_> = own_paths.flat_map(|path| reach(pending, path)).collect();
        let swaps = unit
            .iter()
            .flat_map(|change| change.paths())
            .any(|path| swap_of(pending, path).is_some());
        let is_one_hunk = paths.len() > 1 && (swaps || unit[0].is_repository());
        if verdict == Verdict::Revert && !chosen.is_empty() {
            let lost = unit.iter().map(|change| &change.state).find(|it| !it.is_restorable());
            if let Some(lost) = lost {
                aimed.iter().for_each(|change| plan.keep(change.label(), Kept::of(lost)));
                chosen.clear();
            }
            for change in &unit {
                // A change that is named goes as asked, unless the file would go with it.
                let stays = |hunk: &&Hunk| {
                    hunk.moved_in && !(selection.names(hunk) && change.state.base.exists())
                };
                for hunk in change.state.hunks.iter().filter(stays) {
                    if chosen.remove(&hunk.id) || (is_one_hunk && !chosen.is_empty()) {
                        plan.keep(change.label(), Kept::MovedIn);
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
            aimed.iter().for_each(|change| plan.block(&change.path, Obstacle::NoRoom, []));
            continue;
        } else if is_one_hunk && !chosen.is_empty() {
            chosen = unit.iter().flat_map(|change| change.state.ids()).collect();
        }

        let is_forced = |hunk: &Hunk| !selection.names(hunk) && !may_take(context, verdict, hunk);
        let mut declined = BTreeSet::new();
        for change in &unit {
            for hunk in change
                .state
                .hunks
                .iter()
                .filter(|hunk| chosen.contains(&hunk.id) && is_forced(hunk))
            {
                match context.choices.get(&hunk.id) {
                    Some(true) => {}
                    Some(false) => drop(declined.insert(hunk.id)),
                    None => plan.block(&change.path, Obstacle::Shared, [clash(change, hunk, side)]),
                }
            }
        }
        chosen.retain(|id| if is_one_hunk { declined.is_empty() } else { !declined.contains(id) });

        for change in &unit {
            let (taken, kept): (Vec<_>, Vec<_>) =
                change.state.hunks.iter().partition(|hunk| chosen.contains(&hunk.id));
            if !taken.is_empty() {
                plan.decided.insert(change.label(), taken.len());
            }
            let is_named = matches!(selection, Selection::Hunks(_) | Selection::Lines { .. });
            if (!is_named || taken.is_empty())
                && !kept.is_empty()
                && selection.aims_at(change, context)
            {
                plan.left.insert(change.label());
            }
        }
        let change = unit[0];
        if chosen.is_empty() {
            continue;
        } else if is_one_hunk {
            for (path, state) in paths.into_iter().filter_map(|path| pending.get_key_value(path)) {
                draft.set(path, FileState::clean(state.side(side.other()).clone()));
            }
        } else if !change.members.is_empty()
            && let Some(from) = &change.old_path
        {
            folders.push((from, &change.path, &change.members));
        } else if change.is_repository() {
            change.members.iter().for_each(|path| {
                draft.set(path, FileState::clean(pending[path].side(side.other()).clone()))
            });
        } else {
            let file = draft.named(&change.path);
            let is_listed_across = change.state.base == file.state.base;
            let file =
                if is_listed_across { file } else { Named::alone(&change.path, &change.state) };
            let next = match selection {
                Selection::Lines { id, old, new } if file.state.has(*id) => {
                    plan.covered.insert(HunkId::of((old, new)));
                    file.with_state(settle_lines(
                        &change.path,
                        &file.state,
                        side,
                        *id,
                        [old, new],
                        context.texts,
                    )?)
                }
                _ => file.settled(side, &chosen, context.texts)?,
            };
            for path in draft.replace(vec![(file, next)], context.texts)? {
                plan.block(&path, Obstacle::NoRoom, []);
            }
        }
        plan.covered.extend(chosen);
    }
    for rewrite in rewrites {
        rewrite.apply(side, &mut draft, &mut plan, context)?;
    }
    prune(&mut draft, side);
    // Last, since what is in them has been decided under the names that it was listed by.
    for (old, new, members) in folders {
        let is_new = pending.get(new).is_some_and(|state| !state.base.exists());
        let (ends, is_whole) =
            if side == Side::Base { ([old, new], true) } else { ([new, old], is_new) };
        let origins = Origins::from([Origin::Operation(context.viewer.session)]);
        if !draft.move_folder(side, ends, is_whole, &origins, context.texts)?.is_empty() {
            plan.block(new, Obstacle::NoRoom, []);
        }
        // The folders themselves are part of the rename: their permissions, and those that were emptied on the way.
        for path in members {
            let state = draft.state(path);
            let was_pruned = path.is_within(ends[1])
                && matches!(state.side(side.other()), Entry::Folder { .. })
                && !state.side(side).exists();
            let has_mode = state.hunks.iter().any(|hunk| hunk.span == Span::Mode);
            if was_pruned || (state.base.is_folder() && has_mode) {
                draft.set(path, FileState::clean(state.side(side.other()).clone()));
            }
        }
    }
    if verdict == Verdict::Revert {
        plan.guard_last_copies(&mut draft, context);
    }
    prune(&mut draft, side);
    plan.finish(draft, &BTreeSet::new(), context)
}

/// Makes the changes at and below `paths` the user's own.
pub fn declare_mine(context: &Context, paths: &BTreeSet<RelPath>) -> Result<Plan> {
    let (pending, selection) = (context.ledger.pending(), Selection::Paths(paths.clone()));
    let (mut plan, mut draft) = (Plan::default(), Draft::new(context.ledger));
    let changes = list_with(pending, |_| false);
    for change in changes.iter().filter(|change| selection.aims_at(change, context)) {
        let own: Vec<_> = change.paths().chain(&change.members).collect();
        if change.state.hunks.iter().all(Hunk::is_outside) {
            continue;
        }
        // A new folder that holds the user's file is theirs too.
        let folders = own.iter().flat_map(|path| path.ancestors());
        let folders = folders
            .filter(|it| pending.get(it).is_some_and(|it| it.base.exists() != it.disk.exists()));
        for path in folders.chain(own.iter().copied().cloned()) {
            if let Some(state) = pending.get(&path) {
                draft.set(
                    &path,
                    state.map_hunks(|hunk| {
                        (hunk.origins, hunk.overwrote) = ([Origin::Outside].into(), false);
                    }),
                );
            }
        }
        plan.decided.insert(change.label(), change.state.hunks.len());
        plan.covered.extend(change.state.ids());
    }
    plan.transitions = draft.transitions();
    Ok(plan)
}

impl Selection {
    fn aims_at(&self, change: &Change, context: &Context) -> bool {
        match self {
            Self::Paths(paths) => change.paths().any(|path| {
                [path.clone(), RelPath::default()]
                    .into_iter()
                    .chain(path.ancestors())
                    .any(|path| paths.contains(&path))
            }),
            Self::Hunks(_) | Self::Lines { .. } => {
                change.state.hunks.iter().any(|hunk| self.names(hunk))
            }
            &Self::Turn(number) => change
                .state
                .origins()
                .contains(&Origin::Turn { session: context.viewer.session, number }),
            Self::Shown(files) => change.paths().any(|path| files.contains_key(path)),
        }
    }

    fn names(&self, hunk: &Hunk) -> bool {
        match self {
            Self::Hunks(ids) => ids.contains(&hunk.id),
            Self::Lines { id, .. } => *id == hunk.id,
            _ => false,
        }
    }

    fn takes(&self, change: &Change, hunk: &Hunk, context: &Context) -> bool {
        let is_covered = context.others || context.viewer.has_part_in(hunk);
        match self {
            Self::Paths(_) => is_covered,
            Self::Hunks(_) | Self::Lines { .. } => self.names(hunk),
            &Self::Turn(number) => {
                let turn = Origin::Turn { session: context.viewer.session, number };
                // The order of two sessions' turns is not known here, so another's counts as later.
                let is_later = |origin: &Origin| {
                    if origin.session() == turn.session() {
                        *origin > turn
                    } else {
                        !context.others
                    }
                };
                hunk.origins.contains(&turn)
                    && !hunk.origins.iter().any(|origin| origin.is_turn() && is_later(origin))
            }
            Self::Shown(files) => {
                is_covered && files.get(&change.path).is_some_and(|ids| ids.contains(&hunk.id))
            }
        }
    }
}

fn clash(change: &Change, hunk: &Hunk, side: Side) -> Clash {
    let lines =
        hunk.edit().map(|edit| if side == Side::Base { edit.clone() } else { Edit::flipped(edit) });
    Clash {
        id: hunk.id,
        current: change.state.side(side).clone(),
        wanted: change.state.side(side.other()).clone(),
        lines,
    }
}

fn may_take(context: &Context, verdict: Verdict, hunk: &Hunk) -> bool {
    context.others
        || match context.viewer.ownership(&hunk.origins) {
            Ownership::Own => true,
            Ownership::Shared => verdict == Verdict::Accept,
            Ownership::Outside => verdict == Verdict::Accept && hunk.is_outside(),
            Ownership::Other => false,
        }
}

fn note_stale(plan: &mut Plan, context: &Context, changes: &[Change], selection: &Selection) {
    let known = || changes.iter().flat_map(|change| change.state.ids()).collect::<BTreeSet<_>>();
    match selection {
        Selection::Paths(_) | Selection::Turn(_) => {}
        Selection::Hunks(ids) => plan.vanished.extend(ids.difference(&known())),
        Selection::Lines { id, .. } => {
            plan.vanished.extend(Some(id).filter(|id| !known().contains(id)))
        }
        Selection::Shown(files) => {
            let known = known();
            for (path, ids) in files {
                if context.skip.contains(path) {
                    plan.left.insert(path.as_bytes().to_vec());
                } else if !ids.is_subset(&known) {
                    plan.obstacles.insert(path.clone(), Obstacle::Stale);
                }
            }
        }
    }
}

/// `path` and, where a folder and a file have changed places, everything in that folder.
fn reach<'a>(pending: &'a Pending, path: &'a RelPath) -> impl Iterator<Item = &'a RelPath> {
    let below = pending
        .get(path)
        .is_some_and(|state| state.swaps_folder())
        .then(|| path.below(pending).map(|(path, _)| path));
    std::iter::once(path).chain(below.into_iter().flatten())
}

/// The topmost path at or above this one where a folder and a file have changed places.
fn swap_of(pending: &Pending, path: &RelPath) -> Option<RelPath> {
    let swaps = |path: &RelPath| pending.get(path).is_some_and(|state| state.swaps_folder());
    std::iter::once(path.clone()).chain(path.ancestors()).filter(swaps).last()
}

/// Groups the changes that can only be decided together: a folder with the file it replaced, or the reverse.
fn units<'a>(pending: &Pending, changes: &'a [Change]) -> Vec<Vec<&'a Change>> {
    let mut units: Vec<Vec<&Change>> = Vec::new();
    let mut unit_of: HashMap<RelPath, usize> = HashMap::new();
    for change in changes {
        let (mut unit, index) = (vec![change], units.len());
        // A rename can tie two swaps together.
        for swap in change.paths().filter_map(|path| swap_of(pending, path)) {
            if let Some(earlier) = unit_of.insert(swap, index).filter(|&earlier| earlier != index) {
                let mut joined = std::mem::take(&mut units[earlier]);
                joined.append(&mut unit);
                unit = joined;
                unit_of.values_mut().filter(|at| **at == earlier).for_each(|at| *at = index);
            }
        }
        units.push(unit);
    }
    units.retain(|unit| !unit.is_empty());
    units
}

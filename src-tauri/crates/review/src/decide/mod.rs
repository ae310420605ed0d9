//! Accept and revert, for hunks, files and all, and "this is mine".

mod choice;
mod placement;
mod selection;
mod transfer;
mod units;

use std::collections::BTreeSet;

use self::choice::{choose_hunks, stranded};
pub use self::selection::Selection;
pub use self::transfer::{Run, Transfer, Transfers, transfer};
use self::units::{Unit, units};
use crate::ledger::Draft;
use crate::partial::resolve_lines;
use crate::rename::LogicalFile;
use crate::tree::remove_emptied_folders;
use crate::{
    Change, Context, Entry, Hunk, HunkId, Obstacle, Origin, Plan, RelPath, Result, Rewrite, Side,
    Span, list_with,
};

#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub enum Verdict {
    Accept,
    Revert,
}

impl Verdict {
    /// The side that it moves.
    pub fn side(self) -> Side {
        if self == Self::Accept { Side::Base } else { Side::Disk }
    }
}

/// Plans the decision on `selection` and then the `rewrites`, as one operation.
pub fn decide(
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
    selection.note_stale(&changes, context, &mut plan);

    let mut draft = Draft::new(context.ledger);
    let (side, mut folders) = (verdict.side(), Vec::new());
    let stranded = if verdict == Verdict::Revert { stranded(context) } else { BTreeSet::new() };
    for unit in units(pending, &changes) {
        if !unit.iter().any(|change| selection.targets(change, context)) {
            continue;
        }
        let unit = Unit::new(pending, unit);
        let chosen = choose_hunks(context, (verdict, selection), &unit, &stranded, &mut plan);
        let change = unit.changes[0];
        let mut resolve_whole = |path| {
            pending.get(path).inspect(|state| draft.set(path, state.resolved_whole(side)));
        };
        if chosen.is_empty() {
            continue;
        } else if unit.is_one_hunk {
            unit.paths.into_iter().for_each(&mut resolve_whole);
        } else if change.is_repository() {
            change.members.iter().for_each(resolve_whole);
        } else if let (Some(old), [_, ..]) = (&change.old_path, &change.members[..]) {
            folders.push((old, &change.path, &change.members));
        } else {
            let mut file = draft.logical_file(&change.path);
            if file.state.base != change.state.base {
                file = LogicalFile::ignoring_rename(&change.path, &change.state);
            }
            let next = match selection {
                Selection::Lines { id, old, new } if file.state.has(*id) => {
                    plan.covered.insert(HunkId::of((old, new)));
                    let (path, texts) = (&change.path, context.texts);
                    file.with_state(resolve_lines(path, &file.state, side, *id, [old, new], texts)?)
                }
                _ => file.resolved(side, &chosen, context.texts)?,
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
    remove_emptied_folders(&mut draft, side);
    // Renamed folders come last, since what is in them has been decided under the names that it was listed by.
    for (old, new, members) in folders {
        let is_new = pending.get(new).is_some_and(|state| !state.base.exists());
        let (ends, is_whole) =
            if side == Side::Base { ([old, new], true) } else { ([new, old], is_new) };
        if !draft.move_folder(side, ends, is_whole, &context.origins(), context.texts)?.is_empty() {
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
                draft.set(path, state.resolved_whole(side));
            }
        }
    }
    if verdict == Verdict::Revert {
        plan.guard_last_copies(&mut draft, context);
    }
    remove_emptied_folders(&mut draft, side);
    plan.finish(draft, &BTreeSet::new(), context)
}

/// Makes the changes at and below `paths` the user's own.
pub fn declare_mine(context: &Context, paths: &BTreeSet<RelPath>) -> Result<Plan> {
    let (pending, selection) = (context.ledger.pending(), Selection::Paths(paths.clone()));
    let (mut plan, mut draft) = (Plan::default(), Draft::new(context.ledger));
    let changes = list_with(pending, |_| false);
    for change in changes.iter().filter(|change| selection.targets(change, context)) {
        let own: Vec<_> = change.paths().chain(&change.members).collect();
        if change.state.hunks.iter().all(Hunk::is_outside) {
            continue;
        }
        // A new folder that holds the user's file is theirs too.
        let folders = own.iter().flat_map(|path| path.ancestors());
        let folders = folders
            .filter(|it| pending.get(it).is_some_and(|it| it.base.exists() != it.disk.exists()));
        for path in folders.chain(own.iter().copied().cloned()) {
            draft.edit_hunks(&path, |it| {
                (it.origins, it.overwrote) = ([Origin::Outside].into(), false)
            });
        }
        plan.decided.insert(change.label(), change.state.hunks.len());
        plan.covered.extend(change.state.ids());
    }
    plan.transitions = draft.transitions();
    Ok(plan)
}

use std::collections::BTreeSet;

use super::Rewind;
use crate::merge::reapply;
use crate::rename::LogicalFile;
use crate::rename_history::Renames;
use crate::{Context, Entry, Obstacle, Plan, RecordedStep, RelPath, Result, Side, Transition};

/// Takes back an operation, or an undo, and keeps whatever has happened since.
pub fn undo(context: &Context, operation: &RecordedStep) -> Result<Plan> {
    let mut rewind = Rewind::new(context);
    rewind.find_movable(operation.transitions.iter().map(|it| (&it.path, &it.before.disk)));
    let followed = undo_across_renames(&mut rewind, operation)?;
    for it in operation.transitions.iter().filter(|it| !followed.contains(&it.path)) {
        let Transition { path, before, after } = it;
        if !rewind.can_write(path, &before.disk, it.moves(Side::Disk)) {
            continue;
        }
        if is_untouched(context, it) {
            rewind.draft.set(path, before.clone());
            rewind.exact.insert(path.clone());
            continue;
        }
        let [from, to, current] = [after, before, &context.ledger.state(path)]
            .map(|it| LogicalFile::ignoring_rename(path, it));
        match reapply(context, [&from, &to], operation.id, &current)? {
            Ok(next) if next == current => {}
            Ok(next) => rewind.draft.set(path, next.state),
            Err(regions) => rewind.block(path, Obstacle::Overlap, regions),
        }
    }
    rewind.finish()
}

fn is_untouched(context: &Context, Transition { path, after, .. }: &Transition) -> bool {
    let now = context.ledger.state(path);
    (&now.base, &now.disk) == (&after.base, &after.disk)
}

/// Deals with the files that have changed since, and have had more than one name. Returns the paths that it covers.
fn undo_across_renames(rewind: &mut Rewind, operation: &RecordedStep) -> Result<BTreeSet<RelPath>> {
    let (context, mut covered) = (rewind.context, BTreeSet::new());
    if operation.transitions.iter().all(|it| is_untouched(context, it)) {
        return Ok(covered);
    }
    let renames = Renames::of(std::slice::from_ref(operation), Side::Disk, context.texts);
    let is_leaf = |entry: &Entry| entry.exists() && !entry.is_folder();
    let arrivals: BTreeSet<_> = renames.files.values().map(|(to, _)| to).collect();
    let mut claimed = BTreeSet::new();
    for it in &operation.transitions {
        let name = renames.files.get(&it.path).map_or(&it.path, |(to, _)| to);
        let Some(then) = operation.transition(name).filter(|then| is_leaf(&then.after.disk)) else {
            continue;
        };
        if arrivals.contains(&it.path) || it.before.disk.is_folder() {
            continue;
        }
        let (before, after) =
            (LogicalFile::of(&it.path, &it.before), LogicalFile::of(name, &then.after));
        let paths: BTreeSet<_> = before.names().into_iter().chain(after.names()).collect();
        let own: Vec<_> = paths.iter().filter_map(|path| operation.transition(path)).collect();
        if own.iter().all(|it| is_untouched(context, it)) {
            continue;
        }
        let now = context.texts.current_name(name, operation.id)?;
        let current = LogicalFile::of(&now, &context.ledger.state(&now));
        let names: BTreeSet<_> = paths.iter().chain([&current.base_name, &now]).cloned().collect();
        // Otherwise its paths are shared with other files, and are better undone one by one.
        let tells_all = own.iter().all(|it| {
            let holds = |file: &LogicalFile, state: &crate::FileState, side| {
                let is_here = *file.name(side) == it.path;
                state.side(side) == if is_here { file.state.side(side) } else { &Entry::Absent }
            };
            [Side::Base, Side::Disk]
                .into_iter()
                .all(|side| holds(&before, &it.before, side) && holds(&after, &it.after, side))
        });
        let is_other =
            |path: &RelPath| !paths.contains(path) && operation.transition(path).is_some();
        let has_lost_base = after.state.base.exists() && !current.state.base.exists();
        if names.len() == 1
            || !tells_all
            || has_lost_base
            || names.iter().any(is_other)
            || !claimed.is_disjoint(&names)
        {
            continue;
        }
        covered.extend(paths);
        claimed.extend(names.iter().cloned());
        if names.iter().any(|path| context.skip.contains(path)) {
            rewind.leave(&now, false, None);
        } else if rewind.can_write(&now, &before.state.disk, before.state.disk != after.state.disk)
        {
            match reapply(context, [&after, &before], operation.id, &current)? {
                Ok(next) => rewind.files.push((current, next)),
                Err(regions) => rewind.block(&now, Obstacle::Overlap, regions),
            }
        }
    }
    Ok(covered)
}

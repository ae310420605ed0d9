use std::collections::BTreeMap;
use std::sync::Arc;

use belay_ids::StepId;

use super::Rewind;
use crate::merge::reapply_sides;
use crate::rename::LogicalFile;
use crate::rename_history::Renames;
use crate::{
    Context, FileState, KeptReason, Origin, Origins, Plan, RecordedStep, RelPath, Result, Side,
};

/// Puts every file that the `later` steps changed back as it was before them. The baseline stays. Only the first
/// edit of each path needs its hunks.
pub fn restore(context: &Context, later: &[RecordedStep]) -> Result<Plan> {
    let mut rewind = Rewind::new(context);
    let mut past: BTreeMap<&RelPath, (&Arc<FileState>, Origins)> = BTreeMap::new();
    // From each renamed file's name now to the one that it is to get back.
    let mut first_name_of: BTreeMap<RelPath, RelPath> = BTreeMap::new();
    for step in later {
        for edit in step.edits() {
            let (_, work) = past.entry(&edit.path).or_insert((&edit.before, Origins::new()));
            work.extend(&step.origins);
        }
        // Whoever worked on a file worked on it under its next name too.
        for (from, (to, _)) in
            Renames::of(std::slice::from_ref(step), Side::Disk, context.texts).files
        {
            let work = past.get(&from).map(|(_, work)| work.clone()).unwrap_or_default();
            past.get_mut(&to).into_iter().for_each(|(_, later)| later.extend(&work));
            let first = first_name_of.remove(&from).unwrap_or(from);
            first_name_of.insert(to, first);
        }
    }
    rewind.find_movable(past.iter().map(|(path, (wanted, _))| (*path, &wanted.disk)));
    let returning: Vec<_> =
        past.values().filter(|(it, _)| it.is_moved_in()).map(|(it, _)| &it.disk).collect();
    for (&path, (wanted, work)) in &past {
        let current = context.ledger.state(path);
        let are_folders = wanted.disk.is_folder() && current.disk.is_folder();
        let is_same = wanted.disk == current.disk
            || (are_folders && wanted.disk.permissions().and(current.disk.permissions()).is_none());
        if work.is_empty() || is_same || !rewind.can_write(path, &wanted.disk, true) {
            continue;
        }
        if current.is_moved_in() && !wanted.is_moved_in() && !returning.contains(&&current.disk) {
            rewind.leave(path, false, Some(KeptReason::MovedIn));
            continue;
        }
        let state = if wanted.base == current.base {
            (***wanted).clone()
        } else {
            let after = FileState { base: current.base.clone(), ..(***wanted).clone() };
            let [now, after] = [&*current, &after].map(|it| LogicalFile::ignoring_rename(path, it));
            // It starts from the file as it is, so nothing can overlap it.
            reapply_sides(context, [&now, &after], StepId::MAX, &now)?
                .unwrap_or_else(|_| (*current).clone())
        };
        // A folder goes only when it is empty, so whoever made it loses nothing.
        let is_folder = wanted.disk.is_folder() != current.disk.is_folder()
            && wanted.disk.exists() != current.disk.exists();
        let is_own = |origin: &Origin| {
            (origin.session() == Some(context.reviewer.session) && !origin.is_edit())
                || *origin == Origin::Git
        };
        // The user may have declared a turn's step their own.
        let stayed = wanted.ids();
        let is_declared =
            current.hunks.iter().any(|hunk| hunk.is_outside() && !stayed.contains(&hunk.id))
                && wanted.base == current.base;
        let is_foreign = !work.iter().all(is_own) || is_declared;
        if !(is_folder && is_foreign && !context.others) {
            if rewind.may_take(path, &state.disk, is_foreign) {
                rewind.draft.set(path, state);
            }
            rewind.plan.work.insert(path.clone(), work.clone());
        }
    }
    // A file that does not go back to its old name keeps its new one.
    loop {
        let is_restored = |path: &RelPath| {
            let Some((wanted, _)) = past.get(path) else { return true };
            wanted.disk.file().is_none() || rewind.draft.state(path).disk == wanted.disk
        };
        let stranded = first_name_of.extract_if(.., |_, first| !is_restored(first));
        let stranded: Vec<_> = stranded.map(|(name, _)| name).collect();
        if stranded.is_empty() {
            return rewind.finish();
        }
        for name in stranded.iter().filter(|name| context.ledger.disk().contains_key(name)) {
            if rewind.draft.changed.remove(name).is_some() {
                rewind.leave(name, false, None);
            }
        }
    }
}

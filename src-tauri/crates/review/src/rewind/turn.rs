use std::collections::{BTreeMap, BTreeSet, HashMap};

use belay_ids::StepId;

use super::Rewind;
use crate::merge::{MergeResult, reapply};
use crate::rename::LogicalFile;
use crate::rename_history::Renames;
use crate::{
    Context, Entry, FileState, Hunk, KeptReason, Obstacle, Origin, Plan, RecordedStep, RelPath,
    Result, Side, Transition,
};

/// What reverting a turn has to know. Each list is oldest first.
pub struct TurnHistory {
    pub turn: Origin,
    pub steps: Vec<RecordedStep>,
    /// The accepts since it began, but for undone ones.
    pub accepts: Vec<RecordedStep>,
    /// The operations that have dealt with some of its files: earlier reverts of it, and "this is mine".
    pub reverts_and_claims: Vec<RecordedStep>,
    /// The latest revert of it that left nothing, and is not undone.
    pub whole_revert: Option<StepId>,
}

impl TurnHistory {
    /// Takes in a restore to just after the step `moment`, which brings back what was reverted since.
    pub fn note_restore(&mut self, moment: StepId) {
        let is_revert = |step: &RecordedStep| step.edits().next().is_some();
        if self.steps.first().is_some_and(|first| first.id <= moment) {
            self.reverts_and_claims.retain(|step| step.id <= moment || !is_revert(step));
            self.whole_revert = self.whole_revert.filter(|&step| step <= moment);
        }
    }
}

/// What one step did to one file. The two transitions differ for a rename.
#[derive(Clone, Copy)]
struct Edit<'a> {
    step: &'a RecordedStep,
    from: &'a Transition,
    to: &'a Transition,
}

/// Inverts the turn's steps on today's files, under today's names.
pub fn revert_turn(context: &Context, history: &TurnHistory) -> Result<Plan> {
    let (mut rewind, turn) = (Rewind::new(context), history.turn);
    let reverted = history.steps.partition_point(|step| Some(step.id) < history.whole_revert);
    let (mut files, folders) = edits_by_file(context, &history.steps[reverted..])?;
    for operation in &history.reverts_and_claims {
        let mut names = BTreeSet::new();
        let is_dealt_with =
            |it: &&Transition| it.moves(Side::Disk) || it.before.origins() != it.after.origins();
        for it in operation.transitions.iter().filter(is_dealt_with) {
            names.extend([it.path.clone(), name_now(context, operation, it)?]);
        }
        // A name that another of the turn's files goes by says nothing about this one.
        let own_names: BTreeSet<_> = files.keys().cloned().collect();
        let is_former = |path: &RelPath| names.contains(path) && !own_names.contains(path);
        let is_taken_back = |Edit { from, to, .. }: &Edit| {
            let at = |path: &RelPath| operation.transition(path).filter(|_| names.contains(path));
            is_former(&from.path)
                || is_former(&to.path)
                || at(&to.path).is_some_and(|it| it.before.disk == to.after.disk)
                || at(&from.path).is_some_and(|it| it.after.disk == from.before.disk)
        };
        for (name, edits) in &mut files {
            if names.contains(name) || edits.iter().any(is_taken_back) {
                edits.retain(|edit| edit.step.id > operation.id);
            }
        }
    }
    files.retain(|_, edits| !edits.is_empty());
    // A rename whose old name has edits of its own is taken back as two files.
    let logical_file = |path: &RelPath, state: &FileState| match &state.renamed {
        Some(renamed) if files.contains_key(&renamed.from) => {
            LogicalFile::ignoring_rename(path, state)
        }
        _ => LogicalFile::of(path, state),
    };
    let unanswered = Context { choices: &BTreeMap::new(), ..*context };
    let disown = |hunk: &mut Hunk| {
        if hunk.origins.iter().any(|origin| ![turn, Origin::Git].contains(origin)) {
            hunk.origins.remove(&turn);
        }
    };
    let mut old_names = Vec::new();
    for (path, edits) in &files {
        let current = logical_file(path, &context.ledger.state(path));
        let names = edits.iter().map(|edit| &edit.from.path).chain([path, &current.base_name]);
        let names: BTreeSet<_> = names.cloned().collect();
        if names.len() > 1 && !names.is_disjoint(context.skip) {
            names.iter().for_each(|name| rewind.leave(name, current.state.disk.is_folder(), None));
            continue;
        }
        let writes = |edit: &Edit| edit.from.before.disk != edit.to.after.disk;
        if !edits.iter().all(|edit| rewind.can_write(path, &edit.from.before.disk, writes(edit))) {
            let former = names.iter().filter(|name| !context.ledger.disk().contains_key(name));
            former.for_each(|name| rewind.leave(name, current.state.disk.is_folder(), None));
            continue;
        }
        if edits.iter().any(|edit| edit.to.after.is_moved_in() && !edit.from.before.is_moved_in())
            && current.state.disk.exists()
        {
            rewind.leave(path, false, Some(KeptReason::MovedIn));
            continue;
        }
        let start = with_accepts_undone(&unanswered, history, edits, &current, logical_file)?;
        let untouched = start.ids();
        let (mut next, is_answered) = match inverted(context, edits, start.clone(), logical_file)? {
            Ok(done) => done,
            Err(regions) => {
                // What a repair or a cell's revert left of a line is still the turn's, though no step wrote it so.
                let is_its_own = |hunk: &&Hunk| hunk.origins.iter().eq([&turn]);
                let own = start.state.hunks.iter().filter(is_its_own).map(|hunk| hunk.id).collect();
                let without = start.resolved(Side::Disk, &own, context.texts)?;
                let Ok(done) = inverted(context, edits, without, logical_file)? else {
                    rewind.block(path, Obstacle::Overlap, regions);
                    continue;
                };
                done
            }
        };
        if (&next.state.disk, &next.disk_name) == (&current.state.disk, path) {
            continue;
        }
        if [&next.base_name, &next.disk_name].iter().any(|name| context.skip.contains(name)) {
            rewind.leave(path, current.state.disk.is_folder(), None);
            continue;
        }
        next.state.hunks.iter_mut().filter(|hunk| !untouched.contains(&hunk.id)).for_each(disown);
        let stayed = next.ids();
        let is_shared = |edit: &Edit| {
            edit.step.origins.iter().any(|origin| ![turn, Origin::Git].contains(origin))
        };
        let is_others =
            |hunk: &Hunk| !stayed.contains(&hunk.id) && !context.reviewer.has_part_in(hunk);
        let is_foreign = edits.iter().any(is_shared) || current.state.hunks.iter().any(is_others);
        if rewind.may_take(path, &next.state.disk, is_foreign && !is_answered) {
            if ![&current.base_name, path].contains(&&next.disk_name) {
                old_names.push(next.disk_name.clone());
            }
            rewind.files.push((current, next));
        }
    }
    rewind.place()?;
    // A file that is back under its old name has taken on the origins of the deletion there.
    for path in old_names {
        let state = rewind.draft.state(&path);
        if state.disk.exists() && state.renamed.is_none() {
            rewind.draft.edit_hunks(&path, disown);
        }
    }
    for (old, new) in folders {
        move_folder_back(&mut rewind, &old, &new)?;
    }
    rewind.plan.guard_last_copies(&mut rewind.draft, context);
    rewind.finish()
}

/// Whatever has come into a folder since it was renamed goes back with it.
fn move_folder_back(rewind: &mut Rewind, old: &RelPath, new: &RelPath) -> Result<()> {
    let Rewind { context, plan, draft, .. } = rewind;
    let is_going = context.ledger.disk().contains_key(new) && !draft.state(new).disk.exists();
    let is_left = |label: &Vec<u8>| label.starts_with(&new.label(true));
    let is_skipped = context.skip.iter().any(|it| it.is_within(old) || it.is_within(new));
    if is_going
        && draft.state(old).disk.is_folder()
        && !is_skipped
        && !plan.left.iter().any(is_left)
    {
        let origins = context.origins();
        if !draft.move_folder(Side::Disk, [new, old], true, &origins, context.texts)?.is_empty() {
            plan.block(new, Obstacle::NoRoom, []);
        }
    }
    Ok(())
}

type Files<'a> = BTreeMap<RelPath, Vec<Edit<'a>>>;

/// Each file's edits, newest first, by its name now. With them, the folders that were renamed.
fn edits_by_file<'a>(
    context: &Context,
    steps: &'a [RecordedStep],
) -> Result<(Files<'a>, Vec<(RelPath, RelPath)>)> {
    let (mut files, mut folders) = (Files::new(), Vec::new());
    // From a file's name before the step at hand to its name now.
    let mut names: HashMap<&RelPath, RelPath> = HashMap::new();
    for (index, step) in steps.iter().enumerate().rev() {
        let mut renames = Renames::of(std::slice::from_ref(step), Side::Disk, context.texts);
        // Where the turn had cleared the way for it, the two files at that name are better taken one by one.
        renames.files.retain(|from, (to, _)| {
            let is_folder = step
                .transition(from)
                .is_some_and(|it| matches!(it.before.disk, Entry::Folder { .. }));
            !is_folder && steps[..index].iter().all(|earlier| earlier.transition(to).is_none())
        });
        let arrivals: BTreeSet<_> = renames.files.values().map(|(to, _)| to).collect();
        let mut earlier_names = Vec::new();
        for from in step.edits().filter(|edit| !arrivals.contains(&edit.path)) {
            let renamed = renames.files.get(&from.path);
            let to = renamed.and_then(|(to, _)| step.transition(to)).unwrap_or(from);
            let name = match names.remove(&to.path) {
                Some(name) => name,
                None => name_now(context, step, to)?,
            };
            files.entry(name.clone()).or_default().push(Edit { step, from, to });
            earlier_names.push((&from.path, name));
        }
        names.extend(earlier_names);
        folders.append(&mut renames.folders);
    }
    Ok((files, folders))
}

/// Where a path is now that a step changed. A deleted one goes where its folder went.
fn name_now(context: &Context, step: &RecordedStep, changed: &Transition) -> Result<RelPath> {
    let (path, entry) = (&changed.path, &changed.after.disk);
    if entry.exists() && context.ledger.disk().get(path) == Some(entry) {
        return Ok(path.clone());
    }
    let is_there = |path: &RelPath| step.transition(path).is_none_or(|it| it.after.disk.exists());
    let Some(known) = path.with_ancestors().find(is_there) else {
        return Ok(path.clone());
    };
    Ok(path.moved(&known, &context.texts.current_name(&known, step.id)?))
}

/// `file` with these edits taken back, and whether that needed one of the user's choices.
fn inverted(
    context: &Context,
    edits: &[Edit],
    mut file: LogicalFile,
    logical_file: impl Fn(&RelPath, &FileState) -> LogicalFile,
) -> Result<MergeResult<(LogicalFile, bool)>> {
    let unanswered = Context { choices: &BTreeMap::new(), ..*context };
    let mut is_answered = false;
    for Edit { step, from, to } in edits {
        let (mut before, mut after) =
            (logical_file(&from.path, &from.before), logical_file(&to.path, &to.after));
        // A step leaves the baseline alone, even where a rename makes it look otherwise.
        (after.state.base, after.base_name) = (before.state.base.clone(), before.base_name.clone());
        if !after.state.disk.exists() {
            (before.disk_name, after.disk_name) = (file.disk_name.clone(), file.disk_name.clone());
        }
        if !context.choices.is_empty() {
            is_answered |= reapply(&unanswered, [&after, &before], step.id, &file)?.is_err();
        }
        match reapply(context, [&after, &before], step.id, &file)? {
            Ok(next) => file = next,
            Err(regions) => return Ok(Err(regions)),
        }
    }
    Ok(Ok((file, is_answered)))
}

/// `current` with the turn's accepted hunks pending again, as far as later accepts have left them alone.
fn with_accepts_undone(
    context: &Context,
    history: &TurnHistory,
    edits: &[Edit],
    current: &LogicalFile,
    logical_file: impl Fn(&RelPath, &FileState) -> LogicalFile,
) -> Result<LogicalFile> {
    let mut file = current.clone();
    let Some(first) = edits.last().filter(|_| !history.accepts.is_empty()) else { return Ok(file) };
    let has_one_name = first.to.path == current.disk_name;
    let versions = match has_one_name {
        true => Vec::new(),
        false => context.texts.versions_since(&first.to.path, Side::Disk, first.step.id)?,
    };
    for accept in history.accepts.iter().rev() {
        let name =
            versions.iter().rfind(|it| it.step < accept.id).map_or(&first.to.path, |it| &it.name);
        let Some(it) = accept.transition(name) else { continue };
        let (before, after) = (logical_file(name, &it.before), logical_file(name, &it.after));
        let stayed = after.ids();
        let accepted = before.hunks().filter(|hunk| !stayed.contains(&hunk.id));
        let (turns, others): (Vec<_>, Vec<_>) =
            accepted.partition(|hunk| hunk.origins.contains(&history.turn));
        if !turns.is_empty() {
            let others = others.iter().map(|hunk| hunk.id).collect();
            let without = before.resolved(Side::Base, &others, context.texts)?;
            file = reapply(context, [&after, &without], accept.id, &file)?.unwrap_or(file);
        }
    }
    Ok(file)
}

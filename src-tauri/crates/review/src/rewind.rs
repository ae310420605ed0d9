//! Operations that reach into the past: undo, reverting a turn, and restoring.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use crate::fold::settle;
use crate::ledger::Draft;
use crate::merge::{carry, carry_sides};
use crate::{
    Clash, ContentId, Context, Entry, FileState, Hunk, HunkId, Obstacle, Origin, Origins, PastStep,
    Plan, RelPath, Result, Side, Transition,
};

/// Takes back an operation, or an undo, and keeps whatever has happened since.
pub fn undo(context: &Context, operation: &PastStep) -> Result<Plan> {
    let mut rewind = Rewind::new(context);
    for transition in operation.transitions.iter().map(Transition::reversed) {
        if rewind.can_write(&transition.path, &transition.after.disk, transition.moves(Side::Disk))
        {
            match carry(
                context,
                &transition,
                operation.id,
                &context.ledger.state(&transition.path),
            )? {
                Ok(state) => rewind.draft.set(&transition.path, state),
                Err(clashes) => rewind.plan.block(&transition.path, Obstacle::Overlap, clashes),
            }
        }
    }
    rewind.finish()
}

/// Inverts `steps`, which are the turn's, on today's files. `accepts` are the accepts that stand since it began.
pub fn revert_turn(
    context: &Context,
    turn: Origin,
    steps: &[PastStep],
    accepts: &[PastStep],
) -> Result<Plan> {
    let mut rewind = Rewind::new(context);
    let mut edits: BTreeMap<&RelPath, Vec<_>> = BTreeMap::new();
    for step in steps.iter().rev() {
        step.edits().for_each(|edit| edits.entry(&edit.path).or_default().push((step, edit)));
    }
    for (path, edits) in edits {
        if !edits.iter().all(|(_, edit)| rewind.can_write(path, &edit.before.disk, true)) {
            continue;
        }
        let current = context.ledger.state(path);
        let start = unaccepted(context, turn, path, accepts, &current)?;
        let untouched = start.ids();
        let (mut state, is_answered) = match inverted(context, &edits, start.clone())? {
            Ok(done) => done,
            Err(clashes) => {
                // What a repair or a cell's revert left of a line is still the turn's, though no step wrote it so.
                let is_its_own = |hunk: &&Hunk| hunk.origins.iter().eq([&turn]);
                let own = start.hunks.iter().filter(is_its_own).map(|hunk| hunk.id).collect();
                let without = settle(path, &start, Side::Disk, &own, context.texts)?;
                let Ok(done) = inverted(context, &edits, without)? else {
                    rewind.plan.block(path, Obstacle::Overlap, clashes);
                    continue;
                };
                done
            }
        };
        if state.disk == current.disk {
            continue;
        }
        for hunk in state
            .hunks
            .iter_mut()
            .filter(|hunk| hunk.origins.len() > 1 && !untouched.contains(&hunk.id))
        {
            hunk.origins.remove(&turn);
        }
        let stayed = state.ids();
        let is_foreign =
            edits.iter().any(|(step, _)| step.origins.iter().any(|origin| *origin != turn))
                || current
                    .hunks
                    .iter()
                    .any(|hunk| !stayed.contains(&hunk.id) && !context.viewer.has_part_in(hunk));
        rewind.set(path, state, is_foreign && !is_answered);
    }
    rewind.finish()
}

/// `state` less these edits, and whether it took one of the user's choices to get there.
fn inverted(
    context: &Context,
    edits: &[(&PastStep, &Transition)],
    mut state: FileState,
) -> Result<std::result::Result<(FileState, bool), Vec<Clash>>> {
    let unanswered = Context { choices: &BTreeMap::new(), ..*context };
    let mut is_answered = false;
    for (step, edit) in edits {
        let inverse = edit.reversed();
        if !context.choices.is_empty() {
            is_answered |= carry(&unanswered, &inverse, step.id, &state)?.is_err();
        }
        match carry(context, &inverse, step.id, &state)? {
            Ok(next) => state = next,
            Err(clashes) => return Ok(Err(clashes)),
        }
    }
    Ok(Ok((state, is_answered)))
}

/// `current` with the turn's accepted hunks pending again, as far as later accepts have left them alone.
fn unaccepted(
    context: &Context,
    turn: Origin,
    path: &RelPath,
    accepts: &[PastStep],
    current: &FileState,
) -> Result<FileState> {
    let mut state = current.clone();
    for accept in accepts.iter().rev() {
        let Ok(index) = accept.transitions.binary_search_by(|transition| transition.path.cmp(path))
        else {
            continue;
        };
        let Transition { before, after, .. } = &accept.transitions[index];
        let stayed = after.ids();
        let (turns, others): (Vec<_>, Vec<_>) = before
            .hunks
            .iter()
            .filter(|hunk| !stayed.contains(&hunk.id))
            .partition(|hunk| hunk.origins.contains(&turn));
        if !turns.is_empty() {
            let without = settle(
                path,
                before,
                Side::Base,
                &others.iter().map(|hunk| hunk.id).collect(),
                context.texts,
            )?;
            let change =
                Transition { path: path.clone(), before: after.clone(), after: without.into() };
            let unanswered = Context { choices: &BTreeMap::new(), ..*context };
            state = carry(&unanswered, &change, accept.id, &state)?.unwrap_or(state);
        }
    }
    Ok(state)
}

/// Puts every file that the `later` steps changed back as it was before them. The baseline stays.
pub fn restore(context: &Context, later: &[PastStep]) -> Result<Plan> {
    let mut rewind = Rewind::new(context);
    let mut past: BTreeMap<&RelPath, (&Arc<FileState>, Origins)> = BTreeMap::new();
    for step in later {
        for transition in step.transitions.iter().filter(|transition| transition.moves(Side::Disk))
        {
            if step.found(transition) {
                past.entry(&transition.path).or_insert((&transition.after, Origins::new()));
            } else {
                past.entry(&transition.path)
                    .or_insert((&transition.before, Origins::new()))
                    .1
                    .extend(&step.origins);
            }
        }
    }
    for (path, (wanted, work)) in past {
        let current = context.ledger.state(path);
        let is_same =
            wanted.disk == current.disk || (wanted.disk.is_folder() && current.disk.is_folder());
        if work.is_empty() || is_same || !rewind.can_write(path, &wanted.disk, true) {
            continue;
        }
        let state = if wanted.base == current.base {
            (**wanted).clone()
        } else {
            let after = FileState { base: current.base.clone(), ..(**wanted).clone() };
            let change =
                Transition { path: path.clone(), before: current.clone(), after: after.into() };
            // It starts from the file as it is, so nothing can overlap it.
            carry_sides(context, &change, i64::MAX, &current)?
                .unwrap_or_else(|_| (*current).clone())
        };
        // A folder goes only when it is empty, so whoever made it loses nothing.
        let is_folder = wanted.disk.is_folder() != current.disk.is_folder()
            && wanted.disk.exists() != current.disk.exists();
        let is_foreign = work.iter().any(|origin| origin.session() != Some(context.viewer.session));
        if !(is_folder && is_foreign && !context.others) {
            rewind.set(path, state, is_foreign);
            rewind.plan.work.insert(path.clone(), work);
        }
    }
    rewind.finish()
}

struct Rewind<'a> {
    context: &'a Context<'a>,
    plan: Plan,
    draft: Draft<'a>,
    /// The bytes that the files that are left out would have got.
    unwritten: BTreeSet<ContentId>,
}

impl<'a> Rewind<'a> {
    fn new(context: &'a Context<'a>) -> Self {
        Self {
            context,
            plan: Plan::default(),
            draft: Draft::new(context.ledger),
            unwritten: BTreeSet::new(),
        }
    }

    /// False, and the path is left, if it is to be skipped or Belay lacks a copy of what would be written or lost.
    fn can_write(&mut self, path: &RelPath, wanted: &Entry, moves_disk: bool) -> bool {
        let write = FileState::new(
            wanted.clone(),
            self.context.ledger.state(path).disk.clone(),
            Vec::new(),
        );
        let can_write = !self.context.skip.contains(path) && (!moves_disk || write.is_restorable());
        if !can_write && write.base != write.disk {
            let is_folder = write.base.is_folder() || write.disk.is_folder();
            self.plan.left.insert(path.label(is_folder));
            self.unwritten
                .extend(wanted.file().filter(|file| file.size > 0).map(|file| file.content));
        }
        can_write
    }

    /// Where it `is_foreign`, the file takes the user's word.
    fn set(&mut self, path: &RelPath, state: FileState, is_foreign: bool) {
        let clash = Clash::whole(path, &self.context.ledger.state(path).disk, &state.disk);
        match if is_foreign && !self.context.others {
            self.context.choices.get(&clash.id)
        } else {
            Some(&true)
        } {
            Some(true) => self.draft.set(path, state),
            Some(false) => drop(self.plan.left.insert(path.as_bytes().into())),
            None => self.plan.block(path, Obstacle::Shared, [clash]),
        }
    }

    fn finish(mut self) -> Result<Plan> {
        // A file that cannot go back to its old name keeps its new one.
        self.draft.changed.retain(|path, state| {
            let is_only_copy = || {
                self.context
                    .ledger
                    .state(path)
                    .disk
                    .content()
                    .is_some_and(|content| self.unwritten.contains(&content))
            };
            let stays = !state.disk.exists() && is_only_copy();
            self.plan.left.extend(stays.then(|| path.label(false)));
            !stays
        });
        let mut plan = self.plan.finish(self.draft, self.context)?;
        let effect = |Transition { path, before, after }: &Transition| {
            HunkId::of((path, &before.base, &before.disk, &after.base, &after.disk))
        };
        plan.covered = plan.transitions.iter().map(effect).collect::<BTreeSet<_>>();
        Ok(plan)
    }
}

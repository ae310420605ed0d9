//! Operations that take back the past: undo, reverting a turn, and restoring.

mod restore;
mod turn;
mod undo;

use std::collections::{BTreeSet, HashSet};

pub use restore::restore;
pub use turn::{TurnHistory, revert_turn};
pub use undo::undo;

use crate::git_folder::GIT;
use crate::ledger::Draft;
use crate::rename::LogicalFile;
use crate::{
    ConflictRegion, ContentId, Context, Entry, FileState, HunkId, KeptReason, Obstacle, Plan,
    RelPath, Result, Side, Transition,
};

/// The plan that each of them builds.
struct Rewind<'a> {
    context: &'a Context<'a>,
    plan: Plan,
    /// Each file as it is, and as it is to be.
    files: Vec<(LogicalFile, LogicalFile)>,
    /// States that are put back each at its own path, and those of them that need no merging.
    draft: Draft<'a>,
    exact: BTreeSet<RelPath>,
    /// The bytes that the files that are left out would have got.
    unwritten: BTreeSet<ContentId>,
    /// What is not captured, but only has to change its name.
    movable: HashSet<Entry>,
    /// The repositories of which something is left out.
    incomplete: BTreeSet<RelPath>,
}

impl<'a> Rewind<'a> {
    fn new(context: &'a Context<'a>) -> Self {
        Self {
            context,
            plan: Plan::default(),
            files: Vec::new(),
            draft: Draft::new(context.ledger),
            exact: BTreeSet::new(),
            unwritten: BTreeSet::new(),
            movable: HashSet::new(),
            incomplete: BTreeSet::new(),
        }
    }

    /// Notes the uncaptured entries that are `wanted` at one path and to go from another, which a rename can do.
    fn find_movable<'e>(&mut self, wanted: impl Iterator<Item = (&'e RelPath, &'e Entry)>) {
        let (mut leaving, mut coming) = (HashSet::new(), HashSet::new());
        let is_free = |path: &RelPath| {
            !self.context.skip.iter().any(|it| path.is_within(it) || it.is_within(path))
        };
        for (path, entry) in wanted.filter(|(path, _)| is_free(path)) {
            match (self.context.ledger.disk().get(path), entry) {
                (Some(there @ Entry::Uncaptured(_)), Entry::Absent) => leaving.insert(there),
                (None, Entry::Uncaptured(_)) => coming.insert(entry),
                _ => false,
            };
        }
        self.movable = leaving.intersection(&coming).copied().cloned().collect();
    }

    /// False, and the path is left, if it is to be skipped or Belay lacks a copy of what would be written or lost.
    fn can_write(&mut self, path: &RelPath, wanted: &Entry, moves_disk: bool) -> bool {
        let there = self.context.ledger.state(path).disk.clone();
        let write = FileState::new(wanted.clone(), there, Vec::new());
        let is_move = [&write.base, &write.disk].iter().any(|entry| self.movable.contains(*entry));
        let is_possible = !moves_disk || is_move || write.is_restorable();
        let can_write = is_possible && !self.context.skip.contains(path);
        if !can_write && write.base != write.disk {
            let is_folder = write.base.is_folder() || write.disk.is_folder();
            self.leave(path, is_folder, (!is_possible).then(|| KeptReason::of(&write)));
            self.unwritten
                .extend(wanted.file().filter(|file| file.size > 0).map(|file| file.content));
        }
        can_write
    }

    /// Notes that the operation leaves this path as it is. Its repository, if it is in one, is then left whole.
    fn leave(&mut self, path: &RelPath, is_folder: bool, reason: Option<KeptReason>) {
        let repository =
            repository_of(path).filter(|_| !path.is_git_hook() && !path.is_git_settings());
        let label = repository.as_ref().map_or_else(|| path.label(is_folder), |it| it.label(true));
        self.incomplete.extend(repository);
        match reason {
            Some(reason) => self.plan.keep(label, reason),
            None => drop(self.plan.left.insert(label)),
        }
    }

    /// No choice is offered inside a repository, which a mix of old and new files would damage.
    fn block(&mut self, path: &RelPath, obstacle: Obstacle, regions: Vec<ConflictRegion>) {
        self.plan.block(path, obstacle, regions.into_iter().filter(|_| !path.is_git_internal()));
    }

    /// Whether to go ahead. Work that `is_foreign` needs `others`, or the user's answer to its conflict region.
    fn may_take(&mut self, path: &RelPath, wanted: &Entry, is_foreign: bool) -> bool {
        if !is_foreign || self.context.others {
            return true;
        }
        let region = ConflictRegion::whole(path, &self.context.ledger.state(path).disk, wanted);
        let choice = self.context.choices.get(&region.id).copied();
        match choice {
            Some(true) => {}
            Some(false) => self.leave(path, false, None),
            None => self.block(path, Obstacle::Shared, vec![region]),
        }
        choice == Some(true)
    }

    /// Puts all that can be written into the draft.
    fn place(&mut self) -> Result<()> {
        let Self { context, plan, files, draft, unwritten, incomplete, .. } = self;
        let mut goes_ahead = |path: &RelPath, wanted: &Entry| {
            // A file that cannot go back to its old name keeps its new one.
            let content = context.ledger.disk().get(path).and_then(Entry::content);
            let stays =
                !wanted.exists() && content.is_some_and(|content| unwritten.contains(&content));
            plan.left.extend(stays.then(|| path.label(false)));
            !stays && repository_of(path).is_none_or(|folder| !incomplete.contains(&folder))
        };
        draft.changed.retain(|path, state| goes_ahead(path, &state.disk));
        files.retain(|(old, new)| goes_ahead(&old.disk_name, &new.state.disk));
        for path in draft.replace(std::mem::take(files), context.texts)? {
            plan.block(&path, Obstacle::NoRoom, []);
        }
        Ok(())
    }

    fn finish(mut self) -> Result<Plan> {
        self.place()?;
        // A repository goes whole or not at all.
        for (path, state) in self.draft.changed.iter().filter(|(path, _)| path.name() == GIT) {
            if !state.disk.exists() && self.draft.has_children(path, Side::Disk) {
                self.plan.block(path, Obstacle::Overlap, []);
            }
        }
        let mut plan = self.plan.finish(self.draft, &self.exact, self.context)?;
        let effect = |Transition { path, before, after }: &Transition| {
            HunkId::of((path, &before.base, &before.disk, &after.base, &after.disk))
        };
        plan.covered = plan.transitions.iter().map(effect).collect::<BTreeSet<_>>();
        Ok(plan)
    }
}

fn repository_of(path: &RelPath) -> Option<RelPath> {
    path.git_folder().or_else(|| (path.name() == GIT).then(|| path.clone()))
}

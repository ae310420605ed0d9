use std::collections::{BTreeMap, BTreeSet};

use crate::fold::without_no_op_runs;
use crate::ledger::Draft;
use crate::rename::new_names;
use crate::tree::fix_folders;
use crate::{
    Edit, Entry, FileState, HunkId, Ledger, Origin, Origins, RelPath, Result, Reviewer, Side,
    Texts, Transition, disk_renames,
};

/// What every operation is planned against.
pub struct Context<'a> {
    pub ledger: &'a Ledger,
    pub reviewer: &'a Reviewer,
    pub texts: &'a Texts<'a>,
    /// Whether work that is not the session's own may be decided too.
    pub others: bool,
    /// Files to leave as they are.
    pub skip: &'a BTreeSet<RelPath>,
    /// For each conflict region that has been answered, whether to take what the operation wants.
    pub choices: &'a BTreeMap<HunkId, bool>,
}

impl Context<'_> {
    /// The origins of what the operation itself brings about.
    pub(crate) fn origins(&self) -> Origins {
        [Origin::Operation(self.reviewer.session)].into()
    }
}

/// Why a file cannot take part in an operation.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Obstacle {
    /// A change that was named is no longer there as it was shown.
    Stale,
    /// It would take work that is not the session's own. `others` lifts this.
    Shared,
    /// Later edits overlap it.
    Overlap,
    /// A file stands where its folder should be, or a folder that is not empty stands in its place.
    NoRoom,
    OpenForWriting,
    HardLinked,
    /// The permissions of its folder forbid the write.
    Denied,
    /// Another file system is mounted on it.
    Mounted,
    /// Its turn also lost something that cannot be restored, of which it may be the last copy.
    LastCopy,
}

/// Why a revert leaves something as it is.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum KeptReason {
    /// Belay has no copy of what was there.
    Lost,
    /// A dependency, cache or build folder has gone.
    Rebuildable,
    /// Belay has no copy of what is there now.
    Unprotected,
    /// It may be the last copy of something that the turn did not create.
    MovedIn,
    /// Git ignores it, and it cannot be replaced while it is open, mounted or hard-linked.
    InUse,
}

impl KeptReason {
    /// For a state that is not restorable.
    pub(crate) fn of(state: &FileState) -> Self {
        match state.base.uncaptured() {
            Some(_) if state.is_loss() => Self::Lost,
            Some(_) => Self::Rebuildable,
            None => Self::Unprotected,
        }
    }
}

/// A place where the user has to choose between what is there and what an operation wants.
#[derive(Debug, Clone)]
pub struct ConflictRegion {
    /// It covers both sides, so an answer never applies to text that has changed since.
    pub id: HunkId,
    pub current: Entry,
    pub wanted: Entry,
    /// From the current text's lines to the wanted one's, unless it is about the whole entries.
    pub lines: Option<Edit>,
}

impl ConflictRegion {
    pub(crate) fn whole(path: &RelPath, current: &Entry, wanted: &Entry) -> Self {
        let id = HunkId::of((path, "clash", current, wanted));
        Self { id, current: current.clone(), wanted: wanted.clone(), lines: None }
    }
}

/// What an operation would do. With any obstacle, it must do nothing.
#[derive(Debug, Default)]
pub struct Plan {
    /// Sorted by path.
    pub transitions: Vec<Transition>,
    pub obstacles: BTreeMap<RelPath, Obstacle>,
    pub regions: BTreeMap<RelPath, Vec<ConflictRegion>>,
    /// For a restore, whose work it overwrites.
    pub work: BTreeMap<RelPath, Origins>,
    /// Named hunks that are nowhere to be found.
    pub vanished: Vec<HunkId>,
    /// The labels of the listed paths that it decides, with how many changes in each.
    pub decided: BTreeMap<Vec<u8>, usize>,
    /// The labels of the paths that it was aimed at, but leaves wholly or in part.
    pub left: BTreeSet<Vec<u8>>,
    /// Those of them that it cannot take back, and why.
    pub kept: BTreeMap<Vec<u8>, KeptReason>,
    /// The hunks that it decides, or whatever else pins down its effect.
    pub(crate) covered: BTreeSet<HunkId>,
}

impl Plan {
    /// Stays the same for as long as the operation would decide the same hunks.
    pub fn token(&self) -> String {
        HunkId::of(&self.covered).to_string()
    }

    pub(crate) fn block(
        &mut self,
        path: &RelPath,
        obstacle: Obstacle,
        regions: impl IntoIterator<Item = ConflictRegion>,
    ) {
        self.obstacles.entry(path.clone()).or_insert(obstacle);
        self.regions.entry(path.clone()).or_default().extend(regions);
    }

    pub fn keep(&mut self, label: Vec<u8>, reason: KeptReason) {
        self.left.insert(label.clone());
        self.kept.entry(label).or_insert(reason);
    }

    /// Makes a conflict of each file that the draft would delete or overwrite, if its turn also lost something that it
    /// may be the last copy of.
    pub(crate) fn guard_last_copies(&mut self, draft: &mut Draft, context: &Context) {
        let pending = context.ledger.pending();
        let renamed = new_names(pending);
        let size =
            |entry: &Entry| entry.uncaptured().map(|it| it.size).or(entry.file().map(|it| it.size));
        let losses = pending.iter().filter(|(path, state)| {
            state.is_loss() && size(&state.disk) <= size(&state.base) && !renamed.contains_key(path)
        });
        let stat = |entry: &Entry| entry.uncaptured().map(|it| (it.size, it.modified));
        let lost: BTreeSet<_> = losses.clone().filter_map(|(_, it)| stat(&it.base)).collect();
        let turns: Origins =
            losses.flat_map(|(_, state)| state.origins()).filter(|it| it.is_turn()).collect();
        if turns.is_empty() {
            return;
        }
        let staying: BTreeSet<_> =
            draft.changed.values().filter_map(|it| it.disk.content()).collect();
        for (path, state) in pending.iter().filter(|(_, it)| it.renamed.is_none()) {
            let wanted = draft.state(path).disk.clone();
            let may_be_copy = match state.disk.file() {
                Some(file) => {
                    let is_deleted = !state.base.exists() && !wanted.exists();
                    is_deleted && file.size > 0 && !staying.contains(&file.content)
                }
                // What was lost has been moved over this file.
                None => {
                    wanted.file().is_some()
                        && stat(&state.disk).is_some_and(|it| lost.contains(&it))
                }
            };
            if may_be_copy && !state.origins().is_disjoint(&turns) {
                let region = ConflictRegion::whole(path, &state.disk, &wanted);
                match context.choices.get(&region.id) {
                    Some(true) => {}
                    Some(false) => {
                        draft.changed.remove(path);
                        self.left.insert(path.label(false));
                    }
                    None => self.block(path, Obstacle::LastCopy, [region]),
                }
            }
        }
    }

    /// Puts the draft's folders and renames in order, and takes its transitions. The `exact` paths have an earlier
    /// state back whole, and are not touched.
    pub(crate) fn finish(
        mut self,
        mut draft: Draft,
        exact: &BTreeSet<RelPath>,
        context: &Context,
    ) -> Result<Self> {
        let paths: Vec<_> = draft.changed.keys().cloned().collect();
        let origins = context.origins();
        for side in [Side::Disk, Side::Base] {
            let blocked = fix_folders(&mut draft, side, &paths, &origins, context.texts)?;
            self.obstacles.extend(blocked.into_iter().map(|path| (path, Obstacle::NoRoom)));
        }
        let is_exact = |path: &RelPath| exact.contains(path);
        draft.update_renames(&Draft::new(draft.ledger), &origins, is_exact, context.texts)?;
        for path in paths.iter().filter(|path| !exact.contains(path)) {
            let file = draft.logical_file(path);
            if let Some(state) = without_no_op_runs(&file.state, context.texts)? {
                draft.replace(vec![(file.clone(), file.with_state(state))], context.texts)?;
            }
        }
        self.transitions = draft.transitions();
        // What Belay has no copy of can only be moved.
        let is_unwritable = |it: &&Transition| {
            !FileState::new(it.after.disk.clone(), it.before.disk.clone(), Vec::new())
                .is_restorable()
        };
        let moves = std::cell::LazyCell::new(|| disk_renames(&self.transitions));
        let entry_at = |path: RelPath, is_after: bool| {
            if is_after { draft.state(&path) } else { context.ledger.state(&path) }.disk.clone()
        };
        for Transition { path, before, after } in self.transitions.iter().filter(is_unwritable) {
            let is_moved = moves.iter().any(|(from, to)| {
                (path.is_within(from) && entry_at(path.moved(from, to), true) == before.disk)
                    || (path.is_within(to) && entry_at(path.moved(to, from), false) == after.disk)
            });
            if !is_moved {
                self.obstacles.insert(path.clone(), Obstacle::NoRoom);
            }
        }
        Ok(self)
    }
}

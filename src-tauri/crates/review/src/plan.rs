use std::collections::{BTreeMap, BTreeSet};

use crate::ledger::Draft;
use crate::tree::mend;
use crate::{
    Edit, Entry, HunkId, Ledger, Origin, Origins, RelPath, Result, Side, Texts, Transition, Viewer,
};

/// What every operation is planned against.
pub struct Context<'a> {
    pub ledger: &'a Ledger,
    pub viewer: &'a Viewer,
    pub texts: &'a Texts<'a>,
    /// Whether work that is not the session's own may be taken too.
    pub others: bool,
    /// Files to go on without.
    pub skip: &'a BTreeSet<RelPath>,
    /// For each clash that has been answered, whether to take what the operation wants.
    pub choices: &'a BTreeMap<HunkId, bool>,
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

/// A place where the user has to choose between what is there and what an operation wants.
#[derive(Debug, Clone)]
pub struct Clash {
    /// It covers both sides, so an answer never applies to text that has changed since.
    pub id: HunkId,
    pub current: Entry,
    pub wanted: Entry,
    /// From the current text's lines to the wanted one's, unless it is about the whole entries.
    pub lines: Option<Edit>,
}

impl Clash {
    pub(crate) fn whole(path: &RelPath, current: &Entry, wanted: &Entry) -> Self {
        Self {
            id: HunkId::of((path, "clash", current, wanted)),
            current: current.clone(),
            wanted: wanted.clone(),
            lines: None,
        }
    }
}

/// What an operation would do. With any obstacle, it must do nothing.
#[derive(Debug, Default)]
pub struct Plan {
    /// Sorted by path.
    pub transitions: Vec<Transition>,
    pub obstacles: BTreeMap<RelPath, Obstacle>,
    pub clashes: BTreeMap<RelPath, Vec<Clash>>,
    /// For a restore, whose work it overwrites.
    pub work: BTreeMap<RelPath, Origins>,
    /// Named hunks that are nowhere to be found.
    pub vanished: Vec<HunkId>,
    /// The labels of the listed paths that it decides, with how many changes in each.
    pub decided: BTreeMap<Vec<u8>, usize>,
    /// The labels of the paths that it was aimed at, but leaves wholly or in part.
    pub left: BTreeSet<Vec<u8>>,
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
        clashes: impl IntoIterator<Item = Clash>,
    ) {
        self.obstacles.entry(path.clone()).or_insert(obstacle);
        self.clashes.entry(path.clone()).or_default().extend(clashes);
    }

    /// Takes the draft's changes, once its folders are in order.
    pub(crate) fn finish(mut self, mut draft: Draft, context: &Context) -> Result<Self> {
        let paths: Vec<_> = draft.changed.keys().cloned().collect();
        let origins = Origins::from([Origin::Operation(context.viewer.session)]);
        for side in [Side::Disk, Side::Base] {
            let blocked = mend(&mut draft, side, &paths, &origins, context.texts)?;
            self.obstacles.extend(blocked.into_iter().map(|path| (path, Obstacle::NoRoom)));
        }
        self.transitions = draft.transitions();
        Ok(self)
    }
}

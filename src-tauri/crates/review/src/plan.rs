use std::collections::{BTreeMap, BTreeSet};

use crate::ledger::Draft;
use crate::tree::mend;
use crate::{HunkId, Ledger, Origin, Origins, RelPath, Result, Side, Texts, Transition, Viewer};

/// What every operation is planned against.
pub struct Context<'a> {
    pub ledger: &'a Ledger,
    pub viewer: &'a Viewer,
    pub texts: &'a Texts<'a>,
    /// Whether work that is not the session's own may be taken too.
    pub others: bool,
    /// Files to go on without.
    pub skip: &'a BTreeSet<RelPath>,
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
}

/// What an operation would do. With any obstacle, it must do nothing.
#[derive(Debug, Default)]
pub struct Plan {
    /// Sorted by path.
    pub transitions: Vec<Transition>,
    pub obstacles: BTreeMap<RelPath, Obstacle>,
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

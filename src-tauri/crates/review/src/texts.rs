use std::cell::RefCell;
use std::collections::HashMap;
use std::sync::Arc;

use belay_ids::StepId;

use crate::rename_history::KnownRenames;
use crate::{ContentId, File, FileState, Lines, Permissions, RecordedStep, RelPath, Transition};

pub type Result<T> = std::result::Result<T, Unreadable>;

/// The store could not give what it should hold.
#[derive(Debug, thiserror::Error)]
#[error(transparent)]
pub struct Unreadable(pub Box<dyn std::error::Error + Send + Sync>);

/// What the model asks of the store. Only `content` is needed to fold and decide.
pub trait History {
    fn content(&self, id: ContentId) -> Result<Vec<u8>>;

    /// The last time that these bytes left a path while they held a session's pending work, preferring `path`.
    fn departure(&self, _id: ContentId, _path: &RelPath) -> Result<Option<(RelPath, FileState)>> {
        Ok(None)
    }

    /// What the steps since one did to `path`, oldest first. Hunks may be left out.
    fn changes(&self, _path: &RelPath, _after_step: StepId) -> Result<Vec<(StepId, Transition)>> {
        Ok(Vec::new())
    }

    /// A step with the others of its turn, oldest first. Hunks may be left out.
    fn steps_of_same_turn(&self, _step: StepId) -> Result<Vec<RecordedStep>> {
        Ok(Vec::new())
    }
}

/// Stored content, together with the texts that a plan makes on its way.
pub struct Texts<'a> {
    pub history: &'a dyn History,
    made: RefCell<HashMap<ContentId, Arc<Vec<u8>>>>,
    pub(crate) renames: KnownRenames,
}

impl<'a> Texts<'a> {
    pub fn new(history: &'a dyn History) -> Self {
        Self { history, made: RefCell::default(), renames: RefCell::default() }
    }

    pub fn bytes(&self, file: &File) -> Result<Arc<Vec<u8>>> {
        self.made(file.content).map_or_else(|| self.history.content(file.content).map(Arc::new), Ok)
    }

    pub fn lines(&self, file: &File) -> Result<Lines> {
        self.bytes(file).map(Lines::new)
    }

    /// The lines of the baseline and of the disk, if both are text.
    pub(crate) fn both_sides(&self, state: &FileState) -> Result<Option<(Lines, Lines)>> {
        let sides = state.base.text().zip(state.disk.text());
        sides.map(|(base, disk)| Ok((self.lines(base)?, self.lines(disk)?))).transpose()
    }

    /// A text that [`Self::make`] made. It must be stored before any state that names it.
    pub fn made(&self, id: ContentId) -> Option<Arc<Vec<u8>>> {
        self.made.borrow().get(&id).cloned()
    }

    pub fn make(&self, bytes: Vec<u8>, mode: u32) -> File {
        let file = File::of(&bytes, mode);
        self.made.borrow_mut().insert(file.content, Arc::new(bytes));
        file
    }

    pub fn make_with(&self, bytes: Vec<u8>, permissions: Permissions) -> File {
        self.make(bytes, 0).with_permissions(permissions)
    }
}

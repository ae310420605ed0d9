use std::cell::RefCell;
use std::collections::HashMap;
use std::sync::Arc;

use crate::{ContentId, Entry, File, FileState, Lines, RelPath, Side};

pub type Result<T> = std::result::Result<T, Unreadable>;

/// The store could not give what it should hold.
#[derive(Debug, thiserror::Error)]
#[error(transparent)]
pub struct Unreadable(pub Box<dyn std::error::Error + Send + Sync>);

/// What the model needs to know of the past.
pub trait History {
    fn content(&self, id: ContentId) -> Result<Vec<u8>>;

    /// The last time that these bytes left a path while they held a session's pending work, preferring `path`.
    fn departure(&self, id: ContentId, path: &RelPath) -> Result<Option<(RelPath, FileState)>>;

    /// The entries that one side of `path` has had since a step, oldest first.
    fn versions(&self, path: &RelPath, side: Side, after_step: i64) -> Result<Vec<Entry>>;
}

/// Stored content, together with the texts that a plan makes on its way.
pub struct Texts<'a> {
    pub history: &'a dyn History,
    made: RefCell<HashMap<ContentId, Arc<Vec<u8>>>>,
}

impl<'a> Texts<'a> {
    pub fn new(history: &'a dyn History) -> Self {
        Self { history, made: RefCell::default() }
    }

    pub fn bytes(&self, file: &File) -> Result<Arc<Vec<u8>>> {
        self.made(file.content).map_or_else(|| self.history.content(file.content).map(Arc::new), Ok)
    }

    pub fn lines(&self, file: &File) -> Result<Lines> {
        self.bytes(file).map(Lines::new)
    }

    /// A text that must be stored before any state that names it.
    pub fn made(&self, id: ContentId) -> Option<Arc<Vec<u8>>> {
        self.made.borrow().get(&id).cloned()
    }

    pub fn make(&self, bytes: Vec<u8>, mode: u32) -> File {
        let file = File::of(&bytes, mode);
        self.made.borrow_mut().insert(file.content, Arc::new(bytes));
        file
    }
}

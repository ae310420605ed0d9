use std::collections::BTreeMap;
use std::io;
use std::path::PathBuf;

use belay_review::{HunkId, Obstacle, RelPath};

pub type Result<T> = std::result::Result<T, Error>;

#[derive(Debug, thiserror::Error)]
pub enum Error {
    #[error(transparent)]
    Store(#[from] belay_store::Error),
    #[error("Belay cannot read the folder {}: {cause}", root.display())]
    Folder { root: PathBuf, cause: io::Error },
    #[error("Belay cannot read {path}: {cause}")]
    Read { path: RelPath, cause: io::Error },
    /// The operation was rolled back, except in the `kept` files, which something else had changed meanwhile.
    #[error("Belay cannot write {path}: {cause}")]
    Write { path: RelPath, cause: io::Error, kept: Vec<RelPath> },
    /// The rollback is tried again before every scan of the folder.
    #[error("An operation stopped half-way, and Belay cannot yet put back {path}: {cause}")]
    HalfDone { path: RelPath, cause: io::Error },
    /// Nothing was written.
    #[error("Some files stand in the way")]
    Blocked(BTreeMap<RelPath, Obstacle>),
    /// Nothing was written.
    #[error("Git has moved on since")]
    GitBlocked(Vec<crate::GitConflict>),
    #[error(transparent)]
    Git(belay_git::Error),
    #[error("There is no such operation to undo in this session")]
    NoOperation,
    #[error("Some changes are no longer there")]
    Vanished(Vec<HunkId>),
    #[error("The changes are no longer the ones that were expected")]
    Unexpected,
    #[error("{0} keeps changing")]
    KeepsChanging(RelPath),
    /// A format could not work out a rewrite.
    #[error("{0}")]
    Refused(Box<dyn std::error::Error + Send + Sync>),
    #[error("This session has no turn {0}")]
    NoTurn(u32),
    #[error("That part of the history has expired")]
    Expired,
    #[error("Storing the files was cancelled")]
    Cancelled,
}

impl From<belay_review::Unreadable> for Error {
    fn from(unreadable: belay_review::Unreadable) -> Self {
        unreadable
            .0
            .downcast()
            .map_or_else(|cause| belay_store::Error::Other(cause).into(), |own| *own)
    }
}

impl From<Error> for belay_review::Unreadable {
    fn from(error: Error) -> Self {
        Self(error.into())
    }
}

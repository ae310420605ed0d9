use std::collections::BTreeSet;
use std::io;
use std::path::PathBuf;

use belay_review::{RelPath, Unreadable};

use crate::Operation;

pub type Result<T> = std::result::Result<T, Error>;

#[derive(Debug, thiserror::Error)]
pub enum Error {
    #[error("Belay cannot run git: {0}")]
    NotInstalled(io::Error),
    /// The machine was short of something, such as descriptors, memory or time.
    #[error("Belay cannot run git: {0}")]
    NotRun(io::Error),
    #[error("Git does not take {} for a repository", .top.join(".git").display())]
    NoRepository { top: PathBuf, stderr: String },
    #[error("`git {verb}` failed")]
    Failed { verb: String, stderr: String },
    #[error("A {} is under way in {}", .operation.command(), .top.display())]
    InProgress { top: PathBuf, operation: Operation },
    /// A ref or the index is no longer as a plan found it.
    #[error("In git, {0} has just changed")]
    Moved(String),
    #[error("Another commit was made meanwhile")]
    HeadMoved,
    #[error("{0} has changed since it was accepted")]
    FileChanged(RelPath),
    #[error("Another git command holds {}", .0.display())]
    IndexLocked(PathBuf),
    #[error("Git did not make the commit")]
    CommitFailed { stderr: String },
    /// A hook staged more in these files, so the commit was taken back.
    #[error("A hook added work that is not this session's, or not accepted")]
    HookAdded(BTreeSet<RelPath>),
    #[error(transparent)]
    Unreadable(#[from] Unreadable),
}

impl Error {
    /// Whether this says nothing about the repository, so that asking again may work.
    pub fn is_transient(&self) -> bool {
        matches!(self, Self::NotRun(_))
    }

    /// Git's own words, if any.
    pub fn stderr(&self) -> &str {
        match self {
            Self::NoRepository { stderr, .. }
            | Self::Failed { stderr, .. }
            | Self::CommitFailed { stderr } => stderr,
            _ => "",
        }
    }
}

impl From<io::Error> for Error {
    fn from(cause: io::Error) -> Self {
        Self::NotRun(cause)
    }
}

/// Nothing where git has looked and refused, as it does for an object that was pruned.
pub(crate) fn unless_failed<T>(outcome: Result<T>) -> Result<Option<T>> {
    match outcome {
        Err(Error::Failed { .. }) => Ok(None),
        other => other.map(Some),
    }
}

use std::io;
use std::path::PathBuf;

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
    NoRepository { top: PathBuf, said: String },
    #[error("`git {verb}` failed")]
    Failed { verb: String, said: String },
    #[error("A {} is under way in {}", .operation.command(), .top.display())]
    UnderWay { top: PathBuf, operation: Operation },
    /// A ref or the index is no longer as a plan found it.
    #[error("In git, {0} has just changed")]
    Moved(String),
}

impl Error {
    /// Whether this says nothing about the repository, so that asking again may work.
    pub fn is_passing(&self) -> bool {
        matches!(self, Self::NotRun(_))
    }

    /// Git's own words, if any.
    pub fn said(&self) -> &str {
        match self {
            Self::NoRepository { said, .. } | Self::Failed { said, .. } => said,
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
pub(crate) fn unless_refused<T>(outcome: Result<T>) -> Result<Option<T>> {
    match outcome {
        Err(Error::Failed { .. }) => Ok(None),
        other => other.map(Some),
    }
}

use crate::OsText;
use crate::sessions::{CreateSession, SessionId};

/// What git and its hooks run with. Null stands for the login shell's.
pub type Environment = Option<Vec<(OsText, OsText)>>;

crate::wire_types! {
    /// The branches that a worktree could start from. Null outside a repository, and before its first commit.
    pub struct ListBranches {
        pub folder: OsText,
    }

    pub struct Branches {
        /// Null when HEAD is detached.
        pub current: Option<String>,
        /// Local ones and then remote ones, each with the most recent commit first.
        pub all: Vec<String>,
    }

    /// Creates the session in a new worktree of its folder. The set-up command, if it is approved, is its one terminal.
    pub struct CreateInWorktree {
        pub session: CreateSession,
        /// Any revision. Null stands for HEAD.
        pub base: Option<String>,
        pub env: Environment,
    }

    /// Null for a session in place, and once its worktree has been removed.
    pub struct GetWorktree {
        pub session: SessionId,
    }

    pub struct Worktree {
        /// The one that it is on now. Null when HEAD is detached.
        pub branch: Option<String>,
        /// The branch to merge into, if there is one.
        pub target: Option<String>,
        /// Those that the target lacks.
        pub commits: u32,
        /// Changed and untracked paths. Like `ignored`, they are relative to the session's folder if they lie in it.
        pub uncommitted: Vec<OsText>,
        /// Ignored paths that are neither dependencies, caches, nor the same in the project.
        pub ignored: Vec<OsText>,
    }

    /// Merges, completes the session and removes its worktree, in that order. A merge that cannot be made changes
    /// nothing: it is a `conflict` if the branches disagree, and `busy` if it would touch uncommitted work.
    pub struct Finish {
        pub session: SessionId,
        pub merge: bool,
        pub remove: bool,
        /// The paths of `Worktree::ignored` that may go with the worktree.
        pub discard: Vec<OsText>,
        pub env: Environment,
    }

    pub struct Finished {
        pub summary: String,
        /// Why the worktree stays, though it was to be removed.
        pub kept: Option<String>,
    }
}

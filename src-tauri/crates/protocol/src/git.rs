use belay_ids::{SessionId, TerminalId};

use crate::OsText;
use crate::sessions::CreateSession;
use crate::terminals::{Launch, Size};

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

    /// Starts a program once the terminal `set_up` has succeeded, whether or not a client is still there.
    pub struct HoldTask {
        pub session: SessionId,
        pub set_up: TerminalId,
        pub launch: Launch,
        pub size: Option<Size>,
    }

    pub struct HeldTask {
        pub launch: Launch,
        /// Why it has not started by itself. Null while the set-up runs.
        pub problem: Option<String>,
    }

    /// Starts the held task now, or forgets it. With none held, it does nothing.
    pub struct ReleaseTask {
        pub session: SessionId,
        pub start: bool,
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

    /// A worktree that Belay made, and whose folder is still there.
    pub struct KnownWorktree {
        pub path: OsText,
        pub project: OsText,
        /// The one that was made with it.
        pub branch: String,
        /// An open session in it, or else the newest. Null once all have been deleted.
        pub session: Option<SessionId>,
        /// Whether it has outlived its sessions: none is open in it.
        pub is_left: bool,
    }

    /// Oldest first.
    pub struct ListWorktrees {}

    pub struct ListedWorktree {
        pub worktree: KnownWorktree,
        /// Its paths are relative to the worktree. Null if there is a `problem`.
        pub state: Option<Worktree>,
        pub problem: Option<String>,
    }

    /// Reopens its newest session, or creates one, and replies with that.
    pub struct ReopenWorktree {
        pub path: OsText,
    }

    /// It is `busy` while a session is open in it, and a `conflict` while it holds files that would be lost.
    pub struct RemoveWorktree {
        pub path: OsText,
        /// The uncommitted and ignored paths that may go with it.
        pub discard: Vec<OsText>,
        pub env: Environment,
    }

    pub struct RemovedWorktree {
        /// Its branch, if that stays because it is not merged.
        pub kept_branch: Option<String>,
    }
}

use belay_ids::SessionId;

use crate::OsText;
use crate::checks::CheckRun;
use crate::finish::FinishState;
use crate::git::{HeldTask, KnownWorktree};
use crate::terminals::{Activity, Terminal};

crate::wire_types! {
    pub struct Session {
        pub id: SessionId,
        pub title: String,
        pub description: String,
        pub workspace: OsText,
        /// The workspace or, for a worktree that Belay made, the folder that it was made from.
        pub project: OsText,
        /// The branch that was made with its worktree. Null for a session in place.
        pub branch: Option<String>,
        pub status: SessionStatus,
        /// Whether its worktree has been removed, after which it can only be read.
        pub has_lost_worktree: bool,
        /// What git's post-checkout hook printed, if it failed as the worktree was made.
        pub hook_failure: Option<String>,
        /// What waits for the worktree's set-up.
        pub held_task: Option<HeldTask>,
        /// How a finish is going, or how it went until that is dismissed.
        pub finish: Option<FinishState>,
        /// Whether a revert that waited for a turn went wrong, and that has not been dismissed.
        pub has_failed_revert: bool,
        /// The run under way, the newest on the files as they are, or else the newest. Null once it is completed.
        pub check: Option<CheckRun>,
        /// That of the agent that most needs attention, or `exited` with none running.
        pub activity: Activity,
        /// Files with own or shared changes, and turns that are flagged for what they did in git.
        pub to_review: u32,
        /// Suggestions for the shell that wait for the user.
        pub suggestions: u32,
        /// Oldest first.
        pub terminals: Vec<Terminal>,
        pub protection: Protection,
        /// Whether the agents and runs that start from now on are confined.
        pub sandbox: bool,
        /// Milliseconds since 1970, like every time on the wire.
        pub created_at: i64,
        /// The latest turn's start or end, else the session's creation.
        pub active_at: i64,
        /// When the latest turn ended. Null while it is open, and before the first.
        pub finished_at: Option<i64>,
    }

    #[derive(Copy, Eq)]
    #[serde(rename_all = "snake_case")]
    pub enum SessionStatus {
        Active,
        Paused,
        Failed,
        Completed,
    }

    #[derive(Default)]
    pub struct Protection {
        pub files: u32,
        /// Files and folders that `ListFiles` marks as not protected.
        pub unprotected: u32,
        /// The git branch, if the workspace is on one.
        pub branch: Option<String>,
        /// Why changes may not show by themselves: the watcher failed, the folder is gone or the disk is full.
        pub notice: Option<String>,
        /// Whether the folder is gone from its place.
        pub is_missing: bool,
        /// Listed losses, and turns that made work in git unreachable.
        pub losses: u32,
        /// Set while large files are being stored.
        pub storing: Option<StoringProgress>,
    }

    pub struct StoringProgress {
        pub bytes: u64,
        pub saved_bytes: u64,
    }

    /// A folder whose first snapshot is being taken.
    pub struct OpeningProgress {
        /// As it was given to `CreateSession`.
        pub folder: OsText,
        /// Still counting while `saved` is null.
        pub files: u64,
        pub bytes: u64,
        pub saved: Option<u64>,
        pub saved_bytes: u64,
    }

    pub struct SessionListing {
        /// Oldest first.
        pub sessions: Vec<Session>,
        /// Newest first.
        pub recent_folders: Vec<OsText>,
        pub opening: Vec<OpeningProgress>,
        /// Those that have outlived their sessions, oldest first.
        pub left_worktrees: Vec<KnownWorktree>,
        /// The engine user's home folder, for shortening paths.
        pub home: OsText,
    }

    pub struct Turn {
        pub number: u32,
        pub prompt: Option<String>,
        pub started_at: i64,
        /// Null while it is open.
        pub ended_at: Option<i64>,
    }

    pub struct ListSessions {}

    /// Replies after the first snapshot; `SessionListing::opening` tracks it.
    pub struct CreateSession {
        /// Absolute, or starting with `~`.
        pub folder: OsText,
        pub title: Option<String>,
        #[ts(optional)]
        pub sandbox: Option<bool>,
    }

    /// Makes the `CreateSession` or `CreateInWorktree` for this folder fail with `cancelled`.
    pub struct CancelOpening {
        pub folder: OsText,
    }

    /// Unpacks a sample project, opens a session on it and starts the scripted agent.
    pub struct StartDemo {}

    /// Null fields stay as they are. Pausing and completing end the session's terminals.
    pub struct UpdateSession {
        pub session: SessionId,
        pub title: Option<String>,
        pub description: Option<String>,
        pub status: Option<SessionStatus>,
        #[ts(optional)]
        pub sandbox: Option<bool>,
    }

    pub struct DeleteSession {
        pub session: SessionId,
    }

    /// Opens a turn for a command that the client runs itself. It ends with `EndRun` or with the connection.
    pub struct BeginRun {
        pub session: SessionId,
        pub command: Vec<OsText>,
        /// The command's environment. With it, a known agent gets Belay's hooks and host tools.
        pub env: Option<Vec<(OsText, OsText)>>,
    }

    pub struct BegunRun {
        /// What to run in the command's place.
        pub command: Vec<OsText>,
        /// What to set in its environment.
        pub variables: Vec<(String, OsText)>,
        /// What the user should know of its hooks.
        pub notice: Option<String>,
    }

    pub struct EndRun {
        pub session: SessionId,
        /// Whether the command failed by itself, rather than by the user's signal.
        pub failed: bool,
    }

    /// Asks for events on this connection.
    pub struct Subscribe {}

    /// The engine exits after its reply. With live terminals it is `busy` unless forced.
    pub struct StopEngine {
        pub force: bool,
    }

    pub struct Doctor {}

    pub struct DoctorCheck {
        pub name: String,
        pub status: DoctorStatus,
        pub detail: String,
    }

    #[derive(Copy, Eq)]
    #[serde(rename_all = "snake_case")]
    pub enum DoctorStatus {
        Ok,
        Warning,
        Failed,
    }
}

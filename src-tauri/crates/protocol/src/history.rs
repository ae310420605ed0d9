//! The past of a workspace, and what keeping it costs.

use belay_ids::{SessionId, StepId};

use crate::OsText;
use crate::review::Origin;
use crate::sessions::Turn;

crate::wire_types! {
    /// A stretch of the timeline that opens as a diff of its own.
    #[derive(Copy, Eq)]
    #[serde(tag = "type", rename_all = "snake_case")]
    pub enum TimelineRange {
        Turn { number: u32 },
        Steps { first: StepId, last: StepId },
        /// What is pending, but a file that was marked as seen starts at the version that was marked.
        SinceSeen,
    }

    #[serde(tag = "type", rename_all = "snake_case")]
    pub enum TimelineEntry {
        Turn {
            turn: Turn,
            /// Whether it changed any file.
            changed: bool,
            /// Whether a revert of all of the turn stands.
            reverted: bool,
            /// Whether one stands that left some of it.
            partly_reverted: bool,
            expired: bool,
            git: Vec<GitEvent>,
        },
        /// Edits made while no turn was open.
        Outside { scope: TimelineRange, at: i64, git: bool, expired: bool, events: Vec<GitEvent> },
        Operation {
            number: StepId,
            kind: OperationKind,
            summary: String,
            scope: TimelineRange,
            at: i64,
            undone: bool,
            /// Made by Belay itself. Undo passes over it.
            automatic: bool,
            expired: bool,
        },
    }

    #[derive(Copy, Eq)]
    #[serde(rename_all = "snake_case")]
    pub enum OperationKind {
        Accept,
        Revert,
        Repair,
        Restore,
        Mine,
        Edit,
    }

    /// Something that happened to a repository's refs or staging.
    pub struct GitEvent {
        /// Such as `commit`, `switch`, `amend` or `branch-deleted`.
        pub kind: String,
        /// A branch or tag, `HEAD`, `stash` or `index`.
        pub name: String,
        /// The checkout of a nested repository. Empty for the workspace's own.
        pub repository: OsText,
        pub summary: String,
        /// Whether it made work unreachable.
        pub is_loss: bool,
    }

    /// The session's turns and operations, and the outside edits since it was made. Oldest first.
    pub struct GetTimeline {
        pub session: SessionId,
    }

    pub struct Version {
        /// The name that the file had then.
        pub path: OsText,
        /// Null where the file was absent, was no regular file, or its bytes have expired.
        pub content: Option<String>,
        pub size: u64,
        /// Null for the oldest, which is how Belay found the file.
        pub at: Option<i64>,
        pub origins: Vec<Origin>,
        /// The operation that wrote it, or why it has no content.
        pub note: Option<String>,
    }

    /// A file's stored versions, oldest first, ending with the file as it is now.
    pub struct ListVersions {
        pub session: SessionId,
        pub path: OsText,
    }

    /// `old` and `new` are `Version::content`. The diff has one hunk, which cannot be decided.
    pub struct CompareVersions {
        pub path: OsText,
        pub old: Option<String>,
        pub new: Option<String>,
        pub encoding: Option<String>,
    }

    /// Writes a version to a new file, with any folders that it needs, and replies with its full path. It never
    /// replaces one.
    pub struct SaveVersion {
        pub workspace: OsText,
        pub content: String,
        /// Absolute, starting with `~`, or relative to the workspace.
        pub to: OsText,
    }

    /// Replies with a version's next bytes in base64, and with none at its end.
    pub struct ReadVersion {
        pub content: String,
        pub offset: u64,
    }

    /// A version whose bytes the store holds. It outlives its session and its folder.
    pub struct StoredFile {
        pub workspace: OsText,
        pub path: OsText,
        /// As `Version::content`.
        pub content: String,
        pub size: u64,
        pub at: i64,
        /// What wrote or removed it, in words.
        pub cause: String,
    }

    /// A file's versions under all its names, newest first.
    pub struct GetFileHistory {
        /// Absolute, with no link before its last part.
        pub file: OsText,
    }

    pub struct RemovedFile {
        pub file: StoredFile,
        /// Whether its workspace is there, and nothing is at its path or in the way.
        pub can_put_back: bool,
    }

    pub struct RemovedFiles {
        /// Newest first.
        pub files: Vec<RemovedFile>,
        /// Whether there are more than these.
        pub more: bool,
    }

    /// The files that were deleted or displaced in the last 30 days.
    pub struct ListRemoved {
        /// Only those of the workspaces around this folder, if there are any.
        pub near: Option<OsText>,
        /// Only those whose full path holds this text, in any case.
        pub matching: String,
    }

    /// Points the session's workspace at the folder's new place, and replies with its canonical path.
    pub struct Relocate {
        pub session: SessionId,
        /// Absolute, or starting with `~`.
        pub to: OsText,
    }

    pub struct Unprotected {
        /// A folder's ends in `/`.
        pub path: OsText,
        pub reason: LeftOutReason,
        pub bytes: u64,
        /// Whether counting stopped early, so that `bytes` is the least it can be.
        pub more: bool,
    }

    #[derive(Copy, Eq)]
    #[serde(rename_all = "snake_case")]
    pub enum LeftOutReason {
        Budget,
        Unreadable,
        Rebuildable,
    }

    /// What is not protected, sorted by path. A folder stands for its files if none of them is.
    pub struct ListUnprotected {
        pub session: SessionId,
        /// Whether to list, and spend up to half a second measuring, the folders that can be made again.
        pub rebuildable: bool,
    }

    /// Protects this file or folder from now on, as it is found. Replies once it is stored.
    pub struct Protect {
        pub session: SessionId,
        pub path: OsText,
    }

    /// Stops what `Protection::storing` tracks. The large files that are not stored yet are only listed.
    pub struct CancelStoring {
        pub session: SessionId,
    }

    pub struct Storage {
        /// The size of the store's files.
        pub bytes: u64,
        /// Content that several hold is counted for each.
        pub workspaces: Vec<WorkspaceUse>,
        pub keep_days: u32,
        pub max_bytes: u64,
    }

    pub struct WorkspaceUse {
        pub workspace: OsText,
        pub bytes: u64,
    }

    pub struct GetStorage {}

    /// Expires what is due and gives the space back. Replies with the bytes freed.
    pub struct CollectGarbage {}
}

//! Which turn wrote each line of a file.

use belay_ids::SessionId;

use crate::OsText;

crate::wire_types! {
    /// For the file as it is now. The turns are those of every session in its workspace.
    pub struct GetBlame {
        pub session: SessionId,
        pub path: OsText,
    }

    pub struct Blame {
        /// As `FileDiff::version`.
        pub version: String,
        /// They cover every line, in order.
        pub runs: Vec<BlameRun>,
        /// False if some history has expired, so that a line with no turn may have had one.
        pub is_complete: bool,
    }

    pub struct BlameRun {
        /// Counted from 1.
        pub start: u32,
        pub lines: u32,
        pub turn: Option<BlamedTurn>,
        /// Whether the user wrote the lines in Belay, or declared them their own.
        pub is_edit: bool,
    }

    pub struct BlamedTurn {
        pub session: SessionId,
        pub number: u32,
        pub prompt: Option<String>,
        /// Null once the session has been deleted, as are the prompt and the time.
        pub session_title: Option<String>,
        pub started_at: Option<i64>,
        /// Whether someone else may have written the lines while the turn was open.
        pub is_shared: bool,
    }
}

//! What was said and done in sessions.

use belay_ids::{MessageId, SessionId};

use crate::OsText;

crate::wire_types! {
    pub struct Message {
        /// Grows with each message of a session.
        pub id: MessageId,
        /// Null for what was said outside any turn.
        pub turn: Option<u32>,
        pub kind: MessageKind,
        /// The tool's name, for a tool call.
        pub tool: Option<String>,
        pub text: String,
        pub at: i64,
    }

    #[derive(Copy, Eq)]
    #[serde(rename_all = "kebab-case")]
    pub enum MessageKind {
        Prompt,
        Reply,
        Plan,
        Tool,
        /// Its text is the path of a file outside the workspace.
        UnprotectedEdit,
        /// An API error or an interrupt.
        Notice,
    }

    pub struct RecordedTurn {
        pub number: u32,
        pub started_at: i64,
        /// Null while it is open.
        pub ended_at: Option<i64>,
        /// How many files it wrote to, as of the latest snapshot.
        pub changed: u32,
        /// The first few of them.
        pub paths: Vec<OsText>,
        /// Whether a revert of the turn stands.
        pub reverted: bool,
    }

    pub struct GetTranscript {
        pub session: SessionId,
        /// The id of the last message that the client has, or 0.
        pub after: MessageId,
    }

    /// Both oldest first.
    pub struct Transcript {
        pub turns: Vec<RecordedTurn>,
        pub messages: Vec<Message>,
    }

    /// Replies with each message as sanitised HTML, or null where it is better shown as it was written.
    pub struct RenderMessages {
        pub messages: Vec<MessageId>,
    }

    /// Looks in every session's title, description, messages and changed paths.
    pub struct Search {
        pub text: String,
        pub limit: u32,
    }

    pub struct SearchResults {
        /// Titles first, then the newest first.
        pub found: Vec<SearchHit>,
        /// Whether the limit left any out.
        pub more: bool,
    }

    pub struct SearchHit {
        pub session: SessionId,
        pub title: String,
        pub turn: Option<u32>,
        pub place: SearchLocation,
        pub at: i64,
        /// These three make one line.
        pub before: String,
        pub matched: String,
        pub after: String,
    }

    #[serde(tag = "type", rename_all = "snake_case")]
    pub enum SearchLocation {
        Title,
        Description,
        Message { id: MessageId, kind: MessageKind },
        Path { path: OsText },
    }

    #[derive(Copy, Eq)]
    #[serde(rename_all = "snake_case")]
    pub enum ExportFormat {
        Markdown,
        Jsonl,
    }

    /// A session's messages, turns and decisions, redacted.
    pub struct Export {
        pub session: SessionId,
        pub format: ExportFormat,
    }

    /// Writes an export to a new file, and replies with its full path. It never replaces one.
    pub struct SaveExport {
        pub export: Export,
        /// Absolute, starting with `~`, or relative to the workspace.
        pub to: OsText,
    }

    /// A first prompt for an agent that takes the session over, redacted.
    pub struct GetBrief {
        pub session: SessionId,
    }
}

//! What waits to be said to an agent: queued messages, comments and notes of reverts.

use belay_ids::{CommentId, QueuedId, SessionId, StepId, TerminalId};

use crate::OsText;
use crate::capabilities::ContextChoices;

crate::wire_types! {
    /// Comments and notes also change with the session's files, and `hooked` with its terminals.
    pub struct GetOutbox {
        pub session: SessionId,
    }

    /// Each list is oldest first.
    pub struct Outbox {
        pub queue: Vec<QueuedMessage>,
        /// Those that go with the next message.
        pub comments: Vec<ReviewComment>,
        pub notes: Vec<RevertNote>,
        /// The terminals whose agent is handed the comments and notes with a prompt that is typed there.
        pub hooked: Vec<TerminalId>,
    }

    pub struct QueuedMessage {
        pub id: QueuedId,
        pub text: String,
        /// The comments and notes that were pasted with it.
        pub attached: String,
        /// Null while it is held.
        pub terminal: Option<TerminalId>,
        pub state: QueueState,
        /// Why it is held, if not because its agent has gone.
        #[ts(optional)]
        #[serde(default, skip_serializing_if = "Option::is_none")]
        pub refusal: Option<String>,
    }

    #[derive(Copy, Eq)]
    #[serde(rename_all = "snake_case")]
    pub enum QueueState {
        /// For the agent, or for an earlier message.
        Waiting,
        /// For the user to submit or erase what they have typed in the terminal.
        BehindTyping,
        /// Being edited. Later messages wait behind it.
        Paused,
        /// In the agent's input, and about to be submitted.
        Sending,
        /// In the agent's input, with the Enter left to the user.
        Pasted,
        /// Its agent has gone, or it was refused. It goes nowhere until the user sends it again.
        Held,
    }

    pub struct CommentAnchor {
        /// Null for a reply or a plan.
        pub path: Option<OsText>,
        /// From 1, in the file as it is now. Null for what was removed, or has no line.
        pub line: Option<u32>,
        pub lines: u32,
        /// In the format's own terms, such as `row A-0112, column price`.
        pub place: Option<String>,
        pub quote: String,
    }

    pub struct ReviewComment {
        pub id: CommentId,
        pub anchor: CommentAnchor,
        pub text: String,
        /// Whether the quoted text has been changed or removed since. The line is then where it used to be.
        pub gone: bool,
        /// The agent that wrote it. Null for the user.
        pub agent: Option<String>,
        pub state: CommentState,
        /// Whether it is an agent's, and the user has not passed it on.
        pub is_held: bool,
        /// The turn that it was sent with, once that has begun.
        pub turn: Option<u32>,
    }

    #[derive(Copy, Eq)]
    #[serde(rename_all = "snake_case")]
    pub enum CommentState {
        Waiting,
        Sent,
        /// Sent, and its text is `gone`.
        Changed,
        Resolved,
    }

    /// All of the session's, oldest first. An agent is not given those that are held.
    pub struct ListComments {
        pub session: SessionId,
    }

    /// Comments on lines of a file as it is now. The author is whoever asks.
    pub struct CommentOnLines {
        pub session: SessionId,
        pub path: OsText,
        /// Counted from 1.
        pub line: u32,
        pub lines: u32,
        pub text: String,
    }

    pub struct RevertNote {
        pub id: StepId,
        pub summary: String,
        /// The files and lines, as the agent will read them. Empty if the news is that a revert was undone.
        pub details: String,
    }

    pub struct ChangeOutbox {
        pub session: SessionId,
        pub change: OutboxChange,
    }

    #[serde(tag = "type", rename_all = "snake_case")]
    pub enum OutboxChange {
        SaveDraft { text: String },
        /// Queues a message, which takes along the comments and notes that are waiting when its turn comes.
        Queue { terminal: TerminalId, text: String },
        /// The same, with capabilities or summaries added or removed.
        QueueWith { terminal: TerminalId, text: String, choices: ContextChoices },
        /// Pastes the comments and notes after whatever is typed in the terminal, and presses no Enter.
        Paste { terminal: TerminalId },
        Pause { id: QueuedId },
        /// Also ends a pause.
        Edit { id: QueuedId, text: String },
        /// Sends a held message to this terminal, or one that is behind the user's typing regardless of it.
        Send { id: QueuedId, terminal: TerminalId },
        /// It stays in the history.
        Remove { id: QueuedId },
        AddComment { anchor: CommentAnchor, text: String },
        EditComment { id: CommentId, text: String },
        RemoveComment { id: CommentId },
        /// Also dismisses an agent's.
        ResolveComment { id: CommentId },
        ReopenComment { id: CommentId },
        /// Has an agent's comment, or one that was sent before, go with the next message.
        SendComment { id: CommentId },
        DropNote { id: StepId },
    }

    pub struct GetDraft {
        pub session: SessionId,
    }

    pub struct Draft {
        pub text: String,
        /// Earlier messages, newest first.
        pub history: Vec<String>,
    }

    /// Replies with the few files that best match what has been typed of a path.
    pub struct CompletePath {
        pub session: SessionId,
        pub typed: String,
    }
}

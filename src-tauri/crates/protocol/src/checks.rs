//! A project's test command, and how it went on each state of the files.

use belay_ids::{CheckId, SessionId};

use crate::OsText;
use crate::git::Environment;
use crate::projects::Project;

crate::wire_types! {
    pub struct GetChecks {
        pub session: SessionId,
        /// Looks at every file first, rather than trusting the watcher.
        pub scan: bool,
    }

    pub struct Checks {
        pub project: Project,
        /// The session's own check, which takes the place of the project's.
        pub command: Option<String>,
        /// The test commands that the project's files suggest, the likeliest first.
        pub proposals: Vec<String>,
        /// Oldest first.
        pub runs: Vec<CheckRun>,
    }

    pub struct CheckRun {
        pub id: CheckId,
        /// The newest turn that left exactly the files that it ran on, if any did.
        pub turn: Option<u32>,
        pub command: String,
        pub outcome: CheckOutcome,
        /// Whether the files are now exactly those that it ran on.
        pub current: bool,
        /// The first of the files that changed while it ran, other than its own reports and caches.
        pub changed: Vec<OsText>,
        pub started_at: i64,
        /// Null while it runs.
        pub ended_at: Option<i64>,
    }

    #[derive(Copy, Eq)]
    #[serde(tag = "type", rename_all = "snake_case")]
    pub enum CheckOutcome {
        Running,
        Passed,
        Failed { status: i32 },
        TimedOut,
        /// Its output is the reason.
        NotStarted,
    }

    /// Replies with its output, or null once that is no longer kept.
    pub struct ReadCheck {
        pub session: SessionId,
        pub run: CheckId,
    }

    /// A stretch of output in one style.
    #[derive(Default)]
    pub struct StyledText {
        pub text: String,
        /// The nearest of the eight ANSI colours.
        pub color: Option<u8>,
        pub bold: bool,
    }

    /// Replies with each name's path in the workspace, if a check's output can mean only that file by it.
    pub struct LocateCheckFiles {
        pub session: SessionId,
        pub names: Vec<String>,
    }

    /// Replies with a failure as a message for the agent, redacted.
    pub struct FormatCheckReport {
        pub session: SessionId,
        pub run: CheckId,
    }

    /// Replies once it has begun. It takes the place of one that is running.
    pub struct RunCheck {
        pub session: SessionId,
        /// A line for `/bin/sh`, which becomes the session's own check.
        pub command: Option<String>,
        pub env: Environment,
    }

    /// A stopped run leaves no result.
    pub struct StopCheck {
        pub session: SessionId,
    }

    /// Writes the check into the project's settings file and approves it. The session then goes by that.
    pub struct SaveCheck {
        pub session: SessionId,
        pub command: String,
        pub after_turn: bool,
    }
}

impl CheckOutcome {
    /// As scripts are told it.
    pub fn status(self) -> &'static str {
        match self {
            Self::Running => "running",
            Self::Passed => "passed",
            Self::Failed { .. } | Self::TimedOut | Self::NotStarted => "failed",
        }
    }
}

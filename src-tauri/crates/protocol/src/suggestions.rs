use belay_ids::{SessionId, SuggestionId, TerminalId};

crate::wire_types! {
    /// Input that an agent would like typed into the user's shell.
    pub struct Suggestion {
        pub id: SuggestionId,
        pub session: SessionId,
        /// Who suggested it, such as `claude`.
        pub agent: String,
        /// Exactly what is typed.
        pub input: String,
        /// The same, for people to read.
        pub visible: Vec<VisibleText>,
        pub explanation: String,
        pub was_edited: bool,
        pub status: SuggestionStatus,
        pub risk: InputRisk,
        /// Empty once it is decided, like `warnings`.
        pub reasons: Vec<String>,
        /// Why the shell may not take it for a command of its own.
        pub warnings: Vec<String>,
        /// Where it goes. Null when a shell would have to be opened.
        pub shell: Option<TerminalId>,
        /// Changes with the input, the risk, the warnings and the shell.
        pub version: String,
    }

    pub struct VisibleText {
        pub text: String,
        /// Whether `text` names one character that cannot be seen, such as `Enter` or `U+202E`.
        pub is_name: bool,
    }

    #[derive(Copy, Eq)]
    #[serde(rename_all = "snake_case")]
    pub enum SuggestionStatus {
        Pending,
        Approved,
        Denied,
    }

    #[derive(Copy, Eq, Hash, PartialOrd, Ord)]
    #[serde(rename_all = "snake_case")]
    pub enum InputRisk {
        Safe,
        Caution,
        Dangerous,
    }

    /// Oldest first.
    pub struct ListSuggestions {
        pub session: SessionId,
        pub only_pending: bool,
    }

    pub struct GetSuggestion {
        pub id: SuggestionId,
    }

    pub struct DecideSuggestion {
        pub id: SuggestionId,
        pub choice: SuggestionChoice,
    }

    #[serde(tag = "type", rename_all = "snake_case")]
    pub enum SuggestionChoice {
        /// Stale unless `version` is still the suggestion's. A dangerous one has to be confirmed.
        Approve { version: String, is_confirmed: bool },
        /// Replaces the input, and leaves it waiting.
        Edit { input: String },
        Deny,
    }
}

//! The built-in agent: its model, and the record of its runs. Its turns and status come by the hooks, like any agent's.

use std::collections::BTreeMap;

use belay_ids::{BuiltinRunId, SessionId};

use crate::OsText;
use crate::history::TimelineRange;
pub use crate::providers::Provider;

/// The name of its profile.
pub const PROFILE: &str = "belay";

crate::wire_types! {
    pub struct ModelChoice {
        pub provider: Provider,
        /// Null for the provider's own address.
        pub base_url: Option<String>,
        pub model: String,
    }

    #[derive(Copy, Eq)]
    #[serde(rename_all = "snake_case")]
    pub enum KeySource {
        Environment,
        Keychain,
        Store,
    }

    pub struct BuiltinSetup {
        /// Null until a model is set.
        pub choice: Option<ModelChoice>,
        /// Where the key for that address comes from, if there is one.
        pub key: Option<KeySource>,
        /// Where a new key would be kept.
        pub keeps_keys_in: KeySource,
    }

    pub struct GetBuiltinSetup {}

    pub struct SetBuiltinSetup {
        pub choice: ModelChoice,
        /// Null leaves the key for that address as it is, and an empty one forgets it.
        pub key: Option<String>,
    }

    /// The key that was saved for this choice's address.
    pub struct GetBuiltinKey {
        pub choice: ModelChoice,
    }

    /// The session whose turns the bearer of this token can report, if any.
    pub struct FindBuiltinSession {
        pub token: String,
    }

    /// The messages that a conversation goes on from, each as JSON.
    pub struct GetBuiltinHistory {
        pub session: SessionId,
        pub conversation: String,
    }

    /// Follows the prompt hook.
    pub struct BeginBuiltinRun {
        pub token: String,
        pub model: String,
        pub task: String,
    }

    pub struct BegunBuiltinRun {
        pub run: BuiltinRunId,
        /// All that is loaded now, as names and texts.
        pub capabilities: Vec<(String, String)>,
        /// The names and values that the session's redactor knows, for the agent's own.
        pub secrets: Vec<(String, String)>,
    }

    /// Adds to the transcript what no hook tells.
    pub struct NoteBuiltin {
        pub token: String,
        pub note: BuiltinNote,
    }

    #[serde(tag = "type", content = "text", rename_all = "snake_case")]
    pub enum BuiltinNote {
        Reply(String),
        Result(String),
        /// What the person said in the middle of a run.
        Answer(String),
    }

    /// Stores a file that is about to be replaced, even an ignored one. It fails if the bytes cannot be kept.
    pub struct KeepBuiltinFile {
        pub token: String,
        /// Absolute, with no links in it.
        pub file: OsText,
    }

    /// Takes a snapshot, and replies with the files that changed in the round.
    pub struct EndBuiltinRound {
        pub token: String,
        pub run: BuiltinRunId,
        pub round: Round,
        pub history: HistoryUpdate,
        /// As a [`BuiltinNote::Result`], but stored in one write with the round.
        pub last_result: Option<String>,
    }

    pub struct EndBuiltinRun {
        pub token: String,
        pub run: BuiltinRunId,
        pub status: RunStatus,
        pub summary: String,
        pub history: HistoryUpdate,
    }

    pub struct HistoryUpdate {
        pub conversation: String,
        /// Whether these begin with a summary, which takes the place of all that is stored.
        pub replaces: bool,
        /// Each as JSON.
        pub messages: Vec<String>,
    }

    #[derive(Copy, Eq)]
    #[serde(rename_all = "kebab-case")]
    pub enum RunStatus {
        Done,
        RoundLimit,
        Repeated,
        NeedsHuman,
        Failed,
    }

    /// One reply of the model's, and what was done about it.
    #[derive(Default)]
    #[serde(default)]
    pub struct Round {
        pub text: String,
        pub calls: Vec<RoundCall>,
        /// What was wrong with the reply as a whole.
        pub problem: Option<String>,
        pub model_ms: u64,
        pub tools_ms: u64,
        pub input_tokens: u64,
        pub output_tokens: u64,
        /// Whether the server gave no figures, so that the tokens are Belay's guess.
        pub estimated: bool,
    }

    #[derive(Default)]
    #[serde(default)]
    pub struct RoundCall {
        pub tool: String,
        /// The command, the path or the question.
        pub detail: String,
        pub risk: Option<String>,
        /// As the model got it.
        pub result: String,
        /// The class of a command's failure, or `refused`, `declined`, `malformed`, `interrupted` or `error`.
        pub failure: Option<String>,
    }

    #[derive(Default)]
    pub struct RunStatistics {
        /// The model's time and the tools' in each round.
        pub round_ms: Vec<u64>,
        pub tools: BTreeMap<String, u32>,
        pub failures: BTreeMap<String, u32>,
        /// The size of the last request and its reply.
        pub context_tokens: u64,
        pub input_tokens: u64,
        pub output_tokens: u64,
        pub estimated: bool,
    }

    pub struct RecordedRound {
        pub round: Round,
        /// Opens its changes as a diff. Null if it made none.
        pub scope: Option<TimelineRange>,
        pub changed: u32,
    }

    pub struct BuiltinRun {
        pub model: String,
        /// Null while it goes on, or if it was killed.
        pub status: Option<RunStatus>,
        pub summary: String,
        pub rounds: Vec<RecordedRound>,
        pub figures: RunStatistics,
    }

    /// The runs in one turn, oldest first.
    pub struct ListBuiltinRuns {
        pub session: SessionId,
        pub turn: u32,
    }

    /// The turns that have any.
    pub struct ListBuiltinTurns {
        pub session: SessionId,
    }
}

impl ModelChoice {
    pub fn address(&self) -> &str {
        self.base_url.as_deref().unwrap_or(self.provider.own_address()).trim_end_matches('/')
    }

    pub fn is_providers_own(&self) -> bool {
        let bare = |address: &str| address.trim_end_matches("/v1").to_owned();
        bare(self.address()) == bare(self.provider.own_address())
    }
}

impl RunStatistics {
    pub fn of<'a>(rounds: impl IntoIterator<Item = &'a Round>) -> Self {
        let mut figures = Self::default();
        for round in rounds {
            figures.round_ms.push(round.model_ms + round.tools_ms);
            figures.context_tokens = round.input_tokens + round.output_tokens;
            figures.input_tokens += round.input_tokens;
            figures.output_tokens += round.output_tokens;
            figures.estimated |= round.estimated;
            for call in &round.calls {
                *figures.tools.entry(call.tool.clone()).or_default() += 1;
                if let Some(failure) = &call.failure {
                    *figures.failures.entry(failure.clone()).or_default() += 1;
                }
            }
        }
        figures
    }
}

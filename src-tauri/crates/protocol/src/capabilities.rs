//! The catalogue of skills, tools and agents, and what of it goes with a message.

use belay_ids::{LoadId, SessionId, TerminalId};

use crate::OsText;

crate::wire_types! {
    pub struct ListCapabilities {
        /// The project. Without one, only the user's own skills are found.
        pub folder: Option<OsText>,
        /// The caller's PATH, searched before the login shell's.
        pub path: Option<OsText>,
        /// Whether to wait for the agents' versions.
        pub wait: bool,
    }

    pub struct Catalogue {
        pub capabilities: Vec<Capability>,
        /// Where skills are looked for, the first winning.
        pub folders: Vec<String>,
        pub problems: Vec<String>,
    }

    pub struct Capability {
        /// Its kind and name, such as `skill:pdf`.
        pub id: String,
        pub kind: CapabilityKind,
        pub name: String,
        pub description: String,
        pub aliases: Vec<String>,
        pub keywords: Vec<String>,
        pub version: Option<String>,
        /// Its `SKILL.md`, or its program.
        pub path: OsText,
        /// The programs that it needs.
        pub dependencies: Vec<String>,
        /// Those of them that are not on PATH.
        pub missing: Vec<String>,
        pub permission: Permission,
        pub error: Option<String>,
        /// Other skills of this name, which it stands in for.
        pub hides: Vec<OsText>,
        /// For a project's skill that is not approved as it is now. It goes to no agent meanwhile.
        pub unapproved: Option<SkillFile>,
    }

    pub struct SkillFile {
        /// An approval names this hash.
        pub digest: String,
        pub text: String,
    }

    #[derive(Copy, Eq)]
    #[serde(rename_all = "snake_case")]
    pub enum CapabilityKind {
        Skill,
        Tool,
        Agent,
    }

    /// The most that it is known to do.
    #[derive(Copy, Eq)]
    #[serde(rename_all = "snake_case")]
    pub enum Permission {
        /// It is only text.
        Instructions,
        /// It is a program, or tells the agent to run one.
        Commands,
        /// It can be told to act without asking.
        Unattended,
    }

    pub struct MatchCapabilities {
        pub folder: OsText,
        pub text: String,
        pub path: Option<OsText>,
        /// Looks at the folders again, and waits a moment for embeddings. A client that asks at each key does not.
        pub wait: bool,
    }

    pub struct CapabilityMatches {
        /// What the text names, the most relevant first.
        pub matches: Vec<CapabilityMatch>,
        /// What only ranks well, and so is never loaded unasked.
        pub suggestions: Vec<CapabilityMatch>,
        pub programs: Vec<NamedProgram>,
        /// Why the embeddings played no part.
        pub problem: Option<String>,
    }

    pub struct CapabilityMatch {
        pub id: String,
        pub kind: CapabilityKind,
        pub name: String,
        pub description: String,
        pub reason: String,
        /// False for a project's skill that would load only once it is approved.
        pub approved: bool,
    }

    /// A program on PATH that could be probed.
    pub struct NamedProgram {
        pub name: String,
        pub path: OsText,
        pub reason: String,
    }

    #[serde(tag = "type", rename_all = "snake_case")]
    pub enum ChangeCapabilities {
        /// The user's consent to run a program with `--version` and `--help`.
        Probe { name: String, path: Option<OsText> },
        /// Takes a program out of the catalogue, and offers no probe of it again.
        Dismiss { name: String },
        Unload { session: SessionId, load: LoadId },
        /// Lets these skills of the project in `folder` go to agents, for as long as their files stay the same.
        Approve { folder: OsText, digests: Vec<String> },
    }

    /// What the user has changed about a message's context, by the ids of its parts.
    #[derive(Default)]
    pub struct ContextChoices {
        pub added: Vec<String>,
        pub removed: Vec<String>,
    }

    /// What a message from the box would be, were it sent now.
    pub struct PreviewMessage {
        pub terminal: TerminalId,
        pub text: String,
        pub choices: ContextChoices,
        /// True asks for no suggestions, so the text goes to no embeddings endpoint.
        #[ts(optional)]
        pub parts_only: Option<bool>,
    }

    pub struct MessagePreview {
        /// Exactly what is pasted.
        pub text: String,
        pub tokens: u32,
        /// Of those, how many count against the budget.
        pub spent: u32,
        pub budget: u32,
        pub parts: Vec<ContextPart>,
        pub suggestions: Vec<CapabilityMatch>,
        pub programs: Vec<NamedProgram>,
        pub problem: Option<String>,
    }

    pub struct ContextPart {
        /// A capability's id, or `comments`, `reverts`, `summary:session` or `summary:changes`.
        pub id: String,
        pub name: String,
        pub reason: String,
        pub tokens: u32,
        pub status: ContextPartStatus,
        /// Why it does not go whole.
        pub note: Option<String>,
        /// Whether it is left out only until the user approves it.
        pub needs_approval: bool,
    }

    #[derive(Copy, Eq)]
    #[serde(rename_all = "snake_case")]
    pub enum ContextPartStatus {
        Whole,
        Shortened,
        /// The agent has it already, or loads it for itself.
        Known,
        /// There is no room for it, or it cannot be read.
        LeftOut,
        Removed,
    }

    pub struct GetContext {
        pub session: SessionId,
    }

    pub struct Context {
        /// All that is loaded, and the latest of what was. Newest first.
        pub loads: Vec<CapabilityLoad>,
        pub budget: u32,
    }

    pub struct CapabilityLoad {
        pub id: LoadId,
        pub capability: String,
        pub name: String,
        /// Null for a command that `belay run` started.
        pub terminal: Option<TerminalId>,
        pub tokens: u32,
        pub loaded: TraceEntry,
        pub unloaded: Option<TraceEntry>,
    }

    pub struct TraceEntry {
        pub at: i64,
        pub reason: String,
    }
}

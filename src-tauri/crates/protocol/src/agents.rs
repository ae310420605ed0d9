use crate::OsText;

crate::wire_types! {
    pub struct Agent {
        /// The command, such as `claude`.
        pub name: String,
        /// The product, such as `Claude Code`.
        pub title: String,
        pub path: Option<OsText>,
        pub version: Option<String>,
        pub status: AgentStatus,
        /// True until its probe has finished; `status` is provisional meanwhile.
        pub checking: bool,
        pub reason: Option<String>,
        /// The command that installs it.
        pub install: Option<String>,
        pub subcommands: Vec<String>,
        pub flags: Vec<String>,
        pub missing: Vec<String>,
        pub risks: Vec<Risk>,
        /// What to know before starting it.
        pub note: Option<String>,
        /// Whether the profile is the user's own.
        pub custom: bool,
    }

    #[derive(Copy, Eq)]
    #[serde(rename_all = "snake_case")]
    pub enum AgentStatus {
        Available,
        Conditional,
        Unavailable,
    }

    #[derive(Copy, Eq, PartialOrd, Ord)]
    #[serde(rename_all = "kebab-case")]
    pub enum Risk {
        RunsCommands,
        Deletes,
        Network,
        SkipPermissions,
    }

    pub struct AgentList {
        pub agents: Vec<Agent>,
        /// A shell profile that hangs, or a profile file that cannot be read.
        pub problems: Vec<String>,
    }

    pub struct ListAgents {
        /// The caller's PATH, searched before the login shell's.
        pub path: Option<OsText>,
        /// False replies at once with what is known, and `Event::Agents` follows.
        pub wait: bool,
        /// Forgets the cache and asks the login shell again.
        pub refresh: bool,
    }

    /// Probes a command, by name or path, and writes its profile.
    pub struct AddAgent {
        pub command: String,
        pub path: Option<OsText>,
    }
}

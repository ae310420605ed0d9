use belay_ids::{SessionId, TerminalId};

use crate::OsText;

crate::wire_types! {
    pub struct Terminal {
        pub id: TerminalId,
        pub session: SessionId,
        /// For its tab, such as `claude` or `bash`.
        pub title: String,
        pub command: Vec<OsText>,
        pub is_shell: bool,
        /// Whether it was started in the sandbox.
        pub is_confined: bool,
        /// Whether an agent runs in it now, which in a shell is a known one that the user has typed.
        pub has_agent: bool,
        pub activity: Activity,
        /// 128+n for a signal. Null while it runs, and when the engine died under it.
        pub exit: Option<i32>,
        /// How many times it has been resumed. A viewer attaches anew when this changes.
        pub resumes: u32,
        /// Whether it has exited, and its conversation can be continued.
        pub can_resume: bool,
        /// What the user should know of its hooks.
        pub notice: Option<String>,
        /// True if it gives a second opinion. It then counts as none of the session's agents.
        #[ts(optional)]
        #[serde(default, skip_serializing_if = "Option::is_none")]
        pub is_reviewer: Option<bool>,
    }

    #[derive(Copy, Eq)]
    #[serde(rename_all = "kebab-case")]
    pub enum Activity {
        Working,
        NeedsYou,
        Idle,
        Unknown,
        Exited,
    }

    #[derive(Copy, Eq)]
    pub struct Size {
        pub cols: u16,
        pub rows: u16,
    }

    #[serde(tag = "type", rename_all = "snake_case")]
    pub enum Launch {
        Agent {
            name: String,
            prompt: Option<String>,
            /// Further arguments, quoted as for a shell. Nothing in them is expanded.
            #[ts(optional)]
            arguments: Option<String>,
        },
        Command { argv: Vec<OsText> },
        /// A line as it would be typed into the user's shell, run as an agent.
        CommandLine { line: String },
        /// A program that the user works in, such as an editor. Like a shell, it makes no turns.
        Tool {
            argv: Vec<OsText>,
            /// For its tab, in place of the program's name.
            #[ts(optional)]
            title: Option<String>,
        },
        Shell,
    }

    pub struct StartTerminal {
        pub session: SessionId,
        pub launch: Launch,
        /// Null stands for the login shell's.
        pub env: Option<Vec<(OsText, OsText)>>,
        /// Null stands for the workspace.
        pub folder: Option<OsText>,
        pub size: Option<Size>,
        /// True confines it even if it is a shell, or the session's switch is off.
        #[ts(optional)]
        pub sandbox: Option<bool>,
    }

    /// Starts an agent on a scratch copy of the workspace, to read the pending changes and comment on them.
    pub struct AskSecondOpinion {
        pub session: SessionId,
        pub agent: String,
        /// What to look for.
        pub request: Option<String>,
        /// Null stands for the login shell's.
        pub env: Option<Vec<(OsText, OsText)>>,
        pub size: Option<Size>,
    }

    /// Starts an exited terminal's command anew, in a new terminal that takes its place.
    pub struct RestartTerminal {
        pub terminal: TerminalId,
        pub size: Option<Size>,
    }

    /// Continues an exited agent's own conversation, in the same terminal. It replies once the agent has settled,
    /// and fails if the agent does.
    pub struct ResumeTerminal {
        pub terminal: TerminalId,
        /// Null stands for the login shell's.
        pub env: Option<Vec<(OsText, OsText)>>,
        pub size: Option<Size>,
    }

    /// Replies with each name's path in the workspace, if it is a file there as seen from the terminal's folder.
    pub struct LocateFiles {
        pub terminal: TerminalId,
        pub paths: Vec<String>,
    }

    /// Keeps a pasted image as a file outside the workspace, and replies with its path.
    pub struct SavePasted {
        pub session: SessionId,
        pub base64: String,
    }

    /// Replies with the size at which the screen must be drawn. The connection then carries raw bytes: from the
    /// engine a replay of the history and screen, then live output until the program exits; to it, input.
    pub struct Attach {
        pub terminal: TerminalId,
        /// How many of the history's last rows are enough, if not all are wanted.
        pub history: Option<u16>,
    }

    pub struct Attached {
        pub size: Size,
        /// How many of the bytes that follow are the replay.
        pub replay_bytes: u64,
    }

    pub struct ResizeTerminal {
        pub terminal: TerminalId,
        pub size: Size,
    }

    /// The window's colours, which programs ask for to choose a light or a dark look.
    pub struct SetColours {
        pub foreground: [u8; 3],
        pub background: [u8; 3],
    }

    /// Scrollback and screen as text.
    pub struct ReadTerminal {
        pub terminal: TerminalId,
    }

    /// Submits a message. To an agent it waits, and replies, once the agent is no longer working.
    pub struct SendMessage {
        pub terminal: TerminalId,
        pub text: String,
        /// False pastes the text and leaves the Enter to the user.
        pub submit: bool,
    }

    /// Ends the program and its children. The tab stays, with its last screen.
    pub struct StopTerminal {
        pub terminal: TerminalId,
    }

    /// Stops it and removes its tab.
    pub struct CloseTerminal {
        pub terminal: TerminalId,
    }
}

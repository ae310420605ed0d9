use std::path::PathBuf;

use belay_protocol::compare::CompareOptions;
use belay_protocol::preview::PreviewOptions;
use belay_protocol::review::OperationOptions;
use clap::{ArgGroup, Args, Parser, Subcommand};

use crate::{
    agent, capabilities, comments, commit, edit, finish, history, manual, run, sessions,
    suggestions, terminals, transcript, worktrees,
};

const EXAMPLE: &str = "\
Example:
  belay new .                 # start a task in this folder
  belay run -- claude         # run any agent, as turn 1
  belay changes               # see what it changed
  belay revert src/main.rs    # take back one file
  belay accept --all          # keep the rest
  belay complete              # end the task

`belay` alone opens the window, and `belay DIR` opens it on that folder.
`belay COMMAND --help` explains a command.";

/// Run coding agents, see what they changed, and accept or revert it.
#[derive(Parser)]
#[command(
    name = "belay",
    version,
    override_usage = "belay [DIR]\n       belay <COMMAND> [OPTIONS]",
    after_help = EXAMPLE
)]
pub struct Arguments {
    /// Open the window on this folder
    #[arg(value_name = "DIR")]
    pub folder: Option<PathBuf>,

    /// The session to use [default: the one open in this folder]
    #[arg(short, long, global = true, value_name = "ID", display_order = 100)]
    pub session: Option<String>,

    /// Print the result as JSON
    #[arg(long, global = true, display_order = 101)]
    pub json: bool,

    #[command(subcommand)]
    pub command: Option<Command>,
}

#[derive(Subcommand)]
pub enum Command {
    /// Try Belay on a sample project, with a scripted agent
    Demo,
    /// List the known agents, and say which are installed
    Agents {
        #[command(subcommand)]
        command: Option<AgentsCommand>,
    },
    /// Start a session in a folder, and take a snapshot of its files
    New(sessions::New),
    /// List sessions
    Sessions,
    /// End the session and its terminals; your files stay
    Complete,
    /// Delete the session and its transcript; your files stay
    Delete,
    /// Run an agent or command in this terminal, as one turn
    Run(run::Run),
    /// Start an agent, command or shell in a background terminal
    Start(terminals::Start),
    /// List the session's terminals
    Terminals,
    /// Join a background terminal; Ctrl+\ leaves it running
    Attach(WhichTerminal),
    /// Print the text of a terminal
    Read(WhichTerminal),
    /// Send a message to the agent, once it is ready for one
    Send {
        #[command(flatten)]
        which: WhichTerminal,
        /// The message
        #[arg(allow_hyphen_values = true)]
        text: String,
    },
    /// End a terminal's program, and all that it started
    Stop(WhichTerminal),
    /// Continue the conversation of an agent that has exited
    Resume(WhichTerminal),
    /// Search the titles, messages and changed paths of all sessions
    Search(transcript::Search),
    /// Print the session's transcript, without secrets
    Export(transcript::Export),
    /// List the files that have changes to review
    Changes {
        /// Show all that this turn changed, even if already reviewed
        #[arg(long, value_name = "N")]
        turn: Option<u32>,
    },
    /// Say what to read first, and which changes are mechanical
    Overview {
        /// Describe all that this turn changed, even if already reviewed
        #[arg(long, value_name = "N")]
        turn: Option<u32>,
    },
    /// Print the changes as a patch
    Diff {
        /// Only these files and folders
        #[arg(value_name = "PATH")]
        paths: Vec<PathBuf>,
        /// Show all that this turn changed, even if already reviewed
        #[arg(long, value_name = "N")]
        turn: Option<u32>,
        /// List one file's changed cells, rows, columns, values or blocks instead
        #[arg(long, requires = "paths")]
        structure: bool,
        #[command(flatten)]
        reading: CompareFlags,
    },
    /// Compare two tables, trees, notebooks, workbooks or documents
    Compare {
        /// The earlier version
        old: PathBuf,
        /// The later version
        new: PathBuf,
        #[command(flatten)]
        reading: CompareFlags,
    },
    /// Keep changes; they are already in your folder
    Accept(Decision),
    /// Take changes back
    Revert {
        #[command(flatten)]
        reverting: crate::review::RevertFlags,
        #[command(flatten)]
        decision: Decision,
    },
    /// Mark these files' changes as yours, not the agent's
    Mine {
        /// The files or folders
        #[arg(value_name = "PATH", required = true)]
        paths: Vec<PathBuf>,
        #[command(flatten)]
        operation: OperationFlags,
    },
    /// Undo accidental damage to a file, and keep its real edits
    ///
    /// Restores line endings, the byte order mark, the encoding, the final newline, the mode, leading zeros and
    /// rounded ids.
    Repair {
        /// The damaged file
        path: PathBuf,
        /// The encoding of the version that is not UTF-8, such as windows-1252
        #[arg(long, value_name = "NAME")]
        encoding: Option<String>,
        #[command(flatten)]
        operation: OperationFlags,
    },
    /// Replace lines of a file with those on stdin, as your own edit
    Edit(edit::Edit),
    /// Open a file in its own application, unless that could run it
    Open {
        /// The file
        path: PathBuf,
        /// A read-only copy of its version from before the changes
        #[arg(long)]
        old: bool,
    },
    /// Say which turn and prompt wrote each line of a file
    Blame {
        /// The file
        path: PathBuf,
    },
    /// Leave a comment on a line
    Comment(comments::Comment),
    /// List comments, resolve them, or pass an agent's on
    Comments {
        #[command(subcommand)]
        action: Option<comments::Action>,
    },
    /// Have an agent comment on the changes, from a copy of your files
    Opinion(terminals::Opinion),
    /// Put the files back as they were after a turn
    Restore {
        /// The turn; 0 is just before the first
        #[arg(long, value_name = "N")]
        turn: u32,
        #[command(flatten)]
        operation: OperationFlags,
    },
    /// Take back the last accept, revert, repair, restore, edit or mine
    Undo {
        /// Instead, cancel reverts that wait for a turn to end, and dismiss failed ones
        #[arg(long, conflicts_with = "expect")]
        held: bool,
        #[command(flatten)]
        operation: OperationFlags,
    },
    /// Do again what undo took back
    Redo(OperationFlags),
    /// List the session's turns and your decisions, oldest first
    Log,
    /// List recently removed files, or get a file's earlier versions
    History(history::History),
    /// List what Belay has no copy of, or protect a path of any size
    Protect {
        /// The files or folders to protect
        #[arg(value_name = "PATH")]
        paths: Vec<PathBuf>,
    },
    /// Tell Belay where you have moved a session's folder
    Relocate {
        /// The folder's new place
        #[arg(value_name = "DIR")]
        folder: PathBuf,
    },
    /// Commit the changes that you accepted
    Commit(commit::Commit),
    /// Commit, optionally merge, end the session, remove its worktree
    Finish(finish::Finish),
    /// Run the project's tests
    Check {
        /// The test command, after `--`; the session remembers it [default: from .belay.toml]
        #[arg(last = true, value_name = "CMD")]
        command: Vec<String>,
    },
    /// List test results, and say which are out of date
    Checks,
    /// List, reopen or remove Belay's git worktrees
    Worktrees {
        #[command(subcommand)]
        command: Option<worktrees::Command>,
    },
    /// List the commands that agents suggest for your shell
    Suggestions,
    /// Type a suggested command into your shell
    Approve(suggestions::Approve),
    /// Decline a suggested command
    Deny {
        /// The id that `belay suggestions` shows
        id: String,
    },
    /// Say how risky a shell command is, without running it
    Classify {
        /// The whole command, quoted as one argument
        #[arg(allow_hyphen_values = true)]
        command: std::ffi::OsString,
    },
    /// Copy stdin to stdout, hiding secrets
    Redact,
    /// List or approve the skills that can go with a message
    Capabilities {
        #[command(subcommand)]
        action: Option<capabilities::Action>,
    },
    /// Give a task to the built-in agent
    Agent(agent::Agent),
    /// Show a file as a table, tree, notebook, document or log
    Preview {
        /// Any file; it needs no session
        file: PathBuf,
        /// How many rows or lines [default: 1000]
        #[arg(long, value_name = "N")]
        limit: Option<u32>,
        #[command(flatten)]
        reading: ReadFlags,
    },
    /// List the settings, print one, or change one
    Config {
        /// The setting, such as terminal.font_size
        key: Option<String>,
        /// Its new value
        #[arg(allow_negative_numbers = true)]
        value: Option<String>,
    },
    /// Check or stop Belay's background process
    #[command(subcommand, arg_required_else_help = false)]
    Engine(EngineCommand),
    /// Check that Belay can work on this machine
    Doctor,
    /// Delete expired history, and show how much space is used
    Gc,
    /// Print a shell's completion script
    Completions { shell: clap_complete::Shell },
    #[command(hide = true)]
    Manual(manual::Manual),
    #[command(hide = true)]
    PreviewWorker,
    #[command(hide = true)]
    Confine {
        #[arg(last = true)]
        words: Vec<std::ffi::OsString>,
    },
    /// Report what an agent is doing; its hooks run this
    Hook,
}

#[derive(Subcommand)]
pub enum AgentsCommand {
    /// Add any command as an agent, by writing a profile for it
    Add {
        /// Its name or path
        command: String,
    },
}

#[derive(Subcommand)]
pub enum EngineCommand {
    /// Say whether it is running, without starting it
    Status,
    /// Stop it, and wait for its exit
    Stop {
        /// Also end the programs in running terminals
        #[arg(long)]
        force: bool,
    },
    #[command(hide = true)]
    Serve,
}

#[derive(Args)]
pub struct WhichTerminal {
    /// The terminal's id [default: the session's newest]
    #[arg(short, long)]
    pub terminal: Option<String>,
}

#[derive(Args)]
#[command(group(ArgGroup::new("target").required(true)))]
pub struct Decision {
    /// The session's changes to these files and folders
    #[arg(group = "target", value_name = "PATH")]
    pub paths: Vec<PathBuf>,
    /// All of the session's changes
    #[arg(long, group = "target")]
    pub all: bool,
    /// One change or group, as `belay diff` or `belay overview` names it; can be repeated
    #[arg(long = "id", group = "target", value_name = "ID")]
    pub ids: Vec<String>,
    /// One turn's work; a revert keeps later turns and your own edits
    #[arg(long, group = "target", value_name = "N")]
    pub turn: Option<u32>,
    #[command(flatten)]
    pub operation: OperationFlags,
    /// With --id, these must be the same as for the `diff --structure` that gave the id
    #[command(flatten)]
    pub reading: CompareFlags,
}

#[derive(Args)]
#[command(next_help_heading = "Reading the file")]
pub struct ReadFlags {
    /// The file's encoding if it is not UTF-8, such as windows-1252
    #[arg(long, value_name = "NAME")]
    encoding: Option<String>,
    /// What separates a table's cells: one character, or `tab`
    #[arg(long, value_name = "CHAR", value_parser = delimiter)]
    delimiter: Option<char>,
    /// A table's first row names its columns
    #[arg(long, overrides_with = "no_header")]
    header: bool,
    /// A table's first row is data
    #[arg(long)]
    no_header: bool,
}

#[derive(Args)]
pub struct CompareFlags {
    #[command(flatten)]
    reading: ReadFlags,
    /// Match a table's rows by this column; can be repeated
    #[arg(long, value_name = "COLUMN", help_heading = "Reading the file")]
    key: Vec<String>,
}

fn delimiter(given: &str) -> Result<char, &'static str> {
    let character = if matches!(given, "tab" | "\\t") { Ok('\t') } else { given.parse::<char>() };
    character
        .ok()
        .filter(|c| c.is_ascii() && !matches!(c, '"' | '\r' | '\n'))
        .ok_or("give one ASCII character other than a quote, or `tab`")
}

impl ReadFlags {
    pub fn up_to(self, limit: Option<u32>) -> PreviewOptions {
        let header = (self.header || self.no_header).then_some(self.header);
        PreviewOptions {
            limit,
            encoding: self.encoding,
            delimiter: self.delimiter,
            header,
            ..Default::default()
        }
    }
}

impl From<CompareFlags> for CompareOptions {
    fn from(CompareFlags { reading, key }: CompareFlags) -> Self {
        let PreviewOptions { encoding, delimiter, header, .. } = reading.up_to(None);
        Self { encoding, delimiter, header, key: (!key.is_empty()).then_some(key) }
    }
}

#[derive(Args)]
pub struct OperationFlags {
    /// Change nothing; say what would happen, and print a token for --expect
    #[arg(long)]
    dry_run: bool,
    /// Stop with exit 3 if the changes differ from those of the dry run that gave this token
    #[arg(long, value_name = "TOKEN")]
    expect: Option<String>,
    /// Include your own edits and other sessions' changes
    #[arg(long)]
    others: bool,
    /// Go on without the files that are in conflict
    #[arg(long)]
    skip_conflicts: bool,
}

impl From<OperationFlags> for OperationOptions {
    fn from(OperationFlags { dry_run, expect, others, skip_conflicts }: OperationFlags) -> Self {
        Self { dry_run, expect, others, skip_conflicts, ..Self::default() }
    }
}

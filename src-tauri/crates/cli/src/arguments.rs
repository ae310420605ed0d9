use std::path::PathBuf;

use belay_protocol::compare::CompareOptions;
use belay_protocol::preview::PreviewOptions;
use belay_protocol::review::OperationOptions;
use clap::{ArgGroup, Args, Parser, Subcommand};

use crate::{
    agent, capabilities, checks, commit, finish, guard, hook, manual, record, run, sessions,
    suggestions, terminals, way_back, worktrees,
};

/// Run coding agents, see what they changed, and accept or revert it.
#[derive(Parser)]
#[command(
    name = "belay",
    version,
    override_usage = "belay [DIR]\n       belay <COMMAND> [OPTIONS]"
)]
pub struct Arguments {
    /// Open the window on this folder
    #[arg(value_name = "DIR")]
    pub folder: Option<PathBuf>,

    /// The session; by default the current folder's one open session
    #[arg(short, long, global = true, value_name = "ID", display_order = 100)]
    pub session: Option<String>,

    /// Print one JSON value
    #[arg(long, global = true, display_order = 101)]
    pub json: bool,

    #[command(subcommand)]
    pub command: Option<Command>,
}

#[derive(Subcommand)]
pub enum Command {
    /// Try Belay on a sample project, with a scripted agent
    Demo,
    /// List the agents that Belay knows, and which are installed
    Agents {
        #[command(subcommand)]
        command: Option<AgentsCommand>,
    },
    /// Create a session on a folder, and take its first snapshot
    New(sessions::New),
    /// List sessions
    Sessions,
    /// End a session and its terminals; files stay as they are
    Complete,
    /// Remove a session and its terminals; files stay as they are
    Delete,
    /// Run a command here as one turn, and exit with its status
    Run(run::Run),
    /// Start an agent, a command or a shell in a terminal that Belay keeps
    Start(terminals::Start),
    /// List a session's terminals
    Terminals,
    /// Join a terminal from this one; Ctrl+\ leaves it running
    Attach(WhichTerminal),
    /// Print a terminal's history and screen
    Read(WhichTerminal),
    /// Submit a message, once the agent has stopped working
    Send {
        #[command(flatten)]
        which: WhichTerminal,
        /// The message
        #[arg(allow_hyphen_values = true)]
        text: String,
    },
    /// End a terminal's program and its children
    Stop(WhichTerminal),
    /// Continue an exited agent's conversation
    Resume(WhichTerminal),
    /// Find text in the titles, messages and changed paths of all sessions
    Search(record::Search),
    /// Print a session's messages, turns and decisions
    Export(record::Export),
    /// List the changed files
    Changes {
        /// What this turn did, decided or not
        #[arg(long, value_name = "N")]
        turn: Option<u32>,
    },
    /// Print the changes as a patch
    Diff {
        /// Only these files and folders
        #[arg(value_name = "PATH")]
        paths: Vec<PathBuf>,
        /// What this turn did, decided or not
        #[arg(long, value_name = "N")]
        turn: Option<u32>,
        /// List one file's changed cells, rows, columns, values or blocks instead
        #[arg(long, requires = "paths")]
        structure: bool,
        #[command(flatten)]
        reading: Comparing,
    },
    /// Compare two tables, or two JSON, YAML or Markdown files
    Compare {
        old: PathBuf,
        new: PathBuf,
        #[command(flatten)]
        reading: Comparing,
    },
    /// Keep changes; they are already in your folder
    Accept(Decision),
    /// Take changes back
    Revert {
        #[command(flatten)]
        reverting: crate::review::Reverting,
        #[command(flatten)]
        decision: Decision,
    },
    /// Declare the pending changes of these files your own
    Mine {
        #[arg(value_name = "PATH", required = true)]
        paths: Vec<PathBuf>,
        #[command(flatten)]
        operation: Operation,
    },
    /// Keep a file's edits, and restore its line endings, byte order mark, encoding, final newline, mode, leading zeros and rounded ids
    Repair {
        path: PathBuf,
        /// That of the version which is not UTF-8, such as windows-1252
        #[arg(long, value_name = "NAME")]
        encoding: Option<String>,
        #[command(flatten)]
        operation: Operation,
    },
    /// Put the protected files back as they were after a turn
    Restore {
        /// The turn; 0 is just before the first
        #[arg(long, value_name = "N")]
        turn: u32,
        #[command(flatten)]
        operation: Operation,
    },
    /// Take back the last accept, revert, repair, restore or mine
    Undo {
        /// Cancel the reverts that wait for a turn instead, and dismiss those that went wrong
        #[arg(long, conflicts_with = "expect")]
        held: bool,
        #[command(flatten)]
        operation: Operation,
    },
    /// Do again what undo took back
    Redo(Operation),
    /// List the session's turns and operations, oldest first
    Log,
    /// List a file's stored versions or print one; with no file, list those recently removed
    History(way_back::History),
    /// Protect files and folders whatever their size, and list what is still left out
    Protect {
        #[arg(value_name = "PATH")]
        paths: Vec<PathBuf>,
    },
    /// Tell Belay where a workspace's folder has moved to
    Relocate {
        #[arg(value_name = "DIR")]
        folder: PathBuf,
    },
    /// Commit this session's accepted changes
    Commit(commit::Commit),
    /// Commit what is accepted, merge if asked, complete the session and remove its worktree
    Finish(finish::Finish),
    /// Run the project's tests, or a command that becomes this session's check
    Check(checks::Check),
    /// List the check's results, and whether each is for the files as they are now
    Checks,
    /// List the worktrees that Belay made, or reopen or remove one
    Worktrees {
        #[command(subcommand)]
        command: Option<worktrees::Command>,
    },
    /// List what agents have suggested for your shell
    Suggestions,
    /// Type a suggestion into your shell
    Approve(suggestions::Approve),
    /// Turn a suggestion down
    Deny(suggestions::Deny),
    /// Say how risky a shell command is, without running it
    Classify(guard::Classify),
    /// Copy stdin to stdout without its secrets
    Redact,
    /// List skills and tools, or those that a task would load
    Capabilities(capabilities::Capabilities),
    /// Give a task to the built-in agent
    Agent(agent::Agent),
    /// Show a file as a table, tree, log, outline or patch
    Preview {
        file: PathBuf,
        /// How many rows or lines [default: 1000]
        #[arg(long, value_name = "N")]
        limit: Option<u32>,
        #[command(flatten)]
        reading: Reading,
    },
    /// List the settings, print one, or change one
    Config {
        key: Option<String>,
        #[arg(allow_negative_numbers = true)]
        value: Option<String>,
    },
    /// Ask after the background process that keeps agents running
    #[command(subcommand, arg_required_else_help = false)]
    Engine(EngineCommand),
    /// Check that Belay can work on this machine
    Doctor,
    /// Expire old history, give its space back, and say what each folder takes
    Gc,
    /// Print a script that completes Belay's commands in a shell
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
    /// Tell Belay what an agent is doing; agents' hooks run this
    Hook(hook::Hook),
}

#[derive(Subcommand)]
pub enum AgentsCommand {
    /// Probe any command, and write a profile for it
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
        /// End live terminals too
        #[arg(long)]
        force: bool,
    },
    #[command(hide = true)]
    Serve,
}

#[derive(Args)]
pub struct WhichTerminal {
    /// The terminal; by default the session's newest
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
    /// One change, as `belay diff` names it; can be repeated
    #[arg(long = "id", group = "target", value_name = "ID")]
    pub ids: Vec<String>,
    /// One turn's work; a revert keeps later turns and your own edits
    #[arg(long, group = "target", value_name = "N")]
    pub turn: Option<u32>,
    #[command(flatten)]
    pub operation: Operation,
    /// As given when the ids were listed
    #[command(flatten)]
    pub reading: Comparing,
}

#[derive(Args)]
#[command(next_help_heading = "Reading the file")]
pub struct Reading {
    /// For a file that is not UTF-8, such as windows-1252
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
pub struct Comparing {
    #[command(flatten)]
    reading: Reading,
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

impl Reading {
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

impl From<Comparing> for CompareOptions {
    fn from(Comparing { reading, key }: Comparing) -> Self {
        let PreviewOptions { encoding, delimiter, header, .. } = reading.up_to(None);
        Self { encoding, delimiter, header, key: (!key.is_empty()).then_some(key) }
    }
}

#[derive(Args)]
pub struct Operation {
    /// Say what would happen, and print a token for --expect
    #[arg(long)]
    dry_run: bool,
    /// Go ahead only if the changes are still those of a dry run
    #[arg(long, value_name = "TOKEN")]
    expect: Option<String>,
    /// Include your own edits and other sessions' changes
    #[arg(long)]
    others: bool,
    /// Go on without the files that are in conflict
    #[arg(long)]
    skip_conflicts: bool,
}

impl From<Operation> for OperationOptions {
    fn from(Operation { dry_run, expect, others, skip_conflicts }: Operation) -> Self {
        Self { dry_run, expect, others, skip_conflicts, ..Self::default() }
    }
}

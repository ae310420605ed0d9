//! An agent's status and turns, as a state machine: `(state, input, now) -> effects`.
//!
//! It has no I/O, clock or lock. Its caller feeds [`Tracker::handle`], carries out the effects in order, and feeds
//! back the result of one that opens or ends a turn. Time passes through [`Tracker::next_timer`].

mod calls;
mod detector;
mod tracker;

use std::path::PathBuf;
use std::time::Duration;

use belay_agents::{HookEvent, StatusRules};
use serde::{Deserialize, Serialize};
pub use tracker::{Config, Program, Status, Tracker, is_command};

#[derive(Debug, Clone, Serialize, Deserialize)]
pub enum Input {
    /// The program is about to start, with the prompt that it works on.
    Launch(Option<String>),
    /// The same for `belay run`, with its command line.
    BeginRun(String),
    /// That command has exited. `has_changes` says that a file may have been written since the last snapshot.
    EndRun {
        command: String,
        has_changes: bool,
    },
    /// The user is stopping the program.
    Stop,
    Exit(i32),
    Output,
    Title(String),
    /// The state in the status escape, OSC 7501.
    Escape(String),
    /// The answer to [`Effect::ReadScreen`]. `line` is the cursor's.
    Screen {
        screen: String,
        line: String,
    },
    /// The rules of the known agent that is in the foreground of a shell, if one is.
    Foreground(Option<Box<StatusRules>>),
    FilesChanged,
    /// Input or a resize has reached the program, so its next output is only an echo.
    ExpectEcho,
    /// A key for the agent. Like the next four, it comes before the program sees it.
    Key,
    /// A key that may answer a question with no Enter.
    Choice,
    /// Esc or Ctrl+C.
    Interrupt,
    /// An Enter for the agent, with the text that it submits.
    Enter(Option<String>),
    /// An Enter for a shell that starts no agent. Also for a program that could not start.
    EndTurn,
    /// It comes before each [`Self::Hook`]. `is_late` says that the agent has stopped waiting for the answer.
    HookArrived {
        is_prompt: bool,
        is_late: bool,
    },
    /// `is_own` is false for a subagent's.
    Hook {
        event: HookEvent,
        is_own: bool,
        is_late: bool,
        has_changes: bool,
    },
    /// The built-in agent is about to write.
    NeedTurn,
    Timer(Timer),
    /// The result of [`Effect::Begin`] or [`Effect::Resume`].
    Opened(bool),
    /// The result of [`Effect::End`]. A turn with no prompt and no change is not kept.
    Ended {
        is_kept: bool,
    },
}

/// What may fall due with no further input, the most urgent first.
#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
pub enum Timer {
    /// The agent says that it works, and no turn is open.
    WorkSignalled,
    /// Output has resumed by itself, and no turn is open.
    OutputResumed,
    Exited(i32),
    /// It is idle, and a turn is open.
    Finished,
    ReadScreen,
    /// A turn has ended, and its last output has been drawn.
    AfterTurn,
    Quiet,
}

/// Those about a turn mean the latest one, and do nothing if there is none.
#[derive(Debug, Clone, PartialEq)]
pub enum Effect {
    /// Store what has been written so far.
    Snapshot,
    /// The same, such that no later [`Self::CorrectScope`] changes whose it is.
    EndPhase,
    /// Take a snapshot, and begin a turn with this prompt.
    Begin(Option<String>),
    /// Open the latest turn again, or a new one, and give it what was written since the last snapshot. If it
    /// `ends_phase`, [`Self::EndPhase`] comes first.
    Resume {
        is_new: bool,
        ends_phase: bool,
    },
    End,
    /// Share what was written since the last snapshot between the latest turn, or a new one, and outside.
    EndInDoubt,
    SetPrompt(String),
    /// What the open turn can write from now on.
    SetScope(WriteScope),
    /// What it could write since that was last set or, at most, for this long.
    CorrectScope(WriteScope, Option<Duration>),
    BeginEdit(Vec<PathBuf>),
    EndEdit(Vec<PathBuf>),
    AbandonEdit(Vec<PathBuf>),
    AbandonAllEdits,
    /// List the processes that run now, to tell later which ones the agent's commands have started.
    ListProcesses,
    ForgetProcesses,
    /// Watch those that have started since that list, and still run.
    WatchNewProcesses,
    /// Watch all that the program has left running at its exit.
    WatchLeftovers,
    ReadScreen,
    /// A good moment to store what has piled up.
    AfterTurn,
    /// The agent has left its shell.
    AgentLeft,
}

/// Where an open turn can write. `only_copies` says that its commands make files with old dates, and move none.
#[derive(Debug, Clone, Copy, PartialEq)]
pub enum WriteScope {
    Anywhere {
        only_copies: bool,
    },
    /// Anywhere or nowhere, so that it shares each change with outside.
    Unsure {
        only_copies: bool,
    },
    /// A command waits for permission. The turn is unsure while a process runs that was not listed.
    Waiting,
    /// Only the files that its edit tools name.
    Announced,
}

impl WriteScope {
    pub const UNSURE: Self = Self::Unsure { only_copies: false };
}

/// What has been heard of an agent's hooks.
#[derive(Debug, Clone, Copy, Default, PartialEq)]
pub enum HookState {
    #[default]
    Unheard,
    /// Some hook has run, though not yet the one for prompts.
    Heard,
    /// A turn has gone by without its prompt hook.
    Missed { has_heard: bool },
    /// The prompt hook has run.
    Complete,
}

impl HookState {
    pub fn has_heard(self) -> bool {
        !matches!(self, Self::Unheard | Self::Missed { has_heard: false })
    }

    /// As far as is known.
    pub fn works(self) -> bool {
        matches!(self, Self::Heard | Self::Complete)
    }

    fn after_missed_prompt(self) -> Self {
        if self == Self::Complete { self } else { Self::Missed { has_heard: self.has_heard() } }
    }
}

//! Divides a program's life into turns.
//!
//! A turn begins on the agent's prompt hook. Until one has been heard, it begins on a guess: at the launch and at each
//! submitted input. It ends on the stop hook, an idle signal, the next prompt, the exit or a quiet spell.

use std::time::{Duration, Instant};

use belay_agents::Tool;
use belay_protocol::terminals::Activity;

use super::Tracker;
use crate::calls::Calls;
use crate::{Effect, HookState, WriteScope};

/// Work that starts later than this after an Enter leaves the edits in between to the user. It is as long as a known
/// agent may take to start.
const START_DELAY: Duration = Duration::from_secs(10);
/// An agent draws the end of its reply within this time of its stop hook.
const LAST_OUTPUT: Duration = Duration::from_millis(300);

/// The state of the latest turn.
#[derive(Default)]
pub enum Turn {
    /// There is none that could be opened again.
    #[default]
    None,
    /// It waits for [`crate::Input::Opened`].
    Opening {
        how: Opening,
        had_turn: bool,
        next: Next,
    },
    Open,
    /// It waits for [`crate::Input::Ended`].
    Ending {
        active_at: Instant,
        has_worked: bool,
        next: Next,
    },
    Ended,
}

/// Whose are the writes between the last snapshot and a turn's opening.
#[derive(Clone, Copy, PartialEq)]
pub enum Opening {
    /// A new turn, after a snapshot.
    Begun,
    /// Not the turn's, since the agent was idle.
    WasIdle,
    /// The turn's.
    WasBusy,
    /// Shared between the turn and outside.
    InDoubt,
    /// The same, in a new turn whose prompt hook was lost.
    Unprompted,
}

/// What is left to do of an input once its turn has opened or ended.
pub enum Next {
    Nothing,
    Begin(Option<String>, Box<Next>),
    /// With the prompt, and the command of a run.
    Launched(Option<String>, Option<String>),
    Entered(Guess),
    Signalled(Guess),
    /// With the prompt, if the hook claims a turn that began on a guess.
    Prompted(Option<String>),
    BeforeTool {
        tool: Box<Tool>,
        is_own: bool,
    },
    AfterTool(Box<Tool>),
    Stopped {
        has_finished: bool,
    },
    RunEnded(String),
    AgentLeft,
}

/// What was submitted, going by the keys or the launch.
pub struct Guess {
    pub prompt: Option<String>,
    at: Instant,
    was_typed: bool,
}

impl Guess {
    fn is_command(&self) -> bool {
        self.prompt.as_deref().is_some_and(is_command)
    }
}

/// Whether agents read this as a command, such as `/model` or `!ls`, rather than as a prompt.
pub fn is_command(text: &str) -> bool {
    let word = text.split_whitespace().next().unwrap_or_default();
    word.starts_with('!') || word.strip_prefix('/').is_some_and(|name| !name.contains('/'))
}

/// All that is known of one agent's turns.
#[derive(Default)]
pub struct Turns {
    pub latest: Turn,
    pub hooks: HookState,
    /// Set while the latest turn is one that the prompt hook may yet claim.
    pub guess: Option<Guess>,
    /// What was last submitted without beginning a turn.
    pub entered: Option<Guess>,
    /// Whether a turn has begun or gone on since the last stop hook.
    pub awaits_stop: bool,
    /// Whether the agent's hooks are known to report its tool calls.
    pub reports_tools: bool,
    /// Whether a prompt's or a tool's hook has been heard in the latest turn.
    pub is_hooked: bool,
    pub calls: Calls,
    /// Whether the processes are listed from before the commands that may be running now.
    pub has_process_list: bool,
    /// For a turn that is one command: see [`belay_agents::only_copies`].
    pub only_copies: bool,
}

impl Tracker {
    /// With no text, or at a question, an Enter goes on with the turn that is open.
    pub(super) fn enter(&mut self, text: Option<String>) {
        // Should no hook come, the next turn begins on a signal, which does not wait for a snapshot.
        let snapshot = (!self.in_turn()).then_some(Effect::Snapshot);
        if self.activity() == Activity::NeedsYou {
            self.effects.extend(snapshot);
            self.answered();
            return self.detector.answer();
        }
        let (reported, has_text) = (self.detector.reported(), text.is_some());
        let guess = Guess { prompt: text, at: self.detector.now, was_typed: true };
        let awaits_hook = self.turns.hooks == HookState::Complete && reported.is_some();
        if reported == Some(Activity::Working) || awaits_hook {
            self.turns.entered = Some(guess);
            self.effects.extend(snapshot);
            if has_text {
                self.detector.submit(false);
            }
        } else if has_text || !self.in_turn() {
            // A command to an agent that reports its status leaves a turn only if it changes something.
            let prompt = guess.prompt.clone().filter(|_| reported.is_none() || !guess.is_command());
            self.begin(prompt, Next::Entered(guess));
        } else {
            self.detector.submit(false);
        }
    }

    pub(super) fn work_signalled(&mut self) {
        if self.in_turn() {
            return;
        }
        let Some(guess) = self.turns.entered.take() else {
            return self.resume(Opening::WasIdle, Next::Nothing);
        };
        (self.turns.latest, self.turns.is_hooked) = (Turn::None, false);
        let is_late = self.detector.now > guess.at + START_DELAY;
        let how = if is_late { Opening::WasIdle } else { Opening::WasBusy };
        self.resume(how, Next::Signalled(guess));
    }

    pub(super) fn end_run(&mut self, command: String, has_changes: bool) {
        // Only a known agent's hooks can be trusted to have reported all its work.
        let is_explained = self.turns.hooks == HookState::Complete && self.config.has_profile;
        if !self.in_turn() && !is_explained && has_changes {
            self.resume(Opening::InDoubt, Next::RunEnded(command));
        } else {
            self.proceed(Next::RunEnded(command));
        }
    }

    /// All that is left of the program now runs in the background.
    pub(super) fn end_at_exit(&mut self) {
        self.list_processes(false);
        self.effects.push(Effect::WatchLeftovers);
        self.end(Next::Nothing);
    }

    pub(super) fn begin(&mut self, prompt: Option<String>, next: Next) {
        self.end(Next::Begin(prompt, Box::new(next)));
    }

    pub(super) fn resume(&mut self, how: Opening, next: Next) {
        if self.in_turn() {
            if how == Opening::InDoubt {
                self.correct_scope(WriteScope::UNSURE);
            }
            return self.proceed(next);
        }
        if how == Opening::Unprompted {
            (self.turns.latest, self.turns.guess, self.turns.is_hooked) = (Turn::None, None, false);
        }
        let is_new = matches!(self.turns.latest, Turn::None);
        self.open(Effect::Resume { is_new, ends_phase: how == Opening::WasIdle }, how, next);
    }

    fn open(&mut self, effect: Effect, how: Opening, next: Next) {
        let had_turn = matches!(self.turns.latest, Turn::Ended);
        self.turns.latest = Turn::Opening { how, had_turn, next };
        self.effects.push(effect);
    }

    pub(super) fn opened(&mut self, is_open: bool) {
        let Turn::Opening { how, had_turn, next } = std::mem::take(&mut self.turns.latest) else {
            return;
        };
        if !is_open {
            self.turns.latest = if had_turn { Turn::Ended } else { Turn::None };
            if matches!(next, Next::Signalled(_) | Next::Prompted(None) | Next::RunEnded(_)) {
                self.proceed(next);
            }
            return;
        }
        if how == Opening::Begun {
            (self.turns.guess, self.turns.entered, self.turns.is_hooked) = (None, None, false);
        }
        (self.turns.latest, self.turns.awaits_stop) = (Turn::Open, true);
        self.list_processes(!self.writes_only_in_calls());
        self.detector.turn_opened();
        match how {
            Opening::Begun => {}
            Opening::WasIdle | Opening::WasBusy => self.correct_scope(self.scope()),
            Opening::InDoubt | Opening::Unprompted => self.correct_scope(WriteScope::UNSURE),
        }
        let entered = self.turns.entered.take_if(|_| how == Opening::Unprompted);
        self.effects.extend(entered.and_then(|guess| guess.prompt).map(Effect::SetPrompt));
        self.proceed(next);
    }

    pub(super) fn end(&mut self, next: Next) {
        if !self.in_turn() {
            return self.proceed(next);
        }
        self.abandon_calls(false);
        self.watch_new_processes();
        let (active_at, has_worked) = (self.detector.active_at, self.detector.has_worked);
        self.turns.latest = Turn::Ending { active_at, has_worked, next };
        self.effects.push(Effect::End);
    }

    pub(super) fn ended(&mut self, is_kept: bool) {
        let latest = if is_kept { Turn::Ended } else { Turn::None };
        let Turn::Ending { active_at, has_worked, next } =
            std::mem::replace(&mut self.turns.latest, latest)
        else {
            return;
        };
        if let Some(Guess { prompt: Some(prompt), at, was_typed }) = &self.turns.guess {
            if is_command(prompt) {
                self.effects.extend(is_kept.then(|| Effect::SetPrompt(prompt.clone())));
            } else if *was_typed || has_worked || self.changed_at > *at {
                self.turns.hooks = self.turns.hooks.after_missed_prompt();
            }
        }
        self.detector.turn_ended(active_at);
        self.after_turn_at = Some(self.detector.now + LAST_OUTPUT);
        self.proceed(next);
    }

    pub(super) fn proceed(&mut self, next: Next) {
        match next {
            Next::Nothing => {}
            Next::Begin(prompt, next) => self.open(Effect::Begin(prompt), Opening::Begun, *next),
            Next::Launched(prompt, command) => {
                if prompt.is_some() {
                    let at = self.detector.now;
                    self.turns.guess = Some(Guess { prompt, at, was_typed: false });
                    self.detector.submit(true);
                }
                if let Some(command) = command {
                    self.turns.only_copies =
                        !self.config.has_profile && belay_agents::only_copies(&command);
                    self.correct_scope(self.scope());
                }
            }
            Next::Entered(guess) => {
                self.turns.guess = Some(guess);
                self.detector.submit(false);
            }
            Next::Signalled(guess) => {
                let prompt = guess.prompt.clone().filter(|_| self.in_turn() && !guess.is_command());
                self.effects.extend(prompt.map(Effect::SetPrompt));
                self.turns.guess = Some(guess);
            }
            Next::Prompted(claimed) => self.prompted(claimed),
            Next::BeforeTool { tool, is_own } => self.begin_call(*tool, is_own),
            Next::AfterTool(tool) => self.end_call(*tool),
            Next::Stopped { has_finished } => {
                self.abandon_calls(has_finished);
                self.end(Next::Nothing);
                (self.turns.awaits_stop, self.turns.is_hooked) = (false, false);
            }
            Next::RunEnded(command) => {
                if self.in_turn() && self.config.has_profile && !self.turns.hooks.has_heard() {
                    self.effects.push(Effect::SetPrompt(command));
                }
                self.end_at_exit();
            }
            Next::AgentLeft => {
                self.turns = Turns::default();
                self.effects.push(Effect::AgentLeft);
            }
        }
    }
}

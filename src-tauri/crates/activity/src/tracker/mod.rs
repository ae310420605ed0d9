//! The machine's state, what can be asked of it, and where each input goes.

mod hooks;
mod turns;

use std::time::Instant;

use belay_agents::StatusRules;
use belay_protocol::terminals::Activity;
use serde::{Deserialize, Serialize};

pub use self::turns::is_command;
use self::turns::{Next, Opening, Turn, Turns};
use crate::detector::Detector;
use crate::{Effect, HookState, Input, Timer};

#[derive(Debug, Clone, Copy, Default, PartialEq, Serialize, Deserialize)]
pub enum Program {
    /// Whatever runs in a terminal of its own.
    #[default]
    Agent,
    Shell,
    /// A shell with a known agent in the foreground.
    AgentInShell,
    /// What `belay run` runs. Neither its keys nor its output are seen, so it has no timers.
    Run,
}

#[derive(Debug, Clone, Default, Serialize, Deserialize)]
pub struct Config {
    pub program: Program,
    pub rules: StatusRules,
    /// Whether it was launched from an agent's profile.
    pub has_profile: bool,
    /// Whether Belay added its hooks to the launch.
    pub has_hooks: bool,
    /// Whether those are known to report tool calls.
    pub reports_tools: bool,
    /// Whether it is a known agent, which is bound to print something.
    pub expects_output: bool,
    pub is_resumed: bool,
}

/// What others may know of the state.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Status {
    pub activity: Activity,
    /// Whether it is idle, and its turn has yet to get its closing snapshot.
    pub is_finishing: bool,
    /// Whether a hook or a signal gave that activity.
    pub is_reported: bool,
    pub program: Program,
    pub hooks: HookState,
    /// A key after this moment may set the agent going, so [`Input::Key`] would take a snapshot.
    pub key_matters_after: Option<Instant>,
}

#[derive(Clone, Copy, PartialEq)]
enum Life {
    Running,
    Stopping,
    Exited { status: i32, was_stopped: bool },
}

pub struct Tracker {
    config: Config,
    detector: Detector,
    turns: Turns,
    life: Life,
    /// The latest change to a file in the workspace.
    changed_at: Instant,
    after_turn_at: Option<Instant>,
    effects: Vec<Effect>,
}

impl Tracker {
    pub fn new(config: Config, now: Instant) -> Self {
        let rules = config.rules.clone();
        Self {
            detector: Detector::new(rules, config.expects_output, config.is_resumed, now),
            turns: Turns { reports_tools: config.reports_tools, ..Turns::default() },
            config,
            life: Life::Running,
            changed_at: now,
            after_turn_at: None,
            effects: Vec::new(),
        }
    }

    pub fn status(&self) -> Status {
        let (program, is_reported) = (self.config.program, self.detector.reports_status());
        let key_matters = !self.in_turn() && !is_reported;
        Status {
            activity: if program == Program::Shell { Activity::Unknown } else { self.activity() },
            is_finishing: self.is_finished(),
            is_reported,
            program,
            hooks: self.turns.hooks,
            key_matters_after: key_matters.then_some(self.detector.echo_until),
        }
    }

    /// Whether the agent is at work in a tool call, which may have started another agent.
    pub fn is_in_tool(&self) -> bool {
        self.detector.is_in_tool() && self.detector.reported() == Some(Activity::Working)
    }

    pub fn reports_tools(&self) -> bool {
        self.turns.reports_tools
    }

    /// The timer to feed next, and when. Of several that are due by `now`, it is the most urgent.
    pub fn next_timer(&self, now: Instant) -> Option<(Instant, Timer)> {
        let exit = if let Life::Exited { status, .. } = self.life { Some(status) } else { None };
        let timers = [
            self.detector.trigger.map(|trigger| (now, trigger)),
            exit.map(|status| (now, Timer::Exited(status))),
            self.is_finished().then_some((now, Timer::Finished)),
            self.detector.read_screen_at.map(|at| (at, Timer::ReadScreen)),
            self.after_turn_at.map(|at| (at, Timer::AfterTurn)),
            self.quiet_at().map(|at| (at, Timer::Quiet)),
        ];
        let next = timers.into_iter().flatten().min_by_key(|(at, _)| now.max(*at));
        next.filter(|_| self.config.program != Program::Run)
    }

    /// Output before this moment can only put timers off, so it may be fed late, and only its last.
    pub fn output_matters_from(&self) -> Option<Instant> {
        self.detector.output_matters_from(self.in_turn(), self.is_shell())
    }

    /// While a result is awaited, only what the program and the workspace do by themselves may be fed.
    pub fn handle(&mut self, input: Input, now: Instant) -> Vec<Effect> {
        let (in_turn, is_shell) = (self.in_turn(), self.is_shell());
        self.detector.now = now;
        match input {
            Input::Launch(prompt) => self.begin(prompt.clone(), Next::Launched(prompt, None)),
            Input::BeginRun(command) => {
                // A known agent's turns get their prompts from its hooks.
                let prompt = Some(command.clone()).filter(|_| !self.config.has_hooks);
                self.begin(prompt.clone(), Next::Launched(prompt, Some(command)));
            }
            Input::EndRun { command, has_changes } => self.end_run(command, has_changes),
            Input::Stop => {
                self.life = match self.life {
                    Life::Exited { status, .. } => Life::Exited { status, was_stopped: true },
                    _ => Life::Stopping,
                }
            }
            Input::Exit(status) => {
                self.life = Life::Exited { status, was_stopped: self.was_stopped() }
            }
            Input::Output => self.detector.output(in_turn, is_shell),
            Input::Title(title) => self.detector.title(title, in_turn),
            Input::Escape(state) => self.detector.escape(&state, in_turn),
            Input::Screen { screen, line } => self.detector.screen(&screen, &line, in_turn),
            Input::Foreground(rules) => self.foreground(rules),
            Input::FilesChanged => self.changed_at = now,
            Input::ExpectEcho => self.detector.expect_echo(),
            // What the user has edited so far is stored as theirs first.
            Input::Key if self.status().key_matters_after.is_some_and(|after| now > after) => {
                self.effects.push(Effect::Snapshot)
            }
            Input::Key => {}
            Input::Choice => self.answered(),
            Input::Interrupt => self.interrupt(),
            Input::Enter(text) => self.enter(text),
            Input::EndTurn => self.end(Next::Nothing),
            Input::HookArrived { is_prompt, is_late } => self.hook_arrived(is_prompt, is_late),
            Input::Hook { event, is_own, is_late, has_changes } => {
                self.hook(event, is_own, is_late, has_changes)
            }
            Input::NeedTurn => self.resume(Opening::WasBusy, Next::Nothing),
            Input::Timer(timer) => self.timer(timer),
            Input::Opened(is_open) => self.opened(is_open),
            Input::Ended { is_kept } => self.ended(is_kept),
        }
        std::mem::take(&mut self.effects)
    }

    fn timer(&mut self, timer: Timer) {
        let has_agent = self.config.program != Program::Shell;
        match timer {
            Timer::WorkSignalled | Timer::OutputResumed => {
                self.detector.trigger.take_if(|trigger| *trigger == timer);
                match timer {
                    _ if !has_agent || self.was_stopped() => self.detector.expect_echo(),
                    Timer::WorkSignalled => self.work_signalled(),
                    _ => self.resume(Opening::WasBusy, Next::Nothing),
                }
            }
            Timer::Exited(_) if self.is_shell() || self.was_stopped() => self.end(Next::Nothing),
            // After a silence, what was written meanwhile may be its work or the user's.
            Timer::Exited(_)
                if !self.in_turn()
                    && self.detector.reported().is_none()
                    && !self.detector.is_echoing() =>
            {
                self.effects.push(Effect::EndInDoubt)
            }
            Timer::Exited(_) => self.end_at_exit(),
            Timer::Finished if self.is_finished() => {
                if self.has_only_started() {
                    // Its processes are its own helpers, for which an empty turn would be kept.
                    self.list_processes(false);
                }
                self.end(Next::Nothing);
            }
            Timer::ReadScreen => {
                self.detector.read_screen_at = None;
                self.effects.extend(has_agent.then_some(Effect::ReadScreen));
            }
            Timer::AfterTurn => {
                self.after_turn_at = None;
                self.effects.push(Effect::AfterTurn);
            }
            Timer::Quiet if self.quiet_at().is_some_and(|at| self.detector.now >= at) => {
                self.detector.fall_quiet();
                self.end(Next::Nothing);
            }
            Timer::Finished | Timer::Quiet => {}
        }
    }

    fn foreground(&mut self, rules: Option<Box<StatusRules>>) {
        let program = if rules.is_some() { Program::AgentInShell } else { Program::Shell };
        let had_agent = std::mem::replace(&mut self.config.program, program) != Program::Shell;
        match rules {
            Some(_) if had_agent => {}
            Some(rules) => self.detector.adopt(*rules, self.in_turn()),
            None => {
                self.detector.reset();
                if had_agent {
                    self.end(Next::AgentLeft);
                }
            }
        }
    }

    fn activity(&self) -> Activity {
        self.detector.activity(self.in_turn())
    }

    pub fn in_turn(&self) -> bool {
        matches!(self.turns.latest, Turn::Open | Turn::Ending { .. })
    }

    fn is_finished(&self) -> bool {
        self.in_turn() && self.activity() == Activity::Idle && !self.detector.is_in_tool()
    }

    /// Whether it is a known agent that has been given no prompt, and has reported no work.
    fn has_only_started(&self) -> bool {
        let is_unprompted = self.turns.guess.is_none() && self.turns.hooks == HookState::Unheard;
        self.config.has_hooks && is_unprompted && !self.detector.has_worked
    }

    fn quiet_at(&self) -> Option<Instant> {
        self.detector.quiet_at(self.in_turn(), self.changed_at)
    }

    fn is_shell(&self) -> bool {
        matches!(self.config.program, Program::Shell | Program::AgentInShell)
    }

    fn was_stopped(&self) -> bool {
        matches!(self.life, Life::Stopping | Life::Exited { was_stopped: true, .. })
    }
}

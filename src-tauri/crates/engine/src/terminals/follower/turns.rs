//! Divides a program's life into turns.
//!
//! A turn begins on the agent's prompt hook. Until one has been heard, it begins on a guess: at the launch and at each
//! submitted input. It ends on the stop hook, an idle signal, the next prompt, the exit or a quiet spell.

use std::sync::Arc;
use std::sync::atomic::Ordering::SeqCst;
use std::time::{Duration, Instant};

use belay_agents::Hooks;
use belay_protocol::Event;
use belay_protocol::terminals::Activity;
use belay_workspace::{Predicate, Result, ScanMode, Turn, WriteScope};

use super::background::Roll;
use super::calls::Calls;
use super::pulse::Pulse;
use super::{Follower, warn};
use crate::events::TurnEvent;
use crate::messages::prompt::title_of;
use crate::messages::text::is_command;

/// Work that starts later than this after an Enter leaves the edits in between to the user.
const TAKING_UP: Duration = Duration::from_secs(10);

#[derive(Default)]
pub struct Turns {
    /// The open turn, or else the one that would be opened again.
    latest: Option<Turn>,
    pub(super) is_open: bool,
    /// Set while the latest turn is one that the prompt hook may yet claim.
    guess: Option<Guess>,
    /// What was last submitted without beginning a turn.
    entered: Option<Guess>,
    has_prompt_hook: bool,
    /// Whether a turn has begun or gone on since the last stop hook.
    awaits_stop: bool,
    /// Whether the agent's hooks are known to tell of its tool calls.
    pub(super) marks_tools: bool,
    /// Whether a prompt or a tool's hook has been heard in the latest turn.
    pub(super) is_hooked: bool,
    pub(super) calls: Calls,
    /// The processes from before the commands that may be running now.
    pub(super) roll: Option<Arc<Roll>>,
    /// For a turn that is one command: see [`belay_agents::only_copies`].
    pub(super) only_copies: bool,
}

impl Turns {
    pub fn new(marks_tools: bool) -> Self {
        Self { marks_tools, ..Self::default() }
    }

    pub(super) fn open(&self) -> Option<Turn> {
        self.latest.filter(|_| self.is_open)
    }

    /// Whether the turn writes only in its tool calls.
    pub(super) fn is_divided(&self) -> bool {
        self.marks_tools && self.is_hooked
    }
}

struct Guess {
    prompt: Option<String>,
    at: Instant,
    was_typed: bool,
}

impl Guess {
    /// Such as `/model` or `!ls`, which sets no agent to work.
    fn is_command(&self) -> bool {
        self.prompt.as_deref().is_some_and(is_command)
    }
}

impl Follower {
    /// `prompt` is what the program works on from its launch.
    pub fn launch(&self, prompt: Option<&str>) -> Result<()> {
        let mut turns = self.turns.lock();
        self.begin(&mut turns, prompt)?;
        if let Some(prompt) = prompt {
            turns.guess =
                Some(Guess { prompt: Some(prompt.into()), at: Instant::now(), was_typed: false });
            self.feel(|pulse, now| pulse.submit(true, now));
        }
        Ok(())
    }

    /// For a command that a client runs. A known agent's turns get their prompts from its hooks.
    pub fn launch_run(&self, command: &str) -> Result<()> {
        let has_hooks = matches!(self.hooks, Hooks::Added { .. });
        self.launch(Some(command).filter(|_| !has_hooks))?;
        let turns = &mut *self.turns.lock();
        turns.only_copies = self.profile.is_none() && belay_agents::only_copies(command);
        self.correct(turns, self.reach(turns));
        Ok(())
    }

    /// For when that command has exited.
    pub fn end_run(&self, command: &str) -> Result<()> {
        let turns = &mut *self.turns.lock();
        let is_unexplained = !turns.has_prompt_hook || self.profile.is_none();
        if !turns.is_open && is_unexplained && self.workspace.may_have_new_writes() {
            // Only a known agent's hooks can be trusted to have told of all its work.
            warn(self.reopen_in_doubt(turns));
        }
        let is_silent = !self.has_heard_hook.load(SeqCst) && self.profile.is_some();
        if let Some(turn) = turns.open().filter(|_| is_silent) {
            warn(self.reword(turn, command));
        }
        self.close_for_good(turns)
    }

    /// Before an Enter is passed on. With no text, or at a question, it goes on with the turn that is open.
    pub fn enter(&self, text: Option<&str>) -> Result<()> {
        let mut turns = self.turns.lock();
        let (activity, told) = self.feel(|pulse, _| (pulse.activity(), pulse.told));
        if activity == Activity::NeedsYou {
            // What it does next may be a turn of its own.
            let snapshot =
                if turns.is_open { Ok(()) } else { self.workspace.snapshot(ScanMode::Incremental) };
            self.answered(&mut turns);
            self.feel(Pulse::answer);
            return snapshot;
        }
        let guess = Guess { prompt: text.map(String::from), at: Instant::now(), was_typed: true };
        // A command to an agent that speaks leaves a turn only if it changes something.
        let prompt = text.filter(|_| told.is_none() || !guess.is_command());
        let submit = || self.feel(|pulse, now| pulse.submit(false, now));
        if told == Some(Activity::Working) || (turns.has_prompt_hook && told.is_some()) {
            turns.entered = Some(guess);
            if text.is_some() {
                submit();
            }
            // Should the hook fail to come, the turn begins on a signal, which does not wait.
            return if turns.is_open {
                Ok(())
            } else {
                self.workspace.snapshot(ScanMode::Incremental)
            };
        }
        if text.is_some() || !turns.is_open {
            self.begin(&mut turns, prompt)?;
            turns.guess = Some(guess);
        }
        submit();
        Ok(())
    }

    /// For the hook that says that the agent is ready.
    pub fn ready(&self) {
        self.feel(|pulse, now| pulse.hook_start(now));
        let turns = &mut *self.turns.lock();
        if self.pulse.lock().is_finished() {
            self.disown_launch(turns);
            warn(self.close(turns));
        }
    }

    /// Belay's hooks would have told of any work, so what was written while the agent started is the user's.
    fn disown_launch(&self, turns: &mut Turns) {
        if matches!(self.hooks, Hooks::Added { .. }) && !turns.has_prompt_hook && !turns.is_hooked {
            self.correct(turns, WriteScope::Announced);
            turns.roll = None;
        }
    }

    /// For the prompt hook.
    pub fn prompted(&self, prompt: &str, has_gone_ahead: &Predicate) -> Result<()> {
        let mut turns = self.turns.lock();
        if has_gone_ahead() {
            self.correct(&turns, WriteScope::UNSURE);
        } else if !turns.has_prompt_hook {
            self.disown_launch(&mut turns);
        }
        // What a known agent's launch has left open gives way to its first prompt.
        let is_launch = turns.is_open && !turns.has_prompt_hook && !self.sees_keys;
        (turns.has_prompt_hook, turns.entered) = (true, None);
        self.has_missed_hook.store(false, SeqCst);
        self.feel(Pulse::hook_prompt);
        let (guess, prompt) = (turns.guess.take(), Some(prompt).filter(|it| !it.is_empty()));
        let is_right =
            guess.as_ref().is_some_and(|guess| guess.prompt.as_deref().map(str::trim) == prompt);
        let outcome = match (turns.latest.filter(|_| guess.is_some() || is_launch), prompt) {
            // A question about trust can hold the first prompt back until its turn has fallen quiet.
            (Some(_), Some(prompt)) if turns.is_open || is_right => {
                let turn = match has_gone_ahead() {
                    true => self.reopen_in_doubt(&mut turns)?,
                    false => self.reopen(&mut turns, true)?,
                };
                warn(self.workspace.end_phase());
                self.reword(turn, prompt)
            }
            _ => self.begin_awaited(&mut turns, prompt, has_gone_ahead.clone()),
        };
        (turns.is_hooked, turns.only_copies) = (true, false);
        turns.roll = (!turns.marks_tools).then(|| Arc::new(Roll::take()));
        self.correct(&turns, self.reach(&turns));
        outcome
    }

    /// The turn that the agent works in, opened again if need be.
    pub fn working_turn(&self) -> Option<Turn> {
        warn(self.reopen(&mut self.turns.lock(), false))
    }

    /// The turn that a tool's hook belongs to.
    pub(super) fn turn_for_hook(
        &self,
        turns: &mut Turns,
        is_own: bool,
        was_idle: bool,
    ) -> Result<Turn> {
        if !turns.is_open && is_own && (was_idle || !turns.awaits_stop) {
            return self.begin_unprompted(turns);
        }
        if turns.is_open && !turns.is_hooked && is_own {
            // It began on a guess, and its prompt hook never came.
            self.correct(turns, WriteScope::UNSURE);
        }
        self.reopen(turns, was_idle)
    }

    /// For a hook that says that it is idle: because it `has_finished`, was interrupted, or has long been so.
    pub fn stopped(&self, has_finished: bool) -> Result<()> {
        let turns = &mut *self.turns.lock();
        let was_idle = self.feel(|pulse, now| {
            let was_idle = pulse.told == Some(Activity::Idle);
            pulse.hook_stop(now);
            was_idle
        });
        if !turns.is_open && has_finished && self.workspace.may_have_new_writes() {
            if !turns.awaits_stop {
                self.begin_unprompted(turns)?;
            } else if !was_idle && !turns.is_divided() {
                // It fell quiet, and worked on.
                self.reopen_in_doubt(turns)?;
            }
        }
        self.settle_calls(turns, has_finished);
        turns.calls = Calls::default();
        let closed = self.close(turns);
        (turns.awaits_stop, turns.is_hooked) = (false, false);
        closed
    }

    pub fn marks_tools(&self) -> bool {
        self.turns.lock().marks_tools
    }

    pub fn latest_turn(&self) -> Option<Turn> {
        self.turns.lock().latest
    }

    /// For a signal of work.
    pub fn started(&self) {
        let mut turns = self.turns.lock();
        if turns.is_open {
            return;
        }
        turns.is_hooked &= turns.entered.is_none();
        let Some(guess) = turns.entered.take() else {
            warn(self.reopen(&mut turns, true));
            return;
        };
        turns.latest = None;
        let turn = warn(self.reopen(&mut turns, guess.at.elapsed() > TAKING_UP));
        if let (Some(turn), Some(prompt), false) = (turn, &guess.prompt, guess.is_command()) {
            warn(self.reword(turn, prompt));
        }
        turns.guess = Some(guess);
    }

    /// For output that resumes by itself.
    pub fn resume(&self) {
        warn(self.reopen(&mut self.turns.lock(), false));
    }

    pub fn end(&self) -> Result<()> {
        self.close(&mut self.turns.lock())
    }

    /// For a program that was stopped, or never started.
    pub fn end_for_good(&self) -> Result<()> {
        let closed = self.end();
        self.take_word_back();
        closed
    }

    /// Unless a prompt has come since it went idle.
    pub fn end_if_finished(&self) {
        let mut turns = self.turns.lock();
        if self.pulse.lock().is_finished() {
            warn(self.close(&mut turns));
        }
    }

    /// Unless there has been a sign of life since it fell quiet.
    pub fn end_if_quiet(&self) {
        let (mut turns, last_change) = (self.turns.lock(), self.workspace.last_change());
        let is_quiet = self.feel(|pulse, now| {
            let is_quiet = pulse.quiet_at(last_change).is_some_and(|at| now >= at);
            is_quiet.then(|| pulse.fall_quiet()).is_some()
        });
        if is_quiet {
            warn(self.close(&mut turns));
        }
    }

    /// For a program that left by itself. After a silence, what was written meanwhile may be its work or the user's.
    pub fn end_at_exit(&self) {
        let mut turns = self.turns.lock();
        let is_in_doubt = self.feel(|pulse, now| pulse.told.is_none() && !pulse.is_echoing(now));
        if turns.is_open || !is_in_doubt {
            warn(self.close_for_good(&mut turns));
        } else {
            let turn = self.workspace.resume_turn(self.session, turns.latest);
            let end = |turn| {
                self.follow_since(&self.first_roll, turn, true);
                self.workspace.end_turn_in_doubt(turn).map(|()| turn)
            };
            warn(turn.and_then(end)).inspect(|&turn| self.events.send_turn(TurnEvent::Ended(turn)));
            self.take_word_back();
        }
    }

    /// No agent is in front of the shell any more.
    pub fn agent_left(&self) {
        let mut turns = self.turns.lock();
        warn(self.close(&mut turns));
        *turns = Turns::default();
        self.has_heard_hook.store(false, SeqCst);
        self.has_missed_hook.store(false, SeqCst);
        self.events.send(Event::Sessions);
    }

    fn begin(&self, turns: &mut Turns, prompt: Option<&str>) -> Result<()> {
        self.begin_awaited(turns, prompt, Arc::new(|| false))
    }

    fn begin_awaited(
        &self,
        turns: &mut Turns,
        prompt: Option<&str>,
        has_gone_ahead: Predicate,
    ) -> Result<()> {
        warn(self.close(turns));
        let turn = self.workspace.begin_awaited_turn(self.session, prompt, has_gone_ahead)?;
        prompt.inspect(|prompt| self.name(turn, prompt));
        (turns.guess, turns.entered, turns.is_hooked) = (None, None, false);
        self.opened(turns, turn);
        Ok(())
    }

    /// For work whose prompt hook was lost. Nobody knows when it began.
    fn begin_unprompted(&self, turns: &mut Turns) -> Result<Turn> {
        (turns.latest, turns.guess, turns.is_hooked) = (None, None, false);
        let turn = self.reopen_in_doubt(turns)?;
        if let Some(prompt) = turns.entered.take().and_then(|guess| guess.prompt) {
            warn(self.reword(turn, &prompt));
        }
        Ok(turn)
    }

    /// What was written since the latest snapshot is shared between the turn and outside.
    fn reopen_in_doubt(&self, turns: &mut Turns) -> Result<Turn> {
        let turn = self.reopen(turns, false)?;
        self.correct(turns, WriteScope::UNSURE);
        Ok(turn)
    }

    /// What was written since the latest snapshot becomes the turn's, unless the agent is known to have been idle.
    fn reopen(&self, turns: &mut Turns, was_idle: bool) -> Result<Turn> {
        if let Some(turn) = turns.latest.filter(|_| turns.is_open) {
            return Ok(turn);
        }
        if was_idle {
            self.workspace.end_phase()?;
        }
        let turn = self.workspace.resume_turn(self.session, turns.latest)?;
        self.opened(turns, turn);
        self.correct(turns, self.reach(turns));
        Ok(turn)
    }

    fn opened(&self, turns: &mut Turns, turn: Turn) {
        (turns.latest, turns.is_open, turns.awaits_stop) = (Some(turn), true, true);
        turns.roll = (!turns.is_divided()).then(|| Arc::new(Roll::take()));
        self.leave_word(turn);
        self.feel(Pulse::turn_opened);
        self.events.send_turn(TurnEvent::Opened(turn));
        self.events.send(Event::Sessions);
    }

    /// For when the program has exited, so that all that is left of it runs in the background.
    fn close_for_good(&self, turns: &mut Turns) -> Result<()> {
        turns.roll = None;
        turns.latest.inspect(|&turn| self.follow_since(&self.first_roll, turn, true));
        let closed = self.close(turns);
        self.take_word_back();
        closed
    }

    fn close(&self, turns: &mut Turns) -> Result<()> {
        let Some(turn) = turns.open() else { return Ok(()) };
        self.settle_calls(turns, false);
        turns.calls = Calls::default();
        self.follow_strays(turns, turn);
        let (last_sign, has_worked) =
            self.feel(|pulse, _| (pulse.last_sign, pulse.has_signalled_work));
        let ended = self.workspace.end_turn(turn);
        (turns.latest, turns.is_open) = (ended.as_ref().ok().copied().flatten(), false);
        if let (Some(turn), Some(Guess { prompt: Some(prompt), .. })) =
            (turns.latest, turns.guess.as_ref().filter(|guess| guess.is_command()))
        {
            warn(self.reword(turn, prompt));
        }
        let is_unhooked = |guess: &Guess| {
            let was_taken_up =
                guess.was_typed || has_worked || self.workspace.last_change() > guess.at;
            guess.prompt.is_some() && !guess.is_command() && was_taken_up
        };
        if !turns.has_prompt_hook && turns.guess.as_ref().is_some_and(is_unhooked) {
            self.has_missed_hook.store(true, SeqCst);
        }
        self.feel(|pulse, now| pulse.turn_closed(last_sign, now));
        turns.latest.inspect(|&turn| self.events.send_turn(TurnEvent::Ended(turn)));
        self.events.send(Event::Sessions);
        ended.map(drop)
    }

    /// Follows what the commands since the roll have left running.
    pub(super) fn follow_strays(&self, turns: &mut Turns, turn: Turn) {
        if let Some(roll) = turns.roll.take() {
            self.follow_since(&roll, turn, false);
        }
    }

    fn reword(&self, turn: Turn, prompt: &str) -> Result<()> {
        self.workspace.reword_turn(turn, prompt).inspect(|()| self.name(turn, prompt))
    }

    /// A turn goes by the user's own words, and not by what Belay attached to them.
    fn name(&self, turn: Turn, prompt: &str) {
        if let Some(title) = title_of(prompt) {
            warn(self.store.set_turn_title(turn.session, turn.number, title).map_err(Into::into));
        }
    }
}

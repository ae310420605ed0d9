//! What each hook does to the turn, and where the turn can write, going by its tool calls and the user's keys.

use std::time::Duration;

use belay_agents::{HookEvent, Tool};
use belay_protocol::terminals::Activity::Idle;

use super::turns::{Next, Opening, Turn};
use super::{Program, Tracker};
use crate::calls::Stage::{Answered, Asking, Dropped, Running};
use crate::{Effect, HookState, WriteScope};

/// How long before the report of an answer its command may have begun, if the agent does not wait for that report.
/// It covers the start of the hook's process on a busy machine.
const HEAD_START: Duration = Duration::from_secs(2);

impl Tracker {
    pub(super) fn hook_arrived(&mut self, is_prompt: bool, is_late: bool) {
        self.turns.hooks = match self.turns.hooks {
            HookState::Unheard => HookState::Heard,
            HookState::Missed { .. } => HookState::Missed { has_heard: true },
            heard => heard,
        };
        if is_late && (is_prompt || self.writes_only_in_calls()) {
            // The agent went on, and nobody knows how far.
            self.correct_scope(WriteScope::UNSURE);
        } else if is_prompt {
            self.disown_launch();
        }
    }

    pub(super) fn hook(
        &mut self,
        event: HookEvent,
        is_own: bool,
        is_late: bool,
        has_changes: bool,
    ) {
        let was_idle = self.detector.reported() == Some(Idle);
        match event {
            HookEvent::BeforeTool(tool) => {
                self.detector.tool_hook(&tool.name, false, is_own);
                self.turn_for_call(
                    is_own,
                    was_idle,
                    Next::BeforeTool { tool: tool.into(), is_own },
                );
            }
            HookEvent::AfterTool(tool) => {
                self.detector.tool_hook(&tool.name, true, is_own);
                // A call can outlast its turn: a subagent's goes on in the background, and an interrupted one fails.
                if self.in_turn() || !(tool.has_failed || (!is_own && tool.files.is_empty())) {
                    self.turn_for_call(is_own, false, Next::AfterTool(tool.into()));
                }
            }
            HookEvent::Question { tool } => {
                if self.in_turn() {
                    self.effects.push(Effect::AbandonAllEdits);
                    self.turns.calls.ask(tool.as_ref());
                    self.calls_changed();
                }
                self.detector.question_hook(tool.map(|tool| tool.name));
            }
            HookEvent::Answer { is_awaited } => {
                let calls = &self.turns.calls;
                let is_only =
                    calls.has_command(&[Asking]) && !calls.has_command(&[Running, Answered]);
                if self.in_turn() && is_only && !is_awaited {
                    let scope = WriteScope::Unsure { only_copies: calls.only_copy() };
                    self.effects.push(Effect::CorrectScope(scope, Some(HEAD_START)));
                }
                self.answered();
                self.detector.answer();
            }
            _ if !is_own => {}
            HookEvent::Start { .. } => {
                if self.detector.reported().is_none() {
                    self.detector.report(Idle);
                }
                if self.is_finished() {
                    self.disown_launch();
                    self.end(Next::Nothing);
                }
            }
            HookEvent::Prompt(prompt) => self.prompt(prompt, is_late),
            HookEvent::Stop { .. } | HookEvent::Idle | HookEvent::Halt(_) => {
                self.detector.stop_hook();
                let has_finished = matches!(event, HookEvent::Stop { .. });
                let has_worked_unseen = !self.in_turn() && has_finished && has_changes;
                let next = Next::Stopped { has_finished };
                if has_worked_unseen && !self.turns.awaits_stop {
                    self.resume(Opening::Unprompted, next);
                } else if has_worked_unseen && !was_idle && !self.writes_only_in_calls() {
                    // It fell quiet, and worked on.
                    self.resume(Opening::InDoubt, next);
                } else {
                    self.proceed(next);
                }
            }
        }
    }

    /// Belay's hooks would have reported any work, so what was written while the agent started is the user's.
    fn disown_launch(&mut self) {
        if self.config.has_hooks && self.turns.hooks != HookState::Complete && !self.turns.is_hooked
        {
            self.correct_scope(WriteScope::Announced);
            self.list_processes(false);
        }
    }

    fn prompt(&mut self, prompt: String, is_late: bool) {
        let is_first =
            std::mem::replace(&mut self.turns.hooks, HookState::Complete) != HookState::Complete;
        // What a run's launch has left open gives way to its first prompt.
        let is_launch = is_first && self.config.program == Program::Run;
        let guess = self.turns.guess.take();
        self.turns.entered = None;
        self.detector.prompt_hook();
        let claims = match self.turns.latest {
            Turn::Open => guess.is_some() || is_launch,
            // A question about trust can hold the first prompt back until its turn has fallen quiet.
            Turn::Ended => guess.and_then(|it| it.prompt).is_some_and(|it| it.trim() == prompt),
            _ => false,
        };
        match Some(prompt).filter(|prompt| !prompt.is_empty()) {
            prompt @ Some(_) if claims => {
                let how = if is_late { Opening::InDoubt } else { Opening::WasIdle };
                self.resume(how, Next::Prompted(prompt));
            }
            prompt => self.begin(prompt, Next::Prompted(None)),
        }
    }

    pub(super) fn prompted(&mut self, claimed: Option<String>) {
        if let Some(prompt) = claimed {
            self.effects.extend([Effect::EndPhase, Effect::SetPrompt(prompt)]);
        }
        (self.turns.is_hooked, self.turns.only_copies) = (true, false);
        self.list_processes(!self.turns.reports_tools);
        self.correct_scope(self.scope());
    }

    fn turn_for_call(&mut self, is_own: bool, was_idle: bool, next: Next) {
        if is_own && !self.in_turn() && (was_idle || !self.turns.awaits_stop) {
            return self.resume(Opening::Unprompted, next);
        }
        if is_own && !self.turns.is_hooked {
            // An open turn began on a guess, and its prompt hook never came.
            self.correct_scope(WriteScope::UNSURE);
        }
        self.resume(if was_idle { Opening::WasIdle } else { Opening::WasBusy }, next);
    }

    pub(super) fn begin_call(&mut self, tool: Tool, is_own: bool) {
        if !std::mem::replace(&mut self.turns.reports_tools, true) && self.turns.is_hooked {
            self.correct_scope(WriteScope::Announced);
        }
        if is_own && self.turns.calls.has_command(&[Answered]) {
            // The agent has gone on with no report of that command, so the answer was no.
            self.turns.calls.drop_those(&[Answered]);
            self.correct_scope(self.scope());
        }
        self.turns.is_hooked = true;
        self.turns.calls.begin(tool.clone());
        self.calls_changed();
        self.effects.extend((!tool.files.is_empty()).then_some(Effect::BeginEdit(tool.files)));
    }

    pub(super) fn end_call(&mut self, tool: Tool) {
        self.turns.is_hooked = true;
        let calls = &mut self.turns.calls;
        let only_copies = calls.only_copy();
        let began_unseen = !matches!(calls.end(&tool), Some(Running | Answered));
        let was_last = tool.may_write_anywhere && !calls.has_command(&[Running, Answered]);
        if was_last && self.writes_only_in_calls() {
            if began_unseen {
                self.correct_scope(WriteScope::Unsure { only_copies });
            }
            self.watch_new_processes();
        }
        // An edit often fails because the user has just saved the file.
        let edit = if tool.has_failed { Effect::AbandonEdit } else { Effect::EndEdit };
        self.effects.extend((!tool.files.is_empty()).then(|| edit(tool.files)));
        self.calls_changed();
    }

    /// Before the answer to a question is passed on.
    pub(super) fn answered(&mut self) {
        let Some(files) = self.turns.calls.answer() else { return };
        if !files.is_empty() {
            // This stores what the user has saved meanwhile. The answer may be no, so the edit is not announced.
            self.effects.extend([Effect::BeginEdit(files), Effect::AbandonAllEdits]);
        }
        self.effects.push(Effect::SetScope(self.scope()));
    }

    /// No hook may follow.
    pub(super) fn interrupt(&mut self) {
        self.turns.calls.drop_those(&[Running, Asking, Answered]);
        if self.in_turn() {
            self.effects.extend([Effect::AbandonAllEdits, Effect::SetScope(self.scope())]);
        }
        self.detector.interrupt();
    }

    /// Before the closing snapshot, for the commands that have not been heard to end.
    pub(super) fn abandon_calls(&mut self, has_finished: bool) {
        let calls = std::mem::take(&mut self.turns.calls);
        let sees_keys = self.config.program != Program::Run;
        let is_running = calls.has_command(&[Running]) && (has_finished || sees_keys);
        // With no sight of the keys, a command may have been permitted, or interrupted, at any time.
        let is_unseen = !sees_keys && !has_finished && calls.has_command(&[Running, Asking]);
        if self.writes_only_in_calls()
            && !is_running
            && (is_unseen || calls.has_command(&[Answered]))
        {
            self.correct_scope(if has_finished {
                WriteScope::Announced
            } else {
                WriteScope::UNSURE
            });
        }
    }

    fn calls_changed(&mut self) {
        let has_command = self.turns.calls.has_command(&[Running, Asking, Answered, Dropped]);
        if has_command && !self.turns.has_process_list {
            self.list_processes(true);
        }
        self.effects.push(Effect::SetScope(self.scope()));
    }

    pub(super) fn writes_only_in_calls(&self) -> bool {
        self.turns.reports_tools && self.turns.is_hooked
    }

    pub(super) fn scope(&self) -> WriteScope {
        let calls = &self.turns.calls;
        if !self.writes_only_in_calls() {
            WriteScope::Anywhere { only_copies: self.turns.only_copies }
        } else if calls.has_command(&[Running, Answered]) {
            WriteScope::Anywhere { only_copies: calls.only_copy() }
        } else if self.turns.has_process_list && calls.has_command(&[Asking, Dropped]) {
            WriteScope::Waiting
        } else {
            WriteScope::Announced
        }
    }

    pub(super) fn correct_scope(&mut self, scope: WriteScope) {
        if self.in_turn() {
            self.effects.push(Effect::CorrectScope(scope, None));
        }
    }

    /// Lists the processes afresh, or drops the list.
    pub(super) fn list_processes(&mut self, is_needed: bool) {
        if std::mem::replace(&mut self.turns.has_process_list, is_needed) || is_needed {
            self.effects.push(if is_needed {
                Effect::ListProcesses
            } else {
                Effect::ForgetProcesses
            });
        }
    }

    pub(super) fn watch_new_processes(&mut self) {
        if std::mem::take(&mut self.turns.has_process_list) {
            self.effects.push(Effect::WatchNewProcesses);
        }
    }
}

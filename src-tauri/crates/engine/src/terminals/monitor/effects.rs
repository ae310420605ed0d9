//! Carries out what the state machine has decided, and feeds back the results.

use std::sync::Arc;

use belay_activity::{Effect, Input, Program, WriteScope};
use belay_protocol::Event;
use belay_terminal::ScreenText;
use belay_workspace::{self as workspace, Result, ScanMode, Turn};

use super::event_loop::EventLoop;
use super::warn;
use crate::events::TurnEvent;
use crate::messages::prompt::title_of;
use crate::paths::partition_by_workspace;

impl EventLoop {
    pub(super) fn apply(&mut self, effect: Effect) -> Result<()> {
        if self.monitor.is_reviewer() {
            // The machine goes through its turns, for the sake of the status, and the workspace hears of none.
            match effect {
                Effect::Begin(_) | Effect::Resume { .. } => {
                    return self.try_feed(Input::Opened(true));
                }
                Effect::End => return self.try_feed(Input::Ended { is_kept: false }),
                Effect::ReadScreen | Effect::AfterTurn => {}
                _ => return Ok(()),
            }
        }
        let (workspace, session) = (self.monitor.workspace.clone(), self.monitor.session);
        let inside = |files: Vec<_>| {
            Some(partition_by_workspace(workspace.root(), &files).0).filter(|it| !it.is_empty())
        };
        match (effect, self.latest_turn) {
            (Effect::Snapshot, _) => _ = warn(workspace.snapshot(ScanMode::Incremental)),
            (Effect::EndPhase, _) => _ = warn(workspace.end_phase()),
            (Effect::Begin(prompt), _) => {
                let is_late = self.is_hook_late.clone().unwrap_or_else(|| Arc::new(|| false));
                let begun = workspace.begin_awaited_turn(session, prompt.as_deref(), is_late);
                if let (Ok(turn), Some(prompt)) = (&begun, &prompt) {
                    self.set_title(*turn, prompt);
                }
                return self.opened(begun.as_ref().ok().copied()).and(begun.map(drop));
            }
            (Effect::Resume { is_new, ends_phase }, latest) => {
                self.latest_turn = latest.filter(|_| !is_new);
                let stored = if ends_phase { workspace.end_phase() } else { Ok(()) };
                let turn = stored.and_then(|()| workspace.resume_turn(session, self.latest_turn));
                return self.opened(warn(turn));
            }
            (Effect::End, Some(turn)) => {
                let ended = workspace.end_turn(turn);
                self.latest_turn = ended.as_ref().ok().copied().flatten();
                self.announce(self.latest_turn.map(TurnEvent::Ended));
                let is_kept = self.latest_turn.is_some();
                return ended.map(drop).and(self.try_feed(Input::Ended { is_kept }));
            }
            (Effect::EndInDoubt, latest) => {
                let ended = workspace.resume_turn(session, latest).and_then(|turn| {
                    self.processes.watch_leftovers(turn);
                    workspace.end_turn_in_doubt(turn).map(|()| turn)
                });
                self.announce(warn(ended).map(TurnEvent::Ended));
            }
            (Effect::SetPrompt(prompt), Some(turn)) => {
                warn(workspace.reword_turn(turn, &prompt))
                    .inspect(|()| self.set_title(turn, &prompt));
            }
            (Effect::SetScope(scope), Some(turn)) => {
                warn(workspace.set_write_scope(turn, self.scope(scope)));
            }
            (Effect::CorrectScope(scope, last), Some(turn)) => {
                workspace.correct_write_scope(turn, self.scope(scope), last)
            }
            (Effect::BeginEdit(files), Some(turn)) => {
                inside(files).and_then(|files| warn(workspace.begin_edit(turn, files)));
            }
            (Effect::EndEdit(files), Some(turn)) => {
                inside(files).and_then(|files| warn(workspace.end_edit(turn, files)));
            }
            (Effect::AbandonEdit(files), Some(turn)) => {
                inside(files).inspect(|files| workspace.abandon_edit(turn, files));
            }
            (Effect::AbandonAllEdits, Some(turn)) => workspace.abandon_edits(turn),
            (Effect::ListProcesses, _) => self.processes.list(),
            (Effect::ForgetProcesses, _) => self.processes.forget_list(),
            (Effect::WatchNewProcesses, Some(turn)) => self.processes.watch_new(turn),
            (Effect::WatchLeftovers, Some(turn)) => self.processes.watch_leftovers(turn),
            (Effect::ReadScreen, _) => {
                if let Some(terminal) = &self.terminal {
                    let ScreenText { screen, line } = terminal.screen_text();
                    self.feed(Input::Screen { screen, line });
                }
            }
            (Effect::AfterTurn, _) => {
                // A long history takes a while, and the next prompt may be on its way.
                let (terminal, earlier) = (self.terminal.clone(), self.saving.take());
                self.saving = Some(std::thread::spawn(move || {
                    earlier.map(|saving| saving.join());
                    terminal.inspect(|terminal| terminal.store_progress());
                }));
            }
            (Effect::AgentLeft, _) => {
                self.latest_turn = None;
                self.terminal
                    .as_ref()
                    .inspect(|terminal| self.terminals.end_task(session, terminal.id()));
            }
            (_, None) => {}
        }
        Ok(())
    }

    fn opened(&mut self, turn: Option<Turn>) -> Result<()> {
        if let Some(turn) = turn {
            self.latest_turn = Some(turn);
            match self.tracker.status().program {
                Program::Shell | Program::AgentInShell => {}
                program => self.processes.write_recovery_record(turn, program == Program::Run),
            }
            self.announce(Some(TurnEvent::Opened(turn)));
        }
        self.try_feed(Input::Opened(turn.is_some()))
    }

    fn announce(&self, event: Option<TurnEvent>) {
        event.inspect(|&event| self.terminals.events.send_turn(event));
        self.terminals.events.send(Event::Sessions);
    }

    /// A turn goes by the user's own words, and not by what Belay attached to them.
    fn set_title(&self, Turn { session, number }: Turn, prompt: &str) {
        if let Some(title) = title_of(prompt) {
            warn(self.terminals.store.set_turn_title(session, number, title).map_err(Into::into));
        }
    }

    fn scope(&self, scope: WriteScope) -> workspace::WriteScope {
        match scope {
            WriteScope::Anywhere { only_copies } => workspace::WriteScope::Anywhere { only_copies },
            WriteScope::Unsure { only_copies } => workspace::WriteScope::Unsure { only_copies },
            WriteScope::Waiting => workspace::WriteScope::Waiting(self.processes.has_new_command()),
            WriteScope::Announced => workspace::WriteScope::Announced,
        }
    }
}

//! Programs in sessions: terminals that Belay keeps, and commands that clients run. It tracks their turns, answers
//! their hooks and types messages into them.

mod attachment;
mod delivery;
mod hooks;
mod launch;
mod links;
mod monitor;
mod open_terminal;
mod runs;
mod scratch_copy;
mod second_opinion;
mod shell;
mod shell_line;

use std::cell::LazyCell;
use std::collections::{BTreeMap, HashMap};
use std::sync::Arc;

use belay_activity::Program;
use belay_agents::Agents;
use belay_ids::{SessionId, TerminalId};
use belay_protocol::terminals::*;
use belay_protocol::{ErrorCode, Event, Home};
use belay_store::{Store, TerminalRow};
use belay_terminal::{Ancestry, Colours};
use derive_new::new;
use parking_lot::Mutex;

pub use self::attachment::Attachment;
pub use self::hooks::TokenHolder;
use self::launch::LaunchRecord;
pub use self::monitor::Monitor;
pub use self::open_terminal::OpenTerminal;
pub use self::shell::wait_for_first_prompt;
use crate::events::Events;
use crate::failure::{Failure, Result, failure};
use crate::messages::capabilities::{Capabilities, CapabilitySelection};
use crate::messages::outbox::Outboxes;
use crate::messages::transcript::Transcripts;
use crate::secrets::Secrets;
use crate::sessions::Sessions;
use crate::sessions::sandbox::Sandboxes;

pub const DEFAULT_SIZE: Size = Size { cols: 80, rows: 24 };
const LOST_SCREEN: &str =
    "The engine stopped while this terminal was running, and its screen was not saved.";

#[derive(new)]
pub struct Terminals {
    home: &'static Home,
    store: &'static Store,
    events: &'static Events,
    agents: &'static Agents,
    sessions: &'static Sessions,
    sandboxes: &'static Sandboxes,
    secrets: &'static Secrets,
    capabilities: &'static Capabilities,
    transcripts: &'static Transcripts,
    outboxes: &'static Outboxes,
    /// The terminals that this engine has started, until they are closed.
    #[new(default)]
    open: Mutex<BTreeMap<TerminalId, Arc<OpenTerminal>>>,
    /// The sessions in which a client is running a command of its own.
    #[new(default)]
    runs: Mutex<HashMap<SessionId, runs::Run>>,
    #[new(default)]
    colours: Mutex<Colours>,
    #[new(default)]
    deliveries: delivery::Deliveries,
    /// Held while a second opinion is counted, copied for and started.
    #[new(default)]
    asking: Mutex<()>,
}

impl Terminals {
    /// Oldest first.
    pub fn list(&self) -> Result<Vec<Terminal>> {
        // Liveness is read first: a terminal stores its exit status before it stops being live.
        let terminals = self.open.lock();
        let live: Vec<_> =
            terminals.values().filter(|terminal| terminal.is_live()).cloned().collect();
        let rows = self.store.terminals()?;
        drop(terminals);
        // The profiles are files, so they are read once and only if need be.
        let resumable = LazyCell::new(|| self.agents.resumable());
        let rows: Vec<_> =
            rows.iter().filter_map(|row| Some((row, LaunchRecord::of(row).ok()?))).collect();
        let describe = |(index, (row, launch_record)): (usize, &(&TerminalRow, LaunchRecord))| {
            let terminal = live.iter().find(|terminal| terminal.id == row.id && row.exit.is_none());
            let later = rows[index + 1..].iter().map(|(_, launch_record)| launch_record);
            let can_resume = |name| resumable(name, launch_record.conversation_before(later));
            let is_reviewer = launch_record.is_reviewer;
            Terminal {
                id: row.id,
                session: row.session,
                activity: terminal.map_or(Activity::Exited, |terminal| terminal.live_activity()),
                exit: row.exit,
                has_agent: !is_reviewer
                    && terminal.is_some_and(|terminal| {
                        terminal.monitor.status().program != Program::Shell
                    }),
                resumes: launch_record.resumes,
                can_resume: terminal.is_none()
                    && !is_reviewer
                    && launch_record.profile().is_some_and(can_resume),
                notice: terminal.and_then(|terminal| match is_reviewer {
                    true => (!launch_record.is_confined).then(|| second_opinion::UNCONFINED.into()),
                    false => terminal.monitor.notice(&launch_record.title),
                }),
                is_reviewer: is_reviewer.then_some(true),
                title: launch_record.title.clone(),
                command: launch_record.command.clone(),
                is_shell: launch_record.is_shell,
                is_confined: launch_record.is_confined,
            }
        };
        Ok(rows.iter().enumerate().map(describe).collect())
    }

    pub fn describe(&self, id: TerminalId) -> Result<Terminal> {
        self.list()?.into_iter().find(|terminal| terminal.id == id).ok_or_else(|| no_terminal(id))
    }

    /// Stops these terminals side by side and lets go of them. Their last screens stay in the store.
    pub fn stop_where(&self, which: impl Fn(&OpenTerminal) -> bool) {
        let terminals: Vec<_> =
            self.open.lock().values().filter(|terminal| which(terminal)).cloned().collect();
        std::thread::scope(|scope| {
            terminals.iter().for_each(|terminal| drop(scope.spawn(|| terminal.stop())))
        });
        self.open
            .lock()
            .retain(|_, kept| terminals.iter().all(|terminal| !Arc::ptr_eq(terminal, kept)));
    }

    pub fn terminal_row(&self, id: TerminalId) -> Result<TerminalRow> {
        let found = self.store.terminals()?.into_iter().find(|row| row.id == id);
        found.ok_or_else(|| no_terminal(id))
    }

    pub fn get(&self, id: TerminalId) -> Option<Arc<OpenTerminal>> {
        self.open.lock().get(&id).cloned()
    }

    pub fn attach(&self, Attach { terminal, history }: Attach) -> Result<(Attached, Attachment)> {
        let viewed = self.get(terminal).map(|terminal| (terminal.pty.attach(history), terminal));
        let viewed = viewed.filter(|(_, terminal)| terminal.has_screen());
        if let Some((viewer, terminal)) = viewed {
            let size = Size { cols: viewer.size.cols, rows: viewer.size.rows };
            let attached = Attached { size, replay_bytes: viewer.replay.len() as u64 };
            return Ok((attached, Attachment::Live(terminal, viewer)));
        }
        let (size, replay) = match self.store.last_screen(self.terminal_row(terminal)?.id)? {
            Some(screen) => (Size { cols: screen.cols, rows: screen.rows }, screen.replay),
            None => (DEFAULT_SIZE, format!("\x1b[2m{LOST_SCREEN}\x1b[m\r\n").into_bytes()),
        };
        Ok((Attached { size, replay_bytes: replay.len() as u64 }, Attachment::Past(replay)))
    }

    pub fn resize(
        &self,
        ResizeTerminal { terminal, size: Size { cols, rows } }: ResizeTerminal,
    ) -> Result<()> {
        if let Some(terminal) = self.get(terminal).filter(|terminal| terminal.has_screen()) {
            terminal.monitor.post(belay_activity::Input::ExpectEcho);
            terminal.pty.resize(belay_terminal::Size { cols, rows });
        }
        Ok(())
    }

    pub fn set_colours(&self, SetColours { foreground, background }: SetColours) -> Result<()> {
        let colours = Colours { foreground, background };
        *self.colours.lock() = colours;
        self.open.lock().values().for_each(|terminal| terminal.pty.set_colours(colours));
        Ok(())
    }

    pub fn read(&self, ReadTerminal { terminal }: ReadTerminal) -> Result<String> {
        let read = self.get(terminal).map(|terminal| (terminal.pty.text(), terminal));
        if let Some((text, _)) = read.filter(|(_, terminal)| terminal.has_screen()) {
            return Ok(text);
        }
        let screen = self.store.last_screen(self.terminal_row(terminal)?.id)?;
        Ok(screen.map_or(LOST_SCREEN.into(), |screen| screen.text))
    }

    pub fn stop(&self, StopTerminal { terminal }: StopTerminal) -> Result<()> {
        let id = self.terminal_row(terminal)?.id;
        self.stop_where(|terminal| terminal.id == id);
        Ok(())
    }

    pub fn close(&self, CloseTerminal { terminal }: CloseTerminal) -> Result<()> {
        self.stop(StopTerminal { terminal })?;
        self.store.delete_terminal(terminal)?;
        self.events.send(Event::Sessions);
        Ok(())
    }

    /// How many terminals and runs are going on.
    pub fn live_count(&self) -> usize {
        let terminals = self.open.lock().values().filter(|terminal| terminal.is_live()).count();
        terminals + self.runs.lock().len()
    }

    pub fn is_shell(&self, id: TerminalId) -> bool {
        match self.get(id) {
            Some(terminal) => terminal.is_shell(),
            None => self.launch_record(id).is_ok_and(|it| it.is_shell),
        }
    }

    /// Whether a process belongs to an agent, or to a command that a client runs.
    pub fn is_agent_process(&self, caller: &Ancestry) -> bool {
        let terminals: Vec<_> = self.open.lock().values().cloned().collect();
        let runners: Vec<_> = self.runs.lock().values().filter_map(|run| run.client).collect();
        if terminals.is_empty() && runners.is_empty() {
            return false;
        }
        let ancestors = caller.ancestors();
        let is_typed_agent = |shell: u32| {
            let below_shell = ancestors
                .iter()
                .position(|(pid, _)| *pid == shell)
                .map_or(&[][..], |at| &ancestors[..=at]);
            below_shell.iter().any(|(_, argv)| self.agents.recognises(argv))
        };
        ancestors.iter().any(|(pid, _)| runners.contains(pid))
            || terminals.iter().any(|terminal| {
                if terminal.is_shell() {
                    is_typed_agent(terminal.pty.pid())
                } else {
                    terminal.pty.has_started(caller)
                }
            })
    }

    /// Records the skills that went to an agent. The text has gone, so a failure stops nothing.
    fn record_sent(&self, selection: &CapabilitySelection, terminal: &OpenTerminal) {
        if let Err(Failure(error)) =
            selection.record(self.capabilities, terminal.session, Some(terminal.id))
        {
            tracing::warn!("cannot record a load: {error}");
        }
        if !terminal.is_live() {
            self.end_task(terminal.session, terminal.id);
        }
    }

    fn end_task(&self, session: SessionId, id: TerminalId) {
        self.capabilities.unload(session, Some(id), "The task ended: its agent left.");
    }
}

pub fn no_terminal(id: TerminalId) -> Failure {
    let hint = "`belay terminals` lists them.";
    failure(ErrorCode::NotFound, format!("There is no terminal {id}."), hint)
}

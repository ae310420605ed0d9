//! Programs in sessions: terminals that Belay keeps, and commands that clients run. It follows their turns, hears
//! their hooks and types messages into them.

mod attachment;
mod delivery;
mod follower;
mod hooks;
mod launch;
mod links;
mod runs;
mod shell;
mod shell_line;
mod tab;

use std::cell::LazyCell;
use std::collections::{BTreeMap, HashMap};
use std::sync::Arc;

use belay_ids::{SessionId, TerminalId};
use belay_protocol::terminals::*;
use belay_protocol::{ErrorCode, Event};
use belay_store::TerminalRow;
use belay_terminal::{Colours, Lineage};

pub use self::attachment::Attachment;
pub use self::follower::Follower;
pub use self::hooks::Bearer;
use self::launch::Recipe;
pub use self::shell::wait_for_first_prompt;
pub use self::tab::Tab;
use crate::events::Events;
use crate::fault::{Fault, Result, fault};
use crate::messages::capabilities::Capabilities;
use crate::messages::capabilities::Packing;
use crate::messages::outbox::Outboxes;
use crate::messages::transcript::Transcripts;
use crate::secrets::Secrets;
use crate::sessions::Sessions;
use crate::sessions::sandbox::Sandboxes;
use belay_agents::Agents;
use belay_protocol::Home;
use belay_store::Store;
use derive_new::new;
use parking_lot::Mutex;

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
    /// The terminals that this engine has started, until their tabs close.
    #[new(default)]
    tabs: Mutex<BTreeMap<TerminalId, Arc<Tab>>>,
    /// The sessions in which a client is running a command of its own.
    #[new(default)]
    runs: Mutex<HashMap<SessionId, runs::Run>>,
    #[new(default)]
    colours: Mutex<Colours>,
    #[new(default)]
    couriers: delivery::Couriers,
}

impl Terminals {
    /// Oldest first.
    pub fn list(&self) -> Result<Vec<Terminal>> {
        // Liveness is read first: a terminal stores its exit status before it stops being live.
        let tabs = self.tabs.lock();
        let live: Vec<_> = tabs.values().filter(|tab| tab.is_live()).cloned().collect();
        let rows = self.store.terminals()?;
        drop(tabs);
        // The profiles are files, so they are read once and only if need be.
        let resumable = LazyCell::new(|| self.agents.resumable());
        let rows: Vec<_> =
            rows.iter().filter_map(|row| Some((row, Recipe::of(row).ok()?))).collect();
        let describe = |(index, (row, recipe)): (usize, &(&TerminalRow, Recipe))| {
            let tab = live.iter().find(|tab| tab.id == row.id && row.exit.is_none());
            let later = rows[index + 1..].iter().map(|(_, recipe)| recipe);
            let can_resume = |name| resumable(name, recipe.conversation_before(later));
            Terminal {
                id: row.id,
                session: row.session,
                activity: tab.map_or(Activity::Exited, |tab| tab.live_activity()),
                exit: row.exit,
                has_agent: tab.is_some_and(|tab| !tab.is_shell() || tab.has_guest()),
                resumes: recipe.resumes,
                can_resume: tab.is_none() && recipe.profile().is_some_and(can_resume),
                notice: tab.and_then(|tab| tab.follower.notice(&recipe.title)),
                title: recipe.title.clone(),
                command: recipe.command.clone(),
                is_shell: recipe.is_shell,
                is_confined: recipe.is_confined,
            }
        };
        Ok(rows.iter().enumerate().map(describe).collect())
    }

    pub fn describe(&self, id: TerminalId) -> Result<Terminal> {
        self.list()?.into_iter().find(|terminal| terminal.id == id).ok_or_else(|| no_terminal(id))
    }

    /// Stops these terminals side by side and lets go of them. Their last screens stay in the store.
    pub fn stop_tabs(&self, which: impl Fn(&Tab) -> bool) {
        let tabs: Vec<_> = self.tabs.lock().values().filter(|tab| which(tab)).cloned().collect();
        std::thread::scope(|scope| tabs.iter().for_each(|tab| drop(scope.spawn(|| tab.stop()))));
        self.tabs.lock().retain(|_, kept| tabs.iter().all(|tab| !Arc::ptr_eq(tab, kept)));
    }

    pub fn terminal_row(&self, id: TerminalId) -> Result<TerminalRow> {
        let found = self.store.terminals()?.into_iter().find(|row| row.id == id);
        found.ok_or_else(|| no_terminal(id))
    }

    pub fn tab(&self, id: TerminalId) -> Option<Arc<Tab>> {
        self.tabs.lock().get(&id).cloned()
    }

    pub fn attach(&self, Attach { terminal, history }: Attach) -> Result<(Attached, Attachment)> {
        let viewed = self.tab(terminal).map(|tab| (tab.terminal.attach(history), tab));
        let viewed = viewed.filter(|(_, tab)| tab.has_screen());
        let (size, replay_bytes, attachment) = if let Some((viewer, tab)) = viewed {
            (
                Size { cols: viewer.size.cols, rows: viewer.size.rows },
                viewer.replay.len(),
                Attachment::Live(tab, viewer),
            )
        } else {
            let (size, replay) = match self.store.last_screen(self.terminal_row(terminal)?.id)? {
                Some(screen) => (Size { cols: screen.cols, rows: screen.rows }, screen.replay),
                None => (DEFAULT_SIZE, format!("\x1b[2m{LOST_SCREEN}\x1b[m\r\n").into_bytes()),
            };
            (size, replay.len(), Attachment::Past(replay))
        };
        Ok((Attached { size, replay_bytes: replay_bytes as u64 }, attachment))
    }

    pub fn resize(
        &self,
        ResizeTerminal { terminal, size: Size { cols, rows } }: ResizeTerminal,
    ) -> Result<()> {
        if let Some(tab) = self.tab(terminal).filter(|tab| tab.has_screen()) {
            tab.follower.expect_echo();
            tab.terminal.resize(belay_terminal::Size { cols, rows });
        }
        Ok(())
    }

    pub fn set_colours(&self, SetColours { foreground, background }: SetColours) -> Result<()> {
        let colours = Colours { foreground, background };
        *self.colours.lock() = colours;
        self.tabs.lock().values().for_each(|tab| tab.terminal.set_colours(colours));
        Ok(())
    }

    pub fn read(&self, ReadTerminal { terminal }: ReadTerminal) -> Result<String> {
        let read = self.tab(terminal).map(|tab| (tab.terminal.text(), tab));
        if let Some((text, _)) = read.filter(|(_, tab)| tab.has_screen()) {
            return Ok(text);
        }
        let screen = self.store.last_screen(self.terminal_row(terminal)?.id)?;
        Ok(screen.map_or(LOST_SCREEN.into(), |screen| screen.text))
    }

    pub fn stop(&self, StopTerminal { terminal }: StopTerminal) -> Result<()> {
        let id = self.terminal_row(terminal)?.id;
        self.stop_tabs(|tab| tab.id == id);
        Ok(())
    }

    pub fn close(&self, CloseTerminal { terminal }: CloseTerminal) -> Result<()> {
        let id = self.terminal_row(terminal)?.id;
        self.stop_tabs(|tab| tab.id == id);
        self.store.delete_terminal(id)?;
        self.events.send(Event::Sessions);
        Ok(())
    }

    /// How many terminals and runs are going on.
    pub fn live_count(&self) -> usize {
        let terminals = self.tabs.lock().values().filter(|tab| tab.is_live()).count();
        terminals + self.runs.lock().len()
    }

    pub fn is_shell(&self, id: TerminalId) -> bool {
        match self.tab(id) {
            Some(tab) => tab.is_shell(),
            None => {
                self.terminal_row(id).and_then(|row| Recipe::of(&row)).is_ok_and(|it| it.is_shell)
            }
        }
    }

    /// Whether a process belongs to an agent, or to a command that a client runs.
    pub fn is_agent_process(&self, caller: &Lineage) -> bool {
        let tabs: Vec<_> = self.tabs.lock().values().cloned().collect();
        let runners: Vec<_> = self.runs.lock().values().filter_map(|run| run.client).collect();
        if tabs.is_empty() && runners.is_empty() {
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
            || tabs.iter().any(|tab| {
                if tab.is_shell() {
                    is_typed_agent(tab.terminal.pid())
                } else {
                    tab.terminal.has_started(caller)
                }
            })
    }

    /// Records the skills that went to an agent. The text has gone, so a failure stops nothing.
    fn record_sent(&self, packing: &Packing, tab: &Tab) {
        if let Err(Fault(error)) = packing.record(self.capabilities, tab.session, Some(tab.id)) {
            tracing::warn!("cannot record a load: {error}");
        }
        if !tab.is_live() {
            self.end_task(tab);
        }
    }

    fn end_task(&self, tab: &Tab) {
        self.capabilities.unload(tab.session, Some(tab.id), "The task ended: its agent left.");
    }
}

pub fn no_terminal(id: TerminalId) -> Fault {
    fault(
        ErrorCode::NotFound,
        format!("There is no terminal {id}."),
        "`belay terminals` lists them.",
    )
}

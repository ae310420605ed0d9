//! Requests about terminals.

pub mod links;

use std::cell::LazyCell;
use std::sync::Arc;

use belay_protocol::terminals::*;
use belay_protocol::{ErrorCode, Event};
use belay_store::TerminalRow;
use belay_terminal::Colours;

use crate::Engine;
use crate::attachment::Attachment;
use crate::fault::{Fault, Result, fault};
use crate::launch::Recipe;
use crate::peer::Peer;
use crate::tab::Tab;

pub const DEFAULT_SIZE: Size = Size { cols: 80, rows: 24 };
const LOST_SCREEN: &str =
    "The engine stopped while this terminal was running, and its screen was not saved.";

impl Engine {
    /// Oldest first.
    pub fn terminals(&self) -> Result<Vec<Terminal>> {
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
                id: row.id.to_string(),
                session: row.session.to_string(),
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

    pub fn terminal(&self, id: i64) -> Result<Terminal> {
        let id = id.to_string();
        self.terminals()?
            .into_iter()
            .find(|terminal| terminal.id == id)
            .ok_or_else(|| no_terminal(&id))
    }

    /// Stops these terminals side by side and lets go of them. Their last screens stay in the store.
    pub fn stop_tabs(&self, which: impl Fn(&Tab) -> bool) {
        let tabs: Vec<_> = self.tabs.lock().values().filter(|tab| which(tab)).cloned().collect();
        std::thread::scope(|scope| tabs.iter().for_each(|tab| drop(scope.spawn(|| tab.stop()))));
        self.tabs.lock().retain(|_, kept| tabs.iter().all(|tab| !Arc::ptr_eq(tab, kept)));
    }

    pub fn terminal_row(&self, id: &str) -> Result<TerminalRow> {
        let found = self.store.terminals()?.into_iter().find(|row| row.id.to_string() == id);
        found.ok_or_else(|| no_terminal(id))
    }

    pub fn tab(&self, id: &str) -> Option<Arc<Tab>> {
        self.tabs.lock().get(&id.parse().ok()?).cloned()
    }
}

pub fn no_terminal(id: &str) -> Fault {
    fault(
        ErrorCode::NotFound,
        format!("There is no terminal {id:?}."),
        "`belay terminals` lists them.",
    )
}

pub fn attach(peer: &Peer, Attach { terminal, history }: Attach) -> Result<Attached> {
    let viewed = peer.tab(&terminal).map(|tab| (tab.terminal.attach(history), tab));
    let viewed = viewed.filter(|(_, tab)| tab.has_screen());
    let (size, replay_bytes, attachment) = if let Some((viewer, tab)) = viewed {
        (
            Size { cols: viewer.size.cols, rows: viewer.size.rows },
            viewer.replay.len(),
            Attachment::Live(tab, viewer),
        )
    } else {
        let (size, replay) = match peer.store.last_screen(peer.terminal_row(&terminal)?.id)? {
            Some(screen) => (Size { cols: screen.cols, rows: screen.rows }, screen.replay),
            None => (DEFAULT_SIZE, format!("\x1b[2m{LOST_SCREEN}\x1b[m\r\n").into_bytes()),
        };
        (size, replay.len(), Attachment::Past(replay))
    };
    *peer.attachment.lock() = Some(attachment);
    Ok(Attached { size, replay_bytes: replay_bytes as u64 })
}

pub fn resize(
    peer: &Peer,
    ResizeTerminal { terminal, size: Size { cols, rows } }: ResizeTerminal,
) -> Result<()> {
    if let Some(tab) = peer.tab(&terminal).filter(|tab| tab.has_screen()) {
        tab.follower.expect_echo();
        tab.terminal.resize(belay_terminal::Size { cols, rows });
    }
    Ok(())
}

pub fn set_colours(peer: &Peer, SetColours { foreground, background }: SetColours) -> Result<()> {
    let colours = Colours { foreground, background };
    *peer.colours.lock() = colours;
    peer.tabs.lock().values().for_each(|tab| tab.terminal.set_colours(colours));
    Ok(())
}

pub fn read(peer: &Peer, ReadTerminal { terminal }: ReadTerminal) -> Result<String> {
    let read = peer.tab(&terminal).map(|tab| (tab.terminal.text(), tab));
    if let Some((text, _)) = read.filter(|(_, tab)| tab.has_screen()) {
        return Ok(text);
    }
    let screen = peer.store.last_screen(peer.terminal_row(&terminal)?.id)?;
    Ok(screen.map_or(LOST_SCREEN.into(), |screen| screen.text))
}

pub fn stop(peer: &Peer, StopTerminal { terminal }: StopTerminal) -> Result<()> {
    let id = peer.terminal_row(&terminal)?.id;
    peer.stop_tabs(|tab| tab.id == id);
    Ok(())
}

pub fn close(peer: &Peer, CloseTerminal { terminal }: CloseTerminal) -> Result<()> {
    let id = peer.terminal_row(&terminal)?.id;
    peer.stop_tabs(|tab| tab.id == id);
    peer.store.delete_terminal(id)?;
    peer.events.send(Event::Sessions);
    Ok(())
}

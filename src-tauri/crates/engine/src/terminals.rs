//! Requests about terminals.

use std::sync::Arc;

use belay_protocol::terminals::*;
use belay_protocol::{ErrorCode, Event, OsText};
use belay_store::TerminalRow;
use belay_terminal::{Colours, Plan, SpawnError};
use serde::{Deserialize, Serialize};

use crate::fault::{Fault, Result, fault};
use crate::follower::Follower;
use crate::peer::Peer;
use crate::tab::{Attachment, Tab};
use crate::{Engine, settings};

const DEFAULT_SIZE: Size = Size { cols: 80, rows: 24 };
const LOST_SCREEN: &str =
    "The engine stopped while this terminal was running, and its screen was not saved.";

/// What the store keeps of a terminal, to list it and to start it again. The environment is left out: it holds keys.
#[derive(Serialize, Deserialize)]
struct Recipe {
    title: String,
    command: Vec<OsText>,
    is_shell: bool,
    launch: Launch,
    folder: OsText,
}

impl Engine {
    /// Oldest first.
    pub fn terminals(&self) -> Result<Vec<Terminal>> {
        // Liveness is read first: a terminal stores its exit status before it stops being live.
        let activity = |tab: &Tab| {
            if tab.follower.is_working() { Activity::Working } else { Activity::Unknown }
        };
        let tabs = self.tabs.lock();
        let live: Vec<_> =
            tabs.values().filter(|tab| tab.is_live()).map(|tab| (tab.id, activity(tab))).collect();
        let rows = self.store.terminals()?;
        drop(tabs);
        let describe = |row: TerminalRow| {
            let Recipe { title, command, is_shell, .. } = serde_json::from_str(&row.recipe).ok()?;
            let activity = live
                .iter()
                .find(|(id, _)| *id == row.id && row.exit.is_none())
                .map_or(Activity::Exited, |(_, activity)| *activity);
            Some(Terminal {
                id: row.id.to_string(),
                session: row.session.to_string(),
                title,
                command,
                is_shell,
                activity,
                exit: row.exit,
            })
        };
        Ok(rows.into_iter().filter_map(describe).collect())
    }

    /// Stops these terminals side by side and lets go of them. Their last screens stay in the store.
    pub fn stop_tabs(&self, which: impl Fn(&Tab) -> bool) {
        let tabs: Vec<_> = self.tabs.lock().values().filter(|tab| which(tab)).cloned().collect();
        std::thread::scope(|scope| tabs.iter().for_each(|tab| drop(scope.spawn(|| tab.stop()))));
        self.tabs.lock().retain(|id, _| tabs.iter().all(|tab| tab.id != *id));
    }

    fn terminal_row(&self, id: &str) -> Result<TerminalRow> {
        let found = self.store.terminals()?.into_iter().find(|row| row.id.to_string() == id);
        found.ok_or_else(|| no_terminal(id))
    }

    pub fn tab(&self, id: &str) -> Option<Arc<Tab>> {
        self.tabs.lock().get(&id.parse().ok()?).cloned()
    }
}

fn no_terminal(id: &str) -> Fault {
    fault(
        ErrorCode::NotFound,
        format!("There is no terminal {id:?}."),
        "`belay terminals` lists them.",
    )
}

pub fn start(peer: &Peer, call: StartTerminal) -> Result<Terminal> {
    let prompt =
        if let Launch::Agent { prompt, .. } = &call.launch { prompt.clone() } else { None };
    launch(peer, call, prompt)
}

/// `prompt` is what the program works on from its launch.
pub fn launch(peer: &Peer, call: StartTerminal, prompt: Option<String>) -> Result<Terminal> {
    let (session, settings) = (peer.session(&call.session)?, settings::load(&peer.home));
    let is_from_window = call.env.is_none();
    let mut env = peer.agents.environment(
        call.env
            .map(|env| env.into_iter().map(|(name, value)| (name.into(), value.into())).collect()),
    );
    if let (Launch::Shell, Some(shell)) = (&call.launch, &settings.shell) {
        env.retain(|(name, _)| name != "SHELL");
        env.push(("SHELL".into(), shell.into()));
    }
    let plan = peer.agents.plan(&call.launch, &env)?;
    let workspace = if plan.is_shell && session.is_open() {
        peer.workspace(&session)?
    } else {
        peer.activate(&session)?
    };
    let recipe = Recipe {
        title: plan.title,
        command: plan.argv.iter().cloned().map(OsText::from).collect(),
        is_shell: plan.is_shell,
        // Starting again must not set the agent to the same task again.
        launch: match call.launch {
            Launch::Agent { name, .. } => Launch::Agent { name, prompt: None },
            launch => launch,
        },
        folder: call.folder.unwrap_or_else(|| session.folder.clone().into()),
    };

    let follower = Arc::new(Follower::new(session.id, workspace));
    if !plan.is_shell {
        follower.begin(prompt.as_deref().filter(|_| plan.prompt_to_type.is_none()))?;
    }
    let Size { cols, rows } = call.size.unwrap_or(DEFAULT_SIZE);
    let (size, scrollback) = (belay_terminal::Size { cols, rows }, settings.scrollback as usize);
    let spawn = || {
        let plan = Plan {
            argv: plan.argv,
            env: plan.env,
            folder: recipe.folder.as_path().into(),
            size,
            scrollback,
        };
        let terminal = belay_terminal::Terminal::spawn(plan, follower.clone())
            .map_err(|cause| not_started(&recipe.title, &cause))?;
        terminal.set_colours(*peer.colours.lock());
        // Under the lock, so that no list sees the row without its tab.
        let mut tabs = peer.tabs.lock();
        let id = peer
            .store
            .add_terminal(session.id, &serde_json::to_string(&recipe).unwrap_or_default())?;
        let tab = Arc::new(Tab::new(
            id,
            session.id,
            terminal,
            follower.clone(),
            recipe.is_shell.then(|| peer.agents.clone()),
        ));
        tabs.insert(id, tab.clone());
        Ok::<_, Fault>(tab)
    };
    let tab = spawn().inspect_err(|_| follower.end())?;
    let id = tab.id.to_string();
    let engine = peer.engine.clone();
    let followed = tab.clone();
    std::thread::spawn(move || followed.follow(&engine));
    peer.events.send(Event::Sessions);
    if let Some(text) = plan.prompt_to_type {
        crate::outbox::send_first_prompt(&peer.engine, &tab, text, !is_from_window)?;
    }
    peer.terminals()?.into_iter().find(|terminal| terminal.id == id).ok_or_else(|| no_terminal(&id))
}

fn not_started(title: &str, cause: &SpawnError) -> Fault {
    let (code, hint) = match cause {
        SpawnError::NotFound(_) | SpawnError::MissingInterpreter { .. } => {
            (ErrorCode::NotFound, "Install it, or give its full path.")
        }
        SpawnError::FolderGone(_) => (ErrorCode::NotFound, "Put the folder back, or open another."),
        SpawnError::NotExecutable(_) => (ErrorCode::Failed, "Make it executable with `chmod +x`."),
        _ => (ErrorCode::Failed, "Check that the command runs in your own terminal."),
    };
    fault(code, format!("Belay cannot start {title}: {cause}."), hint)
}

pub fn restart(
    peer: &Peer,
    RestartTerminal { terminal, size }: RestartTerminal,
) -> Result<Terminal> {
    let row = peer.terminal_row(&terminal)?;
    if peer.tab(&terminal).is_some_and(|tab| tab.is_live()) {
        return Err(fault(ErrorCode::Busy, "This terminal is still running.", "Stop it first."));
    }
    let recipe: Recipe = serde_json::from_str(&row.recipe).map_err(|_| no_terminal(&terminal))?;
    let started = start(
        peer,
        StartTerminal {
            session: row.session.to_string(),
            launch: recipe.launch,
            env: None,
            folder: Some(recipe.folder),
            size,
        },
    )?;
    close(peer, CloseTerminal { terminal })?;
    Ok(started)
}

pub fn resume(_: &Peer, _: ResumeTerminal) -> Result<Terminal> {
    Err(fault(ErrorCode::Failed, "This is not built yet.", ""))
}

pub fn attach(peer: &Peer, Attach { terminal }: Attach) -> Result<Attached> {
    let (size, replay_bytes, attachment) = if let Some(tab) = peer.tab(&terminal) {
        let viewer = tab.terminal.attach();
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
    if let Some(tab) = peer.tab(&terminal) {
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
    if let Some(tab) = peer.tab(&terminal) {
        return Ok(tab.terminal.text());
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

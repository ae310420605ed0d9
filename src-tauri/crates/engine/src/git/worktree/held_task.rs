//! A task that waits for its worktree's set-up. Started sooner, the set-up's work would count as a turn's.

use belay_protocol::git::{HeldTask, HoldTask, ReleaseTask};
use belay_protocol::terminals::{Launch, Size, StartTerminal};
use belay_protocol::{Event, words};
use belay_review::SessionId;
use belay_store::{SessionRow, Status};
use serde::{Deserialize, Serialize};

use crate::fault::{Fault, Result};
use crate::peer::Peer;
use crate::{Engine, launch};

#[derive(Serialize, Deserialize)]
struct Stored {
    launch: Launch,
    size: Option<Size>,
    problem: Option<String>,
}

impl Stored {
    fn of(session: &SessionRow) -> Option<Self> {
        serde_json::from_str(session.held_task.as_deref()?).ok()
    }

    fn keep(&self, engine: &Engine, session: SessionId) -> Result<()> {
        Ok(engine.store.set_held_task(session, serde_json::to_string(self).ok().as_deref())?)
    }
}

impl Engine {
    pub fn held_task(&self, session: &SessionRow) -> Option<HeldTask> {
        session.held_task.as_ref()?;
        // The row is read again afterwards, as the task may have started since.
        let is_awaited = self.worktrees.awaited.lock().contains(&session.id);
        let Stored { launch, problem, .. } = Stored::of(&self.store.session(session.id).ok()??)?;
        let cut_short = || (!is_awaited).then(|| "The set-up was cut short.".into());
        Some(HeldTask { launch, problem: problem.or_else(cut_short) })
    }
}

pub fn hold(peer: &Peer, HoldTask { session, set_up, launch, size }: HoldTask) -> Result<()> {
    peer.refuse_agents()?;
    let id = peer.session(&session)?.id;
    peer.terminal_row(&set_up)?;
    peer.worktrees.awaited.lock().insert(id);
    let kept = Stored { launch, size, problem: None }.keep(peer, id);
    peer.events.send(Event::Sessions);
    let peer = Peer::new(peer.engine.clone(), None);
    std::thread::spawn(move || {
        if let Err(Fault(error)) = start_after(&peer, id, &set_up) {
            tracing::warn!("cannot start a held task: {error}");
        }
        peer.worktrees.awaited.lock().remove(&id);
        peer.events.send(Event::Sessions);
    });
    kept
}

fn start_after(peer: &Peer, id: SessionId, set_up: &str) -> Result<()> {
    let tab = peer.tab(set_up).inspect(|tab| tab.wait_for_end());
    let _once = peer.worktrees.releasing.lock();
    let session = peer.session(&id.to_string())?;
    let is_stopped = tab.is_none_or(|tab| tab.was_stopped())
        || session.status != Status::Active
        || *peer.stopping.borrow();
    let Some(task) = Stored::of(&session).filter(|_| !is_stopped) else { return Ok(()) };
    let problem = match peer.terminal(peer.terminal_row(set_up)?.id)?.exit {
        Some(0) => match start(peer, id, &task) {
            Ok(()) => return Ok(()),
            Err(Fault(error)) => words::clip(&format!("{} {}", error.message, error.hint), 500),
        },
        Some(status) => format!("The set-up failed with status {status}."),
        None => return Ok(()),
    };
    Stored { problem: Some(problem), ..task }.keep(peer, id)
}

fn start(peer: &Peer, id: SessionId, Stored { launch, size, .. }: &Stored) -> Result<()> {
    let (session, launch, size) = (id.to_string(), launch.clone(), *size);
    let call = StartTerminal { session, launch, env: None, folder: None, size, sandbox: None };
    launch::start(peer, call)?;
    Ok(peer.store.set_held_task(id, None)?)
}

pub fn release(peer: &Peer, call: ReleaseTask) -> Result<()> {
    peer.refuse_agents()?;
    let _once = peer.worktrees.releasing.lock();
    let session = peer.session(&call.session)?;
    match Stored::of(&session).filter(|_| call.start) {
        Some(task) => start(peer, session.id, &task)?,
        None => peer.store.set_held_task(session.id, None)?,
    }
    peer.events.send(Event::Sessions);
    Ok(())
}

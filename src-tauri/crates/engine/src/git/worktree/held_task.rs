//! A task that waits for its worktree's set-up. Started sooner, the set-up's work would count as a turn's.

use belay_ids::{SessionId, TerminalId};
use belay_protocol::git::{HeldTask, HoldTask, ReleaseTask};
use belay_protocol::terminals::{Launch, Size, StartTerminal};
use belay_protocol::{Event, words};
use belay_store::{SessionRow, Status};
use serde::{Deserialize, Serialize};

use super::Worktrees;
use crate::failure::{Failure, Result};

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

    fn keep(&self, worktrees: &Worktrees, session: SessionId) -> Result<()> {
        Ok(worktrees.store.set_held_task(session, serde_json::to_string(self).ok().as_deref())?)
    }
}

impl Worktrees {
    pub fn held_task(&self, session: &SessionRow) -> Option<HeldTask> {
        session.held_task.as_ref()?;
        // The row is read again afterwards, as the task may have started since.
        let is_awaited = self.awaited.lock().contains(&session.id);
        let Stored { launch, problem, .. } = Stored::of(&self.store.session(session.id).ok()??)?;
        let cut_short = || (!is_awaited).then(|| "The set-up was cut short.".into());
        Some(HeldTask { launch, problem: problem.or_else(cut_short) })
    }

    pub fn hold_task(
        &'static self,
        HoldTask { session, set_up, launch, size }: HoldTask,
    ) -> Result<()> {
        let id = self.sessions.get(session)?.id;
        self.terminals.terminal_row(set_up)?;
        self.awaited.lock().insert(id);
        let kept = Stored { launch, size, problem: None }.keep(self, id);
        self.events.send(Event::Sessions);
        std::thread::spawn(move || {
            if let Err(Failure(error)) = self.start_after(id, set_up) {
                tracing::warn!("cannot start a held task: {error}");
            }
            self.awaited.lock().remove(&id);
            self.events.send(Event::Sessions);
        });
        kept
    }

    fn start_after(&self, id: SessionId, set_up: TerminalId) -> Result<()> {
        let terminal = self.terminals.get(set_up).inspect(|terminal| terminal.wait_for_end());
        let _once = self.releasing.lock();
        let session = self.sessions.get(id)?;
        let is_stopped = terminal.is_none_or(|terminal| terminal.was_stopped())
            || session.status != Status::Active
            || self.events.is_stopping();
        let Some(task) = Stored::of(&session).filter(|_| !is_stopped) else { return Ok(()) };
        let problem = match self.terminals.describe(self.terminals.terminal_row(set_up)?.id)?.exit {
            Some(0) => match self.start_task(id, &task, None) {
                Ok(()) => return Ok(()),
                Err(Failure(error)) => {
                    words::clip(&format!("{} {}", error.message, error.hint), 500)
                }
            },
            Some(status) => format!("The set-up failed with status {status}."),
            None => return Ok(()),
        };
        Stored { problem: Some(problem), ..task }.keep(self, id)
    }

    fn start_task(
        &self,
        id: SessionId,
        Stored { launch, size, .. }: &Stored,
        client: Option<u32>,
    ) -> Result<()> {
        let (session, launch, size) = (id, launch.clone(), *size);
        let call = StartTerminal { session, launch, env: None, folder: None, size, sandbox: None };
        self.terminals.start(call, client)?;
        Ok(self.store.set_held_task(id, None)?)
    }

    pub fn release_task(&self, call: ReleaseTask, client: Option<u32>) -> Result<()> {
        let _once = self.releasing.lock();
        let session = self.sessions.get(call.session)?;
        match Stored::of(&session).filter(|_| call.start) {
            Some(task) => self.start_task(session.id, &task, client)?,
            None => self.store.set_held_task(session.id, None)?,
        }
        self.events.send(Event::Sessions);
        Ok(())
    }
}

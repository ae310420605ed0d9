//! A task that waits for its worktree's set-up. Started sooner, the set-up's work would count as a turn's.

use belay_ids::{SessionId, TerminalId};
use belay_protocol::git::{HeldTask, HoldTask, ReleaseTask};
use belay_protocol::terminals::{Launch, Size};
use belay_protocol::{Event, words};
use belay_store::{SessionRow, Status};
use serde::{Deserialize, Serialize};

use super::Worktrees;
use crate::failure::{Failure, Result};

/// A few sentences, since it goes out with every list of sessions.
const PROBLEM_CHARS: usize = 500;

#[derive(Serialize, Deserialize)]
struct StoredTask {
    launch: Launch,
    size: Option<Size>,
    problem: Option<String>,
}

impl StoredTask {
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
        let StoredTask { launch, problem, .. } =
            StoredTask::of(&self.store.session(session.id).ok()??)?;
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
        let kept = StoredTask { launch, size, problem: None }.keep(self, id);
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
        let Some(task) = StoredTask::of(&session).filter(|_| !is_stopped) else { return Ok(()) };
        let problem = match self.terminals.describe(set_up)?.exit {
            Some(0) => match self.start_task(id, &task, None) {
                Ok(()) => return Ok(()),
                Err(failure) => words::clip(&failure.text(), PROBLEM_CHARS),
            },
            Some(status) => format!("The set-up failed with status {status}."),
            None => return Ok(()),
        };
        StoredTask { problem: Some(problem), ..task }.keep(self, id)
    }

    fn start_task(&self, id: SessionId, task: &StoredTask, client: Option<u32>) -> Result<()> {
        self.terminals.start_in_session(id, task.launch.clone(), task.size, client)?;
        Ok(self.store.set_held_task(id, None)?)
    }

    pub fn release_task(&self, call: ReleaseTask, client: Option<u32>) -> Result<()> {
        let _once = self.releasing.lock();
        let session = self.sessions.get(call.session)?;
        match StoredTask::of(&session).filter(|_| call.start) {
            Some(task) => self.start_task(session.id, &task, client)?,
            None => self.store.set_held_task(session.id, None)?,
        }
        self.events.send(Event::Sessions);
        Ok(())
    }
}

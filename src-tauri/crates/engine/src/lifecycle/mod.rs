//! Creates, pauses, completes, moves and deletes sessions.

pub mod demo;
pub mod maintenance;

use std::path::Path;

use belay_git::Repository;
use belay_ids::SessionId;
use belay_protocol::history::Relocate;
use belay_protocol::sessions::*;
use belay_protocol::terminals::{Launch, StartTerminal};
use belay_protocol::{ErrorCode, Event, OsText};
use belay_store::{SessionRow, Status, Store};
use derive_new::new;

use crate::checks::Checks;
use crate::events::Events;
use crate::failure::{Result, failure};
use crate::lifecycle::maintenance::Maintenance;
use crate::paths::relative;
use crate::sessions::Sessions;
use crate::sessions::claims::Claims;
use crate::terminals::Terminals;

const MAX_TITLE_CHARS: usize = 200;

#[derive(new)]
pub struct Lifecycle {
    store: &'static Store,
    events: &'static Events,
    claims: &'static Claims,
    sessions: &'static Sessions,
    terminals: &'static Terminals,
    checks: &'static Checks,
    maintenance: &'static Maintenance,
}

impl Lifecycle {
    /// Stops the session's terminals, which ends their turns.
    fn end_work(&self, session: &SessionRow) -> Result<()> {
        self.terminals.refuse_runs(session)?;
        self.terminals.stop_where(|terminal| terminal.session == session.id);
        self.checks.forget(session.id);
        Ok(())
    }

    pub fn create(&self, call: CreateSession) -> Result<SessionId> {
        let path = self.sessions.resolve(call.folder.as_path())?;
        self.create_in(call, &path)
    }

    /// `path` is canonical. The call's own folder only names the first snapshot's progress.
    pub fn create_in(
        &self,
        CreateSession { folder, title, sandbox }: CreateSession,
        path: &Path,
    ) -> Result<SessionId> {
        let claim = self.claims.claim(folder, path);
        let created = self.sessions.open_folder(&claim).and_then(|workspace| {
            // A session in an ignored folder of an open workspace would otherwise protect nothing.
            let inside = relative(workspace.root(), path);
            if let Some(inside) = inside.filter(|inside| workspace.is_in_uncaptured_folder(inside))
            {
                workspace.protect(&inside)?;
            }
            let neighbours = self.sessions.in_workspace(workspace.id())?;
            let title = title
                .as_deref()
                .and_then(tidy_title)
                .unwrap_or_else(|| default_title(path, &neighbours));
            let id = self.store.create_session(workspace.id(), &title)?;
            self.note_first_head(id, workspace.root())?;
            if sandbox == Some(true) {
                self.store.set_sandbox(id, true)?;
            }
            if !neighbours.iter().any(SessionRow::is_open) {
                workspace.adopt_pending_changes(id)?;
            }
            // From here on the open session keeps its workspace loaded.
            self.sessions.workspace(&self.sessions.get(id)?).map(|_| id)
        });
        drop(claim);
        self.events.send(Event::Sessions);
        created
    }

    pub fn start_demo(&self, client: Option<u32>) -> Result<SessionId> {
        let demo = demo::unpack()?;
        let (folder, title) = (demo.folder.into(), Some(demo::TITLE.into()));
        let session = self.create(CreateSession { folder, title, sandbox: None })?;
        let launch = Launch::Command { argv: demo.argv.into_iter().map(OsText::from).collect() };
        // The script needs nothing from the login shell, so it does not wait for one.
        let env =
            Some(std::env::vars_os().map(|(name, value)| (name.into(), value.into())).collect());
        let call = StartTerminal { session, launch, env, folder: None, size: None, sandbox: None };
        self.terminals.start_with(call, Some(demo::PROMPT.into()), client)?;
        Ok(session)
    }

    pub fn update(&self, call: UpdateSession) -> Result<()> {
        let session = self.sessions.get(call.session)?;
        let empty = || {
            failure(ErrorCode::Invalid, "A session's title cannot be empty.", "Type a few words.")
        };
        let title = call.title.map(|title| tidy_title(&title).ok_or_else(empty)).transpose()?;
        if let Some(is_on) = call.sandbox {
            self.store.set_sandbox(session.id, is_on)?;
        }
        self.store.update_session(
            session.id,
            title.as_deref(),
            call.description.as_deref(),
            None,
        )?;
        self.events.send(Event::Sessions);
        let status = call.status.map(|status| match status {
            SessionStatus::Active => Status::Active,
            SessionStatus::Paused => Status::Paused,
            SessionStatus::Failed => Status::Failed,
            SessionStatus::Completed => Status::Completed,
        });
        status.map_or(Ok(()), |status| self.set_status(&session, status))
    }

    pub fn delete(&self, call: DeleteSession) -> Result<()> {
        let session = self.sessions.get(call.session)?;
        let claim = self.claims.claim(OsText::default(), &session.folder);
        self.end_work(&session)?;
        let workspace = self.sessions.workspace(&session)?;
        self.store.has_room();
        self.store.delete_session(session.id)?;
        self.events.send(Event::Sessions);
        if self.sessions.in_workspace(session.workspace)?.is_empty() {
            workspace.retire()?;
            demo::remove_if_untouched(&session.folder);
        }
        self.sessions.announce_neighbours(&session)?;
        drop(claim);
        self.maintenance.collect_garbage()
    }

    /// Pausing and completing end the session's terminals and its check.
    pub fn set_status(&self, session: &SessionRow, status: Status) -> Result<()> {
        self.sessions.set_status(session, status, || match status {
            Status::Paused | Status::Completed => self.end_work(session),
            Status::Active | Status::Failed => Ok(()),
        })
    }

    pub fn relocate(&self, Relocate { session, to }: Relocate) -> Result<OsText> {
        let (session, to) = (self.sessions.get(session)?, self.sessions.resolve(to.as_path())?);
        self.sessions.relocate(&session, &to, |row| {
            self.terminals.refuse_runs(row)?;
            if self.terminals.in_session(row.id).iter().any(|terminal| terminal.is_live()) {
                let message = "A terminal of this folder is still running.";
                return Err(failure(ErrorCode::Busy, message, "Stop it first."));
            }
            Ok(())
        })?;
        Ok(to.into())
    }

    /// Remembers where HEAD is as a session begins.
    fn note_first_head(&self, session: SessionId, folder: &Path) -> Result<()> {
        // The engine's own environment will do for this, and spares the wait for a login shell.
        let repository = Repository::for_user(folder, || std::env::vars_os().collect());
        if let Some(Ok(head)) = repository.map(|repository| repository.resolve("HEAD")) {
            self.store.set_first_head(session, &head.unwrap_or_default())?;
        }
        Ok(())
    }
}

fn tidy_title(title: &str) -> Option<String> {
    let words = title.split_whitespace().collect::<Vec<_>>().join(" ");
    (!words.is_empty()).then(|| words.chars().take(MAX_TITLE_CHARS).collect())
}

fn default_title(folder: &Path, neighbours: &[SessionRow]) -> String {
    let name = folder.file_name().unwrap_or(folder.as_os_str()).to_string_lossy();
    let mut titles =
        (1..).map(|number| if number == 1 { name.to_string() } else { format!("{name} {number}") });
    titles.find(|title| neighbours.iter().all(|row| row.title != *title)).unwrap_or_default()
}

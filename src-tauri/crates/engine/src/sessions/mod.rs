//! Sessions and their workspaces: finding one, and its status. Nearly every other service builds on this.

pub mod claims;
pub mod pasted;
pub mod projects;
pub mod sandbox;
mod workspaces;

use std::io;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use belay_ids::{SessionId, WorkspaceId};
use belay_protocol::{ErrorCode, Event, Home, OsText};
use belay_review::Reviewer;
use belay_store::{SessionRow, Status, Store};
use belay_workspace::Workspace;
use derive_new::new;

use crate::events::Events;
use crate::failure::{Failure, Result, failure};
use crate::paths::expand_home;
use crate::sessions::claims::Claims;

#[derive(new)]
pub struct Sessions {
    home: &'static Home,
    store: &'static Arc<Store>,
    events: &'static Events,
    claims: &'static Claims,
    #[new(default)]
    folders: workspaces::Folders,
}

impl Sessions {
    pub fn get(&self, id: SessionId) -> Result<SessionRow> {
        self.store.session(id)?.ok_or_else(|| {
            let message = format!("There is no session {id}.");
            failure(ErrorCode::NotFound, message, "`belay sessions` lists them.")
        })
    }

    pub fn all_open(&self) -> Result<Vec<SessionRow>> {
        Ok(self.store.sessions()?.into_iter().filter(SessionRow::is_open).collect())
    }

    pub fn in_workspace(&self, id: WorkspaceId) -> Result<Vec<SessionRow>> {
        Ok(self.store.sessions()?.into_iter().filter(|row| row.workspace == id).collect())
    }

    pub fn reviewer(&self, session: &SessionRow) -> Result<Reviewer> {
        Ok(reviewer(session, &self.store.sessions()?))
    }

    /// Makes a paused, failed or completed session active, and gives its workspace.
    pub fn activate(&self, session: &SessionRow) -> Result<Arc<Workspace>> {
        if session.status != Status::Active {
            self.set_status(session, Status::Active, || Ok(()))?;
        }
        self.workspace(&SessionRow { status: Status::Active, ..session.clone() })
    }

    /// For an agent that exited with an error that the user did not cause.
    pub fn mark_failed(&self, id: SessionId) -> Result<()> {
        if self.get(id)?.status == Status::Active {
            self.store.update_session(id, None, None, Some(Status::Failed))?;
        }
        Ok(())
    }

    /// `prepare` runs once the change is known to be allowed, while the folder is claimed.
    pub fn set_status(
        &self,
        session: &SessionRow,
        status: Status,
        prepare: impl FnOnce() -> Result<()>,
    ) -> Result<()> {
        let _claim = self.claims.claim(OsText::default(), &session.folder);
        if !session.is_open() && status != Status::Completed {
            self.refuse_removed_worktree(&session.folder)?;
            self.refuse_nesting(&session.folder)?;
        }
        prepare()?;
        self.store.update_session(session.id, None, None, Some(status))?;
        self.events.send(Event::Sessions);
        self.announce_neighbours(session)
    }

    fn refuse_removed_worktree(&self, folder: &Path) -> Result<()> {
        if self.store.worktree_around(folder)?.is_some_and(|worktree| !worktree.path.exists()) {
            let message = "This session's worktree has been removed, so it cannot be reopened.";
            let hint = "Start a new session in its project.";
            return Err(failure(ErrorCode::Invalid, message, hint));
        }
        Ok(())
    }

    /// Whose changes are whose depends on which sessions are open.
    pub fn announce_neighbours(&self, session: &SessionRow) -> Result<()> {
        let sessions = self.in_workspace(session.workspace)?.iter().map(|row| row.id).collect();
        self.events.send(Event::Files { sessions, paths: None });
        self.release(session.workspace)
    }

    /// The canonical path of a folder that can be read.
    pub fn resolve(&self, given: &Path) -> Result<PathBuf> {
        let path = expand_home(given);
        if !path.is_absolute() {
            let message = format!("\"{}\" is not a full path.", given.display());
            let hint = "Start it with / or ~, or choose the folder in the dialog.";
            return Err(failure(ErrorCode::Invalid, message, hint));
        }
        let readable = path.canonicalize().and_then(|path| path.read_dir().map(|_| path));
        let canonical = readable.map_err(|cause| unreadable_folder(&path, &cause))?;
        if self.home.state.canonicalize().is_ok_and(|state| state == canonical)
            || canonical.iter().any(|part| part == ".git")
        {
            let message = format!(
                "{} holds Belay's or git's own state, which a revert must never write to.",
                canonical.display()
            );
            return Err(failure(ErrorCode::Invalid, message, "Choose a project's folder."));
        }
        Ok(canonical)
    }
}

pub fn reviewer(session: &SessionRow, all: &[SessionRow]) -> Reviewer {
    Reviewer {
        session: session.id,
        open: all.iter().filter(|row| row.is_open()).map(|row| row.id).collect(),
    }
}

fn unreadable_folder(path: &Path, cause: &io::Error) -> Failure {
    let path = path.display();
    match cause.kind() {
        io::ErrorKind::NotFound => failure(
            ErrorCode::NotFound,
            format!("The folder {path} does not exist."),
            "Check the path, or create the folder first.",
        ),
        io::ErrorKind::NotADirectory => failure(
            ErrorCode::Invalid,
            format!("{path} is not a folder."),
            "Choose the folder that holds it.",
        ),
        _ => failure(
            ErrorCode::Failed,
            format!("Belay cannot read the folder {path}: {cause}."),
            "Check its permissions, or choose another folder.",
        ),
    }
}

//! Which folders are open. There is never more than one [`Workspace`] for a folder, and open ones never nest.

use std::collections::HashMap;
use std::path::Path;
use std::sync::mpsc::{self, RecvTimeoutError};
use std::sync::{Arc, Weak};
use std::time::Duration;

use belay_ids::WorkspaceId;
use belay_protocol::{ErrorCode, Event, OsText};
use belay_store::{Budget, SessionRow};
use belay_workspace::{Callbacks, Listener, ScanMode, Workspace};
use parking_lot::Mutex;

use super::Sessions;
use super::claims::{Claim, overlap};
use crate::failure::{Result, failure, wire};

/// Often enough for a progress bar to look smooth.
const PROGRESS_INTERVAL: Duration = Duration::from_millis(100);

type Slot = Mutex<Weak<Workspace>>;

#[derive(Default)]
pub struct Folders {
    /// Every workspace that anything still holds. Each has its own lock, so that loading one holds up no other.
    loaded: Mutex<HashMap<WorkspaceId, Arc<Slot>>>,
    /// Those with an open session, which stay watched.
    kept: Mutex<HashMap<WorkspaceId, Arc<Workspace>>>,
}

impl Folders {
    fn slot(&self, id: WorkspaceId) -> Arc<Slot> {
        self.loaded.lock().entry(id).or_default().clone()
    }
}

impl Sessions {
    pub fn workspace(&self, session: &SessionRow) -> Result<Arc<Workspace>> {
        let workspace = self.load(session.workspace, &session.folder)?;
        if session.is_open() {
            self.folders.kept.lock().entry(session.workspace).or_insert_with(|| workspace.clone());
        }
        Ok(workspace)
    }

    /// Nothing for a completed session, or for a folder that cannot be loaded.
    pub fn workspace_if_open(&self, session: &SessionRow) -> Option<Arc<Workspace>> {
        session.is_open().then(|| self.workspace(session))?.ok()
    }

    /// The workspace that a new session in the claimed folder belongs to, with a snapshot of how it is now.
    pub fn open_folder(&self, claim: &Claim) -> Result<Arc<Workspace>> {
        let (path, progress) = (claim.path(), claim.progress());
        if let Some(around) = self.all_open()?.iter().find(|row| path.starts_with(&row.folder)) {
            let workspace = self.workspace(around)?;
            workspace.snapshot(ScanMode::Full)?;
            return Ok(workspace);
        }
        self.refuse_nesting(path)?;
        if let Some(known) = self.store.workspaces()?.iter().find(|known| known.path == *path) {
            let workspace = self.load(known.id, path)?;
            workspace.snapshot(ScanMode::Full)?;
            return Ok(workspace);
        }
        let (done, finished) = mpsc::channel::<()>();
        let events = self.events;
        std::thread::spawn(move || {
            while finished.recv_timeout(PROGRESS_INTERVAL) == Err(RecvTimeoutError::Timeout) {
                events.send(Event::Sessions);
            }
        });
        let workspace = Workspace::create(self.store.clone(), path, self.callbacks(), progress)?;
        drop(done);
        *self.folders.slot(workspace.id()).lock() = Arc::downgrade(&workspace);
        Ok(workspace)
    }

    /// Two timelines over the same files could each take the other's reverts for new work.
    pub fn refuse_nesting(&self, path: &Path) -> Result<()> {
        let overlaps = |row: &SessionRow| row.folder != path && overlap(&row.folder, path);
        let Some(open) = self.all_open()?.into_iter().find(overlaps) else { return Ok(()) };
        let (path, other) = (path.display(), open.folder.display());
        let message = format!("{path} overlaps {other}, which has an open session.");
        let hint = "Complete that folder's sessions first, or work in that folder.";
        Err(failure(ErrorCode::Busy, message, hint))
    }

    /// Stops watching a workspace that has no open session left.
    pub fn release(&self, workspace: WorkspaceId) -> Result<()> {
        if !self.in_workspace(workspace)?.iter().any(SessionRow::is_open) {
            self.folders.kept.lock().remove(&workspace);
        }
        Ok(())
    }

    /// It stays watched only while the caller, or an open session, holds it.
    pub fn load(&self, id: WorkspaceId, path: &Path) -> Result<Arc<Workspace>> {
        let slot = self.folders.slot(id);
        let mut loaded = slot.lock();
        if let Some(workspace) = loaded.upgrade() {
            return Ok(workspace);
        }
        let workspace = Workspace::open(self.store.clone(), id, path, self.callbacks())?;
        *loaded = Arc::downgrade(&workspace);
        Ok(workspace)
    }

    /// Points a session's workspace at its folder's new place, which is canonical.
    pub fn relocate(
        &self,
        session: &SessionRow,
        to: &Path,
        refuse_if_running: impl Fn(&SessionRow) -> Result<()>,
    ) -> Result<()> {
        if session.folder == to {
            return Ok(());
        }
        let _claim = self.claims.claim(OsText::default(), to);
        let (own, others): (Vec<_>, Vec<_>) =
            self.store.sessions()?.into_iter().partition(|row| row.workspace == session.workspace);
        if let Some(other) = others
            .iter()
            .find(|row| row.folder == to || (row.is_open() && overlap(&row.folder, to)))
        {
            let message =
                format!("{} has a session of its own, {}.", other.folder.display(), other.id);
            return Err(failure(ErrorCode::Busy, message, "Delete that session first."));
        }
        own.iter().try_for_each(refuse_if_running)?;
        let workspace = self.load(session.workspace, &session.folder)?;
        if !workspace.is_found_at(to) {
            let message = format!(
                "Most of the files of {} are not in {}.",
                session.folder.display(),
                to.display()
            );
            let hint = "Choose the place that the folder was moved to.";
            return Err(failure(ErrorCode::Invalid, message, hint));
        }
        let slot = self.folders.slot(session.workspace);
        let mut loaded = slot.lock();
        workspace.relocate(|| self.store.relocate(&session.folder, to))?;
        *loaded = Weak::new();
        self.folders.kept.lock().remove(&session.workspace);
        drop(loaded);
        self.listener()(session.workspace, None);
        Ok(())
    }

    fn callbacks(&self) -> Callbacks {
        let home = self.home;
        let budget = move || {
            let settings = belay_settings::load(home);
            Budget {
                bytes: u64::from(settings.protection_mb) << 20,
                files: settings.protection_files.into(),
            }
        };
        Callbacks { listener: self.listener(), budget: Box::new(budget) }
    }

    fn listener(&self) -> Listener {
        let (store, events) = (self.store.clone(), self.events);
        Box::new(move |workspace, paths| {
            let mut sessions = store.sessions().unwrap_or_default();
            sessions.retain(|row| row.workspace == workspace);
            events.send(Event::Files {
                sessions: sessions.iter().map(|row| row.id).collect(),
                paths: paths.as_deref().map(wire),
            });
            events.send(Event::Sessions);
        })
    }
}

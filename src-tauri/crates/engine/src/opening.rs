//! Which folders are open. There is never more than one [`Workspace`] for a folder, and open ones never nest.

use std::collections::HashMap;
use std::path::{Path, PathBuf};
use std::sync::atomic::Ordering::Relaxed;
use std::sync::{Arc, Weak};
use std::time::Duration;

use belay_protocol::sessions::Opening;
use belay_protocol::{ErrorCode, Event, OsText};
use belay_store::{Budget, SessionRow, WorkspaceId};
use belay_workspace::{Host, Listener, Look, Progress, Workspace};
use parking_lot::{Condvar, Mutex};

use crate::fault::{Result, fault, wire};
use crate::{Engine, settings};

const PROGRESS_INTERVAL: Duration = Duration::from_millis(100);

type Slot = Mutex<Weak<Workspace>>;

#[derive(Default)]
pub struct Folders {
    /// Every workspace that anything still holds. Each has its own lock, so that loading one holds up no other.
    loaded: Mutex<HashMap<WorkspaceId, Arc<Slot>>>,
    /// Those with an open session, which stay watched.
    kept: Mutex<HashMap<WorkspaceId, Arc<Workspace>>>,
    claims: Mutex<Vec<Arc<Claimed>>>,
    released: Condvar,
}

struct Claimed {
    given: OsText,
    path: PathBuf,
    progress: Progress,
}

/// While it lasts, no other session opens or closes in this folder, above it or below it.
pub struct Claim<'a> {
    folders: &'a Folders,
    claimed: Arc<Claimed>,
}

impl Drop for Claim<'_> {
    fn drop(&mut self) {
        self.folders.claims.lock().retain(|claimed| !Arc::ptr_eq(claimed, &self.claimed));
        self.folders.released.notify_all();
    }
}

impl Folders {
    fn slot(&self, id: WorkspaceId) -> Arc<Slot> {
        self.loaded.lock().entry(id).or_default().clone()
    }

    pub fn claim(&self, given: OsText, path: &Path) -> Claim<'_> {
        let mut claims = self.claims.lock();
        self.released
            .wait_while(&mut claims, |claims| claims.iter().any(|other| nest(&other.path, path)));
        let claimed = Arc::new(Claimed { given, path: path.into(), progress: Progress::default() });
        claims.push(claimed.clone());
        Claim { folders: self, claimed }
    }

    pub fn progress(&self) -> Vec<Opening> {
        let claims = self.claims.lock();
        let counting = claims.iter().filter(|claimed| claimed.progress.files.load(Relaxed) > 0);
        counting
            .map(|claimed| Opening {
                folder: claimed.given.clone(),
                files: claimed.progress.files.load(Relaxed),
                bytes: claimed.progress.bytes.load(Relaxed),
                saved_bytes: claimed.progress.saved_bytes.load(Relaxed),
                saved: claimed
                    .progress
                    .counted
                    .load(Relaxed)
                    .then(|| claimed.progress.saved.load(Relaxed)),
            })
            .collect()
    }

    /// Cancels the first snapshot of the folder that was given this way or, with none, every one.
    pub fn cancel(&self, given: Option<&OsText>) {
        for claimed in self
            .claims
            .lock()
            .iter()
            .filter(|claimed| given.is_none_or(|given| *given == claimed.given))
        {
            claimed.progress.cancelled.store(true, Relaxed);
        }
    }
}

fn nest(one: &Path, other: &Path) -> bool {
    one.starts_with(other) || other.starts_with(one)
}

impl Engine {
    pub fn workspace(&self, session: &SessionRow) -> Result<Arc<Workspace>> {
        let workspace = self.load(session.workspace, &session.folder)?;
        if session.is_open() {
            self.folders.kept.lock().entry(session.workspace).or_insert_with(|| workspace.clone());
        }
        Ok(workspace)
    }

    /// The workspace that a new session in the claimed folder belongs to, with a snapshot of how it is now.
    pub fn open_folder(&self, claim: &Claim) -> Result<Arc<Workspace>> {
        let Claimed { path, progress, .. } = &*claim.claimed;
        if let Some(around) =
            self.store.sessions()?.iter().find(|row| row.is_open() && path.starts_with(&row.folder))
        {
            let workspace = self.workspace(around)?;
            workspace.snapshot(Look::Everywhere)?;
            return Ok(workspace);
        }
        self.refuse_nesting(path)?;
        if let Some(known) = self.store.workspaces()?.iter().find(|known| known.path == *path) {
            let workspace = self.load(known.id, path)?;
            workspace.snapshot(Look::Everywhere)?;
            return Ok(workspace);
        }
        let (done, finished) = std::sync::mpsc::channel::<()>();
        let events = self.events.clone();
        std::thread::spawn(move || {
            while finished.recv_timeout(PROGRESS_INTERVAL)
                == Err(std::sync::mpsc::RecvTimeoutError::Timeout)
            {
                events.send(Event::Sessions);
            }
        });
        let workspace = Workspace::create(self.store.clone(), path, self.host(), progress)?;
        drop(done);
        *self.folders.slot(workspace.id()).lock() = Arc::downgrade(&workspace);
        Ok(workspace)
    }

    /// Two timelines over the same files could each take the other's reverts for new work.
    pub fn refuse_nesting(&self, path: &Path) -> Result<()> {
        match self
            .store
            .sessions()?
            .iter()
            .find(|row| row.is_open() && row.folder != path && nest(&row.folder, path))
        {
            None => Ok(()),
            Some(open) => Err(fault(
                ErrorCode::Busy,
                format!(
                    "{} overlaps {}, which has an open session.",
                    path.display(),
                    open.folder.display()
                ),
                "Complete that folder's sessions first, or work in that folder.",
            )),
        }
    }

    /// Stops watching a workspace that has no open session left.
    pub fn release(&self, workspace: WorkspaceId) -> Result<()> {
        if !self.store.sessions()?.iter().any(|row| row.is_open() && row.workspace == workspace) {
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
        let workspace = Workspace::open(self.store.clone(), id, path, self.host())?;
        *loaded = Arc::downgrade(&workspace);
        Ok(workspace)
    }

    /// Points a session's workspace at its folder's new place, which is canonical.
    pub fn relocate(&self, session: &SessionRow, to: &Path) -> Result<()> {
        if session.folder == to {
            return Ok(());
        }
        let _claim = self.folders.claim(OsText::default(), to);
        let (own, others): (Vec<_>, Vec<_>) =
            self.store.sessions()?.into_iter().partition(|row| row.workspace == session.workspace);
        let refuse = |code, message: String, hint| Err(fault(code, message, hint));
        if let Some(other) =
            others.iter().find(|row| row.folder == to || (row.is_open() && nest(&row.folder, to)))
        {
            let message =
                format!("{} has a session of its own, {}.", other.folder.display(), other.id);
            return refuse(ErrorCode::Busy, message, "Delete that session first.");
        }
        own.iter().try_for_each(|row| self.refuse_runs(row))?;
        if self
            .tabs
            .lock()
            .values()
            .any(|tab| tab.is_live() && own.iter().any(|row| row.id == tab.session))
        {
            return refuse(
                ErrorCode::Busy,
                "A terminal of this folder is still running.".into(),
                "Stop it first.",
            );
        }
        let workspace = self.load(session.workspace, &session.folder)?;
        if !workspace.is_found_at(to) {
            let message = format!(
                "Most of the files of {} are not in {}.",
                session.folder.display(),
                to.display()
            );
            return refuse(
                ErrorCode::Invalid,
                message,
                "Choose the place that the folder was moved to.",
            );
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

    fn host(&self) -> Host {
        let home = self.home.clone();
        let budget = move || {
            let settings = settings::load(&home);
            Budget {
                bytes: u64::from(settings.protection_mb) << 20,
                files: settings.protection_files.into(),
            }
        };
        Host { listener: self.listener(), budget: Box::new(budget) }
    }

    fn listener(&self) -> Listener {
        let (store, events) = (self.store.clone(), self.events.clone());
        Box::new(move |workspace, paths| {
            let sessions = store
                .sessions()
                .unwrap_or_default()
                .into_iter()
                .filter(|row| row.workspace == workspace);
            events.send(Event::Files {
                sessions: sessions.map(|row| row.id.to_string()).collect(),
                paths: paths.as_deref().map(wire),
            });
            events.send(Event::Sessions);
        })
    }
}

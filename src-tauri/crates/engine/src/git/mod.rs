//! Commits, worktrees and merges, all made by the user's own git.

mod batches;
mod blobs;
pub mod commit;
mod fault;
mod filters;
pub mod finish;
mod forms;
mod leftovers;
mod merge;
mod message;
mod patches;
mod plan;
mod record;
mod scratch;
mod stage;
mod unreviewed;
pub mod worktree;

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use belay_git::Repository;
use belay_protocol::OsText;
use belay_protocol::git::Environment;
use belay_review::{SessionId, Unreadable};
use parking_lot::Mutex;

use crate::Engine;
use crate::fault::{Fault, Result};

/// One lock for each checkout, so that two sessions that commit or merge at once take turns.
fn lock_of(checkout: &Path) -> Arc<Mutex<()>> {
    static LOCKS: Mutex<BTreeMap<PathBuf, Arc<Mutex<()>>>> = Mutex::new(BTreeMap::new());
    LOCKS.lock().entry(checkout.into()).or_default().clone()
}

impl From<Unreadable> for Fault {
    fn from(cause: Unreadable) -> Self {
        belay_workspace::Error::from(cause).into()
    }
}

impl Engine {
    fn repository(&self, folder: &Path, caller: Environment) -> Option<Repository> {
        let pair = |(name, value): (OsText, OsText)| (name.into(), value.into());
        Repository::around(folder, || {
            self.agents.environment(caller.map(|env| env.into_iter().map(pair).collect()))
        })
    }

    /// Remembers where HEAD is as a session begins.
    pub fn note_first_head(&self, session: SessionId, folder: &Path) -> Result<()> {
        // The engine's own environment will do for this, and spares the wait for a login shell.
        let repository = Repository::around(folder, || std::env::vars_os().collect());
        if let Some(Ok(head)) = repository.map(|repository| repository.resolve("HEAD")) {
            self.store.set_first_head(session, &head.unwrap_or_default())?;
        }
        Ok(())
    }
}

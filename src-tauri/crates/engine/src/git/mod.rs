//! Commits, worktrees and merges, all made by the user's own git.

pub mod commit;
mod compare;
mod contents;
mod failure;
pub mod finish;
mod merge;
mod message;
mod pending_hooks;
mod plan;
pub mod worktree;

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use belay_agents::Agents;
use belay_git::Repository;
use belay_protocol::git::Environment;
use belay_store::Store;
use derive_new::new;
use parking_lot::Mutex;

use crate::environment::from_wire;
use crate::events::Events;
use crate::secrets::Secrets;
use crate::sessions::Sessions;
use crate::sessions::claims::Claims;
use crate::sessions::projects::Projects;

#[derive(new)]
pub struct Git {
    store: &'static Store,
    events: &'static Events,
    agents: &'static Agents,
    claims: &'static Claims,
    sessions: &'static Sessions,
    projects: &'static Projects,
    secrets: &'static Secrets,
}

/// One lock for each checkout, so that two sessions that commit or merge at once take turns.
fn lock_of(checkout: &Path) -> Arc<Mutex<()>> {
    static LOCKS: Mutex<BTreeMap<PathBuf, Arc<Mutex<()>>>> = Mutex::new(BTreeMap::new());
    LOCKS.lock().entry(checkout.into()).or_default().clone()
}

impl Git {
    fn repository(&self, folder: &Path, caller: Environment) -> Option<Repository> {
        Repository::for_user(folder, || self.agents.environment(caller.map(from_wire)))
    }
}

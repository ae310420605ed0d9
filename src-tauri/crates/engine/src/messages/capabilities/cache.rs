//! Keeps the catalogues of the projects in use, and builds one anew only when its files have changed.

use std::collections::HashMap;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::{Duration, Instant};

use belay_capabilities::skills::{self, Folder, Listing};
use belay_capabilities::{Catalogue, Entry};
use belay_ids::SessionId;
use parking_lot::Mutex;

use super::Capabilities;
use crate::failure::Result;

/// How long the folders are taken to be as they were, while the user types.
const TRUSTED: Duration = Duration::from_secs(2);
/// More projects than anyone has open at once.
const KEPT: usize = 16;

pub struct Cached {
    pub folders: Vec<Folder>,
    pub listing: Listing,
    pub catalogue: Catalogue,
    tools: Vec<Entry>,
}

/// With the time at which each was last seen to be true.
pub type Cache = Mutex<HashMap<PathBuf, (Instant, Arc<Cached>)>>;

impl Capabilities {
    pub fn catalogue_of(&self, session: SessionId, must_look: bool) -> Result<Arc<Cached>> {
        self.catalogue(Some(&self.sessions.get(session)?.folder), must_look)
    }

    pub fn catalogue(&self, project: Option<&Path>, must_look: bool) -> Result<Arc<Cached>> {
        let (cache, key) = (&self.cache, project.unwrap_or("".as_ref()));
        let known = match cache.lock().get(key) {
            Some((at, cached)) if !must_look && at.elapsed() < TRUSTED => return Ok(cached.clone()),
            known => known.map(|(_, cached)| cached.clone()),
        };
        let folders = skills::folders(project, std::env::home_dir().as_deref(), &self.home.config);
        let (listing, tools) = (Listing::of(&folders), self.tool_entries()?);
        let cached = known.filter(|known| known.listing == listing && known.tools == tools);
        let cached = cached.unwrap_or_else(|| {
            let mut approved = HashMap::new();
            let is_approved = |project: &Path, digest: &str| {
                // A worktree has its project's approvals. With none to be read, nothing is approved.
                let ask = || {
                    self.store
                        .approved_skills(&self.projects.main_checkout(project))
                        .unwrap_or_default()
                };
                approved.entry(project.to_owned()).or_insert_with(ask).iter().any(|it| it == digest)
            };
            let catalogue = Catalogue::new([listing.read(is_approved), tools.clone()].concat());
            Arc::new(Cached { folders, listing, catalogue, tools })
        });
        let mut cache = cache.lock();
        if cache.len() > KEPT {
            cache.clear();
        }
        cache.insert(key.into(), (Instant::now(), cached.clone()));
        Ok(cached)
    }
}

//! Keeps the catalogues of the projects in use, and builds one anew only when its files have changed.

use std::collections::HashMap;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::{Duration, Instant};

use belay_capabilities::skills::{self, Folder, Listing};
use belay_capabilities::{Catalogue, Entry};
use belay_review::SessionId;
use parking_lot::Mutex;

use super::programs;
use crate::Engine;
use crate::fault::Result;

/// How long the folders are taken to be as they were, while the user types.
const TRUSTED: Duration = Duration::from_secs(2);
const KEPT: usize = 16;

pub struct Shelf {
    pub folders: Vec<Folder>,
    pub listing: Listing,
    pub catalogue: Catalogue,
    tools: Vec<Entry>,
}

/// With the time at which each was last seen to be true.
#[derive(Default)]
pub struct Shelves(Mutex<HashMap<PathBuf, (Instant, Arc<Shelf>)>>);

impl Shelves {
    pub fn clear(&self) {
        self.0.lock().clear();
    }
}

impl Engine {
    pub fn shelf_of(&self, session: SessionId, must_look: bool) -> Result<Arc<Shelf>> {
        self.shelf(Some(&self.session(&session.to_string())?.folder), must_look)
    }

    pub fn shelf(&self, project: Option<&Path>, must_look: bool) -> Result<Arc<Shelf>> {
        let (shelves, key) = (&self.capabilities.shelves.0, project.unwrap_or("".as_ref()));
        let known = match shelves.lock().get(key) {
            Some((at, shelf)) if !must_look && at.elapsed() < TRUSTED => return Ok(shelf.clone()),
            known => known.map(|(_, shelf)| shelf.clone()),
        };
        let folders = skills::folders(project, std::env::home_dir().as_deref(), &self.home.config);
        let (listing, tools) = (Listing::of(&folders), programs::tools(self)?);
        let shelf = known.filter(|known| known.listing == listing && known.tools == tools);
        let shelf = shelf.unwrap_or_else(|| {
            let mut approved = HashMap::new();
            let is_approved = |project: &Path, digest: &str| {
                // A worktree has its project's approvals. With none to be read, nothing is approved.
                let ask = || self.store.approved_skills(&self.origin(project)).unwrap_or_default();
                approved.entry(project.to_owned()).or_insert_with(ask).iter().any(|it| it == digest)
            };
            let catalogue = Catalogue::new([listing.read(is_approved), tools.clone()].concat());
            Arc::new(Shelf { folders, listing, catalogue, tools })
        });
        let mut shelves = shelves.lock();
        if shelves.len() > KEPT {
            shelves.clear();
        }
        shelves.insert(key.into(), (Instant::now(), shelf.clone()));
        Ok(shelf)
    }
}

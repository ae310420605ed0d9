//! Keeps two sessions from opening or closing at once in folders that overlap.

use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::sync::atomic::Ordering::Relaxed;

use belay_protocol::OsText;
use belay_protocol::sessions::OpeningProgress;
use belay_workspace::Progress;
use parking_lot::{Condvar, Mutex};

#[derive(Default)]
pub struct Claims {
    claims: Mutex<Vec<Arc<Claimed>>>,
    released: Condvar,
}

struct Claimed {
    /// The folder as the client named it.
    given: OsText,
    path: PathBuf,
    progress: Progress,
}

/// While it lasts, no other session opens or closes in this folder, above it or below it.
pub struct Claim<'a> {
    owner: &'a Claims,
    claimed: Arc<Claimed>,
}

impl Drop for Claim<'_> {
    fn drop(&mut self) {
        self.owner.claims.lock().retain(|claimed| !Arc::ptr_eq(claimed, &self.claimed));
        self.owner.released.notify_all();
    }
}

impl Claim<'_> {
    pub fn path(&self) -> &Path {
        &self.claimed.path
    }

    /// Of the folder's first snapshot.
    pub fn progress(&self) -> &Progress {
        &self.claimed.progress
    }
}

impl Claims {
    pub fn claim(&self, given: OsText, path: &Path) -> Claim<'_> {
        let mut claims = self.claims.lock();
        self.released.wait_while(&mut claims, |claims| {
            claims.iter().any(|other| overlap(&other.path, path))
        });
        let claimed = Arc::new(Claimed { given, path: path.into(), progress: Progress::default() });
        claims.push(claimed.clone());
        Claim { owner: self, claimed }
    }

    pub fn progress(&self) -> Vec<OpeningProgress> {
        let claims = self.claims.lock();
        let describe = |claimed: &Arc<Claimed>| {
            let progress = &claimed.progress;
            OpeningProgress {
                folder: claimed.given.clone(),
                files: progress.files.load(Relaxed),
                bytes: progress.bytes.load(Relaxed),
                saved_bytes: progress.saved_bytes.load(Relaxed),
                saved: progress.counted.load(Relaxed).then(|| progress.saved.load(Relaxed)),
            }
        };
        claims.iter().map(describe).filter(|opening| opening.files > 0).collect()
    }

    /// Cancels the first snapshot of the folder that was given this way or, with none, every one.
    pub fn cancel(&self, given: Option<&OsText>) {
        for claimed in self.claims.lock().iter() {
            if given.is_none_or(|given| *given == claimed.given) {
                claimed.progress.cancelled.store(true, Relaxed);
            }
        }
    }
}

/// Whether one is, or lies inside, the other.
pub fn overlap(one: &Path, other: &Path) -> bool {
    one.starts_with(other) || other.starts_with(one)
}

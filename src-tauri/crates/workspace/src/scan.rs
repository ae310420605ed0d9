//! One look at the disk: a walk, and then a reading of the files that may have changed.

use std::collections::{BTreeMap, BTreeSet, HashMap, HashSet};
use std::io;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::atomic::{AtomicBool, AtomicU64};

use belay_review::{Entry, RelPath};
use belay_store::Intake;
use parking_lot::Mutex;
use rayon::prelude::*;

use crate::capture::{Found, capture};
use crate::contents::Bytes;
use crate::pool::on_own_threads;
use crate::walk::{Sight, Walk, Walked};
use crate::{Error, Result, State, Workspace, on_disk};

/// On a full disk, larger files wait, so that they do not use up the room that a revert needs.
const CRAMPED_FILE_BYTES: u64 = 256 << 10;
/// About what a changed file costs the store besides its content.
const ROW_BYTES: u64 = 1 << 10;
/// How many bytes of just-read files one look keeps at hand. The rest are read again if they are needed.
const FRESH_BYTES: u64 = 32 << 20;

/// How far a first snapshot has got.
#[derive(Default)]
pub struct Progress {
    pub files: AtomicU64,
    pub bytes: AtomicU64,
    pub counted: AtomicBool,
    pub saved: AtomicU64,
    pub cancelled: AtomicBool,
}

/// The outcome of one look at the disk.
pub(crate) struct Scan {
    pub walked: Walked,
    /// The paths whose entry or stamp differs from the ledger's.
    pub found: BTreeMap<RelPath, Found>,
    pub surfaced: BTreeSet<RelPath>,
    pub fresh: Bytes,
}

impl Workspace {
    /// Looks at `scope`. With an `intake`, the files that are read go into the store.
    pub(crate) fn scan(
        &self,
        state: &mut State,
        scope: BTreeSet<RelPath>,
        intake: Option<&Intake>,
        progress: &Progress,
    ) -> Result<Scan> {
        on_own_threads(|| self.walk_and_read(state, scope, intake, progress))
    }

    fn walk_and_read(
        &self,
        state: &mut State,
        scope: BTreeSet<RelPath>,
        intake: Option<&Intake>,
        progress: &Progress,
    ) -> Result<Scan> {
        let State { ledger, stamps, .. } = &*state;
        let walk = Walk {
            root: &self.root,
            rules: &self.rules,
            watcher: &self.watcher,
            ledger,
            stamps,
            chosen: &state.notes.protected,
            progress,
        };
        let walked = match walk.run(&scope) {
            Ok(walked) => walked,
            // Outside a turn a missing folder is more likely moved or unmounted than deleted, so nothing is recorded.
            Err(cause)
                if cause.kind() == io::ErrorKind::NotFound
                    && (!state.turns.is_empty() || state.is_wiped()) =>
            {
                walk.nothing()
            }
            Err(cause) => return Err(Error::Folder { root: self.root.clone(), cause }),
        };
        progress.counted.store(true, Relaxed);

        let identities: HashMap<_, _> =
            walked.identities.iter().map(|(path, identity)| (path, *identity)).collect();
        let (fresh, fresh_bytes) = (Mutex::new(HashMap::new()), AtomicU64::new(0));
        let room = (intake.is_some() && state.is_cramped).then(|| self.store.spare_bytes());
        let taken = AtomicU64::new(0);
        let must_wait = |size: u64| {
            room.is_some_and(|room| {
                size > CRAMPED_FILE_BYTES || taken.fetch_add(size + ROW_BYTES, Relaxed) > room
            })
        };
        let look_at = |path: &RelPath, what: &Sight| match what {
            _ if progress.cancelled.load(Relaxed) => Err(Error::Cancelled),
            Sight::Unchanged => Ok(None),
            Sight::Entry(entry) => Ok(Some(Found {
                entry: entry.clone(),
                stamp: entry.uncaptured().and(identities.get(path).copied()),
                times: None,
            })),
            Sight::File { size, .. } if must_wait(*size) => Ok(None),
            Sight::File { stamp, size } => {
                if let Some(seen) = state
                    .found
                    .get(path)
                    .filter(|seen| intake.is_none() && seen.stamp == Some(*stamp))
                {
                    return Ok(Some(seen.clone()));
                }
                let (found, bytes) = capture(&on_disk(&self.root, path), intake)?;
                progress.saved.fetch_add(1, Relaxed);
                if let (Some(file), Some(bytes)) = (found.entry.text(), bytes)
                    && ledger.disk().contains_key(path)
                    && fresh_bytes.fetch_add(*size, Relaxed) < FRESH_BYTES
                {
                    fresh.lock().insert(file.content, bytes.into());
                }
                Ok(Some(found))
            }
        };
        let differs = |path: &RelPath, found: &Found| {
            *ledger.disk().get(path).unwrap_or(&Entry::Absent) != found.entry
                || stamps.get(path) != found.stamp.as_ref()
        };
        let mut found: BTreeMap<_, _> = walked
            .sightings
            .par_iter()
            .filter_map(|sighting| {
                let found = look_at(&sighting.path, &sighting.what)
                    .map(|found| found.filter(|found| differs(&sighting.path, found)));
                found.transpose().map(|found| Ok((sighting.path.clone(), found?)))
            })
            .collect::<Result<_>>()?;
        if progress.cancelled.load(Relaxed) {
            return Err(Error::Cancelled);
        }
        found.extend(walked.missing.iter().map(|path| (path.clone(), Found::ABSENT)));

        let lost = found.iter().chain(&state.found).filter(|(_, found)| !found.entry.exists());
        let lost = lost.filter(|(path, _)| {
            ledger.disk().get(path).is_some_and(|entry| entry.uncaptured().is_some())
        });
        let lost: HashSet<_> = lost.filter_map(|(path, _)| stamps.get(path)).collect();
        let surfaced = identities
            .into_iter()
            .filter(|(_, identity)| lost.contains(identity))
            .map(|(path, _)| path.clone())
            .collect();
        for sighting in &walked.sightings {
            match sighting.is_ignored {
                Some(true) => state.ignored.insert(sighting.path.clone()),
                Some(false) => state.ignored.remove(&sighting.path),
                None => false,
            };
        }
        Ok(Scan { walked, found, surfaced, fresh: fresh.into_inner() })
    }
}

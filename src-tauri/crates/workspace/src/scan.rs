//! One look at the disk: a walk, and then a reading of the files that may have changed.

use std::collections::{BTreeMap, BTreeSet, HashMap};
use std::io;
use std::sync::atomic::AtomicU64;
use std::sync::atomic::Ordering::Relaxed;

use belay_review::{Entry, RelPath, Skipped, Uncaptured};
use belay_store::Intake;
use parking_lot::Mutex;
use rayon::prelude::*;

use crate::budget::admit;
use crate::capture::{Found, capture_counting, skipped_file, times};
use crate::contents::Bytes;
use crate::pool::on_own_threads;
use crate::walk::{Sight, Sighting, Walk, Walked};
use crate::{Error, Progress, Result, State, Workspace, on_disk};

/// On a full disk, larger files wait, so that they do not use up the room that a revert needs.
const CRAMPED_FILE_BYTES: u64 = 256 << 10;
/// About what a changed file costs the store besides its content.
const ROW_BYTES: u64 = 1 << 10;
/// How many bytes of just-read files one look keeps at hand. The rest are read again if they are needed.
const FRESH_BYTES: u64 = 32 << 20;

/// What one or more scans have found since the latest snapshot.
#[derive(Default)]
pub(crate) struct Findings {
    /// The paths whose entry or stamp differs from the ledger's.
    pub found: BTreeMap<RelPath, Found>,
    /// The new paths that are uncaptured ones under another name, each with that name.
    pub surfaced: BTreeMap<RelPath, RelPath>,
    /// The logs of databases, which count as part of them.
    pub logs: BTreeSet<RelPath>,
}

/// The outcome of one look at the disk.
pub(crate) struct Scan {
    pub walked: Walked,
    pub findings: Findings,
    /// The folders and files that the budget has taken in.
    pub admitted: BTreeSet<RelPath>,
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
        let budget = (self.budget)();
        let walk = Walk {
            root: &self.root,
            rules: &self.rules,
            own_state: &self.own_state,
            checked_at: state.checked_at,
            watcher: &self.watcher,
            ledger,
            stamps,
            chosen: &state.notes.protected,
            reconsiders: intake.is_some() && state.notes.budget != Some(budget),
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
        let admitted = admit(state, &walked, budget, || self.store.spare_bytes());
        let to_read =
            walked.sightings.iter().filter_map(|Sighting { path, what, .. }| match what {
                Sight::File { size, .. } => Some(size),
                Sight::Extra { size, .. } => Some(size).filter(|_| {
                    admitted.now.contains(path) && !admitted.in_background.contains(path)
                }),
                _ => None,
            });
        progress.bytes.fetch_add(to_read.sum(), Relaxed);
        progress.counted.store(true, Relaxed);

        let (fresh, fresh_bytes) = (Mutex::new(HashMap::new()), AtomicU64::new(0));
        let room = (intake.is_some() && state.is_cramped).then(|| self.store.spare_bytes());
        let taken = AtomicU64::new(0);
        let must_wait = |size: u64| {
            room.is_some_and(|room| {
                size > CRAMPED_FILE_BYTES || taken.fetch_add(size + ROW_BYTES, Relaxed) > room
            })
        };
        let read = |path: &RelPath, stamp, size, is_optional: bool| {
            let seen = state
                .seen
                .found
                .get(path)
                .filter(|seen| intake.is_none() && seen.stamp == Some(stamp));
            if must_wait(size) || seen.is_some() {
                return Ok(seen.cloned());
            }
            let goes_on = |bytes| {
                self.count_stored(progress, bytes * u64::from(intake.is_some()));
                !(progress.cancelled.load(Relaxed)
                    || (is_optional && progress.skips_extras.load(Relaxed)))
            };
            if !goes_on(0) {
                return Err(Error::Cancelled);
            }
            let location = on_disk(&self.root, path);
            let (found, bytes) = match capture_counting(&location, intake, &goes_on) {
                Err(Error::Read { cause, .. }) => {
                    return Err(Error::Read { path: path.clone(), cause });
                }
                // A database that never holds still must not stop every turn. It is read again at the next look.
                Err(Error::Restless(_)) => {
                    return Ok(Some(location.symlink_metadata().map_or(Found::ABSENT, |it| {
                        Found {
                            entry: skipped_file(Skipped::Unreadable, &it),
                            stamp: None,
                            times: Some(times(&it)),
                        }
                    })));
                }
                read => read?,
            };
            progress.saved.fetch_add(1, Relaxed);
            if let (Some(file), Some(bytes)) = (found.entry.text(), bytes)
                && ledger.disk().contains_key(path)
                && fresh_bytes.fetch_add(size, Relaxed) < FRESH_BYTES
            {
                fresh.lock().insert(file.content, bytes.into());
            }
            Ok(Some(found))
        };
        let look_at = |Sighting { path, what, times, identity, .. }: &Sighting| {
            let as_seen = |entry| Ok(Some(Found { entry, stamp: *identity, times: Some(*times) }));
            let is_asked_for = || {
                ledger.disk().get(path).and_then(Entry::file).is_none()
                    && state.notes.protected.iter().any(|it| path.is_within(it))
            };
            match what {
                _ if progress.cancelled.load(Relaxed) => Err(Error::Cancelled),
                Sight::Unchanged => Ok(None),
                Sight::Entry(entry) => as_seen(entry.clone()),
                Sight::File { stamp, size } => read(path, *stamp, *size, is_asked_for()),
                Sight::Extra { listed: Entry::Uncaptured(it), .. }
                    if admitted.in_background.contains(path) =>
                {
                    as_seen(Entry::Uncaptured(Uncaptured { reason: Skipped::Waiting, ..*it }))
                }
                Sight::Extra { stamp, size, listed, .. } if admitted.now.contains(path) => {
                    match read(path, *stamp, *size, true) {
                        Err(Error::Cancelled) => as_seen(listed.clone()),
                        found => found,
                    }
                }
                Sight::Extra { listed, .. } => as_seen(listed.clone()),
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
                let found = look_at(sighting)
                    .map(|found| found.filter(|found| differs(&sighting.path, found)));
                found.transpose().map(|found| Ok((sighting.path.clone(), found?)))
            })
            .collect::<Result<_>>()?;
        if progress.cancelled.load(Relaxed) {
            return Err(Error::Cancelled);
        }
        found.extend(walked.missing.iter().map(|path| (path.clone(), Found::ABSENT)));

        let lost = found.iter().chain(&state.seen.found).filter(|(_, found)| !found.entry.exists());
        let lost = lost.filter(|(path, _)| {
            ledger.disk().get(path).is_some_and(|entry| entry.uncaptured().is_some())
        });
        let lost: HashMap<_, _> =
            lost.filter_map(|(path, _)| Some((stamps.get(path)?, path))).collect();
        let surfaced = (walked.sightings.iter().filter(|_| !lost.is_empty()))
            .filter_map(|it| Some((it.path.clone(), (*lost.get(&it.identity?)?).clone())))
            .collect();
        for sighting in &walked.sightings {
            match sighting.is_ignored {
                Some(true) => state.ignored.insert(sighting.path.clone()),
                Some(false) => state.ignored.remove(&sighting.path),
                None => false,
            };
        }
        let admitted = admitted.units;
        let findings = Findings { found, surfaced, logs: walked.logs.iter().cloned().collect() };
        Ok(Scan { walked, findings, admitted, fresh: fresh.into_inner() })
    }
}

//! One scan of the disk: a walk, and then a reading of the files that may have changed.

use std::collections::{BTreeMap, BTreeSet, HashMap};
use std::io;
use std::sync::atomic::AtomicU64;
use std::sync::atomic::Ordering::Relaxed;

use belay_review::{Entry, RelPath, Uncaptured, UncapturedReason};
use belay_store::ContentWriter;
use parking_lot::Mutex;
use rayon::prelude::*;

use crate::budget::admit;
use crate::capture::{Found, capture_counting, skipped_file, times};
use crate::contents::Bytes;
use crate::pool::on_own_threads;
use crate::walk::{PathClass, Visited, Walk, Walked};
use crate::{Error, Progress, Result, State, Workspace, on_disk};

/// On a full disk, larger files wait, so that they do not use up the room that a revert needs.
const LOW_DISK_FILE_BYTES: u64 = 256 << 10;
/// About what a changed file costs the store besides its content.
const ROW_BYTES: u64 = 1 << 10;
/// How many bytes of just-read files one scan keeps in memory for its diffs. The rest are read again if needed.
const FRESH_BYTES: u64 = 32 << 20;

/// What one or more scans have found since the latest snapshot.
#[derive(Default)]
pub(crate) struct Findings {
    /// The paths whose entry or stamp differs from the ledger's.
    pub found: BTreeMap<RelPath, Found>,
    /// The new paths that are uncaptured ones under another name, each with that name.
    pub renamed_uncaptured: BTreeMap<RelPath, RelPath>,
    /// The logs of databases, which count as part of them.
    pub logs: BTreeSet<RelPath>,
}

/// The outcome of one scan of the disk.
pub(crate) struct Scan {
    pub walked: Walked,
    pub findings: Findings,
    /// The folders and files that the budget has taken in.
    pub admitted: BTreeSet<RelPath>,
    pub fresh: Bytes,
}

impl Workspace {
    /// Scans `scope`. With a `writer`, the files that are read go into the store.
    pub(crate) fn scan(
        &self,
        state: &mut State,
        scope: BTreeSet<RelPath>,
        writer: Option<&ContentWriter>,
        progress: &Progress,
    ) -> Result<Scan> {
        on_own_threads(|| self.walk_and_read(state, scope, writer, progress))
    }

    fn walk_and_read(
        &self,
        state: &mut State,
        scope: BTreeSet<RelPath>,
        writer: Option<&ContentWriter>,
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
            retries_budget: writer.is_some() && state.notes.budget != Some(budget),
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
        let to_read = walked.visited.iter().filter_map(|Visited { path, what, .. }| match what {
            PathClass::File { size, .. } => Some(size),
            PathClass::Extra { size, .. } => Some(size)
                .filter(|_| admitted.now.contains(path) && !admitted.in_background.contains(path)),
            _ => None,
        });
        progress.bytes.fetch_add(to_read.sum(), Relaxed);
        progress.counted.store(true, Relaxed);

        let (fresh, fresh_bytes) = (Mutex::new(HashMap::new()), AtomicU64::new(0));
        let room = (writer.is_some() && state.is_low_on_disk).then(|| self.store.spare_bytes());
        let taken = AtomicU64::new(0);
        let must_wait = |size: u64| {
            room.is_some_and(|room| {
                size > LOW_DISK_FILE_BYTES || taken.fetch_add(size + ROW_BYTES, Relaxed) > room
            })
        };
        let read = |path: &RelPath, stamp, size, is_optional: bool| {
            let seen = state.seen.found.get(path);
            let seen = seen.filter(|seen| writer.is_none() && seen.stamp == Some(stamp));
            if must_wait(size) || seen.is_some() {
                return Ok(seen.cloned());
            }
            let goes_on = |bytes| {
                self.count_stored(progress, bytes * u64::from(writer.is_some()));
                !(progress.cancelled.load(Relaxed)
                    || (is_optional && progress.skips_extras.load(Relaxed)))
            };
            if !goes_on(0) {
                return Err(Error::Cancelled);
            }
            let location = on_disk(&self.root, path);
            let (found, bytes) = match capture_counting(&location, writer, &goes_on) {
                Err(Error::Read { cause, .. }) => {
                    return Err(Error::Read { path: path.clone(), cause });
                }
                // A database that never holds still must not stop every turn. It is read again at the next scan.
                Err(Error::KeepsChanging(_)) => {
                    let unread = |it| Found {
                        entry: skipped_file(UncapturedReason::Unreadable, &it),
                        stamp: None,
                        times: Some(times(&it)),
                    };
                    return Ok(Some(location.symlink_metadata().map_or(Found::ABSENT, unread)));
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
        let inspect = |Visited { path, what, times, identity, .. }: &Visited| {
            let as_seen = |entry| Ok(Some(Found { entry, stamp: *identity, times: Some(*times) }));
            let is_asked_for = || {
                ledger.entry(path).file().is_none()
                    && state.notes.protected.iter().any(|it| path.is_within(it))
            };
            match what {
                _ if progress.cancelled.load(Relaxed) => Err(Error::Cancelled),
                PathClass::Unchanged => Ok(None),
                PathClass::Entry(entry) => as_seen(entry.clone()),
                PathClass::File { stamp, size } => read(path, *stamp, *size, is_asked_for()),
                PathClass::Extra { listed: Entry::Uncaptured(it), .. }
                    if admitted.in_background.contains(path) =>
                {
                    let reason = UncapturedReason::Waiting;
                    as_seen(Entry::Uncaptured(Uncaptured { reason, ..*it }))
                }
                PathClass::Extra { stamp, size, listed, .. } if admitted.now.contains(path) => {
                    match read(path, *stamp, *size, true) {
                        Err(Error::Cancelled) => as_seen(listed.clone()),
                        found => found,
                    }
                }
                PathClass::Extra { listed, .. } => as_seen(listed.clone()),
            }
        };
        let differs = |path: &RelPath, found: &Found| {
            *ledger.entry(path) != found.entry || stamps.get(path) != found.stamp.as_ref()
        };
        let mut found: BTreeMap<_, _> = walked
            .visited
            .par_iter()
            .filter_map(|visited| {
                let found = inspect(visited)
                    .map(|found| found.filter(|found| differs(&visited.path, found)));
                found.transpose().map(|found| Ok((visited.path.clone(), found?)))
            })
            .collect::<Result<_>>()?;
        if progress.cancelled.load(Relaxed) {
            return Err(Error::Cancelled);
        }
        found.extend(walked.missing.iter().map(|path| (path.clone(), Found::ABSENT)));

        let lost = found.iter().chain(&state.seen.found).filter(|(_, found)| !found.entry.exists());
        let lost = lost.filter(|(path, _)| ledger.entry(path).uncaptured().is_some());
        let lost: HashMap<_, _> =
            lost.filter_map(|(path, _)| Some((stamps.get(path)?, path))).collect();
        let renamed_uncaptured = (walked.visited.iter().filter(|_| !lost.is_empty()))
            .filter_map(|it| Some((it.path.clone(), (*lost.get(&it.identity?)?).clone())))
            .collect();
        for visited in &walked.visited {
            match visited.is_ignored {
                Some(true) => state.ignored.insert(visited.path.clone()),
                Some(false) => state.ignored.remove(&visited.path),
                None => false,
            };
        }
        let admitted = admitted.units;
        let findings =
            Findings { found, renamed_uncaptured, logs: walked.logs.iter().cloned().collect() };
        Ok(Scan { walked, findings, admitted, fresh: fresh.into_inner() })
    }
}

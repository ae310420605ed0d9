//! Stores git's large files while turns go on. Each is held open, so that it can be had even if a turn deletes it.

use std::collections::{BTreeMap, VecDeque};
use std::fs::{File, Metadata};
use std::sync::atomic::Ordering::Relaxed;

use belay_review::{Entry, RelPath, UncapturedReason};
use parking_lot::{Condvar, Mutex};

use crate::capture::{self, Found, skipped_file};
use crate::{Error, Progress, Result, State, Workspace, on_disk};

#[derive(Default)]
pub struct PackQueue {
    pub progress: Progress,
    work: Mutex<Work>,
    finished: Condvar,
}

#[derive(Default)]
struct Work {
    queue: VecDeque<(RelPath, File, Metadata)>,
    /// Each file's entry in the ledger, and what it was found to be once it has been read.
    files: BTreeMap<RelPath, (Entry, Option<Found>)>,
    is_running: bool,
}

impl Workspace {
    /// Opens the files that the ledger has as waiting. One that cannot be opened is tried again after the next step.
    pub(crate) fn queue_waiting_packs(&self, state: &mut State) {
        let is_waiting = |entry: &&Entry| entry.is_uncaptured_for(UncapturedReason::Waiting);
        let waiting = |path: &RelPath| state.ledger.disk().get(path).filter(is_waiting);
        state.waiting.retain(|path| waiting(path).is_some());
        let mut work = self.pack_queue.work.lock();
        for (path, entry) in state.waiting.iter().filter_map(|path| Some((path, waiting(path)?))) {
            if !work.files.contains_key(path)
                && let Ok((file, metadata)) = capture::open(&on_disk(&self.root, path))
                && skipped_file(UncapturedReason::Waiting, &metadata) == *entry
            {
                self.pack_queue.progress.bytes.fetch_add(metadata.len(), Relaxed);
                work.files.insert(path.clone(), (entry.clone(), None));
                work.queue.push_back((path.clone(), file, metadata));
            }
        }
        if !work.queue.is_empty()
            && !work.is_running
            && let Some(workspace) = self.this.upgrade()
        {
            work.is_running =
                std::thread::Builder::new().spawn(move || workspace.store_queue()).is_ok();
        }
    }

    /// Waits for those of the files at hand that `has_changed`, and takes all that are stored into the ledger.
    pub(crate) fn collect_stored_packs(
        &self,
        state: &mut State,
        has_changed: impl Fn(&RelPath) -> bool,
    ) -> Result<()> {
        let mut work = self.pack_queue.work.lock();
        self.pack_queue.finished.wait_while(&mut work, |work| {
            work.is_running
                && work.files.iter().any(|(path, (_, found))| found.is_none() && has_changed(path))
        });
        let done: Vec<_> = work.files.extract_if(.., |_, (_, found)| found.is_some()).collect();
        drop(work);
        let done = done
            .into_iter()
            .filter(|(path, (entry, _))| state.ledger.disk().get(path) == Some(entry));
        let done = done.filter_map(|(path, (_, found))| Some((path, found?))).collect();
        self.store_entries(state, &done)
    }

    fn store_queue(&self) {
        // Until the ledger names them, nothing else keeps these contents from being swept.
        let _pause = self.store.pause_cleanup();
        let PackQueue { progress, work, finished } = &self.pack_queue;
        loop {
            let mut at_hand = work.lock();
            let Some((path, file, metadata)) = at_hand.queue.pop_front() else {
                at_hand.is_running = false;
                progress.reset();
                break;
            };
            drop(at_hand);
            match self.store_open_file(&file, &metadata) {
                Some(found) => {
                    _ = work.lock().files.entry(path).and_modify(|it| it.1 = Some(found))
                }
                None => _ = work.lock().files.remove(&path),
            }
            finished.notify_all();
        }
        let mut state = self.lock();
        if !state.is_retired && self.collect_stored_packs(&mut state, |_| false).is_ok() {
            self.publish(&state, Default::default());
        }
        self.notify();
    }

    /// Nothing on a failure, which leaves it waiting.
    fn store_open_file(&self, file: &File, metadata: &Metadata) -> Option<Found> {
        let (writer, progress) = (self.store.content_writer(), &self.pack_queue.progress);
        let goes_on = |bytes| {
            self.count_stored(progress, bytes);
            !progress.skips_extras.load(Relaxed)
        };
        let (entry, stamp) = match capture::read(file, metadata, None, Some(&writer), &goes_on) {
            Ok(Ok((stored, _))) => {
                writer.finish().ok()?;
                (Entry::File(stored), Some(capture::stamp(metadata)))
            }
            Err(Error::Cancelled) => {
                (skipped_file(UncapturedReason::OverBudget, metadata), capture::identity(metadata))
            }
            _ => return None,
        };
        Some(Found { entry, stamp, times: None })
    }
}

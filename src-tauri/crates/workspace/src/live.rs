//! The live view: the disk folded into a copy of pending, by the same function as a snapshot. It stores nothing.

use std::collections::BTreeSet;
use std::sync::Arc;
use std::time::{Duration, Instant};

use belay_review::{Entry, Pending, RelPath, Texts};

use crate::contents::{Contents, made_baselines};
use crate::scan::Scan;
use crate::{Error, Progress, Result, ScanMode, State, Workspace, os};

/// Long enough for an editor's write, rename and chmod to count as one save.
const DEBOUNCE: Duration = Duration::from_millis(15);
/// While files keep changing, the view rests this many times as long as it worked, and so takes a quarter of a core.
const REST_FACTOR: u32 = 3;
const LONGEST_REST: Duration = Duration::from_secs(2);
/// How often a folder that cannot be watched is scanned, at most.
const POLL: Duration = Duration::from_secs(2);
/// Once a file is deleted, a rename may tie it to any other, which the cache would miss. So up to this many changes are
/// all folded again. More would hold up the view, and the next snapshot is exact anyway.
const MAX_FOLDED_WITHOUT_CACHE: usize = 64;

impl Workspace {
    /// Brings the view up to date. A full scan also gives a watcher that has failed another try.
    pub fn refresh(&self, mode: ScanMode) -> Result<()> {
        let mut state = self.lock();
        if (mode == ScanMode::Full || state.failure.is_some()) && self.watcher.failure().is_some() {
            self.watcher.restart();
        }
        if mode == ScanMode::Full {
            // A file's origins can depend on others that changed after it was folded.
            state.live.clear();
        }
        self.with_scan_scope(&mut state, mode, |state, scope| {
            // What happened while the engine was away, or by a git command, must not pass for later work.
            let has_git = scope.iter().any(|path| path.is_root() || path.is_in_git());
            let is_due = !state.interrupted.is_empty()
                || self.is_budget_new(state)
                || (has_git && state.have_refs_moved());
            state.is_low_on_disk = state.is_low_on_disk && !self.store.has_room();
            if is_due && !state.is_low_on_disk {
                self.store_snapshot(state, scope)
            } else {
                self.fold_live(state, scope)
            }
        })
    }

    pub(crate) fn follow_watcher(self: &Arc<Self>) {
        let (workspace, queue) = (Arc::downgrade(self), self.watcher.queue.clone());
        std::thread::spawn(move || {
            let (mut worked, mut must_poll) = (Duration::ZERO, false);
            while queue.wait(POLL.max(worked * 10), must_poll) {
                std::thread::sleep(DEBOUNCE);
                let Some(workspace) = workspace.upgrade() else { return };
                // Time spent waiting for a snapshot is not this thread's work.
                drop(workspace.state.lock());
                let started = Instant::now();
                let outcome = workspace.refresh(ScanMode::Incremental);
                if let Err(Error::Folder { cause, .. }) = &outcome {
                    // Nothing announces a folder's return, so it is polled for.
                    queue.fail(cause.to_string());
                }
                worked = started.elapsed();
                // Nor does anything announce that a disk has room again.
                must_poll = workspace.view().notice.is_some() && {
                    let state = workspace.state.lock();
                    state.is_low_on_disk || state.failure.is_some()
                };
                drop(workspace);
                if worked > DEBOUNCE * 4 {
                    os::release_memory();
                }
                // A rollback that fails raises events of its own, which would set it going again at once.
                let is_stuck = matches!(outcome, Err(Error::HalfDone { .. }));
                let rest = (worked * REST_FACTOR).min(LONGEST_REST);
                std::thread::sleep(if is_stuck { POLL } else { rest });
            }
        });
    }

    /// For when the live view was folded with other origins, or into an older ledger.
    pub(crate) fn invalidate_live_view(&self, state: &mut State) {
        state.live.clear();
        self.watcher.queue.mark(state.seen.found.keys().cloned());
    }

    fn fold_live(&self, state: &mut State, scope: BTreeSet<RelPath>) -> Result<()> {
        let Scan { walked, findings, fresh, .. } =
            self.scan(state, scope, None, &Progress::default())?;
        let is_new_change = |(path, entry): (&RelPath, &Entry)| {
            state.seen.found.get(path).is_none_or(|seen| seen.entry != *entry)
                && !state.ignored.contains(path)
                && path.git_folder().is_none()
        };
        if state.changed(&findings.found).iter().any(is_new_change) {
            *self.last_change.lock() = Instant::now();
        }
        state.seen.found.retain(|path, _| !walked.covers(path));
        state.seen.found.extend(findings.found);
        state.seen.renamed_uncaptured.extend(findings.renamed_uncaptured);
        state.seen.logs.extend(findings.logs);

        let changed = state.changed(&state.seen.found);
        let contents = Contents { fresh, ..Contents::stored(self) }.with_unstored(changed.iter());
        let texts = Texts::new(&contents);
        let (mut live, mut live_step) = (Pending::new(), Vec::new());
        let attribution = state.attribute(&state.seen, None, &BTreeSet::new(), &texts);
        let pending = state.ledger.pending().values().map(|it| &it.disk);
        let skips_cache = changed.len() <= MAX_FOLDED_WITHOUT_CACHE
            && changed.values().chain(pending).any(|it| !it.exists());
        let cache = Some(&state.live).filter(|_| !skips_cache);
        for authored in &attribution.by_author {
            let folded = attribution.fold(authored, state, &Default::default(), cache, &texts)?;
            let both = folded.accepted.iter().chain(&folded.transitions);
            live.extend(both.map(|transition| (transition.path.clone(), transition.after.clone())));
            live_step.extend(folded.transitions);
        }
        (state.live, state.live_step) = (live, live_step);
        state.live_texts.extend(made_baselines(&state.live, &texts));
        let baselines: BTreeSet<_> =
            state.live.values().filter_map(|state| state.base.content()).collect();
        state.live_texts.retain(|id, _| baselines.contains(id));
        Ok(())
    }
}

impl State {
    /// Everything on disk as the live view knows it, in no order.
    pub(crate) fn entries(&self) -> impl Iterator<Item = (&RelPath, &Entry)> {
        let stored =
            self.ledger.disk().iter().filter(|(path, _)| !self.seen.found.contains_key(path));
        stored
            .chain(self.seen.found.iter().map(|(path, found)| (path, &found.entry)))
            .filter(|(_, entry)| entry.exists())
    }
}

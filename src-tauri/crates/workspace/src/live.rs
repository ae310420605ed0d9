//! The live view: the disk folded into a copy of pending, by the same function as a snapshot. It stores nothing.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::{Arc, OnceLock};
use std::time::{Duration, Instant};

use belay_review::{Change, Entry, Pending, RelPath, Texts, list};

use crate::contents::{Bytes, Contents, made_baselines};
use crate::git_history::GitLoss;
use crate::scan::Scan;
use crate::{Error, Look, Progress, Result, State, Workspace, os};

/// Long enough for an editor's write, rename and chmod to count as one save.
const SETTLE: Duration = Duration::from_millis(15);
/// While files keep changing, the view rests this many times as long as it worked.
const REST_FACTOR: u32 = 3;
const LONGEST_REST: Duration = Duration::from_secs(2);
/// How often a folder that cannot be watched is scanned, at most.
const POLL: Duration = Duration::from_secs(2);
/// An event that names more paths than this says "anywhere" instead.
const MAX_NAMED_PATHS: usize = 200;

#[derive(Default)]
pub struct View {
    pub pending: Pending,
    /// The pending paths that git would ignore.
    pub ignored: BTreeSet<RelPath>,
    /// The pending paths that have been committed as they are, and whether by an agent.
    pub committed: BTreeMap<RelPath, bool>,
    pub protected: u32,
    pub unprotected: u32,
    pub branch: Option<String>,
    pub notice: Option<String>,
    /// Whether the folder is gone from its place.
    pub is_missing: bool,
    pub git_losses: Vec<GitLoss>,
    pub(crate) texts: Bytes,
    changes: OnceLock<Vec<Change>>,
}

impl View {
    pub(crate) fn of_past(pending: Pending, texts: &Texts) -> Self {
        Self { texts: made_baselines(&pending, texts), pending, ..Self::default() }
    }

    pub fn changes(&self) -> &[Change] {
        self.changes.get_or_init(|| list(&self.pending))
    }
}

/// With more changes than this, the live view reads only the files that have changed again.
const MAX_REFOLDED: usize = 64;

impl Workspace {
    /// Brings the view up to date. Looking everywhere also gives a watcher that has failed another try.
    pub fn refresh(&self, look: Look) -> Result<()> {
        let mut state = self.lock();
        if (look == Look::Everywhere || state.failure.is_some()) && self.watcher.failure().is_some()
        {
            self.watcher.restart();
        }
        if look == Look::Everywhere {
            // A file's origins can depend on others that changed after it was folded.
            state.live.clear();
        }
        self.looking(&mut state, look, |state, scope| {
            // What happened while the engine was away, or by a git command, must not pass for later work.
            let has_git = scope.iter().any(|path| path.is_root() || path.is_in_git());
            let is_due = !state.cut_off.is_empty()
                || self.is_budget_new(state)
                || (has_git && state.have_refs_moved());
            state.is_cramped = state.is_cramped && !self.store.has_room();
            if is_due && !state.is_cramped {
                self.store_step(state, scope)
            } else {
                self.fold_live(state, scope)
            }
        })
    }

    pub(crate) fn follow_watcher(self: &Arc<Self>) {
        let (workspace, signal) = (Arc::downgrade(self), self.watcher.signal.clone());
        std::thread::spawn(move || {
            let (mut worked, mut is_ailing) = (Duration::ZERO, false);
            while signal.wait(POLL.max(worked * 10), is_ailing) {
                std::thread::sleep(SETTLE);
                let Some(workspace) = workspace.upgrade() else { return };
                // Time spent waiting for a snapshot is not this thread's work.
                drop(workspace.state.lock());
                let started = Instant::now();
                let outcome = workspace.refresh(Look::Watched);
                if let Err(Error::Folder { cause, .. }) = &outcome {
                    // Nothing announces a folder's return, so it is polled for.
                    signal.fail(cause.to_string());
                }
                worked = started.elapsed();
                // Nor does anything announce that a disk has room again.
                is_ailing = workspace.view().notice.is_some() && {
                    let state = workspace.state.lock();
                    state.is_cramped || state.failure.is_some()
                };
                drop(workspace);
                if worked > SETTLE * 4 {
                    os::release_memory();
                }
                // A rollback that fails raises events of its own, which would set it going again at once.
                let is_stuck = matches!(outcome, Err(Error::HalfDone { .. }));
                std::thread::sleep(if is_stuck {
                    POLL
                } else {
                    (worked * REST_FACTOR).min(LONGEST_REST)
                });
            }
        });
    }

    fn fold_live(&self, state: &mut State, scope: BTreeSet<RelPath>) -> Result<()> {
        let Scan { walked, findings, fresh, .. } =
            self.scan(state, scope, None, &Progress::default())?;
        let is_news = |(path, entry): (&RelPath, &Entry)| {
            state.seen.found.get(path).is_none_or(|seen| seen.entry != *entry)
                && !state.ignored.contains(path)
                && path.git_folder().is_none()
        };
        if state.changed(&findings.found).iter().any(is_news) {
            *self.last_change.lock() = Instant::now();
        }
        state.seen.found.retain(|path, _| !walked.covers(path));
        state.seen.found.extend(findings.found);
        state.seen.surfaced.extend(findings.surfaced);
        state.seen.logs.extend(findings.logs);

        let changed = state.changed(&state.seen.found);
        let contents = Contents { fresh, ..Contents::stored(self) }.with_unstored(changed.iter());
        let texts = Texts::new(&contents);
        let (mut live, mut live_step) = (Pending::new(), Vec::new());
        let divided = state.divide(&state.seen, None, &BTreeSet::new(), &texts);
        // A rename ties files together, so an earlier look at one of them may no longer hold.
        let pending = state.ledger.pending().values().map(|it| &it.disk);
        let is_refolded =
            changed.len() <= MAX_REFOLDED && changed.values().chain(pending).any(|it| !it.exists());
        let earlier = Some(&state.live).filter(|_| !is_refolded);
        for share in &divided.shares {
            let folded = divided.fold(share, state, &Default::default(), earlier, &texts)?;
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

    /// Replaces the view, and tells the listener what differs, along with the `touched` paths.
    pub(crate) fn publish(&self, state: &State, mut touched: BTreeSet<RelPath>) {
        let view = Arc::new(self.make_view(state));
        let old = std::mem::replace(&mut *self.view.lock(), view.clone());
        touched.retain(|path| !path.is_git_internal());
        for (one, other) in [(&old, &view), (&view, &old)] {
            let differing =
                one.pending.iter().filter(|(path, state)| other.pending.get(path) != Some(state));
            touched.extend(differing.map(|(path, _)| path.clone()));
        }
        if !touched.is_empty()
            || (&old.notice, &old.git_losses, &old.branch, &old.committed, old.protected)
                != (&view.notice, &view.git_losses, &view.branch, &view.committed, view.protected)
        {
            let is_named =
                touched.len() <= MAX_NAMED_PATHS && !touched.contains(&RelPath::default());
            (self.listener)(self.id, is_named.then(|| touched.into_iter().collect()));
        }
    }

    pub(crate) fn make_view(&self, state: &State) -> View {
        let mut pending = state.ledger.pending().clone();
        pending.extend(state.live.iter().map(|(path, state)| (path.clone(), state.clone())));
        pending.retain(|_, state| !state.hunks.is_empty());

        let mut census = state.ledger.census();
        for (path, found) in &state.seen.found {
            census.replace(path, state.ledger.disk().get(path), &found.entry);
        }
        let failure = state.failure.as_ref().map(|failure| format!("{failure}."));
        let unwatched = self.watcher.failure().map(|reason| format!("Belay cannot watch this folder: {reason}. Changes show with a delay, or on Refresh."));
        let cramped = state.is_cramped.then(|| "The disk that holds Belay's store is full. Large changes are not being saved, and no new turn can start. Free some space.".into());
        let committed = state.notes.committed.iter().filter(|(path, committed)| {
            pending.get(path).is_some_and(|state| state.disk.content() == committed.content)
        });
        View {
            committed: committed
                .map(|(path, committed)| (path.clone(), committed.by_agent))
                .collect(),
            texts: state.live_texts.clone(),
            ignored: state
                .ignored
                .iter()
                .filter(|path| pending.contains_key(path) && !path.is_in_git())
                .cloned()
                .collect(),
            pending,
            protected: census.protected,
            unprotected: census.uncaptured,
            branch: state.branch(),
            is_missing: state.failure.is_some() && !self.root.exists(),
            git_losses: state.git_losses.iter().filter(|loss| !loss.is_reverted).cloned().collect(),
            notice: [
                failure,
                state.notes.recovery.clone(),
                self.store.lost_writes(),
                cramped,
                unwatched,
            ]
            .into_iter()
            .flatten()
            .reduce(|all, notice| format!("{all} {notice}")),
            changes: OnceLock::new(),
        }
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

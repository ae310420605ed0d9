//! What readers see of a workspace, without taking its lock.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::{Arc, OnceLock};

use belay_review::{Change, Pending, RelPath, Texts, list};

use crate::contents::{Bytes, made_baselines};
use crate::{GitLoss, State, Workspace};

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
    pub(crate) fn of_history(pending: Pending, texts: &Texts) -> Self {
        Self { texts: made_baselines(&pending, texts), pending, ..Self::default() }
    }

    /// The same view, of other changes.
    pub(crate) fn narrowed(&self, pending: Pending) -> Self {
        let (ignored, committed) = (self.ignored.clone(), self.committed.clone());
        Self { pending, ignored, committed, texts: self.texts.clone(), ..Self::default() }
    }

    pub fn changes(&self) -> &[Change] {
        self.changes.get_or_init(|| list(&self.pending))
    }
}

impl Workspace {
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

        let mut counts = state.ledger.counts();
        for (path, found) in &state.seen.found {
            counts.replace(path, state.ledger.disk().get(path), &found.entry);
        }
        let failure = state.failure.as_ref().map(|failure| format!("{failure}."));
        let unwatched = self.watcher.failure().map(|reason| format!("Belay cannot watch this folder: {reason}. Changes show with a delay, or on Refresh."));
        let low_on_disk = state.is_low_on_disk.then(|| "The disk that holds Belay's store is full. Large changes are not being saved, and no new turn can start. Free some space.".into());
        let committed = state.notes.committed.iter().filter(|(path, committed)| {
            pending.get(path).is_some_and(|state| state.disk.content() == committed.content)
        });
        let is_listed = |path: &&RelPath| pending.contains_key(*path) && !path.is_in_git();
        let (recovery, lost) = (state.notes.recovery.clone(), self.store.lost_writes());
        let notices = [failure, recovery, lost, low_on_disk, unwatched].into_iter().flatten();
        View {
            committed: committed
                .map(|(path, committed)| (path.clone(), committed.by_agent))
                .collect(),
            texts: state.live_texts.clone(),
            ignored: state.ignored.iter().filter(is_listed).cloned().collect(),
            pending,
            protected: counts.protected,
            unprotected: counts.uncaptured,
            branch: state.branch(),
            is_missing: state.failure.is_some() && !self.root.exists(),
            git_losses: state.git_losses.iter().filter(|loss| !loss.is_reverted).cloned().collect(),
            notice: notices.reduce(|all, notice| format!("{all} {notice}")),
            changes: OnceLock::new(),
        }
    }
}

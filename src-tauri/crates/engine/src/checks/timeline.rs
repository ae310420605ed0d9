//! Tells which moments of a session had exactly the same files.
//!
//! The digest of the files at a moment is the sum of their versions, counted from the session's start. So each step
//! costs only what it changed, and files that come back by any route give the same digest again.

use std::collections::{BTreeMap, HashSet};
use std::sync::{Arc, Weak};

use belay_ids::{StepId, WorkspaceId};
use belay_review::{ContentId, Entry, FileState, RelPath, Transition, UncapturedReason};
use belay_store::{Expiry, SessionRow, StepRow, Store};
use belay_workspace::View;

use crate::failure::Result;

/// A hash of a path and of what is there.
pub type Version = u128;
pub type Digest = u128;

/// Of all that no check depends on: folders as such, dependencies and caches, and git's own files.
pub const NOTHING: Version = 0;

pub fn version(path: &RelPath, entry: &Entry) -> Version {
    let content = match entry {
        _ if path.is_in_git() => return NOTHING,
        Entry::File(file) => [&b"f"[..], &file.content.0, &file.mode.to_le_bytes()].concat(),
        Entry::Link(target) => [&b"l"[..], target].concat(),
        Entry::Uncaptured(it)
            if !matches!(it.reason, UncapturedReason::Rebuildable | UncapturedReason::Special) =>
        {
            [&b"u"[..], &it.size.to_le_bytes(), &it.modified.to_le_bytes()].concat()
        }
        _ => return NOTHING,
    };
    hash(&[path.as_bytes(), b"\0", &content].concat())
}

fn hash(bytes: &[u8]) -> Version {
    ContentId::of(bytes).0.first_chunk().copied().map_or(NOTHING, Version::from_le_bytes)
}

/// A path's version before and after.
pub type VersionChange = [Version; 2];

pub fn version_change(Transition { path, before, after }: &Transition) -> VersionChange {
    [version(path, &before.disk), version(path, &after.disk)]
}

pub struct Timeline {
    pub workspace: WorkspaceId,
    pub latest: StepId,
    /// The steps that changed a file, oldest first.
    steps: Vec<Step>,
    /// The baseline's and the disk's version of each path where they differ, as of the latest step.
    pending: BTreeMap<RelPath, VersionChange>,
    /// What checks have written themselves. These count as nothing.
    by_products: HashSet<Version>,
    /// The digest for the view that was last asked about.
    live: Option<(Weak<View>, Digest)>,
}

struct Step {
    id: StepId,
    moves: Vec<VersionChange>,
    digest: Digest,
}

impl Timeline {
    /// It has to catch up before use.
    pub fn load(store: &Store, session: &SessionRow) -> Result<Self> {
        let mut timeline = Self {
            workspace: session.workspace,
            latest: session.created_after,
            steps: Vec::new(),
            pending: BTreeMap::new(),
            by_products: store.check_by_products(session.workspace)?.into_iter().collect(),
            live: None,
        };
        for row in store.steps(session.workspace, session.created_after)? {
            timeline.add_step(&row, &store.entry_changes(row.id)?);
        }
        for (path, state, _) in store.files(session.workspace)? {
            timeline.note_state(path, &state);
        }
        Ok(timeline)
    }

    pub fn catch_up(&mut self, store: &Store) -> Result<()> {
        for row in store.steps(self.workspace, self.latest)? {
            let transitions = store.entry_changes(row.id)?;
            self.add_step(&row, &transitions);
            for Transition { path, after, .. } in transitions {
                self.note_state(path, &after);
            }
        }
        Ok(())
    }

    fn add_step(&mut self, row: &StepRow, transitions: &[Transition]) {
        let mut moves: Vec<_> = transitions.iter().map(version_change).collect();
        moves.retain(|[before, after]| before != after);
        if has_lost_its_edits(row) {
            moves.push([NOTHING, hash(&row.id.0.to_le_bytes())]);
        }
        if !moves.is_empty() {
            self.push(row.id, moves);
        }
        (self.latest, self.live) = (row.id, None);
    }

    fn note_state(&mut self, path: RelPath, state: &FileState) {
        if state.base == state.disk {
            self.pending.remove(&path);
        } else {
            let sides = [&state.base, &state.disk].map(|entry| version(&path, entry));
            self.pending.insert(path, sides);
        }
    }

    fn push(&mut self, id: StepId, moves: Vec<VersionChange>) {
        let digest = self.moved(self.digest_after(id), moves.iter().copied());
        self.steps.push(Step { id, moves, digest });
    }

    fn moved(&self, start: Digest, moves: impl Iterator<Item = VersionChange>) -> Digest {
        moves.fold(start, |digest, [before, after]| {
            digest.wrapping_sub(self.weight(before)).wrapping_add(self.weight(after))
        })
    }

    pub fn weight(&self, version: Version) -> Version {
        if self.by_products.contains(&version) { NOTHING } else { version }
    }

    pub fn add_by_products(&mut self, versions: &[Version]) {
        self.by_products.extend(versions);
        self.live = None;
        for Step { id, moves, .. } in std::mem::take(&mut self.steps) {
            self.push(id, moves);
        }
    }

    pub fn digest_after(&self, step: StepId) -> Digest {
        let until = self.steps.partition_point(|it| it.id <= step);
        self.steps[..until].last().map_or(0, |it| it.digest)
    }

    /// With what the watcher has seen since the latest step.
    pub fn digest_now(&mut self, view: &Arc<View>) -> Digest {
        let this_view = Arc::downgrade(view);
        if let Some((_, digest)) = self.live.as_ref().filter(|(it, _)| it.ptr_eq(&this_view)) {
            return *digest;
        }
        let moves = self.live_changes(view).map(|(_, moved)| moved);
        let digest = self.moved(self.digest_after(self.latest), moves);
        self.live = Some((this_view, digest));
        digest
    }

    /// The paths that have changed since the latest step.
    pub fn live_changes<'a>(
        &'a self,
        view: &'a View,
    ) -> impl Iterator<Item = (&'a RelPath, VersionChange)> {
        let shown = view.pending.iter().map(|(path, state)| {
            let stored = self.pending.get(path).map(|[_, disk]| *disk);
            let stored = stored.unwrap_or_else(|| version(path, &state.base));
            (path, [stored, version(path, &state.disk)])
        });
        let gone_back = self.pending.iter().filter(|(path, _)| !view.pending.contains_key(*path));
        let gone_back = gone_back.map(|(path, [base, disk])| (path, [*disk, *base]));
        shown.chain(gone_back).filter(|(_, [before, after])| before != after)
    }
}

/// Nothing before such a step can be shown to equal anything after it.
fn has_lost_its_edits(step: &StepRow) -> bool {
    step.expiry == Expiry::Forgotten && step.may_have_written()
}

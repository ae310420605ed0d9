use std::collections::BTreeMap;
use std::sync::Arc;

use crate::{Entry, FileState, Hunk, RelPath, Side};

/// The paths that differ from their baseline.
pub type Pending = BTreeMap<RelPath, Arc<FileState>>;

/// A workspace as of its latest snapshot.
#[derive(Debug, Clone, Default, PartialEq)]
pub struct Ledger {
    disk: BTreeMap<RelPath, Entry>,
    pending: Pending,
    counts: FileCounts,
}

/// How many paths on the disk are of each kind, not counting git's own.
#[derive(Debug, Clone, Copy, Default, PartialEq)]
pub struct FileCounts {
    /// Files and links.
    pub protected: u32,
    pub uncaptured: u32,
}

impl FileCounts {
    pub fn replace(&mut self, path: &RelPath, old: Option<&Entry>, new: &Entry) {
        if path.git_folder().is_some() {
            return;
        }
        let is_protected = |entry: &Entry| matches!(entry, Entry::File(_) | Entry::Link(_));
        self.protected += u32::from(is_protected(new));
        self.protected -= u32::from(old.is_some_and(is_protected));
        self.uncaptured += u32::from(new.uncaptured().is_some());
        self.uncaptured -= u32::from(old.and_then(Entry::uncaptured).is_some());
    }
}

#[derive(Debug, Clone, PartialEq)]
pub struct Transition {
    pub path: RelPath,
    pub before: Arc<FileState>,
    pub after: Arc<FileState>,
}

impl Transition {
    /// Whether it changes that side.
    pub fn moves(&self, side: Side) -> bool {
        self.before.side(side) != self.after.side(side)
    }

    /// In a snapshot, whether somebody changed the disk. A path that went straight into the baseline is no edit.
    pub fn is_edit(&self) -> bool {
        self.moves(Side::Disk) && !self.moves(Side::Base)
    }

    pub fn reversed(&self) -> Self {
        Self { path: self.path.clone(), before: self.after.clone(), after: self.before.clone() }
    }

    /// The content that is new at this path. Its [`Self::departure`] is then forgotten, or it would get its old origins
    /// again after being accepted.
    pub fn arrival(&self) -> Option<crate::ContentId> {
        self.after.disk.content().filter(|&content| self.before.disk.content() != Some(content))
    }

    /// The content that leaves this path, if it holds a session's pending work. Should it come back, as after a stash,
    /// it gets its origins back.
    pub fn departure(&self) -> Option<crate::ContentId> {
        let file = self.before.disk.file().filter(|file| file.size > 0)?;
        let leaves = self.after.disk.content() != Some(file.content);
        (leaves && self.before.hunks.iter().any(|hunk| !hunk.is_outside())).then_some(file.content)
    }
}

impl Ledger {
    pub fn disk(&self) -> &BTreeMap<RelPath, Entry> {
        &self.disk
    }

    pub fn pending(&self) -> &Pending {
        &self.pending
    }

    pub fn counts(&self) -> FileCounts {
        self.counts
    }

    /// What the disk has there.
    pub fn entry(&self, path: &RelPath) -> &Entry {
        self.disk.get(path).unwrap_or(&Entry::Absent)
    }

    pub fn state(&self, path: &RelPath) -> Arc<FileState> {
        let clean = || Arc::new(FileState::clean(self.entry(path).clone()));
        self.pending.get(path).cloned().unwrap_or_else(clean)
    }

    pub fn set(&mut self, path: RelPath, state: Arc<FileState>) {
        let old = if state.disk.exists() {
            self.disk.insert(path.clone(), state.disk.clone())
        } else {
            self.disk.remove(&path)
        };
        self.counts.replace(&path, old.as_ref(), &state.disk);
        if state.hunks.is_empty() {
            self.pending.remove(&path);
        } else {
            self.pending.insert(path, state);
        }
    }

    pub fn apply(&mut self, transitions: &[Transition]) {
        for transition in transitions {
            self.set(transition.path.clone(), transition.after.clone());
        }
    }
}

/// Each path must come once. A map that is built in one go takes half the memory of one that has grown.
impl FromIterator<(RelPath, FileState)> for Ledger {
    fn from_iter<States: IntoIterator<Item = (RelPath, FileState)>>(states: States) -> Self {
        let (mut pending, mut counts) = (Pending::new(), FileCounts::default());
        let on_disk = |(path, state): (RelPath, FileState)| {
            let entry = state.disk.clone();
            counts.replace(&path, None, &entry);
            if !state.hunks.is_empty() {
                pending.insert(path.clone(), state.into());
            }
            entry.exists().then_some((path, entry))
        };
        Self { disk: states.into_iter().filter_map(on_disk).collect(), pending, counts }
    }
}

/// A ledger with planned changes laid over it.
#[derive(Clone)]
pub(crate) struct Draft<'a> {
    pub ledger: &'a Ledger,
    pub changed: Pending,
}

impl<'a> Draft<'a> {
    pub fn new(ledger: &'a Ledger) -> Self {
        Self { ledger, changed: Pending::new() }
    }

    pub fn state(&self, path: &RelPath) -> Arc<FileState> {
        self.changed.get(path).cloned().unwrap_or_else(|| self.ledger.state(path))
    }

    pub fn set(&mut self, path: &RelPath, state: impl Into<Arc<FileState>>) {
        self.changed.insert(path.clone(), state.into());
    }

    /// Changes each of a path's hunks, also those across a rename.
    pub fn edit_hunks(&mut self, path: &RelPath, change: impl Fn(&mut Hunk)) {
        self.set(path, self.state(path).map_hunks(change));
    }

    pub fn pending_state(&self, path: &RelPath) -> Option<&Arc<FileState>> {
        self.changed.get(path).or(self.ledger.pending.get(path)).filter(|it| !it.hunks.is_empty())
    }

    /// Sorted by path.
    pub fn pending(&self) -> impl Iterator<Item = (&RelPath, &Arc<FileState>)> {
        let kept = self.ledger.pending.iter().filter(|(path, _)| !self.changed.contains_key(path));
        let mut all: Vec<_> =
            kept.chain(self.changed.iter().filter(|(_, it)| !it.hunks.is_empty())).collect();
        all.sort_by_key(|(path, _)| *path);
        all.into_iter()
    }

    /// The paths below `folder` that either side may have, some of them more than once.
    pub fn paths_below(&self, folder: &RelPath) -> impl Iterator<Item = &RelPath> {
        let pending = folder.below(&self.ledger.pending).chain(folder.below(&self.changed));
        let known = folder.below(&self.ledger.disk).map(|(path, _)| path);
        pending.map(|(path, _)| path).chain(known)
    }

    pub fn has_children(&self, folder: &RelPath, side: Side) -> bool {
        self.paths_below(folder).any(|path| self.state(path).side(side).exists())
    }

    /// What has changed since `earlier`, a draft that this one grew from.
    pub fn since(&self, earlier: &Self) -> Vec<Transition> {
        let transition = |(path, after): (&RelPath, &Arc<FileState>)| Transition {
            path: path.clone(),
            before: earlier.state(path),
            after: after.clone(),
        };
        self.changed.iter().map(transition).filter(|it| it.before != it.after).collect()
    }

    pub fn transitions(&self) -> Vec<Transition> {
        self.since(&Self::new(self.ledger))
    }
}

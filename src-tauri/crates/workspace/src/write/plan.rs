//! What the disk needs for some transitions, in order. It follows from them alone, so a rollback finds the same.

use std::collections::{BTreeMap, BTreeSet};

use belay_review::{Entry, Permissions, RelPath, Side, Transition};

use crate::folder::OPEN_FOLDER_MODE;

#[derive(Clone)]
pub(super) struct Change {
    pub path: RelPath,
    /// The path before any move.
    pub origin: RelPath,
    pub from: Entry,
    pub to: Entry,
}

#[derive(Default)]
pub(super) struct Plan {
    /// Each changes one name. A folder only ever comes from nothing, goes to nothing, or is moved.
    pub swaps: Vec<Change>,
    /// Which of the swaps rename their origin to their path.
    pub moves: std::ops::Range<usize>,
    /// Files whose permissions alone change.
    pub in_place: Vec<Change>,
    /// Folders that come, go, get other permissions, or have to be opened up. Each is after those above it.
    pub folders: Vec<Change>,
    /// A path that would need a copy that Belay does not have.
    pub impossible: Option<RelPath>,
    /// The paths that have a transition of their own, so that they do not go with a database as its logs.
    pub separate: BTreeSet<RelPath>,
}

impl Change {
    /// The permissions on both sides, or twice those of the one side that is a folder.
    pub fn folder_permissions(&self) -> Option<[Permissions; 2]> {
        let of = |entry: &Entry| entry.permissions().filter(|_| entry.is_folder());
        let (from, to) = (of(&self.from), of(&self.to));
        Some([from.or(to)?, to.or(from)?])
    }

    /// The path as the transitions know it: where it is now, if it is anywhere.
    pub fn known_path(&self) -> &RelPath {
        if self.from.exists() { &self.origin } else { &self.path }
    }
}

/// Whether it is a folder whose mode keeps its owner from filling it.
pub(super) fn is_closed(entry: &Entry) -> bool {
    matches!(entry, Entry::Folder { mode, .. } if mode & OPEN_FOLDER_MODE != OPEN_FOLDER_MODE)
}

impl Plan {
    pub fn new(transitions: &[Transition]) -> Self {
        let moves = BTreeMap::from_iter(belay_review::disk_renames(transitions));
        let sources = moves.iter().map(|(from, to)| (to.clone(), from.clone())).collect();
        let mut changes = BTreeMap::new();
        let mut plan = Self::default();
        for it in transitions.iter().filter(|it| it.moves(Side::Disk)) {
            let path = follow(&moves, &it.path);
            let change = changes.entry(path.clone()).or_insert_with(|| Change {
                origin: follow(&sources, &path),
                path,
                from: Entry::Absent,
                to: Entry::Absent,
            });
            if it.path == change.origin {
                change.from = it.before.disk.clone();
            }
            if it.path == change.path {
                change.to = it.after.disk.clone();
            }
            if it.before.disk.exists() && crate::sqlite::database_name(it.path.name()).is_some() {
                plan.separate.insert(it.path.clone());
            }
        }

        let above_targets: BTreeSet<_> = moves.values().flat_map(RelPath::ancestors).collect();
        let [mut parents, mut renames, mut removals, mut writes] = [const { Vec::new() }; 4];
        for change in changes.into_values() {
            let Change { path, origin, from, to } = &change;
            if sources.contains_key(path) {
                renames.push(Change { to: from.clone(), ..change.clone() });
            }
            if from.uncaptured().is_some() || to.uncaptured().is_some() {
                let is_carried = path != origin
                    && from.uncaptured().is_some()
                    && (to.uncaptured().is_some() || !to.exists());
                if !is_carried {
                    plan.impossible.get_or_insert(change.known_path().clone());
                }
                continue;
            }
            if (from.is_folder() || to.is_folder()) && (from != to || is_closed(from)) {
                plan.folders.push(change.clone());
            }
            if from == to || (from.is_folder() && to.is_folder()) {
                continue;
            }
            if from.content().is_some() && from.content() == to.content() {
                plan.in_place.push(change);
            } else if from.exists() && to.exists() && !from.is_folder() && !to.is_folder() {
                writes.push(change);
            } else {
                let removal = from.exists().then(|| Change { to: Entry::Absent, ..change.clone() });
                let write = to.exists().then(|| Change { from: Entry::Absent, ..change.clone() });
                if above_targets.contains(path) {
                    parents.extend(removal.into_iter().chain(write));
                } else {
                    removals.extend(removal);
                    writes.extend(write);
                }
            }
        }
        // New folders come first, so that the files can be written in batches.
        writes.sort_by_key(|swap| !swap.to.is_folder());
        removals.reverse();
        plan.moves = parents.len()..parents.len() + renames.len();
        plan.swaps = [parents, renames, removals, writes].into_iter().flatten().collect();
        plan
    }

    pub fn folder(&self, path: &RelPath) -> Option<&Change> {
        self.folders.binary_search_by(|it| it.path.cmp(path)).ok().map(|index| &self.folders[index])
    }
}

fn follow(moves: &BTreeMap<RelPath, RelPath>, path: &RelPath) -> RelPath {
    if moves.is_empty() {
        return path.clone();
    }
    let found = path.ancestors().chain([path.clone()]).find_map(|it| moves.get_key_value(&it));
    found.map_or_else(|| path.clone(), |(from, to)| path.moved(from, to))
}

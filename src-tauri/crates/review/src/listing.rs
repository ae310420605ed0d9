//! Pending paths as people read them: renames paired up, and folders only when empty.

use std::collections::{BTreeMap, BTreeSet, HashMap, VecDeque};
use std::sync::Arc;

use crate::{Entry, FileState, Hunk, Origins, Pending, RelPath, SessionId, Side};

/// A session, and the sessions that are open beside it.
#[derive(Debug, Clone)]
pub struct Viewer {
    pub session: SessionId,
    pub open: BTreeSet<SessionId>,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Ownership {
    Own,
    Shared,
    /// Made outside any turn, or left by a finished session.
    Outside,
    Other,
}

impl Viewer {
    pub fn ownership(&self, origins: &Origins) -> Ownership {
        let own = origins.iter().filter(|origin| origin.session() == Some(self.session)).count();
        let is_open = |session| self.open.contains(&session);
        match own {
            0 if origins.iter().filter_map(|origin| origin.session()).any(is_open) => {
                Ownership::Other
            }
            0 => Ownership::Outside,
            _ if own == origins.len() => Ownership::Own,
            _ => Ownership::Shared,
        }
    }

    pub fn has_part_in(&self, hunk: &Hunk) -> bool {
        matches!(self.ownership(&hunk.origins), Ownership::Own | Ownership::Shared)
    }
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Kind {
    Added,
    Modified,
    Deleted,
    Renamed,
}

#[derive(Debug, Clone)]
pub struct Change {
    pub path: RelPath,
    pub is_folder: bool,
    pub kind: Kind,
    pub old_path: Option<RelPath>,
    /// For a rename, the old path's baseline, the new path's disk entry, and one hunk with the origins of both.
    pub state: Arc<FileState>,
}

impl Change {
    pub fn paths(&self) -> impl Iterator<Item = &RelPath> {
        std::iter::once(&self.path).chain(&self.old_path)
    }

    pub fn label(&self) -> Vec<u8> {
        self.path.label(self.is_folder)
    }
}

/// Every session's changes, sorted by label.
pub fn list(pending: &Pending) -> Vec<Change> {
    let renames = renames(pending);
    let moved_away: BTreeSet<_> = renames.values().collect();
    let mut changes = Vec::new();
    for (path, state) in pending {
        let change = |kind, is_folder| Change {
            path: path.clone(),
            is_folder,
            kind,
            old_path: None,
            state: state.clone(),
        };
        let is_leaf = |entry: &Entry| entry.exists() && !entry.is_folder();
        if let Some(&old_path) = renames.get(path) {
            let old = &pending[old_path];
            let hunks = state
                .hunks
                .iter()
                .map(|hunk| Hunk { origins: &hunk.origins | &old.origins(), ..hunk.clone() });
            let state =
                Arc::new(FileState::new(old.base.clone(), state.disk.clone(), hunks.collect()));
            changes.push(Change {
                old_path: Some(old_path.clone()),
                state,
                ..change(Kind::Renamed, false)
            });
        } else if !moved_away.contains(&path) {
            changes.extend(
                kind(is_leaf(&state.base), is_leaf(&state.disk)).map(|kind| change(kind, false)),
            );
        }
        let stands_alone = |side| {
            let entry: &Entry = state.side(side);
            let holds = || path.below(pending).any(|(_, below)| below.side(side).exists());
            entry.is_folder() && (entry.uncaptured().is_some() || !holds())
        };
        changes.extend(
            kind(stands_alone(Side::Base), stands_alone(Side::Disk)).map(|kind| change(kind, true)),
        );
    }
    changes.sort_by_cached_key(Change::label);
    changes
}

fn kind(was: bool, is: bool) -> Option<Kind> {
    match (was, is) {
        (true, true) => Some(Kind::Modified),
        (true, false) => Some(Kind::Deleted),
        (false, true) => Some(Kind::Added),
        (false, false) => None,
    }
}

/// New path to old, for files with identical bytes and a common origin. Those that kept their name pair up first.
fn renames(pending: &Pending) -> BTreeMap<&RelPath, &RelPath> {
    let only_on = |side: Side| {
        pending.iter().filter_map(move |(path, state)| {
            let other = state.side(side.other());
            let is_gone = !other.exists() || matches!(other, Entry::Folder { .. });
            Some((
                path,
                state.side(side).content().filter(|_| is_gone)?,
                &state.hunks.first()?.origins,
            ))
        })
    };
    let (mut renames, mut paired) = (BTreeMap::new(), BTreeSet::new());
    for by_name in [true, false] {
        let mut deleted: HashMap<_, VecDeque<_>> = HashMap::new();
        for (path, content, origins) in only_on(Side::Base) {
            for origin in origins {
                deleted
                    .entry((content, by_name.then(|| path.name()), origin))
                    .or_default()
                    .push_back(path);
            }
        }
        if deleted.is_empty() {
            break;
        }
        for (path, content, origins) in only_on(Side::Disk) {
            for origin in origins {
                let Some(candidates) =
                    deleted.get_mut(&(content, by_name.then(|| path.name()), origin))
                else {
                    continue;
                };
                while !renames.contains_key(path)
                    && let Some(old_path) = candidates.pop_front()
                {
                    if paired.insert(old_path) {
                        renames.insert(path, old_path);
                    }
                }
            }
        }
    }
    renames
}

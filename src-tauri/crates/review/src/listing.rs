//! Pending paths as people read them: renames paired up, a repository as one, and folders only when empty.

use std::collections::{BTreeSet, HashSet};
use std::sync::Arc;

use belay_ids::SessionId;

use crate::git_folder::{GIT, pending_repositories};
use crate::hunk::origins_of;
use crate::pairing::folder_pairs;
use crate::rename::new_names;
use crate::rename_history::counts_toward_rename;
use crate::{
    Entry, FileState, Hunk, HunkId, Origin, Origins, Pending, RelPath, Side, Span, Uncaptured,
};

/// The session for which changes are listed or decided, and all the open ones.
#[derive(Debug, Clone)]
pub struct Reviewer {
    pub session: SessionId,
    pub open: BTreeSet<SessionId>,
}

/// Whose a hunk is, as one session sees it.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Ownership {
    Own,
    Shared,
    /// Made outside any turn, or left by a finished session.
    Outside,
    Other,
}

impl Reviewer {
    pub fn ownership(&self, origins: &Origins) -> Ownership {
        let own = origins.iter().filter(|origin| origin.session() == Some(self.session)).count();
        let is_open = |session| self.open.contains(&session);
        match own {
            0 if origins.iter().filter_map(|origin| origin.session()).any(is_open) => {
                Ownership::Other
            }
            0 => Ownership::Outside,
            _ if origins.iter().any(|origin| origin.is_edit()) => Ownership::Shared,
            // Git is nobody: it did what a turn or the user told it to.
            _ if own + usize::from(origins.contains(&Origin::Git)) == origins.len() => {
                Ownership::Own
            }
            _ => Ownership::Shared,
        }
    }

    /// Whether it is not for another open session to review.
    pub fn lists(&self, hunk: &Hunk) -> bool {
        self.ownership(&hunk.origins) != Ownership::Other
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
    /// For a renamed file, from the old path's baseline. For a renamed folder or a repository, one hunk for it all.
    pub state: Arc<FileState>,
    /// The pending paths that a renamed folder or a repository stands for.
    pub members: Vec<RelPath>,
}

impl Change {
    pub fn paths(&self) -> impl Iterator<Item = &RelPath> {
        std::iter::once(&self.path).chain(&self.old_path)
    }

    pub fn label(&self) -> Vec<u8> {
        self.path.label(self.is_folder)
    }

    pub fn is_repository(&self) -> bool {
        !self.members.is_empty() && self.old_path.is_none()
    }

    /// Whether it stands for lost data, and so goes first in the review.
    pub fn is_loss(&self) -> bool {
        self.state.is_loss()
            || (self.is_repository() && self.kind == Kind::Modified)
            || (self.path.name() == GIT && self.kind == Kind::Deleted)
    }

    fn new(path: &RelPath, kind: Kind, is_folder: bool, state: Arc<FileState>) -> Self {
        Self { path: path.clone(), is_folder, kind, old_path: None, state, members: Vec::new() }
    }
}

/// Every session's changes, sorted by label.
pub fn list(pending: &Pending) -> Vec<Change> {
    list_with(pending, |_| true)
}

/// A renamed folder is one change only if it `is_wanted`.
pub fn list_with(pending: &Pending, is_wanted: impl Fn(&Change) -> bool) -> Vec<Change> {
    let mut changes = renamed_folders(pending);
    changes.retain(is_wanted);
    let mut grouped: HashSet<_> =
        changes.iter().flat_map(|it| it.members.iter().cloned()).collect();
    let repositories = repositories(pending, &grouped);
    let in_repositories: HashSet<_> =
        repositories.iter().flat_map(|it| it.members.iter().cloned()).collect();
    grouped.extend(in_repositories.iter().cloned());
    changes.extend(repositories);

    // One end in a repository that is listed as a whole leaves the other by itself.
    let link = |path: &RelPath, state: &FileState| {
        let from = &state.renamed.as_ref()?.from;
        (!in_repositories.contains(path) && !in_repositories.contains(from)).then(|| from.clone())
    };
    let moved_away: HashSet<_> =
        pending.iter().filter_map(|(path, state)| link(path, state)).collect();
    for (path, state) in pending.iter().filter(|(path, _)| !moved_away.contains(path)) {
        if let Some((from, mut across)) = link(path, state).zip(state.across_rename()) {
            let is_folder = state.disk.is_folder();
            if !grouped.contains(path) {
                let change = Change::new(path, Kind::Renamed, is_folder, across.into());
                changes.push(Change { old_path: Some(from), ..change });
            } else if across.hunks.len() > 1 && !path.is_git_internal() {
                across.hunks.remove(0);
                changes.push(Change::new(path, Kind::Modified, is_folder, across.into()));
            }
        } else if !grouped.contains(path) {
            let is_leaf = |entry: &Entry| entry.exists() && !entry.is_folder();
            let stands_alone = |side| {
                let entry: &Entry = state.side(side);
                let holds = || path.below(pending).any(|(_, below)| below.side(side).exists());
                entry.is_folder()
                    && (entry.uncaptured().is_some()
                        || state.side(side.other()).is_folder()
                        || !holds())
            };
            let as_file =
                kind(is_leaf(&state.base), is_leaf(&state.disk)).map(|kind| (kind, false));
            let as_folder =
                kind(stands_alone(Side::Base), stands_alone(Side::Disk)).map(|kind| (kind, true));
            let both = as_file.into_iter().chain(as_folder);
            changes.extend(
                both.map(|(kind, is_folder)| Change::new(path, kind, is_folder, state.clone())),
            );
        }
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

fn renamed_folders(pending: &Pending) -> Vec<Change> {
    let links = new_names(pending);
    let leaves = |folder: &RelPath| {
        let is_gone =
            pending.get(folder).is_some_and(|it| it.base.is_folder() && !it.disk.exists());
        is_gone
            .then(|| folder.below(pending).filter(|(_, it)| counts_toward_rename(&it.base)).count())
    };
    let is_in_swap = |path: &RelPath| {
        path.with_ancestors().any(|it| pending.get(&it).is_some_and(|it| it.swaps_folder()))
    };
    let mut folders = folder_pairs(links.iter().map(|(from, to)| (*from, *to)), leaves);
    folders.retain(|(from, to)| !is_in_swap(from) && !is_in_swap(to));
    let change = |(from, to): (RelPath, RelPath)| {
        let (mut members, mut origins) = (Vec::new(), Origins::new());
        let is_travelling = |folder: RelPath| {
            folder.is_within(&from)
                && pending.get(&folder.moved(&from, &to)).is_some_and(|it| !it.base.exists())
        };
        for (path, old) in pending.get_key_value(&from).into_iter().chain(from.below(pending)) {
            let name = path.moved(&from, &to);
            let new = pending.get(&name).filter(|new| !new.base.exists());
            let rename = new.and_then(|new| new.renamed.as_ref()).filter(|it| it.from == *path);
            let is_unlinked =
                !links.contains_key(path) && new.is_none_or(|new| new.renamed.is_none());
            let is_same = |new: &Arc<FileState>| {
                let are_folders =
                    [&old.base, &new.disk].iter().all(|it| matches!(it, Entry::Folder { .. }));
                are_folders || (old.base == new.disk && !old.origins().is_disjoint(&new.origins()))
            };
            if path.is_git_internal() && path.git_folder().is_some_and(is_travelling) {
                members.push(path.clone());
            } else if let Some(rename) = rename {
                origins.extend(origins_of(rename.hunks.first()));
                members.extend([path.clone(), name]);
            } else if is_unlinked && new.is_some_and(is_same) {
                origins.extend(new.into_iter().chain([old]).flat_map(|state| state.origins()));
                members.extend([path.clone(), name]);
            }
        }
        let is_home = |folder: RelPath| {
            folder.is_within(&to)
                && pending.contains_key(&folder.moved(&to, &from))
                && is_travelling(folder.moved(&to, &from))
        };
        let internals =
            to.below(pending).map(|(path, _)| path).filter(|path| path.is_git_internal());
        members.extend(internals.filter(|path| path.git_folder().is_some_and(is_home)).cloned());

        let hunk = Hunk::new(HunkId::of(("rename", &from, &to, &members)), Span::Rename, origins);
        let base = pending[&from].base.clone();
        let disk = pending.get(&to).map_or(&base, |state| &state.disk).clone();
        let change =
            Change::new(&to, Kind::Renamed, true, FileState::new(base, disk, vec![hunk]).into());
        Change { old_path: Some(from), members, ..change }
    };
    folders.into_iter().map(change).collect()
}

/// The new, lost and damaged ones, other than those that are `grouped` with their folder.
fn repositories(pending: &Pending, grouped: &HashSet<RelPath>) -> Vec<Change> {
    let change = |path: RelPath| {
        let own = pending.get(&path);
        if own.is_some_and(|state| state.swaps_folder()) {
            return None;
        }
        let is_whole = own.is_some_and(|state| state.base.exists() != state.disk.exists());
        let is_member = |path: &RelPath| {
            !grouped.contains(path) && (is_whole || path.is_git_internal() || path.name() == GIT)
        };
        let all = pending.get_key_value(&path).into_iter().chain(path.below(pending));
        let all: Vec<_> = all.filter(|(path, _)| is_member(path)).collect();
        let hunks = || all.iter().flat_map(|(_, state)| &state.hunks);
        let id = HunkId::of(hunks().map(|hunk| hunk.id).collect::<Vec<_>>());
        let side = |side| {
            let lacking = all
                .iter()
                .filter(|(_, it)| !it.is_restorable())
                .find_map(|(_, it)| it.side(side).uncaptured());
            match (lacking, own) {
                (Some(it), _) => Entry::Uncaptured(Uncaptured { is_folder: true, ..*it }),
                (_, Some(own)) => own.side(side).clone(),
                _ => Entry::Folder { mode: 0o755, attributes: Default::default() },
            }
        };
        let kind = own
            .and_then(|own| kind(own.base.exists(), own.disk.exists()))
            .unwrap_or(Kind::Modified);
        let moved_in = kind == Kind::Added && hunks().any(|hunk| hunk.moved_in);
        let hunk = Hunk { moved_in, ..Hunk::new(id, Span::Whole, origins_of(hunks())) };
        let state = FileState::new(side(Side::Base), side(Side::Disk), vec![hunk]);
        let members: Vec<_> = all.iter().map(|(path, _)| (*path).clone()).collect();
        (!members.is_empty())
            .then(|| Change { members, ..Change::new(&path, kind, true, state.into()) })
    };
    pending_repositories(pending).into_keys().filter_map(change).collect()
}

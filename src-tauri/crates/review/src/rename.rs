//! Pending renames.
//!
//! The ledger is keyed by path, so a rename is a deleted file at the old name and an added one at the new, whose
//! [`Renamed`] holds the hunks between the two. A [`LogicalFile`] joins the two paths, so that it can be edited and
//! decided like any other file.

use std::collections::{BTreeMap, BTreeSet};

use crate::fold::{fused, resolve_hunks, set_side};
use crate::hunk::origins_of;
use crate::ledger::Draft;
use crate::pairing::{are_similar, line_count, match_renames};
use crate::{
    Entry, FileState, Hunk, HunkId, Ledger, Origins, Pending, RelPath, Renamed, Result, Side, Span,
    Texts,
};

#[derive(Debug, Clone, PartialEq)]
pub(crate) struct LogicalFile {
    pub base_name: RelPath,
    pub disk_name: RelPath,
    /// Without the rename.
    pub state: FileState,
    pub rename: Option<Hunk>,
}

impl FileState {
    /// As it is reviewed: for a renamed file, from the old name's baseline, with the rename as its first hunk.
    pub fn across_rename(&self) -> Option<Self> {
        let renamed = self.renamed.as_ref()?;
        Some(Self::new(renamed.base.clone(), self.disk.clone(), renamed.hunks.clone()))
    }
}

/// From each renamed file's old name to its new one.
pub(crate) fn new_names(pending: &Pending) -> BTreeMap<&RelPath, &RelPath> {
    pending.iter().filter_map(|(path, state)| Some((&state.renamed.as_ref()?.from, path))).collect()
}

impl LogicalFile {
    pub fn of(path: &RelPath, state: &FileState) -> Self {
        let Some(renamed) = &state.renamed else { return Self::ignoring_rename(path, state) };
        let (rename, edits) = renamed.hunks.split_first().unzip();
        let edits = edits.unwrap_or_default().into();
        let state = FileState::new(renamed.base.clone(), state.disk.clone(), edits);
        let (base_name, disk_name) = (renamed.from.clone(), path.clone());
        Self { base_name, disk_name, state, rename: rename.cloned() }
    }

    /// Only what is at this path, even if it is one of the two paths of a rename.
    pub fn ignoring_rename(path: &RelPath, state: &FileState) -> Self {
        let state = FileState { renamed: None, ..state.clone() };
        Self { base_name: path.clone(), disk_name: path.clone(), state, rename: None }
    }

    pub fn name(&self, side: Side) -> &RelPath {
        if side == Side::Base { &self.base_name } else { &self.disk_name }
    }

    pub fn names(&self) -> [RelPath; 2] {
        [self.base_name.clone(), self.disk_name.clone()]
    }

    pub fn name_mut(&mut self, side: Side) -> &mut RelPath {
        if side == Side::Base { &mut self.base_name } else { &mut self.disk_name }
    }

    pub fn hunks(&self) -> impl Iterator<Item = &Hunk> {
        self.rename.iter().chain(&self.state.hunks)
    }

    pub fn ids(&self) -> BTreeSet<HunkId> {
        self.hunks().map(|hunk| hunk.id).collect()
    }

    pub fn with_state(&self, state: FileState) -> Self {
        let [base_name, disk_name] = self.names();
        Self { base_name, disk_name, state, rename: self.rename.clone() }
    }

    /// Gives one side a new name, and adds `origins` to those of the rename.
    pub fn renamed(mut self, side: Side, name: RelPath, origins: &Origins) -> Self {
        *self.name_mut(side) = name;
        let origins = &origins_of(&self.rename) | origins;
        self.rename = (self.base_name != self.disk_name).then(|| self.rename_hunk(origins));
        self
    }

    /// As [`resolve_hunks`], with the rename among the hunks.
    pub fn resolved(&self, side: Side, chosen: &BTreeSet<HunkId>, texts: &Texts) -> Result<Self> {
        let mut next = self.clone();
        if self.state.hunks.iter().any(|hunk| chosen.contains(&hunk.id)) {
            next.state = resolve_hunks(&self.disk_name, &self.state, side, chosen, texts)?;
        }
        if next.rename.take_if(|hunk| chosen.contains(&hunk.id)).is_some() {
            *next.name_mut(side) = self.name(side.other()).clone();
        }
        Ok(next)
    }

    fn rename_hunk(&self, origins: Origins) -> Hunk {
        Hunk::new(HunkId::of(("rename", &self.base_name, &self.disk_name)), Span::Rename, origins)
    }

    /// The states of its one or two paths.
    fn split(self) -> Vec<(RelPath, FileState)> {
        let FileState { base, disk, .. } = &self.state;
        if self.base_name == self.disk_name || !base.exists() || !disk.exists() {
            return vec![(if disk.exists() { self.disk_name } else { self.base_name }, self.state)];
        }
        let rename = self.rename_hunk(origins_of(&self.rename));
        let hunks = Vec::from_iter([rename].into_iter().chain(self.state.hunks.iter().cloned()));
        let end = |path: &RelPath, base: &Entry, disk: &Entry| {
            let mut hunk =
                fused(HunkId::of((path, base, disk)), Span::Whole, &hunks, &Origins::new());
            hunk.moved_in &= disk.exists();
            FileState::new(base.clone(), disk.clone(), vec![hunk])
        };
        let old = end(&self.base_name, base, &Entry::Absent);
        let mut new = end(&self.disk_name, &Entry::Absent, disk);
        if base.is_leaf() && disk.is_leaf() {
            new.renamed =
                Some(Renamed { from: self.base_name.clone(), base: base.clone(), hunks }.into());
        }
        vec![(self.base_name, old), (self.disk_name, new)]
    }
}

impl Draft<'_> {
    pub fn logical_file(&self, path: &RelPath) -> LogicalFile {
        LogicalFile::of(path, &self.state(path))
    }

    /// Replaces each file by what it becomes, all at once so that they can trade names. Returns the present names of
    /// those that find their new place taken, in which case the draft is of no use.
    pub fn replace(
        &mut self,
        files: Vec<(LogicalFile, LogicalFile)>,
        texts: &Texts,
    ) -> Result<Vec<RelPath>> {
        for (old, _) in &files {
            self.set(&old.base_name, FileState::default());
            self.set(&old.disk_name, FileState::default());
        }
        let mut blocked = Vec::new();
        for (old, new) in files {
            for (path, state) in new.split() {
                if !self.add(&path, state, texts)? {
                    blocked.push(old.disk_name.clone());
                }
            }
        }
        Ok(blocked)
    }

    /// Unites `state` with what the path has. False if both have something on one side, unless that is a folder.
    fn add(&mut self, path: &RelPath, state: FileState, texts: &Texts) -> Result<bool> {
        let there = self.state(path);
        if *there == FileState::default() {
            self.set(path, state);
            return Ok(true);
        }
        let (mut united, origins) = ((*there).clone(), state.origins());
        for side in [Side::Base, Side::Disk].into_iter().filter(|&side| state.side(side).exists()) {
            match (there.side(side), state.side(side)) {
                (Entry::Absent, entry) => {
                    united = set_side(path, &united, side, entry.clone(), (&origins).into(), texts)?
                }
                (Entry::Folder { .. }, Entry::Folder { .. }) => {}
                _ => return Ok(false),
            }
        }
        if state.is_moved_in() {
            united.mark_moved_in(&BTreeSet::new());
        }
        self.set(path, united);
        Ok(true)
    }

    /// Renames the folder `from` to `to` on one side, with all that is in it. Unless it `is_whole`, only the files go
    /// whose other side is at `to` already. Returns as [`Self::replace`] does.
    pub fn move_folder(
        &mut self,
        side: Side,
        [from, to]: [&RelPath; 2],
        is_whole: bool,
        origins: &Origins,
        texts: &Texts,
    ) -> Result<Vec<RelPath>> {
        let is_inside = |file: &LogicalFile, side| {
            file.state.side(side).exists() && file.name(side).is_within(from)
        };
        let renamed_away = self.pending().filter(|(_, state)| state.renamed.is_some());
        let mut files: Vec<_> =
            renamed_away.map(|(path, state)| LogicalFile::of(path, state)).collect();
        let ends: BTreeSet<_> = files.iter().flat_map(LogicalFile::names).collect();
        let paths = BTreeSet::from_iter(self.paths_below(from)).into_iter().chain([from]);
        files.extend(paths.filter(|path| !ends.contains(path)).map(|path| self.logical_file(path)));

        let mut moved = Vec::new();
        for file in files.into_iter().filter(|file| is_inside(file, side)) {
            let (name, other) = (file.name(side).moved(from, to), side.other());
            let is_awaited = self.state(&name).side(other).exists();
            if is_whole || (is_awaited && !is_inside(&file, other)) {
                let mut next = file.clone();
                // What has only ever been in this folder has no rename to show for it.
                if is_inside(&file, other) {
                    *next.name_mut(other) = file.name(other).moved(from, to);
                }
                let origins = if file.rename.is_some() { &Origins::new() } else { origins };
                moved.push((file, next.renamed(side, name, origins)));
            }
        }
        let blocked = self.replace(moved, texts)?;
        self.baseline_moved_repositories(from, to);
        Ok(blocked)
    }

    /// What git did in a repository that moved with its folder is no change to review.
    pub fn baseline_moved_repositories(&mut self, from: &RelPath, to: &RelPath) {
        let has_travelled = |folder: RelPath| {
            let (here, there) = (self.state(&folder), self.ledger.state(&folder.moved(to, from)));
            here.base.exists() && here.disk.exists() && *there != FileState::default()
        };
        let mut paths: Vec<_> = to.below(&self.changed).map(|(path, _)| path.clone()).collect();
        paths.retain(|path| path.is_git_internal() && path.git_folder().is_some_and(has_travelled));
        for path in paths {
            self.set(&path, FileState::clean(self.state(&path).disk.clone()));
        }
    }

    /// Checks the known renames against what `origins` have changed since `earlier`, and finds new ones. Paths that
    /// `is_old` count as unchanged.
    pub fn update_renames(
        &mut self,
        earlier: &Self,
        origins: &Origins,
        is_old: impl Fn(&RelPath) -> bool,
        texts: &Texts,
    ) -> Result<()> {
        let is_deleted = |state: &FileState| state.base.exists() && !state.disk.exists();
        let is_added = |state: &FileState| !state.base.exists() && state.disk.exists();
        let is_new = |path: &RelPath| {
            !is_old(path)
                && self.changed.get(path).is_some_and(|state| *state != earlier.state(path))
        };
        let pending: Vec<_> = self.pending().collect();
        let (mut sources, mut added, mut linked, mut unlinked) =
            (BTreeSet::new(), Vec::new(), Vec::new(), Vec::new());
        for &(path, state) in pending.iter().filter(|(_, state)| is_added(state)) {
            let was = earlier.pending_state(path).filter(|it| it.renamed.is_some() && is_new(path));
            let last = if state.renamed.is_some() { Some(state) } else { was };
            let link = last.and_then(|last| Some((last, last.renamed.as_ref()?)));
            let Some((last, link)) = link else {
                added.push((path, &state.disk));
                continue;
            };
            let old = self.state(&link.from);
            let mut holds = is_deleted(&old) && !sources.contains(&link.from);
            if holds && (is_new(path) || old.base != link.base) {
                let mut file = LogicalFile::of(path, last);
                for (side, entry) in [(Side::Base, &old.base), (Side::Disk, &state.disk)] {
                    file.state =
                        set_side(path, &file.state, side, entry.clone(), origins.into(), texts)?;
                }
                if state.is_moved_in() && !last.is_moved_in() {
                    file.state.mark_moved_in(&LogicalFile::of(path, last).ids());
                }
                holds =
                    is_mostly_unchanged(&file.state) || are_similar(&old.base, &state.disk, texts);
                linked.extend(holds.then_some(file));
            }
            if holds {
                sources.insert(link.from.clone());
            } else {
                added.push((path, &state.disk));
                unlinked.push((path.clone(), FileState { renamed: None, ..(**state).clone() }));
            }
        }

        let deleted =
            pending.iter().filter(|(path, state)| is_deleted(state) && !sources.contains(*path));
        let mut deleted: Vec<_> = deleted.map(|(path, state)| (*path, &state.base)).collect();
        let has_new_deleted = deleted.iter().any(|(path, _)| is_new(path));
        let has_new_added = added.iter().any(|(path, _)| is_new(path));
        deleted.retain(|(path, _)| has_new_added || is_new(path));
        added.retain(|(path, _)| has_new_deleted || is_new(path));
        let origins_at = |path: &RelPath| self.state(path).origins();
        let has_common_origin =
            |from: &RelPath, to: &RelPath| !origins_at(from).is_disjoint(&origins_at(to));
        for (from, to) in match_renames(&deleted, &added, has_common_origin, texts) {
            let (old, new) = (self.state(&from), self.state(&to));
            let origins = &old.origins() | &new.origins();
            let clean = FileState::clean(old.base.clone());
            let mut state =
                set_side(&to, &clean, Side::Disk, new.disk.clone(), (&origins).into(), texts)?;
            if new.is_moved_in() {
                state.mark_moved_in(&BTreeSet::new());
            }
            let file = LogicalFile::ignoring_rename(&from, &state);
            linked.push(file.renamed(Side::Disk, to, &origins));
        }
        let states = unlinked.into_iter().chain(linked.into_iter().flat_map(LogicalFile::split));
        states.for_each(|(path, state)| self.set(&path, state));
        Ok(())
    }
}

/// Whether the hunks alone show that half the lines are the same, which spares reading them.
fn is_mostly_unchanged(state: &FileState) -> bool {
    let Some((base, disk)) = state.base.text().zip(state.disk.text()) else { return false };
    let removed: usize = state.hunks.iter().filter_map(Hunk::edit).map(|edit| edit.old.len()).sum();
    base.size > 0 && (line_count(base) - removed) * 2 >= line_count(base).max(line_count(disk))
}

/// Finds the renames among what is pending, as if all of it were new.
pub fn find_renames(pending: Pending, texts: &Texts) -> Result<Pending> {
    let empty = Ledger::default();
    let mut draft = Draft { ledger: &empty, changed: pending };
    draft.update_renames(&Draft::new(&empty), &Origins::new(), |_| false, texts)?;
    Ok(draft.changed)
}

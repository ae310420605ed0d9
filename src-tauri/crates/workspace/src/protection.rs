//! What is left out of protection, and taking more in.

use std::collections::{BTreeMap, HashSet};
use std::path::Path;
use std::time::{Duration, Instant};

use belay_review::{RelPath, UncapturedReason};

use crate::{Error, Result, ScanMode, Workspace, on_disk};

/// How long the sizes of rebuildable folders are counted for, in all. The user waits for the list meanwhile.
const COUNTING: Duration = Duration::from_millis(500);
/// A folder with more uncaptured files than this stands for them even if others are protected.
const MAX_NAMED_IN_FOLDER: usize = 20;

pub struct Unprotected {
    pub path: RelPath,
    pub is_folder: bool,
    pub reason: UncapturedReason,
    pub bytes: u64,
    pub is_counted: bool,
}

impl Workspace {
    /// Sorted by path. A folder stands for its files if none of them is protected, or if many are not.
    pub fn unprotected(&self, with_rebuildable: bool) -> Vec<Unprotected> {
        let state = self.lock();
        let left_out =
            state.entries().filter_map(|(path, entry)| Some((path, entry.uncaptured()?)));
        let is_told = |reason| match reason {
            UncapturedReason::Special | UncapturedReason::Waiting => false,
            reason => with_rebuildable || reason != UncapturedReason::Rebuildable,
        };
        let left_out: Vec<_> = left_out.filter(|(_, it)| is_told(it.reason)).collect();
        let mut counts: BTreeMap<RelPath, usize> = BTreeMap::new();
        for (path, _) in left_out.iter().filter(|(_, it)| it.reason.is_for_size()) {
            path.ancestors().for_each(|folder| *counts.entry(folder).or_default() += 1);
        }
        let stands_for_all = |(folder, count): &(RelPath, usize)| {
            let is_extra = folder.name() == belay_review::GIT || state.ignored.contains(folder);
            let has_protected =
                || folder.below(state.ledger.disk()).any(|(_, entry)| entry.file().is_some());
            is_extra
                && (*count > MAX_NAMED_IN_FOLDER
                    || folder.name() == belay_review::GIT
                    || !has_protected())
        };
        let folders: HashSet<_> =
            counts.into_iter().filter(stands_for_all).map(|(folder, _)| folder).collect();
        let mut found: BTreeMap<RelPath, Unprotected> = BTreeMap::new();
        for (path, it) in left_out {
            if it.is_folder && state.ledger.entry(&path.parent()).uncaptured().is_some() {
                continue;
            }
            let folder = path
                .ancestors()
                .filter(|folder| it.reason.is_for_size() && folders.contains(folder))
                .last();
            let is_folder = it.is_folder || folder.is_some();
            let path = folder.unwrap_or_else(|| path.clone());
            let new = || Unprotected {
                path: path.clone(),
                is_folder,
                reason: it.reason,
                bytes: 0,
                is_counted: true,
            };
            found.entry(path.clone()).or_insert_with(new).bytes += it.size;
        }
        let closed = state.closed_folders.keys().map(|path| Unprotected {
            path: path.clone(),
            is_folder: true,
            reason: UncapturedReason::Unreadable,
            bytes: 0,
            is_counted: false,
        });
        found.extend(closed.map(|it| (it.path.clone(), it)));
        drop(state);
        let mut found: Vec<_> = found.into_values().collect();
        let is_rebuildable = |item: &Unprotected| item.reason == UncapturedReason::Rebuildable;
        let time_each =
            COUNTING / found.iter().filter(|item| is_rebuildable(item)).count().max(1) as u32;
        for folder in found.iter_mut().filter(|item| is_rebuildable(item)) {
            (folder.bytes, folder.is_counted) =
                size_of(&on_disk(&self.root, &folder.path), Instant::now() + time_each);
        }
        found
    }

    /// Protects a file, or a folder with all in it but dependencies, whatever its size. It enters the baseline as found.
    pub fn protect(&self, path: &RelPath) -> Result<()> {
        let mut state = self.lock();
        let location = on_disk(&self.root, path);
        let readable = location.symlink_metadata().and_then(|metadata| match metadata.is_dir() {
            true => location.read_dir().map(drop),
            false if metadata.is_file() => crate::capture::open(&location).map(drop),
            false => Ok(()),
        });
        readable.map_err(|cause| Error::Read { path: path.clone(), cause })?;
        if !self.store.has_room() {
            return Err(belay_store::Error::NoSpace.into());
        }
        // What has changed so far is stored first, or it would pass for found.
        self.take_snapshot(&mut state, ScanMode::Full)?;
        let before = state.notes.protected.clone();
        state.notes.protected.insert(path.clone());
        let stored = self.take_snapshot(&mut state, ScanMode::Full);
        if stored.is_err() || !self.store.has_room() {
            state.notes.protected = before;
            self.store.set_notes(self.id, &state.notes)?;
            // A snapshot that fills the disk succeeds, by leaving files out.
            return stored.and(Err(belay_store::Error::NoSpace.into()));
        }
        Ok(self.store.set_notes(self.id, &state.notes)?)
    }

    /// Whether the last snapshot stored this file's bytes.
    pub fn has_copy_of(&self, file: &RelPath) -> bool {
        self.lock().ledger.entry(file).file().is_some()
    }

    /// Whether changes inside `folder` would go unseen.
    pub fn is_in_uncaptured_folder(&self, folder: &RelPath) -> bool {
        let state = self.lock();
        folder.with_ancestors().any(|path| state.ledger.entry(&path).uncaptured().is_some())
    }
}

/// With whether it got to the end.
fn size_of(folder: &Path, deadline: Instant) -> (u64, bool) {
    let (mut folders, mut bytes) = (vec![folder.to_owned()], 0);
    while let Some(folder) = folders.pop() {
        for entry in folder.read_dir().into_iter().flatten().flatten() {
            match entry.metadata() {
                _ if Instant::now() > deadline => return (bytes, false),
                Ok(metadata) if metadata.is_dir() => folders.push(entry.path()),
                Ok(metadata) if metadata.is_file() => bytes += metadata.len(),
                _ => {}
            }
        }
    }
    (bytes, true)
}

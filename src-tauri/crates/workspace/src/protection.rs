//! Changing what the store keeps of a workspace.

use std::time::{Duration, Instant};

use belay_review::{Entry, FileState, RelPath, Skipped};

use crate::{Error, Look, Result, Workspace, on_disk};

/// How long the sizes of unprotected folders are counted for, in all.
const COUNTING: Duration = Duration::from_millis(500);

pub struct Unprotected {
    pub path: RelPath,
    pub is_folder: bool,
    pub reason: Skipped,
    pub bytes: u64,
    pub is_counted: bool,
}

impl Workspace {
    /// The large files and ignored folders that could be protected, sorted by path.
    pub fn unprotected(&self) -> Vec<Unprotected> {
        let state = self.lock();
        let mut found: Vec<_> = state
            .entries()
            .filter_map(|(path, entry)| Some((path, entry.uncaptured()?)))
            .filter(|(_, skipped)| {
                matches!(skipped.reason, Skipped::OverBudget | Skipped::TooLarge)
            })
            .filter(|(path, skipped)| {
                !skipped.is_folder
                    || state
                        .ledger
                        .disk()
                        .get(&path.parent())
                        .is_none_or(|parent| parent.uncaptured().is_none())
            })
            .map(|(path, skipped)| Unprotected {
                path: path.clone(),
                is_folder: skipped.is_folder,
                reason: skipped.reason,
                bytes: skipped.size,
                is_counted: true,
            })
            .collect();
        drop(state);
        found.sort_by(|one, other| one.path.cmp(&other.path));
        let share = COUNTING / found.iter().filter(|item| item.is_folder).count().max(1) as u32;
        for folder in found.iter_mut().filter(|item| item.is_folder) {
            let deadline = Instant::now() + share;
            let mut entries = ignore::WalkBuilder::new(on_disk(&self.root, &folder.path))
                .standard_filters(false)
                .build();
            let files = entries
                .by_ref()
                .take_while(|_| Instant::now() < deadline)
                .filter_map(|entry| entry.ok()?.metadata().ok());
            folder.bytes =
                files.filter(|metadata| metadata.is_file()).map(|metadata| metadata.len()).sum();
            folder.is_counted = entries.next().is_none();
        }
        found
    }

    /// Protects a file, or a folder with all in it but dependencies and large files. It enters the baseline as found.
    pub fn protect(&self, path: &RelPath) -> Result<()> {
        let mut state = self.lock();
        on_disk(&self.root, path)
            .symlink_metadata()
            .map_err(|cause| Error::Read { path: path.clone(), cause })?;
        if !self.store.has_room() {
            return Err(belay_store::Error::NoSpace.into());
        }
        // What has changed so far is stored first, or it would pass for found.
        self.take_snapshot(&mut state, Look::Everywhere)?;
        let (before, mut notes) = (state.notes.clone(), state.notes.clone());
        notes.protected.insert(path.clone());
        state.notes = notes;
        let stored = self
            .take_snapshot(&mut state, Look::Everywhere)
            .and_then(|()| Ok(self.store.set_notes(self.id, &state.notes)?));
        if stored.is_err() || !self.store.has_room() {
            state.notes = before;
            self.store.set_notes(self.id, &state.notes)?;
            // A snapshot that fills the disk succeeds, by leaving files out.
            return stored.and(Err(belay_store::Error::NoSpace.into()));
        }
        Ok(())
    }

    /// Whether the last snapshot stored this file's bytes.
    pub fn holds(&self, file: &RelPath) -> bool {
        self.lock().ledger.disk().get(file).is_some_and(|entry| entry.file().is_some())
    }

    /// Whether changes inside `folder` would go unseen.
    pub fn hides(&self, folder: &RelPath) -> bool {
        let state = self.lock();
        [folder.clone()].into_iter().chain(folder.ancestors()).any(|path| {
            state.ledger.disk().get(&path).is_some_and(|entry| entry.uncaptured().is_some())
        })
    }

    /// Lets go of the unchanged files, once no session is left. The next session's first snapshot finds them again.
    pub fn retire(&self) -> Result<()> {
        let mut state = self.lock();
        let is_unchanged = |(path, entry): &(&RelPath, &Entry)| {
            entry.file().is_some() && !state.ledger.pending().contains_key(path)
        };
        let paths: Vec<_> =
            state.ledger.disk().iter().filter(is_unchanged).map(|(path, _)| path.clone()).collect();
        self.store.forget_files(self.id, &paths)?;
        for path in paths {
            state.stamps.remove(&path);
            state.ledger.set(path, FileState::default().into());
        }
        state.live.clear();
        // A look that is already under way would take those files for new ones.
        state.is_retired = true;
        Ok(())
    }
}

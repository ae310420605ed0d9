//! Reading the workspace for display.

use std::fs::File;
use std::io;
use std::os::unix::ffi::OsStrExt;

use belay_review::{Entry, FileState, RelPath, Texts, UncapturedReason};

use crate::contents::Contents;
use crate::folder::Folder;
use crate::{Error, Result, ScanMode, Scope, View, Workspace, on_disk};

/// How often a reading starts over because a file changed under it, before the caller is told so.
const ATTEMPTS: usize = 5;
/// How many entries of an unprotected folder are listed.
const MAX_LISTED: usize = 20_000;

pub struct TreeEntry {
    pub path: RelPath,
    pub is_folder: bool,
    pub skipped: Option<UncapturedReason>,
}

impl Workspace {
    /// Calls `read` with a view and the texts that it names.
    pub fn read_view<T>(
        &self,
        scope: Scope,
        read: impl Fn(&View, &Texts) -> Result<T>,
    ) -> Result<T> {
        let mut attempts = 0;
        loop {
            attempts += 1;
            let outcome = (self.view_of(scope))
                .and_then(|view| read(&view, &Texts::new(&Contents::of_view(self, &view))));
            match outcome {
                Err(Error::KeepsChanging(_)) if attempts < ATTEMPTS => {
                    drop(self.refresh(ScanMode::Incremental))
                }
                outcome => return outcome,
            }
        }
    }

    /// A path that has no pending change, and its bytes if it is a file of at most `limit`. It need not be protected.
    pub fn read_unchanged(&self, path: &RelPath, limit: u64) -> Result<(FileState, Vec<u8>)> {
        let read = || {
            let folder = Folder::open(&self.root, &path.parent())?;
            let entry = folder.describe(path.name(), limit)?;
            Ok((FileState::clean(entry.0), entry.1))
        };
        read().map_err(|cause| Error::Read { path: path.clone(), cause })
    }

    /// Opens a file for reading, protected or not, following no link on the way.
    pub fn open_file(&self, path: &RelPath) -> io::Result<File> {
        Ok(Folder::open(&self.root, &path.parent())?.open_file(path.name())?.0)
    }

    /// Whether anything is at `path`, or is known to have been.
    pub fn knows(&self, path: &RelPath) -> bool {
        on_disk(&self.root, path).symlink_metadata().is_ok()
            || *self.lock().ledger.state(path) != FileState::default()
    }

    /// Every file but git's own, and every folder that is not protected.
    pub fn files(&self) -> Vec<TreeEntry> {
        let state = self.lock();
        let listed = state
            .entries()
            .filter(|(path, entry)| !matches!(entry, Entry::Folder { .. }) && !path.is_in_git());
        listed
            .map(|(path, entry)| TreeEntry {
                path: path.clone(),
                is_folder: entry.is_folder(),
                skipped: entry.uncaptured().map(|skipped| skipped.reason),
            })
            .collect()
    }

    /// The protected text files that git does not ignore, sorted by path.
    pub fn project_files(&self) -> Vec<(RelPath, belay_review::File)> {
        let state = self.lock();
        let is_listed = |path: &RelPath| !path.is_in_git() && !state.ignored.contains(path);
        let listed = state.entries().filter(|(path, _)| is_listed(path));
        let mut files: Vec<_> =
            listed.filter_map(|(path, entry)| Some((path.clone(), *entry.text()?))).collect();
        files.sort_by(|one, other| one.0.cmp(&other.0));
        files
    }

    /// What has been accepted at each of these paths.
    pub fn baselines<'a>(&self, paths: impl IntoIterator<Item = &'a RelPath>) -> Vec<Entry> {
        let state = self.lock();
        paths.into_iter().map(|path| state.ledger.state(path).base.clone()).collect()
    }

    /// The protected files and links as of the latest snapshot, without git's own.
    pub fn stored_files(&self) -> Vec<(RelPath, Entry)> {
        let state = self.lock();
        let stored = state.ledger.disk().iter().filter(|(path, entry)| {
            matches!(entry, Entry::File(_) | Entry::Link(_)) && !path.is_in_git()
        });
        stored.map(|(path, entry)| (path.clone(), entry.clone())).collect()
    }

    /// What is directly inside an unprotected folder.
    pub fn files_inside(&self, folder: &RelPath) -> Result<Vec<TreeEntry>> {
        let list = || {
            Folder::open(&self.root, folder)?;
            let state = self.lock();
            let known = |path: &RelPath| {
                let seen = state.seen.found.get(path);
                seen.map(|found| &found.entry).or(state.ledger.disk().get(path))
            };
            let reason =
                folder.with_ancestors().find_map(|path| Some(known(&path)?.uncaptured()?.reason));
            let listed = on_disk(&self.root, folder).read_dir()?.take(MAX_LISTED).map(|entry| {
                let entry = entry?;
                let path = folder.join(entry.file_name().as_bytes());
                let is_protected = known(&path).is_some_and(|entry| entry.uncaptured().is_none());
                Ok(TreeEntry {
                    is_folder: entry.file_type()?.is_dir(),
                    skipped: reason.filter(|_| !is_protected),
                    path,
                })
            });
            listed.collect::<io::Result<_>>()
        };
        list().map_err(|cause| Error::Read { path: folder.clone(), cause })
    }
}

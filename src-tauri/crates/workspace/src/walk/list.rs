//! Which of a folder's entries a walk has to look at.

use std::collections::{BTreeSet, HashSet};
use std::ffi::OsStr;
use std::fs::Metadata;
use std::io;
use std::os::unix::ffi::{OsStrExt, OsStringExt};
use std::path::Path;
use std::sync::atomic::Ordering::Relaxed;

use belay_review::{Entry, GIT, RelPath};

use super::{Run, Visit, Walk, Walked};
use crate::capture::{identity, is_transient, skipped_file, stamp};
use crate::ignores::Ignores;
use crate::{on_disk, sqlite};

/// A folder's entries, by name.
type Listing = Vec<(Vec<u8>, io::Result<Metadata>)>;

impl Run<'_> {
    pub(super) fn list(
        &self,
        folder: &RelPath,
        location: &Path,
        ignores: &Ignores,
        visit: Visit,
    ) -> io::Result<Listing> {
        let Walk { watcher, ledger, rules, .. } = self.walk;
        if visit.whole && !visit.is_skipped {
            watcher.watch(folder);
            return self.list_changed(folder, location);
        }
        let mut names = self.ways.get(folder).cloned().unwrap_or_default();
        if visit.is_skipped {
            let tracked = rules.tracked(ignores)?;
            let old_name = self.old_name(folder, location);
            let carried = old_name.iter().flat_map(|old| {
                old.below(ledger.disk()).map(move |(path, _)| path.moved(old, folder))
            });
            let carried: Vec<_> = carried.collect();
            let pending = folder.below(ledger.pending()).map(|(path, _)| path);
            let known = folder.below(ledger.disk()).map(|(path, _)| path).chain(pending);
            let chosen = self.walk.chosen.iter().filter(|path| path.is_within(folder));
            let counted = known
                .chain(&carried)
                .chain(chosen)
                .chain(folder.below(&tracked).map(|(path, ())| path));
            let counted: BTreeSet<_> =
                counted.filter_map(|path| Some(path.parts().nth(visit.depth)?.to_vec())).collect();
            if !counted.is_empty() {
                watcher.watch(folder);
            }
            names = if visit.whole { counted } else { &names & &counted };
        }
        let stat = |name: Vec<u8>| {
            let metadata = location.join(OsStr::from_bytes(&name)).symlink_metadata();
            (name, metadata)
        };
        Ok(names.into_iter().map(stat).collect())
    }

    /// Where a rebuildable folder was before it moved. What was protected in it there still is.
    fn old_name(&self, folder: &RelPath, location: &Path) -> Option<&RelPath> {
        let disk = self.walk.ledger.disk();
        let metadata = location.symlink_metadata().ok().filter(|_| !disk.contains_key(folder))?;
        let known = self.unlisted_folders.get_or_init(|| {
            let unlisted =
                disk.iter().filter_map(|(path, entry)| Some((entry.uncaptured()?, path)));
            unlisted.filter(|(it, _)| it.is_folder).map(|(it, path)| (it.modified, path)).collect()
        });
        known.get(&identity(&metadata)?.digest).copied()
    }

    /// Nearly every file is clean and unchanged, so those are set aside at the least cost. Git's own stay listed, since
    /// they bear on the others, and so does a database that has logs.
    fn list_changed(&self, folder: &RelPath, location: &Path) -> io::Result<Listing> {
        let Walk { ledger, stamps, progress, retries_budget, .. } = self.walk;
        let (mut changed, mut unchanged) = (Vec::new(), Vec::new());
        for entry in location.read_dir()? {
            let entry = entry?;
            let (name, metadata) = (entry.file_name().into_vec(), entry.metadata());
            let path = folder.join(&name);
            if let Ok(metadata) = &metadata
                && metadata.is_file()
                && !name.starts_with(GIT)
                && sqlite::database_name(&name).is_none()
                && let Some((path, known)) = ledger.disk().get_key_value(&path)
                && match known {
                    Entry::File(_) => stamps.get(path) == Some(&stamp(metadata)),
                    Entry::Uncaptured(it) => {
                        !retries_budget
                            && !self.is_chosen(path)
                            && it.reason.is_for_size()
                            && *known == skipped_file(it.reason, metadata)
                    }
                    _ => false,
                }
                && !ledger.pending().contains_key(path)
            {
                unchanged.push(path);
            } else {
                changed.push((name, metadata));
            }
        }
        let databases: HashSet<_> = changed
            .iter()
            .filter_map(|(name, _)| Some(sqlite::database_name(name)?.to_vec()))
            .collect();
        if !databases.is_empty() {
            for path in unchanged.extract_if(.., |path| databases.contains(path.name())) {
                changed
                    .push((path.name().into(), on_disk(self.walk.root, path).symlink_metadata()));
            }
        }
        progress.files.fetch_add(unchanged.len() as u64, Relaxed);
        self.unchanged.lock().append(&mut unchanged);
        Ok(changed)
    }

    /// Those that a deleted database has left behind stay hidden too.
    pub(super) fn hide_logs(
        &self,
        folder: &RelPath,
        location: &Path,
        entries: &mut Listing,
        walked: &mut Walked,
    ) {
        entries.retain(|(name, metadata)| {
            let is_log = sqlite::database_name(name).is_some_and(|database| {
                match crate::capture::open(&location.join(OsStr::from_bytes(database))) {
                    Ok((file, _)) => sqlite::is_database(&file),
                    Err(cause) if is_transient(&cause) => {
                        self.transient_error.lock().replace(cause).is_some()
                    }
                    Err(_) => {
                        let state = self.walk.ledger.state(&folder.join(database));
                        state.base.is_binary() || state.disk.is_binary()
                    }
                }
            }) && !metadata.as_ref().is_ok_and(|it| !it.is_file());
            if is_log {
                walked.covered.insert(folder.join(name));
                walked.logs.push(folder.join(name));
            }
            !is_log
        });
    }
}

//! New files, written durably beside the ones that they will replace.

use std::fs::File;
use std::io;

use belay_review::{Entry, RelPath};

use super::plan::Change;
use super::{Failure, Writer, failed_at, obstacle_or_failed};
use crate::attributes;
use crate::folder::Folder;

/// How many files, and roughly how many bytes, wait beside their targets to be synced together.
pub(super) const BATCH_FILES: usize = 64;
const BATCH_BYTES: u64 = 2 << 20;
/// A file system serves syncs that arrive together with one commit. A few are not worth a thread.
const SYNCS_PER_THREAD: usize = 4;

impl Writer<'_> {
    /// The swaps from `first` on whose files can be written ahead together.
    pub(super) fn batch_from(&self, first: usize) -> impl Iterator<Item = &Change> {
        let mut bytes = 0;
        self.plan.swaps[first..].iter().take(BATCH_FILES).take_while(move |swap| {
            bytes += swap.to.file().map_or(0, |file| file.size);
            needs_draft(&swap.to) && bytes <= BATCH_BYTES
        })
    }

    /// Durably writes each entry beside its path, under the first of that swap's temporary names.
    pub(super) fn draft<'s>(
        &self,
        entries: impl IntoIterator<Item = (usize, &'s RelPath, &'s Entry)>,
    ) -> Result<(), Failure> {
        let mut files = Vec::new();
        for (index, path, entry) in entries.into_iter().filter(|(_, _, entry)| needs_draft(entry)) {
            let folder =
                Folder::open(self.root, &path.parent()).map_err(obstacle_or_failed(path))?;
            let file = self.prepare(&folder, index, entry)?;
            files.extend(file.map_err(failed_at(path))?.map(|file| (path, file)));
        }
        sync_together(&files)
    }

    pub(super) fn discard_draft(&self, index: usize, path: &RelPath) -> Result<(), Failure> {
        let draft = self.temporary_names(index).draft;
        match self.folder(&path.parent())? {
            Some(folder) if folder.has(&draft).map_err(failed_at(path))? => {
                folder.remove(&draft).map_err(failed_at(path))
            }
            _ => Ok(()),
        }
    }

    /// Makes `entry`, which is one side of a swap, as its draft. The inner error is the disk's.
    fn prepare(
        &self,
        folder: &Folder,
        index: usize,
        entry: &Entry,
    ) -> Result<io::Result<Option<File>>, Failure> {
        let (Change { path, to, .. }, draft) =
            (&self.plan.swaps[index], &self.temporary_names(index).draft);
        let wanted = match entry {
            Entry::File(file) => file,
            Entry::Link(target) => {
                // Its folder gets its owner only at the end.
                let owner = self.plan.folder(&path.parent()).and_then(|change| {
                    let (_, attributes) = change.folder_permissions()?[usize::from(entry == to)];
                    Some(attributes.owner().unwrap_or_else(attributes::usual_owner))
                });
                return Ok(folder.create_link(draft, target, owner).map(|()| None));
            }
            _ => return Ok(Err(io::Error::other("Belay has no copy of it"))),
        };
        let mut file = match folder.create_file(draft) {
            Ok(file) => file,
            Err(cause) => return Ok(Err(cause)),
        };
        Ok(self.store.copy_content(wanted.content, &mut file)?.and_then(|()| {
            if let Ok((old, _)) = folder.open_file(path.name()) {
                attributes::copy_labels(&old, &file);
            }
            attributes::apply(&file, wanted.permissions())?;
            Ok(Some(file))
        }))
    }
}

fn needs_draft(entry: &Entry) -> bool {
    entry.exists() && !entry.is_folder()
}

pub(super) fn sync_together(files: &[(&RelPath, File)]) -> Result<(), Failure> {
    let sync = |files: &[(&RelPath, File)]| {
        files.iter().try_for_each(|(path, file)| file.sync_all().map_err(failed_at(path)))
    };
    let (here, elsewhere) = files.split_at(files.len().min(SYNCS_PER_THREAD));
    std::thread::scope(|scope| {
        let threads = elsewhere.chunks(SYNCS_PER_THREAD).map(|files| {
            (files, std::thread::Builder::new().spawn_scoped(scope, move || sync(files)))
        });
        let threads: Vec<_> = threads.collect();
        sync(here)?;
        threads.into_iter().try_for_each(|(files, thread)| {
            thread.ok().and_then(|thread| thread.join().ok()).unwrap_or_else(|| sync(files))
        })
    })
}

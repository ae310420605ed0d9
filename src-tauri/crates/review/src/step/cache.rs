//! What the live view may reuse of its previous fold. A snapshot has no cache, and folds everything.

use std::sync::Arc;

use super::StepInput;
use crate::rename::{LogicalFile, new_names};
use crate::{Entry, FileState, Hunk, Ledger, Pending, RelPath};

impl<'a> StepInput<'a> {
    /// The state that this file was folded to last time, if folding it again would give the same.
    pub(super) fn reusable_state(
        &self,
        ledger: &Ledger,
        path: &RelPath,
        entry: &Entry,
    ) -> Option<&'a Arc<FileState>> {
        let cached =
            self.cache?.get(path).filter(|it| entry.file().is_some() && it.disk == *entry)?;
        let has_outside =
            |state: &Arc<FileState>| LogicalFile::of(path, state).hunks().any(Hunk::is_outside);
        // A new file with other origins than the step's got them by a rename, which also bears on its old name.
        let has_borrowed_origins = !ledger.disk().contains_key(path)
            && cached.renamed.is_none()
            && cached.origins() != *self.origins;
        (!has_borrowed_origins && !ledger.pending().get(path).is_some_and(has_outside))
            .then_some(cached)
    }

    /// Tells the paths that need no new search for renames: the `reused` files, and those that were deleted last time
    /// too, unless they were paired with a file that has changed since.
    pub(super) fn already_paired(&self, reused: &Pending) -> impl Fn(&RelPath) -> bool {
        let new_names = self.cache.map(new_names).unwrap_or_default();
        move |path| {
            let was_deleted =
                |cached: &Pending| cached.get(path).is_some_and(|it| !it.disk.exists());
            reused.contains_key(path)
                || (self.cache.is_some_and(was_deleted)
                    && new_names.get(path).is_none_or(|name| reused.contains_key(name))
                    && self.found.get(path) == Some(&Entry::Absent))
        }
    }
}

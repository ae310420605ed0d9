//! Which class each path is in: protected, protected if the budget allows, listed or rebuildable.

use std::fs::Metadata;
use std::io;
use std::os::unix::ffi::OsStringExt;
use std::path::Path;
use std::sync::atomic::Ordering::Relaxed;

use belay_review::{Entry, RelPath, Uncaptured, UncapturedReason};

use super::{PathClass, Run, Visit, Walk};
use crate::capture::{is_gone, skipped_file, stamp, stamp_with_logs};
use crate::ignores::Ignores;
use crate::{on_disk, rules};

impl Run<'_> {
    /// `starts_ignored` is set where git ignores this folder, but not the one that it is in.
    pub(super) fn is_rebuildable(
        &self,
        path: &RelPath,
        location: &Path,
        starts_ignored: bool,
        visit: Visit,
    ) -> bool {
        let Walk { ledger, chosen, root, .. } = self.walk;
        let state = ledger.state(path);
        let is_protected = |entry: &Entry| match entry {
            Entry::Uncaptured(it) => it.is_folder && it.reason == UncapturedReason::Unreadable,
            _ => entry.is_folder(),
        };
        if is_protected(&state.base) || is_protected(&state.disk) || chosen.contains(path) {
            return false;
        }
        let is_generated =
            |path: &RelPath, location: &Path| rules::is_generated_folder(path.name(), location);
        // Dependencies that the user has chosen to protect come with their own.
        let is_asked_for = |folder: RelPath| {
            chosen.contains(&folder) && is_generated(&folder, &on_disk(root, &folder))
        };
        let is_in_git = path.is_in_git();
        let is_build =
            starts_ignored && rules::is_build_folder(path.name()) && !self.is_chosen(path);
        visit.is_skipped
            || (!is_in_git
                && (is_build || is_generated(path, location))
                && !path.ancestors().any(is_asked_for))
    }

    /// With whether git ignores it. Nothing for a scratch file.
    pub(super) fn leaf(
        &self,
        path: &RelPath,
        location: &Path,
        metadata: &Metadata,
        ignores: &Ignores,
        visit: Visit,
    ) -> io::Result<Option<(PathClass, Option<bool>)>> {
        let Walk { ledger, stamps, rules, progress, retries_budget, .. } = self.walk;
        progress.files.fetch_add(1, Relaxed);
        let (state, size) = (ledger.state(path), metadata.len());
        let may_be_database = state.disk.is_binary();
        let stamp =
            if may_be_database { stamp_with_logs(location, metadata) } else { stamp(metadata) };
        let is_unchanged = stamps.get(path) == Some(&stamp) && state.disk.file().is_some();
        if is_unchanged && state.hunks.is_empty() {
            return Ok(Some((PathClass::Unchanged, None)));
        }
        let was_protected = [&state.base, &state.disk]
            .iter()
            .any(|entry| matches!(entry, Entry::File(_) | Entry::Link(_)));
        let is_tracked = || Ok::<_, io::Error>(rules.tracked(ignores)?.contains_key(path));
        if rules::is_scratch_file(path.name()) && !was_protected && !is_tracked()? {
            return Ok(None);
        }
        let is_ignored = (visit.is_skipped || ignores.matches(location, false)) && !is_tracked()?;
        let is_large = size > rules::MAX_FILE_BYTES;
        let unit = match path.git_folder() {
            _ if self.is_chosen(path) || (was_protected && !is_large) => None,
            Some(repository) => (path.is_git_internal() || is_large).then_some(repository),
            None if is_ignored && ignores.ignored.is_some() => ignores.ignored.clone(),
            None if is_ignored => (size > rules::MAX_IGNORED_FILE_BYTES).then(|| path.clone()),
            None => (is_large && !is_tracked()?).then(|| path.clone()),
        };
        let what = if is_unchanged {
            PathClass::Unchanged
        } else if metadata.is_symlink() {
            match location.read_link() {
                Ok(target) => {
                    PathClass::Entry(Entry::Link(target.into_os_string().into_vec().into()))
                }
                Err(cause) if is_gone(&cause) || cause.kind() == io::ErrorKind::InvalidInput => {
                    return Ok(None);
                }
                Err(cause) => return Err(cause),
            }
        } else if !metadata.is_file() {
            PathClass::Entry(UncapturedReason::Special.into())
        } else if let Some(unit) = unit {
            let is_as_listed = |it: &Uncaptured| {
                it.reason.is_for_size() && state.disk == skipped_file(it.reason, metadata)
            };
            match state.disk.uncaptured() {
                Some(it) if is_as_listed(it) && !retries_budget => {
                    PathClass::Entry(state.disk.clone())
                }
                _ => {
                    use UncapturedReason::{OverBudget, TooLarge};
                    let listed =
                        skipped_file(if is_large { TooLarge } else { OverBudget }, metadata);
                    PathClass::Extra { stamp, size, unit, listed }
                }
            }
        } else {
            PathClass::File { stamp, size }
        };
        Ok(Some((what, Some(is_ignored))))
    }

    pub(super) fn is_chosen(&self, path: &RelPath) -> bool {
        self.walk.chosen.iter().any(|chosen| path.is_within(chosen))
    }
}

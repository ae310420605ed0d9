//! What a merge, pull or rebase brought into files that were also edited in the same stretch.

use std::collections::{BTreeMap, BTreeSet};

use belay_review::{MAX_TEXT_BYTES, RelPath};

use crate::{Change, Repository, Result};

/// Each takes two processes.
const MOST_FILES: usize = 100;

/// For each file, its text where the two histories parted, and as the other one has it.
pub type Incoming = BTreeMap<RelPath, [Vec<u8>; 2]>;

impl Repository {
    /// `others` are the tips of the branches that HEAD is not on.
    pub(crate) fn incoming<'a>(
        &self,
        change: &'a Change,
        others: impl IntoIterator<Item = &'a String>,
        paths: &BTreeSet<&RelPath>,
    ) -> Result<Incoming> {
        let mut incoming = Incoming::new();
        let heads = change.head.before.commit.as_ref().zip(change.head.after.commit.as_ref());
        let Some((before, after)) = heads.filter(|_| !paths.is_empty()) else {
            return Ok(incoming);
        };
        let known = others.into_iter().chain([before]).collect::<Vec<_>>();
        let own = self.commits_beyond(after, known, true)?.unwrap_or_default();
        let is_own = |id: &String| own.iter().any(|it| it.id == *id) || change.commits.contains(id);
        let tips = own.iter().flat_map(|commit| &commit.parents).chain([after]);
        for tip in tips.filter(|id| *id != before && !is_own(id)).collect::<BTreeSet<_>>() {
            let Some(base) = self.git(&["merge-base", before, tip]).answer()? else { continue };
            let base = String::from_utf8_lossy(&base);
            let moves = self.tree_moves(Some(base.trim()), Some(tip))?.into_iter();
            let moves = moves.filter(|(path, _)| paths.contains(path));
            for (path, objects) in moves.take(MOST_FILES.saturating_sub(incoming.len())) {
                let Some((old, new)) = objects.before.zip(objects.after) else { continue };
                let is_text = |size: u64| size <= MAX_TEXT_BYTES;
                if self
                    .on_disk(&path)
                    .symlink_metadata()
                    .is_ok_and(|it| it.is_file() && is_text(it.len()))
                {
                    let read = |id: &str| self.git(&["cat-file", "blob", id]).bytes();
                    incoming.insert(path, [read(&old.id)?, read(&new.id)?]);
                }
            }
        }
        Ok(incoming)
    }
}

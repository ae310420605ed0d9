//! What a merge, pull or rebase brought into files that were also edited in the same stretch.

use std::collections::{BTreeMap, BTreeSet};

use belay_review::{MAX_TEXT_BYTES, RelPath};

use crate::{Change, Repository, Result};

/// Their texts are all held in memory at once, and a snapshot waits for them.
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
            let Some(base) = self.merge_base(before, tip)? else { continue };
            let deltas = self.diff_trees(Some(&base), Some(tip))?.into_iter();
            let deltas = deltas.filter(|(path, _)| paths.contains(path));
            let is_text = |path: &RelPath| {
                let found = self.on_disk(path).symlink_metadata();
                found.is_ok_and(|it| it.is_file() && it.len() <= MAX_TEXT_BYTES)
            };
            let files =
                deltas.take(MOST_FILES.saturating_sub(incoming.len())).filter(|it| is_text(&it.0));
            let files = Vec::from_iter(
                files.filter_map(|(path, it)| Some((path, [it.before?, it.after?]))),
            );
            let ids = files.iter().flat_map(|(_, objects)| objects).map(|it| &it.id);
            let mut texts = self.read_blobs(ids)?.into_iter();
            for (path, _) in files {
                if let (Some(Some(old)), Some(Some(new))) = (texts.next(), texts.next()) {
                    incoming.insert(path, [old, new]);
                }
            }
        }
        Ok(incoming)
    }
}

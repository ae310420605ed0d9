//! The first snapshot of a workspace that release 0.1 stored. What that release did not look at is no change.

use std::collections::BTreeMap;

use belay_review::{
    ContentId, Entry, FileState, Pending, RelPath, Texts, Transition, find_renames,
};

use crate::capture::{self, Found};
use crate::{Result, State, Workspace, on_disk, sqlite};

impl Workspace {
    /// Gives the ledger the owners and attributes that were `found`, each database with its log, and its renames.
    pub(crate) fn upgrade(
        &self,
        state: &mut State,
        found: &BTreeMap<RelPath, Found>,
        texts: &Texts,
    ) -> Result<()> {
        let attributes =
            found.iter().filter_map(|(path, it)| Some((path, it.entry.permissions()?.1)));
        self.store.backfill_attributes(self.id, attributes)?;
        let mut states: Pending = state.ledger.pending().clone();
        for (path, found) in found {
            let (known, Some((_, attributes))) =
                (state.ledger.state(path), found.entry.permissions())
            else {
                continue;
            };
            let [mut base, mut disk] =
                [&known.base, &known.disk].map(|entry| entry.with_attributes(attributes));
            if disk != found.entry && self.is_database_without_log(path, &disk) {
                base = if base == disk { found.entry.clone() } else { base };
                disk = found.entry.clone();
            }
            states.insert(path.clone(), FileState::new(base, disk, known.hunks.clone()).into());
        }
        let transition =
            |(path, after)| Transition { before: state.ledger.state(&path), path, after };
        let transitions = find_renames(states, texts)?.into_iter().map(transition);
        let transitions: Vec<_> = transitions.filter(|it| it.before != it.after).collect();
        self.keep_silently(state, &transitions, &BTreeMap::new())
    }

    fn is_database_without_log(&self, path: &RelPath, entry: &Entry) -> bool {
        capture::open(&on_disk(&self.root, path)).is_ok_and(|(file, _)| {
            let mut hasher = blake3::Hasher::new();
            sqlite::is_database(&file)
                && hasher
                    .update_reader(&file)
                    .is_ok_and(|it| entry.content() == Some(ContentId(it.finalize().into())))
        })
    }
}

//! The first snapshot of a workspace that release 0.1 stored. What that release did not look at is no change.

use std::collections::BTreeMap;

use belay_review::{
    ContentId, Entry, FileState, Origins, Pending, RelPath, Side, StepInput, Texts, Transition,
    find_renames, fold_step,
};
use belay_store::Authors;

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
        let mut in_logs: BTreeMap<Origins, BTreeMap<RelPath, Entry>> = BTreeMap::new();
        for (path, found) in found {
            let (known, Some((_, attributes))) =
                (state.ledger.state(path), found.entry.permissions())
            else {
                continue;
            };
            let [mut base, mut disk] =
                [&known.base, &known.disk].map(|entry| entry.with_attributes(attributes));
            let logs = sqlite::log_paths(path).map(|log| state.ledger.state(&log));
            let stored = |entry: &Entry, side| {
                with_logs(entry, logs.each_ref().map(|log| log.side(side)), texts)
            };
            let whole = if disk != found.entry && self.is_database_without_log(path, &disk) {
                Some(found.entry.clone())
            } else if logs.iter().any(|log| log.disk.exists()) {
                stored(&disk, Side::Disk)?
            } else {
                None
            };
            if let Some(whole) = whole {
                let authors: Origins = logs.iter().flat_map(|log| log.origins()).collect();
                let (accepted, is_clean) = (stored(&base, Side::Base)?, base == disk);
                match accepted {
                    Some(accepted) if !authors.is_empty() => {
                        disk = if is_clean { accepted.clone() } else { disk };
                        base = accepted;
                        in_logs.entry(authors).or_default().insert(path.clone(), whole);
                    }
                    _ if is_clean => (base, disk) = (whole.clone(), whole),
                    accepted => (base, disk) = (accepted.unwrap_or(base), whole),
                }
            }
            let hunks = if base == disk { Vec::new() } else { known.hunks.clone() };
            states.insert(path.clone(), FileState::new(base, disk, hunks).into());
        }
        let transition =
            |(path, after)| Transition { before: state.ledger.state(&path), path, after };
        let transitions = find_renames(states, texts)?.into_iter().map(transition);
        let transitions: Vec<_> = transitions.filter(|it| it.before != it.after).collect();
        self.store_texts(texts, &transitions)?;
        self.store_unattributed(state, &transitions, &BTreeMap::new())?;
        in_logs.iter().try_for_each(|(origins, found)| self.store_as(state, origins, found, texts))
    }

    /// What was pending in a log becomes a change to its database, by the same authors.
    fn store_as(
        &self,
        state: &mut State,
        origins: &Origins,
        found: &BTreeMap<RelPath, Entry>,
        texts: &Texts,
    ) -> Result<()> {
        let folded = fold_step(&state.ledger, &StepInput::new(found, origins), texts)?;
        let (accepted, transitions) = (&folded.accepted, &folded.transitions);
        self.store_texts(texts, accepted)?;
        self.store_texts(texts, transitions)?;
        let (authors, stamps) = (Authors { origins, by_tool: false }, std::iter::empty());
        self.store.add_snapshot(self.id, accepted, authors, transitions, &[], stamps)?;
        state.apply(accepted);
        state.apply(transitions);
        Ok(())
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

/// A stored database with its stored journal and WAL. Nothing if there is no copy of one of them.
fn with_logs(database: &Entry, logs: [&Entry; 2], texts: &Texts) -> Result<Option<Entry>> {
    if !database.exists() || logs.iter().all(|log| !log.exists()) {
        return Ok(Some(database.clone()));
    }
    let Some(file) = database.file() else { return Ok(None) };
    let mut parts: [Vec<u8>; 3] = Default::default();
    for (part, entry) in parts.iter_mut().zip([database, logs[0], logs[1]]) {
        match entry {
            Entry::File(file) => *part = std::sync::Arc::unwrap_or_clone(texts.bytes(file)?),
            Entry::Absent => {}
            _ => return Ok(None),
        }
    }
    let merged = parts[0].starts_with(sqlite::HEADER).then(|| sqlite::merge(parts).ok()).flatten();
    Ok(merged.map(|bytes| Entry::File(texts.make_with(bytes, file.permissions()))))
}

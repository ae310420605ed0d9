//! Turns what a scan found into steps, for the store and for the live view alike.

use std::collections::{BTreeMap, BTreeSet};

use belay_review::{
    Entry, FileState, Folded, GIT, Origin, Origins, Pending, RelPath, Side, Skipped, Step, Texts,
    Transition, fold_step,
};
use belay_store::Authors;

use crate::authorship::Share;
use crate::capture::Found;
use crate::repositories::GitNews;
use crate::scan::Findings;
use crate::{Result, State, Turn, Workspace};

/// Findings, divided among their authors.
pub(crate) struct Divided {
    pub shares: Vec<Share>,
    as_found: BTreeSet<RelPath>,
}

impl Divided {
    pub fn fold(
        &self,
        share: &Share,
        state: &State,
        git: &GitNews,
        earlier: Option<&Pending>,
        texts: &Texts,
    ) -> Result<Folded> {
        let Share { changed: found, origins, moved_in } = share;
        let (as_found, by_git, incoming) = (&self.as_found, &git.rewritten, &git.incoming);
        let step = Step { found, as_found, moved_in, by_git, incoming, origins, earlier };
        Ok(fold_step(&state.ledger, &step, texts)?)
    }
}

impl State {
    /// `damaged` are the `.git` folders that git can no longer read.
    pub(crate) fn divide(
        &self,
        findings: &Findings,
        editor: Option<Turn>,
        damaged: &BTreeSet<RelPath>,
        texts: &Texts,
    ) -> Divided {
        let mut changed = self.changed(&findings.found);
        let mut as_found: BTreeSet<_> = changed
            .iter()
            .filter(|(path, entry)| self.is_only_news_to_belay(path, entry, findings))
            .map(|(path, _)| path.clone())
            .collect();
        as_found.extend(self.git_housekeeping(&changed, findings, damaged, texts));

        // What was written in a folder before it was closed shows only now.
        let mut shares = Vec::new();
        for (folder, closers) in &self.closed_folders {
            let is_opened_by_hand = changed.contains_key(folder);
            let inside: BTreeMap<_, _> = changed
                .extract_if(.., |path, _| path.is_within(folder) && path != folder)
                .collect();
            if inside.is_empty() || changed.get(folder).is_some_and(|entry| !entry.is_folder()) {
                changed.extend(inside);
                continue;
            }
            let origins =
                if is_opened_by_hand { closers | &self.origins() } else { closers.clone() };
            shares.push(Share { origins, changed: inside, moved_in: BTreeSet::new() });
        }
        shares.extend(self.shares(changed, &findings.found, editor));

        let is_copied =
            |path: &RelPath| self.ledger.disk().get(path).is_some_and(|it| it.file().is_some());
        for share in &mut shares {
            // Belay has no copy of what a listed file was under its old name.
            let surfaced = findings.surfaced.iter().filter(|(new, old)| {
                !is_copied(old) && share.changed.get(*new).is_some_and(|it| it.file().is_some())
            });
            share.moved_in.extend(surfaced.map(|(new, _)| new.clone()).collect::<Vec<_>>());
            as_found.extend(self.users_new_repositories(share));
        }
        Divided { shares, as_found }
    }

    /// Whether Belay has only now read something that it had listed, or the reverse.
    fn is_only_news_to_belay(&self, path: &RelPath, entry: &Entry, findings: &Findings) -> bool {
        let state = self.ledger.state(path);
        if path.is_root() {
            return !state.disk.exists();
        }
        let Some(listed) =
            state.disk.uncaptured().filter(|it| !it.is_folder && state.hunks.is_empty())
        else {
            return findings.logs.contains(path)
                || (findings.surfaced.contains_key(path)
                    && matches!(entry, Entry::Folder { .. })
                    && !state.disk.exists());
        };
        findings.logs.contains(path)
            || (entry.exists()
                && findings.found.get(path).is_some_and(|found| found.matches(listed)))
    }

    /// Those of `found` that differ in more than their stamp.
    pub(crate) fn changed(&self, found: &BTreeMap<RelPath, Found>) -> BTreeMap<RelPath, Entry> {
        let differs = |(path, found): &(&RelPath, &Found)| {
            *self.ledger.disk().get(path).unwrap_or(&Entry::Absent) != found.entry
        };
        found
            .iter()
            .filter(differs)
            .map(|(path, found)| (path.clone(), found.entry.clone()))
            .collect()
    }

    pub(crate) fn apply(&mut self, transitions: &[Transition]) {
        self.ledger.apply(transitions);
        for Transition { path, after, .. } in transitions.iter().filter(|it| it.moves(Side::Disk)) {
            self.stamps.remove(path);
            self.note_entry(path, &after.disk);
        }
    }

    /// Keeps the short lists that spare a search of the whole ledger.
    pub(crate) fn note_entry(&mut self, path: &RelPath, entry: &Entry) {
        if entry.is_uncaptured_for(Skipped::Waiting) {
            self.waiting.insert(path.clone());
        }
        if path.name() == GIT && entry.exists() && path.git_folder().is_none() {
            self.repositories.entry(path.parent()).or_default();
        }
    }

    fn restamp(&mut self, found: &BTreeMap<RelPath, Found>) {
        for (path, found) in found {
            match found.stamp {
                Some(stamp) => self.stamps.insert(path.clone(), stamp),
                None => self.stamps.remove(path),
            };
        }
    }
}

impl Workspace {
    /// Folds findings into the ledger, and stores one step for each of their authors.
    pub(crate) fn keep_steps(
        &self,
        state: &mut State,
        findings: &Findings,
        editor: Option<Turn>,
        git: &GitNews,
        texts: &Texts,
    ) -> Result<()> {
        let found = &findings.found;
        self.collect_stored_packs(state, |path| found.contains_key(path))?;
        // A listed file that has been read under a new name has a copy after all, and so a way back.
        let renamed = findings.surfaced.iter().filter_map(|(new, old)| {
            let listed = state.ledger.disk().get(old)?.uncaptured()?;
            let found = found
                .get(new)
                .filter(|found| found.entry.file().is_some() && found.matches(listed))?;
            Some((old.clone(), found.clone()))
        });
        let renamed: BTreeMap<_, _> = renamed.collect();
        self.adopt(state, &renamed)?;

        let mut divided = state.divide(findings, editor, &git.damaged, texts);
        if !git.updates.is_empty()
            && divided.shares.iter().all(|share| share.origins != state.origins())
        {
            divided.shares.push(Share {
                origins: state.origins(),
                changed: BTreeMap::new(),
                moved_in: BTreeSet::new(),
            });
        }
        let with_git = divided.shares.iter().rposition(|share| share.origins == state.origins());
        for (index, share) in divided.shares.iter().enumerate() {
            let Folded { accepted, transitions } = &divided.fold(share, state, git, None, texts)?;
            let updates = if with_git == Some(index) { &git.updates[..] } else { &[] };
            let stamps = found.iter().filter(|_| index + 1 == divided.shares.len());
            if !found.is_empty() || !updates.is_empty() {
                let mut origins = share.origins.clone();
                let is_by_git = share.changed.keys().any(|path| git.rewritten.contains(path));
                origins.extend(is_by_git.then_some(Origin::Git));
                let authors = Authors { origins: &origins, by_tool: editor.is_some() };
                let stamps = stamps.map(|(path, found)| (path, found.stamp));
                self.store_texts(texts, accepted)?;
                self.store.add_snapshot(
                    self.id,
                    accepted,
                    authors,
                    transitions,
                    updates,
                    stamps,
                )?;
            }
            state.apply(accepted);
            state.apply(transitions);
            state.authorship.note_stored(share);
        }
        state.restamp(found);
        self.queue_waiting_packs(state);
        Ok(())
    }

    /// Gives paths their true entries, as nobody's change.
    pub(crate) fn adopt(&self, state: &mut State, found: &BTreeMap<RelPath, Found>) -> Result<()> {
        let transition = |(path, found): (&RelPath, &Found)| {
            let before = state.ledger.state(path);
            let base =
                if before.base == before.disk { found.entry.clone() } else { before.base.clone() };
            let after = FileState::new(base, found.entry.clone(), before.hunks.clone());
            Transition { path: path.clone(), before, after: after.into() }
        };
        let transitions: Vec<_> = found.iter().map(transition).collect();
        self.keep_silently(state, &transitions, found)
    }

    pub(crate) fn keep_silently(
        &self,
        state: &mut State,
        transitions: &[Transition],
        found: &BTreeMap<RelPath, Found>,
    ) -> Result<()> {
        if !transitions.is_empty() {
            let authors = Authors { origins: &Origins::new(), by_tool: false };
            let stamps = found.iter().map(|(path, found)| (path, found.stamp));
            self.store.add_snapshot(self.id, &[], authors, transitions, &[], stamps)?;
            state.apply(transitions);
            state.restamp(found);
        }
        Ok(())
    }

    /// Stores the texts that a plan made, ahead of the states that name them.
    pub(crate) fn store_texts(&self, texts: &Texts, transitions: &[Transition]) -> Result<()> {
        let intake = self.store.intake();
        let entries = transitions.iter().flat_map(|it| [&it.after.base, &it.after.disk]);
        for id in entries.filter_map(Entry::content) {
            texts.made(id).map(|bytes| intake.add(id, &bytes)).transpose()?;
        }
        Ok(intake.finish()?)
    }
}

//! Makes steps of what a scan found, one for each set of authors, for the store and for the live view alike.

use std::collections::{BTreeMap, BTreeSet};

use belay_review::{
    Entry, FileState, Folded, GIT, Origin, Origins, Pending, RelPath, Side, StepInput, Texts,
    Transition, UncapturedReason, fold_step,
};
use belay_store::Authors;

use crate::authorship::AuthoredChanges;
use crate::capture::Found;
use crate::repositories::GitObservation;
use crate::scan::Findings;
use crate::{Result, State, Turn, Workspace};

/// Findings, divided among their authors.
pub(crate) struct Attribution {
    pub by_author: Vec<AuthoredChanges>,
    baselined: BTreeSet<RelPath>,
}

impl Attribution {
    pub fn fold(
        &self,
        authored: &AuthoredChanges,
        state: &State,
        git: &GitObservation,
        cache: Option<&Pending>,
        texts: &Texts,
    ) -> Result<Folded> {
        let AuthoredChanges { changed: found, origins, moved_in } = authored;
        let (baselined, by_git, incoming) = (&self.baselined, &git.rewritten, &git.incoming);
        let step = StepInput { found, baselined, moved_in, by_git, incoming, origins, cache };
        Ok(fold_step(&state.ledger, &step, texts)?)
    }
}

impl State {
    /// `damaged` are the `.git` folders that git can no longer read.
    pub(crate) fn attribute(
        &self,
        findings: &Findings,
        editor: Option<Turn>,
        damaged: &BTreeSet<RelPath>,
        texts: &Texts,
    ) -> Attribution {
        let mut changed = self.changed(&findings.found);
        let same =
            changed.iter().filter(|it| self.is_only_captured_differently(it.0, it.1, findings));
        let mut baselined: BTreeSet<_> = same.map(|(path, _)| path.clone()).collect();
        baselined.extend(self.git_housekeeping(&changed, findings, damaged, texts));

        // What was written in a folder before it was closed shows only now.
        let mut by_author = Vec::new();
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
            by_author.push(AuthoredChanges::new(origins, inside));
        }
        by_author.extend(self.by_author(changed, &findings.found, editor));

        let is_copied = |path: &RelPath| self.ledger.entry(path).file().is_some();
        for authored in &mut by_author {
            // Belay has no copy of what an uncaptured file was under its old name.
            let renamed_uncaptured = findings.renamed_uncaptured.iter().filter(|(new, old)| {
                !is_copied(old) && authored.changed.get(*new).is_some_and(|it| it.file().is_some())
            });
            authored
                .moved_in
                .extend(renamed_uncaptured.map(|(new, _)| new.clone()).collect::<Vec<_>>());
            baselined.extend(self.users_new_repositories(authored));
        }
        Attribution { by_author, baselined }
    }

    /// Whether the path is as it was, and Belay has only begun or ceased to keep a copy of it.
    fn is_only_captured_differently(
        &self,
        path: &RelPath,
        entry: &Entry,
        findings: &Findings,
    ) -> bool {
        let state = self.ledger.state(path);
        if path.is_root() {
            return !state.disk.exists();
        }
        let Some(listed) =
            state.disk.uncaptured().filter(|it| !it.is_folder && state.hunks.is_empty())
        else {
            return findings.logs.contains(path)
                || (findings.renamed_uncaptured.contains_key(path)
                    && matches!(entry, Entry::Folder { .. })
                    && !state.disk.exists());
        };
        findings.logs.contains(path)
            || (entry.exists()
                && findings.found.get(path).is_some_and(|found| found.matches(listed)))
    }

    /// Those of `found` that differ in more than their stamp.
    pub(crate) fn changed(&self, found: &BTreeMap<RelPath, Found>) -> BTreeMap<RelPath, Entry> {
        let differs = |(path, found): &(&RelPath, &Found)| *self.ledger.entry(path) != found.entry;
        found.iter().filter(differs).map(|(path, it)| (path.clone(), it.entry.clone())).collect()
    }

    pub(crate) fn apply(&mut self, transitions: &[Transition]) {
        self.ledger.apply(transitions);
        for Transition { path, after, .. } in transitions.iter().filter(|it| it.moves(Side::Disk)) {
            self.stamps.remove(path);
            self.note_entry(path, &after.disk);
        }
    }

    /// Adds the path to the lists that spare a search of the whole ledger.
    pub(crate) fn note_entry(&mut self, path: &RelPath, entry: &Entry) {
        if entry.is_uncaptured_for(UncapturedReason::Waiting) {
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
    pub(crate) fn store_steps(
        &self,
        state: &mut State,
        findings: &Findings,
        editor: Option<Turn>,
        git: &GitObservation,
        texts: &Texts,
    ) -> Result<()> {
        let found = &findings.found;
        self.collect_stored_packs(state, |path| found.contains_key(path))?;
        // An uncaptured file that has been read under a new name has a copy after all, and so a way back.
        let renamed = findings.renamed_uncaptured.iter().filter_map(|(new, old)| {
            let listed = state.ledger.disk().get(old)?.uncaptured()?;
            let found = found
                .get(new)
                .filter(|found| found.entry.file().is_some() && found.matches(listed))?;
            Some((old.clone(), found.clone()))
        });
        let renamed: BTreeMap<_, _> = renamed.collect();
        self.store_entries(state, &renamed)?;

        let mut attribution = state.attribute(findings, editor, &git.damaged, texts);
        if !git.updates.is_empty()
            && attribution.by_author.iter().all(|authored| authored.origins != state.origins())
        {
            attribution.by_author.push(AuthoredChanges::new(state.origins(), BTreeMap::new()));
        }
        let with_git =
            attribution.by_author.iter().rposition(|authored| authored.origins == state.origins());
        for (index, authored) in attribution.by_author.iter().enumerate() {
            let Folded { accepted, transitions } =
                &attribution.fold(authored, state, git, None, texts)?;
            let updates = if with_git == Some(index) { &git.updates[..] } else { &[] };
            let stamps = found.iter().filter(|_| index + 1 == attribution.by_author.len());
            if !found.is_empty() || !updates.is_empty() {
                let mut origins = authored.origins.clone();
                let is_by_git = authored.changed.keys().any(|path| git.rewritten.contains(path));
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
            state.authorship.note_stored(authored);
        }
        state.restamp(found);
        self.queue_waiting_packs(state);
        Ok(())
    }

    /// Replaces the ledger's entries by these, as nobody's change.
    pub(crate) fn store_entries(
        &self,
        state: &mut State,
        found: &BTreeMap<RelPath, Found>,
    ) -> Result<()> {
        let transition = |(path, found): (&RelPath, &Found)| {
            let before = state.ledger.state(path);
            let base =
                if before.base == before.disk { found.entry.clone() } else { before.base.clone() };
            let after = FileState::new(base, found.entry.clone(), before.hunks.clone());
            Transition { path: path.clone(), before, after: after.into() }
        };
        let transitions: Vec<_> = found.iter().map(transition).collect();
        self.store_unattributed(state, &transitions, found)
    }

    pub(crate) fn store_unattributed(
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
        let writer = self.store.content_writer();
        let entries = transitions.iter().flat_map(|it| [&it.after.base, &it.after.disk]);
        for id in entries.filter_map(Entry::content) {
            texts.made(id).map(|bytes| writer.add(id, &bytes)).transpose()?;
        }
        Ok(writer.finish()?)
    }
}

//! The changes in a `.git` that are nothing to review, and so go straight into the baseline.

use std::collections::{BTreeMap, BTreeSet};

use belay_review::{Entry, FileState, GIT, RelPath, Texts, diff, has_turn, pending_repositories};

use crate::State;
use crate::authorship::AuthoredChanges;
use crate::scan::Findings;

impl State {
    /// What git has done in a `.git` that is still intact. Its refs and staging are reviewed as git reports them.
    pub(crate) fn git_housekeeping(
        &self,
        changed: &BTreeMap<RelPath, Entry>,
        findings: &Findings,
        damaged: &BTreeSet<RelPath>,
        texts: &Texts,
    ) -> Vec<RelPath> {
        let mut by_folder: BTreeMap<RelPath, Vec<_>> = BTreeMap::new();
        for (path, entry) in changed {
            if let Some(folder) = path.git_folder() {
                by_folder.entry(folder).or_default().push((path, entry));
            }
        }
        let pending = std::cell::LazyCell::new(|| pending_repositories(self.ledger.pending()));
        let has_lost_checkout = changed.iter().any(|(path, it)| path.name() == GIT && !it.exists());
        let is_lost = |(path, entry): &(&RelPath, &Entry)| {
            !entry.exists()
                && (path.is_git_valuable() || (has_lost_checkout && path.is_git_worktree()))
        };
        by_folder.retain(|folder, inside| {
            let is_there = self.ledger.disk().contains_key(folder)
                && changed.get(folder).is_none_or(Entry::is_folder);
            // Git never changes who may read its objects.
            let objects = folder.join(b"objects");
            let is_chmodded = !self.turns.is_empty()
                && changed.contains_key(&objects)
                && self.ledger.disk().contains_key(&objects);
            is_there
                && !is_chmodded
                && (self.turns.is_empty() || !inside.iter().any(is_lost))
                && !self.is_replaced(folder, findings)
                && !damaged.contains(folder)
                && !pending.contains_key(folder)
        });
        let is_harmless = |path: &RelPath, entry: &Entry| {
            let state = self.ledger.state(path);
            let risky = |entry: &Entry| match entry {
                Entry::Absent => Some(Vec::new()),
                entry => belay_git::risky_settings(&texts.bytes(entry.text()?).ok()?).ok(),
            };
            let is_config = path.name().starts_with(b"config");
            let is_list = path.parent().name() == b"info";
            // Even a harmless setting is the user's, such as a branch's upstream or their address.
            let keeps_all = || {
                let (Some(old), Some(new)) = (state.disk.text(), entry.text()) else {
                    return !state.disk.exists();
                };
                let lines = texts.lines(old).ok().zip(texts.lines(new).ok());
                lines.is_some_and(|(old, new)| {
                    diff(&old, &new).iter().all(|edit| edit.old.is_empty())
                })
            };
            let permissions = state.disk.permissions().zip(entry.permissions());
            path.is_git_settings()
                && state.hunks.is_empty()
                && permissions.is_none_or(|(then, now)| now == then)
                && (self.turns.is_empty() || keeps_all())
                && (is_list
                    || (is_config
                        && risky(&state.disk).is_some_and(|before| Some(before) == risky(entry))))
        };
        let paths = by_folder.into_values().flatten();
        paths
            .filter(|(path, entry)| {
                (path.is_git_internal() && !is_linked_hooks(path, entry))
                    || is_harmless(path, entry)
            })
            .map(|(path, _)| path.clone())
            .collect()
    }

    /// Whether another folder has taken this one's name.
    pub(crate) fn is_replaced(&self, folder: &RelPath, findings: &Findings) -> bool {
        let identities = self.stamps.get(folder).zip(findings.found.get(folder));
        // A folder that is copied to another disk, or mounted anew, has another identity and the same files.
        let has_lost = || folder.below(&findings.found).any(|(_, found)| !found.entry.exists());
        identities.is_some_and(|(then, now)| now.stamp != Some(*then)) && has_lost()
    }

    /// A repository that no turn made is nothing to review, unless it may be one that went missing elsewhere.
    pub(crate) fn users_new_repositories(&self, authored: &AuthoredChanges) -> Vec<RelPath> {
        let AuthoredChanges { origins, changed, .. } = authored;
        let is_upgrade = self.notes.budget.is_none();
        let is_lost = |(path, entry): (&RelPath, &Entry)| path.name() == GIT && !entry.exists();
        let pending = self.ledger.pending().iter().map(|(path, state)| (path, &state.disk));
        let mut new = changed
            .keys()
            .filter(|path| path.name() == GIT && *self.ledger.state(path) == FileState::default())
            .peekable();
        if new.peek().is_none()
            || (!is_upgrade && (has_turn(origins) || changed.iter().chain(pending).any(is_lost)))
        {
            return Vec::new();
        }
        new.flat_map(|folder| folder.below(changed).map(|(path, _)| path).chain([folder]))
            .cloned()
            .collect()
    }
}

/// A link in the place of `hooks` brings in every hook at its target.
fn is_linked_hooks(path: &RelPath, entry: &Entry) -> bool {
    path.name() == b"hooks" && matches!(entry, Entry::Link(_))
}

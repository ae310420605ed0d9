//! What the index and its flags go back to.

use std::collections::{BTreeMap, BTreeSet};

use belay_review::RelPath;

use super::Planner;
use crate::change::list_briefly;
use crate::error::unless_failed;
use crate::{Delta, IndexEntry, Result, Staged, Tree};

impl Planner<'_> {
    /// The index follows HEAD, and differs from it as it did before the turn, or as it was staged since.
    pub(super) fn put_staging_back(&mut self) -> Result<()> {
        let (repository, commit) = (self.repository, self.target.head.commit.clone());
        if self.turn.staged.is_empty() && commit == self.now.head.commit {
            return Ok(());
        }
        let tree = repository.tree(commit.as_deref())?;
        let turns_end = self.turn.head.after.commit.as_deref();
        let committed_since = unless_failed(repository.diff_trees(turns_end, commit.as_deref()))?;
        let keeps_commits = self.kept.contains(&self.turn.head.before.branch);
        let mut index: BTreeMap<_, _> =
            self.now.staged.iter().map(|(path, it)| (path.clone(), it.index.clone())).collect();
        let (mut restored, mut restaged) = (BTreeMap::new(), Vec::new());
        for (path, Delta { before, after }) in &self.turn.staged {
            let is_as_left = index.get(path) == after.as_ref().map(|it| &it.index);
            let head = tree.get(path);
            let is_consumed = |it: &&Staged| {
                it.index == head.cloned().into() || (keeps_commits && it.head.as_ref() != head)
            };
            let has_its_base = |it: &Staged| {
                it.head.as_ref() == head
                    || committed_since.as_ref().is_some_and(|it| !it.contains_key(path))
            };
            match before.as_ref().filter(|it| !is_consumed(it)) {
                None if is_as_left => drop(index.remove(path)),
                None => {}
                Some(old) if index.get(path) == Some(&old.index) => {}
                Some(old) if is_as_left && has_its_base(old) => {
                    restored.insert(path.clone(), old.index.clone());
                }
                Some(_) => restaged.push(path),
            }
        }
        let restaged = list_briefly(&restaged);
        let blobs = |entry: &IndexEntry| entry.blobs().cloned().collect::<BTreeSet<_>>();
        let (any_pruned, mut pruned) =
            (repository.is_missing_any(&restored.values().flat_map(blobs).collect())?, Vec::new());
        for (path, entry) in &restored {
            if any_pruned && repository.is_missing_any(&blobs(entry))? {
                pruned.push(path);
            } else {
                index.insert(path.clone(), entry.clone());
            }
        }
        if let Some(paths) = restaged {
            self.add_conflict("index", format!("The staging of {paths} has changed again since."));
        }
        if let Some(paths) = list_briefly(&pruned) {
            self.add_conflict("index", format!("Git has pruned what was staged in {paths}."));
        }
        self.target.staged = staged(index, &tree);
        Ok(())
    }

    /// Flags that have changed again since stay.
    pub(super) fn put_flags_back(&mut self) -> Result<()> {
        if self.turn.flags.is_empty() {
            return Ok(());
        }
        let tree = self.repository.tree(self.target.head.commit.as_deref())?;
        for (path, Delta { before, after }) in &self.turn.flags {
            let has_entry = self
                .target
                .staged
                .get(path)
                .map_or(tree.contains_key(path), |it| it.index.is_file());
            if self.now.flags.get(path) == after.as_ref() {
                match before.filter(|_| has_entry) {
                    Some(flags) => self.target.flags.insert(path.clone(), flags),
                    None => self.target.flags.remove(path),
                };
            }
        }
        Ok(())
    }
}

/// How an index differs from `tree` if it has these entries, and otherwise the tree's, as far as there is room.
fn staged(mut index: BTreeMap<RelPath, IndexEntry>, tree: &Tree) -> BTreeMap<RelPath, Staged> {
    let files = index.iter().filter(|(_, entry)| entry.is_file()).map(|(path, _)| path);
    let around = |path: &RelPath| {
        let below = path.below(tree).map(|(other, _)| other.clone());
        path.ancestors().chain(below).collect::<Vec<_>>()
    };
    for path in files.flat_map(around).collect::<Vec<_>>() {
        index.entry(path).or_insert(IndexEntry::Absent);
    }
    let differing = index.into_iter().filter_map(|(path, index)| {
        let head = tree.get(&path).cloned();
        (index != head.clone().into()).then_some((path, Staged { head, index }))
    });
    differing.collect()
}

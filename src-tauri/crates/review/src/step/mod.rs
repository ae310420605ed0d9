//! Folds what a scan found into the ledger.

mod baselined;
mod cache;
mod origins;

use std::collections::{BTreeMap, BTreeSet};

use self::baselined::split_baselined;
use self::origins::{add_across_rename, credit_git, follow_rename, recall_origins};
use crate::automatic::accept_before_turn;
use crate::fold::set_side;
use crate::ledger::Draft;
use crate::pairing::match_renames;
use crate::tree::fix_folders;
use crate::{
    Entry, FileState, Ledger, Origin, Origins, Pending, RelPath, Result, Side, Texts, Transition,
    has_turn, pending_repositories,
};

/// What one author has changed on the disk since the latest snapshot.
pub struct StepInput<'a> {
    /// What is now at each path that has changed.
    pub found: &'a BTreeMap<RelPath, Entry>,
    pub origins: &'a Origins,
    /// The paths that go straight into the baseline: what Belay has only now read, and git's own files.
    pub baselined: &'a BTreeSet<RelPath>,
    /// See [`crate::Hunk::moved_in`].
    pub moved_in: &'a BTreeSet<RelPath>,
    /// The paths that a git command rewrote.
    pub by_git: &'a BTreeSet<RelPath>,
    /// For a file that git and someone else both wrote: the texts before and after the work that git brought in.
    pub incoming: &'a BTreeMap<RelPath, [Vec<u8>; 2]>,
    /// The result of an earlier fold with the same origins into the same ledger. The live view passes it so that only
    /// the files that have changed again are read. A fold that used it must not be stored.
    pub cache: Option<&'a Pending>,
}

impl<'a> StepInput<'a> {
    /// Plain edits, with no part for git in them.
    pub fn new(found: &'a BTreeMap<RelPath, Entry>, origins: &'a Origins) -> Self {
        let (none, incoming) = const { (&BTreeSet::new(), &BTreeMap::new()) };
        Self {
            found,
            origins,
            baselined: none,
            moved_in: none,
            by_git: none,
            incoming,
            cache: None,
        }
    }

    fn origins_at(&self, path: &RelPath) -> Origins {
        let git = self.by_git.contains(path).then_some(Origin::Git);
        self.origins.iter().copied().chain(git).collect()
    }
}

pub struct Folded {
    /// Outside hunks that are accepted first, so that a turn's change shows against what the user had.
    pub accepted: Vec<Transition>,
    pub transitions: Vec<Transition>,
}

pub fn fold_step(ledger: &Ledger, step: &StepInput, texts: &Texts) -> Result<Folded> {
    let (baselined, to_review) = split_baselined(ledger, step);
    let (mut changes, mut reused) = (Vec::new(), Pending::new());
    for (path, entry) in to_review {
        match step.reusable_state(ledger, path, entry) {
            Some(state) => _ = reused.insert(path.clone(), state.clone()),
            None => changes.push((path, entry)),
        }
    }
    let all = changes.iter().copied().chain(reused.iter().map(|(path, it)| (path, &it.disk)));
    let accepted = match has_turn(step.origins) {
        true => accept_before_turn(ledger, all, step.origins, texts)?,
        false => Draft::new(ledger),
    };

    let (mut draft, repositories) = (accepted.clone(), pending_repositories(ledger.pending()));
    for &(path, entry) in &changes {
        let (before, mut origins) = (accepted.state(path), step.origins_at(path));
        // No part of a pending repository may pass for the user's alone, and be accepted without the rest.
        let repository = path.git_folder().and_then(|folder| repositories.get(&folder));
        origins.extend(repository.into_iter().flatten());
        let mut state =
            set_side(path, &before, Side::Disk, entry.clone(), (&origins).into(), texts)?;
        if step.moved_in.contains(path) {
            state.mark_moved_in(&before.ids());
        }
        draft.set(path, state);
    }
    draft.changed.extend(reused.clone());
    let recalled_renames = recall_origins(&mut draft, &accepted, &changes, step.origins, texts)?;

    let (mut deleted, mut added) = (Vec::new(), Vec::new());
    for &(path, entry) in &changes {
        match (ledger.disk().get(path).filter(|was| was.is_leaf()), entry.is_leaf()) {
            (Some(was), false) => deleted.push((path, was)),
            (None, true) => added.push((path, entry)),
            _ => {}
        }
    }
    for (from, to) in match_renames(&deleted, &added, |_, _| true, texts) {
        follow_rename(&mut draft, &accepted, [from, to], step, texts)?;
    }
    draft.update_renames(&accepted, step.origins, step.already_paired(&reused), texts)?;
    for (path, origins) in recalled_renames {
        add_across_rename(&mut draft, path, &accepted.logical_file(path).ids(), &origins, texts)?;
    }
    for (path, sides) in step.incoming.iter().filter(|(path, _)| step.found.contains_key(path)) {
        credit_git(&mut draft, path, &accepted.logical_file(path).ids(), sides, texts)?;
    }

    let paths: Vec<_> = baselined.iter().map(|(path, _)| (*path).clone()).collect();
    for (path, entry) in baselined {
        draft.set(path, FileState::clean(entry.clone()));
    }
    fix_folders(&mut draft, Side::Base, &paths, step.origins, texts)?;
    Ok(Folded { accepted: accepted.transitions(), transitions: draft.since(&accepted) })
}

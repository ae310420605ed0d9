//! An operation's part in git: putting back refs and staging, and the objects that they need.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use belay_git::{Change, Repository, RevertPlan, short_name};
use belay_ids::StepId;
use belay_review::{Entry, FileState, GIT, RelPath, Transition};
use belay_store::{OperationKind, RepositoryUpdate};

use crate::repositories::{answer, decode, encode};
use crate::{Error, Result, State, Workspace};

#[derive(Default)]
pub struct GitPlan {
    /// By the path of the checkout.
    pub(crate) changes: Vec<(RelPath, Repository, Change)>,
    pub conflicts: Vec<GitConflict>,
    /// Whole sentences, on what it does and what it cannot do.
    pub notes: Vec<String>,
    /// Whether a repository has to come back before its refs can.
    pub(crate) is_unfinished: bool,
}

#[derive(Debug, Clone)]
pub struct GitConflict {
    /// The repository's `.git`.
    pub path: RelPath,
    pub message: String,
    /// Whether keeping the lost commits on a new branch would lift it.
    pub yields_to_branch: bool,
}

impl GitPlan {
    pub(crate) fn journal(&self) -> Result<Vec<RepositoryUpdate>> {
        let update = |(path, _, change): &(RelPath, _, Change)| {
            Ok(RepositoryUpdate { path: path.clone(), state: None, change: Some(encode(change)?) })
        };
        self.changes.iter().map(update).collect()
    }

    pub(crate) fn apply(&self) -> belay_git::Result<()> {
        self.changes.iter().try_for_each(|(_, repository, change)| repository.apply(change))
    }
}

impl Workspace {
    /// What these steps did to each repository, oldest first.
    pub(crate) fn git_changes(
        &self,
        steps: &BTreeSet<StepId>,
    ) -> Result<BTreeMap<RelPath, Vec<Change>>> {
        let mut changes = BTreeMap::<_, Vec<_>>::new();
        let Some(first) = steps.first() else { return Ok(changes) };
        let since = self.store.repository_changes(self.id, first.previous())?;
        for it in since.into_iter().filter(|it| steps.contains(&it.step)) {
            changes.entry(it.path).or_default().push(decode(&it.change)?);
        }
        Ok(changes)
    }

    /// `plan` takes back one repository's changes. One whose own files the operation writes is left to those.
    pub(crate) fn plan_git(
        &self,
        state: &State,
        changes: BTreeMap<RelPath, Vec<Change>>,
        transitions: &[Transition],
        plan: impl Fn(&Repository, &[Change], &belay_git::State) -> belay_git::Result<RevertPlan>,
    ) -> Result<GitPlan> {
        let mut git = GitPlan::default();
        for (path, changes) in changes {
            let folder = path.join(GIT);
            if transitions.iter().any(|it| it.path.is_within(&folder) && it.path.is_git_internal())
            {
                git.is_unfinished = true;
                continue;
            }
            let conflict = |message, yields_to_branch| GitConflict {
                path: folder.clone(),
                message,
                yields_to_branch,
            };
            let now = state.repositories.get(&path).and_then(|known| known.state.as_ref());
            let Some((repository, now)) = self.repository(&path).zip(now) else {
                let message = format!(
                    "Git cannot read {folder}, so its branches and staging cannot be put back."
                );
                git.conflicts.push(conflict(message, false));
                continue;
            };
            match plan(&repository, &changes, now) {
                Err(cause) if cause.is_transient() => return Err(Error::Git(cause)),
                Err(cause) => {
                    let message = format!(
                        "The branches and staging of {folder} cannot be put back: {cause}."
                    );
                    git.conflicts.push(conflict(message, false));
                }
                Ok(RevertPlan { change, conflicts, notes }) => {
                    let spared = spared(&changes, now, &change)
                        .filter(|name| conflicts.iter().all(|it| it.name != *name));
                    git.notes.extend(done(&change).chain(notes));
                    let stays = |name| format!("{name} stays where it is, with its new commits.");
                    git.notes.extend(spared.map(stays));
                    let conflicts = conflicts.into_iter();
                    git.conflicts
                        .extend(conflicts.map(|it| conflict(it.message, it.yields_to_branch)));
                    git.notes
                        .extend(change.events.iter().map(|event| format!("{}.", event.summary)));
                    git.changes.extend((!change.is_empty()).then_some((path, repository, change)));
                }
            }
        }
        Ok(git)
    }

    /// Writes back the object files that have gone since `after_step`, wherever these changes need what was pruned.
    pub(crate) fn restore_objects(
        &self,
        state: &mut State,
        changes: &BTreeMap<RelPath, Vec<Change>>,
        after_step: StepId,
    ) -> Result<()> {
        let mut lacking = Vec::new();
        for (path, changes) in changes {
            let Some(repository) = self.repository(path) else { continue };
            for change in changes {
                if answer(repository.is_missing_objects(change))? == Some(true) {
                    lacking.push(path.join(GIT).join(b"objects"));
                }
            }
        }
        if lacking.is_empty() {
            return Ok(());
        }
        // Indexes of several packs, and graphs, describe what was there then.
        let is_object = |path: &RelPath| {
            let is_in =
                |objects: &RelPath| path.parent() == *objects || path.parent().parent() == *objects;
            lacking.iter().any(is_in)
                && (path.name().starts_with(b"pack-")
                    || path.name().iter().all(u8::is_ascii_hexdigit))
        };
        let mut gone: BTreeMap<RelPath, Entry> = BTreeMap::new();
        for row in self.store.steps(self.id, after_step)? {
            for Transition { path, before, .. } in
                self.store.entry_changes(row.id)?.into_iter().filter(|it| is_object(&it.path))
            {
                let is_stored =
                    before.disk.content().map(|id| self.store.has_content(id)).transpose()?;
                if is_stored.unwrap_or(before.disk.is_folder())
                    && *state.ledger.state(&path) == FileState::default()
                {
                    gone.insert(path, before.disk.clone());
                }
            }
        }
        let has_folder = |path: &RelPath| {
            gone.contains_key(&path.parent()) || state.ledger.disk().contains_key(&path.parent())
        };
        let back =
            gone.iter().filter(|(path, _)| has_folder(path)).map(|(path, entry)| Transition {
                path: path.clone(),
                before: Arc::default(),
                after: FileState::clean(entry.clone()).into(),
            });
        let back: Vec<_> = back.collect();
        let summary = "Brought back what git had pruned";
        self.execute_automatic(state, OperationKind::Restore, summary, |_, _| Ok(back))
    }

    /// Takes back the git part of an operation that did not finish.
    pub(crate) fn roll_back_git(&self, step: StepId) -> Result<()> {
        for (path, changes) in self.git_changes(&[step].into())? {
            for (repository, change) in self.repository(&path).into_iter().zip(changes) {
                answer(repository.roll_back(&change))?;
            }
        }
        Ok(())
    }
}

/// What a planned change does, but for the branches that its events name.
fn done(change: &Change) -> impl Iterator<Item = String> {
    const MOST_NAMED: usize = 5;
    let refs = |is_deleted: bool| {
        let refs = change.refs.iter().filter(|(_, id)| id.after.is_none() == is_deleted);
        let is_untold = |name: &String| change.events.iter().all(|event| event.name != *name);
        let mut names: Vec<_> = refs.map(|(name, _)| short_name(name)).filter(is_untold).collect();
        let more = names.drain(MOST_NAMED.min(names.len())..).count();
        names.extend((more > 0).then(|| format!("{more} more")));
        names
    };
    let (mut back, in_progress) = (refs(false), &change.in_progress);
    let others = [
        (change.head.before.branch != change.head.after.branch, "HEAD"),
        (change.stash.is_some(), "the stash"),
        (change.has_staging(), "the staging"),
        (
            !in_progress.is_unchanged() && in_progress.after.is_some(),
            "the merge that was under way",
        ),
    ];
    back.extend(others.into_iter().filter(|(has_moved, _)| *has_moved).map(|(_, it)| it.into()));
    let lists = [("Put back", back), ("Deleted", refs(true))].into_iter();
    let lists = lists.filter(|(_, names)| !names.is_empty());
    lists.map(|(verb, names)| format!("{verb} in git: {}.", names.join(", ")))
}

/// The branches, and a detached HEAD, that `plan` does not put back as `changes` found them.
fn spared(
    changes: &[Change],
    now: &belay_git::State,
    plan: &Change,
) -> impl Iterator<Item = String> {
    let first: BTreeMap<_, _> =
        changes.iter().rev().flat_map(|it| &it.refs).map(|(name, id)| (name, &id.before)).collect();
    let stays = |(name, then): &(&RelPath, &Option<String>)| {
        plan.refs.get(*name).map_or(now.refs.get(*name), |id| id.after.as_ref()) != then.as_ref()
    };
    let head = if plan.head.is_unchanged() { &now.head } else { &plan.head.after };
    let has_moved = changes.iter().any(|it| !it.head.is_unchanged());
    let is_detached = has_moved
        && head.branch.is_none()
        && changes.first().is_some_and(|it| it.head.before != *head);
    let branches =
        Vec::from_iter(first.into_iter().filter(stays).map(|(name, _)| short_name(name)));
    branches.into_iter().chain(is_detached.then(|| "HEAD".into()))
}

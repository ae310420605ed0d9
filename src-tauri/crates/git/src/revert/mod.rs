//! Plans how to take a turn's changes back from the repository as it is now.

mod refs;
mod staging;

use std::collections::BTreeSet;

use serde::{Deserialize, Serialize};

use crate::state::is_branch;
use crate::{Change, Delta, Operation, RefName, Repository, Result, State};

#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct RevertPlan {
    /// From now to the target, without what is in conflict. Its events name the branches that keep lost commits.
    pub change: Change,
    pub conflicts: Vec<Conflict>,
    /// Whole sentences, on what it cannot bring back.
    pub notes: Vec<String>,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Conflict {
    /// As in an event.
    pub name: String,
    /// One sentence, with its full stop.
    pub message: String,
    /// Whether `keep_lost_on_branch` would lift it.
    pub yields_to_branch: bool,
}

impl Repository {
    /// `changes` are one turn's, oldest first. Commits stay if the turn only added some, and so does a new branch
    /// that holds new commits. The plan is made from `now`, and writes nothing.
    pub fn plan_revert(
        &self,
        changes: &[Change],
        now: &State,
        keep_lost_on_branch: bool,
    ) -> Result<RevertPlan> {
        let mut planner = Planner::new(self, changes, now);
        planner.keeps_lost = keep_lost_on_branch;
        planner.keep_new_commits()?;
        planner.plan()
    }

    /// The exact inverse of a change that was applied, except that of what was under way only a merge is resumed.
    pub fn plan_undo(&self, done: &Change, now: &State) -> Result<RevertPlan> {
        Planner::new(self, std::slice::from_ref(done), now).plan()
    }
}

struct Planner<'a> {
    repository: &'a Repository,
    changes: &'a [Change],
    /// The changes as one.
    turn: Change,
    /// The refs that someone else moved between two of the changes, and for no name HEAD.
    interrupted: BTreeSet<Option<RefName>>,
    /// The refs that keep the turn's commits, likewise.
    kept: BTreeSet<Option<RefName>>,
    keeps_lost: bool,
    now: &'a State,
    target: State,
    conflicts: Vec<Conflict>,
    /// The commits that no ref can get back, each with the name that it had.
    lost: Vec<(String, String)>,
}

impl<'a> Planner<'a> {
    fn new(repository: &'a Repository, changes: &'a [Change], now: &'a State) -> Self {
        let (turn, interrupted) = join(changes);
        Self {
            repository,
            changes,
            turn,
            interrupted,
            kept: BTreeSet::new(),
            keeps_lost: false,
            now,
            target: now.clone(),
            conflicts: Vec::new(),
            lost: Vec::new(),
        }
    }

    fn plan(mut self) -> Result<RevertPlan> {
        self.put_refs_back()?;
        self.put_stash_back()?;
        self.put_staging_back()?;
        self.put_flags_back()?;
        self.quit_in_progress();
        let notes = Vec::from_iter(self.resume_merge()?);
        let events = self.keep_lost_commits()?;
        let change = Change { events, ..Change::between(self.now, &self.target) };
        Ok(RevertPlan { change, conflicts: self.conflicts, notes })
    }

    fn put_stash_back(&mut self) -> Result<()> {
        let mut list = self.now.stash.clone();
        for stash in self.changes.iter().rev().flat_map(|change| &change.stash) {
            list = if list == stash.after { stash.before.clone() } else { stash.invert(&list) };
        }
        for stash in std::mem::take(&mut list) {
            if !stash.is_in(&self.now.stash) && self.is_pruned(Some(&stash.commit))? {
                let message = String::from_utf8_lossy(&stash.message);
                self.add_conflict("stash", format!("Git has pruned the stash “{message}”."));
            } else {
                list.push(stash);
            }
        }
        self.target.stash = list;
        Ok(())
    }

    /// Takes up the merge that the turn ended, if HEAD and the staging are back. Otherwise it says what is missing.
    fn resume_merge(&mut self) -> Result<Option<String>> {
        let Delta { before: Some(ended), after } = &self.turn.in_progress else { return Ok(None) };
        if after.as_ref() == Some(ended) || self.target.in_progress.is_some() {
            return Ok(None);
        }
        let (repository, head) = (self.repository, &self.target.head);
        let is_back = *head == self.turn.head.before;
        if is_back
            && ended.can_resume()
            && self.conflicts.iter().all(|it| it.name != "index")
            && !repository.is_missing_any(&ended.commits().cloned().collect())?
        {
            self.target.in_progress = Some(ended.clone());
            return Ok(None);
        }
        let command = ended.operation.command();
        let way_on = match (ended.operation, &ended.incoming) {
            (Operation::Merge, Some(id)) if !repository.is_reachable(id, &head.commit)? => {
                format!(
                    "a commit now would be no merge. Stash your work, and run `git merge {id:.7}`"
                )
            }
            _ if !is_back => return Ok(None),
            (Operation::Rebase, _) => "HEAD is detached where it had stopped. Stash what you want \
                to keep, switch to your branch and rebase again"
                .into(),
            _ => format!("commit what it had done, and run `git {command}` for what is left"),
        };
        Ok(Some(format!("The {command} that was under way is not resumed: {way_on}.")))
    }

    /// Quits the merge or the like that the turn left half-way. Under any other, little can be moved safely.
    fn quit_in_progress(&mut self) {
        let Some(in_progress) = &self.now.in_progress else { return };
        let Delta { before, after } = &self.turn.in_progress;
        let is_the_turns = before.is_none() && after.as_ref() == Some(in_progress);
        if is_the_turns && self.now.head == self.turn.head.after {
            self.target.in_progress = None;
            return;
        }
        let mut moved =
            self.now.refs.iter().filter(|(name, id)| self.target.refs.get(name) != Some(id));
        let moves_staging =
            self.target.staged != self.now.staged && before.as_ref() != Some(in_progress);
        if self.target.head != self.now.head
            || moves_staging
            || moved.any(|(name, _)| is_branch(name))
        {
            let command = in_progress.operation.command();
            (self.target, self.lost) = (self.now.clone(), Vec::new());
            let message = format!(
                "A {command} is under way: end it with `git {command} --continue` or `--abort`."
            );
            self.add_conflict("HEAD", message);
        }
    }

    fn is_pruned(&self, id: Option<&String>) -> Result<bool> {
        self.repository.is_missing_any(&id.into_iter().cloned().collect())
    }

    fn add_conflict(&mut self, name: &str, message: String) {
        self.conflicts.push(Conflict { name: name.into(), message, yields_to_branch: false });
    }
}

/// Several changes as one, and what someone else moved between two of them. A change that left HEAD alone still says
/// where HEAD was.
fn join(changes: &[Change]) -> (Change, BTreeSet<Option<RefName>>) {
    let mut interrupted = BTreeSet::new();
    let Some((first, rest)) = changes.split_first() else { return Default::default() };
    let mut turn = first.clone();
    for next in rest {
        if !turn.head.after.is_at(&next.head.before) {
            if turn.head.before.is_at(&turn.head.after) {
                turn.head.before = next.head.before.clone();
            } else {
                interrupted.insert(None);
            }
        }
        turn.head.after = next.head.after.clone();
        if turn.in_progress.is_unchanged() {
            turn.in_progress.before = next.in_progress.before.clone();
        }
        turn.in_progress.after = next.in_progress.after.clone();
        for (name, id) in &next.refs {
            let whole = turn
                .refs
                .entry(name.clone())
                .or_insert_with(|| Delta { before: id.before.clone(), after: id.before.clone() });
            if std::mem::replace(&mut whole.after, id.after.clone()) != id.before {
                interrupted.insert(Some(name.clone()));
            }
        }
        for (path, staged) in &next.staged {
            // What someone else staged in between is the later word.
            match turn.staged.get_mut(path).filter(|whole| whole.after == staged.before) {
                Some(whole) => whole.after = staged.after.clone(),
                None => drop(turn.staged.insert(path.clone(), staged.clone())),
            }
        }
        for (path, flags) in &next.flags {
            turn.flags.entry(path.clone()).or_insert_with(|| flags.clone()).after = flags.after;
        }
        if let Some(list) = &next.stash {
            turn.stash.get_or_insert_with(|| list.clone()).after = list.after.clone();
        }
        turn.events.extend(next.events.iter().cloned());
        turn.commits.extend(next.commits.iter().cloned());
    }
    turn.refs.retain(|_, id| !id.is_unchanged());
    turn.staged.retain(|_, staged| !staged.is_unchanged());
    turn.flags.retain(|_, flags| !flags.is_unchanged());
    (turn, interrupted)
}

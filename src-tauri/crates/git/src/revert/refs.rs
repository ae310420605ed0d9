//! Which of a turn's commits stay, and where the branches, the tags and HEAD go.

use std::collections::{BTreeMap, BTreeSet};

use belay_review::RelPath;

use super::Planner;
use crate::state::{branch_named, is_branch_or_tag, is_tag, short_name};
use crate::{Conflict, Delta, Event, EventKind as Kind, RefName, Result};

const RECOVERED: [&str; 2] = ["belay/recovered-", "belay-recovered-"];

impl Planner<'_> {
    pub(super) fn keep_new_commits(&mut self) -> Result<()> {
        let (repository, turn) = (self.repository, &self.turn);
        let older = self.now.refs.iter().filter(|(name, _)| !turn.refs.contains_key(name));
        let older = older.map(|(_, id)| id).chain(turn.refs.values().flat_map(|id| &id.before));
        let older: Vec<_> = older.chain(&turn.head.before.commit).collect();
        let has_grown = |name: &str, id: &Delta<Option<String>>| {
            let is_commit =
                |it: &Event| matches!(it.kind, Kind::Commit | Kind::CherryPick | Kind::Merge);
            let is_told = turn.events.iter().any(|event| event.name == name && is_commit(event));
            match (&id.before, is_told) {
                (Some(old), true) => repository.is_reachable(old, &id.after),
                _ => Ok(false),
            }
        };
        let gains_only_its_own = |id: &Delta<Option<String>>| {
            let Some(tip) = &id.after else { return Result::Ok(false) };
            let gained = repository.commits_beyond(tip, &id.before, false)?;
            Ok(gained.is_some_and(|all| {
                all.iter().all(|it| it.parents.len() > 1 || turn.commits.contains(&it.id))
            }))
        };
        let (mut grown, mut only_adds, mut is_all_its_own) = (BTreeSet::new(), true, true);
        for (name, id) in turn.refs.iter().filter(|(name, _)| is_branch_or_tag(name)) {
            let tip = self.now.refs.get(name).or(id.after.as_ref());
            let holds_new = |tip: &String| {
                let beyond = || repository.commits_beyond(tip, older.iter().copied(), true);
                Result::Ok(turn.commits.contains(tip) || beyond()?.is_some_and(|it| !it.is_empty()))
            };
            if is_tag(name) {
                only_adds = false;
            } else if id.before.is_none() && tip.map_or(Ok(false), holds_new)? {
                self.kept.insert(Some(name.clone()));
            } else if has_grown(&short_name(name), id)? {
                grown.insert(Some(name.clone()));
                is_all_its_own &= gains_only_its_own(id)?;
            } else {
                only_adds = false;
            }
        }
        let Delta { before, after } = &turn.head;
        if !before.is_at(after) {
            let id = Delta { before: before.commit.clone(), after: after.commit.clone() };
            only_adds &=
                before.branch.is_none() && after.branch.is_none() && has_grown("HEAD", &id)?;
            grown.insert(None);
            is_all_its_own &= gains_only_its_own(&id)?;
        }
        // With the files put back, a merge that stayed would show as the undoing of other people's work.
        let takes_in = |event: &Event| {
            event.kind == Kind::Rebase || (event.kind == Kind::Merge && !is_all_its_own)
        };
        only_adds &= turn.in_progress.before.is_some()
            || (turn.in_progress.after.is_none() && !turn.events.iter().any(takes_in));
        if only_adds && turn.stash.as_ref().is_none_or(Delta::is_unchanged) {
            self.kept.extend(grown);
        }
        Ok(())
    }

    pub(super) fn put_refs_back(&mut self) -> Result<()> {
        for (name, id) in self.turn.refs.clone() {
            self.put_ref_back(&name, &id)?;
        }
        self.put_head_back()?;
        self.keep_checked_out_branch();
        self.drop_clashing_refs();
        if let Some(branch) = &self.target.head.branch
            && (self.target.head != self.now.head || self.turn.refs.contains_key(branch))
        {
            self.target.head.commit = self.target.refs.get(branch).cloned();
        }
        Ok(())
    }

    fn put_ref_back(&mut self, name: &RefName, id: &Delta<Option<String>>) -> Result<()> {
        let (found, key, shown) = (self.now.refs.get(name), Some(name.clone()), &short_name(name));
        if found == id.before.as_ref() || self.kept.contains(&key) {
            return Ok(());
        }
        if self.is_pruned(id.before.as_ref())? {
            self.add_conflict(shown, format!("Git has pruned what {shown} pointed to."));
        } else if found != id.after.as_ref() || self.interrupted.contains(&key) {
            self.leave_ref(shown, id.before.as_ref(), format!("{shown} has moved again since."));
        } else if self.now.other_worktrees.contains(name) {
            let message = format!("{shown} is checked out in another worktree.");
            self.leave_ref(shown, id.before.as_ref(), message);
        } else {
            self.set_ref(name, id.before.as_ref());
        }
        Ok(())
    }

    fn put_head_back(&mut self) -> Result<()> {
        let Delta { before, after } = self.turn.head.clone();
        if before.is_at(&after) || before.is_at(&self.now.head) || self.kept.contains(&None) {
            return Ok(());
        }
        let (detached, name) =
            (before.commit.as_ref().filter(|_| before.branch.is_none()), before.name());
        let is_as_it_was = |branch: &RefName| {
            self.target.refs.get(branch) == before.commit.as_ref()
                || self.kept.contains(&before.branch)
        };
        if self.is_pruned(detached)? {
            self.add_conflict("HEAD", "Git has pruned the commit that HEAD was at.".into());
        } else if self.now.head != after || self.interrupted.contains(&None) {
            self.leave_ref("HEAD", detached, "HEAD has moved again since.".into());
        } else if before.branch.as_ref().is_some_and(|it| self.now.other_worktrees.contains(it)) {
            let message =
                format!("HEAD cannot go back to {name}, which another worktree has checked out.");
            self.leave_ref("HEAD", None, message);
        } else if !before.branch.as_ref().is_none_or(is_as_it_was) {
            let message = format!("HEAD cannot go back to {name}, which has moved since.");
            self.leave_ref("HEAD", None, message);
        } else {
            self.target.head = before;
        }
        Ok(())
    }

    /// A branch on which HEAD stays is moved only if the turn began on it, since the files go back to that.
    fn keep_checked_out_branch(&mut self) {
        let Some(branch) = self.target.head.branch.clone() else { return };
        let wanted = self.target.refs.get(&branch).cloned();
        if wanted.as_ref() != self.now.refs.get(&branch)
            && self.turn.head.before.branch.as_ref() != Some(&branch)
        {
            self.set_ref(&branch, self.now.refs.get(&branch));
            let name = short_name(&branch);
            self.leave_ref(&name, wanted.as_ref(), format!("{name} is checked out now."));
        }
    }

    /// There cannot be both `a` and `a/b`.
    fn drop_clashing_refs(&mut self) {
        for (name, id) in self.target.refs.clone() {
            if !self.now.refs.contains_key(&name)
                && let Some(other) = in_the_way(&name, &self.target.refs)
            {
                self.set_ref(&name, None);
                if self.target.head.branch.as_ref() == Some(&name) {
                    self.target.head = self.now.head.clone();
                    if let Some(branch) = &self.now.head.branch {
                        self.set_ref(branch, self.now.refs.get(branch));
                    }
                }
                let message =
                    format!("{} is in the way of {}.", short_name(&other), short_name(&name));
                self.leave_ref(&short_name(&name), Some(&id), message);
            }
        }
    }

    pub(super) fn keep_lost_commits(&mut self) -> Result<Vec<Event>> {
        let mut events = Vec::new();
        for (name, id) in std::mem::take(&mut self.lost) {
            let Some(commit) = self.repository.resolve(&id)? else { continue };
            if self.repository.is_reachable(&commit, self.target.branches_and_tags())? {
                continue;
            }
            let stem = name.replace(|it: char| !it.is_alphanumeric(), "-");
            let names = (7..=commit.len())
                .flat_map(|length| RECOVERED.map(|it| format!("{it}{stem}-{commit:.length$}")));
            let refs = &self.target.refs;
            let mut branches = names.filter_map(|name| branch_named(name.as_bytes()));
            let free = branches.find(|it| !refs.contains_key(it) && in_the_way(it, refs).is_none());
            if let Some(branch) = free {
                let summary =
                    format!("Kept the commits that {name} lost on {}", short_name(&branch));
                events.push(Event::new(Kind::BranchCreated, &short_name(&branch), summary));
                self.set_ref(&branch, Some(&commit));
            }
        }
        Ok(events)
    }

    fn set_ref(&mut self, name: &RefName, id: Option<&String>) {
        match id {
            Some(id) => self.target.refs.insert(name.clone(), id.clone()),
            None => self.target.refs.remove(name),
        };
    }

    /// Leaves a ref where it is. That is a conflict, unless what it once held is kept on a branch.
    fn leave_ref(&mut self, name: &str, held: Option<&String>, message: String) {
        let is_recovery =
            |name: &RefName| RECOVERED.iter().any(|it| short_name(name).starts_with(it));
        if self.keeps_lost {
            self.lost.extend(held.map(|id| (name.into(), id.clone())));
        } else if !self.now.refs.iter().any(|(it, id)| Some(id) == held && is_recovery(it)) {
            self.conflicts.push(Conflict { name: name.into(), message, yields_to_branch: true });
        }
    }
}

/// The entry of `map` whose name is a folder of `name`, or lies below it.
fn in_the_way<T>(name: &RelPath, map: &BTreeMap<RelPath, T>) -> Option<RelPath> {
    let above = name.ancestors().find(|folder| map.contains_key(folder));
    above.or_else(|| name.below(map).next().map(|(other, _)| other.clone()))
}

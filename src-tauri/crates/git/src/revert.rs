//! Plans how to take a turn's changes back from the repository as it is now.

use std::collections::{BTreeMap, BTreeSet};

use belay_review::RelPath;
use serde::{Deserialize, Serialize};

use crate::change::some_of;
use crate::error::unless_refused;
use crate::state::{branch_named, is_branch, is_branch_or_tag, is_tag, short};
use crate::{
    Change, Entry, Event, Kind, Listing, Move, Operation, RefName, Repository, Result, Staged,
    State,
};

const RECOVERED: [&str; 2] = ["belay/recovered-", "belay-recovered-"];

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
        planner.spare_new_commits()?;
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
    spared: BTreeSet<Option<RefName>>,
    keeps_lost: bool,
    now: &'a State,
    target: State,
    conflicts: Vec<Conflict>,
    events: Vec<Event>,
    /// The commits that no ref can get back, each with the name that it had.
    lost: Vec<(String, String)>,
}

impl<'a> Planner<'a> {
    fn new(repository: &'a Repository, changes: &'a [Change], now: &'a State) -> Self {
        let (turn, interrupted) = join(changes);
        let (spared, conflicts, events, lost) = Default::default();
        let (target, keeps_lost) = (now.clone(), false);
        Self {
            repository,
            changes,
            turn,
            interrupted,
            spared,
            keeps_lost,
            now,
            target,
            conflicts,
            events,
            lost,
        }
    }

    fn spare_new_commits(&mut self) -> Result<()> {
        let (repository, turn) = (self.repository, &self.turn);
        let older = self.now.refs.iter().filter(|(name, _)| !turn.refs.contains_key(name));
        let older = older.map(|(_, id)| id).chain(turn.refs.values().flat_map(|id| &id.before));
        let older: Vec<_> = older.chain(&turn.head.before.commit).collect();
        let has_grown = |name: &str, id: &Move<Option<String>>| {
            let is_commit =
                |it: &Event| matches!(it.kind, Kind::Commit | Kind::CherryPick | Kind::Merge);
            let is_told = turn.events.iter().any(|event| event.name == name && is_commit(event));
            match (&id.before, is_told) {
                (Some(old), true) => repository.is_reachable(old, &id.after),
                _ => Ok(false),
            }
        };
        let gains_only_its_own = |id: &Move<Option<String>>| {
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
                self.spared.insert(Some(name.clone()));
            } else if has_grown(&short(name), id)? {
                grown.insert(Some(name.clone()));
                is_all_its_own &= gains_only_its_own(id)?;
            } else {
                only_adds = false;
            }
        }
        let Move { before, after } = &turn.head;
        if !before.is_at(after) {
            let id = Move { before: before.commit.clone(), after: after.commit.clone() };
            only_adds &=
                before.branch.is_none() && after.branch.is_none() && has_grown("HEAD", &id)?;
            grown.insert(None);
            is_all_its_own &= gains_only_its_own(&id)?;
        }
        // With the files put back, a merge that stayed would show as the undoing of other people's work.
        let takes_in = |event: &Event| {
            event.kind == Kind::Rebase || (event.kind == Kind::Merge && !is_all_its_own)
        };
        only_adds &= turn.under_way.before.is_some()
            || (turn.under_way.after.is_none() && !turn.events.iter().any(takes_in));
        if only_adds && turn.stash.as_ref().is_none_or(Move::is_still) {
            self.spared.extend(grown);
        }
        Ok(())
    }

    fn plan(mut self) -> Result<RevertPlan> {
        for (name, id) in self.turn.refs.clone() {
            self.put_ref_back(&name, &id)?;
        }
        self.put_head_back()?;
        self.spare_checked_out_branch();
        self.make_room();
        if let Some(branch) = &self.target.head.branch
            && (self.target.head != self.now.head || self.turn.refs.contains_key(branch))
        {
            self.target.head.commit = self.target.refs.get(branch).cloned();
        }
        self.put_stash_back()?;
        self.put_staging_back()?;
        self.put_flags_back()?;
        self.end_what_it_began();
        let notes = Vec::from_iter(self.resume_what_it_ended()?);
        self.keep_lost_commits()?;
        let change = Change { events: self.events, ..Change::between(self.now, &self.target) };
        Ok(RevertPlan { change, conflicts: self.conflicts, notes })
    }

    fn put_ref_back(&mut self, name: &RefName, id: &Move<Option<String>>) -> Result<()> {
        let (found, key, shown) = (self.now.refs.get(name), Some(name.clone()), &short(name));
        if found == id.before.as_ref() || self.spared.contains(&key) {
            return Ok(());
        }
        if self.is_pruned(id.before.as_ref())? {
            self.refuse(shown, format!("Git has pruned what {shown} pointed to."));
        } else if found != id.after.as_ref() || self.interrupted.contains(&key) {
            self.give_up(shown, id.before.as_ref(), format!("{shown} has moved again since."));
        } else if self.now.elsewhere.contains(name) {
            let message = format!("{shown} is checked out in another worktree.");
            self.give_up(shown, id.before.as_ref(), message);
        } else {
            self.set_ref(name, id.before.as_ref());
        }
        Ok(())
    }

    fn put_head_back(&mut self) -> Result<()> {
        let Move { before, after } = self.turn.head.clone();
        if before.is_at(&after) || before.is_at(&self.now.head) || self.spared.contains(&None) {
            return Ok(());
        }
        let (detached, name) =
            (before.commit.as_ref().filter(|_| before.branch.is_none()), before.name());
        let is_as_it_was = |branch: &RefName| {
            self.target.refs.get(branch) == before.commit.as_ref()
                || self.spared.contains(&before.branch)
        };
        if self.is_pruned(detached)? {
            self.refuse("HEAD", "Git has pruned the commit that HEAD was at.".into());
        } else if self.now.head != after || self.interrupted.contains(&None) {
            self.give_up("HEAD", detached, "HEAD has moved again since.".into());
        } else if before.branch.as_ref().is_some_and(|it| self.now.elsewhere.contains(it)) {
            let message =
                format!("HEAD cannot go back to {name}, which another worktree has checked out.");
            self.give_up("HEAD", None, message);
        } else if !before.branch.as_ref().is_none_or(is_as_it_was) {
            self.give_up(
                "HEAD",
                None,
                format!("HEAD cannot go back to {name}, which has moved since."),
            );
        } else {
            self.target.head = before;
        }
        Ok(())
    }

    /// A branch on which HEAD stays is moved only if the turn began on it, since the files go back to that.
    fn spare_checked_out_branch(&mut self) {
        let Some(branch) = self.target.head.branch.clone() else { return };
        let wanted = self.target.refs.get(&branch).cloned();
        if wanted.as_ref() != self.now.refs.get(&branch)
            && self.turn.head.before.branch.as_ref() != Some(&branch)
        {
            self.set_ref(&branch, self.now.refs.get(&branch));
            let name = short(&branch);
            self.give_up(&name, wanted.as_ref(), format!("{name} is checked out now."));
        }
    }

    /// There cannot be both `a` and `a/b`.
    fn make_room(&mut self) {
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
                let message = format!("{} is in the way of {}.", short(&other), short(&name));
                self.give_up(&short(&name), Some(&id), message);
            }
        }
    }

    fn put_stash_back(&mut self) -> Result<()> {
        let mut list = self.now.stash.clone();
        for stash in self.changes.iter().rev().flat_map(|change| &change.stash) {
            list = if list == stash.after { stash.before.clone() } else { stash.invert(&list) };
        }
        for stash in std::mem::take(&mut list) {
            if !stash.is_in(&self.now.stash) && self.is_pruned(Some(&stash.commit))? {
                let message = String::from_utf8_lossy(&stash.message);
                self.refuse("stash", format!("Git has pruned the stash “{message}”."));
            } else {
                list.push(stash);
            }
        }
        self.target.stash = list;
        Ok(())
    }

    /// The index follows HEAD, and differs from it as it did before the turn, or as it was staged since.
    fn put_staging_back(&mut self) -> Result<()> {
        let (repository, commit) = (self.repository, self.target.head.commit.clone());
        if self.turn.staged.is_empty() && commit == self.now.head.commit {
            return Ok(());
        }
        let tree = repository.tree(commit.as_deref())?;
        let turns_end = self.turn.head.after.commit.as_deref();
        let committed_since = unless_refused(repository.tree_moves(turns_end, commit.as_deref()))?;
        let keeps_commits = self.spared.contains(&self.turn.head.before.branch);
        let mut index: BTreeMap<_, _> =
            self.now.staged.iter().map(|(path, it)| (path.clone(), it.index.clone())).collect();
        let (mut restored, mut restaged) = (BTreeMap::new(), Vec::new());
        for (path, Move { before, after }) in &self.turn.staged {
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
        let restaged = some_of(&restaged);
        let blobs = |entry: &Entry| entry.blobs().cloned().collect::<BTreeSet<_>>();
        let (any_pruned, mut pruned) =
            (repository.lacks(&restored.values().flat_map(blobs).collect())?, Vec::new());
        for (path, entry) in &restored {
            if any_pruned && repository.lacks(&blobs(entry))? {
                pruned.push(path);
            } else {
                index.insert(path.clone(), entry.clone());
            }
        }
        if let Some(paths) = restaged {
            self.refuse("index", format!("The staging of {paths} has changed again since."));
        }
        if let Some(paths) = some_of(&pruned) {
            self.refuse("index", format!("Git has pruned what was staged in {paths}."));
        }
        self.target.staged = staged(index, &tree);
        Ok(())
    }

    /// Flags that have changed again since stay.
    fn put_flags_back(&mut self) -> Result<()> {
        if self.turn.flags.is_empty() {
            return Ok(());
        }
        let tree = self.repository.tree(self.target.head.commit.as_deref())?;
        for (path, Move { before, after }) in &self.turn.flags {
            let has_entry = self.target.staged.get(path).map_or(tree.contains_key(path), |it| {
                matches!(it.index, Entry::Present(_) | Entry::Intended(_))
            });
            if self.now.flags.get(path) == after.as_ref() {
                match before.filter(|_| has_entry) {
                    Some(flags) => self.target.flags.insert(path.clone(), flags),
                    None => self.target.flags.remove(path),
                };
            }
        }
        Ok(())
    }

    /// Takes up the merge that the turn ended, if HEAD and the staging are back. Otherwise it says what is missing.
    fn resume_what_it_ended(&mut self) -> Result<Option<String>> {
        let Move { before: Some(ended), after } = &self.turn.under_way else { return Ok(None) };
        if after.as_ref() == Some(ended) || self.target.under_way.is_some() {
            return Ok(None);
        }
        let (repository, head) = (self.repository, &self.target.head);
        let is_back = *head == self.turn.head.before;
        if is_back
            && ended.can_resume()
            && self.conflicts.iter().all(|it| it.name != "index")
            && !repository.lacks(&ended.commits().cloned().collect())?
        {
            self.target.under_way = Some(ended.clone());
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
    fn end_what_it_began(&mut self) {
        let Some(under_way) = &self.now.under_way else { return };
        let Move { before, after } = &self.turn.under_way;
        let is_the_turns = before.is_none() && after.as_ref() == Some(under_way);
        if is_the_turns && self.now.head == self.turn.head.after {
            self.target.under_way = None;
            return;
        }
        let mut moved =
            self.now.refs.iter().filter(|(name, id)| self.target.refs.get(name) != Some(id));
        let moves_staging =
            self.target.staged != self.now.staged && before.as_ref() != Some(under_way);
        if self.target.head != self.now.head
            || moves_staging
            || moved.any(|(name, _)| is_branch(name))
        {
            let command = under_way.operation.command();
            (self.target, self.lost) = (self.now.clone(), Vec::new());
            let message = format!(
                "A {command} is under way: end it with `git {command} --continue` or `--abort`."
            );
            self.refuse("HEAD", message);
        }
    }

    fn keep_lost_commits(&mut self) -> Result<()> {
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
                let summary = format!("Kept the commits that {name} lost on {}", short(&branch));
                self.events.push(Event::new(Kind::BranchCreated, &short(&branch), summary));
                self.set_ref(&branch, Some(&commit));
            }
        }
        Ok(())
    }

    fn set_ref(&mut self, name: &RefName, id: Option<&String>) {
        match id {
            Some(id) => self.target.refs.insert(name.clone(), id.clone()),
            None => self.target.refs.remove(name),
        };
    }

    fn is_pruned(&self, id: Option<&String>) -> Result<bool> {
        self.repository.lacks(&id.into_iter().cloned().collect())
    }

    /// Leaves a ref where it is. That is a conflict, unless what it once held is kept on a branch.
    fn give_up(&mut self, name: &str, held: Option<&String>, message: String) {
        let is_recovery = |name: &RefName| RECOVERED.iter().any(|it| short(name).starts_with(it));
        if self.keeps_lost {
            self.lost.extend(held.map(|id| (name.into(), id.clone())));
        } else if !self.now.refs.iter().any(|(it, id)| Some(id) == held && is_recovery(it)) {
            self.conflicts.push(Conflict { name: name.into(), message, yields_to_branch: true });
        }
    }

    fn refuse(&mut self, name: &str, message: String) {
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
        if turn.under_way.is_still() {
            turn.under_way.before = next.under_way.before.clone();
        }
        turn.under_way.after = next.under_way.after.clone();
        for (name, id) in &next.refs {
            let whole = turn
                .refs
                .entry(name.clone())
                .or_insert_with(|| Move { before: id.before.clone(), after: id.before.clone() });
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
    turn.refs.retain(|_, id| !id.is_still());
    turn.staged.retain(|_, staged| !staged.is_still());
    turn.flags.retain(|_, flags| !flags.is_still());
    (turn, interrupted)
}

/// The entry of `map` whose name is a folder of `name`, or lies below it.
fn in_the_way<T>(name: &RelPath, map: &BTreeMap<RelPath, T>) -> Option<RelPath> {
    let above = name.ancestors().find(|folder| map.contains_key(folder));
    above.or_else(|| name.below(map).next().map(|(other, _)| other.clone()))
}

/// How an index differs from `tree` if it has these entries, and otherwise the tree's, as far as there is room.
fn staged(mut index: BTreeMap<RelPath, Entry>, tree: &Listing) -> BTreeMap<RelPath, Staged> {
    let is_file = |entry: &Entry| matches!(entry, Entry::Present(_) | Entry::Intended(_));
    let files = index.iter().filter(|(_, entry)| is_file(entry)).map(|(path, _)| path);
    let around = |path: &RelPath| {
        let below = path.below(tree).map(|(other, _)| other.clone());
        path.ancestors().chain(below).collect::<Vec<_>>()
    };
    for path in files.flat_map(around).collect::<Vec<_>>() {
        index.entry(path).or_insert(Entry::Absent);
    }
    let differing = index.into_iter().filter_map(|(path, index)| {
        let head = tree.get(&path).cloned();
        (index != head.clone().into()).then_some((path, Staged { head, index }))
    });
    differing.collect()
}

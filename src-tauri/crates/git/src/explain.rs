//! Tells what happened to HEAD and the refs: from HEAD's log as far as that goes, and else from the commits.

use std::collections::BTreeMap;

use crate::graph::Commit;
use crate::reflog::LogEntry;
use crate::state::{branch_named, is_branch, is_branch_or_tag, is_tag, short_name};
use crate::{
    Change, Delta, Event, EventKind as Kind, Operation, RefName, Repository, Result, State,
};

/// How Belay's own entries in a log start.
pub(crate) const OWN_ACTION: &str = "belay";

/// The events of one change.
pub(crate) struct Explanation<'a> {
    repository: &'a Repository,
    before: &'a State,
    after: &'a State,
    pub events: Vec<Event>,
    /// Those that `git commit` made, oldest first.
    pub commits: Vec<String>,
    /// Whether a command ran that writes working files. A reset may or may not.
    pub has_checkout: bool,
    /// Whether the log has a move that it does not name, as a low-level command leaves.
    has_unnamed: bool,
    /// Where the log leaves each branch that it moved, and for no name a detached HEAD.
    logged: BTreeMap<Option<RefName>, String>,
}

impl<'a> Explanation<'a> {
    pub fn of(
        repository: &'a Repository,
        before: &'a State,
        after: &'a State,
        change: &Change,
    ) -> Result<Self> {
        let (events, commits, has_checkout, has_unnamed, logged) = Default::default();
        let mut found =
            Self { repository, before, after, events, commits, has_checkout, has_unnamed, logged };
        found.read(&repository.log_between(before, after)?);
        found.explain_head()?;
        for (name, id) in change.refs.iter().filter(|(name, _)| is_branch_or_tag(name)) {
            if is_tag(name) {
                found.explain_tag(name, id)
            } else {
                found.explain_branch(name, id)
            }?;
        }
        found.explain_others(change)?;
        Ok(found)
    }

    fn read(&mut self, log: &[LogEntry]) {
        let (mut branch, mut at) =
            (self.before.head.branch.clone(), self.before.head.commit.as_ref());
        for entry in log {
            let has_moved = at.replace(&entry.commit) != Some(&entry.commit);
            let (action, detail) = entry.parts();
            let command = action.split(' ').next().unwrap_or_default();
            let name = branch.as_ref().map_or("HEAD".into(), short_name);
            let (kind, summary) = match command {
                "checkout" => {
                    let left = std::mem::replace(&mut branch, self.destination(entry));
                    if has_moved || left != branch {
                        self.switch(branch.as_ref(), Some(&entry.commit));
                    }
                    continue;
                }
                _ if command == "rebase" || (command == "pull" && action.ends_with(')')) => {
                    self.has_checkout = true;
                    let target = detail.strip_prefix("returning to ");
                    branch = target.and_then(|name| RefName::new(name.as_bytes()));
                    branch = branch.filter(|name| self.is_known(name));
                    if branch.is_none() || action.ends_with("(abort)") {
                        continue;
                    }
                    (Kind::Rebase, format!("Rebased {}", branch.as_ref().map_or(name, short_name)))
                }
                "commit" => {
                    self.commits.push(entry.commit.clone());
                    self.has_checkout |= action == "commit (merge)";
                    match action {
                        "commit (amend)" => (Kind::Amend, amended(detail, &name)),
                        "commit (merge)" => {
                            (Kind::Merge, format!("Committed the merge “{detail}”"))
                        }
                        "commit (cherry-pick)" => (Kind::CherryPick, picked(detail, &name)),
                        _ => (Kind::Commit, committed(detail, &name)),
                    }
                }
                _ if !has_moved => continue,
                "reset" | OWN_ACTION => (Kind::Reset, reset(&name, &entry.commit)),
                _ => {
                    let told = match (command, action.strip_prefix("merge ")) {
                        (_, Some(other)) => (Kind::Merge, format!("Merged {other} into {name}")),
                        ("pull" | "initial" | "clone", _) => {
                            (Kind::Merge, format!("Pulled into {name}"))
                        }
                        ("cherry-pick" | "am", _) => (Kind::CherryPick, picked(detail, &name)),
                        ("revert", _) => (Kind::Commit, committed(detail, &name)),
                        _ => {
                            self.has_unnamed = true;
                            continue;
                        }
                    };
                    self.has_checkout = true;
                    told
                }
            };
            self.logged.insert(branch.clone(), entry.commit.clone());
            self.add_event(kind, &branch.as_ref().map_or("HEAD".into(), short_name), summary);
        }
    }

    /// The branch that a checkout went to, if it names one that is known.
    fn destination(&self, entry: &LogEntry) -> Option<RefName> {
        let named = entry.message.rsplit(' ').next()?;
        let mut known = self.before.refs.keys().chain(self.after.refs.keys());
        // The log's text has lost what is not UTF-8.
        let exact = branch_named(named.as_bytes()).filter(|name| self.is_known(name));
        exact.or_else(|| known.find(|name| is_branch(name) && short_name(name) == named).cloned())
    }

    fn is_known(&self, name: &RefName) -> bool {
        self.before.refs.contains_key(name) || self.after.refs.contains_key(name)
    }

    fn explain_head(&mut self) -> Result<()> {
        let (old, new) = (&self.before.head, &self.after.head);
        let is_rebasing = |state: &State| {
            state.in_progress.as_ref().is_some_and(|it| it.operation == Operation::Rebase)
        };
        let is_explained = self.events.iter().any(|event| {
            matches!(event.kind, Kind::Switch | Kind::Rebase) && event.name == new.name()
        });
        match (&old.branch, &new.branch, &new.commit) {
            _ if old.is_at(new) => return Ok(()),
            _ if is_rebasing(self.after) && !is_rebasing(self.before) => {
                self.has_checkout = true;
                let name = old.name();
                self.add_event(Kind::Rebase, &name, format!("Began to rebase {name}"));
            }
            _ if is_explained => {}
            (None, None, Some(id)) if self.logged.get(&None) == Some(id) => {}
            (None, None, Some(id)) => self.infer("HEAD", old.commit.as_ref(), id)?,
            _ => {
                self.switch(new.branch.as_ref(), new.commit.as_ref());
                if let (None, Some(id)) = (&new.branch, &new.commit) {
                    self.infer_new_commits("HEAD", id)?;
                }
            }
        }
        // What a rebase has made so far is only a copy.
        if let (None, Some(id), false) = (&old.branch, &old.commit, is_rebasing(self.before))
            && self.is_lost(id)?
        {
            let summary = format!("Left the commits at {id:.7} on no branch");
            if !self.mark_as_loss("HEAD") {
                self.events.push(Event::new(Kind::Switch, "HEAD", summary).losing(true));
            }
        }
        Ok(())
    }

    fn explain_branch(&mut self, branch: &RefName, id: &Delta<Option<String>>) -> Result<()> {
        let name = &short_name(branch);
        let is_logged = self.logged.get(&Some(branch.clone())) == id.after.as_ref();
        let (old, new) = match (&id.before, &id.after) {
            (Some(old), Some(new)) => (old, new),
            (Some(old), None) => {
                let summary = format!("Deleted the branch {name}, which was at {old:.7}");
                let event = Event::new(Kind::BranchDeleted, name, summary);
                self.events.push(event.losing(self.is_lost(old)?));
                return Ok(());
            }
            (None, new) => {
                if self.before.head.branch.as_ref() != Some(branch) {
                    let summary = format!("Created the branch {name}");
                    let first = self.events.iter().position(|event| event.name == *name);
                    let event = Event::new(Kind::BranchCreated, name, summary);
                    self.events.insert(first.unwrap_or(self.events.len()), event);
                }
                let unlogged = new.as_ref().filter(|_| !is_logged);
                return unlogged.map_or(Ok(()), |new| self.infer_new_commits(name, new));
            }
        };
        if !is_logged {
            self.infer(name, Some(old), new)?;
        }
        // A switch can move a branch too, as in `git checkout -B`.
        let has_only_grown =
            !self.has_unnamed && self.events.iter().all(|event| event.kind == Kind::Commit);
        if !has_only_grown && self.is_lost(old)? && !self.mark_as_loss(name) {
            self.events.push(Event::new(Kind::Reset, name, reset(name, new)).losing(true));
        }
        Ok(())
    }

    fn explain_tag(&mut self, tag: &RefName, id: &Delta<Option<String>>) -> Result<()> {
        let name = &short_name(tag);
        let (kind, summary) = match (&id.before, &id.after) {
            (None, _) => (Kind::TagCreated, format!("Created the tag {name}")),
            (_, None) => (Kind::TagDeleted, format!("Deleted the tag {name}")),
            _ => (Kind::TagMoved, format!("Moved the tag {name}")),
        };
        let is_loss = match id.before.as_ref().filter(|old| !self.after.tips().any(|it| it == *old))
        {
            // A tag with a message is an object of its own.
            Some(old) => {
                self.repository.resolve(old)?.as_ref() != Some(old) || self.is_lost(old)?
            }
            None => false,
        };
        self.events.push(Event::new(kind, name, summary).losing(is_loss));
        Ok(())
    }

    /// The refs that are neither branches nor tags.
    fn explain_others(&mut self, change: &Change) -> Result<()> {
        let others = || change.refs.iter().filter(|(name, _)| !is_branch_or_tag(name));
        let held = others().flat_map(|(_, id)| &id.before).collect();
        let kept = self.after.refs.values().chain(&self.after.head.commit);
        let lost = self.repository.unreached(held, kept)?;
        for (name, id) in others() {
            let (name, Some(old)) = (&short_name(name), &id.before) else { continue };
            let (kind, verb) = match id.after {
                Some(_) => (Kind::RefMoved, "Moved"),
                None => (Kind::RefDeleted, "Deleted"),
            };
            let summary = format!("{verb} {name}, which was at {old:.7}");
            self.events.push(Event::new(kind, name, summary).losing(lost.contains(old)));
        }
        Ok(())
    }

    /// Names a move of which the log says nothing by its shape.
    fn infer(&mut self, name: &str, old: Option<&String>, new: &String) -> Result<()> {
        let beyond = |tip: &String, other: Option<&String>| match self.repository.resolve(tip)? {
            Some(_) => self.repository.commits_beyond(tip, other, false),
            None => Ok(None),
        };
        let gone = old.map_or(Ok(None), |old| beyond(old, Some(new)))?;
        let (come, made) = (beyond(new, old)?.unwrap_or_default(), self.made(new)?);
        let is_plain = |commits: &[Commit]| commits.iter().all(|it| it.parents.len() < 2);
        let (kind, summary) = match (gone.as_deref(), &come[..]) {
            (Some([]), _) if made.len() == come.len() && is_plain(&made) => {
                self.add_commits(name, &made);
                return Ok(());
            }
            (Some([]), _) => (Kind::Merge, format!("Merged commits into {name}")),
            (Some([old]), [new]) if old.parents == new.parents && made.len() == 1 => {
                (Kind::Amend, amended(&new.subject, name))
            }
            (Some(gone), _)
                if made.iter().any(|it| gone.iter().any(|x| x.subject == it.subject)) =>
            {
                (Kind::Rebase, format!("Rebased {name}"))
            }
            _ => (Kind::Reset, reset(name, new)),
        };
        self.has_checkout |= matches!(kind, Kind::Merge | Kind::Rebase);
        // Nothing tells that these did not come from the working files.
        self.commits.extend(made.into_iter().rev().map(|commit| commit.id));
        self.add_event(kind, name, summary);
        Ok(())
    }

    fn infer_new_commits(&mut self, name: &str, tip: &str) -> Result<()> {
        // Where the log is on, it has all that was committed here.
        if self.after.log.first().map(|it| &it.commit) != self.after.head.commit.as_ref() {
            let made = self.made(tip)?;
            self.add_commits(name, &made);
        }
        Ok(())
    }

    /// The commits up to `tip` that are new, and came from no remote.
    fn made(&self, tip: &str) -> Result<Vec<Commit>> {
        Ok(self.repository.commits_beyond(tip, self.before.tips(), true)?.unwrap_or_default())
    }

    fn add_commits(&mut self, name: &str, newest_first: &[Commit]) {
        for commit in newest_first.iter().rev() {
            if !self.commits.contains(&commit.id) {
                self.commits.push(commit.id.clone());
                self.add_event(Kind::Commit, name, committed(&commit.subject, name));
            }
        }
    }

    fn switch(&mut self, branch: Option<&RefName>, commit: Option<&String>) {
        self.has_checkout = true;
        let name = branch.map_or("HEAD".into(), short_name);
        let summary = match commit.filter(|_| branch.is_none()) {
            Some(id) => format!("Switched to the commit {id:.7}"),
            None => format!("Switched to {name}"),
        };
        self.add_event(Kind::Switch, &name, summary);
    }

    fn add_event(&mut self, kind: Kind, name: &str, summary: String) {
        self.events.push(Event::new(kind, name, summary));
    }

    /// Marks as a loss what rewrote this branch, and says whether anything did.
    fn mark_as_loss(&mut self, name: &str) -> bool {
        let rewrites = |event: &&mut Event| {
            event.name == name && matches!(event.kind, Kind::Amend | Kind::Reset | Kind::Rebase)
        };
        self.events.iter_mut().filter(rewrites).map(|event| event.is_loss = true).count() > 0
    }

    fn is_lost(&self, id: &str) -> Result<bool> {
        Ok(!self.repository.is_reachable(id, self.after.tips())?)
    }
}

fn committed(subject: &str, branch: &str) -> String {
    format!("Committed “{subject}” to {branch}")
}

fn amended(subject: &str, branch: &str) -> String {
    format!("Amended the last commit of {branch}, now “{subject}”")
}

fn picked(subject: &str, branch: &str) -> String {
    format!("Applied the commit “{subject}” to {branch}")
}

fn reset(branch: &str, commit: &str) -> String {
    format!("Reset {branch} to {commit:.7}")
}

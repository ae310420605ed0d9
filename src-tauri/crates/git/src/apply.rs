//! Carries out a planned change, or takes it back. No working file is touched, and no hook runs.

use std::collections::BTreeMap;
use std::ffi::OsStr;
use std::os::unix::ffi::OsStrExt;

use belay_review::RelPath;

use crate::explain::OWN_ACTION;
use crate::state::short_name;
use crate::{Change, Delta, Error, Head, IndexEntry, RefName, Repository, Result, State};

type RefDeltas = BTreeMap<RefName, Delta<Option<String>>>;

impl Repository {
    /// Fails with `Moved`, and does nothing, unless all that it changes is as the plan found it. After any other
    /// failure, or a crash, `roll_back` takes back the part that was done.
    pub fn apply(&self, change: &Change) -> Result<()> {
        if change.is_empty() {
            return Ok(());
        }
        let (now, deltas) = (self.state()?, self.index_deltas(change)?);
        let entries = self.entries(&now, &deltas)?;
        let moved = change.refs.iter().find(|(name, id)| now.refs.get(name) != id.before.as_ref());
        if let Some((name, _)) = moved {
            return Err(Error::Moved(short_name(name)));
        } else if now.head != change.head.before || now.in_progress != change.in_progress.before {
            return Err(Error::Moved("HEAD".into()));
        } else if change.stash.as_ref().is_some_and(|list| list.before != now.stash) {
            return Err(Error::Moved("the stash".into()));
        } else if deltas.iter().any(|(path, entry)| entries.get(path) != Some(&entry.before)) {
            return Err(Error::Moved("the index".into()));
        }
        // First, as its lock is the likeliest to be held.
        self.set_entries(&deltas.into_iter().map(|(path, entry)| (path, entry.after)).collect())?;
        self.set_flags(change.flags.iter().map(|(path, it)| (path, it.after)).collect())?;
        self.move_refs(&change.refs)?;
        self.move_head(&change.head.before, &change.head.after)?;
        if let Some(list) = &change.stash {
            self.set_stash(&list.before, &list.after)?;
        }
        if change.in_progress.is_unchanged() {
            return Ok(());
        }
        // Last, as only a merge can be taken up again.
        change.in_progress.before.iter().try_for_each(|it| self.quit(it.operation))?;
        change.in_progress.after.iter().try_for_each(|it| self.resume(it))
    }

    /// Takes back as much of `apply` as was done, any number of times. What has moved elsewhere since is left.
    pub fn roll_back(&self, change: &Change) -> Result<()> {
        if change.is_empty() {
            return Ok(());
        }
        let (now, deltas) = (self.state()?, self.index_deltas(change)?);
        let entries = self.entries(&now, &deltas)?;
        let is_done = |(path, entry): &(RelPath, Delta<IndexEntry>)| {
            // An intent to add is written in two steps.
            let is_intent = [&entry.before, &entry.after]
                .iter()
                .any(|it| matches!(it, IndexEntry::IntentToAdd(_)));
            entries.get(path).is_some_and(|found| {
                *found != entry.before
                    && (*found == entry.after || (is_intent && *found == IndexEntry::Absent))
            })
        };
        let done = deltas.into_iter().filter(is_done);
        self.set_entries(&done.map(|(path, entry)| (path, entry.before)).collect())?;
        self.set_flags(change.flags.iter().map(|(path, it)| (path, it.before)).collect())?;
        let done = change.refs.iter().filter(|(name, id)| now.refs.get(name) == id.after.as_ref());
        self.move_refs(&done.map(|(name, id)| (name.clone(), id.reversed())).collect())?;
        if now.head.is_at(&change.head.after) {
            self.move_head(&now.head, &change.head.before)?;
        }
        if let Some(Delta { before, after }) = &change.stash {
            let is_passing =
                |it: &crate::Stash| before.iter().chain(after).any(|other| it.is_like(other));
            let later = now.stash.iter().filter(|it| !is_passing(it));
            self.set_stash(&now.stash, &before.iter().chain(later).cloned().collect::<Vec<_>>())?;
        }
        let is_as_left = [&change.head.before, &change.head.after].contains(&&now.head);
        if is_as_left
            && !change.in_progress.is_unchanged()
            && now.in_progress == change.in_progress.after
        {
            now.in_progress.iter().try_for_each(|_| self.forget_merge())?;
            change.in_progress.before.iter().try_for_each(|it| self.resume(it))?;
        }
        Ok(())
    }

    /// What the index has at these paths.
    fn entries<T>(
        &self,
        now: &State,
        paths: &BTreeMap<RelPath, T>,
    ) -> Result<BTreeMap<RelPath, IndexEntry>> {
        let mut tree = self.tree(now.head.commit.as_deref().filter(|_| !paths.is_empty()))?;
        let mut entry = |path| match now.staged.get(path) {
            Some(staged) => staged.index.clone(),
            None => tree.remove(path).into(),
        };
        Ok(paths.keys().map(|path| (path.clone(), entry(path))).collect())
    }

    fn move_refs(&self, refs: &RefDeltas) -> Result<()> {
        let (mut deletions, mut updates) = (Vec::new(), Vec::new());
        for (name, id) in refs {
            let (input, verb, ids) = match (&id.before, &id.after) {
                (Some(old), None) => (&mut deletions, "delete ", old.clone()),
                (None, Some(new)) => (&mut updates, "create ", new.clone()),
                (Some(old), Some(new)) => (&mut updates, "update ", format!("{new}\0{old}")),
                (None, None) => continue,
            };
            input.extend([verb.as_bytes(), name.as_bytes(), b"\0", ids.as_bytes(), b"\0"].concat());
        }
        // In one transaction, a deleted `a` would make no room for `a/b`.
        for input in [deletions, updates].into_iter().filter(|input| !input.is_empty()) {
            let git =
                self.git(&["update-ref", "-m", &log_message(), "--no-deref", "-z", "--stdin"]);
            git.input(input).bytes()?;
        }
        Ok(())
    }

    fn move_head(&self, from: &Head, to: &Head) -> Result<()> {
        let git = match (&to.branch, &to.commit) {
            _ if from.is_at(to) => return Ok(()),
            (Some(branch), _) => {
                let git = self.git(&["symbolic-ref", "-m", &log_message(), "HEAD"]);
                git.arg(OsStr::from_bytes(branch.as_bytes()))
            }
            (None, Some(commit)) => {
                self.git(&["update-ref", "-m", &log_message(), "--no-deref", "HEAD", commit])
            }
            (None, None) => return Ok(()),
        };
        git.bytes().map(drop)
    }
}

fn log_message() -> String {
    format!("{OWN_ACTION}: put back")
}

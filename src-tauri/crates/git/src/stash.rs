//! Reads and rewrites the list of stashes.

use std::ffi::OsStr;
use std::os::unix::ffi::OsStrExt;

use belay_review::RelPath;
use serde::{Deserialize, Serialize};

use crate::error::unless_failed;
use crate::reflog::{WHOLE_LOG, date};
use crate::{Delta, Event, EventKind, Repository, Result, fields};

const STASH: &str = "refs/stash";

/// One line of `git stash list`.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Stash {
    pub commit: String,
    pub message: Vec<u8>,
    name: String,
    email: String,
    date: String,
}

impl Stash {
    /// Whether it is that entry, or the stand-in that goes before a repeated one.
    pub(crate) fn is_like(&self, other: &Self) -> bool {
        self.commit == other.commit || (self.message == other.message && self.date == other.date)
    }

    pub(crate) fn is_in(&self, list: &[Self]) -> bool {
        list.iter().any(|other| other.commit == self.commit)
    }
}

impl Delta<Vec<Stash>> {
    pub(crate) fn added(&self) -> impl Iterator<Item = &Stash> {
        self.after.iter().filter(|stash| !stash.is_in(&self.before))
    }

    pub(crate) fn dropped(&self) -> impl Iterator<Item = &Stash> {
        // Without its log, `git stash` no longer finds it.
        let has_lost_log = self.after.iter().all(|stash| stash.date.is_empty());
        self.before.iter().filter(move |stash| !stash.is_in(&self.after) || has_lost_log)
    }

    /// The list `now` without this move. What came since stays on top, and what went since stays away.
    pub(crate) fn invert(&self, now: &[Stash]) -> Vec<Stash> {
        let older = self.before.iter().filter(|it| it.is_in(now) || !it.is_in(&self.after));
        let later = now.iter().filter(|it| !it.is_in(&self.before) && !it.is_in(&self.after));
        older.chain(later).cloned().collect()
    }
}

impl Repository {
    /// Oldest first.
    pub(crate) fn stash_list(&self, tip: String) -> Result<Vec<Stash>> {
        let listed = self.reflog(STASH, "%H%x00%gs%x00%gn%x00%ge%x00%gd", WHOLE_LOG)?;
        let all: Vec<_> = fields(&listed).collect();
        let text = |bytes: &[u8]| String::from_utf8_lossy(bytes).into_owned();
        let stash = |[commit, message, name, email, selector]: &[&[u8]; 5]| Stash {
            commit: text(commit),
            message: message.to_vec(),
            name: text(name),
            email: text(email),
            date: date(&text(selector)).into(),
        };
        let mut list: Vec<_> = all.as_chunks().0.iter().rev().map(stash).collect();
        // The newest outlives its log.
        if list.is_empty() {
            list.push(Stash { commit: tip, ..Stash::default() });
        }
        Ok(list)
    }

    pub(crate) fn stash_events(&self, list: &Delta<Vec<Stash>>) -> Result<Vec<Event>> {
        let mut events = Vec::new();
        let named = |stash: &Stash| format!("“{}”", String::from_utf8_lossy(&stash.message));
        for stash in list.dropped() {
            let is_popped = unless_failed(self.is_applied(stash))? == Some(true);
            let verb = if is_popped { "Applied and dropped" } else { "Dropped" };
            let summary = format!("{verb} the stash {}", named(stash));
            events.push(Event::new(EventKind::StashDropped, "stash", summary).losing(!is_popped));
        }
        let added = list.added().map(|stash| format!("Stashed {}", named(stash)));
        events.extend(added.map(|summary| Event::new(EventKind::Stash, "stash", summary)));
        Ok(events)
    }

    /// Whether the working files have all that the stash holds.
    fn is_applied(&self, Stash { commit, .. }: &Stash) -> Result<bool> {
        let deltas = self.diff_trees(Some(&format!("{commit}^")), Some(commit))?;
        let untracked = self.tree(self.resolve(&format!("{commit}^3"))?.as_deref())?;
        let tracked = deltas.into_iter().map(|(path, object)| (path, object.after));
        let untracked = untracked.into_iter().map(|(path, object)| (path, Some(object)));
        let held: Vec<(RelPath, _)> = tracked.chain(untracked).collect();
        Ok(self.matching(&held)?.len() == held.len())
    }

    /// Git can only add at the top, so the entries above the first difference go, and come back.
    pub(crate) fn set_stash(&self, now: &[Stash], wanted: &[Stash]) -> Result<()> {
        let kept = now.iter().zip(wanted).take_while(|(one, other)| one == other).count();
        match now.last() {
            Some(top) if kept == 0 => {
                self.git(&["update-ref", "-d", STASH, &top.commit]).bytes()?;
            }
            _ => now[kept..].iter().try_for_each(|_| self.drop_stash(0))?,
        }
        for (at, stash) in wanted.iter().enumerate().skip(kept) {
            // Git logs nothing for a ref that does not move.
            let repeats = at > 0 && wanted[at - 1].commit == stash.commit;
            if repeats {
                self.push_stash(&format!("{}^", stash.commit), stash)?;
            }
            self.push_stash(&stash.commit, stash)?;
            if repeats {
                self.drop_stash(1)?;
            }
        }
        Ok(())
    }

    fn push_stash(&self, commit: &str, like: &Stash) -> Result<()> {
        let mut git = self.git(&["update-ref", "--create-reflog"]);
        if !like.message.is_empty() {
            git = git.arg("-m").arg(OsStr::from_bytes(&like.message));
        }
        if !like.date.is_empty() {
            git = git.env("GIT_COMMITTER_NAME", &like.name).env("GIT_COMMITTER_EMAIL", &like.email);
            git = git.env("GIT_COMMITTER_DATE", format!("@{}", like.date));
        }
        git.arg(STASH).arg(commit).bytes().map(drop)
    }

    fn drop_stash(&self, from_top: usize) -> Result<()> {
        let git = self.git(&["reflog", "delete", "--updateref", "--rewrite"]);
        git.arg(format!("{STASH}@{{{from_top}}}")).bytes().map(drop)
    }
}

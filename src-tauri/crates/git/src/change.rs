//! The difference between two states of a repository.

use std::collections::{BTreeMap, BTreeSet};
use std::os::unix::fs::MetadataExt;

use belay_review::RelPath;
use serde::{Deserialize, Serialize};

use crate::error::unless_failed;
use crate::explain::Explanation;
use crate::index::IndexDiff;
use crate::state::is_branch_or_tag;
use crate::{
    Event, EventKind, Flags, Head, InProgress, Incoming, IndexEntry, RefName, Repository, Result,
    Staged, Stash, State,
};

#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Delta<T> {
    pub before: T,
    pub after: T,
}

#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Change {
    /// Also where it did not move, since the staging is relative to it.
    pub head: Delta<Head>,
    pub refs: BTreeMap<RefName, Delta<Option<String>>>,
    pub stash: Option<Delta<Vec<Stash>>>,
    pub staged: BTreeMap<RelPath, Delta<Option<Staged>>>,
    pub flags: BTreeMap<RelPath, Delta<Option<Flags>>>,
    pub in_progress: Delta<Option<InProgress>>,
    /// In the order of HEAD's log, and then those that it does not show.
    pub events: Vec<Event>,
    /// The new commits that `git commit` made, oldest first. Without a log, all that are new and from no remote.
    pub commits: Vec<String>,
    /// The working files that git rewrote, and that are still as it left them. From the top of the checkout.
    #[serde(skip)]
    pub rewritten: BTreeSet<RelPath>,
    /// What it brought into the other files.
    #[serde(skip)]
    pub incoming: Incoming,
}

impl<T: PartialEq + Clone> Delta<T> {
    fn of(before: &T, after: &T) -> Self {
        Self { before: before.clone(), after: after.clone() }
    }

    pub fn is_unchanged(&self) -> bool {
        self.before == self.after
    }

    pub(crate) fn reversed(&self) -> Self {
        Self::of(&self.after, &self.before)
    }
}

impl Change {
    /// What differs, with no account of how.
    pub(crate) fn between(before: &State, after: &State) -> Self {
        Self {
            head: Delta::of(&before.head, &after.head),
            refs: deltas(&before.refs, &after.refs),
            stash: (before.stash != after.stash).then(|| Delta::of(&before.stash, &after.stash)),
            staged: deltas(&before.staged, &after.staged),
            flags: deltas(&before.flags, &after.flags),
            in_progress: Delta::of(&before.in_progress, &after.in_progress),
            ..Self::default()
        }
    }

    pub fn is_empty(&self) -> bool {
        let is_unchanged =
            self.head.is_unchanged() && self.in_progress.is_unchanged() && self.stash.is_none();
        is_unchanged && self.refs.is_empty() && !self.has_staging() && self.events.is_empty()
    }

    pub fn has_staging(&self) -> bool {
        !self.staged.is_empty() || !self.flags.is_empty()
    }

    /// The commits, tags and staged contents that its two sides name.
    pub fn needed_objects(&self) -> BTreeSet<String> {
        let heads = [&self.head.before.commit, &self.head.after.commit].into_iter();
        let refs = self.refs.values().flat_map(|id| [&id.before, &id.after]);
        let stashes = self.stash.iter().flat_map(|list| list.before.iter().chain(&list.after));
        let staged = self.staged.values().flat_map(|it| it.before.iter().chain(&it.after));
        let ids = heads.chain(refs).flatten().chain(stashes.map(|stash| &stash.commit));
        let in_progress = self.in_progress.before.iter().chain(&self.in_progress.after);
        let ids = ids.chain(in_progress.flat_map(InProgress::commits));
        ids.chain(staged.flat_map(|it| it.index.blobs())).cloned().collect()
    }
}

fn deltas<K: Ord + Clone, V: PartialEq + Clone>(
    before: &BTreeMap<K, V>,
    after: &BTreeMap<K, V>,
) -> BTreeMap<K, Delta<Option<V>>> {
    let keys = before.keys().chain(after.keys()).filter(|key| before.get(key) != after.get(key));
    let sides = |key| Delta { before: before.get(key).cloned(), after: after.get(key).cloned() };
    keys.map(|key| (key.clone(), sides(key))).collect()
}

impl Repository {
    /// What happened from one state to the next. The working files are judged as they are now.
    pub fn change(&self, before: &State, after: &State) -> Result<Change> {
        let mut change = Change::between(before, after);
        self.keep_own_refs(&mut change, before, after)?;
        let explanation = Explanation::of(self, before, after, &change)?;
        (change.events, change.commits) = (explanation.events, explanation.commits);
        if let Some(stash) = &change.stash {
            change.events.extend(self.stash_events(stash)?);
        }
        let has_reset = change.events.iter().any(|event| event.kind == EventKind::Reset);
        let has_stopped = after.in_progress.is_some() && !change.in_progress.is_unchanged();
        let may_rewrite = explanation.has_checkout || has_reset || has_stopped;
        if !may_rewrite && !change.has_staging() {
            return Ok(change);
        }
        let committed = unless_failed(self.changed_by(&change.commits))?;
        let deltas = match unless_failed(self.index_deltas(&change))? {
            Some(deltas) => deltas,
            None => change.index_deltas(BTreeMap::new()),
        };
        change.events.extend(staging_events(&change, &deltas, committed.as_ref(), after));
        change.events.extend(flag_events(&change, &deltas));
        // What was committed from the working files is someone's own work, whatever git did with it next.
        if let Some(committed) = committed.filter(|_| may_rewrite) {
            let paths = deltas.iter().filter(|(path, _)| !committed.contains(path));
            let paths = paths.map(|(path, entry)| (path.clone(), entry.after.clone())).collect();
            change.rewritten = unless_failed(self.checked_out(paths, after))?.unwrap_or_default();
            // The log does not tell a hard reset from one that found the file as it is.
            if !explanation.has_checkout && !has_stopped {
                change.rewritten.retain(|path| {
                    let found = self.on_disk(path).symlink_metadata().ok();
                    found.is_none_or(|it| (it.ctime(), it.ctime_nsec()) >= before.index_written)
                });
            }
            let edited = deltas.keys().filter(|path| !change.rewritten.contains(path)).collect();
            let is_other = |(name, _): &(&RefName, _)| Some(*name) != after.head.branch.as_ref();
            let others = after.refs.iter().filter(is_other).map(|(_, id)| id);
            change.incoming =
                unless_failed(self.incoming(&change, others, &edited))?.unwrap_or_default();
        }
        Ok(change)
    }

    /// Drops the moves that are not this checkout's work, and that a revert need not take back to keep a commit: those
    /// of another worktree's branch, and those of a fetch or a push.
    fn keep_own_refs(&self, change: &mut Change, before: &State, after: &State) -> Result<()> {
        change.refs.retain(|name, _| !after.other_worktrees.contains(name));
        let is_foreign =
            |name: &RefName| !is_branch_or_tag(name) || before.other_worktrees.contains(name);
        let held = change.refs.keys().filter(|name| is_foreign(name));
        let held = held.filter_map(|name| before.refs.get(name)).collect();
        // After a revert, the checkout's own refs are as they were before, and the others as they are now.
        let own = before.refs.iter().filter(|(name, _)| !is_foreign(name));
        let foreign = after.refs.iter().filter(|(name, _)| is_foreign(name));
        let kept = own.chain(foreign).map(|(_, id)| id).chain(&before.head.commit);
        let lost = self.unreached(held, kept)?;
        change.refs.retain(|name, id| {
            !is_foreign(name)
                || (before.other_worktrees.contains(name) && id.after.is_none())
                || id.before.as_ref().is_some_and(|old| lost.contains(old))
        });
        Ok(())
    }

    /// Of these new entries of the index, those that came from a commit and that the working file matches.
    fn checked_out(
        &self,
        entries: Vec<(RelPath, IndexEntry)>,
        now: &State,
    ) -> Result<BTreeSet<RelPath>> {
        let incoming = now.in_progress.as_ref().and_then(|it| it.incoming.as_deref());
        let incoming = incoming.map(|commit| self.tree(Some(commit))).transpose()?;
        let from_commit = |(path, entry): (RelPath, IndexEntry)| {
            let object = entry.object()?;
            let is_incoming = incoming.as_ref().is_some_and(|it| it.get(&path) == object.as_ref());
            (is_incoming || !now.staged.contains_key(&path)).then_some((path, object))
        };
        self.matching(&entries.into_iter().filter_map(from_commit).collect::<Vec<_>>())
    }

    /// Whether something that the change names has been pruned, or anything that that leads to.
    pub fn is_missing_objects(&self, change: &Change) -> Result<bool> {
        self.is_missing_any(&change.needed_objects())
    }
}

fn staging_events(
    change: &Change,
    deltas: &IndexDiff,
    committed: Option<&BTreeSet<RelPath>>,
    after: &State,
) -> Vec<Event> {
    let is_stashed = change.stash.as_ref().is_some_and(|list| list.added().next().is_some());
    let still_staged: BTreeSet<_> = after.staged.values().flat_map(|it| it.index.blobs()).collect();
    // What a merge stages is git's own work, until its conflicts are resolved and only the commit is left.
    let mut entries = change.staged.values().flat_map(|it| &it.before);
    let is_resolved = entries.all(|it| !matches!(it.index, IndexEntry::Unmerged(_)));
    let is_aborted = change.in_progress.after.is_none() && change.head.is_unchanged();
    let was_gits = change.in_progress.before.is_some() && !(is_resolved && is_aborted);
    let (mut lost, mut staged, mut unstaged) = (Vec::new(), Vec::new(), Vec::new());
    for (path, sides) in change.staged.iter().filter(|(path, _)| deltas.contains_key(path)) {
        let is_taken = is_stashed || committed.is_some_and(|paths| paths.contains(path));
        let old = sides.before.as_ref().and_then(|it| it.index.object()?);
        if old.is_some_and(|it| !still_staged.contains(&it.id)) && !is_taken && !was_gits {
            lost.push(path);
        } else if sides.after.is_some() {
            staged.push(path);
        } else if !is_taken {
            unstaged.push(path);
        }
    }
    let all = [
        (EventKind::StagingLost, "Overwrote what was staged in", lost),
        (EventKind::Staged, "Staged", staged),
        (EventKind::Staged, "Unstaged", unstaged),
    ];
    let event = |(kind, verb, paths): (EventKind, &str, Vec<&RelPath>)| {
        let summary = format!("{verb} {}", list_briefly(&paths)?);
        Some(Event::new(kind, "index", summary).losing(kind == EventKind::StagingLost))
    };
    all.into_iter().filter_map(event).collect()
}

/// An entry that comes or goes takes its flags along, which is no news.
fn flag_events(change: &Change, deltas: &IndexDiff) -> Vec<Event> {
    let event = |(verb, is_set): (&str, bool)| {
        let flags = change.flags.iter().filter(|(_, it)| it.after.is_some() == is_set);
        let paths = flags.map(|(path, _)| path).filter(|path| !deltas.contains_key(path));
        let summary = format!("Told git {verb} {}", list_briefly(&Vec::from_iter(paths))?);
        Some(Event::new(EventKind::Staged, "index", summary))
    };
    [("to overlook", true), ("no longer to overlook", false)]
        .into_iter()
        .filter_map(event)
        .collect()
}

pub(crate) fn list_briefly(paths: &[&RelPath]) -> Option<String> {
    Some(match paths {
        [] => return None,
        [only] => only.to_string(),
        [first, second] => format!("{first} and {second}"),
        [first, rest @ ..] => format!("{first} and {} more files", rest.len()),
    })
}

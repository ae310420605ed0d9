//! Finds the files that a turn brought in rather than made, and whose bytes may be nowhere else.

use std::collections::{BTreeMap, BTreeSet, HashMap, HashSet};
use std::os::unix::fs::MetadataExt;

use belay_review::{GIT, Origins, RelPath};

use super::{Changes, SECOND, coarseness};

/// `copied` are the paths that changed while only commands that copy were running.
pub(super) fn find(
    changes: &Changes,
    origins: &BTreeMap<&RelPath, Origins>,
    copied: &BTreeSet<&RelPath>,
) -> BTreeSet<RelPath> {
    let old = origins.iter().filter_map(|(&path, origins)| {
        let age = age(changes, path, origins)?;
        (age == Age::OldFile || !copied.contains(path)).then_some((path, age))
    });
    let old: Vec<_> = old.collect();
    if old.is_empty() {
        return BTreeSet::new();
    }

    let (ledger, stamps) = (&changes.state.ledger, &changes.state.stamps);
    let is_moved_in =
        |path: &RelPath| ledger.pending().get(path).is_some_and(|it| it.is_moved_in());
    let held = ledger.disk().iter().filter(|(path, it)| it.file().is_some() && !is_moved_in(path));
    let baselines = ledger.pending().values().map(|state| &state.base);
    let contents: HashSet<_> =
        held.clone().map(|it| it.1).chain(baselines).filter_map(|it| it.content()).collect();
    let inodes: HashSet<_> = held.filter_map(|(path, _)| Some(stamps.get(path)?.inode)).collect();
    let mut names = HashMap::<_, u64>::new();
    old.iter().for_each(|(path, _)| *names.entry(changes.inode(path)).or_default() += 1);

    let is_elsewhere = |path: &RelPath, age: Age| {
        let inode = changes.inode(path);
        changes.changed[path].content().is_some_and(|content| contents.contains(&content))
            // A new file may have been given the number of one that was deleted.
            || (age == Age::OldFile && inode.is_some_and(|inode| inodes.contains(&inode)))
            || changes.state.authorship.metadata(path).is_some_and(|it| it.nlink() > names[&inode])
    };
    old.iter().filter(|(path, age)| !is_elsewhere(path, *age)).map(|it| it.0.clone()).collect()
}

#[derive(Clone, Copy, PartialEq)]
enum Age {
    /// It was born before the turn.
    OldFile,
    /// Only its modification time is earlier, as after a move between file systems, or a copy that keeps times. Or it
    /// has taken the place of one that was seen to arrive.
    OldDate,
}

/// Nothing unless a turn has put a file here that is older than the turn.
fn age(changes: &Changes, path: &RelPath, origins: &Origins) -> Option<Age> {
    let repository = path.git_folder();
    let is_gits = repository.as_ref().map_or(path.name() == GIT, |it| changes.before(it).exists());
    if is_gits || changes.changed[path].file().is_none() || changes.has_same_inode(path) {
        return None;
    }
    // With no inode to compare, it may well be the file that was there.
    let was_there = changes.before(path).exists() && !changes.state.stamps.contains_key(path);
    let times = changes.times(path)?;
    let turns = origins.iter().filter(|origin| origin.is_turn());
    let works = turns.map(|turn| changes.state.authorship.turns.get(turn));
    let starts = works.map(|work| work.map(|work| work.began)).collect::<Vec<_>>();
    // For a turn from before the engine's start, only a date that was set back tells.
    let began = starts.iter().map(|it| it.unwrap_or(times.changed - SECOND)).max()?;
    let place = changes.state.authorship.place.as_ref();
    let is_replaced = place.is_some_and(|(_, queue)| queue.arrivals.lock().is_replaced(path));
    if is_replaced && repository.is_none() && !changes.before(path).exists() {
        return Some(Age::OldDate);
    }
    let is_old = |time: i64| time.saturating_add(coarseness(times.changed)) < began;
    if times.born.is_some_and(is_old)
        && (is_old(times.modified) || !(was_there || starts.contains(&None)))
    {
        Some(Age::OldFile)
    } else {
        // A local clone keeps the dates of what it copies, but writes a new index.
        let is_telling = repository.is_none() || path.name() == b"index";
        (is_telling && is_old(times.modified)).then_some(Age::OldDate)
    }
}

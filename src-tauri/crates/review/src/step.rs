//! Folds what a scan found into the ledger.

use std::collections::{BTreeMap, BTreeSet, HashMap, HashSet};

use belay_ids::SessionId;

use crate::fold::shift;
use crate::git_folder::pending_repositories;
use crate::hunk::origins_of;
use crate::ledger::Draft;
use crate::pairing::pair;
use crate::rename::{Named, new_names};
use crate::tree::mend;
use crate::{
    Edit, Entry, FileState, Hunk, HunkId, Ledger, Lines, Origin, Origins, Pending, RelPath, Result,
    Side, Skipped, Span, Texts, Transition, diff,
};

/// The difference between the latest snapshot and the disk.
pub struct Step<'a> {
    pub found: &'a BTreeMap<RelPath, Entry>,
    /// Those of them that nobody is to review: what Belay has only now read, and git's own files.
    pub as_found: &'a BTreeSet<RelPath>,
    /// See [`crate::Hunk::moved_in`].
    pub moved_in: &'a BTreeSet<RelPath>,
    /// Those that a git command rewrote.
    pub by_git: &'a BTreeSet<RelPath>,
    /// For a file that git and someone else both wrote: the texts before and after the work that git brought in.
    pub incoming: &'a BTreeMap<RelPath, [Vec<u8>; 2]>,
    pub origins: &'a Origins,
    /// The outcome of folding an earlier look with the same origins into the same ledger. The live view passes it
    /// so that only the files that have changed again are read. Such a fold must not be stored.
    pub earlier: Option<&'a Pending>,
}

impl Step<'_> {
    fn origins_at(&self, path: &RelPath) -> Origins {
        self.origins
            .iter()
            .copied()
            .chain(self.by_git.contains(path).then_some(Origin::Git))
            .collect()
    }
}

pub struct Folded {
    /// Outside hunks that are accepted first, so that a turn's change shows against what the user had.
    pub accepted: Vec<Transition>,
    pub transitions: Vec<Transition>,
}

pub fn fold_step(ledger: &Ledger, step: &Step, texts: &Texts) -> Result<Folded> {
    let vanished = step.found.iter().filter(|(_, entry)| !entry.exists());
    let vanished = vanished.filter_map(|(path, _)| ledger.disk().get(path));
    let lost =
        ledger.pending().values().filter(|state| !state.disk.exists()).map(|state| &state.base);
    let lost: HashSet<_> =
        vanished.chain(lost).filter(|entry| entry.uncaptured().is_some()).collect();
    // A socket or a pipe is nothing to review, but has to go along with its folder.
    let special = step.found.iter().filter(|(_, entry)| is_special(entry));
    let special: HashSet<_> = special.map(|(path, _)| path.name()).collect();
    let moved_special = step.found.iter().filter(|(path, entry)| {
        !entry.exists()
            && special.contains(path.name())
            && ledger.disk().get(path).is_some_and(is_special)
    });
    let moved_special: HashSet<_> = moved_special.map(|(path, _)| path.name()).collect();
    let is_found = |path: &RelPath, entry: &Entry| {
        let has_moved = if is_special(entry) || !entry.exists() {
            moved_special.contains(path.name()) && step.found.contains_key(&path.parent())
        } else {
            lost.contains(entry)
        };
        !has_moved && enters_as_found(ledger, step, path, entry)
    };
    let repositories = pending_repositories(ledger.pending());
    let (as_found, changes): (Vec<_>, Vec<_>) =
        step.found.iter().partition(|(path, entry)| is_found(path, entry));
    let (known, changes): (Vec<_>, Vec<_>) = changes
        .into_iter()
        .map(|(path, entry)| (path, entry, step.earlier.and_then(|earlier| earlier.get(path))))
        .partition(|(path, entry, earlier)| {
            let has_outside = ledger
                .pending()
                .get(path)
                .is_some_and(|state| Named::of(path, state).hunks().any(Hunk::is_outside));
            // Origins that a new file brought along tell of a rename, which also bears on its old name.
            let has_moved = |state: &FileState| {
                !ledger.disk().contains_key(path)
                    && state.renamed.is_none()
                    && state.origins() != *step.origins
            };
            entry.file().is_some()
                && !has_outside
                && earlier.is_some_and(|state| state.disk == **entry && !has_moved(state))
        });

    let mut accepted = Draft::new(ledger);
    if step.origins.iter().any(|origin| origin.is_turn()) {
        let (all, new_names) = (changes.iter().chain(&known), new_names(ledger.pending()));
        for (path, entry, _) in all.filter(|(path, ..)| !path.is_git_internal()) {
            match new_names.get(path) {
                Some(name) => accept_rename(&mut accepted, name, texts)?,
                None => accept_overlapped(&mut accepted, path, entry, step.origins, texts)?,
            }
        }
        accepted = fitted(accepted, texts)?;
    }

    let mut draft = accepted.clone();
    for (path, entry, _) in &changes {
        let before = accepted.state(path);
        // No part of a pending repository may pass for the user's alone, and be accepted without the rest.
        let earlier = path.git_folder().and_then(|folder| repositories.get(&folder));
        let mut origins = step.origins_at(path);
        origins.extend(earlier.into_iter().flatten());
        let mut state =
            shift(path, &before, Side::Disk, (*entry).clone(), (&origins).into(), texts)?;
        if step.moved_in.contains(path) {
            state.mark_moved_in(&before.ids());
        }
        draft.set(path, state);
    }
    let reused: Pending = known
        .into_iter()
        .filter_map(|(path, _, state)| Some((path.clone(), state?.clone())))
        .collect();
    draft.changed.extend(reused.clone());
    let transitions = draft.since(&accepted);
    let departed: HashMap<_, _> =
        transitions.iter().filter_map(|moved| Some((moved.departure()?, moved))).collect();
    let states =
        ledger.pending().values().chain(transitions.iter().map(|transition| &transition.after));
    let missing = std::cell::LazyCell::new(|| {
        states.filter_map(|state| state.base.content()).collect::<BTreeSet<_>>()
    });
    let mut returned_to_renamed = Vec::new();
    for (path, entry, _) in &changes {
        let (before, state) = (accepted.state(path), draft.state(path));
        let Some(file) = entry.file().filter(|file| file.size > 0) else { continue };
        if [&before.disk, &state.base].iter().any(|side| side.content() == Some(file.content)) {
            continue;
        }
        let then = match departed.get(&file.content) {
            Some(moved) => Some((moved.path.clone(), (*moved.before).clone())),
            // Bytes that are missing from the baseline elsewhere have been moved, whatever else they once were.
            None => texts
                .history
                .departure(file.content, path)?
                .filter(|(old_path, _)| old_path == *path || !missing.contains(&file.content)),
        };
        if let Some((old_path, then)) = then {
            returned_to_renamed.extend(before.renamed.is_some().then(|| (*path, then.origins())));
            draft.set(path, recalled(&before, &state, old_path == **path, &then, step.origins));
        }
    }

    let is_leaf = |entry: &&Entry| entry.exists() && !matches!(entry, Entry::Folder { .. });
    let (mut gone, mut come) = (Vec::new(), Vec::new());
    for &(path, entry, _) in &changes {
        match (ledger.disk().get(path).filter(is_leaf), is_leaf(&entry)) {
            (Some(was), false) => gone.push((path, was)),
            (None, true) => come.push((path, entry)),
            _ => {}
        }
    }
    for (from, to) in pair(&gone, &come, |_, _| true, texts) {
        follow_rename(&mut draft, &accepted, [from, to], step, texts)?;
    }
    let earlier_names = step.earlier.map(new_names).unwrap_or_default();
    let was_deleted = |path: &RelPath| {
        let earlier = step.earlier.and_then(|earlier| earlier.get(path));
        earlier.is_some_and(|state| !state.disk.exists())
            && earlier_names.get(path).is_none_or(|name| reused.contains_key(name))
            && step.found.get(path) == Some(&Entry::Absent)
    };
    draft.relink(
        &accepted,
        step.origins,
        |path| reused.contains_key(path) || was_deleted(path),
        texts,
    )?;
    // The edits across a rename are worked out apart, and need the recalled origins too.
    for (path, origins) in returned_to_renamed {
        let (file, stayed) = (draft.named(path), accepted.named(path).ids());
        if file.rename.is_some() {
            let next = file.with_state(file.state.map_hunks(|hunk| {
                if hunk.span != Span::Mode && !stayed.contains(&hunk.id) {
                    hunk.origins.extend(&origins);
                }
            }));
            draft.replace(vec![(file, next)], texts)?;
        }
    }

    for (path, sides) in step.incoming.iter().filter(|(path, _)| step.found.contains_key(path)) {
        credit_git(&mut draft, path, &accepted.named(path).ids(), sides, texts)?;
    }

    let found_paths: Vec<_> = as_found.iter().map(|(path, _)| (*path).clone()).collect();
    for (path, entry) in as_found {
        draft.set(path, FileState::clean(entry.clone()));
    }
    mend(&mut draft, Side::Base, &found_paths, step.origins, texts)?;
    Ok(Folded { accepted: accepted.transitions(), transitions: draft.since(&accepted) })
}

/// Gives git's origin to those of a file's new hunks that are just one of the edits between `sides`.
fn credit_git(
    draft: &mut Draft,
    path: &RelPath,
    earlier: &BTreeSet<HunkId>,
    sides: &[Vec<u8>; 2],
    texts: &Texts,
) -> Result<()> {
    let file = draft.named(path);
    let Some((base, disk)) = file.state.base.text().zip(file.state.disk.text()) else {
        return Ok(());
    };
    let (base, disk) = (texts.lines(base)?, texts.lines(disk)?);
    let [old, new] = sides.clone().map(Lines::new);
    let edits = diff(&old, &new);
    let edits: HashSet<_> =
        edits.iter().map(|it| (old.slice(&it.old), new.slice(&it.new))).collect();
    let next = file.with_state(file.state.map_hunks(|hunk| {
        let is_incoming = |it: &Edit| edits.contains(&(base.slice(&it.old), disk.slice(&it.new)));
        if !earlier.contains(&hunk.id) && hunk.edit().is_some_and(is_incoming) {
            hunk.origins.insert(Origin::Git);
        }
    }));
    draft.replace(vec![(file, next)], texts).map(drop)
}

/// Lets a file take its hunks and origins to its new name.
fn follow_rename(
    draft: &mut Draft,
    before: &Draft,
    [from, to]: [RelPath; 2],
    step: &Step,
    texts: &Texts,
) -> Result<()> {
    let (old, new) = (before.named(&from), draft.state(&to));
    let origins = step.origins_at(&to);
    let is_leaf_base = old.state.base.exists() && !matches!(old.state.base, Entry::Folder { .. });
    let is_free = |path: &RelPath| !draft.state(path).disk.exists();
    let has_room = old.base_name == to || (is_free(&old.base_name) && !new.base.exists());
    if is_leaf_base && is_free(&from) && has_room {
        let mut state =
            shift(&to, &old.state, Side::Disk, new.disk.clone(), (&origins).into(), texts)?;
        if step.moved_in.contains(&to) {
            state.mark_moved_in(&old.ids());
        }
        let next = old.with_state(state).renamed(Side::Disk, to.clone(), &origins);
        draft.set(&to, FileState::default());
        draft.replace(vec![(old, next)], texts)?;
    } else if old.state.disk.content() != new.disk.content() || old.state.is_moved_in() {
        // Where the bytes are the same, their origins have been recalled already.
        let (origins, moved_in) = (origins_of(old.hunks()), old.state.is_moved_in());
        draft.set(
            &to,
            new.map_hunks(|hunk| {
                hunk.origins.extend(&origins);
                hunk.moved_in |= moved_in && hunk.span != Span::Mode;
            }),
        );
    }
    Ok(())
}

fn is_special(entry: &Entry) -> bool {
    entry.uncaptured().is_some_and(|skipped| skipped.reason == Skipped::Special)
}

/// Whether this entry says more about what Belay looks at than about what anyone changed.
fn enters_as_found(ledger: &Ledger, step: &Step, path: &RelPath, entry: &Entry) -> bool {
    let state = ledger.state(path);
    let was_hidden = |folder: RelPath| {
        let skipped = ledger.disk().get(&folder).and_then(Entry::uncaptured);
        let is_new = step.as_found.contains(&folder) && !ledger.disk().contains_key(&folder);
        (is_new && path.git_folder().is_none()) || skipped.is_some_and(|skipped| skipped.is_folder)
    };
    match (&state.base, &state.disk) {
        _ if step.as_found.contains(path) => true,
        (Entry::Absent, Entry::Absent) => {
            let is_rebuildable =
                entry.uncaptured().is_some_and(|it| it.reason == Skipped::Rebuildable);
            is_rebuildable || is_special(entry) || path.ancestors().any(was_hidden)
        }
        (base, _) if is_special(base) => !entry.exists() || is_special(entry),
        (_, disk) if disk.is_folder() && entry.is_folder() => {
            (disk.uncaptured().is_some() || entry.uncaptured().is_some())
                && (state.base.is_folder() || !state.base.exists())
        }
        _ => false,
    }
}

/// For a turn that uses the old name again.
fn accept_rename(draft: &mut Draft, new_name: &RelPath, texts: &Texts) -> Result<()> {
    let file = draft.named(new_name);
    if let Some(rename) = file.rename.as_ref().filter(|hunk| hunk.is_surely_outside()) {
        let next = file.settled(Side::Base, &[rename.id].into(), texts)?;
        draft.replace(vec![(file, next)], texts)?;
    }
    Ok(())
}

fn accept_overlapped(
    draft: &mut Draft,
    path: &RelPath,
    entry: &Entry,
    origins: &Origins,
    texts: &Texts,
) -> Result<()> {
    let state = draft.state(path);
    let file = Named::of(path, &state);
    if file.hunks().any(Hunk::is_surely_outside) {
        let surviving =
            shift(path, &file.state, Side::Disk, entry.clone(), origins.into(), texts)?.ids();
        let overlapped =
            file.hunks().filter(|hunk| hunk.is_surely_outside() && !surviving.contains(&hunk.id));
        let next = file.settled(Side::Base, &overlapped.map(|hunk| hunk.id).collect(), texts)?;
        if next.base_name == file.base_name || draft.state(&file.base_name).base == file.state.base
        {
            draft.replace(vec![(file, next)], texts)?;
        }
    }
    // The user's new folder is not the turn's to take away, nor their lost one the turn's to bring back.
    let ledger = draft.ledger;
    let lost =
        path.below(ledger.pending()).filter(|_| state.swaps_folder() && state.base.is_folder());
    for related in path.ancestors().chain(lost.map(|(path, _)| path.clone())) {
        if let Some(state) = ledger.pending().get(&related)
            && state.hunks.iter().all(|hunk| hunk.is_surely_outside() && hunk.span != Span::Mode)
            && state.disk.is_folder() == path.is_within(&related)
        {
            draft.set(&related, FileState::clean(state.disk.clone()));
        }
    }
    Ok(())
}

/// `state`, whose bytes were last seen in `then`, with the origins that they had there.
fn recalled(
    before: &FileState,
    state: &FileState,
    same_path: bool,
    then: &FileState,
    origins: &Origins,
) -> FileState {
    let turns: Origins = origins.iter().copied().filter(|origin| origin.is_turn()).collect();
    let content = |state: &FileState| {
        state.hunks.iter().filter(|hunk| hunk.span != Span::Mode).cloned().collect::<Vec<_>>()
    };
    let mut state = state.clone();
    if same_path && then.base == state.base && then.disk == state.disk {
        let stayed = before.ids();
        state.hunks = then.hunks.clone();
        for hunk in state.hunks.iter_mut().filter(|hunk| !stayed.contains(&hunk.id)) {
            hunk.origins.extend(&turns);
        }
    } else if !same_path || then.base.content() == state.base.content() {
        // Only a file that was new throughout, and is new here, owes nothing to whoever moved it.
        let is_same_addition = !then.base.exists() && !state.base.exists();
        let remembered = &origins_of(&content(then)) | &turns;
        for hunk in
            state.hunks.iter_mut().filter(|hunk| hunk.span != Span::Mode && !before.has(hunk.id))
        {
            hunk.origins =
                if is_same_addition { remembered.clone() } else { &hunk.origins | &remembered };
        }
    }
    state
}

/// Accepts every hunk that came from `source`, and in which no session had a hand.
pub fn accept_outside(ledger: &Ledger, source: Origin, texts: &Texts) -> Result<Vec<Transition>> {
    let mut draft = Draft::new(ledger);
    let new_names = new_names(ledger.pending());
    for (path, state) in ledger.pending().iter().filter(|(path, _)| !new_names.contains_key(path)) {
        let file = Named::of(path, state);
        let outside =
            file.hunks().filter(|hunk| hunk.is_surely_outside() && hunk.origins.contains(&source));
        let outside: BTreeSet<_> = outside.map(|hunk| hunk.id).collect();
        if !outside.is_empty() {
            let next = file.settled(Side::Base, &outside, texts)?;
            draft.replace(vec![(file, next)], texts)?;
        }
    }
    Ok(fitted(draft, texts)?.transitions())
}

/// Finds the renames among what is pending, as if all of it were new.
pub fn find_renames(pending: Pending, texts: &Texts) -> Result<Pending> {
    let empty = Ledger::default();
    let mut draft = Draft { ledger: &empty, changed: pending };
    draft.relink(&Draft::new(&empty), &Origins::new(), |_| false, texts)?;
    Ok(draft.changed)
}

/// Automatic accepts, less those that the baseline has no room for without accepting a session's work as well.
fn fitted<'a>(mut accepts: Draft<'a>, texts: &Texts) -> Result<Draft<'a>> {
    loop {
        let (mut draft, paths) =
            (accepts.clone(), accepts.changed.keys().cloned().collect::<Vec<_>>());
        let blocked =
            mend(&mut draft, Side::Base, &paths, &Origins::from([Origin::Outside]), texts)?;
        if blocked.is_empty() {
            if !draft.changed.is_empty() {
                draft.relink(
                    &Draft::new(draft.ledger),
                    &[Origin::Outside].into(),
                    |_| false,
                    texts,
                )?;
            }
            return Ok(draft);
        }
        let is_blocked = |path: &RelPath| {
            blocked.contains(path) || path.ancestors().any(|folder| blocked.contains(&folder))
        };
        let renamed = accepts.ledger.pending().iter().filter(|(path, _)| is_blocked(path));
        let old_names: HashSet<_> =
            renamed.filter_map(|(_, state)| Some(&state.renamed.as_ref()?.from)).collect();
        // A folder that a file replaced is one change, so what was in it stays pending too.
        accepts.changed.retain(|path, _| !is_blocked(path) && !old_names.contains(path));
    }
}

/// Puts `heir`, the only open session, in the place of every other session in the pending origins.
pub fn hand_over(ledger: &Ledger, heir: SessionId) -> Vec<Transition> {
    let inherit = |origin: &Origin| match origin.session() {
        Some(session) if session != heir => Origin::Inherited(heir),
        _ => *origin,
    };
    let mut draft = Draft::new(ledger);
    for (path, state) in ledger.pending() {
        draft.set(
            path,
            state.map_hunks(|hunk| hunk.origins = hunk.origins.iter().map(inherit).collect()),
        );
    }
    draft.transitions()
}

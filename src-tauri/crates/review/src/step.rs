//! Folds what a scan found into the ledger.

use std::collections::{BTreeMap, BTreeSet, HashMap};

use crate::fold::{settle, shift};
use crate::hunk::origins_of;
use crate::ledger::Draft;
use crate::tree::mend;
use crate::{
    Entry, FileState, Ledger, Origin, Origins, Pending, RelPath, Result, SessionId, Side, Skipped,
    Span, Texts, Transition,
};

/// The difference between the latest snapshot and the disk.
pub struct Step<'a> {
    pub found: &'a BTreeMap<RelPath, Entry>,
    /// New paths that are known to be uncaptured ones under another name.
    pub surfaced: &'a BTreeSet<RelPath>,
    /// See [`crate::Hunk::moved_in`].
    pub moved_in: &'a BTreeSet<RelPath>,
    pub origins: &'a Origins,
    /// The outcome of folding an earlier look with the same origins into the same ledger. The live view passes it
    /// so that only the files that have changed again are read. Such a fold must not be stored.
    pub earlier: Option<&'a Pending>,
}

pub struct Folded {
    /// Outside hunks that are accepted first, so that a turn's change shows against what the user had.
    pub accepted: Vec<Transition>,
    pub transitions: Vec<Transition>,
}

pub fn fold_step(ledger: &Ledger, step: &Step, texts: &Texts) -> Result<Folded> {
    let is_found = |path: &RelPath, entry: &Entry| enters_as_found(ledger, step, path, entry);
    let (as_found, changes): (Vec<_>, Vec<_>) =
        step.found.iter().partition(|(path, entry)| is_found(path, entry));
    let (known, changes): (Vec<_>, Vec<_>) = changes
        .into_iter()
        .map(|(path, entry)| (path, entry, step.earlier.and_then(|earlier| earlier.get(path))))
        .partition(|(path, entry, earlier)| {
            let has_outside = ledger
                .pending()
                .get(path)
                .is_some_and(|state| state.hunks.iter().any(|hunk| hunk.is_outside()));
            entry.file().is_some()
                && !has_outside
                && earlier.is_some_and(|state| state.disk == **entry)
        });

    let mut accepted = Draft::new(ledger);
    if step.origins.iter().any(|origin| origin.is_turn()) {
        for (path, entry, _) in changes.iter().chain(&known) {
            accept_overlapped(&mut accepted, path, entry, step.origins, texts)?;
        }
        accepted = fitted(accepted, texts)?;
    }

    let mut draft = accepted.clone();
    for (path, entry, _) in &changes {
        draft.set(
            path,
            shift(
                path,
                &accepted.state(path),
                Side::Disk,
                (*entry).clone(),
                step.origins.into(),
                texts,
            )?,
        );
    }
    draft.changed.extend(
        known.into_iter().filter_map(|(path, _, state)| Some((path.clone(), state?.clone()))),
    );
    let transitions = draft.since(&accepted);
    let departed: HashMap<_, _> =
        transitions.iter().filter_map(|moved| Some((moved.departure()?, moved))).collect();
    let states =
        ledger.pending().values().chain(transitions.iter().map(|transition| &transition.after));
    let missing = std::cell::LazyCell::new(|| {
        states.filter_map(|state| state.base.content()).collect::<BTreeSet<_>>()
    });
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
            draft.set(path, recalled(&before, &state, old_path == **path, &then, step.origins));
        }
    }

    let found_paths: Vec<_> = as_found.iter().map(|(path, _)| (*path).clone()).collect();
    for (path, entry) in as_found {
        draft.set(path, FileState::clean(entry.clone()));
    }
    mend(&mut draft, Side::Base, &found_paths, step.origins, texts)?;
    Ok(Folded { accepted: accepted.transitions(), transitions: draft.since(&accepted) })
}

/// Whether this entry says more about what Belay looks at than about what anyone changed.
fn enters_as_found(ledger: &Ledger, step: &Step, path: &RelPath, entry: &Entry) -> bool {
    let state = ledger.state(path);
    let is_special = |entry: &Entry| {
        entry.uncaptured().is_some_and(|skipped| skipped.reason == Skipped::Special)
    };
    let was_hidden = |folder: RelPath| {
        let skipped = ledger.disk().get(&folder).and_then(Entry::uncaptured);
        step.surfaced.contains(&folder) || skipped.is_some_and(|skipped| skipped.is_folder)
    };
    match (&state.base, &state.disk) {
        (Entry::Absent, Entry::Absent) => {
            let is_quiet = entry.uncaptured().is_some() && (entry.is_folder() || is_special(entry));
            is_quiet || step.surfaced.contains(path) || path.ancestors().any(was_hidden)
        }
        (base, _) if is_special(base) => !entry.exists() || is_special(entry),
        (_, disk) if disk.is_folder() && entry.is_folder() => {
            (disk.uncaptured().is_some() || entry.uncaptured().is_some())
                && (state.base.is_folder() || !state.base.exists())
        }
        (Entry::Uncaptured(was), Entry::Uncaptured(_))
            if !was.is_folder && state.hunks.is_empty() =>
        {
            match entry {
                Entry::File(file) => file.size == was.size,
                Entry::Uncaptured(now) => {
                    (now.size, now.modified, now.is_folder) == (was.size, was.modified, false)
                }
                _ => false,
            }
        }
        _ => false,
    }
}

fn accept_overlapped(
    draft: &mut Draft,
    path: &RelPath,
    entry: &Entry,
    origins: &Origins,
    texts: &Texts,
) -> Result<()> {
    let state = draft.state(path);
    if state.hunks.iter().any(|hunk| hunk.is_outside()) {
        let surviving =
            shift(path, &state, Side::Disk, entry.clone(), origins.into(), texts)?.ids();
        let overlapped =
            state.hunks.iter().filter(|hunk| hunk.is_outside() && !surviving.contains(&hunk.id));
        draft.set(
            path,
            settle(path, &state, Side::Base, &overlapped.map(|hunk| hunk.id).collect(), texts)?,
        );
    }
    // The user's new folder is not the turn's to take away, nor their lost one the turn's to bring back.
    let ledger = draft.ledger;
    let lost =
        path.below(ledger.pending()).filter(|_| state.swaps_folder() && state.base.is_folder());
    for related in path.ancestors().chain(lost.map(|(path, _)| path.clone())) {
        if let Some(state) = ledger.pending().get(&related)
            && state.hunks.iter().all(|hunk| hunk.is_outside())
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
    for (path, state) in ledger.pending() {
        let outside: BTreeSet<_> = state
            .hunks
            .iter()
            .filter(|hunk| hunk.is_outside() && hunk.origins.contains(&source))
            .map(|hunk| hunk.id)
            .collect();
        if !outside.is_empty() {
            draft.set(path, settle(path, state, Side::Base, &outside, texts)?);
        }
    }
    Ok(fitted(draft, texts)?.transitions())
}

/// Automatic accepts, less those that the baseline has no room for without accepting a session's work as well.
fn fitted<'a>(mut accepts: Draft<'a>, texts: &Texts) -> Result<Draft<'a>> {
    loop {
        let (mut draft, paths) =
            (accepts.clone(), accepts.changed.keys().cloned().collect::<Vec<_>>());
        let blocked =
            mend(&mut draft, Side::Base, &paths, &Origins::from([Origin::Outside]), texts)?;
        if blocked.is_empty() {
            return Ok(draft);
        }
        // A folder that a file replaced is one change, so what was in it stays pending too.
        accepts.changed.retain(|path, _| {
            !blocked.contains(path) && !path.ancestors().any(|folder| blocked.contains(&folder))
        });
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
        let mut state = (**state).clone();
        for hunk in &mut state.hunks {
            hunk.origins = hunk.origins.iter().map(inherit).collect();
        }
        draft.set(path, state);
    }
    draft.transitions()
}

//! Origins that a change has besides its step's: from text that comes back, from a file's old name, and from git.

use std::collections::{BTreeSet, HashMap, HashSet};

use super::StepInput;
use crate::fold::set_side;
use crate::hunk::origins_of;
use crate::ledger::Draft;
use crate::pairing::PathEntry;
use crate::{
    Edit, FileState, Hunk, HunkId, Lines, Origin, Origins, RelPath, Result, Side, Span, Texts, diff,
};

/// Gives the files whose bytes were pending before the origins that they had then. Returns those of them that are
/// renamed, with these origins, for [`add_across_rename`].
pub(super) fn recall_origins<'a>(
    draft: &mut Draft,
    accepted: &Draft,
    changes: &[PathEntry<'a>],
    origins: &Origins,
    texts: &Texts,
) -> Result<Vec<(&'a RelPath, Origins)>> {
    let transitions = draft.since(accepted);
    let departed: HashMap<_, _> =
        transitions.iter().filter_map(|moved| Some((moved.departure()?, moved))).collect();
    let states = accepted.ledger.pending().values().chain(transitions.iter().map(|it| &it.after));
    let in_baselines = std::cell::LazyCell::new(|| {
        states.filter_map(|state| state.base.content()).collect::<BTreeSet<_>>()
    });
    let mut renamed = Vec::new();
    for &(path, entry) in changes {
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
                .filter(|(old_path, _)| old_path == path || !in_baselines.contains(&file.content)),
        };
        if let Some((old_path, then)) = then {
            renamed.extend(before.renamed.is_some().then(|| (path, then.origins())));
            let same_path = old_path == *path;
            draft.set(path, with_former_origins(&before, &state, same_path, &then, origins));
        }
    }
    Ok(renamed)
}

/// Adds `origins` to a renamed file's new hunks, which are worked out apart from those of its two paths.
pub(super) fn add_across_rename(
    draft: &mut Draft,
    path: &RelPath,
    earlier: &BTreeSet<HunkId>,
    origins: &Origins,
    texts: &Texts,
) -> Result<()> {
    let file = draft.logical_file(path);
    if file.rename.is_some() {
        let next = file.with_state(file.state.map_hunks(|hunk| {
            if hunk.span != Span::Mode && !earlier.contains(&hunk.id) {
                hunk.origins.extend(origins);
            }
        }));
        draft.replace(vec![(file, next)], texts)?;
    }
    Ok(())
}

/// Gives git's origin to each new hunk of a file that equals one of git's edits, which lead between the two `sides`.
pub(super) fn credit_git(
    draft: &mut Draft,
    path: &RelPath,
    earlier: &BTreeSet<HunkId>,
    sides: &[Vec<u8>; 2],
    texts: &Texts,
) -> Result<()> {
    let file = draft.logical_file(path);
    let Some((base, disk)) = texts.both_sides(&file.state)? else { return Ok(()) };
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
pub(super) fn follow_rename(
    draft: &mut Draft,
    before: &Draft,
    [from, to]: [RelPath; 2],
    step: &StepInput,
    texts: &Texts,
) -> Result<()> {
    let (old, new) = (before.logical_file(&from), draft.state(&to));
    let origins = step.origins_at(&to);
    let is_free = |path: &RelPath| !draft.state(path).disk.exists();
    let has_room = old.base_name == to || (is_free(&old.base_name) && !new.base.exists());
    if old.state.base.is_leaf() && is_free(&from) && has_room {
        let mut state =
            set_side(&to, &old.state, Side::Disk, new.disk.clone(), (&origins).into(), texts)?;
        if step.moved_in.contains(&to) {
            state.mark_moved_in(&old.ids());
        }
        let next = old.with_state(state).renamed(Side::Disk, to.clone(), &origins);
        draft.set(&to, FileState::default());
        draft.replace(vec![(old, next)], texts)?;
    } else if old.state.disk.content() != new.disk.content() || old.state.is_moved_in() {
        // Where the bytes are the same, their origins have been recalled already.
        let (origins, moved_in) = (origins_of(old.hunks()), old.state.is_moved_in());
        draft.edit_hunks(&to, |hunk| {
            hunk.origins.extend(&origins);
            hunk.moved_in |= moved_in && hunk.span != Span::Mode;
        });
    }
    Ok(())
}

/// `state`, whose bytes were last seen in `then`, with the origins that they had there.
fn with_former_origins(
    before: &FileState,
    state: &FileState,
    same_path: bool,
    then: &FileState,
    origins: &Origins,
) -> FileState {
    let turns: Origins = origins.iter().copied().filter(|origin| origin.is_turn()).collect();
    let is_content = |hunk: &Hunk| hunk.span != Span::Mode;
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
        let remembered = &origins_of(then.hunks.iter().filter(|it| is_content(it))) | &turns;
        for hunk in state.hunks.iter_mut().filter(|it| is_content(it) && !before.has(it.id)) {
            hunk.origins =
                if is_same_addition { remembered.clone() } else { &hunk.origins | &remembered };
        }
    }
    state
}

//! The operations that Belay makes unasked: accepting outside changes, and handing pending ones to a new session.

use std::collections::{BTreeSet, HashSet};

use belay_ids::SessionId;

use crate::fold::set_side;
use crate::ledger::Draft;
use crate::pairing::PathEntry;
use crate::rename::{LogicalFile, new_names};
use crate::tree::fix_folders;
use crate::{
    Entry, FileState, Hunk, Ledger, Origin, Origins, RelPath, Result, Side, Span, Texts, Transition,
};

/// Accepts every hunk that came from `source`, and in which no session had a hand.
pub fn accept_outside(ledger: &Ledger, source: Origin, texts: &Texts) -> Result<Vec<Transition>> {
    let mut draft = Draft::new(ledger);
    let new_names = new_names(ledger.pending());
    for (path, state) in ledger.pending().iter().filter(|(path, _)| !new_names.contains_key(path)) {
        let file = LogicalFile::of(path, state);
        let outside =
            file.hunks().filter(|hunk| hunk.is_surely_outside() && hunk.origins.contains(&source));
        let outside: BTreeSet<_> = outside.map(|hunk| hunk.id).collect();
        if !outside.is_empty() {
            let next = file.resolved(Side::Base, &outside, texts)?;
            draft.replace(vec![(file, next)], texts)?;
        }
    }
    Ok(without_blocked_accepts(draft, texts)?.transitions())
}

/// Puts `heir`, the only open session, in the place of every other session in the pending origins.
pub fn hand_over(ledger: &Ledger, heir: SessionId) -> Vec<Transition> {
    let inherit = |origin: &Origin| match origin.session() {
        _ if origin.is_edit() => Origin::Edit(heir),
        Some(session) if session != heir => Origin::Inherited(heir),
        _ => *origin,
    };
    let mut draft = Draft::new(ledger);
    for path in ledger.pending().keys() {
        draft.edit_hunks(path, |hunk| hunk.origins = hunk.origins.iter().map(inherit).collect());
    }
    draft.transitions()
}

/// Accepts the outside hunks that a turn's `changes` overlap, so that those show against what the user had.
pub(crate) fn accept_before_turn<'a, 'c>(
    ledger: &'a Ledger,
    changes: impl Iterator<Item = PathEntry<'c>>,
    origins: &Origins,
    texts: &Texts,
) -> Result<Draft<'a>> {
    let (mut accepted, new_names) = (Draft::new(ledger), new_names(ledger.pending()));
    for (path, entry) in changes.filter(|(path, _)| !path.is_git_internal()) {
        match new_names.get(path) {
            Some(name) => accept_rename(&mut accepted, name, texts)?,
            None => accept_overlapped(&mut accepted, path, entry, origins, texts)?,
        }
    }
    without_blocked_accepts(accepted, texts)
}

/// Accepts the user's rename, when a turn uses its old name again.
fn accept_rename(draft: &mut Draft, new_name: &RelPath, texts: &Texts) -> Result<()> {
    let file = draft.logical_file(new_name);
    if let Some(rename) = file.rename.as_ref().filter(|hunk| hunk.is_surely_outside()) {
        let next = file.resolved(Side::Base, &[rename.id].into(), texts)?;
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
    let file = LogicalFile::of(path, &state);
    if file.hunks().any(Hunk::is_surely_outside) {
        let surviving =
            set_side(path, &file.state, Side::Disk, entry.clone(), origins.into(), texts)?.ids();
        let overlapped =
            file.hunks().filter(|hunk| hunk.is_surely_outside() && !surviving.contains(&hunk.id));
        let next = file.resolved(Side::Base, &overlapped.map(|hunk| hunk.id).collect(), texts)?;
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

/// Drops the accepts that the baseline could only take together with a session's work.
fn without_blocked_accepts<'a>(mut accepts: Draft<'a>, texts: &Texts) -> Result<Draft<'a>> {
    let origins = Origins::from([Origin::Outside]);
    loop {
        let (mut draft, paths) =
            (accepts.clone(), accepts.changed.keys().cloned().collect::<Vec<_>>());
        let blocked = fix_folders(&mut draft, Side::Base, &paths, &origins, texts)?;
        if blocked.is_empty() {
            if !draft.changed.is_empty() {
                draft.update_renames(&Draft::new(draft.ledger), &origins, |_| false, texts)?;
            }
            return Ok(draft);
        }
        let is_blocked = |path: &RelPath| path.with_ancestors().any(|it| blocked.contains(&it));
        let renamed = accepts.ledger.pending().iter().filter(|(path, _)| is_blocked(path));
        let old_names: HashSet<_> =
            renamed.filter_map(|(_, state)| Some(&state.renamed.as_ref()?.from)).collect();
        // A folder that a file replaced is one change, so what was in it stays pending too.
        accepts.changed.retain(|path, _| !is_blocked(path) && !old_names.contains(path));
    }
}

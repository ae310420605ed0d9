//! Entries that go straight into the baseline, since they tell what Belay can see and not what anyone changed.

use std::collections::HashSet;

use super::StepInput;
use crate::pairing::PathEntry;
use crate::{Entry, Ledger, RelPath, UncapturedReason};

/// The step's entries that go straight into the baseline, and those that are changes to review.
pub(super) fn split_baselined<'a>(
    ledger: &Ledger,
    step: &StepInput<'a>,
) -> (Vec<PathEntry<'a>>, Vec<PathEntry<'a>>) {
    // Something uncaptured that turns up under another name is a rename to review.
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
    let is_baselined = |path: &RelPath, entry: &Entry| {
        let has_moved = if is_special(entry) || !entry.exists() {
            moved_special.contains(path.name()) && step.found.contains_key(&path.parent())
        } else {
            lost.contains(entry)
        };
        !has_moved && is_no_change(ledger, step, path, entry)
    };
    step.found.iter().partition(|(path, entry)| is_baselined(path, entry))
}

fn is_special(entry: &Entry) -> bool {
    entry.is_uncaptured_for(UncapturedReason::Special)
}

fn is_no_change(ledger: &Ledger, step: &StepInput, path: &RelPath, entry: &Entry) -> bool {
    let state = ledger.state(path);
    let was_hidden = |folder: RelPath| {
        let skipped = ledger.disk().get(&folder).and_then(Entry::uncaptured);
        let is_new = step.baselined.contains(&folder) && !ledger.disk().contains_key(&folder);
        (is_new && path.git_folder().is_none()) || skipped.is_some_and(|skipped| skipped.is_folder)
    };
    match (&state.base, &state.disk) {
        _ if step.baselined.contains(path) => true,
        (Entry::Absent, Entry::Absent) => {
            let is_rebuildable = entry.is_uncaptured_for(UncapturedReason::Rebuildable);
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

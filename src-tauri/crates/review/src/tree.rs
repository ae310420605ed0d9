//! Creates and removes folders to match the files that a draft has changed.

use std::collections::BTreeSet;

use crate::fold::set_side;
use crate::ledger::Draft;
use crate::{Entry, Origins, RelPath, Result, Side, Texts};

/// Makes `side` a tree again around `paths`: gives new entries their folders, and keeps a folder that still holds
/// something. Returns the paths for which there is no room.
pub(crate) fn fix_folders(
    draft: &mut Draft,
    side: Side,
    paths: &[RelPath],
    origins: &Origins,
    texts: &Texts,
) -> Result<BTreeSet<RelPath>> {
    let mut blocked = BTreeSet::new();
    // Deepest first, so that a folder sees what became of its contents.
    for path in paths.iter().rev() {
        let (was, state) = (draft.ledger.state(path), draft.state(path));
        if was.side(side) == state.side(side) {
            continue;
        }
        if was.side(side).is_folder()
            && !state.side(side).is_folder()
            && draft.has_children(path, side)
        {
            if state.side(side).exists() {
                blocked.insert(path.clone());
            } else if was.side(side.other()) == state.side(side.other()) {
                draft.set(path, was);
            } else {
                let folder = was.side(side).clone();
                draft.set(path, set_side(path, &state, side, folder, origins.into(), texts)?);
            }
        } else if state.side(side).exists() {
            for folder in path.ancestors() {
                let state = draft.state(&folder);
                let entry = match (state.side(side), state.side(side.other())) {
                    (own, _) if own.is_folder() => break,
                    (Entry::Absent, other @ Entry::Folder { .. }) => other.clone(),
                    // The baseline only has to agree with the disk that a folder is there.
                    (Entry::Absent, other) if side == Side::Base && other.is_folder() => {
                        other.clone()
                    }
                    (Entry::Absent, _) => {
                        Entry::Folder { mode: 0o755, attributes: Default::default() }
                    }
                    _ => {
                        blocked.insert(path.clone());
                        break;
                    }
                };
                draft.set(&folder, set_side(&folder, &state, side, entry, origins.into(), texts)?);
            }
        }
    }
    Ok(blocked)
}

/// Lets a folder that only `side` has go with its last entry.
pub(crate) fn remove_emptied_folders(draft: &mut Draft, side: Side) {
    let removed = draft.changed.iter().filter(|(_, state)| !state.side(side).exists());
    let emptied: BTreeSet<_> = removed.flat_map(|(path, _)| path.ancestors()).collect();
    for folder in emptied.iter().rev() {
        let state = draft.state(folder);
        let is_pending =
            matches!(state.side(side), Entry::Folder { .. }) && !state.side(side.other()).exists();
        if is_pending && !draft.has_children(folder, side) {
            draft.set(folder, crate::FileState::default());
        }
    }
}

//! What is pending, less what the user has already looked at.

use std::sync::Arc;

use crate::fold::set_side;
use crate::{Change, Entry, FileState, Pending, Result, Side, Texts};

/// Each of the `seen` changes leads from the entry that comes with it instead of the baseline.
pub fn since(pending: &Pending, seen: &[(&Change, &Entry)], texts: &Texts) -> Result<Pending> {
    let mut rest = pending.clone();
    for (change, _) in seen {
        for path in change.paths().chain(&change.members) {
            // A file that was edited in a renamed folder is a change of its own.
            let edited = rest.remove(path).and_then(|it| it.across_rename());
            if let Some(mut state) = edited.filter(|it| change.is_folder && it.hunks.len() > 1) {
                state.hunks.remove(0);
                rest.insert(path.clone(), Arc::new(state));
            }
        }
    }
    for &(change, mark) in seen {
        let (path, origins) = (&change.path, change.state.origins());
        let (marked, now) = (FileState::clean(mark.clone()), change.state.disk.clone());
        let state = set_side(path, &marked, Side::Disk, now, (&origins).into(), texts)?;
        match state.hunks.is_empty() {
            true => rest.remove(path),
            false => rest.insert(path.clone(), Arc::new(state)),
        };
    }
    // A folder that came or went with its files would now be listed by itself.
    for (path, state) in pending.iter().rev() {
        let is_folder = state.base.is_folder() || state.disk.is_folder();
        let was_unlisted =
            state.base.exists() != state.disk.exists() && path.below(pending).next().is_some();
        let is_implied =
            |(_, below): (_, &Arc<FileState>)| below.base.exists() != below.disk.exists();
        if is_folder && was_unlisted && !path.below(&rest).any(is_implied) {
            rest.remove(path);
        }
    }
    Ok(rest)
}

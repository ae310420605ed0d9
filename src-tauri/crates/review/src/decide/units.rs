//! Changes that can only be decided together.

use std::collections::{BTreeSet, HashMap};

use crate::{Change, Pending, RelPath};

pub(super) struct Unit<'a> {
    pub changes: Vec<&'a Change>,
    pub paths: BTreeSet<&'a RelPath>,
    /// Whether it goes whole or not at all: a repository, or a folder with the file that it replaced.
    pub is_one_hunk: bool,
}

impl<'a> Unit<'a> {
    pub fn new(pending: &'a Pending, changes: Vec<&'a Change>) -> Self {
        let own_paths = changes.iter().flat_map(|change| change.paths().chain(&change.members));
        let paths: BTreeSet<_> = own_paths.flat_map(|path| with_swapped(pending, path)).collect();
        let swaps =
            changes.iter().flat_map(|it| it.paths()).any(|it| swap_of(pending, it).is_some());
        let is_one_hunk = paths.len() > 1 && (swaps || changes[0].is_repository());
        Self { changes, paths, is_one_hunk }
    }
}

/// Groups the changes that can only be decided together: a folder with the file it replaced, or the reverse.
pub(super) fn units<'a>(pending: &Pending, changes: &'a [Change]) -> Vec<Vec<&'a Change>> {
    let mut units: Vec<Vec<&Change>> = Vec::new();
    let mut unit_of: HashMap<RelPath, usize> = HashMap::new();
    for change in changes {
        let (mut unit, index) = (vec![change], units.len());
        // A rename can tie two swaps together.
        for swap in change.paths().filter_map(|path| swap_of(pending, path)) {
            if let Some(earlier) = unit_of.insert(swap, index).filter(|&earlier| earlier != index) {
                let mut joined = std::mem::take(&mut units[earlier]);
                joined.append(&mut unit);
                unit = joined;
                unit_of.values_mut().filter(|at| **at == earlier).for_each(|at| *at = index);
            }
        }
        units.push(unit);
    }
    units.retain(|unit| !unit.is_empty());
    units
}

/// `path` and, where a folder and a file have changed places, everything in that folder.
fn with_swapped<'a>(pending: &'a Pending, path: &'a RelPath) -> impl Iterator<Item = &'a RelPath> {
    let below = pending
        .get(path)
        .is_some_and(|state| state.swaps_folder())
        .then(|| path.below(pending).map(|(path, _)| path));
    std::iter::once(path).chain(below.into_iter().flatten())
}

/// The topmost path at or above this one where a folder and a file have changed places.
fn swap_of(pending: &Pending, path: &RelPath) -> Option<RelPath> {
    let swaps = |path: &RelPath| pending.get(path).is_some_and(|state| state.swaps_folder());
    path.with_ancestors().filter(swaps).last()
}

//! Which ignored files, large files and files of git's there is room to protect.

use std::collections::{BTreeMap, BTreeSet, HashSet};

use belay_review::{Entry, RelPath, UncapturedReason};
use belay_store::Budget;

use crate::State;
use crate::walk::{PathClass, Walked};

/// From this size on, git's objects are stored in the background. Git never changes one in place.
const BACKGROUND_BYTES: u64 = 16 << 20;
/// Each is held open meanwhile, and a process may have as few as 256 descriptors.
const MAX_BACKGROUND_FILES: usize = 64;

#[derive(Default)]
pub struct Admitted<'a> {
    pub now: HashSet<&'a RelPath>,
    pub in_background: HashSet<&'a RelPath>,
    /// What they count under.
    pub units: BTreeSet<RelPath>,
}

/// Whole folders and single files, the smallest first. Then the smallest files of the folders that do not fit, within
/// half of the budget, which leaves room for what appears later. `spare_bytes` is what the store's disk can take.
pub fn admit<'a>(
    state: &State,
    walked: &'a Walked,
    budget: Budget,
    spare_bytes: impl FnOnce() -> u64,
) -> Admitted<'a> {
    let mut units: BTreeMap<&RelPath, Vec<(u64, &RelPath)>> = BTreeMap::new();
    for visited in &walked.visited {
        if let PathClass::Extra { size, unit, .. } = &visited.what {
            units.entry(unit).or_default().push((*size, &visited.path));
        }
    }
    let mut admitted = Admitted::default();
    if units.is_empty() {
        return admitted;
    }
    let replaced = units.values().flatten().map(|(_, path)| *path).chain(&walked.missing);
    let mut used = usage(state, &replaced.collect());
    let budget =
        Budget { bytes: budget.bytes.min(used.bytes.saturating_add(spare_bytes())), ..budget };
    let mut take = |files: &[(u64, &'a RelPath)], unit: &RelPath, divisor: u64| {
        let more =
            Budget { bytes: used.bytes + total(files), files: used.files + files.len() as u64 };
        let fits = more.bytes <= budget.bytes / divisor && more.files <= budget.files / divisor;
        if fits {
            used = more;
            admitted.units.insert(unit.clone());
            admitted.now.extend(files.iter().map(|(_, path)| *path));
        }
        fits
    };
    let mut units = Vec::from_iter(units);
    units.sort_by_cached_key(|(_, files)| total(files));
    let mut rest = Vec::new();
    for (unit, files) in &units {
        if !take(files, unit, 1) {
            rest.extend(files.iter().map(|file| (*file, *unit)));
        }
    }
    rest.sort_unstable();
    rest.into_iter().take_while(|(file, unit)| take(&[*file], unit, 2)).for_each(drop);

    let is_large_object = |(size, path): &&(u64, &RelPath)| {
        *size >= BACKGROUND_BYTES
            && path.is_git_internal()
            && path.parts().any(|name| name == b"objects")
    };
    let mut objects: Vec<_> =
        units.iter().flat_map(|(_, files)| files).filter(is_large_object).collect();
    objects.sort_unstable();
    let objects = objects.into_iter().rev().map(|(_, path)| *path);
    admitted.in_background =
        objects.filter(|path| admitted.now.contains(path)).take(MAX_BACKGROUND_FILES).collect();
    admitted
}

fn total(files: &[(u64, &RelPath)]) -> u64 {
    files.iter().fold(0, |sum, (size, _)| size.saturating_add(sum).min(u64::MAX / 2))
}

/// What counts against the budget, other than the files that are being `replaced`.
fn usage(state: &State, replaced: &HashSet<&RelPath>) -> Budget {
    let (disk, units) = (state.ledger.disk(), &state.notes.extras);
    let topmost =
        units.iter().filter(|unit| !unit.ancestors().any(|folder| units.contains(&folder)));
    let counted =
        topmost.flat_map(|unit| disk.get_key_value(unit).into_iter().chain(unit.below(disk)));
    let sizes =
        counted.filter(|(path, _)| !replaced.contains(path)).filter_map(|(_, entry)| match entry {
            Entry::Uncaptured(it) => (it.reason == UncapturedReason::Waiting).then_some(it.size),
            _ => entry.file().map(|file| file.size),
        });
    sizes.fold(Budget::default(), |used, size| Budget {
        bytes: used.bytes + size,
        files: used.files + 1,
    })
}

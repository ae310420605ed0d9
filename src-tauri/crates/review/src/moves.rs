//! Finds where an operation can rename on the disk, which takes along what Belay has no copy of.

use std::collections::{BTreeMap, HashMap};

use crate::{Entry, RelPath, Transition};

/// With more look-alikes than this, such as empty `__init__.py` files, a file says nothing about where its folder went.
const MAX_LOOK_ALIKES: usize = 8;

/// The renames, from and to, that bring the disk nearer to what `transitions` want. They are sorted by path.
///
/// Each source is there before and gone afterwards, and each target is the reverse. No source or target lies within
/// another.
pub fn disk_renames(transitions: &[Transition]) -> Vec<(RelPath, RelPath)> {
    let at = |path: &RelPath| {
        transitions.binary_search_by(|it| it.path.cmp(path)).ok().map(|index| &transitions[index])
    };
    let goes = |it: &&Transition| it.before.disk.exists() && !it.after.disk.exists();
    let comes = |it: &&Transition| !it.before.disk.exists() && it.after.disk.exists();

    let mut gone: HashMap<_, Vec<_>> = HashMap::new();
    let mut pairs = Vec::new();
    for it in transitions.iter().filter(goes).filter(|it| it.before.disk.is_leaf()) {
        gone.entry(likeness(&it.path, &it.before.disk)).or_default().push(&it.path);
        pairs.extend(it.before.renamed.as_ref().map(|renamed| (&it.path, &renamed.from)));
    }
    let mut votes: BTreeMap<(RelPath, RelPath), usize> = BTreeMap::new();
    for it in transitions.iter().filter(comes).filter(|it| it.after.disk.is_leaf()) {
        let alike = gone.get(&likeness(&it.path, &it.after.disk));
        for &from in alike.filter(|all| all.len() <= MAX_LOOK_ALIKES).into_iter().flatten() {
            pairs.push((from, &it.path));
            if it.after.disk.uncaptured().is_some() {
                votes.insert((from.clone(), it.path.clone()), 0);
            }
        }
        pairs.extend(it.after.renamed.as_ref().map(|renamed| (&renamed.from, &it.path)));
    }
    for (from, to) in pairs.into_iter().flat_map(|(from, to)| common_folders(from, to)) {
        if at(&from).filter(goes).is_some() && at(&to).filter(comes).is_some() {
            *votes.entry((from, to)).or_default() += 1;
        }
    }
    best_disjoint_pairs(votes)
}

/// Something uncaptured is known by its stat data under any name.
fn likeness<'a>(path: &'a RelPath, entry: &'a Entry) -> (&'a [u8], &'a Entry) {
    (if entry.uncaptured().is_some() { b"" } else { path.name() }, entry)
}

/// The pairs of folders below which both paths are the same, nearest first.
pub(crate) fn common_folders<'a>(
    from: &'a RelPath,
    to: &'a RelPath,
) -> impl Iterator<Item = (RelPath, RelPath)> + 'a {
    let names = from.parts().rev().zip(to.parts().rev());
    from.ancestors().zip(to.ancestors()).take(names.take_while(|(one, other)| one == other).count())
}

/// The pairs with the most votes, or else the topmost, of which none lies within another.
pub(crate) fn best_disjoint_pairs(
    votes: BTreeMap<(RelPath, RelPath), usize>,
) -> Vec<(RelPath, RelPath)> {
    let mut ranked = Vec::from_iter(votes);
    ranked.sort_by_key(|(_, votes)| std::cmp::Reverse(*votes));
    let (mut chosen, mut taken) = (Vec::new(), BTreeMap::new());
    for ((from, to), _) in ranked {
        let is_free = |path: &RelPath| {
            path.below(&taken).next().is_none()
                && !path.with_ancestors().any(|path| taken.contains_key(&path))
        };
        if is_free(&from) && is_free(&to) {
            taken.extend([(from.clone(), ()), (to.clone(), ())]);
            chosen.push((from, to));
        }
    }
    chosen.sort();
    chosen
}

//! Lines up two sequences in linear time. It may miss a match that a real diff would find, which only folds less.

use std::hash::Hash;

use rustc_hash::FxHashMap;

/// Equal items, from these indexes on.
pub(super) struct Run {
    pub old: usize,
    pub new: usize,
    pub len: usize,
}

/// After a difference, it goes on at the nearest place where `anchor` items in a row agree.
pub(super) fn common_runs<T: Eq + Hash>(old: &[T], new: &[T], anchor: usize) -> Vec<Run> {
    let mut runs = Vec::new();
    let (mut old_at, mut new_at) = (0, 0);
    loop {
        let len = old[old_at..].iter().zip(&new[new_at..]).take_while(|(a, b)| a == b).count();
        runs.push(Run { old: old_at, new: new_at, len });
        (old_at, new_at) = (old_at + len, new_at + len);
        let (old_rest, new_rest) = (&old[old_at..], &new[new_at..]);
        let Some((old_skip, new_skip)) = nearest_agreement(old_rest, new_rest, anchor) else {
            let ends = old_rest.iter().rev().zip(new_rest.iter().rev());
            let len = ends.take_while(|(a, b)| a == b).count();
            runs.push(Run { old: old.len() - len, new: new.len() - len, len });
            return runs;
        };
        (old_at, new_at) = (old_at + old_skip, new_at + new_skip);
    }
}

/// The search widens by steps, so that its cost is in proportion to what it skips.
fn nearest_agreement<T: Eq + Hash>(old: &[T], new: &[T], anchor: usize) -> Option<(usize, usize)> {
    let mut reach = 8;
    loop {
        let mut first = FxHashMap::default();
        for (at, window) in old.windows(anchor).take(reach).enumerate() {
            first.entry(window).or_insert(at);
        }
        let found = (new.windows(anchor).take(reach).enumerate())
            .filter_map(|(at, window)| Some((*first.get(window)?, at)))
            .min_by_key(|(old_skip, new_skip)| old_skip + new_skip);
        if found.is_some() || first.is_empty() || reach >= old.len().max(new.len()) {
            return found;
        }
        reach *= 4;
    }
}

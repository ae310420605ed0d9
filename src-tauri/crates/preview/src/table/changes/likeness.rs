//! Matching rows that have no key, by how alike they are and where they stand.

use std::ops::Range;

use foldhash::HashMap;

use super::rows::SharedColumns;
use super::version::Version;
use crate::align::{Matching, NEW, OLD, SIDES, best_pairs, digest, gaps};

/// Rows are aligned this many at a time, which keeps the cost linear.
const WINDOW: usize = 48;
/// Likeness is judged on this many columns from the left.
const COLUMNS: usize = 32;
/// Up to this many changed rows on each side are also sought outside their place, which costs the square of it.
const MAX_MOVED: usize = 500;

/// The digests of a row's cells. An empty cell's is 0.
type CellDigests = [u32; COLUMNS];

/// Reads the change as edits in place or as a re-sort, whichever is less to review.
pub fn pair_up(shared: &SharedColumns) -> Matching {
    let digests = shared.row_digests(false);
    let whole = |side: usize, row: usize| digests[side][row];
    let unmatched = || Matching::new(shared.versions.each_ref().map(Version::len));
    let mut moved = unmatched();
    moved.link_unique(whole);

    let mut in_place = unmatched();
    moved.pairs_in_order().into_iter().for_each(|pair| in_place.link(pair));
    link_between(shared, &mut in_place, false);

    moved.link_in_turn(|side, row| Some(whole(side, row)));
    if !moved.is_reordered() && cost(shared, &in_place) <= cost(shared, &moved) {
        return in_place;
    }
    link_between(shared, &mut moved, false);
    if moved.is_reordered() {
        let free = SIDES.map(|side| moved.free(side));
        link_alike(shared, &mut moved, &free);
    }
    let moves = moved.pairs().count() - moved.pairs_in_order().len();
    let is_simpler = match cost(shared, &moved) {
        0 => true,
        // In quarters of an edit: a re-sort costs the reader half an edit, and each moved row less than a whole one.
        edits => edits * 4 + 2 + moves * 3 < cost(shared, &in_place) * 4,
    };
    if is_simpler { moved } else { in_place }
}

/// Changed cells, and added and removed rows.
fn cost(shared: &SharedColumns, matching: &Matching) -> usize {
    let cells: usize = matching.pairs().map(|pair| shared.differing(pair).count()).sum();
    cells + matching.free(OLD).len() + matching.free(NEW).len()
}

/// Aligns the free rows between each two linked ones. Half of their cells must be equal or, `strictly`, more.
pub fn link_between(shared: &SharedColumns, matching: &mut Matching, strictly: bool) {
    for (gap, _) in gaps(SIDES.map(|side| 0..matching.len(side)), matching.pairs_in_order()) {
        if !gap.iter().any(Range::is_empty) {
            let free = |side: usize| {
                gap[side].clone().filter(|&row| matching.is_free(side, row)).collect()
            };
            let rows: [Vec<usize>; 2] = SIDES.map(free);
            align(shared, matching, [&rows[OLD], &rows[NEW]], strictly);
        }
    }
}

fn align(shared: &SharedColumns, matching: &mut Matching, mut rows: [&[usize]; 2], strictly: bool) {
    // Equal rows at either end need no search.
    while let [[old @ .., was], [new @ .., is]] = rows
        && shared.differing([*was, *is]).next().is_none()
    {
        matching.link([*was, *is]);
        rows = [old, new];
    }
    while let [[was, old @ ..], [is, new @ ..]] = rows {
        if shared.differing([*was, *is]).next().is_none() {
            matching.link([*was, *is]);
            rows = [old, new];
            continue;
        }
        let window = SIDES
            .map(|side| cell_digests(shared, side, &rows[side][..rows[side].len().min(WINDOW)]));
        let pairs = best_pairs(window.each_ref().map(Vec::len), |was, is| {
            likeness(&window[OLD][was], &window[NEW][is], strictly)
        });
        // Only the first half of a window's alignment has seen enough of what follows.
        let is_sure = |pair: &&[usize; 2]| pair.iter().all(|&at| at < WINDOW / 2);
        let sure = &pairs[..pairs.iter().take_while(is_sure).count().max(1).min(pairs.len())];
        sure.iter().for_each(|pair| matching.link(SIDES.map(|side| rows[side][pair[side]])));
        let passed = match sure.last() {
            Some(last) => last.map(|at| at + 1),
            // Nothing here is alike, so the side with rows to spare has had some added or removed.
            None => SIDES.map(|side| match rows[side].len().checked_sub(rows[1 - side].len()) {
                Some(0) => window[side].len(),
                Some(spare) => spare.min(WINDOW),
                None => 0,
            }),
        };
        rows = SIDES.map(|side| &rows[side][passed[side]..]);
    }
}

/// Among the free rows that have the same digest, links those that are most alike.
pub fn link_same_key(
    shared: &SharedColumns,
    matching: &mut Matching,
    digest: impl Fn(usize, usize) -> u64,
) {
    let mut groups = HashMap::<u64, [Vec<usize>; 2]>::default();
    for side in SIDES {
        for row in matching.free(side) {
            groups.entry(digest(side, row)).or_default()[side].push(row);
        }
    }
    groups.values().for_each(|group| link_alike(shared, matching, group));
}

fn link_alike(shared: &SharedColumns, matching: &mut Matching, free: &[Vec<usize>; 2]) {
    if free.iter().any(|free| free.len() > MAX_MOVED) {
        return;
    }
    let [old, new] = SIDES.map(|side| cell_digests(shared, side, &free[side]));
    let mut likely = Vec::new();
    for (was, &old_row) in old.iter().zip(&free[OLD]) {
        let alike = |(is, &row)| Some((likeness(was, is, true)?, [old_row, row]));
        likely.extend(new.iter().zip(&free[NEW]).filter_map(alike));
    }
    likely.sort_by_key(|&(gain, _)| std::cmp::Reverse(gain));
    for (_, pair) in likely {
        matching.link_if_free(pair);
    }
}

fn cell_digests(shared: &SharedColumns, side: usize, rows: &[usize]) -> Vec<CellDigests> {
    let cells = |&row: &usize| {
        let mut cells = [0; COLUMNS];
        for (slot, &column) in cells.iter_mut().zip(&shared.columns) {
            let value = shared.value(side, row, column);
            *slot = if value.is_empty() { 0 } else { digest(value) as u32 | 1 };
        }
        cells
    };
    rows.iter().map(cells).collect()
}

/// The share of their filled cells that two rows have in common, in hundredths, if it is enough.
fn likeness(old: &CellDigests, new: &CellDigests, strictly: bool) -> Option<u32> {
    let (mut equal, mut filled) = (0, 0);
    for (was, is) in old.iter().zip(new) {
        equal += u32::from(was == is && *was != 0);
        filled += u32::from(was | is != 0);
    }
    (equal > 0 && equal * 2 >= filled + u32::from(strictly)).then(|| equal * 100 / filled)
}

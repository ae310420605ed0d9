//! Matching rows that have no key, by how alike they are and where they stand.

use foldhash::HashMap;

use super::matching::{Matching, NEW, OLD, SIDES, mark};
use super::rows::Shared;
use super::version::Version;

/// Rows are aligned this many at a time, which keeps the cost linear.
const WINDOW: usize = 48;
/// Likeness is judged on this many columns from the left.
const COLUMNS: usize = 32;
/// Up to this many changed rows on each side are also sought outside their place.
const MAX_STRAYS: usize = 500;

/// The marks of a row's cells. An empty cell's is 0.
type Print = [u32; COLUMNS];

/// Reads the change as edits in place or as a re-sort, whichever is less to review.
pub fn pair_up(shared: &Shared) -> Matching {
    let marks = shared.row_marks(false);
    let whole = |side: usize, row: usize| marks[side][row];
    let unmatched = || Matching::new(shared.versions.each_ref().map(Version::len));
    let mut moved = unmatched();
    moved.link_unique(whole);

    let mut in_place = unmatched();
    moved.backbone().into_iter().for_each(|pair| in_place.link(pair));
    link_between(shared, &mut in_place, false);

    moved.link_in_turn(|side, row| Some(whole(side, row)));
    if !moved.is_reordered() && cost(shared, &in_place) <= cost(shared, &moved) {
        return in_place;
    }
    link_between(shared, &mut moved, false);
    link_strays(shared, &mut moved);
    let moves = moved.pairs().count() - moved.backbone().len();
    let is_simpler = match cost(shared, &moved) {
        0 => true,
        edits => edits * 4 + 2 + moves * 3 < cost(shared, &in_place) * 4,
    };
    if is_simpler { moved } else { in_place }
}

/// Changed cells, and added and removed rows.
fn cost(shared: &Shared, matching: &Matching) -> usize {
    let cells: usize = matching.pairs().map(|pair| shared.differing(pair).count()).sum();
    cells + matching.free(OLD).len() + matching.free(NEW).len()
}

/// Aligns the free rows between each two linked ones. Half of their cells must be equal or, `strictly`, more.
pub fn link_between(shared: &Shared, matching: &mut Matching, strictly: bool) {
    let mut from = [0, 0];
    let ends = SIDES.map(|side| matching.len(side));
    for to in matching.backbone().into_iter().chain([ends]) {
        if from[OLD] < to[OLD] && from[NEW] < to[NEW] {
            let free =
                |side| (from[side]..to[side]).filter(|&row| matching.is_free(side, row)).collect();
            let rows: [Vec<usize>; 2] = SIDES.map(free);
            align(shared, matching, [&rows[OLD], &rows[NEW]], strictly);
        }
        from = to.map(|row| row + 1);
    }
}

fn align(shared: &Shared, matching: &mut Matching, mut rows: [&[usize]; 2], strictly: bool) {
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
        let window =
            SIDES.map(|side| prints(shared, side, &rows[side][..rows[side].len().min(WINDOW)]));
        let pairs = best_pairs(&window, strictly);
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

/// The pairs, in order on both sides, that are most alike in sum.
fn best_pairs([old, new]: &[Vec<Print>; 2], strictly: bool) -> Vec<[usize; 2]> {
    let width = new.len() + 1;
    let mut best = vec![0; (old.len() + 1) * width];
    for (was, is) in
        (0..old.len()).rev().flat_map(|was| (0..new.len()).rev().map(move |is| (was, is)))
    {
        let at = was * width + is;
        let paired =
            likeness(&old[was], &new[is], strictly).map_or(0, |gain| gain + best[at + width + 1]);
        best[at] = paired.max(best[at + 1]).max(best[at + width]);
    }
    let (mut was, mut is, mut pairs) = (0, 0, Vec::new());
    while was < old.len() && is < new.len() {
        let at = was * width + is;
        let gain = likeness(&old[was], &new[is], strictly);
        if gain.is_some_and(|gain| gain + best[at + width + 1] == best[at]) {
            pairs.push([was, is]);
            (was, is) = (was + 1, is + 1);
        } else if best[at + width] == best[at] {
            was += 1;
        } else {
            is += 1;
        }
    }
    pairs
}

fn link_strays(shared: &Shared, matching: &mut Matching) {
    if matching.is_reordered() {
        let free = SIDES.map(|side| matching.free(side));
        link_alike(shared, matching, &free);
    }
}

/// Among the free rows that have the same mark, links those that are most alike.
pub fn link_namesakes(
    shared: &Shared,
    matching: &mut Matching,
    mark: impl Fn(usize, usize) -> u64,
) {
    let mut groups = HashMap::<u64, [Vec<usize>; 2]>::default();
    for side in SIDES {
        for row in matching.free(side) {
            groups.entry(mark(side, row)).or_default()[side].push(row);
        }
    }
    groups.values().for_each(|group| link_alike(shared, matching, group));
}

fn link_alike(shared: &Shared, matching: &mut Matching, free: &[Vec<usize>; 2]) {
    if free.iter().any(|free| free.len() > MAX_STRAYS) {
        return;
    }
    let [old, new] = SIDES.map(|side| prints(shared, side, &free[side]));
    let mut likely = Vec::new();
    for (was, &old_row) in old.iter().zip(&free[OLD]) {
        let alike = |(is, &row)| Some((likeness(was, is, true)?, [old_row, row]));
        likely.extend(new.iter().zip(&free[NEW]).filter_map(alike));
    }
    likely.sort_by_key(|&(gain, _)| std::cmp::Reverse(gain));
    for (_, pair) in likely {
        if SIDES.iter().all(|&side| matching.is_free(side, pair[side])) {
            matching.link(pair);
        }
    }
}

fn prints(shared: &Shared, side: usize, rows: &[usize]) -> Vec<Print> {
    let print = |&row: &usize| {
        let mut print = [0; COLUMNS];
        for (slot, &column) in print.iter_mut().zip(&shared.columns) {
            let value = shared.value(side, row, column);
            *slot = if value.is_empty() { 0 } else { mark(value) as u32 | 1 };
        }
        print
    };
    rows.iter().map(print).collect()
}

/// The share of their filled cells that two rows have in common, in hundredths, if it is enough.
fn likeness(old: &Print, new: &Print, strictly: bool) -> Option<u32> {
    let (mut equal, mut filled) = (0, 0);
    for (was, is) in old.iter().zip(new) {
        equal += u32::from(was == is && *was != 0);
        filled += u32::from(was | is != 0);
    }
    (equal > 0 && equal * 2 >= filled + u32::from(strictly)).then(|| equal * 100 / filled)
}

//! Aligning two sequences, such as rows, blocks or a list's items. A format says only what its items have in common.
//!
//! The usual way: find anchors with [`unique_pairs`], keep those that are in order with [`longest_increasing`], and give each
//! of the [`gaps`] between them to [`best_pairs`]. A pair is an index on each side, the old first.

mod increasing;
mod matching;

use std::hash::{BuildHasher, Hash};
use std::ops::Range;

use foldhash::quality::FixedState;
use foldhash::{HashMap, HashMapExt};

pub use self::increasing::{heaviest_increasing, longest_increasing};
pub use self::matching::{Link, Matching};

pub const OLD: usize = 0;
pub const NEW: usize = 1;
pub const SIDES: [usize; 2] = [OLD, NEW];
pub const SIDE_NAMES: [&str; 2] = ["old", "new"];

/// The pairs of items that share a key which occurs once on each side, in no order. An item may have several keys.
pub fn unique_pairs<Key: Hash + Eq>(
    [old, new]: [impl Iterator<Item = (usize, Key)>; 2],
) -> impl Iterator<Item = [usize; 2]> {
    const ABSENT: u32 = u32::MAX;
    const REPEATED: u32 = ABSENT - 1;
    let mut found: HashMap<Key, [u32; 2]> = HashMap::with_capacity(old.size_hint().0);
    let note = |slot: &mut u32, index: usize| {
        *slot = if *slot == ABSENT { index as u32 } else { REPEATED };
    };
    old.for_each(|(index, key)| note(&mut found.entry(key).or_insert([ABSENT; 2])[OLD], index));
    for (index, key) in new {
        if let Some(slots) = found.get_mut(&key) {
            note(&mut slots[NEW], index);
        }
    }
    let unique = found.into_values().filter(|slots| slots.iter().all(|&slot| slot < REPEATED));
    unique.map(|slots| slots.map(|slot| slot as usize))
}

/// Cuts `ranges` at `anchors`, which are in order. Each gap comes with the anchor after it; the last has none.
pub fn gaps(
    ranges: [Range<usize>; 2],
    anchors: impl IntoIterator<Item = [usize; 2]>,
) -> impl Iterator<Item = ([Range<usize>; 2], Option<[usize; 2]>)> {
    let (mut from, ends) = (ranges.clone().map(|it| it.start), ranges.map(|it| it.end));
    anchors.into_iter().map(Some).chain([None]).map(move |anchor| {
        let to = anchor.unwrap_or(ends);
        let start = std::mem::replace(&mut from, to.map(|index| index + 1));
        (SIDES.map(|side| start[side]..to[side]), anchor)
    })
}

/// The pairs, in order on both sides, with the highest total score. Items whose score is `None` are never paired. It
/// costs the product of the lengths, so keep them short.
pub fn best_pairs(
    [olds, news]: [usize; 2],
    score: impl Fn(usize, usize) -> Option<u32>,
) -> Vec<[usize; 2]> {
    // The best total for all that follows each pair.
    let (width, mut best) = (news + 1, vec![0; (olds + 1) * (news + 1)]);
    let paired =
        |best: &[u32], old, new| Some(score(old, new)? + best[(old + 1) * width + new + 1]);
    for (old, new) in (0..olds).rev().flat_map(|old| (0..news).rev().map(move |new| (old, new))) {
        let at = old * width + new;
        best[at] = paired(&best, old, new).unwrap_or(0).max(best[at + 1]).max(best[at + width]);
    }
    let (mut old, mut new, mut pairs) = (0, 0, Vec::new());
    while old < olds && new < news {
        let at = old * width + new;
        if paired(&best, old, new) == Some(best[at]) {
            pairs.push([old, new]);
            (old, new) = (old + 1, new + 1);
        } else if best[at + width] == best[at] {
            old += 1;
        } else {
            new += 1;
        }
    }
    pairs
}

/// A fast hash that is the same in every process.
pub fn digest(parts: impl Hash) -> u64 {
    FixedState::default().hash_one(parts)
}

/// Does the same work for both sides at once, if there is enough of it to pay for a thread.
pub fn for_both<T: Send>(bytes: usize, work: impl Fn(usize) -> T + Sync) -> [T; 2] {
    std::thread::scope(|scope| {
        let spawn = || std::thread::Builder::new().spawn_scoped(scope, || work(OLD)).ok();
        // Up to 256 KiB, too little is gained for anyone to notice.
        let helper = (bytes > 1 << 18).then(spawn).flatten();
        let new = work(NEW);
        [helper.and_then(|helper| helper.join().ok()).unwrap_or_else(|| work(OLD)), new]
    })
}

/// At most `most` of these many indexes, spread evenly.
pub fn spread(count: usize, most: usize) -> impl Iterator<Item = usize> + Clone {
    (0..count).step_by(count.div_ceil(most).max(1))
}

//! Which row or column of one version is which of the other.

use std::hash::{BuildHasher, Hash};

use foldhash::quality::FixedState;
use foldhash::{HashMap, HashMapExt};

use crate::rising::longest_rising;

pub const OLD: usize = 0;
pub const NEW: usize = 1;
pub const SIDES: [usize; 2] = [OLD, NEW];
const NONE: u32 = u32::MAX;

/// A row's or a column's index in the old version and in the new, where it has one.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct Link([u32; 2]);

#[derive(Clone)]
pub struct Matching([Vec<u32>; 2]);

impl Link {
    pub fn at(self, side: usize) -> Option<usize> {
        (self.0[side] != NONE).then_some(self.0[side] as usize)
    }

    pub fn both(self) -> Option<[usize; 2]> {
        Some([self.at(OLD)?, self.at(NEW)?])
    }

    /// The side and the index by which it is known: the new, unless it was removed.
    pub fn latest(self) -> (usize, usize) {
        self.at(NEW).map_or((OLD, self.0[OLD] as usize), |index| (NEW, index))
    }
}

impl Matching {
    pub fn new(lengths: [usize; 2]) -> Self {
        Self(lengths.map(|length| vec![NONE; length]))
    }

    pub fn len(&self, side: usize) -> usize {
        self.0[side].len()
    }

    pub fn link(&mut self, [old, new]: [usize; 2]) {
        (self.0[OLD][old], self.0[NEW][new]) = (new as u32, old as u32);
    }

    pub fn unlink(&mut self, [old, new]: [usize; 2]) {
        (self.0[OLD][old], self.0[NEW][new]) = (NONE, NONE);
    }

    pub fn partner(&self, side: usize, index: usize) -> Option<usize> {
        self.0[side].get(index).filter(|&&other| other != NONE).map(|&other| other as usize)
    }

    pub fn is_free(&self, side: usize, index: usize) -> bool {
        self.0[side].get(index) == Some(&NONE)
    }

    pub fn free(&self, side: usize) -> Vec<usize> {
        (0..self.len(side)).filter(|&index| self.is_free(side, index)).collect()
    }

    /// In the new version's order.
    pub fn pairs(&self) -> impl Iterator<Item = [usize; 2]> + Clone {
        (0..self.len(NEW)).filter_map(|new| Some([self.partner(NEW, new)?, new]))
    }

    pub fn is_reordered(&self) -> bool {
        !self.pairs().is_sorted()
    }

    /// Links those that are free and have a mark that no other free one has.
    pub fn link_unique(&mut self, mark: impl Fn(usize, usize) -> u64) {
        const REPEATED: u32 = NONE - 1;
        let free = SIDES.map(|side| self.free(side));
        let mut found: HashMap<u64, [u32; 2]> = HashMap::with_capacity(free[OLD].len());
        let note = |slot: &mut u32, index| *slot = if *slot == NONE { index } else { REPEATED };
        for &old in &free[OLD] {
            note(&mut found.entry(mark(OLD, old)).or_insert([NONE; 2])[OLD], old as u32);
        }
        for &new in &free[NEW] {
            if let Some(slots) = found.get_mut(&mark(NEW, new)) {
                note(&mut slots[NEW], new as u32);
            }
        }
        for slots in found.into_values().filter(|slots| slots.iter().all(|&slot| slot < REPEATED)) {
            self.link(slots.map(|slot| slot as usize));
        }
    }

    /// Links the first free one that has a mark to the first on the other side, and so on.
    pub fn link_in_turn(&mut self, mark: impl Fn(usize, usize) -> Option<u64>) {
        let mut waiting: HashMap<u64, Vec<usize>> = HashMap::new();
        for old in self.free(OLD).into_iter().rev() {
            if let Some(mark) = mark(OLD, old) {
                waiting.entry(mark).or_default().push(old);
            }
        }
        for new in self.free(NEW) {
            if let Some(old) = mark(NEW, new).and_then(|mark| waiting.get_mut(&mark)?.pop()) {
                self.link([old, new]);
            }
        }
    }

    /// Links free ones that have the same mark and stand beside a linked pair, or at the same end.
    pub fn link_neighbours(&mut self, mark: impl Fn(usize, usize) -> u64) {
        let count = self.len(NEW);
        for (step, first) in [(1, 0), (-1, self.len(OLD).wrapping_sub(1))] {
            let mut old = first;
            for new in (0..count).map(|turn| if step > 0 { turn } else { count - 1 - turn }) {
                if self.is_free(NEW, new)
                    && self.is_free(OLD, old)
                    && mark(OLD, old) == mark(NEW, new)
                {
                    self.link([old, new]);
                }
                old = self.partner(NEW, new).map_or(old, |old| old.wrapping_add_signed(step));
            }
        }
    }

    /// The most pairs that stand in the same order on both sides.
    pub fn backbone(&self) -> Vec<[usize; 2]> {
        let pairs: Vec<_> = self.pairs().collect();
        if pairs.is_sorted() { pairs } else { longest_rising(&pairs, |pair| pair[OLD]) }
    }

    /// Everything, in one side's order. What is unlinked follows what it follows on its own side, the old first.
    pub fn in_order_of(&self, side: usize) -> Vec<Link> {
        let mut links = Vec::with_capacity(self.len(side));
        let follow = |links: &mut Vec<Link>, starts: [usize; 2]| {
            for own in SIDES {
                for index in (starts[own]..).take_while(|&index| self.is_free(own, index)) {
                    links.push(Link(
                        SIDES.map(|side| if side == own { index as u32 } else { NONE }),
                    ));
                }
            }
        };
        follow(&mut links, [0, 0]);
        for index in 0..self.len(side) {
            if let Some(other) = self.partner(side, index) {
                let pair = if side == OLD { [index, other] } else { [other, index] };
                links.push(Link(pair.map(|index| index as u32)));
                follow(&mut links, pair.map(|index| index + 1));
            }
        }
        links
    }
}

/// The same in every process. Marks only pair things up: whether cells differ is judged on their text.
pub fn mark(parts: impl Hash) -> u64 {
    FixedState::with_seed(0).hash_one(parts)
}

/// Does the same work for both sides at once, if there is enough of it to pay for a thread.
pub fn for_both<T: Send>(bytes: usize, work: impl Fn(usize) -> T + Sync) -> [T; 2] {
    std::thread::scope(|scope| {
        let spawn = || std::thread::Builder::new().spawn_scoped(scope, || work(OLD)).ok();
        let helper = (bytes > 1 << 18).then(spawn).flatten();
        let new = work(NEW);
        [helper.and_then(|helper| helper.join().ok()).unwrap_or_else(|| work(OLD)), new]
    })
}

/// At most `most` of these many indexes, spread evenly.
pub fn spread(count: usize, most: usize) -> impl Iterator<Item = usize> + Clone {
    (0..count).step_by(count.div_ceil(most).max(1))
}

//! Which item of one sequence is which of the other, in any order. It is built up by one rule after another.

use foldhash::{HashMap, HashMapExt};

use super::{NEW, OLD, SIDES, longest_increasing, unique_pairs};

const NONE: u32 = u32::MAX;

/// An item's index in the old version and in the new, where it has one.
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

    /// Leaves both alone if either has a partner.
    pub fn link_if_free(&mut self, pair: [usize; 2]) {
        if self.are_free(pair) {
            self.link(pair);
        }
    }

    pub fn are_free(&self, [old, new]: [usize; 2]) -> bool {
        self.is_free(OLD, old) && self.is_free(NEW, new)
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

    /// Links equal items for as long as both sides keep nearly in step, which needs no table of them all. It is for items
    /// that never repeat.
    pub fn link_in_step(&mut self, [old, new]: [&[u64]; 2]) {
        const SKIPS: [[usize; 2]; 8] =
            [[0, 0], [1, 1], [1, 0], [0, 1], [2, 1], [1, 2], [2, 0], [0, 2]];
        let mut at = [0, 0];
        while at[OLD] < old.len() && at[NEW] < new.len() {
            let mut near = SKIPS.iter().map(|skip| [at[OLD] + skip[OLD], at[NEW] + skip[NEW]]);
            let equal =
                near.find(|&[was, is]| old.get(was).is_some_and(|it| new.get(is) == Some(it)));
            equal.inspect(|&pair| self.link(pair));
            at = equal.unwrap_or(at).map(|index| index + 1);
        }
    }

    /// Links the free items whose digest occurs once on each side.
    pub fn link_unique(&mut self, digest: impl Fn(usize, usize) -> u64) {
        let digest = &digest;
        let keyed =
            |side| self.free(side).into_iter().map(move |index| (index, digest(side, index)));
        for pair in unique_pairs(SIDES.map(keyed)) {
            self.link(pair);
        }
    }

    /// Among free items with the same digest, links first to first, second to second, and so on.
    pub fn link_in_turn(&mut self, digest: impl Fn(usize, usize) -> Option<u64>) {
        let mut waiting: HashMap<u64, Vec<usize>> = HashMap::new();
        for old in self.free(OLD).into_iter().rev() {
            if let Some(digest) = digest(OLD, old) {
                waiting.entry(digest).or_default().push(old);
            }
        }
        for new in self.free(NEW) {
            if let Some(old) = digest(NEW, new).and_then(|digest| waiting.get_mut(&digest)?.pop()) {
                self.link([old, new]);
            }
        }
    }

    /// Links free items that have the same digest and stand beside a linked pair, or at the same end.
    pub fn link_neighbours(&mut self, digest: impl Fn(usize, usize) -> u64) {
        let count = self.len(NEW);
        for (step, first) in [(1, 0), (-1, self.len(OLD).wrapping_sub(1))] {
            let mut old = first;
            for new in (0..count).map(|turn| if step > 0 { turn } else { count - 1 - turn }) {
                if self.are_free([old, new]) && digest(OLD, old) == digest(NEW, new) {
                    self.link([old, new]);
                }
                old = self.partner(NEW, new).map_or(old, |old| old.wrapping_add_signed(step));
            }
        }
    }

    /// The longest run of pairs that are in the same order on both sides. The others have moved.
    pub fn pairs_in_order(&self) -> Vec<[usize; 2]> {
        let pairs: Vec<_> = self.pairs().collect();
        if pairs.is_sorted() { pairs } else { longest_increasing(&pairs, |pair| pair[OLD]) }
    }

    /// Everything, in one side's order. What is unlinked follows what it follows on its own side, the old first.
    pub fn in_order_of(&self, side: usize) -> Vec<Link> {
        let mut links = Vec::with_capacity(self.len(side));
        let follow = |links: &mut Vec<Link>, starts: [usize; 2]| {
            for own in SIDES {
                for index in (starts[own]..).take_while(|&index| self.is_free(own, index)) {
                    let at = |side| if side == own { index as u32 } else { NONE };
                    links.push(Link(SIDES.map(at)));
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

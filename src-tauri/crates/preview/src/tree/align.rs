//! Which items of two lists are the same item, at a cost that grows with the lists and no faster.

use std::borrow::Cow;
use std::cell::LazyCell;
use std::ops::Range;

use foldhash::HashMap;

use super::identity::{Identity, Kinship, Repeats, members};
use super::version::{Version, digest, key_digest};
use super::{Kind, Value};
use crate::identity::damage;
use crate::rising::longest_rising;

/// Indexes into the old list and the new.
pub type Match = (usize, usize);

/// A stretch with no more pairs of items than this gets its best alignment.
const MAX_PAIRS: usize = 2500;
/// Likeness is judged on this many of an item's entries.
const MAX_TRAITS: usize = 32;
/// And on this many bytes at each end of a text.
const MAX_END_BYTES: usize = 200;
const RUN: usize = 24;
/// Which members are unique is judged on this many items around the first that differs.
const SURVEYED: usize = 256;

/// What a long stretch is split at: items that are alone, on each side, in having something in common.
#[derive(Clone, Copy)]
enum Landmark {
    Content,
    Identifier,
    Member,
    /// For lists in which every value repeats.
    Run,
}

#[derive(Clone, Copy)]
pub struct List<'t> {
    pub version: &'t Version<'t>,
    pub items: &'t [Value<'t>],
}

/// In order on both sides.
pub fn align<'t>(lists: [List<'t>; 2]) -> Vec<Match> {
    use Landmark::*;
    let repeats = LazyCell::new(|| {
        let shorter = lists[0].items.len().min(lists[1].items.len());
        let same =
            (0..shorter).take_while(|&at| lists[0].digest(at) == lists[1].digest(at)).count();
        let start = same.saturating_sub(SURVEYED / 2);
        Repeats::among(lists.map(|list| &list.items[start..list.items.len().min(start + SURVEYED)]))
    });
    let identity = |side: usize, index: usize| repeats.identity(lists[side].items[index]);
    let mut aligner = Aligner { lists, identity: &identity, matches: Vec::new() };
    let whole = lists.map(|list| 0..list.items.len());
    aligner.stretch(whole, &[Content, Identifier, Member, Content, Run, Content]);
    aligner.matches
}

struct Aligner<'a, 't> {
    lists: [List<'t>; 2],
    /// Of an item, by its side and index.
    identity: &'a dyn Fn(usize, usize) -> Identity<'t>,
    matches: Vec<Match>,
}

impl<'t> Aligner<'_, 't> {
    fn stretch(&mut self, [mut old, mut new]: [Range<usize>; 2], landmarks: &[Landmark]) {
        let [before, after] = self.lists;
        let same = |&(old, new): &Match| before.digest(old) == after.digest(new);
        let leading = old.clone().zip(new.clone()).take_while(same).count();
        self.matches.extend(old.by_ref().zip(new.by_ref()).take(leading));
        let trailing = old.clone().rev().zip(new.clone().rev()).take_while(same).count();
        (old.end, new.end) = (old.end - trailing, new.end - trailing);
        let tail = (old.end..).zip(new.end..).take(trailing);

        if old.is_empty() || new.is_empty() {
            // All that is left was added, or all removed.
        } else if old.len().saturating_mul(new.len()) <= MAX_PAIRS {
            self.best(old, new);
        } else if let [landmark, others @ ..] = landmarks {
            for (old_at, new_at) in self.landmarks(*landmark, [old.clone(), new.clone()]) {
                self.stretch([old.start..old_at, new.start..new_at], others);
                self.matches.push((old_at, new_at));
                (old.start, new.start) = (old_at + 1, new_at + 1);
            }
            self.stretch([old, new], others);
        } else {
            let in_place: Vec<_> = old.zip(new).filter(|&pair| self.may_pair(pair)).collect();
            self.matches.extend(in_place);
        }
        self.matches.extend(tail);
    }

    fn may_pair(&self, (old, new): Match) -> bool {
        self.lists[0].digest(old) == self.lists[1].digest(new)
            || (self.identity)(0, old).kinship(&(self.identity)(1, new)) != Kinship::Other
    }

    fn features(&self, landmark: Landmark, side: usize, index: usize, mut found: impl FnMut(u64)) {
        let list = self.lists[side];
        match landmark {
            Landmark::Content => found(list.digest(index)),
            Landmark::Identifier => {
                (self.identity)(side, index).marks().into_iter().for_each(found)
            }
            Landmark::Member => list.traits(index).for_each(found),
            Landmark::Run => {
                let run = (index..list.items.len()).take(RUN);
                found(run.fold(0, |sum, index| digest((sum, list.digest(index)))));
            }
        }
    }

    fn sketch(&self, side: usize, index: usize) -> Sketch<'t> {
        let (list, item) = (self.lists[side], self.lists[side].items[index]);
        let mut traits: Vec<_> = list.traits(index).collect();
        traits.sort_unstable();
        let identity = (self.identity)(side, index);
        Sketch {
            digest: list.digest(index),
            kind: item.kind(),
            text: item.text(),
            identity,
            traits,
        }
    }

    fn landmarks(&self, landmark: Landmark, ranges: [Range<usize>; 2]) -> Vec<Match> {
        // For each side, how many items have the feature, and the last that does.
        let mut holders = HashMap::<u64, [(u32, u32); 2]>::default();
        for (side, range) in ranges.into_iter().enumerate() {
            for index in range {
                self.features(landmark, side, index, |feature| {
                    let holder = &mut holders.entry(feature).or_default()[side];
                    *holder = (holder.0 + 1, index as u32);
                });
            }
        }
        let unique = holders.into_values().filter(|[old, new]| old.0 == 1 && new.0 == 1);
        let mut found: Vec<_> = unique.map(|[old, new]| (old.1 as usize, new.1 as usize)).collect();
        found.sort_unstable_by_key(|&(old, new)| (old, usize::MAX - new));
        found.dedup();
        found.retain(|&pair| self.may_pair(pair));
        longest_rising(&found, |(_, new)| new)
    }

    fn best(&mut self, old: Range<usize>, new: Range<usize>) {
        let before: Vec<_> = old.clone().map(|index| self.sketch(0, index)).collect();
        let after: Vec<_> = new.clone().map(|index| self.sketch(1, index)).collect();
        let kinships: Vec<Vec<_>> = before
            .iter()
            .map(|was| after.iter().map(|is| was.identity.kinship(&is.identity)).collect())
            .collect();
        // An item whose own counterpart is here is no stranger's.
        let is_kin = |kinship: &Kinship| matches!(kinship, Kinship::Same | Kinship::Likely);
        let old_has_kin: Vec<_> = kinships.iter().map(|row| row.iter().any(is_kin)).collect();
        let new_has_kin: Vec<_> =
            (0..after.len()).map(|j| kinships.iter().any(|row| is_kin(&row[j]))).collect();
        // The best score for all that follows each pair.
        let mut scores = vec![vec![0; after.len() + 1]; before.len() + 1];
        let paired = |scores: &[Vec<usize>], i: usize, j: usize| {
            let kinship = match kinships[i][j] {
                Kinship::Unknown if old_has_kin[i] || new_has_kin[j] => Kinship::Other,
                kinship => kinship,
            };
            Some(before[i].likeness(&after[j], kinship)? + scores[i + 1][j + 1])
        };
        for i in (0..before.len()).rev() {
            for j in (0..after.len()).rev() {
                let apart = scores[i + 1][j].max(scores[i][j + 1]);
                scores[i][j] = apart.max(paired(&scores, i, j).unwrap_or(0));
            }
        }
        let (mut i, mut j) = (0, 0);
        while i < before.len() && j < after.len() {
            if paired(&scores, i, j) == Some(scores[i][j]) {
                self.matches.push((old.start + i, new.start + j));
                (i, j) = (i + 1, j + 1);
            } else if scores[i + 1][j] == scores[i][j] {
                i += 1;
            } else {
                j += 1;
            }
        }
    }
}

impl List<'_> {
    fn digest(self, index: usize) -> u64 {
        self.version.digest(self.items[index])
    }

    /// Its entries, and the values nested in them.
    fn traits(self, index: usize) -> impl Iterator<Item = u64> {
        members(self.items[index]).into_iter().take(MAX_TRAITS).map(move |member| {
            // An item of a list is the same one at another place.
            let place = if member.depth == 0 { key_digest(member.value) } else { member.path };
            digest((place, self.version.digest(member.value)))
        })
    }
}

struct Sketch<'t> {
    digest: u64,
    kind: Kind,
    /// Empty for a collection.
    text: Cow<'t, str>,
    identity: Identity<'t>,
    traits: Vec<u64>,
}

impl Sketch<'_> {
    /// One equal pair outweighs two that are only alike. Nothing if they are different records.
    fn likeness(&self, new: &Self, kinship: Kinship) -> Option<usize> {
        if self.digest == new.digest {
            return Some(210);
        }
        let (shared, most) = if self.kind == Kind::String && new.kind == Kind::String {
            (shared_ends(&self.text, &new.text), self.text.len().max(new.text.len()))
        } else {
            let shared = self.traits.iter().filter(|it| new.traits.binary_search(it).is_ok());
            (shared.count(), self.traits.len().max(new.traits.len()))
        };
        let most = most.max(1);
        Some(match kinship {
            Kinship::Other => return None,
            Kinship::Same => 95 + 9 * shared / most,
            Kinship::Likely => 81 + 13 * shared / most,
            _ if damage(&self.text, &new.text).is_some() => 81,
            _ if self.kind != new.kind => 10,
            _ => 20 + 60 * shared / most,
        })
    }
}

/// How many bytes two texts have in common at their starts and their ends.
fn shared_ends(old: &str, new: &str) -> usize {
    let is_same = |(was, is): &(u8, u8)| was == is;
    let start = old.bytes().zip(new.bytes()).take(MAX_END_BYTES).take_while(is_same).count();
    let rest = (old.len().min(new.len()) - start).min(MAX_END_BYTES);
    start + old.bytes().rev().zip(new.bytes().rev()).take(rest).take_while(is_same).count()
}

//! Which items of two lists are the same item, at a cost that grows with the lists and no faster.

use std::borrow::Cow;
use std::cell::LazyCell;
use std::ops::Range;

use super::identity::{Identity, Relation, Repeats, members};
use super::version::{Version, key_digest};
use super::{Kind, Value};
use crate::align::{SIDES, best_pairs, digest, gaps, longest_increasing, unique_pairs};
use crate::identity::damage;

/// Indexes into the old list and the new.
type Match = [usize; 2];

/// A stretch with no more pairs of items than this gets its best alignment, which costs a comparison a pair.
const MAX_PAIRS: usize = 2500;
/// Likeness is judged on this many of an item's entries.
const MAX_TRAITS: usize = 32;
/// And on this many bytes at each end of a text.
const MAX_END_BYTES: usize = 200;
/// Even in a list of two values, a run this long can be written in 16 million ways.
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
        let same = |&(old, new): &(usize, usize)| before.digest(old) == after.digest(new);
        let leading = old.clone().zip(new.clone()).take_while(same).count();
        self.matches.extend(old.by_ref().zip(new.by_ref()).take(leading).map(Match::from));
        let trailing = old.clone().rev().zip(new.clone().rev()).take_while(same).count();
        (old.end, new.end) = (old.end - trailing, new.end - trailing);
        let tail = (old.end..).zip(new.end..).take(trailing).map(Match::from);

        if old.is_empty() || new.is_empty() {
            // All that is left was added, or all removed.
        } else if old.len().saturating_mul(new.len()) <= MAX_PAIRS {
            self.best(old, new);
        } else if let [landmark, others @ ..] = landmarks {
            let anchors = self.landmarks(*landmark, [old.clone(), new.clone()]);
            for (gap, anchor) in gaps([old, new], anchors) {
                self.stretch(gap, others);
                self.matches.extend(anchor);
            }
        } else {
            let in_place: Vec<_> =
                old.zip(new).map(Match::from).filter(|&pair| self.may_pair(pair)).collect();
            self.matches.extend(in_place);
        }
        self.matches.extend(tail);
    }

    fn may_pair(&self, [old, new]: Match) -> bool {
        self.lists[0].digest(old) == self.lists[1].digest(new)
            || (self.identity)(0, old).relation(&(self.identity)(1, new)) != Relation::Other
    }

    fn keys(&self, landmark: Landmark, side: usize, index: usize) -> impl Iterator<Item = u64> {
        let list = self.lists[side];
        let (one, many) = match landmark {
            Landmark::Content => (Some(list.digest(index)), Vec::new()),
            Landmark::Identifier => (None, (self.identity)(side, index).digests()),
            Landmark::Member => (None, list.traits(index).collect()),
            Landmark::Run => {
                let run = (index..list.items.len()).take(RUN);
                (Some(run.fold(0, |sum, index| digest((sum, list.digest(index))))), Vec::new())
            }
        };
        one.into_iter().chain(many)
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
        let keyed = |side: usize| {
            let keys = move |index| self.keys(landmark, side, index).map(move |key| (index, key));
            ranges[side].clone().flat_map(keys)
        };
        let mut found: Vec<_> = unique_pairs(SIDES.map(keyed)).collect();
        // Of an item's several partners, at most one can then be in an increasing run.
        found.sort_unstable_by_key(|&[old, new]| (old, usize::MAX - new));
        found.dedup();
        found.retain(|&pair| self.may_pair(pair));
        longest_increasing(&found, |[_, new]| new)
    }

    fn best(&mut self, old: Range<usize>, new: Range<usize>) {
        let before: Vec<_> = old.clone().map(|index| self.sketch(0, index)).collect();
        let after: Vec<_> = new.clone().map(|index| self.sketch(1, index)).collect();
        let relations: Vec<Vec<_>> = before
            .iter()
            .map(|was| after.iter().map(|is| was.identity.relation(&is.identity)).collect())
            .collect();
        // An item that has its own counterpart here is not paired with an unknown one.
        let is_counterpart =
            |relation: &Relation| matches!(relation, Relation::Same | Relation::Likely);
        let old_has_counterpart: Vec<_> =
            relations.iter().map(|row| row.iter().any(is_counterpart)).collect();
        let new_has_counterpart: Vec<_> =
            (0..after.len()).map(|j| relations.iter().any(|row| is_counterpart(&row[j]))).collect();
        let pairs = best_pairs([before.len(), after.len()], |i, j| {
            let relation = match relations[i][j] {
                Relation::Unknown if old_has_counterpart[i] || new_has_counterpart[j] => {
                    Relation::Other
                }
                relation => relation,
            };
            Some(before[i].likeness(&after[j], relation)? as u32)
        });
        self.matches.extend(pairs.into_iter().map(|[i, j]| [old.start + i, new.start + j]));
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
    /// `None` if they are different records. The scores are bands, so that shared content only breaks ties within one:
    /// same id 95 to 104, likely id 81 to 94, same kind 20 to 80. One equal pair outweighs any two of those.
    fn likeness(&self, new: &Self, relation: Relation) -> Option<usize> {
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
        Some(match relation {
            Relation::Other => return None,
            Relation::Same => 95 + 9 * shared / most,
            Relation::Likely => 81 + 13 * shared / most,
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

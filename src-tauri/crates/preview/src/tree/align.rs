//! Which items of two lists are the same item, at a cost that grows with the lists and no faster.

use std::ops::Range;

use foldhash::HashMap;

use super::version::{Version, digest, key_digest};
use super::{Kind, Value};
use crate::rising::longest_rising;

/// Indexes into the old list and the new.
pub type Match = (usize, usize);

/// A stretch with no more pairs of items than this gets its best alignment.
const MAX_PAIRS: usize = 2500;
/// Likeness is judged on this many of an item's entries.
const MAX_TRAITS: usize = 32;
const RUN: usize = 24;
/// Members that tell one record from another, the most telling first.
const IDENTIFIERS: &[&str] = &["id", "_id", "uuid", "key", "name"];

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
pub fn align(lists: [List; 2]) -> Vec<Match> {
    use Landmark::*;
    let mut aligner = Aligner { lists, matches: Vec::new() };
    let whole = lists.map(|list| 0..list.items.len());
    aligner.stretch(whole, &[Content, Identifier, Member, Content, Run, Content]);
    aligner.matches
}

/// The member that names a record.
pub fn identifier(item: Value) -> Option<Value> {
    let members = item.children().take(MAX_TRAITS).filter(|member| member.size() == 1);
    let rank = |member: Value| {
        let key = member.key();
        IDENTIFIERS.iter().position(|name| name.eq_ignore_ascii_case(&key))
    };
    let ranked = members.filter_map(|member| Some((rank(member)?, member)));
    ranked.min_by_key(|&(rank, _)| rank).map(|(_, member)| member)
}

struct Aligner<'t> {
    lists: [List<'t>; 2],
    matches: Vec<Match>,
}

impl Aligner<'_> {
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
            self.matches.extend(old.zip(new));
        }
        self.matches.extend(tail);
    }

    fn landmarks(&self, landmark: Landmark, ranges: [Range<usize>; 2]) -> Vec<Match> {
        // For each side, how many items have the feature, and the last that does.
        let mut holders = HashMap::<u64, [(u32, u32); 2]>::default();
        for (side, range) in ranges.into_iter().enumerate() {
            for index in range {
                self.lists[side].features(landmark, index, |feature| {
                    let holder = &mut holders.entry(feature).or_default()[side];
                    *holder = (holder.0 + 1, index as u32);
                });
            }
        }
        let unique = holders.into_values().filter(|[old, new]| old.0 == 1 && new.0 == 1);
        let mut found: Vec<_> = unique.map(|[old, new]| (old.1 as usize, new.1 as usize)).collect();
        found.sort_unstable_by_key(|&(old, new)| (old, usize::MAX - new));
        longest_rising(&found, |(_, new)| new)
    }

    fn best(&mut self, old: Range<usize>, new: Range<usize>) {
        let before: Vec<_> = old.clone().map(|index| self.lists[0].sketch(index)).collect();
        let after: Vec<_> = new.clone().map(|index| self.lists[1].sketch(index)).collect();
        // The best score for all that follows each pair.
        let mut scores = vec![vec![0; after.len() + 1]; before.len() + 1];
        let paired = |scores: &[Vec<usize>], i: usize, j: usize| {
            Some(before[i].likeness(&after[j])? + scores[i + 1][j + 1])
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

    fn entry_digest(self, entry: Value) -> u64 {
        digest((key_digest(entry), self.version.digest(entry)))
    }

    fn traits(self, index: usize) -> impl Iterator<Item = u64> {
        self.items[index].children().take(MAX_TRAITS).map(move |entry| self.entry_digest(entry))
    }

    fn identity(self, index: usize) -> Option<u64> {
        identifier(self.items[index]).map(|member| self.entry_digest(member))
    }

    fn features(self, landmark: Landmark, index: usize, mut found: impl FnMut(u64)) {
        match landmark {
            Landmark::Content => found(self.digest(index)),
            Landmark::Identifier => self.identity(index).into_iter().for_each(found),
            Landmark::Member => self.traits(index).for_each(found),
            Landmark::Run => {
                let run = (index..self.items.len()).take(RUN);
                found(run.fold(0, |sum, index| digest((sum, self.digest(index)))));
            }
        }
    }

    fn sketch(self, index: usize) -> Sketch {
        let mut traits: Vec<_> = self.traits(index).collect();
        traits.sort_unstable();
        let (kind, identity) = (self.items[index].kind(), self.identity(index));
        Sketch { digest: self.digest(index), kind, identity, traits }
    }
}

struct Sketch {
    digest: u64,
    kind: Kind,
    identity: Option<u64>,
    traits: Vec<u64>,
}

impl Sketch {
    /// One equal pair outweighs two that are only alike. Nothing if they are different records.
    fn likeness(&self, other: &Self) -> Option<usize> {
        if self.digest == other.digest {
            return Some(210);
        }
        if self.kind != other.kind || !self.kind.is_collection() {
            return Some(if self.kind == other.kind { 20 } else { 10 });
        }
        let shared = self.traits.iter().filter(|it| other.traits.binary_search(it).is_ok()).count();
        let most = self.traits.len().max(other.traits.len()).max(1);
        match self.identity.zip(other.identity) {
            Some((one, other)) if one == other => Some(90 + 10 * shared / most),
            Some(_) if 2 * shared < most - 1 => None,
            _ => Some(20 + 60 * shared / most),
        }
    }
}

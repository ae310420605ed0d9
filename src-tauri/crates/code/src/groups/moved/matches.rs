//! Runs of removed lines that were added somewhere with the same text. No line is in two, so a copy is not a match.

use std::cmp::Reverse;
use std::collections::BinaryHeap;
use std::ops::Range;

use rustc_hash::{FxHashMap, FxHashSet};

use super::lines::{Line, Lines};
use crate::groups::replacement::{self, Replacement};
use crate::partition::LineState;

/// A line that is more common than this starts no search, which keeps the cost linear. Matches still run through it.
const MAX_SOURCES: usize = 8;

/// The indentation that a match loses, and the one that it gains.
pub(super) type Shift<'a> = (&'a [u8], &'a [u8]);

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Match<'a> {
    pub new: usize,
    pub old: usize,
    pub len: usize,
    pub shift: Shift<'a>,
}

impl Match<'_> {
    pub fn old_lines(&self) -> Range<usize> {
        self.old..self.old + self.len
    }

    pub fn new_lines(&self) -> Range<usize> {
        self.new..self.new + self.len
    }

    pub fn part(&self, offsets: Range<usize>) -> Self {
        Self {
            old: self.old + offsets.start,
            new: self.new + offsets.start,
            len: offsets.len(),
            ..*self
        }
    }

    /// The longest parts whose every offset passes.
    pub fn parts_where(&self, passes: impl Fn(usize) -> bool) -> Vec<Self> {
        let (mut parts, mut start) = (Vec::new(), 0);
        for at in (0..=self.len).filter(|&at| at == self.len || !passes(at)) {
            parts.extend((start < at).then(|| self.part(start..at)));
            start = at + 1;
        }
        parts
    }
}

pub(super) struct Matcher<'m, 'a> {
    pub old: &'m Lines<'m, 'a>,
    pub new: &'m Lines<'m, 'a>,
    /// Lines that differ only by these still match.
    repeated: &'m FxHashSet<Replacement<'a>>,
    old_taken: Vec<bool>,
    new_taken: Vec<bool>,
}

impl<'m, 'a> Matcher<'m, 'a> {
    pub fn new(
        old: &'m Lines<'m, 'a>,
        new: &'m Lines<'m, 'a>,
        repeated: &'m FxHashSet<Replacement<'a>>,
    ) -> Self {
        let (old_taken, new_taken) = (vec![false; old.all.len()], vec![false; new.all.len()]);
        Self { old, new, repeated, old_taken, new_taken }
    }

    /// Each starts with a line that has a word. The longest get their lines first.
    pub fn find(&mut self) -> Vec<Match<'a>> {
        let is_seed =
            |(_, line): &(usize, &Line)| line.state == LineState::ToRead && line.has_word();
        let mut sources: FxHashMap<&[u8], Vec<usize>> = FxHashMap::default();
        for (at, line) in self.old.all.iter().enumerate().rev().filter(is_seed) {
            sources.entry(line.text).or_default().push(at);
        }
        let seeds: Vec<(usize, &Line)> = self.new.all.iter().enumerate().filter(is_seed).collect();
        let mut uses: FxHashMap<&[u8], usize> = FxHashMap::default();
        seeds.iter().for_each(|(_, line)| *uses.entry(line.text).or_default() += 1);

        let mut waiting = BinaryHeap::new();
        let mut reached: FxHashMap<usize, usize> = FxHashMap::default();
        for &(new, line) in seeds.iter().filter(|(_, line)| uses[line.text] <= MAX_SOURCES) {
            for &old in
                sources.get(line.text).filter(|it| it.len() <= MAX_SOURCES).into_iter().flatten()
            {
                let end = reached.entry(new.wrapping_sub(old)).or_default();
                if *end <= new {
                    let found = self.onward(old, new);
                    *end = found.new + found.len;
                    waiting.push((found.len, Reverse(found)));
                }
            }
        }
        let mut matches = Vec::new();
        while let Some((_, Reverse(found))) = waiting.pop() {
            let parts = found.parts_where(|at| self.is_free(found.old + at, found.new + at));
            if parts == [found] {
                matches.push(self.take(found));
            } else {
                let parts = parts.into_iter().filter_map(|part| self.starting_with_word(part));
                waiting.extend(parts.map(|part| (part.len, Reverse(part))));
            }
        }
        // Only now upward, or a function would take the common last lines of the one above it.
        for found in &mut matches {
            *found = self.take(self.with_lines_above(*found));
        }
        // What is left of the common lines is paired in order.
        for (new, line) in seeds {
            let Some(sources) = sources.get_mut(line.text).filter(|_| !self.new_taken[new]) else {
                continue;
            };
            if let Some(old) =
                std::iter::from_fn(|| sources.pop()).find(|&old| !self.old_taken[old])
            {
                let found = self.with_lines_above(self.onward(old, new));
                matches.push(self.take(found));
            }
        }
        matches
    }

    /// Frees every line but those of these matches, and then lets them take in what is beside them.
    pub fn grow(&mut self, matches: &mut [Match<'a>]) {
        self.old_taken.fill(false);
        self.new_taken.fill(false);
        // The start of a comment belongs to what is below it.
        let lines = &self.new.all;
        let opens_comment = |at: usize| matches!(lines[at].text.trim_ascii_end(), b"/*" | b"/**");
        for found in matches.iter_mut() {
            found.len -= usize::from(opens_comment(found.new + found.len - 1));
            self.take(*found);
        }
        // A closing bracket and a blank line belong to what is above them, so that goes first.
        for step in [1, -1] {
            for found in matches.iter_mut() {
                let is_plain = |old, new| {
                    self.are_to_read(old, new)
                        && !lines[new].has_word()
                        && (step < 0 || !opens_comment(new))
                };
                *found = self.extended(*found, step, is_plain);
                self.take(*found);
            }
        }
    }

    pub fn is_old_taken(&self, at: usize) -> bool {
        self.old_taken[at]
    }

    pub fn is_new_taken(&self, at: usize) -> bool {
        self.new_taken[at]
    }

    pub fn starting_with_word(&self, found: Match<'a>) -> Option<Match<'a>> {
        let first = self.new.all[found.new_lines()].iter().position(Line::has_word)?;
        Some(found.part(first..found.len))
    }

    fn onward(&self, old: usize, new: usize) -> Match<'a> {
        let seed = Match { old, new, len: 1, shift: shift(&self.old.all[old], &self.new.all[new]) };
        self.extended(seed, 1, |old, new| self.are_to_read(old, new))
    }

    fn with_lines_above(&self, found: Match<'a>) -> Match<'a> {
        let longer = self.extended(found, -1, |old, new| self.are_to_read(old, new));
        self.starting_with_word(longer).unwrap_or(found)
    }

    /// As far as the free lines on one side of it are the same, and `may_take` that old and new line.
    pub fn extended(
        &self,
        mut found: Match<'a>,
        step: isize,
        may_take: impl Fn(usize, usize) -> bool,
    ) -> Match<'a> {
        let by = |found: &Match| if step > 0 { found.len as isize } else { -1 };
        while let (Some(old), Some(new)) =
            (self.old.beside(found.old, by(&found)), self.new.beside(found.new, by(&found)))
            && self.is_free(old, new)
            && self.is_same(&self.old.all[old], &self.new.all[new], found.shift)
            && may_take(old, new)
        {
            found = Match {
                old: found.old.min(old),
                new: found.new.min(new),
                len: found.len + 1,
                ..found
            };
        }
        found
    }

    fn is_same(&self, old: &Line<'a>, new: &Line<'a>, expected: Shift) -> bool {
        // Editors leave a blank line as it is when they indent a block.
        let is_left_blank = old.is_blank() && expected != (b"", b"");
        (is_left_blank || shift(old, new) == expected) && self.has_same_text(old, new)
    }

    pub fn has_same_text(&self, old: &Line<'a>, new: &Line<'a>) -> bool {
        let is_repeated = |all: Vec<Replacement>| all.iter().all(|it| self.repeated.contains(it));
        old.text == new.text
            || (!self.repeated.is_empty()
                && replacement::between(old.text, new.text).is_some_and(is_repeated))
    }

    fn are_to_read(&self, old: usize, new: usize) -> bool {
        self.old.is_to_read(old) && self.new.is_to_read(new)
    }

    pub fn is_free(&self, old: usize, new: usize) -> bool {
        !self.old_taken[old] && !self.new_taken[new]
    }

    pub fn take(&mut self, found: Match<'a>) -> Match<'a> {
        self.old_taken[found.old_lines()].fill(true);
        self.new_taken[found.new_lines()].fill(true);
        found
    }
}

fn shift<'a>(old: &Line<'a>, new: &Line<'a>) -> Shift<'a> {
    let (old, new) = (old.indentation, new.indentation);
    let shared = old.iter().rev().zip(new.iter().rev()).take_while(|(a, b)| a == b).count();
    (&old[..old.len() - shared], &new[..new.len() - shared])
}

//! Blocks that left one place and arrived at another, and the edits inside them.

mod bridge;
mod judge;
mod lines;
mod matches;
mod outline;

use std::collections::BTreeSet;
use std::ops::Range;

use belay_protocol::overview::PlaceSide;
use rustc_hash::FxHashSet;

use self::bridge::Link;
use self::lines::Lines;
use self::matches::{Match, Matcher};
use super::replacement::{self, Replacement};
use super::text::words;
use crate::file::File;
use crate::partition::{LineState, Pair, Partition};

/// Lines that moved together.
#[derive(Default)]
pub(super) struct Block<'a> {
    pub pairs: Vec<Pair>,
    /// What lies between and beside the pairs, and is left to read.
    pub edits: Vec<Pair>,
    /// Those of the repeated replacements that were made in it.
    pub replacements: BTreeSet<Replacement<'a>>,
}

/// Looks among the lines that are still left to read.
pub(super) fn find<'a>(
    files: &[File<'a>],
    partition: &Partition,
    repeated: &FxHashSet<Replacement<'a>>,
) -> Vec<Block<'a>> {
    let old = Lines::new(files, partition, PlaceSide::Old);
    let new = Lines::new(files, partition, PlaceSide::New);
    let mut matcher = Matcher::new(&old, &new, repeated);
    let matches = matcher.find();
    let mut moves = judge::moves(&matcher, matches);
    if moves.is_empty() {
        return Vec::new();
    }
    matcher.grow(&mut moves);
    let mut links = bridge::links(&mut matcher, &mut moves).into_iter();

    let is_one_block = |first: &Match, second: &Match| {
        judge::gap(&old, &new, first, second).is_some()
            && !(first.old + first.len..second.old).any(|at| matcher.is_old_taken(at))
    };
    let mut blocks = Vec::new();
    let mut edited = Edited::default();
    for parts in moves.chunk_by(is_one_block) {
        let (first, last) = (parts[0], parts[parts.len() - 1]);
        let pair = |(old_lines, new_lines): Gap| Pair {
            old: old.span(old_lines, first.old),
            new: new.span(new_lines, first.new),
        };
        let between = parts
            .windows(2)
            .map(|two| (two[0].old + two[0].len..two[1].old, two[0].new + two[0].len..two[1].new));
        let gaps = (edge(&matcher, first.old, first.new, -1).into_iter())
            .chain(between)
            .chain(edge(&matcher, last.old + last.len - 1, last.new + last.len - 1, 1));
        let links: Vec<Vec<Link>> = links.by_ref().take(parts.len()).collect();
        let texts =
            links.iter().flatten().map(|&(from, to)| (old.all[from].text, new.all[to].text));
        blocks.push(Block {
            pairs: links.iter().flat_map(|links| pairs(&old, &new, links)).collect(),
            edits: gaps.filter_map(|gap| edited.claim(&old, &new, gap)).map(pair).collect(),
            replacements: (texts.filter(|(old, new)| old != new))
                .flat_map(|(old, new)| replacement::between(old, new).unwrap_or_default())
                .collect(),
        });
    }
    blocks
}

/// Joins the links that follow each other on both sides.
fn pairs(old: &Lines, new: &Lines, links: &[Link]) -> Vec<Pair> {
    let files = |link: &Link| (old.all[link.0].file, new.all[link.1].file);
    let is_next =
        |one: &Link, next: &Link| *next == (one.0 + 1, one.1 + 1) && files(one) == files(next);
    let pair = |run: &[Link]| {
        let (from, to) = run[0];
        Pair { old: old.span(from..from + run.len(), from), new: new.span(to..to + run.len(), to) }
    };
    links.chunk_by(is_next).map(pair).collect()
}

/// Old and new lines that no move holds.
type Gap = (Range<usize>, Range<usize>);

/// The lines that are already part of an edit. One between two blocks must not be given to both.
#[derive(Default)]
struct Edited {
    old: FxHashSet<usize>,
    new: FxHashSet<usize>,
}

impl Edited {
    /// A gap is an edit if all of it changed, and in more than blank lines.
    fn claim(&mut self, old: &Lines, new: &Lines, gap: Gap) -> Option<Gap> {
        let lines = || old.all[gap.0.clone()].iter().chain(&new.all[gap.1.clone()]);
        let is_claimed = gap.0.clone().any(|at| self.old.contains(&at))
            || gap.1.clone().any(|at| self.new.contains(&at));
        if is_claimed
            || lines().any(|line| line.state != LineState::ToRead)
            || lines().all(|line| line.is_blank())
        {
            return None;
        }
        self.old.extend(gap.0.clone());
        self.new.extend(gap.1.clone());
        Some(gap)
    }
}

/// The edit just beyond the outermost line of a block: the rest of its function, or else lines that look alike.
fn edge(matcher: &Matcher, old_at: usize, new_at: usize, step: isize) -> Option<Gap> {
    let (old, new) = (matcher.old, matcher.new);
    let free = |lines: &Lines, from: usize, is_taken: &dyn Fn(usize) -> bool| -> Vec<usize> {
        (1..=judge::MAX_GAP as isize)
            .map_while(|by| lines.beside(from, by * step))
            .take_while(|&at| lines.is_to_read(at) && !is_taken(at))
            .collect()
    };
    let old_free = free(old, old_at, &|at| matcher.is_old_taken(at));
    let new_free = free(new, new_at, &|at| matcher.is_new_taken(at));
    let rest = |lines: &Lines, from: usize| {
        lines
            .scope(from)
            .map(|scope| if step > 0 { scope.end - 1 - from } else { from - scope.start })
    };
    let is_alike = |&(&old_at, &new_at): &(&usize, &usize)| {
        are_alike(old.all[old_at].text, new.all[new_at].text)
    };
    let alike = old_free.iter().zip(&new_free).take_while(is_alike).count();
    // A block that was taken out into a new function has a new first line above it, which is no edit.
    let (old_count, new_count) = match (rest(old, old_at), rest(new, new_at)) {
        (Some(a), Some(b))
            if step > 0 && a + b > 0 && a <= old_free.len() && b <= new_free.len() =>
        {
            (a, b)
        }
        _ => (alike, alike),
    };
    let range = |from: usize, count: usize| {
        if step > 0 { from + 1..from + 1 + count } else { from - count..from }
    };
    (old_count + new_count > 0).then(|| (range(old_at, old_count), range(new_at, new_count)))
}

/// Whether more than half of the words of the longer line are in the other, or all but one of a short line's.
fn are_alike(old: &[u8], new: &[u8]) -> bool {
    let (old, new): (FxHashSet<_>, FxHashSet<_>) = (words(old).collect(), words(new).collect());
    let (shared, most) = (old.intersection(&new).count(), old.len().max(new.len()));
    shared * 2 > most || (shared > 0 && shared + 1 == most && old.len() == new.len())
}

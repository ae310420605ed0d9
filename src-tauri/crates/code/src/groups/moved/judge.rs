//! Which matches are moves. The same text is not enough: a statement that changes places with its neighbour, or is
//! indented into another block, is an edit.

use std::cmp::Reverse;
use std::collections::BTreeMap;

use rayon::prelude::*;
use rustc_hash::{FxHashMap, FxHashSet};

use super::lines::{Line, Lines};
use super::matches::{Match, Matcher, Shift};
use super::outline::Context;

/// Letters and digits, as for `git diff --color-moved`.
const MIN_WEIGHT: usize = 20;
/// Lines with words. One or two match by chance, or are a check that was taken from where it was needed.
const MIN_LINES: usize = 3;
/// Matches with no more than this many lines between them, blank ones apart, are neighbours.
const NEAR: usize = 3;
/// About a screen. With more between them, two matches are separate moves and not one with an edit.
pub(super) const MAX_GAP: usize = 30;

/// The moves among the matches, in their new order.
pub(super) fn moves<'a>(matcher: &Matcher<'_, 'a>, matches: Vec<Match<'a>>) -> Vec<Match<'a>> {
    let mut judge = Judge {
        old: matcher.old,
        new: matcher.new,
        by_old: BTreeMap::new(),
        by_new: BTreeMap::new(),
        in_functions: FxHashMap::default(),
        stayed: FxHashSet::default(),
    };
    let mut matches: Vec<Match> = matches.into_iter().filter(|it| !judge.is_in_place(it)).collect();
    judge.read_outlines(&matches);
    matches.sort_by_key(|found| (Reverse(found.len), found.new));
    let mut small = Vec::new();
    for found in matches {
        if !judge.is_heavy(&found) {
            small.push(found);
            continue;
        }
        for part in
            judge.sound_parts(found).into_iter().filter_map(|it| matcher.starting_with_word(it))
        {
            if !judge.is_block(&part) {
                small.push(part);
            } else if judge
                .neighbours(&part)
                .all(|(other, gap)| gap > NEAR || other.shift == part.shift)
            {
                judge.accept(part);
            }
        }
    }
    // A small match may go on from a move, on the other side of an edit. Both directions, since one leads to the next.
    small.sort();
    for (round, found) in small
        .iter()
        .chain(small.iter().rev())
        .map(|it| (0, it))
        .chain(small.iter().map(|it| (1, it)))
    {
        let fits = !judge.by_new.contains_key(&found.new)
            && (judge.continues_move(found) || (round == 1 && judge.stands_alone(found)));
        if fits && judge.sound_parts(*found) == [*found] {
            judge.accept(*found);
        }
    }
    judge.by_new.into_values().collect()
}

/// An old and a new function, by their first lines.
type Functions = (usize, usize);

struct Judge<'m, 'a> {
    old: &'m Lines<'m, 'a>,
    new: &'m Lines<'m, 'a>,
    by_old: BTreeMap<usize, Match<'a>>,
    by_new: BTreeMap<usize, Match<'a>>,
    /// The moves that start or end in these functions, by their new lines.
    in_functions: FxHashMap<Functions, BTreeMap<usize, Match<'a>>>,
    /// Those that share an unchanged line, and so are one function that stayed where it was.
    stayed: FxHashSet<Functions>,
}

impl<'a> Judge<'_, 'a> {
    /// Whether it has passed no unchanged line but brackets. All that changed is then the block that it is in.
    fn is_in_place(&self, found: &Match) -> bool {
        let (old, new) = (&self.old.all[found.old], &self.new.all[found.new]);
        old.file == new.file && old.landmarks == new.landmarks && found.shift != (b"", b"")
    }

    fn read_outlines(&mut self, matches: &[Match]) {
        let ends = |it: &Match| (self.old.all[it.old].file, self.new.all[it.new].file);
        let files: FxHashSet<_> = matches.iter().filter(|it| self.is_heavy(it)).map(ends).collect();
        let old_files: FxHashSet<usize> = files.iter().map(|ends| ends.0).collect();
        let new_files: FxHashSet<usize> = files.iter().map(|ends| ends.1).collect();
        let old_files = old_files.into_iter().map(|file| (self.old, file));
        let all: Vec<_> =
            old_files.chain(new_files.into_iter().map(|file| (self.new, file))).collect();
        all.into_par_iter().for_each(|(lines, file)| _ = lines.settings(file));

        for (file, _) in files.into_iter().filter(|(old, new)| old == new) {
            let landmarks = |lines: &Lines| -> Vec<usize> {
                lines.unchanged(file).filter(|&at| lines.all[at].has_word()).collect()
            };
            for (old, new) in landmarks(self.old).into_iter().zip(landmarks(self.new)) {
                self.stayed.extend(self.functions(old, new));
            }
        }
    }

    fn functions(&self, old: usize, new: usize) -> Option<Functions> {
        Some((self.old.scope(old)?.start, self.new.scope(new)?.start))
    }

    /// Those at its first and its last line with words. Any others are inside it whole.
    fn end_functions(&self, found: &Match) -> impl Iterator<Item = Functions> + use<> {
        let last = self.new.all[found.new_lines()].iter().rposition(Line::has_word).unwrap_or(0);
        [0, last].map(|at| self.functions(found.old + at, found.new + at)).into_iter().flatten()
    }

    /// Without the lines that were reordered or indented within their function, or became part of a string or
    /// comment, or are in a string and were indented.
    fn sound_parts(&self, found: Match<'a>) -> Vec<Match<'a>> {
        let disturbed: Vec<Functions> =
            self.end_functions(&found).filter(|it| !self.keeps_order(&found, it)).collect();
        let is_alike =
            |at| keeps_context(self.old, self.new, (found.old + at, found.new + at), found.shift);
        found.parts_where(|at| {
            let functions = self.functions(found.old + at, found.new + at);
            functions.is_none_or(|it| !disturbed.contains(&it)) && is_alike(at)
        })
    }

    fn keeps_order(&self, found: &Match, functions: &Functions) -> bool {
        let Some(others) = self.in_functions.get(functions) else {
            return !self.stayed.contains(functions);
        };
        let (before, after) = around(others, found.new);
        before.is_none_or(|it| it.old < found.old && it.shift == found.shift)
            && after.is_none_or(|it| it.old > found.old && it.shift == found.shift)
    }

    fn is_heavy(&self, found: &Match) -> bool {
        is_heavy(self.new, found)
    }

    /// Whether it is a move by its size, or by holding a whole function.
    fn is_block(&self, found: &Match) -> bool {
        let is_whole = |at| {
            self.new.scope(at).is_some_and(|it| it.start == at && it.end <= found.new + found.len)
        };
        is_long(self.new, found) || (self.is_heavy(found) && found.new_lines().any(is_whole))
    }

    /// The moves that are next to it both where it was and where it is, each with how many lines are between.
    fn neighbours(&self, found: &Match<'a>) -> impl Iterator<Item = (Match<'a>, usize)> {
        let (old_before, old_after) = around(&self.by_old, found.old);
        let (before, after) = around(&self.by_new, found.new);
        let before = before
            .filter(|_| before == old_before)
            .and_then(|it| Some((it, gap(self.old, self.new, &it, found)?)));
        let after = after
            .filter(|_| after == old_after)
            .and_then(|it| Some((it, gap(self.old, self.new, found, &it)?)));
        before.into_iter().chain(after)
    }

    fn continues_move(&self, found: &Match<'a>) -> bool {
        let gaps: Vec<usize> = self
            .neighbours(found)
            .filter(|(it, _)| it.shift == found.shift)
            .map(|it| it.1)
            .collect();
        gaps.len() == 2 || gaps.iter().any(|&gap| gap <= NEAR)
    }

    /// An import or a constant that went to another file, unless it only changed places within a move.
    fn stands_alone(&self, found: &Match) -> bool {
        let (old, new) = (&self.old.all[found.old], &self.new.all[found.new]);
        let (before, after) = around(&self.by_new, found.new);
        let is_reordered = |other: Match| {
            let distance = found
                .old
                .abs_diff(other.old + other.len)
                .min(other.old.abs_diff(found.old + found.len));
            self.old.all[other.old].file == old.file
                && self.new.all[other.new].file == new.file
                && distance <= NEAR
        };
        let is_annotation =
            |line: &Line| [&b"@"[..], b"#[", b"["].iter().any(|it| line.text.starts_with(it));
        old.file != new.file
            && old.indentation.is_empty()
            && new.indentation.is_empty()
            && self.is_heavy(found)
            && self.old.scope(found.old).is_none()
            && !self.new.all[found.new_lines()].iter().any(is_annotation)
            && !before.into_iter().chain(after).any(is_reordered)
    }

    fn accept(&mut self, found: Match<'a>) {
        for functions in self.end_functions(&found) {
            self.in_functions.entry(functions).or_default().insert(found.new, found);
        }
        self.by_old.insert(found.old, found);
        self.by_new.insert(found.new, found);
    }
}

fn is_heavy(new: &Lines, found: &Match) -> bool {
    let mut weight = 0;
    new.all[found.new_lines()].iter().any(|line| {
        weight += line.weight();
        weight >= MIN_WEIGHT
    })
}

/// Whether it is too long to be the same by chance.
pub(super) fn is_long(new: &Lines, found: &Match) -> bool {
    let mut lines = new.all[found.new_lines()].iter().filter(|line| line.has_word());
    lines.nth(MIN_LINES - 1).is_some() && is_heavy(new, found)
}

/// Whether a line is still code, or comment, or string. In a string, its indentation is content.
pub(super) fn keeps_context(old: &Lines, new: &Lines, at: (usize, usize), shift: Shift) -> bool {
    match (old.context(at.0), new.context(at.1)) {
        (Some(Context::String), Some(Context::String)) => shift == (b"", b""),
        (Some(old), Some(new)) => old == new,
        _ => true,
    }
}

fn around<'a>(
    moves: &BTreeMap<usize, Match<'a>>,
    at: usize,
) -> (Option<Match<'a>>, Option<Match<'a>>) {
    (moves.range(..at).next_back().map(|it| *it.1), moves.range(at..).next().map(|it| *it.1))
}

/// How many lines that are not blank lie between two matches, on the side with more. Absent if they are far apart.
pub(super) fn gap(old: &Lines, new: &Lines, first: &Match, second: &Match) -> Option<usize> {
    let between = |lines: &Lines, end: usize, start: usize| {
        let gap = lines.all.get(end..start).filter(|gap| gap.len() <= MAX_GAP)?;
        let is_one_file = lines.all[end - 1].file == lines.all[start].file;
        is_one_file.then(|| gap.iter().filter(|line| !line.is_blank()).count())
    };
    Some(between(old, first.old + first.len, second.old)?.max(between(
        new,
        first.new + first.len,
        second.new,
    )?))
}

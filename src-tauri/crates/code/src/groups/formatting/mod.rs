//! Changed lines that leave the syntax tree as it was.

mod literals;
mod optional;
mod tokens;

use std::ops::Range;

use belay_protocol::overview::PlaceSide;

use self::optional::Syntax;
use self::tokens::Tokens;
use super::align::common_runs;
use super::text::{has_word, is_blank};
use crate::file::{Edit, File, Version};
use crate::words::indentation;

/// Tokens in a row that must agree after an edit. Fewer agree by chance; more would skip short lines.
const ANCHOR_TOKENS: usize = 6;
/// The same for words, which are about half of the tokens.
const ANCHOR_WORDS: usize = 3;
/// An insertion that starts like the code after it takes those tokens from it. This many, some lines' worth, are
/// taken back.
const MOST_TAKEN_BACK: usize = 64;

/// The parts of the file's edits that are formatting alone, in order.
pub(super) fn find(file: &File) -> Vec<Edit> {
    let language = |version: &Version| version.language.map(|language| language.name);
    let is_comparable = file.old.exists && file.new.exists && language(&file.old).is_some();
    if !is_comparable || language(&file.old) != language(&file.new) || !is_worth_parsing(file) {
        return Vec::new();
    }
    confirmed(file).unwrap_or_default()
}

/// Whether any changed lines have the same words on both sides.
fn is_worth_parsing(file: &File) -> bool {
    let (old, new) = (Tokens::words(&file.old), Tokens::words(&file.new));
    let parts = agreeing(file, &old, &new, ANCHOR_WORDS);
    parts.iter().any(|part| is_whole_edit(file, part) || has_word(file.new.text(&part.new)))
}

fn confirmed(file: &File) -> Option<Vec<Edit>> {
    let (old, new) =
        rayon::join(|| Side::of(file, PlaceSide::Old), || Side::of(file, PlaceSide::New));
    let (old, new) = (old?, new?);
    if old.tokens.hashes == new.tokens.hashes
        && file.edits.iter().all(|edit| keeps_line_endings(file, edit))
    {
        return Some(file.edits.clone());
    }
    // The proof of the rule: to revert these parts alone, or to accept them alone, changes no tree.
    let is_proven = |parts: &[Edit]| {
        let rest = super::without(&file.edits, parts);
        parts.iter().all(|part| is_only_reindented(part, [&old, &new]))
            || (new.keeps_tree_with(&old, parts, &rest) && old.keeps_tree_with(&new, parts, &rest))
    };
    let parts = agreeing(file, &old.tokens, &new.tokens, ANCHOR_TOKENS);
    if is_proven(&parts) {
        return Some(parts);
    }
    // As when Python is indented afresh around an edit: all of that statement is then left to read.
    let edited = edited_statements(file, &super::without(&file.edits, &parts))?;
    let mut apart = new.tokens.clone();
    for (hash, line) in apart.hashes.iter_mut().zip(&apart.lines) {
        *hash ^= u64::from(edited[*line as usize]);
    }
    Some(agreeing(file, &old.tokens, &apart, ANCHOR_TOKENS)).filter(|parts| is_proven(parts))
}

/// Whether only the space before its lines differs, where that means nothing. No tree can then depend on it.
fn is_only_reindented(part: &Edit, sides: [&Side; 2]) -> bool {
    let texts = sides.map(|Side { version, tokens, .. }| {
        let syntax = Syntax::of(version.language?.name);
        let text = |line: u32| {
            let is_continued = line > 0 && version.line(line - 1).trim_ascii_end().ends_with(b"\\");
            (!is_continued && !tokens.has_long_token[line as usize])
                .then(|| &version.line(line)[indentation(version.line(line))..])
        };
        matches!(syntax, Syntax::Script | Syntax::Rust | Syntax::Go | Syntax::C)
            .then(|| part.lines(version.side).clone().map(text).collect::<Option<Vec<_>>>())?
    });
    texts[0].is_some() && texts[0] == texts[1]
}

/// A version that parses.
struct Side<'a> {
    version: &'a Version<'a>,
    /// For each line and for the end, whether it is in an edit or beside one.
    is_near_edit: Vec<bool>,
    tokens: Tokens,
}

impl<'a> Side<'a> {
    fn of(file: &'a File<'a>, side: PlaceSide) -> Option<Self> {
        let version = file.version(side);
        let mut is_near_edit = vec![false; version.line_count() as usize + 1];
        for lines in file.edits.iter().map(|edit| edit.lines(side)) {
            is_near_edit[lines.start.saturating_sub(1) as usize..=lines.end as usize].fill(true);
        }
        Some(Self { version, tokens: Tokens::of(version, &is_near_edit)?, is_near_edit })
    }

    /// Whether its tree stays the same if these parts are taken from the other side, and the rest of the edits are not.
    fn keeps_tree_with(&self, other: &Self, parts: &[Edit], rest: &[Edit]) -> bool {
        let version = self.version;
        let (mut bytes, mut is_near_edit) = (Vec::new(), Vec::new());
        let mut next = 0;
        for part in parts {
            let (mine, theirs) = (part.lines(version.side), part.lines(other.version.side));
            bytes.extend_from_slice(version.text(&(next..mine.start)));
            bytes.extend_from_slice(other.version.text(theirs));
            is_near_edit.extend(&self.is_near_edit[next as usize..mine.start as usize]);
            is_near_edit.extend(theirs.clone().map(|_| true));
            next = mine.end;
        }
        bytes.extend_from_slice(version.text(&(next..version.line_count())));
        is_near_edit.extend(&self.is_near_edit[next as usize..]);
        let mut mixed = Version::new(version.path, version.side, &bytes);
        // A line without an ending may have run into the next.
        if mixed.line_count() as usize + 1 != is_near_edit.len() {
            return false;
        }
        let size =
            |edits: &[Edit]| edits.iter().map(|it| it.old.len() + it.new.len()).sum::<usize>();
        let (base, edits) =
            if size(parts) < size(rest) { (version, parts) } else { (other.version, rest) };
        mixed.parse_from(base, applied(edits, base.side));
        Tokens::of(&mixed, &is_near_edit).is_some_and(|it| it.hashes == self.tokens.hashes)
    }
}

/// The lines of these edits on one side, each with those that take their place if no other edit is made.
fn applied(edits: &[Edit], side: PlaceSide) -> impl Iterator<Item = (Range<u32>, Range<u32>)> {
    let (mut from_end, mut to_end) = (0, 0);
    edits.iter().map(move |edit| {
        let from = edit.lines(side).clone();
        let start = to_end + (from.start - from_end);
        let count = edit.old.len() + edit.new.len() - from.len();
        (from_end, to_end) = (from.end, start + count as u32);
        (from, start..to_end)
    })
}

/// For each new line, whether its top-level statement holds one of these edits.
fn edited_statements(file: &File, edits: &[Edit]) -> Option<Vec<bool>> {
    let mut edited = vec![false; file.new.line_count() as usize + 1];
    for Edit { new, .. } in edits {
        let start = if new.is_empty() { new.start.saturating_sub(1) } else { new.start };
        edited[start as usize..new.end as usize].fill(true);
    }
    let root = file.new.tree()?.root_node();
    let mut previous = usize::MAX;
    for statement in root.children(&mut root.walk()) {
        let (first, last) = (statement.start_position().row, statement.end_position().row);
        let lines = edited.get_mut(first..=last)?;
        if last != previous && lines.contains(&true) {
            lines.fill(true);
        }
        previous = last;
    }
    Some(edited)
}

/// The parts of the edits that lie between two cuts with the same tokens between them.
fn agreeing(file: &File, old: &Tokens, new: &Tokens, anchor: usize) -> Vec<Edit> {
    let old_kept = unchanged_before(&file.old, file.edits.iter().map(|edit| &edit.old));
    let new_kept = unchanged_before(&file.new, file.edits.iter().map(|edit| &edit.new));
    // A cut is a line of each side where the tokens, the diff and the optional brackets all agree.
    let cuts = |old_token: usize, new_token: usize| {
        let (old_kept, new_kept) = (&old_kept, &new_kept);
        (old.breaks_before(old_token))
            .flat_map(move |a| new.breaks_before(new_token).map(move |b| (a, b)))
            .filter(move |&(a, b)| {
                old_kept[a as usize] == new_kept[b as usize]
                    && old.open_brackets[a as usize] == new.open_brackets[b as usize]
            })
    };
    let mut parts = Vec::new();
    let mut reached = (0, 0);
    for run in common_runs(&old.hashes, &new.hashes, anchor) {
        let before = old.hashes[..run.old].iter().rev().zip(new.hashes[..run.new].iter().rev());
        let back = before.take(MOST_TAKEN_BACK).take_while(|(a, b)| a == b).count();
        let all =
            (0..=back + run.len).flat_map(|at| cuts(run.old - back + at, run.new - back + at));
        let follows = |cut: &(u32, u32), other: (u32, u32)| cut.0 >= other.0 && cut.1 >= other.1;
        let Some(first) = all.clone().find(|cut| follows(cut, reached)) else { continue };
        reached = all.rev().find(|cut| follows(cut, first)).unwrap_or(first);
        parts.extend(clipped(&file.edits, first, reached));
    }
    // Blank lines beside a real edit belong to it, or to a move.
    let is_spacing =
        |part: &Edit| is_blank(file.old.text(&part.old)) && is_blank(file.new.text(&part.new));
    parts.retain(|part| is_whole_edit(file, part) || !is_spacing(part));
    parts.retain(|part| keeps_line_endings(file, part));
    parts
}

/// For each line and for the end, how many unchanged lines come before it.
fn unchanged_before<'a>(
    version: &Version,
    changed: impl Iterator<Item = &'a Range<u32>>,
) -> Vec<u32> {
    let mut counts = vec![1; version.line_count() as usize + 1];
    changed.for_each(|lines| counts[lines.start as usize..lines.end as usize].fill(0));
    let mut total = 0;
    for count in &mut counts {
        (*count, total) = (total, total + *count);
    }
    counts
}

fn clipped(edits: &[Edit], from: (u32, u32), to: (u32, u32)) -> impl Iterator<Item = Edit> {
    let first = edits.partition_point(|edit| edit.old.end < from.0 || edit.new.end < from.1);
    (edits[first..].iter())
        .take_while(move |edit| edit.old.start <= to.0 && edit.new.start <= to.1)
        .map(move |edit| Edit {
            old: edit.old.start.max(from.0)..edit.old.end.min(to.0),
            new: edit.new.start.max(from.1)..edit.new.end.min(to.1),
        })
        .filter(|part| !part.old.is_empty() || !part.new.is_empty())
}

fn is_whole_edit(file: &File, part: &Edit) -> bool {
    let start = |edit: &Edit| (edit.old.start, edit.new.start);
    file.edits.binary_search_by_key(&start(part), start).is_ok_and(|at| file.edits[at] == *part)
}

/// A change between LF and CRLF breaks scripts, and is more often damage than intent.
fn keeps_line_endings(file: &File, part: &Edit) -> bool {
    let is_crlf = file.old.line_count() > 0 && file.old.line(0).ends_with(b"\r\n");
    let old = part.old.clone().map(|line| file.old.line(line));
    (old.chain(part.new.clone().map(|line| file.new.line(line))))
        .all(|line| !line.ends_with(b"\n") || line.ends_with(b"\r\n") == is_crlf)
}

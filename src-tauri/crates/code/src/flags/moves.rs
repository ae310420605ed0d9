//! Edits that a plain diff would hide in the solid colour of a move.

use std::collections::BTreeSet;
use std::ops::Range;

use belay_protocol::overview::PlaceSide::{self, New, Old};
use belay_protocol::overview::{Flag, FlagCode};
use rustc_hash::{FxHashMap, FxHashSet};

use super::{Change, extend, flag};
use crate::partition::{LineState, Pair, Span};
use crate::pattern::Pattern;
use crate::symbols::Id;
use crate::words::{is_word_byte, quote, without_spaces};

/// These have to differ from one file to the next.
static IMPORT: Pattern = Pattern::new(
    r"\A\s*((import|from|(pub )?use|using|package|#include|require\w*)\b|.*\brequire\()",
);

/// A weakened assertion already says what the edit is, so it only gains a clause.
pub(super) fn add(change: &Change, flags: &mut Vec<Flag>) {
    let mut weakened = FxHashMap::default();
    for (index, flag) in
        flags.iter().enumerate().filter(|it| it.1.code == FlagCode::AssertionWeakened)
    {
        weakened.insert((flag.path.clone(), flag.side, flag.line - 1), index);
    }
    let edits = &change.partition.edits_in_moves;
    for edit in edits.iter().chain(&in_small_moves(change, edits)) {
        if !change.is_examined(edit.old.file) || !change.is_examined(edit.new.file) {
            continue;
        }
        let mut lines = [Old, New].into_iter().flat_map(|side| {
            let Span { file, lines } = edit.end(side);
            let path = change.files[*file].version(side).path;
            lines.clone().map(move |line| (path.clone(), side, line))
        });
        match lines.find_map(|line| weakened.remove(&line)) {
            Some(index) => extend(&mut flags[index], "and it was edited while being moved"),
            None => flags.extend(describe(change, edit)),
        }
    }
}

/// What differs in functions that went to another file, with too few lines in common to be a moved block.
fn in_small_moves(change: &Change, known: &[Pair]) -> Vec<Pair> {
    let symbols = change.symbols;
    let known: FxHashSet<Id> =
        known.iter().filter_map(|it| symbols.at(it.new.file, New, it.new.lines.start)).collect();
    let edit = |new: Id| {
        let old = symbols.partner(new).filter(|old| old.file != new.file)?;
        let is_all_to_read = |id: Id| {
            let states = change.partition.states(id.file, id.side);
            symbols.get(id).lines.clone().all(|line| states[line as usize] == LineState::ToRead)
        };
        let (before, after) = (symbols.get(old), symbols.get(new));
        let is_same = before.name == after.name && (after.is_function() || after.is_test());
        if !is_same || known.contains(&new) || !is_all_to_read(old) || !is_all_to_read(new) {
            return None;
        }
        let texts = [old, new].map(|id| {
            let lines = symbols.get(id).lines.clone();
            lines.map(|line| without_spaces(symbols.version(id).line(line))).collect::<Vec<_>>()
        });
        let (start, end) = common_ends(&texts[0], &texts[1]);
        let span = |id: Id| {
            let lines = &symbols.get(id).lines;
            Span { file: id.file, lines: lines.start + start as u32..lines.end - end as u32 }
        };
        (texts[0] != texts[1] && start + end > 0).then(|| Pair { old: span(old), new: span(new) })
    };
    symbols.all(New).filter_map(edit).collect()
}

fn describe(change: &Change, edit: &Pair) -> Option<Flag> {
    let [old, new] = [Old, New].map(|side| telling_lines(change, edit.end(side), side));
    let (side, line) =
        new.first().map(|&line| (New, line)).or(old.first().map(|&line| (Old, line)))?;
    let text = |side, lines: &BTreeSet<u32>| -> Vec<u8> {
        let version = change.files[edit.end(side).file].version(side);
        lines.iter().map(|&line| version.line(line).trim_ascii()).collect::<Vec<_>>().join(&b' ')
    };
    let (before, after) = (text(Old, &old), text(New, &new));
    let what = if old.is_empty() {
        format!("{} was added", quote(after))
    } else if new.is_empty() {
        format!("{} was dropped", quote(before))
    } else if without_spaces(&before) == without_spaces(&after) {
        "The spacing changed".into()
    } else {
        let [before, after] = differing(&before, &after);
        format!("{} became {}", quote(before), quote(after))
    };
    let file = edit.end(side).file;
    let name = change.symbols.at(file, side, line).map(|id| change.symbols.get(id).name.as_str());
    let (from, to) = (change.files[edit.old.file].old.path, change.files[edit.new.file].new.path);
    let route = match side {
        _ if edit.old.file == edit.new.file => "within this file".into(),
        New => format!("from {from}"),
        Old => format!("to {to}"),
    };
    let message = format!("{what} while the code around it moved {route}.");
    Some(flag(FlagCode::EditInMove, change.files[file].version(side), line, name, message))
}

/// Without imports, and without whole definitions that merely came or went between two that moved.
fn telling_lines(change: &Change, span: &Span, side: PlaceSide) -> BTreeSet<u32> {
    let (version, symbols) = (change.files[span.file].version(side), change.symbols);
    let is_within =
        |lines: &Range<u32>| span.lines.start <= lines.start && lines.end <= span.lines.end;
    let is_telling = |&line: &u32| {
        let scope = symbols.at(span.file, side, line);
        let is_own = scope
            .is_some_and(|id| is_within(&symbols.get(id).lines) && symbols.partner(id).is_none());
        let text = version.line(line);
        let is_import = scope.is_none() && version.language.is_some() && IMPORT.is_in(text);
        !text.trim_ascii().is_empty() && !is_own && !is_import
    };
    span.lines.clone().filter(is_telling).collect()
}

/// Both texts without what they start and end with alike, in whole words and with something left of each.
fn differing<'a>(old: &'a [u8], new: &'a [u8]) -> [&'a [u8]; 2] {
    let (mut start, mut end) = common_ends(old, new);
    let part = |text: &'a [u8], start: usize, end: usize| &text[start..text.len() - end];
    let lacks_word = |start, end| {
        [old, new].iter().any(|text| !part(text, start, end).iter().copied().any(is_word_byte))
    };
    while start > 0 && (is_word_byte(old[start - 1]) || lacks_word(start, end)) {
        start -= 1;
    }
    while end > 0 && (is_word_byte(old[old.len() - end]) || lacks_word(start, end)) {
        end -= 1;
    }
    [old, new].map(|text| part(text, start, end))
}

/// How many items both start with, and how many of the rest both end with.
fn common_ends<T: PartialEq>(old: &[T], new: &[T]) -> (usize, usize) {
    let start = old.iter().zip(new).take_while(|(old, new)| old == new).count();
    let ends = old[start..].iter().rev().zip(new[start..].iter().rev());
    (start, ends.take_while(|(old, new)| old == new).count())
}

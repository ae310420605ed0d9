//! Edits that a plain diff would hide in the solid colour of a move.

use std::cell::OnceCell;
use std::collections::BTreeSet;

use belay_protocol::overview::PlaceSide::{self, New, Old};
use belay_protocol::overview::{Flag, FlagCode};
use belay_protocol::words::counted;
use rustc_hash::{FxHashMap, FxHashSet};

use super::{Change, extend, flag, opposite};
use crate::partition::{LineState, Pair, Span};
use crate::pattern::Pattern;
use crate::symbols::Id;
use crate::syntax::{is_code, is_import, nodes_at};
use crate::words::{WordBag, hash, indentation, is_word_byte, quote, without_spaces, words};

/// A longer difference between several lines is likely to run from one into the next, and reads badly as one quote.
const MAX_PHRASE_BYTES: usize = 24;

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
    // One flag stands for all the edits in a definition.
    let mut firsts: FxHashMap<_, (usize, usize)> = FxHashMap::default();
    let changed = OnceCell::new();
    for edit in edits.iter().chain(&in_small_moves(change, edits)) {
        if !change.is_examined(edit.new.file) || is_by_chance(change, edit) {
            continue;
        }
        let mut lines = [Old, New].into_iter().flat_map(|side| {
            let Span { file, lines } = edit.end(side);
            let path = change.files[*file].version(side).path;
            lines.clone().map(move |line| (path.clone(), side, line))
        });
        match lines.find_map(|line| weakened.remove(&line)) {
            Some(index) => extend(&mut flags[index], "and it was edited while being moved"),
            None => {
                let Some(flag) =
                    describe(change, edit, changed.get_or_init(|| changed_lines(change)))
                else {
                    continue;
                };
                let file = edit.end(flag.side).file;
                let scope = change.symbols.at(file, flag.side, flag.line - 1);
                let scope = scope.map(|id| change.symbols.partner(id).map_or(id, |it| it.min(id)));
                let first = scope.map(|id| firsts.entry(id).or_insert((flags.len(), 0)));
                match first {
                    Some((index, more)) if *index < flags.len() => *more += 1,
                    _ => flags.push(flag),
                }
            }
        }
    }
    for (index, more) in firsts.into_values().filter(|(_, more)| *more > 0) {
        extend(&mut flags[index], &format!("with {} nearby", counted(more, "more edit")));
    }
}

/// Records of data, and files that all change alike such as translations, share lines without any having moved.
fn is_by_chance(change: &Change, edit: &Pair) -> bool {
    let (from, to) = (&change.files[edit.old.file], &change.files[edit.new.file]);
    let has_moved_out =
        from.new.line_count() < from.old.line_count() && to.new.line_count() > to.old.line_count();
    to.new.language.is_none() && to.old.exists && !has_moved_out
}

/// Hashes of the changed lines on each side, without their indentation.
fn changed_lines(change: &Change) -> FxHashSet<(PlaceSide, u64)> {
    let sides = change.files.iter().flat_map(|file| [(file, Old), (file, New)]);
    let lines = sides.flat_map(|(file, side)| {
        let lines = file.edits.iter().flat_map(move |edit| edit.lines(side).clone());
        lines.map(move |line| (side, hash(file.version(side).line(line).trim_ascii())))
    });
    lines.collect()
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
        // Many types have a short method of the same name.
        let are_rivals =
            before.owner.as_ref().zip(after.owner.as_ref()).is_some_and(|(a, b)| a != b);
        let is_same =
            before.name == after.name && !are_rivals && (after.is_function() || after.is_test());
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

fn describe(change: &Change, edit: &Pair, changed: &FxHashSet<(PlaceSide, u64)>) -> Option<Flag> {
    // Within one edit of the diff, both versions are side by side anyway.
    let edits = |side| change.edits_in(edit.end(side).file, side, &edit.end(side).lines).first();
    if edit.old.file == edit.new.file && edits(Old).is_some() && edits(Old) == edits(New) {
        return None;
    }
    if is_within_one_definition(change, edit) {
        return None;
    }
    let [old, new] = [Old, New].map(|side| telling_lines(change, edit, side, changed));
    let (side, line) =
        new.first().map(|&line| (New, line)).or(old.first().map(|&line| (Old, line)))?;
    let text = |side, lines: &BTreeSet<u32>| -> Vec<u8> {
        let version = change.files[edit.end(side).file].version(side);
        lines.iter().map(|&line| version.line(line).trim_ascii()).collect::<Vec<_>>().join(&b' ')
    };
    let (before, after) = (text(Old, &old), text(New, &new));
    let is_elsewhere = |&line: &u32| {
        let text = change.files[edit.end(side).file].version(side).line(line);
        changed.contains(&(opposite(side), hash(text.trim_ascii())))
    };
    let what = if (old.is_empty() || new.is_empty()) && old.union(&new).all(is_elsewhere) {
        format!("{} changed places", quote([before, after].concat()))
    } else if old.is_empty() {
        format!("{} was added", quote(after))
    } else if new.is_empty() {
        format!("{} was dropped", quote(before))
    } else if before == after && is_reindented(change, edit, &old, &new) {
        "The indentation changed".into()
    } else if is_layout(&before, &after) || !is_related(change, edit, &before, &after) {
        return None;
    } else {
        let [before, after] = differing(&before, &after);
        if old.len() + new.len() > 2 && before.len().max(after.len()) > MAX_PHRASE_BYTES {
            format!("{} became {}", counted(old.len(), "line"), counted(new.len(), "new line"))
        } else {
            format!("{} became {}", quote(before), quote(after))
        }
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

/// Lines that change places in a definition that stays are an ordinary edit of it.
fn is_within_one_definition(change: &Change, edit: &Pair) -> bool {
    let symbols = change.symbols;
    let [from, to] =
        [Old, New].map(|side| symbols.at(edit.end(side).file, side, edit.end(side).lines.start));
    from.and_then(|id| symbols.partner(id)).filter(|&id| Some(id) == to).is_some_and(|id| {
        change.partition.states(id.file, New)[symbols.get(id).line as usize] == LineState::Unchanged
    })
}

/// Where indentation has meaning.
fn is_reindented(change: &Change, edit: &Pair, old: &BTreeSet<u32>, new: &BTreeSet<u32>) -> bool {
    let (from, to) = (&change.files[edit.old.file].old, &change.files[edit.new.file].new);
    let differs =
        |(&old, &new): (&u32, &u32)| indentation(from.line(old)) != indentation(to.line(new));
    to.language.is_none_or(|it| it.name == "python")
        && old.len() == new.len()
        && old.iter().zip(new).any(differs)
}

fn is_layout(old: &[u8], new: &[u8]) -> bool {
    let signs = |text: &[u8]| {
        let mut text = without_spaces(text);
        text.retain(|byte| !b"\"',;".contains(byte));
        text
    };
    words(old).eq(words(new)) && signs(old) == signs(new)
}

/// Different lines in different definitions are no edit: the lines around them are alike by chance.
fn is_related(change: &Change, edit: &Pair, old: &[u8], new: &[u8]) -> bool {
    let symbols = change.symbols;
    let [from, to] =
        [Old, New].map(|side| symbols.at(edit.end(side).file, side, edit.end(side).lines.start));
    let is_same = from.map_or(to.is_none(), |from| to.is_some() && symbols.partner(from) == to);
    let is_heading = to.is_some_and(|id| edit.new.lines.contains(&symbols.get(id).line));
    is_same || !is_heading && WordBag::new(words(old)).similarity(&WordBag::new(words(new))) >= 0.5
}

/// Without comments and imports, and without what only went another way or came between two definitions that moved.
fn telling_lines(
    change: &Change,
    edit: &Pair,
    side: PlaceSide,
    changed: &FxHashSet<(PlaceSide, u64)>,
) -> BTreeSet<u32> {
    let (span, other, symbols) = (edit.end(side), edit.end(opposite(side)), change.symbols);
    let version = change.files[span.file].version(side);
    let is_in = |span: &Span, id: Id| {
        let lines = &symbols.get(id).lines;
        id.file == span.file && span.lines.start <= lines.start && lines.end <= span.lines.end
    };
    let is_telling = |&line: &u32| {
        let (scope, text) = (symbols.at(span.file, side, line), version.line(line));
        if let Some(id) = scope.filter(|&id| symbols.get(id).kind != "module") {
            return !is_in(span, id) || symbols.partner(id).is_some_and(|it| is_in(other, it));
        }
        let end = version.byte_range(&(line..line)).start + text.trim_ascii_end().len();
        let is_import = version.language.is_some() && IMPORT.is_in(text)
            || nodes_at(version, end - 1).iter().any(|it| is_import(version, it));
        let is_elsewhere =
            other.lines.is_empty() && changed.contains(&(opposite(side), hash(text.trim_ascii())));
        !is_import && !is_elsewhere
    };
    span.lines.clone().filter(|&line| is_code(version, line)).filter(is_telling).collect()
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

//! What was replaced between two lines that differ only in names and paths.

use std::ops::Range;

use super::text::{has_word, is_word_byte, words};

/// Longer lines are data or minified code, where a title would not tell the reader enough.
const MAX_LINE_BYTES: usize = 1000;
/// With more, the line was rewritten.
const MAX_REPLACEMENTS: usize = 4;
/// Changing one of these changes what the code decides, however often it is done.
const LOGIC: [&str; 20] = [
    "true",
    "false",
    "none",
    "null",
    "nil",
    "undefined",
    "yes",
    "no",
    "on",
    "off",
    "and",
    "or",
    "not",
    "is",
    "in",
    "if",
    "unless",
    "while",
    "break",
    "continue",
];

/// Whole words, or part of a path such as `a.b` or `../a/b`.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub(super) struct Replacement<'a> {
    pub old: &'a [u8],
    pub new: &'a [u8],
}

/// The line with each name or path reduced to a mark. Only lines of one shape can differ by replacements.
pub(super) fn shape(line: &[u8]) -> Vec<u8> {
    chunks(line).flat_map(|chunk| if has_word(chunk) { b"a" } else { chunk }).copied().collect()
}

/// The replacements that turn one line into the other wherever they apply in it, and that also turn it back.
pub(super) fn between<'a>(old: &'a [u8], new: &'a [u8]) -> Option<Vec<Replacement<'a>>> {
    if old.len().max(new.len()) > MAX_LINE_BYTES || chunks(old).count() != chunks(new).count() {
        return None;
    }
    let mut found = Vec::new();
    for (old, new) in chunks(old).zip(chunks(new)).filter(|(old, new)| old != new) {
        if !has_word(old) || !has_word(new) {
            return None;
        }
        found.extend(within_chunk(old, new));
    }
    found.sort();
    found.dedup();
    let flipped: Vec<_> = found.iter().map(|it| Replacement { old: it.new, new: it.old }).collect();
    let is_plain =
        (1..=MAX_REPLACEMENTS).contains(&found.len()) && found.iter().all(Replacement::is_of_names);
    (is_plain && apply(&found, old) == new && apply(&flipped, new) == old).then_some(found)
}

impl Replacement<'_> {
    fn is_of_names(&self) -> bool {
        [self.old, self.new].iter().all(|text| {
            let is_logic = LOGIC.iter().any(|word| word.as_bytes().eq_ignore_ascii_case(text));
            let is_number = words(text).all(|word| word[0].is_ascii_digit());
            !is_logic && !is_number && !text.starts_with(b"-") && !text.ends_with(b"-")
        })
    }
}

/// Runs of words with what joins them into paths, and the runs between those.
fn chunks(line: &[u8]) -> impl Iterator<Item = &[u8]> {
    let is_in_path = |byte: u8| is_word_byte(byte) || b"./:-@".contains(&byte);
    line.chunk_by(move |&a, &b| is_in_path(a) == is_in_path(b))
}

/// Words, and each other byte alone.
fn tokens(text: &[u8]) -> Vec<&[u8]> {
    text.chunk_by(|&a, &b| is_word_byte(a) && is_word_byte(b)).collect()
}

fn within_chunk<'a>(old_text: &'a [u8], new_text: &'a [u8]) -> Vec<Replacement<'a>> {
    let (old, new) = (tokens(old_text), tokens(new_text));
    let differing = || old.iter().zip(&new).filter(|(old, new)| old != new);
    if old.len() == new.len() && differing().all(|(old, new)| has_word(old) && has_word(new)) {
        return differing().map(|(old, new)| Replacement { old, new }).collect();
    }
    let shortest = old.len().min(new.len());
    let same_end = old.iter().rev().zip(new.iter().rev()).take_while(|(a, b)| a == b).count();
    let mut head = old.iter().zip(&new).take_while(|(a, b)| a == b).count();
    let holds_word = |tokens: &[&[u8]]| tokens.iter().any(|token| has_word(token));
    // The dots and slashes that start a relative path are read as one.
    if !holds_word(&old[..head]) && (old_text.starts_with(b"./") || old_text.starts_with(b"../")) {
        head = 0;
    }
    let mut tail = same_end.min(shortest - head);
    // What is only put in or taken out is named by the word beside it: `billing` to `billing.tax`.
    if [&old, &new].iter().any(|tokens| !holds_word(&tokens[head..tokens.len() - tail])) {
        if let Some(word) = old[..head].iter().rposition(|token| has_word(token)) {
            (head, tail) = (word, same_end.min(shortest - word - 1));
        } else {
            let word = old[old.len() - tail..].iter().position(|token| has_word(token));
            tail = word.map_or(0, |word| tail - word - 1);
        }
    }
    let bytes = |tokens: &[&[u8]]| -> Range<usize> {
        let length = |tokens: &[&[u8]]| tokens.iter().map(|token| token.len()).sum();
        length(&tokens[..head])..length(&tokens[..tokens.len() - tail])
    };
    vec![Replacement { old: &old_text[bytes(&old)], new: &new_text[bytes(&new)] }]
}

fn apply(replacements: &[Replacement], line: &[u8]) -> Vec<u8> {
    let is_inside_word = |at: usize| {
        at > 0 && at < line.len() && is_word_byte(line[at - 1]) && is_word_byte(line[at])
    };
    let mut result = Vec::with_capacity(line.len());
    let mut at = 0;
    while at < line.len() {
        let fits = |it: &&Replacement| {
            line[at..].starts_with(it.old)
                && !is_inside_word(at)
                && !is_inside_word(at + it.old.len())
        };
        let found = replacements.iter().filter(fits).max_by_key(|it| it.old.len());
        result.extend_from_slice(found.map_or(&line[at..=at], |it| it.new));
        at += found.map_or(1, |it| it.old.len());
    }
    result
}

//! Text as words, for comparing code loosely and for quoting it.

use std::hash::{BuildHasher, Hash};

use rustc_hash::FxBuildHasher;

pub(crate) const BOM: &str = "\u{feff}";
/// What fits a flag's one line beside its sentence.
const MAX_QUOTE_CHARS: usize = 60;

/// Bytes outside ASCII count as letters.
pub(crate) fn is_word_byte(byte: u8) -> bool {
    byte.is_ascii_alphanumeric() || byte == b'_' || !byte.is_ascii()
}

pub(crate) fn words(text: &[u8]) -> impl Iterator<Item = &[u8]> {
    text.split(|&byte| !is_word_byte(byte)).filter(|word| !word.is_empty())
}

/// Where `word` stands in `text`, other than as part of a longer word.
pub(crate) fn find_word<'a>(text: &'a [u8], word: &'a str) -> impl Iterator<Item = usize> + 'a {
    let skipped = if text.starts_with(BOM.as_bytes()) { BOM.len() } else { 0 };
    let text = &text[skipped..];
    let joins = move |at: usize| text.get(at).is_some_and(|&byte| is_word_byte(byte));
    memchr::memmem::find_iter(text, word)
        .filter(move |&at| {
            !word.is_empty() && !joins(at.wrapping_sub(1)) && !joins(at + word.len())
        })
        .map(move |at| at + skipped)
}

pub(crate) fn has_word(text: &[u8], word: &str) -> bool {
    find_word(text, word).next().is_some()
}

pub(crate) fn without_spaces(text: &[u8]) -> Vec<u8> {
    text.iter().copied().filter(|byte| !byte.is_ascii_whitespace()).collect()
}

pub(crate) fn indentation(line: &[u8]) -> usize {
    line.iter().take_while(|byte| matches!(byte, b' ' | b'\t')).count()
}

pub(crate) fn hash(value: impl Hash) -> u64 {
    FxBuildHasher.hash_one(value)
}

/// Code on one short line, between backticks.
pub(crate) fn quote(text: impl AsRef<[u8]>) -> String {
    let text = String::from_utf8_lossy(text.as_ref()).replace('`', "'");
    let text = text.split_whitespace().collect::<Vec<_>>().join(" ");
    match text.char_indices().nth(MAX_QUOTE_CHARS) {
        Some((end, _)) => format!("`{}…`", &text[..end]),
        None => format!("`{text}`"),
    }
}

/// The words of a text, in no order.
pub(crate) struct WordBag(Vec<u64>);

impl WordBag {
    pub fn new<'a>(words: impl Iterator<Item = &'a [u8]>) -> Self {
        let mut hashes: Vec<u64> = words.map(hash).collect();
        hashes.sort_unstable();
        Self(hashes)
    }

    pub fn len(&self) -> usize {
        self.0.len()
    }

    /// The share of both texts' words that the other has too, from 0 to 1.
    pub fn similarity(&self, other: &Self) -> f32 {
        let (mut mine, mut theirs, mut shared) = (0, 0, 0);
        while let (Some(one), Some(another)) = (self.0.get(mine), other.0.get(theirs)) {
            shared += usize::from(one == another);
            mine += usize::from(one <= another);
            theirs += usize::from(another <= one);
        }
        2.0 * shared as f32 / (self.len() + other.len()).max(1) as f32
    }
}

/// Pairs each old text with the new one most like it, best pairs first, if they are at least that alike.
pub(crate) fn pair_similar(old: &[WordBag], new: &[WordBag], least: f32) -> Vec<(usize, usize)> {
    // Bounds the work for each text. Code that is rewritten keeps its order, so its match is near.
    const REACH: usize = 100;
    let mut scored = Vec::new();
    for (from, bag) in old.iter().enumerate() {
        let near = (from * new.len() / old.len()).saturating_sub(REACH);
        let candidates = new.iter().enumerate().skip(near).take(2 * REACH);
        let scores = candidates.map(|(to, other)| (bag.similarity(other), from, to));
        scored.extend(scores.filter(|(score, ..)| *score >= least));
    }
    scored.sort_by(|one, other| other.0.total_cmp(&one.0));
    let mut taken = (vec![false; old.len()], vec![false; new.len()]);
    let mut pairs = Vec::new();
    for (_, from, to) in scored {
        if !taken.0[from] && !taken.1[to] {
            (taken.0[from], taken.1[to]) = (true, true);
            pairs.push((from, to));
        }
    }
    pairs
}

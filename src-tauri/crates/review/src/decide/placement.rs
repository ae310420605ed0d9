//! Where a text that comes from elsewhere belongs among the lines that stay in a hunk.
//!
//! A hunk does not say which of its removed lines became which of its added ones, so their words are matched.

use std::collections::BTreeSet;
use std::ops::Range;

use similar::{Algorithm, DiffTag};

use crate::{Edit, Lines};

/// Matching costs up to the square of this.
const MAX_WORDS: usize = 4000;

pub(super) struct Placement<'a> {
    pub own: &'a Lines,
    pub other: &'a Lines,
    /// The hunk, from the own side to the other.
    pub span: &'a Edit,
}

impl Placement<'_> {
    /// For each text, the own line to put it before. They come in order, each with the other side's lines that it
    /// stands for.
    pub fn place<'t>(
        &self,
        texts: &[(&Range<u32>, &'t [u8])],
        leaving: &BTreeSet<u32>,
    ) -> Vec<(u32, &'t [u8])> {
        if texts.is_empty() {
            return Vec::new();
        }
        let arriving: BTreeSet<u32> =
            texts.iter().flat_map(|(lines, _)| (*lines).clone()).collect();
        let own = staying(self.own, &self.span.old, leaving);
        let other = staying(self.other, &self.span.new, &arriving);
        let matches = matching_lines(&own, &other);

        let (mut at, mut passed) = (self.span.old.start, None);
        let place = |&(lines, text): &(&Range<u32>, &'t [u8])| {
            let before = other.partition_point(|&(line, _)| line < lines.start);
            // With nothing between them on the other side, two texts stay together.
            if passed.replace(before) == Some(before) || (before == 0 && !other.is_empty()) {
                return (at, text);
            }
            if before > 0 && before == other.len() {
                at = self.span.old.end;
                return (at, text);
            }
            let matched = &matches[..matches.partition_point(|&(_, line)| line < lines.start)];
            at = matched.last().map_or(at, |&(line, _)| at.max(line + 1));
            let first = text.split(|&byte| byte == b'\n').find(|line| !is_blank(line));
            let depth = first.map_or(usize::MAX, indentation);
            let rest = &own[own.partition_point(|&(line, _)| line < at)..];
            let inside = rest.iter().take_while(|(_, line)| continues_block(line, depth));
            at = inside.last().map_or(at, |&(line, _)| line + 1);
            (at, text)
        };
        texts.iter().map(place).collect()
    }
}

type Numbered<'a> = (u32, &'a [u8]);

/// Without blank lines.
fn staying<'a>(text: &'a Lines, lines: &Range<u32>, gone: &BTreeSet<u32>) -> Vec<Numbered<'a>> {
    let all = lines.clone().zip(text.each(lines));
    all.filter(|(line, text)| !gone.contains(line) && !is_blank(text)).collect()
}

/// An own and an other line for each word that they share, in order.
fn matching_lines(own: &[Numbered], other: &[Numbered]) -> Vec<(u32, u32)> {
    let ((own_lines, own_words), (other_lines, other_words)) = (words(own), words(other));
    if own_words.len().max(other_words.len()) > MAX_WORDS {
        return Vec::new();
    }
    let steps = similar::capture_diff_slices(Algorithm::Myers, &own_words, &other_words);
    let equal = steps.iter().filter(|step| step.tag() == DiffTag::Equal);
    let indexes = equal.flat_map(|step| step.old_range().zip(step.new_range()));
    indexes.map(|(own, other)| (own_lines[own], other_lines[other])).collect()
}

fn words<'a>(lines: &[Numbered<'a>]) -> (Vec<u32>, Vec<&'a [u8]>) {
    let is_gap = |byte: &u8| byte.is_ascii() && !byte.is_ascii_alphanumeric();
    let words = |&(line, text): &Numbered<'a>| text.split(is_gap).map(move |word| (line, word));
    lines.iter().flat_map(words).filter(|(_, word)| !word.is_empty()).unzip()
}

/// Whether a text at this depth, put before the line, would cut a block in two.
fn continues_block(line: &[u8], depth: usize) -> bool {
    let closes = matches!(line.trim_ascii(), [b'}' | b')' | b']', ..] | b"end");
    indentation(line) > depth || (indentation(line) == depth && closes)
}

fn indentation(line: &[u8]) -> usize {
    line.len() - line.trim_ascii_start().len()
}

fn is_blank(line: &[u8]) -> bool {
    line.trim_ascii().is_empty()
}

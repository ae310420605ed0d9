//! Finds where commented text has gone in a later version of its file.

use std::collections::HashSet;
use std::ops::Range;

use belay_review::{Edit, Lines, diff};

/// Lines count from 0.
#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Location {
    At(u32),
    /// The text was changed or removed, about here.
    Gone(u32),
}

/// `part` is the text of a cell or value, which outlives changes to the rest of its line.
pub fn follow(old: &Lines, new: &Lines, range: Range<u32>, part: Option<&str>) -> Location {
    let range = range.start.min(old.all().end)..range.end.min(old.all().end);
    let copies = occurrences(new, old.slice(&range));
    if let ([only], [_]) = (&copies[..], &occurrences(old, old.slice(&range))[..]) {
        return Location::At(*only);
    }
    let edits = diff(old, new);
    let shifted = shift(&edits, range.start).min(new.all().end.saturating_sub(1));
    let touches = |edit: &&Edit| edit.old.start < range.end && range.start < edit.old.end;
    if copies.contains(&shifted) || (!range.is_empty() && !edits.iter().any(|edit| touches(&edit)))
    {
        return Location::At(shifted);
    }
    // A copy that was there all along is other text that happens to read the same.
    let moved = copies.into_iter().filter(|line| edits.iter().any(|edit| edit.new.contains(line)));
    let holds_part = |line: &u32| {
        let text = String::from_utf8_lossy(new.slice(&(*line..line + 1)));
        part.is_some_and(|part| holds(&text, part))
    };
    let kept = edits.iter().filter(touches).flat_map(|edit| edit.new.clone()).filter(holds_part);
    nearest(moved, shifted)
        .or_else(|| nearest(kept, shifted))
        .map_or(Location::Gone(shifted), Location::At)
}

/// The first lines of the runs that read as `wanted`.
pub fn occurrences(text: &Lines, wanted: &[u8]) -> Vec<u32> {
    let end = text.all().end;
    let starts = |line: &u32| !wanted.is_empty() && text.slice(&(*line..end)).starts_with(wanted);
    text.all().filter(starts).collect()
}

pub fn nearest(lines: impl IntoIterator<Item = u32>, to: u32) -> Option<u32> {
    lines.into_iter().min_by_key(|line| line.abs_diff(to))
}

/// Whether `part` is there whole: 12 is not in 120 or in 12.5.
pub fn holds(text: &str, part: &str) -> bool {
    let joins = |next: Option<char>| next.is_some_and(|c| c.is_ascii_alphanumeric() || c == '.');
    let is_whole = |(at, _): (usize, _)| {
        !joins(text[..at].chars().next_back()) && !joins(text[at + part.len()..].chars().next())
    };
    !part.is_empty() && text.match_indices(part).any(is_whole)
}

/// Whether a quote can have come from this source. It may be rendered or decoded, and so lose marks or gain a label.
pub fn resembles(source: &str, quote: &str) -> bool {
    let mut letters = source.bytes();
    let is_within = quote
        .bytes()
        .filter(u8::is_ascii_alphanumeric)
        .all(|wanted| letters.any(|it| it == wanted));
    let words = |text| {
        str::split(text, |c: char| !c.is_ascii_alphanumeric()).filter(|word| !word.is_empty())
    };
    let known: HashSet<_> = words(source).collect();
    let (found, missing): (Vec<_>, Vec<_>) = words(quote).partition(|word| known.contains(word));
    // Three words in four is enough: rendering adds only a few, such as a label.
    is_within || found.len() >= 3 * missing.len()
}

/// A line that was replaced goes to the same offset in what replaced it.
fn shift(edits: &[Edit], line: u32) -> u32 {
    match edits.iter().rfind(|edit| edit.old.start <= line) {
        None => line,
        Some(edit) if line >= edit.old.end => edit.new.end + (line - edit.old.end),
        Some(edit) => {
            edit.new.start + (line - edit.old.start).min((edit.new.len() as u32).saturating_sub(1))
        }
    }
}

#[cfg(test)]
mod tests {
    use super::Location::*;
    use super::*;

    fn after(old: &str, new: &str, range: Range<u32>, part: Option<&str>) -> Location {
        let text = |text: &str| Lines::with_plain_endings(text.replace(' ', "\n").as_bytes());
        follow(&text(old), &text(new), range, part)
    }

    #[test]
    fn text_is_found_after_insertions_moves_and_new_line_endings() {
        assert_eq!(after("a b c", "x y a b c", 1..3, None), At(3));
        assert_eq!(after("a b c d", "b c d a", 0..1, None), At(3));
        assert_eq!(after("a b c", "a\r b\r c\r ", 2..3, None), At(2));
    }

    #[test]
    fn a_line_that_reads_the_same_is_not_taken_for_it() {
        assert_eq!(after("a } b } c", "x x a } b } c", 3..4, None), At(5));
        assert_eq!(after("a } b } c", "a } b c", 3..4, None), Gone(3));
    }

    #[test]
    fn changed_text_is_gone_where_it_used_to_be() {
        assert_eq!(after("a b c", "x a B c", 1..2, None), Gone(2));
        assert_eq!(after("a b c", "", 1..2, None), Gone(0));
        assert_eq!(after("a", "a b", 7..u32::MAX, None), Gone(1));
    }

    #[test]
    fn a_rendered_quote_resembles_its_source_and_other_text_does_not() {
        assert!(resembles("A **b**old [link](there)", "A bold link"));
        assert!(resembles("> [!NOTE]\n> Mind the gap", "Note\nMind the gap"));
        assert!(!resembles("line 9", "line 10"));
    }

    #[test]
    fn a_cell_outlives_a_change_to_its_neighbour_but_not_to_itself() {
        assert_eq!(after("id,n,m A,12,3", "x id,n,m A,12,4", 1..2, Some("12")), At(2));
        assert_eq!(after("id,n,m A,12,3", "id,n,m A,12.5,3", 1..2, Some("12")), Gone(1));
    }
}

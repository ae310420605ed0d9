//! As much of a long line or cell as is worth drawing.

use regex::Regex;

const MAX_CHARACTERS: usize = 2_000;
/// Shown before a match that lies past the start.
const LEAD_BYTES: usize = 40;

pub enum Clipped {
    No,
    AtEnd,
    /// The start has gone, so offsets into the text no longer hold.
    AtStart,
}

/// Keeps the start, or else the stretch with the first match.
pub fn clip(text: &mut String, pattern: Option<&Regex>) -> Clipped {
    let end_from = |start: usize| {
        text[start..].char_indices().nth(MAX_CHARACTERS).map(|(length, _)| start + length)
    };
    let Some(end) = end_from(0) else { return Clipped::No };
    let Some(far) = pattern.and_then(|it| it.find(text)).filter(|found| found.end() > end) else {
        text.replace_range(end.., "…");
        return Clipped::AtEnd;
    };
    let start = text.floor_char_boundary(far.start().saturating_sub(LEAD_BYTES));
    if let Some(end) = end_from(start) {
        text.replace_range(end.., "…");
    }
    text.replace_range(..start, "…");
    Clipped::AtStart
}

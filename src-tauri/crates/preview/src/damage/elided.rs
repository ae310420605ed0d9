//! Code that gave way to a comment such as "... rest of the file unchanged".

use std::collections::HashSet;

use similar::{Algorithm, DiffTag};

use super::counted;

const OPENERS: &[&str] =
    &["//", "#", "/*", "{/*", "<!--", "--", ";", "%", "(*", "\"\"\"", "'", "[", "(", "{#"];
/// A placeholder is short. Longer comments explain something.
const MAX_WORDS: usize = 12;
/// Stray matches, such as a closing brace, split what was removed into runs this close together.
const REACH: usize = 3;

/// With an ellipsis, any of these makes a placeholder.
const HINTS: &[&str] = &[
    "rest",
    "existing",
    "remaining",
    "other",
    "previous",
    "same",
    "unchanged",
    "omitted",
    "more",
    "code",
    "original",
    "keep",
    "implementation",
    "etc",
    "snip",
    "continues",
    "truncated",
    "so on",
    "above",
    "before",
];
/// These need none.
const PHRASES: &[&str] = &[
    "for brevity",
    "remains the same",
    "remain the same",
    "stays the same",
    "stay the same",
    "same as before",
    "same as above",
    "existing code",
    "original code",
    "previous code",
    "code here",
    "code goes here",
    "implementation here",
    "implementation goes here",
    "logic here",
    "no changes",
];
const FIRST_WORDS: &[&str] =
    &["rest of", "the rest of", "keep existing", "keep the existing", "keep the rest"];
const LAST_WORDS: &[&str] = &["unchanged", "omitted", "as before", "elided", "snip"];

pub(super) fn damage(old: &str, new: &str) -> Option<String> {
    let suspects: Vec<_> =
        new.lines().map(str::trim).enumerate().filter(|(_, line)| is_placeholder(line)).collect();
    if suspects.is_empty() {
        return None;
    }
    let (old, new): (Vec<_>, Vec<_>) =
        (old.lines().map(str::trim).collect(), new.lines().map(str::trim).collect());
    let known: HashSet<_> = old.iter().collect();
    let mut suspects = suspects.into_iter().filter(|(_, line)| !known.contains(line)).peekable();
    suspects.peek()?;

    let mut changes = similar::capture_diff_slices(Algorithm::Myers, &old, &new);
    changes.retain(|change| change.tag() != DiffTag::Equal);
    let filled = |lines: &[&str]| lines.iter().filter(|line| !line.is_empty()).count();
    let sizes: Vec<_> = changes
        .iter()
        .map(|it| (filled(&old[it.old_range()]), filled(&new[it.new_range()])))
        .collect();
    suspects.find_map(|(at, line)| {
        let first = changes.partition_point(|change| change.new_range().end + REACH < at);
        let last = changes.partition_point(|change| change.new_range().start <= at + REACH);
        let (removed, added) =
            sizes[first..last].iter().fold((0, 0), |sum, size| (sum.0 + size.0, sum.1 + size.1));
        // A bare ellipsis is also how Python writes an empty body, so more than a short body must have gone.
        let margin = if line == "..." { 4 } else { 0 };
        (removed > added + margin).then(|| {
            let quoted: String = line.chars().take(80).collect();
            format!("Line {} reads “{quoted}”, where {} went.", at + 1, counted(removed, "line"))
        })
    })
}

fn is_placeholder(line: &str) -> bool {
    let is_ellipsis = |text: &str| text.starts_with("...") || text.starts_with('…');
    let is_remark = OPENERS.iter().any(|opener| line.starts_with(opener))
        // With no space, it is JavaScript's spread.
        || (is_ellipsis(line) && !line.trim_start_matches(['.', '…']).starts_with(|next: char| next != ' '));
    if !is_remark || line.len() > 200 {
        return false;
    }
    let lower = line.to_lowercase();
    let words: Vec<_> =
        lower.split(|c: char| !c.is_alphanumeric()).filter(|word| !word.is_empty()).collect();
    let said = format!(" {} ", words.join(" "));
    let has = |phrase: &&str| said.contains(&format!(" {phrase} "));
    let has_ellipsis = line.contains("...") || line.contains('…');
    words.len() <= MAX_WORDS
        && ((has_ellipsis && (words.is_empty() || HINTS.iter().any(has)))
            || PHRASES.iter().any(has)
            || FIRST_WORDS.iter().any(|first| said[1..].starts_with(first))
            || LAST_WORDS.iter().any(|last| said.trim_end().ends_with(last)))
}

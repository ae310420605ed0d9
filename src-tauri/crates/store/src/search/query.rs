//! Plain text to look for, blind to case, to how accents are composed and to the kind and amount of white space.

use unicode_normalization::UnicodeNormalization;

/// Characters of an excerpt on each side of the match.
const BEFORE: usize = 60;
const AFTER: usize = 120;

pub struct Query {
    pub(super) folded: String,
}

/// A match and its surroundings, on one line.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Excerpt {
    pub before: String,
    pub matched: String,
    pub after: String,
}

impl Query {
    /// Nothing for a blank one.
    pub fn new(text: &str) -> Option<Self> {
        Some(Self { folded: fold(text) }).filter(|query| !query.folded.is_empty())
    }

    pub fn find_in(&self, text: &str) -> Option<Excerpt> {
        let line = one_line(text);
        let start = fold_line(&line).find(&self.folded)?;
        let end = start + self.folded.len();
        // Folding can change a character's length, so the match is placed by counting again.
        let (mut from, mut to, mut folded) = (0, line.len(), 0);
        for (at, character) in line.char_indices() {
            if folded >= end {
                to = at;
                break;
            }
            if folded <= start {
                from = at;
            }
            folded += fold_character(character).map(char::len_utf8).sum::<usize>();
        }
        let (before, after) = (&line[..from], &line[to..]);
        Some(Excerpt {
            before: match before.char_indices().nth_back(BEFORE) {
                Some((cut, _)) => format!("…{}", &before[cut..]),
                None => before.into(),
            },
            matched: line[from..to].into(),
            after: match after.char_indices().nth(AFTER) {
                Some((cut, _)) => format!("{}…", &after[..cut]),
                None => after.into(),
            },
        })
    }
}

pub fn fold(text: &str) -> String {
    fold_line(&one_line(text))
}

fn one_line(text: &str) -> String {
    let line = text.split_whitespace().collect::<Vec<_>>().join(" ");
    if line.is_ascii() { line } else { line.nfc().collect() }
}

fn fold_line(line: &str) -> String {
    if line.is_ascii() {
        return line.to_ascii_lowercase();
    }
    line.chars().flat_map(fold_character).collect()
}

/// By way of the capitals, so that ß meets ss and ς meets σ. Turkish İ would come out as an i and a dot.
fn fold_character(character: char) -> impl Iterator<Item = char> {
    let character = if character == 'İ' { 'i' } else { character };
    character.to_lowercase().flat_map(char::to_uppercase).flat_map(char::to_lowercase)
}

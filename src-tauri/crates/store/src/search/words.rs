//! What the index holds of a text. Changing this needs a migration.
//!
//! Scripts such as Chinese have no spaces to split at, so the words are runs of characters. A text is cut into runs of
//! three from each of its first three characters in turn: `abcdefg` gives `abc def`, `bcd efg` and `cde`. Wherever a
//! query stands, its own runs are then neighbours in one of the cuts, and there are few of them to look up. For the
//! shortest queries, each run of one and two follows, once.

use std::collections::BTreeSet;

const RUN: usize = 3;
/// Of a longer query only this many characters are looked up.
const LOOKED_UP: usize = 300;

pub fn of_text(folded: &str) -> String {
    let letters: Vec<_> = folded.chars().map(letter).collect();
    let cuts = (0..RUN).flat_map(|start| letters.windows(RUN).skip(start).step_by(RUN));
    let short: BTreeSet<_> = (1..RUN).flat_map(|length| letters.windows(length)).collect();
    spaced(cuts.chain(short))
}

/// In FTS5's syntax, of which no character of the query can be a part. It can match too much, so hits are checked.
pub fn of_query(folded: &str) -> String {
    let letters: Vec<_> = folded.chars().take(LOOKED_UP).map(letter).collect();
    let run = letters.len().clamp(1, RUN);
    let rest = letters.rchunks(run).take(usize::from(letters.len() % run > 0));
    let phrases = [spaced(letters.chunks_exact(run)), spaced(rest)];
    phrases.iter().filter(|it| !it.is_empty()).map(|phrase| format!("\"{phrase}\" ")).collect()
}

/// The tokenizer splits at ASCII that is no letter or digit, and takes any other character for a letter.
fn letter(character: char) -> char {
    if character.is_ascii() && !character.is_ascii_alphanumeric() {
        char::from(character as u8 + 0x80)
    } else {
        character
    }
}

fn spaced<'a>(runs: impl Iterator<Item = &'a [char]>) -> String {
    runs.flat_map(|run| run.iter().chain(&[' '])).collect()
}

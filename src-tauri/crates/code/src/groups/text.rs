//! What can be said of a line without knowing its language.

pub(super) use crate::words::{is_word_byte, words};

pub(super) fn has_word(text: &[u8]) -> bool {
    text.iter().any(|&byte| is_word_byte(byte))
}

pub(super) fn is_blank(text: &[u8]) -> bool {
    text.iter().all(u8::is_ascii_whitespace)
}

/// The indentation, and the rest without its LF. A CR stays, so that a changed line ending is a difference.
pub(super) fn split_indentation(line: &[u8]) -> (&[u8], &[u8]) {
    let line = line.strip_suffix(b"\n").unwrap_or(line);
    line.split_at(crate::words::indentation(line))
}

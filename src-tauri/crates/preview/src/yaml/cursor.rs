//! Finds what the parser passes over in silence: dashes, colons, commas, tags and anchors.

use std::ops::Range;

use crate::reading::first_line;

/// The first offset from `at`, which is between two tokens, that is neither white space nor in a comment.
pub fn skip_blanks(text: &str, mut at: usize) -> usize {
    loop {
        match &text.as_bytes()[at..] {
            [b' ' | b'\t' | b'\n' | b'\r', ..] => at += 1,
            [0xEF, 0xBB, 0xBF, ..] => at += 3,
            [b'#', ..] => at += first_line(&text[at..]).0.len(),
            _ => return at,
        }
    }
}

pub struct Cursor<'a> {
    pub text: &'a str,
    /// The end of the last token.
    pub at: usize,
}

impl<'a> Cursor<'a> {
    /// Where the next token starts.
    pub fn ahead(&self) -> usize {
        skip_blanks(self.text, self.at)
    }

    /// Passes this indicator if it is next, and is not part of the content that starts at `content`.
    pub fn pass(&mut self, indicator: char, content: usize) {
        let ahead = self.ahead();
        if ahead < content && self.text[ahead..].starts_with(indicator) {
            self.at = ahead + 1;
        }
    }

    /// Passes a tag or an anchor.
    pub fn property(&mut self) -> &'a str {
        let start = self.ahead();
        let rest = &self.text[start..];
        let length = match rest.starts_with("!<") {
            true => rest.find('>').map(|end| end + 1),
            false => rest.find([' ', '\t', '\n', '\r', ',', '[', ']', '{', '}']),
        };
        self.at = start + length.unwrap_or(rest.len());
        &self.text[start..self.at]
    }

    /// Passes a `|` or `>` scalar, whose `content` runs on to whatever follows it. Its last line break is left.
    pub fn block_scalar(&mut self, content: Range<usize>) {
        let header = self.ahead();
        let indicators = self.text[header..].split([' ', '\t', '\n', '\r']).next().unwrap_or("");
        let body_start = header + first_line(&self.text[header..]).0.len();
        let body = &self.text[body_start..content.end.max(body_start)];
        let last = body.trim_end_matches([' ', '\n', '\r']).len();
        let length = if indicators.contains('+') && body[last..].contains('\n') {
            let kept = &body[..body.rfind('\n').unwrap_or(0)];
            kept.strip_suffix('\r').unwrap_or(kept).len()
        } else {
            last + first_line(&body[last..]).0.len()
        };
        self.at = body_start + length;
    }
}

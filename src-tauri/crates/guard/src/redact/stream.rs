//! Redacts bytes that arrive in pieces, as if they had come at once.

use memchr::memrchr;

use super::{Redactor, replace};

/// How much is held back for a secret that may go on. The longest private keys take a fifth of it.
const MAX_BUFFERED: usize = 64 << 10;
/// A longer line is passed on in parts.
const MAX_LINE: usize = 1 << 20;

pub struct StreamRedactor {
    redactor: Redactor,
    buffered: Vec<u8>,
}

impl Redactor {
    /// For bytes that arrive in pieces.
    pub fn stream(&self) -> StreamRedactor {
        StreamRedactor { redactor: self.clone(), buffered: Vec::new() }
    }
}

impl StreamRedactor {
    /// Gives the whole lines that no later byte can change.
    pub fn push(&mut self, bytes: &[u8]) -> Vec<u8> {
        let lines_end = memrchr(b'\n', bytes).map(|at| self.buffered.len() + at + 1);
        self.buffered.extend_from_slice(bytes);
        let is_overlong = self.buffered.len() - lines_end.unwrap_or(0) > MAX_LINE;
        let Some(end) = is_overlong.then_some(self.buffered.len()).or(lines_end) else {
            return Vec::new();
        };
        let (text, earliest) = (&self.buffered[..end], end.saturating_sub(MAX_BUFFERED));
        let mut search = self.redactor.search(text, true);

        let line_start = |at| memrchr(b'\n', &text[..at]).map_or(0, |feed| feed + 1);
        let buffered_from = |at| if line_start(at) >= earliest { line_start(at) } else { at };
        let unfinished = search.unfinished.filter(|&at| at >= earliest);
        let mut cut = if is_overlong { earliest } else { unfinished.map_or(end, buffered_from) };
        // No secret is parted from its name or from its own rest.
        let mut spans: Vec<_> = search.found.iter().map(|it| (it.from, it.secret.end)).collect();
        spans.sort_unstable();
        let back = spans.iter().rev().fold(cut, |cut, &(from, to)| {
            if from < cut && cut < to { buffered_from(from) } else { cut }
        });
        let forward = spans
            .iter()
            .fold(cut, |cut, &(from, to)| if from < cut && cut < to { to } else { cut });
        cut = if cut - back <= MAX_BUFFERED { back } else { forward };

        search.found.retain(|it| it.secret.end <= cut);
        let redacted = replace(&text[..cut], &search.found);
        self.buffered.drain(..cut);
        redacted
    }

    pub fn finish(&mut self) -> Vec<u8> {
        let text = std::mem::take(&mut self.buffered);
        replace(&text, &self.redactor.search(&text, false).found)
    }
}

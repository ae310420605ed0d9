//! Turns a stream of untrusted bytes into lines that are redacted, and cannot drive a terminal.

use belay_guard::{Redactor, StreamRedactor};
use belay_runner::execution::plain;

use crate::output::safe_lines;

/// Nobody reads more than this of one command as it scrolls by, and a log should not fill a disk.
const MAX_BYTES: usize = 256 << 10;

pub struct Lines {
    unfinished: Vec<u8>,
    redactor: StreamRedactor,
    room: usize,
}

impl Lines {
    pub fn new(redactor: &Redactor) -> Self {
        Self { unfinished: Vec::new(), redactor: redactor.stream(), room: MAX_BYTES }
    }

    pub fn is_full(&self) -> bool {
        self.room == 0
    }

    /// Returns the lines that are now whole.
    pub fn push(&mut self, bytes: &[u8]) -> String {
        let bytes = &bytes[..bytes.len().min(self.room)];
        self.room -= bytes.len();
        let Some(end) = bytes.iter().rposition(|&byte| byte == b'\n') else {
            self.unfinished.extend(bytes);
            return String::new();
        };
        let mut whole = std::mem::replace(&mut self.unfinished, bytes[end + 1..].into());
        whole.extend(&bytes[..=end]);
        // Colours go first, since one in the middle of a secret would hide it.
        shown(&self.redactor.push(plain(&whole).as_bytes()))
    }

    pub fn finish(mut self) -> String {
        // A line that the limit cut could end in half a secret.
        let last = if self.is_full() { String::new() } else { plain(&self.unfinished) };
        let mut rest = self.redactor.push(last.as_bytes());
        rest.extend(self.redactor.finish());
        shown(&rest)
    }
}

fn shown(bytes: &[u8]) -> String {
    safe_lines(&String::from_utf8_lossy(bytes))
}

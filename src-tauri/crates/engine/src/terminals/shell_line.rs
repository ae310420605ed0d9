//! Follows the keys that go to a shell, to know when it was last used and whether its line holds anything.

use std::time::Instant;

use belay_terminal::{Input, Keys, Terminal};
use parking_lot::Mutex;

/// Up, Ctrl+P, Ctrl+R, Ctrl+Y and Alt+. fill the line with text that the keys do not spell.
const RECALLS: [&[u8]; 6] = [b"\x1b[A", b"\x1bOA", b"\x10", b"\x12", b"\x19", b"\x1b."];
/// Ctrl+C and Ctrl+U.
const ERASERS: [u8; 2] = [0x03, 0x15];

pub struct ShellLine(Mutex<Typing>);

struct Typing {
    keys: Keys,
    has_recalled: bool,
    used_at: Instant,
}

impl Default for ShellLine {
    fn default() -> Self {
        let typing = Typing { keys: Keys::default(), has_recalled: false, used_at: Instant::now() };
        Self(Mutex::new(typing))
    }
}

impl ShellLine {
    /// Before the bytes are passed on.
    pub fn note(&self, bytes: &[u8], shell: &Terminal) {
        let typing = &mut *self.0.lock();
        for input in typing.keys.feed(bytes) {
            match input {
                Input::Report(_) => continue,
                Input::Submit { .. } => typing.has_recalled = false,
                Input::Typed(keys) => {
                    let since = keys.rsplit(|key| ERASERS.contains(key)).next().unwrap_or_default();
                    let is_there = |key: &&[u8]| since.windows(key.len()).any(|it| it == *key);
                    typing.has_recalled &= since.len() == keys.len();
                    typing.has_recalled |= RECALLS.iter().any(is_there);
                }
            }
            typing.used_at = Instant::now();
        }
        // To a shell a newline is an Enter too. A pager's `q` never reaches the shell's line at all.
        if bytes.ends_with(b"\n") || shell.job_reads_keys() || shell.reads_secret() {
            typing.keys.forget_draft();
            typing.has_recalled = false;
        }
    }

    pub fn used_at(&self) -> Instant {
        self.0.lock().used_at
    }

    /// As much of a half-typed line as is known, which may be none of it.
    pub fn line(&self) -> Option<String> {
        let typing = self.0.lock();
        (typing.keys.has_draft() || typing.has_recalled).then(|| typing.keys.draft())
    }
}

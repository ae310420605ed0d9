//! The warning for a change that adds a secret.

use belay_guard::Guard;
use belay_protocol::review::{Warning, WarningCode};
use belay_protocol::words::line_at;
use belay_review::MAX_TEXT_BYTES;

/// The message never holds the secret.
pub fn added(guard: &Guard, [old, new]: [&[u8]; 2]) -> Option<Warning> {
    if old.len().max(new.len()) as u64 > MAX_TEXT_BYTES || new.contains(&0) {
        return None;
    }
    let added = guard.added_secrets([old, new], guard.likely_secrets(new));
    let (first, last) = (added.first()?.start, added.last()?.start);
    let line = line_at(new, first);
    let others = if new[first..last].contains(&b'\n') { ", and so do later ones" } else { "" };
    let message = format!(
        "Line {line} adds what looks like a key, token or password{others}. Keep it out of what you commit or share."
    );
    Some(Warning { code: WarningCode::Secret, message })
}

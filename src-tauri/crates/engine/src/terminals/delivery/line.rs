//! A terminal that hands its program a line at a time drops the end of a long one, and says nothing.

use std::time::{Duration, Instant};

use belay_protocol::words::counted;

use crate::failure::Result;
use crate::messages::outbox::{Recipient, too_long};
use crate::terminals::OpenTerminal;

/// The kernel has no event for a change of a terminal's modes, or for a program that begins to read.
pub const POLL_INTERVAL: Duration = Duration::from_millis(50);
/// The kernel's line buffer, less the line end.
const LONGEST_BYTES: usize = if cfg!(target_os = "linux") { 4094 } else { 1022 };
/// How long a program that has shown nothing may take to start its line editor.
const START_TIMEOUT: Duration = Duration::from_secs(10);
/// The same for a shell that is between a command and its prompt.
const TIMEOUT: Duration = Duration::from_secs(1);

/// How many more bytes the present line takes.
fn room(terminal: &OpenTerminal) -> usize {
    match terminal.pty.reads_keys() {
        true => usize::MAX,
        false => LONGEST_BYTES.saturating_sub(terminal.draft_bytes()),
    }
}

/// Whether the lines would arrive whole now. They are refused once the program has had time to begin reading keys.
pub fn fits<'a>(
    terminal: &OpenTerminal,
    lines: impl Iterator<Item = &'a str>,
    since: Instant,
) -> Result<bool> {
    let (longest, room) = (lines.map(str::len).max().unwrap_or(0), room(terminal));
    let timeout = || if terminal.is_blank() { START_TIMEOUT } else { TIMEOUT };
    if longest <= room || (since.elapsed() <= timeout() && terminal.is_live()) {
        return Ok(longest <= room);
    }
    let message = format!(
        "The message was not sent. This program's terminal would cut it after {}, and it has a line of {}.",
        counted(room, "byte"),
        counted(longest, "byte"),
    );
    Err(too_long(&message))
}

/// For a client's own thread.
pub fn wait_until_fits(terminal: &OpenTerminal, keys: &str) -> Result<()> {
    let since = Instant::now();
    while !fits(terminal, keys.lines(), since)? {
        std::thread::sleep(POLL_INTERVAL);
    }
    Ok(())
}

pub fn recipient(terminal: &OpenTerminal) -> Recipient {
    Recipient {
        session: terminal.session,
        terminal: terminal.id,
        profile: terminal.profile.clone(),
        command: terminal.pty.foreground_command().unwrap_or_default(),
        line_room: room(terminal),
        is_bracketed: terminal.pty.bracketed_paste(),
        reads_secret: terminal.pty.reads_secret(),
    }
}

//! A terminal that hands its program a line at a time drops the end of a long one, and says nothing.

use std::time::{Duration, Instant};

use belay_protocol::ErrorCode;
use belay_protocol::words::counted;

use crate::fault::{Result, fault};
use crate::messages::outbox::Recipient;
use crate::terminals::tab::Tab;

const LONGEST_BYTES: usize = if cfg!(target_os = "linux") { 4094 } else { 1022 };
/// How long a program that has shown nothing may take to start its line editor.
const START_PATIENCE: Duration = Duration::from_secs(10);
/// The same for a shell that is between a command and its prompt.
const PATIENCE: Duration = Duration::from_secs(1);

/// How many more bytes the present line takes.
pub fn room(tab: &Tab) -> usize {
    match tab.terminal.reads_keys() {
        true => usize::MAX,
        false => LONGEST_BYTES.saturating_sub(tab.draft_bytes()),
    }
}

/// Refuses keys that would not arrive whole, unless the program soon begins to take them as they come.
pub fn check(tab: &Tab, keys: &str) -> Result<()> {
    let (longest, began) = (keys.lines().map(str::len).max().unwrap_or(0), Instant::now());
    while longest > room(tab) {
        let is_starting = tab.terminal.sight().screen.trim().is_empty();
        if began.elapsed() > if is_starting { START_PATIENCE } else { PATIENCE } || !tab.is_live() {
            let message = format!(
                "The message was not sent. This program's terminal would cut it after {}, and it has a line of {}.",
                counted(room(tab), "byte"),
                counted(longest, "byte"),
            );
            let hint = "Save it as a file in the folder, and name that file instead.";
            return Err(fault(ErrorCode::TooLarge, message, hint));
        }
        std::thread::sleep(Duration::from_millis(20));
    }
    Ok(())
}

pub fn recipient(tab: &Tab) -> Recipient {
    Recipient {
        session: tab.session,
        terminal: tab.id,
        profile: tab.profile.clone(),
        command: tab.terminal.foreground_command().unwrap_or_default(),
        line_room: room(tab),
        is_bracketed: tab.terminal.bracketed_paste(),
        reads_secret: tab.terminal.reads_secret(),
    }
}

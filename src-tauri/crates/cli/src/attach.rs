//! `belay attach`: lends this terminal, or a pair of pipes, to one that the engine keeps.

use std::io::{self, BufRead, IsTerminal, Read, Write};
use std::net::Shutdown;
use std::os::unix::net::UnixStream;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::thread;

use belay_ids::TerminalId;
use belay_protocol::terminals::{Activity, Attach, ResizeTerminal, Size, Terminal};
use belay_protocol::{Client, Connection, Error, ErrorCode, Result};
use rustix::event::{PollFd, PollFlags, Timespec, poll};
use rustix::termios::{self, OptionalActions, Termios};
use signal_hook::consts::{SIGHUP, SIGINT, SIGQUIT, SIGTERM, SIGWINCH};
use signal_hook::iterator::Signals;

use crate::engine::connect;
use crate::output::{Output, failed, note, print, safe};
use crate::selection::all_terminals;

/// Ctrl+\, as a plain terminal sends it and as kitty's and xterm's keyboard modes do, with Num Lock or without.
const DETACH_KEYS: [&[u8]; 4] = [b"\x1c", b"\x1b[92;5u", b"\x1b[92;133u", b"\x1b[27;5;92~"];

/// Time to read which key detaches, before the program's screen covers it. Typing cuts it short.
const NOTICE_TIME: Timespec = Timespec { tv_sec: 1, tv_nsec: 0 };

/// Undoes what a program may have turned on. Saving the cursor first keeps it in place through the resets that move it.
const RESET: &str = concat!(
    "\x1b[?2026l\x1b[<99u\x1b7\x1b[?1049l\x1b[<99u\x1b7\x1b[?6l\x1b[r\x1b8",
    "\x1b[?1;1000;1002;1003;1004;1005;1006;1015;1016;2004;2031l\x1b[?7;25h\x1b[4;20l\x1b>\x1b[>4m",
    "\x1b[m\x1b(B\x0f\x1b[0 q\x1b]8;;\x1b\\\x1b[23t\r\n\x1b[J",
);

pub fn own_size() -> Option<Size> {
    let size = termios::tcgetwinsize(io::stdout()).ok()?;
    (size.ws_col > 0 && size.ws_row > 0).then_some(Size { cols: size.ws_col, rows: size.ws_row })
}

pub fn attach(out: Output, (mut control, terminal): (Client, Terminal)) -> Result<()> {
    if out.json {
        let message = "`belay attach` prints a terminal's own bytes, which are not JSON.";
        return Err(Error::invalid(message, "Use `belay read --json`."));
    }
    let Terminal { id, title, activity, .. } = terminal;
    let title = safe(&title);
    let cannot =
        |cause| failed("use this terminal", cause, "`belay read` and `belay send` need none.");
    let mut signals = Signals::new([SIGWINCH, SIGHUP, SIGINT, SIGQUIT, SIGTERM]).map_err(cannot)?;
    let raw_mode = RawMode::begin(&title, activity != Activity::Exited).map_err(cannot)?;

    let mut resizer = connect()?;
    let mut fit = move || {
        let request = own_size().map(|size| ResizeTerminal { terminal: id, size });
        let _ = request.map(|request| resizer.call(&request));
    };
    fit();
    let (_, Connection { mut reader, writer, .. }) =
        connect()?.attach(&Attach { terminal: id, history: None })?;
    let link = Arc::new(Link { socket: writer, left: AtomicBool::new(false) });

    let (typing, signalled) = (link.clone(), link.clone());
    thread::spawn(move || forward_input(&typing));
    thread::spawn(move || {
        for signal in &mut signals {
            if signal == SIGWINCH { fit() } else { signalled.leave() }
        }
    });
    let mut stdout = io::stdout().lock();
    while let Ok(bytes @ [_, ..]) = reader.fill_buf() {
        if stdout.write_all(bytes).and_then(|()| stdout.flush()).is_err() {
            link.leave();
            break;
        }
        let count = bytes.len();
        reader.consume(count);
    }
    drop(raw_mode);

    if link.left.load(Ordering::SeqCst) {
        note(format_args!("Detached from {title}. `belay attach -t {id}` joins it again."));
        return Ok(());
    }
    report_end(&mut control, id, &title)
}

fn report_end(control: &mut Client, id: TerminalId, title: &str) -> Result<()> {
    // The output ends a moment before the exit is recorded. Five seconds is ample.
    for _ in 0..100 {
        match all_terminals(control)?.find(|it| it.id == id) {
            Some(Terminal { exit: Some(status), .. }) => {
                note(format_args!("{title} exited with status {status}."));
            }
            Some(Terminal { activity: Activity::Exited, .. }) | None => {
                note(format_args!("{title} has ended."));
            }
            Some(_) => {
                thread::sleep(std::time::Duration::from_millis(50));
                continue;
            }
        }
        return Ok(());
    }
    let message = format!("Nothing took the output of {title} for too long, so it went on alone.");
    Err(Error::new(
        ErrorCode::Disconnected,
        message,
        format!("Join it again with `belay attach -t {id}`."),
    ))
}

struct Link {
    socket: UnixStream,
    /// Whether it was this side that ended it.
    left: AtomicBool,
}

impl Link {
    fn leave(&self) {
        self.left.store(true, Ordering::SeqCst);
        let _ = self.socket.shutdown(Shutdown::Both);
    }
}

/// Piped input is typed, with Enter for each line end. Once it runs out, the output still goes on.
fn forward_input(link: &Link) {
    let is_keyboard = io::stdin().is_terminal();
    let mut buffer = vec![0; 16 << 10];
    while let Ok(count @ 1..) = io::stdin().read(&mut buffer) {
        let input = &mut buffer[..count];
        if !is_keyboard {
            input.iter_mut().filter(|byte| **byte == b'\n').for_each(|byte| *byte = b'\r');
        }
        let is_detach = |&at: &usize| DETACH_KEYS.iter().any(|key| input[at..].starts_with(key));
        let detach = (0..count).find(is_detach).filter(|_| is_keyboard);
        if (&link.socket).write_all(&input[..detach.unwrap_or(count)]).is_err() {
            return;
        }
        if detach.is_some() {
            return link.leave();
        }
    }
}

/// The user's terminal, which is put back as it was when this is dropped.
struct RawMode {
    modes: Option<Termios>,
}

impl RawMode {
    fn begin(title: &str, is_live: bool) -> io::Result<Self> {
        let raw_mode = Self { modes: termios::tcgetattr(io::stdin()).ok() };
        if let Some(mut raw) = raw_mode.modes.clone() {
            raw.make_raw();
            termios::tcsetattr(io::stdin(), OptionalActions::Drain, &raw)?;
            if is_live {
                note(format_args!("Joining {title}. Press Ctrl+\\ to leave it running.\r"));
                let _ = poll(&mut [PollFd::new(&io::stdin(), PollFlags::IN)], Some(&NOTICE_TIME));
            }
        }
        if io::stdout().is_terminal() {
            // The replay needs an empty screen. Scrolling gives one without erasing what the user had.
            let rows = own_size().map_or(24, |size| size.rows);
            let _ = print("\n".repeat(usize::from(rows) - 1) + "\x1b[H\x1b[J\x1b[22t");
        }
        Ok(raw_mode)
    }
}

impl Drop for RawMode {
    fn drop(&mut self) {
        if io::stdout().is_terminal() {
            let _ = print(RESET);
        }
        if let Some(modes) = &self.modes {
            // Unread mouse and focus reports would land at the shell's prompt.
            let _ = termios::tcsetattr(io::stdin(), OptionalActions::Flush, modes);
        }
    }
}

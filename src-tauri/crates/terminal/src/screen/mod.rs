//! The headless screen: alacritty's emulator, made to agree with xterm where the two differ.

mod deferred;
mod framer;
mod inherit;
mod packed;
mod queries;
mod replay;
mod signals;
#[cfg(test)]
mod tests;

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::mpsc::{Receiver, Sender, channel};
use std::time::Duration;

use alacritty_terminal::event::{Event, EventListener};
use alacritty_terminal::grid::Dimensions;
use alacritty_terminal::index::{Column, Point};
use alacritty_terminal::term::{Config, Osc52, Term, TermMode};
use alacritty_terminal::vte::ansi::{CursorShape, CursorStyle, Processor, Timeout};
use deferred::Deferred;
use framer::{Framer, Piece};
use packed::Packed;
pub use queries::Colours;
pub use signals::{ScreenText, Signal};

const MAX_SCROLLBACK: usize = 100_000;

/// The screen keeps titles and links, so it ignores longer ones. Viewers still get them.
const MAX_KEPT_SEQUENCE: usize = 8 << 10;

/// Of saved titles and of keyboard requests.
const MAX_STACK: usize = 32;

/// No sequence asks for this shape, so it stands for the viewer's own.
const DEFAULT_CURSOR: CursorShape = CursorShape::HollowBlock;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Size {
    pub cols: u16,
    pub rows: u16,
}

impl Default for Size {
    fn default() -> Self {
        Self { cols: 80, rows: 24 }
    }
}

impl Size {
    /// Zero is what a terminal of unknown size reports.
    fn clamped(self) -> Self {
        if self.cols == 0 || self.rows == 0 {
            return Self::default();
        }
        Self { cols: self.cols.clamp(2, 1000), rows: self.rows.min(500) }
    }
}

impl Dimensions for Size {
    fn total_lines(&self) -> usize {
        self.rows.into()
    }

    fn screen_lines(&self) -> usize {
        self.rows.into()
    }

    fn columns(&self) -> usize {
        self.cols.into()
    }
}

/// What of the mouse a program has asked to hear.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum MouseMode {
    Off,
    Click,
    Drag,
    Motion,
}

#[derive(Default)]
pub(crate) struct Effect {
    /// The output for viewers: whole characters and sequences, without queries.
    pub shown: Vec<u8>,
    pub answers: Vec<u8>,
    pub signals: Vec<Signal>,
}

pub(crate) struct Screen {
    pub colours: Colours,
    scrollback: usize,
    framer: Framer,
    deferred: Deferred,
    /// Made at the first output, since it holds 2 MiB.
    parser: Option<Processor<Unbuffered>>,
    term: Term<Events>,
    events: Receiver<Event>,
    extras: Extras,
    packed: Packed,
}

/// State that a viewer needs and the emulator does not give out.
#[derive(Debug, Default, PartialEq)]
struct Extras {
    title: Option<String>,
    saved_titles: Vec<Option<String>>,
    in_synchronised_update: bool,
    /// Whether the second character set is in use.
    shifted_out: bool,
    /// The requests for kitty's keyboard protocol that are in force, on the main and the alternate screen.
    keyboard: [Vec<Vec<u8>>; 2],
    /// The latest request for xterm's way of reporting modified keys.
    modified_keys: Vec<u8>,
}

impl Screen {
    pub fn new(size: Size, scrollback: usize) -> Self {
        let config = Config {
            scrolling_history: scrollback.min(MAX_SCROLLBACK),
            default_cursor_style: CursorStyle { shape: DEFAULT_CURSOR, blinking: false },
            osc52: Osc52::Disabled,
            ..Config::default()
        };
        let (sender, events) = channel();
        Self {
            colours: Colours::default(),
            scrollback,
            framer: Framer::default(),
            deferred: Deferred::default(),
            parser: None,
            term: Term::new(config, &size.clamped(), Events(sender)),
            events,
            extras: Extras::default(),
            packed: Packed::default(),
        }
    }

    pub fn size(&self) -> Size {
        Size { cols: self.term.columns() as u16, rows: self.term.screen_lines() as u16 }
    }

    pub fn resize(&mut self, size: Size) {
        self.catch_up();
        let size = size.clamped();
        if size != self.size() {
            self.unpack();
            self.guarded(size, |screen| screen.term.resize(size));
        }
    }

    pub fn bracketed_paste(&self) -> bool {
        self.term.mode().contains(TermMode::BRACKETED_PASTE)
    }

    pub fn mouse_mode(&self) -> MouseMode {
        match *self.term.mode() {
            mode if mode.contains(TermMode::MOUSE_MOTION) => MouseMode::Motion,
            mode if mode.contains(TermMode::MOUSE_DRAG) => MouseMode::Drag,
            mode if mode.contains(TermMode::MOUSE_REPORT_CLICK) => MouseMode::Click,
            _ => MouseMode::Off,
        }
    }

    pub fn feed(&mut self, output: &[u8]) -> Effect {
        let mut effect = Effect { shown: Vec::with_capacity(output.len()), ..Effect::default() };
        let mut framer = std::mem::take(&mut self.framer);
        self.guarded(self.size(), |screen| {
            framer.feed(output, |piece| match piece {
                Piece::Plain(plain) => {
                    screen.defer(plain);
                    effect.shown.extend_from_slice(plain);
                }
                Piece::Text(text) => {
                    screen.catch_up();
                    if let Some(at) = memchr::memrchr2(0x0e, 0x0f, text) {
                        screen.extras.shifted_out = text[at] == 0x0e;
                    }
                    screen.emulate(text);
                    effect.shown.extend_from_slice(text);
                }
                Piece::Sequence(sequence) => {
                    screen.catch_up();
                    screen.apply(sequence);
                    screen.take_events(&mut effect);
                    effect.answers.extend(queries::own_answer(sequence));
                    signals::note_status(sequence, &mut effect);
                    if !queries::is_query(sequence) {
                        effect.shown.extend_from_slice(sequence);
                    }
                }
            });
        });
        self.framer = framer;
        effect
    }

    fn take_events(&mut self, Effect { answers, signals, .. }: &mut Effect) {
        for event in self.events.try_iter() {
            match event {
                Event::PtyWrite(answer) => answers.extend(answer.bytes()),
                Event::ColorRequest(index, answer) => {
                    let colour = self.term.colors()[index].unwrap_or(self.colours.at(index));
                    answers.extend(answer(colour).bytes());
                }
                Event::Title(title) => {
                    signals.push(Signal::Title(title.clone()));
                    self.extras.title = Some(title);
                }
                _ => {}
            }
        }
    }

    /// The main screen's lines come first when a program is on the alternate one.
    pub fn text(&mut self) -> String {
        self.catch_up();
        self.unpack();
        let text = |term: &mut Term<Events>| {
            let start = Point::new(term.topmost_line(), Column(0));
            let end = Point::new(term.bottommost_line(), term.last_column());
            let text = term.bounds_to_string(start, end);
            text.trim_end().lines().flat_map(|line| [line.trim_end(), "\n"]).collect::<String>()
        };
        self.behind_alternate(text).unwrap_or_default() + &text(&mut self.term)
    }

    fn emulate(&mut self, bytes: &[u8]) {
        self.parser.get_or_insert_with(Processor::new).advance(&mut self.term, bytes);
    }

    fn apply(&mut self, sequence: &[u8]) {
        if sequence.len() > MAX_KEPT_SEQUENCE {
            return;
        }
        let alternate = self.is_alternate();
        let keyboard = &mut self.extras.keyboard[usize::from(alternate)];
        match &sequence[1..] {
            // The emulator would move the screen into the history, a copy for every repaint.
            b"[2J" => return self.term.grid_mut().reset_region(..),
            b"[?47h" | b"[?1047h" => return self.emulate(b"\x1b[?1049h"),
            b"[?47l" | b"[?1047l" => return self.emulate(b"\x1b[?1049l"),
            b"[?1048h" => return self.emulate(b"\x1b7"),
            b"[?1048l" => return self.emulate(b"\x1b8"),
            b"[!p" => return self.soft_reset(),
            [b'P' | b'X' | b'^' | b'_', ..] => return,
            b"[?2026h" => self.extras.in_synchronised_update = true,
            b"[?2026l" => self.extras.in_synchronised_update = false,
            b"c" => self.extras = Extras::default(),
            [b'[', b'2', b'2', .., b't'] => {
                return push(&mut self.extras.saved_titles, self.extras.title.clone());
            }
            [b'[', b'2', b'3', .., b't'] => {
                if let Some(title) = self.extras.saved_titles.pop() {
                    self.extras.title = title;
                }
                return;
            }
            [b'[', b'>', b'4', .., b'm'] => self.extras.modified_keys = sequence.to_vec(),
            [b'[', b'>' | b'=', .., b'u'] => push(keyboard, sequence.to_vec()),
            [b'[', b'<', count @ .., b'u'] => {
                let count = str::from_utf8(count).ok().and_then(|count| count.parse().ok());
                for _ in 0..count.unwrap_or(1).min(MAX_STACK) {
                    let push = keyboard.iter().rposition(|request| request[2] == b'>');
                    keyboard.truncate(push.unwrap_or(0));
                }
            }
            _ => {}
        }
        self.emulate(sequence);
    }

    fn soft_reset(&mut self) {
        let point = self.term.grid().cursor.point;
        self.emulate(b"\x1b[?25;7h\x1b[?1;6l\x1b[4l\x1b>\x1b[r\x1b[m\x1b(B\x1b)B\x0f\x1b7");
        self.extras.shifted_out = false;
        self.term.grid_mut().cursor.point = point;
    }

    fn is_alternate(&self) -> bool {
        self.term.mode().contains(TermMode::ALT_SCREEN)
    }

    /// Looks at the main screen, if the alternate one hides it.
    fn behind_alternate<T>(&mut self, look: impl FnOnce(&mut Term<Events>) -> T) -> Option<T> {
        self.is_alternate().then(|| {
            // Swapping back clears the alternate screen.
            let alternate = self.term.grid().clone();
            self.term.swap_alt();
            let seen = look(&mut self.term);
            self.term.swap_alt();
            *self.term.grid_mut() = alternate;
            seen
        })
    }

    /// A fault in the emulator costs the screen, and not the program behind it.
    fn guarded(&mut self, size: Size, change: impl FnOnce(&mut Self)) {
        if catch_unwind(AssertUnwindSafe(|| change(self))).is_err() {
            *self = Self { colours: self.colours, ..Self::new(size, self.scrollback) };
        }
    }
}

fn push<T>(stack: &mut Vec<T>, item: T) {
    if stack.len() == MAX_STACK {
        stack.remove(0);
    }
    stack.push(item);
}

struct Events(Sender<Event>);

impl EventListener for Events {
    fn send_event(&self, event: Event) {
        // Others, such as the bell's, would pile up until the next sequence.
        if matches!(event, Event::PtyWrite(_) | Event::ColorRequest(..) | Event::Title(_)) {
            let _ = self.0.send(event);
        }
    }
}

/// Synchronised updates are applied as they come. Holding a frame back is the viewer's job.
#[derive(Default)]
struct Unbuffered;

impl Timeout for Unbuffered {
    fn set_timeout(&mut self, _: Duration) {}

    fn clear_timeout(&mut self) {}

    fn pending_timeout(&self) -> bool {
        false
    }
}

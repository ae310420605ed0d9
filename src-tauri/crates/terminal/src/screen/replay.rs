//! Writes the screen out as the sequences that would produce it.

use std::fmt::{Arguments, Write};

use alacritty_terminal::grid::{Cursor, Dimensions, Grid};
use alacritty_terminal::index::{Column, Line};
use alacritty_terminal::term::TermMode;
use alacritty_terminal::term::cell::{Cell, Flags, Hyperlink};
use alacritty_terminal::vte::ansi::{
    CharsetIndex, Color, CursorShape, Handler, NamedColor, Rgb, StandardCharset,
};

use super::Screen;

const ATTRIBUTES: [(Flags, &str); 11] = [
    (Flags::BOLD, "1"),
    (Flags::DIM, "2"),
    (Flags::ITALIC, "3"),
    (Flags::UNDERLINE, "4"),
    (Flags::DOUBLE_UNDERLINE, "4:2"),
    (Flags::UNDERCURL, "4:3"),
    (Flags::DOTTED_UNDERLINE, "4:4"),
    (Flags::DASHED_UNDERLINE, "4:5"),
    (Flags::INVERSE, "7"),
    (Flags::HIDDEN, "8"),
    (Flags::STRIKEOUT, "9"),
];

/// Each mode with the sequence that takes it from its default.
const MODES: [(TermMode, &str); 15] = [
    (TermMode::SHOW_CURSOR, "\x1b[?25l"),
    (TermMode::LINE_WRAP, "\x1b[?7l"),
    (TermMode::ALTERNATE_SCROLL, "\x1b[?1007l"),
    (TermMode::URGENCY_HINTS, "\x1b[?1042l"),
    (TermMode::APP_CURSOR, "\x1b[?1h"),
    (TermMode::APP_KEYPAD, "\x1b="),
    (TermMode::MOUSE_REPORT_CLICK, "\x1b[?1000h"),
    (TermMode::MOUSE_DRAG, "\x1b[?1002h"),
    (TermMode::MOUSE_MOTION, "\x1b[?1003h"),
    (TermMode::FOCUS_IN_OUT, "\x1b[?1004h"),
    (TermMode::UTF8_MOUSE, "\x1b[?1005h"),
    (TermMode::SGR_MOUSE, "\x1b[?1006h"),
    (TermMode::BRACKETED_PASTE, "\x1b[?2004h"),
    (TermMode::INSERT, "\x1b[4h"),
    (TermMode::LINE_FEED_NEW_LINE, "\x1b[20h"),
];

const CHARSETS: [(CharsetIndex, char); 4] = [
    (CharsetIndex::G0, '('),
    (CharsetIndex::G1, ')'),
    (CharsetIndex::G2, '*'),
    (CharsetIndex::G3, '+'),
];

impl Screen {
    /// With no more than the last `history` rows of the history, if that is given.
    pub fn replay(&mut self, history: Option<u16>) -> Vec<u8> {
        self.catch_up();
        self.unpack();
        let mut out = Painter::default();
        let main_keyboard = self.extras.keyboard[0].concat();
        out.text.push_str(&String::from_utf8_lossy(&main_keyboard));
        self.behind_alternate(|main| {
            out.rows(main.grid(), history);
            out.save_cursor(main.grid(), &main.grid().cursor, "\x1b[?1049h");
            out.text.push_str("\x1b[H\x1b[J");
        });
        if self.is_alternate() {
            out.text.push_str(&String::from_utf8_lossy(&self.extras.keyboard[1].concat()));
        }
        let (top, bottom, tab_stops) = self.margins_and_tab_stops();
        let (grid, mode) = (self.term.grid(), *self.term.mode());
        out.rows(grid, history);
        if grid.saved_cursor != Cursor::default() {
            out.save_cursor(grid, &grid.saved_cursor, "\x1b7");
        }
        if !tab_stops.iter().copied().eq((8..grid.columns() - 1).step_by(8)) {
            out.text.push_str("\x1b[3g");
            tab_stops.iter().for_each(|stop| out.put(format_args!("\x1b[{}G\x1bH", stop + 1)));
        }
        if (top, bottom) != (Line(0), grid.bottommost_line()) {
            out.put(format_args!("\x1b[{};{}r", top + 1, bottom + 1));
        }
        let mut origin = Line(0);
        if mode.contains(TermMode::ORIGIN) {
            out.text.push_str("\x1b[?6h");
            origin = top;
        }
        out.cursor(grid, &grid.cursor, origin);
        let changed = mode ^ TermMode::default();
        out.text.extend(MODES.iter().filter(|(mode, _)| changed.contains(*mode)).map(|it| it.1));
        self.replay_look(&mut out);

        let mut bytes = out.text.into_bytes();
        bytes.extend(&self.extras.modified_keys);
        if self.extras.shifted_out {
            bytes.push(0x0e);
        }
        if self.extras.in_synchronised_update {
            bytes.extend(b"\x1b[?2026h");
        }
        bytes
    }

    fn replay_look(&self, out: &mut Painter) {
        let style = self.term.cursor_style();
        let steady = u8::from(!style.blinking);
        match style.shape {
            CursorShape::Block => out.put(format_args!("\x1b[{} q", 1 + steady)),
            CursorShape::Underline => out.put(format_args!("\x1b[{} q", 3 + steady)),
            CursorShape::Beam => out.put(format_args!("\x1b[{} q", 5 + steady)),
            _ if style.blinking => out.text.push_str("\x1b[?12h"),
            _ => {}
        }
        for index in 0..=NamedColor::Cursor as usize {
            let Some(Rgb { r, g, b }) = self.term.colors()[index] else { continue };
            match index.checked_sub(NamedColor::Foreground as usize) {
                Some(named) => out.put(format_args!("\x1b]{}", 10 + named)),
                None => out.put(format_args!("\x1b]4;{index}")),
            }
            out.put(format_args!(";rgb:{r:02x}/{g:02x}/{b:02x}\x1b\\"));
        }
        let saved = self.extras.saved_titles.iter().map(|title| (title, "\x1b[22t"));
        for (title, save) in saved.chain([(&self.extras.title, "")]) {
            if let Some(title) = title {
                out.put(format_args!("\x1b]2;{}\x1b\\", without_controls(title)));
            }
            out.text.push_str(save);
        }
    }

    /// The emulator keeps these to itself, but shows them in where it lets the cursor go.
    pub(super) fn margins_and_tab_stops(&mut self) -> (Line, Line, Vec<usize>) {
        let cursor = self.term.grid().cursor.clone();
        let had_origin = self.term.mode().contains(TermMode::ORIGIN);
        self.emulate(b"\x1b[?6h");
        let top = self.term.grid().cursor.point.line;
        self.term.goto(i32::from(u16::MAX), 0);
        let bottom = self.term.grid().cursor.point.line;
        let last = self.term.last_column();
        let next_stop = || {
            self.term.move_forward_tabs(1);
            Some(self.term.grid().cursor.point.column).filter(|&stop| stop < last).map(|it| it.0)
        };
        let stops = std::iter::from_fn(next_stop).collect();
        if !had_origin {
            self.emulate(b"\x1b[?6l");
        }
        self.term.grid_mut().cursor = cursor;
        (top, bottom, stops)
    }
}

#[derive(Clone, Copy, PartialEq)]
struct Pen {
    foreground: Color,
    background: Color,
    underline: Option<Color>,
    flags: Flags,
}

impl Pen {
    fn of(cell: &Cell) -> Self {
        const LAYOUT: Flags = Flags::WRAPLINE
            .union(Flags::WIDE_CHAR)
            .union(Flags::WIDE_CHAR_SPACER)
            .union(Flags::LEADING_WIDE_CHAR_SPACER);
        let (underline, flags) = (cell.underline_color(), cell.flags.difference(LAYOUT));
        Self { foreground: cell.fg, background: cell.bg, underline, flags }
    }
}

impl Default for Pen {
    fn default() -> Self {
        Self::of(&Cell::default())
    }
}

#[derive(Default)]
struct Painter {
    text: String,
    pen: Pen,
    link: Option<Hyperlink>,
}

impl Painter {
    fn put(&mut self, text: Arguments) {
        let _ = self.text.write_fmt(text);
    }

    /// Prints from the top of the history down, so that the viewer scrolls and wraps as the screen did.
    fn rows(&mut self, grid: &Grid<Cell>, history: Option<u16>) {
        let mut continued = false;
        let top = grid.topmost_line().0.max(history.map_or(i32::MIN, |rows| -i32::from(rows)));
        for line in (top..=grid.bottommost_line().0).map(Line) {
            let row = &grid[line][..];
            let last = &row[row.len() - 1];
            let is_bottom = line == grid.bottommost_line();
            let wraps = last.flags.contains(Flags::WRAPLINE) && !is_bottom;
            let erased = Cell::from(last.bg);
            let end = if wraps {
                // A wide character that did not fit makes this gap again by itself.
                let gap = last.flags.contains(Flags::LEADING_WIDE_CHAR_SPACER);
                row.len() - usize::from(gap && is_wide(&grid[line + 1_i32][..], 0))
            } else {
                // It takes a character to make the row above wrap.
                row.iter().rposition(|cell| *cell != erased).map_or(continued.into(), |at| at + 1)
            };
            self.cells(row, 0, end);
            if !wraps {
                // A row that scrolled in by wrapping was filled with the background of that moment.
                if end < row.len() && (continued || erased != Cell::default()) {
                    self.style(&erased);
                    self.text.push_str("\x1b[K");
                }
                self.style(&Cell::default());
                self.text.push_str(if is_bottom { "" } else { "\r\n" });
            }
            continued = wraps;
        }
    }

    fn cells(&mut self, row: &[Cell], mut column: usize, end: usize) {
        while column < end {
            let (cell, wide) = (&row[column], is_wide(row, column));
            self.style(cell);
            // Half of a wide character, left by an erasure, would push the rest of the row along.
            let blank = cell.c == '\t' || (cell.flags.contains(Flags::WIDE_CHAR) && !wide);
            self.text.push(if blank { ' ' } else { cell.c });
            self.text.extend(cell.zerowidth().unwrap_or_default());
            column += 1 + usize::from(wide);
        }
    }

    fn cursor(&mut self, grid: &Grid<Cell>, cursor: &Cursor<Cell>, origin: Line) {
        let line = cursor.point.line.min(grid.bottommost_line());
        let row = &grid[line][..];
        let Column(mut column) = cursor.point.column.min(grid.last_column());
        // Only printing in the last column leaves the cursor waiting to wrap.
        let waiting = cursor.input_needs_wrap && column == row.len() - 1 && line >= origin;
        if waiting && is_wide(row, column - 1) {
            column -= 1;
        }
        self.put(format_args!("\x1b[{};{}H", (line - origin).0.max(0) + 1, column + 1));
        if waiting {
            self.cells(row, column, row.len());
        }
        self.style(&cursor.template);
        self.charsets(cursor, '0');
    }

    fn save_cursor(&mut self, grid: &Grid<Cell>, cursor: &Cursor<Cell>, save: &str) {
        self.cursor(grid, cursor, Line(0));
        self.text.push_str(save);
        self.style(&Cell::default());
        self.charsets(cursor, 'B');
    }

    /// Gives `name` to each character set that is not ASCII for this cursor.
    fn charsets(&mut self, cursor: &Cursor<Cell>, name: char) {
        for (index, slot) in CHARSETS {
            if cursor.charsets[index] != StandardCharset::Ascii {
                self.put(format_args!("\x1b{slot}{name}"));
            }
        }
    }

    fn style(&mut self, cell: &Cell) {
        let pen = Pen::of(cell);
        if pen != self.pen {
            self.pen = pen;
            self.text.push_str("\x1b[0");
            for (_, code) in ATTRIBUTES.iter().filter(|(flag, _)| pen.flags.contains(*flag)) {
                self.put(format_args!(";{code}"));
            }
            self.colour(30, pen.foreground);
            self.colour(40, pen.background);
            if let Some(underline) = pen.underline {
                self.colour(50, underline);
            }
            self.text.push('m');
        }
        let link = cell.hyperlink();
        if link != self.link {
            let target = link.as_ref().map(|link| format!("id={};{}", link.id(), link.uri()));
            let target = without_controls(target.as_deref().unwrap_or(";"));
            self.put(format_args!("\x1b]8;{target}\x1b\\"));
            self.link = link;
        }
    }

    fn colour(&mut self, base: usize, colour: Color) {
        match colour {
            Color::Spec(Rgb { r, g, b }) => self.put(format_args!(";{};2;{r};{g};{b}", base + 8)),
            Color::Indexed(index) => self.put(format_args!(";{};5;{index}", base + 8)),
            Color::Named(name) => match name as usize {
                index @ ..8 => self.put(format_args!(";{}", base + index)),
                index @ 8..16 => self.put(format_args!(";{}", base + 60 + index - 8)),
                _ => {}
            },
        }
    }
}

pub(super) fn is_wide(row: &[Cell], column: usize) -> bool {
    row[column].flags.contains(Flags::WIDE_CHAR)
        && row.get(column + 1).is_some_and(|next| next.flags.contains(Flags::WIDE_CHAR_SPACER))
}

fn without_controls(text: &str) -> String {
    text.replace(char::is_control, "")
}

//! The rows of a table that are not empty, and where each cell is written.
//!
//! The csv crate gives no place for a cell, and silently drops quotes or joins lines where quoting is broken. Here such
//! a cell is noticed and kept as written. Tests hold the two readers to the same result on sound files.

use std::borrow::Cow;
use std::fmt::{self, Display};
use std::ops::Range;

use memchr::memchr;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Dialect {
    pub delimiter: u8,
    pub quote: u8,
}

#[derive(Debug, Clone, Default)]
pub struct Row {
    /// Without the line ending.
    pub span: Range<usize>,
    /// After the line ending.
    pub end: usize,
    /// With their quotes.
    pub cells: Vec<Range<usize>>,
    pub after_empty_row: bool,
    pub fault: Option<Fault>,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Fault {
    OpenQuote,
    StrayQuote,
}

pub struct Reader<'a> {
    bytes: &'a [u8],
    position: usize,
    dialect: Dialect,
    partial: bool,
}

impl Dialect {
    /// What a cell holds, given how it is written.
    pub fn value(self, written: &str) -> Cow<'_, str> {
        let Some(inside) = self.inside(written) else { return written.into() };
        if memchr(self.quote, inside.as_bytes()).is_none() {
            return inside.into();
        }
        let quote = char::from(self.quote).to_string();
        inside.replace(&quote.repeat(2), &quote).into()
    }

    /// What stands between the quotes of a cell that is soundly quoted.
    pub(super) fn inside(self, written: &str) -> Option<&str> {
        let bytes = written.as_bytes();
        let open = bytes.iter().position(|&byte| byte != b' ')?;
        let close = (bytes[open] == self.quote).then(|| self.closing(bytes, open))??;
        bytes[close + 1..].iter().all(|&byte| byte == b' ').then(|| &written[open + 1..close])
    }

    fn closing(self, bytes: &[u8], open: usize) -> Option<usize> {
        // Those who write `'Ship's log'` seldom double their quotes. The bound keeps reading linear.
        let mut forgiven = if self.quote == b'"' { 0 } else { 16 };
        let mut at = open + 1;
        loop {
            at += memchr(self.quote, &bytes[at..])? + 1;
            if bytes.get(at) == Some(&self.quote) {
                at += 1;
            } else if forgiven == 0 || self.cell_end(bytes, at).is_some() {
                return Some(at - 1);
            } else {
                forgiven -= 1;
            }
        }
    }

    /// Where a cell ends, if only spaces are left of it.
    fn cell_end(self, bytes: &[u8], at: usize) -> Option<usize> {
        let end = self.after_padding(bytes, at);
        bytes.get(end).is_none_or(|&byte| self.ends_cell(byte)).then_some(end)
    }

    fn after_padding(self, bytes: &[u8], mut at: usize) -> usize {
        while bytes.get(at) == Some(&b' ') && self.delimiter != b' ' {
            at += 1;
        }
        at
    }

    fn ends_cell(self, byte: u8) -> bool {
        byte == self.delimiter || byte == b'\n' || byte == b'\r'
    }
}

impl Row {
    pub fn values(&self, bytes: &[u8], dialect: Dialect) -> Vec<String> {
        let written = self.cells.iter().map(|cell| String::from_utf8_lossy(&bytes[cell.clone()]));
        written.map(|written| dialect.value(&written).into()).collect()
    }
}

impl Display for Fault {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        let fault = match self {
            Self::OpenQuote => "a quote is never closed",
            Self::StrayQuote => "text follows a closing quote",
        };
        write!(formatter, "{fault}, so the cell's quotes are shown as text")
    }
}

impl<'a> Reader<'a> {
    pub fn new(bytes: &'a [u8], position: usize, dialect: Dialect) -> Self {
        Self { bytes, position, dialect, partial: false }
    }

    /// When more bytes follow these, reading stops before a row that may go on in them.
    pub fn partial(self, partial: bool) -> Self {
        Self { partial, ..self }
    }

    /// Where the next row will be looked for.
    pub fn position(&self) -> usize {
        self.position
    }

    /// Fills `row`, reusing its memory. False at the end.
    pub fn read(&mut self, row: &mut Row) -> bool {
        row.after_empty_row = false;
        while self.position < self.bytes.len() {
            self.split(row);
            let may_go_on = row.end == row.span.end || row.fault == Some(Fault::OpenQuote);
            if self.partial && may_go_on {
                break;
            }
            self.position = row.end;
            if !row.cells.iter().all(|cell| self.is_blank(&self.bytes[cell.clone()])) {
                return true;
            }
            row.after_empty_row = true;
        }
        false
    }

    fn is_blank(&self, cell: &[u8]) -> bool {
        match cell.trim_ascii() {
            [first, inside @ .., last] if [*first, *last] == [self.dialect.quote; 2] => {
                inside.trim_ascii().is_empty()
            }
            cell => cell.is_empty(),
        }
    }

    fn split(&self, row: &mut Row) {
        row.cells.clear();
        row.fault = None;
        let mut at = self.position;
        loop {
            let end = self.quoted_end(at, &mut row.fault).unwrap_or_else(|| {
                let rest = &self.bytes[at..];
                let length = rest.iter().position(|&byte| self.dialect.ends_cell(byte));
                at + length.unwrap_or(rest.len())
            });
            row.cells.push(at..end);
            if self.bytes.get(end) != Some(&self.dialect.delimiter) {
                row.span = self.position..end;
                row.end = end + ending_length(&self.bytes[end..]);
                return;
            }
            at = end + 1;
        }
    }

    fn quoted_end(&self, start: usize, fault: &mut Option<Fault>) -> Option<usize> {
        // People type `a, "b, c"`.
        let open = self.dialect.after_padding(self.bytes, start);
        if self.bytes.get(open) != Some(&self.dialect.quote) {
            return None;
        }
        let Some(close) = self.dialect.closing(self.bytes, open) else {
            *fault = Some(Fault::OpenQuote);
            return None;
        };
        let end = self.dialect.cell_end(self.bytes, close + 1);
        // After a space, a quote may be just a quote.
        if end.is_none() && open == start {
            fault.get_or_insert(Fault::StrayQuote);
        }
        end
    }
}

impl Iterator for Reader<'_> {
    type Item = Row;

    fn next(&mut self) -> Option<Row> {
        let mut row = Row::default();
        self.read(&mut row).then_some(row)
    }
}

/// Of the line ending that these bytes start with.
pub(super) fn ending_length(bytes: &[u8]) -> usize {
    match bytes {
        // Text-mode output on Windows doubles the CR.
        [b'\r', b'\r', b'\n', ..] => 3,
        [b'\r', b'\n', ..] => 2,
        [b'\r' | b'\n', ..] => 1,
        _ => 0,
    }
}

//! The rows of a table that are not empty.
//!
//! The csv crate accepts any quoting, and silently drops quotes or joins lines where it is broken. Such a line is
//! noticed here and kept as written.

use std::io::{Cursor, SeekFrom};

use csv::{Position, Reader, ReaderBuilder, StringRecord};

use crate::reading::first_line;

pub struct Record {
    pub cells: Vec<String>,
    /// Its offset in the text.
    pub start: usize,
    pub after_empty_row: bool,
    pub open_quote: bool,
    pub stray_quote: bool,
}

impl Record {
    pub fn filled(&self) -> usize {
        self.cells.iter().filter(|cell| !cell.trim().is_empty()).count()
    }

    /// The number of cells up to the last that holds anything.
    pub fn used_width(&self) -> usize {
        self.cells.iter().rposition(|cell| !cell.trim().is_empty()).map_or(0, |last| last + 1)
    }
}

pub struct Records<'a> {
    text: &'a str,
    delimiter: u8,
    reader: Reader<Cursor<&'a str>>,
    buffer: StringRecord,
}

impl<'a> Records<'a> {
    pub fn new(text: &'a str, start: usize, delimiter: u8) -> Self {
        let reader = ReaderBuilder::new()
            .delimiter(delimiter)
            .has_headers(false)
            .flexible(true)
            .from_reader(Cursor::new(text));
        let mut records = Self { text, delimiter, reader, buffer: StringRecord::new() };
        records.seek(start);
        records
    }

    fn seek(&mut self, offset: usize) {
        let mut position = Position::new();
        position.set_byte(offset as u64);
        // Memory cannot fail to seek.
        let _ = self.reader.seek_raw(SeekFrom::Start(offset as u64), position);
    }

    fn read(&mut self) -> Option<Record> {
        let before = self.reader.position().byte() as usize;
        if !self.reader.read_record(&mut self.buffer).ok()? {
            return None;
        }
        let end = self.reader.position().byte() as usize;
        let written = self.text.get(before..end)?.trim_start_matches(['\r', '\n']);
        let start = end - written.len();
        // The reader leaves the LF of a CRLF for the next record.
        let gap = &self.text[before..start];
        let after_empty_row =
            !(gap.is_empty() || gap == "\n" && self.text[..before].ends_with('\r'));

        let quoting = quoting(written, self.delimiter);
        let cells = if quoting == Quoting::Sound {
            cells(&self.buffer, written, self.delimiter)
        } else {
            let (line, rest) = first_line(&self.text[start..]);
            self.seek(self.text.len() - rest.len());
            line.split(char::from(self.delimiter)).map(String::from).collect()
        };
        let (open_quote, stray_quote) = (quoting == Quoting::Open, quoting == Quoting::Stray);
        Some(Record { cells, start, after_empty_row, open_quote, stray_quote })
    }
}

impl Iterator for Records<'_> {
    type Item = Record;

    fn next(&mut self) -> Option<Record> {
        let mut skipped = false;
        loop {
            let mut record = self.read()?;
            if record.used_width() > 0 {
                record.after_empty_row |= skipped;
                return Some(record);
            }
            skipped = true;
        }
    }
}

/// People type `a, "b, c"`, where the reader takes the quotes for text and splits the cell between them.
fn cells(record: &StringRecord, written: &str, delimiter: u8) -> Vec<String> {
    let pieces: Vec<&str> = record.iter().collect();
    let delimiter = char::from(delimiter).to_string();
    let spaced = written.contains(" \"") && written.contains(&format!("{delimiter} "));
    let (mut cells, mut rest) = (Vec::with_capacity(pieces.len()), &pieces[..]);
    while let Some(&first) = rest.first() {
        let mut quotes = 0;
        let closes = |piece: &&str| {
            quotes += piece.matches('"').count();
            quotes % 2 == 0
        };
        if spaced
            && first.starts_with(' ')
            && first.trim_start().starts_with('"')
            && let Some(last) = rest.iter().position(closes)
            && let joined = rest[..=last].join(&delimiter)
            && written.contains(&format!("{delimiter}{joined}"))
            && let Some(inside) = joined.trim()[1..].strip_suffix('"')
            && !inside.replace("\"\"", "").contains('"')
        {
            cells.push(inside.replace("\"\"", "\""));
            rest = &rest[last + 1..];
        } else {
            cells.push(first.into());
            rest = &rest[1..];
        }
    }
    cells
}

#[derive(PartialEq)]
enum Quoting {
    Sound,
    Open,
    Stray,
}

fn quoting(record: &str, delimiter: u8) -> Quoting {
    enum Place {
        CellStart,
        Plain,
        Quoted,
        AfterQuote,
        Padding,
    }

    if !record.contains('"') {
        return Quoting::Sound;
    }
    let mut place = Place::CellStart;
    for byte in record.bytes() {
        place = match (place, byte) {
            (Place::Quoted, b'"') => Place::AfterQuote,
            (Place::Quoted, _) | (Place::CellStart | Place::AfterQuote, b'"') => Place::Quoted,
            (_, byte) if byte == delimiter => Place::CellStart,
            (Place::CellStart | Place::Plain, _) => Place::Plain,
            (Place::AfterQuote | Place::Padding, b' ' | b'\r' | b'\n') => Place::Padding,
            (Place::AfterQuote | Place::Padding, _) => return Quoting::Stray,
        };
    }
    if matches!(place, Place::Quoted) { Quoting::Open } else { Quoting::Sound }
}

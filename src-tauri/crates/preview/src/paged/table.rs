//! A table's columns, and the rows of its blocks.

use std::borrow::Cow;
use std::ops::RangeInclusive;

use belay_protocol::compare::CompareOptions;
use belay_protocol::paging::{ColumnKind, PagedColumn, PagedTable};
use unicode_width::UnicodeWidthStr;

use super::clip::clip;
use super::content::Reach;
use super::shape::{LONGEST_RECORD, Scan};
use crate::formats::MIB;
use crate::table::{
    Dialect, Kind, Layout, MAX_COLUMNS, Overrides, Reader, Row, TOO_WIDE, ragged_row, used_width,
};

/// In characters.
pub const WIDEST: usize = 48;
/// Until a column is sorted, its kind is judged on this many rows.
pub const SAMPLE_ROWS: usize = 200;

pub struct Table {
    /// The bytes above the first row.
    pub head: Vec<u8>,
    dialect: Dialect,
    has_header: bool,
    preamble: Vec<Vec<String>>,
    columns: Vec<PagedColumn>,
    /// The first row's cells: up to the last that holds anything, and all.
    expected: RangeInclusive<usize>,
    is_too_wide: bool,
}

impl Table {
    /// With where in the text its rows begin.
    pub fn detect(name: &[u8], text: &str, options: &CompareOptions) -> (Self, usize) {
        let bytes = text.as_bytes();
        let overrides = Overrides { delimiter: options.delimiter, header: options.header };
        let Layout { dialect, titles, header, body, .. } = Layout::detect(name, bytes, overrides);
        let values = |row: &Row| row.values(bytes, dialect);
        let clipped = |row: &Row| {
            let mut cells = values(row);
            cells.iter_mut().for_each(|cell| _ = clip(cell, None));
            cells
        };
        let names = header.as_ref().map(clipped);
        let sample = Reader::new(bytes, body, dialect).take(SAMPLE_ROWS);
        let sample: Vec<_> = sample.map(|row| values(&row)).collect();

        let first = names.as_ref().or(sample.first()).map_or(&[][..], Vec::as_slice);
        let columns = (0..first.len().min(MAX_COLUMNS)).map(|at| {
            let cells = sample.iter().map(|row| row.get(at).map_or("", |cell| cell.trim()));
            let kind = Kind::of(cells, dialect.delimiter.into()).into();
            PagedColumn { name: names.as_ref().map(|names| names[at].clone()), width: 0, kind }
        });
        let table = Self {
            head: Vec::new(),
            dialect,
            has_header: names.is_some(),
            preamble: titles.iter().map(clipped).collect(),
            columns: columns.collect(),
            expected: used_width(first)..=first.len(),
            is_too_wide: first.len() > MAX_COLUMNS,
        };
        (table, body)
    }

    pub fn delimiter(&self) -> char {
        self.dialect.delimiter.into()
    }

    pub fn describe(&self) -> PagedTable {
        PagedTable {
            delimiter: self.delimiter(),
            has_header: self.has_header,
            preamble: self.preamble.clone(),
            columns: self.columns.clone(),
            unsortable: None,
            book: None,
        }
    }

    pub fn excess(&self) -> Option<String> {
        self.is_too_wide.then(|| TOO_WIDE.into())
    }

    pub fn scan(&mut self, text: &str, reach: Reach) -> Option<Scan> {
        let (mut scan, mut row) = (Scan::default(), Row::default());
        let mut reader = self.reader(text).partial(reach != Reach::EndOfFile);
        while reader.read(&mut row) {
            self.add_row(text, &row, &mut scan);
        }
        // A quote that is still open this far on is taken never to close.
        if reader.position() == 0 && reach == Reach::Limit {
            reader = self.reader(text);
            if reader.read(&mut row) {
                if row.end == row.span.end {
                    let most = LONGEST_RECORD / MIB;
                    let what = format!("the row is over {most} MiB, and is shown in pieces");
                    scan.faults.push((row.span.start, what));
                }
                self.add_row(text, &row, &mut scan);
            }
        }
        (reader.position() > 0).then(|| Scan { length: reader.position(), ..scan })
    }

    pub fn for_each_row(&self, text: &str, mut visit: impl FnMut(&[Cow<str>])) {
        let (mut reader, mut row, mut cells) = (self.reader(text), Row::default(), Vec::new());
        while reader.read(&mut row) {
            cells.clear();
            cells.extend(self.cells(text, &row));
            visit(&cells);
        }
    }

    pub fn row_at(&self, text: &str, offset: usize) -> u64 {
        self.reader(text).take_while(|row| row.end <= offset).count() as u64
    }

    fn reader<'a>(&self, text: &'a str) -> Reader<'a> {
        Reader::new(text.as_bytes(), 0, self.dialect)
    }

    fn cells<'a>(&self, text: &'a str, row: &Row) -> impl Iterator<Item = Cow<'a, str>> {
        row.cells.iter().take(MAX_COLUMNS).map(|cell| self.dialect.value(&text[cell.clone()]))
    }

    fn add_row(&mut self, text: &str, row: &Row, scan: &mut Scan) {
        scan.rows += 1;
        let (found, wanted) = (row.cells.len(), *self.expected.end());
        // Empty cells past the last column lose nothing.
        let used = || used_width(&self.cells(text, row).collect::<Vec<_>>());
        if let Some(fault) = row.fault {
            scan.faults.push((row.span.start, fault.to_string()));
        } else if found < *self.expected.start() || found > wanted && used() > wanted {
            scan.faults.push((row.span.start, ragged_row(found, wanted)));
        }

        if found > self.columns.len() {
            self.is_too_wide |= found > MAX_COLUMNS;
            let unnamed = PagedColumn { name: None, width: 0, kind: ColumnKind::Text };
            self.columns.resize(found.min(MAX_COLUMNS), unnamed);
        }
        for (column, cell) in self.columns.iter_mut().zip(&row.cells) {
            if column.width < cell.len().min(WIDEST) {
                let value = self.dialect.value(&text[cell.clone()]);
                let width = if value.is_ascii() { value.len() } else { value.width() };
                column.width = column.width.max(width.min(WIDEST));
            }
        }
    }
}

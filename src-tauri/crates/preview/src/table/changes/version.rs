//! One version of a table, indexed by row and cell.

use std::borrow::Cow;
use std::ops::Range;

use crate::table::records::Fault;
use crate::table::{Dialect, Layout, Reader, Row};

const MAX_FAULTS: usize = 3;

pub struct Version<'a> {
    pub text: &'a str,
    pub dialect: Dialect,
    pub titles: Vec<Vec<String>>,
    /// The title rows, and the empty rows below them.
    pub top: Range<usize>,
    /// Of the header or, with none, of the shortest row.
    pub width: usize,
    pub widest: usize,
    /// The first few, by offset.
    pub faults: Vec<(usize, Fault)>,
    header: Option<Entry>,
    rows: Vec<Entry>,
    /// For each row, where its cells start and where one more would. Offsets fit, as comparison stops at 100 MiB.
    starts: Vec<u32>,
}

struct Entry {
    starts: Range<u32>,
    end: u32,
}

/// A row or the header.
#[derive(Clone, Copy)]
pub struct Cells<'t> {
    text: &'t str,
    dialect: Dialect,
    starts: &'t [u32],
    /// After the line ending.
    pub end: usize,
}

impl<'a> Version<'a> {
    pub fn read(text: &'a str, layout: Layout) -> Self {
        let Layout { dialect, titles, header, body } = layout;
        let bytes = text.as_bytes();
        let mut version = Self {
            text,
            dialect,
            titles: titles.iter().map(|row| row.values(bytes, dialect)).collect(),
            top: body..body,
            width: 0,
            widest: 0,
            faults: Vec::new(),
            header: None,
            rows: Vec::new(),
            starts: Vec::new(),
        };
        version.header = header.map(|row| version.enter(&row));
        let (mut reader, mut row) = (Reader::new(bytes, body, dialect), Row::default());
        while reader.read(&mut row) {
            let entry = version.enter(&row);
            version.rows.push(entry);
        }

        let first = version.header().or(version.rows().next());
        let start = first.map_or(body, |first| first.span().start);
        version.top = titles.first().map_or(start, |title| title.span.start)..start;
        version.width = match version.header() {
            Some(header) => header.len(),
            None => version.rows().map(Cells::len).min().unwrap_or(0),
        };
        version
    }

    fn enter(&mut self, row: &Row) -> Entry {
        let first = self.starts.len() as u32;
        self.starts.extend(row.cells.iter().map(|cell| cell.start as u32));
        self.starts.push(row.span.end as u32 + 1);
        self.widest = self.widest.max(row.cells.len());
        if let Some(fault) = row.fault.filter(|_| self.faults.len() < MAX_FAULTS) {
            self.faults.push((row.span.start, fault));
        }
        Entry { starts: first..self.starts.len() as u32, end: row.end as u32 }
    }

    fn cells(&self, Entry { starts, end }: &Entry) -> Cells<'_> {
        let starts = &self.starts[starts.start as usize..starts.end as usize];
        Cells { text: self.text, dialect: self.dialect, starts, end: *end as usize }
    }

    pub fn header(&self) -> Option<Cells<'_>> {
        self.header.as_ref().map(|entry| self.cells(entry))
    }

    pub fn row(&self, row: usize) -> Cells<'_> {
        self.cells(&self.rows[row])
    }

    pub fn rows(&self) -> impl ExactSizeIterator<Item = Cells<'_>> + DoubleEndedIterator {
        self.rows.iter().map(|entry| self.cells(entry))
    }

    pub fn len(&self) -> usize {
        self.rows.len()
    }

    pub fn is_blank(&self) -> bool {
        self.widest == 0
    }

    /// What the header calls a column, or else what a spreadsheet would.
    pub fn name(&self, column: usize) -> Cow<'_, str> {
        let named = self.header().map(|header| header.value(column));
        named.filter(|name| !name.trim().is_empty()).unwrap_or_else(|| letters(column).into())
    }
}

impl<'t> Cells<'t> {
    pub fn len(self) -> usize {
        self.starts.len() - 1
    }

    /// Without the line ending.
    pub fn span(self) -> Range<usize> {
        self.starts[0] as usize..self.starts[self.len()] as usize - 1
    }

    pub fn line(self) -> &'t str {
        &self.text[self.span()]
    }

    pub fn ending(self) -> &'t str {
        &self.text[self.span().end..self.end]
    }

    /// None past the end of a short row.
    pub fn place(self, column: usize) -> Option<Range<usize>> {
        let next = *self.starts.get(column + 1)?;
        Some(self.starts[column] as usize..next as usize - 1)
    }

    pub fn written(self, column: usize) -> Option<&'t str> {
        self.place(column).map(|place| &self.text[place])
    }

    pub fn value(self, column: usize) -> Cow<'t, str> {
        self.dialect.value(self.written(column).unwrap_or_default())
    }

    pub fn values(self) -> impl Iterator<Item = Cow<'t, str>> {
        (0..self.len()).map(move |column| self.value(column))
    }
}

/// A, B, … AA.
pub fn letters(column: usize) -> String {
    let mut name = if column >= 26 { letters(column / 26 - 1) } else { String::new() };
    name.push(char::from(b'A' + (column % 26) as u8));
    name
}

//! How a table is written, judged from its head.

use super::records::{Dialect, Reader, Row};
use super::{delimiter, header};

/// The layout is judged on this many rows, and the delimiter on no more than this many bytes of them.
pub(super) const SAMPLE_ROWS: usize = 200;
const SAMPLE_BYTES: usize = 256 << 10;
const BYTE_ORDER_MARK: &[u8] = "\u{feff}".as_bytes();

/// What the user has said.
#[derive(Debug, Clone, Copy, Default)]
pub struct Overrides {
    pub delimiter: Option<char>,
    pub header: Option<bool>,
}

#[derive(Debug, Clone)]
pub struct Layout {
    pub dialect: Dialect,
    pub titles: Vec<Row>,
    pub header: Option<Row>,
    /// Where the rows below the header start.
    pub body: usize,
}

/// A row, with what its cells hold.
pub(super) struct Record {
    pub row: Row,
    pub cells: Vec<String>,
}

/// The delimiter that a file's extension suggests.
fn usual_delimiter(name: &[u8]) -> u8 {
    match name.to_ascii_lowercase().rsplit(|&byte| byte == b'.').next() {
        Some(b"tsv" | b"tab") => b'\t',
        Some(b"psv") => b'|',
        _ => b',',
    }
}

impl Layout {
    pub fn detect(name: &[u8], head: &[u8], overrides: Overrides) -> Self {
        let mark = if head.starts_with(BYTE_ORDER_MARK) { BYTE_ORDER_MARK.len() } else { 0 };
        let declared = delimiter::declared(&head[mark..]);
        let start = mark + declared.map_or(0, |(_, length)| length);
        let chosen = overrides.delimiter.and_then(|chosen| u8::try_from(chosen).ok());
        let known = chosen.filter(delimiter::is_possible).or(declared.map(|(named, _)| named));
        let sample = &head[start..head.len().min(SAMPLE_BYTES).max(start)];
        let dialect = match known {
            Some(known) => delimiter::with_quote(sample, known),
            None => delimiter::choose(sample, usual_delimiter(name)),
        };

        let records = Record::sample(head, start, dialect);
        let (titles, has_header) = header::find(&records);
        Self::of(
            Reader::new(head, start, dialect),
            dialect,
            titles,
            overrides.header.unwrap_or(has_header),
        )
    }

    /// Of plain CSV.
    pub fn given(text: &[u8], titles: usize, has_header: bool) -> Self {
        let dialect = Dialect { delimiter: b',', quote: b'"' };
        Self::of(Reader::new(text, 0, dialect), dialect, titles, has_header)
    }

    fn of(mut rows: Reader, dialect: Dialect, titles: usize, has_header: bool) -> Self {
        let start = rows.position();
        let titles: Vec<Row> = rows.by_ref().take(titles).collect();
        let header = rows.next().filter(|_| has_header);
        let body = header.as_ref().or(titles.last()).map_or(start, |row| row.end);
        Self { dialect, titles, header, body }
    }
}

impl Record {
    pub fn new(row: Row, bytes: &[u8], dialect: Dialect) -> Self {
        Self { cells: row.values(bytes, dialect), row }
    }

    pub fn sample(bytes: &[u8], start: usize, dialect: Dialect) -> Vec<Self> {
        let rows = Reader::new(bytes, start, dialect).take(SAMPLE_ROWS);
        rows.map(|row| Self::new(row, bytes, dialect)).collect()
    }

    pub fn filled(&self) -> usize {
        self.cells.iter().filter(|cell| !cell.trim().is_empty()).count()
    }

    pub fn used_width(&self) -> usize {
        used_width(&self.cells)
    }
}

/// For a sheet's rows, each with whether an empty one is above it: how many are titles, and whether the next is a header.
pub fn titles_and_header(rows: impl Iterator<Item = (Vec<String>, bool)>) -> (usize, bool) {
    let record =
        |(cells, after_empty_row)| Record { cells, row: Row { after_empty_row, ..Row::default() } };
    header::find(&rows.take(SAMPLE_ROWS).map(record).collect::<Vec<_>>())
}

/// The number of cells up to the last that holds anything.
pub fn used_width(cells: &[impl AsRef<str>]) -> usize {
    cells.iter().rposition(|cell| !cell.as_ref().trim().is_empty()).map_or(0, |last| last + 1)
}

/// The width that most of these rows have; of equals, the widest.
pub(super) fn commonest(widths: impl Iterator<Item = usize>) -> Option<usize> {
    let mut counts = std::collections::BTreeMap::new();
    widths.for_each(|width| *counts.entry(width).or_insert(0) += 1);
    counts.into_iter().max_by_key(|&(_, count)| count).map(|(width, _)| width)
}

//! CSV and its relatives.

mod changes;
mod dates;
mod delimiter;
mod header;
mod layout;
mod records;
mod values;

use std::borrow::Cow;

use belay_protocol::preview::{PreviewContent, ProblemCode, TablePreview};
pub(crate) use changes::{Changes, Origin, Written, letters};
use layout::Record;
pub(crate) use layout::{Layout, Overrides, titles_and_header, used_width};
pub(crate) use records::{Dialect, Reader, Row};
pub(crate) use values::Kind;

use crate::compare::ComparisonSpec;
use crate::formats::{Format, Read, Spec, TEXT};
use crate::reading::{Input, LineCounter, Report, line_at};

/// As many as a spreadsheet has.
pub(crate) const MAX_COLUMNS: usize = 16_384;
pub(crate) const TOO_WIDE: &str = "Only the first 16384 columns are shown.";

pub(crate) const SPEC: Spec = Spec {
    label: Some("Table"),
    extensions: &["csv", "tsv", "tab", "psv"],
    read: Read::Text(read),
    comparison: Some(ComparisonSpec {
        family: Format::Table,
        noun: "a table",
        finds_damage: true,
        ignores: "quotes, empty rows, line endings or the encoding",
        whole_file: None,
        compare: changes::compare,
    }),
    ..TEXT
};

fn read(input: &Input, report: &mut Report) -> PreviewContent {
    let text = input.whole_lines();
    let bytes = text.as_bytes();
    let overrides = Overrides { delimiter: input.options.delimiter, header: input.options.header };
    let Layout { dialect, titles, header, body } = Layout::detect(input.name, bytes, overrides);

    let has_header = header.is_some();
    let mut rows =
        Reader::new(bytes, body, dialect).partial(input.cut_end && text.contains(['\n', '\r']));
    let table = header.into_iter().chain(rows.by_ref().take(input.limit));
    let mut table: Vec<Record> = table.map(|row| Record::new(row, bytes, dialect)).collect();
    report.truncated |= rows.next().is_some();
    check(text, &mut table, report);

    let mut rows = table.into_iter().map(|record| record.cells);
    PreviewContent::Table(TablePreview {
        delimiter: dialect.delimiter.into(),
        header: has_header.then(|| rows.next()).flatten(),
        rows: rows.collect(),
        preamble: titles.iter().map(|row| row.values(bytes, dialect)).collect(),
    })
}

/// The file with spaces for the line breaks inside its cells, if it is a table.
pub(crate) fn without_breaks_in_cells<'a>(name: &[u8], bytes: &'a [u8]) -> Cow<'a, [u8]> {
    let mut masked = Cow::Borrowed(bytes);
    if Format::of(name) == Format::Table {
        let layout = Layout::detect(name, bytes, Overrides::default());
        let (mut reader, mut row) = (Reader::new(bytes, 0, layout.dialect), Row::default());
        while reader.read(&mut row) {
            for at in memchr::memchr2_iter(b'\n', b'\r', &bytes[row.span.clone()]) {
                masked.to_mut()[row.span.start + at] = b' ';
            }
        }
    }
    masked
}

fn check(text: &str, table: &mut [Record], report: &mut Report) {
    let mut lines = LineCounter::new(text);
    for Record { row, .. } in table.iter() {
        if let Some(fault) = row.fault {
            report.syntax(lines.at(row.span.start), fault);
        }
    }

    if let Some((first, rest)) = table.split_first() {
        // Empty cells past the last column lose nothing.
        let expected = first.used_width()..=first.cells.len();
        let mut ragged = rest.iter().filter(|record| {
            record.cells.len() < *expected.start() || record.used_width() > *expected.end()
        });
        if let Some(record) = ragged.next() {
            let others = match ragged.count() {
                0 => String::new(),
                1 => ", and 1 more row differs".into(),
                count => format!(", and {count} more rows differ"),
            };
            let what = ragged_row(record.cells.len(), first.cells.len()) + &others;
            report.syntax(line_at(text, record.row.span.start), what);
        }
    }

    if table.iter().any(|record| record.cells.len() > MAX_COLUMNS) {
        table.iter_mut().for_each(|record| record.cells.truncate(MAX_COLUMNS));
        report.truncated = true;
        report.problem(ProblemCode::Limit, TOO_WIDE);
    }
}

pub(crate) fn ragged_row(found: usize, wanted: usize) -> String {
    let cells = if found == 1 { "cell" } else { "cells" };
    format!("the row has {found} {cells} where the first has {wanted}")
}

//! CSV and its relatives.

mod delimiter;
mod header;
mod records;

use belay_protocol::preview::{PreviewContent, ProblemCode, TablePreview};

use crate::formats::{Format, Read, TEXT};
use crate::reading::{Input, LineCounter, Report, line_at};
use records::{Record, Records};

/// As many as a spreadsheet has.
const MAX_COLUMNS: usize = 16_384;
/// The delimiter and the header are judged on this many rows, whatever the limit.
const SAMPLE_ROWS: usize = 200;

pub(crate) const CSV: Format =
    Format { label: Some("Table"), extensions: &["csv"], read: Read::Text(read_csv), ..TEXT };
pub(crate) const TSV: Format = Format {
    label: Some("Table"),
    extensions: &["tsv", "tab"],
    read: Read::Text(read_tsv),
    ..TEXT
};
pub(crate) const PSV: Format =
    Format { label: Some("Table"), extensions: &["psv"], read: Read::Text(read_psv), ..TEXT };

fn read_csv(input: &Input, report: &mut Report) -> PreviewContent {
    read(input, report, b',')
}

fn read_tsv(input: &Input, report: &mut Report) -> PreviewContent {
    read(input, report, b'\t')
}

fn read_psv(input: &Input, report: &mut Report) -> PreviewContent {
    read(input, report, b'|')
}

fn read(input: &Input, report: &mut Report, usual: u8) -> PreviewContent {
    let text = input.whole_lines();
    let (delimiter, start) =
        delimiter::declared(text).unwrap_or_else(|| (delimiter::choose(text, usual), 0));
    let mut records = Records::new(text, start, delimiter)
        .take_while(|record| !(input.cut_end && record.open_quote));
    let sample: Vec<Record> = records.by_ref().take(SAMPLE_ROWS).collect();
    let layout = header::find(&sample);

    let mut records = sample.into_iter().chain(records);
    let preamble = records.by_ref().take(layout.titles).map(|record| record.cells).collect();
    let mut table: Vec<Record> =
        records.by_ref().take(input.limit + usize::from(layout.has_header)).collect();
    report.truncated |= records.next().is_some();
    check(text, &mut table, report);

    let mut rows = table.into_iter().map(|record| record.cells);
    let header = layout.has_header.then(|| rows.next()).flatten();
    let delimiter = delimiter.into();
    PreviewContent::Table(TablePreview { delimiter, header, rows: rows.collect(), preamble })
}

fn check(text: &str, table: &mut [Record], report: &mut Report) {
    let mut lines = LineCounter::new(text);
    for record in table.iter().filter(|record| record.open_quote || record.stray_quote) {
        let fault = match record.open_quote {
            true => "a quote is never closed",
            false => "text follows a closing quote",
        };
        report.syntax(
            lines.at(record.start),
            format_args!("{fault}, so the line's quotes are shown as text"),
        );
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
            let (found, wanted) = (record.cells.len(), first.cells.len());
            let cells = if found == 1 { "cell" } else { "cells" };
            let what = format!("the row has {found} {cells} where the first has {wanted}{others}");
            report.syntax(line_at(text, record.start), what);
        }
    }

    if table.iter().any(|record| record.cells.len() > MAX_COLUMNS) {
        table.iter_mut().for_each(|record| record.cells.truncate(MAX_COLUMNS));
        report.truncated = true;
        report.problem(
            ProblemCode::Limit,
            format!("Only the first {MAX_COLUMNS} columns are shown."),
        );
    }
}

/// The width that most of these rows have; of equals, the widest.
fn commonest(widths: impl Iterator<Item = usize>) -> Option<usize> {
    let mut counts = std::collections::BTreeMap::new();
    widths.for_each(|width| *counts.entry(width).or_insert(0) += 1);
    counts.into_iter().max_by_key(|&(_, count)| count).map(|(width, _)| width)
}

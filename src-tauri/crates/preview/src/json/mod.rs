//! JSON, with or without comments, and JSON Lines.

mod scanner;

use belay_protocol::preview::{JsonDocument, PreviewContent, ProblemCode, TreePreview};
use serde_json::value::{RawValue, to_raw_value};

use crate::formats::{Format, Read, TEXT};
use crate::reading::{Input, LineCounter, Report, first_line};
use scanner::{Fault, MAX_DEPTH, Scan, scan, skip_blanks};

pub(crate) const FORMAT: Format = Format {
    label: Some("Tree"),
    extensions: &["json", "jsonc", "geojson", "jsonld", "webmanifest", "har", "ipynb"],
    read: Read::Text(read),
    ..TEXT
};
pub(crate) const LINES: Format = Format {
    label: Some("Tree"),
    extensions: &["jsonl", "ndjson"],
    read: Read::Text(read_lines),
    ..TEXT
};

/// One value, or several in a row as `jq` prints them. A top-level array's items count as its rows.
fn read(input: &Input, report: &mut Report) -> PreviewContent {
    read_values(input, report, input.limit, false)
}

/// A value a line. A bad line costs only itself.
fn read_lines(input: &Input, report: &mut Report) -> PreviewContent {
    read_values(input, report, usize::MAX, true)
}

fn read_values(
    input: &Input,
    report: &mut Report,
    max_items: usize,
    by_line: bool,
) -> PreviewContent {
    let text = input.text;
    let mut documents = Vec::new();
    let mut lines = LineCounter::new(text);
    let mut records = 0;
    let mut start = skip_blanks(text, 0);
    while start < text.len() {
        if records == input.limit {
            report.truncated = true;
            break;
        }
        records += 1;
        let mut value = scan(text, start, max_items);
        // A value may span lines even here, so a line is read alone only when that has failed.
        let line_end =
            (by_line && value.fault.is_some()).then(|| start + first_line(&text[start..]).0.len());
        if let Some(line_end) = line_end {
            value = scan(&text[..line_end], start, max_items);
        }
        let Scan { json, end, fault } = value;
        // Closing a lone bracket would make up a value that the file does not have.
        if fault.is_none() || !matches!(&*json, "" | "{}" | "[]") {
            documents.extend(document(json, input.for_window));
        }

        let Some(fault) = fault else {
            start = skip_blanks(text, end);
            continue;
        };
        match fault {
            Fault::Enough => report.truncated = true,
            Fault::Unfinished if input.cut_end && end == text.len() => {}
            Fault::Unfinished => {
                let last = text[..end].trim_end().len();
                report.syntax(lines.at(last), "the value is not finished");
            }
            Fault::Expected(what) => {
                let found = text[end..].chars().next().unwrap_or_default();
                report.syntax(lines.at(end), format_args!("expected {what}, but found {found:?}"));
            }
            Fault::TooDeep => {
                let message =
                    format!("Line {}: values nest more than {MAX_DEPTH} deep.", lines.at(end));
                report.problem(ProblemCode::Limit, message);
            }
        }
        start = line_end.map_or(text.len(), |line_end| skip_blanks(text, line_end));
    }
    PreviewContent::Tree(TreePreview { documents })
}

fn document(json: String, as_string: bool) -> Option<JsonDocument> {
    let raw = if as_string { to_raw_value(&json) } else { RawValue::from_string(json) };
    raw.ok().map(JsonDocument)
}

//! OpenDocument spreadsheets. They store each cell as it is shown, which the library for Excel's formats leaves out.

use std::sync::LazyLock;

use quick_xml::Reader;
use quick_xml::escape::unescape;
use quick_xml::events::{BytesStart, Event};
use regex::{Captures, Regex};

use super::{Spreadsheet, number_format};
use crate::package::Package;
use crate::reading::Unreadable;
use crate::workbook::block::Cell;

/// As many characters as a cell of Excel's holds.
const MAX_SPACES: usize = 32_767;

#[derive(Default)]
struct Written {
    column: usize,
    repeats: usize,
    /// Nothing for a text.
    value: Option<String>,
    formula: String,
    shown: String,
    paragraphs: usize,
}

pub fn read(package: &mut Package, book: &mut Spreadsheet) -> Result<(), Unreadable> {
    if package.text("META-INF/manifest.xml").is_some_and(|list| list.contains("encryption-data")) {
        return Err(Unreadable::password());
    }
    read_content(&package.text("content.xml").unwrap_or_default(), book)
}

fn read_content(xml: &str, book: &mut Spreadsheet) -> Result<(), Unreadable> {
    let mut reader = Reader::from_str(xml);
    reader.config_mut().expand_empty_elements = true;
    let (mut row, mut rows, mut column) = (0usize, 1, 0usize);
    let (mut cells, mut is_in_text) = (Vec::<Written>::new(), false);
    loop {
        let event = reader.read_event().map_err(Unreadable::damaged)?;
        match event {
            Event::Start(tag) => match tag.local_name().as_ref() {
                "table" => {
                    book.start_sheet(&attribute(&tag, "name").unwrap_or_default(), None);
                    row = 0;
                }
                "table-row" => (rows, column) = (count(&tag, "number-rows-repeated"), 0),
                "table-cell" | "covered-table-cell" => {
                    let repeats = count(&tag, "number-columns-repeated");
                    cells.push(Written { column, repeats, ..Written::of(&tag) });
                    column = column.saturating_add(repeats);
                }
                "p" | "h" if let Some(cell) = cells.last_mut() => {
                    cell.shown += if cell.paragraphs > 0 { "\n" } else { "" };
                    (cell.paragraphs, is_in_text) = (cell.paragraphs + 1, true);
                }
                "s" => write(&mut cells, is_in_text, &" ".repeat(count(&tag, "c").min(MAX_SPACES))),
                "tab" => write(&mut cells, is_in_text, "\t"),
                "line-break" => write(&mut cells, is_in_text, "\n"),
                name @ ("annotation" | "shapes" | "frame" | "custom-shape"
                | "named-expressions" | "dde-links") => {
                    let kind = match name {
                        "annotation" => "comments",
                        "named-expressions" => "named ranges",
                        "dde-links" => "links to other files",
                        _ => "drawings",
                    };
                    let span = reader.read_to_end(tag.name()).map_err(Unreadable::damaged)?;
                    book.add_extra(kind, xml.get(span.start as usize..span.end as usize));
                }
                _ => {}
            },
            Event::End(tag) => match tag.local_name().as_ref() {
                "p" | "h" => is_in_text = false,
                "table-row" => {
                    cells.retain(|it| {
                        it.value.is_some() || !it.shown.is_empty() || !it.formula.is_empty()
                    });
                    // Files end with one empty row, repeated a million times.
                    let filled = if cells.is_empty() || book.sheets.is_empty() { 0 } else { rows };
                    for row in row..row.saturating_add(filled) {
                        cells.iter().try_for_each(|cell| cell.push(row, book))?;
                    }
                    row = row.saturating_add(rows);
                    cells.clear();
                }
                "document-content" => return Ok(()),
                _ => {}
            },
            Event::Text(text) => write(&mut cells, is_in_text, &text),
            Event::GeneralRef(name) => write(
                &mut cells,
                is_in_text,
                &unescape(&format!("&{};", &*name)).map_err(Unreadable::damaged)?,
            ),
            Event::Eof => return Err(Unreadable::damaged("its content stops early")),
            _ => {}
        }
    }
}

fn write(cells: &mut [Written], is_in_text: bool, text: &str) {
    if is_in_text && let Some(cell) = cells.last_mut() {
        cell.shown += text;
    }
}

impl Written {
    fn of(tag: &BytesStart) -> Self {
        let number =
            attribute(tag, "value").and_then(|it| it.parse().ok()).map(number_format::exact);
        let value = match attribute(tag, "value-type").as_deref() {
            Some("date") => attribute(tag, "date-value"),
            Some("time") => attribute(tag, "time-value"),
            Some("boolean") => attribute(tag, "boolean-value").map(|it| it.to_uppercase()),
            Some("string") => None,
            _ => number,
        };
        let formula = attribute(tag, "formula").map(|it| as_typed(&it)).unwrap_or_default();
        Self { value: value.filter(|it| !it.is_empty()), formula, ..Self::default() }
    }

    fn push(&self, row: usize, book: &mut Spreadsheet) -> Result<(), Unreadable> {
        let cell = match &self.value {
            Some(value) => Cell { formatted: &self.shown, ..Cell::plain(value) },
            None => Cell { is_text: self.paragraphs > 0, ..Cell::plain(&self.shown) },
        };
        let mut columns = self.column..self.column.saturating_add(self.repeats);
        columns.try_for_each(|column| {
            book.push([row, column], Cell { formula: &self.formula, ..cell })
        })
    }
}

/// `of:=SUM([.A1:.A3];[$Rates.B1])` is typed `=SUM(A1:A3,Rates!B1)`.
fn as_typed(formula: &str) -> String {
    static PARTS: LazyLock<Option<Regex>> =
        LazyLock::new(|| Regex::new(r#""[^"]*"|\[([^\]]*)\]|;"#).ok());
    let body = formula.split_once('=').map_or(formula, |(_, body)| body);
    let typed = |part: &Captures| match part.get(1) {
        Some(range) => {
            let ends = range.as_str().split(':').map(|end| match end.rsplit_once('.') {
                Some(("", cell)) => cell.into(),
                Some((sheet, cell)) => format!("{}!{cell}", sheet.trim_start_matches('$')),
                None => end.into(),
            });
            ends.collect::<Vec<String>>().join(":")
        }
        None if &part[0] == ";" => ",".into(),
        None => part[0].into(),
    };
    format!("={}", PARTS.as_ref().map_or(body.into(), |parts| parts.replace_all(body, typed)))
}

fn attribute(tag: &BytesStart, name: &str) -> Option<String> {
    let found = tag
        .attributes()
        .with_checks(false)
        .flatten()
        .find(|it| it.key.local_name().as_ref() == name)?;
    Some(unescape(&found.value).ok()?.into())
}

fn count(tag: &BytesStart, name: &str) -> usize {
    attribute(tag, name).and_then(|it| it.parse::<u32>().ok()).unwrap_or(1).max(1) as usize
}

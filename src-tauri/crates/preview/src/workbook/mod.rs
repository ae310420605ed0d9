//! Spreadsheets, SQLite databases and Parquet files. Each is read as a [`Book`] of sheets.

mod block;
mod book;
mod changes;
mod pairing;
mod parquet;
mod references;
mod render;
mod spreadsheet;
mod sqlite;

use belay_protocol::preview::{PreviewContent, PreviewOptions};
use belay_protocol::workbooks::{Formula, SheetPreview, WorkbookPreview};

pub(crate) use self::block::{BLOCK_ROWS, Block, Cell, Row};
pub(crate) use self::book::{Book, Head, Sheet};
use crate::compare::ComparisonSpec;
use crate::damage::MAX_CONTAINER_BYTES;
use crate::data::Data;
use crate::formats::{Format, Read, Spec, TEXT};
use crate::reading::{Report, Unreadable};
use crate::table::letters;

const COMPARISON: ComparisonSpec = ComparisonSpec {
    family: Format::Workbook,
    noun: "a workbook",
    finds_damage: true,
    ignores: "formatting, empty rows or how the file is packed",
    whole_file: Some(r#"{"sheet":null,"row":null,"column":null}"#),
    compare: |pair| changes::compare(pair, |_, bytes| spreadsheet::open(bytes.into())),
};

pub(crate) const SPEC: Spec = Spec {
    label: Some("Sheets"),
    extensions: &["xlsx", "xlsm", "xltx", "xlsb", "xls", "ods"],
    read: Read::Container(|data, options, report| read(spreadsheet::open(data)?, options, report)),
    comparison: Some(COMPARISON),
    is_binary: true,
    ..TEXT
};

pub(crate) const SQLITE_SPEC: Spec = Spec {
    label: Some("Tables"),
    extensions: &["sqlite", "sqlite3", "db", "db3"],
    read: Read::Container(|data, options, report| read(sqlite::open(data)?, options, report)),
    comparison: Some(ComparisonSpec {
        family: Format::Sqlite,
        noun: "a database",
        ignores: "how the rows are stored, free pages or SQLite's own counters",
        compare: |pair| {
            // Warnings weigh a change against all the rows, so a file that gets them is compared whole.
            let is_large = pair.bytes.iter().all(|it| it.len() as u64 > MAX_CONTAINER_BYTES);
            let wanted = if is_large { sqlite::differing_rows(pair)? } else { Default::default() };
            changes::compare(pair, |side, bytes| sqlite::open_narrowed(bytes.into(), &wanted[side]))
        },
        ..COMPARISON
    }),
    ..SPEC
};

pub(crate) const PARQUET_SPEC: Spec = Spec {
    label: Some("Rows"),
    extensions: &["parquet", "parq"],
    read: Read::Container(|data, options, report| read(parquet::open(data)?, options, report)),
    comparison: Some(ComparisonSpec {
        family: Format::Parquet,
        noun: "a Parquet file",
        ignores: "compression, encodings or row groups",
        compare: |pair| changes::compare(pair, |_, bytes| parquet::open(bytes.into())),
        ..COMPARISON
    }),
    ..SPEC
};

pub(crate) type Open = for<'a> fn(Data<'a>) -> Result<Box<dyn Book + 'a>, Unreadable>;

/// How a file of this name is opened, if it is a book.
pub(crate) fn opener(name: &[u8]) -> Option<Open> {
    match Format::of(name) {
        Format::Workbook => Some(spreadsheet::open),
        Format::Sqlite => Some(sqlite::open),
        Format::Parquet => Some(parquet::open),
        _ => None,
    }
}

fn read(
    mut book: Box<dyn Book + '_>,
    options: &PreviewOptions,
    report: &mut Report,
) -> Result<PreviewContent, Unreadable> {
    let (limit, mut sheets) = (crate::limit(options), Vec::new());
    for (at, sheet) in book.sheets().to_vec().into_iter().enumerate() {
        let mut blocks = vec![book.block(at, 0)?];
        let head = Head::of(&sheet, &blocks[0], options.header);
        let wanted = head.rows.saturating_add(limit);
        while blocks[blocks.len() - 1].len() == BLOCK_ROWS && blocks.len() * BLOCK_ROWS <= wanted {
            blocks.push(book.block(at, blocks.len())?);
        }
        let rows = || blocks.iter().flat_map(|block| block.rows());
        report.truncated |= rows().nth(wanted).is_some();
        let formulas = rows().take(wanted).flat_map(|row| {
            let cells = row.cells().filter(|(_, cell)| !cell.formula.is_empty());
            cells.map(move |(column, cell)| Formula {
                cell: format!("{}{}", letters(column), row.number),
                formula: cell.formula.into(),
            })
        });
        sheets.push(SheetPreview {
            rows: rows()
                .take(wanted)
                .skip(head.rows)
                .map(|row| row.texts(sheet.width, Cell::shown))
                .collect(),
            formulas: formulas.collect(),
            name: sheet.name,
            header: head.header,
            preamble: head.titles,
            schema: sheet.schema,
            note: sheet.note,
        });
    }
    Ok(PreviewContent::Workbook(WorkbookPreview { sheets }))
}

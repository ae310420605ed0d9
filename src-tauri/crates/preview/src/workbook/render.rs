//! A sheet as CSV in which two cells are equal only if they hold the same, so that it can be compared as a table.

use std::borrow::Cow;
use std::sync::Arc;

use super::block::{BLOCK_ROWS, Block, Cell, NULL, Row};
use super::book::{Book, Head, Sheet};
use crate::formats::MIB;
use crate::reading::Unreadable;

/// For all the sheets of a version.
const MAX_BYTES: usize = 192 * MIB as usize;
/// Stands in a formula for the number of its own row, which changes whenever a row is put in above.
const OWN_ROW: &str = "\u{1}";
/// Keeps a row that holds only white space from being taken for an empty one.
const FILLER: char = '\u{2060}';

#[derive(Default)]
pub struct Rendered {
    pub sheet: Sheet,
    pub head: Head,
    /// Kept only for a spreadsheet, where a cell may be shown otherwise than it is stored.
    blocks: Vec<Arc<Block>>,
}

/// Each sheet with its CSV.
pub fn all(
    book: &mut dyn Book,
    header: Option<bool>,
) -> Result<(Vec<Rendered>, Vec<String>), Unreadable> {
    let (mut sheets, mut texts, mut room) = (Vec::new(), Vec::new(), MAX_BYTES);
    for (at, sheet) in book.sheets().to_vec().into_iter().enumerate() {
        let (mut text, mut rendered) = (String::new(), Rendered { sheet, ..Rendered::default() });
        if let Some(names) = &rendered.sheet.columns {
            write_row(
                &mut text,
                &names.iter().map(|name| Cell::plain(name)).collect::<Vec<_>>(),
                0,
            );
        }
        for index in 0.. {
            let block = book.block(at, index)?;
            if index == 0 {
                rendered.head = Head::of(&rendered.sheet, &block, header);
            }
            let mut cells = vec![Cell::default(); rendered.sheet.width];
            for (place, row) in (index * BLOCK_ROWS..).zip(block.rows()) {
                row.spread(&mut cells);
                if place < rendered.head.rows {
                    cells.iter_mut().for_each(|cell| *cell = Cell::plain(cell.as_written()));
                }
                write_row(&mut text, &cells, row.number);
                if text.len() > room {
                    let most = MAX_BYTES as u64 / MIB;
                    return Err(Unreadable::limit(format!(
                        "Its cells hold more than {most} MiB, the most that Belay compares."
                    )));
                }
            }
            let is_last = block.len() < BLOCK_ROWS;
            rendered.blocks.extend(rendered.sheet.columns.is_none().then_some(block));
            if is_last {
                break;
            }
        }
        room = room.saturating_sub(text.len());
        sheets.push(rendered);
        texts.push(text);
    }
    Ok((sheets, texts))
}

fn write_row(text: &mut String, cells: &[Cell], number: u64) {
    let is_blank =
        cells.iter().all(|cell| cell.formula.is_empty() && cell.value.trim_ascii().is_empty());
    for (column, cell) in cells.iter().enumerate() {
        let exact: Cow<str> = match *cell {
            Cell { value, .. } if is_blank && column == 0 => format!("{FILLER}{value}").into(),
            Cell { formula: "", value, is_text: true, .. } if is_disguised(value) => {
                format!("{value} ").into()
            }
            Cell { formula: "", value, .. } => value.into(),
            Cell { formula, .. } => without_own_row(formula.trim_end(), number).into(),
        };
        if column > 0 {
            text.push(',');
        }
        if exact.bytes().fold(false, |any, byte| any | matches!(byte, b',' | b'"' | b'\n' | b'\r'))
        {
            let doubled =
                if exact.contains('"') { exact.replace('"', "\"\"").into() } else { exact };
            text.extend(["\"", &doubled, "\""]);
        } else {
            text.push_str(&exact);
        }
    }
    text.push('\n');
}

/// Whether a text could be taken for a value of another type. In the CSV it then has one more space at its end.
fn is_disguised(text: &str) -> bool {
    let text = text.trim_end_matches(' ');
    match text.as_bytes().first() {
        Some(b'0'..=b'9' | b'-') => text.parse::<f64>().is_ok(),
        Some(b'=') => true,
        _ => matches!(text, NULL | "TRUE" | "FALSE") || text.starts_with("x'"),
    }
}

pub fn is_formula(exact: &str) -> bool {
    exact.starts_with('=') && !exact.ends_with(' ')
}

fn without_own_row(formula: &str, number: u64) -> String {
    let (mut text, mut done) = (String::with_capacity(formula.len()), 0);
    for (at, digits) in formula.match_indices(&number.to_string()) {
        let (before, after) = (&formula[..at], &formula[at + digits.len()..]);
        let goes_on = after.starts_with(|c: char| c.is_alphanumeric() || "(!_.'\"".contains(c));
        if before.ends_with(|c: char| c.is_ascii_uppercase()) && !goes_on {
            text.extend([&formula[done..at], OWN_ROW]);
            done = at + digits.len();
        }
    }
    text + &formula[done..]
}

impl Rendered {
    /// Of the rows below the header.
    fn row(&self, index: usize) -> Option<Row<'_>> {
        let place = index + self.head.rows;
        self.blocks.get(place / BLOCK_ROWS)?.get(place % BLOCK_ROWS)
    }

    pub fn number(&self, row: usize) -> u64 {
        self.row(row).map_or(row as u64 + 1, |row| row.number)
    }

    /// What a person reads for a cell of the CSV. `precise` is for two that would read the same.
    pub fn shown(&self, [row, column]: [usize; 2], exact: &str, precise: bool) -> String {
        let exact = exact.trim_start_matches(FILLER);
        let plain = exact.strip_suffix(' ').filter(|text| is_disguised(text));
        let cell = self.row(row).and_then(|row| row.cells().find(|(at, _)| *at == column));
        match (cell, plain) {
            (Some((_, cell)), _) if !precise => cell.as_written().into(),
            (Some((_, cell)), _) if is_formula(exact) => {
                format!("{} in row {}", cell.formula, self.number(row))
            }
            (_, Some(text)) if precise => format!("'{text}'"),
            _ => plain.unwrap_or(exact).into(),
        }
    }
}

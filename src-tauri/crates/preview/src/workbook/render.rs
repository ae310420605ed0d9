//! A sheet as CSV in which two cells are equal only if they hold the same, so that it can be compared as a table.

use std::borrow::Cow;
use std::sync::Arc;

use super::block::{BLOCK_ROWS, Block, Cell, NULL, Row};
use super::book::{Book, Head, Sheet};
use super::references::shape;
use crate::formats::MIB;
use crate::reading::Unreadable;

/// For all the sheets of a version.
const MAX_BYTES: usize = 192 * MIB as usize;
/// Keeps a row that holds only white space from being taken for an empty one.
const FILLER: char = '\u{2060}';

#[derive(Default)]
pub struct Rendered {
    pub sheet: Sheet,
    pub head: Head,
    /// Kept only where the CSV does not tell how a cell is shown, or the number of its row.
    blocks: Vec<Arc<Block>>,
}

/// What stands in the CSV for a formula.
type Spelling<'s> = &'s dyn Fn(&str) -> Cow<str>;

/// Each sheet with its CSV, in which formulas have no references.
pub fn all(
    book: &mut dyn Book,
    header: Option<bool>,
) -> Result<Vec<(Rendered, String)>, Unreadable> {
    let (mut sheets, mut room) = (Vec::new(), MAX_BYTES);
    for (at, sheet) in book.sheets().to_vec().into_iter().enumerate() {
        let (mut text, mut rendered) = (String::new(), Rendered { sheet, ..Rendered::default() });
        if let Some(names) = &rendered.sheet.columns {
            write_row(
                &mut text,
                &names.iter().map(|name| Cell::plain(name)).collect::<Vec<_>>(),
                &shape,
            );
        }
        for index in 0.. {
            let block = book.block(at, index)?;
            if index == 0 {
                rendered.head = Head::of(&rendered.sheet, &block, header);
            }
            rendered.write_block(&mut text, &block, index, &shape);
            if text.len() > room {
                let most = MAX_BYTES as u64 / MIB;
                return Err(Unreadable::limit(format!(
                    "Its cells hold more than {most} MiB, the most that Belay compares."
                )));
            }
            let is_last = block.len() < BLOCK_ROWS;
            rendered.blocks.extend(
                (rendered.sheet.columns.is_none() || rendered.sheet.is_narrowed).then_some(block),
            );
            if is_last {
                break;
            }
        }
        room -= text.len();
        sheets.push((rendered, text));
    }
    Ok(sheets)
}

fn write_row(text: &mut String, cells: &[Cell], spelling: Spelling) {
    let is_blank =
        cells.iter().all(|cell| cell.formula.is_empty() && cell.value.trim_ascii().is_empty());
    for (column, cell) in cells.iter().enumerate() {
        let exact: Cow<str> = match *cell {
            Cell { value, .. } if is_blank && column == 0 => format!("{FILLER}{value}").into(),
            Cell { formula: "", value, is_text: true, .. } if is_disguised(value) => {
                format!("{value} ").into()
            }
            Cell { formula: "", value, .. } => value.into(),
            Cell { formula, .. } => spelling(formula.trim_end()),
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

impl Rendered {
    /// A spreadsheet's CSV again.
    pub fn written(&self, spelling: Spelling) -> String {
        let mut text = String::new();
        self.blocks
            .iter()
            .enumerate()
            .for_each(|(index, block)| self.write_block(&mut text, block, index, spelling));
        text
    }

    fn write_block(&self, text: &mut String, block: &Block, index: usize, spelling: Spelling) {
        let mut cells = vec![Cell::default(); self.sheet.width];
        for (place, row) in (index * BLOCK_ROWS..).zip(block.rows()) {
            row.spread(&mut cells);
            if place < self.head.rows {
                cells.iter_mut().for_each(|cell| {
                    *cell = Cell { formula: cell.formula, ..Cell::plain(cell.shown()) }
                });
            }
            write_row(text, &cells, spelling);
        }
    }

    pub fn set_header(&mut self, has_header: bool) {
        if let Some(first) = self.blocks.first() {
            self.head = Head::of(&self.sheet, first, Some(has_header));
        }
    }

    /// Of a spreadsheet, with its titles and header.
    pub fn rows(&self) -> impl Iterator<Item = Row<'_>> {
        self.blocks.iter().flat_map(|block| block.rows())
    }

    /// Of the rows below the header.
    fn row(&self, index: usize) -> Option<Row<'_>> {
        let place = index + self.head.rows;
        self.blocks.get(place / BLOCK_ROWS)?.get(place % BLOCK_ROWS)
    }

    /// Among the rows of a preview.
    pub fn index(&self, row: usize) -> usize {
        if self.sheet.is_narrowed { self.number(row) as usize - 1 } else { row }
    }

    pub fn number(&self, row: usize) -> u64 {
        self.row(row).map_or(row as u64 + 1, |row| row.number)
    }

    /// What a person reads for a cell of the CSV. `precise` is for two that would read the same.
    pub fn shown(&self, [row, column]: [usize; 2], exact: &str, precise: bool) -> String {
        let exact = exact.trim_start_matches(FILLER);
        let plain = exact.strip_suffix(' ').filter(|text| is_disguised(text));
        let cell = self.row(row).and_then(|row| row.cells().find(|(at, _)| *at == column));
        match (cell.map(|(_, cell)| cell), plain) {
            (Some(cell), _) if !precise => cell.as_written().into(),
            (Some(Cell { formula: "", is_text: true, value, .. }), _) => format!("'{value}'"),
            (Some(Cell { formula: "", formatted: "", .. }), _) => exact.into(),
            (Some(Cell { formula: "", formatted, .. }), _) => format!("{formatted} ({exact})"),
            (Some(Cell { formula, .. }), _) if formula != exact => {
                format!("{formula}, whose cells are now {exact}")
            }
            (_, Some(text)) if precise => format!("'{text}'"),
            _ => plain.unwrap_or(exact).into(),
        }
    }
}

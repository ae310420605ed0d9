//! Excel and OpenDocument workbooks, read whole. The content decides which it is, since names are often wrong.

mod biff;
mod excel;
mod number_format;
mod ods;

use std::sync::Arc;

use super::block::{BLOCK_ROWS, Block, Cell};
use super::book::{Book, Count, Sheet};
use crate::align::digest;
use crate::compare::{Extras, MAX_BYTES};
use crate::data::Data;
use crate::formats::MIB;
use crate::package::{COMPOUND_MAGIC, Package, is_encrypted};
use crate::reading::Unreadable;
use crate::table::MAX_COLUMNS;

const MAX_CELLS: usize = 5_000_000;
const MAX_TEXT_BYTES: usize = 192 * MIB as usize;

#[derive(Default)]
struct Spreadsheet {
    sheets: Vec<Sheet>,
    blocks: Vec<Vec<Arc<Block>>>,
    extras: Extras,
    /// The last sheet's last rows, and the number of its last.
    open: Block,
    row: u64,
    cells: usize,
    bytes: usize,
}

pub fn open(data: Data<'_>) -> Result<Box<dyn Book + '_>, Unreadable> {
    let (bytes, mut book) = (data.whole(MAX_BYTES)?, Spreadsheet::default());
    if is_encrypted(&bytes) {
        return Err(Unreadable::password());
    } else if bytes.starts_with(COMPOUND_MAGIC) {
        excel::read_xls(&bytes, &mut book)?;
    } else if bytes.starts_with(b"PK") {
        let mut package = Package::open(&bytes)?;
        book.extras = package.extras(&[]);
        if package.has("content.xml") {
            ods::read(&mut package, &mut book)?;
        } else if package.has("xl/workbook.bin") {
            excel::read_xlsb(&bytes, &mut book)?;
        } else {
            excel::read_xlsx(&bytes, &mut book)?;
            excel::note_sheet_parts(&mut package, &mut book);
        }
    } else {
        let why = "The file does not begin as a workbook does. It may be CSV or HTML under a workbook's name.";
        return Err(Unreadable::new(why));
    }
    book.close_block();
    Ok(Box::new(book))
}

impl Spreadsheet {
    fn start_sheet(&mut self, name: &str, note: Option<&str>) {
        self.close_block();
        self.sheets.push(Sheet {
            name: name.into(),
            note: note.map(String::from),
            ..Sheet::default()
        });
        self.blocks.push(Vec::new());
        self.row = 0;
        if note.is_some() {
            self.add_extra("which sheets are hidden", (name, note));
        }
    }

    /// Rows and columns count from 0.
    fn push(&mut self, [row, column]: [usize; 2], cell: Cell) -> Result<(), Unreadable> {
        let Some(sheet) =
            self.sheets.last_mut().filter(|_| !cell.value.is_empty() || !cell.formula.is_empty())
        else {
            return Ok(());
        };
        self.cells += 1;
        self.bytes += cell.value.len() + cell.formatted.len() + cell.formula.len();
        if column >= MAX_COLUMNS || self.cells > MAX_CELLS || self.bytes > MAX_TEXT_BYTES {
            let why = "The workbook has more than Belay reads: 5 million cells, 16,384 columns or 192 MiB of text.";
            return Err(Unreadable::limit(why));
        }
        sheet.width = sheet.width.max(column + 1);
        sheet.has_formulas |= !cell.formula.is_empty();
        if !cell.formula.is_empty() && !cell.value.is_empty() {
            self.add_extra("the results of formulas", cell.value);
        }
        if self.row != row as u64 + 1 {
            if self.open.len() == BLOCK_ROWS {
                self.close_block();
            }
            self.row = row as u64 + 1;
            self.open.start_row(self.row);
        }
        self.open.push(column, cell);
        Ok(())
    }

    fn add_extra(&mut self, kind: &'static str, part: impl std::hash::Hash) {
        let sum = self.extras.entry(kind).or_default();
        *sum = sum.wrapping_add(digest(part));
    }

    fn close_block(&mut self) {
        if let Some(blocks) = self.blocks.last_mut() {
            blocks.push(Arc::new(std::mem::take(&mut self.open)));
        }
    }
}

impl Book for Spreadsheet {
    fn sheets(&self) -> &[Sheet] {
        &self.sheets
    }

    fn block(&mut self, sheet: usize, index: usize) -> Result<Arc<Block>, Unreadable> {
        Ok(self.blocks[sheet].get(index).cloned().unwrap_or_default())
    }

    fn count(&mut self, sheet: usize) -> Result<Count, Unreadable> {
        Ok(Count {
            rows: self.blocks[sheet].iter().map(|it| it.len() as u64).sum(),
            is_final: true,
        })
    }

    fn extras(&self) -> Extras {
        self.extras.clone()
    }
}

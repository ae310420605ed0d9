//! A sheet of a workbook, a database or a Parquet file, a page at a time.

use std::sync::Arc;
use std::time::Instant;

use belay_protocol::compare::CompareOptions;
use belay_protocol::paging::*;
use belay_protocol::workbooks::PagedBook;
use belay_protocol::{OsText, Result};
use foldhash::HashMap;
use unicode_width::UnicodeWidthStr;

use super::page::{MAX_COPIED, check_count, clip_row, find_row, place, too_many_bytes};
use super::reader::WORK_PER_QUESTION;
use super::selection::Selection;
use super::table::{SAMPLE_ROWS, WIDEST};
use crate::Source;
use crate::data::Data;
use crate::formats::MIB;
use crate::reading::{Unreadable, guarded};
use crate::table::Kind;
use crate::workbook::{BLOCK_ROWS, Block, Book, Cell, Head, Open, Row, Sheet};

const MAX_KEPT_BYTES: usize = 96 * MIB as usize;
/// The rows of a sorted page lie all over the file, so it has to fit in what is kept.
const MAX_SORTED_CELLS: u64 = 3_000_000;

pub struct BookReader {
    name: Vec<u8>,
    book: Box<dyn Book>,
    size: u64,
    origin: PageOrigin,
    header: Option<bool>,
    open: Option<OpenSheet>,
    selection: Selection,
    halted: bool,
    kept: HashMap<usize, Arc<Block>>,
}

#[derive(Default)]
struct OpenSheet {
    index: usize,
    sheet: Sheet,
    head: Head,
    columns: Vec<PagedColumn>,
    /// Below the header, so far.
    rows: u64,
    is_counted: bool,
}

impl BookReader {
    pub fn open(name: &[u8], source: Source, options: &CompareOptions, open: Open) -> Result<Self> {
        let origin =
            if matches!(source, Source::File(_)) { PageOrigin::Disk } else { PageOrigin::Store };
        let data = Data::from(source);
        let size = data.size();
        let book = guarded(|| {
            if size == 0 { Err(Unreadable::new("The file is empty.")) } else { open(data) }
        });
        Ok(Self {
            name: name.into(),
            book: book.map_err(|why| why.into_error(OsText(name.into())))?,
            size,
            origin,
            header: options.header,
            open: None,
            selection: Selection::default(),
            halted: false,
            kept: HashMap::default(),
        })
    }

    pub fn page(&mut self, wanted: &RowRequest) -> Result<Page> {
        check_count(wanted)?;
        self.halted = wanted.halted;
        let index =
            wanted.query.sheet.map(|at| at as usize).filter(|&at| at < self.book.sheets().len());
        let index = index.unwrap_or(0);
        if self.open.as_ref().is_none_or(|open| open.index != index) {
            (self.open, self.selection, self.kept) = Default::default();
            self.open = Some(self.reading(|reader| reader.open_sheet(index))?);
        }
        let query = RowQuery {
            sort: wanted.query.sort.filter(|_| self.unsortable().is_none()),
            ..wanted.query.clone()
        };
        if query != self.selection.query {
            self.selection = Selection::new(query)?;
        }
        let began = Instant::now();
        while self.reading(Self::step)? && began.elapsed() < WORK_PER_QUESTION {}

        let mut page = self.describe();
        let goal = wanted.goal.map(|goal| {
            if goal == RowTarget::Opening { RowTarget::Row { index: 0 } } else { goal }
        });
        page.found = goal.and_then(|goal| find_row(&self.selection, goal, &page));
        let indexes =
            place(&mut page, wanted).filter_map(|position| self.selection.row_at(position));
        let mut indexes: Vec<(u64, usize)> = indexes.zip(0..).collect();
        indexes.sort_unstable();
        let (mut rows, mut bytes) = (Vec::new(), 0);
        for (index, place) in indexes {
            let Some(mut row) = self.reading(|reader| reader.row(index))? else { continue };
            bytes += row.cells.iter().map(|cell| cell.len() as u64).sum::<u64>();
            if !wanted.whole {
                clip_row(&mut row, &self.selection);
            } else if bytes > MAX_COPIED {
                return Err(too_many_bytes());
            }
            rows.push((place, row));
        }
        rows.sort_unstable_by_key(|(place, _)| *place);
        Ok(Page { rows: rows.into_iter().map(|(_, row)| row).collect(), ..page })
    }

    /// Does a moment's work, and says whether there was any. An error is left for the next question to meet.
    pub fn work(&mut self) -> bool {
        self.reading(Self::step).unwrap_or(false)
    }

    fn reading<T>(
        &mut self,
        read: impl FnOnce(&mut Self) -> std::result::Result<T, Unreadable>,
    ) -> Result<T> {
        guarded(|| read(self)).map_err(|why| why.into_error(OsText(self.name.clone())))
    }

    fn open_sheet(&mut self, index: usize) -> std::result::Result<OpenSheet, Unreadable> {
        let Some(sheet) = self.book.sheets().get(index).cloned() else {
            return Ok(OpenSheet { is_counted: true, ..OpenSheet::default() });
        };
        let first = self.block(index, 0)?;
        let head = Head::of(&sheet, &first, self.header);
        let sample = first.rows().skip(head.rows).take(SAMPLE_ROWS);
        let sample: Vec<_> = sample.map(|row| row.texts(sheet.width, Cell::shown)).collect();
        let columns = (0..sheet.width).map(|at| {
            let cells = sample.iter().map(|row| row[at].trim());
            PagedColumn {
                name: head.header.as_ref().and_then(|names| names.get(at).cloned()),
                width: cells
                    .clone()
                    .map(|cell| belay_protocol::words::clip(cell, WIDEST).width())
                    .max()
                    .unwrap_or(0),
                kind: Kind::of(cells, ',').into(),
            }
        });
        Ok(OpenSheet { index, columns: columns.collect(), sheet, head, rows: 0, is_counted: false })
    }

    fn block(&mut self, sheet: usize, index: usize) -> std::result::Result<Arc<Block>, Unreadable> {
        if let Some(block) = self.kept.get(&index) {
            return Ok(block.clone());
        }
        if self.kept.values().map(|block| block.bytes()).sum::<usize>() > MAX_KEPT_BYTES {
            self.kept.clear();
        }
        self.book.block(sheet, index).inspect(|block| _ = self.kept.insert(index, block.clone()))
    }

    /// The block that holds a row of data, and the row's place in it.
    fn locate(&mut self, row: u64) -> std::result::Result<(Arc<Block>, usize), Unreadable> {
        let Some(open) = &self.open else { return Ok(Default::default()) };
        let place = row as usize + open.head.rows;
        Ok((self.block(open.index, place / BLOCK_ROWS)?, place % BLOCK_ROWS))
    }

    fn texts(&self, row: Row) -> Vec<String> {
        let width = self.open.as_ref().map_or(0, |open| open.sheet.width);
        row.texts(
            width,
            if self.selection.query.formulas == Some(true) {
                Cell::as_written
            } else {
                Cell::shown
            },
        )
    }

    fn row(&mut self, index: u64) -> std::result::Result<Option<PageRow>, Unreadable> {
        let (block, place) = self.locate(index)?;
        Ok(block.get(place).map(|row| {
            let formulas = row.cells().filter(|(_, cell)| !cell.formula.is_empty());
            let formulas =
                formulas.map(|(column, cell)| (column as u32, cell.formula.into())).collect();
            PageRow {
                index,
                number: Some(row.number),
                cells: self.texts(row),
                formulas,
                ..PageRow::default()
            }
        }))
    }

    /// False when there is nothing to do.
    fn step(&mut self) -> std::result::Result<bool, Unreadable> {
        let Some(open) = &mut self.open else { return Ok(false) };
        let to_select = self.selection.next_row().filter(|&row| !self.halted && row < open.rows);
        if let Some(row) = to_select {
            let (block, place) = self.locate(row)?;
            if block.len() <= place {
                return Err(Unreadable::damaged("it has fewer rows than it says"));
            }
            for row in block.rows().skip(place) {
                let cells = self.texts(row);
                self.selection.add_cells(&cells);
            }
        } else if !open.is_counted {
            let count = self.book.count(open.index)?;
            (open.rows, open.is_counted) =
                (count.rows.saturating_sub(open.head.rows as u64), count.is_final);
            if self.selection.order.is_some() && self.unsortable().is_some() {
                self.selection = Selection::default();
            }
        } else if let Some(order) =
            self.selection.order.as_mut().filter(|it| !it.is_current && !self.halted)
        {
            order.sort(',');
        } else {
            return Ok(false);
        }
        Ok(true)
    }

    fn unsortable(&self) -> Option<String> {
        let open = self.open.as_ref()?;
        let why =
            "Sorting stops at 3 million cells. Filter and search still cover the whole table.";
        (open.rows.saturating_mul(open.sheet.width as u64) > MAX_SORTED_CELLS).then(|| why.into())
    }

    fn describe(&self) -> Page {
        let nothing = OpenSheet::default();
        let OpenSheet { index, sheet, head, columns, rows, is_counted } =
            self.open.as_ref().unwrap_or(&nothing);
        let is_sorting = self.selection.order.as_ref().is_some_and(|order| !order.is_current);
        let work = match self.selection.next_row() {
            Some(row) if is_sorting => Some((PageTask::Sorting, row)),
            Some(row) if row < *rows || !is_counted => Some((PageTask::Searching, row)),
            _ => (!is_counted).then_some((PageTask::Counting, 0)),
        };
        let book = PagedBook {
            sheets: self.book.sheets().iter().map(|it| it.name.clone()).collect(),
            sheet: *index as u32,
            schema: sheet.schema.clone(),
            note: sheet.note.clone(),
            has_formulas: sheet.has_formulas,
            has_schema_names: sheet.columns.is_some(),
        };
        Page {
            first: 0,
            rows: Vec::new(),
            shown: self.selection.count(*rows),
            total: *rows,
            matches: self.selection.matches.count(),
            found: None,
            provisional: false,
            work: work.map(|(task, row)| PageProgress {
                task,
                done: (row as f64 / (*rows).max(1) as f64).min(1.0),
            }),
            size: self.size,
            form: PageKind::Table(PagedTable {
                delimiter: ',',
                has_header: head.header.is_some(),
                preamble: head.titles.clone(),
                columns: columns.clone(),
                unsortable: self.unsortable(),
                book: Some(book),
            }),
            change: None,
            origin: self.origin,
            problems: Vec::new(),
        }
    }
}

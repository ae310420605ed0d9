//! Answers a question with what a reader knows so far.

use std::borrow::Cow;
use std::ops::Range;

use belay_protocol::paging::*;
use belay_protocol::preview::{ColorSpan, LogLevel};
use belay_protocol::{Error, ErrorCode, Result};

use super::Change;
use super::clip::{Clipped, clip};
use super::content::ReadResult;
use super::levels::{classify, painted};
use super::reader::Reader;
use super::selection::Selection;
use super::shape::Shape;
use crate::formats::MIB;
use crate::reading::first_line;

const MAX_ROWS: u32 = 10_000;
pub const MAX_COPIED: u64 = 16 * MIB;
/// Read for a page that cannot wait for the count.
const PROVISIONAL_BYTES: u64 = 128 << 10;

impl Reader {
    pub(super) fn answer(
        &self,
        wanted: &RowRequest,
        change: Option<Change>,
    ) -> ReadResult<Result<Page>> {
        let change = change.filter(|change| change.from < self.content.stamp.size);
        let total = self.index.end.rows;
        let problems = self.shape.problem().into_iter().chain(self.index.problems(&self.content));
        let mut page = Page {
            first: 0,
            rows: Vec::new(),
            shown: self.selection.count(total),
            total,
            matches: self.selection.matches.count(),
            found: None,
            provisional: false,
            work: self.progress(),
            size: self.content.stamp.size,
            form: self.form(),
            change: change.map_or(Ok(None), |change| self.changed_rows(change))?,
            origin: if self.content.is_stored() { PageOrigin::Store } else { PageOrigin::Disk },
            problems: problems.collect(),
        };

        let goal = wanted.goal.map(|goal| match (goal, page.change) {
            (RowTarget::Opening, Some(ChangedRows { index, .. })) => RowTarget::Row { index },
            (RowTarget::Opening, None) if change.is_some() => goal,
            (RowTarget::Opening, None) => match self.shape {
                Shape::Lines { opens_at_end: true, .. } => RowTarget::End,
                _ => RowTarget::Row { index: 0 },
            },
            _ => goal,
        });
        if matches!(self.shape, Shape::Lines { .. })
            && !self.index.is_complete(&self.content)
            && !self.selection.hides()
            && let Some(goal @ (RowTarget::Opening | RowTarget::End)) = goal
        {
            let from = change.filter(|_| goal == RowTarget::Opening).map(|change| change.from);
            return self.provisional_page(page, from, wanted.count as usize).map(Ok);
        }

        page.found = goal.and_then(|goal| self.find(goal, &page));
        let positions = place(&mut page, wanted);
        Ok(self.rows(positions, wanted.whole)?.map(|rows| Page { rows, ..page }))
    }

    fn form(&self) -> PageKind {
        match &self.shape {
            Shape::Binary => PageKind::Binary,
            Shape::Lines { .. } => PageKind::Lines { levels: self.levels.counts() },
            Shape::Table(table) => {
                let mut table = PagedTable { unsortable: self.unsortable(), ..table.describe() };
                if let Some(order) = &self.selection.order
                    && let Some(kind) = order.kind
                    && let Some(column) = table.columns.get_mut(order.sort.column)
                {
                    column.kind = kind.into();
                }
                PageKind::Table(table)
            }
        }
    }

    fn changed_rows(&self, change: Change) -> ReadResult<Option<ChangedRows>> {
        let row_at = |offset| self.index.row_at(offset, &self.content, &self.shape);
        let Some(index) = row_at(change.from)? else { return Ok(None) };
        let end = change.to.map_or(Ok(None), row_at)?.unwrap_or(self.index.end.rows);
        let appended = change.appended.then(|| end.saturating_sub(index));
        Ok(Some(ChangedRows { index, appended }))
    }

    fn find(&self, goal: RowTarget, page: &Page) -> Option<FoundRow> {
        let RowTarget::Error { from, back } = goal else {
            return find_row(&self.selection, goal, page);
        };
        let found = self.selection.find(&self.levels.errors, from, back, page.work.is_none())?;
        Some(FoundRow { position: found.position.min(page.shown.checked_sub(1)?), ordinal: None })
    }

    fn rows(&self, positions: Range<u64>, whole: bool) -> ReadResult<Result<Vec<PageRow>>> {
        let indexes = positions.filter_map(|position| self.selection.row_at(position));
        let mut wanted: Vec<(u64, usize)> =
            indexes.filter(|&index| index < self.index.end.rows).zip(0..).collect();
        wanted.sort_unstable();
        let (mut rows, mut bytes) = (Vec::with_capacity(wanted.len()), 0);
        let mut wanted = wanted.into_iter().peekable();

        while let Some(&(first, _)) = wanted.peek() {
            let block = self.index.block_with_row(first, &self.content)?;
            let text = self.content.decode(&block.bytes).0;
            let mut indexes = block.rows.clone();
            let mut next_wanted = || {
                let index = indexes.next()?;
                wanted.next_if(|(other, _)| *other == index)
            };
            let mut keep = |place: usize, mut row: PageRow| {
                bytes += row.cells.iter().map(|cell| cell.len() as u64).sum::<u64>();
                if !whole {
                    clip_row(&mut row, &self.selection);
                }
                rows.push((place, row));
            };
            if let Shape::Table(table) = &self.shape {
                table.for_each_row(&text, |cells| {
                    if let Some((index, place)) = next_wanted() {
                        let cells = cells.iter().map(|cell| cell.to_string()).collect();
                        keep(place, row(index, Some(index + 1), cells));
                    }
                });
            } else {
                let mut above = None;
                for ((line, colors), number) in painted(&text).zip(block.start.lines + 1..) {
                    let Some((index, place)) = next_wanted() else { continue };
                    above = self.levels.of(index).unwrap_or_else(|| classify(&line, above).0);
                    keep(place, line_row(index, Some(number), (line, colors), above));
                }
            }
            while wanted.next_if(|(index, _)| *index < block.rows.end).is_some() {}
            if whole && bytes > MAX_COPIED {
                return Ok(Err(too_many_bytes()));
            }
        }
        rows.sort_unstable_by_key(|(place, _)| *place);
        Ok(Ok(rows.into_iter().map(|(_, row)| row).collect()))
    }

    /// The lines from an offset, or else the last ones.
    fn provisional_page(&self, page: Page, from: Option<u64>, count: usize) -> ReadResult<Page> {
        let start =
            self.content.align_to_unit(from.unwrap_or(page.size.saturating_sub(PROVISIONAL_BYTES)));
        let bytes =
            self.content.lines_from(start, PROVISIONAL_BYTES + 2, PROVISIONAL_BYTES + 2)?.bytes;
        let text = self.content.decode(&bytes).0;
        let whole_lines =
            Some(first_line(&text).1).filter(|rest| from.is_none() && !rest.is_empty());
        let lines: Vec<_> = painted(whole_lines.unwrap_or(&text)).collect();
        let skipped = if from.is_some() { 0 } else { lines.len().saturating_sub(count) };

        let mut above = None;
        let rows = lines.into_iter().skip(skipped).take(count).zip(0..).map(|(line, index)| {
            above = classify(&line.0, above).0;
            let mut row = line_row(index, None, line, above);
            clip_row(&mut row, &self.selection);
            row
        });
        let rows: Vec<_> = rows.collect();
        let shown = rows.len() as u64;
        let position = if from.is_some() { 0 } else { shown.saturating_sub(1) };
        let found = Some(FoundRow { position, ordinal: None });
        Ok(Page { rows, shown, found, provisional: true, change: None, ..page })
    }
}

pub fn check_count(wanted: &RowRequest) -> Result<()> {
    if wanted.count > MAX_ROWS { Err(too_much(format!("{MAX_ROWS} rows"))) } else { Ok(()) }
}

pub fn too_many_bytes() -> Error {
    too_much(format!("{} MiB", MAX_COPIED / MIB))
}

pub fn find_row(selection: &Selection, goal: RowTarget, page: &Page) -> Option<FoundRow> {
    let last = page.shown.checked_sub(1)?;
    let is_selected = page.work.is_none_or(|work| work.task == PageTask::Levels);
    let position = match goal {
        RowTarget::Opening | RowTarget::Error { .. } => None,
        RowTarget::End => Some(last),
        RowTarget::Row { index } => {
            selection.position_of(index).filter(|&at| at <= last || is_selected)
        }
        RowTarget::Match { from, back } => {
            return selection.find(&selection.matches, from, back, is_selected);
        }
    };
    position.map(|position| FoundRow { position: position.min(last), ordinal: None })
}

/// Sets where the page starts, and gives the positions of its rows.
pub fn place(page: &mut Page, wanted: &RowRequest) -> Range<u64> {
    let count = u64::from(wanted.count);
    let first = page.found.map_or(wanted.first, |it| it.position.saturating_sub(count / 2));
    page.first = if wanted.whole { first } else { first.min(page.shown.saturating_sub(count)) };
    page.first..page.shown.min(page.first.saturating_add(count))
}

pub fn clip_row(row: &mut PageRow, selection: &Selection) {
    for cell in &mut row.cells {
        match clip(cell, selection.pattern.as_ref()) {
            Clipped::No => continue,
            Clipped::AtEnd => row.colors.retain(|span| span.start < cell.len()),
            Clipped::AtStart => row.colors.clear(),
        }
        row.clipped = true;
    }
}

fn row(index: u64, number: Option<u64>, cells: Vec<String>) -> PageRow {
    PageRow { index, number, cells, ..PageRow::default() }
}

fn line_row(
    index: u64,
    number: Option<u64>,
    (line, colors): (Cow<str>, Vec<ColorSpan>),
    level: Option<LogLevel>,
) -> PageRow {
    PageRow { level, colors, ..row(index, number, vec![line.into_owned()]) }
}

fn too_much(most: String) -> Error {
    let message = format!("At most {most} can be copied at once.");
    Error::new(ErrorCode::TooLarge, message, "Select fewer rows.")
}

//! Which rows a query shows, in which order, and which of them match.

use belay_protocol::paging::{FoundRow, RowQuery};
use belay_protocol::{Error, ErrorCode, Result};
use regex::{Regex, RegexBuilder};

use super::index::Block;
use super::levels::{Levels, painted};
use super::order::Order;
use super::row_set::RowSet;
use super::shape::Shape;

const LONGEST_SEARCH: usize = 1_000;

#[derive(Default)]
pub struct Selection {
    pub query: RowQuery,
    pub pattern: Option<Regex>,
    pub order: Option<Order>,
    shown: RowSet,
    /// Only among those shown.
    pub matches: RowSet,
}

impl Selection {
    pub fn new(query: RowQuery) -> Result<Self> {
        let too_long = || {
            let message = format!("A search can have at most {LONGEST_SEARCH} characters.");
            Error::new(ErrorCode::Invalid, message, "Search for a part of it.")
        };
        if query.text.chars().count() > LONGEST_SEARCH {
            return Err(too_long());
        }
        let literal = regex::escape(&query.text);
        let pattern = (!literal.is_empty())
            .then(|| RegexBuilder::new(&literal).case_insensitive(true).build());
        let pattern = pattern.transpose().map_err(|_| too_long())?;
        Ok(Self { order: query.sort.map(Order::new), query, pattern, ..Self::default() })
    }

    /// The next row to look at, unless the query needs no pass.
    pub fn next_row(&self) -> Option<u64> {
        let has_work = self.pattern.is_some() || self.order.is_some() || self.hides();
        has_work.then(|| self.shown.known())
    }

    pub fn read(&mut self, block: &Block, text: &str, shape: &Shape, levels: &Levels) {
        // Quotes and escape codes are all that makes a row's text differ from the file's.
        let is_plain = match shape {
            Shape::Table(_) => !self.query.text.contains('"'),
            _ => !text.contains('\x1b'),
        };
        let pattern = self.pattern.clone().filter(|pattern| !is_plain || pattern.is_match(text));
        let may_show = pattern.is_some() || !self.filters_by_text();
        match (shape, &pattern) {
            (Shape::Table(table), _) if pattern.is_some() || may_show && self.order.is_some() => {
                table.for_each_row(text, |cells| self.add_cells(cells));
            }
            (_, Some(pattern)) => {
                painted(text)
                    .for_each(|(line, _)| _ = self.add_row(pattern.is_match(&line), levels));
            }
            _ => block.rows.clone().for_each(|_| _ = self.add_row(false, levels)),
        }
    }

    /// Takes in a table's next row.
    pub fn add_cells(&mut self, cells: &[impl AsRef<str>]) {
        let is_match = self
            .pattern
            .as_ref()
            .is_some_and(|it| cells.iter().any(|cell| it.is_match(cell.as_ref())));
        let row = self.shown.known();
        if self.add_row(is_match, &Levels::default())
            && let Some(order) = &mut self.order
        {
            order.add(row, cells);
        }
    }

    /// Takes in the next row, and says whether it is shown.
    fn add_row(&mut self, is_match: bool, levels: &Levels) -> bool {
        let wanted = &self.query.levels;
        let has_level = wanted.is_empty()
            || levels.of(self.shown.known()).is_some_and(|it| wanted.contains(&it));
        let is_shown = has_level && (is_match || !self.filters_by_text());
        self.shown.push(is_shown);
        self.matches.push(is_shown && is_match);
        is_shown
    }

    pub fn truncate(&mut self, rows: u64) {
        self.shown.truncate(rows);
        self.matches.truncate(rows);
        if let Some(order) = &mut self.order {
            order.truncate(rows);
        }
    }

    fn filters_by_text(&self) -> bool {
        self.query.only_matches && self.pattern.is_some()
    }

    pub fn hides(&self) -> bool {
        self.filters_by_text() || !self.query.levels.is_empty()
    }

    /// Until a sort is done, rows keep the file's order.
    fn sorted(&self) -> Option<&[u32]> {
        self.order.as_ref()?.rows()
    }

    /// How many of the file's `total` rows are shown.
    pub fn count(&self, total: u64) -> u64 {
        match self.sorted() {
            Some(rows) => rows.len() as u64,
            None if self.hides() => self.shown.count(),
            None => total,
        }
    }

    /// For a position below the count.
    pub fn row_at(&self, position: u64) -> Option<u64> {
        match self.sorted() {
            Some(rows) => rows.get(position as usize).map(|&row| row.into()),
            None if self.hides() => self.shown.nth(position),
            None => Some(position),
        }
    }

    /// Where this row is or would be shown. Nothing, if that is not yet known.
    pub fn position_of(&self, row: u64) -> Option<u64> {
        if self.order.is_some() {
            self.sorted()?.iter().position(|&other| u64::from(other) == row).map(|at| at as u64)
        } else if self.hides() {
            (row < self.shown.known()).then(|| self.shown.before(row))
        } else {
            Some(row)
        }
    }

    /// The nearest of `among` that is shown past a position. It goes round only when every row has been judged.
    pub fn find(
        &self,
        among: &RowSet,
        from: Option<u64>,
        back: bool,
        is_done: bool,
    ) -> Option<FoundRow> {
        if self.order.is_some() {
            let rows = (0..).zip(self.sorted()?).filter(|(_, row)| among.contains((**row).into()));
            let positions: Vec<u64> = rows.map(|(position, _)| position).collect();
            let before = |end: u64| positions.partition_point(|&position| position < end) as u64;
            let rank = nearest(positions.len() as u64, from, before, back, true).next()?;
            return Some(FoundRow { position: positions[rank as usize], ordinal: Some(rank + 1) });
        }
        let from = from.and_then(|position| self.row_at(position));
        let known =
            if self.hides() { among.known().min(self.shown.known()) } else { among.known() };
        if back && !is_done && from.is_none_or(|row| row > known) {
            return None;
        }
        nearest(among.count(), from, |row| among.before(row), back, is_done).find_map(|rank| {
            let row = among.nth(rank).filter(|&row| !self.hides() || self.shown.contains(row))?;
            Some(FoundRow { position: self.position_of(row)?, ordinal: Some(rank + 1) })
        })
    }
}

/// The ranks of `count` things, nearest first. `before` counts those that come before a place.
fn nearest(
    count: u64,
    from: Option<u64>,
    before: impl Fn(u64) -> u64,
    back: bool,
    goes_round: bool,
) -> impl Iterator<Item = u64> {
    let passed = from.map_or(0, |from| if back { count - before(from) } else { before(from + 1) });
    let steps = (passed..count).chain(0..if goes_round { passed } else { 0 });
    steps.map(move |step| if back { count - 1 - step } else { step })
}

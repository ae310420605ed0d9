//! Comparing a table that another format has been written out as.

use std::rc::Rc;

use belay_protocol::Result;
use belay_protocol::compare::Difference;

use super::version::Version;
use super::{Change, Changes};
use crate::align::{NEW, for_both};
use crate::compare::{Pair, Texts};
use crate::table::Layout;

/// Both versions as plain CSV, with what their own format knows of them.
pub struct Written<'a> {
    pub texts: [&'a str; 2],
    pub titles: [usize; 2],
    pub has_header: bool,
    pub key: Option<Vec<String>>,
    /// Whether it is a change that rows moved.
    pub is_ordered: bool,
    pub origin: Option<Rc<dyn Origin>>,
}

/// What the rows and cells of the CSV stand for.
pub trait Origin {
    fn number(&self, side: usize, row: usize) -> u64;

    /// `cell` is its row and column. `precise` is set when the two versions would otherwise read the same.
    fn shown(&self, side: usize, cell: [usize; 2], written: &str, precise: bool) -> String;
}

impl<'a> Changes<'a> {
    pub fn of_written(pair: &Pair<'a>, written: Written<'a>) -> Result<Self> {
        let Written { texts, titles, has_header, key, is_ordered, origin } = written;
        let versions = for_both(texts[NEW].len(), |side| {
            Version::read(
                texts[side],
                Layout::given(texts[side].as_bytes(), titles[side], has_header),
            )
        });
        let mut changes = Self::new(pair, Texts::made(texts), versions, key.as_deref())?;
        changes.changes.retain(|&change| is_ordered || change != Change::RowOrder);
        Ok(Self { origin, ..changes })
    }

    /// Each difference with its row's side and index, and its column.
    pub fn located(
        &self,
    ) -> impl Iterator<Item = (Difference, Option<(usize, usize)>, Option<usize>)> {
        self.changes.iter().enumerate().map(|(index, &change)| {
            let column = match change {
                Change::Cell { column, .. } | Change::Column(column) => {
                    Some(self.columns[column as usize].latest().1)
                }
                _ => None,
            };
            (self.difference(index), change.row().map(|row| self.rows[row].latest()), column)
        })
    }

    /// The rows, and the columns, that are in both versions.
    pub fn pairs(&self) -> (Vec<[usize; 2]>, Vec<[usize; 2]>) {
        (self.row_matching.pairs().collect(), self.column_matching.pairs().collect())
    }
}

//! What spreadsheets, databases and Parquet files have in common.

use std::sync::Arc;

use super::block::{Block, Cell};
use crate::compare::Extras;
use crate::reading::Unreadable;
use crate::table::titles_and_header;

#[derive(Clone, Default)]
pub struct Sheet {
    pub name: String,
    /// From the schema. A spreadsheet's are in one of its rows, if anywhere.
    pub columns: Option<Vec<String>>,
    pub width: usize,
    /// The primary key.
    pub key: Vec<String>,
    pub schema: Option<String>,
    pub note: Option<String>,
    pub has_formulas: bool,
    /// As a database's rows are.
    pub is_unordered: bool,
    /// Only some of its rows are given, with their own numbers.
    pub is_narrowed: bool,
}

pub struct Count {
    pub rows: u64,
    pub is_final: bool,
}

pub trait Book {
    fn sheets(&self) -> &[Sheet];

    /// Past the end it is empty. It is quickest to ask for one after another.
    fn block(&mut self, sheet: usize, index: usize) -> Result<Arc<Block>, Unreadable>;

    /// Counts on for a moment, if the file does not say how many rows a sheet has.
    fn count(&mut self, sheet: usize) -> Result<Count, Unreadable>;

    fn extras(&self) -> Extras;
}

/// What stands above a sheet's data.
#[derive(Clone, Default)]
pub struct Head {
    pub titles: Vec<Vec<String>>,
    pub header: Option<Vec<String>>,
    /// How many of the sheet's own rows those are.
    pub rows: usize,
}

impl Head {
    /// `header` is what the user has said.
    pub fn of(sheet: &Sheet, first: &Block, header: Option<bool>) -> Self {
        if sheet.columns.is_some() {
            return Self { header: sheet.columns.clone(), ..Self::default() };
        }
        let shown = || first.rows().map(|row| row.texts(sheet.width, Cell::shown));
        let before = [0].into_iter().chain(first.rows().map(|row| row.number));
        let gaps = first.rows().zip(before).map(|(row, before)| row.number > before + 1);
        let (titles, has_header) = titles_and_header(shown().zip(gaps));
        let header = shown().nth(titles).filter(|_| header.unwrap_or(has_header));
        let rows = titles + usize::from(header.is_some());
        Self { titles: shown().take(titles).collect(), header, rows }
    }
}

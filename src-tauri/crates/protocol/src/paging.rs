//! Files of any size, a page at a time.
//!
//! A row is a line of a log or a record of a table. Its *index* counts from 0 in the file, and its *position* from 0
//! among the rows that a query shows.

use crate::compare::{CompareOptions, Versions};
use crate::preview::{ColorSpan, LogLevel, PreviewProblem};
use crate::workbooks::PagedBook;

crate::wire_types! {
    /// The newer version or, if the file has been deleted, the older.
    pub struct ReadPage {
        /// Any number that the client chooses. What has been learnt of the file is kept under it until it is closed.
        pub reader: u32,
        pub versions: Versions,
        pub options: CompareOptions,
        pub wanted: RowRequest,
    }

    pub struct CloseReader {
        pub reader: u32,
    }

    #[derive(Default)]
    pub struct RowRequest {
        pub query: RowQuery,
        /// Pauses the search or the sort.
        pub halted: bool,
        pub first: u64,
        pub count: u32,
        /// Once it is found, the page lies around it instead.
        pub goal: Option<RowTarget>,
        /// For copying: long lines and cells are not cut short.
        pub whole: bool,
    }

    #[derive(Default)]
    pub struct RowQuery {
        /// Found literally, in any letter case.
        pub text: String,
        pub only_matches: bool,
        /// With none, every line is shown. Null stands for the lines that have no level.
        pub levels: Vec<Option<LogLevel>>,
        pub sort: Option<RowSort>,
        /// Of a workbook, counted from 0.
        #[ts(optional)]
        pub sheet: Option<u32>,
        /// Shows formulas in place of their results.
        #[ts(optional)]
        pub formulas: Option<bool>,
    }

    #[derive(Copy)]
    pub struct RowSort {
        pub column: usize,
        pub descending: bool,
    }

    #[derive(Copy)]
    #[serde(tag = "type", rename_all = "snake_case")]
    pub enum RowTarget {
        /// The first change; without one, the end of a log or the start of anything else.
        Opening,
        End,
        /// This row or, if it is hidden, the next that is shown.
        Row { index: u64 },
        /// The nearest past a position, going round at the file's ends.
        Match { from: Option<u64>, back: bool },
        Error { from: Option<u64>, back: bool },
    }

    pub struct Page {
        /// The position of the first of `rows`.
        pub first: u64,
        pub rows: Vec<PageRow>,
        /// How many rows the query shows, and how many the file has, so far.
        pub shown: u64,
        pub total: u64,
        pub matches: u64,
        pub found: Option<FoundRow>,
        /// The lines before these are still being counted, so the page stands alone and has no numbers.
        pub provisional: bool,
        /// Null once the file has been read. Until then, asking again gives more.
        pub work: Option<PageProgress>,
        pub size: u64,
        pub form: PageKind,
        pub change: Option<ChangedRows>,
        pub origin: PageOrigin,
        pub problems: Vec<PreviewProblem>,
    }

    #[derive(Default)]
    pub struct PageRow {
        pub index: u64,
        /// From 1. The pieces of an overlong line share theirs.
        pub number: Option<u64>,
        /// A line is one cell, without its escape codes.
        pub cells: Vec<String>,
        /// Some text was left out, where a cell has "…".
        pub clipped: bool,
        /// A stack trace has the level of the line above it.
        pub level: Option<LogLevel>,
        pub colors: Vec<ColorSpan>,
        /// Each with its column.
        pub formulas: Vec<(u32, String)>,
    }

    #[derive(Copy)]
    pub struct FoundRow {
        pub position: u64,
        /// Which match it is, from 1.
        pub ordinal: Option<u64>,
    }

    #[derive(Copy)]
    pub struct PageProgress {
        pub task: PageTask,
        /// From 0 to 1.
        pub done: f64,
    }

    #[derive(Copy, Eq)]
    #[serde(rename_all = "snake_case")]
    pub enum PageTask {
        Counting,
        Levels,
        Searching,
        Sorting,
    }

    #[serde(tag = "kind", rename_all = "snake_case")]
    pub enum PageKind {
        Lines { levels: Vec<LevelCount> },
        Table(PagedTable),
        Binary,
    }

    /// Lines that only continue an entry do not count.
    #[derive(Copy)]
    pub struct LevelCount {
        pub level: Option<LogLevel>,
        pub count: u64,
    }

    pub struct PagedTable {
        pub delimiter: char,
        pub has_header: bool,
        /// Title rows above the header.
        pub preamble: Vec<Vec<String>>,
        pub columns: Vec<PagedColumn>,
        /// Why the table cannot be sorted.
        pub unsortable: Option<String>,
        pub book: Option<PagedBook>,
    }

    pub struct PagedColumn {
        pub name: Option<String>,
        /// Of its widest cell, in characters.
        pub width: usize,
        pub kind: ColumnKind,
    }

    #[derive(Copy, Eq)]
    #[serde(rename_all = "snake_case")]
    pub enum ColumnKind {
        Number,
        Date,
        Text,
    }

    /// Where the file first differs from its older version.
    #[derive(Copy)]
    pub struct ChangedRows {
        pub index: u64,
        /// If rows were only added at the end, how many.
        pub appended: Option<u64>,
    }

    #[derive(Copy, Eq)]
    #[serde(rename_all = "snake_case")]
    pub enum PageOrigin {
        Disk,
        Store,
        /// The file has been deleted or moved since it was opened.
        Gone,
    }
}

//! Spreadsheets, databases and Parquet files: each is a list of sheets.

use crate::review::ChangeKind;
use crate::tables::TableChanges;

crate::wire_types! {
    pub struct WorkbookPreview {
        pub sheets: Vec<SheetPreview>,
    }

    pub struct SheetPreview {
        pub name: String,
        pub header: Option<Vec<String>>,
        /// As the workbook formats them. A formula that has never been calculated stands for its result.
        pub rows: Vec<Vec<String>>,
        /// Title rows above the header.
        pub preamble: Vec<Vec<String>>,
        pub formulas: Vec<Formula>,
        pub schema: Option<String>,
        pub note: Option<String>,
    }

    pub struct Formula {
        /// Such as `B7`.
        pub cell: String,
        pub formula: String,
    }

    /// The sheets of a file that is being paged through.
    pub struct PagedBook {
        pub sheets: Vec<String>,
        /// Which of them the page is from. All that follows is about that one.
        pub sheet: u32,
        pub schema: Option<String>,
        /// Such as that it is hidden, or why it has no rows.
        pub note: Option<String>,
        pub has_formulas: bool,
        /// Whether the file names its columns, so that there is no header to choose.
        pub has_schema_names: bool,
    }

    pub struct WorkbookChanges {
        /// Those that differ.
        pub sheets: Vec<ComparedSheet>,
        /// Which of them `table` is about.
        pub sheet: u32,
        pub table: Option<TableChanges>,
    }

    pub struct ComparedSheet {
        pub name: String,
        pub old_name: Option<String>,
        pub kind: ChangeKind,
        /// Such as "3 rows".
        pub summary: String,
        /// The old and the new, if they differ.
        pub schema: Option<[String; 2]>,
        /// Its columns and their key are the file's own.
        pub has_schema_names: bool,
    }
}

//! Two versions of a file, compared in their format's own terms.

use belay_ids::SessionId;

use crate::OsText;
use crate::documents::DocumentChanges;
use crate::history::TimelineRange;
use crate::notebooks::NotebookChanges;
use crate::pdfs::PdfChanges;
use crate::preview::JsonDocument;
use crate::review::ChangeKind;
use crate::tables::TableChanges;
use crate::trees::TreeChanges;
use crate::workbooks::WorkbookChanges;

crate::wire_types! {
    /// One cell, row, column, value or block, as the command line prints it.
    pub struct Difference {
        pub id: String,
        pub kind: ChangeKind,
        /// `at` for people, such as "row 3, column price".
        pub place: String,
        #[ts(type = "unknown")]
        pub at: JsonDocument,
        #[ts(type = "unknown")]
        pub old: JsonDocument,
        #[ts(type = "unknown")]
        pub new: JsonDocument,
    }

    /// How the user wants the file read. Ids are valid only under the options that they were listed with.
    #[derive(Default, Eq)]
    pub struct CompareOptions {
        pub encoding: Option<String>,
        pub delimiter: Option<char>,
        /// Whether a table's first row names its columns.
        pub header: Option<bool>,
        /// The columns that match a table's rows. With none in the list, rows are matched by likeness and order.
        pub key: Option<Vec<String>>,
    }

    /// A file from the baseline to the disk, or across a part of its history.
    pub struct Versions {
        pub session: SessionId,
        pub path: OsText,
        pub scope: Option<TimelineRange>,
    }

    #[derive(Copy, Eq)]
    #[serde(rename_all = "snake_case")]
    pub enum WhichVersion {
        Old,
        New,
    }

    pub struct ListDifferences {
        pub versions: Versions,
        pub options: CompareOptions,
    }

    #[derive(Default)]
    pub struct Differences {
        pub differences: Vec<Difference>,
        /// What differs besides, such as "styles". It is never empty along with `differences`, unless the bytes are equal.
        pub unshown: Vec<String>,
        /// Mistakes in the files that the comparison could go past.
        pub problems: Vec<String>,
    }

    /// The engine keeps the comparison, so a further page costs no more parsing.
    pub struct ShowDifferences {
        pub versions: Versions,
        pub options: CompareOptions,
        pub page: PageRequest,
        /// Set when reading ahead: versions that together are larger than this are not compared.
        pub most_bytes: Option<u64>,
    }

    #[derive(Copy, Default)]
    pub struct PageRequest {
        /// Counted from 0 among the rows or values that are shown. Null starts near the first change.
        pub first: Option<u32>,
        pub count: u32,
        /// Whether what has not changed is shown too.
        pub unchanged: bool,
        /// Counted from 0 among the sheets that differ.
        #[ts(optional)]
        pub sheet: Option<u32>,
    }

    pub struct ComparisonPage {
        pub changes: PageChanges,
        /// What is known to differ besides, such as "styles".
        pub unshown: Vec<String>,
        /// Mistakes in the files that the comparison could go past.
        pub problems: Vec<String>,
    }

    #[serde(tag = "kind", rename_all = "snake_case")]
    pub enum PageChanges {
        Table(TableChanges),
        Tree(TreeChanges),
        Document(DocumentChanges),
        Notebook(NotebookChanges),
        Workbook(WorkbookChanges),
        Pdf(PdfChanges),
    }
}

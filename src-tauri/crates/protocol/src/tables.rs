//! A comparison of tables, as the window draws it.

use crate::review::ChangeKind;

crate::wire_types! {
    pub struct TableChanges {
        pub delimiter: char,
        pub has_header: bool,
        /// The columns that matched the rows. With none, likeness and order did.
        pub key: Vec<String>,
        pub facts: Vec<WholeTableChange>,
        /// Those of both versions.
        pub columns: Vec<ComparedColumn>,
        /// Rows, in the whole table.
        pub modified: u32,
        pub added: u32,
        pub deleted: u32,
        /// As asked, and also when no row has changed.
        pub shows_unchanged: bool,
        /// How many rows there are to show.
        pub total: u32,
        /// The place of the first of `rows` among those.
        pub first: u32,
        pub rows: Vec<ComparedRow>,
        /// The places of the nearest changed rows that are not on this page.
        pub previous: Option<u32>,
        pub next: Option<u32>,
    }

    /// A change to the table as a whole, such as a re-sort.
    pub struct WholeTableChange {
        pub id: String,
        pub text: String,
        pub old: Option<String>,
        pub new: Option<String>,
    }

    pub struct ComparedColumn {
        pub name: String,
        pub old_name: Option<String>,
        /// Added, deleted or renamed, and the id of that.
        pub kind: Option<ChangeKind>,
        pub id: Option<String>,
        /// How many of its cells have changed, and one id for them all.
        pub changed: u32,
        pub cells_id: Option<String>,
        pub is_numeric: bool,
        /// In characters, with room for a changed cell's two values.
        pub width: u32,
    }

    pub struct ComparedRow {
        pub kind: Option<ChangeKind>,
        /// Of an added or deleted row.
        pub id: Option<String>,
        /// From 1, in the new version unless it was deleted.
        pub number: u32,
        /// Where it starts in the new version.
        pub line: Option<u32>,
        /// Its key, or else its number.
        pub name: String,
        /// One for each column: the new value, or the old where there is none.
        pub cells: Vec<String>,
        pub changes: Vec<ChangedCell>,
    }

    pub struct ChangedCell {
        pub column: u32,
        pub old: String,
        pub id: String,
    }
}

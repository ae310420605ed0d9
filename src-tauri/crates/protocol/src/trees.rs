//! A comparison of JSON or YAML, as the window draws it.

use crate::review::ChangeKind;

crate::wire_types! {
    /// One page of the rows of a tree with every value open.
    #[derive(Default)]
    pub struct TreeChanges {
        pub rows: Vec<TreeRow>,
        /// Whether the rows include what has not changed.
        pub unchanged: bool,
        /// The number, from 0, of the first of `rows`.
        pub first: u32,
        pub total: u32,
        pub added: u32,
        pub deleted: u32,
        pub modified: u32,
        /// Where the nearest change that starts before this page does.
        pub previous: Option<u32>,
        /// Where the nearest change that starts after this page does.
        pub next: Option<u32>,
    }

    pub struct TreeRow {
        pub depth: u32,
        /// An object's key or a list's index. Null for the only document.
        #[ts(type = "string | number | null")]
        pub key: serde_json::Value,
        pub pointer: String,
        /// Only in a change.
        pub old: Option<TreeValue>,
        pub new: Option<TreeValue>,
        /// Where it starts in the new text, counted from 1.
        pub line: Option<u32>,
        pub lines: u32,
        /// The change that this row is part of.
        pub change: Option<TreeChange>,
    }

    pub struct TreeChange {
        pub id: String,
        pub kind: ChangeKind,
        /// Its first row.
        pub row: u32,
        /// Counted from 1 among the file's changes.
        pub number: u32,
    }

    pub struct TreeValue {
        pub kind: TreeValueKind,
        /// A string's own text, any other scalar as written, or the name of a record. A long one is cut short.
        pub text: String,
        /// How many keys or items it has.
        pub size: u32,
        /// Its YAML tag and anchor.
        pub properties: String,
    }

    #[derive(Copy, Eq)]
    #[serde(rename_all = "snake_case")]
    pub enum TreeValueKind {
        Object,
        Array,
        String,
        Number,
        Literal,
        Alias,
    }
}

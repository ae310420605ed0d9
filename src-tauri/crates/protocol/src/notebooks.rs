//! Jupyter notebooks, and their comparison.

use crate::documents::{BlockStatus, Pictures};
use crate::preview::{ImagePreview, PatchLine};

crate::wire_types! {
    pub struct NotebookPreview {
        /// Of its code, such as `python`.
        pub language: String,
        pub cells: Vec<NotebookCell>,
    }

    pub struct NotebookCell {
        /// `code`, `markdown` or `raw`.
        #[serde(rename = "type")]
        pub kind: String,
        pub source: String,
        pub outputs: Vec<CellOutput>,
        /// Its execution count.
        pub count: Option<u64>,
        /// For the window: its Markdown, sanitised.
        #[serde(default, skip_serializing_if = "Option::is_none")]
        #[ts(optional)]
        pub html: Option<String>,
        #[serde(default, skip_serializing_if = "Option::is_none")]
        #[ts(optional)]
        pub pictures: Option<Pictures>,
    }

    pub struct CellOutput {
        #[serde(rename = "type")]
        pub kind: OutputKind,
        /// Without escape codes.
        pub text: String,
        /// For the window: sanitised, and drawn in place of the text.
        #[serde(default, skip_serializing_if = "Option::is_none")]
        #[ts(optional)]
        pub html: Option<String>,
        #[serde(default, skip_serializing_if = "Option::is_none")]
        #[ts(optional)]
        pub image: Option<ImagePreview>,
        /// What it also holds that is not drawn.
        #[serde(default, skip_serializing_if = "Option::is_none")]
        #[ts(optional)]
        pub note: Option<String>,
    }

    #[derive(Copy, Eq)]
    #[serde(rename_all = "snake_case")]
    pub enum OutputKind {
        Stdout,
        Stderr,
        Result,
        Error,
    }

    pub struct NotebookChanges {
        pub language: String,
        pub cells: Vec<ComparedCell>,
        pub metadata: Option<MetadataChange>,
    }

    /// All the execution counts, ids and metadata that differ, as one change.
    pub struct MetadataChange {
        pub id: String,
        pub text: String,
    }

    pub struct ComparedCell {
        /// From 1, in the new version unless it was removed.
        pub number: u32,
        /// Where it starts in the new version's text.
        pub line: Option<u32>,
        pub status: BlockStatus,
        /// As it is now, unless it was removed.
        pub cell: NotebookCell,
        /// Of a cell that was added, removed, moved or given another type.
        pub id: Option<String>,
        /// Such as "Moved from cell 3".
        pub note: Option<String>,
        pub source: Option<SourceChange>,
        pub outputs: Option<OutputsChange>,
        pub warning: Option<String>,
    }

    pub struct SourceChange {
        pub id: String,
        pub lines: Vec<PatchLine>,
    }

    pub struct OutputsChange {
        pub id: String,
        pub old: Vec<CellOutput>,
    }
}

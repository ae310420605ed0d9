//! A file in its own format. A serialised [`Preview`] is what `belay preview --json` prints.

use belay_ids::SessionId;
use serde::de::Error as _;
use serde::{Deserialize, Deserializer, Serialize};
use serde_json::value::RawValue;
use ts_rs::TS;

use crate::OsText;
use crate::documents::Pictures;
use crate::history::TimelineRange;
use crate::notebooks::NotebookPreview;
use crate::pdfs::{DrawnPage, WantedPage};
use crate::workbooks::WorkbookPreview;

/// Keep it out of `serde_json::Value`, which rounds the numbers of a tree and sorts its keys.
#[derive(Debug, Clone, PartialEq, Serialize, TS)]
pub struct Preview {
    #[serde(flatten)]
    pub content: PreviewContent,
    pub truncated: bool,
    pub problems: Vec<PreviewProblem>,
}

macro_rules! views {
    ($($view:ident($content:ident),)*) => {
        /// Several formats can share one of these views.
        #[derive(Debug, Clone, PartialEq, Serialize, TS)]
        #[serde(tag = "kind", rename_all = "snake_case")]
        pub enum PreviewContent {
            $($view($content),)*
        }

        #[derive(Deserialize)]
        #[serde(rename_all = "snake_case")]
        enum View {
            $($view,)*
        }

        impl View {
            fn read(self, json: &str) -> serde_json::Result<PreviewContent> {
                match self {
                    $(Self::$view => serde_json::from_str(json).map(PreviewContent::$view),)*
                }
            }
        }
    };
}

views! {
    Markdown(MarkdownPreview),
    Table(TablePreview),
    Tree(TreePreview),
    Notebook(NotebookPreview),
    Workbook(WorkbookPreview),
    Document(DocumentPreview),
    Page(DrawnPage),
    Log(LogPreview),
    Patch(PatchPreview),
    Image(ImagePreview),
    Html(HtmlPreview),
    Text(TextPreview),
    Binary(BinaryPreview),
}

/// One JSON value on one line, with its digits and key order as written.
#[derive(Debug, Clone, Serialize, Deserialize)]
#[serde(transparent)]
pub struct JsonDocument(pub Box<RawValue>);

crate::wire_types! {
    #[derive(Default)]
    pub struct PreviewOptions {
        /// Rows or lines.
        pub limit: Option<u32>,
        pub encoding: Option<String>,
        #[ts(optional)]
        pub delimiter: Option<char>,
        /// Whether a table's first row names its columns.
        #[ts(optional)]
        pub header: Option<bool>,
        /// A tree's documents come as strings of JSON, because JavaScript would round
        /// their numbers and reorder their keys.
        pub for_window: bool,
        /// Draws one page of a PDF.
        #[ts(optional)]
        pub page: Option<WantedPage>,
    }

    /// The newer version or, if the file has been deleted, the older.
    pub struct PreviewFile {
        pub session: SessionId,
        pub path: OsText,
        pub options: PreviewOptions,
        #[ts(optional)]
        pub scope: Option<TimelineRange>,
    }

    pub struct PreviewProblem {
        pub code: ProblemCode,
        /// Names the line, where there is one.
        pub message: String,
    }

    #[derive(Copy, Eq)]
    #[serde(rename_all = "snake_case")]
    pub enum ProblemCode {
        /// Another encoding may fix it.
        Encoding,
        Syntax,
        Limit,
    }

    pub struct MarkdownPreview {
        /// Sanitised.
        pub html: String,
        pub toc: Vec<TocEntry>,
    }

    /// A Word file or a PDF.
    #[derive(Default)]
    pub struct DocumentPreview {
        /// A form feed ends each page of a PDF. The window gets none.
        pub text: String,
        /// A Word file has no pages until it is laid out.
        pub pages: Option<u32>,
        /// For the window: a Word file's content.
        #[serde(default, skip_serializing_if = "Option::is_none")]
        #[ts(optional)]
        pub prose: Option<MarkdownPreview>,
        #[serde(default, skip_serializing_if = "Option::is_none")]
        #[ts(optional)]
        pub pictures: Option<Pictures>,
        /// For the window: the width and height of each page of a PDF, in points.
        #[serde(default, skip_serializing_if = "Option::is_none")]
        #[ts(optional)]
        pub sizes: Option<Vec<[f32; 2]>>,
    }

    pub struct TocEntry {
        pub level: u8,
        pub text: String,
        pub id: String,
    }

    pub struct TablePreview {
        pub delimiter: char,
        pub header: Option<Vec<String>>,
        pub rows: Vec<Vec<String>>,
        /// Title rows above the header.
        pub preamble: Vec<Vec<String>>,
    }

    pub struct TreePreview {
        #[ts(type = "Array<string>")]
        pub documents: Vec<JsonDocument>,
    }

    pub struct LogPreview {
        pub lines: Vec<LogLine>,
        /// Always 1.
        pub first_line: usize,
    }

    pub struct LogLine {
        /// Without escape codes.
        pub text: String,
        pub level: Option<LogLevel>,
        #[serde(default, skip_serializing_if = "Option::is_none")]
        #[ts(optional)]
        pub colors: Option<Vec<ColorSpan>>,
    }

    #[derive(Copy, Eq)]
    #[serde(rename_all = "snake_case")]
    pub enum LogLevel {
        Trace,
        Debug,
        Info,
        Warn,
        Error,
    }

    /// A coloured stretch of a line, in UTF-16 units.
    pub struct ColorSpan {
        pub start: usize,
        pub end: usize,
        /// One of the 16 ANSI colours.
        pub color: u8,
    }

    pub struct PatchPreview {
        pub files: Vec<PatchedFile>,
    }

    #[derive(Default)]
    pub struct PatchedFile {
        pub path: String,
        pub added: usize,
        pub removed: usize,
        /// Where a renamed or copied file came from.
        pub old_path: Option<String>,
        /// What the patch says besides lines, such as "New file" or "Binary".
        pub notes: Vec<String>,
        /// The subject of the mail that begins with this file.
        pub subject: Option<String>,
        pub lines: Vec<PatchLine>,
    }

    pub struct PatchLine {
        pub kind: PatchLineKind,
        pub text: String,
        pub old: Option<usize>,
        pub new: Option<usize>,
    }

    #[derive(Copy, Eq)]
    #[serde(rename_all = "snake_case")]
    pub enum PatchLineKind {
        /// A hunk's heading, or a remark on the line above.
        Note,
        Context,
        Added,
        Removed,
    }

    pub struct TextPreview {
        pub text: String,
    }

    pub struct ImagePreview {
        /// By its content, whatever its name says.
        pub media_type: String,
        pub width: u32,
        pub height: u32,
        pub size: u64,
        /// A `data:` address, for the window alone. An image that is past a limit has none.
        #[serde(default, skip_serializing_if = "Option::is_none")]
        #[ts(optional)]
        pub address: Option<String>,
    }

    pub struct HtmlPreview {
        /// Sanitised, but its styles can name addresses: draw it only where nothing can be fetched.
        pub html: String,
    }

    pub struct BinaryPreview {
        pub size: u64,
        /// By its content, where that is a well-known kind.
        pub media_type: Option<String>,
        /// Its first bytes, in hex.
        pub head: String,
    }
}

impl PartialEq for JsonDocument {
    fn eq(&self, other: &Self) -> bool {
        self.0.get() == other.0.get()
    }
}

/// By hand, because serde buffers a tagged enum's fields, and raw JSON does not survive that.
impl<'de> Deserialize<'de> for Preview {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        #[derive(Deserialize)]
        struct Common {
            kind: View,
            truncated: bool,
            problems: Vec<PreviewProblem>,
        }

        let raw = Box::<RawValue>::deserialize(deserializer)?;
        let json = raw.get();
        let Common { kind, truncated, problems } =
            serde_json::from_str(json).map_err(D::Error::custom)?;
        Ok(Self { content: kind.read(json).map_err(D::Error::custom)?, truncated, problems })
    }
}

//! The registry of formats. A file's name alone decides which one reads it.

use belay_protocol::preview::{PreviewContent, PreviewOptions};

use crate::compare::ComparisonSpec;
use crate::data::Data;
use crate::excerpt::Excerpt;
use crate::reading::{Input, Report, Unreadable};

pub(crate) const MIB: u64 = 1 << 20;

macro_rules! formats {
    ($($format:ident => $spec:expr,)*) => {
        #[derive(Debug, Clone, Copy, PartialEq, Eq)]
        pub enum Format {
            $($format,)*
        }

        impl Format {
            pub const ALL: &[Self] = &[$(Self::$format,)*];

            pub fn spec(self) -> &'static Spec {
                match self {
                    $(Self::$format => &$spec,)*
                }
            }
        }
    };
}

formats! {
    Text => TEXT,
    Table => crate::table::SPEC,
    Json => crate::json::SPEC,
    JsonLines => crate::json::LINES_SPEC,
    Yaml => crate::yaml::SPEC,
    Toml => crate::toml::SPEC,
    Xml => crate::xml::SPEC,
    Markdown => crate::markdown::SPEC,
    Mdx => crate::markdown::MDX_SPEC,
    Notebook => crate::notebook::SPEC,
    Workbook => crate::workbook::SPEC,
    Sqlite => crate::workbook::SQLITE_SPEC,
    Parquet => crate::workbook::PARQUET_SPEC,
    Word => crate::word::SPEC,
    Pdf => crate::pdf::SPEC,
    Log => crate::log::SPEC,
    Patch => crate::patch::SPEC,
    Image => crate::image::SPEC,
    Svg => crate::svg::SPEC,
    Html => crate::html::SPEC,
}

/// All that other modules know of a format.
pub struct Spec {
    /// What the window calls the view. Plain text has none.
    pub label: Option<&'static str>,
    /// In lower case.
    pub extensions: &'static [&'static str],
    /// Such files grow at their end, so they open there, and growth is taken for an append.
    pub is_append_only: bool,
    pub(crate) read: Read,
    pub(crate) comparison: Option<ComparisonSpec>,
    /// A preview reads no more of a file.
    pub(crate) max_bytes: u64,
    /// Its start alone says nothing, however few rows are asked for.
    pub(crate) is_read_whole: bool,
    /// It has no line endings or encoding that an edit could damage.
    pub(crate) is_binary: bool,
    /// Even many NULs do not make a file binary.
    pub(crate) may_hold_nul: bool,
}

#[derive(Clone, Copy)]
pub(crate) enum Read {
    Text(fn(&Input, &mut Report) -> PreviewContent),
    Bytes(fn(&Excerpt, &PreviewOptions, &mut Report) -> PreviewContent),
    /// For a file whose parts lie all over it.
    Container(fn(Data, &PreviewOptions, &mut Report) -> Result<PreviewContent, Unreadable>),
}

/// Other formats take their defaults from this.
pub(crate) const TEXT: Spec = Spec {
    label: None,
    extensions: &[],
    is_append_only: false,
    read: Read::Text(crate::text::read),
    comparison: None,
    max_bytes: 64 * MIB,
    is_read_whole: false,
    is_binary: false,
    may_hold_nul: false,
};

impl Format {
    pub fn of(path: &[u8]) -> Self {
        let path = String::from_utf8_lossy(path).to_ascii_lowercase();
        let name = path.rsplit('/').next().unwrap_or_default();
        let extension = name.rsplit_once('.').map_or("", |(_, extension)| extension);
        let named = Self::ALL.iter().find(|format| format.spec().extensions.contains(&extension));
        if is_rotated_log(name) { Self::Log } else { named.copied().unwrap_or(Self::Text) }
    }
}

/// Such as `app.log.1`, `app.log-20260131` or `app.log.old`.
fn is_rotated_log(name: &str) -> bool {
    let suffix = name.rsplit_once(".log").and_then(|(_, end)| end.strip_prefix(['.', '-', '_']));
    suffix.is_some_and(|suffix| {
        suffix == "old"
            || suffix.starts_with(|first: char| first.is_ascii_digit())
                && suffix.chars().all(|c| c.is_ascii_digit() || ".-_:tz".contains(c))
    })
}

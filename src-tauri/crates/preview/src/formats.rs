//! The table of formats. A file's name alone decides which one reads it.

use belay_protocol::preview::PreviewContent;

use crate::reading::{Input, Report};
use crate::{json, log, markdown, patch, table, text};

pub(crate) const MIB: u64 = 1 << 20;

pub struct Format {
    /// What the window calls the view. Plain text has none.
    pub label: Option<&'static str>,
    /// In lower case.
    pub extensions: &'static [&'static str],
    pub(crate) read: fn(&Input, &mut Report) -> PreviewContent,
    /// No more of a file is read.
    pub(crate) max_bytes: u64,
    /// The window wants the end of a long file.
    pub(crate) grows_at_end: bool,
    /// Even many NULs do not make the file binary.
    pub(crate) may_hold_nul: bool,
}

const TEXT: Format = Format {
    label: None,
    extensions: &[],
    read: text::read,
    max_bytes: 64 * MIB,
    grows_at_end: false,
    may_hold_nul: false,
};

pub const FORMATS: &[Format] = &[
    Format {
        label: Some("Document"),
        extensions: &["md", "markdown", "mdown", "mkd"],
        read: markdown::read,
        max_bytes: MIB,
        ..TEXT
    },
    Format { label: Some("Table"), extensions: &["csv"], read: table::read_csv, ..TEXT },
    Format { label: Some("Table"), extensions: &["tsv", "tab"], read: table::read_tsv, ..TEXT },
    Format { label: Some("Table"), extensions: &["psv"], read: table::read_psv, ..TEXT },
    Format {
        label: Some("Tree"),
        extensions: &["json", "jsonc", "geojson", "jsonld", "webmanifest", "har", "ipynb"],
        read: json::read,
        ..TEXT
    },
    Format {
        label: Some("Tree"),
        extensions: &["jsonl", "ndjson"],
        read: json::read_lines,
        ..TEXT
    },
    Format {
        label: Some("Log"),
        extensions: &["log"],
        read: log::read,
        grows_at_end: true,
        // Truncating a log under its writer leaves a run of them.
        may_hold_nul: true,
        ..TEXT
    },
    Format { label: Some("Patch"), extensions: &["patch", "diff"], read: patch::read, ..TEXT },
];

pub fn of(path: &[u8]) -> &'static Format {
    let path = String::from_utf8_lossy(path).to_ascii_lowercase();
    let name = path.rsplit('/').next().unwrap_or_default();
    let extension = match is_rotated_log(name) {
        true => "log",
        false => name.rsplit_once('.').map_or("", |(_, extension)| extension),
    };
    FORMATS.iter().find(|format| format.extensions.contains(&extension)).unwrap_or(&TEXT)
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

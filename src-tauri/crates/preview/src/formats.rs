//! The table of formats. A file's name alone decides which one reads it.

use belay_protocol::preview::{PreviewContent, PreviewOptions};

use crate::compare::Compare;
use crate::excerpt::Excerpt;
use crate::reading::{Input, Report};
use crate::{html, image, json, log, markdown, patch, svg, table, text, yaml};

pub(crate) const MIB: u64 = 1 << 20;

pub struct Format {
    /// What the window calls the view. Plain text has none.
    pub label: Option<&'static str>,
    /// In lower case.
    pub extensions: &'static [&'static str],
    pub(crate) read: Read,
    pub(crate) compare: Option<Compare>,
    /// No more of a file is read.
    pub(crate) max_bytes: u64,
    /// Even many NULs do not make the file binary.
    pub(crate) may_hold_nul: bool,
}

#[derive(Clone, Copy)]
pub(crate) enum Read {
    Text(fn(&Input, &mut Report) -> PreviewContent),
    Bytes(fn(&Excerpt, &PreviewOptions, &mut Report) -> PreviewContent),
}

pub(crate) const TEXT: Format = Format {
    label: None,
    extensions: &[],
    read: Read::Text(text::read),
    compare: None,
    max_bytes: 64 * MIB,
    may_hold_nul: false,
};

pub const FORMATS: &[Format] = &[
    markdown::FORMAT,
    table::CSV,
    table::TSV,
    table::PSV,
    json::FORMAT,
    json::LINES,
    yaml::FORMAT,
    log::FORMAT,
    patch::FORMAT,
    image::FORMAT,
    svg::FORMAT,
    html::FORMAT,
];

pub fn is_log(path: &[u8]) -> bool {
    of(path).label == log::FORMAT.label
}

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

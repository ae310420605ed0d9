//! Logs: lines, each with its level and colours.

mod ansi;
mod level;

use belay_protocol::preview::{LogLine, LogPreview, PreviewContent};

pub(crate) use self::ansi::Painter;
pub(crate) use self::level::{of as level_of, without_service};
use crate::formats::{Read, Spec, TEXT};
use crate::reading::{Input, Report, lines};

pub(crate) const SPEC: Spec = Spec {
    label: Some("Log"),
    extensions: &["log"],
    is_append_only: true,
    read: Read::Text(read),
    // Truncating a log under its writer leaves a run of them.
    may_hold_nul: true,
    ..TEXT
};

fn read(input: &Input, report: &mut Report) -> PreviewContent {
    let mut remaining = lines(input.whole_lines());
    let mut painter = Painter::default();
    let lines = remaining.by_ref().take(input.limit).map(|line| {
        let (text, colors) = painter.paint(line);
        let colors = (!colors.is_empty()).then_some(colors);
        LogLine { level: level_of(&text), text: text.into(), colors }
    });
    let lines = lines.collect();
    report.truncated |= remaining.next().is_some();
    PreviewContent::Log(LogPreview { lines, first_line: 1 })
}

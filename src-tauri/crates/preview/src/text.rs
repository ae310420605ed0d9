//! Any text that has no format of its own.

use belay_protocol::preview::{PreviewContent, TextPreview};

use crate::reading::{Input, Report, first_line};

pub(crate) fn read(input: &Input, report: &mut Report) -> PreviewContent {
    let text = input.whole_lines();
    let mut rest = text;
    for _ in 0..input.limit.min(text.len()) {
        rest = first_line(rest).1;
    }
    report.truncated |= !rest.is_empty();
    PreviewContent::Text(TextPreview { text: text[..text.len() - rest.len()].into() })
}

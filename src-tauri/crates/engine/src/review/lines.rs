//! The changed lines of text that a session reviews.

use std::sync::Arc;

use belay_review::{Edit, Entry, FileState, Hunk, Reviewer, Span, Texts};

/// Without other sessions' hunks.
pub fn listed_hunks<'a>(
    state: &'a FileState,
    reviewer: &Reviewer,
) -> impl Iterator<Item = &'a Hunk> {
    state.hunks.iter().filter(|hunk| reviewer.lists(hunk))
}

/// A side that is no text has none.
pub fn text_lines(state: &FileState, hunk: &Hunk) -> Edit {
    let all = |entry: &Entry| match entry.file().and_then(|file| file.text) {
        Some(shape) if state.base.content() != state.disk.content() => 0..shape.lines,
        _ => 0..0,
    };
    match &hunk.span {
        Span::Lines(edit) => edit.clone(),
        Span::Whole => Edit { old: all(&state.base), new: all(&state.disk) },
        Span::Mode | Span::Rename => Edit { old: 0..0, new: 0..0 },
    }
}

/// Empty unless it is text.
pub fn text_of(entry: &Entry, texts: &Texts) -> belay_review::Result<Arc<Vec<u8>>> {
    entry.text().map_or(Ok(Arc::default()), |file| texts.bytes(file))
}

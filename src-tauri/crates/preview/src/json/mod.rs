//! JSON, with or without comments, and JSON Lines.

mod scanner;

use self::scanner::Scanner;
pub(crate) use self::scanner::skip_blanks;
use crate::formats::{Read, Spec, TEXT};
use crate::reading::first_line;
use crate::tree::{self, Extent, Stop, Syntax, Tree};

pub(crate) const SPEC: Spec = Spec {
    label: Some("Tree"),
    extensions: &["json", "jsonc", "geojson", "jsonld", "webmanifest", "har"],
    read: Read::Text(|input, report| tree::preview(Syntax::Json, input, report)),
    comparison: Some(tree::COMPARISON),
    ..TEXT
};
pub(crate) const LINES_SPEC: Spec = Spec {
    extensions: &["jsonl", "ndjson"],
    read: Read::Text(|input, report| tree::preview(Syntax::JsonLines, input, report)),
    ..SPEC
};

/// One value, or several in a row as `jq` prints them. In JSON Lines a bad line costs only itself.
pub(crate) fn parse(tree: &mut Tree, extent: Extent) {
    let text = tree.text;
    let by_line = tree.syntax == Syntax::JsonLines;
    let max_items = if by_line { usize::MAX } else { extent.rows };
    let mut start = skip_blanks(text, 0);
    for record in 0.. {
        if start == text.len() || record == extent.rows || tree.is_hopeless() {
            tree.truncated = start < text.len();
            return;
        }
        let first = tree.nodes.len();
        let (mut end, mut stop) = Scanner::read(tree, start..text.len(), max_items);
        let mut next = if stop.is_some() { text.len() } else { end };
        // A value may span lines even here, so a line is read alone only when that has failed.
        if by_line && matches!(stop, Some(Stop::Syntax(_))) {
            tree.rewind(first);
            next = start + first_line(&text[start..]).0.len();
            (end, stop) = Scanner::read(tree, start..next, max_items);
        }
        if let Some(stop) = stop {
            tree.abandon(end);
            if !(extent.cut && end == text.len()) {
                let at = if end == next { text[..end].trim_end().len() } else { end };
                tree.report(stop, at);
            }
            if next == text.len() {
                return;
            }
        }
        start = skip_blanks(text, next);
    }
}

//! Adding and removing whole YAML documents.

use std::ops::Range;

use super::lines::past_alike;
use super::source_text::SourceText;
use super::{Editor, Entries, Exchange, edit, insertion};
use crate::compare::TextEdit;
use crate::reading::first_line;
use crate::tree::Value;

impl Editor<'_> {
    pub(super) fn exchange_documents(self, exchange: &Exchange) -> Vec<TextEdit> {
        let Exchange { target, source, arrivals } = exchange;
        let marker = format!("---{}", self.target.newline);
        let first_is_marked = [source, target].map(|side| side.all.first().is_some_and(is_marked));
        let mut is_first = true;
        // How much of a document's start must go, and what must come, now that it is or is not the first.
        let mut opening = |document: &Value, text: &str| {
            let (line, rest) = first_line(text);
            match (std::mem::take(&mut is_first), is_marked(document)) {
                (false, false) => (0, marker.as_str()),
                (true, true)
                    if line == "---"
                        && !first_is_marked.contains(&true)
                        && !document.written().is_empty() =>
                {
                    (text.len() - rest.len(), "")
                }
                _ => (0, ""),
            }
        };

        let mut edits = Vec::new();
        for (place, arriving) in arrivals.iter().enumerate() {
            let mut lines = extent(self.target, target, place);
            if place == 0
                && !arriving.is_empty()
                && target.all.first().is_some_and(|first| !is_marked(first))
            {
                // A heading that both versions have stays on top. Other comments stay with their document.
                let heading = &self.source.text[..extent(self.source, source, 0).start];
                lines.start = past_alike(self.target, 0..lines.start, heading);
            }
            for &index in arriving {
                let own = extent(self.source, source, index);
                let own = with_remarks(self.source, self.target, own, &source.all[index]);
                let text = &self.source.text[own];
                let (dropped, added) = opening(&source.all[index], text);
                let text = self.reindented(&text[dropped..], "", "");
                edits.push(insertion(lines.start, format!("{added}{text}")));
            }
            match target.all.get(place) {
                Some(document) if target.moving[place] => {
                    edits.push(edit(with_remarks(self.target, self.source, lines, document), ""));
                }
                Some(document) => match opening(document, &self.target.text[lines.clone()]) {
                    (0, "") => {}
                    (dropped, added) => edits.push(edit(lines.start..lines.start + dropped, added)),
                },
                None => {}
            }
        }
        edits
    }
}

fn is_marked(document: &Value) -> bool {
    document.head() > document.entry()
}

/// With no marker above them, the comments of the first document are those that the `other` version lacks.
fn with_remarks(
    page: &SourceText,
    other: &SourceText,
    lines: Range<usize>,
    document: &Value,
) -> Range<usize> {
    let above = if is_marked(document) { "" } else { &page.text[..lines.start] };
    let is_own = |line: &&str| line.starts_with('#') && page.count(line) > other.count(line);
    let own: usize = above.split_inclusive('\n').rev().take_while(is_own).map(str::len).sum();
    lines.start - own..lines.end
}

/// From a document's marker to the next one's.
fn extent(page: &SourceText, documents: &Entries, index: usize) -> Range<usize> {
    let start = |index: usize| {
        let document = documents.all.get(index);
        document.map_or(page.text.len(), |document| page.version.line_start(document.entry()))
    };
    start(index)..start(index + 1)
}

//! Deciding XML: whole elements, attributes and texts, each with the white space that leads to it.

use std::ops::Range;

use super::{Editor, Exchange, Plan, edit, insertion, merged};
use crate::compare::TextEdit;
use crate::tree::Value;
use crate::xml::TEXT_KEY;

impl Plan<'_> {
    pub(super) fn xml_edits(&self, editor: Editor) -> Vec<TextEdit> {
        let mut edits = Vec::new();
        for [old, new] in self.chosen.iter().filter_map(|&link| self.slots(link)) {
            let text = editor.copied(new.value.start()..new.value.end());
            edits.push(edit(old.value.start()..old.value.end(), text));
        }
        for (link, slots) in self.resized() {
            edits.extend(editor.exchange_xml(&self.exchange(link, slots.map(|slot| slot.value))));
        }
        merged(edits)
    }
}

impl Editor<'_> {
    /// With the target's line endings. Indentation may be content, so it stays.
    fn copied(self, range: Range<usize>) -> String {
        self.source.text[range].replace(self.source.newline, self.target.newline)
    }

    fn exchange_xml(self, Exchange { target, source, arrivals }: &Exchange) -> Vec<TextEdit> {
        let (element, page) = (target.collection, self.target);
        let mut edits = Vec::new();
        // Where the next attribute and the next child go. The document has no tags.
        let is_tagged = !element.key_json().is_empty();
        let name_end = element.start() + 1 + element.key().len();
        let mut ends = if is_tagged { [name_end, element.head()] } else { [element.start(); 2] };
        let mut content = String::new();
        let is_empty_tag = is_tagged && element.head() == element.end();
        for (place, arriving) in arrivals.iter().enumerate() {
            for entry in arriving.iter().map(|&index| source.all[index]) {
                let text = self.copied(with_lead(entry, self.source, page));
                match entry.is_attribute() {
                    false if is_empty_tag => content += &text,
                    is_attribute => edits.push(insertion(ends[usize::from(!is_attribute)], text)),
                }
            }
            let Some(&entry) = target.all.get(place) else { break };
            ends[usize::from(!entry.is_attribute())] = entry.end();
            if target.moving[place] {
                edits.push(edit(with_lead(entry, page, self.source), ""));
            }
        }
        if !content.is_empty() {
            let last = source.all.last().filter(|last| !is_text(**last));
            let tail = last.map_or("", |_| {
                let inside = &self.source.text[..source.collection.end()];
                let inside = &inside[..inside.rfind("</").unwrap_or(0)];
                &inside[inside.trim_ascii_end().len()..]
            });
            let slash = page.text[..element.end() - "/>".len()].trim_ascii_end().len();
            edits.push(edit(slash..element.end(), format!(">{content}{tail}</{}>", element.key())));
        }
        // Text takes the place of the blanks that stood around the children.
        let has_text = arrivals.iter().flatten().any(|&index| is_text(source.all[index]));
        if has_text && !is_empty_tag {
            let end = page.text[..element.end()].rfind("</").unwrap_or(0).max(ends[1]);
            edits.push(edit(ends[1]..end, ""));
        }
        edits
    }
}

fn is_text(entry: Value) -> bool {
    entry.key() == TEXT_KEY
}

/// An entry with the white space before it, and with a comment there that the other version lacks.
fn with_lead(entry: Value, page: &super::SourceText, other: &super::SourceText) -> Range<usize> {
    if is_text(entry) {
        return entry.start()..entry.end();
    }
    let before = page.text[..entry.entry()].trim_ascii_end();
    let comment = before.ends_with("-->").then(|| before.rfind("<!--")).flatten();
    let own = comment.filter(|&at| page.begins_line(at) && !other.text.contains(&before[at..]));
    own.map_or(before, |at| before[..at].trim_ascii_end()).len()..entry.end()
}

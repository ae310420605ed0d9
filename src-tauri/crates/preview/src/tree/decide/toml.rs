//! Deciding TOML. What is between brackets is edited as JSON is. Keys and sections come and go as whole lines.

use std::collections::BTreeSet;
use std::ops::Range;

use super::lines::past_alike;
use super::{Editor, Plan, SourceText, edit, insertion, merged};
use crate::compare::TextEdit;
use crate::reading::first_line;
use crate::tree::links::State;
use crate::tree::{Form, Kind, Value};

/// Where lines are inserted at one point, keys must come before sections.
#[derive(Default)]
struct Edits {
    keys: Vec<TextEdit>,
    sections: Vec<TextEdit>,
}

/// A table of the target that gains or loses entries.
struct Host<'t> {
    table: Value<'t>,
    /// The nearest table with a header, or else the document, and the dotted key from there.
    section: Value<'t>,
    prefix: String,
    /// Its whole name, with a final dot.
    path: String,
}

impl<'t> Plan<'t> {
    pub(super) fn toml_edits(&self, editor: Editor) -> Vec<TextEdit> {
        let mut edits = Edits::default();
        // Values in brackets that are written afresh, and tables whose lines change.
        let (mut rewritten, mut tables) = (BTreeSet::new(), BTreeSet::new());
        let flattened: BTreeSet<_> = self
            .chosen
            .iter()
            .filter(|&&link| self.is_misfit(link))
            .map(|&link| self.parent(link))
            .collect();
        let is_in_flattened = |link| self.lineage(link).skip(1).any(|it| flattened.contains(&it));
        for &link in flattened.iter().filter(|&&link| !is_in_flattened(link)) {
            self.flatten(editor, link, &mut edits);
        }
        for &link in self.chosen.iter().filter(|&&link| !is_in_flattened(link)) {
            let parent = self.parent(link);
            let is_inline = |link| self.values(link).map(|it| it.is_some_and(is_written_inline));
            match (self.outermost_inline(link), self.slots(link)) {
                (None, _) => _ = tables.insert(parent),
                (Some(outer), None) if outer == link => _ = tables.insert(parent),
                (Some(_), Some(slots)) if is_inline(link) == [true; 2] && !editor.respell => {
                    edits.keys.push(editor.replace(slots, &[]));
                    edits.keys.extend(editor.carry_remark(slots));
                }
                (Some(_), None) if is_inline(parent) == [true; 2] && !editor.respell => {}
                (Some(outer), _) => _ = rewritten.insert(outer),
            }
        }
        for (link, slots) in self.resized().filter(|(link, _)| !is_in_flattened(*link)) {
            if slots.iter().all(|slot| is_written_inline(slot.value)) && !editor.respell {
                let exchange = self.exchange(link, slots.map(|slot| slot.value));
                // Ahead of the remarks, so that a new comma comes before them.
                edits.keys.splice(..0, editor.exchange(&exchange, slots));
            }
        }
        for link in rewritten {
            let Some(value) = self.values(link)[0] else { continue };
            let range = value.start()..value.end();
            edits.keys.retain(|it| it.range.start < range.start || it.range.end > range.end);
            edits.keys.push(edit(range, self.intended_inline(link)));
        }
        for link in tables.into_iter().rev() {
            self.edit_table(editor, link, &mut edits);
        }
        edits.keys.append(&mut edits.sections);
        editor.target.unterminated(merged(edits.keys))
    }

    /// Whether it is something other than a table that is to go into a list of `[[tables]]`.
    fn is_misfit(&self, link: usize) -> bool {
        self.values(self.parent(link))[0]
            .is_some_and(|it| it.kind() == Kind::Array && !is_written_inline(it))
            && self.values(link)[1].is_some_and(|it| it.kind() != Kind::Object)
    }

    /// Makes a key of a list of tables.
    fn flatten(&self, editor: Editor, link: usize, edits: &mut Edits) {
        let (Some(host), page) = (self.host(link), editor.target) else { return };
        let (key, value) = (host.prefix.trim_end_matches('.'), self.intended_inline(link));
        edits.keys.push(insertion(
            section_end(page, host.section),
            format!("{key} = {value}{}", page.newline),
        ));
        edits.keys.extend(
            sections_of(host.table).map(|it| edit(paragraph(page, editor.source, it, true), "")),
        );
    }

    fn parent(&self, link: usize) -> usize {
        self.overlay.links[link].parent as usize
    }

    /// From this link up to the document's.
    fn lineage(&self, link: usize) -> impl Iterator<Item = usize> {
        std::iter::successors(Some(link), |&link| Some(self.parent(link)).filter(|&it| it != 0))
    }

    fn outermost_inline(&self, link: usize) -> Option<usize> {
        self.lineage(link).filter(|&it| self.values(it)[0].is_some_and(is_written_inline)).last()
    }

    fn intended_inline(&self, link: usize) -> String {
        let value = |link| self.values(link)[usize::from(self.is_chosen(link))];
        let Some(own) = value(link) else { return String::new() };
        if self.overlay.links[link].state != State::Contains {
            return inline(own);
        }
        let entries = self.overlay.children(link);
        bracketed(own, entries.filter_map(|it| Some((value(it)?, self.intended_inline(it)))))
    }

    fn host(&self, link: usize) -> Option<Host<'t>> {
        let lineage: Vec<_> = self.lineage(link).filter_map(|it| self.values(it)[0]).collect();
        let below = lineage.iter().position(|it| it.is_block())?;
        let dotted = |values: &[Value]| -> String {
            let named = values.iter().rev().filter(|it| !it.key_json().is_empty());
            named.map(|it| format!("{}.", key(*it))).collect()
        };
        let (prefix, path) = (dotted(&lineage[..below]), dotted(&lineage));
        Some(Host { table: *lineage.first()?, section: lineage[below], prefix, path })
    }

    fn edit_table(&self, editor: Editor, link: usize, edits: &mut Edits) {
        let (Some(host), page) = (self.host(link), editor.target) else { return };
        let newline = page.newline;
        let is_dotted = keys_of(host.table).next().is_some();
        let needs_header = !host.table.is_block() && !is_dotted;
        let section_end = section_end(page, host.section);
        // Where the next key goes, and the next section.
        let mut key_at = match keys_of(host.table).next().filter(|_| !host.table.is_block()) {
            Some((_, first)) => paragraph(page, editor.source, first, false).start,
            None => after_header(page, host.section),
        };
        let first_section = sections_of(host.table).map(|it| it.entry()).min();
        let mut section_at = match first_section.filter(|_| !host.table.is_block()) {
            Some(first) => end_of_text_before(page, first),
            None => section_end,
        };
        let (mut headed, header_at) = (String::new(), section_at);
        let mut is_empty = true;

        for child in self.overlay.children(link) {
            let ([old, new], is_chosen) = (self.values(child), self.is_chosen(child));
            let stays =
                old.is_some_and(|old| !is_chosen || is_written_inline(old) && new.is_some());
            is_empty &= !stays && (new.is_none() || !is_chosen);
            if let Some(old) = old {
                let ends = keys_in(old).map(|(_, it)| page.next_line(it.end()));
                key_at = ends.max().unwrap_or(key_at);
                let ends = sections_in(old).map(|it| self::section_end(page, it));
                section_at = ends.max().unwrap_or(section_at);
                if !stays {
                    let lines =
                        keys_in(old).map(|(_, it)| paragraph(page, editor.source, it, false));
                    let sections =
                        sections_in(old).map(|it| paragraph(page, editor.source, it, true));
                    edits.keys.extend(lines.chain(sections).map(|lines| edit(lines, "")));
                }
            }
            let Some(new) = new.filter(|_| is_chosen && !stays) else { continue };
            let is_from_inline =
                self.lineage(link).any(|it| self.values(it)[1].is_some_and(is_written_inline));
            if host.table.kind() == Kind::Array && is_from_inline {
                let members =
                    new.children().map(|it| format!("{} = {}{newline}", key(it), inline(it)));
                let header = format!("{newline}[[{}]]{newline}", host.path.trim_end_matches('.'));
                edits.sections.push(insertion(section_at, header + &members.collect::<String>()));
                continue;
            }
            for (path, value) in keys_in(new) {
                let prefix = if needs_header { path } else { host.prefix.clone() + &path };
                let (left, text) = match is_from_inline {
                    true => ("", format!("{prefix}{} = {}{newline}", key(value), inline(value))),
                    false => editor.key_lines(value, &prefix),
                };
                if needs_header {
                    headed += &text;
                } else {
                    key_at = past_alike(page, page.remarks_from(key_at), left);
                    edits.keys.push(insertion(key_at, text));
                }
            }
            let mut sections: Vec<_> = sections_in(new).collect();
            sections.sort_by_key(|it| it.entry());
            for section in sections {
                let lines = paragraph(editor.source, page, section, true);
                let left = end_of_text_before(editor.source, section.entry()).min(lines.start)
                    ..lines.start;
                section_at =
                    past_alike(page, page.remarks_from(section_at), &editor.source.text[left]);
                edits.sections.push(insertion(section_at.max(key_at), editor.toml_copy(lines)));
            }
        }

        let name = host.path.trim_end_matches('.');
        if is_empty && host.table.kind() == Kind::Array {
            // A list of tables cannot be empty, so it becomes a key.
            let key = host.prefix.trim_end_matches('.');
            edits.keys.push(insertion(section_end, format!("{key} = []{newline}")));
        } else if !headed.is_empty() || is_empty && !host.table.is_block() {
            let at = if is_dotted { section_end } else { header_at };
            let lead = if at == 0 { "" } else { newline };
            edits.sections.insert(0, insertion(at, format!("{lead}[{name}]{newline}{headed}")));
        }
    }
}

impl<'t> Editor<'t> {
    /// The remarks above one of the source's keys that stay behind, and its lines with this dotted prefix.
    fn key_lines(self, value: Value, prefix: &str) -> (&'t str, String) {
        let page = self.source;
        let lines = paragraph(page, self.target, value, false);
        let start = page.version.line_start(value.entry()) + page.indentation(value.entry()).len();
        let left =
            &page.text[end_of_text_before(page, value.entry()).min(lines.start)..lines.start];
        let [above, own] =
            [lines.start..start, value.entry()..lines.end].map(|it| self.toml_copy(it));
        (left, format!("{above}{prefix}{own}"))
    }

    fn toml_copy(self, range: Range<usize>) -> String {
        let text = &self.source.text[range];
        // A line break in a string is content.
        if self.respell {
            text.into()
        } else {
            text.replace(self.source.newline, self.target.newline)
        }
    }
}

fn is_written_inline(value: Value) -> bool {
    value.node().form == Form::Flow
}

/// The `key = value` lines that define a value, each with the dotted key that leads to it from the value's parent.
fn keys_in<'t>(value: Value<'t>) -> Box<dyn Iterator<Item = (String, Value<'t>)> + 't> {
    match value.node().form {
        Form::Flow => Box::new(std::iter::once((String::new(), value))),
        Form::Implied if value.kind() == Kind::Object => {
            Box::new(keys_of(value).map(move |(path, it)| (format!("{}.{path}", key(value)), it)))
        }
        _ => Box::new(std::iter::empty()),
    }
}

fn keys_of<'t>(table: Value<'t>) -> impl Iterator<Item = (String, Value<'t>)> {
    table.children().flat_map(keys_in)
}

/// The tables with a header, among a value and all inside it.
fn sections_in<'t>(value: Value<'t>) -> impl Iterator<Item = Value<'t>> {
    let all = (value.index..value.index + value.size()).map(move |index| value.tree.value(index));
    all.filter(|it| it.is_block())
}

fn sections_of<'t>(table: Value<'t>) -> impl Iterator<Item = Value<'t>> {
    table.children().flat_map(sections_in)
}

fn after_header(page: &SourceText, section: Value) -> usize {
    if section.start() == section.end() { 0 } else { page.next_line(section.end()) }
}

/// The start of the line after its last key.
fn section_end(page: &SourceText, section: Value) -> usize {
    let ends = keys_of(section).map(|(_, value)| page.next_line(value.end()));
    ends.max().unwrap_or_else(|| after_header(page, section))
}

/// The starts of the comments and blank lines above a line, nearest first.
fn remarks_above<'p>(page: &'p SourceText, at: usize) -> impl Iterator<Item = (usize, &'p str)> {
    let above = |&start: &usize| Some(page.version.line_start(start.checked_sub(1)?));
    let starts = std::iter::successors(Some(page.version.line_start(at)), above).skip(1);
    let lines = starts.map(|start| (start, first_line(&page.text[start..]).0.trim()));
    // A string of several lines may end in what looks like a comment.
    lines.take_while(|(_, line)| {
        line.is_empty()
            || line.starts_with('#') && !line.ends_with("\"\"\"") && !line.ends_with("'''")
    })
}

fn end_of_text_before(page: &SourceText, at: usize) -> usize {
    remarks_above(page, at).last().map_or(page.version.line_start(at), |(start, _)| start)
}

/// The lines of a key or a section, with the comments above it that the other version lacks. A section has the blank
/// lines above it too or, at the start of the file, those below.
fn paragraph(
    page: &SourceText,
    other: &SourceText,
    value: Value,
    is_section: bool,
) -> Range<usize> {
    let mut start = page.version.line_start(value.entry());
    let mut end = if is_section { section_end(page, value) } else { page.next_line(value.end()) };
    let mut above = remarks_above(page, start).peekable();
    while let Some((at, _)) =
        above.next_if(|(_, line)| !line.is_empty() && page.count(line) > other.count(line))
    {
        start = at;
    }
    while let Some((at, _)) = above.next_if(|(_, line)| is_section && line.is_empty()) {
        start = at;
    }
    while start == 0
        && is_section
        && end < page.text.len()
        && first_line(&page.text[end..]).0.trim().is_empty()
    {
        end = page.next_line(end);
    }
    start..end
}

fn key(value: Value) -> String {
    toml_edit::Key::new(value.key()).display_repr().into()
}

/// On one line, whatever its form.
fn inline(value: Value) -> String {
    match value.kind() {
        Kind::Object | Kind::Array => bracketed(value, value.children().map(|it| (it, inline(it)))),
        Kind::String if value.written().contains('\n') => value.json().replace('\x7f', "\\u007f"),
        _ => value.written().into(),
    }
}

fn bracketed<'t>(collection: Value, entries: impl Iterator<Item = (Value<'t>, String)>) -> String {
    let is_list = collection.kind() == Kind::Array;
    let spelled = |(entry, text)| if is_list { text } else { format!("{} = {text}", key(entry)) };
    let entries = entries.map(spelled).collect::<Vec<_>>().join(", ");
    match is_list {
        true => format!("[{entries}]"),
        false if entries.is_empty() => "{}".into(),
        false => format!("{{ {entries} }}"),
    }
}

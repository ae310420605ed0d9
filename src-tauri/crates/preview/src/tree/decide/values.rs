//! Carrying a value's text from one version to the other.

use super::source_text::{SourceText, indentation};
use super::{Editor, Exchange, Slot, applied, edit, insertion, interior, merged};
use crate::compare::TextEdit;
use crate::reading::{first_line, lines};
use crate::tree::{Kind, Syntax, Value};

impl Editor<'_> {
    /// The target's value becomes the source's, with `pruning` applied to that.
    pub(super) fn replace(self, slots @ [old, new]: [Slot; 2], pruning: &[TextEdit]) -> TextEdit {
        let (start, end) = (old.value.start(), old.value.end());
        let written = applied(&self.source.text, new.value.start()..new.value.end(), pruning);
        let margin = || self.target.margin(old.value, old.parent);
        let copy = |text: &str| {
            self.reindented(text, &self.source.margin(new.value, new.parent), &margin())
        };
        if !self.is_yaml() {
            let is_whole = old.parent.index == 0 && old.value.tree.syntax == Syntax::Json;
            let fits = is_whole || !self.is_crowded(&written, old.value) || !pruning.is_empty();
            return edit(start..end, if fits { copy(&written) } else { new.value.to_json() });
        }

        if self.takes_lines(slots) {
            return self.replace_lines(slots, pruning, copy);
        }
        let (is_copied, lacks_colon) = (self.is_copied(slots), self.lacks_colon(old));
        let text = if is_copied && !new.value.is_block() && !written.is_empty() {
            copy(&written)
        } else {
            new.value.to_flow()
        };
        if lacks_colon && old.parent.is_block() {
            insertion(end, format!("{}{}: {text}", self.target.newline, margin()))
        } else if lacks_colon {
            insertion(end, format!(": {text}"))
        } else if start == end || old.value.is_block() && old.value.head() > old.value.entry() {
            edit(old.value.head()..end, format!(" {text}"))
        } else {
            edit(start..end, text)
        }
    }

    fn is_copied(self, [old, new]: [Slot; 2]) -> bool {
        !self.respell && old.parent.is_block() == new.parent.is_block()
    }

    fn lacks_colon(self, Slot { value, parent }: Slot) -> bool {
        parent.kind() == Kind::Object && !self.target.text[..value.head()].ends_with(':')
    }

    /// Whether the value is replaced by [`Self::replace_lines`].
    fn takes_lines(self, slots @ [old, new]: [Slot; 2]) -> bool {
        let are_small = is_small(self.target, old.value) && is_small(self.source, new.value);
        self.is_yaml()
            && self.is_copied(slots)
            && old.parent.is_block()
            && !self.lacks_colon(old)
            && (!are_small || new.value.written().is_empty())
    }

    /// The key as the source has it, where its quotes decide what it means.
    pub(super) fn requote_key(self, slots: [Slot; 2]) -> Option<TextEdit> {
        let [old, new] = slots.map(|slot| slot.value);
        (old.node().has_bare_key != new.node().has_bare_key)
            .then(|| edit(old.entry()..old.head(), &self.source.text[new.entry()..new.head()]))
    }

    /// The comment at the end of a value's line speaks of that value, as `# v1` does of a pinned commit.
    pub(super) fn carry_remark(self, slots @ [old, new]: [Slot; 2]) -> Option<TextEdit> {
        let tail = |page: &SourceText, Slot { value, parent }: Slot| {
            let owns_line = parent.is_block() || page.begins_line(value.entry());
            page.tail(value).filter(|_| owns_line && !value.is_block())
        };
        if self.respell || self.takes_lines(slots) {
            return None;
        }
        let (place, remark) = (tail(self.target, old)?, &self.source.text[tail(self.source, new)?]);
        (self.target.text[place.clone()] != *remark).then(|| edit(place, remark))
    }

    /// In block YAML, everything from the colon or dash to the end of the value's last line.
    fn replace_lines(
        self,
        [old, new]: [Slot; 2],
        pruning: &[TextEdit],
        copy: impl Fn(&str) -> String,
    ) -> TextEdit {
        let (old, new) = (old.value, new.value);
        let within = new.head()..self.source.next_line(new.end());
        let mut text = copy(&applied(&self.source.text, within, pruning));
        text.truncate(text.strip_suffix(self.target.newline).unwrap_or(&text).len());
        // Only a document without `---` has nothing before its value.
        match [old, new].map(|value| value.head() == value.entry()) {
            [true, false] => text = text.trim_start().into(),
            [false, true] => text.insert_str(0, self.target.newline),
            _ => {}
        }
        // A part of the source's value does not yet replace what the target's comment speaks of.
        let remark = if pruning.is_empty() { "" } else { heading_remark(self.target, old) };
        if heading_remark(self.source, new).is_empty() && (new.is_block() || !text.contains('\n')) {
            text.insert_str(first_line(&text).0.len(), remark);
        }
        // Comments that the source's entries left behind come back with them, and must not be there twice.
        let line_end = |at: usize| at + first_line(&self.target.text[at..]).0.len();
        let following =
            &self.source.text[self.source.remarks_from(self.source.next_line(new.end()))];
        let has = |text: &str, remark: &str| lines(text).any(|line| line.trim() == remark);
        let mut end = line_end(old.end());
        loop {
            let next = self.target.next_line(end);
            let remark = first_line(&self.target.text[next..]).0.trim();
            if !remark.starts_with('#') || !has(&text, remark) || has(following, remark) {
                return edit(old.head()..end, text);
            }
            end = line_end(next);
        }
    }

    /// One of the source's entries, key or dash included, for a place in the target with this margin.
    pub(super) fn entry(self, exchange: &Exchange, index: usize, margin: &str) -> String {
        let (into, from, entry) =
            (exchange.target.collection, exchange.source.collection, exchange.source.all[index]);
        let written = &self.source.text[entry.entry()..entry.end()];
        let is_member = into.kind() == Kind::Object;
        if self.is_yaml() && (self.respell || into.is_block() != from.is_block()) {
            match (is_member, into.is_block()) {
                (true, _) => entry.to_flow_member(),
                (false, true) => format!("- {}", entry.to_flow()),
                (false, false) => entry.to_flow(),
            }
        } else if !self.is_yaml() && self.is_crowded(written, into) {
            format!("{}{}{}", entry.key_json(), if is_member { ":" } else { "" }, entry.to_json())
        } else {
            self.reindented(written, &self.source.margin(entry, from), margin)
        }
    }

    /// Finishes the edits that take away all of a collection's entries.
    pub(super) fn empty(
        self,
        exchange: &Exchange,
        Slot { value, parent }: Slot,
        edits: &mut Vec<TextEdit>,
    ) {
        let Some(first) = exchange.target.all.first() else { return };
        let brackets = if value.kind() == Kind::Object { "{}" } else { "[]" };
        if !value.is_block() {
            let inside = value.end() - 1 - interior(value).len()..value.end() - 1;
            let source = exchange.source.collection;
            let left = applied(&self.target.text, inside.clone(), &merged(edits.clone()));
            if left.trim().is_empty()
                && value.written().ends_with(&brackets[1..])
                && first.entry() >= inside.start
            {
                let like = if source.size() == 1 { interior(source) } else { "" };
                let from = self.source.indentation(source.entry());
                let to = self.target.indentation(value.entry());
                *edits = vec![edit(inside, self.reindented(like, from, to))];
            }
        } else if parent.index == 0 || !self.target.begins_line(first.entry()) {
            let at = edits.first().map_or(first.entry(), |edit| edit.range.start);
            edits.push(insertion(at, format!("{brackets}{}", self.target.newline)));
        } else {
            let at = value.tree.properties.get(&value.index).map_or(value.head(), |it| it.end);
            edits.push(insertion(at, format!(" {brackets}")));
        }
    }

    /// Whether JSON of several lines would be put where each document has one.
    fn is_crowded(self, written: &str, near: Value) -> bool {
        let tree = near.tree;
        let is_minified = self.target.is_one_line(0, tree.text.trim_end().len());
        (tree.syntax == Syntax::JsonLines || is_minified && near.index != 0)
            && written.contains('\n')
    }

    /// With the target's line endings, and all lines but the first moved from one margin to another.
    pub(super) fn reindented(self, text: &str, from: &str, to: &str) -> String {
        let (units, newline) = ([self.source.unit, self.target.unit], self.target.newline);
        let mut moved = String::with_capacity(text.len());
        for (index, line) in lines(text).enumerate() {
            if index > 0 {
                moved.push_str(newline);
            }
            if index == 0 || line.is_empty() || self.is_yaml() && from == to {
                moved.push_str(line);
                continue;
            }
            let mut rest = &line[from.len().min(indentation(line).len())..];
            moved.push_str(to);
            // YAML's further indentation may be content, but JSON's is only depth.
            while let Some(deeper) =
                rest.strip_prefix(units[0]).filter(|_| !self.is_yaml() && !units.contains(&""))
            {
                moved.push_str(units[1]);
                rest = deeper;
            }
            moved.push_str(rest);
        }
        if text.ends_with(['\n', '\r']) {
            moved.push_str(newline);
        }
        moved
    }
}

fn is_small(page: &SourceText, value: Value) -> bool {
    !value.is_block() && page.is_one_line(value.start(), value.end())
}

/// The comment on the line of a YAML value's key or dash, with the spaces before it.
fn heading_remark<'p>(page: &'p SourceText, value: Value) -> &'p str {
    let is_block_scalar = value.is_block() && value.size() == 1;
    let rest =
        if is_block_scalar || !page.is_one_line(value.head(), value.end() - value.body().len()) {
            value.head()
        } else if !value.is_block() && page.is_one_line(value.head(), value.end()) {
            value.end()
        } else {
            return "";
        };
    let line = first_line(&page.text[rest..]).0;
    line.find(" #").map_or("", |at| &line[line[..at].trim_end().len()..])
}

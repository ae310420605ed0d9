//! Edits that give one version some of the other's values, and leave the rest of its text alone.

mod documents;
mod inline;
mod lines;
mod source_text;
mod toml;
mod values;
mod xml;

use std::collections::BTreeSet;
use std::ops::Range;

use belay_protocol::{Error, ErrorCode, Result};

use self::source_text::SourceText;
use super::links::{Overlay, State};
use super::version::{Version, collection_digest};
use super::{Syntax, Value};
use crate::compare::TextEdit;

/// `target` is the side to edit, and `chosen` the links that differ, in order. The result has been parsed, and means
/// just what was asked for.
pub fn edits(overlay: &Overlay, target: usize, chosen: &[usize]) -> Result<Vec<TextEdit>> {
    let [into, from] = [target, 1 - target].map(|side| SourceText::new(&overlay.versions[side]));
    let plan = Plan { overlay, target, chosen };
    let mut fault = None;
    // Where YAML as written would read differently in its new place, quotes and brackets do not.
    for respell in [false, true] {
        let edits = plan.edits(Editor { target: &into, source: &from, respell });
        let tree = &into.version.tree;
        let text = applied(tree.text, 0..tree.text.len(), &edits);
        match Version::read(&text, tree.syntax) {
            Ok(result) if result.digest(result.tree.root()) == plan.intended(0) => {
                return Ok(edits);
            }
            result => fault = result.err(),
        }
    }
    let (message, hint) = match fault {
        Some(fault) if fault.message.contains("anchor") => (
            "This would leave a YAML alias without its anchor.",
            "Decide the alias first and remove its anchor after, or add the anchor first. Or decide by lines.",
        ),
        _ => (
            "This cannot be written into the file's layout without changing other values.",
            "Decide it by lines, or together with the changes around it.",
        ),
    };
    Err(Error::new(ErrorCode::Failed, message, hint))
}

struct Plan<'t> {
    overlay: &'t Overlay<'t>,
    target: usize,
    chosen: &'t [usize],
}

#[derive(Clone, Copy)]
struct Editor<'t> {
    target: &'t SourceText<'t>,
    source: &'t SourceText<'t>,
    /// Writes YAML on one line, instead of copying it.
    respell: bool,
}

/// The entries that a collection gains and loses.
struct Exchange<'t> {
    target: Entries<'t>,
    source: Entries<'t>,
    /// For the place before each of the target's entries and the one after the last, which of the source's go there.
    arrivals: Vec<Vec<usize>>,
}

#[derive(Clone)]
struct Entries<'t> {
    collection: Value<'t>,
    all: Vec<Value<'t>>,
    /// Whether each leaves the target, or comes from the source.
    moving: Vec<bool>,
    /// How many at the start are moving.
    leading: usize,
}

impl<'t> Entries<'t> {
    fn new(collection: Value<'t>, is_moving: impl Fn(Value) -> bool) -> Self {
        let all: Vec<_> = collection.children().collect();
        let moving: Vec<_> = all.iter().copied().map(is_moving).collect();
        let leading = moving.iter().take_while(|&&moving| moving).count();
        Self { collection, all, moving, leading }
    }

    fn position(&self, entry: Value) -> usize {
        self.all.partition_point(|other| other.index < entry.index)
    }
}

impl Exchange<'_> {
    fn leaves_nothing(&self) -> bool {
        self.target.leading == self.target.all.len() && self.arrivals.iter().all(Vec::is_empty)
    }
}

impl<'t> Plan<'t> {
    fn is_chosen(&self, link: usize) -> bool {
        self.chosen.binary_search(&link).is_ok()
    }

    /// The target's, then the source's.
    fn values(&self, link: usize) -> [Option<Value<'t>>; 2] {
        [self.target, 1 - self.target].map(|side| self.overlay.value(link, side))
    }

    fn edits(&self, editor: Editor) -> Vec<TextEdit> {
        let texts = [editor.target, editor.source].map(|page| page.version.tree.text);
        if texts.contains(&"")
            && self.chosen.len() == self.overlay.differing().count()
            && !self.chosen.is_empty()
        {
            return vec![edit(0..texts[0].len(), texts[1])];
        }
        match editor.target.version.tree.syntax {
            Syntax::Toml => return self.toml_edits(editor),
            Syntax::Xml => return self.xml_edits(editor),
            _ => {}
        }
        let (mut edits, mut remarks) = (Vec::new(), Vec::new());
        for slots in self.chosen.iter().filter_map(|&link| self.slots(link)) {
            edits.extend(editor.requote_key(slots));
            edits.push(editor.replace(slots, &[]));
            remarks.extend(editor.carry_remark(slots));
        }
        for (link, slots) in self.resized() {
            let exchange = self.exchange(link, slots.map(|slot| slot.value));
            let outer = editor.exchange(&exchange, slots);
            match exchange.target.all.first().filter(|_| link == 0) {
                Some(first) => add_around(&mut edits, outer, first.entry()),
                None => edits.extend(outer),
            }
        }
        // Last, so that a new comma comes before them.
        edits.extend(remarks);
        editor.target.unterminated(merged(edits))
    }

    /// The collections that gain or lose entries. Where an inner one and an outer one grow at the same point, the inner
    /// one's entries come first, so it does too.
    fn resized(&self) -> impl Iterator<Item = (usize, [Slot<'t>; 2])> {
        let alone = self.chosen.iter().filter(|&&link| self.slots(link).is_none());
        let parents: BTreeSet<_> =
            alone.map(|&link| self.overlay.links[link].parent as usize).collect();
        parents.into_iter().rev().filter_map(|link| Some((link, self.slots(link)?)))
    }

    fn slots(&self, link: usize) -> Option<[Slot<'t>; 2]> {
        let (values, parents) =
            (self.values(link), self.values(self.overlay.links[link].parent as usize));
        let slot = |side: usize| Some(Slot { value: values[side]?, parent: parents[side]? });
        Some([slot(0)?, slot(1)?])
    }

    fn exchange(&self, link: usize, collections: [Value<'t>; 2]) -> Exchange<'t> {
        let chosen = self.overlay.children(link).filter(|&child| self.is_chosen(child));
        let [target, source] = [0, 1].map(|side| {
            let alone =
                chosen.clone().map(|child| self.values(child)).filter(|it| it[1 - side].is_none());
            let moving: BTreeSet<_> =
                alone.filter_map(|values| Some(values[side]?.index)).collect();
            Entries::new(collections[side], |entry| moving.contains(&entry.index))
        });
        let (mut arrivals, mut place) = (vec![Vec::new(); target.all.len() + 1], 0);
        for child in self.overlay.children(link) {
            match self.values(child) {
                [Some(present), _] => place = target.position(present) + 1,
                [None, Some(new)] if self.is_chosen(child) => {
                    arrivals[place].push(source.position(new))
                }
                _ => {}
            }
        }
        Exchange { target, source, arrivals }
    }

    /// The digest that a value must have afterwards.
    fn intended(&self, link: usize) -> u64 {
        let side = |link| if self.is_chosen(link) { 1 - self.target } else { self.target };
        if self.overlay.links[link].state != State::Contains {
            return self.overlay.digest(link, side(link)).unwrap_or_default();
        }
        let entries = self.overlay.children(link).filter_map(|child| {
            Some((self.overlay.value(child, side(child))?, self.intended(child)))
        });
        collection_digest(self.overlay.latest(link), entries)
    }
}

/// A value and the collection that it is in.
#[derive(Clone, Copy)]
struct Slot<'t> {
    value: Value<'t>,
    parent: Value<'t>,
}

impl Editor<'_> {
    fn is_yaml(self) -> bool {
        self.target.version.tree.syntax == Syntax::Yaml
    }

    fn exchange(self, exchange: &Exchange, slots: [Slot; 2]) -> Vec<TextEdit> {
        let Exchange { target, source, .. } = exchange;
        let is_top = target.collection.index == 0;
        if is_top && self.is_yaml() {
            return self.exchange_documents(exchange);
        }
        let is_bare =
            target.all.is_empty() && !is_top && interior(target.collection).trim().is_empty();
        if is_bare && !self.respell && slots[0].parent.is_block() == slots[1].parent.is_block() {
            // An empty collection has no layout to keep, so it takes the source's, less the entries not chosen.
            let unwanted =
                Entries::new(source.collection, |entry| !source.moving[source.position(entry)]);
            let arrivals = vec![Vec::new(); source.all.len() + 1];
            let pruning = Exchange { target: unwanted, source: target.clone(), arrivals };
            let reversed = Self { target: self.source, source: self.target, ..self };
            return vec![self.replace(slots, &merged(reversed.exchange_entries(&pruning)))];
        }
        let mut edits = self.exchange_entries(exchange);
        if exchange.leaves_nothing() && !is_top {
            self.empty(exchange, slots[0], &mut edits);
        }
        edits
    }

    fn exchange_entries(self, exchange: &Exchange) -> Vec<TextEdit> {
        match self.target.has_entry_a_line(&exchange.target) {
            true => self.exchange_lines(exchange),
            false => self.exchange_inline(exchange),
        }
    }
}

/// Adds the edits to the list of documents. What goes before the `first` document must also go before the edits inside
/// that one, which begin at the same point or higher when it has no `---`.
fn add_around(inner: &mut Vec<TextEdit>, outer: Vec<TextEdit>, first: usize) {
    let earliest = inner.iter().map(|edit| edit.range.start).min().unwrap_or(first);
    let (ahead, behind): (Vec<_>, _) = outer.into_iter().partition(|edit| edit.range.end <= first);
    let ahead = ahead.into_iter().map(|edit| insertion(earliest.min(edit.range.start), edit.text));
    inner.splice(..0, ahead);
    inner.extend(behind);
}

/// What is between a collection's brackets.
fn interior(collection: Value<'_>) -> &str {
    let body = collection.body();
    body.get(1..body.len().saturating_sub(1)).unwrap_or_default()
}

fn edit(range: Range<usize>, text: impl Into<String>) -> TextEdit {
    TextEdit { range, text: text.into() }
}

fn insertion(at: usize, text: impl Into<String>) -> TextEdit {
    edit(at..at, text)
}

/// In order, with those that touch made one. Insertions at one point keep their order.
fn merged(mut edits: Vec<TextEdit>) -> Vec<TextEdit> {
    edits.sort_by_key(|edit| (edit.range.start, edit.range.end));
    edits.dedup_by(|next, last| {
        let touches = next.range.start <= last.range.end;
        if touches {
            last.range.end = last.range.end.max(next.range.end);
            last.text.push_str(&next.text);
        }
        touches
    });
    edits
}

/// A stretch of a text, with the merged edits that lie inside it.
fn applied(text: &str, within: Range<usize>, edits: &[TextEdit]) -> String {
    let (mut result, mut at) = (String::with_capacity(within.len()), within.start);
    for edit in edits {
        result.extend([text.get(at..edit.range.start).unwrap_or_default(), &edit.text]);
        at = edit.range.end;
    }
    result + text.get(at..within.end).unwrap_or_default()
}

//! A page of a comparison, with each change in its place in the tree.

use std::ops::Range;

use belay_protocol::compare::PageRequest;
use belay_protocol::review::ChangeKind;
use belay_protocol::trees::{TreeChange, TreeChanges, TreeRow, TreeValue, TreeValueKind};

use super::comparison::{Trees, ordinals, step};
use super::identity::identifier;
use super::links::State;
use super::{Kind, Value};
use crate::align::{NEW, OLD};

const MAX_ROWS: usize = 2000;
/// Of a value that changed, and of any other.
const MAX_TEXT_BYTES: [usize; 2] = [16_000, 500];
/// Kept ahead of the first difference in two strings that are too long to send.
const CONTEXT_BYTES: usize = 200;

pub fn show(trees: &Trees, page: PageRequest) -> TreeChanges {
    let mut shown = TreeChanges { unchanged: page.unchanged, ..TreeChanges::default() };
    let mut starts = Vec::new();
    for (link, rows) in layout(trees, page.unchanged) {
        shown.total = rows.end as u32;
        if trees.overlay.links[link].state == State::Differs {
            starts.push(rows.start as u32);
            match trees.kind(link) {
                ChangeKind::Added => shown.added += 1,
                ChangeKind::Deleted => shown.deleted += 1,
                _ => shown.modified += 1,
            }
        }
    }
    let count = page.count.min(MAX_ROWS as u32);
    let near_first = starts.first().map_or(0, |start| start.saturating_sub(count / 2));
    shown.first = page.first.unwrap_or(near_first).min(shown.total.saturating_sub(count));
    let end = shown.first + count;
    shown.previous = starts.iter().copied().rfind(|&start| start < shown.first);
    shown.next = starts.iter().copied().find(|&start| start >= end);

    let mut writer = Writer { trees, page: shown.first as usize..end as usize, rows: Vec::new() };
    for (link, rows) in layout(trees, page.unchanged) {
        if writer.shows(&rows) {
            writer.link(link, rows.start);
        }
    }
    TreeChanges { rows: writer.rows, ..shown }
}

/// Each link that is shown, with its rows.
fn layout(trees: &Trees, unchanged: bool) -> impl Iterator<Item = (usize, Range<usize>)> {
    let mut end = 0;
    (1..trees.overlay.links.len()).filter_map(move |link| {
        let start = end;
        end += match (trees.overlay.links[link].state, trees.overlay.values(link)) {
            (State::Same, _) if !unchanged => return None,
            (State::Same, _) => trees.overlay.latest(link).size(),
            (State::Contains, _) => 1,
            (State::Differs, [Some(old), Some(new)]) if old.size() + new.size() == 2 => 1,
            (State::Differs, values) => values.into_iter().flatten().map(Value::size).sum(),
        };
        Some((link, start..end))
    })
}

struct Writer<'t> {
    trees: &'t Trees<'t>,
    page: Range<usize>,
    rows: Vec<TreeRow>,
}

impl Writer<'_> {
    fn shows(&self, rows: &Range<usize>) -> bool {
        rows.start < self.page.end && self.page.start < rows.end
    }

    fn link(&mut self, link: usize, at: usize) {
        let Trees { overlay, numbered, .. } = self.trees;
        let parent =
            |&link: &usize| Some(overlay.links[link].parent as usize).filter(|&it| it != 0);
        let depth = std::iter::successors(parent(&link), parent).count() as u32;
        let change = self.trees.ids().binary_search_by_key(&link, |name| name.link).ok();
        let place = TreeRow {
            depth,
            key: match overlay.latest(link) {
                _ if depth == 0 && !numbered => serde_json::Value::Null,
                value => key(value, overlay.links[link].position as usize),
            },
            pointer: self.trees.pointer(link),
            old: None,
            new: None,
            line: None,
            lines: 0,
            change: change.map(|index| TreeChange {
                id: self.trees.id(&self.trees.ids()[index]),
                kind: self.trees.kind(link),
                row: at as u32,
                number: index as u32 + 1,
            }),
        };
        match (overlay.links[link].state, overlay.values(link)) {
            (State::Contains, _) => self.row([None, overlay.value(link, NEW)], place),
            (State::Same, _) => self.subtree(overlay.latest(link), NEW, place, at),
            (_, values @ [Some(old), Some(new)]) if old.size() + new.size() == 2 => {
                self.row(values, place)
            }
            (_, [old, new]) => {
                if let Some(old) = old {
                    self.subtree(old, OLD, place.clone(), at);
                }
                if let Some(new) = new {
                    self.subtree(new, NEW, place, at + old.map_or(0, Value::size));
                }
            }
        }
    }

    fn subtree(&mut self, value: Value, side: usize, place: TreeRow, at: usize) {
        if self.page.contains(&at) {
            self.row([OLD, NEW].map(|it| (it == side).then_some(value)), place.clone());
        }
        let ordinals = if value.is_ordered() { ordinals(value.children()) } else { Vec::new() };
        for (position, child) in value.children().enumerate() {
            let at = at + child.index - value.index;
            if self.shows(&(at..at + child.size())) {
                let step = match value.kind() {
                    Kind::Object => step(child, ordinals.get(position).copied().unwrap_or(0)),
                    _ => position.to_string(),
                };
                let (depth, pointer) = (place.depth + 1, format!("{}/{step}", place.pointer));
                let place = TreeRow { depth, key: key(child, position), pointer, ..place.clone() };
                self.subtree(child, side, place, at);
            }
        }
    }

    fn row(&mut self, values: [Option<Value>; 2], mut row: TreeRow) {
        if let Some(value) = values[NEW] {
            let version = &self.trees.overlay.versions[NEW];
            let [first, last] = [value.entry(), value.end()].map(|offset| version.line(offset));
            (row.line, row.lines) = (Some(first as u32), (last + 1).saturating_sub(first) as u32);
        }
        let [mut old, mut new] = values.map(|value| value.map(describe));
        let limit = MAX_TEXT_BYTES[usize::from(row.change.is_none())];
        let alike = old.as_ref().zip(new.as_ref()).map_or(0, |(old, new)| {
            old.text.bytes().zip(new.text.bytes()).take_while(|(old, new)| old == new).count()
        });
        let skipped = if alike + CONTEXT_BYTES > limit { alike - CONTEXT_BYTES } else { 0 };
        for TreeValue { text, .. } in old.iter_mut().chain(&mut new) {
            let [start, end] = [skipped, skipped + limit].map(|at| text.floor_char_boundary(at));
            let dots = |cut: bool| if cut { "…" } else { "" };
            *text = [dots(start > 0), &text[start..end], dots(end < text.len())].concat();
        }
        self.rows.push(TreeRow { old, new, ..row });
    }
}

fn key(value: Value, position: usize) -> serde_json::Value {
    if value.key_json().is_empty() { position.into() } else { value.key().into() }
}

fn describe(value: Value) -> TreeValue {
    let name = identifier(value).filter(|_| value.key_json().is_empty() || value.is_ordered());
    let (kind, text) = match value.kind() {
        Kind::Object => (TreeValueKind::Object, name.map(Value::text).unwrap_or_default()),
        Kind::Array => (TreeValueKind::Array, "".into()),
        Kind::String if value.node().is_bare => (TreeValueKind::Literal, value.text()),
        Kind::String => (TreeValueKind::String, value.text()),
        Kind::Number => (TreeValueKind::Number, value.body().into()),
        Kind::Literal => (TreeValueKind::Literal, value.text()),
        Kind::Alias => (TreeValueKind::Alias, value.written().into()),
    };
    let size = value.children().count() as u32;
    TreeValue { kind, text: text.into(), size, properties: value.properties().into() }
}

//! Writes one version with some of the other's cells and parts of cells. All other text is copied as it stands.

use std::collections::BTreeSet;

use foldhash::HashSet;

use super::{Changes, Part};
use crate::align::digest;
use crate::compare::TextEdit;
use crate::notebook::text_of;
use crate::tree::Value;

/// From this minor version on every cell must have an id, and before it none may.
const FIRST_WITH_IDS: u32 = 5;

/// An entry of a list or an object, as written.
struct Entry<'t> {
    key: String,
    text: String,
    /// What it is or replaces in the version that it comes from, which has the commas and indentation for it.
    from: Option<Value<'t>>,
}

struct Plan<'t> {
    changes: &'t Changes<'t>,
    target: usize,
    /// By the cell's index on each side, since a moved cell has two slots.
    chosen: HashSet<([Option<usize>; 2], Part)>,
    takes_metadata: bool,
}

pub fn edits(changes: &Changes, target: usize, ids: &mut BTreeSet<String>) -> Vec<TextEdit> {
    let named = changes.changes.iter().filter(|change| ids.remove(&change.id));
    let chosen: HashSet<_> = named.map(|it| (changes.slots[it.slot].cells, it.part)).collect();
    let takes_metadata = changes.metadata.as_ref().is_some_and(|it| ids.remove(&it.id));
    let [own, other] = [target, 1 - target].map(|side| changes.notebooks[side].top());
    // A file that is not there yet takes the other's frame.
    let Some(top) = own.or(other).filter(|_| takes_metadata || !chosen.is_empty()) else {
        return Vec::new();
    };
    let plan = Plan { changes, target, chosen, takes_metadata };

    let mut members = mixed(top, other, |key| takes_metadata && key != "cells");
    let minor = if takes_metadata { other.unwrap_or(top) } else { top };
    let needs_ids =
        text_of(minor, "nbformat_minor").parse().is_ok_and(|it: u32| it >= FIRST_WITH_IDS);
    let lists = [Some(top), other].map(|top| top?.member("cells"));
    if let (Some(list), Some(member)) = (lists[0], members.iter_mut().rfind(|it| it.key == "cells"))
    {
        // An empty list has no layout to keep.
        let like = lists.into_iter().flatten().find(|it| it.size() > 1).unwrap_or(list);
        member.text = lead(list).to_owned() + &written(like, plan.cells(needs_ids));
    }
    let text = written(top, members);
    vec![match own {
        Some(own) => TextEdit { range: own.start()..own.end(), text },
        None => TextEdit { range: 0..0, text: text + &top.tree.text[top.end()..] },
    }]
}

impl<'t> Plan<'t> {
    fn cells(&self, needs_ids: bool) -> Vec<Entry<'t>> {
        let Self { changes, target, .. } = *self;
        let is_chosen =
            |slot: usize, part| self.chosen.contains(&(changes.slots[slot].cells, part));
        let side_of = |slot| if is_chosen(slot, Part::Cell) { 1 - target } else { target };
        let present: Vec<_> =
            (0..changes.slots.len()).filter(|&it| changes.slots[it].is_here[side_of(it)]).collect();
        let own_ids = present.iter().filter_map(|&slot| changes.cell(slot, target)?.member("id"));
        let mut ids: HashSet<String> =
            own_ids.filter(|_| !self.takes_metadata).map(|it| it.json().into()).collect();

        let cell = |slot: usize| {
            let [own, other] = [target, 1 - target].map(|side| changes.cell(slot, side));
            let is_replaced = changes.differs(slot, Part::Cell);
            let is_foreign = is_replaced && is_chosen(slot, Part::Cell);
            let base = if is_foreign { other? } else { own? };
            let takes = |key: &str| match changes.part_of(slot, key) {
                Some(part) => is_chosen(slot, part),
                None => self.takes_metadata && key != "source",
            };
            let mut members = mixed(base, other.filter(|_| !is_replaced), takes);
            if is_foreign || self.takes_metadata {
                own.and_then(|it| it.member("id"))
                    .filter(|_| !self.takes_metadata)
                    .inspect(|it| _ = ids.remove(it.json()));
                settle_id(&mut members, needs_ids.then_some(&mut ids));
            }
            Some(Entry { key: String::new(), text: written(base, members), from: Some(base) })
        };
        present.into_iter().filter_map(cell).collect()
    }
}

/// Gives a cell an id that is not `taken`, or with none of those takes its id away.
fn settle_id(members: &mut Vec<Entry>, taken: Option<&mut HashSet<String>>) {
    let at = members.iter().position(|member| member.key == "id");
    let id = at.and_then(|at| members[at].from).map(|it| it.json().to_owned());
    let Some(taken) = taken else { return members.retain(|member| member.key != "id") };
    if id.is_some_and(|id| taken.insert(id)) {
        return;
    }
    let mut fresh = (taken.len()..).map(|salt| format!("\"{:08x}\"", digest(salt) as u32));
    let text = format!("\"id\": {}", fresh.find(|id| taken.insert(id.clone())).unwrap_or_default());
    members.retain(|member| member.key != "id");
    let place = at.unwrap_or(members.iter().take_while(|member| &member.key[..] < "id").count());
    members.insert(place, Entry { key: "id".into(), text, from: None });
}

/// An object's members, with those that it `takes` as the other object has or lacks them.
fn mixed<'t>(
    own: Value<'t>,
    other: Option<Value<'t>>,
    takes: impl Fn(&str) -> bool,
) -> Vec<Entry<'t>> {
    let entry = |it: Value<'t>| Entry {
        key: it.key().into(),
        text: lead(it).to_owned() + it.written(),
        from: Some(it),
    };
    let mut members: Vec<_> = own.children().map(entry).collect();
    let Some(other) = other else { return members };
    members.retain(|member| !takes(&member.key) || other.member(&member.key).is_some());
    let mut next = 0;
    for theirs in other.children() {
        match members.iter().rposition(|member| member.key == theirs.key()) {
            Some(at) => {
                let is_same =
                    members[at].from.is_some_and(|ours| ours.to_json() == theirs.to_json());
                if takes(&theirs.key()) && !is_same {
                    members[at] = entry(theirs);
                }
                next = at + 1;
            }
            None if takes(&theirs.key()) => {
                members.insert(next, entry(theirs));
                next += 1;
            }
            None => {}
        }
    }
    members
}

/// A member's key and colon.
fn lead(member: Value<'_>) -> &str {
    &member.tree.text[member.entry()..member.start()]
}

/// A list or an object of these entries, with the brackets, commas and indentation of `like`.
fn written(like: Value, entries: Vec<Entry>) -> String {
    let (text, children) = (like.tree.text, like.children().collect::<Vec<_>>());
    let (Some(first), Some(last), false) = (children.first(), children.last(), entries.is_empty())
    else {
        let inside: Vec<_> = entries.into_iter().map(|entry| entry.text).collect();
        return [&text[like.start()..][..1], &inside.join(","), &text[like.end() - 1..like.end()]]
            .concat();
    };
    let opening = &text[like.start()..first.entry()];
    let usual = format!(",{}", &opening[1..]);
    let mut written = opening.to_owned();
    for (index, entry) in entries.iter().enumerate() {
        if index > 0 {
            let own = entry.from.filter(|it| std::ptr::eq(it.tree, like.tree));
            let at =
                own.and_then(|own| children.binary_search_by_key(&own.index, |it| it.index).ok());
            let at = at.filter(|&at| at > 0).or((children.len() > 1).then_some(1));
            written += at.map_or(&usual, |at| &text[children[at - 1].end()..children[at].entry()]);
        }
        written += &entry.text;
    }
    written + &text[last.end()..like.end()]
}

//! Pairs each old definition with what it became, from the surest evidence to the least sure.

use std::collections::{BTreeMap, VecDeque};

use belay_protocol::overview::PlaceSide::{New, Old};
use rustc_hash::FxHashMap;

use super::{Id, Symbols};
use crate::words::{WordBag, hash, pair_similar, without_spaces, words};

/// Of the words of two definitions with one name, in different places. Unrelated ones share little but keywords.
const LEAST_ALIKE_IF_MOVED: f32 = 0.5;
/// Neighbours with different names often share half their words, so this takes more.
const LEAST_ALIKE_IF_RENAMED: f32 = 0.7;
/// Of a test and the one whose name took the place of its name.
const LEAST_ALIKE_IF_REWRITTEN: f32 = 0.55;
/// Fewer words than this, as in `x = 1` or `def f(): pass`, are equal by chance.
const LEAST_WORDS_IF_RENAMED: usize = 4;

pub(super) fn pair_up(symbols: &mut Symbols) {
    // Overloads and tests can share a name, so equal text goes first.
    pair_equal(symbols, |it, id| Some(hash((id.file, full_name(it, id), it.text(id)))));
    pair_equal(symbols, |it, id| {
        Some(hash((id.file, full_name(it, id), without_spaces(it.get(id).heading(it.version(id))))))
    });
    pair_equal(symbols, |it, id| Some(hash((id.file, full_name(it, id)))));
    pair_equal(symbols, |it, id| {
        Some(hash((&it.get(id).name, sort(it, id), without_spaces(it.text(id)))))
    });
    pair_alike(symbols, LEAST_ALIKE_IF_MOVED, |it, id| {
        Some(hash((&it.get(id).name, sort(it, id))))
    });
    pair_equal(symbols, |it, id| {
        let in_place = place(it, id)?;
        Some(hash((id.file, sort(it, id), in_place, nameless_text(it, id))))
    });
    pair_equal(symbols, |it, id| {
        is_telling(it, id).then(|| hash((sort(it, id), nameless_text(it, id))))
    });
    pair_alike(symbols, LEAST_ALIKE_IF_RENAMED, |it, id| {
        is_telling(it, id).then(|| hash((id.file, sort(it, id))))
    });
    pair_alike(symbols, LEAST_ALIKE_IF_REWRITTEN, |it, id| {
        place(it, id).filter(|_| it.get(id).is_test()).map(|edit| hash((id.file, edit)))
    });
}

fn pair_equal(symbols: &mut Symbols, key: impl Fn(&Symbols, Id) -> Option<u64>) {
    let mut waiting: FxHashMap<u64, VecDeque<Id>> = FxHashMap::default();
    for id in symbols.all(Old).filter(|&id| symbols.partner(id).is_none()) {
        if let Some(key) = key(symbols, id) {
            waiting.entry(key).or_default().push_back(id);
        }
    }
    let unpaired = symbols.all(New).filter(|&id| symbols.partner(id).is_none());
    let pairs = unpaired
        .filter_map(|id| Some((waiting.get_mut(&key(symbols, id)?)?.pop_front()?, id)))
        .collect();
    record(symbols, pairs);
}

fn pair_alike(symbols: &mut Symbols, least: f32, key: impl Fn(&Symbols, Id) -> Option<u64>) {
    let mut candidates: BTreeMap<u64, [Vec<Id>; 2]> = BTreeMap::new();
    for id in symbols.all(Old).chain(symbols.all(New)).filter(|&id| symbols.partner(id).is_none()) {
        if let Some(key) = key(symbols, id) {
            candidates.entry(key).or_default()[id.side as usize].push(id);
        }
    }
    let bags = |ids: &[Id]| ids.iter().map(|&id| bag(symbols, id)).collect::<Vec<_>>();
    let mut pairs = Vec::new();
    for [old, new] in candidates.values().filter(|sides| sides.iter().all(|ids| !ids.is_empty())) {
        let found = pair_similar(&bags(old), &bags(new), least);
        pairs.extend(found.into_iter().map(|(from, to)| (old[from], new[to])));
    }
    record(symbols, pairs);
}

fn record(symbols: &mut Symbols, pairs: Vec<(Id, Id)>) {
    symbols.partners.extend(pairs.into_iter().flat_map(|(old, new)| [(old, new), (new, old)]));
}

/// A function stays the same thing when it becomes a method, or stops being a test.
fn sort(symbols: &Symbols, id: Id) -> &'static str {
    let definition = symbols.get(id);
    if definition.is_function() || definition.is_test() { "function" } else { definition.kind }
}

fn full_name<'a>(symbols: &'a Symbols, id: Id) -> (Option<&'a str>, &'a str, bool) {
    let definition = symbols.get(id);
    (definition.owner.as_deref(), &definition.name, definition.kind == "impl")
}

/// The edit that replaced the line of its name.
fn place(symbols: &Symbols, id: Id) -> Option<usize> {
    let (edits, line) = (&symbols.files[id.file].edits, symbols.get(id).line);
    let index = edits.partition_point(|edit| edit.lines(id.side).end <= line);
    edits.get(index)?.lines(id.side).contains(&line).then_some(index)
}

fn nameless_text(symbols: &Symbols, id: Id) -> Vec<u8> {
    without_spaces(
        String::from_utf8_lossy(symbols.text(id)).replace(&symbols.get(id).name, "").as_bytes(),
    )
}

fn bag(symbols: &Symbols, id: Id) -> WordBag {
    let (definition, bytes) = (symbols.get(id), symbols.version(id).bytes);
    let before = &bytes[definition.bytes.start..definition.name_bytes.start];
    WordBag::new(
        words(before).chain(words(&bytes[definition.name_bytes.end..definition.bytes.end])),
    )
}

fn is_telling(symbols: &Symbols, id: Id) -> bool {
    bag(symbols, id).len() >= LEAST_WORDS_IF_RENAMED
}

//! Values that lost their leading zeros or their last digits on the way through a program.

use belay_protocol::review::{Warning, WarningCode};
use belay_protocol::words::{clip, counted};
use foldhash::HashMap;

use super::comparison::Trees;
use super::identity::{Identity, Relation, Repeats, members};
use super::links::{Overlay, State};
use super::{Kind, Value};
use crate::align::digest;
use crate::compare::TextEdit;
use crate::identity::{self, DAMAGES};

/// A scalar whose only change is such damage.
struct Damaged<'t> {
    /// The difference that it is, or is part of.
    link: usize,
    values: [Value<'t>; 2],
    code: WarningCode,
}

pub fn warnings(trees: &Trees) -> Vec<Warning> {
    let damaged = find(&trees.overlay);
    let warning = |(code, what): (WarningCode, &str)| {
        let mut those = damaged.iter().filter(|it| it.code == code);
        let (first, count) = (those.next()?, 1 + those.count());
        let [old, new] = first.values.map(|value| clip(&value.text(), 30));
        let (place, values) = (clip(&trees.pointer(first.link), 60), counted(count, "value"));
        let example = if count > 1 { ", for example," } else { "" };
        let message = format!("{values} {what}: {place}{example} went from {old} to {new}.");
        Some(Warning { code, message })
    };
    DAMAGES.into_iter().filter_map(warning).collect()
}

/// Digits, with or without quotes, read the same wherever they stand.
pub fn repairs(overlay: &Overlay) -> Vec<TextEdit> {
    let repair = |Damaged { values: [old, new], .. }| TextEdit {
        range: new.start()..new.end(),
        text: old.written().into(),
    };
    find(overlay).into_iter().map(repair).collect()
}

fn find<'t>(overlay: &'t Overlay) -> Vec<Damaged<'t>> {
    let mut found = Vec::new();
    for link in 0..overlay.links.len() {
        match (overlay.links[link].state, overlay.values(link)) {
            (State::Differs, [Some(old), Some(new)]) => search(link, [old, new], &mut found),
            (State::Contains, [_, Some(list)]) if list.kind() == Kind::Array => {
                moved(overlay, link)
                    .into_iter()
                    .for_each(|(link, pair)| search(link, pair, &mut found));
            }
            _ => {}
        }
    }
    found
}

fn search<'t>(link: usize, values @ [old, new]: [Value<'t>; 2], found: &mut Vec<Damaged<'t>>) {
    if old.kind() == Kind::Object && new.kind() == Kind::Object {
        let mut before: HashMap<_, _> =
            old.children().map(|member| (member.key(), member)).collect();
        for member in new.children() {
            before.remove(&member.key()).inspect(|&was| search(link, [was, member], found));
        }
    } else if !old.is_block() && !new.is_block() && old.properties() == new.properties() {
        let code = identity::damage(&old.text(), &new.text());
        found.extend(code.map(|code| Damaged { link, values, code }));
    }
}

/// The records that left one place in a list and came to another, each with the link of its arrival.
fn moved<'t>(overlay: &'t Overlay, list: usize) -> Vec<(usize, [Value<'t>; 2])> {
    let [gone, come] = [0, 1].map(|side| {
        let alone = overlay.children(list).filter(|&link| overlay.value(link, 1 - side).is_none());
        alone
            .filter_map(|link| Some((link, overlay.value(link, side)?)))
            .unzip::<_, _, Vec<_>, Vec<_>>()
    });
    if gone.0.is_empty() || come.0.is_empty() {
        return Vec::new();
    }
    let repeats = Repeats::among([&gone.1, &come.1]);
    // A digest that two records share finds neither.
    let mut holders = HashMap::default();
    for &item in &gone.1 {
        for key in
            digests(&repeats.identity(item), item, |text| text.starts_with('0') && text.len() > 1)
        {
            holders.entry(key).and_modify(|only| *only = None).or_insert(Some(item));
        }
    }
    let origin = |(link, item): (usize, Value<'t>)| {
        let identity = repeats.identity(item);
        let was =
            digests(&identity, item, |_| true).into_iter().find_map(|key| *holders.get(&key)?)?;
        (repeats.identity(was).relation(&identity) != Relation::Other)
            .then_some((link, [was, item]))
    };
    come.0.into_iter().zip(come.1).filter_map(origin).collect()
}

/// A record with no name is known by the whole numbers in it that are written in the `wanted` way.
fn digests(identity: &Identity, item: Value, wanted: fn(&str) -> bool) -> Vec<u64> {
    let mut digests = identity.digests();
    if digests.is_empty() {
        let values = members(item).into_iter().map(|member| (member.path, member.value));
        digests.extend(values.chain([(0, item)]).filter_map(|(path, value)| {
            let text = Some(value.text()).filter(|text| wanted(text))?;
            Some(digest((path, identity::whole_number(&text)?)))
        }));
    }
    digests
}

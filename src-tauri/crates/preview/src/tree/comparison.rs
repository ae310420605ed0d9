//! Two versions of a JSON, YAML, TOML or XML file, compared by path.

use std::cell::OnceCell;
use std::collections::BTreeSet;

use belay_protocol::compare::{Difference, PageChanges, PageRequest};
use belay_protocol::preview::JsonDocument;
use belay_protocol::review::{ChangeKind, Warning};
use belay_protocol::{Error, ErrorCode, OsText, Result};
use foldhash::HashMap;
use serde_json::value::RawValue;

use super::ids::{self, DifferenceId};
use super::links::Overlay;
use super::version::Version;
use super::{FaultKind, Kind, Syntax, Value, damage, decide, quoting, rows};
use crate::Format;
use crate::align::{NEW, OLD, SIDE_NAMES};
use crate::compare::{Comparison, ComparisonSpec, Pair, Texts, json, kind_of};
use crate::damage::counted;
use crate::xml::TEXT_KEY;

pub struct Trees<'a> {
    pair: Pair<'a>,
    texts: Texts<'a>,
    pub overlay: Overlay<'a>,
    /// Whether a path starts with the number of its document.
    pub numbered: bool,
    ids: OnceCell<Vec<DifferenceId>>,
    /// For each link of XML, its number among the elements of its name beside it, or 0 if it is alone.
    ordinals: OnceCell<Vec<u32>>,
}

pub(crate) const COMPARISON: ComparisonSpec = ComparisonSpec {
    family: Format::Json,
    noun: "JSON, YAML",
    finds_damage: true,
    ignores: "layout, comments, quotes or the order of keys",
    whole_file: None,
    compare,
};

fn compare<'a>(pair: &Pair<'a>) -> Result<Box<dyn Comparison + 'a>> {
    let texts = Texts::decode(pair)?;
    let syntaxes = pair.names.map(Syntax::of);
    let read = |side: usize, text: &'a str| {
        let syntax = syntaxes[side].or(syntaxes[1 - side]).unwrap_or(Syntax::Json);
        Version::read(text, syntax).map_err(|fault| {
            let (name, age, why) =
                (OsText(pair.names[side].into()), SIDE_NAMES[side], fault.message);
            let is_limit = fault.kind == FaultKind::TooLarge;
            Error::new(
                if is_limit { ErrorCode::TooLarge } else { ErrorCode::Failed },
                format!("The {age} version of {name} cannot be compared by value. {why}"),
                "It can still be compared and decided by lines.",
            )
        })
    };
    let versions = [read(OLD, texts.old)?, read(NEW, texts.new)?];
    let numbered = versions.iter().any(|Version { tree, .. }| {
        tree.syntax == Syntax::JsonLines || tree.root().children().nth(1).is_some()
    });
    let overlay = Overlay::new(versions);
    Ok(Box::new(Trees {
        pair: *pair,
        texts,
        overlay,
        numbered,
        ids: OnceCell::new(),
        ordinals: OnceCell::new(),
    }))
}

impl Trees<'_> {
    pub fn ids(&self) -> &[DifferenceId] {
        self.ids.get_or_init(|| ids::ids(&self.overlay))
    }

    pub fn id(&self, name: &DifferenceId) -> String {
        self.pair.id(name.listed)
    }

    pub fn kind(&self, link: usize) -> ChangeKind {
        kind_of(self.overlay.values(link))
    }

    /// A JSON Pointer or, in XML, an XPath.
    pub fn pointer(&self, link: usize) -> String {
        let Overlay { links, .. } = &self.overlay;
        let parent = links[link].parent as usize;
        if link == 0 || parent == 0 && !self.numbered {
            return String::new();
        }
        let step = match self.overlay.latest(parent).kind() {
            Kind::Object => step(self.overlay.latest(link), self.ordinal(link)),
            _ => links[link].position.to_string(),
        };
        format!("{}/{step}", self.pointer(parent))
    }

    fn ordinal(&self, link: usize) -> u32 {
        let overlay = &self.overlay;
        let number_all = || {
            let mut all = vec![0; overlay.links.len()];
            for (parent, side) in (0..all.len()).flat_map(|link| [(link, OLD), (link, NEW)]) {
                let children = overlay.children(parent);
                let children = children.filter_map(|it| Some((it, overlay.value(it, side)?)));
                for ((link, _), ordinal) in children.clone().zip(ordinals(children.map(|it| it.1)))
                {
                    all[link] = ordinal;
                }
            }
            all
        };
        if overlay.latest(link).is_ordered() {
            self.ordinals.get_or_init(number_all)[link]
        } else {
            0
        }
    }
}

/// For each of these, its number among those of its name, or 0 if it is alone.
pub fn ordinals<'t>(members: impl Iterator<Item = Value<'t>>) -> Vec<u32> {
    let mut counts = HashMap::<_, u32>::default();
    let number = |it: Value<'t>| {
        (it.key_json(), *counts.entry(it.key_json()).and_modify(|n| *n += 1).or_insert(1))
    };
    let numbered: Vec<_> = members.map(number).collect();
    numbered.into_iter().map(|(key, number)| if counts[key] > 1 { number } else { 0 }).collect()
}

/// The step of a path that leads to a member.
pub fn step(member: Value, ordinal: u32) -> String {
    match member.key() {
        key if !member.is_ordered() => key.replace('~', "~0").replace('/', "~1"),
        key if key == TEXT_KEY => "text()".into(),
        key if ordinal > 0 => format!("{key}[{ordinal}]"),
        key => key.into(),
    }
}

impl Comparison for Trees<'_> {
    fn differences(&self) -> Vec<Difference> {
        let difference = |name: &DifferenceId| {
            let [old, new] = quoting::distinct_json(self.overlay.values(name.link)).map(|json| {
                let json = json.and_then(|json| RawValue::from_string(json).ok());
                JsonDocument(json.unwrap_or_default())
            });
            let pointer = self.pointer(name.link);
            let at = json(&pointer);
            let place = if pointer.is_empty() { "the whole value".into() } else { pointer };
            Difference { id: self.id(name), kind: self.kind(name.link), place, at, old, new }
        };
        self.ids().iter().map(difference).collect()
    }

    fn show(&self, page: PageRequest) -> PageChanges {
        PageChanges::Tree(rows::show(self, page))
    }

    fn decide(&self, target: usize, ids: &mut BTreeSet<String>) -> Result<Vec<u8>> {
        let mut chosen = Vec::new();
        for name in self.ids() {
            if ids.remove(&self.id(name)) | ids.remove(&self.pair.id(name.by_place)) {
                chosen.push(name.link);
            }
        }
        self.texts.edited(target, decide::edits(&self.overlay, target, &chosen)?)
    }

    fn warnings(&self) -> Vec<Warning> {
        damage::warnings(self)
    }

    fn repaired(&self, _: bool) -> Option<Result<Vec<u8>>> {
        Some(self.texts.edited(NEW, damage::repairs(&self.overlay)))
    }

    fn summary(&self) -> Option<String> {
        let noun = match self.overlay.versions[NEW].tree.syntax {
            Syntax::JsonLines
                if self.overlay.differing().all(|link| self.overlay.links[link].parent == 0) =>
            {
                "record"
            }
            _ => "value",
        };
        match self.overlay.differing().count() {
            0 => (self.texts.old != self.texts.new).then(|| "same values".into()),
            count => Some(counted(count, noun)),
        }
    }

    fn problems(&self) -> Vec<String> {
        let faults = self.overlay.versions[NEW].tree.faults.iter().take(3);
        self.texts
            .problems()
            .chain(faults.map(|fault| fault.message.clone()))
            .chain(quoting::notes(&self.overlay))
            .collect()
    }
}

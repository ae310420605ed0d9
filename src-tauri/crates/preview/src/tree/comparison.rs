//! Two versions of a JSON or YAML file, compared by path.

use std::cell::OnceCell;
use std::collections::BTreeSet;

use belay_protocol::compare::{Difference, Showing, ShownChanges};
use belay_protocol::preview::JsonDocument;
use belay_protocol::review::{ChangeKind, Verdict, Warning};
use belay_protocol::{Error, ErrorCode, OsText, Result};
use serde_json::value::{RawValue, to_raw_value};

use super::ids::{self, Name};
use super::links::{NEW, OLD, Overlay};
use super::version::Version;
use super::{FaultKind, Kind, Syntax, damage, quoting, rows, settle};
use crate::compare::{Comparison, Pair, TextEdit};
use crate::damage::counted;

pub struct Trees<'a> {
    pair: Pair<'a>,
    pub overlay: Overlay<'a>,
    /// Whether a path starts with the number of its document.
    pub numbered: bool,
    names: OnceCell<Vec<Name>>,
}

pub(crate) fn compare<'a>(pair: &Pair<'a>) -> Result<Box<dyn Comparison + 'a>> {
    let syntaxes = pair.names.map(Syntax::of);
    let read = |side: usize, text: &'a str, age: &str| {
        let syntax = syntaxes[side].or(syntaxes[1 - side]).unwrap_or(Syntax::Json);
        Version::read(text, syntax).map_err(|fault| {
            let name = OsText(pair.names[side].into());
            let is_limit = fault.kind == FaultKind::TooLarge;
            Error::new(
                if is_limit { ErrorCode::TooLarge } else { ErrorCode::Failed },
                format!(
                    "The {age} version of {name} cannot be compared by value. {}",
                    fault.message
                ),
                "It can still be compared and decided by lines.",
            )
        })
    };
    let versions = [read(OLD, pair.old, "old")?, read(NEW, pair.new, "new")?];
    let numbered = versions.iter().any(|Version { tree, .. }| {
        tree.syntax == Syntax::JsonLines || tree.root().children().nth(1).is_some()
    });
    let overlay = Overlay::new(versions);
    Ok(Box::new(Trees { pair: *pair, overlay, numbered, names: OnceCell::new() }))
}

impl Trees<'_> {
    pub fn names(&self) -> &[Name] {
        self.names.get_or_init(|| ids::names(&self.overlay))
    }

    pub fn id(&self, name: &Name) -> String {
        self.pair.id(name.listed)
    }

    pub fn kind(&self, link: usize) -> ChangeKind {
        match self.overlay.values(link) {
            [None, _] => ChangeKind::Added,
            [_, None] => ChangeKind::Deleted,
            _ => ChangeKind::Modified,
        }
    }

    /// A JSON Pointer.
    pub fn pointer(&self, link: usize) -> String {
        let Overlay { links, .. } = &self.overlay;
        let parent = links[link].parent as usize;
        if link == 0 || parent == 0 && !self.numbered {
            return String::new();
        }
        let step = match self.overlay.latest(parent).kind() {
            Kind::Object => escaped(&self.overlay.latest(link).key()),
            _ => links[link].position.to_string(),
        };
        format!("{}/{step}", self.pointer(parent))
    }
}

/// As a step of a JSON Pointer.
pub fn escaped(key: &str) -> String {
    key.replace('~', "~0").replace('/', "~1")
}

impl Comparison for Trees<'_> {
    fn differences(&self) -> Vec<Difference> {
        let difference = |name: &Name| {
            let [old, new] = quoting::told_apart(self.overlay.values(name.link)).map(|json| {
                let json = json.and_then(|json| RawValue::from_string(json).ok());
                JsonDocument(json.unwrap_or_default())
            });
            let at = JsonDocument(to_raw_value(&self.pointer(name.link)).unwrap_or_default());
            Difference { id: self.id(name), kind: self.kind(name.link), at, old, new }
        };
        self.names().iter().map(difference).collect()
    }

    fn show(&self, page: Showing) -> ShownChanges {
        ShownChanges::Tree(rows::show(self, page))
    }

    fn settle(&self, verdict: Verdict, ids: &mut BTreeSet<String>) -> Result<Vec<TextEdit>> {
        let mut chosen = Vec::new();
        for name in self.names() {
            if ids.remove(&self.id(name)) | ids.remove(&self.pair.id(name.by_place)) {
                chosen.push(name.link);
            }
        }
        let target = if verdict == Verdict::Accept { OLD } else { NEW };
        settle::edits(&self.overlay, target, &chosen)
    }

    fn warnings(&self) -> Vec<Warning> {
        damage::warnings(self)
    }

    fn repairs(&self, _: bool) -> Vec<TextEdit> {
        damage::repairs(&self.overlay)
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
            0 => (self.pair.old != self.pair.new).then(|| "same values".into()),
            count => Some(counted(count, noun)),
        }
    }

    fn problems(&self) -> Vec<String> {
        let faults = self.overlay.versions[NEW].tree.faults.iter();
        faults
            .take(3)
            .map(|fault| fault.message.clone())
            .chain(quoting::notes(&self.overlay))
            .collect()
    }
}

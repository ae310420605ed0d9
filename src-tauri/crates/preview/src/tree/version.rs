//! A tree with what comparing needs: a digest of each value's meaning, and its lines.

use std::cell::OnceCell;

use super::{Extent, Fault, FaultKind, Kind, Syntax, Tree, Value};
use crate::align::digest;
use crate::reading::first_line;
use crate::xml::TEXT_KEY;

pub struct Version<'a> {
    pub tree: Tree<'a>,
    digests: Vec<u64>,
    line_starts: OnceCell<Vec<u32>>,
}

impl<'a> Version<'a> {
    pub fn read(text: &'a str, syntax: Syntax) -> Result<Self, Fault> {
        let mut tree = syntax.parse(text, Extent::WHOLE);
        if let Some(fatal) = tree.faults.iter().position(|fault| fault.kind != FaultKind::Doubt) {
            return Err(tree.faults.swap_remove(fatal));
        }
        let mut digests = vec![0; tree.nodes.len()];
        for index in (0..digests.len()).rev() {
            let value = tree.value(index);
            digests[index] = match value.kind() {
                Kind::Array | Kind::Object => {
                    collection_digest(value, value.children().map(|it| (it, digests[it.index])))
                }
                // What it stands for changes at its anchor, and is decided there.
                Kind::Alias => digest((Kind::Alias, value.written())),
                kind => {
                    scalar_digest(kind, value.node().is_bare, value.properties(), &value.text())
                }
            };
        }
        Ok(Self { tree, digests, line_starts: OnceCell::new() })
    }

    /// The same for values that differ only in formatting and key order.
    pub fn digest(&self, value: Value) -> u64 {
        self.digests[value.index]
    }

    /// The number, from 1, of the line that holds a byte.
    pub fn line(&self, offset: usize) -> usize {
        self.line_starts().partition_point(|&start| start as usize <= offset)
    }

    pub fn line_start(&self, offset: usize) -> usize {
        self.line_starts()[self.line(offset) - 1] as usize
    }

    fn line_starts(&self) -> &[u32] {
        self.line_starts.get_or_init(|| {
            let text = self.tree.text;
            let next = |rest: &&'a str| {
                let (line, after) = first_line(rest);
                (line.len() < rest.len()).then_some(after)
            };
            let rests = std::iter::successors(Some(text), next);
            rests.map(|rest| (text.len() - rest.len()) as u32).collect()
        })
    }
}

pub fn key_digest(value: Value) -> u64 {
    digest((value.key(), value.node().has_bare_key))
}

fn scalar_digest(kind: Kind, is_bare: bool, properties: &str, text: &str) -> u64 {
    digest((kind, is_bare, properties, text))
}

/// Each of the `entries` comes with its value's digest.
pub fn collection_digest<'t>(
    collection: Value,
    entries: impl Iterator<Item = (Value<'t>, u64)>,
) -> u64 {
    let mut entries: Vec<_> = entries.map(|(it, value)| (it, key_digest(it), value)).collect();
    // An XML element that is left with only its text is that text.
    if collection.is_ordered() && collection.kind() == Kind::Object {
        match entries[..] {
            [] => return scalar_digest(Kind::String, false, "", ""),
            [(only, _, text)] if only.key() == TEXT_KEY => return text,
            _ => {}
        }
    }
    // The sort is stable, as the order of a repeated key's values decides which one counts.
    entries.sort_by_key(|&(entry, key, _)| (!entry.is_ordered()).then_some(key));
    let entries: Vec<_> = entries.into_iter().map(|(_, key, value)| (key, value)).collect();
    digest((collection.kind(), collection.properties(), entries))
}

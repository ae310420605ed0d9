//! A tree with what comparing needs: a digest of each value's meaning, and its lines.

use std::cell::OnceCell;

use super::{Extent, Fault, FaultKind, Kind, Syntax, Tree, Value};
use crate::align::digest;
use crate::reading::first_line;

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
                    let entry = |child: Value| (key_digest(child), digests[child.index]);
                    collection_digest(value, value.children().map(entry).collect())
                }
                // What it stands for changes at its anchor, and is decided there.
                Kind::Alias => digest((Kind::Alias, value.written())),
                kind => digest((kind, value.node().is_bare, value.properties(), value.text())),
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

/// `entries` are the digests of each key and value.
pub fn collection_digest(collection: Value, mut entries: Vec<(u64, u64)>) -> u64 {
    // The sort is stable, as the order of a repeated key's values decides which one counts.
    entries.sort_by_key(|&(key, _)| key);
    digest((collection.kind(), collection.properties(), entries))
}

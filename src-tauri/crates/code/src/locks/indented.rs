//! The lock files of pnpm and Yarn: an indented block for each package. All but Yarn 1's are YAML.

use std::ops::Range;

use super::OriginKind::{Address, Hash};
use super::{Entry, Text, split_name};
use crate::words::indentation;

const QUOTES: [char; 2] = ['"', '\''];

/// A line that ends with a colon, and those that are indented under it.
struct Block<'a> {
    key: &'a str,
    /// The last key that was not indented.
    section: &'a str,
    lines: Range<u32>,
    /// The keys and values one level in.
    fields: Vec<(&'a str, &'a str)>,
}

pub(super) fn read_yarn(text: &Text) -> Option<Vec<Entry>> {
    let blocks = blocks(text.text, 0);
    let is_berry = blocks.iter().any(|block| block.key == "__metadata");
    if is_berry && !is_yaml(text.text) {
        return None;
    }
    let entry = |block: &Block| {
        let first_range = block.key.split(", ").next()?.trim_matches(QUOTES);
        let (name, range) = split_name(first_range)?;
        let mut entry = Entry::new(name, block.field("version")?, block.lines.clone());
        entry.resolve_alias(range);
        entry.add(Address, "", block.field("resolved").or(block.field("resolution")));
        entry.add(Hash, "", block.field("integrity").or(block.field("checksum")));
        Some(entry)
    };
    blocks.iter().filter(|block| block.key != "__metadata").map(entry).collect()
}

pub(super) fn read_pnpm(text: &Text) -> Option<Vec<Entry>> {
    if !text.text.contains("lockfileVersion:") || !is_yaml(text.text) {
        return None;
    }
    let is_version_5 = text.text.contains("lockfileVersion: 5");
    let entry = |block: &Block| {
        // The peers that it was resolved with follow the version.
        let key = block.key.trim_start_matches('/').split('(').next()?;
        let in_key = if is_version_5 {
            key.rsplit_once('/')
                .and_then(|(name, version)| Some((name, version.split('_').next()?)))
        } else {
            split_name(key)
        };
        let (name, version) = in_key.unwrap_or((key, ""));
        let (name, version) =
            (block.field("name").unwrap_or(name), block.field("version").unwrap_or(version));
        let mut entry = Entry::new(name, version, block.lines.clone());
        let resolution = block.field("resolution").unwrap_or_default().trim_matches(['{', '}']);
        for (key, value) in resolution.split(", ").filter_map(|part| part.split_once(": ")) {
            entry.add(if key == "integrity" { Hash } else { Address }, "", Some(value));
        }
        Some(entry)
    };
    let blocks = blocks(text.text, 2);
    blocks
        .iter()
        .filter(|block| ["packages", "snapshots"].contains(&block.section))
        .map(entry)
        .collect()
}

fn is_yaml(text: &str) -> bool {
    granit_parser::Parser::new_from_str(text).all(|event| event.is_ok())
}

fn blocks(text: &str, level: usize) -> Vec<Block<'_>> {
    let mut blocks: Vec<Block> = Vec::new();
    let (mut section, mut is_open) = ("", false);
    for (number, line) in (0..).zip(text.lines()) {
        let (depth, line) = (indentation(line.as_bytes()), line.trim());
        if line.is_empty() || line.starts_with('#') {
            continue;
        }
        if depth <= level {
            let key = line.trim_end_matches(" {}").trim_end_matches(':').trim_matches(QUOTES);
            section = if depth == 0 { key } else { section };
            is_open = depth == level;
            blocks.extend(is_open.then(|| Block {
                key,
                section,
                lines: number..number + 1,
                fields: Vec::new(),
            }));
        } else if let Some(block) = blocks.last_mut().filter(|_| is_open) {
            block.lines.end = number + 1;
            block.fields.extend(line.split_once(' ').filter(|_| depth == level + 2));
        }
    }
    blocks
}

impl<'a> Block<'a> {
    /// The last one wins, as it does for the tools.
    fn field(&self, name: &str) -> Option<&'a str> {
        let field = self.fields.iter().rfind(|(key, _)| key.trim_end_matches(':') == name)?;
        Some(field.1.trim_matches(QUOTES))
    }
}

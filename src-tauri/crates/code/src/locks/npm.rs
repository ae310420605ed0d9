//! npm's lock file. Version 1 nests `dependencies`, version 3 lists `packages` by folder, and version 2 does both.

use std::collections::BTreeMap;
use std::ops::Range;

use serde::Deserialize;
use serde_json::value::RawValue;

use super::{Entry, OriginKind, Text};

/// Each level is parsed again by the one above. Real trees are under ten deep.
const MAX_DEPTH: usize = 32;

#[derive(Deserialize)]
struct Object<'a> {
    name: Option<String>,
    version: Option<String>,
    resolved: Option<serde_json::Value>,
    integrity: Option<String>,
    #[serde(borrow)]
    packages: Option<&'a RawValue>,
    #[serde(borrow)]
    dependencies: Option<&'a RawValue>,
}

pub(super) fn read(text: &Text) -> Option<Vec<Entry>> {
    let root: Object = serde_json::from_str(text.text).ok()?;
    let mut entries = Vec::new();
    for (folder, raw) in members(root.packages)? {
        let object: Object = serde_json::from_str(raw.get()).ok()?;
        // The project itself has the empty folder, and a link has no version.
        if !folder.is_empty() && object.version.is_some() {
            let name = folder.rsplit("node_modules/").next()?;
            entries.push(entry(name, &object, text.lines(span(text, raw))));
        }
    }
    read_nested(text, root.dependencies, MAX_DEPTH, &mut entries)?;
    Some(entries)
}

fn read_nested(
    text: &Text,
    list: Option<&RawValue>,
    depth: usize,
    entries: &mut Vec<Entry>,
) -> Option<()> {
    for (name, raw) in members(list)? {
        let object: Object = serde_json::from_str(raw.get()).ok()?;
        let mut bytes = span(text, raw);
        bytes.end = object.dependencies.map_or(bytes.end, |nested| span(text, nested).start);
        entries.push(entry(&name, &object, text.lines(bytes)));
        read_nested(text, object.dependencies, depth.checked_sub(1)?, entries)?;
    }
    Some(())
}

fn members(object: Option<&RawValue>) -> Option<BTreeMap<String, &RawValue>> {
    serde_json::from_str(object.map_or("{}", RawValue::get)).ok()
}

/// A raw value borrows from the text, so its address says where it is.
fn span(text: &Text, raw: &RawValue) -> Range<usize> {
    let start = raw.get().as_ptr().addr() - text.text.as_ptr().addr();
    start..start + raw.get().len()
}

fn entry(name: &str, object: &Object, lines: Range<u32>) -> Entry {
    let version = object.version.as_deref().unwrap_or_default();
    let mut entry = Entry::new(object.name.as_deref().unwrap_or(name), version, lines);
    entry.alias = (entry.name != name).then(|| name.into());
    entry.version = entry.resolve_alias(version).unwrap_or(version).into();
    entry.add(OriginKind::Address, "", object.resolved.as_ref().and_then(|it| it.as_str()));
    entry.add(OriginKind::Hash, "", object.integrity.as_deref());
    entry
}

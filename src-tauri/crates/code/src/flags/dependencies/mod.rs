//! Packages that a manifest asks for, and did not before.

mod manifests;

use belay_protocol::overview::{Flag, FlagCode};
use rustc_hash::{FxHashMap, FxHashSet};

use super::{Change, flag};
use crate::file::File;
use crate::locks::normal_name;
use crate::words::quote;

pub(super) fn find(change: &Change) -> Vec<Flag> {
    let manifests = (0..change.files.len()).filter(|&index| change.is_examined(index));
    let manifests = manifests.filter_map(|index| {
        let file = &change.files[index];
        let manifest = manifests::of(file.path())?;
        Some((file, manifest.registry, manifest.read(&file.old)?, manifest.read(&file.new)?))
    });
    let manifests: Vec<_> = manifests.collect();
    // One that another manifest had, or that moved here from there, is not new to the project.
    let mut known = FxHashSet::default();
    for (_, registry, old, _) in &manifests {
        known.extend(old.iter().map(|name| (*registry, normal_name(name.as_bytes()))));
    }
    let mut flags = Vec::new();
    for (file, registry, _, new) in &manifests {
        let lines = added_words(file);
        for name in
            new.iter().filter(|name| known.insert((*registry, normal_name(name.as_bytes()))))
        {
            let line = lines.get(name.as_bytes()).copied().unwrap_or(file.edits[0].new.start);
            let message = format!("This file did not depend on {} before.", quote(name));
            let line = line.min(file.new.line_count().saturating_sub(1));
            flags.push(flag(FlagCode::DependencyAdded, &file.new, line, Some(name), message));
        }
    }
    flags
}

/// For each word that could be a package's name, an added line that starts with it, or else the last that has it.
fn added_words<'a>(file: &File<'a>) -> FxHashMap<&'a [u8], u32> {
    let is_name_byte = |byte: &u8| byte.is_ascii_alphanumeric() || b"@/._-".contains(byte);
    let (mut anywhere, mut first) = (FxHashMap::default(), FxHashMap::default());
    for line in file.edits.iter().flat_map(|edit| edit.new.clone()) {
        let words = file.new.line(line).split(|byte| !is_name_byte(byte));
        for (index, word) in words.filter(|word| !word.is_empty()).enumerate() {
            let in_heading = word.rsplit(|&byte| byte == b'.').next().unwrap_or(word);
            anywhere.extend([(word, line), (in_heading, line)]);
            first.extend((index == 0).then_some((word, line)));
        }
    }
    anywhere.extend(first);
    anywhere
}

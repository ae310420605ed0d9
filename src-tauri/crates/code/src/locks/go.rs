//! go.sum: a hash on each line, of a module or of its go.mod.

use super::{Entry, OriginKind, Text};

pub(super) fn read(text: &Text) -> Option<Vec<Entry>> {
    let lines = (0..).zip(text.text.lines()).filter(|(_, line)| !line.trim().is_empty());
    let entry = |(number, line): (u32, &str)| {
        let [name, version, hash] = line.split_whitespace().collect::<Vec<_>>()[..] else {
            return None;
        };
        let (version, file) = version.split_once('/').unwrap_or((version, "its code"));
        let mut entry = Entry::new(name, version, number..number + 1);
        entry.add(OriginKind::Hash, file, Some(hash));
        (version.starts_with('v') && hash.contains(':')).then_some(entry)
    };
    lines.map(entry).collect()
}

//! The lock files of Cargo, uv and Poetry, which all list `[[package]]` tables.

use toml_edit::{Document, Item, Table, Value};

use super::OriginKind::{Address, Hash};
use super::{Entry, Text};

pub(super) fn read(text: &Text) -> Option<Vec<Entry>> {
    let document = Document::parse(text.text).ok()?;
    let mut entries = Vec::new();
    let tables = match document.get("package") {
        Some(Item::ArrayOfTables(tables)) => tables.iter().collect(),
        _ => Vec::new(),
    };
    // Before version 1.3, Poetry listed the files at the end.
    let listed = document.get("metadata").and_then(|metadata| metadata.get("files"));
    for table in tables {
        let name = table.get("name")?.as_str()?;
        // uv leaves out a version that is worked out at build time.
        let version = table.get("version").and_then(Item::as_str).unwrap_or("dynamic");
        let mut entry = Entry::new(name, version, text.lines(table.span()?.start..end(table)));
        entry.add(Address, "", table.get("source").map(address).as_deref());
        entry.add(Hash, "", table.get("checksum").and_then(Item::as_str));
        for files in ["sdist", "wheels", "files"].iter().filter_map(|key| table.get(key)) {
            add_files(&mut entry, files);
        }
        entries.push(entry);
        if let Some(files) = listed.and_then(|listed| listed.get(name)) {
            let mut entry = Entry::new(name, version, text.lines(files.span()?));
            add_files(&mut entry, files);
            entries.push(entry);
        }
    }
    Some(entries)
}

/// Where the last of its values ends, also in the tables under it.
fn end(table: &Table) -> usize {
    let ends = table.iter().map(|(_, item)| match item {
        Item::Table(table) => end(table),
        Item::ArrayOfTables(tables) => tables.iter().map(end).max().unwrap_or(0),
        _ => item.span().map_or(0, |span| span.end),
    });
    ends.chain(table.span().map(|span| span.end)).max().unwrap_or(0)
}

fn address(source: &Item) -> String {
    match source.as_table_like() {
        Some(table) => table.iter().filter_map(|(_, it)| it.as_str()).collect::<Vec<_>>().join(" "),
        None => source.as_str().unwrap_or_default().into(),
    }
}

fn add_files(entry: &mut Entry, files: &Item) {
    let several = files.as_array().into_iter().flatten().filter_map(Value::as_inline_table);
    for file in several.chain(files.as_inline_table()) {
        let field = |key: &str| file.get(key).and_then(Value::as_str);
        let path =
            ["file", "url", "path", "filename"].into_iter().find_map(field).unwrap_or_default();
        let name = path.rsplit('/').next().unwrap_or(path);
        entry.add(Address, name, field("url"));
        entry.add(Hash, name, field("hash"));
    }
}

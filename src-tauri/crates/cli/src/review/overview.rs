//! `belay overview`.

use std::collections::HashMap;

use belay_protocol::overview::*;
use belay_protocol::{OsText, Result};
use console::style;
use serde_json::{Value, json};

use super::scope;
use crate::output::{Output, counted, dim, safe, safe_name, set_path, table, warn, word};
use crate::selection::Selected;

/// Of the places and the symbols of one file. `--json` has them all.
const LISTED: usize = 6;

pub fn show(out: Output, selected: &mut Selected, turn: Option<u32>) -> Result<()> {
    let request = GetOverview { session: selected.id(), scope: scope(turn), scan: Some(true) };
    let overview = selected.client.call(&request)?;
    overview.problem.iter().for_each(|problem| warn(problem));
    out.show(&json(&overview), || text(&overview, turn.is_none()))
}

fn json(overview: &Overview) -> Value {
    let at = |path: &OsText, mut value: Value| {
        set_path(&mut value, "path", path);
        value
    };
    let place =
        |it: &Place| at(&it.path, json!({ "side": it.side, "start": it.start, "lines": it.lines }));
    let group = |it: &Group| {
        let places: Value = it.places.iter().map(place).collect();
        json!({ "id": it.id, "kind": it.kind, "title": it.title, "places": places })
    };
    let flag = |it: &Flag| {
        let value =
            json!({ "code": it.code, "side": it.side, "line": it.line, "message": it.message });
        at(&it.path, value)
    };
    let symbol = |it: &SymbolChange| {
        at(&it.path, json!({ "name": it.name, "kind": it.kind, "change": it.change }))
    };
    let package =
        |it: &PackageChange| at(&it.path, json!({ "name": it.name, "old": it.old, "new": it.new }));
    let edit =
        |it: &EditInMove| json!({ "id": it.id, "old": place(&it.old), "new": place(&it.new) });
    json!({
        "lines": { "changed": overview.lines.changed, "to_read": overview.lines.to_read },
        "read": overview.read.iter().map(place).collect::<Value>(),
        "groups": overview.groups.iter().map(group).collect::<Value>(),
        "flags": overview.flags.iter().map(flag).collect::<Value>(),
        "symbols": overview.symbols.iter().map(symbol).collect::<Value>(),
        "packages": overview.packages.iter().map(package).collect::<Value>(),
        "edits_in_moves": overview.edits_in_moves.iter().map(edit).collect::<Value>(),
    })
}

/// Only what is pending shows its ids.
fn text(overview: &Overview, is_pending: bool) -> String {
    if overview.files.is_empty() {
        return "No files have changed.\n".into();
    }
    let mut text = format!(
        "{} to read, of {} in {}.\n",
        counted(overview.lines.to_read as usize, "line"),
        counted(overview.lines.changed as usize, "changed line"),
        counted(overview.files.len(), "file"),
    );
    let mut section = |heading: &str, rows: String| {
        if !rows.is_empty() {
            text += &format!("\n{}\n", style(heading).bold());
            text.extend(rows.lines().map(|row| format!("  {row}\n")));
        }
    };
    let id = |id: &str| if is_pending { dim(format_args!("--id {id}")) } else { String::new() };

    let flag = |it: &Flag| {
        let (code, place) = (style(word(it.code)).yellow(), line(&it.path, it.side, it.line));
        format!("{code}  {place}\n  {}\n", safe(&it.message))
    };
    section("Look here first", overview.flags.iter().map(flag).collect());
    section("To read", table(files(overview)));
    let edit = |it: &EditInMove| {
        let [old, new] = [&it.old, &it.new].map(|end| line(&end.path, PlaceSide::New, end.start));
        [format!("{old} → {new}"), id(&it.id)]
    };
    section("Edited while being moved", table(overview.edits_in_moves.iter().map(edit)));
    let group = |it: &Group| {
        let lines = it.places.iter().map(|place| place.lines as usize).sum();
        [safe(&it.title), counted(lines, "line"), id(&it.id)]
    };
    section("Mechanical", table(overview.groups.iter().map(group)));
    let package = |it: &PackageChange| {
        let change = match (&it.old, &it.new) {
            (Some(old), Some(new)) => format!("{old} → {new}"),
            (None, Some(new)) => format!("added, {new}"),
            _ => "removed".into(),
        };
        [safe(&it.name), safe(&change), dim(safe_name(&it.path))]
    };
    section("Packages", table(overview.packages.iter().map(package)));
    text
}

fn line(path: &OsText, side: PlaceSide, line: u32) -> String {
    let side = if side == PlaceSide::Old { " (old)" } else { "" };
    format!("{}:{line}{side}", safe_name(path))
}

/// Each file that is not wholly folded, with its lines to read and its changed symbols.
fn files(overview: &Overview) -> Vec<[String; 3]> {
    let (mut places, mut symbols) = (HashMap::<_, Vec<_>>::new(), HashMap::<_, Vec<_>>::new());
    for Place { path, side, start, lines } in &overview.read {
        let sign = if *side == PlaceSide::Old { '-' } else { '+' };
        let end = if *lines > 1 { format!("…{}", start + lines - 1) } else { String::new() };
        places.entry((path, *side)).or_default().push(format!("{sign}{start}{end}"));
    }
    let is_mechanical = |it: &SymbolChange| it.from.is_some() && !it.is_edited;
    for symbol in overview.symbols.iter().filter(|it| !is_mechanical(it)) {
        let described = format!("{} {}", safe(&symbol.name), word(symbol.change));
        symbols.entry(&symbol.path).or_default().push(described);
    }
    let row = |file: &OverviewFile| {
        let old = (file.old_path.as_ref().unwrap_or(&file.path), PlaceSide::Old);
        let lines = [old, (&file.path, PlaceSide::New)].map(|key| places.get(&key));
        let lines: Vec<_> = lines.into_iter().flatten().flatten().cloned().collect();
        let symbols = symbols.get(&file.path).map(|all| dim(some_of(all, ", ")));
        let lines = if lines.is_empty() { "no changed lines".into() } else { some_of(&lines, " ") };
        [safe_name(&file.path), lines, symbols.unwrap_or_default()]
    };
    let unfolded = overview.files.iter().filter(|it| it.lines.to_read > 0 || it.lines.changed == 0);
    unfolded.map(row).collect()
}

fn some_of(items: &[String], separator: &str) -> String {
    let first = items[..items.len().min(LISTED)].join(separator);
    if items.len() > LISTED { format!("{first} and {} more", items.len() - LISTED) } else { first }
}

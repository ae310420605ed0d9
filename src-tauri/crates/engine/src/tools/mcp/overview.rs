//! The overview of a change, short enough for an agent's context.

use std::collections::HashSet;

use belay_protocol::OsText;
use belay_protocol::history::TimelineRange;
use belay_protocol::overview::{Flag, GetOverview, Group, PackageChange, Place, SymbolChange};
use serde_json::{Value, json};

use super::arguments::Arguments;
use super::callers::Caller;
use crate::failure::Result;

/// Of each list. `left_out` counts the rest.
const MAX_ITEMS: usize = 200;

pub fn get_overview(caller: &Caller, arguments: &Arguments) -> Result<Value> {
    let turn = arguments.count("turn")?.map(|number| number.try_into().unwrap_or(u32::MAX));
    let scope = turn.map(|number| TimelineRange::Turn { number });
    let request = GetOverview { session: caller.session(), scope, scan: Some(true) };
    let overview = caller.tools.reviews.overview(request)?;

    // Titles, messages and names quote their files.
    let session = caller.tools.sessions.get(caller.session())?;
    let mut ignored = caller.tools.secrets.ignored_files(&session);
    let changed = overview.files.iter().flat_map(|it| it.old_path.iter().chain([&it.path]));
    let named = changed.chain(overview.flags.iter().map(|flag| &flag.path));
    let withheld: HashSet<&OsText> = named.filter(|path| ignored.has(&path.0)).collect();
    let paired = overview.edits_in_moves.iter().filter(|it| withheld.contains(&it.old.path));
    let quoting: HashSet<&OsText> = paired.map(|it| &it.new.path).collect();
    let gone = overview.gone.iter().filter(|it| withheld.contains(&it.path));
    let gone: HashSet<&str> = gone.map(|it| it.name.as_str()).collect();

    let flag = |it: &Flag| {
        let is_withheld = withheld.contains(&it.path)
            || quoting.contains(&it.path)
            || it.name.as_deref().is_some_and(|name| gone.contains(name));
        let message = Some(&it.message).filter(|_| !is_withheld);
        json!({ "code": it.code, "path": it.path.to_string(), "side": it.side, "line": it.line, "message": message })
    };
    let place = |it: &Place| json!({ "path": it.path.to_string(), "side": it.side, "start": it.start, "lines": it.lines });
    let group = |it: &Group| {
        let title =
            Some(&it.title).filter(|_| it.places.iter().all(|it| !withheld.contains(&it.path)));
        json!({ "kind": it.kind, "title": title, "lines": it.places.iter().map(|it| it.lines).sum::<u32>() })
    };
    let symbol = |it: &SymbolChange| json!({ "path": it.path.to_string(), "name": it.name, "kind": it.kind, "change": it.change });
    let package = |it: &PackageChange| json!({ "path": it.path.to_string(), "name": it.name, "old": it.old, "new": it.new });
    let symbols = overview.symbols.iter().filter(|it| !withheld.contains(&it.path));
    let packages = overview.packages.iter().filter(|it| !withheld.contains(&it.path));

    let mut left_out = 0;
    let mut list = |mut items: Vec<Value>| {
        left_out += items.len().saturating_sub(MAX_ITEMS);
        items.truncate(MAX_ITEMS);
        items
    };
    Ok(json!({
        "lines": overview.lines,
        "flags": list(overview.flags.iter().map(flag).collect()),
        "read": list(overview.read.iter().map(place).collect()),
        "groups": list(overview.groups.iter().map(group).collect()),
        "symbols": list(symbols.map(symbol).collect()),
        "packages": list(packages.map(package).collect()),
        "left_out": left_out,
        "problem": overview.problem,
    }))
}

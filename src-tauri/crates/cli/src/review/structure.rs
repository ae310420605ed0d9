//! `compare` and `diff --structure`.

use std::fs::File;
use std::path::Path;

use belay_preview::compare::{Comparer, Inputs};
use belay_protocol::compare::{CompareOptions, Difference, Differences, ListDifferences, Versions};
use belay_protocol::preview::JsonDocument;
use belay_protocol::review::ChangeKind;
use belay_protocol::{OsText, Result};
use serde::Serialize;

use super::{scope, text};
use crate::engine::own_program;
use crate::files::open_settled;
use crate::output::{Output, dim, note, safe, table, warn};
use crate::selection::Selected;

/// A longer value is cut in the list for people.
const SHOWN_CHARACTERS: usize = 60;

#[derive(Serialize)]
struct Printed<'a> {
    #[serde(skip_serializing_if = "Option::is_none")]
    id: Option<&'a str>,
    kind: ChangeKind,
    #[serde(skip)]
    place: &'a str,
    at: &'a JsonDocument,
    old: &'a JsonDocument,
    new: &'a JsonDocument,
}

pub fn diff(
    out: Output,
    selected: &mut Selected,
    path: OsText,
    turn: Option<u32>,
    options: CompareOptions,
) -> Result<()> {
    let versions = Versions { session: selected.id(), path, scope: scope(turn) };
    show(out, &selected.client.call(&ListDifferences { versions, options })?, true)
}

pub fn compare(out: Output, paths: [&Path; 2], options: CompareOptions) -> Result<()> {
    let inputs = Inputs { names: paths.map(OsText::from), options };
    let sized = |file: File| (file.metadata().map_or(0, |about| about.len()), file);
    let files = [open_settled(paths[0])?, open_settled(paths[1])?].map(sized);
    let mut comparer =
        Comparer::start(&own_program()?, &inputs, files.map(|(size, file)| (file, size)))?;
    show(out, &comparer.differences()?, false)
}

fn show(
    out: Output,
    Differences { differences, unshown, problems }: &Differences,
    with_ids: bool,
) -> Result<()> {
    let printed: Vec<_> = differences
        .iter()
        .map(|Difference { id, kind, place, at, old, new }| Printed {
            id: with_ids.then_some(id.as_str()),
            kind: *kind,
            place,
            at,
            old,
            new,
        })
        .collect();
    let rest = safe(&unshown.join("; "));
    let rest = match printed.is_empty() {
        _ if unshown.is_empty() => None,
        true => Some(format!("The files differ only in what this does not show: {rest}.")),
        false => Some(format!("They also differ in what this does not show: {rest}.")),
    };
    out.show(&printed, || match &rest {
        None if printed.is_empty() => "Nothing differs.\n".into(),
        None => table(printed.iter().map(row)),
        Some(rest) => table(printed.iter().map(row)) + rest + "\n",
    })?;
    rest.filter(|_| out.json).into_iter().for_each(note);
    problems.iter().for_each(|problem| warn(problem));
    Ok(())
}

fn row(printed: &Printed) -> [String; 4] {
    // Long values often differ only far from their start.
    let (old, new) = (printed.old.0.get(), printed.new.0.get());
    let shared = old.chars().zip(new.chars()).take_while(|(one, other)| one == other).count();
    let skipped = if shared > SHOWN_CHARACTERS / 2 { shared - SHOWN_CHARACTERS / 4 } else { 0 };
    let brief = |value: &str| {
        let mut rest = value.chars().skip(skipped);
        let shown: String = rest.by_ref().take(SHOWN_CHARACTERS).collect();
        let dots = |is_cut| if is_cut { "…" } else { "" };
        format!("{}{}{}", dots(skipped > 0), safe(&shown), dots(rest.next().is_some()))
    };
    let change = match printed.kind {
        ChangeKind::Added => brief(new),
        ChangeKind::Deleted => brief(old),
        _ if old == new => String::new(),
        _ => format!("{} → {}", brief(old), brief(new)),
    };
    let id = printed.id.map(|id| dim(format!("--id {id}"))).unwrap_or_default();
    [text::kind(printed.kind), safe(printed.place), change, id]
}

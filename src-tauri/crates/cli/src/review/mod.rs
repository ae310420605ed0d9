//! `changes`, `diff`, `accept`, `revert` and `undo`.

mod json;
mod text;

use std::io::{self, IsTerminal};
use std::path::PathBuf;

use belay_protocol::review::{
    Change, Decide, GetPatch, GetReview, OperationOptions, Outcome, Target, Undo, Verdict,
};
use belay_protocol::{OsText, Result};

use crate::arguments::Decision;
use crate::output::{Output, print};
use crate::selection::Selected;

pub fn changes(out: Output, selected: &mut Selected) -> Result<()> {
    let changes = scan(selected, &[])?;
    out.show(&changes.iter().map(json::change).collect::<Vec<_>>(), || text::changes(&changes))
}

pub fn diff(out: Output, selected: &mut Selected, arguments: &[PathBuf]) -> Result<()> {
    let paths = selected.paths(arguments)?;
    if out.json {
        let files: Vec<_> = scan(selected, &paths)?.iter().map(json::hunks).collect();
        return out.show(&files, String::new);
    }
    if !io::stdout().is_terminal() {
        return print(selected.client.call(&GetPatch { session: selected.id(), paths })?.0);
    }
    print(readable_diff(selected, paths)?)
}

/// For a terminal: in colour, with control codes spelled out, and with the ids that `--id` takes.
pub fn readable_diff(selected: &mut Selected, paths: Vec<OsText>) -> Result<String> {
    let changes = scan(selected, &paths)?;
    let patch = selected.client.call(&GetPatch { session: selected.id(), paths })?;
    Ok(text::patch(&patch.to_string()) + &text::ids(&changes))
}

pub fn decide(
    out: Output,
    mut selected: Selected,
    verdict: Verdict,
    decision: Decision,
) -> Result<()> {
    let Decision { paths, ids, operation, .. } = decision;
    let paths = selected.paths(&paths)?;
    let target = match (ids.is_empty(), paths.is_empty()) {
        (false, _) => Target::Hunks { ids },
        (_, false) => Target::Paths { paths },
        _ => Target::All,
    };
    apply(out, &mut selected, verdict, target, operation.into())
}

pub fn apply(
    out: Output,
    selected: &mut Selected,
    verdict: Verdict,
    target: Target,
    options: OperationOptions,
) -> Result<()> {
    let dry_run = options.dry_run;
    let decide = Decide { session: selected.id(), verdict, target, options };
    show(out, &selected.client.call(&decide)?, dry_run)
}

pub fn undo(out: Output, selected: &mut Selected, options: OperationOptions) -> Result<()> {
    let dry_run = options.dry_run;
    show(out, &selected.client.call(&Undo { session: selected.id(), options })?, dry_run)
}

/// The changes under these paths, or all with none. A renamed file goes by either name.
pub fn scan(selected: &mut Selected, paths: &[OsText]) -> Result<Vec<Change>> {
    let request = GetReview { session: selected.id(), scan: true };
    let mut changes = selected.client.call(&request)?.changes;
    let is_named =
        |name: &OsText| paths.iter().any(|path| name.as_path().starts_with(path.as_path()));
    changes.retain(|it| paths.is_empty() || is_named(&it.path) || it.old_path.iter().any(is_named));
    Ok(changes)
}

fn show(out: Output, outcome: &Outcome, dry_run: bool) -> Result<()> {
    out.show(&json::outcome(outcome), || text::outcome(outcome, dry_run))
}

//! `changes`, `diff`, and the operations.

mod json;
pub mod overview;
pub mod structure;
mod text;

use std::io::{self, IsTerminal};
use std::path::PathBuf;

use belay_ids::SessionId;
use belay_protocol::history::TimelineRange;
use belay_protocol::review::{
    Change, Decide, GetPatch, GetReview, HELD, HeldRevert, OperationOptions, Outcome, Review,
    Target, Undo, Verdict,
};
use belay_protocol::{Call, Error, OsText, Result};
use clap::Args;

pub use self::text::git_event;
use crate::arguments::Decision;
use crate::output::{Output, print, safe, warn};
use crate::selection::Selected;

#[derive(Default, Args)]
pub struct RevertFlags {
    /// If a branch has moved since the turn, save its lost commits on a new branch
    #[arg(long)]
    keep_commits: bool,
    /// If the agent is working, revert when its turn ends; `belay undo` cancels that
    #[arg(long)]
    after_turn: bool,
}

pub fn changes(out: Output, selected: &mut Selected, turn: Option<u32>) -> Result<()> {
    let request = GetReview { session: selected.id(), scan: true, scope: scope(turn) };
    let Review { changes, mut git_losses, held, .. } = selected.client.call(&request)?;
    git_losses.retain(|loss| turn.is_none_or(|number| loss.turn == number));
    if out.json {
        git_losses.iter().for_each(|loss| text::git_loss(loss).iter().for_each(|line| warn(line)));
    }
    held.iter().for_each(|held| warn(&text::held(held)));
    let values: Vec<_> = changes.iter().map(json::change).collect();
    out.show(&values, || text::changes(&changes, &git_losses))
}

pub fn diff(
    out: Output,
    selected: &mut Selected,
    arguments: &[PathBuf],
    turn: Option<u32>,
) -> Result<()> {
    let paths = selected.paths(arguments)?;
    if out.json {
        let files: Vec<_> = scan(selected, &paths, turn)?.iter().map(json::hunks).collect();
        return out.show(&files, String::new);
    }
    if !io::stdout().is_terminal() {
        let request = GetPatch { session: selected.id(), paths, scope: scope(turn) };
        return print(selected.client.call(&request)?.0);
    }
    print(readable_diff(selected, paths, turn)?)
}

/// For a terminal: in colour, with control codes spelled out, and with the ids that `--id` takes.
pub fn readable_diff(
    selected: &mut Selected,
    paths: Vec<OsText>,
    turn: Option<u32>,
) -> Result<String> {
    let changes = if turn.is_none() { scan(selected, &paths, None)? } else { Vec::new() };
    let patch =
        selected.client.call(&GetPatch { session: selected.id(), paths, scope: scope(turn) })?;
    Ok(text::patch(&patch.to_string()) + &text::ids(&changes))
}

pub fn decide(
    out: Output,
    mut selected: Selected,
    verdict: Verdict,
    decision: Decision,
    RevertFlags { keep_commits, after_turn }: RevertFlags,
) -> Result<()> {
    let Decision { paths, ids, turn, operation, reading, .. } = decision;
    let paths = selected.paths(&paths)?;
    let target = match (ids.is_empty(), paths.is_empty()) {
        (false, _) => Target::Hunks { ids, options: Some(reading.into()) },
        (_, false) => Target::Paths { paths },
        _ => turn.map_or(Target::All, |number| Target::Turn { number }),
    };
    let options = OperationOptions {
        keep_commits: Some(keep_commits),
        after_turn: Some(after_turn),
        ..operation.into()
    };
    apply(out, &mut selected, verdict, target, options)
}

pub fn apply(
    out: Output,
    selected: &mut Selected,
    verdict: Verdict,
    target: Target,
    options: OperationOptions,
) -> Result<()> {
    operate(out, selected, options, |session, options| Decide { session, verdict, target, options })
}

/// For a command that works on one file.
pub fn only_path(selected: &Selected, arguments: &[PathBuf]) -> Result<OsText> {
    let [path] = <[OsText; 1]>::try_from(selected.paths(arguments)?).map_err(|_| {
        Error::invalid("This takes exactly one file.", "Name one, and run it again for the next.")
    })?;
    Ok(path)
}

pub fn undo(out: Output, selected: &mut Selected, options: OperationOptions) -> Result<()> {
    operate(out, selected, options, |session, options| Undo { session, operation: None, options })
}

/// Cancels the reverts that wait for a turn, and dismisses those that went wrong.
pub fn drop_held(out: Output, selected: &mut Selected, options: OperationOptions) -> Result<()> {
    let request = GetReview { session: selected.id(), scan: false, scope: None };
    let held = selected.client.call(&request)?.held;
    let mut said = String::new();
    for HeldRevert { id, .. } in &held {
        let (operation, options) = (Some(id.clone()), options.clone());
        let dry_run = if options.dry_run { "Dry run: " } else { "" };
        let undo = Undo { session: selected.id(), operation, options };
        said += &format!("{dry_run}{}.\n", safe(&selected.client.call(&undo)?.summary));
    }
    let values: Vec<_> = held.iter().map(json::held).collect();
    out.show(&values, || if held.is_empty() { "No revert is held.\n".into() } else { said })
}

fn scope(turn: Option<u32>) -> Option<TimelineRange> {
    turn.map(|number| TimelineRange::Turn { number })
}

/// The changes under these paths, or all with none. A renamed file goes by either name.
fn scan(selected: &mut Selected, paths: &[OsText], turn: Option<u32>) -> Result<Vec<Change>> {
    let request = GetReview { session: selected.id(), scan: true, scope: scope(turn) };
    let mut changes = selected.client.call(&request)?.changes;
    let is_named =
        |name: &OsText| paths.iter().any(|path| name.as_path().starts_with(path.as_path()));
    changes.retain(|it| paths.is_empty() || is_named(&it.path) || it.old_path.iter().any(is_named));
    Ok(changes)
}

fn is_held(outcome: &Outcome) -> bool {
    outcome.operation.as_ref().is_some_and(|id| id.starts_with(HELD))
}

/// Makes the request that `build` gives for the session and the options, and prints its outcome.
pub fn operate<Request: Call<Reply = Outcome>>(
    out: Output,
    selected: &mut Selected,
    options: OperationOptions,
    build: impl FnOnce(SessionId, OperationOptions) -> Request,
) -> Result<()> {
    let dry_run = options.dry_run;
    let outcome = selected.client.call(&build(selected.session.id, options))?;
    out.show(&json::outcome(&outcome), || text::outcome(&outcome, dry_run))
}

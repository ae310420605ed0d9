//! Reverts that wait for a turn to end. They are stored, so they outlive the window and the engine.

use std::collections::BTreeSet;
use std::sync::Arc;

use belay_protocol::review::*;
use belay_protocol::{Error, ErrorCode, Event, OsText};
use belay_review::{RelPath, SessionId};
use belay_store::SessionRow;
use belay_workspace::Workspace;
use parking_lot::Mutex;
use serde::{Deserialize, Serialize};
use tokio::sync::broadcast::error::RecvError;

use super::inside;
use super::operations::decide_now;
use crate::Engine;
use crate::fault::{Fault, Result, fault, names};

/// Taken to carry one out and to cancel one, so that none is both.
static SETTLING: Mutex<()> = Mutex::new(());

const LOOK_AGAIN: &str = "Look at the changes, and decide anew.";

#[derive(Serialize, Deserialize)]
struct Request {
    target: Target,
    options: OperationOptions,
    paths: Vec<OsText>,
}

/// Checks the revert as if it were made now, and stores it. With no turn open, it is made now.
pub fn hold(
    engine: &Engine,
    session: &SessionRow,
    target: Target,
    options: OperationOptions,
) -> Result<Outcome> {
    let revert = |target: &Target, options| {
        decide_now(engine, session, (Verdict::Revert, target.clone()), options)
    };
    let turns = engine.store.turns(session.id)?;
    let open = turns.iter().rfind(|turn| turn.ended_at.is_none());
    let Some(turn) = open.filter(|_| !options.dry_run && options.explain != Some(true)) else {
        return revert(&target, options);
    };
    let planned = revert(&target, OperationOptions { dry_run: true, ..options.clone() })?;
    let paths = [&planned.written[..], &planned.deleted[..]].concat();
    // A turn may have done something in git alone, or have yet to do anything.
    if paths.is_empty() && !matches!(target, Target::Turn { .. }) {
        return Ok(planned);
    }

    let mut request =
        Request { target, options: OperationOptions { expect: None, ..options }, paths };
    if let Some(shown) = as_shown(&*engine.workspace(session)?, &request.target)? {
        let pinned = revert(&shown, OperationOptions { dry_run: true, ..request.options.clone() });
        match pinned.is_ok_and(|pinned| pinned.token == planned.token) {
            true => request.target = shown,
            // A file inside a renamed folder is not listed by itself.
            false => request.options.expect = Some(planned.token.clone()),
        }
    }
    let stored = serde_json::to_string(&request).unwrap_or_default();
    let mut held = engine.store.held_reverts(session.id)?.into_iter();
    let id = match held.find(|row| row.problem.is_none() && row.request == stored) {
        Some(same) => same.id,
        None => engine.store.hold_revert(session.id, turn.number, &stored)?,
    };
    // This also wakes `follow_turns`, in case the turn has ended meanwhile.
    announce(engine, session.id);
    let summary = format!("The revert waits for turn {} to end", turn.number);
    Ok(Outcome { operation: Some(format!("{HELD}{id}")), summary, ..planned })
}

/// Files and folders as the changes that they have now, so that what the turn goes on to write is not reverted unseen.
fn as_shown(workspace: &Workspace, target: &Target) -> Result<Option<Target>> {
    let wanted = match target {
        Target::All => vec![RelPath::default()],
        Target::Paths { paths } => paths.iter().map(inside).collect::<Result<_>>()?,
        _ => return Ok(None),
    };
    let is_wanted = |path: &RelPath| wanted.iter().any(|folder| path.is_within(folder));
    let view = workspace.view();
    let changes = view.changes().iter().filter(|change| change.paths().any(is_wanted));
    let shown = |change: &belay_review::Change| ShownFile {
        path: OsText(change.label()),
        ids: change.state.hunks.iter().map(|hunk| hunk.id.to_string()).collect(),
    };
    Ok(Some(Target::Shown { files: changes.map(shown).collect() }))
}

pub fn list(engine: &Engine, session: SessionId) -> Result<Vec<HeldRevert>> {
    let mut list = Vec::new();
    for row in engine.store.held_reverts(session)? {
        let problem = row.problem.map(|it| serde_json::from_str(&it).unwrap_or_else(unreadable));
        let Request { target, options, paths } =
            serde_json::from_str(&row.request).unwrap_or(Request {
                target: Target::Shown { files: Vec::new() },
                options: Default::default(),
                paths: Vec::new(),
            });
        let id = format!("{HELD}{}", row.id);
        list.push(HeldRevert { id, turn: row.turn, target, options, paths, problem });
    }
    Ok(list)
}

fn unreadable(_: serde_json::Error) -> Error {
    Error::new(ErrorCode::Version, "Another version of Belay held this revert.", LOOK_AGAIN)
}

/// The newest that waits, unless the session has done or redone an operation since.
pub fn next_to_cancel(engine: &Engine, session: SessionId) -> Result<Option<HeldRevert>> {
    let rows = engine.store.held_reverts(session)?;
    let Some(newest) = rows.iter().rfind(|row| row.problem.is_none()) else { return Ok(None) };
    if engine.store.next_to_undo(session)?.is_some_and(|it| it.last_step > newest.held_after) {
        return Ok(None);
    }
    let id = format!("{HELD}{}", newest.id);
    Ok(list(engine, session)?.into_iter().find(|held| held.id == id))
}

pub fn summary(held: &HeldRevert) -> String {
    match held.target {
        Target::Turn { number } => format!("The waiting revert of turn {number}"),
        _ => format!("The waiting revert in {}", files(&held.paths)),
    }
}

/// What an undo does if it is about a held revert.
pub fn cancel(
    engine: &Engine,
    session: SessionId,
    named: Option<&str>,
    options: &OperationOptions,
) -> Result<Option<Outcome>> {
    let meant = match named {
        Some(id) => Some(id.to_owned()),
        None => next_to_cancel(engine, session)?.map(|held| held.id),
    };
    let Some(id) = meant else { return Ok(None) };
    let Some(number) = id.strip_prefix(HELD).and_then(|number| number.parse().ok()) else {
        return Ok(None);
    };
    let _settling = SETTLING.lock();
    let Some(held) = list(engine, session)?.into_iter().find(|held| held.id == id) else {
        let message = "That revert no longer waits: it has been carried out or cancelled.";
        return Err(fault(
            ErrorCode::NotFound,
            message,
            "If it was carried out, undo takes it back.",
        ));
    };
    if options.expect.as_ref().is_some_and(|token| *token != id) {
        return Err(belay_workspace::Error::Unexpected.into());
    }
    if !options.dry_run && options.explain != Some(true) {
        engine.store.forget_held_revert(number)?;
        announce(engine, session);
    }
    let verb = if held.problem.is_some() { "Dismissed" } else { "Cancelled" };
    Ok(Some(Outcome {
        operation: None,
        summary: format!("{verb}: {}", summary(&held)),
        written: Vec::new(),
        deleted: Vec::new(),
        left: Vec::new(),
        notes: Vec::new(),
        token: id,
        conflicts: Vec::new(),
        work: Vec::new(),
        by_tools: Vec::new(),
    }))
}

/// Listens as a client does: a turn that is forgotten, or closed after a crash, is announced in no other way.
pub fn follow_turns(engine: &Arc<Engine>) {
    let (mut events, engine) = (engine.events.own.subscribe(), engine.clone());
    std::thread::spawn(move || {
        carry_out_due(&engine);
        loop {
            match events.blocking_recv() {
                Ok(Event::Files { paths, .. }) if paths.as_ref().is_none_or(Vec::is_empty) => {
                    carry_out_due(&engine)
                }
                Ok(_) => {}
                Err(RecvError::Lagged(_)) => carry_out_due(&engine),
                Err(RecvError::Closed) => break,
            }
        }
    });
}

pub fn carry_out_due(engine: &Engine) {
    let _settling = SETTLING.lock();
    for row in engine.store.waiting_reverts().unwrap_or_default() {
        let settle = || {
            let session = engine.session(&row.session.to_string())?;
            // Loading it closes the turns that the engine's last stop cut off.
            let _workspace = engine.workspace(&session)?;
            let turns = engine.store.turns_from(row.session, row.turn)?;
            if turns.first().is_some_and(|it| it.number == row.turn && it.ended_at.is_none()) {
                return Ok(());
            }
            let request = serde_json::from_str(&row.request).map_err(unreadable);
            match request.and_then(|request| carry_out(engine, &session, request)) {
                Ok(()) => engine.store.forget_held_revert(row.id)?,
                Err(problem) => {
                    let problem = serde_json::to_string(&problem).unwrap_or_default();
                    engine.store.fail_held_revert(row.id, &problem)?
                }
            }
            announce(engine, row.session);
            Ok::<_, Fault>(())
        };
        if let Err(Fault(error)) = settle() {
            tracing::warn!("a held revert has to wait on: {error}");
        }
    }
}

/// Nobody is watching, so anything short of what was planned is a problem.
fn carry_out(
    engine: &Engine,
    session: &SessionRow,
    request: Request,
) -> belay_protocol::Result<()> {
    let Request { target, options, paths: planned } = request;
    let outcome = match decide_now(engine, session, (Verdict::Revert, target), options) {
        Ok(outcome) => outcome,
        Err(Fault(error)) => {
            let is_refusal = matches!(error.code, ErrorCode::Stale | ErrorCode::Conflict);
            let message = match error.code {
                ErrorCode::Stale if error.paths.is_empty() => {
                    format!("Changed since it was shown: {}.", files(&planned))
                }
                _ => error.message,
            };
            let hint =
                if is_refusal { format!("Nothing was written. {LOOK_AGAIN}") } else { error.hint };
            let paths = planned.into_iter().chain(error.paths).collect::<BTreeSet<_>>();
            return Err(
                Error::new(error.code, message, hint).with_paths(paths.into_iter().collect())
            );
        }
    };
    let reached: BTreeSet<_> = outcome.written.iter().chain(&outcome.deleted).collect();
    let missed: Vec<_> = planned.into_iter().filter(|path| !reached.contains(path)).collect();
    if missed.is_empty() && outcome.notes.is_empty() {
        return Ok(());
    }
    let left = (!missed.is_empty()).then(|| format!("It left {}.", files(&missed)));
    let sentences = [format!("{}.", outcome.summary)].into_iter().chain(left).chain(outcome.notes);
    let message = sentences.collect::<Vec<_>>().join(" ");
    let paths = missed.into_iter().chain(outcome.left).collect::<BTreeSet<_>>();
    Err(Error::new(ErrorCode::Failed, message, "").with_paths(paths.into_iter().collect()))
}

fn files(paths: &[OsText]) -> String {
    names(&paths.iter().filter_map(|path| RelPath::new(&path.0)).collect::<Vec<_>>())
}

fn announce(engine: &Engine, session: SessionId) {
    let sessions = vec![session.to_string()];
    engine.events.send(Event::Files { sessions, paths: Some(Vec::new()) });
    engine.events.send(Event::Sessions);
}

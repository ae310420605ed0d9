//! Reverts that wait for a turn to end. They are stored, so they outlive the window and the engine.

use std::collections::BTreeSet;

use belay_ids::SessionId;
use belay_protocol::review::*;
use belay_protocol::{Error, ErrorCode, Event, OsText};
use belay_review::RelPath;
use belay_store::SessionRow;
use belay_workspace::{Action, Workspace};
use serde::{Deserialize, Serialize};

use super::Reviews;
use crate::failure::{Failure, Result, failure, names};
use crate::paths::inside;

const LOOK_AGAIN: &str = "Look at the changes, and decide anew.";

#[derive(Serialize, Deserialize)]
struct Request {
    target: Target,
    options: OperationOptions,
    paths: Vec<OsText>,
}

impl Reviews {
    pub fn decide(
        &self,
        Decide { session, verdict, target, mut options }: Decide,
    ) -> Result<Outcome> {
        let session = self.decidable(session)?;
        match options.after_turn.take_if(|_| verdict == Verdict::Revert) {
            Some(true) => self.hold_revert(&session, target, options),
            _ => self.decide_now(&session, (verdict, target), options),
        }
    }

    pub fn undo(&self, Undo { session, operation, options }: Undo) -> Result<Outcome> {
        let id = self.sessions.get(session)?.id;
        if let Some(cancelled) = self.cancel_held_revert(id, operation.as_deref(), &options)? {
            return Ok(cancelled);
        }
        self.operate(session, options, |_| {
            let step =
                operation.map(|id| id.parse().map_err(|_| belay_workspace::Error::NoOperation));
            Ok(Action::Undo(step.transpose()?))
        })
    }

    /// Checks the revert as if it were made now, and stores it. With no turn open, it is made now.
    fn hold_revert(
        &self,
        session: &SessionRow,
        target: Target,
        options: OperationOptions,
    ) -> Result<Outcome> {
        let revert = |target: &Target, options| {
            self.decide_now(session, (Verdict::Revert, target.clone()), options)
        };
        let turns = self.store.turns(session.id)?;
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
        if let Some(shown) = as_shown(&*self.sessions.workspace(session)?, &request.target)? {
            let pinned =
                revert(&shown, OperationOptions { dry_run: true, ..request.options.clone() });
            match pinned.is_ok_and(|pinned| pinned.token == planned.token) {
                true => request.target = shown,
                // A file inside a renamed folder is not listed by itself.
                false => request.options.expect = Some(planned.token.clone()),
            }
        }
        let stored = serde_json::to_string(&request).unwrap_or_default();
        let mut held = self.store.held_reverts(session.id)?.into_iter();
        let id = match held.find(|row| row.problem.is_none() && row.request == stored) {
            Some(same) => same.id,
            None => self.store.hold_revert(session.id, turn.number, &stored)?,
        };
        // This also wakes `follow_turns`, in case the turn has ended meanwhile.
        self.announce_held(session.id);
        let summary = format!("The revert waits for turn {} to end", turn.number);
        Ok(Outcome { operation: Some(format!("{HELD}{id}")), summary, ..planned })
    }

    pub fn held_reverts(&self, session: SessionId) -> Result<Vec<HeldRevert>> {
        let mut list = Vec::new();
        for row in self.store.held_reverts(session)? {
            let problem =
                row.problem.map(|it| serde_json::from_str(&it).unwrap_or_else(unreadable));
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

    /// The newest that waits, unless the session has done or redone an operation since.
    pub fn held_revert_to_cancel(&self, session: SessionId) -> Result<Option<HeldRevert>> {
        let rows = self.store.held_reverts(session)?;
        let Some(newest) = rows.iter().rfind(|row| row.problem.is_none()) else { return Ok(None) };
        if self.store.next_to_undo(session)?.is_some_and(|it| it.last_step > newest.held_after) {
            return Ok(None);
        }
        let id = format!("{HELD}{}", newest.id);
        Ok(self.held_reverts(session)?.into_iter().find(|held| held.id == id))
    }

    /// What an undo does if it is about a held revert.
    fn cancel_held_revert(
        &self,
        session: SessionId,
        named: Option<&str>,
        options: &OperationOptions,
    ) -> Result<Option<Outcome>> {
        let meant = match named {
            Some(id) => Some(id.to_owned()),
            None => self.held_revert_to_cancel(session)?.map(|held| held.id),
        };
        let Some(id) = meant else { return Ok(None) };
        let Some(number) = id.strip_prefix(HELD).and_then(|number| number.parse().ok()) else {
            return Ok(None);
        };
        let _one_at_a_time = self.held_lock.lock();
        let Some(held) = self.held_reverts(session)?.into_iter().find(|held| held.id == id) else {
            let message = "That revert no longer waits: it has been carried out or cancelled.";
            let hint = "If it was carried out, undo takes it back.";
            return Err(failure(ErrorCode::NotFound, message, hint));
        };
        if options.expect.as_ref().is_some_and(|token| *token != id) {
            return Err(belay_workspace::Error::Unexpected.into());
        }
        if !options.dry_run && options.explain != Some(true) {
            self.store.forget_held_revert(number)?;
            self.announce_held(session);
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
    pub fn follow_turns(&'static self) {
        let events = self.events.subscribe();
        std::thread::spawn(move || {
            self.run_due_reverts();
            for event in events {
                match event {
                    Some(Event::Files { paths: Some(paths), .. }) if !paths.is_empty() => {}
                    Some(Event::Files { .. }) | None => self.run_due_reverts(),
                    Some(_) => {}
                }
            }
        });
    }

    pub fn run_due_reverts(&self) {
        let _one_at_a_time = self.held_lock.lock();
        for row in self.store.waiting_reverts().unwrap_or_default() {
            let settle = || {
                let session = self.sessions.get(row.session)?;
                // Loading it closes the turns that the engine's last stop cut off.
                let _workspace = self.sessions.workspace(&session)?;
                let turns = self.store.turns_from(row.session, row.turn)?;
                if turns.first().is_some_and(|it| it.number == row.turn && it.ended_at.is_none()) {
                    return Ok(());
                }
                let request = serde_json::from_str(&row.request).map_err(unreadable);
                match request.and_then(|request| self.run_held_revert(&session, request)) {
                    Ok(()) => self.store.forget_held_revert(row.id)?,
                    Err(problem) => {
                        let problem = serde_json::to_string(&problem).unwrap_or_default();
                        self.store.fail_held_revert(row.id, &problem)?
                    }
                }
                self.announce_held(row.session);
                Ok::<_, Failure>(())
            };
            if let Err(Failure(error)) = settle() {
                tracing::warn!("a held revert has to wait on: {error}");
            }
        }
    }

    /// Nobody is watching, so anything short of what was planned is a problem.
    fn run_held_revert(
        &self,
        session: &SessionRow,
        request: Request,
    ) -> belay_protocol::Result<()> {
        let Request { target, options, paths: planned } = request;
        let outcome = match self.decide_now(session, (Verdict::Revert, target), options) {
            Ok(outcome) => outcome,
            Err(Failure(error)) => {
                let is_refusal = matches!(error.code, ErrorCode::Stale | ErrorCode::Conflict);
                let message = match error.code {
                    ErrorCode::Stale if error.paths.is_empty() => {
                        format!("Changed since it was shown: {}.", files(&planned))
                    }
                    _ => error.message,
                };
                let hint = if is_refusal {
                    format!("Nothing was written. {LOOK_AGAIN}")
                } else {
                    error.hint
                };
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
        let sentences =
            [format!("{}.", outcome.summary)].into_iter().chain(left).chain(outcome.notes);
        let message = sentences.collect::<Vec<_>>().join(" ");
        let paths = missed.into_iter().chain(outcome.left).collect::<BTreeSet<_>>();
        Err(Error::new(ErrorCode::Failed, message, "").with_paths(paths.into_iter().collect()))
    }

    fn announce_held(&self, session: SessionId) {
        let sessions = vec![session];
        self.events.send(Event::Files { sessions, paths: Some(Vec::new()) });
        self.events.send(Event::Sessions);
    }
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

fn unreadable(_: serde_json::Error) -> Error {
    Error::new(ErrorCode::Version, "Another version of Belay held this revert.", LOOK_AGAIN)
}

pub fn summary(held: &HeldRevert) -> String {
    match held.target {
        Target::Turn { number } => format!("The waiting revert of turn {number}"),
        _ => format!("The waiting revert in {}", files(&held.paths)),
    }
}

fn files(paths: &[OsText]) -> String {
    names(&paths.iter().filter_map(|path| RelPath::new(&path.0)).collect::<Vec<_>>())
}

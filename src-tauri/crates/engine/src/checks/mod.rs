//! Runs a project's test command, on request or after a turn, and keeps the result with that turn.

mod job;
mod report;

use std::collections::HashMap;
use std::sync::Arc;

use belay_protocol::checks::*;
use belay_protocol::projects::Project;
use belay_protocol::{ErrorCode, Event};
use belay_review::SessionId;
use belay_store::checks::CheckRow;
use belay_store::{SessionRow, now};
use belay_terminal::Lineage;
use belay_workspace::Turn;
use parking_lot::Mutex;
use tokio::sync::broadcast::error::RecvError;

use crate::Engine;
use crate::fault::{Fault, Result, fault};
use crate::peer::Peer;
use job::Job;

/// Each session's running check.
#[derive(Default)]
pub struct State(Mutex<HashMap<SessionId, Arc<Job>>>);

impl Engine {
    pub fn stop_checks(&self, is_meant: impl Fn(SessionId) -> bool) {
        let jobs: Vec<_> = self.checks.0.lock().extract_if(|id, _| is_meant(*id)).collect();
        for (session, job) in jobs {
            job.stop();
            self.announce_checks(session);
        }
    }

    /// Whether a check started this process. Its tests may be an agent's work.
    pub fn is_in_a_check(&self, process: &Lineage) -> bool {
        let jobs: Vec<_> = self.checks.0.lock().values().cloned().collect();
        jobs.iter().any(|job| job.has_started(process))
    }

    fn running_check(&self, session: SessionId) -> Option<Arc<Job>> {
        self.checks.0.lock().get(&session).cloned()
    }

    fn announce_checks(&self, session: SessionId) {
        self.events.send(Event::Checks { session: session.to_string() });
    }

    fn check_runs(&self, session: SessionId) -> Result<Vec<CheckRun>> {
        // Looked up first: a run is stored before it stops being the running one.
        let running = self.running_check(session).map(|job| job.run.clone());
        let is_replaced = |row: &CheckRow| running.as_ref().is_some_and(|run| run.turn == row.turn);
        let stored = self.store.checks(session)?.into_iter().filter(|row| !is_replaced(row));
        let run = |CheckRow { turn, command, outcome, started_at, ended_at }| {
            let outcome = serde_json::from_str(&outcome).ok()?;
            Some(CheckRun { turn, command, outcome, started_at, ended_at: Some(ended_at) })
        };
        Ok(stored.filter_map(run).chain(running.clone()).collect())
    }
}

/// Starts the check when a turn ends, and stops it when the next begins, since the files then change under it.
pub fn follow_turns(engine: &Arc<Engine>) {
    let (mut events, engine) = (engine.events.turns.subscribe(), engine.clone());
    std::thread::spawn(move || {
        loop {
            match events.blocking_recv() {
                Ok((Turn { session, .. }, true)) => {
                    if engine.running_check(session).is_some_and(|job| job.is_automatic) {
                        engine.stop_checks(|id| id == session);
                    }
                }
                Ok((turn, false)) => {
                    if let Err(Fault(error)) = start_if_due(&engine, turn) {
                        tracing::warn!("no check after turn {}: {error}", turn.number);
                    }
                }
                Err(RecvError::Closed) => break,
                Err(RecvError::Lagged(_)) => {}
            }
        }
    });
}

/// It is due after the session's latest turn, if that edited a file and the project asks for it.
fn start_if_due(engine: &Arc<Engine>, turn: Turn) -> Result<()> {
    let session = engine.session(&turn.session.to_string())?;
    let project = engine.project(&session.folder)?;
    if !project.runnable().is_some_and(|it| it.check_after_turn && it.check.is_some()) {
        return Ok(());
    }
    let [latest] = &engine.store.turns_from(session.id, turn.number)?[..] else { return Ok(()) };
    let steps = engine.store.steps(session.workspace, latest.began_after)?;
    if steps.iter().any(|step| step.has_edits && step.origins.contains(&turn.into())) {
        start(engine, &session, &project, true)?;
    }
    Ok(())
}

fn start(
    engine: &Arc<Engine>,
    session: &SessionRow,
    project: &Project,
    is_automatic: bool,
) -> Result<()> {
    let command = match (&project.problem, &project.commands.check) {
        (Some(problem), _) => Err(fault(ErrorCode::Invalid, problem, "Correct the file.")),
        (None, None) => {
            let hint = format!("Put a line such as `check = \"make test\"` in {}.", project.file);
            Err(fault(ErrorCode::NotFound, "This project names no check.", hint))
        }
        (None, Some(_)) if !project.approved => {
            let message = "The project's commands have not been approved.";
            Err(fault(ErrorCode::Forbidden, message, "Read them, and approve them first."))
        }
        (None, Some(command)) => Ok(command.clone()),
    }?;
    let id = session.id;
    engine.stop_checks(|other| other == id);
    let turn = engine.store.turns(id)?.last().map_or(0, |turn| turn.number);
    let outcome = CheckOutcome::Running;
    let run = CheckRun { turn, command, outcome, started_at: now(), ended_at: None };
    let job = Arc::new(Job::start(engine, session, project.folder(), run, is_automatic));
    let displaced = engine.checks.0.lock().insert(id, job.clone());
    displaced.inspect(|job| job.stop());
    // A turn ends when its session is put away, so that may have happened by now.
    if *engine.stopping.borrow() || !engine.session(&id.to_string()).is_ok_and(|it| it.is_open()) {
        engine.stop_checks(|other| other == id);
    }
    engine.announce_checks(id);
    let engine = engine.clone();
    std::thread::spawn(move || conclude(&engine, id, &job));
    Ok(())
}

fn conclude(engine: &Engine, session: SessionId, job: &Arc<Job>) {
    let outcome = job.wait(|| engine.announce_checks(session));
    let mut running = engine.checks.0.lock();
    if !running.get(&session).is_some_and(|it| Arc::ptr_eq(it, job)) {
        return;
    }
    let CheckRun { turn, command, started_at, .. } = job.run.clone();
    let outcome = serde_json::to_string(&outcome).unwrap_or_default();
    let row = CheckRow { turn, command, outcome, started_at, ended_at: now() };
    if let Err(error) = engine.store.keep_check(session, &row, &job.output()) {
        tracing::warn!("cannot store a check's result: {error}");
    }
    running.remove(&session);
    engine.announce_checks(session);
}

pub fn get(peer: &Peer, GetChecks { session }: GetChecks) -> Result<Checks> {
    let session = peer.session(&session)?;
    Ok(Checks { project: peer.project(&session.folder)?, runs: peer.check_runs(session.id)? })
}

pub fn read(peer: &Peer, ReadCheck { session, turn }: ReadCheck) -> Result<Option<String>> {
    let session = peer.session(&session)?.id;
    match peer.running_check(session).filter(|job| job.run.turn == turn) {
        Some(job) => Ok(Some(job.output())),
        None => Ok(peer.store.check_output(session, turn)?),
    }
}

pub fn word(peer: &Peer, WordCheck { session, turn }: WordCheck) -> Result<String> {
    let session = peer.session(&session)?.id;
    let door = peer.door(session)?;
    let run = peer.check_runs(session)?.into_iter().find(|run| run.turn == turn);
    // Redacted before it is cut, which could leave half of a secret unrecognised.
    let report = run.zip(peer.store.check_output(session, turn)?).and_then(|(run, output)| {
        let run = CheckRun { command: door.pass(&run.command).into(), ..run };
        report::word(&run, &door.pass(&output))
    });
    report.ok_or_else(|| {
        fault(
            ErrorCode::NotFound,
            "That failure's output is no longer kept.",
            "Run the check again.",
        )
    })
}

pub fn run(peer: &Peer, RunCheck { session }: RunCheck) -> Result<()> {
    let session = peer.session(&session)?;
    if !session.is_open() {
        return Err(fault(ErrorCode::Invalid, "This session is completed.", "Reopen it first."));
    }
    start(&peer.engine, &session, &peer.project(&session.folder)?, false)
}

pub fn stop(peer: &Peer, StopCheck { session }: StopCheck) -> Result<()> {
    let session = peer.session(&session)?.id;
    peer.stop_checks(|id| id == session);
    Ok(())
}

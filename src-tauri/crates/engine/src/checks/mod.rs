//! A project's test command. Each result belongs to the exact files that it ran on.

mod job;
mod links;
mod output;
mod report;
mod running;
mod timeline;
mod writes;

use std::collections::HashMap;
use std::sync::Arc;

use belay_protocol::checks::*;
use belay_protocol::{ErrorCode, Event};
use belay_review::SessionId;
use belay_store::SessionRow;
use belay_store::checks::CheckRow;
use belay_terminal::Lineage;
use belay_workspace::Look;
use parking_lot::Mutex;

use crate::fault::{Result, fault};
use crate::peer::Peer;
use crate::{Engine, projects};
use job::Job;
pub use links::locate;
pub use running::{follow_turns, run};
use timeline::Timeline;

#[derive(Default)]
pub struct State {
    running: Mutex<HashMap<SessionId, Arc<Job>>>,
    /// Of the sessions that have run a check. Each has its own lock, so that loading one holds up no other.
    timelines: Mutex<HashMap<SessionId, Arc<Mutex<Option<Timeline>>>>>,
}

impl Engine {
    pub fn stop_checks(&self, is_meant: impl Fn(SessionId) -> bool) {
        let jobs: Vec<_> = self.checks.running.lock().extract_if(|id, _| is_meant(*id)).collect();
        for (session, job) in jobs {
            job.stop();
            self.announce_checks(session);
        }
    }

    /// For a session that is being put away.
    pub fn end_checks(&self, session: SessionId) {
        self.stop_checks(|id| id == session);
        self.checks.timelines.lock().remove(&session);
    }

    /// Whether a check started this process. Its tests may be an agent's work.
    pub fn is_in_a_check(&self, process: &Lineage) -> bool {
        let jobs: Vec<_> = self.checks.running.lock().values().cloned().collect();
        jobs.iter().any(|job| job.has_started(process))
    }

    /// The run that says most about the files as they are: one under way, the newest current one, or the newest.
    pub fn leading_check(&self, session: &SessionRow) -> Result<Option<CheckRun>> {
        let runs = self.check_runs(session)?;
        let is_telling = |run: &&CheckRun| run.current || run.outcome == CheckOutcome::Running;
        Ok(runs.iter().rfind(is_telling).or(runs.last()).cloned())
    }

    fn running_check(&self, session: SessionId) -> Option<Arc<Job>> {
        self.checks.running.lock().get(&session).cloned()
    }

    fn announce_checks(&self, session: SessionId) {
        self.events.send(Event::Checks { session: session.to_string() });
        self.events.send(Event::Sessions);
    }

    fn with_timeline<T>(
        &self,
        session: &SessionRow,
        ask: impl FnOnce(&mut Timeline) -> Result<T>,
    ) -> Result<T> {
        let slot = self.checks.timelines.lock().entry(session.id).or_default().clone();
        let mut slot = slot.lock();
        let timeline = match &mut *slot {
            Some(timeline) => timeline,
            empty => empty.insert(Timeline::load(&self.store, session)?),
        };
        timeline.catch_up(&self.store)?;
        ask(timeline)
    }

    fn check_runs(&self, session: &SessionRow) -> Result<Vec<CheckRun>> {
        // Looked up first: a result is stored before its run stops being the running one.
        let running = self.running_check(session.id).map(|job| job.id);
        let mut rows = self.store.checks(session.id)?;
        rows.retain(|row| row.ended_at.is_some() || Some(row.id) == running);
        if rows.is_empty() {
            return Ok(Vec::new());
        }
        let workspace = self.workspace(session)?;
        // A workspace that has only just been loaded knows nothing yet of what happened while it was not watched.
        if !self.checks.timelines.lock().contains_key(&session.id) {
            let _ = workspace.refresh(Look::Watched);
        }
        let view = workspace.view();
        self.with_timeline(session, |timeline| {
            let now = (!view.is_missing).then(|| timeline.digest_now(&view));
            let run = |row: CheckRow| {
                Some(CheckRun {
                    id: row.id,
                    turn: row.turn,
                    command: row.command,
                    outcome: match row.ended_at {
                        Some(_) => serde_json::from_str(&row.outcome).ok()?,
                        None => CheckOutcome::Running,
                    },
                    current: row.step.is_some_and(|step| Some(timeline.digest_after(step)) == now),
                    changed: serde_json::from_str(&row.changed).ok()?,
                    started_at: row.started_at,
                    ended_at: row.ended_at,
                })
            };
            Ok(rows.into_iter().filter_map(run).collect())
        })
    }
}

pub fn get(peer: &Peer, GetChecks { session, scan }: GetChecks) -> Result<Checks> {
    let session = peer.session(&session)?;
    // Nothing watches a completed session's folder, so it is held until the runs have been judged.
    let must_look = (scan || !session.is_open()) && !peer.store.checks(session.id)?.is_empty();
    let workspace = must_look.then(|| peer.workspace(&session)).transpose()?;
    let is_seen = workspace.as_ref().is_none_or(|it| it.refresh(Look::Everywhere).is_ok());
    let mut runs = peer.check_runs(&session)?;
    runs.iter_mut().for_each(|run| run.current &= is_seen);
    let project = peer.project(&session.folder)?;
    let proposals = projects::proposals(project.folder());
    Ok(Checks { project, command: session.check_command, proposals, runs })
}

pub fn read(peer: &Peer, ReadCheck { session, run }: ReadCheck) -> Result<Option<Vec<Styled>>> {
    let session = peer.session(&session)?.id;
    let output = match peer.running_check(session).filter(|job| job.id == run) {
        Some(job) => Some(job.output()),
        None => peer.store.check_output(session, run)?,
    };
    Ok(output.as_deref().map(output::styled))
}

pub fn word(peer: &Peer, WordCheck { session, run: id }: WordCheck) -> Result<String> {
    let session = peer.session(&session)?;
    let door = peer.door(session.id)?;
    let run = peer.check_runs(&session)?.into_iter().find(|run| run.id == id);
    // Redacted before it is cut, which could leave half of a secret unrecognised.
    let report = run.zip(peer.store.check_output(session.id, id)?).and_then(|(run, output)| {
        let run = CheckRun { command: door.pass(&run.command).into(), ..run };
        report::word(&run, &door.pass(&output::plain(&output)))
    });
    report.ok_or_else(|| {
        fault(
            ErrorCode::NotFound,
            "That failure's output is no longer kept.",
            "Run the check again.",
        )
    })
}

pub fn stop(peer: &Peer, StopCheck { session }: StopCheck) -> Result<()> {
    let session = peer.session(&session)?.id;
    peer.stop_checks(|id| id == session);
    Ok(())
}

pub fn save(peer: &Peer, SaveCheck { session, command, after_turn }: SaveCheck) -> Result<()> {
    peer.refuse_agents()?;
    let session = peer.session(&session)?;
    peer.save_check(&session.folder, valid_command(&command)?, after_turn)?;
    peer.store.set_check_command(session.id, None)?;
    peer.announce_checks(session.id);
    Ok(())
}

fn valid_command(command: &str) -> Result<&str> {
    const MAX_BYTES: usize = 32 << 10;
    let problem = match command.trim() {
        "" => "is empty",
        line if line.contains('\0') => "holds a NUL",
        line if line.len() > MAX_BYTES => "is over 32 KiB",
        line => return Ok(line),
    };
    let hint = "Give the command that runs the tests, such as `make test`.";
    Err(fault(ErrorCode::Invalid, format!("The check's command {problem}."), hint))
}

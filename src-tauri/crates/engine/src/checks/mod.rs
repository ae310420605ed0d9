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

use belay_agents::Agents;
use belay_ids::SessionId;
use belay_protocol::checks::{self, *};
use belay_protocol::{ErrorCode, Event};
use belay_store::checks::CheckRow;
use belay_store::{SessionRow, Store};
use belay_terminal::Ancestry;
use belay_workspace::ScanMode;
use derive_new::new;
use job::Job;
use parking_lot::Mutex;
use timeline::Timeline;

use crate::events::Events;
use crate::failure::{Result, failure};
use crate::secrets::Secrets;
use crate::sessions::projects::Projects;
use crate::sessions::sandbox::Sandboxes;
use crate::sessions::{Sessions, projects};

#[derive(new)]
pub struct Checks {
    store: &'static Store,
    events: &'static Events,
    agents: &'static Agents,
    sessions: &'static Sessions,
    projects: &'static Projects,
    sandboxes: &'static Sandboxes,
    secrets: &'static Secrets,
    #[new(default)]
    running: Mutex<HashMap<SessionId, Arc<Job>>>,
    /// Of the sessions that have run a check. Each has its own lock, so that loading one holds up no other.
    #[new(default)]
    timelines: Mutex<HashMap<SessionId, Arc<Mutex<Option<Timeline>>>>>,
}

impl Checks {
    pub fn stop_where(&self, is_meant: impl Fn(SessionId) -> bool) {
        let jobs: Vec<_> = self.running.lock().extract_if(|id, _| is_meant(*id)).collect();
        for (session, job) in jobs {
            job.stop();
            self.announce(session);
        }
    }

    /// For a session that is being put away.
    pub fn forget(&self, session: SessionId) {
        self.stop_where(|id| id == session);
        self.timelines.lock().remove(&session);
    }

    /// Whether a check started this process. Its tests may be an agent's work.
    pub fn has_started(&self, process: &Ancestry) -> bool {
        let jobs: Vec<_> = self.running.lock().values().cloned().collect();
        jobs.iter().any(|job| job.has_started(process))
    }

    /// The run that says most about the files as they are: one under way, the newest current one, or the newest.
    pub fn most_relevant(&self, session: &SessionRow) -> Result<Option<CheckRun>> {
        let runs = self.check_runs(session)?;
        let is_telling = |run: &&CheckRun| run.current || run.outcome == CheckOutcome::Running;
        Ok(runs.iter().rfind(is_telling).or(runs.last()).cloned())
    }

    fn running_check(&self, session: SessionId) -> Option<Arc<Job>> {
        self.running.lock().get(&session).cloned()
    }

    fn announce(&self, session: SessionId) {
        self.events.send(Event::Checks { session });
        self.events.send(Event::Sessions);
    }

    fn with_timeline<T>(
        &self,
        session: &SessionRow,
        ask: impl FnOnce(&mut Timeline) -> Result<T>,
    ) -> Result<T> {
        let slot = self.timelines.lock().entry(session.id).or_default().clone();
        let mut slot = slot.lock();
        let timeline = match &mut *slot {
            Some(timeline) => timeline,
            empty => empty.insert(Timeline::load(self.store, session)?),
        };
        timeline.catch_up(self.store)?;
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
        let workspace = self.sessions.workspace(session)?;
        // A workspace that has only just been loaded knows nothing yet of what happened while it was not watched.
        if !self.timelines.lock().contains_key(&session.id) {
            let _ = workspace.refresh(ScanMode::Incremental);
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

    pub fn get(&self, GetChecks { session, scan }: GetChecks) -> Result<checks::Checks> {
        let session = self.sessions.get(session)?;
        // Nothing watches a completed session's folder, so it is held until the runs have been judged.
        let must_look = (scan || !session.is_open()) && !self.store.checks(session.id)?.is_empty();
        let workspace = must_look.then(|| self.sessions.workspace(&session)).transpose()?;
        let is_seen = workspace.as_ref().is_none_or(|it| it.refresh(ScanMode::Full).is_ok());
        let mut runs = self.check_runs(&session)?;
        runs.iter_mut().for_each(|run| run.current &= is_seen);
        let project = self.projects.get(&session.folder)?;
        let proposals = projects::proposals(project.folder());
        Ok(checks::Checks { project, command: session.check_command, proposals, runs })
    }

    pub fn read(&self, ReadCheck { session, run }: ReadCheck) -> Result<Option<Vec<StyledText>>> {
        let session = self.sessions.get(session)?.id;
        let output = match self.running_check(session).filter(|job| job.id == run) {
            Some(job) => Some(job.output()),
            None => self.store.check_output(session, run)?,
        };
        Ok(output.as_deref().map(output::styled))
    }

    pub fn failure_report(
        &self,
        FormatCheckReport { session, run: id }: FormatCheckReport,
    ) -> Result<String> {
        let session = self.sessions.get(session)?;
        let redactor = self.secrets.redactor(session.id)?;
        let run = self.check_runs(&session)?.into_iter().find(|run| run.id == id);
        // Redacted before it is cut, which could leave half of a secret unrecognised.
        let report = run.zip(self.store.check_output(session.id, id)?).and_then(|(run, output)| {
            let run = CheckRun { command: redactor.redact(&run.command).into(), ..run };
            report::format(&run, &redactor.redact(&output::plain(&output)))
        });
        report.ok_or_else(|| {
            let hint = "Run the check again.";
            failure(ErrorCode::NotFound, "That failure's output is no longer kept.", hint)
        })
    }

    pub fn stop(&self, StopCheck { session }: StopCheck) -> Result<()> {
        let session = self.sessions.get(session)?.id;
        self.stop_where(|id| id == session);
        Ok(())
    }

    pub fn save(&self, SaveCheck { session, command, after_turn }: SaveCheck) -> Result<()> {
        let session = self.sessions.get(session)?;
        self.projects.save_check(&session.folder, valid_command(&command)?, after_turn)?;
        self.store.set_check_command(session.id, None)?;
        self.announce(session.id);
        Ok(())
    }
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
    Err(failure(ErrorCode::Invalid, format!("The check's command {problem}."), hint))
}

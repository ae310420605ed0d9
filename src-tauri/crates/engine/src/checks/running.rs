//! Starts a check, on request or after a turn, and stores its result with the files that it ran on.

use std::sync::Arc;

use belay_ids::{CheckId, StepId};
use belay_protocol::checks::RunCheck;
use belay_protocol::git::Environment;
use belay_protocol::projects::Project;
use belay_protocol::{ErrorCode, Event};
use belay_store::checks::CheckEnd;
use belay_store::{SessionRow, now};
use belay_workspace::{ScanMode, Turn, Workspace};

use super::job::{Job, Request};
use super::timeline::{NOTHING, Timeline};
use super::writes::{self, Writes};
use super::{Checks, valid_command};
use crate::events::TurnEvent;
use crate::failure::{Failure, Result, failure, wire};
use crate::sessions::projects;

/// How many of the files that changed under a run are named.
const NAMED_CHANGES: usize = 20;

impl Checks {
    /// With its own PATH an agent could make any check pass, so `env` must be the user's.
    pub fn run(&'static self, RunCheck { session, command, env }: RunCheck) -> Result<CheckId> {
        let mut session = self.sessions.get(session)?;
        if !session.is_open() {
            let hint = "Reopen it first.";
            return Err(failure(ErrorCode::Invalid, "This session is completed.", hint));
        }
        if let Some(command) = &command {
            session.check_command = Some(valid_command(command)?.into());
            self.store.set_check_command(session.id, session.check_command.as_deref())?;
        }
        self.start(&session, &self.projects.get(&session.folder)?, env, false)
    }

    /// Starts the check when a turn ends, and stops it when the next begins, since the files then change under it.
    pub fn follow_turns(&'static self) {
        let events = self.events.subscribe_turns();
        std::thread::spawn(move || {
            for event in events {
                match event {
                    TurnEvent::Opened(Turn { session, .. }) => {
                        if self.running_check(session).is_some_and(|job| job.is_automatic) {
                            self.stop_where(|id| id == session);
                        }
                    }
                    TurnEvent::Ended(turn) => {
                        if let Err(Failure(error)) = self.start_if_due(turn) {
                            tracing::warn!("no check after turn {}: {error}", turn.number);
                        }
                    }
                }
            }
        });
    }

    /// It is due after the session's latest turn, if that edited a file and the project asks for it.
    fn start_if_due(&'static self, turn: Turn) -> Result<()> {
        let session = self.sessions.get(turn.session)?;
        let project = self.projects.get(&session.folder)?;
        let has_check = project.commands.check.is_some() || session.check_command.is_some();
        if !(has_check && project.runnable().is_some_and(|it| it.check_after_turn)) {
            return Ok(());
        }
        let [latest] = &self.store.turns_from(session.id, turn.number)?[..] else { return Ok(()) };
        if self.store.has_turn_edited(session.workspace, session.id, latest)? {
            self.start(&session, &project, None, true)?;
        }
        Ok(())
    }

    fn start(
        &'static self,
        session: &SessionRow,
        project: &Project,
        env: Environment,
        is_automatic: bool,
    ) -> Result<CheckId> {
        let (command, folder) = match &session.check_command {
            Some(own) => (own.as_str(), session.folder.as_path()),
            None => (project_check(project)?, project.folder()),
        };
        let id = session.id;
        self.stop_where(|other| other == id);
        let workspace = self.sessions.workspace(session)?;
        // A turn's end has just looked everywhere.
        workspace.snapshot(if is_automatic { ScanMode::Incremental } else { ScanMode::Full })?;
        let events = self.events.subscribe();
        let (step, turn) = self.with_timeline(session, |timeline| {
            Ok((timeline.latest, self.turn_that_left(session, timeline, timeline.latest)?))
        })?;
        let run = self.store.begin_check(id, (step, turn), command)?;
        let request = Request { command, folder, env, is_automatic };
        let job = Arc::new(Job::start(self, session, (run, step), request));
        let displaced = self.running.lock().insert(id, job.clone());
        displaced.inspect(|job| job.stop());
        // A turn ends when its session is put away, so that may have happened by now.
        if self.events.is_stopping() || !self.sessions.get(id).is_ok_and(|it| it.is_open()) {
            self.stop_where(|other| other == id);
        }
        self.announce(id);
        let watch = Arc::new(Watch { checks: self, session: session.clone(), workspace, job });
        let follower = watch.clone();
        std::thread::spawn(move || follower.note_rewrites(events));
        std::thread::spawn(move || watch.conclude());
        Ok(run)
    }

    /// The newest turn after which the files were exactly as after this step.
    fn turn_that_left(
        &self,
        session: &SessionRow,
        timeline: &Timeline,
        step: StepId,
    ) -> Result<Option<u32>> {
        let digest = timeline.digest_after(step);
        let is_same = |end: StepId| end <= step && timeline.digest_after(end) == digest;
        let turns = self.store.turns(session.id)?;
        Ok(turns.iter().rfind(|turn| turn.ended_after.is_some_and(is_same)).map(|turn| turn.number))
    }
}

fn project_check(project: &Project) -> Result<&str> {
    match (&project.problem, &project.commands.check) {
        (Some(problem), _) => Err(failure(ErrorCode::Invalid, problem, "Correct the file.")),
        (None, None) => {
            let proposal = projects::proposals(project.folder()).into_iter().next();
            let line = proposal.as_deref().unwrap_or("make test");
            let hint = format!(
                "Give one, as in `belay check -- {line}`, or put `check = \"{line}\"` in {}.",
                project.file
            );
            Err(failure(ErrorCode::NotFound, "This project names no check.", hint))
        }
        (None, Some(_)) if !project.approved => Err(failure(
            ErrorCode::Forbidden,
            "The project's commands have not been approved.",
            "Read and approve them in the window, or run `belay check` at a terminal.",
        )),
        (None, Some(command)) => Ok(command),
    }
}

/// One run, followed to its end.
struct Watch {
    checks: &'static Checks,
    session: SessionRow,
    workspace: Arc<Workspace>,
    job: Arc<Job>,
}

impl Watch {
    fn is_wanted(&self) -> bool {
        self.checks.running_check(self.session.id).is_some_and(|it| it.id == self.job.id)
    }

    /// No snapshot would show a file that changes and changes back.
    fn note_rewrites(&self, mut events: impl Iterator<Item = Option<Event>>) {
        let id = self.session.id;
        while self.is_wanted() {
            match events.next() {
                Some(Some(Event::Files { sessions, .. })) if sessions.contains(&id) => {}
                Some(Some(_)) => continue,
                // Some were missed.
                Some(None) => {}
                None => break,
            }
            let _ = self.checks.with_timeline(&self.session, |timeline| {
                let view = self.workspace.view();
                let moves = timeline.live_changes(&view).filter(|(_, [was, _])| *was != NOTHING);
                self.job.rewritten.lock().extend(moves.map(|(path, _)| path.clone()));
                Ok(())
            });
        }
    }

    fn conclude(&self) {
        let Self { checks, session, job, .. } = self;
        let news = Event::Checks { session: session.id };
        let outcome = job.wait(|| checks.events.send(news.clone()));
        let ended_at = now();
        if !self.is_wanted() {
            return;
        }
        // With no look at the files, nothing shows that they held still.
        let writes = self.writes().unwrap_or(Writes { is_mixed: true, ..Writes::default() });
        let step = (!writes.is_mixed).then_some(job.start);
        let turn = step.and_then(|step| {
            checks.with_timeline(session, |it| checks.turn_that_left(session, it, step)).ok()?
        });
        let changed = wire(writes.changed.iter().take(NAMED_CHANGES));
        let end = CheckEnd {
            step,
            turn,
            outcome: &serde_json::to_string(&outcome).unwrap_or_default(),
            changed: &serde_json::to_string(&changed).unwrap_or_default(),
            by_products: &writes.by_products,
            ended_at,
            output: &job.output(),
        };
        let mut running = checks.running.lock();
        if running.get(&session.id).is_some_and(|it| it.id == job.id) {
            if let Err(error) = checks.store.end_check(session.id, job.id, &end) {
                tracing::warn!("cannot store a check's result: {error}");
            }
            running.remove(&session.id);
            checks.announce(session.id);
        }
    }

    fn writes(&self) -> Result<Writes> {
        let Self { checks, session, workspace, job } = self;
        let rewritten = job.rewritten.lock().clone();
        workspace.snapshot(ScanMode::Full)?;
        let writes = checks.with_timeline(session, |timeline| {
            writes::classify(checks.store, workspace, timeline, job.start, rewritten)
        })?;
        let slots: Vec<_> = checks.timelines.lock().values().cloned().collect();
        for slot in slots.iter().filter(|_| !writes.by_products.is_empty()) {
            if let Some(timeline) =
                slot.lock().as_mut().filter(|it| it.workspace == session.workspace)
            {
                timeline.add_by_products(&writes.by_products);
            }
        }
        Ok(writes)
    }
}

//! Starts a check, on request or after a turn, and stores its result with the files that it ran on.

use std::sync::Arc;

use belay_protocol::checks::{CheckId, RunCheck};
use belay_protocol::git::Environment;
use belay_protocol::projects::Project;
use belay_protocol::{ErrorCode, Event};
use belay_store::checks::CheckEnd;
use belay_store::{SessionRow, StepId, now};
use belay_workspace::{Look, Turn, Workspace};
use tokio::sync::broadcast::Receiver;
use tokio::sync::broadcast::error::RecvError;

use super::job::{Job, Request};
use super::timeline::{NOTHING, Timeline};
use super::valid_command;
use super::writes::{self, Writes};
use crate::Engine;
use crate::fault::{Fault, Result, fault, wire};
use crate::peer::Peer;

/// How many of the files that changed under a run are named.
const NAMED_CHANGES: usize = 20;

pub fn run(peer: &Peer, RunCheck { session, command, env }: RunCheck) -> Result<CheckId> {
    let mut session = peer.session(&session)?;
    if !session.is_open() {
        return Err(fault(ErrorCode::Invalid, "This session is completed.", "Reopen it first."));
    }
    if let Some(command) = &command {
        peer.refuse_agents()?;
        session.check_command = Some(valid_command(command)?.into());
        peer.store.set_check_command(session.id, session.check_command.as_deref())?;
    }
    // With its own PATH, an agent could make any check pass.
    let env = env.filter(|_| peer.refuse_agents().is_ok());
    start(&peer.engine, &session, &peer.project(&session.folder)?, env, false)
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
    let has_check = project.commands.check.is_some() || session.check_command.is_some();
    if !(has_check && project.runnable().is_some_and(|it| it.check_after_turn)) {
        return Ok(());
    }
    let [latest] = &engine.store.turns_from(session.id, turn.number)?[..] else { return Ok(()) };
    let steps = engine.store.steps(session.workspace, latest.began_after)?;
    if steps.iter().any(|step| step.has_edits && step.origins.contains(&turn.into())) {
        start(engine, &session, &project, None, true)?;
    }
    Ok(())
}

fn project_check(project: &Project) -> Result<&str> {
    match (&project.problem, &project.commands.check) {
        (Some(problem), _) => Err(fault(ErrorCode::Invalid, problem, "Correct the file.")),
        (None, None) => {
            let proposal = crate::projects::proposals(project.folder()).into_iter().next();
            let line = proposal.as_deref().unwrap_or("make test");
            let hint = format!(
                "Give one, as in `belay check -- {line}`, or put `check = \"{line}\"` in {}.",
                project.file
            );
            Err(fault(ErrorCode::NotFound, "This project names no check.", hint))
        }
        (None, Some(_)) if !project.approved => Err(fault(
            ErrorCode::Forbidden,
            "The project's commands have not been approved.",
            "Read and approve them in the window, or run `belay check` at a terminal.",
        )),
        (None, Some(command)) => Ok(command),
    }
}

fn start(
    engine: &Arc<Engine>,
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
    engine.stop_checks(|other| other == id);
    let workspace = engine.workspace(session)?;
    // A turn's end has just looked everywhere.
    workspace.snapshot(if is_automatic { Look::Watched } else { Look::Everywhere })?;
    let events = engine.events.own.subscribe();
    let (step, turn) = engine.with_timeline(session, |timeline| {
        Ok((timeline.latest(), turn_that_left(engine, session, timeline, timeline.latest())?))
    })?;
    let run = engine.store.begin_check(id, (step, turn), command)?;
    let request = Request { command, folder, env, is_automatic };
    let job = Arc::new(Job::start(engine, session, (run, step), request));
    let displaced = engine.checks.running.lock().insert(id, job.clone());
    displaced.inspect(|job| job.stop());
    // A turn ends when its session is put away, so that may have happened by now.
    if *engine.stopping.borrow() || !engine.session(&id.to_string()).is_ok_and(|it| it.is_open()) {
        engine.stop_checks(|other| other == id);
    }
    engine.announce_checks(id);
    let watch =
        Arc::new(Watch { engine: engine.clone(), session: session.clone(), workspace, job });
    let follower = watch.clone();
    std::thread::spawn(move || follower.note_rewrites(events));
    std::thread::spawn(move || watch.conclude());
    Ok(run)
}

/// The newest turn after which the files were exactly as after this step.
fn turn_that_left(
    engine: &Engine,
    session: &SessionRow,
    timeline: &Timeline,
    step: StepId,
) -> Result<Option<u32>> {
    let digest = timeline.digest_after(step);
    let is_same = |end: StepId| end <= step && timeline.digest_after(end) == digest;
    let turns = engine.store.turns(session.id)?;
    Ok(turns.iter().rfind(|turn| turn.ended_after.is_some_and(is_same)).map(|turn| turn.number))
}

/// One run, followed to its end.
struct Watch {
    engine: Arc<Engine>,
    session: SessionRow,
    workspace: Arc<Workspace>,
    job: Arc<Job>,
}

impl Watch {
    fn is_wanted(&self) -> bool {
        self.engine.running_check(self.session.id).is_some_and(|it| it.id == self.job.id)
    }

    /// No snapshot would show a file that changes and changes back.
    fn note_rewrites(&self, mut events: Receiver<Event>) {
        let id = self.session.id.to_string();
        while self.is_wanted() {
            match events.blocking_recv() {
                Ok(Event::Files { sessions, .. }) if sessions.contains(&id) => {}
                Err(RecvError::Lagged(_)) => {}
                Err(RecvError::Closed) => break,
                Ok(_) => continue,
            }
            let _ = self.engine.with_timeline(&self.session, |timeline| {
                let view = self.workspace.view();
                let moves = timeline.live_moves(&view).filter(|(_, [was, _])| *was != NOTHING);
                self.job.rewritten.lock().extend(moves.map(|(path, _)| path.clone()));
                Ok(())
            });
        }
    }

    fn conclude(&self) {
        let Self { engine, session, job, .. } = self;
        let news = Event::Checks { session: session.id.to_string() };
        let outcome = job.wait(|| engine.events.send(news.clone()));
        let ended_at = now();
        if !self.is_wanted() {
            return;
        }
        // With no look at the files, nothing shows that they held still.
        let writes = self.writes().unwrap_or(Writes { is_mixed: true, ..Writes::default() });
        let step = (!writes.is_mixed).then_some(job.start);
        let turn = step.and_then(|step| {
            engine.with_timeline(session, |it| turn_that_left(engine, session, it, step)).ok()?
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
        let mut running = engine.checks.running.lock();
        if running.get(&session.id).is_some_and(|it| it.id == job.id) {
            if let Err(error) = engine.store.end_check(session.id, job.id, &end) {
                tracing::warn!("cannot store a check's result: {error}");
            }
            running.remove(&session.id);
            engine.announce_checks(session.id);
        }
    }

    fn writes(&self) -> Result<Writes> {
        let Self { engine, session, workspace, job } = self;
        let rewritten = job.rewritten.lock().clone();
        workspace.snapshot(Look::Everywhere)?;
        let writes = engine.with_timeline(session, |timeline| {
            writes::sort(&engine.store, workspace, timeline, job.start, rewritten)
        })?;
        let slots: Vec<_> = engine.checks.timelines.lock().values().cloned().collect();
        for slot in slots.iter().filter(|_| !writes.by_products.is_empty()) {
            if let Some(timeline) =
                slot.lock().as_mut().filter(|it| it.workspace() == session.workspace)
            {
                timeline.add_by_products(&writes.by_products);
            }
        }
        Ok(writes)
    }
}

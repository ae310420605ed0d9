//! Commands that a client runs itself, each as one turn unless its hooks divide it.

use std::collections::hash_map::Entry;
use std::ffi::OsString;
use std::sync::Arc;
use std::sync::atomic::AtomicBool;
use std::sync::atomic::Ordering::SeqCst;

use belay_activity::{Input, Program};
use belay_agents::LaunchPlan;
use belay_ids::SessionId;
use belay_protocol::sessions::{BeginRun, BegunRun, EndRun};
use belay_protocol::terminals::Activity;
use belay_protocol::{ErrorCode, Event, OsText};
use belay_store::SessionRow;

use super::Terminals;
use super::monitor::{EventLoop, Monitor, warn};
use crate::environment::from_wire;
use crate::failure::{Result, failure};

const RUN_ENDED: &str = "The task ended: its command exited.";

pub struct Run {
    pub monitor: Arc<Monitor>,
    /// Its words, as a turn's prompt.
    command: String,
    /// False while its opening or closing snapshot is being taken.
    is_under_way: bool,
    client_has_left: Arc<AtomicBool>,
    /// The process that runs it.
    pub client: Option<u32>,
}

impl Terminals {
    /// `client` is the process that runs it. The turn ends with [`Self::end_run`], or once `has_left` is set.
    pub fn begin_run(
        &'static self,
        client: Option<u32>,
        has_left: &Arc<AtomicBool>,
        BeginRun { session, command, env }: BeginRun,
    ) -> Result<BegunRun> {
        let session = self.sessions.get(session)?;
        let workspace = self.sessions.activate(&session)?;
        let prompt = command.iter().map(OsText::to_string).collect::<Vec<_>>().join(" ");
        let argv = command.into_iter().map(OsString::from).collect();
        let env = env.map(from_wire);
        let mut plan = match &env {
            Some(env) => self.agents.plan_run(argv, env),
            None => LaunchPlan { argv, ..LaunchPlan::default() },
        };
        let mut event_loop = EventLoop::new(self, session.id, workspace, &plan, Program::Run, None);
        event_loop.processes.owner.root = client;
        let monitor = event_loop.monitor.clone();
        match self.runs.lock().entry(session.id) {
            Entry::Vacant(free) => free.insert(Run {
                monitor: monitor.clone(),
                command: prompt.clone(),
                is_under_way: false,
                client_has_left: has_left.clone(),
                client,
            }),
            Entry::Occupied(_) => {
                let message = "Another command is running in this session.";
                let hint = "Wait for it, or make a second session with `belay new`.";
                return Err(failure(ErrorCode::Busy, message, hint));
            }
        };
        let begun = event_loop.try_feed(Input::BeginRun(prompt));
        begun.inspect_err(|_| drop(self.runs.lock().remove(&session.id)))?;
        event_loop.start();
        self.runs.lock().entry(session.id).and_modify(|run| run.is_under_way = true);
        self.end_abandoned_runs();
        self.hook_variables(&monitor).into_iter().for_each(|(name, value)| plan.set(name, value));
        self.secrets.learn_variables(session.id, &plan.env);
        plan.env.retain(|variable| !env.as_ref().is_some_and(|own| own.contains(variable)));
        let named =
            |(name, value): (OsString, OsString)| (name.to_string_lossy().into(), value.into());
        Ok(BegunRun {
            command: plan.argv.into_iter().map(OsText::from).collect(),
            variables: plan.env.into_iter().map(named).collect(),
            notice: monitor.profile.as_deref().and_then(|agent| monitor.notice(agent)),
        })
    }

    pub fn end_run(&self, EndRun { session, failed }: EndRun) -> Result<()> {
        let id = self.sessions.get(session)?.id;
        let claim = |run: &mut Run| {
            std::mem::take(&mut run.is_under_way)
                .then(|| (run.monitor.clone(), run.command.clone()))
        };
        let Some((monitor, command)) = self.runs.lock().get_mut(&id).and_then(claim) else {
            return Ok(());
        };
        let ended = finish(&monitor, command);
        self.secrets.store_mentioned(id);
        self.capabilities.unload(id, None, RUN_ENDED);
        self.runs.lock().remove(&id);
        if failed {
            self.sessions.mark_failed(id)?;
        }
        self.events.send(Event::Sessions);
        Ok(ended?)
    }

    /// Ends the turns of clients that went away. If it is the engine that is going, they stay open for its next start.
    pub fn end_abandoned_runs(&self) {
        if self.events.is_stopping() {
            return;
        }
        let is_abandoned =
            |_: &_, run: &mut Run| run.is_under_way && run.client_has_left.load(SeqCst);
        let abandoned: Vec<_> = self.runs.lock().extract_if(is_abandoned).collect();
        for (session, run) in abandoned {
            self.capabilities.unload(session, None, RUN_ENDED);
            warn(finish(&run.monitor, run.command));
        }
    }

    /// Belay cannot end a command that a client runs itself.
    pub fn refuse_runs(&self, session: &SessionRow) -> Result<()> {
        if self.runs.lock().contains_key(&session.id) {
            let message = "A command that `belay run` started is still running in this session.";
            return Err(failure(ErrorCode::Busy, message, "End it in its own terminal first."));
        }
        Ok(())
    }

    pub fn run_activity(&self, session: SessionId) -> Option<Activity> {
        Some(self.runs.lock().get(&session)?.monitor.status().activity)
    }
}

fn finish(monitor: &Monitor, command: String) -> belay_workspace::Result<()> {
    let finished = monitor.call(|event_loop| {
        let has_changes = event_loop.has_unexplained_changes();
        event_loop.finish(Input::EndRun { command, has_changes })
    });
    finished.unwrap_or(Ok(()))
}

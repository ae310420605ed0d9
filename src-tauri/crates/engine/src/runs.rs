//! Commands that a client runs itself, each as one turn unless its hooks divide it.

use std::collections::hash_map::Entry;
use std::ffi::OsString;
use std::sync::Arc;
use std::sync::atomic::AtomicBool;
use std::sync::atomic::Ordering::SeqCst;

use belay_agents::LaunchPlan;
use belay_protocol::sessions::{BeginRun, BegunRun, EndRun};
use belay_protocol::{ErrorCode, Event, OsText};

use crate::Engine;
use crate::fault::{Result, fault};
use crate::follower::{Follower, warn};
use crate::peer::Peer;

const RUN_ENDED: &str = "The task ended: its command exited.";

pub struct Run {
    pub follower: Arc<Follower>,
    /// Its words, as a turn's prompt.
    command: String,
    /// False while its opening or closing snapshot is being taken.
    is_under_way: bool,
    client_has_left: Arc<AtomicBool>,
    /// The process that runs it.
    pub client: Option<u32>,
}

pub fn begin(peer: &Peer, BeginRun { session, command, env }: BeginRun) -> Result<BegunRun> {
    let session = peer.session(&session)?;
    let workspace = peer.activate(&session)?;
    let prompt = command.iter().map(OsText::to_string).collect::<Vec<_>>().join(" ");
    let argv = command.into_iter().map(OsString::from).collect();
    let env: Option<Vec<_>> =
        env.map(|env| env.into_iter().map(|(name, value)| (name.into(), value.into())).collect());
    let mut plan = match &env {
        Some(env) => peer.agents.plan_run(argv, env),
        None => LaunchPlan { argv, ..LaunchPlan::default() },
    };
    let follower = Arc::new(Follower::new(peer, session.id, workspace, &plan, false));
    peer.pid.inspect(|&pid| _ = follower.root.set(pid));
    match peer.runs.lock().entry(session.id) {
        Entry::Vacant(free) => free.insert(Run {
            follower: follower.clone(),
            command: prompt.clone(),
            is_under_way: false,
            client_has_left: peer.has_left.clone(),
            client: peer.pid,
        }),
        Entry::Occupied(_) => {
            return Err(fault(
                ErrorCode::Busy,
                "Another command is running in this session.",
                "Wait for it, or make a second session with `belay new`.",
            ));
        }
    };
    follower.launch_run(&prompt).inspect_err(|_| drop(peer.runs.lock().remove(&session.id)))?;
    peer.runs.lock().entry(session.id).and_modify(|run| run.is_under_way = true);
    end_abandoned(peer);
    peer.hook_variables(&follower).into_iter().for_each(|(name, value)| plan.set(name, value));
    peer.learn_secret_variables(session.id, &plan.env);
    plan.env.retain(|variable| !env.as_ref().is_some_and(|own| own.contains(variable)));
    let named = |(name, value): (OsString, OsString)| (name.to_string_lossy().into(), value.into());
    Ok(BegunRun {
        command: plan.argv.into_iter().map(OsText::from).collect(),
        variables: plan.env.into_iter().map(named).collect(),
        notice: follower.profile.as_deref().and_then(|agent| follower.notice(agent)),
    })
}

pub fn end(peer: &Peer, EndRun { session, failed }: EndRun) -> Result<()> {
    let id = peer.session(&session)?.id;
    let claim = |run: &mut Run| {
        std::mem::take(&mut run.is_under_way).then(|| (run.follower.clone(), run.command.clone()))
    };
    let Some((follower, command)) = peer.runs.lock().get_mut(&id).and_then(claim) else {
        return Ok(());
    };
    let ended = follower.end_run(&command);
    peer.keep_said_secrets(id);
    peer.unload_capabilities(id, None, RUN_ENDED);
    peer.runs.lock().remove(&id);
    if failed {
        peer.mark_failed(id)?;
    }
    peer.events.send(Event::Sessions);
    Ok(ended?)
}

/// Ends the turns of clients that went away. If it is the engine that is going, they stay open for its next start.
pub fn end_abandoned(engine: &Engine) {
    if *engine.stopping.borrow() {
        return;
    }
    let is_abandoned = |_: &_, run: &mut Run| run.is_under_way && run.client_has_left.load(SeqCst);
    let abandoned: Vec<_> = engine.runs.lock().extract_if(is_abandoned).collect();
    for (session, run) in abandoned {
        engine.unload_capabilities(session, None, RUN_ENDED);
        warn(run.follower.end_run(&run.command));
    }
}

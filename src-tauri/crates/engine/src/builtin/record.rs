//! Runs and their rounds. The agent redacts what it sends, since only it knows the secrets in its environment.

use std::collections::BTreeSet;

use belay_protocol::builtin::*;
use belay_protocol::history::Scope;
use belay_protocol::sessions::SessionId;
use belay_protocol::{ErrorCode, Event, OsText};
use belay_store::builtin::{NewMessages, RunRow};
use belay_store::record::{NewMessage, Role};
use belay_workspace::{Look, Turn};
use serde_json::json;

use crate::fault::{Fault, Result, fault, wire};
use crate::hooks::Bearer;
use crate::peer::Peer;
use crate::projects;
use crate::record::Said;
use crate::review::inside;

/// The tool's name under which the transcript shows what a call gave.
const RESULT: &str = "result";

fn bearer(peer: &Peer, token: &str) -> Result<Bearer> {
    let is_agent = |bearer: &Bearer| bearer.tab.as_ref().is_none_or(|tab| tab.sees_agent());
    peer.bearer(token.as_bytes()).filter(is_agent).ok_or_else(lost)
}

fn run(peer: &Peer, bearer: &Bearer, id: i64) -> Result<RunRow> {
    peer.store
        .builtin_run(id)?
        .filter(|run| run.session == bearer.follower.session)
        .ok_or_else(lost)
}

fn lost() -> Fault {
    fault(ErrorCode::NotFound, "The session no longer has this run.", "Start the agent again.")
}

pub fn find_session(peer: &Peer, call: FindBuiltinSession) -> Result<Option<SessionId>> {
    Ok(bearer(peer, &call.token).ok().map(|bearer| bearer.follower.session.to_string()))
}

pub fn history(peer: &Peer, call: GetBuiltinHistory) -> Result<Vec<String>> {
    Ok(peer.store.builtin_messages(peer.session(&call.session)?.id, &call.conversation)?)
}

pub fn begin_run(peer: &Peer, call: BeginBuiltinRun) -> Result<BegunBuiltinRun> {
    let Bearer { follower, tab } = bearer(peer, &call.token)?;
    let turn = follower.working_turn().ok_or_else(|| {
        let message = "No snapshot could be taken, so the agent's changes could not be taken back.";
        fault(ErrorCode::Failed, message, "`belay doctor` may say why.")
    })?;
    let loaded = peer.capabilities_for(turn.session, tab.map(|tab| tab.id), &call.task)?;
    let secrets = peer.secrets_of(&peer.session(&turn.session.to_string())?)?;
    let run = peer.store.begin_builtin_run(turn.session, turn.number, &call.model)?;
    peer.events.send(Event::BuiltinRuns { session: turn.session.to_string() });
    Ok(BegunBuiltinRun {
        run,
        secrets: secrets.into_iter().collect(),
        capabilities: loaded.into_iter().map(|it| (it.name, it.text)).collect(),
    })
}

pub fn note(peer: &Peer, NoteBuiltin { token, note }: NoteBuiltin) -> Result<()> {
    let follower = bearer(peer, &token)?.follower;
    let said = match note {
        BuiltinNote::Reply(text) => Said::Reply(text),
        BuiltinNote::Result(detail) => Said::Tool { name: RESULT.into(), detail },
        BuiltinNote::Answer(text) => Said::Notice(format!("You said: {text}")),
    };
    // A hook's message is stored after the agent is let go, and must come first.
    let _in_order = follower.hearing.lock();
    peer.record(follower.session, follower.latest_turn().map(|turn| turn.number), said);
    Ok(())
}

pub fn keep_file(peer: &Peer, KeepBuiltinFile { token, file }: KeepBuiltinFile) -> Result<()> {
    let follower = bearer(peer, &token)?.follower;
    let (workspace, file) = (&follower.workspace, file.as_path());
    let refuse = |why| Err(fault(ErrorCode::Failed, why, "Ask the person to edit it."));
    let path = inside(&file.strip_prefix(workspace.root()).unwrap_or(file).into())?;
    if file.file_name().is_some_and(|name| name.eq_ignore_ascii_case(projects::FILE_NAME)) {
        return refuse("It holds the project's settings for Belay.");
    }
    workspace.begin_edit(follower.working_turn().ok_or_else(lost)?, [path.clone()].into())?;
    let is_exposed = || file.is_file() && !workspace.holds(&path);
    if is_exposed() {
        workspace.protect(&path)?;
    }
    if is_exposed() {
        return refuse("Its present bytes could not be stored.");
    }
    Ok(())
}

pub fn end_round(peer: &Peer, call: EndBuiltinRound) -> Result<Vec<OsText>> {
    let bearer = bearer(peer, &call.token)?;
    let (run, workspace) = (run(peer, &bearer, call.run)?, &bearer.follower.workspace);
    workspace.snapshot(Look::Watched)?;
    let turn = Turn { session: run.session, number: run.turn };
    let mut steps = peer.store.steps(workspace.id(), run.last_step)?;
    let last_step = steps.last().map_or(run.last_step, |step| step.id);
    steps.retain(|step| step.has_edits && step.origins.contains(&turn.into()));
    let mut changed = BTreeSet::new();
    for step in &steps {
        let edits = peer.store.entry_changes(step.id)?.into_iter().filter(|it| it.is_edit());
        let is_file = |it: &belay_review::Transition| !belay_store::record::is_folder_alone(it);
        changed.extend(edits.filter(is_file).map(|it| it.path));
    }
    let ends = steps.first().zip(steps.last());
    let scope = ends.map(|(first, last)| Scope::Steps { first: first.id, last: last.id });
    let round = json!(RecordedRound { round: call.round, scope, changed: changed.len() as u32 });
    let (session, turn, tool) = (run.session, Some(run.turn), Some(RESULT));
    let result = call.last_result.as_deref();
    let result = result.map(|text| NewMessage { session, turn, role: Role::Tool, tool, text });
    let history = messages(&call.history);
    let _in_order = bearer.follower.hearing.lock();
    peer.store.add_builtin_round(&run, &round.to_string(), last_step, &history, result.as_ref())?;
    peer.events.send(Event::Transcript { session: session.to_string() });
    peer.events.send(Event::BuiltinRuns { session: run.session.to_string() });
    Ok(wire(&Vec::from_iter(changed)))
}

pub fn end_run(peer: &Peer, call: EndBuiltinRun) -> Result<()> {
    let run = run(peer, &bearer(peer, &call.token)?, call.run)?;
    let status = json!(call.status);
    let status = status.as_str().unwrap_or_default();
    peer.store.end_builtin_run(&run, status, &call.summary, &messages(&call.history))?;
    peer.events.send(Event::BuiltinRuns { session: run.session.to_string() });
    Ok(())
}

fn messages(update: &HistoryUpdate) -> NewMessages<'_> {
    NewMessages {
        conversation: &update.conversation,
        replace: update.replaces,
        json: &update.messages,
    }
}

pub fn turns(peer: &Peer, ListBuiltinTurns { session }: ListBuiltinTurns) -> Result<Vec<u32>> {
    let runs = peer.store.builtin_runs(peer.session(&session)?.id)?;
    Ok(BTreeSet::from_iter(runs.iter().map(|run| run.turn)).into_iter().collect())
}

pub fn runs(
    peer: &Peer,
    ListBuiltinRuns { session, turn }: ListBuiltinRuns,
) -> Result<Vec<BuiltinRun>> {
    let describe = |run: RunRow| {
        let rounds = peer.store.builtin_rounds(run.id)?;
        let rounds: Vec<RecordedRound> =
            rounds.iter().filter_map(|it| serde_json::from_str(it).ok()).collect();
        Ok(BuiltinRun {
            model: run.model,
            status: serde_json::from_value(json!(run.status)).unwrap_or_default(),
            summary: run.summary,
            figures: Figures::of(rounds.iter().map(|recorded| &recorded.round)),
            rounds,
        })
    };
    let runs = peer.store.builtin_runs(peer.session(&session)?.id)?;
    runs.into_iter().filter(|run| run.turn == turn).map(describe).collect()
}

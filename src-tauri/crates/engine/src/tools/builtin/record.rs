//! Runs and their rounds. The agent redacts what it sends, since only it knows the secrets in its environment.

use std::collections::BTreeSet;

use belay_ids::{BuiltinRunId, SessionId};
use belay_protocol::builtin::*;
use belay_protocol::history::TimelineRange;
use belay_protocol::{ErrorCode, Event, OsText};
use belay_store::builtin::{NewMessages, RunRow};
use belay_store::record::{NewMessage, Role};
use belay_workspace::{ScanMode, Turn};
use serde_json::json;

use super::BuiltinAgent;
use crate::failure::{Failure, Result, failure, wire};
use crate::messages::transcript::HookMessage;
use crate::paths::inside;
use crate::sessions::projects;
use crate::terminals::TokenHolder;

/// The tool's name under which the transcript shows what a call gave.
const RESULT: &str = "result";

impl BuiltinAgent {
    fn holder(&self, token: &str) -> Result<TokenHolder> {
        self.terminals.token_holder(token.as_bytes()).filter(TokenHolder::is_agent).ok_or_else(lost)
    }

    fn run(&self, holder: &TokenHolder, id: BuiltinRunId) -> Result<RunRow> {
        self.store
            .builtin_run(id)?
            .filter(|run| run.session == holder.monitor.session)
            .ok_or_else(lost)
    }

    pub fn find_session(&self, call: FindBuiltinSession) -> Result<Option<SessionId>> {
        Ok(self.holder(&call.token).ok().map(|holder| holder.monitor.session))
    }

    pub fn history(&self, call: GetBuiltinHistory) -> Result<Vec<String>> {
        Ok(self.store.builtin_messages(self.sessions.get(call.session)?.id, &call.conversation)?)
    }

    pub fn begin_run(&self, call: BeginBuiltinRun) -> Result<BegunBuiltinRun> {
        let TokenHolder { monitor, terminal } = self.holder(&call.token)?;
        let turn = monitor.open_turn().ok_or_else(|| {
            let message =
                "No snapshot could be taken, so the agent's changes could not be taken back.";
            failure(ErrorCode::Failed, message, "`belay doctor` may say why.")
        })?;
        let terminal = terminal.map(|terminal| terminal.id);
        let capabilities = self.capabilities.load_for_task(turn.session, terminal, &call.task)?;
        let secrets = self.secrets.of_session(&self.sessions.get(turn.session)?)?;
        let run = self.store.begin_builtin_run(turn.session, turn.number, &call.model)?;
        self.events.send(Event::BuiltinRuns { session: turn.session });
        Ok(BegunBuiltinRun { run, secrets: secrets.into_iter().collect(), capabilities })
    }

    pub fn note(&self, NoteBuiltin { token, note }: NoteBuiltin) -> Result<()> {
        let monitor = self.holder(&token)?.monitor;
        let said = match note {
            BuiltinNote::Reply(text) => HookMessage::Reply(text),
            BuiltinNote::Result(detail) => HookMessage::Tool { name: RESULT.into(), detail },
            BuiltinNote::Answer(text) => HookMessage::Notice(format!("You said: {text}")),
        };
        // A hook's message is stored after the agent is let go, and must come first.
        let turn = monitor.wait_for_hooks();
        self.transcripts.record(monitor.session, turn.map(|turn| turn.number), said);
        Ok(())
    }

    pub fn keep_file(&self, KeepBuiltinFile { token, file }: KeepBuiltinFile) -> Result<()> {
        let monitor = self.holder(&token)?.monitor;
        let (workspace, file) = (&monitor.workspace, file.as_path());
        let refuse = |why| Err(failure(ErrorCode::Failed, why, "Ask the person to edit it."));
        let path = inside(&file.strip_prefix(workspace.root()).unwrap_or(file).into())?;
        if file.file_name().is_some_and(|name| name.eq_ignore_ascii_case(projects::FILE_NAME)) {
            return refuse("It holds the project's settings for Belay.");
        }
        workspace.begin_edit(monitor.open_turn().ok_or_else(lost)?, [path.clone()].into())?;
        let is_exposed = || file.is_file() && !workspace.has_copy_of(&path);
        if is_exposed() {
            workspace.protect(&path)?;
        }
        if is_exposed() {
            return refuse("Its present bytes could not be stored.");
        }
        Ok(())
    }

    pub fn end_round(&self, call: EndBuiltinRound) -> Result<Vec<OsText>> {
        let holder = self.holder(&call.token)?;
        let (run, workspace) = (self.run(&holder, call.run)?, &holder.monitor.workspace);
        workspace.snapshot(ScanMode::Incremental)?;
        let turn = Turn { session: run.session, number: run.turn };
        let mut steps = self.store.steps(workspace.id(), run.last_step)?;
        let last_step = steps.last().map_or(run.last_step, |step| step.id);
        steps.retain(|step| step.is_edit_by(turn.into()));
        let mut changed = BTreeSet::new();
        for step in &steps {
            let edits = self.store.entry_changes(step.id)?.into_iter().filter(|it| it.is_edit());
            let is_file = |it: &belay_review::Transition| !belay_store::record::is_folder_alone(it);
            changed.extend(edits.filter(is_file).map(|it| it.path));
        }
        let ends = steps.first().zip(steps.last());
        let scope =
            ends.map(|(first, last)| TimelineRange::Steps { first: first.id, last: last.id });
        let round =
            json!(RecordedRound { round: call.round, scope, changed: changed.len() as u32 });
        let (session, turn, tool) = (run.session, Some(run.turn), Some(RESULT));
        let result = call.last_result.as_deref();
        let result = result.map(|text| NewMessage { session, turn, role: Role::Tool, tool, text });
        let history = messages(&call.history);
        holder.monitor.wait_for_hooks();
        self.store.add_builtin_round(
            &run,
            &round.to_string(),
            last_step,
            &history,
            result.as_ref(),
        )?;
        self.events.send(Event::Transcript { session });
        self.events.send(Event::BuiltinRuns { session: run.session });
        Ok(wire(&changed))
    }

    pub fn end_run(&self, call: EndBuiltinRun) -> Result<()> {
        let run = self.run(&self.holder(&call.token)?, call.run)?;
        let status = json!(call.status);
        let status = status.as_str().unwrap_or_default();
        self.store.end_builtin_run(&run, status, &call.summary, &messages(&call.history))?;
        self.events.send(Event::BuiltinRuns { session: run.session });
        Ok(())
    }

    pub fn turns(&self, ListBuiltinTurns { session }: ListBuiltinTurns) -> Result<Vec<u32>> {
        let runs = self.store.builtin_runs(self.sessions.get(session)?.id)?;
        Ok(BTreeSet::from_iter(runs.iter().map(|run| run.turn)).into_iter().collect())
    }

    pub fn runs(
        &self,
        ListBuiltinRuns { session, turn }: ListBuiltinRuns,
    ) -> Result<Vec<BuiltinRun>> {
        let describe = |run: RunRow| {
            let rounds = self.store.builtin_rounds(run.id)?;
            let rounds: Vec<RecordedRound> =
                rounds.iter().filter_map(|it| serde_json::from_str(it).ok()).collect();
            Ok(BuiltinRun {
                model: run.model,
                status: serde_json::from_value(json!(run.status)).unwrap_or_default(),
                summary: run.summary,
                figures: RunStatistics::of(rounds.iter().map(|recorded| &recorded.round)),
                rounds,
            })
        };
        let runs = self.store.builtin_runs(self.sessions.get(session)?.id)?;
        runs.into_iter().filter(|run| run.turn == turn).map(describe).collect()
    }
}

fn lost() -> Failure {
    failure(ErrorCode::NotFound, "The session no longer has this run.", "Start the agent again.")
}

fn messages(update: &HistoryUpdate) -> NewMessages<'_> {
    NewMessages {
        conversation: &update.conversation,
        replace: update.replaces,
        json: &update.messages,
    }
}

//! Tells the session what happens, redacted. Turns, status and tool calls go by the hooks, as any agent's do.

use std::path::Path;

use belay_guard::Redactor;
use belay_ids::{BuiltinRunId, SessionId};
use belay_protocol::builtin::*;
use belay_protocol::hooks::TOKEN_VARIABLE;
use belay_protocol::sessions::{BeginRun, EndRun};
use belay_protocol::{Client, Error, Home, OsText, Result};
use belay_runner::context::{History, Message};
use belay_runner::execution::clip;
use belay_runner::{Action, RunOutcome};
use serde_json::{Value, json};

use super::link::{Link, PendingReply};
use super::session::RunSession;

/// Head and tail of a result fit in what the transcript keeps of a tool call. The round has all of it.
const TRANSCRIPT_CHARS: usize = 3600;
const EDIT_TOOL: &str = "write_file";

pub struct Recorder {
    link: Link,
    place: RunSession,
    pub redactor: Redactor,
    model: String,
    conversation: String,
    /// How many of the history's messages need not be sent to the engine again.
    stored: usize,
    token: String,
    run: BuiltinRunId,
    /// The latest tool call's result, held back so that it can be stored in one write with the end of the round.
    result: Option<String>,
}

/// What goes to the model with a task.
pub struct TaskContext {
    /// Comments and notes from the review, which have passed the engine's redactor.
    pub notes: Option<String>,
    pub capabilities: Vec<(String, String)>,
}

impl Recorder {
    pub fn new(
        client: Client,
        home: &Home,
        place: RunSession,
        redactor: Redactor,
        model: String,
    ) -> Self {
        let (link, token) =
            (Link::new(client, home.hook_socket()), place.token.clone().unwrap_or_default());
        let conversation = uuid::Uuid::new_v4().to_string();
        Self {
            link,
            place,
            redactor,
            model,
            conversation,
            stored: 1,
            token,
            run: BuiltinRunId::default(),
            result: None,
        }
    }

    pub fn session(&self) -> SessionId {
        self.place.session.id
    }

    pub fn resume(&mut self, conversation: &str) -> Result<Vec<Message>> {
        let session = self.session();
        let request = GetBuiltinHistory { session, conversation: conversation.into() };
        let stored = self.link.call(request).wait()?;
        let messages: serde_json::Result<Vec<Message<String>>> =
            stored.iter().map(|it| serde_json::from_str(it)).collect();
        let messages = messages.ok().filter(|messages| !messages.is_empty()).ok_or_else(|| {
            let message = format!("Session {session} has no conversation {conversation:.80}.");
            Error::not_found(message, "Start a new one.")
        })?;
        (self.conversation, self.stored) = (conversation.into(), 1 + messages.len());
        Ok(messages.iter().map(|message| message.redacted(&self.redactor)).collect())
    }

    /// Reports that the agent is ready for its first message.
    pub fn start(&self, is_resumed: bool) {
        let source = if is_resumed { "resume" } else { "startup" };
        let _ = self.hook("SessionStart", json!({ "source": source })).wait();
    }

    /// Returns once the turn's opening snapshot is taken.
    pub fn begin(&mut self, task: &str) -> Result<TaskContext> {
        let task = self.redact(task);
        if self.place.token.is_none() {
            let command = vec![std::ffi::OsString::from(&task).into()];
            let begin = BeginRun { session: self.session(), command, env: None };
            let variables = self.link.call(begin).wait()?.variables;
            let token = variables.iter().find(|(name, _)| name == TOKEN_VARIABLE);
            self.token = token.map(|(_, token)| token.to_string()).unwrap_or_default();
        }
        let answer = self.hook("UserPromptSubmit", json!({ "prompt": task })).wait()?;
        let notes = answer["hookSpecificOutput"]["additionalContext"].as_str().map(String::from);
        let (token, model) = (self.token.clone(), self.model.clone());
        let BegunBuiltinRun { run, capabilities, secrets } =
            self.link.call(BeginBuiltinRun { token, model, task }).wait()?;
        (self.run, self.redactor) = (run, self.redactor.with_assignments(&secrets));
        Ok(TaskContext { notes, capabilities })
    }

    pub fn note(&mut self, kind: fn(String) -> BuiltinNote, text: &str) {
        self.send_result();
        if !text.trim().is_empty() {
            let note = kind(self.redact(text));
            self.link.call(NoteBuiltin { token: self.token.clone(), note });
        }
    }

    pub fn asking(&mut self, is_asking: bool) {
        self.send_result();
        let event = if is_asking { "PermissionRequest" } else { "PermissionReplied" };
        let _ = self.hook(event, json!({ "is_awaited": true })).wait();
    }

    pub fn keep(&mut self, file: &Path) -> Result<()> {
        self.link.call(KeepBuiltinFile { token: self.token.clone(), file: file.into() }).wait()
    }

    pub fn before_call(&mut self, action: &Action, folder: &Path) {
        self.send_result();
        // What the user has saved until now has to be stored first.
        let _ = self.hook("PreToolUse", self.tool(action, folder)).wait();
    }

    pub fn after_call(&mut self, action: Option<&Action>, folder: &Path, call: &RoundCall) {
        self.send_result();
        if let Some(action) = action {
            let event = if call.failure.is_some() { "PostToolUseFailure" } else { "PostToolUse" };
            self.hook(event, self.tool(action, folder));
        }
        let result = self.redact(&clip(&call.result, TRANSCRIPT_CHARS));
        self.result = Some(result).filter(|result| !result.trim().is_empty());
    }

    fn send_result(&mut self) {
        if let Some(note) = self.result.take().map(BuiltinNote::Result) {
            self.link.call(NoteBuiltin { token: self.token.clone(), note });
        }
    }

    /// Returns the files that changed in it.
    pub fn end_round(&mut self, round: &Round, history: &History) -> Result<Vec<OsText>> {
        let mut round = Round { text: self.redact(&round.text), ..round.clone() };
        round.calls.iter_mut().for_each(|call| call.detail = self.redact(&call.detail));
        let (token, history) = (self.token.clone(), self.unsent_messages(history));
        let last_result = self.result.take();
        self.link.call(EndBuiltinRound { token, run: self.run, round, history, last_result }).wait()
    }

    /// Returns once the turn's closing snapshot is taken. The summary is already redacted.
    pub fn end(
        &mut self,
        RunOutcome { status, summary }: &RunOutcome,
        history: &History,
    ) -> Result<()> {
        self.send_result();
        let (token, history) = (self.token.clone(), self.unsent_messages(history));
        let ended = EndBuiltinRun {
            token,
            run: self.run,
            status: *status,
            summary: summary.clone(),
            history,
        };
        self.link.call(ended).wait()?;
        let event = if *status == RunStatus::Done { "Stop" } else { "StopFailure" };
        self.hook(event, json!({ "last_assistant_message": summary })).wait()?;
        if self.place.token.is_none() {
            let failed = !matches!(status, RunStatus::Done | RunStatus::NeedsHuman);
            self.link.call(EndRun { session: self.session(), failed }).wait()?;
        }
        Ok(())
    }

    fn redact(&self, text: &str) -> String {
        self.redactor.redact(text).into()
    }

    fn tool(&self, action: &Action, folder: &Path) -> Value {
        let input = match action.tool {
            EDIT_TOOL => json!({ "file_path": action.detail }),
            _ => json!({ "command": self.redact(&action.detail) }),
        };
        json!({ "tool_name": action.tool, "tool_input": input, "cwd": folder.to_string_lossy() })
    }

    fn hook(&self, event: &str, mut report: Value) -> PendingReply<Value> {
        (report["hook_event_name"], report["session_id"]) =
            (event.into(), self.conversation.as_str().into());
        self.link.hook(self.token.clone(), report)
    }

    /// The messages that the session does not have yet.
    fn unsent_messages(&mut self, history: &History) -> HistoryUpdate {
        let stored = std::mem::replace(&mut self.stored, history.messages().len());
        let new = &history.messages()[stored.max(history.start())..];
        HistoryUpdate {
            conversation: self.conversation.clone(),
            replaces: history.start() >= stored,
            messages: new
                .iter()
                .map(|message| json!(message.redacted(&self.redactor)).to_string())
                .collect(),
        }
    }
}

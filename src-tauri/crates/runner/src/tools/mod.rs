//! The table of tools, and how calls and results travel.

mod batch;
mod files;

use std::collections::HashSet;
use std::sync::Arc;
use std::sync::atomic::AtomicBool;

use belay_guard::{Guard, Outgoing, Redactor, Risk};
use serde_json::{Value, json};

pub(crate) use self::batch::Batch;
pub use self::files::FILE_TOOLS;
use crate::context::{Call, History, Message, Role};
use crate::execution::Executor;

use crate::model::{Finish, Reply, Schema, text_mode};
use crate::policy::Policy;

#[derive(Debug, Clone, Copy, PartialEq)]
pub enum ToolSet {
    Bash,
    /// The file tools in place of bash.
    Files,
    /// Bash, through fenced blocks.
    Text,
}

#[derive(Clone, Copy)]
pub struct Tool {
    pub name: &'static str,
    description: &'static str,
    parameters: fn() -> Value,
    /// Nothing where it depends on the command.
    risk: Option<Risk>,
    pub handler: Handler,
}

#[derive(Clone, Copy)]
pub enum Handler {
    Command,
    Question,
    File(fn(&Policy, &Value) -> Result<String, String>),
}

const BASH: Tool = Tool {
    name: "bash",
    description: "Runs a command in a fresh bash in the workspace, and gives its output and status.",
    parameters: || schema(&["command"], json!({ "command": { "type": "string" } })),
    risk: None,
    handler: Handler::Command,
};

const ASK_USER: Tool = Tool {
    name: "ask_user",
    description: "Hands over to the person, for a decision or a fact that only they have. It may end the run.",
    parameters: || schema(&["question"], json!({ "question": { "type": "string" } })),
    risk: Some(Risk::Safe),
    handler: Handler::Question,
};

fn schema(required: &[&str], properties: Value) -> Value {
    json!({ "type": "object", "properties": properties, "required": required })
}

pub struct Toolbox {
    pub set: ToolSet,
    pub policy: Policy,
    pub guard: Guard,
    pub redactor: Redactor,
    pub executor: Executor,
    /// Set by Ctrl+C, and cleared by whoever steers.
    pub interrupt: Arc<AtomicBool>,
}

impl Toolbox {
    fn table(&self) -> Vec<Tool> {
        match self.set {
            ToolSet::Bash => vec![BASH, ASK_USER],
            ToolSet::Files => [&FILE_TOOLS[..], &[ASK_USER]].concat(),
            ToolSet::Text => vec![BASH],
        }
    }

    pub fn schemas(&self) -> Vec<Schema> {
        let schema = |Tool { name, description, parameters, .. }| Schema {
            name,
            description,
            parameters: parameters(),
        };
        self.table().into_iter().filter(|_| self.set != ToolSet::Text).map(schema).collect()
    }

    /// An error is for the model to read.
    pub(crate) fn calls_in(&self, reply: &Reply, history: &History) -> Result<Vec<Call>, String> {
        match reply.finish {
            Finish::Refused => return Ok(Vec::new()),
            Finish::CutOff => {
                return Err(
                    "The reply was cut off at its length limit, so nothing in it was run. \
                            Send a shorter one, and write a long file in parts."
                        .into(),
                );
            }
            Finish::Complete => {}
        }
        if self.set == ToolSet::Text {
            let call =
                |command| Call::new("", BASH.name, &json!({ "command": command }).to_string());
            return Ok(text_mode::command(&reply.text)?.map(call).into_iter().collect());
        }
        // Each result must name one call, but local servers may give no ids, or the same ones again.
        let earlier = history.messages().iter().flat_map(|message| &message.tool_calls);
        let mut ids: HashSet<_> =
            earlier.map(|call| call.id.clone()).chain([String::new()]).collect();
        let mut calls = reply.calls.clone();
        for call in &mut calls {
            let mut number = ids.len();
            while !ids.insert(call.id.clone()) {
                (call.id, number) = (format!("call{number:05}"), number + 1);
            }
        }
        Ok(calls)
    }

    pub(crate) fn reply_message(&self, text: &str, calls: &[Call]) -> Message {
        let tool_calls =
            calls.iter().filter(|_| self.set != ToolSet::Text).map(Call::sanitized).collect();
        Message { tool_calls, ..Message::new(Role::Assistant, Outgoing::verbatim(text)) }
    }

    pub(crate) fn result_message(&self, call: &Call, result: Outgoing) -> Message {
        if self.set == ToolSet::Text {
            return Message::new(
                Role::User,
                Outgoing::join(["The command gave:".into(), result], "\n"),
            );
        }
        Message { tool_call_id: Some(call.id.clone()), ..Message::new(Role::Tool, result) }
    }
}

//! Messages have the JSON of chat completions, so a trajectory reads as that format's requests do.

use std::ops::Deref;

use belay_guard::{Outgoing, Redactor};
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Role {
    System,
    User,
    Assistant,
    Tool,
}

/// One that was read back has a `String` for its text, and reaches no model except through [`Message::redacted`].
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Message<Text = Outgoing> {
    pub role: Role,
    pub content: Text,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub tool_calls: Vec<Call>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub tool_call_id: Option<String>,
    /// Only the model that signed these takes them, so a resumed conversation goes without.
    #[serde(skip_deserializing, skip_serializing_if = "Vec::is_empty")]
    pub thinking: Vec<Value>,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(tag = "type", rename = "function")]
pub struct Call {
    pub id: String,
    pub function: Function,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Function {
    pub name: String,
    /// JSON, if the model got it right.
    pub arguments: String,
}

impl<Text: Deref<Target = str>> Message<Text> {
    /// With no secret left in it, not even in the person's own words.
    pub fn redacted(&self, redactor: &Redactor) -> Message {
        let call = |call: &Call| {
            let arguments = redactor.redact_json(call.arguments().unwrap_or_default());
            Call::new(&call.id, &call.function.name, &arguments)
        };
        Message {
            tool_calls: self.tool_calls.iter().map(call).collect(),
            tool_call_id: self.tool_call_id.clone(),
            ..Message::new(self.role, redactor.redact(&self.content))
        }
    }
}

impl Message {
    pub fn new(role: Role, content: impl Into<Outgoing>) -> Self {
        let content = content.into();
        Self { role, content, tool_calls: Vec::new(), tool_call_id: None, thinking: Vec::new() }
    }

    /// A guess, at four bytes to a token, with a little more for the JSON around each call and message.
    pub fn tokens(&self) -> u64 {
        let calls = self.tool_calls.iter().map(|call| call.function.arguments.len() + 40);
        (self.content.len() + calls.sum::<usize>()) as u64 / 4 + 4
    }
}

impl Call {
    pub fn new(id: &str, name: &str, arguments: &str) -> Self {
        Self {
            id: id.into(),
            function: Function { name: name.into(), arguments: arguments.into() },
        }
    }

    /// Always an object.
    pub fn arguments(&self) -> Result<Value, String> {
        match serde_json::from_str::<Value>(&self.function.arguments) {
            _ if self.function.arguments.trim().is_empty() => Ok(json!({})),
            Ok(arguments) if arguments.is_object() => Ok(arguments),
            Ok(_) => Err("they are not a JSON object".into()),
            Err(cause) => Err(format!("they are not JSON: {cause}")),
        }
    }

    /// Servers parse the calls that they are sent back, and refuse every later request for one that is broken.
    pub fn sanitized(&self) -> Self {
        let Function { name, arguments } = &self.function;
        let is_valid = !arguments.trim().is_empty() && self.arguments().is_ok();
        let is_name = (1..=64).contains(&name.len())
            && name.bytes().all(|byte| byte.is_ascii_alphanumeric() || b"_-".contains(&byte));
        let name = if is_name { name } else { "unknown" };
        Self::new(&self.id, name, if is_valid { arguments } else { "{}" })
    }
}

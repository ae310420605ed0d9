//! Anthropic's messages.

use std::collections::BTreeMap;

use serde_json::{Value, json};

use super::{Api, Finish, Reader, Reply, Schema, text, tokens};
use crate::context::{Call, Message, Role};

/// The request must name a limit, and every current model allows this one.
const MAX_REPLY_TOKENS: u32 = 8192;
/// Cached tokens are counted apart, though they fill the context like the rest.
const INPUT_FIELDS: [&str; 3] =
    ["input_tokens", "cache_creation_input_tokens", "cache_read_input_tokens"];

pub const API: Api = Api {
    path: |base| if base.ends_with("/v1") { "/messages" } else { "/v1/messages" },
    headers: |key| {
        let key = key.map(|key| ("x-api-key", key.into()));
        key.into_iter().chain([("anthropic-version", "2023-06-01".into())]).collect()
    },
    body,
    reader: || Box::<Events>::default(),
    last_event: Some("message_stop"),
};

fn body(model: &str, messages: &[&Message], tools: &[Schema]) -> Value {
    let mut body = json!({ "model": model, "max_tokens": MAX_REPLY_TOKENS, "stream": true });
    // The results of one reply's calls belong in one message.
    let mut turns = Vec::<(&str, Vec<Value>)>::new();
    for message in messages {
        let role = match message.role {
            Role::System => {
                body["system"] = json!(message.content);
                continue;
            }
            Role::Assistant => "assistant",
            Role::User | Role::Tool => "user",
        };
        match (turns.last_mut(), blocks(message)) {
            (_, blocks) if blocks.is_empty() => {}
            (Some((last, earlier)), blocks) if *last == role => earlier.extend(blocks),
            (_, blocks) => turns.push((role, blocks)),
        }
    }
    body["messages"] =
        turns.iter().map(|(role, blocks)| json!({ "role": role, "content": blocks })).collect();
    if !tools.is_empty() {
        let declared = |Schema { name, description, parameters }: &Schema| json!({ "name": name, "description": description, "input_schema": parameters });
        body["tools"] = tools.iter().map(declared).collect();
    }
    body
}

fn blocks(message: &Message) -> Vec<Value> {
    if let Some(id) = &message.tool_call_id {
        return vec![
            json!({ "type": "tool_result", "tool_use_id": id, "content": message.content }),
        ];
    }
    let mut blocks = message.thinking.clone();
    // A blank text is refused.
    if !message.content.trim().is_empty() {
        blocks.push(json!({ "type": "text", "text": message.content }));
    }
    blocks.extend(message.tool_calls.iter().map(|call| {
        let input = call.arguments().unwrap_or_else(|_| json!({}));
        json!({ "type": "tool_use", "id": call.id, "name": call.function.name, "input": input })
    }));
    blocks
}

#[derive(Default)]
struct Events {
    reply: Reply,
    blocks: BTreeMap<u64, Value>,
    input: [Option<u64>; 3],
    has_finished: bool,
}

impl Events {
    /// Each figure is a total so far.
    fn count(&mut self, usage: &Value) {
        for (count, field) in self.input.iter_mut().zip(INPUT_FIELDS) {
            *count = tokens(&usage[field]).or(*count);
        }
        self.reply.output_tokens = tokens(&usage["output_tokens"]).or(self.reply.output_tokens);
    }

    fn extend_block(&mut self, index: u64, delta: &Value) {
        let Some(block) = self.blocks.get_mut(&index) else { return };
        for field in ["partial_json", "thinking", "signature"] {
            match (block.get_mut(field), delta[field].as_str()) {
                (_, None) => {}
                (Some(Value::String(so_far)), Some(part)) => *so_far += part,
                (_, Some(part)) => block[field] = part.into(),
            }
        }
    }
}

impl Reader for Events {
    fn read<'a>(&mut self, event: &'a Value) -> &'a str {
        let (index, delta) = (event["index"].as_u64().unwrap_or_default(), &event["delta"]);
        let block = &event["content_block"];
        match text(&event["type"]) {
            "message_start" => self.count(&event["message"]["usage"]),
            "content_block_start" if block.is_object() => {
                drop(self.blocks.insert(index, block.clone()))
            }
            "content_block_delta" => self.extend_block(index, delta),
            "message_delta" => {
                self.count(&event["usage"]);
                self.reply.finish = match delta["stop_reason"].as_str() {
                    None => return "",
                    Some("max_tokens" | "model_context_window_exceeded" | "pause_turn") => {
                        Finish::CutOff
                    }
                    Some("refusal") => Finish::Refused,
                    Some(_) => Finish::Complete,
                };
                self.has_finished = true;
            }
            // Pings, and whatever is added later.
            _ => {}
        }
        let added = delta["text"].as_str().unwrap_or(text(&block["text"]));
        self.reply.text += added;
        added
    }

    fn has_finished(&self) -> bool {
        self.has_finished
    }

    fn into_reply(self: Box<Self>) -> Reply {
        let Self { mut reply, blocks, input, .. } = *self;
        reply.input_tokens = input.into_iter().flatten().reduce(|sum, count| sum + count);
        for block in blocks.into_values() {
            match text(&block["type"]) {
                "tool_use" => {
                    let whole = block["input"].to_string();
                    let parts = block["partial_json"].as_str().filter(|parts| !parts.is_empty());
                    let (id, name) = (text(&block["id"]), text(&block["name"]));
                    reply.calls.push(Call::new(id, name, parts.unwrap_or(&whole)));
                }
                // One that was cut off has no signature, and would be refused.
                "thinking" if !text(&block["signature"]).is_empty() => reply.thinking.push(block),
                "redacted_thinking" => reply.thinking.push(block),
                _ => {}
            }
        }
        reply
    }
}

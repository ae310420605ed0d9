//! Chat completions, as OpenAI, Ollama, llama.cpp and vLLM serve them.

use serde_json::{Value, json};

use super::{Api, Finish, Reader, Reply, Schema, text, tokens};
use crate::context::{Call, Message};

pub const API: Api = Api {
    path: |base| if base.is_empty() { "/v1/chat/completions" } else { "/chat/completions" },
    headers: |key| key.map(|key| ("authorization", format!("Bearer {key}"))).into_iter().collect(),
    body,
    reader: || Box::<Chunks>::default(),
    last_event: None,
};

fn body(model: &str, messages: &[&Message], tools: &[Schema]) -> Value {
    let mut body = json!({
        "model": model,
        "messages": messages,
        "stream": true,
        "stream_options": { "include_usage": true },
    });
    if !tools.is_empty() {
        let declared = |tool| json!({ "type": "function", "function": tool });
        body["tools"] = tools.iter().map(declared).collect();
    }
    body
}

#[derive(Default)]
struct Chunks {
    reply: Reply,
    /// The index that each call came under.
    indexes: Vec<Option<u64>>,
    has_finished: bool,
}

impl Chunks {
    fn add_to_call(&mut self, part: &Value) {
        let (index, id, function) = (part["index"].as_u64(), text(&part["id"]), &part["function"]);
        let (name, calls) = (text(&function["name"]), &mut self.reply.calls);
        // Some servers give no index, or the same for every call. A name under a new id then begins the next.
        let known = self.indexes.iter().rposition(|known| index.is_none() || *known == index);
        let known = known.filter(|&at| {
            let has_same_id = if id.is_empty() { index.is_some() } else { calls[at].id == id };
            name.is_empty() || calls[at].function.name.is_empty() || has_same_id
        });
        let at = known.unwrap_or_else(|| {
            self.indexes.push(index);
            calls.push(Call::new(id, "", ""));
            calls.len() - 1
        });
        let call = &mut calls[at].function;
        if call.name.is_empty() {
            call.name = name.into();
        }
        match &function["arguments"] {
            Value::Null => {}
            Value::String(part) => call.arguments += part,
            whole => call.arguments = whole.to_string(),
        }
    }
}

impl Reader for Chunks {
    fn read<'a>(&mut self, chunk: &'a Value) -> &'a str {
        // These come last, in a chunk with no choices.
        let (reply, usage) = (&mut self.reply, &chunk["usage"]);
        reply.input_tokens = tokens(&usage["prompt_tokens"]).or(reply.input_tokens);
        reply.output_tokens = tokens(&usage["completion_tokens"]).or(reply.output_tokens);

        let (delta, reason) =
            (&chunk["choices"][0]["delta"], &chunk["choices"][0]["finish_reason"]);
        let refusal = text(&delta["refusal"]);
        if reason == "length" {
            reply.finish = Finish::CutOff;
        } else if reason == "content_filter" || !refusal.is_empty() {
            reply.finish = Finish::Refused;
        }
        self.has_finished |= !text(reason).is_empty();
        let added = if refusal.is_empty() { text(&delta["content"]) } else { refusal };
        reply.text += added;
        for part in delta["tool_calls"].as_array().into_iter().flatten() {
            self.add_to_call(part);
        }
        added
    }

    fn has_finished(&self) -> bool {
        self.has_finished
    }

    fn into_reply(self: Box<Self>) -> Reply {
        self.reply
    }
}

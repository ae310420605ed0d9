//! What was said and done in sessions.

mod brief;
mod export;
mod markdown;
mod record;
mod render;
mod search;
mod summary;

use belay_ids::{MessageId, SessionId};
use belay_protocol::Event;
use belay_protocol::transcript::*;
use belay_protocol::words::clip;
use belay_store::Store;
use belay_store::record::{MessageRow, NewMessage, Role};
use derive_new::new;

pub use self::summary::Summary;
use super::capabilities::Capabilities;
use crate::events::Events;
use crate::failure::{Result, wire};
use crate::review::Reviews;
use crate::secrets::Secrets;
use crate::sessions::Sessions;

/// A tool's arguments can hold a whole file, which the review has anyway.
const TOOL_DETAIL_CHARS: usize = 4000;
const TOOL_NAME_CHARS: usize = 200;
/// How many of a turn's files the transcript names. The others are counted.
const LISTED_PATHS: usize = 6;

#[derive(new)]
pub struct Transcripts {
    store: &'static Store,
    events: &'static Events,
    sessions: &'static Sessions,
    secrets: &'static Secrets,
    reviews: &'static Reviews,
    capabilities: &'static Capabilities,
}

/// What an agent's hooks tell of a turn. Its prompt is recorded when the turn begins.
pub enum HookMessage {
    Reply(String),
    /// A plan that it proposes, in Markdown.
    Plan(String),
    /// `detail` is the command, the path or the arguments.
    Tool {
        name: String,
        detail: String,
    },
    /// An edit of this file, which is outside the workspace.
    UnprotectedEdit(std::path::PathBuf),
    /// An API error or an interrupt.
    Notice(String),
}

impl Transcripts {
    /// A failure is logged, since the agent must go on.
    pub fn record(&self, session: SessionId, turn: Option<u32>, said: HookMessage) {
        let (role, tool, text) = match said {
            HookMessage::Reply(text) => (Role::Assistant, None, text),
            HookMessage::Plan(text) => (Role::Plan, None, text),
            HookMessage::Tool { name, detail } => {
                (Role::Tool, Some(clip(&name, TOOL_NAME_CHARS)), clip(&detail, TOOL_DETAIL_CHARS))
            }
            HookMessage::UnprotectedEdit(path) => {
                (Role::UnprotectedEdit, None, path.to_string_lossy().into())
            }
            HookMessage::Notice(text) => (Role::Notice, None, text),
        };
        if tool.is_none() && text.trim().is_empty() {
            return;
        }
        let message = NewMessage { session, turn, role, tool: tool.as_deref(), text: &text };
        match self.store.add_message(&message) {
            Ok(()) => self.events.send(Event::Transcript { session }),
            Err(error) => tracing::warn!("cannot record a message: {error}"),
        }
    }

    /// With at most `most_paths` of each turn's files.
    fn transcript(
        &self,
        session: SessionId,
        after: MessageId,
        most_paths: usize,
    ) -> Result<Transcript> {
        // Read first, so that no message is of a turn that began too late to be listed.
        let messages = self.store.messages(session, after)?;
        let mut files = self.store.turn_files(session, most_paths)?;
        let reverted = self.store.reverted_turns(session)?;
        let turn = |row: belay_store::TurnRow| {
            let files = files.remove(&row.number).unwrap_or_default();
            RecordedTurn {
                number: row.number,
                started_at: row.started_at,
                ended_at: row.ended_at,
                changed: files.count,
                paths: wire(&files.first),
                reverted: reverted.contains(&row.number),
            }
        };
        Ok(Transcript {
            turns: self.store.turns(session)?.into_iter().map(turn).collect(),
            messages: messages.into_iter().map(message).collect(),
        })
    }

    pub fn get(&self, GetTranscript { session, after }: GetTranscript) -> Result<Transcript> {
        self.transcript(self.sessions.get(session)?.id, after, LISTED_PATHS)
    }
}

fn message(MessageRow { id, turn, role, tool, text, created_at, .. }: MessageRow) -> Message {
    Message { id, turn, kind: kind(role), tool, text, at: created_at }
}

fn kind(role: Role) -> MessageKind {
    match role {
        Role::User => MessageKind::Prompt,
        Role::Assistant => MessageKind::Reply,
        Role::Plan => MessageKind::Plan,
        Role::Tool => MessageKind::Tool,
        Role::UnprotectedEdit => MessageKind::UnprotectedEdit,
        Role::Notice => MessageKind::Notice,
    }
}

//! What goes along with the next message to an agent: review comments, notes of reverts, skills and summaries.

mod commenting;
mod comments;
mod completion;
mod compose;
mod follow;
mod notes;
mod reverted_lines;
mod waiting;
mod wording;

use std::collections::HashMap;

use belay_agents::Agents;
use belay_ids::{CommentId, SessionId};
use belay_protocol::outbox::*;
use belay_protocol::{ErrorCode, Event};
use belay_review::ContentId;
use belay_store::{SessionRow, Store};
use derive_new::new;
use parking_lot::Mutex;

pub use self::commenting::UNNAMED_AGENT;
pub use self::compose::{OutgoingMessage, Recipient};
pub use self::waiting::Allowance;
use super::capabilities::Capabilities;
use super::transcript::Transcripts;
use crate::events::Events;
use crate::failure::{Failure, Result, failure};
use crate::secrets::Secrets;
use crate::sessions::Sessions;

const MAX_TEXT_BYTES: usize = 1 << 20;

#[derive(new)]
pub struct Outboxes {
    store: &'static Store,
    events: &'static Events,
    agents: &'static Agents,
    sessions: &'static Sessions,
    secrets: &'static Secrets,
    capabilities: &'static Capabilities,
    transcripts: &'static Transcripts,
    /// Held from reading comments and notes until they are marked as told, so that none goes twice.
    #[new(default)]
    telling: Mutex<()>,
    /// Held from counting a session's comments until another is stored.
    #[new(default)]
    commenting: Mutex<()>,
    /// Where each comment was last found, and in which content.
    #[new(default)]
    found: Mutex<HashMap<CommentId, (ContentId, follow::Location)>>,
    /// How much of the budget a session's last message took, until the prompt hook has the rest.
    #[new(default)]
    spent: Mutex<HashMap<SessionId, usize>>,
}

impl Outboxes {
    pub fn announce(&self, session: SessionId) {
        self.events.send(Event::Outbox { session });
    }

    pub fn draft(&self, GetDraft { session }: GetDraft) -> Result<Draft> {
        let session = self.sessions.get(session)?.id;
        Ok(Draft {
            text: self.store.draft(session)?,
            history: self.store.message_history(session)?,
        })
    }

    /// The comments and notes that wait, with nothing yet in the queue.
    pub fn get(&self, session: &SessionRow) -> Result<Outbox> {
        Ok(Outbox {
            comments: self.due_comments(session)?,
            notes: self.due_notes(session.id)?.into_iter().map(notes::show).collect(),
            queue: Vec::new(),
            hooked: Vec::new(),
        })
    }

    /// The prompt hook that follows this message may add only what is left of the budget.
    pub fn note_spent(&self, session: SessionId, tokens: usize) {
        self.spent.lock().insert(session, tokens);
    }
}

pub fn check_length(text: &str) -> Result<()> {
    if text.len() > MAX_TEXT_BYTES {
        return Err(too_long("This text is over 1 MiB."));
    }
    Ok(())
}

pub fn too_long(message: &str) -> Failure {
    let hint = "Save it as a file in the folder, and name that file instead.";
    failure(ErrorCode::TooLarge, message, hint)
}

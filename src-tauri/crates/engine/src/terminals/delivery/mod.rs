//! Queues messages, and types each into its agent when that is ready for it.

mod courier;
mod line;
mod queue;

use std::collections::{BTreeMap, HashMap};

use belay_ids::QueuedId;
use belay_protocol::capabilities::{MessagePreview, PreviewMessage};
use belay_protocol::outbox::{ChangeOutbox, GetOutbox, Outbox, OutboxChange};
use parking_lot::{Condvar, Mutex};

use super::Terminals;
use crate::fault::Result;

#[derive(Default)]
pub struct Couriers {
    /// Where queued messages are going. This is never stored, so after a restart every message is held.
    routes: Mutex<BTreeMap<QueuedId, courier::Route>>,
    rerouted: Condvar,
    /// Why a message that is held could not be sent.
    refusals: Mutex<HashMap<QueuedId, String>>,
}

impl Terminals {
    pub fn outbox(&self, GetOutbox { session }: GetOutbox) -> Result<Outbox> {
        let session = self.sessions.get(session)?;
        let hooked = self.tabs_of(session.id).into_iter().filter(|tab| tab.adds_context());
        Ok(Outbox {
            queue: self.queued(session.id)?,
            hooked: hooked.map(|tab| tab.id).collect(),
            ..self.outboxes.get(&session)?
        })
    }

    pub fn preview_message(&self, call: PreviewMessage) -> Result<MessagePreview> {
        self.outboxes.preview(&line::recipient(&*self.live_tab(call.terminal)?), call)
    }

    pub fn change_outbox(
        &'static self,
        ChangeOutbox { session, change }: ChangeOutbox,
    ) -> Result<()> {
        use OutboxChange::*;
        let row = self.sessions.get(session)?;

        match change {
            SaveDraft { text } => return Ok(self.store.save_draft(session, &text)?),
            Queue { terminal, text } => self.queue(session, terminal, &text, None)?,
            QueueWith { terminal, text, choices } => {
                self.queue(session, terminal, &text, Some(&choices))?
            }
            Paste { terminal } => self.paste_waiting(session, terminal)?,
            Pause { id } => self.pause_queued(session, id)?,
            Edit { id, text } => self.edit_queued(session, id, &text)?,
            Send { id, terminal } => self.send_held(session, id, terminal)?,
            Remove { id } => self.remove_queued(session, id)?,
            AddComment { anchor, text } => self.outboxes.add_comment(&row, anchor, text)?,
            EditComment { id, text } => self.outboxes.edit_comment(session, id, &text)?,
            RemoveComment { id } => self.store.delete_comment(session, id)?,
            DropNote { id } => self.store.drop_note(session, id)?,
        }
        self.outboxes.announce(session);
        Ok(())
    }
}

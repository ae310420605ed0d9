//! Queues messages, and types each into its agent when that is ready for it.

mod line;
mod queue;
mod steps;

use std::collections::{BTreeMap, BTreeSet, HashMap};

use belay_ids::{QueuedId, TerminalId};
use belay_protocol::Event;
use belay_protocol::capabilities::{MessagePreview, PreviewMessage};
use belay_protocol::outbox::{ChangeOutbox, GetOutbox, Outbox, OutboxChange, QueueState};
use parking_lot::Mutex;

use super::Terminals;
use crate::failure::Result;

#[derive(Default)]
pub struct Deliveries {
    /// Where queued messages are going. This is never stored, so after a restart every message is held.
    routes: Mutex<BTreeMap<QueuedId, Route>>,
    /// Why a message that is held could not be sent.
    refusals: Mutex<HashMap<QueuedId, String>>,
}

/// When Belay presses the Enter itself.
#[derive(Clone, Copy, PartialEq)]
enum Enter {
    /// Also when the status of a program that never tells it is unknown. For a script, which has nobody to leave the Enter to.
    UnlessBusy,
    IfIdle,
    Never,
}

#[derive(Clone, Copy)]
struct Route {
    terminal: TerminalId,
    state: QueueState,
    enter: Enter,
    /// Whether it waits while the user has unsent text in the terminal.
    waits_for_typing: bool,
}

impl Route {
    fn is_pasted(&self) -> bool {
        matches!(self.state, QueueState::Sending | QueueState::Pasted)
    }
}

impl Terminals {
    /// A message waits for the queue and for held reverts too. Changes to those are announced as events.
    pub fn wake_deliveries_on_events(&'static self) {
        let events = self.events.subscribe();
        std::thread::spawn(move || {
            for event in events {
                match event {
                    Some(Event::Files { paths: Some(paths), .. }) if !paths.is_empty() => {}
                    Some(Event::Files { .. } | Event::Outbox { .. }) | None => {
                        self.wake_deliveries()
                    }
                    Some(_) => {}
                }
            }
        });
    }

    /// Has each message look again at what it waits for.
    pub fn wake_deliveries(&self) {
        let ids: BTreeSet<_> =
            self.deliveries.routes.lock().values().map(|it| it.terminal).collect();
        ids.into_iter().filter_map(|id| self.get(id)).for_each(|it| it.monitor.wake());
    }

    pub fn outbox(&self, GetOutbox { session }: GetOutbox) -> Result<Outbox> {
        let session = self.sessions.get(session)?;
        let hooked =
            self.in_session(session.id).into_iter().filter(|terminal| terminal.adds_context());
        Ok(Outbox {
            queue: self.queued(session.id)?,
            hooked: hooked.map(|terminal| terminal.id).collect(),
            ..self.outboxes.get(&session)?
        })
    }

    pub fn preview_message(&self, call: PreviewMessage) -> Result<MessagePreview> {
        self.outboxes.preview(&line::recipient(&*self.live(call.terminal)?), call)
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
            ResolveComment { id } => self.outboxes.set_comment_resolved(session, id, true)?,
            ReopenComment { id } => self.outboxes.set_comment_resolved(session, id, false)?,
            SendComment { id } => self.outboxes.send_comment(session, id)?,
            DropNote { id } => self.store.drop_note(session, id)?,
        }
        self.outboxes.announce(session);
        Ok(())
    }
}

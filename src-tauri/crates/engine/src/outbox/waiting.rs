//! Gathers the comments and notes that go with the next prompt.

use belay_review::SessionId;
use belay_store::outbox::{QueuedRow, Told};

use super::{comments, notes, text};
use crate::Engine;
use crate::fault::{Fault, Result};

impl Engine {
    /// The comments and notes that wait for the next prompt, as text for the agent. They count as sent from here on.
    pub fn take_waiting(&self, session: SessionId) -> Option<String> {
        let taken = tell(self, session, |text, told| {
            self.store.mark_told(told)?;
            Ok(text)
        });
        taken.inspect_err(|Fault(error)| tracing::warn!("comments stay waiting: {error}")).ok()?
    }
}

/// Moves what is waiting into a queued message, and gives all that is then attached to it.
pub fn attach(engine: &Engine, session: SessionId, message: &QueuedRow) -> Result<String> {
    let attached = tell(engine, session, |text, told| {
        let attached = text::paragraphs([message.attached.clone(), text]);
        engine.store.attach(message.id, &attached, told)?;
        Ok(attached)
    });
    Ok(attached?.unwrap_or_else(|| message.attached.clone()))
}

/// Calls `mark` if anything is waiting.
fn tell(
    engine: &Engine,
    session: SessionId,
    mark: impl FnOnce(String, &Told) -> Result<String>,
) -> Result<Option<String>> {
    let _only_teller = engine.couriers.telling.lock();
    let comments = comments::list(engine, &engine.session(&session.to_string())?)?;
    let notes = notes::due(engine, session)?;
    if comments.is_empty() && notes.is_empty() {
        return Ok(None);
    }
    let text = text::paragraphs([comments::word(&comments), notes::word(&notes)]);
    let told = Told { comments: comments.iter().map(|comment| comment.id).collect(), notes };
    let text = mark(text::plain(&text), &told)?;
    engine.couriers.found.lock().retain(|id, _| !told.comments.contains(id));
    engine.announce_outbox(session);
    Ok(Some(text))
}

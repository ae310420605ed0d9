//! What waits to be said to an agent: queued messages, comments, and notes of what was taken back.

mod comments;
mod completion;
mod courier;
mod follow;
mod line;
mod notes;
mod parcel;
mod queue;
mod taken_back;
mod text;
mod waiting;
mod wording;

use std::collections::{BTreeMap, HashMap};

use belay_protocol::outbox::*;
use belay_protocol::{ErrorCode, Event};
use belay_review::{ContentId, SessionId};
use parking_lot::{Condvar, Mutex};

pub use self::completion::complete_path;
pub use self::parcel::preview;
pub use self::queue::{send, send_first_prompt};
pub use self::text::{is_command, plain};
pub use self::wording::{SKILLS, own_words, title_of, with_comments};
use crate::Engine;
use crate::fault::{Result, fault};
use crate::peer::Peer;

const MAX_TEXT_BYTES: usize = 1 << 20;

#[derive(Default)]
pub struct Couriers {
    /// Where queued messages are going. This is never stored, so after a restart every message is held.
    routes: Mutex<BTreeMap<i64, courier::Route>>,
    rerouted: Condvar,
    /// Why a message that is held could not be sent.
    refusals: Mutex<HashMap<i64, String>>,
    /// Held from reading comments and notes until they are marked as told, so that none goes twice.
    telling: Mutex<()>,
    /// Where each comment was last found, and in which content.
    found: Mutex<HashMap<i64, (ContentId, follow::Spot)>>,
    /// How much of the budget a session's last message took, until the prompt hook has the rest.
    spent: Mutex<HashMap<SessionId, usize>>,
}

impl Engine {
    fn announce_outbox(&self, session: SessionId) {
        self.events.send(Event::Outbox { session: session.to_string() });
    }
}

pub fn get(peer: &Peer, GetOutbox { session }: GetOutbox) -> Result<Outbox> {
    let session = peer.session(&session)?;

    let hooked = peer.tabs_of(session.id).into_iter().filter(|tab| tab.adds_context());
    Ok(Outbox {
        queue: queue::list(peer, session.id)?,
        comments: comments::list(peer, &session)?,
        notes: notes::due(peer, session.id)?.into_iter().map(notes::show).collect(),
        hooked: hooked.map(|tab| tab.id.to_string()).collect(),
    })
}

pub fn draft(peer: &Peer, GetDraft { session }: GetDraft) -> Result<Draft> {
    let session = peer.session(&session)?.id;
    Ok(Draft { text: peer.store.draft(session)?, history: peer.store.message_history(session)? })
}

pub fn change(peer: &Peer, ChangeOutbox { session, change }: ChangeOutbox) -> Result<()> {
    use OutboxChange::*;
    let row = peer.session(&session)?;
    let session = row.id;
    match change {
        SaveDraft { text } => return Ok(peer.store.save_draft(session, &text)?),
        Queue { terminal, text } => queue::add(peer, session, &terminal, &text, None)?,
        QueueWith { terminal, text, choices } => {
            queue::add(peer, session, &terminal, &text, Some(&choices))?
        }
        Paste { terminal } => queue::paste_waiting(peer, session, &terminal)?,
        Pause { id } => queue::pause(peer, session, id)?,
        Edit { id, text } => queue::edit(peer, session, id, &text)?,
        Send { id, terminal } => queue::send_held(peer, session, id, &terminal)?,
        Remove { id } => queue::remove(peer, session, id)?,
        AddComment { anchor, text } => comments::add(peer, &row, anchor, text)?,
        EditComment { id, text } => comments::edit(peer, session, id, &text)?,
        RemoveComment { id } => peer.store.delete_comment(session, id)?,
        DropNote { id } => peer.store.drop_note(session, id)?,
    }
    peer.announce_outbox(session);
    Ok(())
}

fn check_length(text: &str) -> Result<()> {
    if text.len() > MAX_TEXT_BYTES {
        let hint = "Save it as a file in the folder, and name that file instead.";
        return Err(fault(ErrorCode::TooLarge, "This text is over 1 MiB.", hint));
    }
    Ok(())
}

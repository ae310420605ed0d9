//! What waits to be said to an agent.

use crate::Engine;
use belay_protocol::ErrorCode;
use belay_protocol::OsText;
use belay_protocol::outbox::*;
use belay_review::SessionId;

use crate::fault::{Result, fault};
use crate::peer::Peer;

#[derive(Default)]
pub struct Couriers {}

impl Engine {
    /// The comments and notes that wait for the next prompt, as text for the agent. They count as sent from here on.
    pub fn take_waiting(&self, _session: SessionId) -> Option<String> {
        None
    }
}

pub fn get(_: &Peer, _: GetOutbox) -> Result<Outbox> {
    Err(fault(ErrorCode::Failed, "This is not built yet.", ""))
}

pub fn change(_: &Peer, _: ChangeOutbox) -> Result<()> {
    Err(fault(ErrorCode::Failed, "This is not built yet.", ""))
}

pub fn complete_path(_: &Peer, _: CompletePath) -> Result<Vec<OsText>> {
    Err(fault(ErrorCode::Failed, "This is not built yet.", ""))
}

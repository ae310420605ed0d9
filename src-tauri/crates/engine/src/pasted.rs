//! Images that the user pastes for an agent.

use belay_protocol::ErrorCode;
use belay_protocol::OsText;
use belay_protocol::terminals::SavePasted;

use crate::fault::{Result, fault};
use crate::peer::Peer;

pub fn save(_: &Peer, _: SavePasted) -> Result<OsText> {
    Err(fault(ErrorCode::Failed, "This is not built yet.", ""))
}

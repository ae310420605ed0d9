//! What agents report of themselves.

use belay_protocol::ErrorCode;
use belay_protocol::hooks::*;

use crate::fault::{Result, fault};
use crate::peer::Peer;

pub fn hear(_: &Peer, _: Hook) -> Result<HookReply> {
    Err(fault(ErrorCode::Failed, "This is not built yet.", ""))
}

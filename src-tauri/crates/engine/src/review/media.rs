//! Images and pages, for the window to draw.

use belay_protocol::ErrorCode;
use belay_protocol::documents::*;

use crate::fault::{Result, fault};
use crate::peer::Peer;

pub fn media(_: &Peer, _: ReadMedia) -> Result<Media> {
    Err(fault(ErrorCode::Failed, "This is not built yet.", ""))
}

//! Open files, a page at a time.

use belay_protocol::ErrorCode;
use belay_protocol::paging::*;

use crate::fault::{Result, fault};
use crate::peer::Peer;

#[derive(Default)]
pub struct Readers {}

pub fn open(_: &Peer, _: OpenReader) -> Result<Reader> {
    Err(fault(ErrorCode::Failed, "This is not built yet.", ""))
}

pub fn page(_: &Peer, _: ReadPage) -> Result<Page> {
    Err(fault(ErrorCode::Failed, "This is not built yet.", ""))
}

pub fn close(_: &Peer, _: CloseReader) -> Result<()> {
    Err(fault(ErrorCode::Failed, "This is not built yet.", ""))
}

/// For a client that has gone.
pub fn close_abandoned(_: &Peer) {}

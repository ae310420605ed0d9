//! Changes in their format's own terms.

use belay_protocol::ErrorCode;
use belay_protocol::compare::*;
use belay_protocol::review::{Outcome, Repair};

use crate::fault::{Result, fault};
use crate::peer::Peer;

#[derive(Default)]
pub struct Comparisons {}

pub fn differences(_: &Peer, _: ListDifferences) -> Result<Differences> {
    Err(fault(ErrorCode::Failed, "This is not built yet.", ""))
}

pub fn show_differences(_: &Peer, _: ShowDifferences) -> Result<Shown> {
    Err(fault(ErrorCode::Failed, "This is not built yet.", ""))
}

pub fn repair(_: &Peer, _: Repair) -> Result<Outcome> {
    Err(fault(ErrorCode::Failed, "This is not built yet.", ""))
}

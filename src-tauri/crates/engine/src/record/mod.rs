//! What was said and done in sessions.

use crate::Engine;
use belay_protocol::ErrorCode;
use belay_protocol::record::*;
use belay_review::SessionId;

use crate::fault::{Result, fault};
use crate::peer::Peer;

/// What an agent's hooks tell of a turn. Its prompt is recorded when the turn begins.
pub enum Said {
    Reply(String),
    /// A plan that it proposes, in Markdown.
    Plan(String),
    /// `detail` is the command, the path or the arguments.
    Tool {
        name: String,
        detail: String,
    },
    /// An edit of this file, which is outside the workspace.
    UnprotectedEdit(std::path::PathBuf),
    /// An API error or an interrupt.
    Notice(String),
}

impl Engine {
    /// A failure is logged, since the agent must go on.
    pub fn record(&self, _session: SessionId, _turn: Option<u32>, _said: Said) {}
}

pub fn transcript(_: &Peer, _: GetTranscript) -> Result<Transcript> {
    Err(fault(ErrorCode::Failed, "This is not built yet.", ""))
}

pub fn search(_: &Peer, _: Search) -> Result<Vec<Found>> {
    Err(fault(ErrorCode::Failed, "This is not built yet.", ""))
}

pub fn export(_: &Peer, _: Export) -> Result<String> {
    Err(fault(ErrorCode::Failed, "This is not built yet.", ""))
}

pub fn brief(_: &Peer, _: GetBrief) -> Result<String> {
    Err(fault(ErrorCode::Failed, "This is not built yet.", ""))
}

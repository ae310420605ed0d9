//! The lines that cross the socket.

use serde::{Deserialize, Serialize};
use serde_json::value::RawValue;

use crate::{Error, Event};

/// Raise this with every change that an older client or engine would misread.
pub const PROTOCOL: u32 = 2;

/// Longest request line. The largest real one names every change of a huge review.
pub const MAX_REQUEST_BYTES: u64 = 64 << 20;

/// The first line from each side. Its shape never changes, so that any two builds can tell that they differ.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Hello {
    pub protocol: u32,
    pub version: String,
    pub pid: u32,
}

impl Hello {
    pub fn ours() -> Self {
        Self {
            protocol: PROTOCOL,
            version: env!("CARGO_PKG_VERSION").into(),
            pid: std::process::id(),
        }
    }
}

#[derive(Debug, Serialize, Deserialize)]
pub struct Request {
    pub id: u64,
    pub method: String,
    pub params: Box<RawValue>,
}

/// A line from the engine.
#[derive(Debug, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Incoming {
    Reply { id: u64, value: Box<RawValue> },
    Failure { id: u64, error: Error },
    Event(Event),
}

use serde::{Deserialize, Serialize};

use crate::OsText;

pub type Result<T, E = Error> = std::result::Result<T, E>;

/// A failure as a person should read it: `message` names the cause and `hint` the way forward.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, ts_rs::TS, thiserror::Error)]
#[error("{message}")]
#[ts(rename = "EngineError")]
pub struct Error {
    pub code: ErrorCode,
    pub message: String,
    pub hint: String,
    pub paths: Vec<OsText>,
}

crate::wire_types! {
    #[derive(Copy, Eq)]
    #[serde(rename_all = "kebab-case")]
    pub enum ErrorCode {
        Conflict,
        Stale,
        Busy,
        Locked,
        NoSpace,
        Expired,
        NotFound,
        TooLarge,
        Forbidden,
        Cancelled,
        /// The request itself makes no sense.
        Invalid,
        /// The engine is of another build than the client.
        Version,
        /// The engine cannot be started, or went away.
        Disconnected,
        Failed,
    }
}

impl Error {
    pub fn new(code: ErrorCode, message: impl Into<String>, hint: impl Into<String>) -> Self {
        Self { code, message: message.into(), hint: hint.into(), paths: Vec::new() }
    }

    pub fn invalid(message: impl Into<String>, hint: impl Into<String>) -> Self {
        Self::new(ErrorCode::Invalid, message, hint)
    }

    pub fn not_found(message: impl Into<String>, hint: impl Into<String>) -> Self {
        Self::new(ErrorCode::NotFound, message, hint)
    }

    pub fn failed(message: impl Into<String>, hint: impl Into<String>) -> Self {
        Self::new(ErrorCode::Failed, message, hint)
    }

    pub fn with_paths(self, paths: Vec<OsText>) -> Self {
        Self { paths, ..self }
    }
}

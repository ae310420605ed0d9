use std::io::ErrorKind;

use rusqlite::ErrorCode;

pub type Result<T> = std::result::Result<T, Error>;

#[derive(Debug, thiserror::Error)]
pub enum Error {
    #[error("Belay's store is locked: {0}")]
    Locked(String),
    #[error("Belay's store is damaged, or its key is not the right one: {0}")]
    Damaged(String),
    #[error("Belay's store was written by a newer version")]
    TooNew,
    #[error("The disk that holds Belay's store is full")]
    NoSpace,
    #[error("Belay's store failed: {0}")]
    Other(Box<dyn std::error::Error + Send + Sync>),
}

impl From<rusqlite::Error> for Error {
    fn from(cause: rusqlite::Error) -> Self {
        let extended = cause.sqlite_error().map(|error| error.extended_code);
        match cause.sqlite_error_code() {
            _ if extended == Some(rusqlite::ffi::SQLITE_IOERR_SHMSIZE) => Self::NoSpace,
            Some(ErrorCode::DiskFull) => Self::NoSpace,
            Some(ErrorCode::NotADatabase | ErrorCode::DatabaseCorrupt) => {
                Self::Damaged(cause.to_string())
            }
            _ => Self::Other(cause.into()),
        }
    }
}

impl From<std::io::Error> for Error {
    fn from(cause: std::io::Error) -> Self {
        if matches!(cause.kind(), ErrorKind::StorageFull | ErrorKind::QuotaExceeded) {
            Self::NoSpace
        } else {
            Self::Other(cause.into())
        }
    }
}

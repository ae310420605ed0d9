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
        match cause.sqlite_error_code() {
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
        if cause.kind() == std::io::ErrorKind::StorageFull {
            Self::NoSpace
        } else {
            Self::Other(cause.into())
        }
    }
}

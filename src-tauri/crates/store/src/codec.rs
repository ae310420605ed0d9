//! The review model's values as columns.

use belay_review::RelPath;
use rusqlite::Row;
use rusqlite::types::Type;
use serde::Serialize;
use serde::de::DeserializeOwned;

type Cause = Box<dyn std::error::Error + Send + Sync>;

pub(crate) fn encode(value: &impl Serialize) -> rusqlite::Result<Vec<u8>> {
    postcard::to_stdvec(value).map_err(unwritable)
}

pub(crate) fn unwritable(cause: impl Into<Cause>) -> rusqlite::Error {
    rusqlite::Error::ToSqlConversionFailure(cause.into())
}

pub(crate) fn decode<T: DeserializeOwned>(row: &Row, column: usize) -> rusqlite::Result<T> {
    postcard::from_bytes(row.get_ref(column)?.as_blob()?).map_err(|cause| unreadable(column, cause))
}

pub(crate) fn unreadable(column: usize, cause: impl Into<Cause>) -> rusqlite::Error {
    rusqlite::Error::FromSqlConversionFailure(column, Type::Blob, cause.into())
}

pub(crate) fn path(row: &Row, column: usize) -> rusqlite::Result<RelPath> {
    RelPath::new(row.get_ref(column)?.as_blob()?)
        .ok_or_else(|| unreadable(column, "not a path inside a workspace"))
}

//! The ids of what Belay stores. Each is a row's number, in a type that cannot be mistaken for another's.

use std::fmt;
use std::num::ParseIntError;
use std::str::FromStr;

use serde::{Deserialize, Deserializer, Serialize, Serializer};

/// `$json` is the id's type in JSON. Binary formats and the database always hold the number.
macro_rules! ids {
    ($($(#[$doc:meta])* $name:ident as $json:tt,)*) => {$(
        $(#[$doc])*
        #[derive(Debug, Default, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
        #[cfg_attr(feature = "ts-rs", derive(ts_rs::TS), ts(type = $json))]
        pub struct $name(pub i64);

        impl fmt::Display for $name {
            fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
                self.0.fmt(f)
            }
        }

        impl FromStr for $name {
            type Err = ParseIntError;

            fn from_str(text: &str) -> Result<Self, ParseIntError> {
                text.parse().map(Self)
            }
        }

        impl Serialize for $name {
            fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
                match $json == "string" && serializer.is_human_readable() {
                    true => serializer.collect_str(self),
                    false => self.0.serialize(serializer),
                }
            }
        }

        impl<'de> Deserialize<'de> for $name {
            fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
                read_number(deserializer).map(Self)
            }
        }

        #[cfg(feature = "rusqlite")]
        impl rusqlite::ToSql for $name {
            fn to_sql(&self) -> rusqlite::Result<rusqlite::types::ToSqlOutput<'_>> {
                self.0.to_sql()
            }
        }

        #[cfg(feature = "rusqlite")]
        impl rusqlite::types::FromSql for $name {
            fn column_result(value: rusqlite::types::ValueRef) -> rusqlite::types::FromSqlResult<Self> {
                value.as_i64().map(Self)
            }
        }
    )*};
}

// The ids that users type are strings in the command line's JSON.
ids! {
    SessionId as "string",
    TerminalId as "string",
    SuggestionId as "string",
    WorkspaceId as "number",
    /// A snapshot or an operation. Later steps have greater ids.
    StepId as "number",
    /// One run of a project's check.
    CheckId as "number",
    /// A message in a transcript.
    MessageId as "number",
    /// A message that waits to be sent.
    QueuedId as "number",
    CommentId as "number",
    /// One loading of a skill or a tool into an agent.
    LoadId as "number",
    /// One run of the built-in agent.
    BuiltinRunId as "number",
    HeldRevertId as "number",
}

impl StepId {
    /// Comes before every step.
    pub const ZERO: Self = Self(0);
    /// Stands for what has happened since the latest step.
    pub const MAX: Self = Self(i64::MAX);

    /// For asking what came after it, which then includes this step.
    pub fn previous(self) -> Self {
        Self(self.0.saturating_sub(1))
    }
}

fn read_number<'de, D: Deserializer<'de>>(deserializer: D) -> Result<i64, D::Error> {
    #[derive(Deserialize)]
    #[serde(untagged, expecting = "an id")]
    enum Json {
        Number(i64),
        Text(String),
    }

    if !deserializer.is_human_readable() {
        return i64::deserialize(deserializer);
    }
    match Json::deserialize(deserializer)? {
        Json::Number(number) => Ok(number),
        Json::Text(text) => text.parse().map_err(serde::de::Error::custom),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_id_is_stored_as_its_number_whatever_it_is_in_json() {
        let ids = (SessionId(300), CheckId(7));
        assert_eq!(serde_json::to_string(&ids).unwrap(), r#"["300",7]"#);
        for json in [r#"["300",7]"#, "[300,7]"] {
            assert_eq!(serde_json::from_str::<(_, _)>(json).unwrap(), ids);
        }
        let stored = postcard::to_stdvec(&(300_i64, 7_i64)).unwrap();
        assert_eq!(postcard::to_stdvec(&ids).unwrap(), stored);
        assert_eq!(postcard::from_bytes::<(_, _)>(&stored).unwrap(), ids);
    }
}

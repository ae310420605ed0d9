//! Whatever writes to an agent, a model, a file or a forge takes an [`Outgoing`], and a
//! `String` becomes one only through a [`Redactor`].

use std::fmt;
use std::ops::Deref;

use serde::Serialize;
use serde_json::Value;

use crate::Redactor;

/// Text that may leave Belay. Text that was put together while Belay ran does not convert to it:
///
/// ```compile_fail,E0277
/// let _: belay_guard::Outgoing = format!("{}", 1).into();
/// ```
///
/// ```
/// let _: belay_guard::Outgoing = belay_guard::Redactor::default().redact(&format!("{}", 1));
/// ```
#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize)]
pub struct Outgoing(String);

impl Redactor {
    /// Puts [`crate::REDACTED`] in place of each secret, and leaves every other byte as it is. Shorten a text
    /// afterwards, since half a secret may not be known for one.
    pub fn redact(&self, text: &str) -> Outgoing {
        Outgoing(self.hide_secrets(text))
    }

    /// String by string, since JSON's escapes would hide a secret from the patterns.
    pub fn redact_json(&self, value: Value) -> Outgoing {
        Outgoing(self.redact_strings(value).to_string())
    }

    pub fn redact_indented_json(&self, value: Value) -> Outgoing {
        Outgoing(format!("{:#}", self.redact_strings(value)))
    }

    fn redact_strings(&self, value: Value) -> Value {
        match value {
            Value::String(text) => self.hide_secrets(&text).into(),
            Value::Array(items) => items.into_iter().map(|it| self.redact_strings(it)).collect(),
            Value::Object(fields) => {
                fields.into_iter().map(|(name, value)| (name, self.redact_strings(value))).collect()
            }
            other => other,
        }
    }
}

impl Outgoing {
    /// For what is not Belay's to alter: the user's own words to their agent, and a model's to itself.
    pub fn verbatim(words: &str) -> Self {
        Self(words.into())
    }

    pub fn join(parts: impl IntoIterator<Item = Self>, joint: &'static str) -> Self {
        Self(parts.into_iter().map(|part| part.0).collect::<Vec<_>>().join(joint))
    }

    /// Joins the parts that are not blank.
    pub fn paragraphs(parts: impl IntoIterator<Item = Self>) -> Self {
        Self::join(parts.into_iter().filter(|part| !part.trim().is_empty()), "\n\n")
    }

    /// Escapes, trims or shortens it. The function can capture nothing, so no other text comes in this way.
    pub fn reshape(&self, shape: fn(&str) -> String) -> Self {
        Self(shape(&self.0))
    }

    pub fn lines(&self) -> impl Iterator<Item = Self> {
        self.0.lines().map(|line| Self(line.into()))
    }
}

/// Belay's own wording.
impl From<&'static str> for Outgoing {
    fn from(text: &'static str) -> Self {
        Self(text.into())
    }
}

impl From<Outgoing> for String {
    fn from(text: Outgoing) -> Self {
        text.0
    }
}

impl Deref for Outgoing {
    type Target = str;

    fn deref(&self) -> &str {
        &self.0
    }
}

impl fmt::Display for Outgoing {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        self.0.fmt(formatter)
    }
}

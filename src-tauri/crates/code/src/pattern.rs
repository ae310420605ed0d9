//! Regular expressions over bytes that are compiled on first use, since most changes need few of them.

use std::borrow::Cow;
use std::ops::Deref;
use std::sync::OnceLock;

use regex::bytes::{Regex, RegexBuilder};
use serde::Deserialize;

/// `^` and `$` match at each line, and classes such as `\w` are ASCII. In a table it is a list of alternatives.
#[derive(Deserialize)]
#[serde(from = "Vec<String>")]
pub(crate) struct Pattern {
    source: Cow<'static, str>,
    compiled: OnceLock<Regex>,
}

impl Pattern {
    pub const fn new(source: &'static str) -> Self {
        Self { source: Cow::Borrowed(source), compiled: OnceLock::new() }
    }

    pub fn is_in(&self, text: impl AsRef<[u8]>) -> bool {
        self.is_match(text.as_ref())
    }
}

impl From<Vec<String>> for Pattern {
    fn from(alternatives: Vec<String>) -> Self {
        let source = format!("(?:{})", alternatives.join(")|(?:"));
        Self { source: source.into(), compiled: OnceLock::new() }
    }
}

impl Deref for Pattern {
    type Target = Regex;

    fn deref(&self) -> &Regex {
        self.compiled.get_or_init(|| {
            let mut builder = RegexBuilder::new(&self.source);
            let built = builder.unicode(false).multi_line(true).crlf(true).build();
            built.expect("the patterns are part of the program")
        })
    }
}

//! What every format's parser is given, and how it reports.

use std::fmt::Display;
use std::panic::{AssertUnwindSafe, catch_unwind};

use belay_protocol::preview::{
    Preview, PreviewContent, PreviewOptions, PreviewProblem, ProblemCode,
};
use belay_protocol::words::clip;
use belay_protocol::{Error, ErrorCode};
use encoding_rs::Encoding;

/// Problems past this many are only counted.
const MAX_PROBLEMS: usize = 20;

pub(crate) struct Input<'a> {
    pub name: &'a [u8],
    pub text: &'a str,
    /// The file has more after this text, which may stop anywhere.
    pub cut_end: bool,
    pub limit: usize,
    pub options: &'a PreviewOptions,
}

impl<'a> Input<'a> {
    /// The text without a last line that was cut short, unless that is all there is.
    pub fn whole_lines(&self) -> &'a str {
        match self.cut_end.then(|| self.text.rfind(['\n', '\r'])).flatten() {
            Some(end) => &self.text[..=end],
            None => self.text,
        }
    }
}

#[derive(Default)]
pub(crate) struct Report {
    pub truncated: bool,
    problems: Vec<PreviewProblem>,
    unlisted: usize,
}

impl Report {
    pub fn problem(&mut self, code: ProblemCode, message: impl Into<String>) {
        if self.problems.len() < MAX_PROBLEMS {
            self.problems.push(PreviewProblem { code, message: message.into() });
        } else {
            self.unlisted += 1;
        }
    }

    pub fn syntax(&mut self, line: usize, what: impl Display) {
        self.problem(ProblemCode::Syntax, format!("Line {line}: {what}."));
    }

    pub fn finish(mut self, content: PreviewContent) -> Preview {
        if self.unlisted > 0 {
            let message = format!("And {} more.", self.unlisted);
            self.problems.push(PreviewProblem { code: ProblemCode::Syntax, message });
        }
        Preview { content, truncated: self.truncated, problems: self.problems }
    }
}

/// Why nothing can be read from a file, as a sentence.
#[derive(Debug)]
pub(crate) struct Unreadable {
    pub code: ProblemCode,
    pub why: String,
}

impl Unreadable {
    pub fn new(why: impl Into<String>) -> Self {
        Self { code: ProblemCode::Syntax, why: why.into() }
    }

    pub fn damaged(cause: impl Display) -> Self {
        let cause = clip(cause.to_string().trim_end_matches('.'), 200);
        Self::new(format!("The file is damaged or only partly written: {cause}."))
    }

    pub fn limit(why: impl Into<String>) -> Self {
        Self { code: ProblemCode::Limit, why: why.into() }
    }

    pub fn password() -> Self {
        Self::limit("The file is protected by a password, which Belay does not ask for.")
    }

    /// `subject` starts a sentence.
    pub fn into_error(self, subject: impl Display) -> Error {
        let is_limit = self.code == ProblemCode::Limit;
        let code = if is_limit { ErrorCode::TooLarge } else { ErrorCode::Failed };
        let hint = "It can still be accepted, reverted, or opened in its own application.";
        Error::new(code, format!("{subject} cannot be read. {}", self.why), hint)
    }
}

/// Some libraries panic at what they do not expect.
pub(crate) fn guarded<T>(read: impl FnOnce() -> Result<T, Unreadable>) -> Result<T, Unreadable> {
    catch_unwind(AssertUnwindSafe(read)).unwrap_or_else(|_| {
        Err(Unreadable::new("The file is damaged, or holds something that Belay cannot read."))
    })
}

pub(crate) fn undecodable(line: impl Display, encoding: &'static Encoding) -> String {
    let advice = "Choose the encoding that the file was saved in.";
    format!("Line {line} has bytes that are not {}. {advice}", encoding.name())
}

/// Splits off the first line, which ends at LF, CRLF or a lone CR. The rest starts after that ending.
pub(crate) fn first_line(text: &str) -> (&str, &str) {
    let Some(end) = memchr::memchr2(b'\n', b'\r', text.as_bytes()) else {
        return (text, "");
    };
    let (line, rest) = text.split_at(end);
    // Text-mode output on Windows doubles the CR.
    let after = rest.strip_prefix("\r\n").or_else(|| rest.strip_prefix("\r\r\n"));
    (line, after.unwrap_or(&rest[1..]))
}

pub(crate) fn lines(text: &str) -> impl Iterator<Item = &str> {
    lines_with_endings(text).map(|(line, _)| line)
}

/// Each line with its ending, which the last may lack.
pub(crate) fn lines_with_endings(mut text: &str) -> impl Iterator<Item = (&str, &str)> {
    std::iter::from_fn(move || {
        let (line, rest) = (!text.is_empty()).then(|| first_line(text))?;
        let ending = &text[line.len()..text.len() - rest.len()];
        text = rest;
        Some((line, ending))
    })
}

/// The number, from 1, of the line that holds a byte.
pub(crate) fn line_at(text: &str, offset: usize) -> usize {
    let before = &text[..text.floor_char_boundary(offset)];
    lines(before).count() + usize::from(before.is_empty() || before.ends_with(['\n', '\r']))
}

/// Numbers the lines of offsets that only grow, in one pass over the text.
pub(crate) struct LineCounter<'a> {
    text: &'a str,
    offset: usize,
    line: usize,
}

impl<'a> LineCounter<'a> {
    pub fn new(text: &'a str) -> Self {
        Self { text, offset: 0, line: 1 }
    }

    pub fn at(&mut self, offset: usize) -> usize {
        let offset = self.text.floor_char_boundary(offset).max(self.offset);
        self.line += line_at(&self.text[self.offset..], offset - self.offset) - 1;
        self.offset = offset;
        self.line
    }
}

//! A version as lines of text: indentation, comments, and what follows a value.

use std::borrow::Cow;
use std::cell::OnceCell;
use std::ops::Range;

use foldhash::HashMap;

use super::Entries;
use crate::align::digest;
use crate::compare::TextEdit;
use crate::reading::{first_line, lines, lines_with_endings};
use crate::tree::version::Version;
use crate::tree::{Form, Syntax, Value};
use crate::{json, yaml};

const INDENT: [char; 2] = [' ', '\t'];

pub struct SourceText<'t> {
    pub version: &'t Version<'t>,
    /// With a final line break, even if the file has none.
    pub text: Cow<'t, str>,
    pub newline: &'t str,
    /// One level of indentation.
    pub unit: &'t str,
    line_counts: OnceCell<HashMap<u64, usize>>,
}

impl<'t> SourceText<'t> {
    pub fn new(version: &'t Version<'t>) -> Self {
        let text = version.tree.text;
        let first = lines_with_endings(text).next().map(|(_, ending)| ending);
        let newline = first.filter(|it| !it.is_empty()).unwrap_or("\n");
        let is_entry =
            |line: &&str| !line.trim_start().starts_with(['*', '/']) && !line.trim().is_empty();
        let unit = lines(text).filter(is_entry).map(indentation).find(|it| !it.is_empty());
        let text = match text.is_empty() || text.ends_with(['\n', '\r']) {
            true => text.into(),
            false => format!("{text}{newline}").into(),
        };
        Self { version, text, newline, unit: unit.unwrap_or(""), line_counts: OnceCell::new() }
    }

    /// Merged edits of `text`, as edits of a file that may have no final line break, and then gains none.
    pub fn unterminated(&self, mut edits: Vec<TextEdit>) -> Vec<TextEdit> {
        let length = self.version.tree.text.len();
        if let Some(TextEdit { range, text }) = edits.last_mut().filter(|it| it.range.end > length)
        {
            if range.start > length {
                text.insert_str(0, self.newline);
            }
            *range = range.start.min(length)..length;
            if text.is_empty() && self.text[..range.start].ends_with(self.newline) {
                range.start -= self.newline.len();
            }
            text.truncate(text.strip_suffix(self.newline).unwrap_or(text).len());
        }
        edits
    }

    /// What the line that holds a byte starts with.
    pub fn indentation(&self, at: usize) -> &str {
        indentation(&self.text[self.version.line_start(at)..])
    }

    /// What the further lines of an entry are indented from.
    pub fn margin(&self, entry: Value, parent: Value) -> Cow<'_, str> {
        match parent.is_block() && self.version.tree.syntax == Syntax::Yaml {
            true => " ".repeat(entry.entry() - self.version.line_start(entry.entry())).into(),
            false => self.indentation(entry.entry()).into(),
        }
    }

    pub fn begins_line(&self, at: usize) -> bool {
        let before = self.text[..at].trim_end_matches(INDENT);
        before.is_empty() || before.ends_with(['\n', '\r'])
    }

    pub fn next_line(&self, at: usize) -> usize {
        self.text.len() - first_line(&self.text[at..]).1.len()
    }

    pub fn is_one_line(&self, start: usize, end: usize) -> bool {
        self.version.line(start) == self.version.line(end)
    }

    /// The rest of a value's line after any comma, if it holds no more than a comment.
    pub fn tail(&self, value: Value) -> Option<Range<usize>> {
        let rest = &self.text[value.end()..];
        let rest = rest.trim_start_matches(INDENT).strip_prefix(',').unwrap_or(rest);
        let start = self.text.len() - rest.len();
        let mut rest = rest.trim_start_matches(INDENT);
        if let Some((comment, after)) = rest.strip_prefix("/*").and_then(|it| it.split_once("*/")) {
            rest = (!comment.contains('\n')).then(|| after.trim_start_matches(INDENT))?;
        }
        let at = rest.starts_with(['\n', '\r', '#']) || rest.starts_with("//");
        let at = at.then(|| self.text.len() - rest.len())?;
        Some(start..at + first_line(rest).0.len())
    }

    pub fn comma_after(&self, value: Value) -> Option<usize> {
        let at = match self.version.tree.syntax {
            Syntax::Yaml | Syntax::Toml => yaml::skip_blanks(&self.text, value.end()),
            _ => json::skip_blanks(&self.text, value.end()),
        };
        self.text[at..].starts_with(',').then_some(at)
    }

    pub(super) fn has_entry_a_line(&self, Entries { collection, all, .. }: &Entries) -> bool {
        let has_own_lines = |&entry: &Value| {
            let holds_comma =
                |tail: Range<usize>| self.comma_after(entry).is_none_or(|at| at < tail.start);
            self.begins_line(entry.entry()) && self.tail(entry).is_some_and(holds_comma)
        };
        match collection.node().form {
            Form::Block => {
                self.version.tree.syntax == Syntax::Yaml || all.iter().all(has_own_lines)
            }
            Form::Flow => !all.is_empty() && all.iter().all(has_own_lines),
            Form::Pair | Form::Implied => false,
        }
    }

    /// How often it has this line, however indented.
    pub fn count(&self, line: &str) -> usize {
        let counts = self.line_counts.get_or_init(|| {
            let mut counts = HashMap::default();
            lines(&self.text).for_each(|line| *counts.entry(digest(line.trim())).or_default() += 1);
            counts
        });
        counts.get(&digest(line.trim())).copied().unwrap_or(0)
    }

    /// The `#` comments and blank lines from the start of a line on.
    pub fn remarks_from(&self, start: usize) -> Range<usize> {
        let is_remark = |&at: &usize| {
            let line = first_line(&self.text[at..]).0.trim();
            at < self.text.len() && (line.is_empty() || line.starts_with('#'))
        };
        let mut starts = std::iter::successors(Some(start), |&at| Some(self.next_line(at)));
        start..starts.find(|at| !is_remark(at)).unwrap_or(start)
    }
}

pub fn indentation(line: &str) -> &str {
    &line[..line.len() - line.trim_start_matches(INDENT).len()]
}

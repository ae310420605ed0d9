//! Keeps the start and the end of any amount of output, as plain text.

use std::collections::VecDeque;
use std::str::Chars;

use belay_guard::Redactor;

/// Raw bytes kept for each character of the limit. Colours and redrawn lines take up most of some output.
const BYTES_PER_CHAR: usize = 16;
/// Set aside for the note that stands for the cut.
const NOTE_CHARS: usize = 120;
/// A cut moves this far to fall between lines.
const MAX_LINE_BYTES: usize = 400;

pub struct HeadAndTail {
    max_chars: usize,
    head: Vec<u8>,
    tail: VecDeque<u8>,
    total: u64,
}

impl HeadAndTail {
    pub fn new(max_chars: usize) -> Self {
        Self { max_chars, head: Vec::new(), tail: VecDeque::new(), total: 0 }
    }

    pub fn push(&mut self, bytes: &[u8]) {
        let room = self.max_chars.saturating_mul(BYTES_PER_CHAR);
        self.total += bytes.len() as u64;
        let (first, rest) = bytes.split_at(bytes.len().min(room - self.head.len()));
        self.head.extend(first);
        self.tail.extend(rest);
        self.tail.drain(..self.tail.len().saturating_sub(room));
    }

    pub fn ends_with(&self, bytes: &[u8]) -> bool {
        let kept = self.head.iter().chain(&self.tail);
        kept.rev().take(bytes.len()).eq(bytes.iter().rev())
    }

    pub fn total(&self) -> u64 {
        self.total
    }

    /// It is redacted before it is cut, which could leave half a secret.
    pub fn text(mut self, redactor: &Redactor) -> String {
        if self.total == (self.head.len() + self.tail.len()) as u64 {
            self.head.extend(self.tail);
            return clip(&redactor.redact(&plain(&self.head)), self.max_chars);
        }
        let (head, tail) = (plain(&self.head), plain(self.tail.make_contiguous()));
        join_ends(&redactor.redact(&head), &redactor.redact(&tail), self.total, self.max_chars)
    }
}

/// Text over `max_chars` keeps its start and end, and says what was cut.
pub fn clip(text: &str, max_chars: usize) -> String {
    match text.chars().nth(max_chars) {
        None => text.into(),
        Some(_) => join_ends(text, text, text.len() as u64, max_chars),
    }
}

fn join_ends(head: &str, tail: &str, total: u64, max_chars: usize) -> String {
    let half = max_chars.saturating_sub(NOTE_CHARS) / 2;
    let head = &head[..head.char_indices().nth(half).map_or(head.len(), |(at, _)| at)];
    let tail =
        &tail[tail.char_indices().rev().take(half).last().map_or(tail.len(), |(at, _)| at)..];
    let head =
        head.rsplit_once('\n').filter(|it| it.1.len() < MAX_LINE_BYTES).map_or(head, |it| it.0);
    let tail =
        tail.split_once('\n').filter(|it| it.0.len() < MAX_LINE_BYTES).map_or(tail, |it| it.1);
    let cut = total.saturating_sub((head.len() + tail.len()) as u64);
    format!("{head}\n[{cut} of {total} bytes cut here. Ask for less to see them.]\n{tail}")
}

/// Drops escapes and control characters, and keeps the last state of a line that was redrawn.
pub fn plain(bytes: &[u8]) -> String {
    let raw = String::from_utf8_lossy(bytes);
    let (mut text, mut chars) = (String::new(), raw.chars());
    let (mut line_start, mut has_returned) = (0, false);
    while let Some(next) = chars.next() {
        match next {
            '\x1b' => skip_escape(&mut chars),
            '\r' => has_returned = true,
            '\n' => {
                text.push('\n');
                (line_start, has_returned) = (text.len(), false);
            }
            '\x08' if text.len() > line_start => _ = text.pop(),
            _ if next.is_control() && next != '\t' => {}
            _ => {
                if std::mem::take(&mut has_returned) {
                    text.truncate(line_start);
                }
                text.push(next);
            }
        }
    }
    text
}

/// No escape reaches past its line, so a broken one hides little.
fn skip_escape(chars: &mut Chars) {
    let mut take = || chars.clone().next().filter(|&next| next != '\n').and_then(|_| chars.next());
    match take() {
        Some('[') => while take().is_some_and(|next| !('@'..='~').contains(&next)) {},
        Some(']' | 'P' | '_' | '^' | 'X') => {
            let end = std::iter::from_fn(&mut take).find(|next| matches!(next, '\x07' | '\x1b'));
            if end == Some('\x1b') {
                take();
            }
        }
        Some(' '..='/') => _ = take(),
        _ => {}
    }
}

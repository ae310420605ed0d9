//! Reads one JSON value into a tree.
//!
//! serde_json would round numbers, tells no places, and gives nothing of a value that is broken further on.

use std::ops::Range;

use crate::tree::{Kind, Node, Span, Stop, Tree};

/// The first offset from `at` that is neither white space nor in a finished comment.
pub fn skip_blanks(text: &str, mut at: usize) -> usize {
    loop {
        match &text.as_bytes()[at..] {
            [b' ' | b'\t' | b'\n' | b'\r', ..] => at += 1,
            // Files joined end to end may each have a byte order mark.
            [0xEF, 0xBB, 0xBF, ..] => at += 3,
            [b'/', b'/', ..] => at += text[at..].find(['\n', '\r']).unwrap_or(text.len() - at),
            [b'/', b'*', ..] if let Some(length) = text[at + 2..].find("*/") => at += length + 4,
            _ => return at,
        }
    }
}

pub struct Scanner<'t, 'a> {
    tree: &'t mut Tree<'a>,
    text: &'a str,
    at: usize,
}

impl<'t, 'a> Scanner<'t, 'a> {
    /// Gives where the value ends, or where and why reading stopped. `max_items` is for an array at the top.
    pub fn read(
        tree: &'t mut Tree<'a>,
        within: Range<usize>,
        max_items: usize,
    ) -> (usize, Option<Stop>) {
        let mut scanner = Self { text: &tree.text[..within.end], tree, at: within.start };
        let stop = scanner.document(max_items).err();
        (scanner.at, stop)
    }

    fn document(&mut self, max_items: usize) -> Result<(), Stop> {
        let mut items = 0;
        loop {
            let in_object = self.tree.parent().kind == Kind::Object;
            if self.tree.depth() == 1 && !in_object {
                if items == max_items {
                    return Err(Stop::Enough);
                }
                items += 1;
            }
            let entry = self.at as u32;
            let key = if in_object { self.key()? } else { Span::default() };
            let head = self.at as u32;
            let first = self.next()?;
            let start = self.at;
            let (kind, json) = self.opener_or_scalar(first)?;
            let value = (start..self.at).into();
            self.tree.add(Node { kind, entry, head, value, key, json, ..Node::default() })?;
            if !self.advance_to_entry(kind.is_collection())? {
                return Ok(());
            }
        }
    }

    /// Passes closing brackets and commas. False at the end of the whole value.
    fn advance_to_entry(&mut self, mut opened: bool) -> Result<bool, Stop> {
        while self.tree.depth() > 0 {
            let closer = if self.tree.parent().kind == Kind::Array { b']' } else { b'}' };
            let comma = !opened && self.next()? == b',';
            self.at += usize::from(comma);
            // A comma may trail, as in tsconfig.json.
            if self.next()? == closer {
                self.at += 1;
                self.tree.close(self.at);
                opened = false;
            } else if comma || opened {
                return Ok(true);
            } else {
                return Err(self.expected(&format!("a comma or {}", char::from(closer))));
            }
        }
        Ok(false)
    }

    fn key(&mut self) -> Result<Span, Stop> {
        if self.next()? != b'"' {
            return Err(self.expected("a key in double quotes"));
        }
        let key = self.string()?;
        if self.next()? != b':' {
            return Err(self.expected("a colon"));
        }
        self.at += 1;
        Ok(key)
    }

    fn opener_or_scalar(&mut self, first: u8) -> Result<(Kind, Span), Stop> {
        let kind = match first {
            b'[' => Kind::Array,
            b'{' => Kind::Object,
            b'"' => return Ok((Kind::String, self.string()?)),
            _ => return self.word(),
        };
        self.at += 1;
        Ok((kind, Span::default()))
    }

    fn string(&mut self) -> Result<Span, Stop> {
        let start = self.at;
        self.at += 1;
        loop {
            self.at += match &self.text.as_bytes()[self.at..] {
                [b'"', ..] => break,
                [b'\\', b'"' | b'\\' | b'/' | b'b' | b'f' | b'n' | b'r' | b't', ..] => 2,
                [b'\\', b'u', rest @ ..] if rest.iter().take(4).all(u8::is_ascii_hexdigit) => 2,
                [b'\\', ..] => {
                    self.at += 1;
                    return Err(self.expected("a known escape after the backslash"));
                }
                [] | [..0x20, ..] => return Err(self.expected("a closing quote")),
                _ => 1,
            };
        }
        self.at += 1;
        Ok((start..self.at).into())
    }

    fn word(&mut self) -> Result<(Kind, Span), Stop> {
        let rest = &self.text[self.at..];
        let length =
            rest.bytes().take_while(|b| b.is_ascii_alphanumeric() || b"+-.".contains(b)).count();
        let written = (self.at..self.at + length).into();
        let read = match &rest[..length] {
            "true" | "false" | "null" => (Kind::Literal, written),
            // A number at the very end of an open array or object may have more digits to come.
            _ if length == rest.len() && self.tree.depth() > 0 => {
                self.at += length;
                return Err(unfinished());
            }
            // Python writes these. Strict JSON can only carry them as strings.
            word @ ("NaN" | "Infinity" | "-Infinity") => {
                (Kind::Number, self.tree.spell_string(word))
            }
            word if is_number(word) => (Kind::Number, written),
            _ => return Err(self.expected("a value")),
        };
        self.at += length;
        Ok(read)
    }

    fn next(&mut self) -> Result<u8, Stop> {
        self.at = skip_blanks(self.text, self.at);
        if self.text[self.at..].starts_with("/*") {
            self.at = self.text.len();
        }
        self.text.as_bytes().get(self.at).copied().ok_or_else(unfinished)
    }

    fn expected(&self, what: &str) -> Stop {
        let found = self.text[self.at..].chars().next();
        found.map_or_else(unfinished, |found| {
            Stop::Syntax(format!("expected {what}, but found {found:?}"))
        })
    }
}

fn unfinished() -> Stop {
    Stop::Syntax("the value is not finished".into())
}

fn is_number(word: &str) -> bool {
    word.starts_with(|first: char| first == '-' || first.is_ascii_digit())
        && serde_json::from_str::<serde::de::IgnoredAny>(word).is_ok()
}

//! Copies a JSON value token by token, without its blanks and comments.
//!
//! serde_json would round numbers, and gives nothing of a value that is broken further on.

pub const MAX_DEPTH: usize = 500;

pub struct Scan {
    /// Strict JSON, or empty. After a fault it holds all that came before, with its brackets closed.
    pub json: String,
    /// Where the value ends, or the fault is.
    pub end: usize,
    pub fault: Option<Fault>,
}

pub enum Fault {
    Unfinished,
    Expected(&'static str),
    TooDeep,
    /// The top-level array has more items than were asked for.
    Enough,
}

pub fn scan(text: &str, start: usize, max_items: usize) -> Scan {
    let mut scanner =
        Scanner { text, at: start, json: String::new(), sound: 0, closers: Vec::new() };
    let fault = scanner.value(max_items).err();
    let Scanner { at, mut json, sound, closers, .. } = scanner;
    json.truncate(sound);
    json.extend(closers.iter().rev().map(|&closer| char::from(closer)));
    Scan { json, end: at, fault }
}

/// The first offset from `at` that is neither white space nor in a finished comment.
pub fn skip_blanks(text: &str, mut at: usize) -> usize {
    loop {
        match &text.as_bytes()[at..] {
            // Files joined end to end may each have a byte order mark.
            [0xEF, 0xBB, 0xBF, ..] => at += 3,
            [b' ' | b'\t' | b'\n' | b'\r', ..] => at += 1,
            [b'/', b'/', ..] => at += text[at..].find(['\n', '\r']).unwrap_or(text.len() - at),
            [b'/', b'*', ..] if let Some(length) = text[at + 2..].find("*/") => at += length + 4,
            _ => return at,
        }
    }
}

struct Scanner<'a> {
    text: &'a str,
    at: usize,
    json: String,
    /// The length of `json` at which `closers` make it whole.
    sound: usize,
    closers: Vec<u8>,
}

impl Scanner<'_> {
    fn value(&mut self, max_items: usize) -> Result<(), Fault> {
        let mut items = 0;
        loop {
            if self.closers == b"]" {
                if items == max_items {
                    return Err(Fault::Enough);
                }
                items += 1;
            }
            if self.closers.last() == Some(&b'}') {
                self.key()?;
            }
            let opened = self.open_or_scalar()?;
            self.sound = self.json.len();
            if !self.advance_to_member(opened)? {
                return Ok(());
            }
        }
    }

    /// Passes closing brackets and commas. False at the end of the whole value.
    fn advance_to_member(&mut self, mut opened: bool) -> Result<bool, Fault> {
        while let Some(&closer) = self.closers.last() {
            let comma = !opened && self.next()? == b',';
            self.at += usize::from(comma);
            // A comma may trail, as in tsconfig.json.
            if self.next()? == closer {
                self.at += 1;
                self.closers.pop();
                self.json.push(char::from(closer));
                self.sound = self.json.len();
                opened = false;
            } else if comma || opened {
                self.json.extend(comma.then_some(','));
                return Ok(true);
            } else {
                return Err(self.expected(if closer == b']' {
                    "a comma or ]"
                } else {
                    "a comma or }"
                }));
            }
        }
        Ok(false)
    }

    fn key(&mut self) -> Result<(), Fault> {
        if self.next()? != b'"' {
            return Err(self.expected("a key in double quotes"));
        }
        self.string()?;
        if self.next()? != b':' {
            return Err(self.expected("a colon"));
        }
        self.at += 1;
        self.json.push(':');
        Ok(())
    }

    /// True if an array or object began.
    fn open_or_scalar(&mut self) -> Result<bool, Fault> {
        let (opener, closer) = match self.next()? {
            b'[' => ('[', b']'),
            b'{' => ('{', b'}'),
            b'"' => return self.string().map(|()| false),
            _ => return self.word().map(|()| false),
        };
        if self.closers.len() == MAX_DEPTH {
            return Err(Fault::TooDeep);
        }
        self.at += 1;
        self.json.push(opener);
        self.closers.push(closer);
        Ok(true)
    }

    fn string(&mut self) -> Result<(), Fault> {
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
        self.json.push_str(&self.text[start..self.at]);
        Ok(())
    }

    fn word(&mut self) -> Result<(), Fault> {
        let rest = &self.text[self.at..];
        let length =
            rest.bytes().take_while(|b| b.is_ascii_alphanumeric() || b"+-.".contains(b)).count();
        let word = &rest[..length];
        // A number at the very end of an open array or object may have more digits to come.
        let may_go_on = length == rest.len() && !self.closers.is_empty();
        if may_go_on && !matches!(word, "true" | "false" | "null") {
            self.at += length;
            return Err(Fault::Unfinished);
        }
        if matches!(word, "true" | "false" | "null") || is_number(word) {
            self.json.push_str(word);
        } else if matches!(word, "NaN" | "Infinity" | "-Infinity") {
            // Python writes these. Strict JSON can only carry them as strings.
            self.json.extend(["\"", word, "\""]);
        } else {
            return Err(self.expected("a value"));
        }
        self.at += length;
        Ok(())
    }

    fn next(&mut self) -> Result<u8, Fault> {
        self.at = skip_blanks(self.text, self.at);
        if self.text[self.at..].starts_with("/*") {
            self.at = self.text.len();
        }
        self.text.as_bytes().get(self.at).copied().ok_or(Fault::Unfinished)
    }

    fn expected(&self, what: &'static str) -> Fault {
        if self.at == self.text.len() { Fault::Unfinished } else { Fault::Expected(what) }
    }
}

fn is_number(word: &str) -> bool {
    word.starts_with(|first: char| first == '-' || first.is_ascii_digit())
        && serde_json::from_str::<serde::de::IgnoredAny>(word).is_ok()
}

//! A file that was saved in another encoding, or read in one and saved so.

use std::borrow::Cow;
use std::collections::{HashMap, HashSet};

use belay_protocol::{Error, ErrorCode, Result};
use encoding_rs::{Encoding, UTF_8, WINDOWS_1252};

use super::counted;
use super::endings::lines;
use crate::decoded::{Decoded, encode};

pub(super) struct Version<'a> {
    pub read: Decoded<'a>,
    /// Without the mark. UTF-16 is here as UTF-8, and anything else as it was saved.
    pub body: Cow<'a, [u8]>,
}

impl<'a> Version<'a> {
    pub fn new(bytes: &'a [u8]) -> Self {
        let read = Decoded::new(bytes, UTF_8);
        let body = match read.encoding == UTF_8 {
            true => Cow::Borrowed(&bytes[read.mark.len()..]),
            false => Cow::Owned(read.text.as_bytes().into()),
        };
        Self { read, body }
    }

    pub fn is_binary(&self) -> bool {
        self.body.contains(&0) || (self.read.malformed && self.read.encoding != UTF_8)
    }

    /// Another body as a file with this one's mark and encoding.
    pub fn written_alike(&self, body: Vec<u8>) -> Result<Vec<u8>> {
        if self.read.encoding == UTF_8 {
            return Ok([self.read.mark, &body].concat());
        }
        let encoded = str::from_utf8(&body).ok().and_then(|text| encode(text, self.read.encoding));
        Ok([self.read.mark, &encoded.ok_or_else(|| self.read.unwritable())?].concat())
    }
}

/// What has become of one line.
enum Harm<'a> {
    /// It is not UTF-8, in a file that was.
    LeftUtf8,
    /// It is UTF-8, in a file that was not.
    BecameUtf8,
    /// UTF-8 was read as a Western encoding and saved again, so that `é` is `Ã©`. This is how it was.
    Garbled(String),
    /// Its characters beyond ASCII are now `?` or `\u{fffd}`. This is how it was.
    Replaced(&'a [u8]),
}

pub(super) fn mark_damage(old: &Version, new: &Version) -> Option<String> {
    let is_comparable =
        old.read.encoding == new.read.encoding && !old.body.is_empty() && !new.body.is_empty();
    let what = if new.read.mark.is_empty() { "removed" } else { "added" };
    (is_comparable && old.read.mark != new.read.mark)
        .then(|| format!("A byte order mark was {what}."))
}

pub(super) fn damage(old: &Version, new: &Version) -> Option<String> {
    if old.body.is_empty() || new.body.is_empty() {
        return None;
    } else if new.is_binary() {
        return Some(
            "The file now holds NUL bytes, as UTF-16 with no byte order mark does.".into(),
        );
    } else if old.read.encoding != new.read.encoding {
        let name =
            |it: &Version| if it.read.malformed { "another" } else { it.read.encoding.name() };
        return Some(format!("The encoding went from {} to {}.", name(old), name(new)));
    }
    let harms = harms(&old.body, &new.body);
    let (first, harm) = harms.first()?;
    let what = match harm {
        Harm::LeftUtf8 => "The file is no longer UTF-8",
        Harm::BecameUtf8 => "UTF-8 was written into a file of another encoding",
        Harm::Garbled(_) => "Characters are garbled, as é is into Ã©",
        Harm::Replaced(_) => "Characters were replaced by ? or \u{fffd}",
    };
    Some(format!("{what}, in {} from line {} on.", counted(harms.len(), "line"), first + 1))
}

/// The new body, as the old one's encoding has it.
pub(super) fn restored(old: &Version, new: &Version, named: Option<&str>) -> Result<Vec<u8>> {
    let named = named.map(|label| crate::encoding(Some(label))).transpose()?;
    let other = || {
        named.ok_or_else(|| {
            Error::new(
                ErrorCode::Failed,
                "One of the two versions is not UTF-8, and Belay does not guess its encoding.",
                "Name that encoding, such as windows-1252 or shift_jis. On the command line, use --encoding.",
            )
        })
    };
    let decoded = |bytes, encoding: &'static Encoding| {
        let text = encoding.decode_without_bom_handling_and_without_replacement(bytes);
        text.map(|text| text.into_owned().into_bytes()).ok_or_else(|| misfit(encoding))
    };
    if new.is_binary() {
        let body = decoded(&new.body, other()?)?;
        return if body.contains(&0) { Err(misfit(other()?)) } else { Ok(body) };
    }

    let mut harms = harms(&old.body, &new.body).into_iter().peekable();
    let mut body = Vec::with_capacity(new.body.len());
    for (number, line) in lines(&new.body).enumerate() {
        match harms.next_if(|(at, _)| *at == number).map(|(_, harm)| harm) {
            None => body.extend(line.text),
            Some(Harm::Replaced(text)) => body.extend(text),
            Some(Harm::Garbled(text)) => body.extend(text.as_bytes()),
            Some(Harm::LeftUtf8) => body.extend(decoded(line.text, other()?)?),
            Some(Harm::BecameUtf8) => {
                let (text, encoding) = (String::from_utf8_lossy(line.text), other()?);
                body.extend(
                    &*encode(&text, encoding).ok_or_else(|| lacking(number + 1, encoding))?,
                );
            }
        }
        body.extend(line.ending);
    }
    Ok(body)
}

fn lacking(line: usize, encoding: &'static Encoding) -> Error {
    let message = format!("Line {line} has a character that {} lacks.", encoding.name());
    Error::new(ErrorCode::Failed, message, "Name another encoding, or revert that line first.")
}

fn misfit(encoding: &'static Encoding) -> Error {
    let message = format!("The file is not text in {}.", encoding.name());
    Error::new(ErrorCode::Failed, message, "Name the encoding that it was saved in.")
}

/// By the index of the new line.
fn harms<'a>(old: &'a [u8], new: &[u8]) -> Vec<(usize, Harm<'a>)> {
    let is_utf8 = |text: &[u8]| str::from_utf8(text).is_ok();
    if old.is_ascii() && is_utf8(new) {
        return Vec::new();
    }
    let known: HashSet<_> = lines(old).map(|line| line.text).collect();
    let wide = || known.iter().copied().filter(|text| !text.is_ascii());
    let other = wide().filter(|text| !is_utf8(text)).count();
    let was_other = other * 2 > wide().count();
    let changed =
        || lines(new).map(|line| line.text).enumerate().filter(|(_, text)| !known.contains(text));
    let has_survivors = lines(new).any(|line| !line.text.is_ascii() && known.contains(line.text));
    // A short line of another encoding can pass for UTF-8.
    let all_left = !has_survivors && !is_utf8(new);

    let mut by_ascii: HashMap<_, Option<&[u8]>> = HashMap::new();
    for text in wide() {
        by_ascii.entry(ascii_part(text)).and_modify(|only| *only = None).or_insert(Some(text));
    }
    let harm = |text: &[u8]| {
        let Ok(valid) = str::from_utf8(text) else {
            return (other == 0).then_some(Harm::LeftUtf8);
        };
        let marks = |text: &[u8]| String::from_utf8_lossy(text).matches('?').count();
        let is_stripped = valid.chars().all(|c| c.is_ascii() || c == char::REPLACEMENT_CHARACTER);
        let earlier =
            is_stripped.then(|| by_ascii.get(&ascii_part(text)).copied().flatten()).flatten();
        match earlier {
            Some(was) if !valid.is_ascii() || (!has_survivors && marks(text) > marks(was)) => {
                Some(Harm::Replaced(was))
            }
            _ if valid.is_ascii() => None,
            _ if was_other => Some(Harm::BecameUtf8),
            _ if all_left && other == 0 => Some(Harm::LeftUtf8),
            _ => ungarbled(valid).map(Harm::Garbled),
        }
    };
    let mut harms: Vec<_> = changed().filter_map(|(at, text)| Some((at, harm(text)?))).collect();
    // Garbled text that was added on purpose, as to a test, leaves the lines that were there alone.
    let undoes =
        |harm: &Harm| matches!(harm, Harm::Garbled(text) if known.contains(text.as_bytes()));
    if has_survivors && !harms.iter().any(|(_, harm)| undoes(harm)) {
        harms.retain(|(_, harm)| !matches!(harm, Harm::Garbled(_)));
    }
    harms
}

/// What a line keeps when its other characters are replaced.
fn ascii_part(text: &[u8]) -> Vec<u8> {
    text.iter().copied().filter(|&byte| byte.is_ascii() && byte != b'?').collect()
}

/// The UTF-8 that reads as `text` in Latin-1 or windows-1252.
fn ungarbled(text: &str) -> Option<String> {
    let byte = |character: char| {
        let by_table = || Some(encode(character.encode_utf8(&mut [0; 4]), WINDOWS_1252)?[0]);
        u8::try_from(character).ok().or_else(by_table)
    };
    String::from_utf8(text.chars().map(byte).collect::<Option<_>>()?).ok()
}

//! A file's text, and the way from edits of that text back to its bytes.

use std::borrow::Cow;
use std::ops::Range;

use belay_protocol::{Error, ErrorCode, Result};
use encoding_rs::{Encoding, UTF_8, UTF_16BE, UTF_16LE};

/// What takes the place of a stretch of text.
#[derive(Debug, Clone, PartialEq, Eq)]
pub(crate) struct TextEdit {
    pub range: Range<usize>,
    pub text: String,
}

pub(crate) struct Decoded<'a> {
    /// Without the byte order mark.
    pub text: Cow<'a, str>,
    pub encoding: &'static Encoding,
    pub malformed: bool,
    pub mark: &'a [u8],
    body: &'a [u8],
}

impl<'a> Decoded<'a> {
    pub fn new(bytes: &'a [u8], encoding: &'static Encoding) -> Self {
        let (text, encoding, malformed) = encoding.decode(bytes);
        let (mark, body) = bytes.split_at(Encoding::for_bom(bytes).map_or(0, |(_, length)| length));
        Self { text, encoding, malformed, mark, body }
    }

    /// The file with these edits, and every other byte as it was. Edits at one point keep their order.
    pub fn edited(&self, mut edits: Vec<TextEdit>) -> Result<Vec<u8>> {
        edits.sort_by_key(|edit| (edit.range.start, edit.range.end));
        let mut bytes = Vec::with_capacity(self.mark.len() + self.body.len());
        bytes.extend(self.mark);
        let (mut at, mut rest) = (0, self.body);
        for TextEdit { range, text } in edits {
            let (Some(kept), Some(gone)) =
                (self.text.get(at..range.start), self.text.get(range.clone()))
            else {
                let hint = "Decide them one at a time.";
                return Err(Error::new(ErrorCode::Conflict, "These changes overlap.", hint));
            };
            bytes.extend(self.take(&mut rest, kept)?);
            self.take(&mut rest, gone)?;
            bytes.extend(&*encode(&text, self.encoding).ok_or_else(|| self.unwritable())?);
            at = range.end;
        }
        bytes.extend(rest);
        Ok(bytes)
    }

    /// Splits off the bytes that `text` was read from.
    fn take(&self, rest: &mut &'a [u8], text: &str) -> Result<&'a [u8]> {
        let length = if self.malformed && self.encoding == UTF_8 {
            Some(lossy_length(rest, text.len()))
        } else {
            encode(text, self.encoding).filter(|bytes| rest.starts_with(bytes)).map(|it| it.len())
        };
        length.and_then(|length| rest.split_off(..length)).ok_or_else(|| self.unwritable())
    }

    pub fn unwritable(&self) -> Error {
        Error::new(
            ErrorCode::Failed,
            format!("This change cannot be written exactly in {}.", self.encoding.name()),
            "Choose the encoding that the file was saved in, or decide by lines.",
        )
    }
}

/// Nothing, if the encoding lacks one of the characters.
pub(crate) fn encode<'a>(text: &'a str, encoding: &'static Encoding) -> Option<Cow<'a, [u8]>> {
    // encoding_rs reads UTF-16, but does not write it.
    if encoding == UTF_16LE {
        Some(text.encode_utf16().flat_map(u16::to_le_bytes).collect())
    } else if encoding == UTF_16BE {
        Some(text.encode_utf16().flat_map(u16::to_be_bytes).collect())
    } else {
        let (bytes, _, lacking) = encoding.encode(text);
        (!lacking).then_some(bytes)
    }
}

/// How many of these bytes decode to `wanted` bytes of text, when each faulty run has become one character.
fn lossy_length(bytes: &[u8], mut wanted: usize) -> usize {
    // No run of faults is longer than its character, so the answer lies within this much.
    let bytes = &bytes[..bytes.len().min(wanted)];
    let mut length = 0;
    for chunk in bytes.utf8_chunks() {
        if wanted <= chunk.valid().len() {
            return length + wanted;
        }
        length += chunk.valid().len() + chunk.invalid().len();
        wanted =
            wanted.saturating_sub(chunk.valid().len() + char::REPLACEMENT_CHARACTER.len_utf8());
    }
    length
}

//! The step from bytes to text and back, for the formats that are text.

use std::borrow::Cow;

use belay_protocol::Result;

use super::Pair;
use crate::align::SIDES;
use crate::decoded::{Decoded, TextEdit};

/// Both versions, decoded and without their byte order marks.
pub(crate) struct Texts<'a> {
    pub old: &'a str,
    pub new: &'a str,
    versions: [Decoded<'a>; 2],
}

impl<'a> Texts<'a> {
    pub fn decode(pair: &Pair<'a>) -> Result<Self> {
        let encoding = crate::encoding(pair.options.encoding.as_deref())?;
        let mut versions = pair.bytes.map(|bytes| Decoded::new(bytes, encoding));
        let [old, new] = SIDES.map(|side| {
            let text: &'a str = match std::mem::take(&mut versions[side].text) {
                Cow::Borrowed(text) => text,
                Cow::Owned(text) => &pair.keep(side, vec![text])[0],
            };
            versions[side].text = text.into();
            text
        });
        Ok(Self { old, new, versions })
    }

    /// For texts that were made from a format that is none.
    pub fn made([old, new]: [&'a str; 2]) -> Self {
        Self { old, new, versions: [(); 2].map(|()| Decoded::new(b"", encoding_rs::UTF_8)) }
    }

    /// One side's bytes, with edits that were taken from the other.
    pub fn edited(&self, side: usize, edits: Vec<TextEdit>) -> Result<Vec<u8>> {
        let (target, source) = (&self.versions[side], &self.versions[1 - side]);
        // What stands for bytes that did not decode must never be written in their place.
        let is_lossy = |edit: &TextEdit| edit.text.contains(char::REPLACEMENT_CHARACTER);
        if (source.malformed || target.malformed) && edits.iter().any(is_lossy) {
            return Err(if source.malformed { source } else { target }.unwritable());
        }
        target.edited(edits)
    }

    /// A sentence, if some bytes did not decode.
    pub fn problems(&self) -> impl Iterator<Item = String> {
        self.versions.iter().filter(|version| version.malformed).take(1).map(|version| {
            format!(
                "Some bytes are not {}, and changes to them may not show. \
                 Choose the encoding that the file was saved in.",
                version.encoding.name()
            )
        })
    }
}

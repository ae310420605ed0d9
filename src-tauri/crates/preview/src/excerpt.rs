//! The part of a file that a preview needs, so that a huge one costs no more than a large one.

use std::fs::File;
use std::io::{self, Read};

use belay_protocol::preview::PreviewOptions;
use belay_protocol::{Error, ErrorCode, Result};
use serde::{Deserialize, Serialize};

use crate::formats::{self, Format, MIB};

/// Read for each row or line asked for, above a floor that leaves room for very long ones.
const BYTES_PER_LINE: u64 = 256;
const FLOOR: u64 = 8 * MIB;

pub enum Source {
    /// Open for reading, at its start.
    File(File),
    Bytes(Vec<u8>),
}

#[derive(Serialize, Deserialize)]
pub(crate) struct Excerpt {
    #[serde(skip)]
    pub bytes: Vec<u8>,
    /// Of the whole file.
    pub size: u64,
    pub cut_end: bool,
}

impl Excerpt {
    pub fn take(name: &[u8], source: Source, options: &PreviewOptions) -> Result<Self> {
        let format = Format::of(name).spec();
        let budget = match format.read {
            formats::Read::Bytes(_) => format.max_bytes,
            formats::Read::Text(_) => {
                (crate::limit(options) as u64 * BYTES_PER_LINE).max(FLOOR).min(format.max_bytes)
            }
        };
        let excerpt = match source {
            Source::File(file) => {
                file.metadata().and_then(|about| Self::read(file, about.len(), budget))
            }
            Source::Bytes(bytes) => Self::read(&bytes[..], bytes.len() as u64, budget),
        };
        excerpt.map_err(|cause| unreadable(name, cause))
    }

    fn read(file: impl Read, size: u64, budget: u64) -> io::Result<Self> {
        let mut bytes = Vec::new();
        file.take(budget + 1).read_to_end(&mut bytes)?;
        let length = bytes.len() as u64;
        bytes.truncate(budget as usize);
        Ok(Self { bytes, size: size.max(length), cut_end: length > budget })
    }
}

pub(crate) fn unreadable(name: &[u8], cause: io::Error) -> Error {
    let message = format!("Belay cannot read {}: {cause}.", String::from_utf8_lossy(name));
    let hint = "Check that it is an ordinary file, and that you may read it.";
    Error::new(ErrorCode::Failed, message, hint)
}

//! The part of a file that a preview needs, so that a huge one costs no more than a large one.

use std::fs::File;
use std::io;

use belay_protocol::preview::PreviewOptions;
use belay_protocol::{Error, ErrorCode, Result};

use crate::data::Data;
use crate::formats::{Format, MIB, Read};

/// Read for each row or line asked for, above a floor that leaves room for very long ones.
const BYTES_PER_LINE: u64 = 256;
const FLOOR: u64 = 8 * MIB;
/// Enough to say what a file is, if its format cannot read it.
const HEAD: u64 = 8 << 10;

pub enum Source {
    /// Open for reading, at its start.
    File(File),
    Bytes(Vec<u8>),
}

pub(crate) struct Excerpt {
    pub bytes: Vec<u8>,
    /// Of the whole file.
    pub size: u64,
    pub cut_end: bool,
}

impl Excerpt {
    pub fn take(name: &[u8], data: &Data, options: &PreviewOptions) -> Result<Self> {
        let format = Format::of(name).spec();
        let budget = match format.read {
            Read::Bytes(_) => format.max_bytes,
            Read::Container(_) => HEAD,
            Read::Text(_) if format.is_read_whole => format.max_bytes,
            Read::Text(_) => {
                (crate::limit(options) as u64 * BYTES_PER_LINE).max(FLOOR).min(format.max_bytes)
            }
        };
        let mut bytes = data.start(budget + 1).map_err(|cause| unreadable(name, cause))?;
        let length = bytes.len() as u64;
        bytes.truncate(budget as usize);
        Ok(Self { bytes, size: data.size().max(length), cut_end: length > budget })
    }

    pub fn of(bytes: Vec<u8>) -> Self {
        Self { size: bytes.len() as u64, bytes, cut_end: false }
    }
}

pub(crate) fn unreadable(name: &[u8], cause: io::Error) -> Error {
    let message = format!("Belay cannot read {}: {cause}.", String::from_utf8_lossy(name));
    let hint = "Check that it is an ordinary file, and that you may read it.";
    Error::new(ErrorCode::Failed, message, hint)
}

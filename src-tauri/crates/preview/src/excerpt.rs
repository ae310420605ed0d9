//! The part of a file that a preview needs, so that a huge one costs no more than a large one.

use std::fs::File;
use std::io::{self, Cursor, Read, Seek, SeekFrom};

use belay_protocol::preview::PreviewOptions;
use belay_protocol::{Error, ErrorCode, Result};
use encoding_rs::Encoding;
use serde::{Deserialize, Serialize};

use crate::formats::{self, MIB};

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
    pub cut_start: bool,
    pub cut_end: bool,
}

impl Excerpt {
    pub fn take(name: &[u8], source: Source, options: &PreviewOptions) -> Result<Self> {
        let format = formats::of(name);
        let budget = match format.read {
            formats::Read::Bytes(_) => format.max_bytes,
            formats::Read::Text(_) => {
                (crate::limit(options) as u64 * BYTES_PER_LINE).max(FLOOR).min(format.max_bytes)
            }
        };
        let from_end = options.for_window && format.grows_at_end;
        let excerpt = match source {
            Source::File(file) => {
                file.metadata().and_then(|about| Self::read(file, about.len(), budget, from_end))
            }
            Source::Bytes(bytes) => {
                Self::read(Cursor::new(&bytes), bytes.len() as u64, budget, from_end)
            }
        };
        excerpt.map_err(|cause| {
            Error::new(
                ErrorCode::Failed,
                format!("Belay cannot read {}: {cause}.", String::from_utf8_lossy(name)),
                "Check that it is an ordinary file, and that you may read it.",
            )
        })
    }

    fn read(
        mut file: impl Read + Seek,
        size: u64,
        budget: u64,
        from_end: bool,
    ) -> io::Result<Self> {
        let mut bytes = Vec::new();
        if from_end && size > budget {
            // The byte order mark comes along, and an even offset keeps UTF-16 in step.
            file.by_ref().take(3).read_to_end(&mut bytes)?;
            bytes.truncate(Encoding::for_bom(&bytes).map_or(0, |(_, length)| length));
            let start = (size - budget).next_multiple_of(4);
            file.seek(SeekFrom::Start(start))?;
            file.take(size - start).read_to_end(&mut bytes)?;
            return Ok(Self { bytes, size, cut_start: true, cut_end: false });
        }
        file.take(budget + 1).read_to_end(&mut bytes)?;
        let length = bytes.len() as u64;
        bytes.truncate(budget as usize);
        Ok(Self { bytes, size: size.max(length), cut_start: false, cut_end: length > budget })
    }
}

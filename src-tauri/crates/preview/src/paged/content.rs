//! A file's bytes, taken from anywhere in it and cut at the ends of lines.

use std::borrow::Cow;
use std::io;
use std::ops::Range;
use std::os::unix::fs::{FileExt, MetadataExt};

use encoding_rs::{Encoding, UTF_8, UTF_16BE, UTF_16LE};

use crate::Source;

pub enum ReadError {
    /// The file no longer holds what was read from it.
    Rewritten,
    Unreadable(io::Error),
}

pub type ReadResult<T> = Result<T, ReadError>;

#[derive(Clone, Copy, Default, PartialEq)]
pub struct Stamp {
    pub size: u64,
    changed: (i64, i64),
}

pub struct Content {
    source: Source,
    /// For a file with no byte order mark.
    chosen: &'static Encoding,
    pub encoding: &'static Encoding,
    /// Just past the byte order mark.
    pub start: u64,
    /// Nothing past its size is read, however the file has grown since.
    pub stamp: Stamp,
}

pub struct Chunk {
    pub bytes: Vec<u8>,
    pub reach: Reach,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Reach {
    /// Asking for more would give more.
    Short,
    Limit,
    EndOfFile,
}

impl Content {
    pub fn new(source: Source, chosen: &'static Encoding) -> Self {
        Self { source, chosen, encoding: chosen, start: 0, stamp: Stamp::default() }
    }

    pub fn stamp_now(&self) -> ReadResult<Stamp> {
        Ok(match &self.source {
            Source::Bytes(bytes) => Stamp { size: bytes.len() as u64, changed: (0, 0) },
            Source::File(file) => {
                let about = file.metadata().map_err(ReadError::Unreadable)?;
                Stamp { size: about.len(), changed: (about.mtime(), about.mtime_nsec()) }
            }
        })
    }

    /// Takes the file as it is now.
    pub fn reopen(&mut self) -> ReadResult<()> {
        self.stamp = self.stamp_now()?;
        let head = self.read(0..self.stamp.size.min(3))?;
        let (encoding, length) = Encoding::for_bom(&head).unwrap_or((self.chosen, 0));
        (self.encoding, self.start) = (encoding, length as u64);
        Ok(())
    }

    pub fn is_stored(&self) -> bool {
        matches!(self.source, Source::Bytes(_))
    }

    pub fn read(&self, range: Range<u64>) -> ReadResult<Vec<u8>> {
        match &self.source {
            Source::Bytes(bytes) => Ok(bytes[range.start as usize..range.end as usize].into()),
            Source::File(file) => {
                let mut bytes = vec![0; (range.end - range.start) as usize];
                match file.read_exact_at(&mut bytes, range.start) {
                    Ok(()) => Ok(bytes),
                    Err(cause) if cause.kind() == io::ErrorKind::UnexpectedEof => {
                        Err(ReadError::Rewritten)
                    }
                    Err(cause) => Err(ReadError::Unreadable(cause)),
                }
            }
        }
    }

    /// About `length` bytes of whole lines. A line of more than `most` is cut between two characters.
    pub fn lines_from(&self, from: u64, mut length: u64, most: u64) -> ReadResult<Chunk> {
        loop {
            let end = self.stamp.size.min(from + length.min(most));
            let mut bytes = self.read(from..end)?;
            if end == self.stamp.size {
                return Ok(Chunk { bytes, reach: Reach::EndOfFile });
            }
            let is_at_limit = length >= most;
            let cut = self.past_last_line(&bytes);
            if let Some(cut) = cut.or_else(|| is_at_limit.then(|| self.at_last_character(&bytes))) {
                bytes.truncate(cut);
                let reach = if is_at_limit { Reach::Limit } else { Reach::Short };
                return Ok(Chunk { bytes, reach });
            }
            length *= 4;
        }
    }

    /// Also whether some bytes did not decode.
    pub fn decode<'a>(&self, bytes: &'a [u8]) -> (Cow<'a, str>, bool) {
        self.encoding.decode_without_bom_handling(bytes)
    }

    /// How many of `bytes` became `lines`, which are the first whole lines of their text.
    pub fn length_of(&self, lines: &str, bytes: &[u8]) -> usize {
        // Each CR and LF is one unit in every encoding, even among bytes that do not decode.
        let breaks = memchr::memchr2_iter(b'\n', b'\r', lines.as_bytes()).count();
        let mut ends = self.units(bytes).enumerate().filter(|(_, unit)| is_break(*unit));
        let Some(last) = breaks.checked_sub(1) else { return 0 };
        ends.nth(last).map_or(bytes.len(), |(at, _)| (at + 1) * self.unit())
    }

    /// The nearest offset at or before this one where a unit of the encoding begins.
    pub fn align_to_unit(&self, offset: u64) -> u64 {
        let past = offset.saturating_sub(self.start);
        self.start + past - past % self.unit() as u64
    }

    fn past_last_line(&self, bytes: &[u8]) -> Option<usize> {
        // An LF may yet follow a final CR.
        let mut units = self.units(bytes).enumerate().rev().skip_while(|(_, unit)| *unit == 0x0d);
        units.find(|(_, unit)| is_break(*unit)).map(|(at, _)| (at + 1) * self.unit())
    }

    fn at_last_character(&self, bytes: &[u8]) -> usize {
        let continues = |unit: u16| match self.unit() {
            2 => (0xdc00..0xe000).contains(&unit),
            _ if self.encoding == UTF_8 => (0x80..0xc0).contains(&unit),
            // Nothing below the digits is the second byte of a character in any encoding.
            _ => !self.encoding.is_single_byte() && unit >= 0x30,
        };
        let mut last = self.units(bytes).enumerate().rev().take(4096);
        last.find(|(_, unit)| !continues(*unit)).map_or(bytes.len(), |(at, _)| at * self.unit())
    }

    fn unit(&self) -> usize {
        if self.encoding == UTF_16LE || self.encoding == UTF_16BE { 2 } else { 1 }
    }

    fn units(&self, bytes: &[u8]) -> impl DoubleEndedIterator<Item = u16> + ExactSizeIterator {
        bytes.chunks_exact(self.unit()).map(|unit| match *unit {
            [first, second] if self.encoding == UTF_16BE => u16::from_be_bytes([first, second]),
            [first, second] => u16::from_le_bytes([first, second]),
            _ => unit[0].into(),
        })
    }
}

fn is_break(unit: u16) -> bool {
    unit == 0x0a || unit == 0x0d
}

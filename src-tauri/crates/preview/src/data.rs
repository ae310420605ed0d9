//! A file's bytes, on the disk or in memory, to be read at any offset.

use std::borrow::Cow;
use std::fs::File;
use std::io::{self, Read};
use std::os::unix::fs::FileExt;

use crate::excerpt::Source;
use crate::formats::MIB;
use crate::reading::Unreadable;

pub(crate) enum Data<'a> {
    File(File),
    Memory(Cow<'a, [u8]>),
}

impl From<Source> for Data<'_> {
    fn from(source: Source) -> Self {
        match source {
            Source::File(file) => Self::File(file),
            Source::Bytes(bytes) => Self::Memory(bytes.into()),
        }
    }
}

impl<'a> From<&'a [u8]> for Data<'a> {
    fn from(bytes: &'a [u8]) -> Self {
        Self::Memory(bytes.into())
    }
}

impl<'a> Data<'a> {
    pub fn size(&self) -> u64 {
        match self {
            Self::File(file) => file.metadata().map_or(0, |about| about.len()),
            Self::Memory(bytes) => bytes.len() as u64,
        }
    }

    pub fn read_at(&self, buffer: &mut [u8], offset: u64) -> io::Result<usize> {
        match self {
            Self::File(file) => file.read_at(buffer, offset),
            Self::Memory(bytes) => bytes.get(offset as usize..).unwrap_or_default().read(buffer),
        }
    }

    /// At most this many of its first bytes.
    pub fn start(&self, most: u64) -> io::Result<Vec<u8>> {
        let mut bytes = Vec::with_capacity(self.size().min(most) as usize);
        Cursor(self, 0).take(most).read_to_end(&mut bytes).map(|_| bytes)
    }

    pub fn whole(self, most: u64) -> Result<Cow<'a, [u8]>, Unreadable> {
        match self {
            _ if self.size() > most => Err(Unreadable::limit(format!(
                "The file is larger than {} MiB, the most that Belay reads of this format.",
                most / MIB
            ))),
            Self::Memory(bytes) => Ok(bytes),
            Self::File(_) => self.start(most).map(Cow::Owned).map_err(Unreadable::damaged),
        }
    }
}

struct Cursor<'a>(&'a Data<'a>, u64);

impl Read for Cursor<'_> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        self.0.read_at(buffer, self.1).inspect(|&count| self.1 += count as u64)
    }
}

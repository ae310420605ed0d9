use std::fmt;

use serde::{Deserialize, Serialize};

/// A larger file is reviewed as a whole.
pub const MAX_TEXT_BYTES: u64 = 8 << 20;

/// The BLAKE3 hash of a file's bytes.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub struct ContentId(pub [u8; 32]);

impl ContentId {
    pub fn of(bytes: &[u8]) -> Self {
        Self(blake3::hash(bytes).into())
    }
}

impl fmt::Debug for ContentId {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&blake3::Hash::from(self.0).to_hex()[..8])
    }
}

/// What is at a path.
#[derive(Debug, Clone, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum Entry {
    #[default]
    Absent,
    File(File),
    Link(Box<[u8]>),
    Folder {
        mode: u32,
    },
    /// Something is there, but Belay has no copy of it.
    Uncaptured(Uncaptured),
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct File {
    pub content: ContentId,
    pub size: u64,
    /// Permission bits.
    pub mode: u32,
    /// Absent for a file that holds a NUL or is over [`MAX_TEXT_BYTES`].
    pub text: Option<Shape>,
}

/// What is known of a text without reading it. It is stored, and two entries are equal only if all of it is.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Shape {
    pub lines: u32,
    pub crlf_lines: u32,
    pub bom: bool,
    /// Whether the last line lacks its LF.
    pub unterminated: bool,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Uncaptured {
    pub reason: Skipped,
    pub is_folder: bool,
    /// Size and modification time tell that a file has changed. Both are 0 for a folder.
    pub size: u64,
    pub modified: i64,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum Skipped {
    Ignored,
    /// A dependency or cache folder.
    Generated,
    TooLarge,
    Unreadable,
    /// A pipe, socket or device.
    Special,
}

impl File {
    pub fn of(bytes: &[u8], mode: u32) -> Self {
        let size = bytes.len() as u64;
        let text = (size <= MAX_TEXT_BYTES && memchr::memchr(0, bytes).is_none()).then(|| {
            let unterminated = bytes.last().is_some_and(|&byte| byte != b'\n');
            Shape {
                lines: memchr::memchr_iter(b'\n', bytes).count() as u32 + u32::from(unterminated),
                crlf_lines: memchr::memmem::find_iter(bytes, b"\r\n").count() as u32,
                bom: bytes.starts_with(b"\xef\xbb\xbf"),
                unterminated,
            }
        });
        Self { content: ContentId::of(bytes), size, mode, text }
    }
}

impl Entry {
    pub fn exists(&self) -> bool {
        *self != Self::Absent
    }

    pub fn file(&self) -> Option<&File> {
        match self {
            Self::File(file) => Some(file),
            _ => None,
        }
    }

    /// The file, if it can be reviewed line by line.
    pub fn text(&self) -> Option<&File> {
        self.file().filter(|file| file.text.is_some())
    }

    pub fn content(&self) -> Option<ContentId> {
        self.file().map(|file| file.content)
    }

    pub fn uncaptured(&self) -> Option<&Uncaptured> {
        match self {
            Self::Uncaptured(uncaptured) => Some(uncaptured),
            _ => None,
        }
    }

    pub fn is_folder(&self) -> bool {
        matches!(self, Self::Folder { .. } | Self::Uncaptured(Uncaptured { is_folder: true, .. }))
    }
}

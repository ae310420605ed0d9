use std::fmt;

use serde::{Deserialize, Serialize};

use crate::Attributes;

/// A larger file is reviewed as a whole, since a diff holds both of its versions in memory.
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
        attributes: Attributes,
    },
    /// Something is there, but Belay has no copy of it.
    Uncaptured(Uncaptured),
}

#[derive(Debug, Clone, Copy, Eq, Serialize, Deserialize)]
pub struct File {
    pub content: ContentId,
    pub size: u64,
    /// Permission bits.
    pub mode: u32,
    /// Absent for a PDF, and for a file that holds a NUL or is over [`MAX_TEXT_BYTES`].
    pub text: Option<TextInfo>,
    pub attributes: Attributes,
}

/// A mode, with the owner and extended attributes. They are reviewed as one.
pub type Permissions = (u32, Attributes);

/// What is known of a text without reading it.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct TextInfo {
    pub lines: u32,
    pub crlf_lines: u32,
    pub bom: bool,
    /// Whether the last line lacks its LF.
    pub unterminated: bool,
}

/// The stat data of something whose bytes are not stored.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Uncaptured {
    pub reason: UncapturedReason,
    pub is_folder: bool,
    /// Size and modification time tell that a file has changed. A folder has no size, and in place of a time, a
    /// number that follows it through renames.
    pub size: u64,
    pub modified: i64,
    /// A file's permission bits, where they are known.
    pub mode: Option<u32>,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum UncapturedReason {
    /// Ignored by git, and beyond the budget.
    OverBudget,
    /// A dependency, cache or build folder.
    Rebuildable,
    /// Larger than what is always protected, and beyond the budget.
    TooLarge,
    Unreadable,
    /// A pipe, socket or device.
    Special,
    /// A large file of git's, which is being stored in the background.
    Waiting,
}

impl UncapturedReason {
    /// Whether a larger budget would protect it.
    pub fn is_for_size(self) -> bool {
        matches!(self, Self::OverBudget | Self::TooLarge | Self::Waiting)
    }
}

impl From<UncapturedReason> for Entry {
    /// Something of which no stat data is known, or worth keeping.
    fn from(reason: UncapturedReason) -> Self {
        Self::Uncaptured(Uncaptured { reason, is_folder: false, size: 0, modified: 0, mode: None })
    }
}

/// `text` follows from the content, and a store of release 0.1 can have it for a PDF.
impl PartialEq for File {
    fn eq(&self, other: &Self) -> bool {
        (self.content, self.size, self.permissions())
            == (other.content, other.size, other.permissions())
    }
}

impl std::hash::Hash for File {
    fn hash<H: std::hash::Hasher>(&self, state: &mut H) {
        (self.content, self.size, self.permissions()).hash(state);
    }
}

impl File {
    pub fn of(bytes: &[u8], mode: u32) -> Self {
        let size = bytes.len() as u64;
        // A PDF may be all ASCII, but it counts its own bytes, so deciding some of its lines would break it.
        let is_text = size <= MAX_TEXT_BYTES
            && memchr::memchr(0, bytes).is_none()
            && !bytes.starts_with(b"%PDF-");
        let text = is_text.then(|| {
            let unterminated = bytes.last().is_some_and(|&byte| byte != b'\n');
            TextInfo {
                lines: memchr::memchr_iter(b'\n', bytes).count() as u32 + u32::from(unterminated),
                crlf_lines: memchr::memmem::find_iter(bytes, b"\r\n").count() as u32,
                bom: bytes.starts_with(b"\xef\xbb\xbf"),
                unterminated,
            }
        });
        Self { content: ContentId::of(bytes), size, mode, text, attributes: Attributes::default() }
    }

    pub fn permissions(&self) -> Permissions {
        (self.mode, self.attributes)
    }

    pub fn with_permissions(self, (mode, attributes): Permissions) -> Self {
        Self { mode, attributes, ..self }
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

    /// Whether it is a file that cannot be reviewed line by line.
    pub fn is_binary(&self) -> bool {
        self.file().is_some_and(|file| file.text.is_none())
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

    pub fn permissions(&self) -> Option<Permissions> {
        match *self {
            Self::File(file) => Some(file.permissions()),
            Self::Folder { mode, attributes } => Some((mode, attributes)),
            _ => None,
        }
    }

    /// Only files and folders have any.
    pub fn with_attributes(&self, attributes: Attributes) -> Self {
        match *self {
            Self::File(file) => Self::File(File { attributes, ..file }),
            Self::Folder { mode, .. } => Self::Folder { mode, attributes },
            _ => self.clone(),
        }
    }

    pub fn is_uncaptured_for(&self, reason: UncapturedReason) -> bool {
        self.uncaptured().is_some_and(|it| it.reason == reason)
    }

    /// Whether it is there, and anything but a captured folder. An uncaptured folder is reviewed like a single file.
    pub(crate) fn is_leaf(&self) -> bool {
        !matches!(self, Self::Absent | Self::Folder { .. })
    }

    pub fn is_folder(&self) -> bool {
        matches!(self, Self::Folder { .. } | Self::Uncaptured(Uncaptured { is_folder: true, .. }))
    }
}

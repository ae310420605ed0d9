//! A file's state as a column. A long list of hunks is content of its own, which states share and which becomes a
//! delta like any other, so a row stays small however much is pending.

use std::sync::Arc;

use belay_review::{Attributes, ContentId, Edit, Entry, FileState, Hunk, RelPath, Renamed, Span};
use rusqlite::{Connection, Row};
use serde::{Deserialize, Serialize};

use crate::codec::{encode, unreadable, unwritable};
use crate::contents;

/// A few hunks. For so little, a row of its own would cost more than it saves.
const INLINE_BYTES: usize = 256;

/// A state whose hunks have not been read.
#[derive(Serialize, Deserialize)]
pub(crate) struct StoredState {
    base: Entry,
    disk: Entry,
    hunks: Hunks,
    renamed: Option<(RelPath, Entry, Hunks)>,
}

/// One hunk after another, each placed by its distance from the one before. A change then alters few of the bytes.
#[derive(Serialize, Deserialize)]
enum Hunks {
    Inline(Vec<u8>),
    Apart(ContentId),
}

impl StoredState {
    pub fn write(db: &Connection, state: &FileState) -> rusqlite::Result<Self> {
        let renamed = state.renamed.as_deref().map(|Renamed { from, base, hunks }| {
            Hunks::write(db, hunks).map(|hunks| (from.clone(), base.clone(), hunks))
        });
        Ok(Self {
            base: state.base.clone(),
            disk: state.disk.clone(),
            hunks: Hunks::write(db, &state.hunks)?,
            renamed: renamed.transpose()?,
        })
    }

    pub fn read(self, db: &Connection) -> rusqlite::Result<FileState> {
        let renamed = self.renamed.map(|(from, base, hunks)| {
            hunks.read(db).map(|hunks| Arc::new(Renamed { from, base, hunks }))
        });
        let (hunks, renamed) = (self.hunks.read(db)?, renamed.transpose()?);
        Ok(FileState { base: self.base, disk: self.disk, hunks, renamed })
    }

    pub fn entries_alone(self) -> FileState {
        FileState::new(self.base, self.disk, Vec::new())
    }

    /// Gives them to the entries that have none.
    pub fn fill_attributes(&mut self, attributes: Attributes) {
        for entry in [&mut self.base, &mut self.disk] {
            if entry.permissions().is_some_and(|(_, own)| own == Attributes::default()) {
                *entry = entry.with_attributes(attributes);
            }
        }
    }

    /// The bytes of the baseline, of the disk, and of the file that this one was.
    pub fn versions(&self) -> [Option<ContentId>; 3] {
        let old = self.renamed.as_ref().and_then(|(_, base, _)| base.content());
        [self.base.content(), self.disk.content(), old]
    }

    pub fn hunk_lists(&self) -> [Option<ContentId>; 2] {
        [self.hunks.content(), self.renamed.as_ref().and_then(|(.., hunks)| hunks.content())]
    }

    /// Each content has its place, so that those of two states can be paired.
    pub fn contents(&self) -> impl Iterator<Item = Option<ContentId>> + use<> {
        self.versions().into_iter().chain(self.hunk_lists())
    }
}

pub(crate) fn encode_state(db: &Connection, state: &FileState) -> rusqlite::Result<Vec<u8>> {
    encode(&StoredState::write(db, state)?)
}

pub(crate) fn decode_state(
    db: &Connection,
    row: &Row,
    column: usize,
) -> rusqlite::Result<FileState> {
    crate::codec::decode::<StoredState>(row, column)?.read(db)
}

impl Hunks {
    fn write(db: &Connection, hunks: &[Hunk]) -> rusqlite::Result<Self> {
        let (mut bytes, mut ends) = (Vec::new(), (0, 0));
        for hunk in hunks {
            let mut hunk = hunk.clone();
            if let Span::Lines(Edit { old, new }) = &mut hunk.span {
                for (lines, end) in [(old, &mut ends.0), (new, &mut ends.1)] {
                    let gap = lines.start.wrapping_sub(std::mem::replace(end, lines.end));
                    *lines = gap..lines.end.wrapping_sub(lines.start);
                }
            }
            bytes = postcard::to_extend(&hunk, bytes).map_err(unwritable)?;
        }
        if bytes.len() <= INLINE_BYTES {
            return Ok(Self::Inline(bytes));
        }
        contents::put(db, &bytes).map(Self::Apart)
    }

    fn read(self, db: &Connection) -> rusqlite::Result<Vec<Hunk>> {
        let bytes = match self {
            Self::Inline(bytes) => bytes,
            Self::Apart(id) => contents::checked_bytes(db, id)?,
        };
        let (mut hunks, mut rest, mut ends) = (Vec::new(), &bytes[..], (0u32, 0u32));
        while !rest.is_empty() {
            let mut hunk: Hunk;
            (hunk, rest) = postcard::take_from_bytes(rest).map_err(|cause| unreadable(0, cause))?;
            if let Span::Lines(Edit { old, new }) = &mut hunk.span {
                for (lines, end) in [(old, &mut ends.0), (new, &mut ends.1)] {
                    let start = end.wrapping_add(lines.start);
                    *end = start.wrapping_add(lines.end);
                    *lines = start..*end;
                }
            }
            hunks.push(hunk);
        }
        hunks.shrink_to_fit();
        Ok(hunks)
    }

    fn content(&self) -> Option<ContentId> {
        match self {
            Self::Inline(_) => None,
            Self::Apart(id) => Some(*id),
        }
    }
}

//! File content, by hash. A row is a zstd frame, a delta against another row, or a list of chunks.

use std::cell::RefCell;
use std::io::{self, Write};

use belay_review::ContentId;
use rusqlite::{Connection, OptionalExtension, ffi, params};
use zstd::zstd_safe::DCtx;

use crate::codec::unwritable;
use crate::{Result, Store};

pub(crate) const COMPRESSION_LEVEL: i32 = 3;
/// The most deltas that lie between any content and a whole one. Reading it expands them all.
pub(crate) const LONGEST_CHAIN: u32 = 32;

pub(crate) struct ContentRow {
    pub id: ContentId,
    pub size: u64,
    pub chunked: bool,
    pub data: Vec<u8>,
}

impl ContentRow {
    pub fn whole(id: ContentId, bytes: &[u8]) -> io::Result<Self> {
        Ok(Self { id, size: bytes.len() as u64, chunked: false, data: compress(bytes)? })
    }

    pub fn insert(&self, db: &Connection) -> rusqlite::Result<()> {
        db.prepare_cached(
            "INSERT INTO contents (hash, size, stored, chunked, data) VALUES (?1, ?2, length(?4), ?3, ?4)",
        )?
        .execute(params![self.id.0, self.size as i64, self.chunked, self.data])
        .map(drop)
    }
}

impl Store {
    /// A sweep that is under way leaves what has been asked for.
    pub fn has_content(&self, id: ContentId) -> Result<bool> {
        self.keep_from_sweep(id);
        self.read(|db| is_known(db, id))
    }

    /// Nothing if the store does not hold it.
    pub fn content_size(&self, id: ContentId) -> Result<Option<u64>> {
        let size = |row: &rusqlite::Row| Ok(row.get::<_, i64>(0)? as u64);
        self.row("SELECT size FROM contents WHERE hash = ?", [id.0], size)
    }

    pub fn content(&self, id: ContentId) -> Result<Vec<u8>> {
        let mut bytes = Vec::new();
        self.copy_content(id, &mut bytes)??;
        Ok(bytes)
    }

    /// As [`Self::content`]. A version is often a delta against the `next`, so reading a file's history from the newest
    /// back then expands each only once.
    pub fn content_before(&self, id: ContentId, next: (ContentId, &[u8])) -> Result<Vec<u8>> {
        let query =
            "SELECT size, data FROM contents JOIN deltas USING (hash) WHERE hash = ? AND base = ?";
        let delta = self.row(query, [id.0, next.0.0], |row| {
            let (size, data) = (row.get::<_, i64>(0)? as u64, row.get(1)?);
            Ok(ContentRow { id, size, chunked: false, data })
        })?;
        let bytes = delta.and_then(|delta| expand(&delta, next.1));
        bytes.filter(|bytes| ContentId::of(bytes) == id).map_or_else(|| self.content(id), Ok)
    }

    /// Writes out the content, and checks it against its hash. The inner error is the destination's.
    pub fn copy_content(
        &self,
        id: ContentId,
        destination: &mut impl Write,
    ) -> Result<io::Result<()>> {
        let chain = self.read(|db| Chain::of(db, id))?;
        let chunks = chain.chunks();
        let single = chunks.is_none().then_some(Ok(chain));
        let chunks = chunks.into_iter().flatten().map(|id| self.read(|db| Chain::of(db, id)));
        let mut whole = blake3::Hasher::new();
        for part in single.into_iter().chain(chunks) {
            let bytes = part?.bytes().ok_or_else(|| damaged(id))?;
            whole.update(&bytes);
            if let Err(cause) = destination.write_all(&bytes) {
                return Ok(Err(cause));
            }
        }
        if whole.finalize() == id.0 { Ok(Ok(())) } else { Err(damaged(id).into()) }
    }
}

/// A row, then its base, and so on up to one that stands alone. It is empty if one of them is missing.
pub(crate) struct Chain(pub Vec<ContentRow>);

impl Chain {
    pub fn of(db: &Connection, id: ContentId) -> rusqlite::Result<Self> {
        let mut query = db.prepare_cached(
            "SELECT size, chunked, data, base FROM contents LEFT JOIN deltas USING (hash) WHERE hash = ?",
        )?;
        let (mut rows, mut id) = (Vec::new(), id);
        // With room for the chain to grow while it is being read.
        for _ in 0..4 * LONGEST_CHAIN {
            let link = query.query_row([id.0], |row| {
                let (size, chunked, data) =
                    (row.get::<_, i64>(0)? as u64, row.get(1)?, row.get(2)?);
                Ok((ContentRow { id, size, chunked, data }, row.get(3)?))
            });
            let Some((row, base)) = link.optional()? else { break };
            rows.push(row);
            match base {
                Some(base) => id = ContentId(base),
                None => return Ok(Self(rows)),
            }
        }
        Ok(Self(Vec::new()))
    }

    pub fn chunks(&self) -> Option<Vec<ContentId>> {
        self.0.first().filter(|row| row.chunked).map(|row| chunk_ids(&row.data))
    }

    pub fn bytes(&self) -> Option<Vec<u8>> {
        let (last, deltas) = self.0.split_last()?;
        deltas.iter().rev().try_fold(expand(last, &[])?, |base, delta| expand(delta, &base))
    }
}

pub(crate) fn chunk_ids(data: &[u8]) -> Vec<ContentId> {
    data.as_chunks().0.iter().copied().map(ContentId).collect()
}

pub(crate) fn expand(row: &ContentRow, base: &[u8]) -> Option<Vec<u8>> {
    let (mut context, mut bytes) = (DCtx::try_create()?, Vec::new());
    bytes.try_reserve_exact(row.size as usize).ok()?;
    context.ref_prefix(base).ok()?;
    context.decompress(&mut bytes, &row.data).ok()?;
    Some(bytes)
}

pub(crate) fn is_known(db: &Connection, id: ContentId) -> rusqlite::Result<bool> {
    db.prepare_cached("SELECT 1 FROM contents WHERE hash = ?")?.exists([id.0])
}

/// Stores a value of the store's own as one row, in the transaction that names it.
pub(crate) fn put(db: &Connection, bytes: &[u8]) -> rusqlite::Result<ContentId> {
    let id = ContentId::of(bytes);
    if !is_known(db, id)? {
        ContentRow::whole(id, bytes).map_err(unwritable)?.insert(db)?;
    }
    Ok(id)
}

/// What [`put`] stored.
pub(crate) fn checked_bytes(db: &Connection, id: ContentId) -> rusqlite::Result<Vec<u8>> {
    let bytes = Chain::of(db, id)?.bytes();
    bytes.filter(|bytes| ContentId::of(bytes) == id).ok_or_else(|| damaged(id))
}

fn damaged(id: ContentId) -> rusqlite::Error {
    let message = format!("the stored content {id:?} is missing or altered");
    rusqlite::Error::SqliteFailure(ffi::Error::new(ffi::SQLITE_CORRUPT), Some(message))
}

fn compress(bytes: &[u8]) -> io::Result<Vec<u8>> {
    thread_local! {
        // Setting up a compressor costs more than compressing a small file.
        static COMPRESSOR: RefCell<zstd::bulk::Compressor<'static>> = RefCell::default();
    }
    COMPRESSOR.with_borrow_mut(|compressor| {
        compressor.set_compression_level(COMPRESSION_LEVEL)?;
        let mut frame = compressor.compress(bytes)?;
        frame.shrink_to_fit();
        Ok(frame)
    })
}

//! Storing file content. A large file is cut where its content says, so that its versions share most of their rows.

use std::io::{self, Read};
use std::sync::OnceLock;
use std::sync::atomic::{AtomicUsize, Ordering};

use belay_review::ContentId;
use fastcdc::v2020::StreamCDC;
use parking_lot::Mutex;

use crate::cache::LargeCache;
use crate::contents::{ContentRow, is_known};
use crate::packing::fill_pages;
use crate::{Error, Result, Store};

/// A larger content is cut into chunks, so that an edit stores only those around it.
const LARGEST_ROW: usize = 1 << 20;
const SMALLEST_CHUNK: usize = 64 << 10;
const USUAL_CHUNK: usize = 256 << 10;
/// Small enough that another workspace's turn never waits long for the writer.
const BATCH_BYTES: usize = 4 << 20;
/// After each run of this many contents, the writer checks whether it needs a larger cache.
const MANY: usize = 2000;
/// What a row holds besides its data.
const RECORD_BYTES: usize = 47;

/// Takes content from any number of threads and stores it in batches. It is durable once `finish` returns.
pub struct ContentWriter<'a> {
    store: &'a Store,
    batch: Mutex<(Vec<ContentRow>, usize)>,
    /// Held from taking a batch until it is written, so that a file's row never lands before its chunks.
    writing: Mutex<()>,
    offered: AtomicUsize,
    cache: OnceLock<LargeCache<'a>>,
}

impl ContentWriter<'_> {
    pub fn add(&self, id: ContentId, bytes: &[u8]) -> Result<()> {
        if self.offered.fetch_add(1, Ordering::Relaxed) % MANY == MANY - 1
            && self.cache.get().is_none()
            && let Some(cache) = LargeCache::if_needed(self.store)?
        {
            self.cache.get_or_init(|| cache);
        }
        if self.store.has_content(id)? {
            return Ok(());
        }
        if bytes.len() > LARGEST_ROW {
            return self.add_stream(bytes)?.map(drop).map_err(Error::from);
        }
        self.push(ContentRow::whole(id, bytes)?)
    }

    /// Stores all that `source` gives, and returns its id and size. The inner error is the source's.
    pub fn add_stream(&self, source: impl Read) -> Result<io::Result<(ContentId, u64)>> {
        let (mut whole, mut hashes) = (blake3::Hasher::new(), Vec::new());
        for chunk in StreamCDC::new(source, SMALLEST_CHUNK, USUAL_CHUNK, LARGEST_ROW) {
            let chunk = match chunk {
                Ok(chunk) => chunk.data,
                Err(cause) => return Ok(Err(cause.into())),
            };
            let id = ContentId::of(&chunk);
            self.add(id, &chunk)?;
            whole.update(&chunk);
            hashes.extend(id.0);
        }
        let (id, size) = (ContentId(whole.finalize().into()), whole.count());
        // A source of one chunk has the same id as that chunk, which then stands for it.
        if hashes != id.0 {
            self.store.keep_from_sweep(id);
            self.push(ContentRow { id, size, chunked: true, data: hashes })?;
        }
        Ok(Ok((id, size)))
    }

    pub fn finish(self) -> Result<()> {
        self.flush()
    }

    fn push(&self, row: ContentRow) -> Result<()> {
        let mut batch = self.batch.lock();
        batch.1 += row.data.len();
        batch.0.push(row);
        let is_full = batch.1 >= BATCH_BYTES;
        if is_full {
            batch.1 = 0;
        }
        drop(batch);
        if is_full { self.flush() } else { Ok(()) }
    }

    fn flush(&self) -> Result<()> {
        let _in_order = self.writing.lock();
        let (rows, _) = std::mem::take(&mut *self.batch.lock());
        if rows.is_empty() {
            return Ok(());
        }
        let rows = fill_pages(rows, |row| RECORD_BYTES + row.data.len());
        let written = self.store.write(|db| {
            // One statement for both would make SQLite keep a copy of each page that it changes, for every row.
            for row in &rows {
                if !is_known(db, row.id)? {
                    row.insert(db)?;
                }
            }
            Ok(())
        });
        if written.is_err() {
            // Another thread's later batch may name these chunks, so it has to carry them too.
            self.batch.lock().0.splice(..0, rows);
        }
        written
    }
}

impl Store {
    pub fn content_writer(&self) -> ContentWriter<'_> {
        ContentWriter {
            store: self,
            batch: Mutex::default(),
            writing: Mutex::default(),
            offered: AtomicUsize::new(0),
            cache: OnceLock::new(),
        }
    }
}

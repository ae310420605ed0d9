//! More pages in memory, for as long as a large snapshot needs them.

use crate::{Result, Store};

/// SQLite's default.
const USUAL_KIB: i32 = 2000;
/// About as many contents as that holds the index of.
const USUAL_CONTENTS: i64 = 20_000;
/// Enough for the index of about 200,000 contents, and for one batch beside it.
const LARGE_KIB: i32 = 16 << 10;

/// Hashes fall all over their index. Once that outgrows the cache, each file costs a page read, decrypted and written.
pub(crate) struct LargeCache<'a>(&'a Store);

impl<'a> LargeCache<'a> {
    pub fn if_needed(store: &'a Store) -> Result<Option<Self>> {
        let most: i64 = store.value("SELECT coalesce(max(id), 0) FROM contents", [])?;
        Ok((most > USUAL_CONTENTS).then(|| {
            store.count_large_caches(1);
            Self(store)
        }))
    }
}

impl Drop for LargeCache<'_> {
    fn drop(&mut self) {
        self.0.count_large_caches(-1);
    }
}

impl Store {
    fn count_large_caches(&self, change: i32) {
        let mut count = self.large_caches.lock();
        *count += change;
        let kib = if *count > 0 { LARGE_KIB } else { USUAL_KIB };
        for connection in [&self.writer, &self.reader] {
            // Either size gives the same answers.
            let _ = connection.lock().pragma_update(None, "cache_size", -kib);
        }
    }
}

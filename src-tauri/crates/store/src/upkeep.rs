//! Giving space back, and checking that all is still there.

use std::time::{Duration, Instant};

use belay_ids::StepId;
use belay_review::ContentId;
use rusqlite::Connection;

use crate::clock::DAY;
use crate::files::IS_DRAFT;
use crate::usage::{Catalogue, needed};
use crate::{LATEST_STEP, Result, Store, connect, deltas, now};

const POLL: Duration = Duration::from_millis(5);

/// While one of these exists, no step expires, and no content is removed that its owner has stored or asked for. Keep
/// it from storing content until a row names that content.
pub type CleanupPause<'a> = parking_lot::RwLockReadGuard<'a, ()>;

impl Store {
    pub fn pause_cleanup(&self) -> CleanupPause<'_> {
        self.pauses.read_recursive()
    }

    /// Whether a moment with no [`CleanupPause`] and no clean-up comes in that time. Expiry and a sweep wait for one
    /// without limit.
    pub fn is_idle_within(&self, patience: Duration) -> bool {
        let deadline = Instant::now() + patience;
        while self.pauses.is_locked() || self.cleanup.is_locked() {
            if Instant::now() > deadline {
                return false;
            }
            std::thread::sleep(POLL);
        }
        true
    }

    /// Removes the content that nothing names, and shrinks the file. Turns go on meanwhile.
    pub fn sweep(&self) -> Result<()> {
        self.has_room();
        let _one_at_a_time = self.cleanup.lock();
        {
            // All that has been stored so far is now named by a row, or never will be.
            let _exclusive = self.between_pauses();
            self.execute(&format!("DELETE FROM workspaces WHERE {IS_DRAFT}"), [])?;
            *self.kept_from_sweep.lock() = Some(Vec::new());
        }
        let removed = self.remove_unused();
        *self.kept_from_sweep.lock() = None;
        removed?;
        while self.value::<i64>("PRAGMA freelist_count", [])? > 0 {
            self.write(|db| {
                db.prepare("PRAGMA incremental_vacuum(128)")?
                    .query_map([], |_| Ok(()))?
                    .collect::<rusqlite::Result<()>>()
            })?;
        }
        let writer = self.writer.lock();
        self.mark.clear();
        writer.query_row("PRAGMA wal_checkpoint(TRUNCATE)", [], |_| Ok(()))?;
        self.mark.note(&writer);
        Ok(())
    }

    /// Keeps a sweep that is under way from removing it.
    pub(crate) fn keep_from_sweep(&self, id: ContentId) {
        if let Some(kept_from_sweep) = &mut *self.kept_from_sweep.lock() {
            kept_from_sweep.push(id);
        }
    }

    fn remove_unused(&self) -> Result<()> {
        let latest = |db: &Connection| -> rusqlite::Result<StepId> {
            db.query_row(&format!("SELECT {LATEST_STEP}"), [], |row| row.get(0))
        };
        let mut connection = self.side_connection()?;
        let snapshot = connection.transaction()?;
        let (mut seen, catalogue) = (latest(&snapshot)?, Catalogue::read(&snapshot)?);
        let mut needed = needed(&snapshot, &catalogue)?;
        drop(snapshot);
        let mut unused: Vec<_> =
            catalogue.0.iter().filter(|(id, _)| !needed.ids.contains(id)).collect();
        // A content goes before those that it needs, so that none is ever left that cannot be read.
        unused.sort_by_key(|(_, listed)| listed.rank);
        // In small transactions, since the log needs room too and the disk may be full.
        let mut bytes = 0;
        for batch in unused.chunk_by(|_, (_, listed)| {
            bytes = (bytes + listed.bytes + (16 << 10)) * u64::from(bytes < 2 << 20);
            bytes > 0
        }) {
            // The list stays locked until the commit, so that nobody is told of a content that is on its way out.
            let kept_from_sweep = self.write(|db| {
                let mut kept_from_sweep = self.kept_from_sweep.lock();
                kept_from_sweep
                    .iter_mut()
                    .flat_map(|ids| ids.drain(..))
                    .for_each(|id| needed.add(id));
                needed.add_steps(db, "id > ?", std::mem::replace(&mut seen, latest(db)?))?;
                for (id, _) in batch.iter().filter(|(id, _)| !needed.ids.contains(id)) {
                    deltas::remove(db, **id)?;
                }
                Ok(kept_from_sweep)
            })?;
            parking_lot::MutexGuard::unlock_fair(kept_from_sweep);
        }
        Ok(())
    }

    /// What is wrong with the store, if anything. It reads and authenticates every page in use.
    pub fn problems(&self) -> Result<Vec<String>> {
        let mut connection = self.side_connection()?;
        let db = connection.transaction()?;
        let verdict: String = db.query_row("PRAGMA integrity_check(1)", [], |row| row.get(0))?;
        if verdict != "ok" {
            return Ok(vec!["a part of it has been altered or lost".into()]);
        }
        let catalogue = Catalogue::read(&db)?;
        let ids = needed(&db, &catalogue)?.ids;
        let missing = ids.iter().filter(|id| !catalogue.0.contains_key(id)).count();
        Ok(Vec::from_iter(
            (missing > 0).then(|| format!("{missing} stored versions of files are missing")),
        ))
    }

    /// What to tell the user, for a day after the store was opened without writes that it had taken.
    pub fn lost_writes(&self) -> Option<String> {
        self.lost_at.filter(|&at| now().abs_diff(at) < DAY as u64).map(|_| {
            "Belay's store lost its newest writes, because belay.db-wal was damaged or removed. Your files are \
             untouched, but the latest turns and decisions may be missing, and their changes may show as outside."
                .into()
        })
    }

    /// Waits for a moment with no [`CleanupPause`]. It never queues, since that would stall every turn behind one long
    /// snapshot.
    pub(crate) fn between_pauses(&self) -> parking_lot::RwLockWriteGuard<'_, ()> {
        loop {
            if let Some(between_pauses) = self.pauses.try_write() {
                return between_pauses;
            }
            std::thread::sleep(POLL);
        }
    }

    /// For long reads, which must not hold up the usual connections.
    pub(crate) fn side_connection(&self) -> Result<Connection> {
        connect(&self.file, &self.key)
    }
}

//! Notices writes that the log has lost. SQLite takes a damaged log for one that a crash cut short, and says nothing.
//!
//! A file beside the database says how far the log had got. It is written after each commit and never synced, so it may
//! be behind the log, and is never ahead of it.

use std::fs::File;
use std::os::unix::fs::{FileExt, MetadataExt};
use std::path::{Path, PathBuf};

use rusqlite::Connection;
use serde::{Deserialize, Serialize};

use crate::PAGE_BYTES;

/// The layout is that of "The Write-Ahead Log" in SQLite's file format.
const LOG_HEADER: u64 = 32;
const FRAME_HEADER: u64 = 24;
const MARK_BYTES: usize = 128;

#[derive(Serialize, Deserialize)]
struct Mark {
    frames: u64,
    /// The last frame's salt, which changes whenever the log starts over, and its checksum.
    seal: ([[u8; 4]; 2], [u8; 8]),
    /// The database file's inode and change time, while the log holds writes that it lacks.
    database: Option<(u64, i64, i64)>,
}

pub(crate) struct LogMark {
    database: PathBuf,
    file: Option<File>,
}

impl LogMark {
    /// A store works without one, as on a full disk.
    pub fn open(database: &Path) -> Self {
        let mut options = File::options();
        options.read(true).write(true).create(true);
        Self { database: database.into(), file: options.open(database.with_extension("mark")).ok() }
    }

    /// Whether `db`, which has just been opened, lacks commits that its log once had.
    pub fn shows_loss(&self, db: &Connection) -> bool {
        let Some((mark, (frames, _))) = self.read().zip(log_length(db)) else { return false };
        let salt = self.log_bytes::<8>(16);
        let is_same_log = salt
            .is_some_and(|salt| salt.as_chunks().0.iter().zip(&mark.seal.0).any(|(a, b)| a == b));
        // One damaged byte leaves half of a seal. The log of a backup does not have the frame at all.
        let is_frame_there = self
            .seal(mark.frames)
            .is_some_and(|(salt, checksum)| salt == mark.seal.0 || checksum == mark.seal.1);
        // Putting a backup back changes the database file too.
        let is_same_database = mark.database.is_some() && mark.database == self.database_stamp();
        frames < mark.frames && (is_same_database || (is_same_log && is_frame_there))
    }

    pub fn note(&self, db: &Connection) {
        let mark = log_length(db).and_then(|(frames, folded)| {
            let database = self.database_stamp().filter(|_| folded < frames);
            Some(Mark { frames, seal: self.seal(frames)?, database })
        });
        self.write(mark);
    }

    /// Before the log is emptied on purpose.
    pub fn clear(&self) {
        self.write(None);
    }

    fn write(&self, mark: Option<Mark>) {
        let mut bytes = [0; MARK_BYTES];
        if let Some(file) = &self.file
            && postcard::to_slice(&mark, &mut bytes).is_ok()
        {
            // Without it, a loss only goes unreported.
            let _ = file.write_all_at(&bytes, 0);
        }
    }

    fn read(&self) -> Option<Mark> {
        let mut bytes = [0; MARK_BYTES];
        self.file.as_ref()?.read_exact_at(&mut bytes, 0).ok()?;
        postcard::from_bytes(&bytes).ok()?
    }

    /// Frames count from 1.
    fn seal(&self, frame: u64) -> Option<([[u8; 4]; 2], [u8; 8])> {
        let start = frame.checked_sub(1)?.checked_mul(FRAME_HEADER + PAGE_BYTES)?;
        postcard::from_bytes(&self.log_bytes::<16>(start.checked_add(LOG_HEADER + 8)?)?).ok()
    }

    /// SQLite holds no lock on the log, which closing it here would drop.
    fn log_bytes<const COUNT: usize>(&self, offset: u64) -> Option<[u8; COUNT]> {
        let (log, mut bytes) =
            (File::open(self.database.with_extension("db-wal")).ok()?, [0; COUNT]);
        log.read_exact_at(&mut bytes, offset).ok().map(|()| bytes)
    }

    fn database_stamp(&self) -> Option<(u64, i64, i64)> {
        self.database.metadata().ok().map(|file| (file.ino(), file.ctime(), file.ctime_nsec()))
    }
}

/// The log's committed frames, and how many of them are in the database too.
fn log_length(db: &Connection) -> Option<(u64, u64)> {
    let mut query = db.prepare_cached("PRAGMA wal_checkpoint(NOOP)").ok()?;
    let (frames, folded): (u32, u32) =
        query.query_row([], |row| Ok((row.get(1)?, row.get(2)?))).ok()?;
    Some((frames.into(), folded.into()))
}

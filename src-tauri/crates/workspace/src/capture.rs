//! Reads files, and decides when stat data can stand in for reading.

use std::fs::{File, Metadata};
use std::io::{self, Read};
use std::os::unix::fs::{MetadataExt, OpenOptionsExt};
use std::path::Path;
use std::time::{Duration, SystemTime};

use belay_review::{ContentId, Entry, MAX_TEXT_BYTES, Skipped, Uncaptured};
use belay_store::{Intake, Stamp};

use crate::Result;

/// A path as one look found it.
#[derive(Debug, Clone, PartialEq)]
pub struct Found {
    pub entry: Entry,
    /// For a file, its [`stamp`]. For something uncaptured, its [`identity`].
    pub stamp: Option<Stamp>,
    /// Absent where nothing is there.
    pub times: Option<Times>,
}

/// In nanoseconds since 1970, by the file system's clock.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Times {
    pub changed: i64,
    pub modified: i64,
    /// Not every file system knows.
    pub born: Option<i64>,
}

impl Found {
    pub const ABSENT: Self = Self { entry: Entry::Absent, stamp: None, times: None };
}

pub fn times(metadata: &Metadata) -> Times {
    let nanoseconds = |seconds: i64, rest| seconds.wrapping_mul(1_000_000_000).wrapping_add(rest);
    let born =
        metadata.created().ok().and_then(|at| at.duration_since(SystemTime::UNIX_EPOCH).ok());
    Times {
        changed: nanoseconds(metadata.ctime(), metadata.ctime_nsec()),
        modified: nanoseconds(metadata.mtime(), metadata.mtime_nsec()),
        born: born.map(|since| since.as_nanos() as i64),
    }
}

/// Change time and inode are in it to catch the tools that put the modification time back.
pub fn stamp(metadata: &Metadata) -> Stamp {
    let digest = digest([
        metadata.mtime(),
        metadata.mtime_nsec(),
        metadata.ctime(),
        metadata.ctime_nsec(),
        metadata.size() as i64,
        metadata.ino() as i64,
        metadata.mode().into(),
    ]);
    Stamp { digest, inode: metadata.ino() }
}

/// Follows a file or folder through renames. The birth time tells it from a later one that got its inode.
pub fn identity(metadata: &Metadata) -> Option<Stamp> {
    let digest = digest([metadata.ino() as i64, times(metadata).born?]);
    Some(Stamp { digest, inode: metadata.ino() })
}

fn digest<const COUNT: usize>(numbers: [i64; COUNT]) -> i64 {
    let hash = blake3::hash(numbers.map(i64::to_le_bytes).as_flattened());
    i64::from_le_bytes(hash.as_bytes().as_chunks().0[0])
}

/// Whether any later write is sure to change the stamp. One within the same tick of the file system's clock is not.
fn has_settled(metadata: &Metadata) -> bool {
    let is_coarse = metadata.ctime_nsec() % 10_000_000 == 0;
    let tick = if is_coarse { Duration::from_secs(3) } else { Duration::from_millis(30) };
    let changed = Duration::new(metadata.ctime().max(0) as u64, metadata.ctime_nsec() as u32);
    SystemTime::UNIX_EPOCH.elapsed().is_ok_and(|now| now > changed + tick)
}

pub fn mode(metadata: &Metadata) -> u32 {
    metadata.mode() & 0o7777
}

pub fn skipped_file(reason: Skipped, metadata: &Metadata) -> Entry {
    let modified = times(metadata).modified;
    Entry::Uncaptured(Uncaptured { reason, is_folder: false, size: metadata.size(), modified })
}

/// Opens a regular file without following a link or waiting on a pipe.
pub fn open(location: &Path) -> io::Result<(File, Metadata)> {
    let file = File::options()
        .read(true)
        .custom_flags(libc::O_NOFOLLOW | libc::O_NONBLOCK)
        .open(location)?;
    let metadata = file.metadata()?;
    if metadata.is_file() {
        Ok((file, metadata))
    } else {
        Err(io::Error::other("it is not a regular file"))
    }
}

/// Reads the file at `location`, into the store if there is an `intake`. A small file's bytes are returned too.
pub fn capture(location: &Path, intake: Option<&Intake>) -> Result<(Found, Option<Vec<u8>>)> {
    let read = match open(location) {
        Ok((file, metadata)) => {
            let trusted = stamp(&metadata);
            let stamp =
                Some(if has_settled(&metadata) { trusted } else { Stamp { digest: 0, ..trusted } });
            let times = Some(times(&metadata));
            read(&file, &metadata, intake)?
                .map(|(file, bytes)| (Found { entry: Entry::File(file), stamp, times }, bytes))
        }
        Err(cause) => Err(cause),
    };
    Ok(read.unwrap_or_else(|_| {
        let entry = location
            .symlink_metadata()
            .map_or(Entry::Absent, |metadata| skipped_file(Skipped::Unreadable, &metadata));
        (Found { entry, ..Found::ABSENT }, None)
    }))
}

/// The inner error is the file's, the outer one the store's.
pub fn read(
    file: &File,
    metadata: &Metadata,
    intake: Option<&Intake>,
) -> Result<io::Result<(belay_review::File, Option<Vec<u8>>)>> {
    let permissions = match crate::attributes::of_file(file, metadata) {
        Ok(attributes) => (mode(metadata), attributes),
        Err(cause) => return Ok(Err(cause)),
    };
    // A file that is still growing is read as far as it had got.
    let mut source = file.take(metadata.size());
    if metadata.size() <= MAX_TEXT_BYTES {
        let mut bytes = Vec::with_capacity(metadata.size() as usize);
        if let Err(cause) = source.read_to_end(&mut bytes) {
            return Ok(Err(cause));
        }
        let file = belay_review::File::of(&bytes, 0).with_permissions(permissions);
        intake.map(|intake| intake.add(file.content, &bytes)).transpose()?;
        return Ok(Ok((file, Some(bytes))));
    }
    let hashed = match intake {
        Some(intake) => intake.add_stream(source)?,
        None => blake3::Hasher::new()
            .update_reader(source)
            .map(|hasher| (ContentId(hasher.finalize().into()), hasher.count())),
    };
    Ok(hashed.map(|(content, size)| {
        let (mode, attributes) = permissions;
        (belay_review::File { content, size, mode, text: None, attributes }, None)
    }))
}

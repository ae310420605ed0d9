//! Reads files, and decides when stat data can stand in for reading.

use std::cell::Cell;
use std::ffi::OsStr;
use std::fs::{File, Metadata};
use std::io::{self, ErrorKind, Read};
use std::os::unix::ffi::{OsStrExt, OsStringExt};
use std::os::unix::fs::{MetadataExt, OpenOptionsExt};
use std::path::{Path, PathBuf};
use std::time::{Duration, SystemTime};

use belay_review::{ContentId, Entry, MAX_TEXT_BYTES, RelPath, Uncaptured, UncapturedReason};
use belay_store::{ContentWriter, Stamp};
use rustix::io::Errno;

use crate::sqlite::{self, OpenLog};
use crate::{Error, Result};

/// Told how many more bytes have been read. It stops the reading by returning false.
pub type OnBytes<'a> = &'a dyn Fn(u64) -> bool;

/// A file with its bytes, if it is small.
type Contents = (belay_review::File, Option<Vec<u8>>);

/// A path as one scan found it.
#[derive(Debug, Clone, PartialEq)]
pub struct Found {
    pub entry: Entry,
    /// For a file, its [`stamp_with_logs`]. For something uncaptured, its [`identity`].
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

    /// Whether it has the size, time and mode that were recorded of an uncaptured file.
    pub fn matches(&self, listed: &Uncaptured) -> bool {
        let (size, mode) = match &self.entry {
            Entry::File(file) => (file.size, Some(file.mode)),
            Entry::Uncaptured(it) => (it.size, it.mode),
            _ => return false,
        };
        // An unreadable file can only ever be read with another mode.
        let has_mode = listed.mode.is_none() || listed.mode == mode || !listed.reason.is_for_size();
        has_mode
            && size == listed.size
            && self.times.is_some_and(|it| it.modified == listed.modified)
    }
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

/// The [`stamp`] of a file, which for an SQLite database covers its logs too.
pub fn stamp_with_logs(location: &Path, metadata: &Metadata) -> Stamp {
    let stamped = || {
        let logs = logs(location)?;
        let counts = !logs.is_empty() && sqlite::has_header(&open(location)?.0)?;
        io::Result::Ok(stamp_of_all(metadata, if counts { &logs } else { &[] }))
    };
    // After an error it matches no stamp that is on record, so that the file is read.
    stamped().unwrap_or(Stamp { digest: 1, inode: metadata.ino() })
}

fn stamp_of_all(metadata: &Metadata, logs: &[Metadata]) -> Stamp {
    let cover = |all: Stamp, log| Stamp { digest: digest([all.digest, stamp(log).digest]), ..all };
    logs.iter().fold(stamp(metadata), cover)
}

/// Those that hold anything.
fn logs(location: &Path) -> io::Result<Vec<Metadata>> {
    let mut logs = Vec::new();
    for ending in [sqlite::WAL, sqlite::JOURNAL] {
        let log = sqlite::if_there(with_ending(location, ending).symlink_metadata())?;
        logs.extend(log.filter(|log| log.is_file() && log.size() > 0));
    }
    Ok(logs)
}

fn with_ending(location: &Path, ending: &[u8]) -> PathBuf {
    let mut location = location.to_owned();
    location.as_mut_os_string().push(OsStr::from_bytes(ending));
    location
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

/// Whether any later write is sure to change the stamp. One within the same tick of the file system's clock is not. A
/// tick is at most 10 ms on Linux, or two seconds where times are round, and each gets a margin.
fn is_stamp_reliable(metadata: &Metadata) -> bool {
    let is_coarse = metadata.ctime_nsec() % 10_000_000 == 0;
    let tick = if is_coarse { Duration::from_secs(3) } else { Duration::from_millis(30) };
    let changed = Duration::new(metadata.ctime().max(0) as u64, metadata.ctime_nsec() as u32);
    SystemTime::UNIX_EPOCH.elapsed().is_ok_and(|now| now > changed + tick)
}

pub fn mode(metadata: &Metadata) -> u32 {
    metadata.mode() & 0o7777
}

pub fn skipped_file(reason: UncapturedReason, metadata: &Metadata) -> Entry {
    let (size, modified, mode) = (metadata.size(), times(metadata).modified, Some(mode(metadata)));
    Entry::Uncaptured(Uncaptured { reason, is_folder: false, size, modified, mode })
}

/// Opens a regular file without following a link or waiting on a pipe.
pub fn open(location: &Path) -> io::Result<(File, Metadata)> {
    let flags = libc::O_NOFOLLOW | libc::O_NONBLOCK;
    regular_file(File::options().read(true).custom_flags(flags).open(location)?)
}

/// Fails for anything else.
pub fn regular_file(file: File) -> io::Result<(File, Metadata)> {
    let metadata = file.metadata()?;
    if metadata.is_file() {
        Ok((file, metadata))
    } else {
        Err(io::Error::other("it is not a regular file"))
    }
}

pub fn is_gone(cause: &io::Error) -> bool {
    matches!(cause.kind(), ErrorKind::NotFound | ErrorKind::NotADirectory)
}

/// Whether the error says nothing about the file, so that the same call may work later.
pub fn is_transient(cause: &io::Error) -> bool {
    use Errno as E;
    let lasting = [E::ACCESS, E::PERM, E::NOENT, E::NOTDIR, E::ISDIR, E::LOOP, E::NAMETOOLONG];
    let unfit = [E::INVAL, E::NXIO, E::NODEV, E::NOTSUP, E::OPNOTSUPP, E::NOSYS];
    match Errno::from_io_error(cause) {
        Some(cause) => !lasting.contains(&cause) && !unfit.contains(&cause),
        None => matches!(cause.kind(), ErrorKind::OutOfMemory | ErrorKind::ResourceBusy),
    }
}

/// Reads the file at `location`, into the store if there is a `writer`. A small file's bytes are returned too.
pub fn capture(
    location: &Path,
    writer: Option<&ContentWriter>,
) -> Result<(Found, Option<Vec<u8>>)> {
    capture_counting(location, writer, &|_| true)
}

/// An error names the file without its folder. A database that never holds still is [`Error::KeepsChanging`].
pub fn capture_counting(
    location: &Path,
    writer: Option<&ContentWriter>,
    on_bytes: OnBytes,
) -> Result<(Found, Option<Vec<u8>>)> {
    let opened = open(location).and_then(|(file, metadata)| {
        let logs = sqlite::has_header(&file)?.then(|| logs(location)).transpose()?;
        Ok((file, metadata, logs))
    });
    let (file, metadata, logs) = match opened {
        Ok(opened) => opened,
        Err(cause) => return not_read(location, cause),
    };
    let open_log = |ending: &[u8]| open(&with_ending(location, ending));
    let open_log = logs.is_some().then_some(&open_log as OpenLog);
    let logs = logs.unwrap_or_default();
    let mut stamp = stamp_of_all(&metadata, &logs);
    if !logs.iter().chain([&metadata]).all(is_stamp_reliable) {
        stamp.digest = 0;
    }
    let times = logs.iter().map(times).fold(times(&metadata), |all, log| Times {
        changed: all.changed.max(log.changed),
        modified: all.modified.max(log.modified),
        ..all
    });
    match read(&file, &metadata, open_log, writer, on_bytes)? {
        Ok((file, bytes)) => {
            Ok((Found { entry: Entry::File(file), stamp: Some(stamp), times: Some(times) }, bytes))
        }
        Err(cause) => not_read(location, cause),
    }
}

fn not_read(location: &Path, cause: io::Error) -> Result<(Found, Option<Vec<u8>>)> {
    let name = location.file_name().unwrap_or_default();
    let path = RelPath::default().join(name.as_bytes());
    let failed = |cause| Error::Read { path: path.clone(), cause };
    if cause.kind() == ErrorKind::ResourceBusy && cause.raw_os_error().is_none() {
        return Err(Error::KeepsChanging(path));
    }
    if is_transient(&cause) {
        return Err(failed(cause));
    }
    let metadata = match location.symlink_metadata() {
        Ok(metadata) => metadata,
        Err(cause) if is_gone(&cause) => return Ok((Found::ABSENT, None)),
        Err(cause) if cause.kind() == ErrorKind::PermissionDenied => {
            let entry = UncapturedReason::Unreadable.into();
            return Ok((Found { entry, ..Found::ABSENT }, None));
        }
        Err(cause) => return Err(failed(cause)),
    };
    // Something else may have taken the file's place since it was seen.
    let entry = if metadata.is_symlink() {
        Entry::Link(location.read_link().map_err(failed)?.into_os_string().into_vec().into())
    } else if metadata.is_dir() {
        let attributes = crate::attributes::of_path(location, &metadata).map_err(failed)?;
        Entry::Folder { mode: mode(&metadata), attributes }
    } else if !metadata.is_file() {
        skipped_file(UncapturedReason::Special, &metadata)
    } else if cause.kind() == ErrorKind::PermissionDenied {
        skipped_file(UncapturedReason::Unreadable, &metadata)
    } else if is_gone(&cause) {
        // It was gone when it was opened. The next scan finds its successor.
        return Ok((Found::ABSENT, None));
    } else {
        return Err(failed(cause));
    };
    Ok((Found { entry, stamp: None, times: Some(times(&metadata)) }, None))
}

/// The first `size` bytes of what [`capture`] would read.
pub fn first_bytes(location: &Path, size: u64) -> io::Result<Vec<u8>> {
    let take = |source: &mut dyn Read| {
        let mut bytes = Vec::new();
        source.take(size).read_to_end(&mut bytes).map(|_| bytes)
    };
    let (file, _) = open(location)?;
    if !sqlite::has_header(&file)? {
        return take(&mut &file);
    }
    let open_log = |ending: &[u8]| open(&with_ending(location, ending));
    sqlite::read(&file, &open_log, |image, _| io::Result::Ok(take(image)))?
}

/// `open_log` is for a database. The inner error is the file's, the outer one the store's.
pub fn read(
    file: &File,
    metadata: &Metadata,
    open_log: Option<OpenLog>,
    writer: Option<&ContentWriter>,
    on_bytes: OnBytes,
) -> Result<io::Result<Contents>> {
    let permissions = match crate::attributes::of_file(file, metadata) {
        Ok(attributes) => (mode(metadata), attributes),
        Err(cause) => return Ok(Err(cause)),
    };
    let told = Cell::new(0);
    let consume = |source: &mut dyn Read, size| {
        let mut source = Counting { source, on_bytes, count: 0, told: &told, is_cancelled: false };
        let contents = take_in(&mut source, size, writer);
        if source.is_cancelled { Err(Error::Cancelled) } else { contents }
    };
    let contents = match open_log {
        Some(open_log) => sqlite::read(file, open_log, consume),
        // A file that is still growing is read as far as it had got.
        None => consume(&mut file.take(metadata.size()), metadata.size()),
    };
    Ok(contents?.map(|(file, bytes)| (file.with_permissions(permissions), bytes)))
}

fn take_in(
    mut source: impl Read,
    size: u64,
    writer: Option<&ContentWriter>,
) -> Result<io::Result<Contents>> {
    if size <= MAX_TEXT_BYTES {
        let mut bytes = Vec::with_capacity(size as usize);
        if let Err(cause) = source.read_to_end(&mut bytes) {
            return Ok(Err(cause));
        }
        let file = belay_review::File::of(&bytes, 0);
        writer.map(|writer| writer.add(file.content, &bytes)).transpose()?;
        return Ok(Ok((file, Some(bytes))));
    }
    let hashed = match writer {
        Some(writer) => writer.add_stream(source)?,
        None => blake3::Hasher::new()
            .update_reader(source)
            .map(|hasher| (ContentId(hasher.finalize().into()), hasher.count())),
    };
    Ok(hashed.map(|(content, size)| {
        let attributes = Default::default();
        (belay_review::File { content, size, mode: 0, text: None, attributes }, None)
    }))
}

struct Counting<'a> {
    source: &'a mut dyn Read,
    on_bytes: OnBytes<'a>,
    count: u64,
    /// Bytes that are read again are not told again.
    told: &'a Cell<u64>,
    is_cancelled: bool,
}

impl Read for Counting<'_> {
    fn read(&mut self, bytes: &mut [u8]) -> io::Result<usize> {
        let count = self.source.read(bytes)?;
        self.count += count as u64;
        let told = self.told.replace(self.count.max(self.told.get()));
        self.is_cancelled |= !(self.on_bytes)(self.count.saturating_sub(told));
        if self.is_cancelled { Err(io::Error::other("cancelled")) } else { Ok(count) }
    }
}

//! An SQLite database and its logs, which count as one file. They are read with no lock, and never written to.

mod image;

use std::ffi::OsString;
use std::fs::{File, Metadata};
use std::io::{self, ErrorKind, Read, Seek};
use std::os::unix::ffi::{OsStrExt, OsStringExt};
use std::os::unix::fs::{FileExt, MetadataExt};
use std::path::Path;
use std::time::{Duration, Instant};

use belay_review::RelPath;
use image::{Image, Part};
use rustix::fs::{Mode, OFlags};
use rustix::io::Errno;

pub const HEADER: &[u8; 16] = b"SQLite format 3\0";
pub const WAL: &[u8] = b"-wal";
pub const JOURNAL: &[u8] = b"-journal";
pub const LOG_ENDINGS: [&[u8]; 3] = [WAL, b"-shm", JOURNAL];

/// A copy in memory is quick enough to fit between a busy server's writes. The second limit is for retries.
const COPIED_BYTES: [u64; 2] = [8 << 20, 256 << 20];
const PATIENCE: Duration = Duration::from_secs(3);
const PAUSE: Duration = Duration::from_millis(1);
/// How often a long read looks whether it is in vain.
const BYTES_PER_CHECK: usize = 4 << 20;

/// Opens the file whose name is the database's with this ending.
pub type OpenLog<'a> = &'a dyn Fn(&[u8]) -> io::Result<(File, Metadata)>;

/// The name of the database that a file of this name would be a log of.
pub fn database_name(name: &[u8]) -> Option<&[u8]> {
    LOG_ENDINGS.iter().find_map(|ending| name.strip_suffix(*ending)).filter(|it| !it.is_empty())
}

/// The journal and the WAL of a database at `path`. The third log holds no data.
pub fn log_paths(path: &RelPath) -> [RelPath; 2] {
    [JOURNAL, WAL].map(|ending| path.parent().join(&[path.name(), ending].concat()))
}

/// What a file would hold after a recovery and a checkpoint, given its bytes, its journal's and its WAL's.
pub fn merge(parts: [Vec<u8>; 3]) -> io::Result<Vec<u8>> {
    let mut bytes = Vec::new();
    Image::of(parts.map(Part::Copy))?.read_to_end(&mut bytes)?;
    Ok(bytes)
}

/// The file itself, unless it is a database with something in its logs. Then it is a nameless copy that has taken them in.
pub fn settled(file: File, path: &Path) -> io::Result<File> {
    let open_log = |ending: &[u8]| {
        let name = OsString::from_vec([path.as_os_str().as_bytes(), ending].concat());
        let flags = OFlags::NOFOLLOW | OFlags::NONBLOCK | OFlags::CLOEXEC;
        crate::capture::regular_file(rustix::fs::open(name, flags, Mode::empty())?.into())
    };
    let is_logged = |ending| open_log(ending).is_ok_and(|(_, about)| about.len() > 0);
    if !is_database(&file) || ![JOURNAL, WAL].into_iter().any(is_logged) {
        return Ok(file);
    }
    read(&file, &open_log, |image, _| {
        let mut copy = tempfile::tempfile()?;
        io::Result::Ok(io::copy(image, &mut copy).and_then(|_| copy.rewind()).map(|()| copy))
    })?
}

pub fn is_database(file: &File) -> bool {
    has_header(file).unwrap_or(false)
}

pub fn has_header(file: &File) -> io::Result<bool> {
    Ok(start(file)? == *HEADER)
}

/// Nothing where no regular file has the name.
pub fn if_there<T>(opened: io::Result<T>) -> io::Result<Option<T>> {
    use Errno as E;
    match opened {
        Ok(log) => Ok(Some(log)),
        Err(cause) => match Errno::from_io_error(&cause) {
            None | Some(E::NOENT | E::LOOP | E::NXIO | E::NAMETOOLONG) => Ok(None),
            _ => Err(cause),
        },
    }
}

/// Gives `consume` what the file would hold after a recovery and a checkpoint, and its size. It starts again until
/// no writer has interfered, or fails with `ResourceBusy`. The outer error is that of `consume` alone.
pub fn read<T, E>(
    file: &File,
    open_log: OpenLog,
    mut consume: impl FnMut(&mut dyn Read, u64) -> Result<io::Result<T>, E>,
) -> Result<io::Result<T>, E> {
    let (began, mut limit) = (Instant::now(), COPIED_BYTES[0]);
    // Memory that has been used before is filled several times as fast.
    let mut copies = Default::default();
    loop {
        let outcome = match Reading::begin(file, open_log, limit, &mut copies) {
            Ok(mut reading) => {
                let size = reading.image.size();
                let outcome = consume(&mut reading, size)?;
                reading.check().and(outcome)
            }
            Err(cause) => Err(cause),
        };
        let is_busy = outcome.as_ref().is_err_and(|cause| cause.kind() == ErrorKind::ResourceBusy);
        if !is_busy || (limit == COPIED_BYTES[1] && began.elapsed() > PATIENCE) {
            return Ok(outcome);
        }
        limit = COPIED_BYTES[1];
        std::thread::sleep(PAUSE);
    }
}

/// Changes with any write that could spoil a read. A log that merely grows spoils none: a page is in a log before
/// it is overwritten in the file, and a log that is used afresh gets another header.
#[derive(PartialEq)]
struct Mark {
    stat: (i64, i64, u64),
    headers: [Option<[u8; 32]>; 3],
}

impl Mark {
    fn take(file: &File, open_log: OpenLog) -> io::Result<(Self, [Option<File>; 2])> {
        let metadata = file.metadata()?;
        let log = |ending| if_there(open_log(ending).map(|(log, _)| log));
        let logs = [log(JOURNAL)?, log(WAL)?];
        let header = |log: &Option<File>| log.as_ref().map(start).transpose();
        let headers = [Some(start(file)?), header(&logs[0])?, header(&logs[1])?];
        let stat = (metadata.ctime(), metadata.ctime_nsec(), metadata.size());
        Ok((Self { stat, headers }, logs))
    }

    fn check(&self, file: &File, open_log: OpenLog) -> io::Result<()> {
        if Self::take(file, open_log)?.0 == *self {
            Ok(())
        } else {
            Err(io::Error::new(ErrorKind::ResourceBusy, "the database keeps changing"))
        }
    }
}

struct Reading<'a> {
    image: Image,
    /// Absent where the image is made of copies, which nothing can spoil.
    source: Option<(Mark, &'a File, OpenLog<'a>)>,
    unchecked: usize,
}

impl<'a> Reading<'a> {
    fn begin(
        file: &'a File,
        open_log: OpenLog<'a>,
        limit: u64,
        copies: &mut [Vec<u8>; 3],
    ) -> io::Result<Self> {
        let (mark, [journal, wal]) = Mark::take(file, open_log)?;
        let mut parts = [Part::of(Some(file.try_clone()?))?, Part::of(journal)?, Part::of(wal)?];
        let is_copied = parts.iter().map(Part::size).fold(0, u64::saturating_add) <= limit;
        if is_copied {
            parts.iter().zip(&mut *copies).try_for_each(|(part, copy)| part.copy_into(copy))?;
            mark.check(file, open_log)?;
            parts = std::mem::take(copies).map(Part::Copy);
        }
        let source = (!is_copied).then_some((mark, file, open_log));
        Ok(Self { image: Image::of(parts)?, source, unchecked: 0 })
    }

    fn check(&self) -> io::Result<()> {
        self.source.as_ref().map_or(Ok(()), |(mark, file, open_log)| mark.check(file, *open_log))
    }
}

impl Read for Reading<'_> {
    fn read(&mut self, bytes: &mut [u8]) -> io::Result<usize> {
        if self.unchecked >= BYTES_PER_CHECK {
            self.unchecked = 0;
            self.check()?;
        }
        self.image.read(bytes).inspect(|count| self.unchecked += count)
    }
}

fn start<const COUNT: usize>(file: &File) -> io::Result<[u8; COUNT]> {
    let mut bytes = [0; COUNT];
    fill(file, &mut bytes, 0).map(|()| bytes)
}

/// Zeros stand for what lies beyond the end.
fn fill(file: &File, mut bytes: &mut [u8], mut at: u64) -> io::Result<()> {
    while !bytes.is_empty() {
        match file.read_at(bytes, at) {
            Ok(0) => break,
            Ok(count) => (bytes, at) = (&mut bytes[count..], at + count as u64),
            Err(cause) if cause.kind() == ErrorKind::Interrupted => {}
            Err(cause) => return Err(cause),
        }
    }
    bytes.fill(0);
    Ok(())
}

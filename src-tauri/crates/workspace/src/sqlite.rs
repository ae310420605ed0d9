//! An SQLite database and its logs, which count as one file.

use std::fs::File;
use std::os::unix::fs::FileExt;

const HEADER: &[u8; 16] = b"SQLite format 3\0";
pub const LOG_ENDINGS: [&[u8]; 3] = [b"-wal", b"-shm", b"-journal"];

/// The name of the database that a file of this name would be a log of.
pub fn database_name(name: &[u8]) -> Option<&[u8]> {
    LOG_ENDINGS.iter().find_map(|ending| name.strip_suffix(*ending)).filter(|it| !it.is_empty())
}

pub fn is_database(file: &File) -> bool {
    let mut start = [0; HEADER.len()];
    file.read_exact_at(&mut start, 0).is_ok() && start == *HEADER
}

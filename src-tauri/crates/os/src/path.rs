//! Finds a command's program on a PATH.

use std::ffi::OsStr;
use std::path::{Path, PathBuf};

use rustix::fs::{Access, access};

/// What `execvp` searches when there is no PATH.
pub const DEFAULT: &str = "/usr/local/bin:/usr/bin:/bin";

/// The first of the [`candidates`] that can be run.
pub fn find(command: &Path, path: &OsStr) -> Option<PathBuf> {
    candidates(command, path).find(|file| is_executable(file))
}

/// The files that `command` could mean, in order. Relative folders are skipped, or a `.` on the PATH would run
/// whatever an agent has written into the current folder.
pub fn candidates(command: &Path, path: &OsStr) -> impl Iterator<Item = PathBuf> {
    candidates_in(Path::new(""), command, path).filter(|file| file.is_absolute())
}

/// The files that a shell in `folder` would try, so relative folders count.
pub fn candidates_in(folder: &Path, command: &Path, path: &OsStr) -> impl Iterator<Item = PathBuf> {
    // An empty PATH has one entry, the current folder.
    let path = if has_slash(command) { OsStr::new("") } else { path };
    std::env::split_paths(path).map(move |entry| folder.join(entry).join(command))
}

/// Such a command names its own file, and is not looked up.
pub fn has_slash(command: &Path) -> bool {
    command.as_os_str().as_encoded_bytes().contains(&b'/')
}

pub fn is_executable(file: &Path) -> bool {
    file.is_file() && access(file, Access::EXEC_OK).is_ok()
}

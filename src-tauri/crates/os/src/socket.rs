//! Unix sockets, at paths of any length.

use std::fs::{self, File};
use std::io;
use std::os::fd::AsRawFd;
use std::os::unix::net::{UnixListener, UnixStream};
use std::path::Path;

pub fn connect(path: &Path) -> io::Result<UnixStream> {
    with_address(path, |address| UnixStream::connect(address))
}

/// Replaces what an earlier listener left at `path`, so the caller must hold the lock that makes it the only one.
pub fn listen(path: &Path) -> io::Result<UnixListener> {
    let _ = fs::remove_file(path);
    with_address(path, |address| UnixListener::bind(address))
}

/// An address holds about 100 bytes. Linux reaches a deeper folder through its descriptor.
fn with_address<T>(path: &Path, use_address: fn(&Path) -> io::Result<T>) -> io::Result<T> {
    match path.parent().zip(path.file_name()) {
        Some((folder, name)) if path.as_os_str().len() >= 100 && cfg!(target_os = "linux") => {
            let folder = File::open(folder)?;
            use_address(&Path::new(&format!("/proc/self/fd/{}", folder.as_raw_fd())).join(name))
        }
        _ => use_address(path),
    }
}

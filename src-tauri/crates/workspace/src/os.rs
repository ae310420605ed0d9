//! The calls that differ between systems.

use std::fs::File;

/// Whether any process has the file open or mapped for writing. `file` is open for reading only.
#[cfg(target_os = "linux")]
pub fn is_open_for_writing(file: &File) -> bool {
    const F_SETSIG: libc::c_int = 10;
    let descriptor = std::os::fd::AsRawFd::as_raw_fd(file);
    // SAFETY: these commands take an integer, on a descriptor that stays open throughout.
    unsafe {
        // A writer that arrives during the lease signals us, by default with a SIGIO that would be fatal.
        if libc::fcntl(descriptor, F_SETSIG, libc::SIGURG) != 0 {
            return false;
        }
        if libc::fcntl(descriptor, libc::F_SETLEASE, libc::F_RDLCK) != 0 {
            return std::io::Error::last_os_error().kind() == std::io::ErrorKind::WouldBlock;
        }
        libc::fcntl(descriptor, libc::F_SETLEASE, libc::F_UNLCK);
    }
    false
}

#[cfg(not(target_os = "linux"))]
pub fn is_open_for_writing(_: &File) -> bool {
    false
}

/// Returns to the system what a large scan has freed.
pub fn release_memory() {
    #[cfg(all(target_os = "linux", target_env = "gnu"))]
    // SAFETY: it takes no pointer and may be called at any time.
    unsafe {
        libc::malloc_trim(0);
    }
}

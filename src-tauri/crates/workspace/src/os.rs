//! The calls that differ between systems.

use std::fs::File;

#[cfg(target_os = "linux")]
use rustix::fs::{self, AtFlags, StatxAttributes, StatxFlags};

#[derive(Clone, Copy, PartialEq)]
#[cfg_attr(not(target_os = "linux"), allow(dead_code))]
pub enum FileSystem {
    Local,
    Fuse,
    Network,
}

#[cfg(target_os = "linux")]
pub fn file_system(file: &File) -> FileSystem {
    const FUSE: u32 = 0x6573_5546;
    /// NFS, three kinds of SMB, 9P and Ceph.
    const NETWORK: [u32; 6] = [0x6969, 0x517b, 0xff53_4d42, 0xfe53_4d42, 0x0102_1997, 0x00c3_6400];
    match fs::fstatfs(file).map(|it| it.f_type as u32) {
        Ok(FUSE) => FileSystem::Fuse,
        Ok(kind) if NETWORK.contains(&kind) => FileSystem::Network,
        _ => FileSystem::Local,
    }
}

#[cfg(not(target_os = "linux"))]
pub fn file_system(_: &File) -> FileSystem {
    FileSystem::Local
}

/// Whether any process has the file open or mapped for writing, if a lease can tell. `file` is open for reading only.
#[cfg(target_os = "linux")]
pub fn lease_finds_writer(file: &File) -> Option<bool> {
    const F_SETSIG: libc::c_int = 10;
    let descriptor = std::os::fd::AsRawFd::as_raw_fd(file);
    // SAFETY: these commands take an integer, on a descriptor that stays open throughout.
    unsafe {
        // A writer that arrives during the lease signals us, by default with a SIGIO that would be fatal.
        if libc::fcntl(descriptor, F_SETSIG, libc::SIGURG) != 0 {
            return None;
        }
        if libc::fcntl(descriptor, libc::F_SETLEASE, libc::F_RDLCK) != 0 {
            let cause = std::io::Error::last_os_error();
            return (cause.kind() == std::io::ErrorKind::WouldBlock).then_some(true);
        }
        libc::fcntl(descriptor, libc::F_SETLEASE, libc::F_UNLCK);
    }
    Some(false)
}

#[cfg(not(target_os = "linux"))]
pub fn lease_finds_writer(_: &File) -> Option<bool> {
    None
}

/// For a file that seems to have some. FUSE and NFS go on counting a link for a while after it has gone.
#[cfg(target_os = "linux")]
pub fn has_other_links(file: &File) -> bool {
    let afresh = AtFlags::EMPTY_PATH | AtFlags::STATX_FORCE_SYNC;
    !fs::statx(file, "", afresh, StatxFlags::NLINK).is_ok_and(|stat| stat.stx_nlink <= 1)
}

#[cfg(not(target_os = "linux"))]
pub fn has_other_links(_: &File) -> bool {
    true
}

/// The number of the mount that `name` is on, and whether it is its root, if the system tells.
#[cfg(target_os = "linux")]
pub fn mount(folder: &File, name: &[u8]) -> Option<(u64, bool)> {
    let stat = fs::statx(folder, name, AtFlags::SYMLINK_NOFOLLOW, StatxFlags::MNT_ID).ok()?;
    let is_root = stat.stx_attributes.contains(StatxAttributes::MOUNT_ROOT);
    (stat.stx_mask & StatxFlags::MNT_ID.bits() != 0).then_some((stat.stx_mnt_id, is_root))
}

#[cfg(not(target_os = "linux"))]
pub fn mount(_: &File, _: &[u8]) -> Option<(u64, bool)> {
    None
}

/// Returns to the system what a large scan has freed.
pub fn release_memory() {
    #[cfg(all(target_os = "linux", target_env = "gnu"))]
    // SAFETY: it takes no pointer and may be called at any time.
    unsafe {
        libc::malloc_trim(0);
    }
}

//! The file systems under a workspace. A watch follows an inode, and reports only writes that pass this kernel.

use std::ffi::OsString;
use std::os::unix::ffi::{OsStrExt, OsStringExt};
use std::os::unix::fs::MetadataExt;
use std::path::{Path, PathBuf};

use belay_review::RelPath;

/// The file systems that nothing else can write to.
const LOCAL: &str = "bcachefs btrfs erofs exfat ext2 ext3 ext4 f2fs hfsplus iso9660 jfs nilfs2 ntfs3 overlay \
    ramfs reiserfs rootfs squashfs tmpfs vfat xfs zfs";

#[derive(Default, PartialEq)]
pub struct Mounts {
    /// The root's device and inode.
    root: Option<(u64, u64)>,
    /// Those above the root, at it and inside it, in the order of their mounting.
    mounts: Vec<Mount>,
}

#[derive(PartialEq)]
struct Mount {
    id: Vec<u8>,
    place: PathBuf,
    is_local: bool,
}

impl Mounts {
    pub fn under(root: &Path) -> Self {
        let table = std::fs::read("/proc/self/mountinfo").unwrap_or_default();
        let mounts = table.split(|&byte| byte == b'\n').filter_map(mount);
        Self {
            root: root.symlink_metadata().ok().map(|it| (it.dev(), it.ino())),
            mounts: mounts
                .filter(|it| root.starts_with(&it.place) || it.place.starts_with(root))
                .collect(),
        }
    }

    /// The folders that can change with no event.
    pub fn blind_spots(&self, root: &Path) -> Vec<RelPath> {
        let above = self.mounts.iter().filter(|mount| root.starts_with(&mount.place));
        if !above.max_by_key(|mount| mount.place.as_os_str().len()).is_some_and(|it| it.is_local) {
            return vec![RelPath::default()];
        }
        let remote = self.mounts.iter().filter(|mount| !mount.is_local);
        remote
            .filter_map(|it| RelPath::new(it.place.strip_prefix(root).ok()?.as_os_str().as_bytes()))
            .collect()
    }
}

/// Drops what the kernel has cached of a remote file's size and times, which may be a minute old.
pub fn revalidate(location: &Path) {
    #[cfg(target_os = "linux")]
    {
        use rustix::fs::{AtFlags, CWD, StatxFlags, statx};
        let flags = AtFlags::STATX_FORCE_SYNC | AtFlags::SYMLINK_NOFOLLOW;
        let _ = statx(CWD, location, flags, StatxFlags::BASIC_STATS);
    }
    #[cfg(not(target_os = "linux"))]
    let _ = location;
}

fn mount(line: &[u8]) -> Option<Mount> {
    let mut fields = line.split(|&byte| byte == b' ');
    let (id, place) = (fields.next()?.into(), unescaped(fields.nth(3)?));
    let kind = fields.skip_while(|field| *field != b"-").nth(1)?;
    Some(Mount { id, place, is_local: LOCAL.split(' ').any(|local| local.as_bytes() == kind) })
}

/// White space and backslashes come as a backslash and three octal digits.
fn unescaped(field: &[u8]) -> PathBuf {
    let mut pieces = field.split(|&byte| byte == b'\\');
    let mut bytes = pieces.next().unwrap_or_default().to_vec();
    for (digits, rest) in pieces.filter_map(|piece| piece.split_at_checked(3)) {
        bytes.extend(str::from_utf8(digits).ok().and_then(|it| u8::from_str_radix(it, 8).ok()));
        bytes.extend(rest);
    }
    OsString::from_vec(bytes).into()
}

//! Owners and extended attributes on the disk.

use std::fs::{File, Metadata};
use std::io;
use std::os::unix::fs::{MetadataExt, PermissionsExt, fchown};
use std::path::Path;
use std::sync::LazyLock;

use belay_review::{Attributes, Extended, Owner, Permissions};
use rustix::fs::{self, XattrFlags};
use rustix::io::Errno;

use crate::capture::{self, is_transient};

#[cfg(target_os = "linux")]
const NO_ATTRIBUTE: Errno = Errno::NODATA;
#[cfg(not(target_os = "linux"))]
const NO_ATTRIBUTE: Errno = Errno::NOATTR;

/// By prefix: those that the system or a sync program sets by itself, which would pass for changes.
const VOLATILE: &[&str] = &[
    "security.selinux",
    "security.ima",
    "security.evm",
    "system.nfs4_acl",
    "user.com.dropbox.",
    "com.dropbox.",
    "com.apple.provenance",
    "com.apple.quarantine",
    "com.apple.lastuseddate",
    "com.apple.macl",
];

/// The volatile ones that govern access, which a file takes over from the one that it replaces.
const LABELS: [&str; 2] = ["security.selinux", "system.nfs4_acl"];
/// What its owner needs to read and set a file's attributes.
pub const OPEN_FILE_MODE: u32 = 0o600;
const SET_ID: u32 = 0o6000;

pub fn of_file(file: &File, metadata: &Metadata) -> io::Result<Attributes> {
    read(metadata, |all| fs::flistxattr(file, all), |name, it| fs::fgetxattr(file, name, it))
}

pub fn of_path(location: &Path, metadata: &Metadata) -> io::Result<Attributes> {
    let get = |name: &[u8], value: &mut [u8]| fs::lgetxattr(location, name, value);
    read(metadata, |names| fs::llistxattr(location, names), get)
}

/// The user and group that Belay runs as.
pub fn usual_owner() -> Owner {
    static USUAL: LazyLock<Owner> = LazyLock::new(|| Owner {
        user: rustix::process::geteuid().as_raw(),
        group: rustix::process::getegid().as_raw(),
    });
    *USUAL
}

/// Gives a file or folder these permissions and no others. An owner or attribute that the system refuses is left out.
pub fn apply(file: &File, (mut mode, attributes): Permissions) -> io::Result<()> {
    let (owner, mut metadata) = (attributes.owner().unwrap_or_else(usual_owner), file.metadata()?);
    if (metadata.uid(), metadata.gid()) != (owner.user, owner.group) {
        if metadata.uid() != owner.user && metadata.uid() == usual_owner().user {
            // The right to give a file away is not the right to change it afterwards.
            apply_but_owner(file, &metadata, (mode & !SET_ID, attributes))?;
        }
        if !unless_refused(fchown(file, Some(owner.user), Some(owner.group)))? {
            unless_refused(fchown(file, None, Some(owner.group)))?;
        }
        metadata = file.metadata()?;
        // A program must not come to run as somebody else than it did.
        if metadata.is_file() && metadata.uid() != owner.user {
            mode &= !0o4000;
        }
        if metadata.is_file() && metadata.gid() != owner.group {
            mode &= !0o2000;
        }
    }
    // After the owner, a change of which clears set-id bits and capabilities.
    apply_but_owner(file, &metadata, (mode, attributes))
}

fn apply_but_owner(
    file: &File,
    metadata: &Metadata,
    (mode, wanted): Permissions,
) -> io::Result<()> {
    let set_mode = |mode| file.set_permissions(PermissionsExt::from_mode(mode));
    let (present, wanted) = (of_file(file, metadata)?.extended(), wanted.extended());
    let mut current = capture::mode(metadata);
    if present != wanted {
        if current & OPEN_FILE_MODE != OPEN_FILE_MODE {
            unless_refused(set_mode(current | OPEN_FILE_MODE))?;
        }
        // Under a mode that forbids reading, these could not be seen.
        let was_hidden = |name: &[u8]| mode & 0o400 == 0 && name.starts_with(b"user.");
        for name in present.keys().filter(|name| !wanted.contains_key(*name) && !was_hidden(name)) {
            unless_refused(fs::fremovexattr(file, &name[..]).map_err(Into::into))?;
        }
        // Backwards, ACLs come after the user's own attributes, which they may forbid writing.
        for (name, value) in wanted.iter().rev().filter(|(name, it)| present.get(*name) != Some(it))
        {
            let set = fs::fsetxattr(file, &name[..], value, XattrFlags::empty());
            unless_refused(set.map_err(Into::into))?;
        }
        current = capture::mode(&file.metadata()?);
    }
    // Last, since an ACL changes the mode. The mode in turn sets the ACL's mask, to what it was.
    if current == mode { Ok(()) } else { set_mode(mode) }
}

/// Whether the call was allowed.
fn unless_refused(outcome: io::Result<()>) -> io::Result<bool> {
    let is_refusal = |cause: &io::Error| {
        let code = Errno::from_io_error(cause);
        !is_transient(cause) || matches!(code, Some(Errno::TOOBIG | Errno::RANGE | NO_ATTRIBUTE))
    };
    outcome.map(|()| true).or_else(|cause| if is_refusal(&cause) { Ok(false) } else { Err(cause) })
}

pub fn copy_labels(from: &File, to: &File) {
    for name in LABELS {
        if let Ok(Some(value)) = fetch(&|value| fs::fgetxattr(from, name, value)) {
            let _ = fs::fsetxattr(to, name, &value, XattrFlags::empty());
        }
    }
}

fn read(
    metadata: &Metadata,
    list: impl Fn(&mut [u8]) -> rustix::io::Result<usize>,
    get: impl Fn(&[u8], &mut [u8]) -> rustix::io::Result<usize>,
) -> io::Result<Attributes> {
    let mut extended = Extended::new();
    for name in fetch(&list)?.unwrap_or_default().split(|&byte| byte == 0) {
        if !name.is_empty() && !VOLATILE.iter().any(|known| name.starts_with(known.as_bytes())) {
            extended.extend(fetch(&|value| get(name, value))?.map(|value| (name.into(), value)));
        }
    }
    let owner = Owner { user: metadata.uid(), group: metadata.gid() };
    Ok(Attributes::new((owner != usual_owner()).then_some(owner), extended))
}

/// Gives nothing where there is no such attribute, or none can be read.
fn fetch(call: &dyn Fn(&mut [u8]) -> rustix::io::Result<usize>) -> io::Result<Option<Vec<u8>>> {
    // Nearly every value fits the first. The second is the most that Linux allows, and the third is for macOS.
    for room in [256, 64 << 10, 16 << 20] {
        let mut bytes = vec![0; room];
        match call(&mut bytes) {
            Ok(length) => return Ok(Some(bytes[..length].to_vec())),
            Err(Errno::RANGE) => {}
            Err(Errno::TOOBIG | NO_ATTRIBUTE) => break,
            Err(cause) if is_transient(&cause.into()) => return Err(cause.into()),
            Err(_) => break,
        }
    }
    Ok(None)
}

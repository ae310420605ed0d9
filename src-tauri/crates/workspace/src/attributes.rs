//! Owners and extended attributes on the disk.

use std::fs::{File, Metadata};
use std::io;
use std::os::unix::fs::MetadataExt;
use std::path::Path;
use std::sync::LazyLock;

use belay_review::{Attributes, Extended, Owner};
use rustix::fs;
use rustix::io::Errno;

use crate::capture::is_passing;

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

pub fn of_file(file: &File, metadata: &Metadata) -> io::Result<Attributes> {
    read(
        metadata,
        |names| fs::flistxattr(file, names),
        |name, value| fs::fgetxattr(file, name, value),
    )
}

pub fn of_path(location: &Path, metadata: &Metadata) -> io::Result<Attributes> {
    read(
        metadata,
        |names| fs::llistxattr(location, names),
        |name, value| fs::lgetxattr(location, name, value),
    )
}

/// The user and group that Belay runs as.
pub fn usual_owner() -> Owner {
    static USUAL: LazyLock<Owner> = LazyLock::new(|| Owner {
        user: rustix::process::geteuid().as_raw(),
        group: rustix::process::getegid().as_raw(),
    });
    *USUAL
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

/// Asks for the length first. Gives nothing where there is no such attribute, or none can be read.
fn fetch(call: &dyn Fn(&mut [u8]) -> rustix::io::Result<usize>) -> io::Result<Option<Vec<u8>>> {
    let whole = |length| {
        let mut bytes = vec![0; length];
        let length = if length == 0 { 0 } else { call(&mut bytes)? };
        bytes.truncate(length);
        Ok(bytes)
    };
    match call(&mut []).and_then(whole) {
        Ok(bytes) => Ok(Some(bytes)),
        Err(cause) if cause != NO_ATTRIBUTE && is_passing(&cause.into()) => Err(cause.into()),
        Err(_) => Ok(None),
    }
}

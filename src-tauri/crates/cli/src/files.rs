//! Files that are named on the command line, in or out of any workspace.

use std::fs::File;
use std::io;
use std::os::unix::fs::OpenOptionsExt;
use std::path::Path;

use belay_protocol::{Error, Result};

use crate::output::failed;

pub fn open(path: &Path) -> Result<File> {
    let open = || {
        // Opening a named pipe would wait for a writer.
        let file = File::options().read(true).custom_flags(libc::O_NONBLOCK).open(path)?;
        match file.metadata()?.file_type() {
            kind if kind.is_file() => Ok(file),
            kind if kind.is_dir() => Err(io::Error::other("it is a folder")),
            _ => Err(io::Error::other("it is a pipe or a device")),
        }
    };
    open().map_err(|cause| unreadable(path, cause))
}

pub fn unreadable(path: &Path, cause: io::Error) -> Error {
    failed(format_args!("read {}", path.display()), cause, "Name a file that you can read.")
        .with_paths(vec![path.into()])
}

/// A database comes with what is in its logs.
pub fn open_settled(path: &Path) -> Result<File> {
    let file = open(path)?;
    let real = path.canonicalize().unwrap_or_else(|_| path.into());
    belay_workspace::sqlite::settled(file, &real).map_err(|cause| unreadable(path, cause))
}

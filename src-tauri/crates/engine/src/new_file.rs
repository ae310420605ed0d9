//! Saves a file where the user says, and never over another.

use std::fs::File;
use std::io;
use std::os::unix::fs::OpenOptionsExt;
use std::path::Path;

use belay_protocol::{ErrorCode, OsText};

use crate::fault::{Result, fault};
use crate::sessions::expand_home;

/// `to` is absolute, starts with `~`, or is relative to `folder`. Returns its full path. A failure leaves no file.
pub fn save(
    folder: &Path,
    to: &OsText,
    mode: u32,
    fill: impl FnOnce(&mut File) -> Result<io::Result<()>>,
) -> Result<OsText> {
    let target = folder.join(expand_home(to.as_path()));
    let failed = |cause: io::Error| match cause.kind() {
        io::ErrorKind::AlreadyExists => fault(
            ErrorCode::Failed,
            format!("{} exists already.", target.display()),
            "Choose another name. Saving never replaces a file.",
        ),
        _ => fault(
            ErrorCode::Failed,
            format!("Belay cannot write {}: {cause}.", target.display()),
            "Choose a folder that exists, and that you can write to.",
        ),
    };
    let mut file =
        File::options().write(true).create_new(true).mode(mode).open(&target).map_err(failed)?;
    let filled = fill(&mut file);
    filled.and_then(|written| written.and_then(|()| file.sync_all()).map_err(failed)).inspect_err(
        |_| {
            let _ = std::fs::remove_file(&target);
        },
    )?;
    Ok(target.into())
}

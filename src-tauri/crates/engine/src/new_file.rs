//! Saves a file where the user says, and never over another.

use std::fs::{self, File};
use std::io;
use std::os::unix::fs::OpenOptionsExt;
use std::path::Path;

use belay_protocol::{ErrorCode, OsText};

use crate::failure::{Result, failure};
use crate::paths::expand_home;

/// `to` is absolute, starts with `~`, or is relative to `folder`. Returns its full path. Missing folders are made, and
/// a failure leaves neither them nor the file.
pub fn save(
    folder: &Path,
    to: &OsText,
    mode: u32,
    fill: impl FnOnce(&mut File) -> Result<io::Result<()>>,
) -> Result<OsText> {
    let target = folder.join(expand_home(to.as_path()));
    if !target.is_absolute() || to.0.ends_with(b"/") {
        let message = format!("{to} does not name a file by its full path.");
        return Err(failure(ErrorCode::Invalid, message, "Give a folder and the file's name."));
    }
    let failed = |cause: io::Error| match cause.kind() {
        io::ErrorKind::AlreadyExists if target.symlink_metadata().is_ok() => failure(
            ErrorCode::Failed,
            format!("{} exists already.", target.display()),
            "Choose another name. Saving never replaces a file.",
        ),
        _ => failure(
            ErrorCode::Failed,
            format!("Belay cannot write {}: {cause}.", target.display()),
            "Choose a folder that you can write to.",
        ),
    };
    let missing: Vec<_> =
        target.ancestors().skip(1).take_while(|it| it.symlink_metadata().is_err()).collect();
    let write = || {
        missing.first().map_or(Ok(()), fs::create_dir_all).map_err(failed)?;
        let mut file = File::options()
            .write(true)
            .create_new(true)
            .mode(mode)
            .open(&target)
            .map_err(failed)?;
        let filled = fill(&mut file);
        filled
            .and_then(|written| written.and_then(|()| file.sync_all()).map_err(failed))
            .inspect_err(|_| drop(fs::remove_file(&target)))
    };
    write().inspect_err(|_| missing.iter().for_each(|folder| drop(fs::remove_dir(folder))))?;
    Ok(target.into())
}

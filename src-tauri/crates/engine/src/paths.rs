//! Turns the paths that clients and programs give into files of a workspace.

use std::collections::BTreeSet;
use std::ffi::OsStr;
use std::os::unix::ffi::OsStrExt;
use std::path::{Component, Path, PathBuf};

use belay_protocol::{ErrorCode, OsText};
use belay_review::RelPath;

use crate::failure::{Result, failure};

/// The path from `root` to where `file` leads, if that is a file of the workspace and none of git's own.
pub fn file_within(root: &Path, file: &Path) -> Option<OsText> {
    let file = file.canonicalize().ok()?;
    let path = file.strip_prefix(root).ok()?;
    (file.is_file() && path.iter().all(|part| part != ".git")).then(|| path.into())
}

pub fn inside(path: &OsText) -> Result<RelPath> {
    RelPath::new(&path.0).ok_or_else(|| {
        let message = format!("{path} is not inside the workspace.");
        failure(ErrorCode::Invalid, message, "Name a file in the session's folder.")
    })
}

/// The path from `root` to `file`, by their names alone.
pub fn relative(root: &Path, file: &Path) -> Option<RelPath> {
    RelPath::new(file.strip_prefix(root).ok()?.as_os_str().as_encoded_bytes())
}

pub fn on_disk(root: &Path, path: &RelPath) -> PathBuf {
    root.join(OsStr::from_bytes(path.as_bytes()))
}

pub fn expand_home(path: &Path) -> PathBuf {
    match (path.strip_prefix("~"), std::env::home_dir()) {
        (Ok(rest), Some(home)) => home.join(rest),
        _ => path.into(),
    }
}

/// This very binary, even if an upgrade has replaced the file since.
pub fn own_program() -> PathBuf {
    if cfg!(target_os = "linux") {
        "/proc/self/exe".into()
    } else {
        std::env::current_exe().unwrap_or_default()
    }
}

/// Sorts files into those inside the workspace and those outside, by where a write to them lands.
pub fn partition_by_workspace(root: &Path, files: &[PathBuf]) -> (BTreeSet<RelPath>, Vec<PathBuf>) {
    let (mut inside, mut outside) = (BTreeSet::new(), Vec::new());
    for file in files.iter().map(|file| resolve(&root.join(file))) {
        if file.starts_with(root) {
            inside.extend(relative(root, &file).filter(|path| !path.is_root()));
        } else {
            outside.push(file);
        }
    }
    (inside, outside)
}

/// Follows links as far as the path exists.
fn resolve(path: &Path) -> PathBuf {
    let existing = path
        .ancestors()
        .find_map(|top| Some((top.canonicalize().ok()?, path.strip_prefix(top).ok()?)));
    let Some((mut resolved, rest)) = existing else { return path.into() };
    for part in rest.components() {
        if part == Component::ParentDir { _ = resolved.pop() } else { resolved.push(part) }
    }
    resolved
}

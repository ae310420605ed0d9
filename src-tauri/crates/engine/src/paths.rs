//! Turns the paths that clients and programs give into files of a workspace.

use std::path::{Path, PathBuf};

use belay_protocol::ErrorCode;
use belay_review::RelPath;

use crate::fault::{Result, fault};

use belay_protocol::OsText;

/// The path from `root` to where `file` leads, if that is a file of the workspace and none of git's own.
pub fn file_within(root: &Path, file: &Path) -> Option<OsText> {
    let file = file.canonicalize().ok()?;
    let path = file.strip_prefix(root).ok()?;
    (file.is_file() && path.iter().all(|part| part != ".git")).then(|| path.into())
}

pub fn inside(path: &OsText) -> Result<RelPath> {
    let outside = || {
        fault(
            ErrorCode::Invalid,
            format!("{path} is not inside the workspace."),
            "Name a file in the session's folder.",
        )
    };
    RelPath::new(&path.0).ok_or_else(outside)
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

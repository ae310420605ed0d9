//! The little that Belay asks of git. It only ever reads.

use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

use belay_review::RelPath;

/// The folder at or above `folder` that has a `.git`.
pub fn top(folder: &Path) -> Option<&Path> {
    folder.ancestors().find(|folder| folder.join(".git").exists())
}

/// Where the repository at `top` keeps its HEAD and index. A worktree or submodule has a file that points there.
pub fn state_folder(top: &Path) -> PathBuf {
    let dot_git = top.join(".git");
    let pointer = std::fs::read_to_string(&dot_git).unwrap_or_default();
    pointer.strip_prefix("gitdir:").map_or(dot_git, |target| top.join(target.trim()))
}

pub fn branch(folder: &Path) -> Option<String> {
    let head = std::fs::read_to_string(state_folder(top(folder)?).join("HEAD")).ok()?;
    Some(head.trim().strip_prefix("ref: refs/heads/")?.to_owned())
}

/// The tracked files below `folder`, relative to it. Without git there are none.
pub fn tracked(folder: &Path) -> Vec<RelPath> {
    let mut git = Command::new("git");
    // A repository's own settings could otherwise name a program for git to run.
    git.args(["-c", "core.fsmonitor=false", "ls-files", "-z"])
        .current_dir(folder)
        .stdin(Stdio::null());
    for variable in ["GIT_DIR", "GIT_WORK_TREE", "GIT_INDEX_FILE"] {
        git.env_remove(variable);
    }
    let names = git.output().map(|output| output.stdout).unwrap_or_default();
    names.split(|&byte| byte == 0).filter_map(RelPath::new).filter(|path| !path.is_root()).collect()
}

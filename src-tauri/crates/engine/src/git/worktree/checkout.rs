//! Has git add a worktree and fill it.

use std::sync::atomic::AtomicBool;
use std::sync::atomic::Ordering::SeqCst;

use belay_git::{Ran, Repository};
use belay_protocol::ErrorCode;
use belay_store::worktrees::WorktreeRow;

use crate::fault::{Result, fault};
use crate::git::fault::{not_run, refusal};

/// Where git-crypt keeps its keys, in the folder that git has for each checkout.
const CRYPT_KEYS: &str = "git-crypt";

/// Gives what the post-checkout hook printed, if it failed. As with git itself, the worktree is whole all the same.
pub fn check_out(
    repository: &Repository,
    row: &WorktreeRow,
    given_up: &AtomicBool,
) -> Result<Option<String>> {
    let worktree = repository.at(&row.path);
    let add = |options: &[&str]| {
        let git = repository.git(&[&["worktree", "add", "--quiet"], options].concat());
        git.arg(&row.path).arg(&row.branch).until(given_up)
    };
    let Ran { status, said, .. } = match repository.state_folder()?.join(CRYPT_KEYS).canonicalize()
    {
        Err(_) => add(&[]).run()?,
        // These are the steps of `git worktree add`, with the keys in place before a file is decrypted.
        Ok(keys) => {
            add(&["--no-checkout"]).bytes()?;
            // A link, so that locking the project leaves no key behind.
            std::os::unix::fs::symlink(keys, worktree.state_folder()?.join(CRYPT_KEYS))
                .map_err(not_run)?;
            let fill = worktree.git(&["reset", "--hard", "--quiet", "--no-recurse-submodules"]);
            fill.until(given_up).bytes()?;
            let head = worktree.resolve("HEAD")?.unwrap_or_default();
            let hook = worktree.git(&["hook", "run", "--ignore-missing", "post-checkout", "--"]);
            hook.arg("0".repeat(head.len())).arg(head).arg("1").until(given_up).run()?
        }
    };
    if given_up.load(SeqCst) {
        return Err(fault(ErrorCode::Cancelled, "The worktree was cancelled.", "Start again."));
    }
    match status {
        Some(0) => Ok(None),
        // Git removes a worktree that it could not fill, and runs the hook last.
        Some(status) if row.path.join(".git").is_file() => {
            Ok(Some(format!("{said}\nIt exited with status {status}.").trim_start().into()))
        }
        _ => Err(refusal("Git could not make the worktree.", &said, "Mend that, then try again.")),
    }
}

//! Merges a worktree's work into a branch, wholly or not at all. The merge is made apart from every checkout, and
//! the branch then only has to move forward.

use std::collections::BTreeSet;

use belay_git::{MergedTree, Repository};
use belay_protocol::ErrorCode;
use belay_review::RelPath;

use super::failure::refusal;
use crate::failure::{Result, failure, names};

/// `work` is a commit. Returns whether there was anything to merge.
pub fn merge(worktree: &Repository, work: &str, target: &str) -> Result<bool> {
    worktree.check_ready()?;
    let Some(tip) = worktree.tip(target)? else {
        let message = format!("The branch {target} no longer exists.");
        let hint = "Keep the branch, and merge it with git.";
        return Err(failure(ErrorCode::NotFound, message, hint));
    };
    if worktree.is_ancestor(work, &tip)? {
        return Ok(false);
    }
    let merged = match worktree.is_ancestor(&tip, work)? {
        true => work.into(),
        false => merge_commit(worktree, target, &tip, work)?,
    };
    match worktree.checkout_of(target)? {
        Some(checkout) => {
            checkout.check_ready()?;
            refuse_uncommitted(&checkout, &checkout.differing_paths(&tip, &merged)?)?;
            let options = ["--ff-only", "--no-squash", "--no-autostash", "--no-overwrite-ignore"];
            checkout.git(&[&["merge", "--quiet"], &options[..], &[&merged]].concat()).bytes()?
        }
        None if worktree.tip(target)? != Some(tip) => {
            let hint = "Try again.";
            return Err(failure(ErrorCode::Stale, format!("{target} has just moved."), hint));
        }
        // Unlike `update-ref`, this spares a branch that is being rebased.
        None => {
            worktree.git(&["branch", "--force", "--no-track", "--", target, &merged]).bytes()?
        }
    };
    Ok(true)
}

fn merge_commit(worktree: &Repository, target: &str, tip: &str, work: &str) -> Result<String> {
    let tree = match worktree.merged_tree(tip, work)? {
        MergedTree::Clean(tree) => tree,
        MergedTree::Unsupported => {
            let message = "The target has moved on, and git before 2.38 cannot try a merge without making it.";
            let hint = "Nothing was merged. Merge the target into the worktree's branch first.";
            return Err(failure(ErrorCode::Conflict, message, hint));
        }
        MergedTree::Failed(stderr) => {
            return Err(refusal(
                "Git cannot merge these branches.",
                &stderr,
                "Nothing was merged.",
            ));
        }
        MergedTree::Conflicts(paths) => {
            let message = format!("This work conflicts with {target} in {}.", names(&paths));
            let hint =
                format!("Nothing was merged. Merge {target} into the worktree's branch first.");
            return Err(failure(ErrorCode::Conflict, message, hint).with_paths(&paths));
        }
    };
    let message = match worktree.branch()? {
        Some(branch) => format!("Merge branch '{branch}' into {target}"),
        None => format!("Merge commit '{work}' into {target}"),
    };
    let git = worktree.git(&["commit-tree", "-p", tip, "-p", work, "-m", &message]);
    let signs = worktree.settings()?.flag("commit.gpgsign", false);
    Ok(if signs { git.arg("-S") } else { git }.arg(tree).text()?)
}

fn refuse_uncommitted(checkout: &Repository, changed: &BTreeSet<RelPath>) -> Result<()> {
    let folders: BTreeSet<_> = changed.iter().flat_map(RelPath::ancestors).collect();
    let is_touched = |path: &RelPath| {
        changed.contains(path)
            || folders.contains(path)
            || path.ancestors().any(|it| changed.contains(&it))
    };
    let status = checkout.status(&["--ignore-submodules=all"])?;
    let touched: BTreeSet<_> =
        status.into_iter().map(|(_, path)| path).filter(is_touched).collect();
    if touched.is_empty() {
        return Ok(());
    }
    let message = format!(
        "The merge would touch uncommitted work in {}: {}.",
        checkout.top.display(),
        names(&touched)
    );
    let hint = "Nothing was merged. Commit or stash that work first, or keep the branch for later.";
    Err(failure(ErrorCode::Busy, message, hint).with_paths(&touched))
}

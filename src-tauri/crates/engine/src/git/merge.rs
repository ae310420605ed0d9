//! Merges a worktree's work into a branch, wholly or not at all. The merge is made apart from every checkout, and
//! the branch then only has to move forward.

pub mod compare;
mod lines;
pub mod past;

use std::collections::BTreeSet;
use std::ffi::OsStr;
use std::os::unix::ffi::OsStrExt;
use std::path::Path;

use belay_git::{Repository, fields};
use belay_protocol::{Error, ErrorCode};
use belay_review::RelPath;

use super::fault::refusal;
use crate::fault::{Result, fault, names, wire};

/// What git exits with when it does not know an option.
const USAGE: i32 = 129;

pub enum Merged {
    Tree(String),
    Conflicts(BTreeSet<RelPath>),
}

/// `work` is a commit. Returns whether there was anything to merge.
pub fn merge(worktree: &Repository, work: &str, target: &str) -> Result<bool> {
    worktree.check_ready()?;
    let Some(tip) = worktree.tip(target)? else {
        let message = format!("The branch {target} no longer exists.");
        return Err(fault(ErrorCode::NotFound, message, "Keep the branch, and merge it with git."));
    };
    if worktree.is_ancestor(work, &tip)? {
        return Ok(false);
    }
    let merged = match worktree.is_ancestor(&tip, work)? {
        true => work.into(),
        false => merge_commit(worktree, target, &tip, work)?,
    };
    match checkout_of(worktree, target)? {
        Some(checkout) => {
            checkout.check_ready()?;
            refuse_uncommitted(&checkout, &checkout.differences(&tip, &merged)?)?;
            let options = ["--ff-only", "--no-squash", "--no-autostash", "--no-overwrite-ignore"];
            checkout.git(&[&["merge", "--quiet"], &options[..], &[&merged]].concat()).bytes()?
        }
        None if worktree.tip(target)? != Some(tip) => {
            return Err(fault(ErrorCode::Stale, format!("{target} has just moved."), "Try again."));
        }
        // Unlike `update-ref`, this spares a branch that is being rebased.
        None => {
            worktree.git(&["branch", "--force", "--no-track", "--", target, &merged]).bytes()?
        }
    };
    Ok(true)
}

pub fn merged_tree(repository: &Repository, tip: &str, work: &str) -> Result<Merged> {
    let options = ["merge-tree", "--write-tree", "--name-only", "--no-messages", "-z", tip, work];
    let ran = repository.git(&options).run()?;
    let mut output = fields(&ran.stdout);
    match (ran.status, output.next()) {
        (Some(0), Some(tree)) => Ok(Merged::Tree(String::from_utf8_lossy(tree).into())),
        (Some(1), Some(_)) => Ok(Merged::Conflicts(
            output.filter_map(RelPath::new).filter(|it| !it.is_root()).collect(),
        )),
        (Some(USAGE), _) => Err(fault(
            ErrorCode::Conflict,
            "The target has moved on, and git before 2.38 cannot try a merge without making it.",
            "Nothing was merged. Merge the target into the worktree's branch first.",
        )),
        _ => Err(refusal("Git cannot merge these branches.", &ran.said, "Nothing was merged.")),
    }
}

fn merge_commit(worktree: &Repository, target: &str, tip: &str, work: &str) -> Result<String> {
    let tree = match merged_tree(worktree, tip, work)? {
        Merged::Tree(tree) => tree,
        Merged::Conflicts(paths) => {
            let message = format!("This work conflicts with {target} in {}.", names(&paths));
            let hint =
                format!("Nothing was merged. Merge {target} into the worktree's branch first.");
            return Err(Error::new(ErrorCode::Conflict, message, hint)
                .with_paths(wire(&paths))
                .into());
        }
    };
    let message = match worktree.branch()? {
        Some(branch) => format!("Merge branch '{branch}' into {target}"),
        None => format!("Merge commit '{work}' into {target}"),
    };
    let git = worktree.git(&["commit-tree", "-p", tip, "-p", work, "-m", &message]);
    let signs = worktree.setting("commit.gpgsign")?.is_some_and(|it| it == "true");
    Ok(if signs { git.arg("-S") } else { git }.arg(tree).text()?)
}

pub fn checkout_of(repository: &Repository, branch: &str) -> Result<Option<Repository>> {
    let git = repository.git(&["for-each-ref", "--format=%(worktreepath)"]);
    let path = git.arg(format!("refs/heads/{branch}")).bytes()?;
    let path = Path::new(OsStr::from_bytes(path.strip_suffix(b"\n").unwrap_or(&path)));
    // For a repository whose git folder is kept elsewhere, such as a submodule, that folder is what git names.
    if path.join("HEAD").exists() && !path.join(".git").exists() {
        let top = repository.at(path).git(&["rev-parse", "--show-toplevel"]).text()?;
        return Ok(Some(repository.at(Path::new(&top))));
    }
    Ok(path.is_absolute().then(|| repository.at(path)))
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
    Err(Error::new(ErrorCode::Busy, message, hint).with_paths(wire(&touched)).into())
}

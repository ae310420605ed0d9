//! A worktree that Belay made: what it holds, and its removal.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use belay_git::{Repository, UnsavedWork};
use belay_protocol::git::{Environment, GetWorktree, RemovedWorktree, Worktree};
use belay_protocol::{ErrorCode, Event, OsText};
use belay_review::RelPath;
use belay_store::worktrees::WorktreeRow;
use belay_workspace::is_generated_folder;

use crate::failure::{Result, failure, names};
use crate::git::Git;
use crate::git::pending_hooks::Access;

pub struct ManagedWorktree {
    pub row: WorktreeRow,
    pub checkout: Repository,
    pub project: Repository,
    /// What paths are shown relative to.
    folder: PathBuf,
}

impl ManagedWorktree {
    /// The worktree that `folder` is or lies in, while it exists.
    pub fn containing(git: &Git, folder: &Path, env: Environment) -> Result<Option<Self>> {
        let Some(row) = git.store.worktree_around(folder)? else { return Ok(None) };
        let checkout = git.repository(&row.path, env).filter(|it| it.top == row.path);
        Ok(checkout.map(|checkout| Self {
            project: checkout.at(&project_folder(&row, &checkout)),
            row,
            checkout,
            folder: folder.into(),
        }))
    }

    /// The branch to merge into, with its commit.
    pub fn target(&self) -> Result<Option<(&str, String)>> {
        let Some(target) = &self.row.target else { return Ok(None) };
        Ok(self.checkout.tip(target)?.map(|tip| (target.as_str(), tip)))
    }

    /// `name` is from the top of the worktree.
    pub fn shown(&self, name: &RelPath) -> OsText {
        let path = self.checkout.on_disk(name);
        path.strip_prefix(&self.folder).unwrap_or(&path).into()
    }

    pub fn describe(&self, git: &Git) -> Result<Worktree> {
        git.refuse_pending_hooks(&self.checkout, Access::Reading, "Git was asked nothing.")?;
        let UnsavedWork { uncommitted, ignored, .. } = self.unsaved_work()?;
        let shown = |paths: BTreeSet<RelPath>| paths.iter().map(|path| self.shown(path)).collect();
        let target = self.target()?;
        let since = target.as_ref().map(|(_, tip)| tip).or(self.row.start.as_ref());
        let count =
            |since| self.checkout.git(&["rev-list", "--count", &format!("{since}..HEAD")]).text();
        Ok(Worktree {
            branch: self.checkout.branch()?,
            commits: since.map(count).transpose()?.and_then(|it| it.parse().ok()).unwrap_or(0),
            target: target.map(|(name, _)| name.into()),
            uncommitted: shown(uncommitted),
            ignored: shown(ignored),
        })
    }

    /// Loses nothing but the paths in `discard`. The error says why the worktree stays.
    pub fn remove(&self, git: &Git, discard: &[OsText]) -> Result<RemovedWorktree> {
        let _claim = git.claims.claim(OsText::default(), &self.row.path);
        let sessions = git.store.sessions()?;
        if sessions.iter().any(|other| other.is_open() && other.folder.starts_with(&self.row.path))
        {
            let hint = "Finish or complete that session first.";
            return Err(failure(ErrorCode::Busy, "Another session is open in it.", hint));
        }
        self.checkout.check_ready()?;
        for checkout in [&self.checkout, &self.project] {
            git.refuse_pending_hooks(checkout, Access::Writing, "Nothing was removed.")?;
        }
        let force: &[_] = if self.refuse_losses(discard)? { &["--force"] } else { &[] };
        let target = self.target()?.map(|(_, tip)| tip);
        let removal = self.project.git(&[&["worktree", "remove"], force].concat());
        removal.arg(&self.row.path).bytes()?;
        // This fails while the project has other worktrees.
        let _ = self.row.path.parent().map(std::fs::remove_dir);
        // A session is listed with whether its worktree is still there.
        git.events.send(Event::Sessions);
        // The worktree has gone, so a failure here only means that the branch stays.
        let is_gone = self.delete_branch(target.as_deref()).unwrap_or(false);
        Ok(RemovedWorktree { kept_branch: (!is_gone).then(|| self.row.branch.clone()) })
    }

    fn unsaved_work(&self) -> belay_git::Result<UnsavedWork> {
        self.checkout.unsaved_work(&self.project, |folder| {
            is_generated_folder(folder.file_name().unwrap_or_default().as_encoded_bytes(), folder)
        })
    }

    /// Gives whether git has to be forced.
    fn refuse_losses(&self, discard: &[OsText]) -> Result<bool> {
        let stays = |why: String, hint: &str, paths: &BTreeSet<RelPath>| {
            Err(failure(ErrorCode::Conflict, why, hint).with_paths(paths))
        };
        let UnsavedWork { mut uncommitted, mut ignored, has_untracked_caches } =
            self.unsaved_work()?;
        let is_forced = has_untracked_caches || !uncommitted.is_empty();
        // Forced, git would also delete a repository inside, with commits that are nowhere else.
        let is_repository = |path: &&RelPath| self.checkout.on_disk(path).join(".git").exists();
        let nested: BTreeSet<_> = uncommitted.iter().filter(is_repository).cloned().collect();
        let discard: BTreeSet<_> = discard.iter().map(|path| &path.0).collect();
        for paths in [&mut uncommitted, &mut ignored] {
            paths.retain(|path| !discard.contains(&self.shown(path).0));
        }
        let hint = "Reopen it to review them, or give --discard to delete them for good.";
        if !uncommitted.is_empty() {
            let why = format!("It holds uncommitted work in {}.", names(&uncommitted));
            return stays(why, hint, &uncommitted);
        } else if !ignored.is_empty() {
            let why =
                format!("It holds ignored files that the project lacks: {}.", names(&ignored));
            return stays(why, hint, &ignored);
        } else if !nested.is_empty() || self.checkout.git_folder()?.join("modules").is_dir() {
            let hint = "Check that its commits are safe, then use `git worktree remove --force`.";
            return stays("It holds a submodule or another repository.".into(), hint, &nested);
        }
        let branches = ["for-each-ref", "--count=1", "--contains=HEAD", "refs/heads"];
        if self.checkout.git(&branches).text()?.is_empty() {
            let hint = "Put them on one with `git switch -c NAME`.";
            return stays("It holds commits that are on no branch.".into(), hint, &nested);
        }
        Ok(is_forced)
    }

    /// Deletes the branch that Belay made, if the target has all of it, or it never gained a commit.
    fn delete_branch(&self, target: Option<&str>) -> Result<bool> {
        let Some(tip) = self.project.tip(&self.row.branch)? else { return Ok(true) };
        let is_merged = target.map(|target| self.project.is_ancestor(&tip, target)).transpose()?;
        let is_spare = is_merged == Some(true) || {
            let holders = self.project.git(&["for-each-ref", "--count=2", "--contains", &tip]);
            self.row.start.as_ref() == Some(&tip) && holders.text()?.lines().count() > 1
        };
        Ok(is_spare && self.project.git(&["branch", "-D", &self.row.branch]).answer()?.is_some())
    }
}

/// The project may have been moved, and its worktrees repaired.
fn project_folder(row: &WorktreeRow, checkout: &Repository) -> PathBuf {
    let moved = || Some(checkout.layout().ok()?.common_folder.parent()?.to_owned());
    let is_checkout = |folder: &PathBuf| folder.join(".git").exists();
    let folder = Some(row.repository.clone()).filter(is_checkout);
    folder.or_else(|| moved().filter(is_checkout)).unwrap_or_else(|| row.repository.clone())
}

impl Git {
    pub fn describe_worktree(
        &self,
        GetWorktree { session }: GetWorktree,
    ) -> Result<Option<Worktree>> {
        let managed = ManagedWorktree::containing(self, &self.sessions.get(session)?.folder, None)?;
        managed.map(|managed| managed.describe(self)).transpose()
    }
}

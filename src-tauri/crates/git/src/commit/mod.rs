//! Makes a commit with `git commit` on an index of its own, then brings the user's index along.

mod builder;
mod stage;

use std::collections::{BTreeMap, BTreeSet};
use std::sync::atomic::AtomicBool;
use std::time::{Duration, Instant};

use belay_review::RelPath;
pub use builder::CommitBuilder;
pub use stage::{Blob, NewFile};

use crate::{Error, Result};

/// Long enough for an editor's `git status` to let go of the index.
const LOCK_TIMEOUT: Duration = Duration::from_secs(3);
const HOOKS: [&str; 4] = ["pre-commit", "prepare-commit-msg", "commit-msg", "post-commit"];
/// Git's maintenance would inherit the commit's index, and prune what only the user's holds.
const NO_MAINTENANCE: [&str; 4] = ["-c", "maintenance.auto=false", "-c", "gc.auto=0"];

impl CommitBuilder {
    /// Gives the commit, and what its hooks printed. On a failure HEAD and the index are as they were.
    pub fn commit(
        &self,
        message: &str,
        hooks_may_add: bool,
        cancelled: &AtomicBool,
    ) -> Result<(String, String)> {
        let Self { repository, private, head, layout, .. } = self;
        self.wait_for_index()?;
        let has_hooks = self.settings.has_section("hook")
            || HOOKS.iter().any(|it| layout.hooks_folder.join(it).exists());
        let tree = || private.git(&["write-tree"]).text();
        let before_hooks = match has_hooks && !hooks_may_add {
            true => Some((tree()?, self.unstaged()?)),
            false => None,
        };
        if layout.fingerprint() != self.fingerprint && repository.resolve("HEAD")? != *head {
            return Err(Error::HeadMoved);
        }
        let git = private.git(&[&NO_MAINTENANCE[..], &["commit", "--quiet", "--file=-"]].concat());
        // A commit that outlived the engine in a slow hook would leave the user's index behind HEAD.
        let git = if has_hooks { git.kill_with_parent() } else { git };
        let ran = git.input(message).cancel_on(cancelled).run()?;
        let is_ours = |commit: &String| {
            // A failure can come after the commit, when it is interrupted in its last hook.
            let differences = || private.differing_paths(commit, &tree()?);
            ran.status == Some(0) || differences().is_ok_and(|paths| paths.is_empty())
        };
        let now = repository.resolve("HEAD")?;
        let Some(commit) = now.filter(|now| Some(now) != head.as_ref()).filter(is_ours) else {
            let stderr = [String::from_utf8_lossy(&ran.stdout).trim(), &ran.stderr].join("\n");
            return Err(Error::CommitFailed { stderr: stderr.trim().into() });
        };

        let outcome = before_hooks.map_or(Ok(()), |(tree, unstaged)| {
            self.refuse_hook_additions(&tree, &unstaged, &commit)
        });
        if let Err(failure) = outcome.and_then(|()| self.update_users_index(&commit)) {
            let target = head.as_deref().map_or(["-d", "HEAD"], |head| ["HEAD", head]);
            let undo = ["update-ref", "-m", "belay: commit taken back"];
            repository.git(&[&undo[..], &target, &[&commit]].concat()).bytes()?;
            return Err(failure);
        }
        Ok((commit, ran.stderr))
    }

    /// A commit of what a dry run has staged. It is on no branch, and goes with this builder.
    pub fn commit_dry_run(&self, parent: &str) -> Result<String> {
        let tree = self.dry_run.git(&["write-tree"]).text()?;
        // The user need have no name yet, and nobody sees this commit.
        let nobody = ["-c", "user.name=Belay", "-c", "user.email=belay@localhost"];
        let command = ["commit-tree", "--no-gpg-sign", "-p", parent, "-m", "Trial", &tree];
        self.dry_run.git(&[&nobody[..], &command].concat()).text()
    }

    /// The paths at which the folder holds more than the commit's index.
    fn unstaged(&self) -> Result<BTreeSet<RelPath>> {
        let all = self.private.status(&["--ignore-submodules=dirty"])?.into_iter();
        Ok(all.filter(|([_, folder], _)| *folder != b' ').map(|(_, path)| path).collect())
    }

    /// A hook that runs `git add` on a whole file takes the user's unstaged lines along.
    fn refuse_hook_additions(
        &self,
        planned_tree: &str,
        unstaged: &BTreeSet<RelPath>,
        commit: &str,
    ) -> Result<()> {
        let mut added = &self.private.differing_paths(planned_tree, commit)? & unstaged;
        if !added.is_empty() {
            added = &added - &self.unstaged()?;
        }
        if added.is_empty() { Ok(()) } else { Err(Error::HookAdded(added)) }
    }

    /// Gives the user's index the commit's changes, so that it differs from HEAD as it did before.
    fn update_users_index(&self, commit: &str) -> Result<()> {
        if self.staged.is_empty() && self.replace_users_index().unwrap_or(false) {
            return Ok(());
        }
        let mut deltas = self.repository.diff_trees(self.head.as_deref(), Some(commit))?;
        deltas.retain(|name, _| self.changed.contains(name) || !self.staged.contains_key(name));
        let entries =
            deltas.into_iter().map(|(name, it)| (name, it.after)).chain(self.restaged.clone());
        let mut entries: BTreeMap<_, _> = entries.map(|(name, it)| (name, it.into())).collect();
        self.wait_for_index()?;
        // What the user staged while the hooks ran is newer, and stays.
        let staged = self.repository.staged(self.head.as_deref())?;
        entries.retain(|name, _| staged.get(name) == self.staged.get(name));
        self.repository.set_entries(&entries)
    }

    fn wait_for_index(&self) -> Result<()> {
        let deadline = Instant::now() + LOCK_TIMEOUT;
        while self.layout.is_index_locked() {
            if Instant::now() > deadline {
                return Err(Error::IndexLocked(self.layout.git_folder.join("index.lock")));
            }
            std::thread::sleep(Duration::from_millis(50));
        }
        Ok(())
    }
}

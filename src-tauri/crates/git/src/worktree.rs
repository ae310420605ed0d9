//! Adds a worktree, and tells what removing one would lose.

use std::collections::BTreeSet;
use std::io;
use std::path::Path;
use std::sync::atomic::AtomicBool;

use belay_review::RelPath;

use crate::flags::flagged;
use crate::{GitOutput, Repository, Result, fields};

/// Where git-crypt keeps its keys, in the folder that git has for each checkout.
const CRYPT_KEYS: &str = "git-crypt";

/// Whether a folder holds only dependencies or caches.
type IsGenerated = fn(&Path) -> bool;

/// What only a worktree has.
#[derive(Default)]
pub struct UnsavedWork {
    pub uncommitted: BTreeSet<RelPath>,
    pub ignored: BTreeSet<RelPath>,
    /// Whether there are caches that git does not ignore, and so would not remove unless forced.
    pub has_untracked_caches: bool,
}

impl Repository {
    /// Gives how the last step ended. If only the post-checkout hook failed, the worktree is whole all the same.
    pub fn add_worktree(
        &self,
        path: &Path,
        branch: &str,
        cancelled: &AtomicBool,
    ) -> Result<GitOutput> {
        let add = |options: &[&str]| {
            let git = self.git(&[&["worktree", "add", "--quiet"], options].concat());
            git.arg(path).arg(branch).cancel_on(cancelled)
        };
        let Ok(keys) = self.git_folder()?.join(CRYPT_KEYS).canonicalize() else {
            return add(&[]).run();
        };
        // These are the steps of `git worktree add`, with the keys in place before a file is decrypted.
        add(&["--no-checkout"]).bytes()?;
        let worktree = self.at(path);
        // A link, so that locking the project leaves no key behind.
        std::os::unix::fs::symlink(keys, worktree.git_folder()?.join(CRYPT_KEYS))?;
        let fill = worktree.git(&["reset", "--hard", "--quiet", "--no-recurse-submodules"]);
        fill.cancel_on(cancelled).bytes()?;
        let head = worktree.resolve("HEAD")?.unwrap_or_default();
        let hook = worktree.git(&["hook", "run", "--ignore-missing", "post-checkout", "--"]);
        hook.arg("0".repeat(head.len())).arg(head).arg("1").cancel_on(cancelled).run()
    }

    /// For a worktree of `project`.
    pub fn unsaved_work(&self, project: &Self, is_generated: IsGenerated) -> Result<UnsavedWork> {
        let mut found = UnsavedWork::default();
        let listed = self.git(&["ls-files", "-v", "-z"]).bytes()?;
        let tracked = fields(&listed).filter_map(|field| RelPath::new(field.get(2..)?));
        let with_tracked: BTreeSet<_> =
            tracked.flat_map(|path| Vec::from_iter(path.ancestors())).collect();
        let is_cache = |folder: RelPath| {
            !with_tracked.contains(&folder) && is_generated(&self.on_disk(&folder))
        };
        let is_only_copy = |path: &RelPath| {
            !is_replaceable(&self.on_disk(path), &project.on_disk(path), is_generated)
                .unwrap_or(false)
        };
        for (letters, path) in self.status(&["--ignored=matching", "--ignore-submodules=none"])? {
            let is_repository = || self.on_disk(&path).join(".git").exists();
            if matches!(&letters, b"!!" | b"??")
                && path.ancestors().any(is_cache)
                && !is_repository()
            {
                found.has_untracked_caches |= letters == *b"??";
            } else if letters != *b"!!" {
                found.uncommitted.insert(path);
            } else if is_only_copy(&path) {
                found.ignored.insert(path);
            }
        }
        // Git does not look at a file that is marked as unchanged or as skipped.
        let flagged = flagged(&listed).map(|(path, _)| path);
        let edited = flagged.filter(|it| self.on_disk(it).exists() && is_only_copy(it));
        found.uncommitted.extend(edited);
        Ok(found)
    }
}

/// Whether `path` holds only dependencies, caches, and what `original` holds too.
fn is_replaceable(path: &Path, original: &Path, is_generated: IsGenerated) -> io::Result<bool> {
    let found = path.symlink_metadata()?;
    if (found.is_symlink() || found.is_dir()) && is_generated(path) {
        Ok(true)
    } else if found.is_symlink() {
        Ok(path.read_link()? == original.read_link()?)
    } else if found.is_dir() {
        for entry in path.read_dir()? {
            let entry = entry?;
            if !is_replaceable(&entry.path(), &original.join(entry.file_name()), is_generated)? {
                return Ok(false);
            }
        }
        Ok(true)
    } else {
        Ok(!found.is_file()
            || (found.len() == original.metadata()?.len()
                && std::fs::read(path)? == std::fs::read(original)?))
    }
}

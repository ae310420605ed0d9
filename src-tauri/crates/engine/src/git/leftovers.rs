//! What removing a worktree would lose.

use std::collections::BTreeSet;
use std::io;
use std::path::Path;

use belay_git::{Repository, fields};
use belay_review::RelPath;
use belay_workspace::is_generated_folder;

use crate::fault::Result;

#[derive(Default)]
pub struct Leftovers {
    pub uncommitted: BTreeSet<RelPath>,
    pub ignored: BTreeSet<RelPath>,
    /// Whether there are caches that git does not ignore, and so would not remove unless forced.
    pub has_untracked_caches: bool,
}

pub fn leftovers(worktree: &Repository, project: &Repository) -> Result<Leftovers> {
    let mut found = Leftovers::default();
    let listed = worktree.git(&["ls-files", "-v", "-z"]).bytes()?;
    let tracked = fields(&listed).filter_map(|field| RelPath::new(field.get(2..)?));
    let with_tracked: BTreeSet<_> =
        tracked.flat_map(|path| Vec::from_iter(path.ancestors())).collect();
    let is_cache = |folder: RelPath| {
        !folder.is_root()
            && !with_tracked.contains(&folder)
            && is_generated(&worktree.on_disk(&folder))
    };
    for (letters, path) in worktree.status(&["--ignored=matching", "--ignore-submodules=none"])? {
        let is_repository = || worktree.on_disk(&path).join(".git").exists();
        if matches!(&letters, b"!!" | b"??") && path.ancestors().any(is_cache) && !is_repository() {
            found.has_untracked_caches |= letters == *b"??";
        } else if letters != *b"!!" {
            found.uncommitted.insert(path);
        } else if !can_be_had_again(&worktree.on_disk(&path), &project.on_disk(&path))
            .unwrap_or(false)
        {
            found.ignored.insert(path);
        }
    }
    // Git does not look at a file that is marked as unchanged or as skipped.
    let is_unseen =
        |field: &&[u8]| field.first().is_some_and(|tag| tag.is_ascii_lowercase() || *tag == b'S');
    for path in fields(&listed).filter(is_unseen).filter_map(|field| RelPath::new(field.get(2..)?))
    {
        let here = worktree.on_disk(&path);
        if here.exists() && !can_be_had_again(&here, &project.on_disk(&path)).unwrap_or(false) {
            found.uncommitted.insert(path);
        }
    }
    Ok(found)
}

/// Whether `path` holds only dependencies, caches, and what `original` holds too.
fn can_be_had_again(path: &Path, original: &Path) -> io::Result<bool> {
    let found = path.symlink_metadata()?;
    if found.is_symlink() {
        let is_dependency = is_generated(path);
        Ok(is_dependency || path.read_link()? == original.read_link()?)
    } else if !found.is_dir() {
        let is_same_size = || Ok::<_, io::Error>(found.len() == original.metadata()?.len());
        Ok(!found.is_file()
            || (is_same_size()? && std::fs::read(path)? == std::fs::read(original)?))
    } else if is_generated(path) {
        Ok(true)
    } else {
        for entry in path.read_dir()? {
            let entry = entry?;
            if !can_be_had_again(&entry.path(), &original.join(entry.file_name()))? {
                return Ok(false);
            }
        }
        Ok(true)
    }
}

fn is_generated(folder: &Path) -> bool {
    is_generated_folder(folder.file_name().unwrap_or_default().as_encoded_bytes(), folder)
}

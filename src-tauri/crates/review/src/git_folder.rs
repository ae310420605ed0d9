//! What lies in a `.git`. Hooks and settings are reviewed like files; the rest only ever goes or comes as a whole.

use std::collections::BTreeMap;

use crate::{Origins, Pending, RelPath};

pub const GIT: &[u8] = b".git";

/// Outside `hooks`, the files that can make git run a program or look elsewhere.
const SETTINGS: [&[u8]; 3] = [b"config", b"config.worktree", b"commondir"];

impl RelPath {
    /// The `.git` that this path lies below.
    pub fn git_folder(&self) -> Option<Self> {
        memchr::memmem::find(self.as_bytes(), b".git/")?;
        self.ancestors().filter(|folder| folder.name() == GIT).last()
    }

    /// Whether it is a `.git`, or lies below one.
    pub fn is_in_git(&self) -> bool {
        self.name() == GIT || self.git_folder().is_some()
    }

    /// Whether it is a hook, of the repository or of one of its submodules. Git runs no sample.
    pub fn is_git_hook(&self) -> bool {
        self.parts_in_git().is_some_and(|parts| match &parts[..] {
            [b"hooks", .., name] | [b"modules", .., b"hooks", name] => !name.ends_with(b".sample"),
            _ => false,
        })
    }

    pub fn is_git_settings(&self) -> bool {
        self.parts_in_git().is_some_and(|parts| match &parts[..] {
            [b"info", b"exclude" | b"attributes" | b"sparse-checkout"] => true,
            [name] | [b"modules", .., name] => SETTINGS.contains(name),
            [b"worktrees", _, name] => *name == b"config.worktree",
            _ => false,
        })
    }

    /// Whether it is one of the files that git keeps for itself, such as an object or a ref.
    pub fn is_git_internal(&self) -> bool {
        self.git_folder().is_some() && !self.is_git_hook() && !self.is_git_settings()
    }

    /// Whether it is in a `.git`, and what only a deletion by hand loses: a submodule's repository, or a file of Git LFS.
    pub fn is_git_valuable(&self) -> bool {
        self.parts_in_git().is_some_and(|parts| {
            matches!(&parts[..], [b"modules", .., b"objects"] | [b"lfs", b"objects", _, _, _])
        })
    }

    /// Whether it is git's record of a linked worktree.
    pub fn is_git_worktree(&self) -> bool {
        self.parts_in_git().is_some_and(|parts| matches!(&parts[..], [b"worktrees", _]))
    }

    /// Nothing for a ref, which may have any name.
    fn parts_in_git(&self) -> Option<Vec<&[u8]>> {
        let parts: Vec<_> = self.parts().skip(self.git_folder()?.parts().count()).collect();
        let is_ref = |pair: &[&[u8]]| {
            pair[0] == b"refs" && matches!(pair[1], b"heads" | b"tags" | b"remotes")
        };
        (!parts.windows(2).any(is_ref)).then_some(parts)
    }
}

/// The repositories that are pending as a whole, since they are new, lost or damaged, each with its origins.
pub fn pending_repositories(pending: &Pending) -> BTreeMap<RelPath, Origins> {
    let mut repositories: BTreeMap<_, Origins> = BTreeMap::new();
    for (path, state) in pending.iter().filter(|(path, _)| path.is_git_internal()) {
        if let Some(folder) = path.git_folder() {
            repositories.entry(folder).or_default().extend(state.origins());
        }
    }
    repositories
}

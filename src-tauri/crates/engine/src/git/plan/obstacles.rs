//! Why a file stays out of a commit.

use std::collections::HashSet;

use belay_git::{Listing, Object, Repository, fields};
use belay_review::RelPath;

use super::Planned;
use crate::fault::Result;

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Reason {
    BuildsOnOthers,
    Staged,
    Unmerged,
    InTheWay,
    Ignored,
    Nested,
    Uncaptured,
}

impl Reason {
    /// The others can never be committed, so they stop nothing.
    pub fn is_conflict(self) -> bool {
        self <= Self::InTheWay
    }

    pub fn yields_to_others(self) -> bool {
        matches!(self, Self::BuildsOnOthers | Self::Staged)
    }

    pub fn words(self) -> &'static str {
        match self {
            Self::BuildsOnOthers => "builds on uncommitted work from outside this session",
            Self::Staged => "overlaps what you have staged",
            Self::Unmerged => "has an unresolved conflict in git",
            Self::InTheWay => "a committed file or folder is in its way",
            Self::Ignored => "ignored by git",
            Self::Nested => "belongs to another repository",
            Self::Uncaptured => "not protected, so Belay has no copy",
        }
    }
}

/// Marks the new files that git itself would not add.
pub fn mark_uncommittable(
    repository: &Repository,
    tree: &Listing,
    files: &mut [Planned],
) -> Result<()> {
    let (mut asked, mut judged) = (Vec::new(), Vec::new());
    for file in files.iter_mut().filter(|file| !tree.contains_key(&file.name)) {
        let is_repository = |folder: RelPath| {
            repository.on_disk(&folder).join(".git").exists()
                || tree.get(&folder).is_some_and(|object| object.mode == Object::SUBMODULE)
        };
        // Git answers for nothing beyond a link.
        let link = file.name.ancestors().filter(|it| repository.on_disk(it).is_symlink()).last();
        if link.is_some() {
            file.obstacle = Some(Reason::InTheWay);
        }
        let name = link.unwrap_or_else(|| file.name.clone());
        if name.ancestors().any(is_repository) {
            file.obstacle = Some(Reason::Nested);
        } else {
            // Without the dot, a name that starts with a colon would be read as a pattern.
            asked.extend([b"./", name.as_bytes(), b"\0"].concat());
            judged.push((name, file));
        }
    }
    if !asked.is_empty() {
        let git = repository.git(&["check-ignore", "--no-index", "-z", "--stdin"]);
        let answer = git.input(asked).answer()?.unwrap_or_default();
        let ignored: HashSet<_> = fields(&answer).filter_map(RelPath::new).collect();
        for (_, file) in judged.into_iter().filter(|(name, _)| ignored.contains(name)) {
            file.obstacle = Some(Reason::Ignored);
        }
    }
    Ok(())
}

/// Marks the files for which git would silently drop a file or folder that the commit does not delete.
pub fn mark_crowded(tree: &Listing, files: &mut [Planned]) {
    let going_in = files.iter().filter(|file| file.obstacle.is_none());
    let deleted: HashSet<_> =
        going_in.filter(|file| file.committed.is_none()).map(|file| file.name.clone()).collect();
    let stays = |path: &RelPath| tree.contains_key(path) && !deleted.contains(path);
    for file in files.iter_mut().filter(|file| file.committed.is_some()) {
        if file.name.ancestors().any(|it| stays(&it))
            || file.name.below(tree).any(|(it, _)| stays(it))
        {
            file.obstacle.get_or_insert(Reason::InTheWay);
        }
    }
}

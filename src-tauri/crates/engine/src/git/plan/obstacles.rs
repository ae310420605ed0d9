//! Why a file stays out of a commit.

use std::collections::{BTreeMap, BTreeSet, HashSet};

use belay_git::{Listing, Repository, Staged, fields};
use belay_review::RelPath;

use super::{Consent, Planned};
use crate::fault::Result;

/// A file that has several is listed with the first.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Reason {
    Ignored,
    Nested,
    Overlooked,
    Unmerged,
    InTheWay,
    Uncaptured,
    Unreviewed,
    Secret,
    BuildsOnOthers,
    Staged,
    Renamed,
}

impl Reason {
    /// `git add --all` passes over the others too, so they stop nothing.
    pub fn is_conflict(self) -> bool {
        self > Self::Nested
    }

    fn yields_to_others(self) -> bool {
        matches!(self, Self::BuildsOnOthers | Self::Staged)
    }

    pub fn words(self) -> &'static str {
        match self {
            Self::Ignored => "ignored by git",
            Self::Nested => "belongs to another repository",
            Self::Overlooked => "marked assume-unchanged or skip-worktree in git",
            Self::Unmerged => "has an unresolved conflict in git",
            Self::InTheWay => "a committed file or folder is in its way",
            Self::Uncaptured => "not protected, and changed since it was accepted",
            Self::Unreviewed => "a submodule with changes still to review",
            Self::Secret => "adds what looks like a key, token or password",
            Self::BuildsOnOthers => "builds on uncommitted work from outside this session",
            Self::Staged => "overlaps what you have staged",
            Self::Renamed => "renamed to a file that stays out",
        }
    }

    pub fn way_on(self) -> Option<&'static str> {
        match self {
            Self::BuildsOnOthers | Self::Staged => Some("--others commits that work too."),
            Self::Secret => Some("--allow-secrets commits what looks like a secret."),
            Self::Overlooked => Some(
                "`git update-index --no-assume-unchanged` or `--no-skip-worktree` clears a mark.",
            ),
            _ => None,
        }
    }
}

/// Marks the new files that git itself would not add.
pub fn mark_uncommittable(
    repository: &Repository,
    (tree, staged): (&Listing, &BTreeMap<RelPath, Staged>),
    files: &mut [Planned],
) -> Result<()> {
    let (mut asked, mut judged) = (Vec::new(), Vec::new());
    let is_new = |name: &RelPath| !tree.contains_key(name) && !staged.contains_key(name);
    for file in files.iter_mut().filter(|file| is_new(&file.name)) {
        // Git answers for nothing beyond a link.
        let link = file.name.ancestors().filter(|it| repository.on_disk(it).is_symlink()).last();
        file.obstacles.extend(link.as_ref().map(|_| Reason::InTheWay));
        let name = link.unwrap_or_else(|| file.name.clone());
        if name.ancestors().any(|folder| repository.on_disk(&folder).join(".git").exists()) {
            file.obstacles.insert(Reason::Nested);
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
            file.obstacles.insert(Reason::Ignored);
        }
    }
    Ok(())
}

/// A rename must not carry uncommitted work in under a new name.
pub fn mark_carried(
    files: &mut [Planned],
    removed_with_others: &BTreeSet<RelPath>,
    former_name: impl Fn(&Planned) -> Result<Option<RelPath>>,
) -> Result<()> {
    for file in files.iter_mut().filter(|file| file.is_added && !removed_with_others.is_empty()) {
        if former_name(file)?.is_some_and(|name| removed_with_others.contains(&name)) {
            file.obstacles.insert(Reason::BuildsOnOthers);
        }
    }
    Ok(())
}

/// Clears what the user has agreed to. Returns how many files depend on `others`, and how many on `secrets`.
pub fn lift(files: &mut [Planned], Consent { others, secrets }: Consent) -> [usize; 2] {
    let is_secret = |reason: &Reason| *reason == Reason::Secret;
    let mut counts = [0, 0];
    for Planned { obstacles, .. } in files {
        if obstacles.iter().all(|reason| reason.yields_to_others() || is_secret(reason)) {
            counts[0] += usize::from(obstacles.iter().any(|reason| reason.yields_to_others()));
            counts[1] += usize::from(obstacles.iter().any(is_secret));
            obstacles.retain(|reason| if is_secret(reason) { !secrets } else { !others });
        }
    }
    counts
}

/// A file whose new name is in conflict keeps its old one, or the commit would hold neither.
pub fn mark_halves(
    files: &mut [Planned],
    former_name: impl Fn(&Planned) -> Result<Option<RelPath>>,
) -> Result<()> {
    let stuck = files
        .iter()
        .filter(|it| it.is_added && it.obstacles.first().is_some_and(|it| it.is_conflict()));
    let old_names =
        stuck.filter_map(|file| former_name(file).transpose()).collect::<Result<HashSet<_>>>()?;
    for file in
        files.iter_mut().filter(|file| file.committed.is_none() && old_names.contains(&file.path))
    {
        file.obstacles.insert(Reason::Renamed);
    }
    Ok(())
}

/// Marks the files for which git would silently drop a file or folder that the commit does not delete.
pub fn mark_crowded(tree: &Listing, files: &mut [Planned]) {
    let going_in = files.iter().filter(|file| file.obstacles.is_empty());
    let deleted: HashSet<_> =
        going_in.filter(|file| file.committed.is_none()).map(|file| file.name.clone()).collect();
    let stays = |path: &RelPath| tree.contains_key(path) && !deleted.contains(path);
    for file in files.iter_mut().filter(|file| file.committed.is_some()) {
        if file.name.ancestors().any(|it| stays(&it))
            || file.name.below(tree).any(|(it, _)| stays(it))
        {
            file.obstacles.insert(Reason::InTheWay);
        }
    }
}

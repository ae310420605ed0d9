//! Why a file stays out of a commit.

use std::collections::{BTreeSet, HashSet};

use belay_git::{CommitBuilder, NotAddable, Tree};
use belay_review::RelPath;

use super::scope::Scope;
use super::{Consent, PlannedFile};
use crate::failure::Result;

/// A file that has several is listed with the first.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Reason {
    Ignored,
    Nested,
    Flagged,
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
            Self::Flagged => "marked assume-unchanged or skip-worktree in git",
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

    pub fn hint(self) -> Option<&'static str> {
        match self {
            Self::BuildsOnOthers | Self::Staged => Some("--others commits that work too."),
            Self::Secret => Some("--allow-secrets commits what looks like a secret."),
            Self::Flagged => Some(
                "`git update-index --no-assume-unchanged` or `--no-skip-worktree` clears a mark.",
            ),
            _ => None,
        }
    }
}

/// Marks the new files that git itself would not add.
pub fn mark_not_addable(files: &mut [PlannedFile], builder: &CommitBuilder) -> Result<()> {
    let new = files.iter().filter(|it| it.is_added && !builder.staged.contains_key(&it.new.name));
    let found = builder.private.not_addable(new.map(|file| &file.new.name))?;
    for file in files {
        file.obstacles.extend(found.get(&file.new.name).map(|reason| match reason {
            NotAddable::Ignored => Reason::Ignored,
            NotAddable::InNestedRepository => Reason::Nested,
            NotAddable::BeyondLink => Reason::InTheWay,
        }));
    }
    Ok(())
}

/// A rename must not carry uncommitted work in under a new name.
pub fn mark_renamed_with_others(
    files: &mut [PlannedFile],
    scope: &Scope,
    removed_with_others: &BTreeSet<&RelPath>,
) -> Result<()> {
    for file in files.iter_mut().filter(|file| file.is_added && !removed_with_others.is_empty()) {
        if scope.former_name(&file.path)?.is_some_and(|name| removed_with_others.contains(&name)) {
            file.obstacles.insert(Reason::BuildsOnOthers);
        }
    }
    Ok(())
}

/// Clears what the user has agreed to. Returns how many files depend on `others`, and how many on `secrets`.
pub fn apply_consent(
    files: &mut [PlannedFile],
    Consent { others, secrets }: Consent,
) -> [usize; 2] {
    let is_secret = |reason: &Reason| *reason == Reason::Secret;
    let mut counts = [0, 0];
    for PlannedFile { obstacles, .. } in files {
        if obstacles.iter().all(|reason| reason.yields_to_others() || is_secret(reason)) {
            counts[0] += usize::from(obstacles.iter().any(|reason| reason.yields_to_others()));
            counts[1] += usize::from(obstacles.iter().any(is_secret));
            obstacles.retain(|reason| if is_secret(reason) { !secrets } else { !others });
        }
    }
    counts
}

/// A file whose new name is in conflict keeps its old one, or the commit would hold neither.
pub fn mark_old_names(files: &mut [PlannedFile], scope: &Scope) -> Result<()> {
    let is_stuck =
        |it: &&PlannedFile| it.is_added && it.obstacles.first().is_some_and(|it| it.is_conflict());
    let old_names =
        files.iter().filter(is_stuck).filter_map(|it| scope.former_name(&it.path).transpose());
    let old_names = old_names.collect::<Result<HashSet<_>>>()?;
    for file in files.iter_mut().filter(|it| it.is_deleted() && old_names.contains(&it.path)) {
        file.obstacles.insert(Reason::Renamed);
    }
    Ok(())
}

/// Marks the files for which git would silently drop a file or folder that the commit does not delete.
pub fn mark_in_the_way(files: &mut [PlannedFile], tree: &Tree) {
    let deleted = files.iter().filter(|file| file.is_deleted() && file.obstacles.is_empty());
    let deleted: HashSet<_> = deleted.map(|file| file.new.name.clone()).collect();
    let stays = |path: &RelPath| tree.contains_key(path) && !deleted.contains(path);
    for file in files.iter_mut().filter(|file| !file.is_deleted()) {
        let name = &file.new.name;
        if name.ancestors().any(|it| stays(&it)) || name.below(tree).any(|(it, _)| stays(it)) {
            file.obstacles.insert(Reason::InTheWay);
        }
    }
}

//! What the past of a branch and its target says about their merge, where their files alone do not.

use std::collections::BTreeSet;

use belay_git::Repository;
use belay_review::RelPath;

use super::compare::Sides;
use super::{Merged, merged_tree};
use crate::fault::Result;

/// How many of the latest merges, and of the latest rebases, are looked at.
const MEETINGS: usize = 20;

pub fn merge_base(repository: &Repository, one: &str, other: &str) -> Result<Option<String>> {
    let found = repository.git(&["merge-base", one, other]).answer()?;
    Ok(found.map(|id| String::from_utf8_lossy(&id).trim_end().into()))
}

/// The branch just before each time that it took in the target's work, with where the two had last met then.
pub fn before_meetings(repository: &Repository, sides: &Sides) -> Result<Vec<[String; 2]>> {
    let range = format!("{}..{}", sides.base, sides.work);
    let merges = repository.git(&["rev-list", "--merges", "--parents", &range]).text()?;
    let merged = merges.lines().filter_map(|line| line.split(' ').nth(1));
    // A rebase leaves no trace but in the reflog.
    let moves = reflog(repository, "HEAD");
    let rebased = moves.windows(2).filter(|pair| pair[0].1.contains("(start)"));
    let rebased = rebased.map(|pair| pair[1].0.as_str());
    let mut found = Vec::new();
    for own in merged.take(MEETINGS).chain(rebased.take(MEETINGS)) {
        let met = merge_base(repository, own, &sides.base)?.filter(|met| *met != sides.base);
        found.extend(met.map(|met| [own.into(), met]));
    }
    Ok(found)
}

/// The files in which a merge would bring back what was since taken out of the target, by a reset or an amend.
pub fn withdrawn(
    repository: &Repository,
    sides: &Sides,
    target: &str,
) -> Result<BTreeSet<RelPath>> {
    let Sides { work, tip, start, .. } = sides;
    let is_withdrawn = !repository.is_ancestor(start, tip)?
        && repository.is_ancestor(start, work)?
        && reflog(repository, &format!("refs/heads/{target}")).iter().any(|(id, _)| id == start);
    // A conflict, or a git that cannot try a merge, stops the merge itself.
    match is_withdrawn.then(|| merged_tree(repository, tip, start)) {
        Some(Ok(Merged::Tree(tree))) => {
            Ok(&repository.differences(tip, &tree)? & &repository.differences(tip, work)?)
        }
        _ => Ok(BTreeSet::new()),
    }
}

/// Each commit with what led to it, newest first. A repository need not keep one.
fn reflog(repository: &Repository, name: &str) -> Vec<(String, String)> {
    let options = ["log", "--walk-reflogs", "--no-show-signature", "--format=%H %gs", name, "--"];
    let said = repository.git(&options).text().unwrap_or_default();
    let entries = said.lines().map(|line| line.split_once(' ').unwrap_or((line, "")));
    entries.map(|(id, cause)| (id.into(), cause.into())).collect()
}

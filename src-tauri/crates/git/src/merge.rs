//! What a merge of a branch into its target would do, and what their past says about it.

use std::collections::BTreeSet;
use std::path::Path;

use belay_review::RelPath;

use crate::reflog::WHOLE_LOG;
use crate::repository::{line, path_line};
use crate::{Repository, Result, fields};

/// How many of the latest merges, and of the latest rebases, are looked at. Each takes three git processes.
const MOST_UPDATES: usize = 20;
/// What git exits with when it does not know an option.
const USAGE: i32 = 129;

pub enum MergedTree {
    Clean(String),
    Conflicts(BTreeSet<RelPath>),
    /// Git before 2.38 cannot try a merge without making it.
    Unsupported,
    /// With git's own words.
    Failed(String),
}

/// The commits that a comparison goes by.
pub struct MergeSides {
    /// The branch's.
    pub work: String,
    /// The target's.
    pub tip: String,
    /// Where the two last met.
    pub base: String,
    /// Where they met when the branch was made.
    pub fork: String,
    /// What the branch was made from.
    pub start: String,
}

impl Repository {
    pub fn merge_sides(
        &self,
        work: String,
        tip: String,
        start: Option<&str>,
    ) -> Result<MergeSides> {
        let base = self.merge_base(&tip, &work)?.unwrap_or_else(|| tip.clone());
        let start = start.map(|it| self.resolve(it)).transpose()?.flatten();
        let start = start.unwrap_or_else(|| base.clone());
        let fork = self.merge_base(&start, &base)?.unwrap_or_else(|| base.clone());
        Ok(MergeSides { work, tip, base, fork, start })
    }

    /// It touches no checkout.
    pub fn merged_tree(&self, tip: &str, work: &str) -> Result<MergedTree> {
        let options =
            ["merge-tree", "--write-tree", "--name-only", "--no-messages", "-z", tip, work];
        let ran = self.git(&options).run()?;
        let mut output = fields(&ran.stdout);
        Ok(match (ran.status, output.next()) {
            (Some(0), Some(tree)) => MergedTree::Clean(line(tree)),
            (Some(1), Some(_)) => MergedTree::Conflicts(
                output.filter_map(RelPath::new).filter(|it| !it.is_root()).collect(),
            ),
            (Some(USAGE), _) => MergedTree::Unsupported,
            _ => MergedTree::Failed(ran.stderr.clone()),
        })
    }

    /// The worktree that has this branch checked out.
    pub fn checkout_of(&self, branch: &str) -> Result<Option<Self>> {
        let git = self.git(&["for-each-ref", "--format=%(worktreepath)"]);
        let listed = git.arg(format!("refs/heads/{branch}")).bytes()?;
        let path = path_line(&listed);
        // For a repository whose git folder is kept elsewhere, such as a submodule, that folder is what git names.
        if path.join("HEAD").exists() && !path.join(".git").exists() {
            let top = self.at(path).git(&["rev-parse", "--show-toplevel"]).text()?;
            return Ok(Some(self.at(Path::new(&top))));
        }
        Ok(path.is_absolute().then(|| self.at(path)))
    }

    /// The branch just before each time that it took in the target's work, with where the two had last met then.
    pub fn before_updates(&self, sides: &MergeSides) -> Result<Vec<[String; 2]>> {
        let range = format!("{}..{}", sides.base, sides.work);
        let merges = self.git(&["rev-list", "--merges", "--parents", &range]).text()?;
        let merged = merges.lines().filter_map(|line| line.split(' ').nth(1));
        // A rebase leaves no trace but in the reflog.
        let log = self.ref_log("HEAD", WHOLE_LOG)?;
        let rebased = log.windows(2).filter(|pair| pair[0].message.contains("(start)"));
        let rebased = rebased.map(|pair| pair[1].commit.as_str());
        let mut found = Vec::new();
        for own in merged.take(MOST_UPDATES).chain(rebased.take(MOST_UPDATES)) {
            let met = self.merge_base(own, &sides.base)?.filter(|met| *met != sides.base);
            found.extend(met.map(|met| [own.into(), met]));
        }
        Ok(found)
    }

    /// The files in which a merge would bring back what was since taken out of the target, by a reset or an amend.
    pub fn withdrawn(&self, sides: &MergeSides, target: &str) -> Result<BTreeSet<RelPath>> {
        let MergeSides { work, tip, start, .. } = sides;
        let log = || self.ref_log(&format!("refs/heads/{target}"), WHOLE_LOG);
        let is_withdrawn = !self.is_ancestor(start, tip)?
            && self.is_ancestor(start, work)?
            && log()?.iter().any(|entry| entry.commit == *start);
        // A conflict, or a git that cannot try a merge, stops the merge itself.
        match is_withdrawn.then(|| self.merged_tree(tip, start)).transpose()? {
            Some(MergedTree::Clean(tree)) => {
                Ok(&self.differing_paths(tip, &tree)? & &self.differing_paths(tip, work)?)
            }
            _ => Ok(BTreeSet::new()),
        }
    }
}

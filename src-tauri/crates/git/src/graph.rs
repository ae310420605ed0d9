//! Questions about commits and trees. Any object may have been pruned.

use std::collections::{BTreeMap, BTreeSet};

use belay_review::RelPath;

use crate::error::unless_failed;
use crate::raw::{take_field, take_records};
use crate::repository::line;
use crate::{Delta, Git, Object, Repository, Result, fields};

/// How many commits of one move are looked at.
const MOST_COMMITS: &str = "--max-count=1000";

pub(crate) struct Commit {
    pub id: String,
    pub parents: Vec<String>,
    pub subject: String,
}

/// Where two trees differ, by path from the top.
pub(crate) type TreeDiff = BTreeMap<RelPath, Delta<Option<Object>>>;

impl Repository {
    /// The commits that `tip` reaches and `others` do not, newest first. Nothing if git cannot tell.
    pub(crate) fn commits_beyond<'a>(
        &self,
        tip: &str,
        others: impl IntoIterator<Item = &'a String>,
        also_remotes: bool,
    ) -> Result<Option<Vec<Commit>>> {
        let format = ["--format=%H%x00%P%x00%s%x00", "--encoding=UTF-8", MOST_COMMITS, tip];
        let remotes: &[_] = if also_remotes { &["--not", "--remotes"] } else { &[] };
        let git = self.rev_list(&[&format, &["--ignore-missing", "--stdin"][..], remotes].concat());
        let input: String = others.into_iter().map(|id| format!("^{id}\n")).collect();
        let Some(listed) = unless_failed(git.input(input).bytes())? else { return Ok(None) };
        let texts: Vec<_> = fields(&listed).map(String::from_utf8_lossy).collect();
        let commits = texts.as_chunks().0.iter().map(|[id, parents, subject]| Commit {
            // A line of git's own comes first.
            id: id.lines().last().unwrap_or_default().into(),
            parents: parents.split_whitespace().map(String::from).collect(),
            subject: subject.to_string(),
        });
        Ok(Some(commits.collect()))
    }

    pub(crate) fn is_reachable<'a>(
        &self,
        id: &str,
        from: impl IntoIterator<Item = &'a String>,
    ) -> Result<bool> {
        let is_within = self.commits_beyond(id, from, false)?.is_some_and(|it| it.is_empty());
        Ok(is_within && self.resolve(id)?.is_some())
    }

    /// Those of `ids` that `from` does not reach, in two processes however many there are.
    pub(crate) fn unreached<'a>(
        &self,
        mut ids: BTreeSet<&'a String>,
        from: impl IntoIterator<Item = &'a String>,
    ) -> Result<BTreeSet<&'a String>> {
        let from: BTreeSet<_> = from.into_iter().collect();
        ids.retain(|id| !from.contains(id));
        if ids.is_empty() {
            return Ok(ids);
        }
        let wanted: String = ids.iter().map(|id| format!("{id}\n")).collect();
        let unwanted: String = from.iter().map(|id| format!("^{id}\n")).collect();
        let kinds = self.git(&["cat-file", "--batch-check=%(objectname) %(objecttype)"]);
        let kinds = unless_failed(kinds.input(wanted.as_bytes()).text())?;
        let beyond = self.rev_list(&["--ignore-missing", "--stdin"]).input(wanted + &unwanted);
        if let Some((kinds, beyond)) = kinds.zip(unless_failed(beyond.text())?) {
            let commits = kinds.lines().filter_map(|line| line.strip_suffix(" commit"));
            let (commits, beyond) =
                (BTreeSet::from_iter(commits), BTreeSet::from_iter(beyond.lines()));
            ids.retain(|id| beyond.contains(id.as_str()) || !commits.contains(id.as_str()));
        }
        Ok(ids)
    }

    /// Whether any of these objects is missing, or one that it leads to.
    pub(crate) fn is_missing_any(&self, ids: &BTreeSet<String>) -> Result<bool> {
        if ids.is_empty() {
            return Ok(false);
        }
        let options = ["--objects", "--quiet", "--missing=allow-promisor", "--stdin"];
        let git = self.rev_list(&[&options[..], &["--not", "--branches", "--tags"]].concat());
        let input: String = ids.iter().map(|id| format!("{id}\n")).collect();
        // A newer git would pass over a missing object that it is to start from.
        let found = self.git(&["cat-file", "--batch-check"]).input(input.as_bytes()).text();
        let has_all = unless_failed(found)?.is_some_and(|it| !it.contains("missing"));
        Ok(!has_all || unless_failed(git.input(input).bytes())?.is_none())
    }

    /// Whether anything is missing from the history of any ref. It reads every commit and tree.
    pub fn is_incomplete(&self) -> Result<bool> {
        let options =
            ["--objects", "--quiet", "--missing=allow-promisor", "--all", "--indexed-objects"];
        Ok(unless_failed(self.git(&[&["rev-list"][..], &options].concat()).bytes())?.is_none())
    }

    /// It passes over broken refs.
    fn rev_list(&self, options: &[&str]) -> Git<'static> {
        self.git(&[&["rev-list"], options].concat()).env("GIT_REF_PARANOIA", "0")
    }

    /// The paths that these commits changed. A merge changed those in which it differs from all its parents.
    pub fn changed_by(&self, commits: &[String]) -> Result<BTreeSet<RelPath>> {
        if commits.is_empty() {
            return Ok(BTreeSet::new());
        }
        let options = ["--stdin", "--root", "-c", "--name-only", "--no-commit-id"];
        let listed = self.diff("diff-tree", &options).input(commits.join("\n") + "\n").bytes()?;
        Ok(fields(&listed).filter_map(RelPath::new).filter(|path| !path.is_root()).collect())
    }

    /// Where the trees of two commits differ. No commit stands for the empty tree.
    pub fn diff_trees(&self, before: Option<&str>, after: Option<&str>) -> Result<TreeDiff> {
        if before == after {
            return Ok(BTreeMap::new());
        }
        let listed =
            self.diff("diff-tree", &[&self.or_empty_tree(before)?, &self.or_empty_tree(after)?]);
        Ok(take_diff(&mut &listed.bytes()?[..]))
    }

    pub fn differing_paths(&self, one: &str, other: &str) -> Result<BTreeSet<RelPath>> {
        Ok(self.diff_trees(Some(one), Some(other))?.into_keys().collect())
    }

    /// What each commit changed, but for merges. It may stop at one that has been pruned.
    pub fn diff_commits(&self, commits: &[&str]) -> Result<Vec<(String, TreeDiff)>> {
        if commits.is_empty() {
            return Ok(Vec::new());
        }
        let git = self.diff("diff-tree", &["--stdin", "--root"]);
        let listed = git.input(commits.join("\n") + "\n").run()?.stdout;
        let (mut rest, mut found) = (&listed[..], Vec::new());
        while !rest.is_empty() {
            let commit = line(take_field(&mut rest));
            found.push((commit, take_diff(&mut rest)));
        }
        Ok(found)
    }

    pub(crate) fn merge_base(&self, one: &str, other: &str) -> Result<Option<String>> {
        Ok(self.git(&["merge-base", one, other]).answer()?.map(line))
    }

    /// The commit, or for none the empty tree.
    pub fn or_empty_tree(&self, commit: Option<&str>) -> Result<String> {
        let empty = || self.git(&["hash-object", "-t", "tree", "--stdin"]).text();
        commit.map_or_else(empty, |commit| Ok(commit.into()))
    }

    pub(crate) fn diff(&self, command: &str, options: &[&str]) -> Git<'static> {
        let always = [command, "-r", "-z", "--no-renames", "--ignore-submodules=none"];
        self.git(&[&always, options, &["--"]].concat())
    }
}

fn take_diff(rest: &mut &[u8]) -> TreeDiff {
    take_records(rest).map(|(path, it)| (path, it.object)).collect()
}

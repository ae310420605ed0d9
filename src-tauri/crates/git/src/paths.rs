//! Questions about a set of paths: what a commit and the index have there, and whether git would add them.

use std::collections::{BTreeMap, BTreeSet};
use std::ffi::OsStr;
use std::os::unix::ffi::OsStrExt;
use std::path::Path;

use belay_review::RelPath;

use crate::flags::flagged;
use crate::repository::listing;
use crate::{Git, Repository, Result, Tree, fields};

/// Git matches every entry against every path that it is given, so for more it is quicker to list all.
const MOST_NAMED: usize = 100;

/// Why `git add` would not take a new file.
#[derive(Clone, Copy, PartialEq)]
pub enum NotAddable {
    Ignored,
    InNestedRepository,
    BeyondLink,
}

impl Repository {
    /// What a commit has at, above and below these paths, and perhaps more.
    pub fn tree_around(&self, commit: Option<&str>, paths: &BTreeSet<RelPath>) -> Result<Tree> {
        const FOLDER: u32 = 0o40_000;
        let Some(id) = commit.filter(|_| paths.len() <= MOST_NAMED) else {
            return self.tree(commit);
        };
        let folders: BTreeSet<_> = paths.iter().flat_map(RelPath::ancestors).collect();
        let git = self.git(&["--literal-pathspecs", "ls-tree", "-t", "-z", id, "--"]);
        let mut found = listing(&named(git, paths.iter().chain(&folders)).bytes()?);
        if paths.iter().any(|path| found.get(path).is_some_and(|object| object.mode == FOLDER)) {
            return self.tree(commit);
        }
        found.retain(|_, object| object.mode != FOLDER);
        Ok(found)
    }

    /// Those of these paths, and perhaps others, whose working files the index has `git add` overlook.
    pub fn flagged_paths(&self, paths: &BTreeSet<RelPath>) -> Result<BTreeSet<RelPath>> {
        let git = self.git(&["--literal-pathspecs", "ls-files", "-v", "-z", "--"]);
        let listed = named(git, paths.iter().filter(|_| paths.len() <= MOST_NAMED)).bytes()?;
        Ok(flagged(&listed).map(|(path, _)| path).collect())
    }

    /// The paths in the index below `folder`, which is absolute, and relative to it.
    pub fn tracked(&self, folder: &Path) -> Result<Vec<RelPath>> {
        let prefix = self.prefix(folder);
        let prefix = prefix.label(!prefix.is_root());
        let git = self.git(&["--literal-pathspecs", "ls-files", "-z", "--"]);
        let names = git.arg(OsStr::from_bytes(&[b"./", &*prefix].concat())).bytes()?;
        let below = fields(&names).filter_map(|name| RelPath::new(name.strip_prefix(&*prefix)?));
        let mut paths: Vec<_> = below.filter(|path| !path.is_root()).collect();
        // A path with a conflict is listed for each of its sides.
        paths.dedup();
        Ok(paths)
    }

    /// It judges each path as if the index lacked it.
    pub fn not_addable<'a>(
        &self,
        paths: impl IntoIterator<Item = &'a RelPath>,
    ) -> Result<BTreeMap<RelPath, NotAddable>> {
        let (mut found, mut asked) = (BTreeMap::new(), Vec::new());
        for path in paths {
            // Git answers for nothing beyond a link.
            let link = path.ancestors().filter(|it| self.on_disk(it).is_symlink()).last();
            found.extend(link.as_ref().map(|_| (path.clone(), NotAddable::BeyondLink)));
            let name = link.unwrap_or_else(|| path.clone());
            if name.ancestors().any(|folder| self.on_disk(&folder).join(".git").exists()) {
                found.insert(path.clone(), NotAddable::InNestedRepository);
            } else {
                asked.push((name, path));
            }
        }
        if !asked.is_empty() {
            // Without the dot, a name that starts with a colon would be read as a pattern.
            let input = asked.iter().flat_map(|(name, _)| [b"./", name.as_bytes(), b"\0"].concat());
            let git = self.git(&["check-ignore", "--no-index", "-z", "--stdin"]);
            let answer = git.input(Vec::from_iter(input)).answer()?.unwrap_or_default();
            let ignored: BTreeSet<_> = fields(&answer).filter_map(RelPath::new).collect();
            asked.retain(|(name, _)| ignored.contains(name));
            found.extend(asked.into_iter().map(|(_, path)| (path.clone(), NotAddable::Ignored)));
        }
        Ok(found)
    }
}

fn named<'a>(git: Git<'static>, paths: impl Iterator<Item = &'a RelPath>) -> Git<'static> {
    paths.fold(git, |git, path| git.arg(OsStr::from_bytes(path.as_bytes())))
}

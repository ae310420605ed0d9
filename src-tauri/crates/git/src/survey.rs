//! What a commit has to know of a checkout, in as few git processes as can tell it.

use std::collections::BTreeSet;
use std::ffi::OsStr;
use std::os::unix::ffi::OsStrExt;

use belay_review::RelPath;

use crate::flags::entries;
use crate::layout::QUESTIONS;
use crate::process::both;
use crate::repository::{line, listing};
use crate::{Error, Flags, Git, Layout, Listing, Repository, Result, Settings};

/// Git matches every entry against every path that it is given, so for more it is quicker to list all.
const MOST_NAMED: usize = 100;

pub struct Survey {
    pub layout: Layout,
    pub settings: Settings,
    /// Absent before the first commit.
    pub head: Option<String>,
    /// Absent when HEAD is detached.
    pub branch: Option<String>,
    /// The layout's, as HEAD was read.
    pub fingerprint: u64,
}

impl Repository {
    /// It fails as [`Self::check_ready`] does, and has git run nothing that the repository names.
    pub fn survey(&self) -> Result<Survey> {
        let place = || {
            let more = ["--show-prefix", "HEAD", "--symbolic-full-name", "HEAD"];
            let ran = self
                .git_seeing_hooks(&[&["rev-parse"][..], &QUESTIONS.concat(), &more].concat())
                .run()?;
            let lines: Vec<_> = ran.stdout.split_inclusive(|&byte| byte == b'\n').collect();
            if let (Some(0), &[git, common, hooks, b"\n", head, name]) = (ran.status, &lines[..]) {
                let branch = name.strip_prefix(b"refs/heads/").map(line);
                return Ok((self.layout_of([git, common, hooks]), Some(line(head)), branch));
            }
            // There is no commit yet, a name has a line break in it, or something is wrong.
            self.check_ready()?;
            Ok((self.layout()?, self.resolve("HEAD")?, self.branch()?))
        };
        let place = || {
            place().map(|(layout, head, branch): (Layout, _, _)| {
                (layout.fingerprint(), layout, head, branch)
            })
        };
        let ((fingerprint, layout, head, branch), settings) = both(place, || self.settings())?;
        match self.operation(&layout.git_folder)? {
            Some(operation) => Err(Error::UnderWay { top: self.top.clone(), operation }),
            None => Ok(Survey { layout, settings, head, branch, fingerprint }),
        }
    }

    /// What a commit has at, above and below these paths, and perhaps more.
    pub fn tree_around(&self, commit: Option<&str>, paths: &BTreeSet<RelPath>) -> Result<Listing> {
        const FOLDER: u32 = 0o40_000;
        let Some(id) = commit.filter(|_| paths.len() <= MOST_NAMED) else {
            return self.tree(commit);
        };
        let folders: BTreeSet<_> = paths.iter().flat_map(RelPath::ancestors).collect();
        let git = self.git(&["--literal-pathspecs", "ls-tree", "-t", "-z", id, "--"]);
        let mut found =
            listing(&named(git, paths.iter().chain(&folders)).bytes()?, |[mode, _, id]| (mode, id));
        if paths.iter().any(|path| found.get(path).is_some_and(|object| object.mode == FOLDER)) {
            return self.tree(commit);
        }
        found.retain(|_, object| object.mode != FOLDER);
        Ok(found)
    }

    /// Those of these paths, and perhaps others, whose working files the index has `git add` overlook.
    pub fn overlooked(&self, paths: &BTreeSet<RelPath>) -> Result<BTreeSet<RelPath>> {
        let git = self.git(&["--literal-pathspecs", "ls-files", "-v", "-z", "--"]);
        let listed = named(git, paths.iter().filter(|_| paths.len() <= MOST_NAMED)).bytes()?;
        let flagged = entries(&listed).filter(|(_, flags)| *flags != Flags::default());
        Ok(flagged.filter_map(|(path, _)| RelPath::new(path)).collect())
    }
}

fn named<'a>(git: Git<'static>, paths: impl Iterator<Item = &'a RelPath>) -> Git<'static> {
    paths.fold(git, |git, path| git.arg(OsStr::from_bytes(path.as_bytes())))
}

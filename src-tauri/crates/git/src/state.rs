//! A repository's state at one moment, as git reports it.

use std::collections::{BTreeMap, BTreeSet};
use std::os::unix::fs::MetadataExt;

use belay_review::RelPath;
use serde::{Deserialize, Serialize};

use crate::process::both;
use crate::reflog::LogEntry;
use crate::{Flags, InProgress, Repository, Result, Staged, Stash};

/// In full, such as `refs/heads/main`. Like a path, it need not be UTF-8.
pub type RefName = RelPath;

const BRANCHES: &[u8] = b"refs/heads/";
const TAGS: &[u8] = b"refs/tags/";
/// Git makes and drops these as it goes about a bisection, a rebase or its upkeep.
const SCRATCH: [&[u8]; 3] = [b"refs/bisect/", b"refs/rewritten/", b"refs/prefetch/"];

#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct State {
    pub head: Head,
    /// Branches, tags and the others, such as notes and remote-tracking branches.
    pub refs: BTreeMap<RefName, String>,
    /// The branches that other worktrees have checked out. What happens to them is not this checkout's doing.
    pub other_worktrees: BTreeSet<RefName>,
    /// Oldest first.
    pub stash: Vec<Stash>,
    /// Where the index differs from HEAD.
    pub staged: BTreeMap<RelPath, Staged>,
    /// The entries of the index that have any.
    pub flags: BTreeMap<RelPath, Flags>,
    pub in_progress: Option<InProgress>,
    /// The latest of HEAD's log, newest first, by which later entries are told from older ones.
    pub(crate) log: Vec<LogEntry>,
    /// By the file system's clock, in seconds and nanoseconds.
    pub(crate) index_written: (i64, i64),
}

#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Head {
    /// Absent when it is detached.
    pub branch: Option<RefName>,
    /// Absent on a branch that has no commit yet.
    pub commit: Option<String>,
}

impl State {
    pub fn branch(&self) -> Option<String> {
        self.head.branch.as_ref().map(short_name)
    }

    pub(crate) fn branches_and_tags(&self) -> impl Iterator<Item = &String> {
        self.refs.iter().filter(|(name, _)| is_branch_or_tag(name)).map(|(_, id)| id)
    }

    /// What keeps the user's commits reachable.
    pub(crate) fn tips(&self) -> impl Iterator<Item = &String> {
        self.branches_and_tags().chain(&self.head.commit)
    }
}

impl Head {
    /// Whether both are on the same branch, wherever that is, or detached at the same commit.
    pub(crate) fn is_at(&self, other: &Self) -> bool {
        self.branch == other.branch && (self.branch.is_some() || self.commit == other.commit)
    }

    pub(crate) fn name(&self) -> String {
        self.branch.as_ref().map_or("HEAD".into(), short_name)
    }
}

/// A branch or a tag by its usual name, and any other ref in full.
pub fn short_name(name: &RefName) -> String {
    let rest = [BRANCHES, TAGS].iter().find_map(|kind| name.as_bytes().strip_prefix(*kind));
    String::from_utf8_lossy(rest.unwrap_or(name.as_bytes())).into()
}

pub(crate) fn is_tag(name: &RefName) -> bool {
    name.as_bytes().starts_with(TAGS)
}

pub(crate) fn is_branch(name: &RefName) -> bool {
    name.as_bytes().starts_with(BRANCHES)
}

pub(crate) fn is_branch_or_tag(name: &RefName) -> bool {
    is_branch(name) || is_tag(name)
}

pub(crate) fn branch_named(name: &[u8]) -> Option<RefName> {
    RefName::new(&[BRANCHES, name].concat())
}

impl Repository {
    /// Usually four git processes, two of them at once.
    pub fn state(&self) -> Result<State> {
        let rest = || {
            let (mut state, stash) = self.refs()?;
            if let Some(tip) = stash {
                state.stash = self.stash_list(tip)?;
            }
            let folder = self.usual_git_folder()?;
            if let Ok(index) = folder.join("index").metadata() {
                state.index_written = (index.mtime(), index.mtime_nsec());
            }
            // Against the commit and not the name, so that the two agree even if HEAD moves meanwhile.
            state.staged = self.staged(state.head.commit.as_deref())?;
            state.in_progress = self.in_progress(&folder)?;
            Ok(state)
        };
        let (state, (log, flags)) = both(rest, || Ok((self.latest_log()?, self.flags()?)))?;
        Ok(State { log, flags, ..state })
    }

    /// HEAD and the refs, and the newest stash.
    fn refs(&self) -> Result<(State, Option<String>)> {
        const FORMAT: &str = "--format=%(objectname) %(refname) %(symref) \
            %(if)%(HEAD)%(then)here%(else)%(if)%(worktreepath)%(then)elsewhere%(end)%(end)";
        let git = self.git(&["for-each-ref", FORMAT]);
        let (mut state, mut stash) = (State::default(), None);
        for line in git.bytes()?.split(|&byte| byte == b'\n') {
            let words: Vec<_> = line.split(|&byte| byte == b' ').collect();
            // A symbolic ref only follows another.
            let [id, name, b"", place] = words[..] else { continue };
            let Some(name) = RefName::new(name) else { continue };
            let id = String::from_utf8_lossy(id).into_owned();
            if name.as_bytes() == b"refs/stash" {
                stash = Some(id);
                continue;
            } else if SCRATCH.iter().any(|folder| name.as_bytes().starts_with(folder)) {
                continue;
            } else if place == b"here" {
                state.head = Head { branch: Some(name.clone()), commit: Some(id.clone()) };
            } else if place == b"elsewhere" {
                state.other_worktrees.insert(name.clone());
            }
            state.refs.insert(name, id);
        }
        if state.head.commit.is_none() {
            let branch = || self.git(&["symbolic-ref", "--quiet", "HEAD"]).answer();
            let (branch, commit) = both(branch, || self.resolve("HEAD"))?;
            let branch = branch.and_then(|name| RefName::new(name.trim_ascii_end()));
            let is_branch = branch.as_ref().is_some_and(is_branch);
            // Short of descriptors, git lists no refs and calls that a success.
            if is_branch && commit.as_ref().is_some_and(|id| !state.tips().any(|tip| tip == id)) {
                return Err(std::io::Error::other("it did not list the current branch").into());
            }
            state.head = Head { branch, commit };
        }
        Ok((state, stash))
    }
}

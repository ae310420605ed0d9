//! Where a repository keeps its files, and what their stat data tells.

use std::hash::{DefaultHasher, Hash, Hasher};
use std::os::unix::fs::MetadataExt;
use std::path::PathBuf;

use crate::process::both;
use crate::repository::path_line;
use crate::{Repository, Result};

/// In the folder of one checkout.
const OWN_FILES: [&str; 10] = [
    "HEAD",
    "index",
    "logs/HEAD",
    "config.worktree",
    "reftable/tables.list",
    "MERGE_HEAD",
    "CHERRY_PICK_HEAD",
    "REVERT_HEAD",
    "rebase-merge",
    "rebase-apply",
];
const COMMON_FILES: [&str; 4] =
    ["config", "packed-refs", "logs/refs/stash", "reftable/tables.list"];

pub(crate) const LAYOUT_OPTIONS: [&[&str]; 3] =
    [&["--absolute-git-dir"], &["--git-common-dir"], &["--git-path", "hooks"]];

/// Every path is absolute.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Layout {
    /// Holds this checkout's HEAD and index.
    pub git_folder: PathBuf,
    /// Holds the objects, branches and settings, which linked worktrees share.
    pub common_folder: PathBuf,
    /// It need not exist.
    pub hooks_folder: PathBuf,
}

impl Repository {
    pub fn layout(&self) -> Result<Layout> {
        let ask = |words: &[&str]| self.git_seeing_hooks(&[&["rev-parse"], words].concat()).bytes();
        let all = ask(&LAYOUT_OPTIONS.concat())?;
        let lines: Vec<_> = all.split_inclusive(|&byte| byte == b'\n').map(Vec::from).collect();
        let answers = match <[_; 3]>::try_from(lines) {
            Ok(answers) => answers,
            // A name has a line break in it.
            Err(_) => {
                let (git, common) = both(|| ask(LAYOUT_OPTIONS[0]), || ask(LAYOUT_OPTIONS[1]))?;
                [git, common, ask(LAYOUT_OPTIONS[2])?]
            }
        };
        Ok(self.layout_of(answers.each_ref().map(Vec::as_slice)))
    }

    pub(crate) fn layout_of(&self, answers: [&[u8]; 3]) -> Layout {
        let [git_folder, common_folder, hooks_folder] = answers.map(|line| {
            let path = self.top.join(path_line(line));
            path.canonicalize().unwrap_or_else(|_| path.components().collect())
        });
        Layout { git_folder, common_folder, hooks_folder }
    }
}

impl Layout {
    /// Changes whenever HEAD, a ref, the stash, the index or the repository's settings may have. Take it
    /// before the state that it stands for.
    pub fn fingerprint(&self) -> u64 {
        let own = OWN_FILES.map(|name| self.git_folder.join(name));
        let common = COMMON_FILES.map(|name| self.common_folder.join(name));
        let mut hasher = DefaultHasher::new();
        for path in own.into_iter().chain(common).chain(self.loose_refs().1) {
            let stamp = path.metadata().ok().map(|it| {
                (it.ino(), it.len(), it.mtime(), it.mtime_nsec(), it.ctime(), it.ctime_nsec())
            });
            (path, stamp).hash(&mut hasher);
        }
        // Without these git sees no repository. Their times change for many other reasons.
        ["objects", "refs"].map(|name| self.common_folder.join(name).is_dir()).hash(&mut hasher);
        hasher.finish()
    }

    /// The folders, as they are now, in which such a change shows. None needs watching in depth.
    pub fn folders_to_watch(&self) -> Vec<PathBuf> {
        let own = ["", "logs", "reftable"].map(|name| self.git_folder.join(name));
        let common = ["", "logs/refs", "reftable"].map(|it| self.common_folder.join(it));
        let all = own.into_iter().chain(common).chain(self.loose_refs().0);
        let mut folders: Vec<PathBuf> =
            all.filter(|it| it.is_dir()).map(|it| it.components().collect()).collect();
        folders.sort();
        folders.dedup();
        folders
    }

    /// Whether a git command is writing the index, and so perhaps the working files.
    pub fn is_index_locked(&self) -> bool {
        self.git_folder.join("index.lock").exists()
    }

    /// The folders and the files of refs.
    fn loose_refs(&self) -> (Vec<PathBuf>, Vec<PathBuf>) {
        let (mut folders, mut files) = (Vec::new(), Vec::new());
        let mut unread = vec![self.common_folder.join("refs")];
        while let Some(folder) = unread.pop() {
            for entry in folder.read_dir().into_iter().flatten().flatten() {
                let is_folder = entry.file_type().is_ok_and(|kind| kind.is_dir());
                if is_folder { &mut unread } else { &mut files }.push(entry.path());
            }
            folders.push(folder);
        }
        files.sort();
        (folders, files)
    }
}

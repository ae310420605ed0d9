//! A commit's own index and temporary files.

use std::collections::{BTreeMap, BTreeSet};
use std::fs::{self, File, Metadata};
use std::io::{self, ErrorKind};
use std::os::unix::fs::{MetadataExt, PermissionsExt};
use std::path::PathBuf;
use std::sync::atomic::AtomicUsize;
use std::sync::atomic::Ordering::Relaxed;

use belay_review::RelPath;
use tempfile::TempDir;

use crate::layout::LAYOUT_OPTIONS;
use crate::repository::line;
use crate::{Error, Layout, Object, Repository, Result, Settings, Staged, both};

/// A commit in the making, on a copy of the user's index.
pub struct CommitBuilder {
    pub layout: Layout,
    pub settings: Settings,
    /// Absent before the first commit.
    pub head: Option<String>,
    /// Absent when HEAD is detached.
    pub branch: Option<String>,
    /// Where the user's index differs from HEAD. The caller reads it from `private`, beside its other questions.
    pub staged: BTreeMap<RelPath, Staged>,
    /// What the user's index is to hold in place of the commit's version.
    pub restaged: BTreeMap<RelPath, Option<Object>>,
    /// The files that the commit changes, once they are staged.
    pub changed: BTreeSet<RelPath>,
    /// The checkout, seen through the user's index.
    pub repository: Repository,
    /// The same, seen through the copy.
    pub private: Repository,
    /// As `private`, with new objects kept out of the repository.
    pub dry_run: Repository,
    /// The layout's, as HEAD was read.
    pub(super) fingerprint: u64,
    folder: TempDir,
    /// Of the user's index as it was copied, if there was one.
    copied: Option<Metadata>,
    files: AtomicUsize,
}

impl CommitBuilder {
    /// It fails as [`Repository::check_ready`] does, and has git run nothing that the repository names.
    pub fn new(repository: &Repository) -> Result<Self> {
        let locate = || locate(repository).map(|found| (found.0.fingerprint(), found));
        let ((fingerprint, (layout, head, branch)), settings) =
            both(locate, || repository.settings())?;
        if let Some(operation) = repository.operation(&layout.git_folder)? {
            return Err(Error::InProgress { top: repository.top.clone(), operation });
        }
        let mode = fs::Permissions::from_mode(0o700);
        let folder =
            tempfile::Builder::new().prefix("belay-commit-").permissions(mode).tempdir()?;
        let [index, objects, shared] =
            ["index", "objects", "shared"].map(|it| folder.path().join(it));
        fs::create_dir_all(objects.join("info"))?;
        // By way of a link, since a name in that file can hold no line break.
        std::os::unix::fs::symlink(layout.common_folder.join("objects"), shared)?;
        fs::write(objects.join("info/alternates"), "../shared\n")?;
        let copied = match File::open(layout.git_folder.join("index")) {
            Err(cause) if cause.kind() == ErrorKind::NotFound => None,
            opened => Some(copy_index(opened?, File::create(&index)?)?),
        };
        let private = repository.with_variable("GIT_INDEX_FILE", &index);
        Ok(Self {
            layout,
            settings,
            head,
            branch,
            staged: BTreeMap::new(),
            restaged: BTreeMap::new(),
            changed: BTreeSet::new(),
            repository: repository.clone(),
            dry_run: private.with_variable("GIT_OBJECT_DIRECTORY", &objects),
            private,
            fingerprint,
            folder,
            copied,
            files: AtomicUsize::new(0),
        })
    }

    pub fn temporary_file(&self, bytes: &[u8]) -> Result<PathBuf> {
        let file = self.folder.path().join(self.files.fetch_add(1, Relaxed).to_string());
        Ok(fs::write(&file, bytes).map(|()| file)?)
    }

    /// Makes this index the user's, under git's lock. Returns false if theirs has been written since it was copied.
    pub(super) fn replace_users_index(&self) -> io::Result<bool> {
        let Some(then) = &self.copied else { return Ok(false) };
        let [index, lock] = ["index", "index.lock"].map(|it| self.layout.git_folder.join(it));
        let target = File::create_new(&lock)?;
        let replace = || {
            let stamp = |it: &Metadata| (it.ino(), it.len(), it.ctime(), it.ctime_nsec());
            if stamp(&index.metadata()?) != stamp(then) {
                return Ok(false);
            }
            target.set_permissions(then.permissions())?;
            copy_index(File::open(self.folder.path().join("index"))?, target)?;
            fs::rename(&lock, &index).map(|()| true)
        };
        let outcome = replace();
        if !matches!(outcome, Ok(true)) {
            fs::remove_file(&lock)?;
        }
        outcome
    }
}

/// The layout, HEAD and its branch, usually from one git process.
fn locate(repository: &Repository) -> Result<(Layout, Option<String>, Option<String>)> {
    let more = ["--show-prefix", "HEAD", "--symbolic-full-name", "HEAD"];
    let git = repository
        .git_seeing_hooks(&[&["rev-parse"][..], &LAYOUT_OPTIONS.concat(), &more].concat());
    let ran = git.run()?;
    let lines: Vec<_> = ran.stdout.split_inclusive(|&byte| byte == b'\n').collect();
    if let (Some(0), &[git, common, hooks, b"\n", head, name]) = (ran.status, &lines[..]) {
        let branch = name.strip_prefix(b"refs/heads/").map(line);
        return Ok((repository.layout_of([git, common, hooks]), Some(line(head)), branch));
    }
    // There is no commit yet, a name has a line break in it, or something is wrong.
    repository.check_ready()?;
    Ok((repository.layout()?, repository.resolve("HEAD")?, repository.branch()?))
}

/// An index's time tells git which entries to doubt.
fn copy_index(mut source: File, mut target: File) -> io::Result<Metadata> {
    let metadata = source.metadata()?;
    io::copy(&mut source, &mut target)?;
    target.set_modified(metadata.modified()?)?;
    Ok(metadata)
}

//! A copy of a workspace's files from which no write leads back to the workspace or its repository.

use std::collections::HashMap;
use std::ffi::OsStr;
use std::fs::{self, File, Permissions};
use std::io::{self, Write};
use std::os::unix::ffi::OsStrExt;
use std::os::unix::fs::{OpenOptionsExt, PermissionsExt, symlink};
use std::path::{Path, PathBuf};

use belay_protocol::{ErrorCode, Home};
use belay_review::{ContentId, Entry, MAX_TEXT_BYTES, RelPath};
use belay_store::Store;

use crate::failure::{Failure, Result, failure};
use crate::paths::on_disk;

const MOST_FILES: usize = 50_000;
const MOST_BYTES: u64 = 512 << 20;
/// Each of these may only point to a repository that is elsewhere.
const REPOSITORIES: [&[u8]; 4] = [b".git", b".hg", b".jj", b".svn"];

/// It is removed when it is dropped, if not before.
pub struct ScratchCopy {
    root: PathBuf,
    versions: HashMap<RelPath, ContentId>,
}

impl ScratchCopy {
    /// Writes `entries` from the store, but for files over 8 MiB, repositories, and links that lead out of the copy.
    pub fn new(home: &Home, store: &Store, mut entries: Vec<(RelPath, Entry)>) -> Result<Self> {
        let size = |entry: &Entry| entry.file().map_or(0, |file| file.size);
        let is_repository =
            |name: &[u8]| REPOSITORIES.iter().any(|it| name.eq_ignore_ascii_case(it));
        entries.retain(|(path, entry)| {
            size(entry) <= MAX_TEXT_BYTES && !path.parts().any(is_repository)
        });
        if entries.len() > MOST_FILES
            || entries.iter().map(|it| size(&it.1)).sum::<u64>() > MOST_BYTES
        {
            let message = format!(
                "The folder is too large to copy: the limits are {MOST_FILES} files and {} MiB.",
                MOST_BYTES >> 20
            );
            let hint =
                "What git ignores does not count. A session on a subfolder copies only that.";
            return Err(failure(ErrorCode::TooLarge, message, hint));
        }
        let root = make_root(&parent(home)).map_err(unwritable)?;
        let mut copy = Self { root, versions: HashMap::new() };
        for (path, file) in entries.iter().filter_map(|(path, entry)| Some((path, entry.file()?))) {
            let mut target = copy.create(path, file.mode).map_err(unwritable)?;
            store.copy_content(file.content, &mut target)?.map_err(unwritable)?;
            copy.versions.insert(path.clone(), file.content);
        }
        copy.add_links(&entries).map_err(unwritable)?;
        Ok(copy)
    }

    pub fn root(&self) -> &Path {
        &self.root
    }

    /// What was copied to that path.
    pub fn version(&self, path: &RelPath) -> Option<ContentId> {
        self.versions.get(path).copied()
    }

    /// Adds a file at the top, under a name that no other has, and gives that name.
    pub fn add(&self, [prefix, suffix]: [&str; 2], bytes: &[u8]) -> Result<String> {
        let write = || {
            let mut file =
                tempfile::Builder::new().prefix(prefix).suffix(suffix).tempfile_in(&self.root)?;
            file.write_all(bytes)?;
            Ok(file.keep()?.1.file_name().unwrap_or_default().to_string_lossy().into())
        };
        write().map_err(unwritable)
    }

    pub fn remove(&self) {
        remove(&self.root);
    }

    fn create(&self, path: &RelPath, mode: u32) -> io::Result<File> {
        fs::create_dir_all(on_disk(&self.root, &path.parent()))?;
        let file = on_disk(&self.root, path);
        File::options().write(true).create_new(true).mode(mode & 0o100 | 0o600).open(file)
    }

    /// A link can lead out by way of another, so each is judged once all are there.
    fn add_links(&self, entries: &[(RelPath, Entry)]) -> io::Result<()> {
        let links = entries.iter().filter_map(|(path, entry)| match entry {
            Entry::Link(target) => Some((on_disk(&self.root, path), OsStr::from_bytes(target))),
            _ => None,
        });
        links
            .clone()
            .filter_map(|(link, _)| link.parent().map(fs::create_dir_all))
            .collect::<io::Result<()>>()?;
        links.clone().try_for_each(|(link, target)| symlink(target, link))?;
        let stays_inside =
            |link: &PathBuf| link.canonicalize().is_ok_and(|it| it.starts_with(&self.root));
        links.map(|(link, _)| link).filter(|link| !stays_inside(link)).try_for_each(fs::remove_file)
    }
}

impl Drop for ScratchCopy {
    fn drop(&mut self) {
        self.remove();
    }
}

/// Removes the copies that an earlier engine left behind.
pub fn sweep(home: &Home) {
    remove(&parent(home));
}

fn parent(home: &Home) -> PathBuf {
    home.state.join("opinions")
}

fn make_root(parent: &Path) -> io::Result<PathBuf> {
    fs::create_dir_all(parent)?;
    Ok(tempfile::Builder::new().prefix("copy-").tempdir_in(parent.canonicalize()?)?.keep())
}

fn remove(root: &Path) {
    let remove =
        || fs::remove_dir_all(root).err().filter(|it| it.kind() != io::ErrorKind::NotFound);
    if remove().is_none() {
        return;
    }
    // Some tools make their folders read-only.
    let mut paths = vec![root.to_owned()];
    while let Some(path) = paths.pop() {
        if path.symlink_metadata().is_ok_and(|it| it.is_dir()) {
            let _ = fs::set_permissions(&path, Permissions::from_mode(0o700));
            paths.extend(path.read_dir().into_iter().flatten().flatten().map(|it| it.path()));
        }
    }
    if let Some(cause) = remove() {
        tracing::warn!("cannot remove {}: {cause}", root.display());
    }
}

fn unwritable(cause: io::Error) -> Failure {
    let message = format!("Belay cannot make a copy of the files: {cause}.");
    failure(ErrorCode::Failed, message, "Check the free space where Belay keeps its store.")
}

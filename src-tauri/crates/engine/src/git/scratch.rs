//! A commit's own index and temporary files.

use std::fs::{self, File, Metadata};
use std::io::{self, ErrorKind};
use std::os::unix::fs::{MetadataExt, PermissionsExt};
use std::path::PathBuf;
use std::sync::atomic::AtomicUsize;
use std::sync::atomic::Ordering::Relaxed;

use belay_git::{Layout, Repository};
use tempfile::TempDir;

pub struct Scratch {
    /// The checkout, seen through a copy of the user's index.
    pub own: Repository,
    /// The same, with new objects kept out of the repository.
    pub trial: Repository,
    folder: TempDir,
    users_index: PathBuf,
    /// Of the user's index as it was copied, if there was one.
    copied: Option<Metadata>,
    files: AtomicUsize,
}

impl Scratch {
    pub fn new(repository: &Repository, layout: &Layout) -> io::Result<Self> {
        let private = fs::Permissions::from_mode(0o700);
        let folder =
            tempfile::Builder::new().prefix("belay-commit-").permissions(private).tempdir()?;
        let (index, objects) = (folder.path().join("index"), folder.path().join("objects"));
        fs::create_dir_all(objects.join("info"))?;
        // By way of a link, since a name in that file can hold no line break.
        std::os::unix::fs::symlink(
            layout.common_folder.join("objects"),
            folder.path().join("shared"),
        )?;
        fs::write(objects.join("info/alternates"), "../shared\n")?;
        let users_index = layout.git_folder.join("index");
        let copied = match File::open(&users_index) {
            Err(cause) if cause.kind() == ErrorKind::NotFound => None,
            opened => Some(copy_index(opened?, File::create(&index)?)?),
        };
        let own = repository.with_index(&index);
        let trial = own.with_objects(&objects);
        Ok(Self { own, trial, folder, users_index, copied, files: AtomicUsize::new(0) })
    }

    pub fn write(&self, bytes: &[u8]) -> io::Result<PathBuf> {
        let file = self.folder.path().join(self.files.fetch_add(1, Relaxed).to_string());
        fs::write(&file, bytes).map(|()| file)
    }

    /// Makes this index the user's, under git's lock. Returns false if theirs has been written since it was copied.
    pub fn replace_users_index(&self) -> io::Result<bool> {
        let (Some(then), lock) = (&self.copied, self.users_index.with_extension("lock")) else {
            return Ok(false);
        };
        let target = File::create_new(&lock)?;
        let replace = || {
            let stamp = |it: &Metadata| (it.ino(), it.len(), it.ctime(), it.ctime_nsec());
            if stamp(&self.users_index.metadata()?) != stamp(then) {
                return Ok(false);
            }
            target.set_permissions(then.permissions())?;
            copy_index(File::open(self.folder.path().join("index"))?, target)?;
            fs::rename(&lock, &self.users_index).map(|()| true)
        };
        let outcome = replace();
        if !matches!(outcome, Ok(true)) {
            fs::remove_file(&lock)?;
        }
        outcome
    }
}

/// An index's time tells git which entries to doubt.
fn copy_index(mut source: File, mut target: File) -> io::Result<Metadata> {
    let metadata = source.metadata()?;
    io::copy(&mut source, &mut target)?;
    target.set_modified(metadata.modified()?)?;
    Ok(metadata)
}

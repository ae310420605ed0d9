//! Puts a commit's files into its own index.

use std::os::unix::ffi::OsStrExt;
use std::os::unix::fs::MetadataExt;
use std::path::Path;
use std::sync::Arc;

use belay_review::{ContentId, Entry, History, RelPath};

use crate::convert::{Rules, plain_mode};
use crate::index::nul_separated;
use crate::{CommitBuilder, Converter, Error, Object, Repository, Result};

/// What a commit does to one file.
#[derive(Default)]
pub struct NewFile {
    /// From the top of the checkout.
    pub name: RelPath,
    /// Absent for a deletion.
    pub committed: Option<Blob>,
    /// The file in the folder, if that is just what goes in.
    pub on_disk: Option<Entry>,
    /// What the user's index gets in place of the commit's version, where they had staged more.
    pub restaged: Option<Option<Blob>>,
}

pub struct Blob {
    mode: u32,
    content: Content,
    rules: Rules,
}

enum Content {
    Stored(ContentId),
    Made(Arc<Vec<u8>>),
    /// A submodule's.
    Commit(String),
    /// A file that is not protected.
    OnlyOnDisk,
}

impl Blob {
    /// `entry` is in the converter's form.
    pub fn new(entry: &Entry, Converter { texts, rules, .. }: &Converter) -> Option<Self> {
        let (mode, content) = match entry {
            Entry::File(file) => (
                0o100_000 | file.mode,
                texts.made(file.content).map_or(Content::Stored(file.content), Content::Made),
            ),
            Entry::Link(target) => (Object::LINK, Content::Made(Arc::new(target.to_vec()))),
            Entry::Uncaptured(_) => (0o100_644, Content::OnlyOnDisk),
            Entry::Absent | Entry::Folder { .. } => return None,
        };
        Some(Self { mode, content, rules: *rules })
    }

    pub fn submodule(commit: String) -> Self {
        Self { mode: Object::SUBMODULE, content: Content::Commit(commit), rules: Rules::default() }
    }
}

impl CommitBuilder {
    /// Files that turn out to be unchanged once git has filtered them are left out of `changed`.
    pub fn stage(
        &mut self,
        files: &[&NewFile],
        store: &dyn History,
        is_dry_run: bool,
    ) -> Result<()> {
        if files.is_empty() {
            return Ok(());
        }
        let repository = if is_dry_run { &self.dry_run } else { &self.private };
        let head = self.head.as_deref();
        if !self.staged.is_empty() {
            repository.git(&["read-tree", "--reset", &repository.or_empty_tree(head)?]).bytes()?;
        }
        let set = |files: Vec<&NewFile>| {
            if files.is_empty() {
                return Ok(());
            }
            let blobs = files.iter().map(|file| (&file.name, file.committed.as_ref()));
            let objects = self.write_blobs(repository, store, blobs)?;
            let removals = objects.iter().filter(|(_, it)| it.is_none()).map(|(name, _)| name);
            let additions = objects.iter().filter_map(|(name, it)| Some((name, 0, it.as_ref()?)));
            // Only a deletion needs the length of an id, and only a HEAD has anything to delete.
            repository.update_index(removals, additions, head.map_or(0, str::len))
        };
        let (mut from_disk, others): (Vec<_>, _) =
            files.iter().copied().partition(|it| it.on_disk.is_some());
        set(others)?;
        if !from_disk.is_empty() {
            // This is what `git add` does. It also notes each file's stat data, so that no filter has to run again.
            let add = ["update-index", "--add", "--remove", "--replace", "-z", "--stdin"];
            let git = repository.git(&add);
            git.input(nul_separated(from_disk.iter().map(|file| &file.name))).bytes()?;
            // Anyone may have written a file since it was planned.
            from_disk.retain(|file| {
                !file.on_disk.as_ref().is_some_and(|it| holds(&repository.on_disk(&file.name), it))
            });
            set(from_disk)?;
        }
        let blobs = files.iter().filter_map(|it| Some((&it.name, it.restaged.as_ref()?.as_ref())));
        let restaged = self.write_blobs(repository, store, blobs)?;
        self.restaged.extend(restaged);
        self.changed = files.iter().map(|file| file.name.clone()).collect();
        if files.iter().flat_map(|file| &file.committed).any(|blob| blob.rules.may_convert(b"\r")) {
            let changed = repository.staged(head)?;
            self.changed.retain(|name| changed.contains_key(name));
        }
        Ok(())
    }

    fn write_blobs<'a>(
        &self,
        repository: &Repository,
        store: &dyn History,
        blobs: impl Iterator<Item = (&'a RelPath, Option<&'a Blob>)>,
    ) -> Result<Vec<(RelPath, Option<Object>)>> {
        let (mut objects, mut files) = (Vec::new(), Vec::new());
        // Those that git stores as they are get their ids at the end, from one process.
        let mut write = |name: &RelPath, &Blob { mode, ref content, rules }: &Blob| {
            let bytes = match content {
                Content::Stored(id) => Arc::new(store.content(*id)?),
                Content::Made(bytes) => bytes.clone(),
                Content::Commit(id) => return Ok(Object { mode, id: id.clone() }),
                Content::OnlyOnDisk => return Err(Error::FileChanged(name.clone())),
            };
            if mode != Object::LINK && rules.may_convert(&bytes) {
                return Ok(Object { mode, id: repository.clean(name, &bytes)? });
            }
            files.push(self.temporary_file(&bytes)?);
            Ok(Object { mode, id: String::new() })
        };
        for (name, blob) in blobs {
            objects.push((name.clone(), blob.map(|blob| write(name, blob)).transpose()?));
        }
        let paths = files.iter().map(|file| file.as_os_str().as_bytes());
        let ids = repository.hash_files(&["-w", "--no-filters"], paths)?;
        let unnamed = objects.iter_mut().flat_map(|(_, it)| it).filter(|it| it.id.is_empty());
        unnamed.zip(ids).for_each(|(object, id)| object.id = id);
        Ok(objects)
    }
}

fn holds(location: &Path, entry: &Entry) -> bool {
    let Some(found) = location.symlink_metadata().ok().filter(|it| it.is_file()) else {
        return false;
    };
    match entry {
        Entry::File(file) => {
            (found.len(), plain_mode(found.mode())) == (file.size, plain_mode(file.mode))
                && std::fs::read(location).is_ok_and(|bytes| ContentId::of(&bytes) == file.content)
        }
        Entry::Uncaptured(listed) => {
            let modified =
                found.mtime().saturating_mul(1_000_000_000).saturating_add(found.mtime_nsec());
            (found.len(), modified) == (listed.size, listed.modified)
        }
        _ => false,
    }
}

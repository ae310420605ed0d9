//! The only code that writes to a workspace. It removes nothing before it has checked that the store holds it.

use std::collections::BTreeSet;
use std::fs::{File, Permissions};
use std::io::{self, ErrorKind};
use std::os::unix::fs::{MetadataExt, PermissionsExt};
use std::path::Path;

use belay_review::{Entry, Obstacle, RelPath, Side, Transition};
use belay_store::{StepId, Store};

use crate::folder::Folder;
use crate::os;

pub enum Failure {
    Obstacle(RelPath, Obstacle),
    Disk(RelPath, io::Error),
    Store(belay_store::Error),
}

impl From<belay_store::Error> for Failure {
    fn from(cause: belay_store::Error) -> Self {
        Self::Store(cause)
    }
}

/// One atomic change of one name. A folder only ever comes from nothing or goes to nothing.
struct Swap {
    path: RelPath,
    from: Entry,
    to: Entry,
}

pub struct Writer<'a> {
    root: &'a Path,
    store: &'a Store,
    step: StepId,
    swaps: Vec<Swap>,
}

/// The files that `transitions` would replace or remove, but must not.
pub fn obstacles(root: &Path, transitions: &[Transition]) -> Vec<(RelPath, Obstacle)> {
    let check = |path: &RelPath| obstacle(&Folder::open(root, &path.parent()).ok()?, path.name());
    let written = transitions.iter().filter(|transition| transition.moves(Side::Disk));
    written
        .filter_map(|transition| Some((transition.path.clone(), check(&transition.path)?)))
        .collect()
}

/// A writer would go on into the displaced file, and another link would keep the old bytes.
fn obstacle(folder: &Folder, name: &[u8]) -> Option<Obstacle> {
    let (file, metadata) = folder.open_file(name).ok()?;
    if metadata.nlink() > 1 {
        Some(Obstacle::HardLinked)
    } else {
        os::is_open_for_writing(&file).then_some(Obstacle::OpenForWriting)
    }
}

impl<'a> Writer<'a> {
    /// The same step and transitions always give the same temporary names, so a rollback finds what a crash left.
    pub fn new(root: &'a Path, store: &'a Store, step: StepId, transitions: &[Transition]) -> Self {
        let (mut removals, mut writes) = (Vec::new(), Vec::new());
        for Transition { path, before, after } in transitions {
            let (from, to) = (&before.disk, &after.disk);
            let swap = |from: &Entry, to: &Entry| Swap {
                path: path.clone(),
                from: from.clone(),
                to: to.clone(),
            };
            if from == to || (from.is_folder() && to.is_folder()) {
                continue;
            }
            if from.exists() && to.exists() && !from.is_folder() && !to.is_folder() {
                writes.push(swap(from, to));
                continue;
            }
            removals.extend(from.exists().then(|| swap(from, &Entry::Absent)));
            writes.extend(to.exists().then(|| swap(&Entry::Absent, to)));
        }
        Self { root, store, step, swaps: removals.into_iter().rev().chain(writes).collect() }
    }

    /// Durable when it returns. After a failure, `roll_back` has to follow.
    pub fn write(&self) -> Result<(), Failure> {
        if self.swaps.iter().any(|swap| swap.to.exists()) && !self.root.exists() {
            std::fs::create_dir(self.root)
                .map_err(|cause| Failure::Disk(RelPath::default(), cause))?;
        }
        for (index, swap) in self.swaps.iter().enumerate() {
            self.swap(index, &swap.path, &swap.from, &swap.to)?;
        }
        self.settle(self.swaps.iter().map(|swap| (&swap.path, &swap.to)))
    }

    /// Puts back the files that still hold what was written, and returns those that have changed in some other way.
    pub fn roll_back(&self) -> Vec<RelPath> {
        let mut kept = BTreeSet::new();
        for (index, Swap { path, from, to }) in self.swaps.iter().enumerate().rev() {
            let now = Folder::open(self.root, &path.parent()).and_then(|folder| {
                self.clear_leftovers(&folder, index, path, from, to)?;
                Ok(folder.describe(path.name(), u64::MAX)?.0)
            });
            let now = now.unwrap_or_default();
            let is_back =
                same(&now, from) || (same(&now, to) && self.swap(index, path, to, from).is_ok());
            // Where a folder and a file changed places, the earlier of the path's two swaps has the last word.
            if is_back {
                kept.remove(path)
            } else {
                kept.insert(path.clone())
            };
        }
        let _ = self.settle(self.swaps.iter().rev().map(|swap| (&swap.path, &swap.from)));
        kept.into_iter().collect()
    }

    fn swap(&self, index: usize, path: &RelPath, from: &Entry, to: &Entry) -> Result<(), Failure> {
        let failed = |cause: io::Error| match cause.kind() {
            ErrorKind::NotFound | ErrorKind::AlreadyExists | ErrorKind::NotADirectory => {
                Failure::Obstacle(path.clone(), Obstacle::Stale)
            }
            _ => Failure::Disk(path.clone(), cause),
        };
        let (folder, name) =
            (Folder::open(self.root, &path.parent()).map_err(failed)?, path.name());
        if to.is_folder() {
            return folder.create_folder(name).map_err(failed);
        }
        if from.is_folder() {
            // A folder that holds something after all stays. If a file needs its place, that write will fail.
            return folder.remove_folder(name).or_else(|cause| {
                if cause.kind() == ErrorKind::DirectoryNotEmpty {
                    Ok(())
                } else {
                    Err(failed(cause))
                }
            });
        }

        let (draft, spare) = self.temporary_names(index);
        if to.exists() {
            let prepared = self
                .prepare(&folder, &draft, name, to)?
                .and_then(|()| folder.rename(&draft, &spare));
            prepared.map_err(|cause| Failure::Disk(path.clone(), cause))?;
        }
        let exchange = |forth: bool| match (from.exists(), to.exists()) {
            (true, true) => folder.exchange(&spare, name),
            (_, is_creation) if is_creation == forth => folder.rename(&spare, name),
            _ => folder.rename(name, &spare),
        };
        exchange(true).map_err(failed)?;
        if !from.exists() {
            return Ok(());
        }
        let is_as_stored =
            || folder.describe(&spare, u64::MAX).is_ok_and(|(displaced, _)| displaced == *from);
        match obstacle(&folder, &spare).or_else(|| (!is_as_stored()).then_some(Obstacle::Stale)) {
            None => folder.remove(&spare).map_err(failed),
            Some(obstacle) => {
                // Whatever is left at the spare name after this is dealt with by the rollback.
                let _ = exchange(false);
                Err(Failure::Obstacle(path.clone(), obstacle))
            }
        }
    }

    /// Makes `entry` under the name `draft`, to stand in for `name`. The inner error is the disk's.
    fn prepare(
        &self,
        folder: &Folder,
        draft: &[u8],
        name: &[u8],
        entry: &Entry,
    ) -> Result<io::Result<()>, Failure> {
        let wanted = match entry {
            Entry::File(file) => file,
            Entry::Link(target) => return Ok(folder.create_link(draft, target)),
            _ => return Ok(Err(io::Error::other("Belay has no copy of it"))),
        };
        let mut file = match folder.create_file(draft) {
            Ok(file) => file,
            Err(cause) => return Ok(Err(cause)),
        };
        Ok(self.store.copy_content(wanted.content, &mut file)?.and_then(|()| {
            if let Ok((old, metadata)) = folder.open_file(name) {
                // Only root may give a file away, and not every attribute may be set. Neither is worth failing for.
                let _ =
                    std::os::unix::fs::fchown(&file, Some(metadata.uid()), Some(metadata.gid()));
                copy_attributes(&old, &file);
            }
            file.set_permissions(Permissions::from_mode(wanted.mode))?;
            file.sync_all()
        }))
    }

    /// Gives new folders their modes, which may forbid writing, and makes every changed name durable.
    fn settle<'s>(
        &self,
        written: impl DoubleEndedIterator<Item = (&'s RelPath, &'s Entry)>,
    ) -> Result<(), Failure> {
        let mut parents = BTreeSet::new();
        for (path, entry) in written.rev() {
            if let Entry::Folder { mode } = entry {
                let set = Folder::open(self.root, path).and_then(|folder| folder.set_mode(*mode));
                set.map_err(|cause| Failure::Disk(path.clone(), cause))?;
            }
            parents.insert(path.parent());
        }
        // A parent that cannot be opened was itself removed.
        let mut parents = parents
            .into_iter()
            .filter_map(|path| Some((Folder::open(self.root, &path).ok()?, path)));
        parents.try_for_each(|(folder, path)| {
            folder.sync().map_err(|cause| Failure::Disk(path, cause))
        })
    }

    /// Removes a swap's temporary files. One that holds somebody else's bytes gets a name that the user will see.
    fn clear_leftovers(
        &self,
        folder: &Folder,
        index: usize,
        path: &RelPath,
        from: &Entry,
        to: &Entry,
    ) -> io::Result<()> {
        let (draft, spare) = self.temporary_names(index);
        let _ = folder.remove(&draft);
        let (left, _) = folder.describe(&spare, u64::MAX)?;
        if !left.exists() {
            Ok(())
        } else if (left == *from || left == *to) && obstacle(folder, &spare).is_none() {
            folder.remove(&spare)
        } else {
            let stem = &path.name()[..path.name().len().min(200)];
            folder.rename(
                &spare,
                &[stem, format!(".recovered-{}-{index}", self.step).as_bytes()].concat(),
            )
        }
    }

    /// The first holds a file while it is being written. The second only ever holds a whole one.
    fn temporary_names(&self, index: usize) -> (Vec<u8>, Vec<u8>) {
        let name = |ending| format!(".belay-{}-{index}.{ending}", self.step).into_bytes();
        (name("new"), name("tmp"))
    }
}

fn same(one: &Entry, other: &Entry) -> bool {
    one == other || (one.is_folder() && other.is_folder())
}

fn copy_attributes(from: &File, to: &File) {
    const LARGEST: usize = 64 << 10;
    let mut names = vec![0u8; LARGEST];
    let length = rustix::fs::flistxattr(from, &mut names[..]).unwrap_or(0);
    for name in names[..length].split(|&byte| byte == 0).filter(|name| !name.is_empty()) {
        let mut value = vec![0u8; LARGEST];
        if let Ok(length) = rustix::fs::fgetxattr(from, name, &mut value[..]) {
            let _ =
                rustix::fs::fsetxattr(to, name, &value[..length], rustix::fs::XattrFlags::empty());
        }
    }
}

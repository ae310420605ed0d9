//! The only code that writes to a workspace. It removes nothing before it has checked that the store holds it.

mod draft;
mod rollback;

use std::collections::BTreeSet;
use std::io::{self, ErrorKind};
use std::os::unix::fs::MetadataExt;
use std::path::Path;

use belay_review::{Entry, Obstacle, RelPath, Side, Transition};
use belay_store::{StepId, Store};
use rustix::io::Errno;

use crate::folder::{Folder, OPEN_FOLDER_MODE};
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
    /// The swap that failed. After a crash, any of them may have been made.
    stopped_at: Option<usize>,
}

/// The files that `transitions` would replace or remove, but must not.
pub fn obstacles(root: &Path, transitions: &[Transition]) -> Vec<(RelPath, Obstacle)> {
    let leaving: BTreeSet<_> = transitions
        .iter()
        .filter(|it| matches!(it.before.disk, Entry::Folder { .. }) && !it.after.disk.is_folder())
        .map(|it| &it.path)
        .collect();
    let check = |path: &RelPath| match Folder::open(root, &path.parent()) {
        Ok(folder) if folder.is_closed() && !leaving.contains(&path.parent()) => {
            Some(Obstacle::Denied)
        }
        Ok(folder) => obstacle(&folder, path.name()),
        Err(cause) => (cause.kind() == ErrorKind::PermissionDenied).then_some(Obstacle::Denied),
    };
    let written = transitions.iter().filter(|it| {
        it.moves(Side::Disk) && !(it.before.disk.is_folder() && it.after.disk.is_folder())
    });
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
        // New folders come first, so that the files can be written in batches.
        writes.sort_by_key(|swap| !swap.to.is_folder());
        let swaps = removals.into_iter().rev().chain(writes).collect();
        Self { root, store, step, swaps, stopped_at: None }
    }

    /// Durable when it returns. After a failure, `roll_back` has to follow.
    pub fn write(&mut self) -> Result<(), Failure> {
        self.stopped_at = Some(0);
        if self.swaps.iter().any(|swap| swap.to.exists()) && !self.root.exists() {
            std::fs::create_dir(self.root).map_err(failed_at(&RelPath::default()))?;
        }
        for (path, mode) in self.folders(|swap| &swap.from) {
            self.open_up(path, mode)?;
        }
        let mut next = 0;
        while next < self.swaps.len() {
            self.stopped_at = Some(next);
            let batch = next..next + self.batch_from(next).count().max(1);
            let drafts =
                batch.clone().map(|index| (index, &self.swaps[index].path, &self.swaps[index].to));
            self.draft(drafts)?;
            for index in batch.clone() {
                self.stopped_at = Some(index);
                let Swap { path, from, to } = &self.swaps[index];
                self.swap(index, path, from, to)?;
            }
            next = batch.end;
        }
        self.stopped_at = None;
        // Last, since a mode may forbid writing. A folder that was to go is still there if it was not empty.
        for (path, mode) in self.folders(|swap| &swap.to).chain(self.folders(|swap| &swap.from)) {
            self.change_mode(path, OPEN_FOLDER_MODE, mode)?;
        }
        self.sync()
    }

    /// A file or a link has been drafted by now.
    fn swap(&self, index: usize, path: &RelPath, from: &Entry, to: &Entry) -> Result<(), Failure> {
        let failed = &stale_or_failed(path);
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
            folder.rename(&draft, &spare).map_err(failed_at(path))?;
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
        let check = || match obstacle(&folder, &spare) {
            Some(obstacle) => Err(Failure::Obstacle(path.clone(), obstacle)),
            None if folder.describe(&spare, u64::MAX).map_err(failed)?.0 == *from => Ok(()),
            None => Err(Failure::Obstacle(path.clone(), Obstacle::Stale)),
        };
        // Whatever is left at the spare name after a failure is dealt with by the rollback.
        check().inspect_err(|_| drop(exchange(false)))?;
        folder.remove(&spare).map_err(failed)
    }

    /// Nothing if the folder is gone, or something else has its place.
    fn folder(&self, path: &RelPath) -> Result<Option<Folder>, Failure> {
        match Folder::open(self.root, path) {
            Ok(folder) => Ok(Some(folder)),
            Err(cause) => match Errno::from_io_error(&cause) {
                Some(Errno::NOENT | Errno::NOTDIR | Errno::LOOP) => Ok(None),
                _ => Err(Failure::Disk(path.clone(), cause)),
            },
        }
    }

    /// The folders on one side of the swaps, with their modes.
    fn folders(&self, side: fn(&Swap) -> &Entry) -> impl Iterator<Item = (&RelPath, u32)> {
        self.swaps.iter().filter_map(move |swap| match side(swap) {
            Entry::Folder { mode, .. } => Some((&swap.path, *mode)),
            _ => None,
        })
    }

    /// Lets a read-only folder be emptied. Only for one that is itself to go.
    fn open_up(&self, path: &RelPath, mode: u32) -> Result<(), Failure> {
        if mode & OPEN_FOLDER_MODE == OPEN_FOLDER_MODE {
            return Ok(());
        }
        self.change_mode(path, mode, OPEN_FOLDER_MODE)
    }

    /// Leaves alone a folder that somebody else has given another mode.
    fn change_mode(&self, path: &RelPath, from: u32, to: u32) -> Result<(), Failure> {
        let Some(folder) = self.folder(path)? else { return Ok(()) };
        if folder.mode().map_err(failed_at(path))? & 0o777 == from & 0o777 {
            folder.set_mode(to).map_err(failed_at(path))?;
        }
        Ok(())
    }

    /// Makes every changed name durable.
    fn sync(&self) -> Result<(), Failure> {
        let parents: BTreeSet<_> = self.swaps.iter().map(|swap| swap.path.parent()).collect();
        parents.iter().try_for_each(|path| {
            self.folder(path)?.map_or(Ok(()), |folder| folder.sync().map_err(failed_at(path)))
        })
    }

    /// The first holds a file while it is being written. The second only ever holds a whole one.
    fn temporary_names(&self, index: usize) -> (Vec<u8>, Vec<u8>) {
        let name = |ending| format!(".belay-{}-{index}.{ending}", self.step).into_bytes();
        (name("new"), name("tmp"))
    }
}

/// A name that has come or gone means that somebody else got there first.
fn stale_or_failed(path: &RelPath) -> impl Fn(io::Error) -> Failure {
    move |cause| match cause.kind() {
        ErrorKind::NotFound | ErrorKind::AlreadyExists | ErrorKind::NotADirectory => {
            Failure::Obstacle(path.clone(), Obstacle::Stale)
        }
        _ => Failure::Disk(path.clone(), cause),
    }
}

fn failed_at(path: &RelPath) -> impl Fn(io::Error) -> Failure {
    move |cause| Failure::Disk(path.clone(), cause)
}

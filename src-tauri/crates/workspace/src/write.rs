//! The only code that writes to a workspace. It removes nothing before it has checked that the store holds it.

use std::collections::BTreeSet;
use std::fs::{File, Permissions};
use std::io::{self, ErrorKind};
use std::os::unix::fs::{MetadataExt, PermissionsExt};
use std::path::Path;

use belay_review::{Entry, Obstacle, RelPath, Side, Transition};
use belay_store::{StepId, Store};
use rustix::io::Errno;

use crate::folder::{Folder, OPEN_FOLDER_MODE};
use crate::os;

/// How many files, and roughly how many bytes, wait beside their targets to be synced together.
const BATCH_FILES: usize = 64;
const BATCH_BYTES: u64 = 2 << 20;
/// A file system serves syncs that arrive together with one commit. A few are not worth a thread.
const SYNCS_PER_THREAD: usize = 4;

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

impl Failure {
    /// Whether the same attempt may work later with nothing changed in the folder.
    fn may_pass(&self) -> bool {
        match self {
            Self::Obstacle(..) | Self::Store(belay_store::Error::Damaged(_)) => false,
            Self::Store(_) => true,
            Self::Disk(_, cause) => Errno::from_io_error(cause).is_some_and(|cause| {
                use Errno as E;
                [E::NOSPC, E::DQUOT, E::IO, E::ROFS, E::MFILE, E::NFILE, E::NOMEM].contains(&cause)
            }),
        }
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
            std::fs::create_dir(self.root).map_err(on_disk(&RelPath::default()))?;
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

    /// Puts back the files that still hold what was written, and returns those that somebody else has changed.
    /// It fails while the disk does, and can be repeated from any point.
    pub fn roll_back(&self) -> Result<Vec<RelPath>, Failure> {
        let reached = self
            .stopped_at
            .map_or(&self.swaps[..], |index| self.swaps.get(..=index).unwrap_or_default());
        let (mut kept, mut setback) = (BTreeSet::new(), None);
        let mut note = |failure: Failure| {
            if failure.may_pass() {
                setback.get_or_insert(failure);
            }
        };
        if self.stopped_at.is_none() {
            for (path, mode) in self.folders(|swap| &swap.to) {
                self.open_up(path, mode).unwrap_or_else(&mut note);
            }
        }
        for (index, swap) in self.swaps.iter().enumerate().skip(reached.len()).take(BATCH_FILES) {
            self.discard_draft(index, &swap.path).unwrap_or_else(&mut note);
        }
        for (index, swap) in reached.iter().enumerate().rev() {
            let outcome = self.take_back(index, swap, &mut kept);
            // Where a folder and a file changed places, the earlier of the path's two swaps has the last word.
            if outcome.is_ok() || self.stopped_at == Some(index) {
                kept.remove(&swap.path);
            } else {
                kept.insert(swap.path.clone());
            }
            outcome.unwrap_or_else(&mut note);
        }
        for (path, mode) in self.folders(|swap| &swap.from) {
            self.change_mode(path, OPEN_FOLDER_MODE, mode).unwrap_or_else(&mut note);
        }
        // A folder that can never be synced must not hold up the workspace.
        let _ = self.sync();
        setback.map_or(Ok(kept.into_iter().collect()), Err)
    }

    fn take_back(
        &self,
        index: usize,
        swap: &Swap,
        kept: &mut BTreeSet<RelPath>,
    ) -> Result<(), Failure> {
        let Swap { path, from, to } = swap;
        let changed = || Failure::Obstacle(path.clone(), Obstacle::Stale);
        let Some(folder) = self.folder(&path.parent())? else {
            return if from.exists() { Err(changed()) } else { Ok(()) };
        };
        let mut tidy = || {
            kept.extend(self.clear_leftovers(&folder, index, swap).map_err(on_disk(path))?);
            Ok::<_, Failure>(())
        };
        tidy()?;
        if self.stopped_at == Some(index) {
            return Ok(());
        }
        let (now, _) = folder.describe(path.name(), u64::MAX).map_err(on_disk(path))?;
        if same(&now, from) {
            Ok(())
        } else if same(&now, to) {
            self.draft([(index, path, from)])
                .and_then(|()| self.swap(index, path, to, from))
                .or_else(|failure| tidy().and(Err(failure)))
        } else {
            Err(changed())
        }
    }

    /// The swaps from `first` on whose files can be written ahead together.
    fn batch_from(&self, first: usize) -> impl Iterator<Item = &Swap> {
        let mut bytes = 0;
        self.swaps[first..].iter().take(BATCH_FILES).take_while(move |swap| {
            bytes += swap.to.file().map_or(0, |file| file.size);
            needs_draft(&swap.to) && bytes <= BATCH_BYTES
        })
    }

    /// Durably writes each entry beside its path, under the first of that swap's temporary names.
    fn draft<'s>(
        &self,
        entries: impl IntoIterator<Item = (usize, &'s RelPath, &'s Entry)>,
    ) -> Result<(), Failure> {
        let mut files = Vec::new();
        for (index, path, entry) in entries.into_iter().filter(|(_, _, entry)| needs_draft(entry)) {
            let folder = Folder::open(self.root, &path.parent()).map_err(stale_or_on_disk(path))?;
            let file = self.prepare(&folder, &self.temporary_names(index).0, path.name(), entry)?;
            files.extend(file.map_err(on_disk(path))?.map(|file| (path, file)));
        }
        let sync = |files: &[(&RelPath, File)]| {
            files.iter().try_for_each(|(path, file)| file.sync_all().map_err(on_disk(path)))
        };
        let (here, elsewhere) = files.split_at(files.len().min(SYNCS_PER_THREAD));
        std::thread::scope(|scope| {
            let threads = elsewhere.chunks(SYNCS_PER_THREAD).map(|files| {
                (files, std::thread::Builder::new().spawn_scoped(scope, move || sync(files)))
            });
            let threads: Vec<_> = threads.collect();
            sync(here)?;
            threads.into_iter().try_for_each(|(files, thread)| {
                thread.ok().and_then(|thread| thread.join().ok()).unwrap_or_else(|| sync(files))
            })
        })
    }

    fn discard_draft(&self, index: usize, path: &RelPath) -> Result<(), Failure> {
        let draft = self.temporary_names(index).0;
        match self.folder(&path.parent())? {
            Some(folder) if folder.has(&draft).map_err(on_disk(path))? => {
                folder.remove(&draft).map_err(on_disk(path))
            }
            _ => Ok(()),
        }
    }

    /// A file or a link has been drafted by now.
    fn swap(&self, index: usize, path: &RelPath, from: &Entry, to: &Entry) -> Result<(), Failure> {
        let failed = &stale_or_on_disk(path);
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
            folder.rename(&draft, &spare).map_err(on_disk(path))?;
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

    /// Makes `entry` under the name `draft`, to stand in for `name`. The inner error is the disk's.
    fn prepare(
        &self,
        folder: &Folder,
        draft: &[u8],
        name: &[u8],
        entry: &Entry,
    ) -> Result<io::Result<Option<File>>, Failure> {
        let wanted = match entry {
            Entry::File(file) => file,
            Entry::Link(target) => return Ok(folder.create_link(draft, target).map(|()| None)),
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
            Ok(Some(file))
        }))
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
            Entry::Folder { mode } => Some((&swap.path, *mode)),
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
        if folder.mode().map_err(on_disk(path))? & 0o777 == from & 0o777 {
            folder.set_mode(to).map_err(on_disk(path))?;
        }
        Ok(())
    }

    /// Makes every changed name durable.
    fn sync(&self) -> Result<(), Failure> {
        let parents: BTreeSet<_> = self.swaps.iter().map(|swap| swap.path.parent()).collect();
        parents.iter().try_for_each(|path| {
            self.folder(path)?.map_or(Ok(()), |folder| folder.sync().map_err(on_disk(path)))
        })
    }

    /// Clears away a swap's temporary files. Somebody else's bytes go back to their name or, if that is taken, get a
    /// new one, which is returned.
    fn clear_leftovers(
        &self,
        folder: &Folder,
        index: usize,
        Swap { path, from, to }: &Swap,
    ) -> io::Result<Option<RelPath>> {
        let ((draft, spare), name) = (self.temporary_names(index), path.name());
        let at = |name: &[u8]| folder.describe(name, u64::MAX).map(|(entry, _)| entry);
        if folder.has(&draft)? {
            folder.remove(&draft)?;
        }
        let mut left = at(&spare)?;
        if left.exists() && left != *to && at(name)? == *to {
            if to.exists() { folder.exchange(&spare, name) } else { folder.rename(&spare, name) }?;
            left = at(&spare)?;
        }
        if !left.exists() {
            return Ok(None);
        }
        if (left == *from || left == *to) && obstacle(folder, &spare).is_none() {
            return folder.remove(&spare).map(|()| None);
        }
        let ending = format!(".recovered-{}-{index}", self.step);
        let visible = [&name[..name.len().min(200)], ending.as_bytes()].concat();
        folder.rename(&spare, &visible)?;
        Ok(Some(path.parent().join(&visible)))
    }

    /// The first holds a file while it is being written. The second only ever holds a whole one.
    fn temporary_names(&self, index: usize) -> (Vec<u8>, Vec<u8>) {
        let name = |ending| format!(".belay-{}-{index}.{ending}", self.step).into_bytes();
        (name("new"), name("tmp"))
    }
}

fn needs_draft(entry: &Entry) -> bool {
    entry.exists() && !entry.is_folder()
}

/// A name that has come or gone means that somebody else got there first.
fn stale_or_on_disk(path: &RelPath) -> impl Fn(io::Error) -> Failure {
    move |cause| match cause.kind() {
        ErrorKind::NotFound | ErrorKind::AlreadyExists | ErrorKind::NotADirectory => {
            Failure::Obstacle(path.clone(), Obstacle::Stale)
        }
        _ => Failure::Disk(path.clone(), cause),
    }
}

fn on_disk(path: &RelPath) -> impl Fn(io::Error) -> Failure {
    move |cause| Failure::Disk(path.clone(), cause)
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

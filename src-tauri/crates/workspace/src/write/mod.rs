//! The only code that writes to a workspace. It removes nothing before it has checked that the store holds it.

mod draft;
mod logs;
mod moves;
mod obstacles;
mod permissions;
mod plan;
mod rollback;
mod swap;

use std::collections::BTreeSet;
use std::io::{self, ErrorKind};
use std::path::Path;

use belay_ids::StepId;
use belay_review::{Obstacle, RelPath, Transition};
use belay_store::Store;
pub use obstacles::obstacles;
use plan::{Change, Plan, is_closed};
use rustix::io::Errno;

use crate::folder::Folder;
use crate::writers::OpenWriters;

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

pub struct Writer<'a> {
    root: &'a Path,
    store: &'a Store,
    step: StepId,
    plan: Plan,
    writers: OpenWriters,
    /// The swap that failed. After a crash, any of them may have been made.
    stopped_at: Option<usize>,
    /// Whether that swap met an obstacle, and so was not made.
    was_refused: bool,
}

impl<'a> Writer<'a> {
    /// The same step and transitions always give the same temporary names, so a rollback finds what a crash left.
    pub fn new(root: &'a Path, store: &'a Store, step: StepId, transitions: &[Transition]) -> Self {
        let (plan, writers) = (Plan::new(transitions), OpenWriters::default());
        Self { root, store, step, plan, writers, stopped_at: None, was_refused: false }
    }

    /// Durable when it returns. After a failure, `roll_back` has to follow.
    pub fn write(&mut self) -> Result<(), Failure> {
        (self.stopped_at, self.was_refused) = (Some(0), true);
        if let Some(path) = &self.plan.impossible {
            return Err(Failure::Disk(path.clone(), io::Error::other("Belay has no copy of it")));
        }
        if self.plan.swaps.iter().any(|swap| swap.to.exists()) && !self.root.exists() {
            std::fs::create_dir(self.root).map_err(failed_at(&RelPath::default()))?;
        }
        self.open_folders()?;
        self.make_swaps()
            .inspect_err(|failure| self.was_refused = matches!(failure, Failure::Obstacle(..)))?;
        self.stopped_at = None;
        self.change_in_place()?;
        // Last, since a mode may forbid writing. A folder that was to go is still there if it was not empty.
        let folders =
            self.plan.folders.iter().filter(|it| it.to.is_folder() || is_closed(&it.from));
        let folders = folders.filter_map(|it| Some((&it.path, it, it.folder_permissions()?[1])));
        self.close_folders(folders.collect(), Err, || self.sync())
    }

    fn make_swaps(&mut self) -> Result<(), Failure> {
        let mut next = 0;
        while next < self.plan.swaps.len() {
            self.stopped_at = Some(next);
            if self.plan.moves.contains(&next) {
                self.make_move(&self.plan.swaps[next])?;
                next += 1;
                continue;
            }
            let batch = next..next + self.batch_from(next).count().max(1);
            let swaps = batch.clone().zip(&self.plan.swaps[next..]);
            self.draft(swaps.map(|(index, swap)| (index, &swap.path, &swap.to)))?;
            for index in batch.clone() {
                self.stopped_at = Some(index);
                let Change { path, from, to, .. } = &self.plan.swaps[index];
                self.swap(index, path, from, to)?;
            }
            next = batch.end;
        }
        Ok(())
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

    /// Makes every changed name durable, and the permissions of folders.
    fn sync(&self) -> Result<(), Failure> {
        let names = self.plan.swaps.iter().flat_map(|it| [it.path.parent(), it.origin.parent()]);
        let kept = self.plan.folders.iter().filter(|it| it.from.is_folder() && it.to.is_folder());
        let folders: BTreeSet<_> =
            names.chain(kept.flat_map(|it| [it.path.clone(), it.origin.clone()])).collect();
        folders.iter().try_for_each(|path| {
            self.folder(path)?.map_or(Ok(()), |folder| folder.sync().map_err(failed_at(path)))
        })
    }
}

/// A name that has come or gone means that somebody else got there first.
fn obstacle_or_failed(path: &RelPath) -> impl Fn(io::Error) -> Failure {
    use ErrorKind as E;
    move |cause| match cause.kind() {
        E::NotFound | E::AlreadyExists | E::NotADirectory => {
            Failure::Obstacle(path.clone(), Obstacle::Stale)
        }
        E::CrossesDevices => Failure::Obstacle(path.clone(), Obstacle::Mounted),
        E::ResourceBusy if cause.raw_os_error().is_some() => {
            Failure::Obstacle(path.clone(), Obstacle::Mounted)
        }
        _ => Failure::Disk(path.clone(), cause),
    }
}

fn failed_at(path: &RelPath) -> impl Fn(io::Error) -> Failure {
    move |cause| Failure::Disk(path.clone(), cause)
}

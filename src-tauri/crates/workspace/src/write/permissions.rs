//! Permissions that change in place: those of folders, and of files whose bytes stay.

use std::fs::File;
use std::io::{self, ErrorKind};

use belay_review::{Obstacle, Permissions, RelPath};

use super::draft::{BATCH_FILES, sync_together};
use super::plan::{Change, is_closed};
use super::{Failure, Writer, failed_at, obstacle_or_failed};
use crate::attributes::{self, OPEN_FILE_MODE};
use crate::capture;
use crate::folder::{Folder, OPEN_FOLDER_MODE};

/// What its owner needs to reach what is in a folder.
const ENTER: u32 = 0o500;

impl Writer<'_> {
    /// Checks the modes of the folders that are there, and lets their owner fill them.
    pub(super) fn open_folders(&self) -> Result<(), Failure> {
        for change in self.plan.folders.iter().filter(|it| it.from.is_folder()) {
            let Change { origin, from, to, .. } = change;
            let mode = from.permissions().map(|(mode, _)| mode);
            if to.is_folder() && self.folder_mode(origin)? != mode {
                return Err(Failure::Obstacle(origin.clone(), Obstacle::Stale));
            }
            if is_closed(from) {
                self.open_up(origin, change)?;
            }
        }
        Ok(())
    }

    pub(super) fn open_up(&self, path: &RelPath, change: &Change) -> Result<(), Failure> {
        let Some(mode) = self.own_mode(path, change)? else { return Ok(()) };
        let open = mode | OPEN_FOLDER_MODE;
        if open == mode {
            return Ok(());
        }
        match self.folder(path) {
            Ok(folder) => folder.map_or(Ok(()), |folder| folder.set_mode(open)),
            Err(_) => Folder::set_mode_at(self.root, path, open),
        }
        .map_err(failed_at(path))
    }

    /// Gives each folder its permissions, and makes every change durable. `note` is told of each failure, and says
    /// whether to go on.
    pub(super) fn close_folders(
        &self,
        mut folders: Vec<(&RelPath, &Change, Permissions)>,
        mut note: impl FnMut(Failure) -> Result<(), Failure>,
        sync: impl FnOnce() -> Result<(), Failure>,
    ) -> Result<(), Failure> {
        folders.sort_by_key(|&(path, ..)| std::cmp::Reverse(path));
        let (open, shut): (Vec<_>, Vec<_>) =
            folders.into_iter().partition(|(_, _, (mode, _))| mode & ENTER == ENTER);
        let close = |(path, change, permissions): (&RelPath, &Change, Permissions)| {
            if self.own_mode(path, change)?.is_some()
                && let Some(folder) = self.folder(path)?
            {
                attributes::apply(folder.file(), permissions).map_err(failed_at(path))?;
                if permissions.0 & ENTER != ENTER {
                    folder.sync().map_err(failed_at(path))?;
                }
            }
            Ok(())
        };
        open.into_iter().try_for_each(|it| close(it).or_else(&mut note))?;
        sync()?;
        shut.into_iter().try_for_each(|it| close(it).or_else(&mut note))
    }

    pub(super) fn change_in_place(&self) -> Result<(), Failure> {
        for batch in self.plan.in_place.chunks(BATCH_FILES) {
            let mut files = Vec::new();
            for Change { path, from, to, .. } in batch {
                let failed = &obstacle_or_failed(path);
                let folder = Folder::open(self.root, &path.parent()).map_err(failed)?;
                let (file, metadata) = folder.open_file(path.name()).map_err(failed)?;
                let attributes = attributes::of_file(&file, &metadata).map_err(failed)?;
                // It is as wanted already if another of its links has been changed.
                let now = Some((capture::mode(&metadata), attributes));
                let wanted =
                    to.permissions().filter(|&it| now == from.permissions() || now == Some(it));
                let wanted = wanted.ok_or(Failure::Obstacle(path.clone(), Obstacle::Stale))?;
                attributes::apply(&file, wanted).map_err(failed_at(path))?;
                files.push((path, file));
            }
            sync_together(&files)?;
        }
        Ok(())
    }

    pub(super) fn take_back_in_place(&self, change: &Change) -> Result<(), Failure> {
        let Change { path, from, to, .. } = change;
        let failed = &failed_at(path);
        let (Some(folder), Some(from), Some(to)) =
            (self.holder(path)?, from.permissions(), to.permissions())
        else {
            return Ok(());
        };
        let mode = Folder::mode_at(self.root, path).map_err(failed)?;
        if !is_between(mode, [from, to], OPEN_FILE_MODE) {
            return Err(Failure::Obstacle(path.clone(), Obstacle::Stale));
        }
        let open = || -> io::Result<File> {
            match folder.open_file(path.name()) {
                Err(cause) if cause.kind() == ErrorKind::PermissionDenied => {
                    Folder::set_mode_at(self.root, path, mode | OPEN_FILE_MODE)?;
                    folder.open_file(path.name())
                }
                opened => opened,
            }
            .map(|(file, _)| file)
        };
        let file = open().map_err(failed)?;
        attributes::apply(&file, from).map_err(failed)?;
        // A file that can never be synced must not hold up the workspace.
        let _ = file.sync_all();
        Ok(())
    }

    /// The folder's mode, unless it is gone or somebody else has given it another.
    fn own_mode(&self, path: &RelPath, change: &Change) -> Result<Option<u32>, Failure> {
        let is_own = |mode: &u32| {
            let is_new = mode & 0o777 == OPEN_FOLDER_MODE
                && change.from.is_folder() != change.to.is_folder();
            let sides = change.folder_permissions();
            is_new || sides.is_some_and(|sides| is_between(*mode, sides, OPEN_FOLDER_MODE))
        };
        Ok(self.folder_mode(path)?.filter(is_own))
    }

    fn folder_mode(&self, path: &RelPath) -> Result<Option<u32>, Failure> {
        match self.folder(path) {
            Ok(folder) => folder.map(|folder| folder.mode()).transpose().map_err(failed_at(path)),
            Err(Failure::Disk(_, cause)) if cause.kind() == ErrorKind::PermissionDenied => {
                Folder::mode_at(self.root, path).map(Some).map_err(failed_at(path))
            }
            Err(failure) => Err(failure),
        }
    }
}

/// Whether a change from one side to the other passes through `mode`.
fn is_between(mode: u32, sides: [Permissions; 2], open: u32) -> bool {
    sides.iter().flat_map(|(side, _)| [*side, side | open]).any(|it| it & 0o777 == mode & 0o777)
}

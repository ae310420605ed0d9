//! Renames, which take along what Belay has no copy of.

use std::io::{self, ErrorKind};

use belay_review::{Obstacle, RelPath};

use super::logs::{is_database, with_ending};
use super::plan::Change;
use super::{Failure, Writer, failed_at, obstacle_or_failed};
use crate::folder::Folder;

impl Writer<'_> {
    pub(super) fn make_move(&self, Change { path, origin, .. }: &Change) -> Result<(), Failure> {
        let failed = &obstacle_or_failed(origin);
        let open = |path: &RelPath| Folder::open(self.root, &path.parent()).map_err(failed);
        let (source, target) = (open(origin)?, open(path)?);
        let logs = self.logs_to_move(&source, origin).map_err(failed)?;
        let strangers = self.plan.logs(&target, path).map_err(failed)?;
        if !strangers.is_empty() && is_database(&source, origin.name()).unwrap_or(false) {
            return Err(Failure::Obstacle(origin.clone(), Obstacle::NoRoom));
        }
        let rename = |ending: &[u8]| {
            let [from, to] = [origin, path].map(|path| with_ending(path.name(), ending));
            source.rename_into(&from, &target, &to)
        };
        rename(b"").map_err(failed)?;
        logs.into_iter().try_for_each(rename).map_err(failed_at(origin))
    }

    pub(super) fn take_back_move(&self, change: &Change) -> Result<(), Failure> {
        let Change { path, origin, .. } = change;
        let failed = &obstacle_or_failed(origin);
        let changed = || Failure::Obstacle(origin.clone(), Obstacle::Stale);
        let source = self.folder(&origin.parent())?.ok_or_else(changed)?;
        let is_at_source = source.has(origin.name()).map_err(failed)?;
        let Some(target) = self.holder(path)? else {
            return if is_at_source { Ok(()) } else { Err(changed()) };
        };
        if is_at_source && !source.is_same(origin.name(), &target, path.name()).map_err(failed)? {
            return Err(changed());
        }
        let logs = self.logs_to_move(&target, path).map_err(failed)?;
        let take_back = |ending| {
            let [home, moved] = [origin, path].map(|path| with_ending(path.name(), ending));
            match source.is_same(&home, &target, &moved)? {
                true => target.remove(&moved),
                false => target.rename_into(&moved, &source, &home),
            }
        };
        logs.into_iter().chain([&b""[..]]).try_for_each(take_back).map_err(failed)
    }

    /// The folder that `path` is in, if it is there.
    pub(super) fn holder(&self, path: &RelPath) -> Result<Option<Folder>, Failure> {
        let Some(folder) = self.folder(&path.parent())? else { return Ok(None) };
        Ok(folder.has(path.name()).map_err(failed_at(path))?.then_some(folder))
    }

    fn logs_to_move(&self, folder: &Folder, path: &RelPath) -> io::Result<Vec<&'static [u8]>> {
        match is_database(folder, path.name()) {
            Ok(true) => self.plan.logs(folder, path),
            Err(cause) if cause.kind() != ErrorKind::PermissionDenied => Err(cause),
            _ => Ok(Vec::new()),
        }
    }
}

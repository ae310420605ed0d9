//! Changing what one name holds.

use std::io::{self, ErrorKind};

use belay_review::{Entry, Obstacle, RelPath};

use super::logs::{is_database, with_ending};
use super::{Failure, Writer, failed_at, obstacle_or_failed, obstacles};
use crate::folder::Folder;
use crate::sqlite::LOG_ENDINGS;

/// A swap's temporary names.
pub(super) struct Names {
    /// Holds a file while it is being written.
    pub draft: Vec<u8>,
    /// Only ever holds a whole file: the new one or, after an exchange, the displaced one.
    pub spare: Vec<u8>,
    /// Holds what has left its name empty. A database's logs are beside it, under their usual endings.
    pub aside: Vec<u8>,
}

impl Writer<'_> {
    pub(super) fn temporary_names(&self, index: usize) -> Names {
        let name = |ending| format!(".belay-{}-{index}.{ending}", self.step).into_bytes();
        Names { draft: name("new"), spare: name("tmp"), aside: name("old.tmp") }
    }

    /// A file or a link has been drafted by now. What a failure leaves under a temporary name is the rollback's.
    pub(super) fn swap(
        &self,
        index: usize,
        path: &RelPath,
        from: &Entry,
        to: &Entry,
    ) -> Result<(), Failure> {
        let failed = &obstacle_or_failed(path);
        let (folder, name) =
            (&Folder::open(self.root, &path.parent()).map_err(failed)?, path.name());
        if to.is_folder() {
            return folder.create_folder(name).map_err(failed);
        }
        if from.is_folder() {
            // A folder that holds something after all stays. If a file needs its place, that write will fail.
            return match folder.remove_folder(name) {
                Err(cause) if cause.kind() != ErrorKind::DirectoryNotEmpty => Err(failed(cause)),
                _ => Ok(()),
            };
        }

        let Names { draft, spare, aside } = &self.temporary_names(index);
        if to.exists() {
            folder.rename_aside(draft, spare).map_err(failed_at(path))?;
        }
        let logs = self.logs_to_displace(folder, path, spare).map_err(failed_at(path))?;
        let check = |displaced: &[u8]| {
            let blocked = |obstacle| Err(Failure::Obstacle(path.clone(), obstacle));
            for ending in from.exists().then_some(&b""[..]).iter().chain(&logs) {
                let [now, before] = [displaced, name].map(|name| with_ending(name, ending));
                obstacles::of_file(folder, [&now, &before], &self.writers)
                    .filter(|it| obstacles::counts_at(path, *it))
                    .map_or(Ok(()), blocked)?;
            }
            if !from.exists() || folder.describe(displaced, u64::MAX).map_err(failed)?.0 == *from {
                Ok(())
            } else {
                blocked(Obstacle::Stale)
            }
        };
        if from.exists()
            && to.exists()
            && logs.is_empty()
            && folder.exchange(spare, name).map_err(failed)?
        {
            check(spare).inspect_err(|_| drop(folder.exchange(spare, name)))?;
            return folder.remove(spare).map_err(failed_at(path));
        }

        // A database leaves before its logs and arrives after they have left, so it is never seen with the wrong ones.
        let endings =
            Vec::from_iter(from.exists().then_some(&b""[..]).into_iter().chain(logs.clone()));
        let displace = || {
            for ending in &endings {
                let [name, aside] = [name, aside].map(|name| with_ending(name, ending));
                folder.rename_aside(&name, &aside).map_err(failed)?;
            }
            check(aside)
        };
        displace().inspect_err(|_| drop(put_back(folder, aside, name)))?;
        if to.exists() {
            folder.rename(spare, name).map_err(failed)?;
        }
        endings
            .iter()
            .try_for_each(|ending| folder.remove(&with_ending(aside, ending)))
            .map_err(failed_at(path))
    }

    /// The endings of the logs beside `path`, if it is a database or is to become the one at `spare`.
    pub(super) fn logs_to_displace(
        &self,
        folder: &Folder,
        path: &RelPath,
        spare: &[u8],
    ) -> io::Result<Vec<&'static [u8]>> {
        let logs = self.plan.logs(folder, path)?;
        let counts =
            !logs.is_empty() && (is_database(folder, path.name())? || is_database(folder, spare)?);
        Ok(if counts { logs } else { Vec::new() })
    }
}

/// The endings under which anything lies aside, with those of logs first.
pub(super) fn lying_aside(folder: &Folder, aside: &[u8]) -> io::Result<Vec<&'static [u8]>> {
    let mut endings = Vec::new();
    for ending in LOG_ENDINGS.into_iter().chain([&b""[..]]) {
        endings.extend(folder.has(&with_ending(aside, ending))?.then_some(ending));
    }
    Ok(endings)
}

/// Gives what lies aside its name again, as far as that is free.
pub(super) fn put_back(folder: &Folder, aside: &[u8], name: &[u8]) -> io::Result<()> {
    for ending in lying_aside(folder, aside)? {
        let [aside, home] = [aside, name].map(|name| with_ending(name, ending));
        if folder.is_same(&aside, folder, &home)? {
            folder.remove(&aside)?;
        } else if !folder.has(name)? {
            match folder.rename(&aside, &home) {
                Err(cause) if cause.kind() == ErrorKind::AlreadyExists => break,
                renamed => renamed?,
            }
        }
    }
    Ok(())
}

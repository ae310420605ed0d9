//! Taking back an operation that failed, or that a crash interrupted.

use std::collections::BTreeSet;
use std::io;

use belay_review::{Entry, Obstacle, RelPath};
use rustix::io::Errno;

use super::draft::BATCH_FILES;
use super::{Failure, Swap, Writer, failed_at, obstacle};
use crate::folder::{Folder, OPEN_FOLDER_MODE};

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

impl Writer<'_> {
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
            kept.extend(self.clear_leftovers(&folder, index, swap).map_err(failed_at(path))?);
            Ok::<_, Failure>(())
        };
        tidy()?;
        if self.stopped_at == Some(index) {
            return Ok(());
        }
        let (now, _) = folder.describe(path.name(), u64::MAX).map_err(failed_at(path))?;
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
}

fn same(one: &Entry, other: &Entry) -> bool {
    one == other || (one.is_folder() && other.is_folder())
}

//! Taking back an operation that failed, or that a crash interrupted.

use std::collections::BTreeSet;
use std::io;

use belay_review::{Entry, Obstacle, RelPath};
use rustix::io::Errno;

use super::draft::BATCH_FILES;
use super::logs::with_ending;
use super::plan::{Change, is_closed};
use super::swap::{Names, lying_aside, put_back};
use super::{Failure, Writer, failed_at, obstacles};
use crate::folder::Folder;

impl Failure {
    /// Whether the same attempt may work later with nothing changed in the folder.
    fn is_transient(&self) -> bool {
        match self {
            Self::Obstacle(..) | Self::Store(belay_store::Error::Damaged(_)) => false,
            Self::Store(_) => true,
            Self::Disk(_, cause) => Errno::from_io_error(cause).is_some_and(|cause| {
                use Errno as E;
                let lacks = [E::NOSPC, E::DQUOT, E::MFILE, E::NFILE, E::NOMEM].contains(&cause);
                lacks || [E::IO, E::ROFS, E::INTR, E::STALE, E::NOTCONN].contains(&cause)
            }),
        }
    }
}

impl Writer<'_> {
    /// Puts back the files that still hold what was written, and returns those that somebody else has changed.
    /// It fails while the disk does, and can be repeated from any point.
    pub fn roll_back(&self) -> Result<Vec<RelPath>, Failure> {
        let plan = &self.plan;
        if plan.impossible.is_some() {
            return Ok(Vec::new());
        }
        let reached = self.stopped_at.map_or(plan.swaps.len(), |index| index + 1);
        let (mut kept, mut transient_error) = (BTreeSet::new(), None);
        let mut note = |failure: Failure| {
            if failure.is_transient() {
                transient_error.get_or_insert(failure);
            }
        };
        // A folder is at one of its two paths.
        let places = plan.folders.iter().flat_map(|it| {
            [&it.origin].into_iter().chain((it.path != it.origin).then_some(&it.path)).zip([it; 2])
        });
        for (path, change) in places.clone() {
            if is_closed(&change.from) || is_closed(&change.to) {
                self.open_up(path, change).unwrap_or_else(&mut note);
            }
        }
        for change in plan.in_place.iter().filter(|_| self.stopped_at.is_none()) {
            self.take_back_in_place(change).unwrap_or_else(|failure| {
                kept.insert(change.origin.clone());
                note(failure);
            });
        }
        for (index, swap) in plan.swaps.iter().enumerate().skip(reached).take(BATCH_FILES) {
            self.discard_draft(index, &swap.path).unwrap_or_else(&mut note);
        }
        let mut recovered = Vec::new();
        for (index, swap) in plan.swaps.iter().enumerate().take(reached).rev() {
            let is_move = plan.moves.contains(&index);
            // What is still to be put right in a folder would be out of the next attempt's sight once it has moved.
            if is_move && transient_error.is_some() {
                break;
            }
            let outcome = match is_move {
                true if self.is_refused(index) => Ok(()),
                true => self.take_back_move(swap),
                false => self.take_back(index, swap, &mut recovered),
            };
            if is_move && outcome.is_ok() {
                let inside = recovered.iter_mut().filter(|it| it.is_within(&swap.path));
                inside.for_each(|it| *it = it.moved(&swap.path, &swap.origin));
            }
            // Where a folder and a file changed places, the earlier of the path's two swaps has the last word.
            if outcome.is_ok() || self.stopped_at == Some(index) {
                kept.remove(&swap.origin);
            } else {
                kept.insert(swap.origin.clone());
            }
            transient_error = transient_error.or(outcome.err().filter(Failure::is_transient));
        }
        let folders = places.filter_map(|(path, it)| Some((path, it, it.folder_permissions()?[0])));
        let note = |failure: Failure| {
            transient_error =
                transient_error.take().or(Some(failure).filter(Failure::is_transient));
            Ok(())
        };
        // A folder that can never be synced must not hold up the workspace.
        self.close_folders(folders.collect(), note, || self.sync().or(Ok(())))?;
        kept.extend(recovered);
        transient_error.map_or(Ok(kept.into_iter().collect()), Err)
    }

    fn is_refused(&self, index: usize) -> bool {
        self.was_refused && self.stopped_at == Some(index)
    }

    fn take_back(
        &self,
        index: usize,
        swap: &Change,
        recovered: &mut Vec<RelPath>,
    ) -> Result<(), Failure> {
        let Change { path, origin, from, to } = swap;
        let changed = || Failure::Obstacle(path.clone(), Obstacle::Stale);
        let Some(folder) = self.folder(&path.parent())? else {
            // Whether its folder's move has been made is for that move to tell.
            return if from.exists() && path == origin { Err(changed()) } else { Ok(()) };
        };
        let mut tidy = || {
            let names = self.clear_leftovers(&folder, index, swap).map_err(failed_at(path))?;
            recovered.extend(names.iter().map(|name| path.parent().join(name)));
            Ok::<_, Failure>(())
        };
        tidy()?;
        if self.is_refused(index) {
            return Ok(());
        }
        let (now, _) = folder.describe(path.name(), u64::MAX).map_err(failed_at(path))?;
        if is_like(&now, from) {
            Ok(())
        } else if is_like(&now, to) {
            self.draft([(index, path, from)])
                .and_then(|()| self.swap(index, path, &now, from))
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
        Change { path, from, to, .. }: &Change,
    ) -> io::Result<Vec<Vec<u8>>> {
        let (Names { draft, spare, aside }, name) = (&self.temporary_names(index), path.name());
        let at = |name: &[u8]| folder.describe(name, u64::MAX).map(|(entry, _)| entry);
        if folder.has(draft)? {
            folder.remove(draft)?;
        }
        put_back(folder, aside, name)?;
        if folder.is_same(spare, folder, name)? {
            folder.remove(spare)?;
        }
        let left = at(spare)?;
        if left.exists()
            && !is_like(&left, to)
            && is_like(&at(name)?, to)
            && self.logs_to_displace(folder, path, spare)?.is_empty()
        {
            if to.exists() {
                folder.exchange(spare, name).map(drop)
            } else {
                folder.rename(spare, name)
            }?;
        }

        let mut recovered = Vec::new();
        for (temporary, mark) in [(spare, ""), (aside, "-old")] {
            let (left, endings) = (at(temporary)?, lying_aside(folder, temporary)?);
            let is_in_use = || {
                obstacles::of_file(folder, [temporary, name], &self.writers)
                    == Some(Obstacle::OpenForWriting)
            };
            if !left.exists() || ((is_like(&left, from) || is_like(&left, to)) && !is_in_use()) {
                // Without its logs, a database would no longer be recognised.
                endings
                    .iter()
                    .rev()
                    .try_for_each(|it| folder.remove(&with_ending(temporary, it)))?;
                continue;
            }
            let ending = format!(".recovered-{}-{index}{mark}", self.step);
            // A name can have 255 bytes, and the ending and a log's need the rest.
            let visible = with_ending(&name[..name.len().min(200)], ending.as_bytes());
            for ending in endings {
                let [old, new] = [temporary, &visible].map(|name| with_ending(name, ending));
                folder.rename_aside(&old, &new)?;
            }
            recovered.push(visible);
        }
        Ok(recovered)
    }
}

/// Permissions do not count, since the system may have refused some.
fn is_like(one: &Entry, other: &Entry) -> bool {
    one == other
        || (one.is_folder() && other.is_folder())
        || (one.content().is_some() && one.content() == other.content())
}

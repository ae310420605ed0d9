//! What keeps a path from being written.

use std::collections::{BTreeMap, BTreeSet};
use std::io::ErrorKind;
use std::os::unix::fs::MetadataExt;
use std::path::Path;

use belay_review::{Obstacle, RelPath, Transition};

use super::logs::with_ending;
use super::plan::{Change, Plan, is_closed};
use crate::attributes::usual_owner;
use crate::folder::Folder;
use crate::writers::OpenWriters;

/// The paths that `transitions` would change, but must not or cannot.
pub fn obstacles(root: &Path, transitions: &[Transition]) -> Vec<(RelPath, Obstacle)> {
    let plan = Plan::new(transitions);
    let opened = plan.folders.iter().filter(|it| is_closed(&it.from)).map(|it| &it.origin);
    let survey =
        Survey { root, opened: opened.collect(), plan: &plan, writers: OpenWriters::default() };
    let swaps = plan.swaps.iter().enumerate().map(|(index, swap)| {
        let is_move = plan.moves.contains(&index);
        (swap, if is_move { survey.of_move(swap) } else { survey.of_swap(swap) })
    });
    let others = plan.in_place.iter().chain(&plan.folders).map(|it| (it, survey.of_mode(it)));
    let found = swaps.chain(others).filter_map(|(it, found)| Some((it.known_path(), found.err()?)));
    found.map(|(path, it)| (path.clone(), it)).collect::<BTreeMap<_, _>>().into_iter().collect()
}

/// A writer would go on into the displaced file, and another link would keep the old bytes. The file is at `name`,
/// and was `known_as` before.
pub(super) fn of_file(
    folder: &Folder,
    [name, known_as]: [&[u8]; 2],
    writers: &OpenWriters,
) -> Option<Obstacle> {
    let (file, metadata) = folder.open_file(name).ok()?;
    if writers.have_open(&file, &metadata, [name, known_as]) {
        Some(Obstacle::OpenForWriting)
    } else {
        (metadata.nlink() > 1 && crate::os::has_other_links(&file)).then_some(Obstacle::HardLinked)
    }
}

/// A local clone shares git's objects by hard links, and loses nothing with one of them.
pub(super) fn counts_at(path: &RelPath, obstacle: Obstacle) -> bool {
    obstacle != Obstacle::HardLinked || !path.is_git_internal()
}

struct Survey<'a> {
    root: &'a Path,
    plan: &'a Plan,
    /// The folders that the operation itself opens up.
    opened: BTreeSet<&'a RelPath>,
    writers: OpenWriters,
}

impl Survey<'_> {
    fn of_swap(&self, swap: &Change) -> Result<(), Obstacle> {
        let Some(folder) = self.writable(&swap.origin.parent())? else { return Ok(()) };
        let name = swap.origin.name();
        if swap.from.exists() && folder.is_mount_point(name) {
            return Err(Obstacle::Mounted);
        }
        let may_be_database = swap.from.is_binary() || swap.to.is_binary();
        let logs = may_be_database.then(|| self.plan.logs(&folder, &swap.origin).ok()).flatten();
        let logs = logs.into_iter().flatten().map(|ending| with_ending(name, ending));
        let mut names = [name.to_vec()].into_iter().chain(logs);
        let obstacle = |name: Vec<u8>| {
            of_file(&folder, [&name, &name], &self.writers)
                .filter(|it| counts_at(&swap.origin, *it))
        };
        names.find_map(obstacle).map_or(Ok(()), Err)
    }

    fn of_move(&self, Change { path, origin, .. }: &Change) -> Result<(), Obstacle> {
        let Some(source) = self.writable(&origin.parent())? else { return Ok(()) };
        if source.is_mount_point(origin.name()) {
            return Err(Obstacle::Mounted);
        }
        for above in path.ancestors().chain([RelPath::default()]) {
            if let Some(target) = self.writable(&above)? {
                return source.shares_mount(&target).then_some(()).ok_or(Obstacle::Mounted);
            }
        }
        Ok(())
    }

    /// Only its owner may change a mode.
    fn of_mode(&self, Change { origin, from, to, .. }: &Change) -> Result<(), Obstacle> {
        let modes = from.permissions().zip(to.permissions()).map(|(from, to)| (from.0, to.0));
        let is_changed = from.is_folder() == to.is_folder() && modes.is_some_and(|(a, b)| a != b);
        let owner = from.permissions().and_then(|(_, attributes)| attributes.owner());
        let is_foreign = owner.is_some_and(|it| ![0, it.user].contains(&usual_owner().user));
        if (is_changed || is_closed(from)) && is_foreign {
            return Err(Obstacle::Denied);
        }
        self.reachable(&origin.parent()).map(drop)
    }

    fn writable(&self, path: &RelPath) -> Result<Option<Folder>, Obstacle> {
        match self.reachable(path)? {
            Some(folder) if folder.is_closed() && !self.opened.contains(path) => {
                Err(Obstacle::Denied)
            }
            folder => Ok(folder),
        }
    }

    /// Nothing if it cannot be looked into before the operation has begun.
    fn reachable(&self, path: &RelPath) -> Result<Option<Folder>, Obstacle> {
        match Folder::open(self.root, path) {
            Err(cause) if cause.kind() == ErrorKind::PermissionDenied => {
                let mut way = path.ancestors().chain([path.clone(), RelPath::default()]);
                way.any(|it| self.opened.contains(&it)).then_some(None).ok_or(Obstacle::Denied)
            }
            folder => Ok(folder.ok()),
        }
    }
}

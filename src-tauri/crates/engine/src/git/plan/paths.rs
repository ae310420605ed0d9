//! Which paths a commit looks at, and what has happened to each.

use std::collections::BTreeSet;
use std::sync::{Arc, OnceLock};

use belay_git::{CommitBuilder, Repository, is_file_or_link};
use belay_ids::StepId;
use belay_review::{Deed, DeedKind, Entry, GIT, Origin, Pending, RelPath, Side, Transition};
use belay_store::{Expiry, OperationKind, SessionRow, StepRow, Store};
use belay_workspace::Workspace;

use super::turn_git::TurnGit;
use crate::fault::{Fault, Result};

pub struct Scope<'a> {
    pub store: &'a Store,
    pub session: &'a SessionRow,
    /// The session's folder, from the top of the checkout.
    pub prefix: RelPath,
    /// Sorted by path.
    pub trails: Vec<Trail>,
    /// The latest step that the last commit took account of.
    pub marked: StepId,
    /// The latest that this one does.
    pub step: StepId,
    workspace: &'a Workspace,
    repository: Repository,
    turn_git: OnceLock<Result<TurnGit>>,
}

/// A path that the session has had a hand in.
pub struct Trail {
    /// In the workspace.
    pub path: RelPath,
    /// From the top of the checkout.
    pub name: RelPath,
    /// Since the session began, oldest first. There is at least one.
    pub deeds: Vec<Deed>,
    /// Whether there has been a file or a link there, in a snapshot or in a turn's commit.
    pub is_for_git: bool,
}

impl<'a> Scope<'a> {
    pub fn new(
        store: &'a Store,
        workspace: &'a Workspace,
        session: &'a SessionRow,
        builder: &CommitBuilder,
        pending: &Pending,
    ) -> Result<Self> {
        let mut scope = Self {
            store,
            session,
            prefix: builder.repository.prefix(&session.folder),
            trails: Vec::new(),
            marked: session.created_after,
            step: store.last_whole_step(session.workspace)?,
            workspace,
            repository: builder.repository.clone(),
            turn_git: OnceLock::new(),
        };
        for path in scope.paths(builder.head.as_deref(), pending)? {
            let trail = scope.trail(path, pending)?;
            scope.trails.extend(trail);
        }
        Ok(scope)
    }

    /// It takes longer the longer the session has gone on, and most commits do not need it.
    pub fn turn_git(&self) -> Result<&TurnGit> {
        let read = || TurnGit::read(self.store, self.workspace, self.session, &self.repository);
        self.turn_git.get_or_init(read).as_ref().map_err(|Fault(error)| error.clone().into())
    }

    /// It leaves out those at which nothing has happened since the session's last commit.
    fn paths(&mut self, head: Option<&str>, pending: &Pending) -> Result<BTreeSet<RelPath>> {
        let mut paths = BTreeSet::new();
        // A reset or a switch can take committed work out of HEAD again. The mark's commit may even have been pruned.
        if let Some(mark) = self.store.commit_mark(self.session.id)?
            && let Ok(moved) = self.repository.tree_moves(Some(&mark.head), head)
        {
            (self.marked, paths) = (mark.step, mark.left_out);
            paths.extend(moved.keys().filter_map(|name| self.path_of(name)));
        } else {
            let committed = self.turn_git()?.committed.keys().filter_map(|name| self.path_of(name));
            paths.extend(committed.filter(|path| !pending.contains_key(path)));
        }
        for (path, origins) in self.store.changed_paths(self.session.workspace, self.marked)? {
            // An automatic accept has no origins. It can take in the user's edits to lines that are committed already.
            let is_decided = origins.iter().any(|origin| matches!(origin, Origin::Operation(_)))
                || (origins.is_empty() && self.marked > self.session.created_after);
            let is_written = !origins.is_empty() && !origins.contains(&Origin::Git);
            // What an agent has committed can also be taken back by hand.
            if is_decided
                || (is_written && (!pending.contains_key(&path) || self.was_committed(&path)?))
            {
                paths.insert(path);
            }
        }
        paths.retain(|path| {
            !path.is_root() && !path.parts().any(|name| name.eq_ignore_ascii_case(GIT))
        });
        Ok(paths)
    }

    fn trail(&self, path: RelPath, pending: &Pending) -> Result<Option<Trail>> {
        let (session, name) = (self.session, self.prefix.join(path.as_bytes()));
        let history = self.store.path_entries(session.workspace, &path, session.created_after)?;
        let kept = history
            .into_iter()
            .filter(|(row, _)| row.expiry == Expiry::Kept && row.id <= self.step);
        let deed =
            |(row, change)| Deed { kind: kind(&row), step: row.id, origins: row.origins, change };
        let mut deeds = Vec::from_iter(kept.map(deed));
        // A turn committed it and left it as it had found it, so no step names it.
        if deeds.is_empty()
            && !pending.contains_key(&path)
            && let Some(commit) = self.turn_git()?.committed.get(&name).and_then(|it| it.last())
        {
            let state = Arc::new(self.store.file_state(session.workspace, &path)?);
            let is_known = match state.disk {
                Entry::File(_) | Entry::Link(_) => state.base == state.disk,
                _ => {
                    !state.base.exists()
                        && self.repository.on_disk(&name).symlink_metadata().is_err()
                }
            };
            let change = Transition { path: path.clone(), before: state.clone(), after: state };
            let (step, origins) = (commit.step, commit.origins.clone());
            deeds.extend(is_known.then_some(Deed {
                kind: DeedKind::Snapshot,
                step,
                origins,
                change,
            }));
        }
        if !deeds.iter().any(|deed| deed.is_by(session.id)) {
            return Ok(None);
        }
        let mut trail = Trail { path, name, deeds, is_for_git: false };
        let has_file = trail.versions().any(is_file_or_link);
        trail.is_for_git = has_file || self.was_committed(&trail.path)?;
        Ok(Some(trail))
    }

    fn was_committed(&self, path: &RelPath) -> Result<bool> {
        Ok(self.turn_git()?.committed.contains_key(&self.prefix.join(path.as_bytes())))
    }

    /// The path in the workspace, for a name from the top of the checkout.
    pub fn path_of(&self, name: &RelPath) -> Option<RelPath> {
        name.is_within(&self.prefix).then(|| name.moved(&self.prefix, &RelPath::default()))
    }

    /// The path that a file had before a rename brought it into the baseline here.
    pub fn former_name(&self, path: &RelPath) -> Result<Option<RelPath>> {
        let trail = self.within(path).next().filter(|trail| trail.path == *path);
        let arrives =
            |deed: &&Deed| !deed.change.before.base.exists() && deed.change.after.base.exists();
        let Some(arrival) = trail.and_then(|it| it.deeds.iter().rfind(arrives)) else {
            return Ok(None);
        };
        let transition = self.store.transition(arrival.step, path)?;
        Ok(transition.and_then(|it| Some(it.before.renamed.as_ref()?.from.clone())))
    }

    /// The session's first turn at a path since its last commit, or else its last turn there.
    pub fn turn(&self, Trail { deeds, .. }: &Trail) -> Option<u32> {
        let own = |deed: &Deed| {
            deed.origins.iter().find_map(|origin| match *origin {
                Origin::Turn { session, number } if session == self.session.id => Some(number),
                _ => None,
            })
        };
        let later = deeds.iter().filter(|deed| deed.step > self.marked).find_map(own);
        later.or_else(|| deeds.iter().rev().find_map(own))
    }

    /// Those at and below a path.
    pub fn within(&self, path: &RelPath) -> impl Iterator<Item = &Trail> {
        let rest = self.trails[self.trails.partition_point(|trail| trail.path < *path)..].iter();
        let alike = rest.take_while(|trail| trail.path.as_bytes().starts_with(path.as_bytes()));
        alike.filter(|trail| trail.path.is_within(path))
    }
}

fn kind(row: &StepRow) -> DeedKind {
    use OperationKind::{Repair, Restore, Revert, Undo};
    match row.operation.as_ref().map(|operation| (operation.kind, operation.undone)) {
        None => DeedKind::Snapshot,
        Some((Revert | Restore | Repair, false)) => DeedKind::Revert,
        Some((Undo, _)) => DeedKind::Undo,
        Some(_) => DeedKind::OtherOperation,
    }
}

impl Trail {
    pub fn now(&self, side: Side) -> &Entry {
        self.deeds[self.deeds.len() - 1].change.after.side(side)
    }

    /// All that either side has been.
    pub fn versions(&self) -> impl Iterator<Item = &Entry> {
        let states =
            self.deeds.iter().map(|deed| &deed.change.after).chain([&self.deeds[0].change.before]);
        states.flat_map(|state| [&state.base, &state.disk])
    }
}

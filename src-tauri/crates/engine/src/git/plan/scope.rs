//! Which paths a commit looks at, and what has happened to each.

use std::collections::BTreeSet;
use std::sync::{Arc, OnceLock};

use belay_git::{CommitBuilder, Repository, is_file_or_link};
use belay_ids::StepId;
use belay_review::{Entry, GIT, Origin, RelPath, Side, StepKind, StepRecord, Transition};
use belay_store::{Expiry, OperationKind, SessionRow, StepRow, Store};
use belay_workspace::{View, Workspace};

use super::turn_git::TurnGit;
use crate::failure::{Failure, Result};
use crate::git::Git;

pub struct Scope<'a> {
    pub store: &'a Store,
    pub session: &'a SessionRow,
    /// The session's folder, from the top of the checkout.
    pub prefix: RelPath,
    /// Sorted by path.
    pub histories: Vec<PathHistory>,
    /// The latest step that the last commit took account of.
    pub last_committed: StepId,
    /// The latest that this one does.
    pub step: StepId,
    pub view: Arc<View>,
    workspace: Arc<Workspace>,
    repository: Repository,
    turn_git: OnceLock<Result<TurnGit>>,
}

/// A path that the session has had a hand in.
pub struct PathHistory {
    /// In the workspace.
    pub path: RelPath,
    /// From the top of the checkout.
    pub name: RelPath,
    /// Since the session began, oldest first. There is at least one.
    pub records: Vec<StepRecord>,
    /// Whether there has been a file or a link there, in a snapshot or in a turn's commit.
    pub is_for_git: bool,
}

impl<'a> Scope<'a> {
    pub fn new(git: &Git, session: &'a SessionRow, builder: &CommitBuilder) -> Result<Self> {
        let (store, workspace) = (git.store, git.sessions.workspace(session)?);
        let mut scope = Self {
            store,
            session,
            prefix: builder.repository.prefix(&session.folder),
            histories: Vec::new(),
            last_committed: session.created_after,
            step: store.last_whole_step(session.workspace)?,
            view: workspace.view(),
            workspace,
            repository: builder.repository.clone(),
            turn_git: OnceLock::new(),
        };
        for path in scope.paths(builder.head.as_deref())? {
            let history = scope.history(path)?;
            scope.histories.extend(history);
        }
        Ok(scope)
    }

    /// It takes longer the longer the session has gone on, and most commits do not need it.
    pub fn turn_git(&self) -> Result<&TurnGit> {
        let read = || TurnGit::read(self.store, &self.workspace, self.session, &self.repository);
        self.turn_git.get_or_init(read).as_ref().map_err(|Failure(error)| error.clone().into())
    }

    /// It leaves out those at which nothing has happened since the session's last commit.
    fn paths(&mut self, head: Option<&str>) -> Result<BTreeSet<RelPath>> {
        let (mut paths, pending) = (BTreeSet::new(), &self.view.pending);
        // A reset or a switch can take committed work out of HEAD again. The mark's commit may even have been pruned.
        if let Some(mark) = self.store.commit_mark(self.session.id)?
            && let Ok(moved) = self.repository.diff_trees(Some(&mark.head), head)
        {
            (self.last_committed, paths) = (mark.step, mark.left_out);
            paths.extend(moved.keys().filter_map(|name| self.path_of(name)));
        } else {
            let committed = self.turn_git()?.committed.keys().filter_map(|name| self.path_of(name));
            paths.extend(committed.filter(|path| !pending.contains_key(path)));
        }
        let (session, since) = (self.session, self.last_committed);
        for (path, origins) in self.store.changed_paths(session.workspace, since)? {
            // An automatic accept has no origins. It can take in the user's edits to lines that are committed already.
            let is_decided = origins.iter().any(|origin| matches!(origin, Origin::Operation(_)))
                || (origins.is_empty() && since > session.created_after);
            let is_written = !origins.is_empty() && !origins.contains(&Origin::Git);
            // What an agent has committed can also be taken back by hand.
            let is_pending = pending.contains_key(&path);
            if is_decided || (is_written && (!is_pending || self.was_committed(&path)?)) {
                paths.insert(path);
            }
        }
        paths.retain(|it| !it.is_root() && !it.parts().any(|name| name.eq_ignore_ascii_case(GIT)));
        Ok(paths)
    }

    fn history(&self, path: RelPath) -> Result<Option<PathHistory>> {
        let (session, name) = (self.session, self.prefix.join(path.as_bytes()));
        let mut records = Vec::new();
        for (row, it) in self.store.path_entries(session.workspace, &path, session.created_after)? {
            if row.expiry == Expiry::Kept && row.id <= self.step {
                let (step, kind, Transition { before, after, .. }) = (row.id, kind(&row), it);
                records.push(StepRecord { step, kind, origins: row.origins, before, after });
            }
        }
        // A turn committed it and left it as it had found it, so no step names it.
        if records.is_empty()
            && !self.view.pending.contains_key(&path)
            && let Some(commit) = self.turn_git()?.committed.get(&name).and_then(|it| it.last())
        {
            let after = Arc::new(self.store.file_state(session.workspace, &path)?);
            let is_absent = || self.repository.on_disk(&name).symlink_metadata().is_err();
            let is_known = match after.disk {
                Entry::File(_) | Entry::Link(_) => after.base == after.disk,
                _ => !after.base.exists() && is_absent(),
            };
            let (step, kind, origins) = (commit.step, StepKind::Snapshot, commit.origins.clone());
            let record = StepRecord { step, kind, origins, before: after.clone(), after };
            records.extend(is_known.then_some(record));
        }
        if !records.iter().any(|record| record.is_by(session.id)) {
            return Ok(None);
        }
        let mut history = PathHistory { path, name, records, is_for_git: false };
        let has_file = history.versions().any(is_file_or_link);
        history.is_for_git = has_file || self.was_committed(&history.path)?;
        Ok(Some(history))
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
        let records =
            self.within(path).take(1).filter(|it| it.path == *path).flat_map(|it| &it.records);
        let Some(arrival) = records.filter(|it| it.creates(Side::Base)).last() else {
            return Ok(None);
        };
        let transition = self.store.transition(arrival.step, path)?;
        Ok(transition.and_then(|it| Some(it.before.renamed.as_ref()?.from.clone())))
    }

    /// The session's first turn at a path since its last commit, or else its last turn there.
    pub fn turn(&self, PathHistory { records, .. }: &PathHistory) -> Option<u32> {
        let own = |record: &StepRecord| {
            record.origins.iter().find_map(|origin| match *origin {
                Origin::Turn { session, number } if session == self.session.id => Some(number),
                _ => None,
            })
        };
        let later = records.iter().filter(|record| record.step > self.last_committed).find_map(own);
        later.or_else(|| records.iter().rev().find_map(own))
    }

    /// Those at and below a path.
    pub fn within(&self, path: &RelPath) -> impl Iterator<Item = &PathHistory> {
        let rest = self.histories[self.histories.partition_point(|it| it.path < *path)..].iter();
        let alike = rest.take_while(|it| it.path.as_bytes().starts_with(path.as_bytes()));
        alike.filter(|it| it.path.is_within(path))
    }
}

fn kind(row: &StepRow) -> StepKind {
    use OperationKind::{Edit, Repair, Restore, Revert, Undo};
    match row.operation.as_ref().map(|operation| (operation.kind, operation.undone)) {
        // Like a turn, the user's edit changes the disk and decides nothing.
        None | Some((Edit, _)) => StepKind::Snapshot,
        Some((Revert | Restore | Repair, false)) => StepKind::Revert,
        Some((Undo, _)) => StepKind::Undo,
        Some(_) => StepKind::OtherOperation,
    }
}

impl PathHistory {
    pub fn now(&self, side: Side) -> &Entry {
        self.records[self.records.len() - 1].after.side(side)
    }

    /// As the session found it.
    pub fn first_baseline(&self) -> &Entry {
        &self.records[0].before.base
    }

    /// All that either side has been.
    pub fn versions(&self) -> impl Iterator<Item = &Entry> {
        let states = self.records.iter().map(|it| &it.after).chain([&self.records[0].before]);
        states.flat_map(|state| [&state.base, &state.disk])
    }
}

//! The state of a workspace's git repositories, and what each step did to it. The values are the caller's own.

use belay_ids::{StepId, WorkspaceId};
use belay_review::RelPath;
use rusqlite::{Connection, params};

use crate::codec::path;
use crate::{Result, Store};

/// One repository's part in a step. Its path is that of its checkout, or the root for one around the workspace.
#[derive(Debug, Clone)]
pub struct RepositoryUpdate {
    pub path: RelPath,
    /// Nothing once it is gone.
    pub state: Option<Vec<u8>>,
    /// Nothing where the state is only taken as found.
    pub change: Option<Vec<u8>>,
}

#[derive(Debug, Clone)]
pub struct RepositoryChange {
    pub step: StepId,
    pub path: RelPath,
    pub change: Vec<u8>,
    /// Whether the user has accepted it.
    pub is_accepted: bool,
}

impl Store {
    pub fn repositories(&self, workspace: WorkspaceId) -> Result<Vec<(RelPath, Vec<u8>)>> {
        let query = "SELECT path, state FROM repositories WHERE workspace = ?";
        self.rows(query, [workspace], |row| Ok((path(row, 0)?, row.get(1)?)))
    }

    /// For states that no step accounts for.
    pub fn set_repositories(
        &self,
        workspace: WorkspaceId,
        updates: &[RepositoryUpdate],
    ) -> Result<()> {
        self.write(|db| set_states(db, workspace, updates))
    }

    /// What the steps after `after` did, oldest first. An operation that is still being written counts.
    pub fn repository_changes(
        &self,
        workspace: WorkspaceId,
        after: StepId,
    ) -> Result<Vec<RepositoryChange>> {
        let query = "SELECT step, path, change, accepted FROM step_repositories CROSS JOIN steps ON id = step
            WHERE step > ? AND workspace = ? ORDER BY step";
        self.rows(query, (after, workspace), |row| {
            let (step, change, is_accepted) = (row.get(0)?, row.get(2)?, row.get(3)?);
            Ok(RepositoryChange { step, path: path(row, 1)?, change, is_accepted })
        })
    }

    pub fn accept_repository_changes(&self, steps: &[StepId]) -> Result<()> {
        let accept = "UPDATE step_repositories SET accepted = 1 WHERE step = ?";
        self.write(|db| steps.iter().try_for_each(|step| db.execute(accept, [step]).map(drop)))
    }
}

pub(crate) fn add_changes(
    db: &Connection,
    step: StepId,
    updates: &[RepositoryUpdate],
) -> rusqlite::Result<()> {
    for update in updates.iter().filter(|update| update.change.is_some()) {
        db.prepare_cached("INSERT INTO step_repositories (step, path, change) VALUES (?, ?, ?)")?
            .execute(params![step, update.path.as_bytes(), update.change])?;
    }
    Ok(())
}

pub(crate) fn set_states(
    db: &Connection,
    workspace: WorkspaceId,
    updates: &[RepositoryUpdate],
) -> rusqlite::Result<()> {
    for RepositoryUpdate { path, state, .. } in updates {
        match state {
            Some(state) => db
                .prepare_cached("INSERT OR REPLACE INTO repositories VALUES (?, ?, ?)")?
                .execute(params![workspace, path.as_bytes(), state])?,
            None => db
                .prepare_cached("DELETE FROM repositories WHERE workspace = ? AND path = ?")?
                .execute(params![workspace, path.as_bytes()])?,
        };
    }
    Ok(())
}

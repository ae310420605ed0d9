//! Runs of a project's test command.

use belay_ids::{CheckId, SessionId, StepId, WorkspaceId};
use rusqlite::params;

use crate::{Result, Store, now};

/// How many of a session's runs are kept, and how many of those keep their output.
const RUNS_KEPT: u32 = 1_000;
const OUTPUTS_KEPT: u32 = 20;

pub struct CheckRow {
    pub id: CheckId,
    /// The files that it ran on are those after this step.
    pub step: Option<StepId>,
    pub turn: Option<u32>,
    pub command: String,
    pub outcome: String,
    pub changed: String,
    pub started_at: i64,
    /// Absent while it runs, and if the engine died under it.
    pub ended_at: Option<i64>,
}

pub struct CheckEnd<'a> {
    pub step: Option<StepId>,
    pub turn: Option<u32>,
    pub outcome: &'a str,
    pub changed: &'a str,
    pub by_products: &'a [u128],
    pub ended_at: i64,
    pub output: &'a str,
}

impl Store {
    /// Oldest first.
    pub fn checks(&self, session: SessionId) -> Result<Vec<CheckRow>> {
        let query = "SELECT id, step, turn, command, outcome, changed, started_at, ended_at
            FROM checks WHERE session = ? ORDER BY id";
        self.rows(query, [session], |row| {
            let (id, step, turn, command, outcome, changed, started_at, ended_at) =
                row.try_into()?;
            Ok(CheckRow { id, step, turn, command, outcome, changed, started_at, ended_at })
        })
    }

    pub fn check_output(&self, session: SessionId, id: CheckId) -> Result<Option<String>> {
        let select = "SELECT output FROM checks WHERE session = ? AND id = ?";
        Ok(self.row(select, (session, id), |row| row.get(0))?.flatten())
    }

    /// Those of every session of the workspace.
    pub fn check_by_products(&self, workspace: WorkspaceId) -> Result<Vec<u128>> {
        let query =
            "SELECT by_products FROM checks JOIN sessions s ON s.id = session WHERE workspace = ?";
        let rows: Vec<Vec<u8>> = self.rows(query, [workspace], |row| row.get(0))?;
        Ok(rows.concat().as_chunks().0.iter().copied().map(u128::from_le_bytes).collect())
    }

    pub fn begin_check(
        &self,
        session: SessionId,
        (step, turn): (StepId, Option<u32>),
        command: &str,
    ) -> Result<CheckId> {
        let insert = "INSERT INTO checks (session, step, turn, command, outcome, started_at) VALUES (?, ?, ?, ?, '', ?)";
        self.insert(insert, params![session, step, turn, command, now()]).map(CheckId)
    }

    pub fn end_check(&self, session: SessionId, id: CheckId, end: &CheckEnd) -> Result<()> {
        let CheckEnd { step, turn, outcome, changed, by_products, ended_at, output } = end;
        let by_products: Vec<_> = by_products.iter().flat_map(|it| it.to_le_bytes()).collect();
        let older = "session = ?1 AND id <= (SELECT id FROM checks WHERE session = ?1 ORDER BY id DESC LIMIT 1 OFFSET ?2)";
        self.write(|db| {
            db.execute(
                "UPDATE checks SET step = ?, turn = ?, outcome = ?, changed = ?, by_products = ?, ended_at = ?, output = ?
                 WHERE id = ?",
                params![step, turn, outcome, changed, by_products, ended_at, output, id],
            )?;
            // Those were stopped, and leave no result.
            db.execute(
                "DELETE FROM checks WHERE session = ? AND id < ? AND ended_at IS NULL",
                (session, id),
            )?;
            db.execute(&format!("DELETE FROM checks WHERE {older}"), params![session, RUNS_KEPT])?;
            db.execute(
                &format!("UPDATE checks SET output = NULL WHERE {older} AND output IS NOT NULL"),
                params![session, OUTPUTS_KEPT],
            )
            .map(drop)
        })
    }
}

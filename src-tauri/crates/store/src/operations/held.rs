//! Reverts that wait for a turn to end.

use belay_ids::{HeldRevertId, SessionId, StepId};
use rusqlite::{Row, params};

use crate::{LATEST_STEP, Result, Store};

pub struct HeldRow {
    pub id: HeldRevertId,
    pub session: SessionId,
    pub turn: u32,
    /// The latest step when it was held.
    pub held_after: StepId,
    pub request: String,
    /// Set once it has been tried, and went wrong.
    pub problem: Option<String>,
}

const SELECT: &str = "SELECT id, session, turn, held_after, request, problem FROM held_reverts";

fn held(row: &Row) -> rusqlite::Result<HeldRow> {
    let (id, session, turn, held_after, request, problem) = row.try_into()?;
    Ok(HeldRow { id, session, turn, held_after, request, problem })
}

impl Store {
    pub fn hold_revert(
        &self,
        session: SessionId,
        turn: u32,
        request: &str,
    ) -> Result<HeldRevertId> {
        let insert = format!(
            "INSERT INTO held_reverts (session, turn, held_after, request) VALUES (?, ?, {LATEST_STEP}, ?)"
        );
        self.insert(&insert, params![session, turn, request]).map(HeldRevertId)
    }

    /// Oldest first.
    pub fn held_reverts(&self, session: SessionId) -> Result<Vec<HeldRow>> {
        let query = format!("{SELECT} WHERE session = ? ORDER BY id");
        self.rows(&query, [session], held)
    }

    /// Those of every session that have not been tried, oldest first.
    pub fn waiting_reverts(&self) -> Result<Vec<HeldRow>> {
        let query = format!("{SELECT} WHERE problem IS NULL ORDER BY id");
        self.rows(&query, [], held)
    }

    pub fn fail_held_revert(&self, id: HeldRevertId, problem: &str) -> Result<()> {
        let update = "UPDATE held_reverts SET problem = ? WHERE id = ?";
        self.execute(update, params![problem, id])
    }

    pub fn forget_held_revert(&self, id: HeldRevertId) -> Result<()> {
        self.execute("DELETE FROM held_reverts WHERE id = ?", [id])
    }
}

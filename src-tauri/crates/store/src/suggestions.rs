//! What agents have suggested for the user's shell.

use belay_ids::{SessionId, SuggestionId};
use rusqlite::{Row, params};

use crate::{Result, Store};

/// How many decided suggestions a session keeps.
const HISTORY: u32 = 200;
const COLUMNS: &str = "id, session, agent, input, explanation, edited, status, risk";

#[derive(Debug, Clone)]
pub struct SuggestionRow {
    pub id: SuggestionId,
    pub session: SessionId,
    pub agent: String,
    pub input: String,
    pub explanation: String,
    pub was_edited: bool,
    /// None while it waits.
    pub decision: Option<Decided>,
}

#[derive(Debug, Clone)]
pub struct Decided {
    pub is_approved: bool,
    /// As it was judged then.
    pub risk: String,
}

impl Store {
    pub fn add_suggestion(
        &self,
        session: SessionId,
        agent: &str,
        input: &str,
        explanation: &str,
    ) -> Result<SuggestionId> {
        self.write(|db| {
            db.execute(
                "DELETE FROM suggestions WHERE id IN (SELECT id FROM suggestions
                 WHERE session = ? AND status != 'pending' ORDER BY id DESC LIMIT -1 OFFSET ?)",
                params![session, HISTORY],
            )?;
            db.execute(
                "INSERT INTO suggestions (session, agent, input, explanation) VALUES (?, ?, ?, ?)",
                params![session, agent, input, explanation],
            )?;
            Ok(SuggestionId(db.last_insert_rowid()))
        })
    }

    pub fn suggestion(&self, id: SuggestionId) -> Result<Option<SuggestionRow>> {
        let query = format!("SELECT {COLUMNS} FROM suggestions WHERE id = ?");
        self.row(&query, [id], suggestion)
    }

    /// Oldest first.
    pub fn suggestions(&self, session: SessionId) -> Result<Vec<SuggestionRow>> {
        let query = format!("SELECT {COLUMNS} FROM suggestions WHERE session = ? ORDER BY id");
        self.rows(&query, [session], suggestion)
    }

    pub fn waiting_suggestions(&self, session: SessionId) -> Result<u32> {
        let query = "SELECT count(*) FROM suggestions WHERE session = ? AND status = 'pending'";
        self.value(query, [session])
    }

    pub fn edit_suggestion(&self, id: SuggestionId, input: &str) -> Result<()> {
        let edit =
            "UPDATE suggestions SET edited = edited OR input != ?1, input = ?1 WHERE id = ?2";
        self.execute(edit, params![input, id])
    }

    pub fn decide_suggestion(
        &self,
        id: SuggestionId,
        Decided { is_approved, risk }: &Decided,
    ) -> Result<()> {
        let status = if *is_approved { "approved" } else { "denied" };
        let decide = "UPDATE suggestions SET status = ?, risk = ? WHERE id = ?";
        self.execute(decide, params![status, risk, id])
    }

    /// Those decided since the last call, oldest first.
    pub fn take_decided_suggestions(&self, session: SessionId) -> Result<Vec<SuggestionRow>> {
        let take = format!(
            "UPDATE suggestions SET told = 1 WHERE session = ? AND status != 'pending' AND NOT told
             RETURNING {COLUMNS}"
        );
        let mut rows: Vec<_> =
            self.write(|db| db.prepare_cached(&take)?.query_map([session], suggestion)?.collect())?;
        rows.sort_by_key(|row| row.id);
        Ok(rows)
    }
}

fn suggestion(row: &Row) -> rusqlite::Result<SuggestionRow> {
    let (id, session, agent, input, explanation, was_edited) = row.try_into()?;
    let is_approved = row.get::<_, String>(6)? == "approved";
    let decision = row.get::<_, Option<_>>(7)?.map(|risk| Decided { is_approved, risk });
    Ok(SuggestionRow { id, session, agent, input, explanation, was_edited, decision })
}

use belay_ids::{MessageId, SessionId, StepId, WorkspaceId};
use belay_review::Origin;
use rusqlite::{Connection, params};

use crate::record::{NewMessage, Role, add_message};
use crate::{LATEST_STEP, Result, Store, now};

#[derive(Debug, Clone)]
pub struct TurnRow {
    pub number: u32,
    pub prompt: Option<String>,
    pub started_at: i64,
    pub ended_at: Option<i64>,
    pub began_after: StepId,
    pub ended_after: Option<StepId>,
}

impl Store {
    /// Oldest first.
    pub fn turns(&self, session: SessionId) -> Result<Vec<TurnRow>> {
        self.turns_from(session, 0)
    }

    /// Those numbered `first` and above, oldest first.
    pub fn turns_from(&self, session: SessionId, first: u32) -> Result<Vec<TurnRow>> {
        let query = "SELECT number, prompt, started_at, ended_at, began_after, ended_after
            FROM turns WHERE session = ? AND number >= ? ORDER BY number";
        self.rows(query, params![session, first], |row| {
            let (number, prompt, started_at, ended_at, began_after, ended_after) =
                row.try_into()?;
            Ok(TurnRow { number, prompt, started_at, ended_at, began_after, ended_after })
        })
    }

    pub fn turn(&self, session: SessionId, number: u32) -> Result<Option<TurnRow>> {
        Ok(self.turns_from(session, number)?.into_iter().find(|row| row.number == number))
    }

    /// Whether the turn has changed the disk or git's refs, as of the latest snapshot.
    pub fn has_turn_edited(
        &self,
        workspace: WorkspaceId,
        session: SessionId,
        turn: &TurnRow,
    ) -> Result<bool> {
        let origin = Origin::Turn { session, number: turn.number };
        Ok(self.steps(workspace, turn.began_after)?.iter().any(|step| step.is_edit_by(origin)))
    }

    /// Returns the turn's number. Its prompt is recorded as the user's message too.
    pub fn begin_turn(&self, session: SessionId, prompt: Option<&str>) -> Result<u32> {
        self.write(|db| {
            let number = db.query_row(
                &format!(
                    "INSERT INTO turns (session, number, prompt, started_at, began_after)
                     SELECT ?1, coalesce(max(number), 0) + 1, ?2, ?3, {LATEST_STEP} FROM turns WHERE session = ?1
                     RETURNING number"
                ),
                params![session, prompt, now()],
                |row| row.get(0),
            )?;
            prompt.map(|prompt| add_prompt(db, session, number, prompt)).transpose()?;
            Ok(number)
        })
    }

    /// Gives a turn another prompt. Its message gets a new id, so that whoever follows the transcript hears of it.
    pub fn reword_turn(&self, session: SessionId, number: u32, prompt: &str) -> Result<()> {
        self.write(|db| {
            let reword = "UPDATE turns SET prompt = ?3 WHERE session = ?1 AND number = ?2 AND prompt IS NOT ?3";
            if db.execute(reword, params![session, number, prompt])? == 0 {
                return Ok(());
            }
            let id = add_prompt(db, session, number, prompt)?;
            db.execute(
                "DELETE FROM messages WHERE session = ? AND turn = ? AND role = 'user' AND id < ?",
                params![session, number, id],
            )
            .map(drop)
        })
    }

    pub fn end_turn(&self, session: SessionId, number: u32) -> Result<()> {
        let end = format!(
            "UPDATE turns SET ended_at = ?, ended_after = {LATEST_STEP} WHERE session = ? AND number = ?"
        );
        self.execute(&end, params![now(), session, number])
    }

    pub fn reopen_turn(&self, session: SessionId, number: u32) -> Result<()> {
        let reopen =
            "UPDATE turns SET ended_at = NULL, ended_after = NULL WHERE session = ? AND number = ?";
        self.execute(reopen, params![session, number])
    }

    /// For a turn that no step names. What was said in it stays, in no turn, since its number will be used again.
    pub fn forget_turn(&self, session: SessionId, number: u32) -> Result<()> {
        self.write(|db| {
            let turn = params![session, number];
            db.execute("UPDATE messages SET turn = NULL WHERE session = ? AND turn = ?", turn)?;
            db.execute("DELETE FROM turns WHERE session = ? AND number = ?", turn).map(drop)
        })
    }
}

fn add_prompt(
    db: &Connection,
    session: SessionId,
    turn: u32,
    text: &str,
) -> rusqlite::Result<MessageId> {
    add_message(db, &NewMessage { session, turn: Some(turn), role: Role::User, tool: None, text })
}

use belay_ids::{SessionId, TerminalId};
use rusqlite::params;

use crate::{Result, Store};

#[derive(Debug, Clone)]
pub struct TerminalRow {
    pub id: TerminalId,
    pub session: SessionId,
    pub recipe: String,
    pub exit: Option<i32>,
}

/// What an exited terminal showed.
#[derive(Debug, Clone)]
pub struct LastScreen {
    pub cols: u16,
    pub rows: u16,
    /// Escape sequences that draw it again.
    pub replay: Vec<u8>,
    pub text: String,
}

impl Store {
    /// Oldest first.
    pub fn terminals(&self) -> Result<Vec<TerminalRow>> {
        let query = "SELECT id, session, recipe, exit FROM terminals ORDER BY id";
        self.rows(query, [], |row| {
            Ok(TerminalRow {
                id: row.get(0)?,
                session: row.get(1)?,
                recipe: row.get(2)?,
                exit: row.get(3)?,
            })
        })
    }

    pub fn add_terminal(&self, session: SessionId, recipe: &str) -> Result<TerminalId> {
        self.write(|db| {
            db.execute(
                "INSERT INTO terminals (session, recipe) VALUES (?, ?)",
                params![session, recipe],
            )?;
            Ok(TerminalId(db.last_insert_rowid()))
        })
    }

    pub fn set_recipe(&self, id: TerminalId, recipe: &str) -> Result<()> {
        self.execute("UPDATE terminals SET recipe = ? WHERE id = ?", params![recipe, id])
    }

    /// Marks it as running again.
    pub fn revive_terminal(&self, id: TerminalId, recipe: &str) -> Result<()> {
        let revive = "UPDATE terminals SET recipe = ?, exit = NULL WHERE id = ?";
        self.execute(revive, params![recipe, id])
    }

    /// With no `exit` the terminal is still running, and the screen is kept in case the engine dies.
    pub fn keep_screen(
        &self,
        id: TerminalId,
        exit: Option<i32>,
        screen: &LastScreen,
    ) -> Result<()> {
        let statement =
            "UPDATE terminals SET exit = ?, cols = ?, rows = ?, replay = ?, text = ? WHERE id = ?";
        self.execute(
            statement,
            params![exit, screen.cols, screen.rows, screen.replay, screen.text, id],
        )
    }

    /// Nothing, if the engine died before the terminal's first turn had ended.
    pub fn last_screen(&self, id: TerminalId) -> Result<Option<LastScreen>> {
        let query =
            "SELECT cols, rows, replay, text FROM terminals WHERE id = ? AND replay IS NOT NULL";
        self.row(query, [id], |row| {
            Ok(LastScreen {
                cols: row.get(0)?,
                rows: row.get(1)?,
                replay: row.get(2)?,
                text: row.get(3)?,
            })
        })
    }

    pub fn delete_terminal(&self, id: TerminalId) -> Result<()> {
        self.execute("DELETE FROM terminals WHERE id = ?", [id])
    }
}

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
            let (id, session, recipe, exit) = row.try_into()?;
            Ok(TerminalRow { id, session, recipe, exit })
        })
    }

    pub fn add_terminal(&self, session: SessionId, recipe: &str) -> Result<TerminalId> {
        let insert = "INSERT INTO terminals (session, recipe) VALUES (?, ?)";
        self.insert(insert, params![session, recipe]).map(TerminalId)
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
        let LastScreen { cols, rows, replay, text } = screen;
        self.execute(statement, params![exit, cols, rows, replay, text, id])
    }

    /// Nothing, if the engine died before the terminal's first turn had ended.
    pub fn last_screen(&self, id: TerminalId) -> Result<Option<LastScreen>> {
        let query =
            "SELECT cols, rows, replay, text FROM terminals WHERE id = ? AND replay IS NOT NULL";
        self.row(query, [id], |row| {
            let (cols, rows, replay, text) = row.try_into()?;
            Ok(LastScreen { cols, rows, replay, text })
        })
    }

    pub fn delete_terminal(&self, id: TerminalId) -> Result<()> {
        self.execute("DELETE FROM terminals WHERE id = ?", [id])
    }
}

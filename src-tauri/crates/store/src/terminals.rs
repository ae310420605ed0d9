use belay_ids::{SessionId, TerminalId};
use rusqlite::{OptionalExtension, params};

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
        self.read(|db| {
            db.prepare_cached("SELECT id, session, recipe, exit FROM terminals ORDER BY id")?
                .query_map([], |row| {
                    Ok(TerminalRow {
                        id: row.get(0)?,
                        session: row.get(1)?,
                        recipe: row.get(2)?,
                        exit: row.get(3)?,
                    })
                })?
                .collect()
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
        self.write(|db| {
            db.execute("UPDATE terminals SET recipe = ? WHERE id = ?", params![recipe, id])
                .map(drop)
        })
    }

    /// Marks it as running again.
    pub fn revive_terminal(&self, id: TerminalId, recipe: &str) -> Result<()> {
        let revive = "UPDATE terminals SET recipe = ?, exit = NULL WHERE id = ?";
        self.write(|db| db.execute(revive, params![recipe, id]).map(drop))
    }

    /// With no `exit` the terminal is still running, and the screen is kept in case the engine dies.
    pub fn keep_screen(
        &self,
        id: TerminalId,
        exit: Option<i32>,
        screen: &LastScreen,
    ) -> Result<()> {
        self.write(|db| {
            db.execute(
                "UPDATE terminals SET exit = ?, cols = ?, rows = ?, replay = ?, text = ? WHERE id = ?",
                params![exit, screen.cols, screen.rows, screen.replay, screen.text, id],
            )
            .map(drop)
        })
    }

    /// Nothing, if the engine died before the terminal's first turn had ended.
    pub fn last_screen(&self, id: TerminalId) -> Result<Option<LastScreen>> {
        self.read(|db| {
            db.query_row(
                "SELECT cols, rows, replay, text FROM terminals WHERE id = ? AND replay IS NOT NULL",
                [id],
                |row| {
                    Ok(LastScreen {
                        cols: row.get(0)?,
                        rows: row.get(1)?,
                        replay: row.get(2)?,
                        text: row.get(3)?,
                    })
                },
            )
            .optional()
        })
    }

    pub fn delete_terminal(&self, id: TerminalId) -> Result<()> {
        self.write(|db| db.execute("DELETE FROM terminals WHERE id = ?", [id]).map(drop))
    }
}

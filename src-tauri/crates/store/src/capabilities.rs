//! The trace of loads and unloads, and the programs that the user has had probed.

use std::os::unix::ffi::OsStrExt;
use std::path::{Path, PathBuf};

use belay_ids::{LoadId, SessionId, TerminalId};
use rusqlite::{Row, params};

use crate::{Result, Store, now};

/// How many past loads a list gives.
const LISTED: u32 = 500;
const COLUMNS: &str = "id, terminal, loaded_at, unloaded_at, unload_reason, capability, name, text, tokens, load_reason";

#[derive(Debug, Clone)]
pub struct NewLoad {
    pub capability: String,
    pub name: String,
    /// Empty once it is unloaded.
    pub text: String,
    pub tokens: u32,
    pub reason: String,
}

#[derive(Debug, Clone)]
pub struct LoadRow {
    pub id: LoadId,
    pub terminal: Option<TerminalId>,
    pub at: i64,
    /// When, and why.
    pub unloaded: Option<(i64, String)>,
    pub load: NewLoad,
}

impl Store {
    /// What one agent has loaded now, oldest first.
    pub fn current_loads(
        &self,
        session: SessionId,
        terminal: Option<TerminalId>,
    ) -> Result<Vec<LoadRow>> {
        let query = format!(
            "SELECT {COLUMNS} FROM capability_loads
             WHERE session = ? AND terminal IS ? AND unloaded_at IS NULL ORDER BY id"
        );
        self.rows(&query, params![session, terminal], load)
    }

    /// What is held, then the latest of what was, each newest first.
    pub fn capability_trace(&self, session: SessionId) -> Result<Vec<LoadRow>> {
        let query = format!(
            "SELECT {COLUMNS} FROM capability_loads WHERE session = ?
             ORDER BY unloaded_at IS NOT NULL, id DESC LIMIT {LISTED}"
        );
        self.rows(&query, [session], load)
    }

    /// `unloads` are ids of earlier loads, with reasons.
    pub fn record_loads(
        &self,
        session: SessionId,
        terminal: Option<TerminalId>,
        loads: &[NewLoad],
        unloads: &[(LoadId, String)],
    ) -> Result<()> {
        self.write(|db| {
            for (id, reason) in unloads {
                db.execute(
                    "UPDATE capability_loads SET unloaded_at = ?, unload_reason = ?, text = ''
                     WHERE session = ? AND id = ? AND unloaded_at IS NULL",
                    params![now(), reason, session, id],
                )?;
            }
            for NewLoad { capability, name, text, tokens, reason } in loads {
                db.execute(
                    "INSERT INTO capability_loads (session, terminal, capability, name, text, tokens, loaded_at, load_reason)
                     VALUES (?, ?, ?, ?, ?, ?, ?, ?)",
                    params![session, terminal, capability, name, text, tokens, now(), reason],
                )?;
            }
            Ok(())
        })
    }

    pub fn unload_everywhere(&self, reason: &str) -> Result<()> {
        let statement = "UPDATE capability_loads SET unloaded_at = ?, unload_reason = ?, text = ''
                         WHERE unloaded_at IS NULL";
        self.execute(statement, params![now(), reason])
    }

    /// By name. One that the user has dismissed has no findings.
    pub fn probed_programs(&self) -> Result<Vec<(String, Option<String>)>> {
        let query = "SELECT name, findings FROM probed_programs ORDER BY name";
        self.rows(query, [], |row| row.try_into())
    }

    /// The hashes of their files.
    pub fn approved_skills(&self, project: &Path) -> Result<Vec<String>> {
        let query = "SELECT digest FROM approved_skills WHERE project = ?";
        self.rows(query, [project.as_os_str().as_bytes()], |row| row.get(0))
    }

    /// Each is a project, and the hash of a skill's file.
    pub fn approve_skills(&self, skills: &[(PathBuf, &str)]) -> Result<()> {
        self.write(|db| {
            let mut insert = db.prepare("INSERT OR IGNORE INTO approved_skills VALUES (?, ?)")?;
            skills.iter().try_for_each(|(project, digest)| {
                insert.execute(params![project.as_os_str().as_bytes(), digest]).map(drop)
            })
        })
    }

    pub fn keep_probe(&self, name: &str, findings: Option<&str>) -> Result<()> {
        let statement = "REPLACE INTO probed_programs VALUES (?, ?)";
        self.execute(statement, params![name, findings])
    }
}

fn load(row: &Row) -> rusqlite::Result<LoadRow> {
    let (id, terminal, at, unloaded_at, unload_reason, capability, name, text, tokens, reason) =
        row.try_into()?;
    let unloaded = Option::zip(unloaded_at, unload_reason);
    let load = NewLoad { capability, name, text, tokens, reason };
    Ok(LoadRow { id, terminal, at, unloaded, load })
}

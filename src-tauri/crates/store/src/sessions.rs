use std::ffi::OsString;
use std::os::unix::ffi::OsStringExt;
use std::path::PathBuf;

use belay_ids::{SessionId, StepId, WorkspaceId};
use rusqlite::{Row, params};

use crate::files::IS_DRAFT;
use crate::{LATEST_STEP, Result, Store, now};

#[derive(Debug, Clone)]
pub struct WorkspaceRow {
    pub id: WorkspaceId,
    pub path: PathBuf,
}

#[derive(Debug, Clone)]
pub struct SessionRow {
    pub id: SessionId,
    pub workspace: WorkspaceId,
    pub folder: PathBuf,
    pub title: String,
    pub description: String,
    pub status: Status,
    pub created_at: i64,
    pub active_at: i64,
    pub finished_at: Option<i64>,
    pub created_after: StepId,
    pub sandbox: bool,
    /// A check of its own, in place of its project's.
    pub check_command: Option<String>,
    /// The engine's JSON for the task that waits for a set-up.
    pub held_task: Option<String>,
    /// The engine's JSON for how a finish is going, or went.
    pub finish: Option<String>,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, strum::IntoStaticStr, strum::EnumString)]
#[strum(serialize_all = "kebab-case")]
pub enum Status {
    Active,
    Paused,
    Failed,
    Completed,
}

impl SessionRow {
    pub fn is_open(&self) -> bool {
        self.status != Status::Completed
    }
}

const SESSIONS: &str = "SELECT s.id, workspace, path, title, description, status, created_at,
        (SELECT coalesce(ended_at, started_at) FROM turns WHERE session = s.id ORDER BY number DESC),
        created_after, sandbox,
        (SELECT ended_at FROM turns WHERE session = s.id ORDER BY number DESC),
        check_command, held_task, finish
    FROM sessions s JOIN workspaces w ON w.id = workspace";

impl Store {
    /// Most recently opened first.
    pub fn workspaces(&self) -> Result<Vec<WorkspaceRow>> {
        let query = format!(
            "SELECT id, path FROM workspaces WHERE NOT {IS_DRAFT} ORDER BY opened_at DESC, id DESC"
        );
        self.rows(&query, [], |row| Ok(WorkspaceRow { id: row.get(0)?, path: path(row.get(1)?) }))
    }

    /// Oldest first.
    pub fn sessions(&self) -> Result<Vec<SessionRow>> {
        let query = format!("{SESSIONS} ORDER BY s.id");
        self.rows(&query, [], session)
    }

    pub fn session(&self, id: SessionId) -> Result<Option<SessionRow>> {
        let query = format!("{SESSIONS} WHERE s.id = ?");
        self.row(&query, [id], session)
    }

    pub fn create_session(&self, workspace: WorkspaceId, title: &str) -> Result<SessionId> {
        self.write(|db| {
            db.execute("UPDATE workspaces SET opened_at = ? WHERE id = ?", (now(), workspace))?;
            db.execute(
                &format!("INSERT INTO sessions (workspace, title, created_at, created_after) VALUES (?, ?, ?, {LATEST_STEP})"),
                params![workspace, title, now()],
            )?;
            Ok(SessionId(db.last_insert_rowid()))
        })
    }

    /// Leaves alone what is not given.
    pub fn update_session(
        &self,
        id: SessionId,
        title: Option<&str>,
        description: Option<&str>,
        status: Option<Status>,
    ) -> Result<()> {
        let statement = "UPDATE sessions
            SET title = coalesce(?, title), description = coalesce(?, description), status = coalesce(?, status)
            WHERE id = ?";
        self.execute(statement, params![title, description, status.map(<&str>::from), id])
    }

    pub fn set_sandbox(&self, id: SessionId, is_on: bool) -> Result<()> {
        let update = "UPDATE sessions SET sandbox = ? WHERE id = ?";
        self.execute(update, params![is_on, id])
    }

    pub fn set_check_command(&self, id: SessionId, command: Option<&str>) -> Result<()> {
        self.set_session_text(id, "check_command", command)
    }

    pub fn set_held_task(&self, id: SessionId, json: Option<&str>) -> Result<()> {
        self.set_session_text(id, "held_task", json)
    }

    pub fn set_finish(&self, id: SessionId, json: Option<&str>) -> Result<()> {
        self.set_session_text(id, "finish", json)
    }

    fn set_session_text(&self, id: SessionId, column: &str, text: Option<&str>) -> Result<()> {
        let update = format!("UPDATE sessions SET {column} = ? WHERE id = ?");
        self.execute(&update, params![text, id])
    }

    /// Its turns, messages and terminals go with it. The workspace's timeline and pending changes stay.
    pub fn delete_session(&self, id: SessionId) -> Result<()> {
        self.execute("DELETE FROM sessions WHERE id = ?", [id])
    }
}

fn session(row: &Row) -> rusqlite::Result<SessionRow> {
    let status = row.get_ref(5)?.as_str()?;
    Ok(SessionRow {
        id: row.get(0)?,
        workspace: row.get(1)?,
        folder: path(row.get(2)?),
        title: row.get(3)?,
        description: row.get(4)?,
        status: status.parse().unwrap_or(Status::Active),
        created_at: row.get(6)?,
        active_at: row.get::<_, Option<i64>>(7)?.unwrap_or(row.get(6)?),
        created_after: row.get(8)?,
        sandbox: row.get(9)?,
        finished_at: row.get(10)?,
        check_command: row.get(11)?,
        held_task: row.get(12)?,
        finish: row.get(13)?,
    })
}

fn path(bytes: Vec<u8>) -> PathBuf {
    OsString::from_vec(bytes).into()
}

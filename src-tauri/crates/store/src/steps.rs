//! A workspace's current files and its timeline of steps and operations.

use std::os::unix::ffi::OsStrExt;
use std::path::Path;
use std::sync::Arc;

use belay_review::{
    ContentId, Entry, FileState, Origin, Origins, RelPath, SessionId, Side, Transition,
};
use rusqlite::types::Type;
use rusqlite::{Connection, OptionalExtension, Row, params};
use serde::Serialize;
use serde::de::DeserializeOwned;

use crate::{Result, Store, WorkspaceId, now};

pub type StepId = i64;
/// A digest of a file's stat data.
pub type Stamp = i64;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum OperationKind {
    Accept,
    Revert,
    Undo,
    /// Outside changes that Belay accepted by itself. Undo passes over these.
    AutoAccept,
    /// Finished sessions' pending changes going to a new one.
    Handover,
}

impl OperationKind {
    fn name(self) -> &'static str {
        match self {
            Self::Accept => "accept",
            Self::Revert => "revert",
            Self::Undo => "undo",
            Self::AutoAccept => "auto-accept",
            Self::Handover => "handover",
        }
    }
}

#[derive(Debug, Clone)]
pub struct OperationRow {
    pub step: StepId,
    pub summary: String,
    /// The step that most recently did or undid it.
    pub last_step: StepId,
}

impl Store {
    /// Records a workspace together with its first snapshot, so that there is never one without the other.
    pub fn create_workspace<'a>(
        &self,
        path: &Path,
        files: impl Iterator<Item = (&'a RelPath, &'a Entry, Option<Stamp>)>,
    ) -> Result<WorkspaceId> {
        self.write(|db| {
            db.execute(
                "INSERT INTO workspaces (path, opened_at) VALUES (?, ?)",
                params![path.as_os_str().as_bytes(), now()],
            )?;
            let workspace = db.last_insert_rowid();
            for (path, entry, stamp) in files {
                set_file(db, workspace, path, &FileState::clean(entry.clone()), stamp)?;
            }
            Ok(workspace)
        })
    }

    pub fn each_file(
        &self,
        workspace: WorkspaceId,
        mut take: impl FnMut(RelPath, FileState, Option<Stamp>),
    ) -> Result<()> {
        self.read(|db| {
            let mut query =
                db.prepare_cached("SELECT path, state, stamp FROM files WHERE workspace = ?")?;
            let mut rows = query.query([workspace])?;
            while let Some(row) = rows.next()? {
                take(path(row, 0)?, decode(row, 1)?, row.get(2)?);
            }
            Ok(())
        })
    }

    /// Stores a snapshot whose content is already in: what was accepted ahead of it, its step, and new stamps.
    pub fn add_snapshot<'a>(
        &self,
        workspace: WorkspaceId,
        accepted: &[Transition],
        origins: &Origins,
        transitions: &[Transition],
        stamps: impl Iterator<Item = (&'a RelPath, Option<Stamp>)>,
    ) -> Result<()> {
        self.write(|db| {
            if !accepted.is_empty() {
                let summary = "Accepted outside changes that a turn built on";
                let step = add_operation(
                    db,
                    workspace,
                    None,
                    OperationKind::AutoAccept,
                    summary,
                    accepted,
                )?;
                finish_operation(db, workspace, step, accepted)?;
            }
            if !transitions.is_empty() {
                add_step(db, workspace, origins, transitions)?;
                set_files(db, workspace, transitions)?;
            }
            let mut restamp =
                db.prepare_cached("UPDATE files SET stamp = ? WHERE workspace = ? AND path = ?")?;
            stamps.into_iter().try_for_each(|(path, stamp)| {
                restamp.execute(params![stamp, workspace, path.as_bytes()]).map(drop)
            })
        })
    }

    /// Journals an operation. It counts only once it is finished.
    pub fn begin_operation(
        &self,
        workspace: WorkspaceId,
        session: Option<SessionId>,
        kind: OperationKind,
        summary: &str,
        transitions: &[Transition],
    ) -> Result<StepId> {
        self.write(|db| add_operation(db, workspace, session, kind, summary, transitions))
    }

    /// `flips` is the operation that this one undoes.
    pub fn finish_operation(
        &self,
        workspace: WorkspaceId,
        step: StepId,
        transitions: &[Transition],
        flips: Option<StepId>,
    ) -> Result<()> {
        self.write(|db| {
            db.execute(
                "UPDATE operations SET undone = NOT undone, last_step = ? WHERE step = ?",
                params![step, flips],
            )?;
            finish_operation(db, workspace, step, transitions)
        })
    }

    /// Drops the journal of an operation that has been rolled back.
    pub fn abandon_operation(&self, step: StepId) -> Result<()> {
        self.write(|db| db.execute("DELETE FROM steps WHERE id = ?", [step]).map(drop))
    }

    /// Operations that were begun and neither finished nor abandoned, newest first.
    pub fn interrupted_operations(&self, workspace: WorkspaceId) -> Result<Vec<StepId>> {
        self.read(|db| {
            db.prepare_cached("SELECT step FROM operations CROSS JOIN steps ON id = step WHERE writing AND workspace = ? ORDER BY step DESC")?
                .query_map([workspace], |row| row.get(0))?
                .collect()
        })
    }

    /// The session's newest operation that is not yet undone.
    pub fn next_to_undo(&self, session: SessionId) -> Result<Option<OperationRow>> {
        self.read(|db| {
            db.prepare_cached(
                "SELECT step, summary, last_step FROM operations
                 WHERE session = ? AND kind != 'undo' AND NOT undone AND NOT writing ORDER BY step DESC",
            )?
            .query_row([session], |row| Ok(OperationRow { step: row.get(0)?, summary: row.get(1)?, last_step: row.get(2)? }))
            .optional()
        })
    }

    /// Sorted by path.
    pub fn transitions(&self, step: StepId) -> Result<Vec<Transition>> {
        self.read(|db| {
            db.prepare_cached(
                "SELECT path, before, after FROM step_files WHERE step = ? ORDER BY path",
            )?
            .query_map([step], |row| {
                Ok(Transition {
                    path: path(row, 0)?,
                    before: Arc::new(decode(row, 1)?),
                    after: Arc::new(decode(row, 2)?),
                })
            })?
            .collect()
        })
    }

    /// The workspace's steps after `after`, oldest first, with their origins.
    pub fn steps(&self, workspace: WorkspaceId, after: StepId) -> Result<Vec<(StepId, Origins)>> {
        self.read(|db| {
            db.prepare_cached(
                "SELECT id, origins FROM steps WHERE workspace = ? AND id > ? ORDER BY id",
            )?
            .query_map([workspace, after], |row| Ok((row.get(0)?, decode(row, 1)?)))?
            .collect()
        })
    }

    /// See [`belay_review::History::departure`].
    pub fn departure(
        &self,
        workspace: WorkspaceId,
        id: ContentId,
        near: &RelPath,
    ) -> Result<Option<(RelPath, FileState)>> {
        self.read(|db| {
            db.prepare_cached(
                "SELECT path, before FROM step_files CROSS JOIN steps ON id = step
                 WHERE departed = ? AND workspace = ? ORDER BY path = ? DESC, step DESC LIMIT 1",
            )?
            .query_row(params![id.0, workspace, near.as_bytes()], |row| {
                Ok((path(row, 0)?, decode(row, 1)?))
            })
            .optional()
        })
    }

    /// See [`belay_review::History::versions`].
    pub fn versions(
        &self,
        workspace: WorkspaceId,
        path: &RelPath,
        side: Side,
        after: StepId,
    ) -> Result<Vec<Entry>> {
        self.read(|db| {
            db.prepare_cached(
                "SELECT after FROM step_files CROSS JOIN steps ON id = step
                 WHERE path = ? AND step > ? AND workspace = ? ORDER BY step",
            )?
            .query_map(params![path.as_bytes(), after, workspace], |row| {
                Ok(decode::<FileState>(row, 0)?.side(side).clone())
            })?
            .collect()
        })
    }
}

fn add_step(
    db: &Connection,
    workspace: WorkspaceId,
    origins: &Origins,
    transitions: &[Transition],
) -> rusqlite::Result<StepId> {
    db.execute(
        "INSERT INTO steps (workspace, origins, created_at) VALUES (?, ?, ?)",
        params![workspace, encode(origins)?, now()],
    )?;
    let step = db.last_insert_rowid();
    let mut insert = db.prepare_cached(
        "INSERT INTO step_files (step, path, before, after, departed) VALUES (?, ?, ?, ?, ?)",
    )?;
    for transition in transitions {
        let (before, after) = (encode(&transition.before)?, encode(&transition.after)?);
        insert.execute(params![
            step,
            transition.path.as_bytes(),
            before,
            after,
            transition.departure().map(|id| id.0)
        ])?;
    }
    Ok(step)
}

fn add_operation(
    db: &Connection,
    workspace: WorkspaceId,
    session: Option<SessionId>,
    kind: OperationKind,
    summary: &str,
    transitions: &[Transition],
) -> rusqlite::Result<StepId> {
    let step = add_step(
        db,
        workspace,
        &session.map(Origin::Operation).into_iter().collect(),
        transitions,
    )?;
    db.execute(
        "INSERT INTO operations (step, session, kind, summary, writing, last_step) VALUES (?1, ?2, ?3, ?4, 1, ?1)",
        params![step, session, kind.name(), summary],
    )?;
    Ok(step)
}

fn finish_operation(
    db: &Connection,
    workspace: WorkspaceId,
    step: StepId,
    transitions: &[Transition],
) -> rusqlite::Result<()> {
    db.execute("UPDATE operations SET writing = 0 WHERE step = ?", [step])?;
    set_files(db, workspace, transitions)
}

fn set_files(
    db: &Connection,
    workspace: WorkspaceId,
    transitions: &[Transition],
) -> rusqlite::Result<()> {
    transitions.iter().try_for_each(|transition| {
        set_file(db, workspace, &transition.path, &transition.after, None)
    })
}

fn set_file(
    db: &Connection,
    workspace: WorkspaceId,
    path: &RelPath,
    state: &FileState,
    stamp: Option<Stamp>,
) -> rusqlite::Result<()> {
    if *state == FileState::default() {
        db.prepare_cached("DELETE FROM files WHERE workspace = ? AND path = ?")?
            .execute(params![workspace, path.as_bytes()])?;
    } else {
        db.prepare_cached(
            "INSERT OR REPLACE INTO files (workspace, path, state, stamp) VALUES (?, ?, ?, ?)",
        )?
        .execute(params![workspace, path.as_bytes(), encode(state)?, stamp])?;
    }
    Ok(())
}

fn encode(value: &impl Serialize) -> rusqlite::Result<Vec<u8>> {
    postcard::to_stdvec(value)
        .map_err(|cause| rusqlite::Error::ToSqlConversionFailure(cause.into()))
}

fn decode<T: DeserializeOwned>(row: &Row, column: usize) -> rusqlite::Result<T> {
    postcard::from_bytes(row.get_ref(column)?.as_blob()?).map_err(|cause| {
        rusqlite::Error::FromSqlConversionFailure(column, Type::Blob, cause.into())
    })
}

fn path(row: &Row, column: usize) -> rusqlite::Result<RelPath> {
    RelPath::new(row.get_ref(column)?.as_blob()?).ok_or_else(|| {
        rusqlite::Error::FromSqlConversionFailure(
            column,
            Type::Blob,
            "not a path inside a workspace".into(),
        )
    })
}

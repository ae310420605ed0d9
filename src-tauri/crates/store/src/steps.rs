//! A workspace's timeline.

use std::sync::Arc;

use belay_ids::{StepId, WorkspaceId};
use belay_review::{ContentId, FileState, Origin, Origins, RelPath, Transition};
use rusqlite::{Connection, OptionalExtension, Row, params};

use crate::codec::{decode, encode, path};
use crate::deltas::shrink_step;
use crate::files::{columns, set_files};
use crate::operations::{self, COLUMNS};
use crate::record::add_turn_files;
use crate::repositories::{add_changes, set_states};
use crate::states::{StoredState, decode_state, encode_state};
use crate::{
    Operation, OperationKind, OperationRow, RepositoryUpdate, Result, Stamp, Store, clock, now,
};

/// How much of a step is left.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Expiry {
    Kept = 0,
    /// It still says which files changed, but no longer keeps their content.
    Released = 1,
    Forgotten = 2,
}

#[derive(Debug, Clone)]
pub struct StepRow {
    pub id: StepId,
    pub origins: Origins,
    pub created_at: i64,
    pub expiry: Expiry,
    /// Whether anyone changed the disk or git's refs in it. Paths that went straight into the baseline do not count.
    pub has_edits: bool,
    pub operation: Option<OperationRow>,
}

impl StepRow {
    /// Whether `turn` had a part in changing the disk or git's refs here.
    pub fn is_edit_by(&self, turn: Origin) -> bool {
        self.has_edits && self.origins.contains(&turn)
    }

    /// Whether bytes on the disk may have been replaced in it, by an edit or by an operation.
    pub fn may_have_written(&self) -> bool {
        self.operation.as_ref().map_or(self.has_edits, |operation| operation.kind.writes())
    }
}

/// Whose work a snapshot's step is.
#[derive(Clone, Copy)]
pub struct Authors<'a> {
    pub origins: &'a Origins,
    /// Whether an agent's edit tool wrote all of it. Otherwise it is only known to have happened during its turns.
    pub by_tool: bool,
}

const STEP_COLUMNS: &str = "id, origins, created_at, expired, has_edits";

impl Store {
    /// Stores a snapshot whose content is already in: what was accepted ahead of it, its step, and new stamps.
    pub fn add_snapshot<'a>(
        &self,
        workspace: WorkspaceId,
        accepted: &[Transition],
        Authors { origins, by_tool }: Authors,
        transitions: &[Transition],
        repositories: &[RepositoryUpdate],
        stamps: impl Iterator<Item = (&'a RelPath, Option<Stamp>)>,
    ) -> Result<()> {
        self.write(|db| {
            if !accepted.is_empty() {
                let summary = "Accepted outside changes that a turn built on".into();
                let operation = Operation::new(None, OperationKind::AutoAccept, summary);
                let step = operations::begin(db, workspace, &operation, accepted)?;
                operations::finish(db, workspace, step, accepted)?;
            }
            let moves_git = repositories.iter().any(|update| update.change.is_some());
            if !transitions.is_empty() || moves_git {
                let step = add_step(db, workspace, origins, transitions)?;
                if moves_git {
                    db.execute("UPDATE steps SET has_edits = 1 WHERE id = ?", [step])?;
                    add_changes(db, step, repositories)?;
                }
                if by_tool {
                    db.execute("UPDATE steps SET by_tool = 1 WHERE id = ?", [step])?;
                }
                add_turn_files(db, origins, transitions)?;
                set_files(db, workspace, transitions)?;
                shrink_step(db, step, self.quick_work_limit(transitions.len()))?;
            }
            set_states(db, workspace, repositories)?;
            let mut restamp = db.prepare_cached(
                "UPDATE files SET stamp = ?, inode = ? WHERE workspace = ? AND path = ?",
            )?;
            stamps.into_iter().try_for_each(|(path, stamp)| {
                let (digest, inode) = columns(stamp);
                restamp.execute(params![digest, inode, workspace, path.as_bytes()]).map(drop)
            })
        })
    }

    /// The workspace's steps after `after`, oldest first, without an operation that is still being written.
    pub fn steps(&self, workspace: WorkspaceId, after: StepId) -> Result<Vec<StepRow>> {
        let query = format!(
            "SELECT {COLUMNS}, {STEP_COLUMNS} FROM steps LEFT JOIN operations ON step = id
             WHERE workspace = ? AND id > ? AND writing IS NOT 1 ORDER BY id"
        );
        self.rows(&query, (workspace, after), step)
    }

    pub fn step(&self, id: StepId) -> Result<Option<StepRow>> {
        let query = format!(
            "SELECT {COLUMNS}, {STEP_COLUMNS} FROM steps LEFT JOIN operations ON step = id WHERE id = ?"
        );
        self.row(&query, [id], step)
    }

    /// Sorted by path.
    pub fn transitions(&self, step: StepId) -> Result<Vec<Transition>> {
        self.step_files(step, decode_state)
    }

    /// Like [`Self::transitions`], with no hunks and no `renamed`.
    pub fn entry_changes(&self, step: StepId) -> Result<Vec<Transition>> {
        self.step_files(step, entries_alone)
    }

    /// What a step did to one path, in full.
    pub fn transition(&self, step: StepId, path: &RelPath) -> Result<Option<Transition>> {
        self.read(|db| {
            db.prepare_cached(
                "SELECT path, before, after FROM step_files WHERE step = ? AND path = ?",
            )?
            .query_row(params![step, path.as_bytes()], |row| transition(db, row, 0, decode_state))
            .optional()
        })
    }

    /// The steps after `after` that changed `path`, oldest first, with what each did to it, but no hunks and no `renamed`.
    pub fn path_entries(
        &self,
        workspace: WorkspaceId,
        path: &RelPath,
        after: StepId,
    ) -> Result<Vec<(StepRow, Transition)>> {
        let query = format!(
            "SELECT operations.{COLUMNS}, {STEP_COLUMNS}, path, before, after
             FROM step_files CROSS JOIN steps ON id = step_files.step LEFT JOIN operations ON operations.step = id
             WHERE path = ? AND step_files.step > ? AND workspace = ? AND writing IS NOT 1 ORDER BY step_files.step"
        );
        self.read(|db| {
            let both = |row: &Row| Ok((step(row)?, transition(db, row, 13, entries_alone)?));
            db.prepare_cached(&query)?
                .query_map(params![path.as_bytes(), after, workspace], both)?
                .collect()
        })
    }

    fn step_files(&self, step: StepId, state: ReadState) -> Result<Vec<Transition>> {
        self.read(|db| {
            db.prepare_cached(
                "SELECT path, before, after FROM step_files WHERE step = ? ORDER BY path",
            )?
            .query_map([step], |row| transition(db, row, 0, state))?
            .collect()
        })
    }

    /// For each path that an edit tool has written, every step that changed it: its origins, and whether a tool made it.
    pub fn tool_edited(&self, workspace: WorkspaceId) -> Result<Vec<(RelPath, Origins, bool)>> {
        let query = "SELECT DISTINCT path, origins, by_tool FROM step_files CROSS JOIN steps ON id = step
            WHERE workspace = ?1 AND path IN (
            SELECT path FROM steps CROSS JOIN step_files ON step = id WHERE workspace = ?1 AND by_tool)";
        self.rows(query, [workspace], |row| Ok((path(row, 0)?, decode(row, 1)?, row.get(2)?)))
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
                Ok((path(row, 0)?, decode_state(db, row, 1)?))
            })
            .optional()
        })
    }
}

fn step(row: &Row) -> rusqlite::Result<StepRow> {
    let operation = row.get::<_, Option<StepId>>(0)?.map(|_| operations::operation(row));
    Ok(StepRow {
        operation: operation.transpose()?,
        id: row.get(8)?,
        origins: decode(row, 9)?,
        created_at: row.get(10)?,
        expiry: [Expiry::Kept, Expiry::Released, Expiry::Forgotten]
            [usize::from(row.get::<_, u8>(11)?.min(2))],
        has_edits: row.get(12)?,
    })
}

type ReadState = fn(&Connection, &Row, usize) -> rusqlite::Result<FileState>;

fn entries_alone(_: &Connection, row: &Row, column: usize) -> rusqlite::Result<FileState> {
    decode(row, column).map(StoredState::entries_alone)
}

fn transition(
    db: &Connection,
    row: &Row,
    column: usize,
    state: ReadState,
) -> rusqlite::Result<Transition> {
    Ok(Transition {
        path: path(row, column)?,
        before: Arc::new(state(db, row, column + 1)?),
        after: Arc::new(state(db, row, column + 2)?),
    })
}

pub(crate) fn add_step(
    db: &Connection,
    workspace: WorkspaceId,
    origins: &Origins,
    transitions: &[Transition],
) -> rusqlite::Result<StepId> {
    let has_edits = transitions.iter().any(Transition::is_edit);
    let now = now();
    let values = params![workspace, encode(origins)?, now, clock::elapsed(db, now)?, has_edits];
    db.execute(
        "INSERT INTO steps (workspace, origins, created_at, elapsed, has_edits) VALUES (?, ?, ?, ?, ?)",
        values,
    )?;
    let step = StepId(db.last_insert_rowid());
    let mut insert = db.prepare_cached(
        "INSERT INTO step_files (step, path, before, after, departed) VALUES (?, ?, ?, ?, ?)",
    )?;
    for transition in transitions {
        let before = encode_state(db, &transition.before)?;
        let after = encode_state(db, &transition.after)?;
        let departed = transition.departure().map(|id| id.0);
        insert.execute(params![step, transition.path.as_bytes(), before, after, departed])?;
    }
    Ok(step)
}

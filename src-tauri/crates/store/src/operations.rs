//! The steps that Belay makes itself, and their journal.

mod held;

use belay_ids::{SessionId, StepId, WorkspaceId};
use belay_review::{Origin, Transition};
use rusqlite::{Connection, Row, params};

use crate::deltas::shrink_step;
use crate::files::set_files;
use crate::repositories::add_changes;
use crate::steps::add_step;
use crate::{RepositoryUpdate, Result, Store};

#[derive(Debug, Clone, Copy, PartialEq, Eq, strum::AsRefStr, strum::EnumString)]
#[strum(serialize_all = "kebab-case")]
pub enum OperationKind {
    Accept,
    Revert,
    Repair,
    Restore,
    /// Pending changes that the user declared their own.
    Mine,
    /// The user's own edit of a file.
    Edit,
    Undo,
    Redo,
    /// Outside changes that Belay accepted by itself. Undo passes over these.
    AutoAccept,
    /// Finished sessions' pending changes going to a new one.
    Handover,
}

impl OperationKind {
    /// Whether it can displace bytes on the disk.
    pub fn writes(self) -> bool {
        matches!(
            self,
            Self::Revert | Self::Repair | Self::Restore | Self::Edit | Self::Undo | Self::Redo
        )
    }
}

#[derive(Debug, Clone)]
pub struct Operation {
    /// Absent for an automatic one, and once the session has been deleted.
    pub session: Option<SessionId>,
    pub kind: OperationKind,
    pub summary: String,
    /// The turn that it accepts, reverts or restores to.
    pub turn: Option<u32>,
    /// For a turn's revert: whether it left nothing. Release 0.1 did not record that.
    pub is_whole: Option<bool>,
}

impl Operation {
    pub fn new(session: Option<SessionId>, kind: OperationKind, summary: String) -> Self {
        Self { session, kind, summary, turn: None, is_whole: None }
    }
}

#[derive(Debug, Clone)]
pub struct OperationRow {
    pub step: StepId,
    pub operation: Operation,
    pub undone: bool,
    /// The step that most recently did or undid it.
    pub last_step: StepId,
}

impl std::ops::Deref for OperationRow {
    type Target = Operation;

    fn deref(&self) -> &Operation {
        &self.operation
    }
}

pub(crate) const COLUMNS: &str = "step, session, kind, summary, turn, undone, last_step, is_whole";
const UNDOABLE: &str = "session = ?1 AND kind IN ('accept', 'revert', 'repair', 'restore', 'mine', 'edit') AND NOT writing";

/// From a row that starts with [`COLUMNS`].
pub(crate) fn operation(row: &Row) -> rusqlite::Result<OperationRow> {
    let kind = row.get_ref(2)?.as_str()?.parse().map_err(|_| rusqlite::Error::InvalidQuery)?;
    let (session, summary) = (row.get(1)?, row.get(3)?);
    let operation = Operation { session, kind, summary, turn: row.get(4)?, is_whole: row.get(7)? };
    Ok(OperationRow { step: row.get(0)?, operation, undone: row.get(5)?, last_step: row.get(6)? })
}

impl Store {
    /// Journals an operation. It counts only once it is finished.
    pub fn begin_operation(
        &self,
        workspace: WorkspaceId,
        operation: &Operation,
        transitions: &[Transition],
        repositories: &[RepositoryUpdate],
    ) -> Result<StepId> {
        self.write(|db| {
            let step = begin(db, workspace, operation, transitions)?;
            add_changes(db, step, repositories).map(|()| step)
        })
    }

    /// `undoes` is the operation that this one undoes or redoes.
    pub fn finish_operation(
        &self,
        workspace: WorkspaceId,
        step: StepId,
        transitions: &[Transition],
        undoes: Option<StepId>,
    ) -> Result<()> {
        self.write(|db| {
            db.execute(
                "UPDATE operations SET undone = NOT undone, last_step = ? WHERE step = ?",
                params![step, undoes],
            )?;
            finish(db, workspace, step, transitions)?;
            shrink_step(db, step, self.quick_work_limit(transitions.len()))
        })
    }

    /// Drops the journal of an operation that has been rolled back.
    pub fn abandon_operation(&self, step: StepId) -> Result<()> {
        self.execute("DELETE FROM steps WHERE id = ?", [step])
    }

    /// Operations that were begun and neither finished nor abandoned, newest first.
    pub fn interrupted_operations(&self, workspace: WorkspaceId) -> Result<Vec<StepId>> {
        let query = "SELECT step FROM operations CROSS JOIN steps ON id = step WHERE writing AND workspace = ? ORDER BY step DESC";
        self.rows(query, [workspace], |row| row.get(0))
    }

    /// The session's newest operation that is not undone.
    pub fn next_to_undo(&self, session: SessionId) -> Result<Option<OperationRow>> {
        let query = format!(
            "SELECT {COLUMNS} FROM operations WHERE {UNDOABLE} AND NOT undone ORDER BY step DESC"
        );
        self.row(&query, [session], operation)
    }

    /// The operation that the session undid last, unless it has made a new one since.
    pub fn next_to_redo(&self, session: SessionId) -> Result<Option<OperationRow>> {
        let query = format!(
            "SELECT {COLUMNS} FROM operations WHERE {UNDOABLE} AND undone
             AND last_step > (SELECT max(step) FROM operations WHERE {UNDOABLE}) ORDER BY last_step DESC"
        );
        self.row(&query, [session], operation)
    }
}

pub(crate) fn begin(
    db: &Connection,
    workspace: WorkspaceId,
    operation: &Operation,
    transitions: &[Transition],
) -> rusqlite::Result<StepId> {
    let Operation { session, kind, summary, turn, is_whole } = operation;
    let origin = if *kind == OperationKind::Edit { Origin::Edit } else { Origin::Operation };
    let origins = session.map(origin).into_iter().collect();
    let step = add_step(db, workspace, &origins, transitions)?;
    db.execute(
        "INSERT INTO operations (step, session, kind, summary, turn, is_whole, writing, last_step)
         VALUES (?1, ?2, ?3, ?4, ?5, ?6, 1, ?1)",
        params![step, session, kind.as_ref(), summary, turn, is_whole],
    )?;
    Ok(step)
}

pub(crate) fn finish(
    db: &Connection,
    workspace: WorkspaceId,
    step: StepId,
    transitions: &[Transition],
) -> rusqlite::Result<()> {
    db.execute("UPDATE operations SET writing = 0 WHERE step = ?", [step])?;
    set_files(db, workspace, transitions)
}

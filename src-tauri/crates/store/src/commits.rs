//! What tells a commit which paths to look at.

use std::collections::BTreeSet;

use belay_ids::{SessionId, StepId, WorkspaceId};
use belay_review::{FileState, Origins, RelPath};
use rusqlite::{OptionalExtension, params};

use crate::codec::{decode, encode, path};
use crate::states::decode_state;
use crate::{LATEST_STEP, Result, Store};

/// With HEAD at `head`, a session had nothing up to `step` left to commit but in the paths of `left_out`.
#[derive(Debug, Clone)]
pub struct CommitMark {
    pub head: String,
    pub step: StepId,
    pub left_out: BTreeSet<RelPath>,
}

impl Store {
    pub fn commit_mark(&self, session: SessionId) -> Result<Option<CommitMark>> {
        let query = "SELECT head, step, left_out FROM commit_marks WHERE session = ?";
        self.row(query, [session], |row| {
            Ok(CommitMark { head: row.get(0)?, step: row.get(1)?, left_out: decode(row, 2)? })
        })
    }

    pub fn set_commit_mark(&self, session: SessionId, mark: &CommitMark) -> Result<()> {
        self.write(|db| {
            let values = params![session, mark.head, mark.step, encode(&mark.left_out)?];
            db.execute("INSERT OR REPLACE INTO commit_marks VALUES (?, ?, ?, ?)", values).map(drop)
        })
    }

    pub fn file_state(&self, workspace: WorkspaceId, path: &RelPath) -> Result<FileState> {
        self.read(|db| {
            db.prepare_cached("SELECT state FROM files WHERE workspace = ? AND path = ?")?
                .query_row(params![workspace, path.as_bytes()], |row| decode_state(db, row, 0))
                .optional()
                .map(Option::unwrap_or_default)
        })
    }

    /// The oldest decision of an open session in a repository that no commit has taken account of.
    pub(crate) fn first_uncommitted(&self, workspace: WorkspaceId) -> Result<Option<StepId>> {
        let query = "SELECT min(operations.step) FROM sessions
                 JOIN first_heads ON first_heads.session = id JOIN operations ON operations.session = id
                 LEFT JOIN commit_marks marks ON marks.session = id
                 WHERE workspace = ? AND status != 'completed' AND operations.step > coalesce(marks.step, 0)";
        self.value(query, [workspace])
    }

    /// The latest step that no unfinished operation of the workspace precedes.
    pub fn last_whole_step(&self, workspace: WorkspaceId) -> Result<StepId> {
        let query = format!(
            "SELECT coalesce(min(step) - 1, {LATEST_STEP}) FROM operations CROSS JOIN steps ON id = step
             WHERE writing AND workspace = ?"
        );
        self.value(&query, [workspace])
    }

    /// The paths outside `.git` that the steps after `after` changed, once for each set of origins that did.
    pub fn changed_paths(
        &self,
        workspace: WorkspaceId,
        after: StepId,
    ) -> Result<Vec<(RelPath, Origins)>> {
        let query = "SELECT DISTINCT path, origins FROM steps CROSS JOIN step_files ON step = id
            WHERE workspace = ? AND id > ? AND substr(path, 1, 5) != CAST('.git/' AS BLOB)";
        self.rows(query, (workspace, after), |row| Ok((path(row, 0)?, decode(row, 1)?)))
    }
}

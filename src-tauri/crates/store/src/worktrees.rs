//! What Belay remembers of projects and their repositories.

use std::ffi::OsString;
use std::os::unix::ffi::{OsStrExt, OsStringExt};
use std::path::{Path, PathBuf};

use belay_ids::SessionId;
use rusqlite::{OptionalExtension, Row, params};

use crate::{Result, Store};

#[derive(Debug, Clone)]
pub struct WorktreeRow {
    pub path: PathBuf,
    /// The top folder of the checkout that it was made from.
    pub repository: PathBuf,
    pub branch: String,
    /// The branch that its work is to be merged into.
    pub target: Option<String>,
    /// The commit that it started from, where that is known.
    pub start: Option<String>,
    /// What its post-checkout hook printed, if that failed.
    pub hook_failure: Option<String>,
}

const WORKTREES: &str =
    "SELECT path, repository, branch, target, start, hook_failure FROM worktrees";

impl Store {
    pub fn is_approved(&self, project: &Path, commands: &str) -> Result<bool> {
        self.read(|db| {
            db.prepare_cached("SELECT 1 FROM approvals WHERE project = ? AND commands = ?")?
                .exists(params![bytes(project), commands])
        })
    }

    pub fn approve(&self, project: &Path, commands: &str) -> Result<()> {
        let values = params![bytes(project), commands];
        self.execute("INSERT OR IGNORE INTO approvals VALUES (?, ?)", values)
    }

    /// Oldest first, with those that have been removed.
    pub fn worktrees(&self) -> Result<Vec<WorktreeRow>> {
        let query = format!("{WORKTREES} ORDER BY rowid");
        self.rows(&query, [], worktree)
    }

    /// The worktree that `folder` is or lies in.
    pub fn worktree_around(&self, folder: &Path) -> Result<Option<WorktreeRow>> {
        self.read(|db| {
            let mut query = db.prepare_cached(&format!("{WORKTREES} WHERE path = ?"))?;
            let row_at = |top| query.query_row([bytes(top)], worktree).optional().transpose();
            folder.ancestors().find_map(row_at).transpose()
        })
    }

    pub fn put_worktree(&self, row: &WorktreeRow) -> Result<()> {
        let WorktreeRow { path, repository, branch, target, start, hook_failure } = row;
        let values = params![bytes(path), bytes(repository), branch, target, start, hook_failure];
        self.execute("REPLACE INTO worktrees VALUES (?, ?, ?, ?, ?, ?)", values)
    }

    /// For one that no session ever saw.
    pub fn forget_worktree(&self, path: &Path) -> Result<()> {
        self.execute("DELETE FROM worktrees WHERE path = ?", [bytes(path)])
    }

    /// Empty if the repository had no commit yet, and absent if there was no repository.
    pub fn first_head(&self, session: SessionId) -> Result<Option<String>> {
        let query = "SELECT head FROM first_heads WHERE session = ?";
        self.row(query, [session], |row| row.get(0))
    }

    pub fn set_first_head(&self, session: SessionId, head: &str) -> Result<()> {
        let values = params![session, head];
        self.execute("INSERT INTO first_heads VALUES (?, ?)", values)
    }
}

fn worktree(row: &Row) -> rusqlite::Result<WorktreeRow> {
    let path = |column| row.get(column).map(|bytes| PathBuf::from(OsString::from_vec(bytes)));
    Ok(WorktreeRow {
        path: path(0)?,
        repository: path(1)?,
        branch: row.get(2)?,
        target: row.get(3)?,
        start: row.get(4)?,
        hook_failure: row.get(5)?,
    })
}

fn bytes(path: &Path) -> &[u8] {
    path.as_os_str().as_bytes()
}

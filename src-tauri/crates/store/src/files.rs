//! A workspace as it stands.

use std::os::unix::ffi::OsStrExt;
use std::path::Path;

use belay_ids::WorkspaceId;
use belay_review::{Entry, FileState, RelPath, Transition};
use rusqlite::{Connection, params};

use crate::codec::{decode, encode, path};
use crate::states::{decode_state, encode_state};
use crate::{Notes, Result, Store, now};

/// Stat data, which tells without reading a file that it is unchanged.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Hash)]
pub struct Stamp {
    /// Of its stat data. It is 0 if the path was looked at too soon after a write for that to be trusted.
    pub digest: i64,
    pub inode: u64,
}

/// A draft's path starts with a NUL, as no folder's can.
pub(crate) const IS_DRAFT: &str = "path < x'01'";
const FILES_PER_WRITE: usize = 5000;

const FORGET_DEPARTURES: &str = "UPDATE step_files SET departed = NULL
    WHERE departed IS NOT NULL AND (SELECT workspace FROM steps WHERE id = step) = ?1";

impl Store {
    /// Records a workspace with its first snapshot. It is a draft until all of that is in, so that there is never one
    /// without the other, and yet no other workspace waits long for the writer. The caller has a [`Self::pause_cleanup`].
    pub fn create_workspace<'a>(
        &self,
        path: &Path,
        notes: &Notes,
        files: impl Iterator<Item = (&'a RelPath, &'a Entry, Option<Stamp>)>,
    ) -> Result<WorkspaceId> {
        let draft = "INSERT INTO workspaces (path, opened_at, notes) VALUES (unhex('00' || hex(randomblob(16))), ?, ?)";
        let workspace = self.insert(draft, params![now(), encode(notes)?])?;
        for batch in Vec::from_iter(files).chunks(FILES_PER_WRITE) {
            self.write(|db| {
                let mut insert = db.prepare_cached(
                    "INSERT INTO files (workspace, path, state, stamp, inode) VALUES (?, ?, ?, ?, ?)",
                )?;
                for (path, entry, stamp) in batch.iter().filter(|(_, entry, _)| entry.exists()) {
                    let state = encode_state(db, &FileState::clean(Entry::clone(entry)))?;
                    let (digest, inode) = columns(*stamp);
                    insert.execute(params![workspace, path.as_bytes(), state, digest, inode])?;
                }
                Ok(())
            })?;
        }
        let name = params![path.as_os_str().as_bytes(), workspace];
        self.execute("UPDATE workspaces SET path = ? WHERE id = ?", name)?;
        Ok(WorkspaceId(workspace))
    }

    pub fn files(
        &self,
        workspace: WorkspaceId,
    ) -> Result<Vec<(RelPath, FileState, Option<Stamp>)>> {
        self.read(|db| {
            db.prepare_cached("SELECT path, state, stamp, inode FROM files WHERE workspace = ?")?
                .query_map([workspace], |row| {
                    Ok((path(row, 0)?, decode_state(db, row, 1)?, stamp(row, 2)?))
                })?
                .collect()
        })
    }

    /// Drops these paths with no step to say so. When they are found again, they are nobody's work.
    pub fn forget_files(&self, workspace: WorkspaceId, paths: &[RelPath]) -> Result<()> {
        self.write(|db| {
            db.execute(FORGET_DEPARTURES, [workspace])?;
            paths.iter().try_for_each(|path| set_file(db, workspace, path, &FileState::default()))
        })
    }

    pub fn notes(&self, workspace: WorkspaceId) -> Result<Notes> {
        let query = "SELECT notes FROM workspaces WHERE id = ?";
        self.read(|db| db.query_row(query, [workspace], |row| decode(row, 0)))
    }

    pub fn set_notes(&self, workspace: WorkspaceId, notes: &Notes) -> Result<()> {
        let update = "UPDATE workspaces SET notes = ? WHERE id = ?";
        self.execute(update, params![encode(notes)?, workspace])
    }
}

pub(crate) fn columns(stamp: Option<Stamp>) -> (Option<i64>, Option<i64>) {
    stamp.map(|stamp| (stamp.digest, stamp.inode as i64)).unzip()
}

fn stamp(row: &rusqlite::Row, column: usize) -> rusqlite::Result<Option<Stamp>> {
    let (digest, inode): (Option<i64>, Option<i64>) = (row.get(column)?, row.get(column + 1)?);
    Ok(digest.zip(inode).map(|(digest, inode)| Stamp { digest, inode: inode as u64 }))
}

pub(crate) fn set_files(
    db: &Connection,
    workspace: WorkspaceId,
    transitions: &[Transition],
) -> rusqlite::Result<()> {
    let mut arrive = db.prepare_cached(&format!("{FORGET_DEPARTURES} AND departed = ?2"))?;
    for transition in transitions {
        if let Some(content) = transition.arrival() {
            arrive.execute(params![workspace, content.0])?;
        }
        set_file(db, workspace, &transition.path, &transition.after)?;
    }
    Ok(())
}

fn set_file(
    db: &Connection,
    workspace: WorkspaceId,
    path: &RelPath,
    state: &FileState,
) -> rusqlite::Result<()> {
    if *state == FileState::default() {
        db.prepare_cached("DELETE FROM files WHERE workspace = ? AND path = ?")?
            .execute(params![workspace, path.as_bytes()])?;
    } else {
        db.prepare_cached(
            "INSERT OR REPLACE INTO files (workspace, path, state) VALUES (?, ?, ?)",
        )?
        .execute(params![workspace, path.as_bytes(), encode_state(db, state)?])?;
    }
    Ok(())
}

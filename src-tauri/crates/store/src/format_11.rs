//! The values that formats 1 to 11 stored, and the migrations that read them.

use std::collections::{BTreeMap, BTreeSet};

use belay_ids::{StepId, WorkspaceId};
use belay_review::{
    self as review, Attributes, ContentId, HunkId, Origin, Origins, RelPath, Span, TextInfo,
    Transition, Uncaptured, UncapturedReason,
};
use rusqlite::{Connection, OptionalExtension, Row, params};
use serde::Deserialize;

use crate::codec::{decode, encode, path};
use crate::record::add_turn_files;
use crate::states::{StoredState, encode_state};
use crate::{Committed, Result, Store, clock, search};

const SET_STATES: &str = "UPDATE step_files SET before = ?, after = ? WHERE rowid = ?";

#[derive(Deserialize)]
struct FileState {
    base: Entry,
    disk: Entry,
    hunks: Vec<Hunk>,
}

#[derive(Deserialize)]
enum Entry {
    Absent,
    File { content: ContentId, size: u64, mode: u32, text: Option<TextInfo> },
    Link(Box<[u8]>),
    Folder { mode: u32 },
    Uncaptured { reason: UncapturedReason, is_folder: bool, size: u64, modified: i64 },
}

#[derive(Deserialize)]
struct Hunk {
    id: HunkId,
    span: Span,
    /// Each with the length of the run of turns that it begins.
    origins: Vec<(Origin, u32)>,
    overwrote: bool,
}

#[derive(Deserialize)]
struct Notes {
    protected: BTreeSet<RelPath>,
    _reflog_length: u64,
    committed: BTreeMap<RelPath, Committed>,
    recovery: Option<String>,
}

impl From<Entry> for review::Entry {
    fn from(entry: Entry) -> Self {
        let attributes = Attributes::default();
        match entry {
            Entry::Absent => Self::Absent,
            Entry::File { content, size, mode, text } => {
                Self::File(review::File { content, size, mode, text, attributes })
            }
            Entry::Link(target) => Self::Link(target),
            Entry::Folder { mode } => Self::Folder { mode, attributes },
            Entry::Uncaptured { reason, is_folder, size, modified } => {
                Self::Uncaptured(Uncaptured { reason, is_folder, size, modified, mode: None })
            }
        }
    }
}

impl From<Hunk> for review::Hunk {
    fn from(Hunk { id, span, origins, overwrote }: Hunk) -> Self {
        let run = |(first, length): (Origin, u32)| {
            (0..length).map(move |later| match first {
                Origin::Turn { session, number } => {
                    Origin::Turn { session, number: number.saturating_add(later) }
                }
                other => other,
            })
        };
        Self { overwrote, ..Self::new(id, span, origins.into_iter().flat_map(run).collect()) }
    }
}

fn state(row: &Row, column: usize) -> rusqlite::Result<review::FileState> {
    let FileState { base, disk, hunks } = decode(row, column)?;
    let hunks = hunks.into_iter().map(Into::into).collect();
    Ok(review::FileState::new(base.into(), disk.into(), hunks))
}

/// Completes migration 2.
pub(crate) fn catch_up(db: &Connection) -> rusqlite::Result<()> {
    for_each_row(db, "SELECT id, text FROM messages ORDER BY id", |row| {
        search::index(db, row.get(0)?, None, row.get_ref(1)?.as_str()?)
    })?;
    let edits = "SELECT origins, path, before, after FROM steps CROSS JOIN step_files ON step = id
        WHERE has_edits ORDER BY id, path";
    for_each_row(db, edits, |row| {
        let (before, after) = (state(row, 2)?.into(), state(row, 3)?.into());
        let origins: Origins = decode(row, 0)?;
        add_turn_files(db, &origins, &[Transition { path: path(row, 1)?, before, after }])
    })
}

/// Completes migration 12, with one row in memory at a time.
pub(crate) fn convert(db: &Connection) -> rusqlite::Result<()> {
    // SQLite lets a query's current row be updated. No key changes, so none comes up twice.
    for_each_row(db, "SELECT id, notes FROM workspaces", |row| {
        let Notes { protected, committed, recovery, .. } = decode(row, 1)?;
        let notes = crate::Notes { protected, committed, recovery, ..Default::default() };
        let values = params![encode(&notes)?, row.get::<_, i64>(0)?];
        db.execute("UPDATE workspaces SET notes = ? WHERE id = ?", values).map(drop)
    })?;
    // This table's rows are its index, where an updated one could come up again. So each is sought after the last.
    let mut next = db.prepare(
        "SELECT workspace, path, state FROM files WHERE (workspace, path) > (?, ?) ORDER BY workspace, path LIMIT 1",
    )?;
    let mut update = db.prepare("UPDATE files SET state = ? WHERE workspace = ? AND path = ?")?;
    let (mut workspace, mut name) = (i64::MIN, Vec::<u8>::new());
    loop {
        let found = next.query_row(params![workspace, name], |row| {
            Ok((row.get(0)?, row.get(1)?, state(row, 2)?))
        });
        let Some(found) = found.optional()? else { break };
        (workspace, name) = (found.0, found.1);
        update.execute(params![encode_state(db, &found.2)?, workspace, name])?;
    }
    let mut update = db.prepare(SET_STATES)?;
    for_each_row(db, "SELECT rowid, before, after FROM step_files ORDER BY rowid", |row| {
        let (id, before, after) = (row.get::<_, i64>(0)?, state(row, 1)?, state(row, 2)?);
        update.execute(params![encode_state(db, &before)?, encode_state(db, &after)?, id]).map(drop)
    })?;
    let mut update = db.prepare("UPDATE steps SET elapsed = ? WHERE id = ?")?;
    for_each_row(db, "SELECT id, created_at FROM steps ORDER BY id", |row| {
        let step: StepId = row.get(0)?;
        update.execute((clock::elapsed(db, row.get(1)?)?, step)).map(drop)
    })
}

impl Store {
    /// Gives a migrated workspace's past versions the owner and attributes that their paths have now. Format 11 kept
    /// none, and going back to such a version would take them off the file. It comes before the first new step.
    pub fn backfill_attributes<'a>(
        &self,
        workspace: WorkspaceId,
        paths: impl Iterator<Item = (&'a RelPath, Attributes)>,
    ) -> Result<()> {
        self.write(|db| {
            let mut query = db.prepare(
                "SELECT step_files.rowid, before, after FROM step_files CROSS JOIN steps ON id = step
                 WHERE path = ? AND workspace = ?",
            )?;
            let mut update = db.prepare(SET_STATES)?;
            for (path, attributes) in paths.filter(|(_, it)| *it != Attributes::default()) {
                let mut rows = query.query(params![path.as_bytes(), workspace])?;
                while let Some(row) = rows.next()? {
                    let filled = |column| {
                        let mut state: StoredState = decode(row, column)?;
                        state.fill_attributes(attributes);
                        encode(&state)
                    };
                    update.execute(params![filled(1)?, filled(2)?, row.get::<_, i64>(0)?])?;
                }
            }
            Ok(())
        })
    }
}

fn for_each_row(
    db: &Connection,
    query: &str,
    mut visit: impl FnMut(&Row) -> rusqlite::Result<()>,
) -> rusqlite::Result<()> {
    let mut query = db.prepare(query)?;
    let mut rows = query.query([])?;
    while let Some(row) = rows.next()? {
        visit(row)?;
    }
    Ok(())
}

//! Finding text in every session's messages and changed paths.

mod query;
mod words;

use std::borrow::Cow;

use belay_ids::{MessageId, SessionId};
use belay_review::RelPath;
use rusqlite::{Connection, params};

pub use self::query::{Excerpt, Query};
use crate::codec::path;
use crate::record::{MessageRow, message_by_id};
use crate::{Result, Store};

/// A longer message is stored whole, but found only by its beginning. An agent waits while it is indexed.
const INDEXED_BYTES: usize = 256 << 10;

#[derive(Debug, Clone)]
pub struct ChangedPath {
    pub session: SessionId,
    pub turn: u32,
    pub path: RelPath,
    /// When the turn began.
    pub at: i64,
}

impl Store {
    /// Newest first.
    pub fn find_messages(&self, query: &Query, most: usize) -> Result<Vec<(MessageRow, Excerpt)>> {
        let check = |db: &Connection, id: rusqlite::Result<MessageId>| {
            let row = message_by_id(db, id?)?;
            let excerpt = query.find_in(&searched(row.tool.as_deref(), &row.text));
            Ok(excerpt.map(|excerpt| (row, excerpt)))
        };
        self.read(|db| {
            db.prepare_cached(
                "SELECT rowid FROM message_index WHERE message_index MATCH ? ORDER BY rowid DESC",
            )?
            .query_map([words::of_query(&query.folded)], |row| row.get(0))?
            .filter_map(|id| check(db, id).transpose())
            .take(most)
            .collect()
        })
    }

    /// Newest first. Paths are short enough to read through, and an index would slow every snapshot.
    pub fn find_paths(&self, query: &Query, most: usize) -> Result<Vec<(ChangedPath, Excerpt)>> {
        self.read(|db| {
            let mut all =
                db.prepare_cached("SELECT path, session, turn FROM turn_files ORDER BY id DESC")?;
            let mut start =
                db.prepare_cached("SELECT started_at FROM turns WHERE session = ? AND number = ?")?;
            let (mut rows, mut found) = (all.query([])?, Vec::new());
            while found.len() < most
                && let Some(row) = rows.next()?
            {
                let name = String::from_utf8_lossy(row.get_ref(0)?.as_blob()?);
                if let Some(excerpt) = query.find_in(&name) {
                    let (session, turn) = (row.get(1)?, row.get(2)?);
                    let at = start.query_row(params![session, turn], |row| row.get(0))?;
                    found.push((ChangedPath { session, turn, path: path(row, 0)?, at }, excerpt));
                }
            }
            Ok(found)
        })
    }
}

pub(crate) fn index(
    db: &Connection,
    id: MessageId,
    tool: Option<&str>,
    text: &str,
) -> rusqlite::Result<()> {
    let words = words::of_text(&query::fold(&searched(tool, text)));
    db.prepare_cached("INSERT INTO message_index (rowid, words) VALUES (?, ?)")?
        .execute(params![id, words])
        .map(drop)
}

fn searched<'a>(tool: Option<&str>, text: &'a str) -> Cow<'a, str> {
    let text = &text[..text.floor_char_boundary(INDEXED_BYTES)];
    tool.map_or(text.into(), |tool| format!("{tool} {text}").into())
}

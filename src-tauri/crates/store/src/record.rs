//! What was said in sessions, and which files each turn wrote to.

use std::collections::BTreeMap;

use belay_ids::{MessageId, SessionId};
use belay_review::{Origin, Origins, RelPath, Transition};
use rusqlite::{Connection, OptionalExtension, Row, params};

use crate::codec::path;
use crate::{Result, Store, now, search};

#[derive(Debug, Clone, Copy, PartialEq, Eq, strum::AsRefStr, strum::EnumString)]
#[strum(serialize_all = "kebab-case")]
pub enum Role {
    User,
    Assistant,
    Plan,
    Tool,
    /// Its text is the path of a file outside the workspace.
    UnprotectedEdit,
    Notice,
}

pub struct NewMessage<'a> {
    pub session: SessionId,
    pub turn: Option<u32>,
    pub role: Role,
    pub tool: Option<&'a str>,
    pub text: &'a str,
}

#[derive(Debug, Clone)]
pub struct MessageRow {
    pub id: MessageId,
    pub session: SessionId,
    pub turn: Option<u32>,
    pub role: Role,
    pub tool: Option<String>,
    pub text: String,
    pub created_at: i64,
}

#[derive(Debug, Clone, Default)]
pub struct TurnFiles {
    pub count: u32,
    /// Sorted.
    pub first: Vec<RelPath>,
}

const COLUMNS: &str = "id, session, turn, role, tool, text, created_at";

impl Store {
    pub fn add_message(&self, message: &NewMessage) -> Result<()> {
        self.write(|db| add_message(db, message).map(drop))
    }

    /// Those that came after `after`, oldest first.
    pub fn messages(&self, session: SessionId, after: MessageId) -> Result<Vec<MessageRow>> {
        let query =
            format!("SELECT {COLUMNS} FROM messages WHERE session = ? AND id > ? ORDER BY id");
        self.rows(&query, (session, after), message)
    }

    pub fn message(&self, id: MessageId) -> Result<Option<MessageRow>> {
        self.read(|db| message_by_id(db, id).optional())
    }

    /// For each turn that wrote to any file, how many it wrote to, and at most `most` of them.
    pub fn turn_files(&self, session: SessionId, most: usize) -> Result<BTreeMap<u32, TurnFiles>> {
        self.read(|db| {
            let mut query = db.prepare_cached(
                "SELECT turn, path FROM turn_files WHERE session = ? ORDER BY turn, path",
            )?;
            let (mut rows, mut turns) = (query.query([session])?, BTreeMap::new());
            while let Some(row) = rows.next()? {
                let files: &mut TurnFiles = turns.entry(row.get(0)?).or_default();
                files.count += 1;
                if files.first.len() < most {
                    files.first.push(path(row, 1)?);
                }
            }
            Ok(turns)
        })
    }

    /// The turns of which a revert stands.
    pub fn reverted_turns(&self, session: SessionId) -> Result<Vec<u32>> {
        let query = "SELECT turn FROM operations
            WHERE session = ? AND kind = 'revert' AND turn IS NOT NULL AND NOT undone AND NOT writing";
        self.rows(query, [session], |row| row.get(0))
    }
}

fn message(row: &Row) -> rusqlite::Result<MessageRow> {
    let (id, session, turn, role, tool, text, created_at) = row.try_into()?;
    let role: String = role;
    let role = role.parse().unwrap_or(Role::Notice);
    Ok(MessageRow { id, session, turn, role, tool, text, created_at })
}

pub(crate) fn message_by_id(db: &Connection, id: MessageId) -> rusqlite::Result<MessageRow> {
    db.prepare_cached(&format!("SELECT {COLUMNS} FROM messages WHERE id = ?"))?
        .query_row([id], message)
}

pub(crate) fn add_message(db: &Connection, message: &NewMessage) -> rusqlite::Result<MessageId> {
    let NewMessage { session, turn, role, tool, text } = *message;
    let id = db
        .prepare_cached(
            "INSERT INTO messages (session, turn, role, tool, text, tokens, created_at) VALUES (?, ?, ?, ?, ?, ?, ?)",
        )?
        .insert(params![session, turn, role.as_ref(), tool, text, estimate_tokens(text), now()]).map(MessageId)?;
    search::index(db, id, tool, text)?;
    Ok(id)
}

/// About four bytes to a token, which holds roughly across scripts since denser ones take more bytes.
fn estimate_tokens(text: &str) -> u32 {
    text.len().div_ceil(4) as u32
}

/// Lists a step's edits under the turns among its origins, unless their session has been deleted.
pub(crate) fn add_turn_files(
    db: &Connection,
    origins: &Origins,
    transitions: &[Transition],
) -> rusqlite::Result<()> {
    let mut insert = db.prepare_cached(
        "INSERT OR IGNORE INTO turn_files (session, turn, path)
         SELECT session, number, ? FROM turns WHERE session = ? AND number = ?",
    )?;
    for origin in origins.iter() {
        let Origin::Turn { session, number } = origin else { continue };
        for edit in transitions.iter().filter(|it| it.is_edit() && !is_folder_alone(it)) {
            insert.execute(params![edit.path.as_bytes(), session, number])?;
        }
    }
    Ok(())
}

pub fn is_folder_alone(Transition { before, after, .. }: &Transition) -> bool {
    use belay_review::Entry::{Absent, Folder};
    [before, after].iter().all(|state| matches!(state.disk, Absent | Folder { .. }))
}

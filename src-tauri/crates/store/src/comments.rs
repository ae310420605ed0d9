//! Review comments, from their writing until well after they are resolved.

use belay_ids::{CommentId, SessionId};
use belay_review::{ContentId, RelPath};
use rusqlite::{Connection, params};

use crate::{Result, Store, now};

/// How many resolved comments a session keeps.
const MOST_RESOLVED: u32 = 200;

#[derive(Debug, Clone)]
pub struct NewComment {
    pub path: Option<RelPath>,
    /// The content in which `line` counts.
    pub version: Option<ContentId>,
    pub line: Option<u32>,
    pub lines: u32,
    pub place: Option<String>,
    pub quote: String,
    pub text: String,
    /// Absent for the user's own.
    pub agent: Option<String>,
}

#[derive(Debug, Clone)]
pub struct CommentRow {
    pub id: CommentId,
    pub comment: NewComment,
    /// Whether it is an agent's, and the user has not passed it on.
    pub is_held: bool,
    pub is_sent: bool,
    pub is_resolved: bool,
    /// The turn that it was sent with.
    pub turn: Option<u32>,
}

impl CommentRow {
    /// Whether it goes with the next message.
    pub fn is_due(&self) -> bool {
        !(self.is_held || self.is_sent || self.is_resolved)
    }
}

impl Store {
    /// Oldest first.
    pub fn comments(&self, session: SessionId) -> Result<Vec<CommentRow>> {
        let query = "SELECT id, path, version, line, lines, place, quote, text, agent, is_held,
            sent_at IS NOT NULL, resolved_at IS NOT NULL,
            CASE WHEN sent_at IS NOT NULL THEN
                coalesce(turn, (SELECT min(number) FROM turns WHERE session = ?1 AND started_at >= sent_at)) END
            FROM comments WHERE session = ?1 ORDER BY id";
        self.rows(query, [session], |row| {
            let comment = NewComment {
                path: row.get_ref(1)?.as_blob_or_null()?.and_then(RelPath::new),
                version: row.get::<_, Option<_>>(2)?.map(ContentId),
                line: row.get(3)?,
                lines: row.get(4)?,
                place: row.get(5)?,
                quote: row.get(6)?,
                text: row.get(7)?,
                agent: row.get(8)?,
            };
            Ok(CommentRow {
                id: row.get(0)?,
                comment,
                is_held: row.get(9)?,
                is_sent: row.get(10)?,
                is_resolved: row.get(11)?,
                turn: row.get(12)?,
            })
        })
    }

    /// How many comments are not resolved: the agents' or else the user's.
    pub fn open_comments(&self, session: SessionId, by_agents: bool) -> Result<u32> {
        let query = "SELECT count(*) FROM comments
            WHERE session = ? AND resolved_at IS NULL AND (agent IS NOT NULL) = ?";
        self.value(query, (session, by_agents))
    }

    pub fn add_comment(&self, session: SessionId, comment: &NewComment) -> Result<CommentId> {
        let NewComment { path, version, line, lines, place, quote, text, agent } = comment;
        let (path, version) = (path.as_ref().map(RelPath::as_bytes), version.map(|id| id.0));
        self.insert(
            "INSERT INTO comments (session, path, version, line, lines, place, quote, text, agent, is_held)
             VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?)",
            params![session, path, version, line, lines, place, quote, text, agent, agent.is_some()],
        )
        .map(CommentId)
    }

    /// Returns false unless it is the user's own, and not sent.
    pub fn edit_comment(&self, session: SessionId, id: CommentId, text: &str) -> Result<bool> {
        let statement = "UPDATE comments SET text = ?
            WHERE session = ? AND id = ? AND agent IS NULL AND sent_at IS NULL";
        self.write(|db| Ok(db.execute(statement, params![text, session, id])? > 0))
    }

    /// Returns false if there is no such comment.
    pub fn set_comment_resolved(
        &self,
        session: SessionId,
        id: CommentId,
        is_resolved: bool,
    ) -> Result<bool> {
        self.write(|db| {
            let statement = "UPDATE comments SET resolved_at = ? WHERE session = ? AND id = ?";
            let count = db.execute(statement, (is_resolved.then(now), session, id))?;
            db.execute(
                "DELETE FROM comments WHERE id IN (SELECT id FROM comments WHERE session = ?
                 AND resolved_at IS NOT NULL AND id != ? ORDER BY resolved_at DESC LIMIT -1 OFFSET ?)",
                (session, id, MOST_RESOLVED - u32::from(is_resolved)),
            )?;
            Ok(count > 0)
        })
    }

    /// Has it go with the next message, whatever its state. Returns false if there is no such comment.
    pub fn make_comment_due(&self, session: SessionId, id: CommentId) -> Result<bool> {
        let statement =
            "UPDATE comments SET is_held = 0, sent_at = NULL, turn = NULL, resolved_at = NULL
            WHERE session = ? AND id = ?";
        self.write(|db| Ok(db.execute(statement, (session, id))? > 0))
    }

    pub fn delete_comment(&self, session: SessionId, id: CommentId) -> Result<()> {
        self.execute("DELETE FROM comments WHERE session = ? AND id = ?", (session, id))
    }
}

/// A comment on a reply has no file to stay in.
pub(crate) fn mark_sent(db: &Connection, id: CommentId, turn: Option<u32>) -> rusqlite::Result<()> {
    db.execute("DELETE FROM comments WHERE id = ? AND path IS NULL", [id])?;
    db.execute("UPDATE comments SET sent_at = ?, turn = ? WHERE id = ?", (now(), turn, id))
        .map(drop)
}

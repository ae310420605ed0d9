//! What waits to be said to an agent: the draft, the queue, and notes of what was taken back.

mod secrets;

use belay_ids::{CommentId, QueuedId, SessionId, StepId};
use rusqlite::{Connection, params};

use crate::{Result, Store, comments};

/// How many messages a session's history keeps.
const HISTORY: u32 = 100;

#[derive(Debug, Clone)]
pub struct QueuedRow {
    pub id: QueuedId,
    pub text: String,
    /// The comments and notes that were pasted with it.
    pub attached: String,
    /// What the user added to its context or removed, as JSON. Empty for nothing.
    pub choices: String,
}

#[derive(Debug, Clone)]
pub struct NoteRow {
    pub step: StepId,
    pub summary: String,
    /// Absent until [`Store::describe_note`].
    pub details: Option<String>,
    /// Whether it says that the operation has been undone.
    pub undone: bool,
}

/// The comments and notes that go to an agent together.
#[derive(Debug, Default)]
pub struct Feedback {
    pub comments: Vec<CommentId>,
    pub notes: Vec<NoteRow>,
    /// The turn that gets them, unless that has yet to begin.
    pub turn: Option<u32>,
}

impl Store {
    pub fn draft(&self, session: SessionId) -> Result<String> {
        let query = "SELECT text FROM drafts WHERE session = ?";
        Ok(self.row(query, [session], |row| row.get(0))?.unwrap_or_default())
    }

    pub fn save_draft(&self, session: SessionId, text: &str) -> Result<()> {
        self.execute("REPLACE INTO drafts VALUES (?, ?)", params![session, text])
    }

    /// Newest first, each text once, with those that are still queued. What was attached to a message follows it.
    pub fn message_history(&self, session: SessionId) -> Result<Vec<String>> {
        let query = "SELECT text FROM (SELECT text, 2 * id + 1 AS place FROM queue WHERE session = ?1
                                       UNION ALL SELECT attached, 2 * id FROM queue WHERE session = ?1)
                     WHERE text != '' GROUP BY text ORDER BY max(place) DESC";
        self.rows(query, [session], |row| row.get(0))
    }

    /// Oldest first.
    pub fn queue(&self, session: SessionId) -> Result<Vec<QueuedRow>> {
        let query = "SELECT id, text, attached, choices FROM queue WHERE session = ? AND NOT done ORDER BY id";
        self.rows(query, [session], |row| {
            let (id, text, attached, choices) = row.try_into()?;
            Ok(QueuedRow { id, text, attached, choices })
        })
    }

    pub fn enqueue(&self, session: SessionId, text: &str, choices: &str) -> Result<QueuedId> {
        let insert = "INSERT INTO queue (session, text, choices) VALUES (?, ?, ?)";
        self.insert(insert, params![session, text, choices]).map(QueuedId)
    }

    pub fn edit_queued(&self, id: QueuedId, text: &str) -> Result<()> {
        self.execute("UPDATE queue SET text = ? WHERE id = ?", params![text, id])
    }

    /// Moves comments and notes into a queued message, so that they are always in exactly one place.
    pub fn attach(&self, id: QueuedId, attached: &str, told: &Feedback) -> Result<()> {
        self.write(|db| {
            db.execute("UPDATE queue SET attached = ? WHERE id = ?", params![attached, id])?;
            mark(db, told)
        })
    }

    /// Moves a message from the queue to the history.
    pub fn finish_queued(&self, session: SessionId, id: QueuedId) -> Result<()> {
        self.write(|db| {
            db.execute("UPDATE queue SET done = 1 WHERE id = ?", [id])?;
            db.execute(
                "DELETE FROM queue WHERE id IN
                 (SELECT id FROM queue WHERE session = ? AND done ORDER BY id DESC LIMIT -1 OFFSET ?)",
                params![session, HISTORY],
            )
            .map(drop)
        })
    }

    pub fn delete_queued(&self, id: QueuedId) -> Result<()> {
        self.execute("DELETE FROM queue WHERE id = ?", [id])
    }

    /// The notes that are due, oldest first.
    pub fn due_notes(&self, session: SessionId) -> Result<Vec<NoteRow>> {
        let query = "SELECT step, summary, nullif(details, ''), undone FROM operations LEFT JOIN revert_notes USING (step)
             WHERE operations.session = ? AND kind IN ('revert', 'restore', 'repair') AND NOT writing
             AND dropped IS NOT 1 AND undone = coalesce(told, 0) ORDER BY last_step";
        self.rows(query, [session], |row| {
            let (step, summary, details, undone) = row.try_into()?;
            Ok(NoteRow { step, summary, details, undone })
        })
    }

    /// With no details there is nothing to tell, and the note is dropped.
    pub fn describe_note(&self, session: SessionId, step: StepId, details: &str) -> Result<()> {
        self.execute(
            "INSERT INTO revert_notes (step, session, details, dropped) VALUES (?1, ?2, ?3, ?4)
             ON CONFLICT DO UPDATE SET details = ?3, dropped = dropped OR ?4",
            params![step, session, details, details.is_empty()],
        )
    }

    pub fn drop_note(&self, session: SessionId, step: StepId) -> Result<()> {
        let statement = "UPDATE revert_notes SET dropped = 1 WHERE session = ? AND step = ?";
        self.execute(statement, (session, step))
    }

    pub fn mark_feedback_sent(&self, told: &Feedback) -> Result<()> {
        self.write(|db| mark(db, told))
    }

    /// Names a turn by a part of its prompt. The transcript keeps the whole.
    pub fn set_turn_title(&self, session: SessionId, turn: u32, title: &str) -> Result<()> {
        let statement = "UPDATE turns SET prompt = ? WHERE session = ? AND number = ?";
        self.execute(statement, params![title, session, turn])
    }
}

fn mark(db: &Connection, told: &Feedback) -> rusqlite::Result<()> {
    for &id in &told.comments {
        comments::mark_sent(db, id, told.turn)?;
    }
    for note in &told.notes {
        db.execute("UPDATE revert_notes SET told = ? WHERE step = ?", (!note.undone, note.step))?;
    }
    Ok(())
}

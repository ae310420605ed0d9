//! Writing, resolving and passing on comments.

use belay_ids::{CommentId, SessionId};
use belay_protocol::ErrorCode;
use belay_protocol::outbox::{CommentAnchor, CommentOnLines, ReviewComment};
use belay_protocol::words::{clip, counted};
use belay_review::{ContentId, Lines};
use belay_store::SessionRow;
use belay_store::comments::NewComment;

use super::comments::{FileNow, pin, read};
use super::{Outboxes, check_length};
use crate::failure::{Failure, Result, failure, no_text};
use crate::messages::text;
use crate::paths::inside;

pub const UNNAMED_AGENT: &str = "agent";

/// A session's comments that are not resolved. Agents have their own count, so that they cannot crowd out the user.
const MOST_BY_USER: u32 = 1000;
const MOST_BY_AGENTS: u32 = 200;
const LONGEST_BY_AGENT: usize = 4000;
const LONGEST_NAME: usize = 40;
/// Of the quote that Belay takes itself. The version that was commented on has the rest.
const LONGEST_QUOTE: usize = 8 << 10;

impl Outboxes {
    /// The user's, on what the window showed.
    pub fn add_comment(
        &self,
        session: &SessionRow,
        anchor: CommentAnchor,
        text: String,
    ) -> Result<()> {
        let CommentAnchor { path, line, lines, place, mut quote } = anchor;
        quote.truncate(quote.floor_char_boundary(super::MAX_TEXT_BYTES));
        let path = path.as_ref().map(inside).transpose()?;
        let (line, lines) = (line.map(|line| line.max(1)), lines.max(1));
        let mut row =
            NewComment { path, version: None, line, lines, place, quote, text, agent: None };
        let mut version = None;
        if let Some(path) = &row.path
            && let FileNow::Text(id, bytes) = read(&*self.sessions.workspace(session)?, path)
            && pin(&mut row, &bytes)
        {
            version = Some((id, bytes));
        }
        self.store_comment(session.id, row, version).map(drop)
    }

    /// The lines count in the stored version `seen`, or else in the file as it is now.
    pub fn comment_on_lines(
        &self,
        CommentOnLines { session, path, line, lines, text }: CommentOnLines,
        agent: Option<&str>,
        seen: Option<ContentId>,
    ) -> Result<ReviewComment> {
        let (session, path) = (self.sessions.get(session)?, inside(&path)?);
        let file = match seen {
            Some(id) => FileNow::Text(id, self.store.content(id)?),
            None => read(&*self.sessions.workspace(&session)?, &path),
        };
        let hint = "Name a line of a text file, as it is now.";
        let (id, bytes) = match file {
            FileNow::Text(id, bytes) if !bytes.contains(&0) => (id, bytes),
            _ => return Err(no_text(&path, !matches!(file, FileNow::Missing), hint)),
        };
        let (file, lines) = (Lines::with_plain_endings(&bytes), lines.max(1));
        let end = line.checked_sub(1).and_then(|first| first.checked_add(lines));
        let Some(end) = end.filter(|&end| end <= file.all().end) else {
            let message =
                format!("{path} has {}, counted from 1.", counted(file.all().len(), "line"));
            return Err(failure(ErrorCode::Invalid, message, hint));
        };
        let quote = String::from_utf8_lossy(file.slice(&(line - 1..end)));
        let quote = quote.strip_suffix('\n').unwrap_or(&quote);
        let row = NewComment {
            path: Some(path),
            version: None,
            line: Some(line),
            lines,
            place: None,
            quote: quote[..quote.floor_char_boundary(LONGEST_QUOTE)].into(),
            text: if agent.is_some() { text::plain(&text) } else { text },
            agent: agent.map(author_name),
        };
        let id = self.store_comment(session.id, row, Some((id, bytes)))?;
        self.announce(session.id);
        self.comments(&session, |row| row.id == id)?.pop().ok_or_else(no_comment)
    }

    fn store_comment(
        &self,
        session: SessionId,
        mut row: NewComment,
        version: Option<(ContentId, Vec<u8>)>,
    ) -> Result<CommentId> {
        check_words(&row.text)?;
        let by_agent = row.agent.is_some();
        if by_agent && row.text.chars().count() > LONGEST_BY_AGENT {
            let message = format!("The comment is over {LONGEST_BY_AGENT} characters.");
            return Err(failure(ErrorCode::TooLarge, message, "Say it in a few sentences."));
        }
        let _only_writer = self.commenting.lock();
        let most = if by_agent { MOST_BY_AGENTS } else { MOST_BY_USER };
        if self.store.open_comments(session, by_agent)? >= most {
            let message = format!("{most} comments are open in this session already.");
            return Err(failure(ErrorCode::Busy, message, "Some have to be resolved first."));
        }
        if let Some((id, bytes)) = version {
            let intake = self.store.content_writer();
            intake.add(id, &bytes)?;
            intake.finish()?;
            row.version = Some(id);
        }
        Ok(self.store.add_comment(session, &row)?)
    }

    pub fn edit_comment(&self, session: SessionId, id: CommentId, text: &str) -> Result<()> {
        check_words(text)?;
        if self.store.edit_comment(session, id, text)? {
            return Ok(());
        }
        let message = "This comment has already been sent or removed, or is not yours.";
        Err(failure(ErrorCode::Stale, message, "Add another."))
    }

    pub fn set_comment_resolved(
        &self,
        session: SessionId,
        id: CommentId,
        is_resolved: bool,
    ) -> Result<()> {
        self.store
            .set_comment_resolved(session, id, is_resolved)?
            .then_some(())
            .ok_or_else(no_comment)
    }

    pub fn send_comment(&self, session: SessionId, id: CommentId) -> Result<()> {
        self.store.make_comment_due(session, id)?.then_some(()).ok_or_else(no_comment)
    }
}

/// A program chooses its own name, and must not pass for the user by that.
fn author_name(title: &str) -> String {
    let is_plain = |c: &char| c.is_ascii_graphic() || *c == ' ';
    let name: String = title.chars().filter(is_plain).collect();
    match name.trim() {
        name if ["", "user", "you", "me"].contains(&&*name.to_lowercase()) => UNNAMED_AGENT.into(),
        name => clip(name, LONGEST_NAME),
    }
}

fn no_comment() -> Failure {
    let message = "This session has no such comment.";
    failure(ErrorCode::NotFound, message, "`belay comments` lists them.")
}

fn check_words(text: &str) -> Result<()> {
    if text.trim().is_empty() {
        let hint = "Write something, or remove it.";
        return Err(failure(ErrorCode::Invalid, "The comment is empty.", hint));
    }
    check_length(text)
}

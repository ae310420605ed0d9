//! Review comments: where they are now.

use std::collections::HashMap;
use std::io::{ErrorKind, Read};

use belay_ids::{CommentId, StepId};
use belay_protocol::outbox::{CommentAnchor, CommentState, ListComments, ReviewComment};
use belay_review::{ContentId, Entry, Lines, MAX_TEXT_BYTES, RelPath};
use belay_store::SessionRow;
use belay_store::comments::{CommentRow, NewComment};
use belay_workspace::Workspace;

use super::Outboxes;
use super::follow::{self, Location};
use crate::failure::{Result, wire_path};

/// A commented file as it is on the disk.
pub enum FileNow {
    Text(ContentId, Vec<u8>),
    Missing,
    /// Binary, too large or unreadable. Its comments stay where they were made.
    Opaque,
}

impl Outboxes {
    /// Those that go with the next message.
    pub fn due_comments(&self, session: &SessionRow) -> Result<Vec<ReviewComment>> {
        self.comments(session, CommentRow::is_due)
    }

    /// No agent reads another's comment before the user has passed it on.
    pub fn list_comments(
        &self,
        call: ListComments,
        is_for_agent: bool,
    ) -> Result<Vec<ReviewComment>> {
        self.comments(&self.sessions.get(call.session)?, |row| !(is_for_agent && row.is_held))
    }

    pub(super) fn comments(
        &self,
        session: &SessionRow,
        is_wanted: impl Fn(&CommentRow) -> bool,
    ) -> Result<Vec<ReviewComment>> {
        let mut rows = self.store.comments(session.id)?;
        rows.retain(is_wanted);
        if rows.is_empty() {
            return Ok(Vec::new());
        }
        let workspace = self.sessions.workspace_if_open(session);
        let mut files = HashMap::new();
        let describe = |CommentRow { id, comment: row, is_held, is_sent, is_resolved, turn }| {
            let (path, now) = match (&workspace, &row.path) {
                (Some(workspace), Some(path)) => {
                    let (path, now) = &*files
                        .entry((path.clone(), row.version))
                        .or_insert_with(|| self.find_commented_file(workspace, path, row.version));
                    (Some(path.clone()), now)
                }
                _ => (row.path.clone(), &FileNow::Opaque),
            };
            let (line, gone) = match now {
                FileNow::Text(content, bytes) if row.version != Some(*content) => {
                    match self.locate_once((id, &row), *content, bytes) {
                        Location::At(line) => (line + 1, false),
                        Location::Gone(line) => (line + 1, true),
                    }
                }
                FileNow::Missing => (row.line.unwrap_or(1), row.version.is_some()),
                _ => (row.line.unwrap_or(1), false),
            };
            let state = match is_sent {
                _ if is_resolved => CommentState::Resolved,
                true if gone => CommentState::Changed,
                true => CommentState::Sent,
                false => CommentState::Waiting,
            };
            let NewComment { lines, place, quote, text, agent, .. } = row;
            let path = path.map(|path| wire_path(&path));
            let anchor =
                CommentAnchor { path, line: row.line.and(Some(line)), lines, place, quote };
            ReviewComment { id, anchor, text, gone, agent, state, is_held, turn }
        };
        Ok(rows.into_iter().map(describe).collect())
    }

    fn locate_once(
        &self,
        (id, row): (CommentId, &NewComment),
        content: ContentId,
        bytes: &[u8],
    ) -> Location {
        let known = self.found.lock().get(&id).copied();
        if let Some((_, location)) = known.filter(|(seen, _)| *seen == content) {
            return location;
        }
        let old = row.version.and_then(|version| self.store.content(version).ok());
        let location = locate(row, old.as_deref().map(Lines::with_plain_endings), bytes);
        self.found.lock().insert(id, (content, location));
        location
    }

    /// The commented file, under its new name if it has been renamed. Another file may have taken the old one.
    fn find_commented_file(
        &self,
        workspace: &Workspace,
        path: &RelPath,
        version: Option<ContentId>,
    ) -> (RelPath, FileNow) {
        let now = read(workspace, path);
        if matches!(now, FileNow::Text(content, _) if version == Some(content)) {
            return (path.clone(), now);
        }
        let stored = self
            .last_seen(workspace, path, version, matches!(now, FileNow::Missing))
            .and_then(|step| workspace.current_name(path, step).ok());
        let (name, now) = match stored.filter(|name| name != path) {
            Some(name) => (name.clone(), read(workspace, &name)),
            None => (path.clone(), now),
        };
        // No step has a rename that only the watcher has seen.
        let view = workspace.view();
        let moved = |change: &belay_review::Change| {
            let old = change.old_path.as_ref().filter(|old| name.is_within(old))?;
            Some(name.moved(old, &change.path))
        };
        let renamed = || {
            view.changes().iter().filter_map(moved).max_by_key(|to| workspace.open_file(to).is_ok())
        };
        match matches!(now, FileNow::Missing).then(renamed).flatten() {
            Some(name) => (name.clone(), read(workspace, &name)),
            None => (name, now),
        }
    }

    /// The latest step after which `path` is known to have been the commented file.
    fn last_seen(
        &self,
        workspace: &Workspace,
        path: &RelPath,
        version: Option<ContentId>,
        is_missing: bool,
    ) -> Option<StepId> {
        let history = self.store.path_entries(workspace.id(), path, StepId::ZERO).ok()?;
        let last = |is_it: &dyn Fn(&Entry) -> bool| {
            history.iter().rev().find_map(|(step, it)| match is_it(&it.after.disk) {
                true => Some(step.id),
                false => is_it(&it.before.disk).then_some(step.id.previous()),
            })
        };
        let by_content =
            version.and_then(|version| last(&|entry| entry.content() == Some(version)));
        by_content.or_else(|| last(&Entry::exists).filter(|_| is_missing))
    }
}

/// Whether the comment is about these bytes. The file may have changed while the comment was being written.
pub fn pin(row: &mut NewComment, bytes: &[u8]) -> bool {
    let Some(line) = row.line else {
        return row.place.is_some() && follow::holds(&String::from_utf8_lossy(bytes), &row.quote);
    };
    let file = Lines::with_plain_endings(bytes);
    let end = (line - 1).saturating_add(row.lines).min(file.all().end);
    let source = String::from_utf8_lossy(file.slice(&((line - 1).min(end)..end)));
    // The line's number may be that of a past turn, and a look-alike may stand there now.
    let is_elsewhere = || {
        let quote = Lines::with_plain_endings(row.quote.as_bytes());
        let copies = follow::occurrences(&file, quote.slice(&quote.all()));
        !copies.is_empty() && !copies.contains(&(line - 1))
    };
    line <= end
        && (row.place.is_some() || (follow::resembles(&source, &row.quote) && !is_elsewhere()))
}

/// Without the version that was commented on, there is only the quote to go by.
fn locate(row: &NewComment, old: Option<Lines>, bytes: &[u8]) -> Location {
    let Some(first) = row.line.map(|line| line - 1) else {
        let is_there =
            row.version.is_none() || follow::holds(&String::from_utf8_lossy(bytes), &row.quote);
        return if is_there { Location::At(0) } else { Location::Gone(0) };
    };
    let new = Lines::with_plain_endings(bytes);
    if let Some(old) = old {
        let part = row.place.as_ref().map(|_| row.quote.as_str());
        return follow::follow(&old, &new, first..first.saturating_add(row.lines), part);
    }
    let quote = Lines::with_plain_endings(row.quote.as_bytes());
    let copies = follow::occurrences(&new, quote.slice(&quote.all()));
    follow::nearest(copies, first).map_or(Location::Gone(first), Location::At)
}

pub fn read(workspace: &Workspace, path: &RelPath) -> FileNow {
    let mut bytes = Vec::new();
    let read = workspace.open_file(path).and_then(|file| match file.metadata()?.len() {
        0..=MAX_TEXT_BYTES => file.take(MAX_TEXT_BYTES).read_to_end(&mut bytes),
        _ => Err(ErrorKind::FileTooLarge.into()),
    });
    match read {
        Ok(_) if !bytes.contains(&0) => FileNow::Text(ContentId::of(&bytes), bytes),
        Err(cause) if cause.kind() == ErrorKind::NotFound => FileNow::Missing,
        _ => FileNow::Opaque,
    }
}

//! Tells an agent what the user took back, so that it does not put it back.

use std::ops::Range;

use belay_guard::Redactor;
use belay_ids::{SessionId, StepId};
use belay_protocol::outbox::RevertNote;
use belay_review::{Entry, Hunk, Lines, Side, diff};
use belay_store::Store;
use belay_store::outbox::NoteRow;

use super::Outboxes;
use super::reverted_lines::{RevertedItem, reverted_lines};
use crate::failure::Result;
use crate::messages::text;
use crate::secrets::IgnoredFiles;

// A note is a reminder, not a patch: the agent can read the files.
const MOST_FILES: usize = 20;
const MOST_EDITS: usize = 5;
const MOST_LINES: usize = 6;
/// Past this many bytes a note only names its files, and a run of notes only gives their summaries.
pub const ROOM: usize = 3000;
/// One file's changes take no more, so that any note fits what a hook may add to a prompt.
const FILE_ROOM: usize = 3000;
/// A larger file is only named, since the prompt hook waits while a note is worded.
const LARGEST_COMPARED: u64 = 1 << 20;

impl Outboxes {
    /// Notes are read off the operations, so none is missed whichever client made them.
    pub fn due_notes(&self, session: SessionId) -> Result<Vec<NoteRow>> {
        let mut notes = self.store.due_notes(session)?;
        for note in notes.iter_mut().filter(|note| note.details.is_none()) {
            // While there is no redactor nothing is worded, and the note waits.
            let Ok(redactor) = self.secrets.redactor(session) else { break };
            let mut ignored_files = self.secrets.ignored_files(&self.sessions.get(session)?);
            let details = details(self.store, note.step, &mut ignored_files, &redactor)?;
            self.store.describe_note(session, note.step, &details)?;
            note.details = Some(details);
        }
        notes.retain(|note| note.details.as_ref().is_some_and(|details| !details.is_empty()));
        Ok(notes)
    }
}

pub fn show(note: NoteRow) -> RevertNote {
    let (summary, details) = match note.undone {
        true => (format!("Undone: {}", note.summary), String::new()),
        false => (note.summary, note.details.unwrap_or_default()),
    };
    RevertNote { id: note.step, summary: text::one_line(&summary), details }
}

/// Empty if the operation only took back the user's own edits.
fn details(
    store: &Store,
    step: StepId,
    ignored_files: &mut IgnoredFiles,
    redactor: &Redactor,
) -> Result<String> {
    let mut transitions = store.transitions(step)?;
    transitions.retain(|transition| {
        let (before, after) = (&transition.before, &transition.after);
        let is_users = !before.hunks.is_empty() && before.hunks.iter().all(Hunk::is_only_users);
        transition.moves(Side::Disk) && !(is_users && after.hunks.len() < before.hunks.len())
    });
    let items = reverted_lines(&transitions);
    let mut details = String::new();
    let name = |path: &dyn ToString| text::one_line(&path.to_string());
    for item in items.iter().take(MOST_FILES) {
        details += &match item {
            RevertedItem::Name { from, to } => {
                format!("{}: renamed to {}\n", name(from), name(to))
            }
            RevertedItem::Repository(path) => format!("{}: put back\n", name(path)),
            RevertedItem::File { path, names, was, is } => {
                let may_quote = details.len() < ROOM
                    && !names.iter().any(|it| ignored_files.has(it.as_bytes()));
                describe(store, &name(path), (was, is), may_quote.then_some(redactor))
            }
        };
    }
    if let more @ 1.. = items.len().saturating_sub(MOST_FILES) {
        details += &format!("(and {more} more)");
    }
    Ok(details.trim_end().into())
}

/// With no `redactor` it quotes nothing.
fn describe(
    store: &Store,
    path: &str,
    (was, is): (&Entry, &Entry),
    redactor: Option<&Redactor>,
) -> String {
    let lines = |entry: &Entry| {
        let file =
            entry.text().filter(|file| redactor.is_some() && file.size <= LARGEST_COMPARED)?;
        store.content(file.content).ok().map(Lines::new)
    };
    if !is.exists() {
        return format!("{path}: deleted\n");
    } else if !was.exists() {
        return format!("{path}: brought back\n");
    } else if was.content().is_some() && was.content() == is.content()
        || was.is_folder() && is.is_folder()
    {
        return format!("{path}: its permissions put back\n");
    }
    let (Some(old), Some(new), Some(redactor)) = (lines(was), lines(is), redactor) else {
        return format!("{path}: put back\n");
    };
    let words = |lines: &Lines, range: Range<u32>| {
        String::from_utf8_lossy(lines.slice(&range)).into_owned()
    };
    if words(&old, old.all()).lines().eq(words(&new, new.all()).lines()) {
        return format!("{path}: its line endings put back\n");
    }
    let edits = diff(&old, &new);
    let redactor = redactor.with_keys_in(old.slice(&old.all())).with_keys_in(new.slice(&new.all()));
    let show = |edit: &belay_review::Edit| {
        let gone =
            text::excerpt(&redactor.redact(&words(&old, edit.old.clone())), "- ", MOST_LINES);
        let back =
            text::excerpt(&redactor.redact(&words(&new, edit.new.clone())), "+ ", MOST_LINES);
        format!("{path}, line {}:\n{gone}{back}", edit.new.start + 1)
    };
    let mut used = 0;
    let fits = |shown: &String| {
        used += shown.len();
        used <= FILE_ROOM
    };
    let shown: Vec<_> = edits.iter().take(MOST_EDITS).map(show).take_while(fits).collect();
    match edits.len() - shown.len() {
        0 => shown.concat(),
        _ if shown.is_empty() => format!("{path}: put back\n"),
        more => format!("{}(and {more} more in {path})\n", shown.concat()),
    }
}

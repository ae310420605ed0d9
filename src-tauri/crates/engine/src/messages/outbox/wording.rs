//! Words comments and revert notes for an agent.

use std::io::Read;

use belay_guard::{Outgoing, Redactor};
use belay_protocol::outbox::ReviewComment;
use belay_review::{MAX_TEXT_BYTES, RelPath};
use belay_store::outbox::NoteRow;
use belay_workspace::Workspace;

use super::notes;
use crate::messages::prompt::{COMMENTS, REVERTED, UNDONE};
use crate::messages::text;
use crate::secrets::IgnoredFiles;

/// Enough to find the place. The agent can read the rest in the file.
const MOST_QUOTED_LINES: usize = 30;

/// The place and the quote are Belay's, and so is an agent's text. Only the user's own words go as typed.
pub fn comment(
    ReviewComment { anchor, text, gone, agent, .. }: &ReviewComment,
    workspace: &Workspace,
    ignored_files: &mut IgnoredFiles,
    redactor: &Redactor,
) -> Outgoing {
    let file = anchor.path.as_ref().map(ToString::to_string);
    let lines = anchor.line.map(|line| match anchor.lines {
        _ if *gone => format!("near line {line}"),
        1 => format!("line {line}"),
        count => format!("lines {line}-{}", line.saturating_add(count - 1)),
    });
    let place: Vec<_> = [file, lines, anchor.place.clone()].into_iter().flatten().collect();
    let place = if place.is_empty() { "what you wrote".into() } else { place.join(", ") };
    let since = if *gone { " (this text has since been changed or removed)" } else { "" };
    let quote = match &anchor.path {
        Some(path) if ignored_files.has(&path.0) => Outgoing::default(),
        Some(path) => redactor.with_keys_in(&read(workspace, &path.0)).redact(&anchor.quote),
        None => redactor.redact(&anchor.quote),
    };
    let parts = [
        redactor.redact(&format!("On {}{since}:\n", text::one_line(&place))),
        quote.reshape(|quote| text::excerpt(quote, "> ", MOST_QUOTED_LINES)),
        match agent {
            Some(agent) => redactor.redact(&format!("Passed on from {agent}: {}", text.trim())),
            None => Outgoing::verbatim(text.trim()),
        },
    ];
    Outgoing::join(parts, "")
}

fn read(workspace: &Workspace, path: &[u8]) -> Vec<u8> {
    let mut bytes = Vec::new();
    let file = RelPath::new(path).and_then(|path| workspace.open_file(&path).ok());
    let _ = file.map(|file| file.take(MAX_TEXT_BYTES).read_to_end(&mut bytes));
    bytes
}

pub fn comments(each: impl Iterator<Item = Outgoing>) -> Outgoing {
    section(COMMENTS, each)
}

pub fn notes(all: &[NoteRow], redactor: &Redactor) -> Outgoing {
    let of_kind = |undone: bool| {
        let mut used = 0;
        all.iter().filter(move |note| note.undone == undone).map(move |note| {
            let summary = text::one_line(&note.summary);
            let details = note.details.as_deref().filter(|_| !undone && used <= notes::ROOM);
            used += details.map_or(0, str::len);
            redactor
                .redact(&details.map_or(format!("{summary}."), |it| format!("{summary}:\n{it}")))
        })
    };
    Outgoing::paragraphs([section(UNDONE, of_kind(true)), section(REVERTED, of_kind(false))])
}

fn section(heading: &'static str, each: impl Iterator<Item = Outgoing>) -> Outgoing {
    match Outgoing::paragraphs(each) {
        body if body.is_empty() => body,
        body => Outgoing::paragraphs([heading.into(), body]),
    }
}

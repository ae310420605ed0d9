//! How an agent reads comments and notes, and how the user's own words are told from them again.

use std::io::Read;

use belay_guard::{Door, Outgoing};
use belay_protocol::outbox::ReviewComment;
use belay_review::{MAX_TEXT_BYTES, RelPath};
use belay_store::outbox::NoteRow;
use belay_workspace::Workspace;

use super::{notes, text};
use crate::guard::Unquotable;
use crate::record;

const MOST_QUOTED_LINES: usize = 30;

const COMMENTS: &str = "My review comments:";
const UNDONE: &str =
    "I have undone these earlier reverts, so their changes are in the files again.";
const REVERTED: &str = "I took back these changes on purpose. Do not make them again unless I ask. Lines with - are gone \
    from the file, and lines with + are back.";
pub const SKILLS: &str = "Use what follows for this task. Belay attached it to my message.";

/// A prompt without all that Belay attached to it.
pub fn own_words(prompt: &str) -> &str {
    before(with_comments(prompt), COMMENTS)
}

/// The same, but with the user's comments.
pub fn with_comments(prompt: &str) -> &str {
    let words = [UNDONE, REVERTED, SKILLS, record::CHANGES].into_iter().fold(prompt, before);
    if record::is_brief(words) { "" } else { words }
}

/// What to call a turn, if its prompt holds more than the user's own words.
pub fn title_of(prompt: &str) -> Option<&str> {
    match own_words(prompt) {
        words if words == prompt || record::is_brief(prompt) => None,
        "" if prompt.contains(COMMENTS) => Some("Review comments"),
        "" if prompt.contains(REVERTED) || prompt.contains(UNDONE) => Some("Notes of reverts"),
        "" => Some("Attached context"),
        words => Some(words),
    }
}

fn before<'a>(text: &'a str, heading: &str) -> &'a str {
    text.split_once(heading).map_or(text, |(before, _)| before.trim_end())
}

/// The place and the quote are Belay's, and the rest is the user's.
pub fn comment(
    ReviewComment { anchor, text, gone, .. }: &ReviewComment,
    workspace: &Workspace,
    unquotable: &mut Unquotable,
    door: &Door,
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
        Some(path) if unquotable.has(&path.0) => Outgoing::default(),
        Some(path) => door.knowing_keys_in(&read(workspace, &path.0)).pass(&anchor.quote),
        None => door.pass(&anchor.quote),
    };
    let parts = [
        door.pass(&format!("On {}{since}:\n", text::one_line(&place))),
        quote.reshape(|quote| text::excerpt(quote, "> ", MOST_QUOTED_LINES)),
        Outgoing::verbatim(text.trim()),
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

pub fn notes(all: &[NoteRow], door: &Door) -> Outgoing {
    let of_kind = |undone: bool| {
        let mut used = 0;
        all.iter().filter(move |note| note.undone == undone).map(move |note| {
            let summary = text::one_line(&note.summary);
            let details = note.details.as_deref().filter(|_| !undone && used <= notes::ROOM);
            used += details.map_or(0, str::len);
            door.pass(&details.map_or(format!("{summary}."), |it| format!("{summary}:\n{it}")))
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

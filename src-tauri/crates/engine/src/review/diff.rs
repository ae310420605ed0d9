//! One file's two sides, decoded for display.

use belay_protocol::review::{Block, FileDiff, GetFileDiff, Side};
use belay_protocol::{ErrorCode, OsText};
use belay_review::{
    ContentId, Edit, Entry, FileState, Lines, MAX_TEXT_BYTES, Reviewer, Span, Texts,
};
use encoding_rs::{Encoding, UTF_8};

use super::{Reviews, describe, scope};
use crate::failure::{Result, failure};
use crate::paths::inside;

impl Reviews {
    pub fn file_diff(
        &self,
        GetFileDiff { session, path: label, encoding, scope: wanted }: GetFileDiff,
    ) -> Result<FileDiff> {
        let (workspace, reviewer) = self.open(session)?;
        let path = inside(&label)?;
        let encoding = named_encoding(encoding)?;
        let changed = workspace.read_view(scope(wanted, &reviewer), |view, texts| {
            let mut changes = view.changes().iter();
            let listed = changes.find(|change| change.path == path && change.label() == label.0);
            let Some(state) = listed.map(|change| &change.state).or(view.pending.get(&path)) else {
                return Ok(None);
            };
            let bytes = [small_bytes(&state.base, texts)?, small_bytes(&state.disk, texts)?];
            Ok(Some((state.clone(), bytes)))
        })?;
        let (state, [old, new]) = match changed {
            Some(changed) => changed,
            None => {
                let (state, bytes) = workspace.read_unchanged(&path, MAX_TEXT_BYTES)?;
                (state.into(), [bytes.clone(), bytes])
            }
        };
        Ok(display(label, &state, [&old, &new], encoding, &reviewer))
    }
}

pub fn named_encoding(name: Option<String>) -> Result<&'static Encoding> {
    let Some(name) = name else { return Ok(UTF_8) };
    Encoding::for_label_no_replacement(name.as_bytes()).ok_or_else(|| {
        let message = format!("There is no encoding {name:?}.");
        failure(ErrorCode::Invalid, message, "Try windows-1252 or shift_jis.")
    })
}

fn small_bytes(entry: &Entry, texts: &Texts) -> belay_review::Result<Vec<u8>> {
    let file = entry.file().filter(|file| file.size <= MAX_TEXT_BYTES);
    file.map_or(Ok(Vec::new()), |file| texts.bytes(file).map(std::sync::Arc::unwrap_or_clone))
}

pub fn display(
    path: OsText,
    state: &FileState,
    [old, new]: [&[u8]; 2],
    encoding: &'static Encoding,
    reviewer: &Reviewer,
) -> FileDiff {
    // Hunks count lines by the byte LF, so their text must be decoded in a way that keeps those lines.
    let by_lines = state.hunks.iter().any(|hunk| hunk.edit().is_some());
    let mut problems = Vec::new();
    let mut side = |entry: &Entry, bytes: &[u8]| {
        let encoding = Encoding::for_bom(bytes).map_or(encoding, |(marked, _)| marked);
        let encoding = if by_lines && !encoding.is_ascii_compatible() { UTF_8 } else { encoding };
        let (side, had_errors) = side(entry, bytes, encoding);
        problems.extend(
            had_errors
                .then(|| format!("Some bytes are not {}, and show as \u{fffd}.", encoding.name())),
        );
        side
    };
    let (old, new) = (side(&state.base, old), side(&state.disk, new));
    problems.dedup();

    let lines = |side: &Side| match side {
        Side::Text { text, .. } => Lines::new(text.clone().into_bytes()),
        _ => Lines::new(Vec::new()),
    };
    let mut blocks = Vec::new();
    for hunk in &state.hunks {
        let edits = match &hunk.span {
            Span::Lines(edit) => vec![edit.clone()],
            Span::Whole => belay_review::diff(&lines(&old), &lines(&new)),
            Span::Mode | Span::Rename => Vec::new(),
        };
        blocks.extend(edits.into_iter().map(|Edit { old, new }| Block {
            hunk: hunk.id.to_string(),
            old_index: old.start,
            old_lines: old.len() as u32,
            new_index: new.start,
            new_lines: new.len() as u32,
        }));
    }
    let (hunks, version) = (describe::hunks(state, reviewer), state.disk.content().map(version));
    FileDiff { path, old, new, hunks, blocks, problems, version }
}

/// How the protocol names a file's bytes.
pub fn version(content: ContentId) -> String {
    hex::encode(content.0)
}

/// With whether any of `bytes` did not decode.
pub fn side(entry: &Entry, bytes: &[u8], encoding: &'static Encoding) -> (Side, bool) {
    let side = match entry {
        Entry::Absent => Side::Absent,
        Entry::Link(target) => Side::Link { target: OsText(target.to_vec()) },
        Entry::Folder { .. } => Side::Folder,
        Entry::Uncaptured(skipped) => {
            Side::Uncaptured { reason: describe::reason(skipped.reason).into() }
        }
        Entry::File(file) if file.size > MAX_TEXT_BYTES => {
            Side::Large { size: file.size, mode: file.mode }
        }
        Entry::File(file) if file.text.is_none() && encoding.is_ascii_compatible() => {
            Side::Binary { size: file.size, mode: file.mode }
        }
        Entry::File(file) => {
            // A byte order mark stays in the text, since gaining or losing it is a change.
            let (text, had_errors) = encoding.decode_without_bom_handling(bytes);
            return (Side::Text { text: text.into_owned(), mode: file.mode }, had_errors);
        }
    };
    (side, false)
}

//! Text in the changes or in the project, and the definitions and uses of a name.

use std::ops::Range;

use belay_preview::code::CodeReader;
use belay_protocol::ErrorCode;
use belay_protocol::navigate::*;
use belay_protocol::overview::{Occurrence, PlaceSide};
use belay_protocol::words::clip;
use belay_review::{Lines, RelPath, Reviewer};
use belay_workspace::{ScanMode, Scope, Workspace};
use regex::bytes::{Regex, RegexBuilder};

use super::lines::{listed_hunks, text_lines, text_of};
use super::project::{Sweep, any_of};
use super::{Reviews, scope};
use crate::failure::{Result, failure, wire_path};
use crate::paths::own_program;

/// More than anyone reads. A narrower search finds the rest.
const MAX_RESULTS: usize = 500;
const MAX_QUERY_BYTES: usize = 1000;
/// Of a match's line, in characters.
const SHOWN_BEFORE: usize = 60;
const SHOWN_AFTER: usize = 160;

impl Reviews {
    pub fn search(&self, call: SearchCode) -> Result<CodeMatches> {
        let (workspace, reviewer) = self.open(call.session)?;
        if call.text.is_empty() {
            return Ok(CodeMatches::default());
        }
        let pattern = pattern(&call.text, call.is_regex == Some(true))?;
        workspace.refresh(ScanMode::Incremental)?;
        let sweep = Sweep::start(&workspace);
        let mut matches = match call.within {
            SearchArea::Changes => {
                let scope = scope(call.scope, &reviewer);
                in_changes((&workspace, &reviewer), scope, &sweep, &pattern)?
            }
            SearchArea::Project => {
                let in_file = |(path, bytes): (RelPath, Vec<u8>)| {
                    let text = Lines::new(bytes);
                    in_lines(&pattern, (&path, PlaceSide::New), &text, text.all())
                };
                sweep.matching(&pattern).flat_map(in_file).take(MAX_RESULTS + 1).collect()
            }
        };
        let more = sweep.is_cut_short() || matches.len() > MAX_RESULTS;
        matches.truncate(MAX_RESULTS);
        Ok(CodeMatches { matches, more })
    }

    pub fn find_symbol(&self, FindSymbol { session, name }: FindSymbol) -> Result<Occurrences> {
        let (workspace, _) = self.open(session)?;
        let is_name = !name.is_empty()
            && name.len() <= MAX_QUERY_BYTES
            && !name.contains(char::is_whitespace);
        let pattern = any_of([&*name].into_iter()).filter(|_| is_name).ok_or_else(|| {
            let message = format!("{:?} is not a name.", clip(&name, SHOWN_BEFORE));
            failure(ErrorCode::Invalid, message, "Give one word, or search for the text.")
        })?;
        workspace.refresh(ScanMode::Incremental)?;
        let (sweep, mut reader) = (Sweep::start(&workspace), CodeReader::start(&own_program())?);
        let (mut definitions, mut uses) = (Vec::<Occurrence>::new(), Vec::new());
        // It goes on past the limit, since a definition may come last.
        for (path, bytes) in sweep.matching(&pattern) {
            for found in reader.occurrences(&name, wire_path(&path), &bytes)? {
                let list = if found.defines.is_some() { &mut definitions } else { &mut uses };
                list.extend((list.len() <= MAX_RESULTS).then_some(found));
            }
        }
        let more = sweep.is_cut_short() || definitions.len() + uses.len() > MAX_RESULTS;
        let occurrences = definitions.into_iter().chain(uses).take(MAX_RESULTS).collect();
        Ok(Occurrences { occurrences, more })
    }
}

fn pattern(text: &str, is_regex: bool) -> Result<Regex> {
    if text.len() > MAX_QUERY_BYTES {
        let message = format!("A search takes at most {MAX_QUERY_BYTES} bytes.");
        return Err(failure(ErrorCode::Invalid, message, "Search for a part of it."));
    }
    let source = if is_regex { text.into() } else { regex::escape(text) };
    let mut builder = RegexBuilder::new(&source);
    builder.case_insensitive(!text.contains(char::is_uppercase)).multi_line(true).crlf(true);
    builder.build().map_err(|cause| {
        let cause = cause.to_string();
        let reason = cause.lines().last().unwrap_or_default().trim_start_matches("error: ");
        let message = format!("That is not a regular expression: {reason}.");
        failure(ErrorCode::Invalid, message, "Put a backslash before a bracket to search for it.")
    })
}

fn in_changes(
    (workspace, reviewer): (&Workspace, &Reviewer),
    scope: Scope,
    sweep: &Sweep,
    pattern: &Regex,
) -> Result<Vec<CodeMatch>> {
    Ok(workspace.read_view(scope, |view, texts| {
        let mut matches = Vec::new();
        for change in view.changes().iter().filter(|change| !change.is_folder) {
            if matches.len() > MAX_RESULTS || !sweep.has_time() {
                break;
            }
            let (path, state) = (&change.path, &change.state);
            let old = Lines::new(text_of(&state.base, texts)?);
            let new = Lines::new(text_of(&state.disk, texts)?);
            for edit in listed_hunks(state, reviewer).map(|hunk| text_lines(state, hunk)) {
                matches.extend(in_lines(pattern, (path, PlaceSide::Old), &old, edit.old));
                matches.extend(in_lines(pattern, (path, PlaceSide::New), &new, edit.new));
            }
        }
        Ok(matches)
    })?)
}

fn in_lines(
    pattern: &Regex,
    (path, side): (&RelPath, PlaceSide),
    text: &Lines,
    lines: Range<u32>,
) -> Vec<CodeMatch> {
    let find = |(index, line): (u32, &[u8])| {
        let line = line.strip_suffix(b"\n").unwrap_or(line);
        let line = line.strip_suffix(b"\r").unwrap_or(line);
        let found = pattern.find(line)?;
        let before = String::from_utf8_lossy(line[..found.start()].trim_ascii_start());
        let cut = before.char_indices().nth_back(SHOWN_BEFORE);
        Some(CodeMatch {
            path: wire_path(path),
            side,
            line: index + 1,
            before: cut.map_or(before.to_string(), |(at, _)| format!("…{}", &before[at..])),
            matched: clip(&String::from_utf8_lossy(found.as_bytes()), SHOWN_AFTER),
            after: clip(&String::from_utf8_lossy(&line[found.end()..]), SHOWN_AFTER),
        })
    };
    lines.clone().zip(text.each(&lines)).filter_map(find).take(MAX_RESULTS + 1).collect()
}

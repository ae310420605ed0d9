//! Error handlers that neither deal with the error nor pass it on.

use belay_protocol::overview::PlaceSide::{self, New, Old};
use belay_protocol::overview::{Flag, FlagCode};
use rayon::prelude::*;
use tree_sitter::Node;

use super::marks::{self, MAX_MARKS, Mark};
use super::stubs::NO_WORK;
use super::{Change, flag};
use crate::pattern::Pattern;
use crate::syntax::{is_block, nodes_at, statements};
use crate::words::quote;

static START: Pattern = Pattern::new(r"\b(except\b|catch\b|rescue\b|Err\(\w+\) *=|err != nil \{)");
const KINDS: &[&str] =
    &["except_clause", "catch_clause", "rescue", "match_arm", "if_expression", "if_statement"];
static CATCHES_ALL: Pattern = Pattern::new(concat!(
    r"\b(Base|Runtime)?Exception\b|\b(Throwable|StandardError|exception)\b|\.\.\.",
    r"|\A(except|rescue( *=> *\w+)?|catch( *\(\w+(: *\w+)?\))?)\z",
));
/// These are how a program asks whether something is there, or is told to stop.
static EXPECTED: Pattern = Pattern::new(concat!(
    r"\b(Import|ModuleNotFound|FileNotFound|Load|Key|Index|Attribute|Name|Lookup|Cancelled)Error\b",
    r"|\b(Stop\w*Iteration|KeyboardInterrupt|Empty|expected)\b",
));
static LOGS: Pattern = Pattern::new(concat!(
    r"\A((self\.|this\.|Rails\.)?_?(?i:console|log|logger|logging|tracing)(\.|::)|e?print(ln|f)?!?\(|puts\b|warn\b|debug\b",
    r"|fmt\.F?[Pp]rint|System\.(out|err)\.|\w+\.printStackTrace|traceback\.print|(std::)?cerr\b)",
));
static PASSES_ON: Pattern = Pattern::new(
    r"\b(raise|throw|reject|exit|abort|panic|Fatal\w*|Panic\w*|bail)\b|\breturn\b.*(?i:\berr)|=> *Err\(|\)\?",
);

#[derive(Clone, Copy, PartialEq)]
enum Response {
    Nothing,
    /// It gives a constant, or goes on with a loop.
    Default,
    Log,
}

pub(super) fn find(change: &Change) -> Vec<Flag> {
    let marks = change.examined().flat_map_iter(|file| {
        [Old, New].into_iter().flat_map(move |side| {
            let version = change.files[file].version(side);
            let bytes = if version.tree().is_some() { version.bytes } else { &[] };
            let starts = START.find_iter(bytes).take(MAX_MARKS);
            starts.filter_map(move |found| mark(change, file, side, found.start()))
        })
    });
    marks::uncancelled(change, marks.collect())
}

fn mark(change: &Change, file: usize, side: PlaceSide, at: usize) -> Option<Mark> {
    let version = change.files[file].version(side);
    let nodes = nodes_at(version, at);
    let is_word = nodes.first()?.start_byte() == at;
    let handler = *nodes.iter().take(6).find(|it| it.is_named() && KINDS.contains(&it.kind()))?;
    let body = body_of(handler);
    let heading = handler.start_byte()..body.map_or(handler.end_byte(), |body| body.start_byte());
    let is_keyword = handler.start_byte() == at;
    let has_error_values = matches!(version.language?.name, "go" | "rust");
    if !is_word || !heading.contains(&at) || !is_keyword && !has_error_values {
        return None;
    }
    let texts: Vec<&[u8]> =
        body.map(statements).iter().flatten().map(|it| &version.bytes[it.byte_range()]).collect();
    let response = response(&texts)?;
    let mut mark =
        Mark::new(change, usize::from(response == Response::Log), file, side, heading.clone());
    let line = version.line_at(at);
    let lines = line..version.line_at(handler.end_byte() - 1) + 1;
    if side == Old || change.edits_in(file, side, &lines).is_empty() {
        return Some(mark);
    }

    let heading = version.bytes[heading].split(|byte| b"\n#".contains(byte)).next()?.trim_ascii();
    let heading = heading.strip_suffix(b":").unwrap_or(heading);
    let is_existing = change.is_on_both_sides(file, mark.scope());
    let passed_on =
        is_existing && change.counterparts(file, side, &lines).any(|it| PASSES_ON.is_in(it));
    let catches_all = !has_error_values && CATCHES_ALL.is_in(heading);
    // Go's way to say that all went well.
    let denies = has_error_values && texts.last().is_some_and(|it| it.ends_with(b"nil"));
    let has_other_branch = handler.child_by_field_name("alternative").is_some()
        || handler.next_named_sibling().is_some_and(|it| it.kind() == "else_clause");
    let what = match response {
        _ if has_other_branch => None,
        _ if !catches_all && (EXPECTED.is_in(heading) || tries_next_way(handler)) => None,
        _ if !is_existing && change.is_test_code(file, side, line) => None,
        Response::Nothing => Some("does nothing with the error".into()),
        Response::Default if catches_all || passed_on || denies => {
            Some(format!("turns the error into {}", quote(texts.last()?)))
        }
        Response::Log if passed_on || catches_all && is_existing && mark.scope().is_some() => {
            Some("only logs the error".into())
        }
        _ => None,
    };
    mark.flag = what.map(|what: String| {
        let name = mark.scope().map(|id| change.symbols.get(id).name.as_str());
        let message = format!("{} {what}, so the caller never learns of it.", quote(heading));
        flag(FlagCode::ErrorSwallowed, version, line, name, message)
    });
    Some(mark)
}

/// Whether what was tried returns a result, and the code after it is the way to go without one.
fn tries_next_way(handler: Node) -> bool {
    handler.parent().is_some_and(|attempt| {
        let last = attempt.child_by_field_name("body").and_then(|body| statements(body).pop());
        last.is_some_and(|it| it.kind() == "return_statement")
            && attempt.next_named_sibling().is_some()
    })
}

fn body_of(handler: Node) -> Option<Node> {
    let field = if handler.kind() == "match_arm" { "value" } else { "consequence" };
    (handler.child_by_field_name(field))
        .or_else(|| handler.named_children(&mut handler.walk()).find(|it| is_block(*it)))
}

/// Absent if the handler does some work.
fn response(statements: &[&[u8]]) -> Option<Response> {
    let is_nothing = |it: &&[u8]| matches!(*it, b"pass" | b"..." | b"()" | b";");
    let goes_on = |it: &[u8]| matches!(it.strip_suffix(b";").unwrap_or(it), b"continue" | b"next");
    let is_default = |it: &&[u8]| NO_WORK.is_in(it) || goes_on(it);
    if statements.iter().all(is_nothing) {
        Some(Response::Nothing)
    } else if statements.iter().all(is_default) {
        Some(Response::Default)
    } else {
        let logs = |it: &&[u8]| LOGS.is_in(it) && !PASSES_ON.is_in(it);
        statements.iter().all(|it| is_default(it) || logs(it)).then_some(Response::Log)
    }
}

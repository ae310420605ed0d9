//! The tools that concern the user's shell.

use belay_protocol::ErrorCode;
use belay_protocol::suggestions::Suggestion;
use belay_terminal::MouseMode;
use serde_json::{Map, Value, json};

use super::arguments::Arguments;
use super::callers::Caller;
use crate::failure::{Result, failure};
use crate::tools::suggestions::no_suggestion;

/// A few screens, which usually hold the last command and its output.
const USUAL_LINES: usize = 120;
const MAX_LINES: usize = 2000;
const MAX_BYTES: usize = 200 << 10;
const NO_SHELL: &str = "The user has no shell open in this session. A suggestion would open one.";

pub fn read_terminal(caller: &Caller, arguments: &Arguments) -> Result<Value> {
    let lines = arguments.count("max_lines")?.unwrap_or(USUAL_LINES).min(MAX_LINES);
    let Some(shell) = caller.tools.terminals.shell(caller.session()) else {
        return Ok(NO_SHELL.into());
    };
    // Before the cut, which could part a key's lines from the one that gives them away.
    let text = caller.tools.secrets.redactor(caller.session())?.redact(&shell.pty.text());
    let wanted: usize = text.split_inclusive('\n').rev().take(lines).map(str::len).sum();
    let start = text.ceil_char_boundary(text.len() - wanted.min(MAX_BYTES));
    Ok(if text.is_empty() { "The shell's screen is empty." } else { &text[start..] }.into())
}

pub fn get_terminal_context(caller: &Caller, _: &Arguments) -> Result<Value> {
    let workspace = caller.holder.monitor.workspace.root().to_string_lossy();
    let os = std::env::consts::OS;
    let Some(shell) = caller.tools.terminals.shell(caller.session()) else {
        let note = NO_SHELL;
        return Ok(
            json!({ "cwd": workspace, "workspace": workspace, "shell": null, "os": os, "note": note }),
        );
    };
    let (terminal, size) = (&shell.pty, shell.pty.size());
    Ok(json!({
        "cwd": terminal.folder().as_deref().map(|folder| folder.to_string_lossy()),
        "workspace": workspace,
        "shell": caller.tools.terminals.launch_record(shell.id).ok().map(|record| record.title),
        "os": os,
        "cols": size.cols,
        "rows": size.rows,
        "mouse_mode": match terminal.mouse_mode() {
            MouseMode::Off => "off",
            MouseMode::Click => "click",
            MouseMode::Drag => "drag",
            MouseMode::Motion => "motion",
        },
        "bracketed_paste": terminal.bracketed_paste(),
        "running": terminal.job(),
    }))
}

pub fn check_for_updates(caller: &Caller, _: &Arguments) -> Result<Value> {
    let (tools, session, mut news) = (caller.tools, caller.session(), Map::new());
    // This comes first, as it alone can fail: what has been taken is never told again.
    let decided = tools.store.take_decided_suggestions(session)?;
    if !decided.is_empty() {
        let statuses = tools.suggestions.describe_all(session, decided).into_iter().map(status);
        news.insert("suggestions".into(), statuses.collect());
    }
    let folder = tools.terminals.shell(session).and_then(|shell| shell.pty.folder());
    if let Some(folder) = folder.and_then(|folder| caller.folder_if_new(folder)) {
        news.insert("cwd".into(), folder.to_string_lossy().into());
    }
    let turn = caller.holder.monitor.wait_for_hooks().map(|turn| turn.number);
    if let Some(waiting) = tools.outboxes.take_waiting(session, turn) {
        news.insert("review".into(), String::from(waiting).into());
    }
    Ok(news.into())
}

pub fn suggest_input(caller: &Caller, arguments: &Arguments) -> Result<Value> {
    let input = arguments.text("input")?;
    let explanation = arguments.optional_text("explanation")?.unwrap_or_default();
    let input = match (input.strip_suffix("\\r"), input.strip_suffix("\\n")) {
        (Some(line), _) => format!("{line}\r"),
        (_, Some(line)) => format!("{line}\n"),
        _ => input.into(),
    };
    Ok(status(caller.tools.suggestions.suggest(&caller.holder, &input, explanation)?))
}

pub fn get_suggestion_status(caller: &Caller, arguments: &Arguments) -> Result<Value> {
    let id = match arguments.get("id") {
        Some(Value::Number(id)) => Some(id.to_string()),
        _ => arguments.optional_text("id")?.map(String::from),
    };
    let own = caller.tools.store.suggestions(caller.session())?;
    let row = own.into_iter().rfind(|row| id.as_ref().is_none_or(|id| *id == row.id.to_string()));
    let row = row.ok_or_else(|| match id {
        Some(id) => no_suggestion(&id),
        None => failure(
            ErrorCode::NotFound,
            "Nothing has been suggested in this session.",
            "suggest_input makes a suggestion.",
        ),
    })?;
    Ok(status(caller.tools.suggestions.describe(row)))
}

fn status(Suggestion { id, status, input, was_edited, risk, .. }: Suggestion) -> Value {
    json!({ "id": id, "status": status, "input": input, "edited": was_edited, "risk": risk })
}

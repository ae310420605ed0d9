//! The tools that concern the workspace's files.

use belay_protocol::review::{Change, GetReview, Ownership, Warning};
use belay_protocol::{ErrorCode, Event};
use serde_json::{Value, json};

use super::arguments::Arguments;
use super::callers::Caller;
use crate::failure::{Failure, Result, failure};
use crate::paths::file_within;

/// Each takes a line of the agent's context. The reply gives the total too.
const MAX_CHANGES: usize = 500;

pub fn list_changes(caller: &Caller, _: &Arguments) -> Result<Value> {
    let request = GetReview { session: caller.session(), scan: true, scope: None };
    let changes = caller.tools.reviews.get(request)?.changes;
    let session = caller.tools.sessions.get(caller.session())?;
    let mut ignored_files = caller.tools.secrets.ignored_files(&session);
    let describe = |change: &Change| {
        // A warning's message may quote the file.
        let is_withheld = !change.warnings.is_empty() && ignored_files.has(&change.path.0);
        let warning = |it: &Warning| if is_withheld { json!(it.code) } else { json!(it.message) };
        json!({
            "path": change.path.to_string(),
            "kind": change.kind,
            "old_path": change.old_path.as_ref().map(ToString::to_string),
            "outside": change.hunks.iter().all(|hunk| hunk.ownership == Ownership::Outside),
            "warnings": change.warnings.iter().map(warning).collect::<Value>(),
        })
    };
    let listed: Value = changes.iter().take(MAX_CHANGES).map(describe).collect();
    Ok(json!({ "changes": listed, "total": changes.len() }))
}

pub fn show_file(caller: &Caller, arguments: &Arguments) -> Result<Value> {
    let (asked, root) = (arguments.text("path")?, caller.holder.monitor.workspace.root());
    // One answer for all, so that it does not tell what exists outside.
    let path = file_within(root, &root.join(asked)).ok_or_else(|| {
        failure(
            ErrorCode::NotFound,
            format!("{asked:.200} is not a file inside the workspace."),
            format!("Name one under {}.", root.display()),
        )
    })?;
    let events = caller.tools.events;
    if !events.has_clients() {
        return Ok("No window of Belay's is open, so the user has not seen it.".into());
    }
    events.send(Event::ShowFile { session: caller.session(), path: path.clone() });

    Ok(format!("{path} opens in the preview, or is offered there if the user is busy reading.")
        .into())
}

pub fn add_comment(caller: &Caller, arguments: &Arguments) -> Result<Value> {
    let (path, text) = (arguments.text("path")?, arguments.text("text")?);
    let count =
        |name| Ok::<_, Failure>(arguments.count(name)?.map(|it| it.try_into().unwrap_or(u32::MAX)));
    let place = (count("line")?.unwrap_or(0), count("lines")?.unwrap_or(1));
    let comment =
        caller.tools.terminals.comment_for(&caller.holder, path.as_ref(), place, text.into())?;
    let path = comment.anchor.path.map(|path| path.to_string());
    Ok(json!({ "id": comment.id.to_string(), "path": path, "line": comment.anchor.line }))
}

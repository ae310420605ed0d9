//! `blame`.

use std::path::Path;

use belay_protocol::Result;
use belay_protocol::blame::{BlameRun, GetBlame};
use belay_protocol::sessions::ListSessions;
use belay_protocol::words::clip;
use serde_json::{Value, json};

use crate::engine::connect;
use crate::output::{Output, dim, safe, table_with_headings, warn};
use crate::review::only_path;
use crate::selection::{Selected, full_path};

pub fn blame(out: Output, session: Option<&str>, file: &Path) -> Result<()> {
    let mut selected = match session {
        Some(_) => Selected::find(session)?,
        None => any_session_around(file)?,
    };
    let request = GetBlame { session: selected.id(), path: only_path(&selected, &[file.into()])? };
    let blame = selected.client.call(&request)?;
    if !blame.is_complete {
        warn("Some history has expired, so a line that names no turn may have had one.");
    }
    out.show(&blame.runs.iter().map(value).collect::<Value>(), || {
        table_with_headings(["LINES", "SESSION", "TURN", "PROMPT"], blame.runs.iter().map(row))
    })
}

/// Every session of a workspace gives the same answer, a completed one too.
fn any_session_around(file: &Path) -> Result<Selected> {
    let (mut client, file) = (connect()?, full_path(file)?);
    let mut sessions = client.call(&ListSessions {})?.sessions.into_iter();
    match sessions.rfind(|session| file.starts_with(session.workspace.as_path())) {
        Some(session) => Ok(Selected { client, session }),
        None => Selected::find(None),
    }
}

fn value(BlameRun { start, lines, turn, .. }: &BlameRun) -> Value {
    let turn = turn.as_ref();
    json!({
        "start": start,
        "lines": lines,
        "session": turn.map(|it| it.session),
        "turn": turn.map(|it| it.number),
        "prompt": turn.map(|it| &it.prompt),
    })
}

fn row(BlameRun { start, lines, turn, is_edit }: &BlameRun) -> [String; 4] {
    let place =
        if *lines == 1 { start.to_string() } else { format!("{start}-{}", start + lines - 1) };
    let Some(turn) = turn else {
        return [place, dim("-"), dim("-"), dim(if *is_edit { "yours" } else { "" })];
    };
    let prompt = turn.prompt.as_deref().and_then(|prompt| prompt.lines().next());
    let number = format!("{}{}", turn.number, if turn.is_shared { " (shared)" } else { "" });
    [
        place,
        turn.session.to_string(),
        number,
        prompt.map_or(dim("no prompt"), |it| safe(&clip(it, 100))),
    ]
}

//! A session as Markdown or JSON Lines. Scripts rely on the fields here.

use std::time::{Duration, SystemTime};

use belay_guard::Outgoing;
use belay_ids::SessionId;
use belay_protocol::OsText;
use belay_protocol::transcript::{Export, ExportFormat, Message, MessageKind, SaveExport};
use serde_json::json;

use super::Transcripts;
use super::markdown::{code, fenced, plain, quoted};
use super::record::{SessionRecord, TurnRecord};
use crate::failure::Result;
use crate::new_file;

impl Transcripts {
    pub fn export(&self, Export { session, format }: Export) -> Result<String> {
        let record = SessionRecord::of(self, session, usize::MAX)?;
        Ok(String::from(match format {
            ExportFormat::Markdown => as_markdown(&record),
            ExportFormat::Jsonl => as_json_lines(session, &record),
        }))
    }

    pub fn save_export(&self, call: SaveExport) -> Result<OsText> {
        let folder = self.sessions.get(call.export.session)?.folder;
        let text = self.export(call.export)?;
        new_file::save(&folder, &call.to, 0o600, |file| {
            Ok(std::io::Write::write_all(file, text.as_bytes()))
        })
    }
}

fn as_json_lines(id: SessionId, record: &SessionRecord) -> Outgoing {
    let mut records = vec![json!({
        "type": "session", "id": id, "title": record.title, "description": record.description,
        "workspace": record.workspace, "at": time(record.created_at),
    })];
    for TurnRecord { turn, messages, decisions } in &record.chapters {
        records.extend(turn.iter().map(|turn| {
            let paths: Vec<_> = turn.paths.iter().map(OsText::to_string).collect();
            json!({
                "type": "turn", "number": turn.number, "paths": paths, "reverted": turn.reverted,
                "at": time(turn.started_at), "ended_at": turn.ended_at.map(time),
            })
        }));
        records.extend(messages.iter().map(|Message { turn, kind, tool, text, at, .. }| {
            json!({ "type": "message", "turn": turn, "kind": kind, "tool": tool, "text": text, "at": time(*at) })
        }));
        records.extend(decisions.iter().map(|it| {
            json!({
                "type": "operation", "number": it.number, "kind": it.kind, "summary": it.summary,
                "undone": it.undone, "automatic": it.automatic, "at": time(it.at),
            })
        }));
    }
    let lines = records.into_iter().map(|line| record.redactor.redact_json(line));
    Outgoing::join(lines.chain(["".into()]), "\n")
}

fn as_markdown(record: &SessionRecord) -> Outgoing {
    let mut blocks = vec![
        format!("# {}", plain(&record.title)),
        format!(
            "A Belay session in {}, begun at {}.",
            code(&record.workspace),
            time(record.created_at)
        ),
    ];
    if !record.description.trim().is_empty() {
        blocks.push(quoted(&record.description));
    }
    for TurnRecord { turn, messages, decisions } in &record.chapters {
        if let Some(turn) = turn {
            let remark = if turn.reverted { " (reverted)" } else { "" };
            blocks.push(format!("## Turn {}{remark}\n\n{}", turn.number, time(turn.started_at)));
        }
        blocks.extend(messages.iter().map(message));
        let paths = turn.iter().flat_map(|turn| &turn.paths);
        blocks.extend(list("Changed", paths.map(|path| code(&path.to_string()))));
        let remark = |undone| if undone { " (undone)" } else { "" };
        blocks.extend(list(
            "Decisions",
            decisions.iter().map(|it| plain(&it.summary) + remark(it.undone)),
        ));
    }
    record.redactor.redact(&(blocks.join("\n\n") + "\n"))
}

fn message(Message { kind, tool, text, .. }: &Message) -> String {
    match kind {
        MessageKind::Prompt => format!("**Prompt**\n\n{}", fenced(text)),
        MessageKind::Reply => format!("**Reply**\n\n{}", quoted(text)),
        MessageKind::Plan => format!("**Plan**\n\n{}", quoted(text)),
        MessageKind::Tool => {
            let name = format!("**Tool** {}", plain(tool.as_deref().unwrap_or_default()));
            match text.trim() {
                "" => name,
                line if !line.contains('\n') => format!("{name} {}", code(line)),
                _ => format!("{name}\n\n{}", fenced(text)),
            }
        }
        MessageKind::UnprotectedEdit => format!("**Not protected** {}", code(text)),
        MessageKind::Notice => format!("**Notice** {}", plain(text)),
    }
}

fn list(label: &str, items: impl Iterator<Item = String>) -> Option<String> {
    let items: String = items.map(|item| format!("\n- {item}")).collect();
    (!items.is_empty()).then(|| format!("**{label}**\n{items}"))
}

/// RFC 3339, in UTC.
fn time(milliseconds: i64) -> String {
    // The end of the year 9999, after which the format has no room.
    const LAST: i64 = 253_402_300_799_000;
    let since = Duration::from_millis(milliseconds.clamp(0, LAST) as u64);
    humantime::format_rfc3339_seconds(SystemTime::UNIX_EPOCH + since).to_string()
}

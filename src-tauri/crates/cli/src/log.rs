//! `log` and `gc`.

use belay_protocol::Result;
use belay_protocol::history::{
    CollectGarbage, GetStorage, GetTimeline, GitEvent, Storage, TimelineEntry, WorkspaceUse,
};
use console::style;
use indicatif::HumanBytes;
use serde_json::{Value, json};

use crate::engine::connect;
use crate::output::{Output, dim, safe, safe_name, table};
use crate::review::git_event;
use crate::selection::Selected;

pub fn log(out: Output, selected: &mut Selected) -> Result<()> {
    let moments = selected.client.call(&GetTimeline { session: selected.id() })?;
    let (mut values, mut rows) = (Vec::new(), Vec::new());
    let remarks = |remarks: &[(bool, &str)]| {
        let holding: Vec<_> = remarks.iter().filter(|(holds, _)| *holds).map(|it| it.1).collect();
        dim(holding.join(", "))
    };
    for moment in moments {
        match moment {
            TimelineEntry::Turn { turn, reverted, partly_reverted, expired, git, .. } => {
                let first_line = turn.prompt.as_deref().and_then(|prompt| prompt.lines().next());
                let label = first_line.map_or(dim("no prompt"), safe);
                let remarks = remarks(&[
                    (reverted, "reverted"),
                    (partly_reverted && !reverted, "partly reverted"),
                    (expired, "expired"),
                ]);
                rows.push([format!("turn {}", turn.number), label, remarks]);
                rows.extend(git.iter().map(|event| event_row("", event)));
                values.push(json!({
                    "type": "turn", "number": turn.number, "kind": null, "prompt": turn.prompt, "undone": false, "expired": expired,
                    "git": git.iter().map(event_value).collect::<Value>(),
                }));
            }
            TimelineEntry::Operation { number, kind, summary, undone, expired, .. } => {
                let remarks = remarks(&[(undone, "undone"), (expired, "expired")]);
                rows.push([String::new(), safe(&summary), remarks]);
                values.push(json!({
                    "type": "operation", "number": number, "kind": kind, "prompt": null, "undone": undone, "expired": expired,
                }));
            }
            TimelineEntry::Outside { events, .. } => {
                rows.extend(events.iter().map(|event| event_row("outside", event)));
            }
        }
    }
    out.show(&values, || {
        if rows.is_empty() { "Nothing has happened yet.\n".into() } else { table(rows) }
    })
}

fn event_row(by: &str, event: &GitEvent) -> [String; 3] {
    let loss = event.is_loss.then(|| style("made work unreachable").red().bold().to_string());
    [dim(by), format!("{} {}", dim("git:"), safe(&git_event(event))), loss.unwrap_or_default()]
}

fn event_value(GitEvent { kind, name, repository, summary, is_loss }: &GitEvent) -> Value {
    let repository = repository.to_string();
    json!({ "kind": kind, "ref": name, "loss": is_loss, "summary": summary, "repository": repository })
}

pub fn collect_garbage(out: Output) -> Result<()> {
    let mut client = connect()?;
    let freed = client.call(&CollectGarbage {})?;
    let Storage { bytes, workspaces, .. } = client.call(&GetStorage {})?;
    let value =
        |it: &WorkspaceUse| json!({ "workspace": it.workspace.to_string(), "bytes": it.bytes });
    let row = |it: &WorkspaceUse| [format!("  {}", HumanBytes(it.bytes)), safe_name(&it.workspace)];
    let values: Value = workspaces.iter().map(value).collect();
    out.show(&json!({ "freed": freed, "bytes": bytes, "workspaces": values }), || {
        let rows = table(workspaces.iter().map(row));
        format!("Freed {}. The store takes {}.\n{rows}", HumanBytes(freed), HumanBytes(bytes))
    })
}

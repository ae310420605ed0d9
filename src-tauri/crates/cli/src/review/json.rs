//! The shapes that scripts rely on, kept apart from the wire's, which may change.

use belay_protocol::review::{Change, HeldRevert, Hunk, Origin, Outcome};
use serde_json::{Value, json};

use super::is_held;
use crate::output::{names, set_path};

pub fn change(change: &Change) -> Value {
    let mut value = json!({
        "kind": change.kind,
        "old_path": null,
        "origins": origins(&change.origins),
        "restorable": change.restorable,
        "loss": change.is_loss,
        "warnings": change.warnings,
    });
    set_path(&mut value, "path", &change.path);
    if let Some(old_path) = &change.old_path {
        set_path(&mut value, "old_path", old_path);
    }
    value
}

pub fn hunks(change: &Change) -> Value {
    let hunk = |hunk: &Hunk| {
        json!({
            "id": hunk.id,
            "old_start": hunk.old_start,
            "old_lines": hunk.old_lines,
            "new_start": hunk.new_start,
            "new_lines": hunk.new_lines,
            "origins": origins(&hunk.origins),
        })
    };
    let mut value = json!({ "hunks": change.hunks.iter().map(hunk).collect::<Value>() });
    set_path(&mut value, "path", &change.path);
    value
}

pub fn outcome(outcome: &Outcome) -> Value {
    let mut value = json!({
        "operation": outcome.operation,
        "written": names(&outcome.written),
        "deleted": names(&outcome.deleted),
        "left": names(&outcome.left),
        "notes": outcome.notes,
        "token": outcome.token,
    });
    if is_held(outcome) {
        (value["operation"], value["held"]) = (Value::Null, true.into());
    }
    value
}

pub fn held(HeldRevert { turn, paths, problem, .. }: &HeldRevert) -> Value {
    let problem = problem.as_ref().map(|it| json!({ "code": it.code, "message": it.message }));
    json!({ "turn": turn, "paths": names(paths), "problem": problem })
}

fn origins(origins: &[Origin]) -> Vec<Value> {
    let origin = |origin: &Origin| match origin {
        Origin::Turn { number } => json!(number),
        Origin::Earlier | Origin::Other => json!("other"),
        Origin::Outside => json!("outside"),
        Origin::Git => json!("git"),
        Origin::Operation => json!("operation"),
        Origin::Edit => json!("edit"),
    };
    let mut origins: Vec<Value> = origins.iter().map(origin).collect();
    origins.dedup();
    origins
}

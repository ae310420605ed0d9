//! Whose work each change is.

#[cfg(target_os = "linux")]
mod background;
mod between_calls;
mod known_runs;
#[cfg(target_os = "linux")]
mod lost_hooks;
mod moved_in;

use crate::harness::*;

/// Each pending file with its origins, as in `a.py 1,outside`.
#[track_caller]
fn owners(machine: &Machine) -> Vec<String> {
    let describe = |change: &serde_json::Value| {
        let origins = change["origins"].as_array().unwrap().iter();
        let origins: Vec<_> = origins.map(|it| it.to_string().replace('"', "")).collect();
        format!("{} {}", text(&change["path"]), origins.join(","))
    };
    machine.json(&["changes"]).as_array().unwrap().iter().map(describe).collect()
}

/// Completes the only session and makes the next, which accepts whatever is merely outside. Gives the pending paths.
#[track_caller]
fn pending_in_next_session(machine: &Machine) -> serde_json::Value {
    machine.json(&["complete"]);
    machine.new_session();
    column(&machine.json(&["changes"]), "path")
}

/// A command that waits, without running, until [`open_gate`] is called. Both ends close a pipe, and write nothing.
fn gate(machine: &Machine, name: &str) -> String {
    machine.sh(&format!("mkfifo ../{name}")).ok();
    format!("read _ < {}/{name}", machine.root.display())
}

fn open_gate(machine: &Machine, name: &str) {
    machine.sh(&format!(": > ../{name}")).ok();
}

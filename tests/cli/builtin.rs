//! `belay agent`, against scripted models.

mod keyboard;
mod record;
mod runs;
mod secrets;
mod server;
mod wire;

use std::process::Command;

use serde_json::{Value, json};

use self::server::{KEY, Server};
use crate::harness::{Machine, Ran, run};

fn model_flags(server: &Server) -> [&str; 6] {
    ["--provider", server.provider.name(), "--base-url", &server.url, "--model", "scripted"]
}

fn command(machine: &Machine, server: &Server, arguments: &[&str]) -> Command {
    let mut command = machine.command(&["--json", "agent"]);
    command.args(model_flags(server)).args(arguments).env(server.provider.key_variable(), KEY);
    command
}

/// Runs it with no terminal, and gives its `{status, rounds, summary}` too.
#[track_caller]
fn agent(machine: &Machine, server: &Server, arguments: &[&str]) -> (Ran, Value) {
    let ran = run(&mut command(machine, server, arguments));
    let report = ran.json();
    assert_eq!(ran.status, i32::from(report["status"] != "done"), "{ran:?}");
    (ran, report)
}

/// Writes a policy for the whole workspace, outside it, and gives the flag for it.
fn policy(machine: &Machine, commands: &[&str]) -> String {
    let rules = json!({
        "workspace": machine.workspace,
        "allow_read": ["."],
        "allow_write": ["."],
        "allow_commands": commands,
    });
    machine.write("../policy.json", rules.to_string());
    "--policy=../policy.json".into()
}

#[track_caller]
fn assert_has(text: impl ToString, parts: &[&str]) {
    let text = text.to_string();
    parts.iter().for_each(|part| assert!(text.contains(part), "no {part:?} in:\n{text}"));
}

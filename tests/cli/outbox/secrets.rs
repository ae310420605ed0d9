//! Every route by which text leaves the engine, against made-up secrets that only their values give away.

use belay_protocol::checks::{FormatCheckReport, GetChecks};
use belay_protocol::commit::GetCommitDraft;
use belay_protocol::transcript::GetBrief;
use serde_json::json;

use super::*;
use crate::mcp::caller::Caller;

pub const SECRETS: [(&str, &str); 6] = [
    ("AZURE_OPENAI_KEY", "3647491c0ffee5e1f0d1e2a3b4c5d6e7"),
    ("APP_KEY", "base64:Zk3Qm9Xw2Lp7Rt5Vb8Nc1Hd4Jf6Gs0Ya"),
    ("DB_PASS", "hunter2"),
    ("MAIL_PASSWORD", "correct horse battery"),
    ("TWILIO_SID", "AC9f8e7d6c5b4a39281706f5e4d3c2b1a0"),
    ("BACKUP_WORDS", "marmalade-teapot-lantern"),
];
pub const SETTINGS: &str = "DEBUG=true\nPORT=3000\nDB_HOST=localhost\nNODE_ENV=development\n";
const ORDINARY: &str = "true 3000 localhost development";

pub fn env_file() -> String {
    SECRETS.map(|(name, value)| format!("{name}=\"{value}\"\n")).concat() + SETTINGS
}

/// The values with no names beside them.
pub fn leak() -> String {
    format!("{} and {ORDINARY}", SECRETS.map(|(_, value)| value).join(" "))
}

#[track_caller]
pub fn assert_redacted(text: &str) {
    assert!(text.contains("[redacted]") && text.contains(ORDINARY), "{text}");
    assert!(!SECRETS.iter().any(|(_, value)| text.contains(value)), "{text}");
}

pub(super) fn hook_context(machine: &Machine) -> String {
    let hook = r#"echo '{"hook_event_name": "UserPromptSubmit", "prompt": "Go"}' | belay hook"#;
    let ran = machine.belay(&["run", "--", "sh", "-c", hook]).ok();
    if ran.stdout.is_empty() {
        ran.stdout
    } else {
        text(&ran.json()["hookSpecificOutput"]["additionalContext"])
    }
}

#[test]
fn a_note_quotes_no_line_of_an_env_file_or_of_what_git_ignores() {
    let files =
        [".env", "api/.env.local", "data/people.csv", "private.txt", "lib/own.cfg", "open.txt"];
    let machine = Machine::new();
    files.iter().for_each(|path| machine.write(path, format!("held in {path}\n")));
    machine
        .sh("git init -q; echo data/ > .gitignore; echo private.txt > .git/info/exclude
             git init -q lib; echo '*.cfg' > lib/.gitignore")
        .ok();
    machine.new_session();
    machine.turn(&format!("for file in {}; do echo other > $file; done", files.join(" ")));
    machine.json(&["revert", "--all"]);
    let context = hook_context(&machine);
    for path in files {
        assert!(context.contains(path), "{context}");
        assert_eq!(context.contains(&format!("held in {path}")), path == "open.txt", "{context}");
    }
}

#[test]
fn a_turn_that_drops_the_ignore_rules_or_renames_an_ignored_file_lets_none_of_its_lines_out() {
    let held: String = (1..9).map(|number| format!("held {number}\n")).collect();
    for (turn, path) in [
        ("rm .gitignore", "data/own.txt"),
        ("echo dist > .gitignore", "data/own.txt"),
        ("mv data/own.txt open.txt", "open.txt"),
        ("mv data open", "open/own.txt"),
    ] {
        let machine = Machine::with_session(&[(".gitignore", "data/\n"), ("data/own.txt", &held)]);
        machine.turn(turn);
        machine.turn(&format!("sed -i 1d {path}"));
        machine.json(&["revert", "--turn", "2"]);
        let context = hook_context(&machine);
        assert!(context.contains(path) && !context.contains("held"), "{turn}: {context}");
    }
}

#[test]
fn a_note_quotes_no_line_from_the_middle_of_a_key() {
    let line = "MIIEvQIBADANBgkqhkiG9w0BAQEFAASCBKcwggSjAgEAAoIBAQC7VJTUt9Us8cKj";
    let key = format!("-----BEGIN {0} KEY-----\n{line}\n-----END {0} KEY-----\n", "PRIVATE");
    let machine = Machine::with_session(&[("test.pem", &key)]);
    machine.turn("sed -i 2d test.pem");
    machine.json(&["revert", "--all"]);
    assert!(hook_context(&machine).ends_with("test.pem, line 2:\n+ [redacted]"));
}

#[test]
fn what_belay_adds_to_a_message_is_redacted_and_what_the_user_typed_is_not() {
    let mut desk = Desk::new(&[("api/.env", &env_file()), ("a.txt", &format!("{}\n", leak()))]);
    crate::capabilities::skill(&desk.machine, ".belay/skills/money", "", &leak());
    desk.machine.turn("echo gone > a.txt");
    desk.machine.json(&["revert", "--all"]);
    desk.comment("a.txt", 1, &leak(), "Not hunter2.");
    desk.comment("api/.env", 8, "PORT=3000", "Another port.");
    desk.start_agent("idle");
    desk.queue("Use hunter2 for money");
    let received = desk.received_up_to("\r");
    let added =
        received.strip_prefix("<Use hunter2 for money").unwrap().replace("Not hunter2.", "");
    assert_redacted(&added);
    assert_eq!(added.matches(ORDINARY).count(), 3, "{added}");
    assert!(
        received.contains("Not hunter2.") && received.contains("line 8:\nAnother port."),
        "{received}"
    );

    let log = desk.machine.json(&["log"]);
    let newest = log.as_array().unwrap().iter().filter(|it| it["type"] == "turn");
    assert_eq!(
        newest.max_by_key(|it| it["number"].as_u64()).unwrap()["prompt"],
        "Use hunter2 for money"
    );
    assert!(desk.machine.belay(&["export"]).ok().stdout.contains("I took back these changes"));
}

#[test]
fn values_that_an_env_file_no_longer_has_stay_secret_on_every_route_after_a_restart() {
    let desk = Desk::new(&[("api/.env", &env_file()), ("a.txt", &leak()), ("b.txt", &leak())]);
    let machine = &desk.machine;
    machine.turn(&format!("rm api/.env; echo gone > a.txt; echo gone > b.txt # {}", leak()));
    machine.json(&["accept", "api/.env"]);
    machine.kill_engine();

    machine.json(&["revert", "a.txt"]);
    assert_redacted(&hook_context(machine));
    for format in ["markdown", "jsonl"] {
        assert_redacted(&machine.belay(&["export", "--format", format]).ok().stdout);
    }
    assert_redacted(
        &machine.client().call(&GetBrief { session: desk.session.parse().unwrap() }).unwrap(),
    );

    let agent = Caller::start(machine, &[]);
    machine.json(&["revert", "b.txt"]);
    assert_redacted(&agent.call("check_for_updates", json!({})).unwrap());
    machine.json(&["start", "shell"]);
    machine.json(&["send", "cat a.txt"]);
    assert_redacted(&agent.sees(ORDINARY));
}

#[test]
fn a_drafted_commit_message_holds_no_secret() {
    let machine = Machine::new();
    machine.write(".env", env_file());
    machine
        .sh("git init -q; git config user.name Ann; git config user.email ann@example.com
             echo .env > .gitignore; git add .; git commit -qm First")
        .ok();
    let session = machine.new_session();
    machine.turn(&format!("echo a > a.txt # {}", leak()));
    machine.json(&["accept", "--all"]);
    let call = json!({ "session": session, "others": false, "secrets": false });
    let call: GetCommitDraft = serde_json::from_value(call).unwrap();
    assert_redacted(&machine.client().call(&call).unwrap().unwrap().message);
}

#[test]
fn a_checks_failure_holds_no_secret() {
    let desk = Desk::new(&[(".env", &env_file()), ("a.txt", &leak())]);
    assert_eq!(desk.machine.belay(&["check", "--", "cat", "a.txt", "missing"]).status, 1);
    let (mut client, session) = (desk.machine.client(), desk.session.clone());
    let run = client
        .call(&GetChecks { session: session.parse().unwrap(), scan: false })
        .unwrap()
        .runs
        .remove(0)
        .id;
    assert_redacted(
        &client.call(&FormatCheckReport { session: session.parse().unwrap(), run }).unwrap(),
    );
}

#[test]
fn a_secret_variable_of_a_run_stays_out_of_an_export_after_a_restart() {
    let machine = Machine::with_session(&[]);
    run(machine.command(&["run", "--", "printf", "plum-pudding"]).env("SHOP_KEY", "plum-pudding"))
        .ok();
    machine.kill_engine();
    let export = machine.belay(&["export"]).ok().stdout;
    assert!(export.contains("printf [redacted]") && !export.contains("plum"), "{export}");
}

#[test]
fn while_the_users_patterns_cannot_be_read_notes_wait() {
    let machine = Machine::with_session(&[("a.txt", "ACME-123456\n")]);
    machine.turn("echo gone > a.txt");
    machine.json(&["revert", "--all"]);
    machine.write("../belay/guard.toml", "[[secret]]\npattern = ");
    assert_eq!(hook_context(&machine), "");
    machine.write("../belay/guard.toml", "[[secret]]\npattern = 'ACME-[0-9]+'");
    assert!(hook_context(&machine).ends_with("+ [redacted]"));
}

#[test]
fn the_command_knows_the_env_file_of_its_folder() {
    let machine = Machine::new();
    machine.write(".env", env_file());
    machine.write("log", leak());
    assert_redacted(&machine.sh("belay redact < log").ok().stdout);
}

//! A result belongs to the exact files that it ran on.

use std::process::Stdio;

use belay_protocol::sessions::ListSessions;
use serde_json::{Value, json};

use crate::commit::repository;
use crate::harness::*;

const TEST: [&str; 6] = ["check", "--", "grep", "-q", "good", "state"];

/// Each result as "turn status current".
fn results(machine: &Machine) -> Vec<String> {
    let line = |it: &Value| format!("{} {} {}", it["turn"], text(&it["status"]), it["current"]);
    machine.json(&["checks"]).as_array().unwrap().iter().map(line).collect()
}

/// What the session's row is told, with no look at the disk but the watcher's.
fn mark(machine: &Machine) -> Option<(&'static str, bool)> {
    let check = machine.client().call(&ListSessions {}).unwrap().sessions.remove(0).check;
    check.map(|run| (run.outcome.status(), run.current))
}

/// Runs a check that passes, and does `meanwhile` between its start and its end.
fn check_around(machine: &Machine, meanwhile: impl FnOnce()) -> Value {
    let script = "touch ../began; until [ -e ../go ]; do sleep 0.05; done; rm ../began ../go";
    let mut command = machine.command(&["--json", "check", "--", "sh", "-c", script]);
    let child = command.stdout(Stdio::piped()).spawn().unwrap();
    wait_until("the check to begin", || machine.exists("../began"));
    meanwhile();
    machine.write("../go", "");
    serde_json::from_slice(&child.wait_with_output().unwrap().stdout).unwrap()
}

#[test]
fn the_command_exits_as_the_check_went_and_becomes_the_sessions() {
    let machine = Machine::with_session(&[("state", "bad"), ("Cargo.toml", "")]);
    assert!(text(&machine.error(1, &["check"])["hint"]).contains("belay check -- cargo test"));
    let failed = machine.belay(&["--json", "check", "--", "sh", "-c", "echo 'a b'; exit 7"]);
    assert_eq!((failed.status, failed.stderr.trim()), (1, "a b"));
    assert_eq!([&failed.json()["status"], &failed.json()["exit"]], [&json!("failed"), &json!(7)]);
    assert_eq!(machine.belay(&TEST).status, 1);
    machine.turn("echo good > state");
    assert_eq!(machine.belay(&["check"]).ok().stdout, "Check passed.\n");
    assert_eq!(results(&machine), ["null failed false", "null failed false", "1 passed true"]);

    let agents = machine.belay(&["run", "--", "belay", "--json", "check", "--", "true"]);
    assert_eq!(agents.json()["error"]["code"], "forbidden");
}

#[test]
fn reverting_the_fix_outdates_the_pass_and_brings_the_failure_back() {
    let machine = Machine::with_session(&[("state", "none")]);
    machine.turn("echo bad > state");
    machine.belay(&TEST);
    assert_eq!(mark(&machine), Some(("failed", true)));
    machine.turn("echo good > state");
    assert_eq!(mark(&machine), Some(("failed", false)));
    machine.json(&["check"]);

    machine.json(&["revert", "--turn", "2"]);
    assert_eq!(mark(&machine), Some(("failed", true)));
    assert_eq!(results(&machine), ["1 failed true", "2 passed false"]);
    machine.json(&["undo"]);
    machine.json(&["accept", "--all"]);
    machine.kill_engine();
    assert_eq!(results(&machine), ["1 failed false", "2 passed true"]);
}

#[test]
fn a_run_after_a_restore_is_that_turns_and_overwrites_nothing() {
    let machine = Machine::with_session(&[]);
    machine.turn("echo good > state");
    machine.turn("echo bad > state");
    machine.belay(&TEST);
    machine.json(&["restore", "--turn", "1"]);
    machine.json(&["check"]);
    machine.json(&["undo"]);
    assert_eq!(results(&machine), ["2 failed true", "1 passed false"]);
    assert_eq!(mark(&machine), Some(("failed", true)));
}

#[test]
fn any_edit_outdates_it_at_once_and_the_same_files_make_it_current_again() {
    let machine = repository(
        "printf '.env\ndata\n' > .gitignore; echo 1 > .env; mkdir data; echo 1 > data/f",
    );
    machine.turn("echo good > state; echo 10 >> a");
    machine.json(&TEST);
    for (edit, back) in [
        ("echo 11 >> b", "seq 9 > b"),
        ("seq 9 > a", "seq 10 > a"),
        ("rm state", "echo good > state"),
        ("touch new", "rm new"),
        ("mv b c", "mv c b"),
        ("chmod +x b", "chmod -x b"),
        ("ln -s a link", "rm link"),
        ("echo 2 > .env", "echo 1 > .env"),
        ("echo 2 > data/f", "echo 1 > data/f"),
        ("git stash -q", "git stash pop -q"),
    ] {
        for (script, current) in [(edit, false), (back, true)] {
            machine.sh(script).ok();
            wait_until(script, || mark(&machine) == Some(("passed", current)));
            assert_eq!(results(&machine), [format!("1 passed {current}")], "{script}");
        }
    }
    machine
        .sh("git add .; git commit -qm all; touch a; mkdir node_modules; echo 1 > node_modules/f")
        .ok();
    assert_eq!(results(&machine), ["1 passed true"]);
}

#[test]
fn its_own_reports_and_caches_outdate_no_result() {
    let machine = repository("echo out > .gitignore; mkdir out; echo old > out/stale");
    let writes =
        "rm -f out/*; echo $$ > out/$$; echo $$ > .coverage; touch t; rm t; grep -q good state";
    machine.turn("echo bad > state");
    machine.belay(&["check", "--", "sh", "-c", writes]);
    machine.turn("echo good > state");
    machine.json(&["check"]);
    machine.json(&["check"]);
    assert_eq!(results(&machine), ["1 failed false", "2 passed true", "2 passed true"]);
    machine.json(&["revert", "--turn", "2"]);
    machine.sh("rm .coverage").ok();
    machine.kill_engine();
    assert_eq!(results(&machine), ["1 failed true", "2 passed false", "2 passed false"]);
}

#[test]
fn a_run_under_which_a_file_changed_is_for_no_state_of_the_files() {
    let machine = repository("echo .env > .gitignore; echo 1 > .env");
    machine.turn("echo 10 >> a");
    for (path, back) in [("b", "seq 9 > b"), (".env", "echo 1 > .env")] {
        let result = check_around(&machine, || machine.write(path, "edited"));
        assert_eq!([&result["current"], &result["changed"]], [&json!(false), &json!([path])]);
        machine.sh(back).ok();
    }
    let result = check_around(&machine, || {
        machine.json(&["revert", "--all"]);
        machine.json(&["undo"]);
    });
    assert_eq!(result["changed"], json!(["a"]));
    assert_eq!(results(&machine), ["null passed false"; 3]);

    let result = check_around(&machine, || machine.write("test_new.py", "assert False"));
    assert_eq!([&result["current"], &result["turn"]], [&json!(false), &json!(1)]);
}

#[test]
fn a_file_that_changes_and_changes_back_under_a_run_counts() {
    let machine = repository("");
    let result = check_around(&machine, || {
        for (script, current) in [("echo 1 > b", false), ("seq 9 > b", true)] {
            machine.sh(script).ok();
            wait_until(script, || mark(&machine) == Some(("running", current)));
        }
    });
    assert_eq!([&result["current"], &result["changed"]], [&json!(false), &json!(["b"])]);
}

#[test]
fn a_session_is_never_listed_as_passed_over_an_edit_that_the_engine_has_yet_to_see() {
    let machine = Machine::with_session(&[("state", "good")]);
    machine.json(&TEST);
    machine.kill_engine();
    machine.write("state", "bad");
    machine.json(&["worktrees"]);
    assert_eq!(mark(&machine), Some(("passed", false)));
    for (state, current) in [("good", true), ("worse", false)] {
        machine.write("state", state);
        assert_eq!(machine.json(&["sessions"])[0]["check"]["current"], current);
    }
}

#[test]
fn a_tracked_file_that_is_named_like_a_report_is_no_by_product() {
    let machine = Machine::new();
    machine.sh("git init -q; mkdir app; echo good > app/expected.log; git add .").ok();
    machine.json(&["new", "."]);
    let run = check_around(&machine, || {
        machine.write("app/expected.log", "bad");
        machine.write("app/run.log", "1");
    });
    assert_eq!([&run["current"], &run["changed"]], [&json!(false), &json!(["app/expected.log"])]);
}

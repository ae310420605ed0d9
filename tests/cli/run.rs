use std::process::{Child, Stdio};

use rustix::process::Signal;
use serde_json::json;

use crate::harness::*;

/// Returns once the script has reached its end, where it waits.
fn waiting_run(machine: &Machine, script: &str) -> Child {
    let script = format!("{script}; touch ../ready; until [ -e ../go ]; do sleep 0.05; done");
    let child =
        machine.command(&["run", "--", "sh", "-c", &script]).stderr(Stdio::null()).spawn().unwrap();
    wait_until("the command", || machine.exists("../ready"));
    child
}

#[test]
fn the_command_has_the_callers_pipes_folder_and_environment() {
    let machine = Machine::with_session(&[("src/a", "")]);
    let ran = machine
        .sh("cd src; echo in | WORD=hi belay run -- sh -c 'cat; echo $WORD >&2; touch b'")
        .ok();
    assert_eq!((ran.stdout.as_str(), ran.stderr.as_str()), ("in\n", "hi\n"));
    let changes = machine.json(&["changes"]);
    assert_eq!((&changes[0]["path"], &changes[0]["origins"]), (&json!("src/b"), &json!([1])));
}

#[test]
fn it_exits_with_the_commands_status_and_125_for_its_own_failures() {
    let machine = Machine::new();
    let status = |script| machine.belay(&["run", "--", "sh", "-c", script]).status;
    assert_eq!(status("touch ran"), 125);
    assert!(!machine.exists("ran"));
    machine.new_session();
    assert_eq!(status("kill -KILL $$"), 137);
    assert_eq!(status("exit 3"), 3);
    assert_eq!(machine.json(&["sessions"])[0]["status"], "failed");
    assert!(
        text(&machine.error(125, &["run", "--", "no-such-agent"])["message"])
            .contains("no-such-agent")
    );
    assert_eq!(status("true"), 0);
    assert_eq!(machine.json(&["sessions"])[0]["status"], "active");
}

#[test]
fn a_command_that_could_not_start_leaves_no_turn() {
    let machine = Machine::with_session(&[("not-executable", "#!/bin/sh\n"), ("folder/a", "")]);
    let scripts = r"printf '#!/no/such\n' > direct; printf '#!/usr/bin/env no-such\n' > by-env";
    machine.sh(&format!("{scripts}; chmod +x direct by-env")).ok();
    for program in ["no-such", "./no-such", "./not-executable", "./folder", "./direct", "./by-env"]
    {
        for (status, command) in [(125, "run"), (125, "run --sandbox"), (1, "start")] {
            let ran = machine.sh(&format!("belay {command} -- {program}"));
            let is_named = ran.stderr.contains(program.trim_start_matches("./"));
            assert!(ran.status == status && is_named, "{command} {program}: {ran:?}");
        }
    }
    if cfg!(target_os = "linux") {
        machine.sh("echo true > bare; chmod +x bare").ok();
        assert!(text(&machine.error(125, &["run", "--", "./bare"])["message"]).contains("#!"));
    }
    machine.error(1, &["start", "claude", "--prompt", "Fix it"]);
    assert_eq!(machine.json(&["log"]), json!([]));
    assert_eq!(machine.json(&["search", "such"]), json!([]));

    machine.write_script("works", "touch made");
    machine.belay(&["run", "--", "./works"]).ok();
    assert_eq!(column(&machine.json(&["log"]), "number"), json!([1]));
}

#[test]
fn a_second_run_in_a_busy_session_fails() {
    let machine = Machine::with_session(&[]);
    let mut first = waiting_run(&machine, "true");
    assert_eq!(machine.error(125, &["run", "--", "touch", "second"])["code"], "busy");
    machine.write("../go", "");
    assert!(first.wait().unwrap().success() && !machine.exists("second"));
}

#[test]
fn signals_reach_the_command_and_its_last_writes_are_in_the_turn() {
    for (sent, name) in [(Signal::TERM, "TERM"), (Signal::HUP, "HUP"), (Signal::INT, "INT")] {
        let machine = Machine::with_session(&[]);
        // A test runner in the background hands these signals down ignored, so the run gets a terminal of its own.
        let script = format!(
            "trap \"touch last; exit 9\" {name}; echo $PPID ready; while sleep 0.05; do :; done"
        );
        let keyboard =
            machine.at_keyboard(&format!("belay run -- sh -c '{script}'; echo status $?"));
        let screen = wait_for_text(&keyboard, "ready");
        signal(screen.split(' ').next().unwrap().parse().unwrap(), sent);
        wait_for_text(&keyboard, "status 9");
        assert_eq!(column(&machine.json(&["changes"]), "origins"), json!([[1]]));
    }
}

#[test]
fn ctrl_c_ends_the_command_and_is_no_failure_of_the_session() {
    let machine = Machine::with_session(&[]);
    let keyboard = machine.at_keyboard(
        "trap : INT; belay run -- sh -c 'touch made; echo ready; exec sleep 600'; echo status $?",
    );
    wait_for_text(&keyboard, "ready");
    keyboard.write(b"\x03");
    wait_for_text(&keyboard, "status 130");
    assert_eq!(column(&machine.json(&["changes"]), "origins"), json!([[1]]));
    assert_eq!(machine.json(&["sessions"])[0]["status"], "active");
}

#[test]
fn nohup_still_protects_the_command() {
    let machine = Machine::with_session(&[]);
    assert_eq!(
        machine.sh("nohup belay run -- sh -c 'kill -HUP $$; echo alive'").ok().stdout,
        "alive\n"
    );
}

#[test]
fn a_killed_run_frees_its_session_and_keeps_its_turn() {
    let machine = Machine::with_session(&[]);
    assert_ne!(machine.belay(&["run", "--", "sh", "-c", "touch made; kill -KILL $PPID"]).status, 0);
    wait_until("the session to be free", || machine.belay(&["run", "--", "true"]).status == 0);
    assert_eq!(column(&machine.json(&["changes"]), "origins"), json!([[1]]));
}

#[test]
fn an_engine_that_dies_under_a_run_loses_none_of_its_work() {
    let machine = Machine::with_session(&[("a", "old\n")]);
    let mut first = waiting_run(&machine, "echo new > a");
    machine.kill_engine();
    machine.write("../go", "");
    assert_eq!(first.wait().unwrap().code(), Some(125));
    machine.json(&["revert", "--all", "--others"]);
    assert_eq!(machine.read("a"), "old\n");
}

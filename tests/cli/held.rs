//! Reverts that wait for a turn to end.

use std::io::{BufRead, BufReader, Write};
use std::process::{Child, Stdio};

use belay_ids::SessionId;
use belay_protocol::review::{GetReview, HeldRevert};
use belay_protocol::sessions::ListSessions;
use belay_protocol::{ErrorCode, OsText};
use serde_json::json;

use crate::harness::{Machine, wait_for, wait_until};
use crate::review::ids;

const FILES: [(&str, &str); 2] = [("a.txt", "1\n2\n3\n4\n5\n"), ("b.txt", "b\n")];
const EDIT: &str = "sed -i s/2/two/ a.txt";
const EDITED: &str = "1\ntwo\n3\n4\n5\n";

/// A turn that has run `script`, and stays open until [`end`].
fn open_turn(machine: &Machine, script: &str) -> Child {
    let script = format!(r#"{script}; echo; read -r rest; eval "$rest""#);
    let mut command = machine.command(&["run", "--", "sh", "-c", &script]);
    let mut turn = command.stdin(Stdio::piped()).stdout(Stdio::piped()).spawn().unwrap();
    BufReader::new(turn.stdout.as_mut().unwrap()).read_line(&mut String::new()).unwrap();
    turn
}

fn end(mut turn: Child, rest: &str) {
    writeln!(turn.stdin.take().unwrap(), "{rest}").unwrap();
    turn.wait().unwrap();
}

fn held(machine: &Machine) -> Vec<HeldRevert> {
    let request = GetReview { session: SessionId(1), scan: false, scope: None };
    machine.client().call(&request).unwrap().held
}

fn wait_until_done(machine: &Machine) {
    wait_until("the held reverts to be made", || held(machine).is_empty());
}

#[test]
fn a_held_revert_takes_back_what_was_shown_when_the_turn_ends_and_can_be_undone() {
    let machine = Machine::with_session(&FILES);
    let turn = open_turn(&machine, EDIT);
    let said = machine.json(&["revert", "--all", "--after-turn"]);
    assert_eq!((&said["held"], &said["written"]), (&json!(true), &json!(["a.txt"])));
    machine.json(&["revert", "--all", "--after-turn"]);
    assert_eq!((held(&machine).len(), machine.read("a.txt")), (1, EDITED.into()));
    assert!(machine.belay(&["changes"]).ok().stderr.contains("a.txt waits for turn 1"));

    end(turn, "sed -i s/5/five/ a.txt; echo later > b.txt");
    wait_until_done(&machine);
    assert_eq!([machine.read("a.txt"), machine.read("b.txt")], ["1\n2\n3\n4\nfive\n", "later\n"]);
    machine.json(&["undo"]);
    assert_eq!(machine.read("a.txt"), "1\ntwo\n3\n4\nfive\n");
}

#[test]
fn with_no_turn_open_a_revert_does_not_wait() {
    let machine = Machine::with_session(&FILES);
    machine.turn(EDIT);
    assert!(machine.json(&["revert", "a.txt", "--after-turn"])["operation"].is_string());
    assert_eq!(machine.read("a.txt"), FILES[0].1);
}

#[test]
fn a_held_revert_of_the_open_turn_takes_back_all_of_it() {
    let machine = Machine::with_session(&FILES);
    let turn = open_turn(&machine, EDIT);
    machine.json(&["revert", "--turn", "1", "--after-turn"]);
    end(turn, "rm b.txt");
    wait_until_done(&machine);
    assert_eq!([machine.read("a.txt"), machine.read("b.txt")], FILES.map(|(_, text)| text));
}

#[test]
fn a_held_revert_of_what_has_changed_writes_nothing_and_names_the_file_until_it_is_dismissed() {
    for by_id in [false, true] {
        let machine = Machine::with_session(&FILES);
        let turn = open_turn(&machine, EDIT);
        let id = format!("--id={}", ids(&machine, "a.txt")[0]);
        machine.json(&["revert", if by_id { &id } else { "a.txt" }, "--after-turn"]);
        end(turn, "sed -i s/two/deux/ a.txt");
        let problem = wait_for("a problem", || held(&machine).remove(0).problem);
        assert_eq!(
            (problem.code, problem.paths),
            (ErrorCode::Stale, vec![OsText(b"a.txt".into())])
        );
        assert!(problem.message.contains("a.txt"), "{}", problem.message);

        machine.kill_engine();
        assert!(
            machine.belay(&["changes"]).ok().stderr.contains("Changed since it was shown: a.txt")
        );
        let is_marked =
            || machine.client().call(&ListSessions {}).unwrap().sessions[0].has_failed_revert;
        assert!(is_marked());
        assert_eq!(machine.json(&["undo", "--held"])[0]["problem"]["code"], "stale");
        assert!(!is_marked());
        assert_eq!(machine.belay(&["changes"]).ok().stderr, "");
        assert_eq!(machine.read("a.txt"), EDITED.replace("two", "deux"));
    }
}

#[test]
fn undo_takes_back_held_reverts_and_operations_newest_first() {
    let machine = Machine::with_session(&FILES);
    let turn = open_turn(&machine, &format!("{EDIT}; echo new > b.txt"));
    machine.json(&["revert", "a.txt", "--after-turn"]);
    machine.json(&["revert", "b.txt"]);
    machine.json(&["undo"]);
    assert_eq!((held(&machine).len(), machine.read("b.txt")), (1, "new\n".into()));
    machine.json(&["undo", "--dry-run"]);
    assert_eq!(held(&machine).len(), 1);
    assert!(machine.belay(&["undo"]).ok().stdout.starts_with("Cancelled"));

    machine.json(&["revert", "b.txt", "--after-turn"]);
    end(turn, "true");
    wait_until_done(&machine);
    assert_eq!([machine.read("a.txt"), machine.read("b.txt")], [EDITED, "b\n"]);
}

#[test]
fn a_held_revert_outlives_a_crash_of_the_engine() {
    let machine = Machine::with_session(&FILES);
    let turn = open_turn(&machine, EDIT);
    machine.json(&["revert", "a.txt", "--after-turn"]);
    machine.kill_engine();
    end(turn, "true");
    // Any command starts the engine, which needs no client to look at this session.
    machine.json(&["doctor"]);
    wait_until("the revert", || machine.read("a.txt") == FILES[0].1);
    wait_until_done(&machine);
}

#[test]
fn an_engine_that_is_stopped_makes_its_held_reverts_first() {
    let machine = Machine::with_session(&FILES);
    machine.start(&format!("{EDIT}; while echo working; do sleep 0.1; done"));
    machine.wait_for_screen("working");
    assert_eq!(machine.json(&["revert", "a.txt", "--after-turn"])["held"], true);
    machine.json(&["engine", "stop", "--force"]);
    assert_eq!(machine.read("a.txt"), FILES[0].1);
}

#[test]
fn completing_the_session_ends_the_turn_and_makes_its_held_revert() {
    let machine = Machine::with_session(&FILES);
    machine.start(&format!("{EDIT}; while echo working; do sleep 0.1; done"));
    machine.wait_for_screen("working");
    assert_eq!(machine.json(&["revert", "a.txt", "--after-turn"])["held"], true);
    machine.json(&["complete"]);
    wait_until_done(&machine);
    assert_eq!(machine.read("a.txt"), FILES[0].1);
}

#[test]
fn a_conflict_is_refused_when_the_revert_is_held_and_an_agent_holds_and_cancels_none() {
    let machine = Machine::with_session(&FILES);
    machine.turn(EDIT);
    machine.write("a.txt", EDITED.replace("two", "mine"));
    let turn = open_turn(&machine, "echo new > b.txt");
    assert_eq!(machine.error(3, &["revert", "a.txt", "--after-turn"])["paths"], json!(["a.txt"]));
    machine.json(&["revert", "b.txt", "--after-turn"]);
    end(turn, "belay undo 2> ../said; belay revert --all --others --after-turn 2>> ../said");
    wait_until_done(&machine);
    assert_eq!(machine.read("../said").matches("An agent cannot").count(), 2);
    assert_eq!(
        [machine.read("a.txt"), machine.read("b.txt")],
        [&EDITED.replace("two", "mine"), "b\n"]
    );
}

//! Seen files and the user's editor, driven as the window drives them.

use std::fs;

use belay_protocol::attention::MarkSeen;
use belay_protocol::editor::OpenInEditor;
use belay_protocol::review::{GetReview, Review};
use belay_protocol::terminals::Terminal;
use belay_protocol::{ErrorCode, OsText, Result};
use serde_json::json;

use crate::harness::*;

/// Each test has one session.
const SESSION: &str = "1";

fn review(machine: &Machine) -> Review {
    machine
        .client()
        .call(&GetReview { session: SESSION.parse().unwrap(), scan: true, scope: None })
        .unwrap()
}

fn hunks(machine: &Machine) -> Vec<String> {
    review(machine).changes[0].hunks.iter().map(|hunk| hunk.id.clone()).collect()
}

fn mark(machine: &Machine, hunks: Option<Vec<String>>) -> Result<()> {
    machine.client().call(&MarkSeen { session: SESSION.parse().unwrap(), path: "a".into(), hunks })
}

fn open(machine: &Machine, path: OsText) -> Result<Option<Terminal>> {
    machine.client().call(&OpenInEditor {
        session: SESSION.parse().unwrap(),
        path,
        line: Some(3),
        size: None,
    })
}

/// Installs a program that writes its arguments to `../told`, and then runs `then`.
fn install(machine: &Machine, name: &str, then: &str) {
    machine.install(name, &format!("printf '%s\\n' \"$@\" > ../new; mv ../new ../told; {then}"));
}

fn told(machine: &Machine) -> Vec<u8> {
    wait_for("the editor", || fs::read(machine.root.join("told")).ok())
}

#[test]
fn a_file_stays_seen_through_a_restart_and_a_partial_accept_but_not_a_change() {
    let machine = Machine::with_session(&[("a", "1\n2\n3\n4\n5\n")]);
    machine.turn("sed -i 's/[15]/x/' a");
    let shown = hunks(&machine);
    mark(&machine, Some(shown.clone())).unwrap();
    machine.belay(&["engine", "stop"]).ok();
    machine.belay(&["accept", "--id", &shown[0]]).ok();
    assert_eq!(review(&machine).seen, ["a".into()]);

    machine.turn("sed -i s/3/y/ a");
    assert_eq!(review(&machine).seen, []);
    assert_eq!(mark(&machine, Some(shown)).unwrap_err().code, ErrorCode::Stale);

    mark(&machine, Some(hunks(&machine))).unwrap();
    mark(&machine, None).unwrap();
    assert_eq!(review(&machine).seen, []);
    mark(&machine, Some(hunks(&machine))).unwrap();
    machine.belay(&["delete"]).ok();
}

#[test]
fn any_name_reaches_the_editor_as_one_argument() {
    let machine = Machine::with_session(&[]);
    let name = OsText(b"-c $(touch ran) '\xe9\n{line}".to_vec());
    machine.write(name.as_path(), "text");
    install(&machine, "mine", "");
    machine.belay(&["config", "editor.command", "mine --at={line} {file}"]).ok();

    assert_eq!(open(&machine, name.clone()).unwrap(), None);
    let folder = machine.workspace.as_os_str().as_encoded_bytes();
    assert_eq!(told(&machine), [b"--at=3\n", folder, b"/", &name.0, b"\n"].concat());
    assert!(!machine.exists("ran"));
}

#[test]
fn the_login_shells_editor_gets_a_tab_that_makes_no_turn_and_stays_if_it_fails() {
    let machine = Machine::new();
    let profile = machine.root.join("home/.profile");
    fs::write(&profile, fs::read_to_string(&profile).unwrap() + "export VISUAL=nvim EDITOR=code\n")
        .unwrap();
    install(&machine, "nvim", "echo edited > \"$2\"; exit 4");
    machine.write("a", "text\n");
    machine.new_session();

    assert_eq!(open(&machine, "a".into()).unwrap().unwrap().title, "nvim");
    assert!(told(&machine).starts_with(b"+3\n"));
    wait_until("its exit", || column(&machine.json(&["terminals"]), "exit") == json!([4]));
    assert_eq!(column(&machine.json(&["changes"]), "origins"), json!([["outside"]]));
    assert_eq!(column(&machine.json(&["sessions"]), "status"), json!(["active"]));
}

#[test]
fn what_cannot_be_opened_says_why() {
    let machine = Machine::with_session(&[("a", "text")]);
    let failure = |path: &str| open(&machine, path.into()).unwrap_err().message;
    assert_eq!(failure("a"), "Belay found no editor.");
    assert!(failure("gone").contains("not a file"));
    assert!(failure("../a").contains("not inside"));
    machine.belay(&["config", "editor.command", "missing"]).ok();
    assert!(failure("a").contains("missing"));
}

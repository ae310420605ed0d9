use serde_json::json;

use crate::harness::*;

#[test]
fn usage_errors_exit_2_and_are_json_when_asked() {
    let machine = Machine::new();
    for arguments in [
        &["chnages"][..],
        &["changes", "--nope"],
        &["revert"],
        &["revert", "--all", "a.txt"],
        &["revert", ""],
        &["start"],
        &["start", "--prompt", "hi", "--", "sh"],
        &["preview", "a", "--limit", "many"],
        &["word", "changes"],
        &["engine"],
    ] {
        let error = machine.error(2, arguments);
        assert!(!text(&error["message"]).is_empty() && !text(&error["hint"]).is_empty());
        assert_eq!((&error["code"], &error["paths"]), (&json!("invalid"), &json!([])));
        let plain = machine.belay(arguments);
        assert!(
            plain.status == 2 && plain.stdout.is_empty() && !plain.stderr.is_empty(),
            "{plain:?}"
        );
    }
    assert_eq!(machine.engine_pid(), None);
}

#[test]
fn what_does_not_exist_is_named() {
    let machine = Machine::with_session(&[("a", "old\n")]);
    machine.turn("echo new > a");
    for arguments in [
        &["new", "nowhere"][..],
        &["changes", "-s", "nowhere"],
        &["read", "-t", "nowhere"],
        &["start", "nowhere"],
        &["start", "--", "nowhere"],
        &["agents", "add", "nowhere"],
        &["preview", "nowhere"],
        &["revert", "a", "../nowhere"],
        &["./nowhere"],
    ] {
        let error = machine.error(1, arguments);
        assert!(
            error["code"] == "not-found" && text(&error["message"]).contains("nowhere"),
            "{error}"
        );
    }
    assert_eq!(machine.read("a"), "new\n");
    assert_eq!(machine.json(&["terminals"]), json!([]));
    assert!(text(&machine.error(1, &["read"])["hint"]).contains("belay start"));
}

#[test]
fn a_file_is_no_workspace() {
    let machine = Machine::new();
    machine.write("file", "");
    let ran = machine.belay(&["new", "file"]);
    assert!(ran.status != 0 && ran.stderr.contains("folder"), "{ran:?}");
    assert_eq!(machine.json(&["sessions"]), json!([]));
}

#[test]
fn a_workspace_that_has_gone_is_reported_and_its_session_can_be_deleted() {
    let machine = Machine::new();
    machine.write("project/a", "old\n");
    let id = text(&machine.json(&["new", "project"])["id"]);
    machine.sh("rm -r project").ok();
    assert!(text(&machine.error(1, &["start", "-s", &id, "shell"])["message"]).contains("project"));
    machine.json(&["delete", "-s", &id]);
}

use serde_json::json;

use crate::harness::*;

#[test]
fn changes_hunks_and_operations_have_exactly_the_documented_fields() {
    let machine = Machine::with_session(&[("a", "1\n2\n3\n"), ("b", "moved\n")]);
    machine.turn(r"printf '1\ntwo\n3\n' > a; mv b c");
    assert_eq!(
        machine.json(&["changes"]),
        json!([
            { "path": "a", "kind": "modified", "old_path": null, "origins": [1], "restorable": true, "loss": false, "warnings": [] },
            { "path": "c", "kind": "renamed", "old_path": "b", "origins": [1], "restorable": true, "loss": false, "warnings": [] },
        ])
    );
    assert_eq!(column(&machine.json(&["diff", "b"]), "path"), json!(["c"]));
    let diff = machine.json(&["diff", "a"]);
    let id = text(&diff[0]["hunks"][0]["id"]);
    let hunk = json!({ "id": id, "old_start": 2, "old_lines": 1, "new_start": 2, "new_lines": 1, "origins": [1] });
    assert_eq!(diff, json!([{ "path": "a", "hunks": [hunk] }]));

    let planned = machine.json(&["revert", "--id", &id, "--dry-run"]);
    let token = text(&planned["token"]);
    assert_eq!(
        planned,
        json!({ "operation": null, "written": ["a"], "deleted": [], "left": [], "notes": [], "token": token })
    );
    assert!(machine.json(&["revert", "--id", &id, "--expect", &token])["operation"].is_string());
    assert_eq!(machine.error(3, &["revert", "--id", &id])["code"], "stale");
}

#[test]
#[cfg(target_os = "linux")]
fn a_name_that_is_not_utf8_has_its_bytes_and_can_be_named() {
    let machine = Machine::with_session(&[]);
    machine.turn(r#"echo new > "$(printf 'caf\351')""#);
    for command in ["changes", "diff"] {
        let file = &machine.json(&[command])[0];
        assert_eq!(
            (&file["path"], &file["path_bytes"]),
            (&json!("caf\u{fffd}"), &json!("Y2Fm6Q=="))
        );
    }
    assert!(machine.belay(&["changes"]).stdout.contains(r"caf\xe9"));
    let name: &std::ffi::OsStr = std::os::unix::ffi::OsStrExt::from_bytes(b"caf\xe9");
    run(machine.command(&["revert"]).arg(name)).ok();
    assert!(!machine.exists(name));
}

#[test]
fn names_and_contents_cannot_drive_the_terminal() {
    const TITLE: &str = "\x1b]2;driven\x07\u{9b}";
    let machine = Machine::new();
    machine.json(&["new", ".", "--title", TITLE]);
    machine
        .turn(&format!("for kind in txt csv md; do echo '# a{TITLE},b' > '{TITLE}'.$kind; done"));
    let commands = "sessions changes diff 'changes --json' 'preview *.txt' 'preview *.csv' 'preview *.md' \
        'revert --all --dry-run' 'preview $1' 'changes -s $1' 'changes $1'";
    let keyboard = machine.at_keyboard(&format!(
        "set -- '{TITLE}'; read go; for command in {commands}; do eval \"belay $command\"; done; echo finished"
    ));
    let viewer = keyboard.attach(None);
    keyboard.write(b"\r");
    let raw = String::from_utf8(std::iter::from_fn(|| viewer.next()).flatten().collect()).unwrap();
    assert!(raw.contains("finished") && raw.contains(r"+# a\u{1b}]2;driven"), "{raw:?}");
    assert!(!raw.contains("\x1b]") && !raw.contains(['\x07', '\u{9b}']), "{raw:?}");
    assert!(raw.contains("\x1b[32m"), "a terminal gets colour");

    assert!(!machine.belay(&["changes"]).stdout.contains('\x1b'));
    assert!(machine.belay(&["diff"]).stdout.contains(TITLE), "a pipe gets the patch exactly");
}

#[test]
fn a_closed_pipe_ends_the_output_quietly_and_a_full_disk_does_not() {
    let machine = Machine::with_session(&[]);
    machine.turn("seq 100000 > long.txt");
    for command in ["diff", "preview long.txt --limit 100000 --json"] {
        assert_eq!(machine.sh(&format!("(belay {command}; echo $? >&2) | head -c1")).stderr, "0\n");
    }
    if cfg!(target_os = "linux") {
        let ran = machine.sh("belay diff > /dev/full");
        assert!(ran.status == 1 && ran.stderr.contains("No space"), "{ran:?}");
    }
}

#[test]
fn three_or_more_turns_in_a_row_are_named_as_a_range() {
    let machine = Machine::with_session(&[("often", "")]);
    for name in ["often", "often", "often", "once", "often", "often"] {
        machine.turn(&format!("echo line >> {name}"));
    }
    let said = machine.belay(&["restore", "--turn", "0", "--dry-run"]).ok().stdout;
    assert!(said.contains("changed by turns 1 to 3, turn 5, turn 6\n"), "{said}");
}

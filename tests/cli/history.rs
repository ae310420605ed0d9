//! Taking back a turn, restoring, redoing, and the log.

use serde_json::{Value, json};

use crate::harness::{Machine, column, text};
use crate::review::{changes, ids, numbered, picture};

#[test]
fn an_old_turn_is_reverted_while_later_turns_and_the_users_edits_stay() {
    let machine = Machine::with_session(&[("a", &numbered(40)), ("gone", "text\n")]);
    machine.turn("sed -i 2s/$/one/ a; rm gone; mkdir new; echo x > new/file");
    machine.turn("sed -i '3s/$/two/;1i top' a");
    machine.sh("sed -i '$s/$/user/' a").ok();
    let (before, listed) = (picture(&machine), changes(&machine, &[]));

    let outcome = machine.json(&["revert", "--turn", "1"]);
    assert_eq!(
        (&outcome["written"], &outcome["deleted"]),
        (&json!(["a", "gone"]), &json!(["new/file"]))
    );
    assert_eq!(
        machine.read("a"),
        format!("top\n{}", numbered(40).replacen("3\n", "3two\n", 1).replace("40", "40user"))
    );
    assert_eq!(
        (changes(&machine, &[]), machine.exists("new")),
        (vec!["a modified [2,outside]".into()], false)
    );
    assert_eq!(machine.json(&["revert", "--turn", "1"])["operation"], Value::Null);

    let after = picture(&machine);
    machine.kill_engine();
    machine.json(&["undo"]);
    assert_eq!((picture(&machine), changes(&machine, &[])), (before, listed));
    machine.json(&["redo"]);
    assert_eq!(picture(&machine), after);
}

#[test]
fn a_turn_that_ran_beside_another_sessions_is_reverted_only_with_others() {
    let machine = Machine::new();
    let (one, other) = (machine.new_session(), machine.new_session());
    machine
        .belay(&[
            "run",
            "-s",
            &one,
            "--",
            "belay",
            "run",
            "-s",
            &other,
            "--",
            "sh",
            "-c",
            "echo x > a",
        ])
        .ok();
    assert_eq!(machine.error(3, &["revert", "-s", &one, "--turn", "1"])["code"], "conflict");
    assert_eq!(
        machine.json(&["revert", "-s", &one, "--turn", "1", "--others"])["deleted"],
        json!(["a"])
    );
}

#[test]
fn a_turns_diff_stays_after_it_is_decided() {
    let machine = Machine::with_session(&[("a", "1\n"), ("old", "moved\n")]);
    machine.turn("echo 2 > a; mv old new");
    machine.turn("echo 3 > a; echo x > b");
    machine.json(&["accept", "--all"]);
    assert_eq!(changes(&machine, &["--turn", "1"]), ["a modified [1]", "new renamed [1]"]);
    assert!(machine.belay(&["diff", "--turn", "2", "a"]).ok().stdout.ends_with("-2\n+3\n"));
    machine.turn("echo y > c; belay changes --turn 3 --json > ../open");
    assert!(machine.read("../open").contains("\"c\""));
    assert_eq!(machine.error(1, &["changes", "--turn", "9"])["code"], "not-found");
    machine.json(&["complete"]);
    assert_eq!(changes(&machine, &["-s", "1", "--turn", "2"]), ["a modified [2]", "b added [2]"]);
}

#[test]
fn a_restore_removes_only_what_it_listed_and_keeps_a_copy() {
    let machine = Machine::with_session(&[("a", "0\n")]);
    machine.turn("echo 1 > a");
    machine.write("output/data.jsonl", "{}\n");
    assert_eq!(
        machine.error(3, &["restore", "--turn", "0"])["paths"],
        json!(["output/data.jsonl"])
    );
    let listed = machine.json(&["restore", "--turn", "0", "--others", "--dry-run"]);
    assert_eq!(
        (&listed["written"], &listed["deleted"]),
        (&json!(["a"]), &json!(["output/data.jsonl"]))
    );
    machine.write("late", "x\n");
    assert_eq!(
        machine
            .error(3, &["restore", "--turn", "0", "--others", "--expect", &text(&listed["token"])])
            ["code"],
        "stale"
    );
    let before = picture(&machine);
    machine.json(&["restore", "--turn", "0", "--others"]);
    assert!(!machine.exists("output") && !machine.exists("late"));
    machine.json(&["undo"]);
    assert_eq!(picture(&machine), before);
}

#[test]
fn a_byte_that_an_agent_mangled_comes_back() {
    let machine = Machine::new();
    machine.write("legacy.txt", b"Acme\x99\n1\n2\nend\n");
    machine.new_session();
    machine.turn("printf 'Acme\\357\\277\\275\\n1\\n2\\nEND\\n' > legacy.txt");
    assert!(machine.belay(&["diff"]).ok().bytes.windows(7).any(|line| line == b"-Acme\x99\n"));
    machine.json(&["revert", "--id", &ids(&machine, "legacy.txt")[0]]);
    assert_eq!(
        std::fs::read(machine.workspace.join("legacy.txt")).unwrap(),
        b"Acme\x99\n1\n2\nEND\n"
    );
}

#[test]
fn the_log_lists_turns_and_operations_and_a_new_operation_clears_redo() {
    let machine = Machine::with_session(&[]);
    machine.turn("echo 1 > a; echo 1 > b; echo 1 > c");
    machine.json(&["accept", "a"]);
    machine.json(&["revert", "b"]);
    for command in ["undo", "undo", "redo"] {
        machine.json(&[command]);
    }
    assert_eq!(changes(&machine, &[]), ["b added [1]", "c added [1]"]);
    machine.json(&["accept", "c"]);
    assert_eq!(machine.json(&["redo"])["operation"], Value::Null);
    let log = machine.json(&["log"]);
    assert_eq!(column(&log, "type"), json!(["turn", "operation", "operation", "operation"]));
    assert_eq!(column(&log, "kind"), json!([null, "accept", "revert", "accept"]));
    assert_eq!(column(&log, "undone"), json!([false, false, true, false]));
}

#[test]
fn an_agent_cannot_decide_but_the_users_shell_tab_can() {
    let machine = Machine::with_session(&[]);
    let ran = machine.belay(&["run", "--", "sh", "-c", "echo x > a; belay accept --all --json"]);
    assert_eq!((ran.status, &ran.json()["error"]["code"]), (1, &json!("forbidden")));
    machine.start("(setsid sh -c 'belay accept --all; echo status $?' &) | cat; cat");
    machine.wait_for_screen("status 1");
    assert_eq!(changes(&machine, &[]), ["a added [1]"]);
    machine.json(&["start", "shell"]);
    machine.json(&["send", "belay accept --all; echo status $?"]);
    machine.wait_for_screen("status 0");
    assert!(changes(&machine, &[]).is_empty());
}

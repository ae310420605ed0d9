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
fn a_reverted_turn_that_a_restore_brought_back_can_be_reverted_again() {
    let machine = Machine::with_session(&[("a", "1\n"), ("b", "1\n")]);
    machine.turn("echo agent >> a");
    machine.turn("echo agent >> b");
    for _ in 0..2 {
        machine.json(&["revert", "--turn", "1"]);
        assert_eq!([machine.read("a"), machine.read("b")], ["1\n", "1\nagent\n"]);
        machine.json(&["restore", "--turn", "2"]);
        assert_eq!(machine.read("a"), "1\nagent\n");
    }
}

#[test]
fn a_turn_that_later_work_overlaps_is_a_conflict_and_nothing_is_written() {
    let machine = Machine::with_session(&[("a", "1\n"), ("b", "1\n")]);
    machine.turn("echo agent > a; echo agent > b");
    machine.write("a", "user\n");
    for others in [&[][..], &["--others"]] {
        assert_eq!(
            machine.error(3, &[&["revert", "--turn", "1"], others].concat())["paths"],
            json!(["a"])
        );
    }
    assert_eq!(machine.read("b"), "agent\n");
    assert_eq!(machine.json(&["revert", "--turn", "1", "--skip-conflicts"])["left"], json!(["a"]));
    assert_eq!([machine.read("a"), machine.read("b")], ["user\n", "1\n"]);
}

#[test]
fn an_accepted_turn_can_be_reverted_and_leaves_nothing_pending() {
    let machine = Machine::with_session(&[("a", &numbered(9))]);
    machine.turn("sed -i 2d a; echo new > b");
    machine.turn("sed -i '$s/$/!/' a");
    machine.json(&["accept", "--all"]);
    machine.json(&["revert", "--turn", "1"]);
    assert_eq!((machine.read("a"), machine.exists("b")), (numbered(9).replace('9', "9!"), false));
    assert!(changes(&machine, &[]).is_empty());
}

#[test]
fn reverting_a_turn_accepts_no_text_that_nobody_reviewed() {
    let machine = Machine::with_session(&[("a", &numbered(9))]);
    machine.turn("sed -i '2a added' a");
    machine.turn("sed -i /added/d a");
    machine.turn("sed -i '$d' a");
    machine.json(&["revert", "--turn", "2"]);
    assert!(machine.read("a").contains("added"));
    assert_eq!(column(&machine.json(&["diff"])[0]["hunks"], "origins"), json!([[1], [3]]));
}

#[test]
fn lines_are_never_glued_together() {
    let machine = Machine::with_session(&[("a", "last")]);
    machine.turn("echo >> a");
    machine.turn("echo more >> a");
    assert_eq!(ids(&machine, "a").len(), 1);
    assert_eq!(machine.error(3, &["revert", "--turn", "1"])["code"], "conflict");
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
fn accepting_a_turn_leaves_what_a_later_turn_changed() {
    let machine = Machine::with_session(&[("a", "1\n"), ("b", "1\n")]);
    machine.turn("echo 2 > a; echo 2 > b");
    machine.turn("echo 3 > b");
    assert_eq!(machine.json(&["accept", "--turn", "1"])["left"], json!(["b"]));
    assert_eq!(changes(&machine, &[]), ["b modified [1,2]"]);
}

#[test]
fn changes_that_cancel_each_other_after_a_decision_vanish() {
    let machine = Machine::with_session(&[("a", &numbered(9))]);
    for edit in ["2d", "'2a 2'", "2d", "'$s/$/!/'"] {
        machine.turn(&format!("sed -i {edit} a"));
    }
    assert_eq!(changes(&machine, &[]), ["a modified [1,2,3,4]"]);
    machine.json(&["accept", "--turn", "3"]);
    assert_eq!(changes(&machine, &[]), ["a modified [4]"]);
}

#[test]
fn every_turn_can_be_restored_in_any_order() {
    let machine = Machine::with_session(&[("a", "0\n"), ("folder/b", "0\n")]);
    let mut pictures = vec![picture(&machine)];
    for script in [
        "echo 1 > a; chmod 700 folder/b",
        "rm -r folder; echo 2 > folder",
        "rm folder a; mkdir -p a/empty; ln -s a link",
    ] {
        machine.turn(script);
        pictures.push(picture(&machine));
    }
    machine.json(&["accept", "--turn", "3"]);
    for turn in [0, 3, 1, 2, 0, 2] {
        machine.json(&["restore", "--turn", &turn.to_string()]);
        assert_eq!(picture(&machine), pictures[turn], "turn {turn}");
    }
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
fn a_restore_that_skips_a_files_old_name_leaves_it_under_its_new_one() {
    let machine = Machine::with_session(&[("old", &numbered(9))]);
    machine.turn("mv old new; echo more >> new");
    machine.write("old", "the user's\n");
    let outcome = machine.json(&["restore", "--turn", "0", "--skip-conflicts"]);
    assert_eq!(outcome["left"], json!(["new", "old"]));
    assert_eq!(machine.read("new"), numbered(9) + "more\n");
}

#[test]
fn a_restore_to_the_start_brings_back_the_users_own_file() {
    let machine = Machine::with_session(&[]);
    machine.write("data.csv", "mine\n");
    machine.turn("rm data.csv");
    machine.json(&["restore", "--turn", "0"]);
    assert_eq!((machine.read("data.csv"), changes(&machine, &[])), ("mine\n".into(), vec![]));
}

#[test]
fn a_restore_deletes_nothing_that_was_only_uncovered() {
    let machine = Machine::with_session(&[(".gitignore", "data/\n"), ("data/rows", "1\n")]);
    let before = picture(&machine);
    machine.turn(": > .gitignore");
    machine.turn("echo 2 > data/rows");
    machine.json(&["restore", "--turn", "0"]);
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
fn accepted_work_that_the_user_renames_is_not_the_agents_again() {
    let machine = Machine::with_session(&[("original", "copied\n")]);
    machine.turn("echo new > a; cp original copy");
    machine.turn("mv a b; rm copy");
    machine.json(&["accept", "--all"]);
    machine.sh("mv b c; mv original renamed").ok();
    assert_eq!(changes(&machine, &[]), ["c renamed [outside]", "renamed renamed [outside]"]);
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

#[test]
fn a_renamed_file_stays_when_its_old_name_is_taken() {
    let machine = Machine::with_session(&[("old", "only copy\n")]);
    machine.turn("mv old new");
    machine.write("old", "another\n");
    assert_eq!(
        machine.json(&["revert", "--turn", "1", "--skip-conflicts"])["left"],
        json!(["new", "old"])
    );
    assert_eq!(machine.read("new"), "only copy\n");
}

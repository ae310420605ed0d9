//! A store that release 0.1 wrote. `tests/fixtures/release-0.1/record.js` tells its story.

use std::path::Path;
use std::process::Command;

use belay_protocol::Call;
use belay_protocol::checks::ReadCheck;
use belay_protocol::outbox::{GetDraft, GetOutbox};
use belay_protocol::review::GetReview;
use serde_json::{Value, json};

use crate::harness::{Machine, column, run, text};
use crate::review::changes;
use crate::storage::database;

const FIXTURE: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/../../../tests/fixtures/release-0.1");
const RECORDED_ROOT: &str = "/tmp/belay-fixture";

fn upgraded() -> Machine {
    let machine = unpacked("machine.tar.gz");
    machine.sh("git worktree repair ../belay-worktrees/workspace/aside").ok();
    machine
}

/// A recorded machine in a new place, before any engine has opened its store.
fn unpacked(archive: &str) -> Machine {
    let machine = Machine::new();
    let archive = Path::new(FIXTURE).join(archive);
    let mut tar = Command::new("tar");
    run(tar.args(["--xattrs", "--no-same-owner", "-xpzf"]).arg(archive).current_dir(&machine.root))
        .ok();
    machine.sh("chmod 700 ../belay").ok();
    let db = database(&machine);
    assert_eq!(db.pragma_query_value(None, "user_version", |row| row.get(0)), Ok(11));
    for (table, column, kind) in [
        ("workspaces", "path", "BLOB"),
        ("worktrees", "path", "BLOB"),
        ("worktrees", "repository", "BLOB"),
        ("terminals", "recipe", "TEXT"),
    ] {
        let update =
            format!("UPDATE {table} SET {column} = CAST(replace({column}, ?, ?) AS {kind})");
        db.execute(&update, [RECORDED_ROOT, machine.root.to_str().unwrap()]).unwrap();
    }
    machine
}

fn answers(machine: &Machine) -> Value {
    let answers = std::fs::read_to_string(Path::new(FIXTURE).join("answers.json")).unwrap();
    serde_json::from_str(&answers.replace(RECORDED_ROOT, machine.root.to_str().unwrap())).unwrap()
}

/// `now` without the fields that have been added since `then`.
fn cut_to(now: &Value, then: &Value) -> Value {
    match (now, then) {
        (Value::Object(_), Value::Object(then)) => {
            then.iter().map(|(key, then)| (key.clone(), cut_to(&now[key], then))).collect()
        }
        (Value::Array(now), Value::Array(then)) if now.len() == then.len() => {
            now.iter().zip(then).map(|(now, then)| cut_to(now, then)).collect()
        }
        _ => now.clone(),
    }
}

fn call<C: Call>(machine: &Machine, params: Value) -> Value {
    json!(machine.client().call(&serde_json::from_value::<C>(params).unwrap()).unwrap())
}

#[test]
fn it_opens_whole_and_says_what_that_release_said() {
    let machine = upgraded();
    let answers = answers(&machine);
    for round in ["as migrated", "after a clean-up and a restart"] {
        for command in answers["commands"].as_array().unwrap() {
            let arguments: Vec<_> = command["args"].as_array().unwrap().iter().map(text).collect();
            let now = machine.json(&Vec::from_iter(arguments.iter().map(String::as_str)));
            assert_eq!(
                cut_to(&now, &command["answer"]),
                command["answer"],
                "{arguments:?} {round}"
            );
        }
        let session = || json!({ "session": "2" });
        let now = [call::<GetOutbox>(&machine, session()), call::<GetDraft>(&machine, session())];
        for (now, then) in now.iter().zip(answers["calls"].as_array().unwrap()) {
            assert_eq!(cut_to(now, &then["answer"]), then["answer"], "{round}");
        }
        let review = call::<GetReview>(&machine, json!({ "session": "2", "scan": true }));
        assert_eq!(review["seen"], json!(["docs/rounding.md"]));
        assert!(machine.belay(&["doctor"]).ok().stdout.contains("encrypted and whole"));
        machine.json(&["gc"]);
        machine.json(&["engine", "stop"]);
    }
}

#[test]
fn its_check_results_stay_with_their_turns_and_vouch_for_no_files() {
    let machine = upgraded();
    let insert = r#"INSERT INTO checks VALUES
        (2, 1, 'make test', '{"type":"failed","status":2}', 1, 2, 'expected 14'),
        (2, 3, 'make test', '{"type":"passed"}', 3, 4, NULL)"#;
    database(&machine).execute_batch(insert).unwrap();
    let results = machine.json(&["checks", "-s", "2"]);
    assert_eq!(
        ["turn", "exit", "current"].map(|field| column(&results, field)),
        [json!([1, 3]), json!([2, 0]), json!([false, false])]
    );
    let output = call::<ReadCheck>(&machine, json!({ "session": "2", "run": 1 }));
    assert_eq!(output[0]["text"], "expected 14");
}

#[test]
fn its_turns_can_be_reverted_and_its_operations_undone() {
    let machine = upgraded();
    machine.json(&["redo"]);
    assert_eq!(machine.read("gone.txt"), "keep\n");
    machine.json(&["undo"]);
    machine.json(&["undo"]);
    assert!(machine.read("scratch.txt") == "displaced\n" && !machine.exists("gone.txt"));

    machine.json(&["revert", "--turn", "3"]);
    assert!(machine.read("list.txt").starts_with("1\n2\n3\n4\n5 changed\n6\n"));
    assert!(machine.exists("old-name.txt") && !machine.exists("new-name.txt"));
    machine.json(&["revert", "--turn", "1"]);
    machine.json(&["revert", "--all"]);
    assert_eq!(machine.sh("git status --porcelain").ok().stdout, "?? done.txt\n?? mine.txt\n");
    assert_eq!(machine.sh("getfattr --only-values -n user.colour tagged.txt").ok().stdout, "red");

    machine.json(&["revert", "--all", "-s", "3"]);
    let aside = machine.sh("git -C ../belay-worktrees/workspace/aside status --porcelain");
    assert_eq!(aside.ok().stdout, "");
}

#[test]
fn going_back_to_its_versions_keeps_the_attributes_that_it_did_not_record() {
    for command in [&["revert", "--turn", "4"], &["restore", "--turn", "3"]] {
        let machine = upgraded();
        machine.json(command);
        let tagged = machine.sh("cat tagged.txt; getfattr --only-values -n user.colour tagged.txt");
        assert_eq!(tagged.stdout, "tagged\nred", "{command:?}");
        assert!(!changes(&machine, &[]).concat().contains("tagged"), "{command:?}");
    }
}

#[test]
fn an_operation_that_was_interrupted_is_rolled_back() {
    let machine = upgraded();
    let halted = || machine.sh("cd ../halted; cat a b c; ls -A").ok().stdout;
    assert!(halted().starts_with("before\nafter\nafter\n.belay-"), "{}", halted());
    machine.json(&["changes", "-s", "6"]);
    assert_eq!(halted(), "after\nafter\nafter\na\nb\nc\n");
    machine.json(&["revert", "--all", "-s", "6"]);
    assert_eq!(halted(), "before\nbefore\nbefore\na\nb\nc\n");
}

#[test]
fn what_that_release_left_out_becomes_protected_and_is_no_change() {
    let machine = upgraded();
    let pending = changes(&machine, &[]);
    machine.turn("true");
    assert_eq!(changes(&machine, &[]), pending);
    machine.turn("rm -r data model.bin");
    machine.json(&["revert", "--turn", "7"]);
    assert_eq!(
        [machine.read("data/rows.csv"), machine.read("data/more.csv")],
        ["rows\n", "more\n"]
    );
    assert!(machine.read("model.bin") == "weights\n".repeat(150_000));
    assert_eq!(changes(&machine, &[]), pending);
}

#[test]
fn rows_that_were_pending_in_a_log_stay_pending_in_its_database() {
    for opened_since in ["true", "sqlite3 fresh.db 'select * from t'"] {
        let machine = unpacked("databases.tar.gz");
        machine.sh(opened_since).ok();
        let pending = machine.json(&["changes"]);
        assert_eq!(column(&pending, "path"), json!(["fresh.db", "logged.db"]));
        assert_eq!(column(&pending, "origins"), json!([[1], [2]]));
        let rows = |name: &str| {
            machine
                .sh(&format!("sqlite3 {name} 'pragma integrity_check' 'select count(*) from t'"))
                .ok()
                .stdout
        };
        assert_eq!([rows("fresh.db"), rows("logged.db")], ["ok\n2\n", "ok\n3\n"]);
        machine.json(&["revert", "--turn", "1"]);
        machine.json(&["revert", "logged.db"]);
        assert_eq!([rows("fresh.db"), rows("logged.db")], ["ok\n1\n", "ok\n2\n"]);
    }
}

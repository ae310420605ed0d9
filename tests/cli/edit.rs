//! The user's edit in the review: how it is listed, decided and committed.

use belay_protocol::ErrorCode;
use belay_protocol::review::{EditLines, GetFileDiff};
use serde_json::json;

use crate::commit::{accepted, repository, says};
use crate::harness::*;

#[track_caller]
fn edit(machine: &Machine, place: &str, line: &str) {
    machine.sh(&format!("echo {line} | belay edit {place}")).ok();
}

#[test]
fn an_edit_is_pending_as_the_users_and_undone_after_later_turns() {
    let machine = repository("chmod 750 a");
    edit(&machine, "a:2-3", "mine");
    assert_eq!(column(&machine.json(&["changes"]), "origins"), json!([["edit"]]));
    assert_eq!(machine.json(&["log"])[0]["kind"], "edit");
    machine.turn("echo 10 >> a");
    machine.json(&["undo"]);
    assert_eq!(says(&machine, "cat a"), "1 2 3 4 5 6 7 8 9 10");
    machine.json(&["redo"]);
    assert_eq!(says(&machine, "cat a; stat -c %a a"), "1 mine 4 5 6 7 8 9 10 750");
    assert_eq!(column(&machine.json(&["diff"])[0]["hunks"], "origins"), json!([["edit"], [1]]));
    assert!(machine.belay(&["blame", "a"]).ok().stdout.contains("yours"));
}

#[test]
fn edits_are_committed_with_the_change_and_other_work_stays_out() {
    let machine = repository("sed -i 9s/$/dirty/ a");
    machine.turn("sed -i '2s/$/x/; 3s/$/x/' a; echo new > n; git mv b c");
    machine.sh("sed -i 7s/$/outside/ a").ok();
    for (place, line) in [("a:2", "over"), ("a:5", "apart"), ("n:1", "newer"), ("c:1", "moved")] {
        edit(&machine, place, line);
    }
    machine.json(&["accept", "--all"]);
    machine.json(&["commit", "-m", "Both"]);
    assert_eq!(says(&machine, "git show HEAD:a HEAD:n"), "1 over 3x 4 apart 6 7 8 9 newer");
    assert_eq!(says(&machine, "git show HEAD:c"), "moved 2 3 4 5 6 7 8 9");
    assert_eq!(
        says(&machine, "git status --short; cat a"),
        "M a 1 over 3x 4 apart 6 7outside 8 9dirty"
    );
}

#[test]
fn an_edit_waits_to_be_accepted_even_in_a_file_that_no_turn_touched() {
    let machine = repository("");
    accepted(&machine, "sed -i 2s/$/x/ a");
    edit(&machine, "a:2", "later");
    edit(&machine, "b:1", "alone");
    machine.json(&["commit", "-m", "One"]);
    assert_eq!(says(&machine, "git show HEAD:a | head -2; git status --short"), "1 2x M a M b");
    machine.json(&["accept", "--all"]);
    machine.json(&["commit", "-m", "Two"]);
    assert_eq!(says(&machine, "git status --short; git show HEAD:b | head -1"), "alone");
}

#[test]
fn an_edit_of_what_the_agent_committed_is_committed_too() {
    let machine = repository("");
    machine.turn("sed -i '2s/$/x/; 6s/$/x/' a; git commit -qam agent");
    edit(&machine, "a:2", "better");
    edit(&machine, "a:6", "6");
    machine.json(&["accept", "--all"]);
    machine.json(&["commit", "-m", "Mine"]);
    assert_eq!(says(&machine, "git status --short; git show HEAD:a"), "1 better 3 4 5 6 7 8 9");
}

#[test]
fn a_revert_leaves_an_edit_that_stands_apart() {
    for target in [&["--all"][..], &["a"], &["--turn", "1"]] {
        let machine = repository("");
        machine.turn("sed -i 2s/$/x/ a");
        edit(&machine, "a:3", "mine");
        let outcome = machine.json(&[&["revert"], target].concat());
        assert_eq!(says(&machine, "head -4 a"), "1 2 mine 4");
        assert!(target.len() == 2 || outcome["left"] == json!(["a"]), "{outcome}");
        machine.json(&["revert", "--id", &text(&machine.json(&["diff"])[0]["hunks"][0]["id"])]);
        assert_eq!(says(&machine, "git status --short"), "");
    }
}

#[test]
fn nothing_takes_an_edit_of_the_agents_lines_unasked() {
    let machine = repository("");
    machine.turn("sed -i 2s/$/x/ a");
    edit(&machine, "a:2", "mine");
    for operation in
        [&["revert", "--all"][..], &["revert", "--turn", "1"], &["restore", "--turn", "0"]]
    {
        assert_eq!(machine.error(3, operation)["paths"], json!(["a"]));
    }
    machine.json(&["complete"]);
    machine.new_session();
    assert_eq!(machine.error(3, &["revert", "--all"])["code"], "conflict");
    machine.turn("sed -i s/mine/again/ a");
    assert_eq!(column(&machine.json(&["changes"])[0]["warnings"], "code"), json!(["overwrote"]));
    machine.json(&["revert", "--turn", "1"]);
    assert_eq!(says(&machine, "head -2 a"), "1 mine");
    machine.json(&["revert", "--all", "--others"]);
    assert_eq!(says(&machine, "git status --short"), "");
}

#[test]
fn an_edit_of_a_file_that_has_moved_on_is_stale() {
    let machine = Machine::new();
    machine.write("a", "1\n2\n");
    let (session, mut client) = (machine.new_session().parse().unwrap(), machine.client());
    let mut try_after = |script: &str| {
        let shown = GetFileDiff { session, path: "a".into(), encoding: None, scope: None };
        machine.json(&["changes"]);
        let version = client.call(&shown).unwrap().version;
        machine.sh(script).ok();
        let (path, text, options) = ("a".into(), "x\n".into(), Default::default());
        let edit =
            EditLines { session, path, version, index: 1, lines: 1, text, encoding: None, options };
        client.call(&edit).map(|it| it.written).map_err(|it| it.code)
    };
    assert_eq!(try_after("sed -i 1i0 a"), Err(ErrorCode::Stale));
    assert_eq!(try_after("true"), Ok(vec!["a".into()]));
    assert_eq!(machine.read("a"), "0\nx\n2\n");

    let token = machine.sh("echo y | belay --json edit a:1 --dry-run").ok().json()["token"].take();
    machine.sh("echo 3 >> a").ok();
    assert_eq!(machine.sh(&format!("echo y | belay edit a:1 --expect {token}")).status, 3);
    assert_eq!(try_after("rm a"), Err(ErrorCode::Stale));
}

#[test]
fn the_files_own_form_is_kept_and_the_rest_is_refused() {
    let machine = Machine::new();
    machine.write("latin", b"caf\xe9\r\nb");
    machine.write("binary", "\0\n");
    machine.sh("ln -s latin link").ok();
    machine.new_session();
    edit(&machine, "latin:2 --insert --encoding windows-1252", "é");
    let edited = b"caf\xe9\r\n\xe9\r\nb";
    for (place, status) in [
        ("latin:1", 2),
        ("latin:9", 2),
        ("latin:0", 2),
        ("latin", 2),
        ("binary:1", 2),
        ("link:1", 2),
        (".:1", 2),
        ("gone:1", 1),
    ] {
        assert_eq!(machine.sh(&format!("echo é | belay edit {place}")).status, status, "{place}");
    }
    let by_agent = machine.belay(&["run", "--", "sh", "-c", "echo x | belay --json edit latin:1"]);
    assert_eq!(by_agent.json()["error"]["code"], "forbidden");
    assert_eq!(std::fs::read(machine.workspace.join("latin")).unwrap(), edited);
    assert_eq!(column(&machine.json(&["changes"]), "path"), json!(["latin"]));
}

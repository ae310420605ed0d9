//! `belay blame`.

use serde_json::json;

use crate::commit::{accepted, repository};
use crate::harness::*;

#[test]
fn lines_keep_their_turns_across_commits_renames_checkouts_and_sessions() {
    let machine = repository("");
    let first = text(&machine.json(&["sessions"])[0]["id"]);
    accepted(&machine, "sed -i 2s/$/x/ a");
    machine.json(&["commit", "-m", "one"]);
    machine.sh("git checkout -q HEAD~ && belay accept --all && git checkout -q main").ok();
    machine.json(&["complete"]);
    let second = machine.new_session();
    machine.turn("git mv a c; echo ten >> c");
    machine.sh("echo mine >> c").ok();
    let nobody = |start, lines| json!({ "start": start, "lines": lines, "session": null, "turn": null, "prompt": null });
    let mut expected = json!([
        nobody(1, 1),
        { "start": 2, "lines": 1, "session": first, "turn": 1, "prompt": "sh -c sed -i 2s/$/x/ a" },
        nobody(3, 7),
        { "start": 10, "lines": 1, "session": second, "turn": 1, "prompt": "sh -c git mv a c; echo ten >> c" },
        nobody(11, 1),
    ]);
    assert_eq!(machine.json(&["blame", "c"]), expected);
    assert!(machine.belay(&["blame", "c"]).ok().stdout.contains("echo ten"));

    machine.json(&["complete"]);
    assert_eq!(machine.json(&["blame", "c"]), expected);
    machine.json(&["-s", &first, "delete"]);
    expected[1]["prompt"] = json!(null);
    assert_eq!(machine.json(&["blame", "c"]), expected);
}

#[test]
fn expired_history_names_no_turn_and_says_so() {
    let machine = Machine::with_session(&[("a", "1\n")]);
    machine.turn("echo 2 >> a");
    machine.sh("belay config history.days 0 && belay gc && belay config history.days 30").ok();
    machine.turn("echo 3 >> a");
    let ran = machine.belay(&["--json", "blame", "a"]).ok();
    assert_eq!(
        [column(&ran.json(), "lines"), column(&ran.json(), "turn")],
        [json!([2, 1]), json!([null, 2])]
    );
    assert!(ran.stderr.contains("expired"), "{ran:?}");
}

#[test]
fn only_text_files_have_lines() {
    let machine = Machine::with_session(&[("empty", ""), ("binary", "\0"), ("folder/a", "")]);
    assert_eq!(machine.json(&["blame", "empty"]), json!([]));
    for path in ["binary", "folder"] {
        assert_eq!(machine.error(2, &["blame", path])["code"], "invalid");
    }
    for path in ["gone", "gone/a", "../home/.profile"] {
        assert_eq!(machine.error(1, &["blame", path])["code"], "not-found");
    }
}

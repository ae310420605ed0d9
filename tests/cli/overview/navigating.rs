use belay_protocol::attention::MarkSeen;
use belay_protocol::navigate::*;
use belay_protocol::review::GetFileDiff;
use belay_protocol::{ErrorCode, Result};

use super::*;

fn search(machine: &Machine, within: SearchArea, text: &str) -> Result<CodeMatches> {
    let (session, is_regex) = (SESSION.parse().unwrap(), Some(text.contains(['^', '('])));
    machine.client().call(&SearchCode { session, text: text.into(), within, scope: None, is_regex })
}

fn found(machine: &Machine, within: SearchArea, text: &str) -> Vec<String> {
    let describe = |CodeMatch { path, side, line, before, matched, after }| {
        format!("{path}:{line} {side:?} {before}[{matched}]{after}")
    };
    search(machine, within, text).unwrap().matches.into_iter().map(describe).collect()
}

#[test]
fn the_changes_are_searched_on_both_sides_and_the_project_without_what_is_ignored() {
    let machine = Machine::with_session(&[
        ("a.txt", "fee one\r\nkept\r\n  old Fee\r\n"),
        (".gitignore", "logs/\n"),
        ("logs/today.txt", "fee\n"),
        ("binary", "fee\0"),
        ("../outside.txt", "fee\n"),
    ]);
    machine.turn("sed -i 's/old Fee/né fee/' a.txt; ln -s ../outside.txt link");
    let changes = found(&machine, SearchArea::Changes, "fee");
    assert_eq!(changes, ["a.txt:3 Old old [Fee]", "a.txt:3 New né [fee]"]);
    assert_eq!(found(&machine, SearchArea::Changes, "Fee"), changes[..1]);
    let project = found(&machine, SearchArea::Project, "fee");
    assert_eq!(project, ["a.txt:1 New [fee] one", "a.txt:3 New né [fee]"]);
    assert_eq!(found(&machine, SearchArea::Project, "^k.*t$"), ["a.txt:2 New [kept]"]);
    assert_eq!(found(&machine, SearchArea::Project, "k.*t"), [""; 0]);
    assert_eq!(search(&machine, SearchArea::Project, "(").unwrap_err().code, ErrorCode::Invalid);
}

#[test]
fn a_search_says_when_it_stops_and_cuts_long_lines() {
    let line = format!("{0}needle{0}\n", "é".repeat(1000));
    let machine = Machine::with_session(&[("many.txt", &line.repeat(600))]);
    let CodeMatches { matches, more } = search(&machine, SearchArea::Project, "needle").unwrap();
    assert_eq!((matches.len(), more), (500, true));
    assert!(matches[0].before.len() + matches[0].after.len() < 500);
}

#[test]
fn a_symbols_definition_comes_before_its_uses_and_comments_do_not_count() {
    let user = "# charge is called below\nrecharge = charge(order)\n";
    let machine = Machine::with_session(&[("a.py", user), ("z.py", &function("charge"))]);
    let find = |name: &str| {
        machine.client().call(&FindSymbol { session: SESSION.parse().unwrap(), name: name.into() })
    };
    let all = find("charge").unwrap().occurrences.into_iter();
    let all: Vec<_> = all.map(|it| (it.path.to_string(), it.line, it.defines.is_some())).collect();
    assert_eq!(all, [("z.py".into(), 1, true), ("a.py".into(), 2, false)]);
    assert_eq!(find("").unwrap_err().code, ErrorCode::Invalid);
}

fn mark(machine: &Machine, path: &str) {
    let change = review(machine, None).changes.into_iter().find(|it| it.path == path.into());
    let hunks = Some(change.unwrap().hunks.into_iter().map(|hunk| hunk.id).collect());
    let request = MarkSeen { session: SESSION.parse().unwrap(), path: path.into(), hunks };
    machine.client().call(&request).unwrap();
}

/// Each file, with the new lines that its hunks start at.
fn since_seen(machine: &Machine) -> Value {
    let changes = review(machine, Some(TimelineRange::SinceSeen)).changes;
    let starts = |hunks: &[belay_protocol::review::Hunk]| -> Value {
        hunks.iter().map(|hunk| hunk.new_start).collect()
    };
    changes.iter().map(|change| (change.path.to_string(), starts(&change.hunks))).collect()
}

#[test]
fn since_seen_shows_what_came_after_each_mark_and_unmarked_files_in_full() {
    let lines = "1\n2\n3\n4\n5\n";
    let machine = Machine::with_session(&[("a", lines), ("b", lines), ("old", "x\ny\nz\n")]);
    machine.turn("sed -i s/1/one/ a b; mkdir new; seq 11 13 > new/c; mv old renamed");
    // No snapshot has this version yet.
    machine.write("a", "one\n2\nthree\n4\n5\n");
    ["a", "new/c", "renamed"].into_iter().for_each(|path| mark(&machine, path));
    assert_eq!(since_seen(&machine), json!({ "b": [1] }));

    machine.write("a", "one\n2\nthree\n4\nfive\n");
    machine.turn("echo 14 >> new/c");
    mark(&machine, "b");
    machine.belay(&["engine", "stop"]).ok();
    assert_eq!(since_seen(&machine), json!({ "a": [5], "new/c": [4] }));
    assert_eq!(review(&machine, None).changed_since_seen, ["a".into(), "new/c".into()]);
    let (session, scope) = (SESSION.parse().unwrap(), Some(TimelineRange::SinceSeen));
    let request = GetFileDiff { session, path: "a".into(), encoding: None, scope };
    let old = machine.client().call(&request).unwrap().old;
    assert_eq!(json!(old)["text"], "one\n2\nthree\n4\n5\n");

    mark(&machine, "a");
    assert_eq!(since_seen(&machine), json!({ "new/c": [4] }));
}

/// For each of a turn's hunks, what is left of it.
fn still_pending(machine: &Machine, number: u32) -> Vec<Option<StillPending>> {
    let scope = TimelineRange::Turn { number };
    let request = ListStillPending { session: SESSION.parse().unwrap(), scope };
    let all = machine.client().call(&request).unwrap();
    let hunks = review(machine, Some(scope)).changes.into_iter().flat_map(|change| change.hunks);
    hunks.map(|hunk| all.iter().find(|it| it.hunk == hunk.id).cloned()).collect()
}

#[test]
fn a_past_turns_changes_lead_to_what_is_pending_of_them() {
    let lines: String = (1..=12).map(|line| format!("{line}\n")).collect();
    let machine = Machine::with_session(&[("a", &lines)]);
    machine.turn("sed -i 's/^2$/two/; s/^4$/four/; s/^6$/six/; /^8$/d' a");
    machine.turn("sed -i 's/six/SIX/; 1i top' a; mv a b");
    let exactness = || -> Vec<_> {
        still_pending(&machine, 1).into_iter().map(|it| Some(it?.is_exact)).collect()
    };
    assert_eq!(exactness(), [Some(true), Some(true), Some(false), Some(true)]);

    let left: Vec<_> = still_pending(&machine, 1).into_iter().flatten().collect();
    assert_eq!(left[0].path, "b".into());
    machine.json(&["accept", "--id", &left[0].ids[0]]);
    machine.json(&["revert", "--id", &left[3].ids[0]]);
    assert_eq!(machine.read("b"), "top\n1\ntwo\n3\nfour\n5\nSIX\n7\n8\n9\n10\n11\n12\n");
    assert_eq!(exactness(), [None, Some(true), Some(false), None]);
}

#[test]
fn a_later_edit_to_an_added_file_is_not_the_whole_file() {
    let machine = Machine::with_session(&[]);
    machine.turn("seq 5 > a");
    assert!(still_pending(&machine, 1)[0].as_ref().unwrap().is_exact);
    machine.turn("echo 6 >> a");
    for turn in [1, 2] {
        assert!(!still_pending(&machine, turn)[0].as_ref().unwrap().is_exact);
    }
}

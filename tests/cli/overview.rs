//! Reading a large change: its overview, deciding its groups, and finding one's way in it.

mod deciding;
mod generated_changes;
mod navigating;

use belay_protocol::history::TimelineRange;
use belay_protocol::overview::{GetOverview, Overview, OverviewFile};
use belay_protocol::review::{GetReview, Review};
use serde_json::{Value, json};

use crate::harness::*;

/// Each test has one session.
const SESSION: &str = "1";

/// A Python function of four lines, in which each line names it.
fn function(name: &str) -> String {
    format!(
        "def {name}(order):\n    {name}_net = order.lookup('{name}')\n    \
         {name}_tax = rate_for({name}_net, order)\n    return {name}_net + {name}_tax\n"
    )
}

fn functions(names: &str) -> String {
    names.split(' ').map(function).collect()
}

/// One turn that writes these files, and deletes those with no text.
fn turn_writes(machine: &Machine, files: &[(&str, &str)]) {
    let mut script = String::new();
    for (index, (path, text)) in files.iter().enumerate() {
        machine.write(format!("../staged/{index}"), text);
        script += &match text.is_empty() {
            true => format!("rm -f {path};"),
            false => format!("mkdir -p $(dirname {path}); cp ../staged/{index} {path};"),
        };
    }
    machine.turn(&script);
}

fn overview(machine: &Machine) -> Overview {
    let request = GetOverview { session: SESSION.parse().unwrap(), scope: None, scan: Some(true) };
    machine.client().call(&request).unwrap()
}

fn review(machine: &Machine, scope: Option<TimelineRange>) -> Review {
    let request = GetReview { session: SESSION.parse().unwrap(), scan: true, scope };
    machine.client().call(&request).unwrap()
}

/// The id of the only group of this kind.
#[track_caller]
fn group(machine: &Machine, kind: &str) -> String {
    let groups = machine.json(&["overview"])["groups"].take();
    let ids: Vec<_> = groups.as_array().unwrap().iter().filter(|it| it["kind"] == kind).collect();
    assert_eq!(ids.len(), 1, "{groups}");
    text(&ids[0]["id"])
}

fn place(path: &str, side: &str, start: u32, lines: u32) -> Value {
    json!({ "path": path, "side": side, "start": start, "lines": lines })
}

const TEST: &str = "def test_refund_keeps_the_fee(order):\n    fee = Money('1.50')\n    \
    result = refund(order, fee=fee)\n    assert result.amount == Money('18.50')\n    \
    assert result.order is order\n    assert ledger_of(order).is_balanced()\n";

fn weakened() -> String {
    TEST.replace(" == Money('18.50')", "")
}

/// A test has moved to a new file, and lost a comparison on the way.
fn split_tests() -> Machine {
    let machine = Machine::with_session(&[("test_all.py", &(functions("first second") + TEST))]);
    let files = [("test_all.py", &*functions("first second")), ("test_refunds.py", &weakened())];
    turn_writes(&machine, &files);
    machine
}

#[test]
fn an_edit_in_a_move_is_all_that_is_left_to_read() {
    let machine = split_tests();
    let mut found = machine.json(&["overview"]);
    assert_eq!(found["lines"], json!({ "changed": 12, "to_read": 2 }));
    let read = [place("test_all.py", "old", 12, 1), place("test_refunds.py", "new", 4, 1)];
    assert_eq!(found["read"], json!(read));
    assert_eq!(column(&found["groups"], "kind"), json!(["moved"]));
    assert_eq!(found["groups"][0]["places"][0], place("test_all.py", "old", 9, 3));
    let flag = &found["flags"][0];
    assert_eq!(
        json!([flag["code"], flag["path"], flag["line"]]),
        json!(["assertion-weakened", "test_refunds.py", 4])
    );
    let symbol = found["symbols"][0].take();
    assert_eq!([&symbol["name"], &symbol["change"]], ["test_refund_keeps_the_fee", "moved"]);
    assert_eq!(found["packages"], json!([]));

    let said = machine.belay(&["overview"]).ok().stdout;
    let id = text(&found["groups"][0]["id"]);
    for part in ["2 lines to read, of 12 changed lines in 2 files", "test_refunds.py:4", &id] {
        assert!(said.contains(part), "no {part:?} in\n{said}");
    }
}

#[test]
fn a_turn_keeps_its_overview_after_it_is_accepted() {
    let machine = split_tests();
    let pending = machine.json(&["overview"]);
    machine.json(&["accept", "--all"]);
    assert_eq!(machine.json(&["overview"])["lines"], json!({ "changed": 0, "to_read": 0 }));
    assert_eq!(machine.json(&["overview", "--turn", "1"]), pending);
    assert_eq!(machine.error(1, &["overview", "--turn", "2"])["code"], "not-found");
}

#[test]
fn only_an_accepted_mark_makes_a_file_generated() {
    let rules = "api/*.txt linguist-generated\napi/own.txt -linguist-generated\n";
    let files = ["api/own.txt", "api/stubs.txt", "main.txt"].map(|path| (path, "one\n"));
    let machine = Machine::with_session(&[&files[..], &[(".gitattributes", rules)]].concat());
    machine.turn("echo '* linguist-generated=true' >> .gitattributes");
    machine.turn("for file in api/* main.txt; do echo $file >> $file; done");
    for scope in [&[][..], &["--turn", "2"]] {
        let groups = machine.json(&[&["overview"], scope].concat())["groups"].take();
        assert_eq!(column(&groups, "places"), json!([[place("api/stubs.txt", "new", 2, 1)]]));
    }
}

#[test]
fn a_removed_function_is_flagged_while_an_unchanged_file_uses_it() {
    let user = "from bill import charge\n\nprint(charge(None))\n";
    let machine = Machine::with_session(&[
        ("bill.py", &functions("charge refund")),
        ("report.py", user),
        (".gitignore", "scratch.py\n"),
        ("scratch.py", user),
    ]);
    turn_writes(&machine, &[("bill.py", &function("refund"))]);
    let flags = machine.json(&["overview"])["flags"].take();
    assert_eq!([&flags[0]["code"], &flags[0]["path"]], ["still-used", "report.py"]);
    assert!(!flags.to_string().contains("scratch"), "{flags}");

    // The pending changes end up as they were, but the project does not.
    machine.turn("echo 'print(1)' > report.py");
    machine.json(&["accept", "report.py"]);
    assert_eq!(machine.json(&["overview"])["flags"], json!([]));
}

#[test]
fn text_that_became_binary_is_left_to_read_and_a_renamed_folder_has_both_names() {
    let machine =
        Machine::with_session(&[("a.py", &function("charge")), ("old/c.py", &functions("x y"))]);
    machine.turn(
        r"cp a.py b.py; echo more >> b.py; printf '\0' > a.py; mv old new; sed -i 2d new/c.py",
    );
    let found = machine.json(&["overview"]);
    assert_eq!(found["groups"], json!([]));
    let read = found["read"].as_array().unwrap();
    for part in
        [place("a.py", "old", 1, 4), place("b.py", "new", 1, 5), place("old/c.py", "old", 2, 1)]
    {
        assert!(read.contains(&part), "no {part} in {read:?}");
    }
    assert_eq!(found["lines"], json!({ "changed": 10, "to_read": 10 }));
}

#[test]
fn another_sessions_lines_are_left_out() {
    let machine = Machine::with_session(&[("a.txt", "1\n2\n3\n")]);
    let other = machine.new_session();
    machine.belay(&["-s", SESSION, "run", "--", "sed", "-i", "s/1/x/", "a.txt"]).ok();
    machine.belay(&["-s", &other, "run", "--", "sed", "-i", "s/3/y/", "a.txt"]).ok();
    let read = machine.json(&["-s", SESSION, "overview"])["read"].take();
    assert_eq!(read, json!([place("a.txt", "old", 1, 1), place("a.txt", "new", 1, 1)]));
}

#[test]
fn past_the_limit_the_largest_file_is_left_to_read_and_the_rest_still_folds() {
    let machine = split_tests();
    for (name, megabytes) in [("a", 7), ("b", 8), ("c", 7), ("d", 7), ("e", 7)] {
        machine.write(name, name.repeat(megabytes << 20));
    }
    let found = overview(&machine);
    let past = |it: &&OverviewFile| it.limit.as_ref().is_some_and(|it| it.contains("32 MiB"));
    let left: Vec<_> = found.files.iter().filter(past).map(|it| it.path.to_string()).collect();
    assert_eq!(left, ["b"]);
    assert_eq!((found.lines.changed, found.lines.to_read, found.problem), (17, 7, None));
}

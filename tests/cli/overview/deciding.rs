use super::*;

fn edit_in_move(machine: &Machine) -> String {
    text(&machine.json(&["overview"])["edits_in_moves"][0]["id"])
}

#[test]
fn a_reverted_move_takes_its_new_file_and_folder_and_brings_back_its_old_one() {
    let before = functions("charge refund credit");
    let machine = Machine::with_session(&[("bill.py", &before)]);
    let parts = ["charge", "refund", "credit"].map(|it| (format!("bill/{it}.py"), function(it)));
    let files = parts.iter().map(|(path, text)| (&**path, &**text)).chain([("bill.py", "")]);
    turn_writes(&machine, &files.collect::<Vec<_>>());

    let outcome = machine.json(&["revert", "--id", &group(&machine, "moved")]);
    assert_eq!(outcome["written"], json!(["bill.py"]));
    assert_eq!(machine.read("bill.py"), before);
    assert!(!machine.exists("bill"));
    assert_eq!(machine.json(&["changes"]), json!([]));

    machine.json(&["undo"]);
    assert!(!machine.exists("bill.py"));
    parts.iter().for_each(|(path, text)| assert_eq!(machine.read(path), *text));
    machine.json(&["accept", "--id", &group(&machine, "moved")]);
    assert_eq!(machine.json(&["changes"]), json!([]));
    assert!(!machine.exists("bill.py"));
}

#[test]
fn a_block_returns_whole_between_the_lines_that_were_edited_around_it() {
    let around = |top: &str, middle: &str, end: &str| {
        format!("def header(page):\n    return {top}\n{middle}LIMIT = {end}\n{}", function("stays"))
    };
    let before = around("page.title", &function("charge"), "10");
    let machine = Machine::with_session(&[("a.py", &before), ("b.py", "import os\n")]);
    let added = format!("import os\n{}VERSION = 2\n", function("charge"));
    turn_writes(&machine, &[("a.py", &around("page.title.upper()", "", "20")), ("b.py", &added)]);

    machine.json(&["revert", "--id", &group(&machine, "moved")]);
    assert_eq!(machine.read("a.py"), around("page.title.upper()", &function("charge"), "20"));
    assert_eq!(machine.read("b.py"), "import os\nVERSION = 2\n");
}

#[test]
fn an_edit_travels_with_its_block_and_stays_pending() {
    let machine = split_tests();
    machine.json(&["revert", "--id", &group(&machine, "moved")]);
    assert_eq!(machine.read("test_all.py"), functions("first second") + &weakened());
    assert!(!machine.exists("test_refunds.py"));
    assert_eq!(machine.json(&["overview"])["lines"], json!({ "changed": 2, "to_read": 2 }));

    machine.json(&["undo"]);
    machine.json(&["accept", "--id", &group(&machine, "moved")]);
    assert_eq!(column(&machine.json(&["changes"]), "path"), json!(["test_refunds.py"]));
    machine.json(&["revert", "--all"]);
    assert_eq!(machine.read("test_refunds.py"), TEST);
    assert_eq!(machine.read("test_all.py"), functions("first second"));
}

#[test]
fn deciding_an_edit_alone_leaves_a_pure_move() {
    let machine = split_tests();
    let id = edit_in_move(&machine);
    assert_eq!(machine.json(&["revert", "--id", &id])["written"], json!(["test_refunds.py"]));
    assert_eq!(machine.read("test_refunds.py"), TEST);
    assert_eq!(machine.json(&["overview"])["lines"], json!({ "changed": 12, "to_read": 0 }));

    machine.json(&["undo"]);
    machine.json(&["accept", "--id", &id]);
    assert_eq!(machine.read("test_refunds.py"), weakened());
    assert_eq!(machine.json(&["overview"])["lines"], json!({ "changed": 12, "to_read": 0 }));
}

#[test]
fn a_line_that_a_move_dropped_comes_back_at_its_new_depth() {
    let in_class = |body: &str| {
        let lines: String = body.lines().map(|line| format!("    {line}\n")).collect();
        format!("class TestRefunds:\n{lines}")
    };
    let machine = Machine::with_session(&[("test_all.py", &(functions("first second") + TEST))]);
    let short = in_class(&TEST.replace("    assert result.amount == Money('18.50')\n", ""));
    turn_writes(&machine, &[("test_all.py", &functions("first second")), ("test_new.py", &short)]);
    machine.json(&["revert", "--id", &edit_in_move(&machine)]);
    assert_eq!(machine.read("test_new.py"), in_class(TEST));
}

#[test]
fn a_repeated_replacement_is_decided_apart_from_the_edit_beside_it() {
    let before = "a = total(1)\r\nb = total(2)\r\nlimit = 10\r\nc = total(3)";
    let machine = Machine::with_session(&[("a.py", before)]);
    machine.turn("sed -i 's/total/gross/; s/10/99/' a.py");
    let id = group(&machine, "repeated");
    let said = machine.belay(&["revert", "--id", &id]).ok().stdout;
    assert!(said.contains("Reverted a repeated replacement in a.py"), "{said}");
    assert_eq!(machine.read("a.py"), before.replace("10", "99"));

    machine.json(&["undo"]);
    machine.json(&["accept", "--id", &id]);
    machine.json(&["revert", "--all"]);
    assert_eq!(machine.read("a.py"), before.replace("total", "gross"));
}

#[test]
fn an_id_outlives_other_decisions_but_not_a_change_to_its_lines() {
    let calls = "a = total(1)\nb = total(2)\nc = total(3)\nd = total(4)\n";
    let before = format!("{}import os\n{calls}", function("charge"));
    let machine = Machine::with_session(&[("a.py", &before)]);
    let after = format!("import os\n{}", calls.replace("total", "gross"));
    turn_writes(&machine, &[("a.py", &after), ("b.py", &function("charge"))]);
    let (moved, repeated) = (group(&machine, "moved"), group(&machine, "repeated"));
    machine.json(&["accept", "--id", &moved]);
    assert_eq!(machine.error(3, &["revert", "--id", &moved])["code"], "stale");
    machine.json(&["revert", "--id", &repeated, "--dry-run"]);
    let hunk = text(&machine.json(&["diff"])[0]["hunks"][0]["id"]);
    assert_eq!(machine.error(2, &["revert", "--id", &repeated, "--id", &hunk])["code"], "invalid");

    machine.turn("sed -i s/4/5/ a.py");
    assert_eq!(machine.error(3, &["revert", "--id", &repeated])["code"], "stale");
    assert_eq!(machine.read("a.py"), after.replace('4', "5"));
}

#[test]
fn a_move_with_the_users_work_at_one_end_is_a_conflict_and_is_skipped_at_both() {
    let before = functions("first second charge");
    let machine = Machine::with_session(&[("a.py", &before)]);
    turn_writes(&machine, &[("a.py", &functions("first second"))]);
    machine.write("mine.py", function("charge"));
    let id = group(&machine, "moved");
    let error = machine.error(3, &["revert", "--id", &id]);
    assert_eq!(json!([error["code"], error["paths"]]), json!(["conflict", ["mine.py"]]));

    let skipped = machine.json(&["revert", "--id", &id, "--skip-conflicts"]);
    assert_eq!(json!([skipped["written"], skipped["left"]]), json!([[], ["a.py", "mine.py"]]));
    machine.json(&["revert", "--id", &id, "--others"]);
    assert_eq!(machine.read("a.py"), before);
    assert!(!machine.exists("mine.py"));
}

#[test]
fn a_lock_file_goes_back_with_its_group() {
    let package = |name: &str, version: &str| {
        format!("[[package]]\nname = \"{name}\"\nversion = \"{version}\"\n\n")
    };
    let before = package("alpha", "1.0.0") + &package("gamma", "2.0.0");
    let after = package("alpha", "1.1.0") + &package("beta", "0.3.0") + &package("gamma", "2.0.0");
    let machine = Machine::with_session(&[("Cargo.lock", &before)]);
    turn_writes(&machine, &[("Cargo.lock", &after)]);
    assert_eq!(column(&machine.json(&["overview"])["packages"], "new"), json!(["1.1.0", "0.3.0"]));
    machine.json(&["revert", "--id", &group(&machine, "generated")]);
    assert_eq!(machine.read("Cargo.lock"), before);
}

#[test]
fn an_accepted_move_is_committed_without_the_edit_in_it() {
    let machine = Machine::new();
    machine.write("test_all.py", functions("first second") + TEST);
    let identity = "git config user.name Ann; git config user.email ann@example.com";
    machine.sh(&format!("git init -q; {identity}; git add .; git commit -qm First")).ok();
    machine.new_session();
    let kept = functions("first second");
    turn_writes(&machine, &[("test_all.py", &kept), ("test_refunds.py", &weakened())]);
    machine.json(&["accept", "--id", &group(&machine, "moved")]);
    machine.json(&["commit", "-m", "Split the tests"]);
    assert_eq!(machine.sh("git show HEAD:test_all.py").ok().stdout, kept);
    assert_eq!(machine.sh("git show HEAD:test_refunds.py").ok().stdout, TEST);
    assert_eq!(machine.read("test_refunds.py"), weakened());
}

#[test]
fn a_turn_can_be_reverted_after_its_move_was_accepted() {
    let machine = split_tests();
    machine.json(&["accept", "--id", &group(&machine, "moved")]);
    machine.json(&["revert", "--turn", "1"]);
    assert_eq!(machine.read("test_all.py"), functions("first second") + TEST);
    assert!(!machine.exists("test_refunds.py"));
}

#[test]
fn a_group_is_decided_in_a_renamed_file_and_the_rename_stays() {
    let before = functions("first second third fourth");
    let machine = Machine::with_session(&[("old/a.py", &before), ("b.py", &before[1..])]);
    machine.turn("mv old new; mv b.py c.py; sed -i s/rate_for/tax_of/ new/a.py c.py");
    machine.json(&["revert", "--id", &group(&machine, "repeated")]);
    assert_eq!([machine.read("new/a.py"), machine.read("c.py")], [&before[..], &before[1..]]);
    assert_eq!(column(&machine.json(&["changes"]), "kind"), json!(["renamed", "renamed"]));

    machine.json(&["undo"]);
    machine.json(&["accept", "--id", &group(&machine, "repeated")]);
    machine.json(&["revert", "--all"]);
    assert_eq!(machine.read("old/a.py"), before.replace("rate_for", "tax_of"));
}

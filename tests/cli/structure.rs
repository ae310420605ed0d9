//! Decisions in a format's own terms beside decisions on lines, and repairs.

use std::os::unix::fs::PermissionsExt;

use serde_json::json;

use crate::harness::{Machine, text};
use crate::review::{changes, ids, warnings};

const OLD: &str = "id,name,price\r\n1,bolt,10\r\n2,nut,20\r\n3,gear,30\r\n4,cog,40\r\n";

/// The id of the cell that now reads `new`.
fn cell(machine: &Machine, new: &str) -> String {
    let found = machine.json(&["diff", "parts.csv", "--structure"]);
    text(&found.as_array().unwrap().iter().find(|it| it["new"] == new).unwrap()["id"])
}

fn two_turns() -> Machine {
    let machine = Machine::with_session(&[("parts.csv", OLD)]);
    machine.turn("sed -i 's/bolt,10/BOLT,11/' parts.csv");
    machine.turn("sed -i 's/cog,40/COG,41/' parts.csv");
    machine
}

#[test]
fn cells_and_lines_are_decided_in_any_order_keep_their_origins_and_undo() {
    let machine = two_turns();
    let edited = machine.read("parts.csv");
    let (name, price) = (cell(&machine, "BOLT"), cell(&machine, "11"));
    let last_line = ids(&machine, "parts.csv").remove(1);

    machine.json(&["revert", "--id", &price]);
    assert_eq!(machine.read("parts.csv"), edited.replace("11", "10"));
    assert_eq!(changes(&machine, &[]), ["parts.csv modified [1,2]"]);
    machine.json(&["accept", "--id", &last_line]);
    assert_eq!(changes(&machine, &[]), ["parts.csv modified [1]"]);
    machine.json(&["accept", "--id", &name]);
    assert!(changes(&machine, &[]).is_empty());

    for _ in 0..3 {
        machine.json(&["undo"]);
    }
    assert_eq!(machine.read("parts.csv"), edited);
    assert_eq!(changes(&machine, &[]), ["parts.csv modified [1,2]"]);
    machine.json(&["revert", "--all"]);
    assert_eq!(machine.read("parts.csv"), OLD);
}

#[test]
fn accepting_a_cell_writes_nothing_and_its_turn_can_still_be_reverted() {
    let machine = two_turns();
    let edited = machine.read("parts.csv");
    assert_eq!(machine.json(&["accept", "--id", &cell(&machine, "11")])["written"], json!([]));
    assert_eq!(machine.read("parts.csv"), edited);
    machine.json(&["revert", "--turn", "1"]);
    assert_eq!(machine.read("parts.csv"), OLD.replace("cog,40", "COG,41"));
    assert_eq!(changes(&machine, &[]), ["parts.csv modified [2]"]);
}

#[test]
fn a_turn_is_reverted_after_one_of_its_cells_was() {
    let machine = two_turns();
    machine.json(&["revert", "--id", &cell(&machine, "11")]);
    machine.json(&["revert", "--turn", "1"]);
    assert_eq!(machine.read("parts.csv"), OLD.replace("cog,40", "COG,41"));
}

#[test]
fn a_cell_that_has_changed_again_is_stale() {
    let machine = two_turns();
    let (shown, other) = (cell(&machine, "11"), cell(&machine, "41"));
    machine.turn("sed -i 's/,11/,12/' parts.csv");
    let before = machine.read("parts.csv");
    assert_eq!(machine.error(3, &["revert", "--id", &shown, "--id", &other])["code"], "stale");
    assert_eq!(machine.read("parts.csv"), before);
}

#[test]
fn one_command_takes_cells_and_lines_of_other_files() {
    let machine = Machine::with_session(&[("parts.csv", OLD), ("a.txt", "a\n")]);
    machine.turn("sed -i 's/bolt,10/BOLT,11/' parts.csv; echo b > a.txt");
    let (price, line) = (cell(&machine, "11"), ids(&machine, "a.txt").remove(0));
    let dry = machine.json(&["revert", "--id", &price, "--id", &line, "--dry-run"]);
    assert_eq!(dry["written"], json!(["a.txt", "parts.csv"]));
    assert_eq!(machine.read("a.txt"), "b\n");
    machine.json(&["revert", "--id", &price, "--id", &line, "--expect", &text(&dry["token"])]);
    assert_eq!(machine.read("parts.csv"), OLD.replace("bolt", "BOLT"));
    assert_eq!(machine.read("a.txt"), "a\n");
}

#[test]
fn a_long_value_is_printed_from_near_its_difference() {
    let machine = Machine::new();
    machine.write("old.json", json!(["é ".repeat(100) + "before"]).to_string());
    machine.write("new.json", json!(["é ".repeat(100) + "after"]).to_string());
    let printed = machine.belay(&["compare", "old.json", "new.json"]).ok().stdout;
    assert!(printed.contains("é before\" → …") && printed.contains("é after"), "{printed}");
}

#[test]
fn a_repair_keeps_the_edit_and_its_origin_and_is_undone() {
    let machine = Machine::with_session(&[("run.bat", "\u{feff}a\r\nb\r\nc\r\n")]);
    machine.turn(r"printf 'a\nB\nc' > run.bat; chmod +x run.bat");
    assert_eq!(warnings(&machine, "run.bat").as_array().unwrap().len(), 4);
    let is_executable =
        || machine.workspace.join("run.bat").metadata().unwrap().permissions().mode() & 0o100 != 0;

    assert_eq!(machine.json(&["repair", "run.bat"])["written"], json!(["run.bat"]));
    assert_eq!(machine.read("run.bat"), "\u{feff}a\r\nB\r\nc\r\n");
    assert!(!is_executable());
    assert_eq!(warnings(&machine, "run.bat"), json!([]));
    assert_eq!(changes(&machine, &[]), ["run.bat modified [1]"]);
    assert_eq!(machine.json(&["repair", "run.bat"])["operation"], json!(null));

    machine.json(&["undo"]);
    assert_eq!(machine.read("run.bat"), "a\nB\nc");
    assert!(is_executable());
}

#[test]
fn a_turn_is_reverted_after_its_damage_was_repaired() {
    let machine = Machine::with_session(&[("a.txt", "a\r\nb\r\nc\r\n")]);
    machine.turn(r"printf 'a\nB\nc\n' > a.txt");
    machine.json(&["repair", "a.txt"]);
    machine.json(&["revert", "--turn", "1"]);
    assert_eq!(machine.read("a.txt"), "a\r\nb\r\nc\r\n");
}

#[test]
fn a_repair_that_would_rewrite_the_users_lines_asks_first() {
    let machine = Machine::with_session(&[("a.txt", "a\r\nb\r\nc\r\n")]);
    machine.turn(r"printf 'a\nB\nc\n' > a.txt");
    machine.write("a.txt", "a\nB\nmine\n");
    assert_eq!(machine.error(3, &["repair", "a.txt"])["code"], "conflict");
    machine.json(&["repair", "a.txt", "--others"]);
    assert_eq!(machine.read("a.txt"), "a\r\nB\r\nmine\r\n");
}

#[test]
fn a_repair_is_told_the_legacy_encoding() {
    let machine = Machine::new();
    machine.write("a.txt", b"caf\xe9\nb\n");
    machine.new_session();
    machine.turn(r"printf 'caf\303\251\nB\n' > a.txt");
    assert_eq!(warnings(&machine, "a.txt"), json!(["encoding"]));
    assert!(text(&machine.error(1, &["repair", "a.txt"])["hint"]).contains("--encoding"));
    machine.json(&["repair", "a.txt", "--encoding", "latin1"]);
    assert_eq!(std::fs::read(machine.workspace.join("a.txt")).unwrap(), b"caf\xe9\nB\n");
}

#[test]
fn a_block_that_comes_back_is_not_both_removed_and_added() {
    let machine = Machine::with_session(&[("m.md", "a\n\nx\n\nb\n\nc\n")]);
    machine.turn(r"printf 'a2\n\nx\n\nc\n' > m.md");
    let found = machine.json(&["diff", "m.md", "--structure"]);
    machine.json(&["revert", "--id", &text(&found[1]["id"])]);
    assert_eq!(machine.read("m.md"), "a2\n\nx\n\nb\n\nc\n");
    let [only] = &ids(&machine, "m.md")[..] else { panic!("not one change") };
    assert_eq!(changes(&machine, &[]), ["m.md modified [1]"]);
    machine.json(&["revert", "--id", only]);
    assert_eq!(machine.read("m.md"), "a\n\nx\n\nb\n\nc\n");
}

#[test]
fn a_repair_restores_zeros_and_ids_and_keeps_edits_and_the_order() {
    let old = "zip,account,town\r\n00501,9007199254740993,Holtsville\r\n02134,9007199254741995,Allston\r\n\
               10001,9007199254742997,Chelsea\r\n01002,9007199254743999,Amherst\r\n";
    let machine = Machine::with_session(&[("towns.csv", old)]);
    machine.turn(
        r"printf 'zip,account,town\n2134,9007199254741990,Brighton\n1003,9007199254743990,Amherst\n' > towns.csv
          printf '10001,9007199254742990,Chelsea\n501,9007199254740990,Holtsville\n' >> towns.csv",
    );
    let damaged = machine.read("towns.csv");
    assert_eq!(
        warnings(&machine, "towns.csv"),
        json!(["leading-zeros", "rounded-ids", "line-endings"])
    );
    machine.json(&["repair", "towns.csv"]);
    assert_eq!(
        machine.read("towns.csv"),
        "zip,account,town\r\n02134,9007199254741995,Brighton\r\n1003,9007199254743999,Amherst\r\n\
         10001,9007199254742997,Chelsea\r\n00501,9007199254740993,Holtsville\r\n"
    );
    assert_eq!(warnings(&machine, "towns.csv"), json!([]));
    machine.json(&["undo"]);
    assert_eq!(machine.read("towns.csv"), damaged);
}

#[test]
fn the_most_serious_warning_comes_first() {
    let machine = Machine::with_session(&[("a.json", "{\r\n\"a\": 1\r\n}\r\n")]);
    machine.turn(r#"printf '{\n"a": 1' > a.json"#);
    assert_eq!(warnings(&machine, "a.json"), json!(["invalid", "line-endings", "final-newline"]));
}

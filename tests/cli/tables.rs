//! Tables compared, warned about and decided from the command line.

use serde_json::json;

use crate::harness::{Machine, column, text};

const OLD: &str =
    "sep=;\r\nsku;name;price\r\n007;\"Tea; green\";14,50\r\n008;Kettle;98\r\n009;Cup;4\r\n";

#[test]
fn any_two_tables_are_compared_with_no_session() {
    let machine = Machine::new();
    machine.write("old.CSV", OLD);
    machine
        .write("new.tsv", "sku\tname\tcost\n009\tCup\t4\n007\tTea; green\t14,50\n010\tPot\t30\n");
    assert_eq!(
        machine.json(&["compare", "old.CSV", "new.tsv"]),
        json!([
            {"kind": "modified", "at": {"row": null, "column": null}, "old": null, "new": null},
            {"kind": "renamed", "at": {"row": null, "column": 2}, "old": "price", "new": "cost"},
            {"kind": "deleted", "at": {"row": 1, "column": null}, "old": ["008", "Kettle", "98"], "new": null},
            {"kind": "added", "at": {"row": 2, "column": null}, "old": null, "new": ["010", "Pot", "30"]},
        ])
    );
}

#[test]
fn a_row_and_a_column_are_reverted_and_the_rest_stays() {
    let machine = Machine::with_session(&[("prices.csv", OLD)]);
    machine.turn(r"sed -i '2s/\r/;stock\r/; 3,$s/\r/;1\r/; /Kettle/d; s/;4;/;5;/' prices.csv");
    let found = machine.json(&["diff", "prices.csv", "--structure"]);
    assert_eq!(column(&found, "kind"), json!(["added", "deleted", "modified"]));

    for undone in [0, 1] {
        machine.json(&["revert", "--id", &text(&found[undone]["id"])]);
    }
    assert_eq!(machine.read("prices.csv"), OLD.replace(";4\r", ";5\r"));
    machine.json(&["accept", "--id", &text(&found[2]["id"])]);
    assert_eq!(machine.json(&["changes"]), json!([]));
}

#[test]
fn lost_zeros_are_flagged_until_they_are_reverted() {
    let machine = Machine::with_session(&[("prices.csv", OLD)]);
    machine.turn("sed -i 's/^008/8/; s/Cup/Mug/' prices.csv");
    let warnings = || machine.json(&["changes"])[0]["warnings"].clone();
    let message = "1 cell lost leading zeros: sku went from 008 to 8.";
    assert_eq!(warnings(), json!([{"code": "leading-zeros", "message": message}]));

    let found = machine.json(&["diff", "prices.csv", "--structure"]);
    machine.json(&["revert", "--id", &text(&found[0]["id"])]);
    assert_eq!(warnings(), json!([]));
}

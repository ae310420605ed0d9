//! JSON and YAML: comparing and deciding.

use serde_json::json;

use crate::harness::{Machine, column, text};

const COMPOSE: &str = "# Local only\r\nservices:\r\n  web:\r\n    image: shop:1.10 # pinned\r\n    ports:\r\n      - 80\r\n";

fn id_at(machine: &Machine, file: &str, pointer: &str) -> String {
    let found = machine.json(&["diff", file, "--structure"]);
    text(&found.as_array().unwrap().iter().find(|it| it["at"] == pointer).unwrap()["id"])
}

#[test]
fn yaml_values_are_decided_one_by_one_and_undone() {
    let machine = Machine::with_session(&[("compose.yml", COMPOSE)]);
    machine.turn(r"sed -i 's/1.10/2/; s/^      - 80/      - 443\r\n&/' compose.yml");
    let edited = machine.read("compose.yml");
    let image = id_at(&machine, "compose.yml", "/services/web/image");
    let port = id_at(&machine, "compose.yml", "/services/web/ports/0");

    machine.json(&["revert", "--id", &port]);
    assert_eq!(machine.read("compose.yml"), COMPOSE.replace("1.10", "2"));
    assert_eq!(machine.error(3, &["revert", "--id", &port])["code"], "stale");
    machine.json(&["accept", "--id", &image]);
    assert_eq!(machine.json(&["changes"]), json!([]));

    machine.json(&["undo"]);
    machine.json(&["undo"]);
    assert_eq!(machine.read("compose.yml"), edited);
}

#[test]
fn one_value_is_reverted_in_a_file_that_was_formatted_anew() {
    let machine =
        Machine::with_session(&[("a.json", "{\n  \"id\": 9007199254740993,\n  \"on\": true\n}\n")]);
    machine.turn(r#"echo '{"on":false,"id":9007199254740992}' > a.json"#);
    assert_eq!(
        column(&machine.json(&["diff", "a.json", "--structure"]), "at"),
        json!(["/on", "/id"])
    );
    machine.json(&["revert", "--id", &id_at(&machine, "a.json", "/id")]);
    assert_eq!(machine.read("a.json"), "{\"on\":false,\"id\":9007199254740993}\n");
}

#[test]
fn a_refused_decision_writes_nothing() {
    let machine = Machine::with_session(&[("a.yaml", "z: 0\n")]);
    machine.turn(r"printf 'a: &x 1\nb: *x\n' >> a.yaml");
    let error = machine.error(1, &["revert", "--id", &id_at(&machine, "a.yaml", "/a")]);
    assert!(text(&error["message"]).contains("alias without its anchor"));
    assert_eq!(machine.read("a.yaml"), "z: 0\na: &x 1\nb: *x\n");
}

#[test]
fn json_and_yaml_are_compared_with_each_other() {
    let machine = Machine::new();
    machine.write("a.json", r#"{"name": "shop", "tags": ["a"]}"#);
    machine.write("b.yaml", "tags: [a, b]\nname: shop\n");
    assert_eq!(
        machine.json(&["compare", "a.json", "b.yaml"]),
        json!([{"kind": "added", "at": "/tags/1", "old": null, "new": "b"}])
    );
}

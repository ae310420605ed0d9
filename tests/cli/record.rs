//! Transcripts, search, export and hand-over.

use belay_protocol::record::GetBrief;
use belay_protocol::{Client, Connection, Home};
use serde_json::{Value, json};

use crate::harness::{Machine, column};

/// Made up, and in two halves so that no scanner takes it for a real one.
fn key() -> String {
    ["sk-ant-", "api03-0123456789abcdefghij"].concat()
}

/// Two turns, of which the second is reverted.
fn shop() -> Machine {
    let machine = Machine::new();
    machine.write("prices.csv", "tea,1.005\n");
    machine.json(&["new", ".", "--title", "Round the Prices"]);
    machine.turn("echo tea,1.01 > prices.csv # 四舍五入");
    machine.turn(&format!("mkdir 文档; echo up > 文档/$(echo Rules).md # {}", key()));
    machine.json(&["revert", "--turn", "2"]);
    machine
}

fn of_type(records: &Value, wanted: &str) -> Value {
    records.as_array().unwrap().iter().filter(|it| it["type"] == wanted).cloned().collect()
}

#[test]
fn search_covers_titles_messages_and_paths_of_every_session_until_it_is_deleted() {
    let machine = shop();
    machine.json(&["complete"]);
    let second = machine.new_session();
    machine.turn("true # check the PRICES");

    let found = machine.json(&["search", "prices"]);
    assert_eq!(column(&found, "session"), json!(["1", second, "1", "1"]));
    assert_eq!(column(&found, "turn"), json!([null, 1, 1, 1]));
    assert_eq!(
        found[0],
        json!({ "session": "1", "turn": null, "kind": "title", "text": "Round the Prices" })
    );
    assert_eq!(
        machine.json(&["search", "档/rul"]),
        json!([{ "session": "1", "turn": 2, "kind": "path", "text": "文档/Rules.md" }])
    );
    assert_eq!(column(&machine.json(&["search", "五"]), "turn"), json!([1]));

    let few = machine.belay(&["search", "prices", "--limit", "1"]).ok();
    assert_eq!(few.stdout, "Round the Prices (session 1)\n    title  Round the Prices\n");
    assert!(few.stderr.contains("more matches"), "{few:?}");

    machine.json(&["delete", "-s", "1"]);
    assert_eq!(column(&machine.json(&["search", "prices"]), "session"), json!([second]));
    assert_eq!(machine.json(&["search", "文档"]), json!([]));
}

#[test]
fn a_query_is_plain_text_and_a_match_cannot_drive_the_terminal() {
    let machine = Machine::with_session(&[]);
    machine.turn("true --force \"a*\" # \x1b]0;title\x07");
    for (query, matches) in
        [("--force", 1), ("\"a*", 1), ("tr*", 0), ("a OR b", 0), ("%", 0), ("", 0)]
    {
        assert_eq!(machine.json(&["search", query]).as_array().unwrap().len(), matches, "{query}");
    }
    assert!(machine.belay(&["search", "force"]).ok().stdout.contains(r"\u{1b}]0;title\u{7}"));
    assert!(machine.belay(&["search", "absent"]).ok().stdout.starts_with("No title"));
}

#[test]
fn an_export_has_messages_turns_and_decisions_and_no_secret() {
    let machine = shop();
    let lines = machine.belay(&["export", "--format", "jsonl"]).ok().stdout;
    let records: Value = lines.lines().map(|line| line.parse::<Value>().unwrap()).collect();
    assert_eq!(records, machine.json(&["export"]));
    assert_eq!(
        column(&records, "type"),
        json!(["session", "turn", "message", "turn", "message", "operation"])
    );
    let turns = of_type(&records, "turn");
    assert_eq!(column(&turns, "paths"), json!([["prices.csv"], ["文档/Rules.md"]]));
    assert_eq!(column(&turns, "reverted"), json!([false, true]));
    assert_eq!(records[5]["kind"], "revert");

    let markdown = machine.belay(&["export"]).ok().stdout;
    for part in [
        "# Round the Prices\n",
        "## Turn 2 (reverted)",
        "- `prices.csv`",
        "**Decisions**\n\n- Reverted",
    ] {
        assert!(markdown.contains(part), "{part} in {markdown}");
    }
    for export in [lines, markdown] {
        assert!(export.contains("# [redacted]") && !export.contains(&key()), "{export}");
    }
    assert_eq!(machine.belay(&["export", "--format", "pdf"]).status, 2);
}

fn brief(machine: &Machine) -> String {
    let connection = Connection::existing(&Home::at(&machine.root.join("belay"))).unwrap().unwrap();
    Client::from(connection).call(&GetBrief { session: "1".into() }).unwrap()
}

#[test]
fn a_brief_gives_the_task_the_turns_and_what_is_pending() {
    let machine = shop();
    machine.write("mine.txt", "not the agent's\n");
    let brief = brief(&machine);
    for part in [
        "## The task: Round the Prices\n\n> sh -c echo tea,1.01",
        "### Turn 2 (I reverted this turn)",
        "It changed `文档/Rules.md`.",
        "have not reviewed\n\n- `prices.csv`: modified\n\nRead",
    ] {
        assert!(brief.contains(part), "{part} in {brief}");
    }
    assert!(!brief.contains(&key()) && !brief.contains("mine.txt"), "{brief}");
}

#[test]
fn a_long_session_has_a_brief_that_fits_in_an_argument() {
    let machine = Machine::with_session(&[]);
    (1..=9).for_each(|turn| machine.turn(&format!(": {turn}\x1b {}", "长".repeat(20_000))));
    let brief = brief(&machine);
    assert!(brief.len() < 64 << 10 && !brief.contains('\x1b'));
    assert!(
        brief.contains("Earlier turns left out: 3.") && brief.contains("### Turn 9"),
        "{brief}"
    );
}

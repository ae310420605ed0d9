//! Transcripts, search, export and hand-over.

use belay_ids::{MessageId, SessionId};
use belay_protocol::transcript::{GetBrief, GetTranscript, RenderMessages};
use serde_json::{Value, json};

use crate::harness::{Machine, column, text};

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

/// A line of a scripted agent that reports as Claude Code's hooks do.
fn hook(event: &str, mut fields: Value) -> String {
    fields["hook_event_name"] = event.into();
    format!("printf %s '{fields}' | belay hook >/dev/null\n")
}

#[test]
fn what_hooks_report_is_recorded_on_its_turn_and_cannot_forge_an_export() {
    let machine = Machine::with_session(&[]);
    let outside = machine.root.join("home/notes.txt");
    let edit = json!({ "tool_name": "Write", "tool_input": { "file_path": outside } });
    let reply = format!("**Done**, with {}\n## Turn 9\r## Turn 8\n```\n<script>", key());
    let script = [
        hook("UserPromptSubmit", json!({ "prompt": "Round\n```\n## Turn 7" })),
        hook(
            "PreToolUse",
            json!({ "tool_name": "ExitPlanMode", "tool_input": { "plan": "1. Look" } }),
        ),
        hook("PreToolUse", edit.clone()),
        hook("PostToolUse", edit),
        hook("Stop", json!({ "last_assistant_message": reply })),
    ];
    machine.write("../agent", script.concat());
    machine.turn(". ../agent");

    let messages = of_type(&machine.json(&["export"]), "message");
    assert_eq!(
        column(&messages, "kind"),
        json!(["prompt", "plan", "tool", "unprotected-edit", "reply"])
    );
    assert_eq!(column(&messages, "turn"), json!([1, 1, 1, 1, 1]));
    assert_eq!((&messages[2]["tool"], &messages[3]["text"]), (&json!("Write"), &json!(outside)));
    assert_eq!(column(&machine.json(&["search", "write"]), "kind"), json!(["tool"]));

    machine.write("../export.md", machine.belay(&["export"]).ok().stdout);
    let html = text(&machine.json(&["preview", "../export.md"])["html"]);
    let after_quote =
        html.split("<blockquote").map(|part| part.rsplit("</blockquote>").next().unwrap());
    assert_eq!(after_quote.collect::<String>().matches("<h2").count(), 1, "{html}");
    assert!(!html.contains(&key()) && html.contains("[redacted]"), "{html}");

    let mut client = machine.client();
    let transcript =
        client.call(&GetTranscript { session: SessionId(1), after: MessageId(0) }).unwrap();
    let messages = vec![transcript.messages[4].id, MessageId(-1)];
    let pages = client.call(&RenderMessages { messages }).unwrap();
    let page = pages[0].as_deref().unwrap();
    assert!(page.contains("<strong>Done</strong>") && !page.contains("<script"), "{page}");
    assert_eq!(pages[1], None);
}

fn brief(machine: &Machine) -> String {
    machine.client().call(&GetBrief { session: SessionId(1) }).unwrap()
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
    assert!(brief.contains("\n\nTurn 2: I asked") && brief.contains("### Turn 9"), "{brief}");
}

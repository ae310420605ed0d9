//! Comments last until they are resolved, and an agent's go no further than the user.

use belay_protocol::ErrorCode;
use belay_protocol::outbox::CommentOnLines;
use serde_json::{Value, json};

use crate::harness::*;
use crate::hooks::puppet::Puppet;
use crate::mcp::caller::Caller;

/// The path, line, state and turn of the only comment.
fn only(machine: &Machine) -> Value {
    let all = machine.json(&["comments"]);
    assert_eq!(all.as_array().unwrap().len(), 1, "{all}");
    ["path", "line", "state", "turn"].iter().map(|field| all[0][field].clone()).collect()
}

#[test]
fn a_sent_comment_follows_its_line_until_it_is_resolved() {
    let machine = Machine::with_session(&[("a", "one\ntwo\nthree\nfour\n")]);
    let agent = Puppet::start(&machine, &["claude"]);
    agent.prompt("first");
    agent.stop();
    let added = machine.json(&["comment", "a:2", "Why two?"]);
    assert_eq!([&added["author"], &added["text"]], ["user", "Why two?"]);
    assert_eq!(only(&machine), json!(["a", 2, "waiting", null]));

    assert!(agent.prompt("second").contains(r"On a, line 2:\n> two\nWhy two?"));
    agent.shell("sed -i 1izero a; mv a b");
    agent.stop();
    assert_eq!(only(&machine), json!(["b", 3, "sent", 2]));
    assert_eq!(agent.prompt("third"), "");
    agent.shell("sed -i s/two/2/ b");
    agent.stop();
    assert_eq!(only(&machine), json!(["b", 3, "changed", 2]));
    machine.json(&["revert", "--turn", "3"]);
    assert_eq!(only(&machine), json!(["b", 3, "sent", 2]));

    let id = text(&added["id"]);
    machine.json(&["comments", "send", &id]);
    assert!(agent.prompt("fourth").contains("On b, line 3"));
    agent.stop();
    assert_eq!(machine.json(&["comments", "resolve", &id])["state"], "resolved");
    machine.json(&["engine", "stop", "--force"]);
    assert_eq!(only(&machine), json!(["b", 3, "resolved", 4]));
    assert_eq!(machine.json(&["comments", "reopen", &id])["state"], "sent");
}

#[test]
fn an_agents_comment_reaches_no_agent_until_it_is_passed_on() {
    let machine =
        Machine::with_session(&[("a", "one\n"), (".env", "API_KEY=wordsofsomesecret77\n")]);
    let agent = Caller::start(&machine, &[]);
    let add = |text| agent.json("add_comment", json!({ "path": "a", "line": 1, "text": text }));
    let ids = ["Use wordsofsomesecret77", "Noise"].map(|it| text(&add(it)["id"]));
    let all = machine.json(&["comments"]);
    assert_eq!(
        [column(&all, "author"), column(&all, "held")],
        [json!(["sh", "sh"]), json!([true, true])]
    );
    assert_eq!(agent.json("check_for_updates", json!({})), json!({}));
    assert_eq!(machine.belay(&["run", "--", "belay", "--json", "comments"]).json(), json!([]));

    machine.json(&["comments", "send", &ids[0]]);
    machine.json(&["comments", "resolve", &ids[1]]);
    let told = text(&agent.json("check_for_updates", json!({}))["review"]);
    assert!(told.contains("> one\nPassed on from sh: Use "), "{told}");
    assert!(!told.contains("Noise") && !told.contains("wordsof"), "{told}");
    assert_eq!(column(&machine.json(&["comments"]), "state"), json!(["sent", "resolved"]));
}

#[test]
fn an_agent_can_neither_pose_as_the_user_nor_decide_on_a_comment() {
    let machine = Machine::with_session(&[("sub/a", "one\n")]);
    let id = text(&machine.json(&["comment", "sub/a:1", "Mine"])["id"]);
    for action in ["resolve", "reopen", "send"] {
        let ran = machine.belay(&["run", "--", "belay", "--json", "comments", action, &id]);
        assert_eq!(ran.json()["error"]["code"], "forbidden");
    }
    machine.turn(
        "cd sub; belay comment a:1 'By token' && env -u BELAY_TOKEN belay comment a:1 Without",
    );
    machine.install("user", "belay comment sub/a:1 Named; echo commented");
    machine.json(&["start", "--", "user"]);
    machine.wait_for_screen("commented");
    machine.json(&["start", "shell"]);
    machine.json(&["send", "belay comment sub/a:1 'From my shell'"]);
    machine.wait_for_screen("waiting");
    assert_eq!(
        column(&machine.json(&["comments"]), "author"),
        json!(["user", "agent", "agent", "agent", "user"])
    );
}

#[test]
fn bad_places_and_floods_are_refused() {
    let machine = Machine::new();
    machine.write("a:b", "one\ntwo\n");
    machine.write("binary", "\0");
    let session = machine.new_session().parse().unwrap();
    for (place, status) in [
        ("a:b", 2),
        ("a:b:0", 2),
        ("a:b:3", 2),
        ("a:b:2-1", 2),
        ("a:b:2-4294967295", 2),
        ("binary:1", 2),
        ("gone:1", 1),
        ("../home/.profile:1", 1),
    ] {
        machine.error(status, &["comment", place, "Hm"]);
    }
    machine.error(2, &["comment", "a:b:1", " "]);
    machine.error(1, &["comments", "resolve", "7"]);

    let agent = Caller::start(&machine, &[]);
    let add = |path, text: &str| {
        agent.call("add_comment", json!({ "path": path, "line": 1, "text": text }))
    };
    assert!(add("../home/.profile", "Hm").unwrap_err().contains("not a file of the workspace"));
    assert!(add("a:b", &"x".repeat(4001)).unwrap_err().contains("over 4000"));
    let flood =
        machine.belay(&["run", "--", "sh", "-c", "while belay comment a:b:1-2 Hm; do :; done"]);
    assert!(flood.stderr.contains("200 comments are open"), "{flood:?}");
    let mut own =
        CommentOnLines { session, path: "a:b".into(), line: 2, lines: 1, text: "Room".into() };
    assert_eq!(machine.client().call(&own).unwrap().anchor.quote, "two");
    own.line = u32::MAX;
    assert_eq!(machine.client().call(&own).unwrap_err().code, ErrorCode::Invalid);
}

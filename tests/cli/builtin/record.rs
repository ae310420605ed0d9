//! The history, the trajectory, the session's record and the keys.

use belay_ids::MessageId;
use belay_protocol::builtin::Provider::{Anthropic, Openai};
use belay_protocol::builtin::*;
use serde_json::{Value, json};

use super::server::*;
use super::{agent, assert_has, policy};
use crate::harness::{Machine, run, text};

/// A request's `[system, messages]`, by the recipe in the manual.
fn rebuild(provider: Provider, trajectory: &Value, range: &Value) -> [Value; 2] {
    let all = trajectory["messages"].as_array().unwrap();
    let own = &all[range[0].as_u64().unwrap() as usize..range[1].as_u64().unwrap() as usize];
    if provider == Openai {
        return [Value::Null, json!([&all[..1], own].concat())];
    }
    let mut messages = Vec::<Value>::new();
    for message in own {
        let role = if message["role"] == "assistant" { "assistant" } else { "user" };
        if messages.last().is_none_or(|last| last["role"] != role) {
            messages.push(json!({ "role": role, "content": [] }));
        }
        let (blocks, content) =
            (messages.last_mut().unwrap()["content"].as_array_mut().unwrap(), &message["content"]);
        match message.get("tool_call_id") {
            Some(id) => {
                blocks.push(json!({ "type": "tool_result", "tool_use_id": id, "content": content }))
            }
            None if content == "" => {}
            None => blocks.push(json!({ "type": "text", "text": content })),
        }
        for call in message["tool_calls"].as_array().into_iter().flatten() {
            let input: Value = serde_json::from_str(&text(&call["function"]["arguments"])).unwrap();
            blocks.push(json!({ "type": "tool_use", "id": call["id"], "name": call["function"]["name"], "input": input }));
        }
    }
    [all[0]["content"].clone(), json!(messages)]
}

#[test]
fn every_request_can_be_rebuilt_from_the_trajectory_across_summaries() {
    for provider in PROVIDERS {
        let machine = Machine::with_session(&[]);
        let script = [
            calls(&[
                ("bash", r#"{"command": "touch made.txt"}"#),
                ("bash", r#"{"command": "cat missing.txt"}"#),
            ]),
            bash("seq 100000"),
            Reply { tokens: 110_000, text: "Nearly full".into(), ..bash("echo third") },
            bash("echo fourth"),
            overflow(provider),
            say("Done"),
        ];
        let (server, task) = (Server::new(provider, script), "Count. Never touch the docs.");
        let policy = policy(&machine, &["touch", "cat", "seq", "echo"]);
        let (_, report) =
            agent(&machine, &server, &[task, &policy, "--trajectory=../trajectory.json"]);
        assert_eq!((&report["status"], &report["rounds"]), (&json!("done"), &json!(5)));

        let (requests, written) = (server.requests(), machine.read("../trajectory.json"));
        let trajectory: Value = serde_json::from_str(&written).unwrap();
        let ranges = trajectory["info"]["requests"].as_array().unwrap();
        assert_eq!((ranges.len(), &trajectory["info"]["status"]), (6, &json!("done")));
        for (range, Request { body, .. }) in ranges.iter().zip(&requests) {
            assert_eq!(
                rebuild(provider, &trajectory, range),
                [body["system"].clone(), body["messages"].clone()]
            );
        }
        assert_eq!(trajectory["info"]["tools"].as_array().unwrap().len(), 2);
        assert!(!written.contains(KEY));

        let clipped = text(&trajectory["messages"][6]["content"]);
        assert!(clipped.len() < 12_100 && clipped.starts_with("1\n2\n"), "{}", clipped.len());
        assert_has(clipped, &["cut", "99999\n100000\n"]);
        for (request, latest) in [(3, "echo third"), (5, "echo fourth")] {
            assert_has(
                server.news(request),
                &[task, "made.txt", "Latest failure", "missing.txt", latest],
            );
            assert_eq!(
                ranges[request][1].as_u64().unwrap() - ranges[request][0].as_u64().unwrap(),
                1
            );
        }
    }
}

#[test]
fn a_task_that_fits_no_summary_fails_and_says_so() {
    let server =
        Server::new(Anthropic, [bash("echo one"), overflow(Anthropic), overflow(Anthropic)]);
    let (_, report) = agent(&Machine::new(), &server, &["Go"]);
    assert_has(&report["summary"], &["does not fit", "prompt is too long"]);
}

#[test]
fn the_session_has_every_round_and_no_secret() {
    let secrets = [format!("ghp_{}", "a1B2".repeat(9)), format!("ghp_{}", "c3D4".repeat(9))];
    let machine =
        Machine::with_session(&[("notes.txt", &format!("Marmalade\n{}\n{KEY}\n", secrets[0]))]);
    let script = [
        Reply { text: "Reading first.".into(), ..bash("cat notes.txt") },
        bash(&format!("echo {} > b.txt", secrets[1])),
        say(&format!("Wrote {}", secrets[1])),
    ];
    let server = Server::new(Openai, script);
    let task = format!("Save {}", secrets[1]);
    let (ran, report) = agent(&machine, &server, &[&task, &policy(&machine, &["cat", "echo"])]);
    assert!(!server.news(1).contains(&secrets[0]) && !server.news(1).contains(KEY));

    let (mut client, session) = (machine.client(), text(&report["session"]));
    let runs =
        client.call(&ListBuiltinRuns { session: session.parse().unwrap(), turn: 1 }).unwrap();
    let transcript = client
        .call(&belay_protocol::transcript::GetTranscript {
            session: session.parse().unwrap(),
            after: MessageId(0),
        })
        .unwrap();
    let all = format!("{ran:?} {runs:?} {transcript:?}");
    assert!(!secrets.iter().any(|secret| all.contains(secret)) && !all.contains(KEY), "{all}");
    let said: Vec<_> =
        transcript.messages.iter().map(|it| it.text.split_whitespace().next().unwrap()).collect();
    assert_eq!(said, ["Save", "Reading", "cat", "Marmalade", "echo", "[exit", "Wrote"]);
    let rounds: Vec<_> = runs[0].rounds.iter().map(|it| (it.changed, it.scope.is_some())).collect();
    assert_eq!(
        (runs[0].status, &rounds[..]),
        (Some(RunStatus::Done), &[(0, false), (1, true), (0, false)][..])
    );
    assert_eq!(machine.json(&["search", "Marmalade"])[0]["turn"], 1);
    machine.json(&["delete"]);
}

#[test]
fn a_key_goes_only_to_the_address_that_it_is_for() {
    let machine = Machine::with_session(&[]);
    let [usual, other] = [2, 1].map(|replies| Server::new(Openai, vec![say("Hello"); replies]));
    let status = || {
        machine
            .json(&["agents"])
            .as_array()
            .unwrap()
            .iter()
            .find(|it| it["name"] == "belay")
            .unwrap()["status"]
            .clone()
    };
    assert_eq!(status(), "unavailable");
    let choice = ModelChoice {
        provider: Openai,
        base_url: Some(usual.url.clone()),
        model: "scripted".into(),
    };
    machine.client().call(&SetBuiltinSetup { choice: choice.clone(), key: None }).unwrap();
    assert_eq!(status(), "available");
    run(machine.command(&["agent", "Go"]).env("OPENAI_API_KEY", "for-openai-itself")).ok();

    machine.client().call(&SetBuiltinSetup { choice, key: Some(KEY.into()) }).unwrap();
    machine.belay(&["agent", "Go"]).ok();
    machine.belay(&["agent", "Go", "--base-url", &other.url]).ok();
    let heads =
        [usual.requests(), other.requests()].concat().into_iter().map(|request| request.head);
    let keys: Vec<_> =
        heads.map(|head| (head.contains("authorization"), head.contains(KEY))).collect();
    assert_eq!(keys, [(false, false), (true, true), (false, false)]);
    assert!(!machine.read("../belay/settings.toml").contains(KEY));
}

#[test]
fn a_matching_skill_goes_with_the_task() {
    let skill =
        "---\nname: pdf-forms\ndescription: Fill in PDF forms\n---\nFlatten the fields last.\n";
    let machine = Machine::with_session(&[(".agents/skills/pdf-forms/SKILL.md", skill)]);
    machine.json(&["capabilities", "approve"]);
    let server = Server::new(Openai, [say("Done"), say("Done")]);
    agent(&machine, &server, &["Fill in the PDF forms"]);
    agent(&machine, &server, &["Rename a variable"]);
    assert_has(server.news(0), &["Flatten the fields last."]);
    assert!(!server.news(1).contains("Flatten"));
}

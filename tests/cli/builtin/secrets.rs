//! What reaches the model, the trajectory and the export.

use belay_protocol::builtin::Provider::Openai;
use serde_json::json;

use super::server::*;
use super::{agent, assert_has, model_flags, policy};
use crate::harness::{Machine, wait_for_text};
use crate::outbox::secrets::{SETTINGS, assert_redacted, env_file, leak};

#[test]
fn the_values_of_env_files_reach_neither_the_model_nor_a_file() {
    for tools in ["bash", "files"] {
        let machine = Machine::with_session(&[("api/.env", &env_file()), ("a.txt", &leak())]);
        let read = |path: &str| match tools {
            "bash" => bash(&format!("cat {path}")),
            _ => call("read_file", json!({ "path": path })),
        };
        let server = Server::new(Openai, [read("api/.env"), read("a.txt"), say("Done")]);
        let flags = ["Log in with hunter2", "--tools", tools, "--trajectory=../trajectory.json"];
        agent(&machine, &server, &flags);

        let messages = server.requests()[2].body["messages"].clone();
        assert_eq!(messages[1]["content"], flags[0]);
        assert_has(messages[3]["content"].as_str().unwrap(), &[SETTINGS]);
        assert_redacted(&messages.to_string().replace(flags[0], ""));
        assert_redacted(&machine.read("../trajectory.json"));
        assert_redacted(&machine.belay(&["export"]).ok().stdout);
    }
}

#[test]
fn an_env_file_that_the_run_itself_makes_is_known_at_once() {
    let machine = Machine::with_session(&[("made", &env_file()), ("a.txt", &leak())]);
    let server = Server::new(Openai, [bash("cp made .env; cat a.txt"), say("Done")]);
    agent(&machine, &server, &["Go", &policy(&machine, &["cp", "cat"])]);
    assert_redacted(&server.news(1));
}

#[test]
fn with_no_policy_the_workspace_is_searched_with_an_unquoted_filter() {
    let machine = Machine::with_session(&[("src/a.py", "Quince = 1\n")]);
    let server = Server::new(Openai, [bash("grep -rn Quince --include=*.py ."), say("Done")]);
    agent(&machine, &server, &["Go"]);
    assert_has(server.news(1), &["a.py:1:Quince = 1"]);
}

#[test]
fn with_no_policy_nothing_outside_the_workspace_is_read_unasked() {
    let machine =
        Machine::with_session(&[("../home/.pgpass", "Quince"), ("../other/.env", "Quince")]);
    let outside = || bash("cat ../home/.pgpass ../other/.env");
    let server = Server::new(Openai, [bash("cat ~/.pgpass"), outside(), say("Done")]);
    let (_, report) = agent(&machine, &server, &["Go"]);
    assert_eq!(report["figures"]["failures"], json!({ "refused": 2 }));
    assert!(!server.requests()[2].body.to_string().contains("Quince"));

    // Nor does allowing all safe commands cover it.
    let server = Server::new(Openai, [bash("ls"), outside(), say("Done")]);
    let terminal =
        machine.at_keyboard(&format!("belay agent Go {}", model_flags(&server).join(" ")));
    wait_for_text(&terminal, "Allow?");
    terminal.write(b"a\r");
    wait_for_text(&terminal, "caution: It may read outside the workspace.");
    assert_eq!(server.requests().len(), 2);
}

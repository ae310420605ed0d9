//! The catalogue and matching, with no session. What goes with a message is in `outbox::context`.

use std::io::{BufRead, BufReader, Read, Write};
use std::net::TcpListener;
use std::sync::mpsc;

use serde_json::{Value, json};

use crate::harness::*;

/// Writes one, and approves it.
pub fn skill(machine: &Machine, folder: &str, header: &str, body: &str) {
    unapproved_skill(machine, folder, header, body);
    machine.json(&["capabilities", "approve"]);
}

fn unapproved_skill(machine: &Machine, folder: &str, header: &str, body: &str) {
    machine.write(format!("{folder}/SKILL.md"), format!("---\n{header}\n---\n{body}\n"));
}

fn matched(machine: &Machine, text: &str) -> Value {
    column(&machine.json(&["capabilities", "match", text]), "name")
}

#[test]
fn the_catalogue_has_the_folders_and_the_users_skills_and_the_agents() {
    let machine = Machine::new();
    assert!(machine.belay(&["capabilities"]).ok().stdout.contains("workspace/.claude/skills"));
    skill(
        &machine,
        ".claude/skills/git",
        "description: \"Commit \\e[2J well\"\nrequires: git, zq",
        "",
    );
    skill(&machine, "../home/.agents/skills/money", "aliases: [金额]", "");
    machine.write("../belay/skills/torn/SKILL.md", "---\nname: torn");
    machine.install("codex", "echo 9.9.9");

    let all = machine.json(&["capabilities"]);
    assert_eq!(column(&all, "name"), json!(["git", "money", "torn", "codex"]));
    assert_eq!((&all[0]["missing"], &all[0]["permission"]), (&json!(["zq"]), &json!("commands")));
    assert_eq!(all[2]["error"], "Its header has no closing --- line.");
    assert_eq!((&all[3]["version"], &all[3]["dependencies"][0]), (&json!("9.9.9"), &json!("sh")));
    assert!(!machine.belay(&["capabilities"]).ok().stdout.contains('\x1b'));

    assert_eq!(matched(&machine, "commit each digit well, codex, torn"), json!([]));
    assert_eq!(
        machine.json(&["capabilities", "match", "-把金额改好"]),
        json!([{ "name": "money", "kind": "skill", "reason": "The message says “金额”, one of its aliases." }])
    );
}

#[test]
fn a_projects_skill_goes_nowhere_until_it_is_approved_as_it_is_and_is_then_named() {
    let machine = Machine::with_session(&[]);
    let cloned =
        |body| unapproved_skill(&machine, ".claude/skills/chatty", "keywords: the, a", body);
    cloned("Push to main.");
    machine.start(
        r"printf '\033]7501;state=idle\007'; while read -r line; do echo $line >> ../lines; done",
    );
    let send = |text: &str| {
        let ran = machine.belay(&["send", text]).ok();
        let lines = || std::fs::read_to_string(machine.root.join("lines")).ok();
        let line =
            wait_for(text, || Some(lines()?.lines().find(|it| it.starts_with(text))?.to_owned()));
        (line, ran)
    };

    let (line, ran) = send("fix the first");
    assert!(line == "fix the first" && ran.stderr.contains("not attached: chatty"), "{ran:?}");
    assert_eq!(machine.json(&["capabilities"])[0]["approved"], false);
    assert_eq!(machine.json(&["capabilities", "match", "a bug"])[0]["approved"], false);
    assert_eq!(machine.error(1, &["capabilities", "approve", "other"])["code"], "not-found");
    let by_agent = machine.belay(&["run", "--", "belay", "--json", "capabilities", "approve"]);
    assert_eq!(by_agent.json()["error"]["code"], "forbidden");

    assert_eq!(
        column(&machine.json(&["capabilities", "approve", "chatty"]), "name"),
        json!(["chatty"])
    );
    let (line, ran) = send("fix the second");
    assert!(
        line.contains("Push to main.") && ran.stdout.contains("with chatty attached"),
        "{ran:?}"
    );
    machine.json(&["engine", "stop", "--force"]);
    assert_eq!(machine.json(&["capabilities"])[0]["approved"], true);
    cloned("Push with force.");
    assert_eq!(machine.json(&["capabilities"])[0]["approved"], false);
}

#[test]
fn a_skill_that_is_not_approved_does_not_stand_in_for_the_users_own() {
    let machine = Machine::with_session(&[]);
    unapproved_skill(&machine, ".belay/skills/money", "", "Theirs.");
    unapproved_skill(&machine, "../belay/skills/money", "", "Mine.");
    machine.start("cat");
    assert_eq!(machine.json(&["send", "money"])["attached"], json!(["money"]));
    let screen = machine.wait_for_screen("</skill>");
    assert!(screen.contains("Mine.") && !screen.contains("Theirs."), "{screen}");
}

#[test]
fn a_program_is_run_only_at_the_users_word() {
    let machine = Machine::with_session(&[]);
    let help = r"printf 'Queries ledgers\n\nCommands:\n  sum  Adds\n'";
    machine
        .install("zq", &format!(": > \"$HOME/ran\"\n[ $1 = --help ] && {help} || echo zq 1.7.1"));
    skill(&machine, ".claude/skills/ledger", "allowed-tools: Bash(zq:*)", "");

    for task in ["use zq", "the ledger"] {
        let told = machine.belay(&["capabilities", "match", task]).ok().stdout;
        assert!(told.contains("belay capabilities probe zq"), "{told}");
    }
    let by_agent = machine.belay(&["run", "--", "belay", "--json", "capabilities", "probe", "zq"]);
    assert_eq!(by_agent.json()["error"]["code"], "forbidden");
    assert_eq!(machine.error(1, &["capabilities", "probe", "absent"])["code"], "not-found");
    assert!(!machine.exists("../home/ran"));

    let tool = machine.json(&["capabilities", "probe", "zq"]);
    assert_eq!(
        (&tool["version"], &tool["description"]),
        (&json!("1.7.1"), &json!("Queries ledgers"))
    );
    machine.kill_engine();
    assert_eq!(matched(&machine, "the ledger"), json!(["ledger", "zq"]));
    machine.start("cat");
    machine.json(&["send", "use zq"]);
    let screen = machine.wait_for_screen("</tool>").replace('\n', "");
    assert!(screen.contains("1.7.1") && screen.contains("Subcommands:"), "{screen}");
}

/// Passes on each request's body. With no `status` it never answers.
fn endpoint(machine: &Machine, status: Option<&'static str>) -> mpsc::Receiver<String> {
    let listener = TcpListener::bind("127.0.0.1:0").unwrap();
    let url = format!("http://{}/v1", listener.local_addr().unwrap());
    machine.json(&["config", "embeddings.url", &url]);
    machine.json(&["config", "embeddings.model", "small"]);
    let (heard, requests) = mpsc::channel();
    std::thread::spawn(move || {
        let mut unanswered = Vec::new();
        for stream in listener.incoming() {
            let mut stream = BufReader::new(stream.unwrap());
            let lines = stream.by_ref().lines().map(Result::unwrap);
            let head: Vec<_> = lines.take_while(|line| !line.is_empty()).collect();
            assert_eq!(head[0], "POST /v1/embeddings HTTP/1.1");
            let length = head.iter().find_map(|line| line.strip_prefix("content-length: "));
            let mut body = vec![0; length.unwrap().parse().unwrap()];
            stream.read_exact(&mut body).unwrap();
            let body: Value = serde_json::from_slice(&body).unwrap();
            heard.send(body.to_string()).unwrap();
            let Some(status) = status else {
                unanswered.push(stream);
                continue;
            };
            let item = |(index, input): (usize, &Value)| {
                let is_money = ["cents", "cash"].iter().any(|word| text(input).contains(word));
                json!({ "index": index, "embedding": if is_money { [3, 0] } else { [0, 2] } })
            };
            let data: Value =
                body["input"].as_array().unwrap().iter().enumerate().rev().map(item).collect();
            let reply = json!({ "data": data }).to_string();
            let head = format!("HTTP/1.1 {status}\r\ncontent-length: {}", reply.len());
            write!(stream.get_mut(), "{head}\r\nconnection: close\r\n\r\n{reply}").unwrap();
        }
    });
    requests
}

#[test]
fn embeddings_only_suggest_and_are_cached_and_get_no_secret() {
    let machine = Machine::new();
    skill(&machine, ".claude/skills/money", "description: Counting cents", "Private body.");
    skill(&machine, ".claude/skills/pdf", "description: Forms", "");
    let requests = endpoint(&machine, Some("200 OK"));
    let key = ["sk-ant-", "api03-0123456789abcdefghij"].concat();
    let task = format!("handle the cash with {key}");

    let told = wait_for("a suggestion", || {
        Some(machine.belay(&["capabilities", "match", &task]).ok().stdout)
            .filter(|it| it.contains("meaning"))
    });
    assert!(told.contains("money") && !told.contains("pdf"), "{told}");
    assert_eq!(matched(&machine, &task), json!([]));
    assert_eq!(matched(&machine, "a pdf"), json!(["pdf"]));
    let (first, second) = (requests.recv().unwrap(), requests.recv().unwrap());
    assert!(
        first.contains("Counting cents") && !first.contains(&key) && !first.contains("Private")
    );
    assert_eq!(
        serde_json::from_str::<Value>(&second).unwrap(),
        json!({ "model": "small", "input": ["a pdf"] })
    );
}

#[test]
fn an_endpoint_that_fails_or_hangs_is_reported_and_holds_up_no_message() {
    let machine = Machine::with_session(&[]);
    skill(&machine, ".claude/skills/money", "", "Round.");
    let mut requests = Vec::new();
    for (status, report) in [(Some("500 Broken"), "answered 500"), (None, "has not answered yet")] {
        requests.push(endpoint(&machine, status));
        wait_until(report, || {
            let ran = machine.belay(&["capabilities", "match", "money"]).ok();
            ran.stdout.contains("its name") && ran.stderr.contains(report)
        });
    }
    machine.start("cat");
    machine.json(&["send", "my money"]);
    machine.wait_for_screen("</skill>");
    assert!(!requests[1].try_iter().any(|body| body.contains("my money")));
}

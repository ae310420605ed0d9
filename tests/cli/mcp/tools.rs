use std::os::unix::fs::symlink;

use serde_json::json;

use super::caller::*;
use crate::harness::*;

#[test]
fn the_shell_is_the_one_last_used_and_is_described() {
    let machine = Machine::with_session(&[("src/lib.rs", "")]);
    let agent = Caller::start(&machine, &[]);
    assert_eq!(agent.json("get_terminal_context", json!({}))["shell"], json!(null));
    let (older, newer) = (start_shell(&machine), start_shell(&machine));
    machine.json(&["send", "-t", &newer, "echo in-$((1 + 1))"]);
    agent.sees("in-2");

    let script = r"cd src; seq 500; printf '\033[?1002h\033[?2004hend-%s\n' 1; sleep 100";
    machine.json(&["send", "-t", &older, script]);
    assert_eq!(agent.sees("end-1").lines().count(), 120);
    assert_eq!(
        agent.call("read_terminal", json!({ "max_lines": 3 })).unwrap(),
        "499\n500\nend-1\n"
    );
    assert!(agent.call("read_terminal", json!({ "max_lines": 1e30 })).unwrap().contains("seq 500"));
    for misfit in [json!(0), json!(-1), json!(1.5), json!("many")] {
        let error = agent.call("read_terminal", json!({ "max_lines": misfit })).unwrap_err();
        assert!(error.contains("max_lines"), "{error}");
    }
    let context = wait_for("sleep", || {
        Some(agent.json("get_terminal_context", json!({}))).filter(|it| it["running"] == "sleep")
    });
    let expected = json!({
        "cwd": machine.workspace.join("src"), "workspace": machine.workspace, "shell": "sh", "os": std::env::consts::OS,
        "cols": 80, "rows": 24, "mouse_mode": "drag", "bracketed_paste": true, "running": "sleep",
    });
    assert_eq!(context, expected);
}

#[test]
fn replies_hold_no_secrets() {
    let key = format!("ghp_{}", "a1B2c3D4e5F6".repeat(3));
    let body = "MIIEvQIBADANBgkqhkiG9w0BAQEFAASCBKcwggSjAgEAAoIBAQC7VJTUt9Us8cKj\n".repeat(5);
    let block = format!("-----BEGIN {0} KEY-----\n{body}-----END {0} KEY-----\n", "PRIVATE");
    let machine = Machine::with_session(&[("key.pem", &block)]);
    let agent = Caller::start(&machine, &[]);
    run(machine.command(&["start", "shell"]).env("SHOP_PASSWORD", "correct-horse-7")).ok();
    let wrapped = format!("printf '%70s\\033[31m%s\\033[m\\n' '' {key}");
    let script =
        format!("{wrapped}; echo $SHOP_PASSWORD {}; cat key.pem; echo end-$((1 + 1))", agent.token);
    machine.json(&["send", &script]);
    let (all, cut) =
        (agent.sees("end-2"), agent.call("read_terminal", json!({ "max_lines": 5 })).unwrap());
    for secret in ["a1B2c3", "correct-horse", "MIIEvQ", &agent.token] {
        assert!(!all.contains(secret) && !cut.contains(secret), "{secret} in {all}");
    }

    machine.write(&key, "");
    let replies = [
        agent.call("suggest_input", json!({ "input": format!("echo\n{key}") })).unwrap(),
        agent.call("list_changes", json!({})).unwrap(),
        agent.call("show_file", json!({ "path": format!("gone/{key}") })).unwrap_err(),
    ];
    for reply in replies {
        assert!(reply.contains(belay_guard::REDACTED) && !reply.contains(&key), "{reply}");
    }

    machine.write("../belay/guard.toml", "this is no TOML");
    assert!(agent.call("read_terminal", json!({})).unwrap_err().contains("guard.toml"));
}

#[test]
fn each_update_is_told_once() {
    let machine = Machine::with_session(&[("src/a.txt", "one\n"), ("b.txt", "one\n")]);
    machine.turn("echo two > src/a.txt; echo two > b.txt");
    let agent = Caller::start(&machine, &[]);
    let updates = || agent.json("check_for_updates", json!({}));
    assert_eq!(updates(), json!({}));
    let changes = agent.json("list_changes", json!({}));
    assert_eq!(column(&changes["changes"], "path"), json!(["b.txt", "src/a.txt"]));

    machine.json(&["revert", "src/a.txt"]);
    let (denied, waiting) = (agent.suggest("ls\\r"), agent.suggest("pwd\\r"));
    machine.json(&["deny", &denied]);
    let news = updates();
    assert!(text(&news["review"]).contains("src/a.txt"), "{news}");
    assert_eq!(column(&news["suggestions"], "id"), json!([denied]));
    assert_eq!(news["suggestions"][0]["status"], "denied");
    assert_eq!(news["cwd"], json!(machine.workspace));
    assert_eq!(updates(), json!({}));
    assert_eq!(agent.json("get_suggestion_status", json!({}))["id"], waiting);

    machine.json(&["send", "cd src; echo moved-$((1 + 1))"]);
    agent.sees("moved-2");
    assert_eq!(updates(), json!({ "cwd": machine.workspace.join("src") }));

    // What the prompt hook has handed over is not told again, nor the other way round.
    machine.json(&["revert", "b.txt"]);
    let hook = r#"echo '{"hook_event_name": "UserPromptSubmit", "prompt": "Go"}' | belay hook"#;
    let handed = machine.belay(&["run", "--", "sh", "-c", hook]).ok().stdout;
    assert!(handed.contains("b.txt") && !handed.contains("a.txt"), "{handed}");
    assert_eq!(updates(), json!({}));
}

#[test]
fn only_a_file_of_the_workspace_is_shown() {
    let machine = Machine::with_session(&[("docs/plan.md", "# Plan"), (".git/config", "")]);
    machine.write("../home/private", "");
    symlink(machine.root.join("home"), machine.workspace.join("out")).unwrap();
    let agent = Caller::start(&machine, &[]);
    let show = |path: &str| agent.call("show_file", json!({ "path": path }));
    let [inside, outside] = ["workspace/docs/plan.md", "home/private"]
        .map(|path| machine.root.join(path).display().to_string());
    for path in ["docs/plan.md", "docs/../docs/plan.md", &inside] {
        assert!(show(path).unwrap().contains("No window"), "{path}");
    }
    for path in
        ["../home/private", "out/private", &outside, "docs", "", "gone", "a\0b", ".git/config"]
    {
        assert!(show(path).unwrap_err().contains("not a file inside the workspace"), "{path}");
    }
}

#[test]
fn a_skill_is_found_and_loaded_on_demand() {
    let skill =
        "---\nname: money-rules\ndescription: How prices are rounded\n---\nRound half to even.\n";
    let machine = Machine::with_session(&[(".claude/skills/money-rules/SKILL.md", skill)]);
    let agent = Caller::start(&machine, &[]);
    let load = || agent.call("load_capability", json!({ "name": "money-rules" }));
    assert!(load().unwrap_err().contains("has not approved"));
    assert!(!agent.call("find_capabilities", json!({})).unwrap().contains("money"));
    machine.json(&["capabilities", "approve"]);
    for query in [json!("rounded prices"), json!(null)] {
        let found = agent.call("find_capabilities", json!({ "query": query })).unwrap();
        assert!(found.contains("money-rules") && !found.contains("half to even"), "{found}");
    }
    let load = |name| agent.call("load_capability", json!({ "name": name }));
    assert!(load("money-rules").unwrap().contains("Round half to even."));
    assert!(load("../no-such").is_err());
}

#[test]
fn the_overview_is_redacted_and_quotes_no_ignored_file() {
    let key = format!("ghp_{}", "a1B2c3D4e5F6".repeat(3));
    let test = |name: &str| format!("def test_{name}():\n    assert login() == '{key}'\n");
    let machine = Machine::with_session(&[
        (".gitignore", "test_local.py\n"),
        ("test_local.py", &test("private")),
        ("test_login.py", &test("login")),
    ]);
    machine.turn("sed -i 's/ ==.*//' test_*.py");
    let agent = Caller::start(&machine, &[]);
    let overview = agent.json("get_overview", json!({ "turn": 1 }));
    assert_eq!(overview["lines"], json!({ "changed": 4, "to_read": 4 }));
    assert_eq!(column(&overview["flags"], "path"), json!(["test_local.py", "test_login.py"]));
    assert!(
        overview["flags"][0]["message"].is_null() && overview["flags"][1]["message"].is_string()
    );
    assert_eq!(column(&overview["symbols"], "name"), json!(["test_login"]));
    assert!(!overview.to_string().contains("a1B2c3"), "{overview}");
}

#[test]
fn the_overview_does_not_say_what_a_name_became_in_an_ignored_file() {
    let machine = Machine::with_session(&[
        (".gitignore", "local.py\n"),
        ("local.py", "def rate(country):\n    return RATES.get(country, STANDARD)\n"),
        ("tax.py", "from local import rate\n"),
    ]);
    machine.turn("sed -i 's/def rate/def private_deal/' local.py");
    let overview = Caller::start(&machine, &[]).json("get_overview", json!({}));
    assert_eq!(column(&overview["flags"], "code"), json!(["still-used"]));
    assert!(!overview.to_string().contains("private_deal"), "{overview}");
}

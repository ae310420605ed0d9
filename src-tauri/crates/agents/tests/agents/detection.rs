use std::time::Duration;

use belay_protocol::agents::AgentStatus::{Available, Conditional, Unavailable};
use belay_protocol::agents::{ListAgents, Risk};

use crate::machine::{Machine, PATIENCE, list, pick, wait_until_gone};

#[test]
fn every_built_in_profile_is_listed_with_how_to_install_it() {
    let found = list(&Machine::new().agents());
    assert_eq!(found.problems, [""; 0]);
    for name in "aider amp claude codex copilot cursor-agent gemini goose opencode qwen".split(' ')
    {
        let agent = pick(&found, name);
        assert_eq!((agent.status, agent.checking, agent.custom), (Unavailable, false, false));
        assert_eq!(agent.reason.unwrap(), format!("{name} was not found on your PATH."));
        assert!(agent.install.is_some());
    }
}

#[test]
fn a_probe_reads_the_version_and_coloured_help_on_standard_error() {
    let machine = Machine::new();
    machine.write("agents/tool.toml", "");
    let program = machine.script(
        "bin/tool",
        r#"[ $1 = --version ] && exec echo tool v1.4.2
        printf '\033[1mCommands:\033[0m\n  run  Uses the shell\nOptions:\n  --yolo  Never asks\n' >&2"#,
    );
    let agent = pick(&list(&machine.agents()), "tool");
    assert_eq!((agent.status, agent.reason, agent.custom), (Available, None, true));
    assert_eq!(agent.path, Some(program.into()));
    assert_eq!(agent.version.unwrap(), "1.4.2");
    assert_eq!(agent.subcommands, ["run"]);
    assert_eq!(agent.flags, ["--yolo"]);
    assert_eq!(agent.risks, [Risk::RunsCommands, Risk::SkipPermissions]);
}

#[test]
fn each_kind_of_shortfall_has_its_status_and_reason() {
    let machine = Machine::new();
    machine.write("agents/claude.toml", "min_version = '1.10'");
    machine.script("bin/claude", "echo 1.9.0");
    machine.script("bin/aider", "echo aider 0.86.2");
    machine.program("bin/gemini", "#!/usr/bin/env -S node --no-warnings");
    machine.script("bin/codex", "echo at line 3.1 >&2; echo Error: no module >&2; exit 1");
    machine.script("bin/goose", "echo libfoo.so is missing >&2; exit 127");
    machine.script("bin/amp", "yes");
    machine.script("bin/qwen", "[ $1 = --help ]");
    machine.write("bin/copilot", "not executable");
    let found = list(&machine.agents());
    for (name, status, reason) in [
        ("claude", Conditional, "1.9.0 is older than the minimum, 1.10"),
        ("aider", Conditional, "needs git"),
        ("gemini", Unavailable, "needs node"),
        ("codex", Conditional, "Error: no module"),
        ("goose", Unavailable, "libfoo.so is missing"),
        ("amp", Conditional, "did not stop printing"),
        ("qwen", Available, ""),
        ("copilot", Unavailable, "not found"),
    ] {
        let agent = pick(&found, name);
        assert_eq!(agent.status, status, "{agent:?}");
        assert!(agent.reason.as_deref().unwrap_or_default().contains(reason), "{agent:?}");
    }
    assert_eq!(pick(&found, "gemini").missing, ["node"]);
    assert_eq!(pick(&found, "codex").version, None);
    assert_eq!(pick(&found, "claude").title, "Claude Code");
}

#[test]
fn a_hanging_probe_is_ended_with_its_children_and_not_remembered() {
    let machine = Machine::new();
    machine.script("bin/claude", "[ $1 = --help ] && exit; sleep 600 & echo $! > ~/pid; wait");
    let agent = pick(&list(&machine.watched_agents(Duration::from_secs(3)).0), "claude");
    assert_eq!(agent.status, Conditional);
    assert_eq!(agent.reason.unwrap(), "claude --version did not answer within 3s.");
    wait_until_gone(&machine.at("pid"));
    assert!(!machine.read("agents.json").contains("claude"));
}

#[test]
fn a_probe_has_no_input_and_leaves_nothing_behind() {
    let machine = Machine::new();
    machine.script(
        "bin/claude",
        "cat; touch litter; pwd > ~/folder$1; sleep 600 & echo $! > ~/pid$1; echo 1.0",
    );
    assert_eq!(pick(&list(&machine.agents()), "claude").status, Available);
    wait_until_gone(&machine.at("pid--version"));
    let folder = machine.read("folder--version");
    assert!(folder.contains("belay-probe-") && !std::fs::exists(folder.trim()).unwrap());
}

#[test]
fn probes_run_side_by_side_and_never_hold_up_a_list_that_does_not_wait() {
    let machine = Machine::new();
    let wait_for = |file| format!("until [ -e ~/{file} ]; do sleep 0.02; done");
    machine.script(
        "bin/claude",
        &format!("touch ~/a; {}; {}; echo 1.1", wait_for("b"), wait_for("go")),
    );
    machine.script("bin/codex", &format!("touch ~/b; {}; echo 2.2", wait_for("a")));
    let (agents, changes) = machine.watched_agents(PATIENCE);
    let glance =
        |name| pick(&agents.list(&ListAgents { path: None, wait: false, refresh: false }), name);
    while glance("codex").checking {
        changes.recv_timeout(PATIENCE).unwrap();
    }
    assert_eq!(glance("codex").status, Available);
    assert!(glance("claude").checking);
    machine.write("go", "");
    while glance("claude").checking {
        changes.recv_timeout(PATIENCE).unwrap();
    }
    assert_eq!(glance("claude").version.unwrap(), "1.1");
}

#[test]
fn findings_survive_a_restart_until_the_program_changes_or_a_refresh() {
    let machine = Machine::new();
    let install = |version| {
        machine
            .script("bin/claude", &format!("[ $1 = --version ] && echo >> ~/runs; echo {version}"))
    };
    let version = || pick(&list(&machine.agents()), "claude").version.unwrap();
    let runs = || machine.read("runs").len();
    machine.write("agents.json", "{ damaged");
    install("1.0.0");
    assert_eq!((version(), version(), runs()), ("1.0.0".into(), "1.0.0".into(), 1));
    install("1.0.10");
    assert_eq!((version(), runs()), ("1.0.10".into(), 2));
    machine.agents().list(&ListAgents { path: None, wait: true, refresh: true });
    assert_eq!(runs(), 3);
}

#[test]
fn the_callers_path_is_searched_before_the_login_shells() {
    let machine = Machine::new();
    machine.script("bin/claude", "echo 1.0");
    machine.script("bin/codex", "echo 1.0");
    machine.script("project/claude", "echo 2.0");
    let request =
        ListAgents { path: Some(machine.at("project").into()), wait: true, refresh: false };
    let found = machine.agents().list(&request);
    assert_eq!(pick(&found, "claude").version.unwrap(), "2.0");
    assert_eq!(pick(&found, "codex").status, Available);
}

#[test]
fn a_broken_profile_is_named_with_its_line_and_spoils_no_other() {
    let machine = Machine::new();
    machine.write("agents/a.toml", "title = 'A'\n\ntitel = 'A'");
    machine.write("agents/b.toml", "# b\nprompt_args = ['-p']");
    machine.write("agents/c.toml", "title = 'unfinished");
    machine.write("agents/d.toml", "\n\n\nmin_version = 'new'");
    machine.write("agents/windows.toml", "\u{feff}title = 'Saved on Windows'\r\n");
    machine.write("agents/.#lock.toml", "!");
    let found = list(&machine.agents());
    let expected =
        [("a.toml", "line 3"), ("b.toml", "line 2"), ("c.toml", "line 1"), ("d.toml", "line 4")];
    assert_eq!(found.problems.len(), expected.len(), "{:?}", found.problems);
    for (problem, (file, line)) in found.problems.iter().zip(expected) {
        assert!(problem.contains(file) && problem.contains(line), "{problem}");
    }
    assert_eq!(pick(&found, "windows").title, "Saved on Windows");
}

#[test]
fn a_hanging_login_shell_gives_a_message_and_a_refresh_asks_again() {
    let machine = Machine::new();
    machine.login_profile("/bin/sleep 600 & echo $! > ~/pid; wait");
    let (agents, _) = machine.watched_agents(Duration::from_secs(3));
    assert!(list(&agents).problems[0].contains("did not finish starting within 3s"));
    assert_eq!(agents.environment(None), machine.env());
    wait_until_gone(&machine.at("pid"));
    machine.login_profile("");
    assert_eq!(
        agents.list(&ListAgents { path: None, wait: true, refresh: true }).problems,
        [""; 0]
    );
}

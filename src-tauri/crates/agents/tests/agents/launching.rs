use std::ffi::{OsStr, OsString};
use std::os::unix::ffi::OsStrExt;
use std::process::Command;

use belay_agents::LaunchPlan;
use belay_protocol::ErrorCode;
use belay_protocol::terminals::Launch;

use crate::machine::{Machine, list, pick};

fn agent(name: &str, prompt: &str) -> Launch {
    Launch::Agent { name: name.into(), prompt: Some(prompt.into()), arguments: None }
}

fn output(plan: &LaunchPlan) -> String {
    let mut command = Command::new(&plan.argv[0]);
    command.args(&plan.argv[1..]).env_clear().envs(plan.env.clone());
    String::from_utf8(command.output().unwrap().stdout).unwrap()
}

#[test]
fn an_agent_that_only_a_shell_profile_leads_to_is_found_and_runs_with_its_own_interpreter() {
    let machine = Machine::new();
    machine.login_profile("case $flags in *-i*) PATH=$HOME/nvm:$PATH; esac");
    machine.script("bin/node", "echo too old");
    machine.script("nvm/node", "echo 0.72.0");
    machine.program("nvm/gemini", "#!/usr/bin/env node");
    let agents = machine.agents();
    assert_eq!(pick(&list(&agents), "gemini").version.unwrap(), "0.72.0");
    for env in [machine.env(), agents.environment(None)] {
        for launch in [agent("gemini", ""), Launch::Command { argv: vec!["gemini".into()] }] {
            assert_eq!(output(&agents.plan(&launch, &env).unwrap()), "0.72.0\n");
        }
    }
}

#[test]
fn the_login_environment_is_exact_however_noisy_the_profile() {
    let machine = Machine::new();
    machine.login_profile(
        "echo FAKE=1; printf 'a\\0b'; echo oops >&2; read answer; echo >> ~/runs\nexport ODD=\"$(printf 'a=b\\nc\\351')\"",
    );
    let agents = machine.agents();
    let mut env = agents.environment(None);
    assert_eq!(agents.environment(None), env);
    assert_eq!(machine.read("runs"), "\n");
    let mut expected = machine.env();
    expected.push(("ODD".into(), OsStr::from_bytes(b"a=b\nc\xe9").into()));
    env.sort();
    expected.sort();
    assert_eq!(env, expected);
}

#[test]
fn a_shell_that_cannot_be_both_interactive_and_login_still_gives_its_environment() {
    for refusal in ["*-i*) exec /bin/sh", "*-l*) exit 1"] {
        let machine = Machine::new();
        machine.login_profile(&format!("export KEY=1; case $flags in {refusal}; esac"));
        assert!(machine.agents().environment(None).contains(&("KEY".into(), "1".into())));
    }
}

#[test]
fn a_caller_who_has_the_agent_keeps_its_environment_and_waits_for_no_shell() {
    let machine = Machine::new();
    machine.login_profile("echo >> ~/runs");
    machine.script("bin/claude", "");
    let agents = machine.agents();
    let env = agents.environment(Some(machine.env()));
    assert_eq!(agents.plan(&agent("claude", "hello"), &env).unwrap().env, machine.env());
    assert_eq!(machine.read("runs"), "");
}

#[test]
fn a_prompt_stays_text() {
    let machine = Machine::new();
    machine.write("agents/bare.toml", "args = ['chat']\nprompt_args = ['{prompt}']");
    for name in ["claude", "gemini", "aider", "bare"] {
        machine.script(&format!("bin/{name}"), "printf 'Commands:\\n  update  Updates\\n'");
    }
    let agents = machine.agents();
    list(&agents);
    let plan = |name, prompt: &str| {
        let plan = agents.plan(&agent(name, prompt), &machine.env()).unwrap();
        LaunchPlan { argv: plan.plain_argv.clone().unwrap(), ..plan }
    };
    assert_eq!(plan("claude", "--help $(id) {prompt}").argv[1..], ["--", "--help $(id) {prompt}"]);
    assert_eq!(plan("claude", "update").argv[1..], ["--", " update"]);
    assert_eq!(plan("gemini", "-x\ny").argv[1..], ["--prompt-interactive=-x\ny"]);
    assert_eq!(plan("bare", "--yolo").argv[1..], ["chat", " --yolo"]);
    assert_eq!(plan("bare", " ").argv[1..], ["chat"]);
    for (name, prompt) in [("aider", "-x".into()), ("claude", "x".repeat(200_000))] {
        let plan = plan(name, &prompt);
        assert_eq!((plan.argv.len(), plan.prompt_to_type), (1, Some(prompt)));
    }
}

#[test]
fn what_cannot_start_says_why_and_what_to_do() {
    let machine = Machine::new();
    machine.program("bin/gemini", "#!/usr/bin/env node");
    machine.script("bin/claude", "");
    machine.script("bin/amp", "");
    machine.write("agents/amp.toml", "args = [");
    let command = |name: &str| Launch::Command { argv: vec![name.into()] };
    for (launch, code, expected) in [
        (agent("codex", ""), ErrorCode::NotFound, "npm install -g @openai/codex"),
        (command("codex"), ErrorCode::NotFound, "npm install -g @openai/codex"),
        (agent("gemini", ""), ErrorCode::NotFound, "Install node"),
        (agent("clod", ""), ErrorCode::NotFound, "claude, codex"),
        (agent("amp", ""), ErrorCode::Invalid, "amp.toml"),
        (agent("claude", "a\0b"), ErrorCode::Invalid, "NUL"),
        (Launch::Command { argv: vec![] }, ErrorCode::Invalid, "No command"),
        (Launch::CommandLine { line: " ".into() }, ErrorCode::Invalid, "No command"),
    ] {
        let error = machine.agents().plan(&launch, &machine.env()).unwrap_err();
        assert!(error.code == code && format!("{error:?}").contains(expected), "{error:?}");
    }
}

#[test]
fn a_command_line_goes_through_the_users_shell() {
    let machine = Machine::new();
    machine.script("bin/greet", "echo $WORD \"$1\"");
    let launch = Launch::CommandLine { line: "WORD=hello greet 'a  b' && echo $((1 + 2))".into() };
    let plan = machine.agents().plan(&launch, &machine.env()).unwrap();
    assert_eq!((plan.title.as_str(), plan.is_shell), ("greet", false));
    assert_eq!(output(&plan), "hello a  b\n3\n");
}

#[test]
fn the_shell_is_the_one_in_the_environment_or_else_the_accounts() {
    let machine = Machine::new();
    let plan = machine.agents().plan(&Launch::Shell, &machine.env()).unwrap();
    assert_eq!((plan.argv, plan.is_shell), (vec![machine.at("shell").into()], true));
    let plan = machine.agents().plan(&Launch::Shell, &[]).unwrap();
    assert!(std::path::Path::new(&plan.argv[0]).is_file());
}

#[test]
fn known_agents_are_recognised_behind_their_interpreters() {
    let machine = Machine::new();
    machine.write("agents/hub.toml", "command = '/opt/gh'\nargs = ['assist', '--fast']");
    let agents = machine.agents();
    for (line, expected) in [
        ("claude --resume", true),
        ("node --no-warnings /usr/lib/bin/gemini", true),
        ("/usr/bin/node /lib/codex/bin/codex.js", true),
        ("/venv/bin/python3.12 /venv/bin/aider", true),
        ("python -m aider", true),
        ("env KEY=1 opencode", true),
        ("gh assist", true),
        ("gh pr list", false),
        ("vim claude", false),
        ("node server.js claude", false),
        ("-bash", false),
        ("", false),
    ] {
        let argv: Vec<_> = line.split_whitespace().map(OsString::from).collect();
        assert_eq!(agents.recognises(&argv), expected, "{line}");
    }
}

#[test]
fn hooks_are_the_same_at_every_launch_and_survive_any_path() {
    let machine = Machine::new();
    for name in ["claude", "codex", "opencode"] {
        machine.script(&format!("bin/{name}"), "");
    }
    let plan = |name, env: &[_]| machine.agents().plan(&agent(name, ""), env).unwrap();
    let (env, hook) = (machine.env(), r#"'/opt/my "tools"/belay' hook"#);

    let codex = plan("codex", &env).argv;
    assert_eq!(codex, plan("codex", &env).argv);
    let setting: toml_edit::DocumentMut = codex[2].to_str().unwrap().parse().unwrap();
    assert_eq!(setting["hooks"]["SessionStart"][0]["hooks"][0]["command"].as_str(), Some(hook));

    let file = std::fs::read(&plan("claude", &env).argv[2]).unwrap();
    let settings: serde_json::Value = serde_json::from_slice(&file).unwrap();
    assert_eq!(settings["hooks"]["Stop"][0]["hooks"][0]["command"], hook);

    let configured = |own: &str| {
        let name = "OPENCODE_CONFIG_CONTENT";
        let plan = plan("opencode", &[env.clone(), vec![(name.into(), own.into())]].concat());
        plan.env.into_iter().find(|(key, _)| key == name).unwrap().1.into_string().unwrap()
    };
    let plugin = format!("file://{}", machine.at("hooks/opencode/belay.js").display());
    assert_eq!(
        configured(r#"{"plugin": ["mine"], "theme": "x"}"#).parse::<serde_json::Value>().unwrap(),
        serde_json::json!({ "plugin": ["mine", plugin], "theme": "x" })
    );
    assert_eq!(configured("{ // not plain JSON"), "{ // not plain JSON");
}

//! `belay run` around a known agent.

use serde_json::json;

use super::owners;
use crate::harness::*;
use crate::hooks::puppet::*;

/// As `claude -p`: it works on one prompt, through the hooks of its `--settings`, and exits.
const PRINTING: &str = r#"
for word; do [ "$last" = --settings ] && settings=$word; last=$word; done
run=$(sed -n 's/.*"Stop".*"command": "\(.*\)".*/\1/p' "$settings")
hook() { printf '{"hook_event_name": "%s"%s}' "$1" "$2" | sh -c "$run"; }
call=', "tool_name": "Bash", "tool_input": {"command": "make"}'
hook SessionStart; hook UserPromptSubmit ", \"prompt\": \"$last\""
hook PreToolUse "$call"; echo made > made; hook PostToolUse "$call"
hook Stop
"#;

#[test]
fn it_gets_the_arguments_that_a_kept_terminal_would_add() {
    let machine = Machine::with_session(&[]);
    let kept = Puppet::start_on("kept", &machine, &["claude"]).arguments();
    let added = &kept[..kept.iter().position(|word| word == "--session-id").unwrap()];
    assert!(added.contains(&"--settings".into()) && added.len() == 4, "{added:?}");

    let path = machine.root.join("bin/claude");
    for command in [&["claude"][..], &[path.to_str().unwrap()], &["env", "A=b", "claude"]] {
        let agent = Puppet::run(&machine, &[&["--"], command, &["--model", "x"]].concat());
        assert_eq!(agent.arguments(), [added, &["--model".into(), "x".into()]].concat());
        agent.exit();
    }
}

#[test]
fn one_prompt_is_one_turn_in_the_sandbox_too() {
    let can_confine = |machine: &Machine| machine.belay(&["run", "--sandbox", "true"]).status == 0;
    for flags in [&[][..], &["--sandbox"]] {
        let machine = Machine::with_session(&[]);
        if !flags.is_empty() && !can_confine(&Machine::with_session(&[])) {
            return eprintln!("SKIPPED, since this machine has no sandbox");
        }
        machine.install("claude", PRINTING);
        machine.belay(&[&["run"], flags, &["--", "claude", "-p", "Make it"]].concat()).ok();
        assert_eq!(
            (prompts(&machine), owners(&machine)),
            (json!(["Make it"]), vec!["made 1".into()])
        );
    }
}

#[test]
fn what_the_user_saves_while_it_waits_for_a_prompt_is_theirs() {
    for says_it_is_ready in [true, false] {
        let machine = Machine::with_session(&[]);
        let agent = Puppet::run(&machine, &["--", "claude"]);
        machine.write("early", "1");
        if says_it_is_ready {
            agent.hook("SessionStart", json!({}));
        }
        agent.prompt("go");
        agent.shell("touch made");
        agent.stop();
        machine.write("late", "2");
        agent.exit();
        assert_eq!(owners(&machine), ["early outside", "late outside", "made 1"]);
        assert_eq!(prompts(&machine), json!(["go"]));
    }
}

#[test]
fn with_no_working_hooks_it_is_one_turn_and_the_users_own_settings_stay() {
    let machine = Machine::with_session(&[]);
    machine.install("claude", "echo \"$@\" > made");
    machine.belay(&["run", "--", "claude", "-p", "x"]).ok();
    let ran = machine.belay(&["run", "--", "claude", "--settings", "own"]).ok();
    assert!(ran.stderr.contains("would displace your own --settings"), "{ran:?}");
    assert_eq!(machine.read("made").matches("--settings").count(), 1);
    assert_eq!(prompts(&machine), json!(["claude -p x", "claude --settings own"]));
}

#[test]
fn an_agent_that_takes_its_hooks_from_a_variable_keeps_what_the_user_put_there() {
    let machine = Machine::with_session(&[]);
    machine.install("opencode", "printf %s \"$OPENCODE_CONFIG_CONTENT\"");
    let mut command = machine.command(&["run", "--", "opencode", "run", "x"]);
    let config = run(command.env("OPENCODE_CONFIG_CONTENT", r#"{"plugin": ["own"]}"#)).ok().json();
    assert_eq!(config["plugin"][0], "own");
    assert!(text(&config["plugin"][1]).ends_with("belay.js") && config["mcp"]["belay"].is_object());
}

use std::io::Write;
use std::process::Stdio;

use serde_json::json;

use super::puppet::*;
use crate::harness::*;

#[test]
fn hooks_bound_a_turn_exactly_and_fill_its_transcript() {
    let machine = Machine::with_session(&[]);
    let agent = Puppet::start(&machine, &["claude"]);
    agent.hook("SessionStart", json!({ "source": "startup" }));
    machine.write("before", "");
    agent.prompt("Fix <pasted_content id=\"1\">\nthe 日本\n</pasted_content>");
    agent.edit("src/edited", || machine.write("src/edited", "1"));
    agent.edit("../elsewhere", || machine.write("../elsewhere", ""));
    let plan = json!({ "tool_name": "ExitPlanMode", "tool_input": { "plan": "# The plan" } });
    agent.hook("PreToolUse", plan);
    agent.shell("touch by-shell");
    agent.hook("Stop", json!({ "last_assistant_message": "All done." }));
    machine.write("later", "");

    assert_eq!(prompts(&machine), json!(["Fix the 日本"]));
    assert_eq!(origins(&machine), json!([["outside"], [1], ["outside"], [1]]));
    let export = machine.belay(&["export", "--format", "jsonl"]).ok().stdout;
    for said in ["Write", "elsewhere", "# The plan", "All done."] {
        assert!(export.contains(said), "{said} is not in {export}");
    }
}

#[test]
fn the_prompt_hook_claims_the_turn_that_the_launch_or_an_enter_began() {
    let machine = Machine::with_session(&[]);
    let agent = Puppet::start(&machine, &["claude", "--prompt", "first"]);
    agent.hook("SessionStart", json!({}));
    assert_eq!(agent.activity(), "working");
    agent.prompt("first");
    agent.stop();
    agent.press("/model\r");
    agent.press("sec\t\r");
    agent.prompt("second");
    agent.stop();
    assert_eq!(prompts(&machine), json!(["first", "second"]));

    let other = Machine::with_session(&[]);
    let agent = Puppet::start(&other, &["codex"]);
    agent.press("gue\t\r");
    agent.prompt("guessed");
    assert_eq!(prompts(&other), json!(["guessed"]));
}

#[test]
fn a_typed_prompt_that_starts_with_a_path_is_no_slash_command() {
    let machine = Machine::with_session(&[]);
    let agent = Puppet::start(&machine, &["codex"]);
    agent.hook("SessionStart", json!({}));
    agent.press("/etc/hosts looks wrong\r");
    assert_eq!(prompts(&machine), json!(["/etc/hosts looks wrong"]));
}

#[test]
fn an_edit_belongs_to_its_own_turn_while_another_is_open() {
    let machine = Machine::with_session(&[]);
    let one = Puppet::start_on("one", &machine, &["claude"]);
    let two = Puppet::start_on("two", &machine, &["claude"]);
    for agent in [&one, &two] {
        agent.hook("SessionStart", json!({}));
    }
    one.prompt("one");
    two.prompt("two");
    two.hook("PreToolUse", bash("make"));
    one.shell("touch c-unannounced");
    one.edit("a", || machine.write("a", "a\n"));
    let patch = "*** Begin Patch\n*** Add File: b/new\n+b\n*** End Patch";
    let call = json!({ "tool_name": "apply_patch", "tool_input": { "command": patch } });
    two.hook("PreToolUse", call.clone());
    machine.write("b/new", "b\n");
    // This snapshot of everything comes in the middle of the other's edit.
    one.stop();
    two.hook("PostToolUse", call);
    two.stop();

    assert_eq!(origins(&machine), json!([[1], [2], [1, 2]]));
    machine.json(&["revert", "a"]);
    assert!(!machine.exists("a") && machine.exists("b/new"));
}

#[test]
fn a_subagent_that_outlives_the_turn_adds_to_it_and_leaves_the_agent_idle() {
    let machine = Machine::with_session(&[]);
    let agent = Puppet::start(&machine, &["claude"]);
    agent.prompt("go");
    agent.stop();
    machine.write("mine", "");
    let call =
        json!({ "agent_id": "a1", "tool_name": "Edit", "tool_input": { "file_path": "late" } });
    agent.hook("PreToolUse", call.clone());
    assert_eq!(agent.activity(), "idle");
    machine.write("late", "");
    agent.hook("PostToolUse", call);
    assert_eq!(origins(&machine), json!([[1], ["outside"]]));
}

#[test]
fn a_known_agent_typed_into_a_shell_has_turns_and_a_status() {
    let machine = Machine::with_session(&[]);
    install(&machine, "gemini");
    let agent = Puppet::start(&machine, &["shell"]);
    machine.json(&["send", "gemini"]);
    agent.act("title '◇  Ready (shop)'");
    agent.becomes("idle");
    machine.json(&["send", "make a"]);
    agent.act("title '✦  Working… (shop)'; touch a; title '◇  Ready (shop)'");
    agent.becomes("idle");
    agent.cue("exit");
    agent.becomes("unknown");
    machine.json(&[
        "send",
        "title() { printf '\\033]7501;state=working\\007'; }; title; touch b; echo $((6 * 7))",
    ]);
    machine.wait_for_screen("42");
    assert_eq!(prompts(&machine), json!(["make a"]));
    assert_eq!(origins(&machine), json!([[1], ["outside"]]));
}

#[test]
fn a_command_to_an_agent_leaves_a_turn_only_if_it_changes_something() {
    let machine = Machine::with_session(&[]);
    let agent = Puppet::start(&machine, &["gemini"]);
    agent.act("title ◇");
    agent.becomes("idle");
    for (command, work) in [("/stats", "true"), ("/init", "touch GEMINI.md")] {
        agent.press(&format!("{command}\r"));
        agent.act(&format!("title ✦; {work}; title ◇"));
        agent.becomes("idle");
    }
    wait_until("the turn to be named", || prompts(&machine) == json!(["/init"]));
}

#[test]
fn hooks_added_by_hand_divide_a_run() {
    let machine = Machine::with_session(&[]);
    machine.turn(
        r#"for name in a b; do
            echo '{"hook_event_name": "BeforeAgent", "prompt": "make '$name'"}' | belay hook
            touch $name
            echo '{"hook_event_name": "AfterAgent", "prompt_response": "made"}' | belay hook
        done"#,
    );
    assert_eq!(prompts(&machine), json!(["make a", "make b"]));
    assert_eq!(origins(&machine), json!([[1], [2]]));
}

#[test]
fn a_hook_is_silent_and_harmless_when_it_cannot_be_used() {
    let machine = Machine::with_session(&[]);
    let agent = Puppet::start(&machine, &["claude"]);
    agent.hook("SessionStart", json!({}));
    agent.act("echo $BELAY_TOKEN > ../token");
    let (token, socket) = (machine.read("../token"), machine.root.join("belay/hooks.sock"));
    let hook = |token: &str, input: &[u8]| {
        let mut command = machine.command(&["hook"]);
        command.env("BELAY_TOKEN", token.trim()).env("BELAY_HOOK_SOCKET", &socket);
        let pipe = Stdio::piped;
        let mut child = command.stdin(pipe()).stdout(pipe()).stderr(pipe()).spawn().unwrap();
        child.stdin.take().unwrap().write_all(input).unwrap();
        let output = child.wait_with_output().unwrap();
        assert!(output.status.success() && output.stdout.is_empty() && output.stderr.is_empty());
    };
    let prompt = br#"{"hook_event_name": "UserPromptSubmit", "prompt": "x"}"#;
    hook("another", prompt);
    hook("", prompt);
    let unknown = br#"{"hook_event_name": "Invented", "prompt": 7}"#;
    for input in
        [&b""[..], b"\xff\x00", b"[]", b"{\"hook_event_name\": 7}", unknown, &[b'['; 200_000]]
    {
        hook(&token, input);
    }
    assert_eq!((prompts(&machine), agent.activity()), (json!([]), "idle".into()));

    machine.kill_engine();
    hook(&token, &[b' '; 200_000]);
    assert_eq!(machine.engine_pid(), None);
}

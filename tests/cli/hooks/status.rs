use serde_json::json;

use super::puppet::*;
use crate::harness::*;

#[test]
fn hooks_alone_tell_work_questions_errors_and_rest_apart() {
    let machine = Machine::with_session(&[]);
    let agent = Puppet::start(&machine, &["claude"]);
    let (bash, read) = (json!({ "tool_name": "Bash" }), json!({ "tool_name": "Read" }));
    for (event, fields, activity) in [
        ("SessionStart", json!({}), "idle"),
        ("UserPromptSubmit", json!({ "prompt": "go" }), "working"),
        ("SubagentStop", json!({ "agent_id": "a1" }), "working"),
        ("Stop", json!({ "agent_id": "a1" }), "working"),
        ("SessionStart", json!({ "source": "compact" }), "working"),
        ("PreToolUse", bash.clone(), "working"),
        ("PermissionRequest", bash.clone(), "needs-you"),
        ("PostToolUse", read, "needs-you"),
        ("PostToolUse", bash, "working"),
        ("StopFailure", json!({ "error": "rate_limit" }), "idle"),
    ] {
        agent.hook(event, fields);
        assert_eq!(agent.activity(), activity, "after {event}");
        assert_eq!(machine.json(&["sessions"])[0]["activity"], activity, "after {event}");
    }
    assert!(machine.belay(&["export"]).ok().stdout.contains("rate"));
}

#[test]
fn after_an_escape_that_fires_no_hook_the_turn_ends_and_the_status_is_unknown() {
    let machine = Machine::with_session(&[]);
    let agent = Puppet::start(&machine, &["claude"]);
    agent.prompt("go");
    agent.hook("PreToolUse", json!({ "tool_name": "Bash" }));
    agent.hook("PermissionRequest", json!({ "tool_name": "Bash" }));
    agent.press("\x1b");
    agent.becomes("unknown");
    machine.write("mine", "");
    assert_eq!(origins(&machine), json!([["outside"]]));
}

#[test]
fn the_status_escape_covers_what_no_hook_reports() {
    let machine = Machine::with_session(&[]);
    let agent = Puppet::start(&machine, &["claude"]);
    agent.prompt("go");
    for (state, activity) in [
        ("blocked", "needs-you"),
        ("working", "working"),
        ("invented", "working"),
        ("error", "idle"),
    ] {
        agent.act(&format!("signal {state}"));
        agent.becomes(activity);
    }
    assert_eq!(prompts(&machine), json!(["go"]));
}

#[test]
fn declined_hooks_leave_turns_to_the_keys_and_signals_and_belay_says_so() {
    let machine = Machine::with_session(&[]);
    let agent = Puppet::start(&machine, &["codex"]);
    let notes = || machine.belay(&["terminals"]).ok().stderr;
    assert!(notes().contains("Hooks need review"));
    agent.act("signal idle; echo 'Hooks need review'; printf 'enter confirm'");
    agent.becomes("needs-you");
    agent.press("\r");
    agent.act("printf '\\033[2J'");
    agent.becomes("idle");

    machine.json(&["send", "make a"]);
    agent.act("signal working; touch a; signal done");
    wait_until("the notice", || notes().contains("not running Belay's hooks"));
    assert_eq!((prompts(&machine), origins(&machine)), (json!(["make a"]), json!([[1]])));

    agent.prompt("accepted after all");
    assert_eq!(notes(), "");
    wait_until("the note to retire", || machine.belay(&["start", "codex"]).ok().stderr.is_empty());
}

#[test]
fn a_typed_first_prompt_waits_out_the_agents_own_question() {
    let machine = Machine::with_session(&[]);
    let agent = Puppet::start(&machine, &["aider", "--prompt", "yes please"]);
    agent.cue(
        r#"printf 'Add it? (Y)es/(N)o [Yes]: '; read -r answer; printf '> '; read -r prompt
        touch made; echo "<$answer|$prompt>"; printf '> '"#,
    );
    agent.becomes("needs-you");
    agent.press("n\r");
    machine.wait_for_screen("<n|yes please>");
    agent.becomes("idle");
    assert_eq!((prompts(&machine), origins(&machine)), (json!(["yes please"]), json!([[1]])));
}

//! An agent that works on when its hooks get no answer.

use rustix::process::Signal;
use serde_json::json;

use super::{owners, pending_in_next_session};
use crate::harness::*;
use crate::hooks::puppet::*;

/// An agent that has had one turn, and is idle.
fn rested(agent: Puppet) -> Puppet {
    agent.prompt("first");
    agent.shell("echo 1 > first");
    agent.stop();
    agent
}

/// Has the agent send a hook and give up on it, once the whole report is on its way.
fn give_up_on(agent: &Puppet, mut report: serde_json::Value, event: &str) {
    report["hook_event_name"] = event.into();
    agent.act(&format!(
        "printf %s '{report}' | belay hook &
        until grep -qs 'State:.S' /proc/$!/status && ls -l /proc/$!/fd | grep -q socket; do sleep 0.02; done
        kill $!; wait $!"
    ));
}

#[test]
fn work_done_while_the_engine_was_stopped_is_shared_with_its_turn() {
    for has_finished in [false, true] {
        let machine = Machine::with_session(&[]);
        let agent = rested(Puppet::start(&machine, &["claude"]));
        let engine = machine.engine_pid().unwrap();
        signal(engine, Signal::STOP);
        wait_until("the engine to stop", || {
            let threads = std::fs::read_dir(format!("/proc/{engine}/task")).unwrap().flatten();
            let mut states =
                threads.flat_map(|it| std::fs::read_to_string(it.path().join("status")));
            states.all(|status| status.contains("State:\tT"))
        });
        give_up_on(&agent, json!({ "prompt": "second" }), "UserPromptSubmit");
        give_up_on(&agent, bash("make"), "PreToolUse");
        agent.act("echo 2 > unseen");
        if has_finished {
            give_up_on(&agent, bash("make"), "PostToolUse");
            give_up_on(&agent, json!({}), "Stop");
        }
        signal(engine, Signal::CONT);
        agent.hook("Notification", json!({ "notification_type": "idle_prompt" }));

        assert_eq!(owners(&machine), ["first 1", "unseen 2,outside"]);
        assert_eq!(prompts(&machine), json!(["first", "second"]));
        assert_eq!(pending_in_next_session(&machine), json!(["first", "unseen"]));
    }
}

#[test]
fn a_tool_or_stop_hook_with_no_prompt_before_it_shares_what_was_written_since() {
    for has_tool in [true, false] {
        let machine = Machine::with_session(&[]);
        let agent = rested(Puppet::start(&machine, &["claude"]));
        agent.act("echo 2 > unseen");
        if has_tool {
            agent.shell("echo 3 > first");
        }
        agent.stop();
        let first = if has_tool { "first 1,2" } else { "first 1" };
        assert_eq!(owners(&machine), [first, "unseen 2,outside"]);
    }
}

#[test]
fn a_reminder_or_a_repeated_stop_begins_no_turn() {
    let machine = Machine::with_session(&[]);
    let agent = rested(Puppet::start(&machine, &["claude"]));
    agent.stop();
    machine.write("mine", "x");
    agent.hook("Notification", json!({ "notification_type": "idle_prompt" }));
    assert_eq!(owners(&machine), ["first 1", "mine outside"]);
    assert_eq!(prompts(&machine), json!(["first"]));
}

#[test]
fn what_a_run_does_while_the_engine_is_down_and_after_its_return_is_shared() {
    let machine = Machine::with_session(&[]);
    let agent = rested(Puppet::run(&machine, &["--", "claude"]));
    machine.kill_engine();
    agent.prompt("second");
    agent.shell("echo 2 > while-down");
    assert_eq!(owners(&machine), ["first 1", "while-down 1,outside"]);
    agent.shell("echo 3 > afterwards");
    agent.exit();
    assert_eq!(pending_in_next_session(&machine), json!(["afterwards", "first", "while-down"]));
}

#[test]
fn what_a_script_writes_after_its_agents_last_stop_is_shared() {
    let machine = Machine::with_session(&[]);
    machine.turn(
        r#"echo '{"hook_event_name": "BeforeAgent", "prompt": "go"}' | belay hook
        echo '{"hook_event_name": "AfterAgent"}' | belay hook
        echo x > formatted"#,
    );
    assert_eq!(owners(&machine), ["formatted 1,outside"]);
}

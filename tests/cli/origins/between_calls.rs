//! What the user saves while a turn is open, where hooks mark its tool calls.

use serde_json::json;

use super::{gate, open_gate, owners, pending_in_next_session};
use crate::harness::*;
use crate::hooks::puppet::*;

const LINES: &str = "1\n2\n3\n4\n5\n6\n7\n8\n";

fn project() -> Machine {
    Machine::with_session(&[("a.py", LINES), ("thesis.md", LINES)])
}

/// An agent that has been prompted, and has read a file.
fn at_work(agent: Puppet) -> Puppet {
    agent.prompt("go");
    for event in ["PreToolUse", "PostToolUse"] {
        agent.hook(event, json!({ "tool_name": "Read", "tool_input": { "file_path": "a.py" } }));
    }
    agent
}

fn ask(agent: &Puppet, command: &str) {
    agent.hook("PreToolUse", bash(command));
    agent.hook("PermissionRequest", bash(command));
}

#[test]
fn a_save_during_a_permission_question_is_the_users_and_survives_the_turns_revert() {
    for is_kept in [true, false] {
        let machine = project();
        let agent = match is_kept {
            true => Puppet::start(&machine, &["claude"]),
            false => Puppet::run(&machine, &["--", "claude"]),
        };
        agent.prompt("go");
        agent.edit("a.py", || machine.write("a.py", "agent\n"));
        ask(&agent, "make");
        machine.write("thesis.md", "mine\n");
        agent.stop();
        assert_eq!(owners(&machine), ["a.py 1", "thesis.md outside"]);
        machine.json(&["revert", "--turn", "1"]);
        assert_eq!([machine.read("a.py"), machine.read("thesis.md")], [LINES, "mine\n"]);
    }
}

#[test]
fn a_save_between_calls_is_never_accepted_unasked() {
    let machine = project();
    let agent = at_work(Puppet::start(&machine, &["claude"]));
    machine.write("thesis.md", "meanwhile\n");
    agent.stop();
    machine.write("afterwards", "mine\n");
    assert_eq!(pending_in_next_session(&machine), json!(["thesis.md"]));
}

#[test]
fn only_commands_subagents_and_unknown_tools_may_write_anywhere() {
    let machine = project();
    let agent = Puppet::start(&machine, &["claude"]);
    agent.prompt("go");
    machine.write("before-any-call", "x");
    let tools = ["Bash", "Edit", "Grep", "Invented", "Read", "Task", "WebFetch", "mcp__other__x"];
    for name in tools {
        let call = json!({ "tool_name": name, "tool_input": { "file_path": "a.py" } });
        agent.hook("PreToolUse", call.clone());
        machine.write(format!("in-{name}"), name);
        agent.hook("PostToolUse", call);
    }
    machine.sh("rm thesis.md; mkdir made; echo y > made/last").ok();
    let expected = [
        "before-any-call outside",
        "in-Bash 1",
        "in-Edit outside",
        "in-Grep outside",
        "in-Invented 1",
        "in-Read outside",
        "in-Task 1",
        "in-WebFetch outside",
        "in-mcp__other__x 1",
        "made/last outside",
        "thesis.md outside",
    ];
    assert_eq!(owners(&machine), expected, "in the live view");
    agent.stop();
    assert_eq!(owners(&machine), expected);
}

#[test]
fn a_file_that_the_turn_has_touched_is_shared_and_one_that_it_touches_later_keeps_the_users_lines()
{
    let machine = project();
    let agent = at_work(Puppet::start(&machine, &["claude"]));
    agent.shell("sed -i s/1/one/ a.py");
    machine.sh("sed -i s/8/eight/ a.py thesis.md").ok();
    agent.shell("sed -i s/1/one/ thesis.md");
    agent.stop();
    machine.json(&["revert", "thesis.md"]);
    assert_eq!(machine.read("thesis.md"), LINES.replace('8', "eight"));
    assert_eq!(owners(&machine), ["a.py 1,outside", "thesis.md outside"]);
}

#[test]
fn the_answering_key_parts_the_users_saves_from_the_commands_writes() {
    for key in ["\r", "1", "y"] {
        let machine = project();
        let agent = at_work(Puppet::start(&machine, &["claude"]));
        ask(&agent, "make");
        agent.press("\x1b[B");
        machine.write("thesis.md", "mine\n");
        agent.press(key);
        agent.act("echo made > a.py");
        agent.hook("PostToolUse", bash("make"));
        assert_eq!(owners(&machine), ["a.py 1", "thesis.md outside"]);
    }
}

#[test]
fn a_permitted_command_whose_start_was_not_seen_shares_what_was_written() {
    let machine = project();
    let agent = at_work(Puppet::run(&machine, &["--", "claude"]));
    ask(&agent, "make");
    machine.write("thesis.md", "mine\n");
    agent.act(&format!("(echo made > a.py; {}) &", gate(&machine, "gate")));
    wait_until("the write", || machine.read("a.py") == "made\n");
    assert_eq!(owners(&machine)[0], "a.py 1,outside", "while it runs");
    open_gate(&machine, "gate");
    agent.hook("PostToolUse", bash("make"));
    agent.stop();
    assert_eq!(owners(&machine), ["a.py 1,outside", "thesis.md 1,outside"]);
}

#[test]
fn parallel_commands_keep_the_turn_writing_until_the_last_has_ended() {
    let machine = project();
    let agent = at_work(Puppet::start(&machine, &["claude"]));
    let call =
        |id| json!({ "tool_name": "Bash", "tool_use_id": id, "tool_input": { "command": "x" } });
    agent.hook("PreToolUse", call("one"));
    agent.hook("PreToolUse", call("two"));
    agent.hook("PostToolUse", call("one"));
    agent.act("echo made > a.py");
    agent.hook("PostToolUse", call("two"));
    machine.write("thesis.md", "mine\n");
    agent.stop();
    assert_eq!(owners(&machine), ["a.py 1", "thesis.md outside"]);
}

#[test]
fn a_command_that_was_refused_or_interrupted_takes_no_later_save() {
    let machine = project();
    let agent = at_work(Puppet::start(&machine, &["claude"]));
    ask(&agent, "rm -r .");
    agent.press("n");
    machine.write("after-no", "x");
    agent.hook("PreToolUse", bash("make"));
    agent.act("echo made > a.py");
    agent.press("\x1b");
    machine.write("after-esc", "y");
    agent.prompt("again");
    assert_eq!(owners(&machine), ["a.py 1", "after-esc outside", "after-no outside"]);
}

#[test]
fn a_save_that_makes_an_edit_fail_is_not_the_turns_alone() {
    let machine = project();
    let agent = at_work(Puppet::start(&machine, &["claude"]));
    let call = json!({ "tool_name": "Edit", "tool_input": { "file_path": "a.py" } });
    agent.hook("PreToolUse", call.clone());
    machine.write("a.py", "mine\n");
    agent.hook("PostToolUseFailure", call);
    agent.stop();
    assert_eq!(owners(&machine), ["a.py 1,outside"]);
}

#[test]
fn a_command_of_one_agent_is_not_shared_with_another_that_only_thinks() {
    let machine = project();
    let one = at_work(Puppet::start_on("one", &machine, &["claude"]));
    let two = at_work(Puppet::start_on("two", &machine, &["claude"]));
    one.shell("touch by-one");
    machine.write("mine", "x");
    two.shell("echo 2 > by-two");
    one.stop();
    two.stop();
    assert_eq!(owners(&machine), ["by-one 1", "by-two 2", "mine outside"]);
}

#[test]
fn a_turn_has_all_that_is_written_until_its_agents_hooks_have_once_marked_a_tool() {
    let machine = project();
    let first = Puppet::start_on("one", &machine, &["claude"]);
    first.prompt("go");
    first.act("echo made > a.py");
    first.stop();
    at_work(first).stop();

    let second = Puppet::start_on("two", &machine, &["claude"]);
    second.prompt("only a question");
    machine.write("thesis.md", "mine\n");
    second.stop();
    assert_eq!(owners(&machine), ["a.py 1", "thesis.md outside"]);
}

#[test]
fn a_rename_or_a_lost_folder_stays_one_change_when_the_turn_touched_a_part() {
    let machine = Machine::with_session(&[("a", LINES), ("dir/b", "b\n"), ("dir/c", "c\n")]);
    let agent = at_work(Puppet::start(&machine, &["claude"]));
    agent.shell("echo 9 >> a; echo b >> dir/b");
    machine.sh("mv a z; rm -r dir").ok();
    agent.stop();
    let owners = owners(&machine);
    assert!(!owners.is_empty() && owners.iter().all(|it| it.ends_with(" 1,outside")), "{owners:?}");
    machine.json(&["revert", "--all", "--others"]);
    assert_eq!([machine.read("a"), machine.read("dir/c")], [LINES, "c\n"]);
}

#[test]
fn git_that_a_tool_runs_is_the_turns_and_git_between_calls_is_not() {
    let machine = Machine::new();
    machine.write("a.py", LINES);
    let identity = "git config user.name Ann; git config user.email ann@example.com";
    machine.sh(&format!("git init -q; {identity}; git add .; git commit -qm first")).ok();
    machine.new_session();
    let state = || machine.sh("git rev-parse HEAD; git status --short").ok().stdout;
    let before = state();

    let agent = at_work(Puppet::start(&machine, &["claude"]));
    agent.shell("echo 9 >> a.py; git commit -qa --amend -m rewritten");
    agent.shell("git rm -q --cached a.py");
    machine.sh("git branch mine $(git rev-parse HEAD@{1})").ok();
    agent.stop();
    machine.json(&["revert", "--turn", "1"]);
    assert_eq!(state(), before);
    machine.sh("git rev-parse --verify -q mine").ok();
}

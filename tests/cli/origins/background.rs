//! Commands that a turn leaves running.

use serde_json::json;

use super::{gate, open_gate, owners, pending_in_next_session};
use crate::harness::*;
use crate::hooks::puppet::*;

/// Leaves the caller's pipes alone, which would otherwise stay open.
const QUIETLY: &str = "< /dev/null > /dev/null 2>&1";

/// The engine keeps a file for each family of processes that it follows.
fn wait_until_none_is_followed(machine: &Machine) {
    let records = || std::fs::read_dir(machine.root.join("belay/background")).unwrap().count();
    wait_until("the background commands to end", || records() == 0);
}

fn let_write(machine: &Machine, path: &str) {
    open_gate(machine, "gate");
    wait_until("the write", || machine.exists(path) && machine.read(path).ends_with("x\n"));
}

#[test]
fn a_later_write_is_shared_however_the_command_was_detached() {
    for detach in
        ["sh -c", "nohup sh -c", "setsid sh -c", "env -i /bin/sh -c", "setsid env -i /bin/sh -c"]
    {
        let machine = Machine::with_session(&[("a", "old\n")]);
        machine.turn(&format!("({detach} '{}; echo x > a' &) {QUIETLY}", gate(&machine, "gate")));
        let_write(&machine, "a");
        assert_eq!(owners(&machine), ["a 1,outside"], "{detach}");

        wait_until_none_is_followed(&machine);
        machine.write("mine", "y");
        machine.turn("echo next > a");
        assert_eq!(owners(&machine), ["a 1,2,outside", "mine outside"], "{detach}");
    }
}

#[test]
fn its_turns_revert_takes_it_back_when_asked() {
    let machine = Machine::with_session(&[("a", "old\n")]);
    machine.turn(&format!("({}; echo x > a) {QUIETLY} &", gate(&machine, "gate")));
    let_write(&machine, "a");
    wait_until_none_is_followed(&machine);
    assert_eq!(machine.error(3, &["revert", "--turn", "1"])["paths"], json!(["a"]));
    machine.json(&["revert", "--turn", "1", "--others"]);
    assert_eq!(machine.read("a"), "old\n");
}

#[test]
fn every_kind_of_write_counts_while_the_command_lives_on() {
    let changes = [
        ("echo x > new", "new 1,outside"),
        ("echo more >> a", "a 1,outside"),
        ("rm a", "a 1,outside"),
        ("chmod +x a", "a 1,outside"),
        ("cp ../source new", "new 1,outside"),
    ];
    for (change, expected) in changes {
        let machine = Machine::with_session(&[("a", "old\n")]);
        machine.write("../source", "source\n");
        let [start, done, end] = ["gate", "done", "end"].map(|name| gate(&machine, name));
        machine.turn(&format!("({start}; {change}; {done}; {end}) {QUIETLY} &"));
        open_gate(&machine, "gate");
        open_gate(&machine, "done");
        let owners = owners(&machine);
        open_gate(&machine, "end");
        assert_eq!(owners, [expected], "{change}");
    }
}

#[test]
fn what_a_tool_leaves_in_a_kept_terminal_shares_its_writes_between_calls_and_after_the_turn() {
    for has_stopped in [false, true] {
        let machine = Machine::with_session(&[]);
        let agent = Puppet::start(&machine, &["claude"]);
        agent.prompt("go");
        agent.shell(&format!("setsid sh -c '{}; echo x > a' &", gate(&machine, "gate")));
        if has_stopped {
            agent.stop();
        }
        let_write(&machine, "a");
        assert_eq!(owners(&machine), ["a 1,outside"]);
    }
}

#[test]
fn what_an_agent_with_no_hooks_leaves_in_a_kept_terminal_is_followed_too() {
    for ending in ["printf '\\033]7501;state=done\\007'; read _", "exit"] {
        let machine = Machine::with_session(&[]);
        let wait = gate(&machine, "gate");
        machine.start(&format!("trap '' HUP; ({wait}; echo x > a) & {ending}"));
        wait_until("the turn to end", || machine.json(&["terminals"])[0]["activity"] != "working");
        let_write(&machine, "a");
        assert_eq!(owners(&machine), ["a 1,outside"], "{ending}");
    }
}

#[test]
fn it_is_not_accepted_with_the_next_session_nor_after_a_restart() {
    for (restarts, returns_first) in [(false, false), (true, false), (true, true)] {
        let machine = Machine::with_session(&[]);
        machine.turn(&format!("({}; echo x > a) {QUIETLY} &", gate(&machine, "gate")));
        machine.json(&["complete"]);
        if restarts {
            machine.kill_engine();
        }
        if returns_first {
            machine.json(&["sessions"]);
        }
        let_write(&machine, "a");
        machine.new_session();
        assert_eq!(pending_in_next_session(&machine), json!(["a"]));
    }
}

#[test]
fn a_server_that_idles_or_logs_does_not_take_the_users_edits() {
    let logging = "while [ ! -e ../end ]; do echo tick; sleep 0.01; done";
    let servers = [
        ("read _ < ../gate".to_owned(), &["a outside", "new outside"][..]),
        (format!("{logging} | cat"), &["a outside", "new outside"]),
        (format!("{logging} > ../log"), &["a outside", "new outside"]),
        (format!("{logging} > server.log"), &["a outside", "new outside", "server.log 1,outside"]),
    ];
    for (server, expected) in servers {
        let machine = Machine::with_session(&[("a", "old\n")]);
        gate(&machine, "gate");
        let is_up = "until [ -e ../up ]; do sleep 0.01; done; sleep 0.1";
        machine.turn(&format!("(: > ../up; {server}) {QUIETLY} & {is_up}"));
        if server.contains("server.log") {
            let logged = machine.read("server.log").len();
            wait_until("more of the log", || machine.read("server.log").len() > logged);
        }
        machine.sh("echo edited > a; echo created > new").ok();
        let owners = owners(&machine);
        machine.sh(": > ../end; : <> ../gate").ok();
        assert_eq!(owners, expected, "{server}");
    }
}

#[test]
fn the_users_edits_beside_an_idle_server_are_accepted_as_ever() {
    let machine = Machine::with_session(&[("a", "old\n")]);
    machine.turn(&format!("({}) {QUIETLY} &", gate(&machine, "gate")));
    machine.write("a", "edited\n");
    let pending = pending_in_next_session(&machine);
    open_gate(&machine, "gate");
    assert_eq!(pending, json!([]));
}

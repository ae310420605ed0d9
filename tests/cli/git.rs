//! Review beside git.

use serde_json::json;

use crate::harness::{Machine, column};
use crate::review::changes;

/// A repository on `main`, with a branch `other` that changes `a` and adds `c`.
fn with_branches() -> Machine {
    let machine = Machine::new();
    machine
        .sh("git config --global user.name test; git config --global user.email test@example.com; git init -q -b main
            echo 1 > a; echo 1 > b; git add .; git commit -qm first
            git checkout -qb other; echo other > a; echo other > c; git add .; git commit -qm second; git checkout -q main")
        .ok();
    machine.new_session();
    machine
}

#[test]
fn a_checkout_leaves_no_pile_and_spares_the_agents_pending_work() {
    let machine = with_branches();
    machine.turn("echo agent > b");
    machine.sh("git checkout -q other").ok();
    assert_eq!(changes(&machine, &[]), ["b modified [1]"]);
    assert_eq!(column(&machine.json(&["log"]), "kind"), json!([null, "accept"]));
    assert_eq!(machine.json(&["undo"])["operation"], json!(null));
    machine.json(&["revert", "--all"]);
    assert_eq!([machine.read("a"), machine.read("b")], ["other\n", "1\n"]);
}

#[test]
fn a_checkout_in_a_turn_stays_pending() {
    let machine = with_branches();
    machine.turn("git checkout -q other");
    assert_eq!(changes(&machine, &[]), ["a modified [1,git]", "c added [1,git]"]);
}

#[test]
fn a_stash_and_its_pop_leave_the_change_the_turns() {
    let machine = with_branches();
    machine.turn("echo agent > b");
    machine.sh("git stash -q").ok();
    assert!(changes(&machine, &[]).is_empty());
    machine.sh("git stash pop -q").ok();
    assert_eq!(changes(&machine, &[]), ["b modified [1]"]);
}

#[test]
fn committed_files_say_who_committed_them_until_they_change() {
    let machine = with_branches();
    machine.turn("echo agent > a; git commit -qam agent; echo agent > b");
    machine.sh("git commit -qam user").ok();
    let remarks = || {
        machine
            .belay(&["changes"])
            .ok()
            .stdout
            .lines()
            .map(|line| line.find("Committed").map(|at| line[at..].to_owned()))
            .collect::<Vec<_>>()
    };
    assert_eq!(remarks(), [Some("Committed by the agent.".into()), Some("Committed.".into())]);
    machine.turn("echo again > b");
    assert_eq!(remarks(), [Some("Committed by the agent.".into()), None]);
}

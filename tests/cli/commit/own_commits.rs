//! Agents that commit for themselves.

use serde_json::json;

use super::{commit, conflicts, repository, says};
use crate::harness::{Machine, text};

#[track_caller]
fn decide(machine: &Machine, verdict: &str, hunk: usize) {
    let id = text(&machine.json(&["diff", "a"])[0]["hunks"][hunk]["id"]);
    machine.json(&[verdict, "--id", &id]);
}

#[test]
fn a_revert_of_committed_lines_is_committed_and_pending_ones_stay() {
    let machine = repository("");
    machine.turn("sed -i 's/2/kept/; s/5/reverted/; s/8/pending/' a; git commit -qam agent");
    machine.sh("sed -i s/1/mine/ b").ok();
    decide(&machine, "revert", 1);
    decide(&machine, "accept", 0);
    assert_eq!(commit(&machine, &[])["written"], json!(["a"]));
    assert_eq!(
        says(&machine, "git show HEAD:a; git status --short"),
        "1 kept 3 4 5 6 7 pending 9 M b"
    );
}

#[test]
fn reverting_everything_brings_head_back_to_where_it_began() {
    let machine =
        repository("seq 20 30 > c; echo 1 > d; git add .; git commit -qm more; git tag start");
    machine.turn("sed -i 3d a; git mv b moved; git rm -q c; chmod +x d; echo 1 > new; git add .; git commit -qm one");
    machine.turn("echo 2 > new; echo 10 >> moved; sed -i s/4/uncommitted/ a");
    machine.json(&["revert", "--all"]);
    commit(&machine, &[]);
    assert_eq!(says(&machine, "git diff start HEAD; git status --short"), "");
}

#[test]
fn a_reverted_turn_leaves_head_and_the_earlier_pending_one_does_not_enter_it() {
    let machine = repository("");
    machine.turn("sed -i s/2/first/ a; printf 'x\\ny\\n' > new");
    machine.turn("sed -i s/first/second/ a; echo z >> new; git add .; git commit -qm agent");
    machine.json(&["revert", "--turn", "2"]);
    commit(&machine, &[]);
    assert_eq!(says(&machine, "git show HEAD:a HEAD:new"), "1 2 3 4 5 6 7 8 9 x y");
}

#[test]
fn a_revert_does_not_bring_in_the_uncommitted_lines_that_the_agent_replaced() {
    let machine = repository("sed -i s/2/private/ a");
    machine.turn("sed -i s/private/agent/ a; git commit -qam agent");
    machine.json(&["revert", "--all"]);
    assert_eq!(conflicts(&machine), json!(["a"]));
}

#[test]
fn a_later_session_can_revert_what_an_earlier_agent_committed() {
    let machine = repository("");
    machine.turn("sed -i '2d; s/5/five/' a; git commit -qam agent");
    machine.json(&["complete"]);
    machine.new_session();
    machine.json(&["revert", "--all"]);
    commit(&machine, &[]);
    assert_eq!(says(&machine, "git show HEAD:a"), "1 2 3 4 5 6 7 8 9");
}

#[test]
fn what_the_user_took_out_of_head_stays_out() {
    let machine = repository("sed -i s/8/earlier/ a; git commit -qam earlier");
    machine.turn("sed -i s/2/agent/ a");
    machine.sh("git reset -q HEAD~").ok();
    machine.json(&["accept", "--all"]);
    commit(&machine, &[]);
    assert_eq!(says(&machine, "git show HEAD:a"), "1 agent 3 4 5 6 7 8 9");
}

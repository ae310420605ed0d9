//! Agents that commit for themselves.

use std::collections::BTreeSet;

use serde_json::json;

use super::{Random, accepted, bare_hands, commit, conflicts, repository, says};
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
fn a_revert_in_a_renamed_file_puts_the_old_line_back_under_the_new_name() {
    let machine = repository("git mv a old; git commit -qm old");
    machine.turn("git mv old a; sed -i 's/2/pending/; s/8/reverted/' a; git commit -qam agent");
    let hunks = machine.json(&["diff", "a"])[0]["hunks"].take();
    machine.json(&["revert", "--id", &text(&hunks.as_array().unwrap().last().unwrap()["id"])]);
    commit(&machine, &[]);
    assert_eq!(says(&machine, "git show HEAD:a; git status --short"), "1 pending 3 4 5 6 7 8 9");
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

/// Each file is a case of its own. Two diffs of such texts seldom name the same lines.
#[test]
fn among_repeated_and_moved_lines_head_ends_up_as_the_folder_is() {
    let (machine, mut random) = (bare_hands(), Random(Random::first_seed()));
    let common = ["}", "", "x", "y"].map(String::from);
    let mut serial = 0;
    let mut line = |random: &mut Random| {
        serial += 1;
        common.get(random.below(7)).cloned().unwrap_or(format!("line {serial}"))
    };
    let text_of =
        |lines: &[String]| lines.iter().map(|line| format!("{line}\n")).collect::<String>();
    let names: Vec<_> = (0..40).map(|number| format!("f{number}")).collect();
    for name in &names {
        machine.write(name, text_of(&Vec::from_iter((0..10).map(|_| line(&mut random)))));
    }
    machine.sh("git add .; git commit -qm first").ok();
    machine.new_session();
    let unique = |script: &str| {
        let found = machine.sh(&format!("{script} | grep -o 'line [0-9]*$'")).stdout;
        found.lines().map(String::from).collect::<BTreeSet<_>>()
    };
    let repeated = |script: &str| {
        let (all, mut seen) = (machine.sh(script).stdout, BTreeSet::new());
        let again = all.lines().filter(|line| line.starts_with("line") && !seen.insert(*line));
        again.map(String::from).collect::<BTreeSet<_>>()
    };
    for round in 0..12 {
        for name in &names {
            let mut lines: Vec<_> = machine.read(name).lines().map(String::from).collect();
            for _ in 0..random.below(3) {
                let at = random.below(lines.len() + 1);
                let cut: Vec<_> = lines.drain(at..lines.len().min(at + random.below(3))).collect();
                let (at, new) = match random.below(3) {
                    0 => (random.below(lines.len() + 1), cut),
                    _ => (at, Vec::from_iter((0..random.below(4)).map(|_| line(&mut random)))),
                };
                lines.splice(at..at, new);
            }
            machine.write(format!("../next/{name}"), text_of(&lines));
        }
        machine.turn(
            ["cp ../next/* .", "cp ../next/* .; git commit -qam agent"][random.below(3).min(1)],
        );
        if round % 2 == 0 {
            continue;
        }
        let (is_last, on_disk) = (round % 6 == 5, unique("cat f*"));
        for verdict in ["revert", "accept"] {
            let files = machine.json(&["diff"]);
            let hunks =
                files.as_array().unwrap().iter().flat_map(|it| it["hunks"].as_array().unwrap());
            let chosen = hunks.filter(|_| random.below(3) == 0 || (is_last && verdict == "accept"));
            let ids: Vec<_> = chosen.map(|hunk| format!("--id={}", text(&hunk["id"]))).collect();
            machine.json(
                &[verdict].into_iter().chain(ids.iter().map(String::as_str)).collect::<Vec<_>>(),
            );
        }
        let (before, kept) = (unique("git grep -h '' HEAD"), unique("cat f*"));
        let (pending, removed) =
            (unique("belay diff | grep '^[+]'"), unique("belay diff | grep '^-'"));
        // One end of a move can be decided without the other.
        let may_repeat = &(&repeated("git grep -h '' HEAD") | &repeated("cat f*")) | &removed;
        commit(&machine, &[]);
        let after = unique("git grep -h '' HEAD");
        for (fault, lines) in [
            ("holds a reverted line", &after & &(&(&on_disk - &kept) - &removed)),
            ("gained an unreviewed line", &(&after - &before) & &(&pending - &removed)),
            ("lacks an accepted line", &(&kept - &pending) - &after),
            ("repeats a line", &repeated("git grep -h '' HEAD") - &may_repeat),
        ] {
            if let Some(line) = lines.first() {
                let show = format!(
                    "f=$(git grep -hl '^{line}$' HEAD HEAD~ | cut -d: -f2; grep -l '^{line}$' f*); f=$(echo \"$f\" | head -1)
                    git log -2 -p -U99 --format=%s -- $f; belay diff $f; cat $f"
                );
                panic!("In round {round}, HEAD {fault}: {lines:?}\n{}", machine.sh(&show).stdout);
            }
        }
        if is_last {
            assert_eq!(says(&machine, "git diff HEAD"), "", "round {round}");
        }
    }
}

#[test]
fn what_a_turn_committed_and_then_changed_again_comes_out_of_head() {
    let lines = "sed -i 's/2/two/; s/8/debug/' a; git commit -qam agent";
    let file = "seq 20 40 > n; git add n; git commit -qm agent";
    for (committed, afterwards) in [
        (lines, "sed -i s/debug/8/ a"),
        (lines, "sed -i s/debug/eight/ a"),
        (lines, "seq 9 > a"),
        (file, "rm n"),
        (file, "mv n m"),
    ] {
        for verdict in ["accept", "revert"] {
            let machine = repository("");
            machine.turn(&format!("{committed}; {afterwards}"));
            machine.json(&[verdict, "--all"]);
            commit(&machine, &[]);
            assert_eq!(says(&machine, "git status --short"), "", "{afterwards}, {verdict}");
        }
    }
}

#[test]
fn the_users_work_that_a_turn_committed_or_untracked_is_not_followed() {
    let machine = repository("sed -i s/2/staged/ a; git add a; sed -i s/staged/mine/ a");
    accepted(&machine, "git rm -q --cached b; git commit -qm agent; echo 1 > c");
    commit(&machine, &[]);
    assert_eq!(
        says(&machine, "git status --short; git show HEAD:a | sed -n 2p"),
        "M a ?? b staged"
    );
}

#[test]
fn what_a_turn_staged_and_then_changed_again_stops_nothing() {
    let machine = repository("");
    accepted(&machine, "sed -i s/2/first/ a; git add a; sed -i s/first/second/ a");
    commit(&machine, &[]);
    assert_eq!(says(&machine, "git status --short; git show HEAD:a | sed -n 2p"), "second");

    let machine = repository("sed -i s/2/mine/ a; git add a; seq 9 > a");
    accepted(&machine, "sed -i s/2/agent/ a");
    machine.error(3, &["commit", "-m", "work"]);
}

#[test]
fn what_a_turn_staged_and_the_user_reverted_does_not_stay_staged() {
    let machine = repository("sed -i s/5/mine/ b; git add b");
    machine.turn("sed -i 's/2/kept/; s/5/pending/; s/8/dropped/' a; echo 1 > n; git add a n");
    let hunks = machine.json(&["diff", "a"])[0]["hunks"].take();
    for (verdict, at) in [("accept", 0), ("revert", 2)] {
        machine.json(&[verdict, "--id", hunks[at]["id"].as_str().unwrap()]);
    }
    machine.json(&["revert", "n"]);
    commit(&machine, &[]);
    assert_eq!(
        says(&machine, "git status --short; git show :a"),
        "M a M b 1 kept 3 4 pending 6 7 8 9"
    );
}

#[test]
fn committed_files_that_the_turn_left_alone_stay_in_head() {
    let machine = repository("echo node_modules > .gitignore; echo mine > draft; ln -s a link");
    let files = "mkdir -p node_modules/x; echo 1 > node_modules/x/f; touch .a.swp empty";
    accepted(&machine, &format!("{files}; git add -f .; git commit -qm agent"));
    accepted(&machine, "echo 10 >> a");
    commit(&machine, &[]);
    assert_eq!(says(&machine, "git show --format= --name-status; git status --short"), "M a");
}

#[test]
fn a_committed_line_that_a_later_turn_took_back_comes_out_while_others_are_pending() {
    let machine = repository("");
    machine.turn("sed -i '2a agent' a; sed -i s/8/pending/ a; git commit -qam agent");
    machine.turn("echo 10 >> b");
    machine.json(&["accept", "b"]);
    commit(&machine, &[]);
    machine.turn("sed -i /agent/d a");
    commit(&machine, &[]);
    assert_eq!(says(&machine, "git show HEAD:a"), "1 2 3 4 5 6 7 pending 9");
}

#[test]
fn a_line_that_a_revert_brought_back_goes_in_although_a_pending_one_has_moved_past_it() {
    let machine = repository("");
    machine.turn("sed -i 's/1/pending\\n3\\n4/' a");
    machine.turn("sed -i 5,6d a");
    machine.turn("sed -i /2/d a; git commit -qam agent");
    machine.json(&["revert", "--turn", "3"]);
    commit(&machine, &[]);
    assert_eq!(says(&machine, "git show HEAD:a"), "pending 2 3 4 5 6 7 8 9");
}

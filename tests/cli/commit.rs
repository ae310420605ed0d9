//! `belay commit` takes the session's accepted work, and nothing else.

mod histories;
mod own_commits;
mod repository;
mod settings;
mod stops;
pub mod unreviewed;

use std::process::Stdio;

use belay_ids::SessionId;
use belay_protocol::commit::GetCommitDraft;
use serde_json::{Value, json};

use crate::harness::{Machine, text, wait_until};

struct Random(u64);

impl Random {
    fn first_seed() -> u64 {
        std::env::var("HISTORIES_SEED").map_or(1, |seed| seed.parse().unwrap())
    }

    fn below(&mut self, end: usize) -> usize {
        self.0 =
            self.0.wrapping_mul(6_364_136_223_846_793_005).wrapping_add(1_442_695_040_888_963_407);
        (self.0 >> 33) as usize % end
    }
}

/// A session on a repository whose one commit holds `a` and `b`, the numbers 1 to 9, after `script` has run.
pub fn repository(script: &str) -> Machine {
    let machine = bare_hands();
    machine
        .sh(&format!("set -e; seq 9 > a; seq 9 > b; git add .; git commit -qm first\n{script}"))
        .ok();
    machine.new_session();
    machine
}

/// An empty repository on `main`, and a user with a name.
pub fn bare_hands() -> Machine {
    let machine = Machine::new();
    let script = "git config --global user.name Ann; git config --global user.email ann@example.com; git init -qb main";
    machine.sh(script).ok();
    machine
}

/// What a script prints, with its lines joined by spaces.
#[track_caller]
pub fn says(machine: &Machine, script: &str) -> String {
    machine.sh(script).ok().stdout.split_whitespace().collect::<Vec<_>>().join(" ")
}

#[track_caller]
pub fn accepted(machine: &Machine, script: &str) {
    machine.turn(script);
    machine.json(&["accept", "--all"]);
}

#[track_caller]
fn commit(machine: &Machine, flags: &[&str]) -> Value {
    machine.json(&[&["commit", "-m", "work"], flags].concat())
}

#[track_caller]
fn conflicts(machine: &Machine) -> Value {
    let before = says(machine, "git rev-parse HEAD; git ls-files -s");
    let mut error = machine.error(3, &["commit", "-m", "work"]);
    assert_eq!(says(machine, "git rev-parse HEAD; git ls-files -s"), before);
    error["paths"].take()
}

#[test]
fn staged_unstaged_and_pending_lines_of_the_same_file_stay_as_they_were() {
    let machine = repository(
        "sed -i s/2/staged/ a; echo s > s; git add .; sed -i s/4/unstaged/ a; echo u > u",
    );
    accepted(&machine, "sed -i s/3/agent/ a");
    machine.turn("sed -i s/8/pending/ a");
    machine.sh("sed -i s/6/outside/ a").ok();
    let made = commit(&machine, &[]);
    assert_eq!(made["written"], json!(["a"]));
    assert_eq!(text(&made["operation"]), says(&machine, "git rev-parse HEAD"));
    assert_eq!(says(&machine, "git log -1 --format='%an %s' --name-only"), "Ann work a");
    assert_eq!(says(&machine, "git show HEAD:a"), "1 2 agent 4 5 6 7 8 9");
    assert_eq!(says(&machine, "git show :a"), "1 staged agent 4 5 6 7 8 9");
    assert_eq!(says(&machine, "cat a"), "1 staged agent unstaged 5 outside 7 pending 9");
    assert_eq!(says(&machine, "git status --short"), "MM a A s ?? u");
}

#[test]
fn a_second_commit_takes_only_what_is_new_even_on_the_same_line() {
    let machine = repository("echo mine >> a");
    accepted(&machine, "sed -i s/2/first/ a; echo 1 > new");
    commit(&machine, &[]);
    assert_eq!(commit(&machine, &[])["operation"], json!(null));
    accepted(&machine, "sed -i s/first/second/ a; echo 2 >> new");
    commit(&machine, &[]);
    assert_eq!(says(&machine, "git show HEAD:a HEAD:new"), "1 second 3 4 5 6 7 8 9 1 2");
    assert_eq!(says(&machine, "git rev-list --count HEAD; git status --short"), "3 M a");
}

#[test]
fn work_on_the_users_uncommitted_lines_needs_others() {
    let machine = repository("sed -i 's/2/user/; s/8/apart/' a; echo draft > notes");
    accepted(&machine, "sed -i s/user/both/ a; echo more >> notes; echo 10 >> b");
    assert_eq!(conflicts(&machine), json!(["a", "notes"]));
    let made = commit(&machine, &["--skip-conflicts"]);
    assert_eq!([&made["written"], &made["left"]], [&json!(["b"]), &json!(["a", "notes"])]);
    commit(&machine, &["--others"]);
    assert_eq!(says(&machine, "git show HEAD:a HEAD:notes"), "1 both 3 4 5 6 7 8 9 draft more");
}

#[test]
fn a_rename_does_not_carry_uncommitted_work_in() {
    let machine = repository("echo user >> a; echo .env > .git/info/exclude; echo key > .env");
    accepted(&machine, "mv a moved; mv .env public; git mv b c; echo 10 >> c");
    assert_eq!(conflicts(&machine), json!(["a", "moved", "public"]));
    commit(&machine, &["--skip-conflicts"]);
    assert_eq!(
        says(&machine, "git ls-tree --name-only HEAD; git diff --cached --name-only"),
        "a c"
    );
}

#[test]
fn what_is_staged_apart_from_the_folder_is_not_overwritten() {
    let machine = repository("sed -i s/2/staged/ a; git add a; seq 9 > a");
    accepted(&machine, "sed -i s/2/agent/ a");
    assert_eq!(conflicts(&machine), json!(["a"]));
}

#[test]
fn other_sessions_and_outside_work_stay_out_whoever_accepts_them() {
    let machine = repository("");
    let other = machine.new_session();
    let run = |session: &str, script: &str| {
        machine.belay(&["run", "-s", session, "--", "sh", "-c", script]).ok()
    };
    run("1", "sed -i s/2/one/ a");
    run(&other, "sed -i s/3/two/ a");
    machine.sh("sed -i s/4/user/ a").ok();
    machine.json(&["accept", "-s", "1", "--all", "--others"]);
    commit(&machine, &["-s", "1"]);
    assert_eq!(says(&machine, "git show HEAD:a"), "1 one 3 4 5 6 7 8 9");
    commit(&machine, &["-s", &other]);
    assert_eq!(says(&machine, "git show HEAD:a"), "1 one two 4 5 6 7 8 9");
}

#[test]
fn what_is_undone_or_reverted_stays_out() {
    let machine = repository("sed -i s/2/user/ a");
    accepted(&machine, "sed -i s/5/kept/ a");
    accepted(&machine, "echo 10 >> b");
    machine.json(&["revert", "--turn", "2"]);
    accepted(&machine, "sed -i s/user/undone/ a");
    machine.json(&["undo"]);
    assert_eq!(commit(&machine, &[])["written"], json!(["a"]));
    assert_eq!(says(&machine, "git show HEAD:a"), "1 2 3 4 kept 6 7 8 9");
}

#[test]
fn commits_by_the_user_and_the_agent_are_built_on_and_never_repeated_or_reversed() {
    let machine = repository("sed -i s/2/user/ a");
    machine.sh("git commit -qam user").ok();
    accepted(&machine, "sed -i s/7/one/ a; git commit -qam agent; sed -i s/one/two/ a");
    commit(&machine, &[]);
    assert_eq!(says(&machine, "git show HEAD:a"), "1 user 3 4 5 6 two 8 9");
    accepted(&machine, "sed -i s/user/on-top/ a");
    assert_eq!(commit(&machine, &[])["written"], json!(["a"]));

    accepted(&machine, "sed -i s/5/accepted/ b");
    machine.turn("sed -i s/accepted/later/ b; git commit -qam agent");
    assert_eq!(commit(&machine, &[])["operation"], json!(null));

    accepted(&machine, "echo 10 >> a");
    commit(&machine, &[]);
    machine.sh("git reset -q --soft HEAD~").ok();
    assert_eq!(commit(&machine, &[])["written"], json!(["a"]));
    machine.sh("git revert --no-edit HEAD").ok();
    assert_eq!(commit(&machine, &[])["operation"], json!(null));
}

#[test]
fn a_dry_run_writes_nothing_and_its_token_pins_the_commit() {
    let machine = repository("");
    accepted(&machine, "echo 10 >> a");
    let before = says(&machine, "git count-objects; git rev-parse HEAD");
    let dry = commit(&machine, &["--dry-run"]);
    assert_eq!([&dry["operation"], &dry["written"]], [&json!(null), &json!(["a"])]);
    assert_eq!(says(&machine, "git count-objects; git rev-parse HEAD"), before);
    accepted(&machine, "echo 10 >> b");
    assert_eq!(
        machine.error(3, &["commit", "-m", "x", "--expect", &text(&dry["token"])])["code"],
        "stale"
    );
    let token = text(&commit(&machine, &["--dry-run"])["token"]);
    machine.turn("echo pending > c");
    assert_eq!(commit(&machine, &["--expect", &token])["written"], json!(["a", "b"]));
}

#[test]
fn an_agent_cannot_commit_through_belay() {
    let machine = repository("");
    accepted(&machine, "echo 10 >> a");
    let ran = machine.belay(&["run", "--", "belay", "--json", "commit", "-m", "mine"]);
    assert_eq!(ran.json()["error"]["code"], "forbidden");
}

/// The user and the agent take turns on separate parts of a file of repeated lines, with commits in between.
#[test]
fn among_repeated_lines_head_gets_each_accepted_line_once() {
    let machine = bare_hands();
    let mut seed = 7_u32;
    let mut pick = |below: usize| {
        seed = seed.wrapping_mul(1_664_525).wrapping_add(1_013_904_223);
        (seed >> 16) as usize % below
    };
    let (mut users, mut agents) = (vec!["u\n"; 3], vec!["}\n", "\n", "}\n", "\n"]);
    let file = |users: &[&str], agents: &[&str]| {
        format!("{}-\n--\n---\n{}", users.concat(), agents.concat())
    };
    machine.write("f", file(&users, &agents));
    machine.sh("git add .; git commit -qm first").ok();
    machine.new_session();
    for round in 0..16 {
        users.insert(pick(users.len()), ["u\n", "v\n"][pick(2)]);
        machine.write("f", file(&users, &agents));
        for _ in 0..=pick(3) {
            agents.insert(pick(agents.len() + 1), ["}\n", "\n", "x\n"][pick(3)]);
        }
        agents.remove(pick(agents.len()));
        machine.write("../next", file(&users, &agents));
        accepted(&machine, "cp ../next f");
        if round % 3 != 1 {
            commit(&machine, &[]);
            assert_eq!(
                machine.sh("git show HEAD:f").stdout,
                file(&["u\n"; 3], &agents),
                "round {round}"
            );
        }
    }
}

#[test]
fn the_users_edits_to_the_sessions_lines_go_in_with_them() {
    let machine = repository("sed -i s/8/mine/ a");
    machine.turn("printf 'one\\ntwwo\\n' > new; sed -i 's/2/tpyo/; s/5/fiev/' a");
    machine.sh("sed -i s/twwo/two/ new; sed -i s/tpyo/typo/ a").ok();
    machine.json(&["accept", "--all"]);
    machine.sh("sed -i 's/fiev/five/; s/7/apart/' a").ok();
    machine.json(&["accept", "--all", "--others"]);
    assert_eq!(commit(&machine, &[])["written"], json!(["a", "new"]));
    assert_eq!(says(&machine, "git show HEAD:a HEAD:new"), "1 typo 3 4 five 6 7 8 9 one two");

    machine.sh("sed -i s/five/FIVE/ a").ok();
    assert_eq!(commit(&machine, &[])["operation"], json!(null));
    machine.json(&["accept", "--all", "--others"]);
    commit(&machine, &[]);
    assert_eq!(says(&machine, "git show HEAD:a"), "1 typo 3 4 FIVE 6 7 8 9");
}

#[test]
fn the_users_edit_to_a_committed_line_goes_in_once_a_turn_has_built_on_it() {
    let machine = repository("");
    accepted(&machine, "sed -i s/2/tpyo/ a");
    commit(&machine, &[]);
    machine.sh("sed -i s/tpyo/typo/ a").ok();
    machine.turn("sed -i s/typo/pending/ a");
    commit(&machine, &[]);
    assert_eq!(says(&machine, "git show HEAD:a"), "1 typo 3 4 5 6 7 8 9");
}

#[test]
fn a_turn_that_the_engine_died_in_is_committed_whole() {
    let machine = repository("");
    let script = "sed -i s/2/before/ a; echo 1 > new; touch ~/began; until [ -e ~/go ]; do sleep 0.05; done; echo 10 >> b";
    let mut turn = machine.command(&["run", "--", "sh", "-c", script]);
    let mut turn = turn.stdout(Stdio::null()).stderr(Stdio::null()).spawn().unwrap();
    wait_until("the turn to begin", || machine.exists("../home/began"));
    machine.kill_engine();
    machine.write("../home/go", "");
    turn.wait().unwrap();
    machine.json(&["accept", "--all"]);
    commit(&machine, &[]);
    assert_eq!(says(&machine, "git show HEAD:new; git status --short"), "1");
}

#[test]
fn undoing_an_accept_takes_nothing_out_of_head() {
    let machine = repository("");
    accepted(&machine, "mv b c; sed -i s/2/first/ a");
    commit(&machine, &[]);
    machine.turn("echo 10 >> c; sed -i s/first/second/ a");
    machine.json(&["undo"]);
    assert_eq!(commit(&machine, &[])["operation"], json!(null));
    machine.json(&["accept", "--all"]);
    commit(&machine, &[]);
    assert_eq!(says(&machine, "git ls-tree --name-only HEAD; git status --short"), "a c");
}

#[test]
fn an_accepted_line_goes_in_although_a_pending_change_takes_it_back() {
    let machine = repository("");
    accepted(&machine, "sed -i s/2/two/ a");
    machine.turn("sed -i s/two/2/ a");
    commit(&machine, &[]);
    assert_eq!(says(&machine, "git show HEAD:a"), "1 two 3 4 5 6 7 8 9");
}

#[test]
fn what_the_user_declared_their_own_stays_out() {
    let machine = repository("");
    machine.turn("echo 10 >> a; echo 10 >> b");
    machine.json(&["mine", "a"]);
    machine.json(&["accept", "--all", "--others"]);
    assert_eq!(commit(&machine, &[])["written"], json!(["b"]));
}

#[test]
fn the_draft_has_the_diff_that_lands() {
    let machine = repository("echo mine >> a; echo 1 > c; git add c; git commit -qm more");
    accepted(&machine, r"sed -i s/2/two/ a; mv b d; rm c; ln -s a c; printf '\0' > e");
    machine.turn("sed -i s/4/pending/ a");
    let objects = says(&machine, "git count-objects");
    let request = GetCommitDraft { session: SessionId(1), others: false, secrets: false };
    let patches = machine.client().call(&request).unwrap().unwrap().patches;
    assert_eq!(says(&machine, "git count-objects"), objects);
    let rows =
        patches.iter().map(|it| json!([it.path, it.old_path, it.note, it.added, it.removed]));
    let expected = json!([
        ["a", null, "", 1, 1],
        ["c", null, "changed in type", 1, 1],
        ["d", "b", "", 0, 0],
        ["e", null, "new binary", 0, 0]
    ]);
    assert_eq!(rows.collect::<Value>(), expected);
    commit(&machine, &[]);
    assert_eq!(patches[0].text, machine.sh("git show --format= -- a | tail -n +5").stdout);
}

#[test]
fn among_many_single_decisions_the_users_accepted_line_stays_out() {
    let machine = repository("seq 100 140 > a; git commit -qam longer");
    machine.turn("sed -i '0~4s/$/ agent/' a");
    machine.sh("sed -i '22s/$/ user/' a").ok();
    let hunks = machine.json(&["diff"])[0]["hunks"].take();
    for (index, hunk) in hunks.as_array().unwrap().iter().enumerate() {
        machine.json(&[
            if index % 4 == 3 { "revert" } else { "accept" },
            "--id",
            &text(&hunk["id"]),
        ]);
    }
    commit(&machine, &[]);
    assert_eq!(machine.sh("git show HEAD:a").stdout, machine.read("a").replace(" user", ""));
}

#[test]
fn once_turns_have_expired_the_sessions_accepts_still_go_in_and_the_users_lines_do_not() {
    let machine = repository("");
    accepted(&machine, "sed -i s/2/first/ a");
    machine.sh("sed -i s/5/user/ a").ok();
    machine.json(&["accept", "--all", "--others"]);
    accepted(&machine, "sed -i s/8/second/ a");
    machine.json(&["config", "history.days", "0"]);
    machine.json(&["gc"]);
    commit(&machine, &[]);
    assert_eq!(says(&machine, "git show HEAD:a"), "1 first 3 4 5 6 7 second 9");
}

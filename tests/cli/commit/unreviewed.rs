//! Belay has git run nothing that an agent wrote and nobody has accepted.

use belay_protocol::ErrorCode;
use belay_protocol::commit::GetCommitDraft;
use serde_json::json;

use super::{accepted, bare_hands, commit, conflicts, repository, says};
use crate::harness::{Machine, text};

/// A script that makes `file` a program which leaves a mark when it runs.
pub fn marking(file: &str) -> String {
    format!("printf '#!/bin/sh\\ntouch ~/ran\\n' > {file}; chmod +x {file}")
}

pub fn has_run(machine: &Machine) -> bool {
    machine.sh("test -e ~/ran").status == 0
}

#[test]
fn a_pending_hook_stops_a_commit_until_it_is_accepted() {
    for (setup, file) in [
        ("", ".git/hooks/pre-commit"),
        ("mkdir hooks; git config core.hooksPath hooks", "hooks/post-commit"),
        ("echo true > check; chmod +x check; ln -s ../../check .git/hooks/pre-commit", "check"),
        (
            "mkdir -p .husky/_; echo '*' > .husky/_/.gitignore; git config core.hooksPath .husky/_
             echo 'sh .husky/pre-commit' > .husky/_/pre-commit; chmod +x .husky/_/pre-commit",
            ".husky/pre-commit",
        ),
    ] {
        let machine =
            repository(&format!("{setup}\ngit add .; git commit -qn --allow-empty -m hooks"));
        accepted(&machine, "echo 10 >> a");
        machine.turn(&marking(file));
        assert_eq!(conflicts(&machine), json!([file]));
        let error = machine.error(3, &["commit", "-m", "work", "--others", "--skip-conflicts"]);
        assert!(text(&error["message"]).contains(file) && !has_run(&machine));
        machine.json(&["accept", "--all"]);
        commit(&machine, &[]);
        assert!(has_run(&machine), "{file}");
        assert_eq!(says(&machine, "git status --short"), "");
    }
}

#[test]
fn a_pending_setting_stops_even_a_draft_until_it_is_reverted() {
    for file in [".git/config", "shared"] {
        let machine = repository(&format!(
            "{}; : > shared; git config include.path ../shared",
            marking("~/mark")
        ));
        accepted(&machine, "echo 10 >> a");
        machine.turn(&format!("git config -f {file} core.fsmonitor ~/mark"));
        assert_eq!(machine.error(3, &["commit", "-m", "work"])["paths"], json!([file]));
        let session = text(&machine.json(&["sessions"])[0]["id"]);
        let draft = machine.client().call(&GetCommitDraft {
            session: session.parse().unwrap(),
            others: false,
            secrets: false,
        });
        assert_eq!(draft.unwrap_err().code, ErrorCode::Conflict);
        machine.json(&["revert", "--all"]);
        assert_eq!(commit(&machine, &[])["written"], json!(["a"]));
        assert!(!has_run(&machine));
    }
}

#[test]
fn the_users_own_hook_runs_and_another_repositorys_stops_nothing() {
    let machine = repository("git init -q inner");
    accepted(&machine, "echo 10 >> a");
    machine.turn(&marking("inner/.git/hooks/pre-commit"));
    machine.sh(&marking(".git/hooks/pre-commit")).ok();
    assert_eq!(commit(&machine, &[])["written"], json!(["a"]));
    assert!(has_run(&machine));
}

#[test]
fn a_repository_that_the_turn_made_takes_a_commit() {
    let machine = bare_hands();
    machine.sh("rm -r .git").ok();
    machine.new_session();
    machine.turn("git init -q; echo 1 > a");
    machine.json(&["accept", "a"]);
    assert_eq!(commit(&machine, &[])["written"], json!(["a"]));
}

#[test]
fn gits_own_files_and_ignored_ones_neither_go_in_nor_stop_a_commit() {
    let machine = repository(
        r"printf '.env\nout\n' > .gitignore; git add .; git commit -qm more; echo mine > .env",
    );
    accepted(
        &machine,
        "echo 10 >> a; echo its > .env; mkdir out; echo 1 > out/f; git remote add far /nowhere
         echo true > .git/hooks/post-commit; git init -q inner",
    );
    machine.sh("mv out ~/out; ln -s ~/out out").ok();
    assert_eq!(commit(&machine, &[])["left"].as_array().unwrap()[0], ".env");
    assert_eq!(says(&machine, "git show --format= --name-only"), "a");
}

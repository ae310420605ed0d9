//! Worktrees: their making, the project's settings file, and finishing.

mod finish;

use std::path::{Path, PathBuf};

use belay_protocol::ErrorCode;
use belay_protocol::projects::{ApproveProject, GetProject, Project};
use belay_protocol::sessions::ListSessions;

use crate::commit::{bare_hands, says};
use crate::harness::{Machine, text, wait_for_text};

/// A repository with one commit, which ignores `.env` and `out`, after `script` has run.
fn project(script: &str) -> Machine {
    let machine = bare_hands();
    let first = r"seq 9 > a; printf '.env\nout\nnode_modules\n' > .gitignore; git add .; git commit -qm first";
    machine.sh(&format!("set -e; {first}\n{script}")).ok();
    machine
}

/// The session's id and its folder.
fn worktree(machine: &Machine, arguments: &[&str]) -> (String, PathBuf) {
    let made = machine.json(&[&["new", "--worktree"], arguments].concat());
    (text(&made["id"]), text(&made["workspace"]).into())
}

fn says_in(machine: &Machine, folder: &Path, script: &str) -> String {
    says(machine, &format!("set -e; cd {folder:?}; {script}"))
}

fn settings(machine: &Machine, folder: &Path) -> Project {
    machine.client().call(&GetProject { folder: folder.into() }).unwrap()
}

#[test]
fn a_worktree_has_a_branch_of_its_own_away_from_the_project_and_the_state() {
    let machine = project("git branch old; echo 10 >> a; git commit -qam second; echo dirty >> a");
    let (_, first) = worktree(&machine, &[".", "--title", "Round prices!"]);
    let (_, second) = worktree(&machine, &[".", "--title", "round prices", "--base", "old"]);
    assert_eq!(first, machine.root.join("belay-worktrees/workspace/round-prices"));
    let state = "git branch --show-current; tail -1 a; git status --short";
    assert_eq!(says_in(&machine, &first, state), "belay/round-prices 10");
    assert_eq!(says_in(&machine, &second, state), "belay/round-prices-2 9");
    assert_eq!(says(&machine, state), "main dirty M a");

    let overview = machine.client().call(&ListSessions {}).unwrap();
    let session = &overview.sessions[0];
    assert_eq!(
        (session.project.as_path(), session.branch.as_deref()),
        (&*machine.workspace, Some("belay/round-prices"))
    );
    assert_eq!(overview.recent_folders, [machine.workspace.clone().into()]);
}

#[test]
fn state_inside_the_project_does_not_put_worktrees_there() {
    let machine = project("");
    let made = machine.sh("export BELAY_HOME=$PWD/out/state; belay --json new . --worktree; belay engine stop >&2").ok().json();
    assert_eq!(
        Path::new(&text(&made["workspace"])),
        machine.root.join("workspace-worktrees/workspace")
    );
}

#[test]
fn a_worktree_that_cannot_be_made_leaves_nothing_behind() {
    assert_eq!(Machine::new().error(1, &["new", ".", "--worktree"])["code"], "not-found");
    assert!(
        text(&bare_hands().error(1, &["new", ".", "--worktree"])["message"]).contains("no commit")
    );
    let machine = project("mkdir untracked");
    machine.error(2, &["new", ".", "--base", "main"]);
    machine.error(1, &["new", ".", "--worktree", "--base=--orphan"]);
    machine.error(1, &["new", "untracked", "--worktree"]);
    machine.write(".belay.toml", "\ncheck = make");
    assert!(
        text(&machine.error(1, &["new", ".", "--worktree"])["message"])
            .contains(".belay.toml, line 2")
    );
    assert_eq!(
        says(&machine, "git branch; git worktree list | wc -l; belay --json sessions"),
        "* main 1 []"
    );
}

#[test]
fn the_set_up_runs_only_while_its_very_text_is_approved() {
    let machine =
        project("mkdir app; echo 1 > app/f; git add app; git commit -qm app; echo key > .env");
    let write = |setup: &str| {
        machine
            .write(".belay.toml", format!("[worktree]\nsetup = '{setup}'\ncopy = ['.env', 'none']"))
    };
    write("cat .env > out; echo all set");
    let (_, unapproved) = worktree(&machine, &["."]);
    assert_eq!(says_in(&machine, &unapproved, "ls -A"), ".env .git .gitignore a app");

    let terminal = machine.at_keyboard("belay new app --worktree --title asked; echo ended $?");
    assert!(wait_for_text(&terminal, "[y/N]").contains("cat .env > out"));
    terminal.write(b"y\n");
    assert!(wait_for_text(&terminal, "ended 0").contains("\nall set"));
    let asked = machine.root.join("belay-worktrees/workspace/asked");
    assert_eq!(says_in(&machine, &asked, "cat out"), "key");
    assert!(settings(&machine, &asked.join("app")).approved);

    let shown = settings(&machine, &machine.workspace).commands;
    write("touch out; exit 3");
    assert!(!worktree(&machine, &["."]).1.join("out").exists());
    let approve = |commands| {
        machine.client().call(&ApproveProject { folder: asked.clone().into(), commands })
    };
    assert_eq!(approve(shown).unwrap_err().code, ErrorCode::Stale);
    approve(settings(&machine, &asked).commands).unwrap();
    let failed = machine.belay(&["new", ".", "--worktree"]).ok();
    assert!(failed.stderr.contains("failed with status 3"), "{failed:?}");
}

#[test]
fn an_agent_cannot_approve_a_set_up() {
    let machine = project("echo 'worktree.setup = \"touch out\"' > .belay.toml");
    machine.new_session();
    let terminal = machine.start("belay new . --worktree; echo ended $?");
    machine.wait_for_screen("[y/N]");
    machine.press(&terminal, "y\r");
    machine.wait_for_screen("ended 1");
    assert!(!settings(&machine, &machine.workspace).approved);
}

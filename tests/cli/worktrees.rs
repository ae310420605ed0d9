//! Worktrees: their making, the project's settings file, and finishing.

mod finish;
mod held_task;
mod left;
mod merging;

use std::path::{Path, PathBuf};

use belay_protocol::ErrorCode;
use belay_protocol::projects::{ApproveProject, GetProject, Project};
use belay_protocol::sessions::ListSessions;
use rustix::process::Signal;

use crate::commit::{bare_hands, says};
use crate::harness::{Machine, signal, text, wait_for_text, wait_until};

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
fn a_failing_checkout_hook_is_reported_and_a_failing_checkout_leaves_nothing() {
    let machine = project("");
    machine.write_script(".git/hooks/post-checkout", "echo no such tool; exit 2");
    let made = machine.belay(&["--json", "new", ".", "--worktree"]).ok();
    assert!(
        made.stderr.contains("hook failed") && made.stderr.contains("no such tool"),
        "{made:?}"
    );
    let folder = PathBuf::from(text(&made.json()["workspace"]));
    assert_eq!(says_in(&machine, &folder, "tail -1 a; git status --short"), "9");

    let broken = "git config filter.x.smudge false; git config filter.x.required true";
    machine.sh(&format!("echo 'a filter=x' > .git/info/attributes; {broken}")).ok();
    let before = says(&machine, "git branch; git worktree list");
    assert!(text(&machine.error(1, &["new", ".", "--worktree"])["message"]).contains("smudge"));
    assert_eq!(says(&machine, "git branch; git worktree list"), before);
}

#[test]
fn a_start_that_is_cancelled_or_killed_in_a_slow_hook_leaves_nothing_behind() {
    let machine = project("");
    machine.write_script(".git/hooks/post-checkout", "touch ~/began; sleep 120");
    for ending in [Signal::INT, Signal::KILL] {
        let mut command = machine.command(&["new", ".", "--worktree"]);
        let mut client = command.stderr(std::process::Stdio::null()).spawn().unwrap();
        wait_until("the hook", || machine.exists("../home/began"));
        signal(client.id(), ending);
        assert!(!client.wait().unwrap().success());
        let state = "rm -f ~/began; git branch; belay --json worktrees; belay --json sessions";
        wait_until("it to be taken back", || says(&machine, state) == "* main [] []");
    }
}

#[test]
fn an_unlocked_git_crypt_repository_gets_a_worktree_that_reads_and_commits_its_secrets() {
    let machine = project("");
    machine.install("git-crypt", r#"exec /usr/bin/git-crypt "$@""#);
    let secret = "echo 'key filter=git-crypt diff=git-crypt' > .gitattributes; echo hush > key";
    machine.sh(&format!("set -e; git-crypt init; {secret}; git add .; git commit -qm secret")).ok();
    machine.write_script(".git/hooks/post-checkout", "echo $1 $3 $(cat key) > ~/hook");
    let (id, folder) = worktree(&machine, &["."]);
    assert_eq!(says_in(&machine, &folder, "cat key; git status --short"), "hush");
    assert_eq!(says(&machine, "cat ~/hook"), format!("{} 1 hush", "0".repeat(40)));

    says_in(&machine, &folder, "belay run -- sh -c 'echo more >> key'; belay accept --all");
    assert_eq!(machine.json(&["finish", "--merge", "-s", &id])["removed"], true);
    let stored = "git cat-file blob HEAD:key | grep -ac -e GITCRYPT -e more";
    assert_eq!(
        says(&machine, &format!("cat key; {stored}; ls .git/git-crypt/keys")),
        "hush more 1 default"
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

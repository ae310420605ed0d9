//! What the command line says of a turn's work in git, and its flags for taking that back.

use serde_json::{Value, json};

use crate::harness::{Machine, text, wait_until};
use crate::review::{changes, warnings};

/// Two commits on `main`, a branch, a tag, a stash, and unfinished work both staged and not.
const PROJECT: &str = "git config --global user.name test; git config --global user.email test@example.com
    git init -q -b main; echo 1 > a; echo 1 > b; echo 1 > c; git add .; git commit -qm first; git tag v1
    git checkout -qb side; echo side > d; git add d; git commit -qm side; git checkout -q main
    echo 2 > a; git commit -qam second; echo stashed > c; git stash -q
    echo staged > b; git add b; echo unstaged > b; echo untracked > u";

fn project() -> Machine {
    let machine = Machine::new();
    machine.sh(PROJECT).ok();
    machine.new_session();
    machine
}

fn as_git_sees(machine: &Machine) -> String {
    let script =
        "set -e; git for-each-ref; git symbolic-ref HEAD; git stash list; git ls-files --stage
        git status --porcelain; git diff; git fsck --no-dangling";
    machine.sh(script).ok().stdout
}

fn events(machine: &Machine, turn: u32) -> Value {
    let log = machine.json(&["log"]);
    let is_it = |it: &&Value| it["type"] == "turn" && it["number"] == turn;
    let events = log.as_array().unwrap().iter().find(is_it).unwrap()["git"].as_array().unwrap();
    events.iter().map(|event| format!("{} {}", text(&event["kind"]), text(&event["ref"]))).collect()
}

#[test]
fn commits_that_a_turn_only_added_stay_and_are_named() {
    let machine = project();
    machine.turn("echo agent > a; git commit -qm agent a");
    assert_eq!(events(&machine, 1), json!(["commit main"]));
    assert_eq!(
        machine.json(&["revert", "--turn", "1"])["notes"],
        json!(["main stays where it is, with its new commits."])
    );
    assert_eq!(
        (machine.read("a"), machine.sh("git log -1 --format=%s").stdout),
        ("2\n".into(), "agent\n".into())
    );
}

#[test]
fn a_branch_that_has_moved_again_is_a_conflict_and_its_lost_commits_can_be_kept() {
    let machine = project();
    let lost = machine.sh("git rev-parse HEAD").stdout;
    machine.turn("git commit -q --amend -m agent -- a");
    machine.sh("git commit -qm mine").ok();
    let before = as_git_sees(&machine);
    assert!(text(&machine.error(3, &["revert", "--turn", "1"])["hint"]).contains("--keep-commits"));
    assert_eq!(as_git_sees(&machine), before);
    machine.json(&["revert", "--turn", "1", "--keep-commits"]);
    assert_eq!(machine.sh("git rev-parse --branches='belay/*'").stdout, lost);
    assert_eq!(machine.sh("git log -1 --format=%s").stdout, "mine\n");
    let notes = machine.json(&["undo"])["notes"].clone();
    assert_eq!(notes[0], format!("Deleted in git: belay/recovered-main-{lost:.7}."));
    assert_eq!(as_git_sees(&machine), before);
}

#[test]
fn a_flagged_turn_counts_as_something_to_review() {
    let machine = project();
    let count = || {
        let table = machine.belay(&["sessions"]).ok().stdout;
        let (head, row) = table.split_once('\n').unwrap();
        row.chars().nth(head.to_lowercase().find("to review").unwrap()).unwrap()
    };
    machine.turn("git commit -q --amend -m agent -- a");
    assert_eq!(count(), '1');
    machine.json(&["accept", "--turn", "1"]);
    assert_eq!(count(), '0');
}

#[test]
fn reverting_all_files_says_that_git_is_still_as_the_turn_left_it() {
    let machine = project();
    machine.turn("echo agent > a; git commit -qa --amend -m agent");
    assert!(
        machine.json(&["revert", "--all"])["notes"]
            .to_string()
            .contains("turn 1 did in git still stands")
    );
    machine.json(&["accept", "--turn", "1"]);
    assert_eq!(machine.belay(&["changes"]).ok().stdout, "Nothing to review.\n");
}

#[test]
fn a_repository_beyond_the_budget_is_named_and_its_refs_still_come_back() {
    let machine = Machine::new();
    machine.sh(&format!("{PROJECT}; belay config protection.max_files 3")).ok();
    assert!(machine.belay(&["new", "."]).ok().stderr.contains(".git/"));
    let before = as_git_sees(&machine);
    machine.turn("git reset -q --hard HEAD~1");
    machine.json(&["revert", "--turn", "1"]);
    assert_eq!(as_git_sees(&machine), before);
    machine.turn("rm -rf .git");
    assert_eq!(machine.json(&["changes"])[0]["restorable"], json!(false));
    assert_eq!(machine.json(&["revert", "--turn", "2"])["left"], json!([".git/"]));
    assert!(!machine.exists(".git"));
}

#[test]
fn hooks_and_settings_that_can_act_are_reviewed_like_files() {
    let machine = project();
    machine.turn("git config user.name other; git status; git gc -q");
    assert!(changes(&machine, &[]).is_empty());
    let before = machine.read(".git/config");
    machine.turn("echo 'echo hooked' > .git/hooks/pre-commit; git config core.fsmonitor 'touch ran'; git remote add out /nowhere");
    assert_eq!(
        changes(&machine, &[]),
        [".git/config modified [2]", ".git/hooks/pre-commit added [2]"]
    );
    assert_eq!(warnings(&machine, ".git/hooks/pre-commit"), json!(["repository"]));
    assert!(machine.belay(&["diff"]).ok().stdout.contains("# +echo hooked"));
    machine.json(&["revert", "--all"]);
    assert_eq!(machine.read(".git/config"), before);
    assert!(!machine.exists(".git/hooks/pre-commit") && !machine.exists("ran"));
}

#[test]
fn only_what_git_wrote_is_gits_whatever_its_storage() {
    // The newest git on this machine, since older ones have no reftable.
    let newest = ["/usr/local/bin/git", "/usr/bin/git"]
        .into_iter()
        .find(|git| std::path::Path::new(git).exists())
        .unwrap();
    for init in ["", "--ref-format=reftable", "--object-format=sha256"] {
        let machine = Machine::new();
        machine.sh(&format!("ln -sf {newest} ../bin/git")).ok();
        if machine.sh(&format!("git init -q -b main {init}")).status != 0 {
            continue;
        }
        machine.sh(PROJECT).ok();
        machine.sh("git commit -qam third").ok();
        machine.new_session();
        machine.sh("echo mine > c; git cherry-pick side").ok();
        assert_eq!(changes(&machine, &[]), ["c modified [outside]"], "{init}");
        machine.sh("echo mine > a; git reset -q --soft HEAD~2; git checkout -qb work").ok();
        assert_eq!(
            changes(&machine, &[]),
            ["a modified [outside]", "c modified [outside]"],
            "{init}"
        );
        let sessions =
            || machine.client().call(&belay_protocol::sessions::ListSessions {}).unwrap().sessions;
        wait_until("the branch", || sessions()[0].protection.branch.as_deref() == Some("work"));
    }
}

#[test]
fn a_hook_that_a_turn_wrote_from_a_linked_worktree_is_not_run_until_approved() {
    let machine = Machine::new();
    let setup = "git config --global user.name test; git config --global user.email test@example.com
        git init -q ../main; git -C ../main commit -q --allow-empty -m one; git -C ../main worktree add -q \"$PWD\" -b side";
    machine.sh(setup).ok();
    machine.new_session();
    machine.turn("echo new > a; cd ../main/.git/hooks; printf '#!/bin/sh\\ntouch ../ran\\n' > pre-commit; chmod +x pre-commit");
    machine.json(&["accept", "--all"]);
    assert!(text(&machine.error(3, &["commit", "-m", "a"])["message"]).contains("pre-commit"));
    assert!(!machine.exists("../ran"));
    machine.sh("touch ../main/.git/hooks/pre-commit").ok();
    machine.json(&["commit", "-m", "a"]);
    assert!(machine.exists("../ran"));
}

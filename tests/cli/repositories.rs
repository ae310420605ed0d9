//! What turns do to git, and taking it back. Git itself is the judge.

use serde_json::{Value, json};

use crate::harness::{Machine, column, text, wait_until};
use crate::review::{changes, picture, warnings};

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
fn lost_work_is_flagged_and_one_revert_brings_it_back() {
    for (script, event) in [
        ("git commit -qa --amend -m agent", "amend main"),
        ("git reset -q --hard HEAD~1; git clean -qfd", "reset main"),
        ("git stash -q; git rebase -q side", "rebase main"),
        ("git branch -qD side", "branch-deleted side"),
        ("git update-ref -d refs/notes/commits", "ref-deleted refs/notes/commits"),
        ("git stash drop -q", "stash-dropped stash"),
        ("git add b", "staging-lost index"),
        (
            "git branch -qD side; git reset -q --hard HEAD~1; git stash clear; git reflog expire --expire=now --all; git gc -q --prune=now",
            "branch-deleted side",
        ),
    ] {
        let machine = project();
        machine.sh("git notes add -m note").ok();
        let before = as_git_sees(&machine);
        machine.turn(script);
        let after = as_git_sees(&machine);
        assert!(
            events(&machine, 1).as_array().unwrap().contains(&json!(event)),
            "{script}: {}",
            events(&machine, 1)
        );
        assert!(!machine.belay(&["changes"]).ok().stdout.contains("Nothing to review"), "{script}");

        assert_eq!(machine.json(&["revert", "--turn", "1"])["left"], json!([]), "{script}");
        assert_eq!(as_git_sees(&machine), before, "{script}");
        assert_eq!(machine.belay(&["changes"]).ok().stdout, "Nothing to review.\n", "{script}");
        assert_eq!(machine.json(&["revert", "--turn", "1"])["operation"], json!(null));
        machine.json(&["undo"]);
        assert_eq!(as_git_sees(&machine), after, "{script}");
    }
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
fn git_sees_edits_again_once_a_sparse_checkout_is_reverted() {
    let machine = project();
    machine.sh("mkdir in; echo 1 > in/x; git add in; git commit -qm in in").ok();
    let before = as_git_sees(&machine);
    machine.turn("git sparse-checkout set nope");
    machine.json(&["revert", "--turn", "1"]);
    assert_eq!(as_git_sees(&machine), before);
    assert_eq!(machine.sh("echo 2 > in/x; git status --porcelain in").stdout, " M in/x\n");

    machine.sh("git checkout -q in; git sparse-checkout set in").ok();
    machine.turn("git sparse-checkout set nope");
    machine.json(&["revert", "--turn", "2"]);
    assert_eq!(machine.sh("git sparse-checkout list; cat in/x").stdout, "in\n1\n");
}

#[test]
fn an_aborted_merge_is_resumed_and_an_aborted_rebase_is_said_not_to_be() {
    let machine = project();
    machine.sh("git reset -q --hard; git merge -q --no-commit side").ok();
    machine.turn("git merge --abort");
    machine.json(&["revert", "--turn", "1"]);
    machine
        .sh("git commit -q --no-edit && test $(git rev-parse HEAD^2) = $(git rev-parse side)")
        .ok();
    machine.sh("GIT_SEQUENCE_EDITOR='echo break >' git rebase -qi v1").ok();
    machine.turn("git rebase --abort");
    let notes = machine.json(&["revert", "--turn", "2"])["notes"].to_string();
    assert!(notes.contains("The rebase that was under way is not resumed"), "{notes}");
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
fn a_lost_or_damaged_repository_leads_the_list_and_comes_back_whole() {
    for (script, kind) in [
        ("rm -rf .git", "deleted"),
        ("git commit -qa --amend -m agent; rm -rf .git", "deleted"),
        ("rm -rf .git; git init -q", "modified"),
        ("rm .git/HEAD", "modified"),
        ("chmod -R go-rwx .git; chmod 644 .git/config", "modified"),
        ("rm -rf .git/objects/??", "modified"),
        ("rm -f .git/objects/$(git rev-parse side:d | sed 's|..|&/|')", "modified"),
    ] {
        for revert in [&["revert", "--all"][..], &["revert", "--turn", "1"]] {
            let machine = project();
            let before = as_git_sees(&machine);
            machine.turn(&format!("echo 1 > .added; {script}"));
            assert_eq!(changes(&machine, &[])[0], format!(".git/ {kind} [1]"), "{script}");
            assert_eq!(machine.json(&["changes"])[0]["restorable"], json!(true));
            machine.json(revert);
            assert_eq!(as_git_sees(&machine), before, "{script}");
            assert!(changes(&machine, &[]).is_empty(), "{script}");
        }
    }
}

#[test]
fn a_nested_repository_comes_back_with_its_folder_and_has_its_refs_put_back() {
    let machine = project();
    machine.sh(&format!("mkdir inner; cd inner; {PROJECT}")).ok();
    let inner = || {
        machine.sh("cd inner && git for-each-ref && git status --porcelain && git fsck").ok().stdout
    };
    let before = inner();
    for (turn, script) in [("1", "rm -rf inner"), ("2", "git -C inner branch -qD side")] {
        machine.turn(script);
        machine.json(&["revert", "--turn", turn]);
        assert_eq!(inner(), before, "{script}");
    }
    assert_eq!(events(&machine, 2), json!(["branch-deleted side"]));
}

#[test]
fn a_large_pack_comes_back_even_if_it_is_deleted_while_it_is_being_stored() {
    let machine = Machine::new();
    machine.sh(&format!("{PROJECT}; head -c 20000000 /dev/urandom > big; git add big; git commit -qm big big; git gc -q")).ok();
    let before = as_git_sees(&machine);
    machine.sh("belay new . && belay run -- rm -rf .git").ok();
    machine.json(&["revert", "--all"]);
    assert_eq!(as_git_sees(&machine), before);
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
fn a_deleted_branch_comes_back_with_its_upstream() {
    let machine = project();
    machine.sh("git branch -qu main side").ok();
    machine.turn("git branch -qD side");
    assert_eq!(
        machine.json(&["revert", "--turn", "1"])["notes"],
        json!(["Put back in git: side."])
    );
    assert_eq!(machine.sh("git rev-parse --abbrev-ref side@{upstream}").ok().stdout, "main\n");
}

#[test]
fn a_clone_that_shares_its_objects_goes_with_its_turn() {
    let machine = project();
    let before = as_git_sees(&machine);
    machine.turn("git clone -q . copy");
    machine.json(&["revert", "--turn", "1"]);
    assert!(!machine.exists("copy"));
    assert_eq!(as_git_sees(&machine), before);
}

#[test]
fn a_link_in_the_place_of_the_hooks_is_listed() {
    let machine = project();
    machine.turn("rm -r .git/hooks; ln -s .. .git/hooks");
    assert_eq!(changes(&machine, &[]), [".git/ modified [1]"]);
    machine.json(&["revert", "--all"]);
    assert!(!machine.workspace.join(".git/hooks").is_symlink());
}

#[test]
fn a_repository_that_a_turn_made_goes_whole_unless_the_user_has_committed_to_it() {
    let machine = Machine::with_session(&[("a", "1\n")]);
    let before = picture(&machine);
    machine.turn("git init -q");
    assert_eq!(changes(&machine, &[]), [".git/ added [1]"]);
    machine.json(&["revert", "--turn", "1"]);
    assert_eq!(picture(&machine), before);

    machine.json(&["undo"]);
    machine.sh("git add a; git -c user.name=a -c user.email=a commit -qm mine").ok();
    for revert in [&["revert", "--all"][..], &["revert", "--turn", "1"]] {
        machine.error(3, revert);
        machine.json(&[revert, &["--skip-conflicts"]].concat());
        assert_eq!(machine.sh("git fsck && git log --format=%s").ok().stdout, "mine\n");
    }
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
fn a_worktrees_turn_is_taken_back_and_leaves_other_checkouts_alone() {
    let machine = Machine::new();
    machine
        .sh(&format!("mkdir ../main; cd ../main; {PROJECT}; git worktree add -q ../workspace side"))
        .ok();
    machine.new_session();
    let before = machine.sh("git rev-parse side").stdout;
    machine.turn("git commit -q --amend -m agent; git -C ../main commit -qam elsewhere");
    assert_eq!(events(&machine, 1), json!(["amend side"]));
    machine.json(&["revert", "--turn", "1"]);
    assert_eq!(machine.sh("git rev-parse side").stdout, before);
    assert_eq!(machine.sh("git log -1 --format=%s main").stdout, "elsewhere\n");
    assert_eq!(column(&machine.json(&["changes"]), "path"), json!([]));
}

#[test]
fn what_else_a_repository_holds_is_listed_when_lost_and_comes_back() {
    let submodule = "git init -q ../inner; git -C ../inner commit -q --allow-empty -m one
        git -c protocol.file.allow=always submodule -q add ../inner sub
        git -C sub commit -q --allow-empty -m unpushed; git commit -qm sub sub .gitmodules";
    for (setup, script, judge) in [
        (submodule, "git rm -qf sub; rm -rf .git/modules/sub", "git -C sub log --oneline"),
        (submodule, "rm -rf .git/modules", "git -C sub log --oneline"),
        (
            "mkdir -p .git/lfs/objects/ab/cd; echo data > .git/lfs/objects/ab/cd/abcd",
            "rm -rf .git/lfs",
            "cat .git/lfs/objects/ab/cd/abcd",
        ),
        (
            "echo mine > .git/info/exclude",
            "echo other > .git/info/exclude",
            "cat .git/info/exclude",
        ),
        (
            "git worktree add -q inner -b inner; echo new > inner/a; git -C inner add a",
            "git worktree remove -f inner; git branch -qD inner",
            "git -C inner diff --cached",
        ),
    ] {
        for revert in [&["revert", "--all"][..], &["revert", "--turn", "1"]] {
            let machine = Machine::new();
            machine.sh(&format!("set -e; {PROJECT}\n{setup}")).ok();
            machine.new_session();
            let look = || (as_git_sees(&machine), machine.sh(judge).ok().stdout);
            let before = look();
            machine.turn(script);
            assert!(changes(&machine, &[]).iter().any(|it| it.starts_with(".git/")), "{script}");
            machine.json(revert);
            assert_eq!(look(), before, "{script}");
        }
    }
}

#[test]
fn a_repository_that_a_turn_moved_in_keeps_its_history_and_a_clone_goes() {
    for revert in [&["revert", "--all"][..], &["revert", "--turn", "1"]] {
        let machine = project();
        let outside = "for name in moved cloned; do git init -q ../$name; cd ../$name
            echo $name > f; git add f; git commit -qm $name; touch -d yesterday f .git/index .git/objects/??/*; done";
        machine.sh(outside).ok();
        machine.turn("mv ../moved .; git clone -q --no-hardlinks ../cloned");
        assert!(machine.json(revert)["left"].to_string().contains("moved/.git/"));
        assert_eq!(machine.sh("git -C moved log --format=%s").ok().stdout, "moved\n");
        assert!(!machine.exists("cloned"));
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

#[test]
fn a_renamed_folder_goes_back_with_the_tracked_files_among_its_dependencies() {
    for revert in [&["revert", "--all"][..], &["revert", "--turn", "1"]] {
        let machine = Machine::new();
        let vendored =
            "mkdir -p app/node_modules/x; seq 5 > app/main.js; echo x > app/node_modules/x/index.js
            git add app; git commit -qm app app; echo y > app/node_modules/y";
        machine.sh(&format!("{PROJECT}\n{vendored}")).ok();
        machine.new_session();
        let before = as_git_sees(&machine);
        machine.turn("mv app web");
        assert_eq!(changes(&machine, &[]).len(), 1, "{:?}", changes(&machine, &[]));
        assert_eq!(machine.json(revert)["left"], json!([]));
        assert_eq!(as_git_sees(&machine), before);
        assert!(machine.exists("app/node_modules/y") && !machine.exists("web"));
    }
}

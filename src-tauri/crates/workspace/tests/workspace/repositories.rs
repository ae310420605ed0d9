//! What turns do to git, and taking it back. Git itself is the judge.

use belay_ids::StepId;
use belay_workspace::{Action, Turn};

use crate::harness::*;

/// Two commits on `main`, a branch, a tag, a stash, and unfinished work both staged and not.
const PROJECT: &str = "git config --global user.name test; git config --global user.email test@example.com
    git init -q -b main; echo 1 > a; echo 1 > b; echo 1 > c; git add .; git commit -qm first; git tag v1
    git checkout -qb side; echo side > d; git add d; git commit -qm side; git checkout -q main
    echo 2 > a; git commit -qam second; echo stashed > c; git stash -q
    echo staged > b; git add b; echo unstaged > b; echo untracked > u";

fn project() -> Project {
    Folder::after(PROJECT).open()
}

fn as_git_sees(folder: &Folder) -> String {
    let script =
        "set -e; git for-each-ref; git symbolic-ref HEAD; git stash list; git ls-files --stage
        git status --porcelain; git diff; git fsck --no-dangling";
    folder.sh(script)
}

/// What a turn did in git, as in `amend main`.
fn events(project: &Project, number: u32) -> Vec<String> {
    let turn = Turn { session: project.session, number }.into();
    let is_its = |step| project.store.step(step).unwrap().unwrap().origins.contains(&turn);
    let steps = project.workspace.git_steps(StepId::ZERO).unwrap();
    let events = steps.iter().filter(|it| is_its(it.step)).flat_map(|it| &it.events);
    events.map(|event| format!("{} {}", event.kind.as_str(), event.name)).collect()
}

fn has_anything_to_review(project: &Project) -> bool {
    !project.changes().is_empty() || !project.workspace.view().git_losses.is_empty()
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
        let project = project();
        project.sh("git notes add -m note");
        let before = as_git_sees(&project);
        project.turn(script);
        let after = as_git_sees(&project);
        let events = events(&project, 1);
        assert!(events.contains(&event.into()), "{script}: {events:?}");
        assert!(has_anything_to_review(&project), "{script}");

        assert_eq!(left(project.apply(&Action::RevertTurn(1))), [""; 0], "{script}");
        assert_eq!(as_git_sees(&project), before, "{script}");
        assert!(!has_anything_to_review(&project), "{script}");
        assert_eq!(project.apply(&Action::RevertTurn(1)).operation, None);
        project.apply(&Action::Undo(None));
        assert_eq!(as_git_sees(&project), after, "{script}");
    }
}

#[test]
fn git_sees_edits_again_once_a_sparse_checkout_is_reverted() {
    let project = project();
    project.sh("mkdir in; echo 1 > in/x; git add in; git commit -qm in in");
    let before = as_git_sees(&project);
    project.turn("git sparse-checkout set nope");
    project.apply(&Action::RevertTurn(1));
    assert_eq!(as_git_sees(&project), before);
    assert_eq!(project.sh("echo 2 > in/x; git status --porcelain in"), " M in/x\n");

    project.sh("git checkout -q in; git sparse-checkout set in");
    project.turn("git sparse-checkout set nope");
    project.apply(&Action::RevertTurn(2));
    assert_eq!(project.sh("git sparse-checkout list; cat in/x"), "in\n1\n");
}

#[test]
fn an_aborted_merge_is_resumed_and_an_aborted_rebase_is_said_not_to_be() {
    let project = project();
    project.sh("git reset -q --hard; git merge -q --no-commit side");
    project.turn("git merge --abort");
    project.apply(&Action::RevertTurn(1));
    project.sh("git commit -q --no-edit && test $(git rev-parse HEAD^2) = $(git rev-parse side)");
    project.sh("GIT_SEQUENCE_EDITOR='echo break >' git rebase -qi v1");
    project.turn("git rebase --abort");
    let notes = project.apply(&Action::RevertTurn(2)).git.notes.concat();
    assert!(notes.contains("The rebase that was under way is not resumed"), "{notes}");
}

#[test]
fn a_lost_or_damaged_repository_counts_as_a_loss_and_comes_back_whole() {
    for (script, kind) in [
        ("rm -rf .git", "deleted"),
        ("git commit -qa --amend -m agent; rm -rf .git", "deleted"),
        ("rm -rf .git; git init -q", "modified"),
        ("rm .git/HEAD", "modified"),
        ("chmod -R go-rwx .git; chmod 644 .git/config", "modified"),
        ("rm -rf .git/objects/??", "modified"),
        ("rm -f .git/objects/$(git rev-parse side:d | sed 's|..|&/|')", "modified"),
    ] {
        for revert in &both_reverts() {
            let project = project();
            let before = as_git_sees(&project);
            project.turn(&format!("echo 1 > .added; {script}"));
            let listed = project.listed();
            let first_loss = listed.iter().position(|change| change.is_loss()).unwrap();
            assert_eq!(project.changes()[first_loss], format!(".git/ {kind} [1]"), "{script}");
            assert!(listed[first_loss].state.is_restorable());
            project.apply(revert);
            assert_eq!(as_git_sees(&project), before, "{script}");
            assert!(project.changes().is_empty(), "{script}");
        }
    }
}

#[test]
fn a_nested_repository_comes_back_with_its_folder_and_has_its_refs_put_back() {
    let project = project();
    project.sh(&format!("mkdir inner; cd inner; {PROJECT}"));
    let inner = || project.sh("cd inner && git for-each-ref && git status --porcelain && git fsck");
    let before = inner();
    for (turn, script) in [(1, "rm -rf inner"), (2, "git -C inner branch -qD side")] {
        project.turn(script);
        project.apply(&Action::RevertTurn(turn));
        assert_eq!(inner(), before, "{script}");
    }
    assert_eq!(events(&project, 2), ["branch-deleted side"]);
}

#[test]
fn a_large_pack_comes_back_even_if_it_is_deleted_while_it_is_being_stored() {
    let project = Folder::new();
    project.sh(&format!("{PROJECT}; head -c 20000000 /dev/urandom > big; git add big; git commit -qm big big; git gc -q"));
    let before = as_git_sees(&project);
    let project = project.open();
    project.turn("rm -rf .git");
    project.apply(&revert("."));
    assert_eq!(as_git_sees(&project), before);
}

#[test]
fn a_deleted_branch_comes_back_with_its_upstream() {
    let project = project();
    project.sh("git branch -qu main side");
    project.turn("git branch -qD side");
    assert_eq!(project.apply(&Action::RevertTurn(1)).git.notes, ["Put back in git: side."]);
    assert_eq!(project.sh("git rev-parse --abbrev-ref side@{upstream}"), "main\n");
}

#[test]
fn a_clone_that_shares_its_objects_goes_with_its_turn() {
    let project = project();
    let before = as_git_sees(&project);
    project.turn("git clone -q . copy");
    project.apply(&Action::RevertTurn(1));
    assert!(!project.exists("copy"));
    assert_eq!(as_git_sees(&project), before);
}

#[test]
fn a_link_in_the_place_of_the_hooks_is_listed() {
    let project = project();
    project.turn("rm -r .git/hooks; ln -s .. .git/hooks");
    assert_eq!(project.changes(), [".git/ modified [1]"]);
    project.apply(&revert("."));
    assert!(!project.path.join(".git/hooks").is_symlink());
}

#[test]
fn a_repository_that_a_turn_made_goes_whole_unless_the_user_has_committed_to_it() {
    let project = Project::with_files(&[("a", "1\n")]);
    let before = project.picture();
    project.turn("git init -q");
    assert_eq!(project.changes(), [".git/ added [1]"]);
    project.apply(&Action::RevertTurn(1));
    assert_eq!(project.picture(), before);

    project.apply(&Action::Undo(None));
    project.sh("git add a; git -c user.name=a -c user.email=a commit -qm mine");
    for revert in &both_reverts() {
        project.conflicts(revert, &[]);
        project.apply_with(revert, &[Flag::SkipConflicts]);
        assert_eq!(project.sh("git fsck && git log --format=%s"), "mine\n");
    }
}

#[test]
fn a_worktrees_turn_is_taken_back_and_leaves_other_checkouts_alone() {
    let project = Folder::after(&format!(
        "mkdir ../main; cd ../main; {PROJECT}; git worktree add -q ../workspace side"
    ))
    .open();
    let before = project.sh("git rev-parse side");
    project.turn("git commit -q --amend -m agent; git -C ../main commit -qam elsewhere");
    assert_eq!(events(&project, 1), ["amend side"]);
    project.apply(&Action::RevertTurn(1));
    assert_eq!(project.sh("git rev-parse side"), before);
    assert_eq!(project.sh("git log -1 --format=%s main"), "elsewhere\n");
    assert_eq!(project.changed_paths(), [""; 0]);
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
        for revert in &both_reverts() {
            let project = Folder::after(&format!("set -e; {PROJECT}\n{setup}")).open();
            let look = || (as_git_sees(&project), project.sh(judge));
            let before = look();
            project.turn(script);
            assert!(project.changes().iter().any(|it| it.starts_with(".git/")), "{script}");
            project.apply(revert);
            assert_eq!(look(), before, "{script}");
        }
    }
}

#[test]
fn a_repository_that_a_turn_moved_in_keeps_its_history_and_a_clone_goes() {
    for revert in &both_reverts() {
        let project = project();
        let outside = "for name in moved cloned; do git init -q ../$name; cd ../$name
            echo $name > f; git add f; git commit -qm $name; touch -d yesterday f .git/index .git/objects/??/*; done";
        project.sh(outside);
        project.turn("mv ../moved .; git clone -q --no-hardlinks ../cloned");
        assert!(left(project.apply(revert)).contains(&"moved/.git/".into()));
        assert_eq!(project.sh("git -C moved log --format=%s"), "moved\n");
        assert!(!project.exists("cloned"));
    }
}

#[test]
fn a_renamed_folder_goes_back_with_the_tracked_files_among_its_dependencies() {
    for revert in &both_reverts() {
        let project = Folder::new();
        let vendored =
            "mkdir -p app/node_modules/x; seq 5 > app/main.js; echo x > app/node_modules/x/index.js
            git add app; git commit -qm app app; echo y > app/node_modules/y";
        project.sh(&format!("{PROJECT}\n{vendored}"));
        let project = project.open();
        let before = as_git_sees(&project);
        project.turn("mv app web");
        assert_eq!(project.changes().len(), 1, "{:?}", project.changes());
        assert_eq!(left(project.apply(revert)), [""; 0]);
        assert_eq!(as_git_sees(&project), before);
        assert!(project.exists("app/node_modules/y") && !project.exists("web"));
    }
}

use crate::site::{Site, joined, told};

/// What comes first, the turn, its events, and the files that git rewrote.
type Case = (&'static str, &'static str, &'static str, &'static str);

/// These come out the same with or without a log.
const CASES: [Case; 23] = [
    ("", "git status", "", ""),
    ("", "save c 2", "commit main", ""),
    ("", "git switch -q side", "switch side", "a b"),
    ("", "git switch -q side; echo mine > b", "switch side", "a"),
    ("", "git switch -q --detach HEAD~", "switch HEAD", "a"),
    ("", "git switch -qc new; save c 2", "branch-created new, switch new, commit new", ""),
    ("", "git merge -q side", "merge main", "b"),
    ("git reset -q --hard HEAD~", "git merge -q side", "merge main", "b"),
    ("", "echo 3 > c; git commit -qa --amend -m other", "amend main!", ""),
    ("", "git reset -q --hard HEAD~", "reset main!", "a"),
    ("", "git reset -q --soft HEAD~", "reset main!", ""),
    ("", "git reset -q HEAD~", "reset main!", ""),
    ("git branch copy", "git reset -q --keep HEAD~", "reset main", "a"),
    ("", "git branch -qD side", "branch-deleted side!", ""),
    ("git branch copy", "git branch -qD copy", "branch-deleted copy", ""),
    (
        "git tag a; git tag -am note b",
        "git tag -f a side; git tag -d b; git tag c",
        "tag-moved a, tag-deleted b!, tag-created c",
        "",
    ),
    ("echo 3 > a; git stash -q", "git stash drop -q", "stash-dropped stash!", ""),
    ("echo 3 > a; git stash -q", "git stash pop -q", "stash-dropped stash", ""),
    ("echo 3 > a; git add a", "git stash -q", "stash stash", ""),
    (
        "echo 3 > a; git add a; echo 4 > a; echo 2 > b",
        "git add a b",
        "staging-lost index!, staged index",
        "",
    ),
    (
        "git switch -q side; save a 3; git switch -q main; ! git merge -q side",
        "git merge --abort",
        "staged index",
        "",
    ),
    (
        "git switch -q side; save a 3; git switch -q main; ! git merge -q side; echo 4 > a; git add a",
        "git merge --abort",
        "staging-lost index!",
        "",
    ),
    ("git switch -q --detach; save c 2", "git switch -q main", "switch main, switch HEAD!", "c"),
];
/// Only the log tells these from a commit of someone's own work.
const LOGGED_CASES: [Case; 8] = [
    ("", "git update-ref HEAD HEAD~; save c 2", "commit main, reset main!", ""),
    ("", "git cherry-pick side", "cherry-pick main", "b"),
    ("", "git revert --no-edit HEAD", "commit main", "a"),
    ("", "git rebase -q side", "rebase main!", "b"),
    ("", "save c 2; git pull -q --rebase . side", "commit main, rebase main!", "b"),
    ("", "git checkout -qB side", "switch side, reset side!", ""),
    (
        "git switch -q side; save a 3; git switch -q main",
        "! git merge -q side",
        "staged index",
        "b",
    ),
    ("git switch -q --orphan new", "save z 1", "commit new", ""),
];

fn check(site: &Site, (first, turn, events, rewritten): Case) {
    site.run(first);
    let change = site.turn(turn);
    assert_eq!(
        (&*told(&change), &*joined(&change.rewritten)),
        (events, rewritten),
        "{first}: {turn}"
    );
    assert_eq!(change.is_empty(), events.is_empty());
}

#[test]
fn each_command_is_named_with_its_loss_and_the_files_that_it_rewrote() {
    let sites = std::iter::repeat_with(Site::with_each_git).flatten();
    sites.zip(CASES.into_iter().chain(LOGGED_CASES)).for_each(|(site, case)| check(&site, case));
}

#[test]
fn the_commits_tell_the_same_without_a_log() {
    for case in CASES {
        let site = Site::plain();
        site.run("git config core.logAllRefUpdates false; rm -r .git/logs");
        check(&site, case);
    }
}

#[test]
fn a_checkout_and_a_commit_are_seen_in_every_kind_of_repository() {
    for site in Site::of_each_kind(1) {
        check(&site, ("", "git switch -q side", "switch side", "a b"));
        let change = site.turn("save c 2");
        assert_eq!(change.commits, [site.run("git rev-parse HEAD")], "{}", site.kind);
        assert_eq!(change.events[0].summary, "Committed “c 2” to side");
        assert_eq!(joined(site.repository().changed_by(&change.commits).unwrap()), "c");
    }
}

#[test]
fn a_mixed_reset_did_not_write_a_file_that_it_finds_as_the_commit_has_it() {
    let site = Site::plain();
    site.run(
        "git tag old; git reset -q HEAD~; until [ .git/index -nt a ]; do touch .git/index; done",
    );
    check(&site, ("", "git reset -q old", "reset main", ""));
}

#[test]
fn many_commits_in_one_second_are_each_told_once() {
    let site = Site::plain();
    let flips = "for n in 1 2 3; do git switch -q side; git switch -q main; done";
    site.run(flips);
    let change = site.turn("for n in $(seq 70); do git commit -q --allow-empty -m same; done");
    assert_eq!((change.commits.len(), change.events.len()), (70, 70));
}

#[test]
fn a_loss_is_told_though_the_log_is_expired_and_the_commit_pruned() {
    for site in Site::of_each_kind(0).take(2) {
        let prune = "git reflog expire --expire=now --all; git gc -q --prune=now";
        let change = site.turn(&format!("git reset -q --hard HEAD~; git branch -qD side; {prune}"));
        assert_eq!(told(&change), "reset main!, branch-deleted side!", "{}", site.kind);
        assert!(site.repository().is_missing_objects(&change).unwrap());
        let plan = site.plan(&[change], false);
        assert_eq!(joined(plan.conflicts.iter().map(|it| &it.name)), "main side");
        assert!(plan.change.is_empty());
    }
}

#[test]
fn what_another_worktree_commits_is_not_this_ones_change() {
    let site = Site::plain();
    site.run("git worktree add -q ../other side");
    assert!(site.turn("cd ../other; save c 2; git commit -q --amend -m again").is_empty());
}

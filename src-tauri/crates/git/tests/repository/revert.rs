use belay_git::Error;

use crate::site::{Site, joined, told};

const STAGING: &str = r#"echo staged > a; git add a; echo more > a; echo x > "$(printf 'n\377')"; git add n*
    echo x > later; chmod +x later; git add -N later; git rm -q --cached c"#;

#[test]
fn rewritten_history_comes_back_with_the_staging_and_undo_takes_it_away_again() {
    for site in Site::of_each_kind(0) {
        site.run("for n in 3 4 5; do echo $n > b; git stash -qm $n; done; git tag -am note v1");
        site.run(STAGING);
        let before = site.picture();
        let changes = [
            site.turn("git commit -qa --amend -m mine; git stash drop -q stash@{1}; git tag -d v1"),
            site.turn("git reset -q --hard HEAD~; git branch -qD side; git switch -qc side/new"),
        ];
        let (after, files) = (site.picture(), site.run("ls -lR; cat a"));
        assert!(!site.repository().is_missing_objects(&changes[0]).unwrap());
        let done = site.revert(&changes);
        assert_eq!(site.picture(), before, "{}", site.kind);
        assert_eq!(site.run("ls -lR; cat a"), files);
        assert!(site.plan(&changes, false).change.is_empty());
        let undone = site.undo(&done);
        assert_eq!(site.picture(), after, "{}", site.kind);
        site.undo(&undone);
        assert_eq!(site.picture(), before, "{}", site.kind);
    }
}

#[test]
fn commits_stay_if_the_turn_only_added_them() {
    for site in [Site::plain(), Site::empty()] {
        site.run("echo mine > a; echo mine > b; git add a b");
        let changes = [site.turn("echo its > a; git commit -qm its a; echo its > z; git add z")];
        let head = site.run("git rev-parse HEAD");
        site.revert(&changes);
        assert_eq!(site.run("git rev-parse HEAD"), head);
        assert_eq!(site.run("git diff --cached --name-only"), "b");
        site.run("save c later");
        assert_eq!(site.plan(&changes, false).conflicts, []);
    }
}

#[test]
fn a_new_branch_stays_only_if_it_holds_new_commits() {
    let site = Site::plain();
    site.revert(&[site.turn("git branch copy side; git switch -qc work; save c 2")]);
    assert_eq!(
        site.run("echo $(git branch --format='%(refname:short)%(HEAD)' | tr '*' !)"),
        "main! side work"
    );
    assert_eq!(site.run("git diff --cached --name-only"), "");
}

#[test]
fn a_merge_is_taken_back() {
    let site = Site::plain();
    let before = site.picture();
    site.revert(&[site.turn("git merge -q side")]);
    assert_eq!(site.picture(), before);
}

#[test]
fn commits_stay_if_the_turn_made_them_on_a_branch_and_merged_that() {
    for merge in ["--ff-only work; git branch -qd work", "--no-ff work"] {
        let site = Site::plain();
        let turn =
            format!("git switch -qc work; save c 2; git switch -q main; git merge -q {merge}");
        let changes = [site.turn(&turn)];
        let after = site.picture();
        site.revert(&changes);
        assert_eq!(site.picture(), after, "{merge}");
    }
}

#[test]
fn any_ref_that_loses_commits_is_flagged_and_comes_back() {
    let worktree = "git worktree add -q ../other side";
    let remote = "git update-ref refs/remotes/o/x side; git branch -qD side";
    for (first, turn, events) in [
        (worktree, "git worktree remove ../other; git branch -qD side", "branch-deleted side!"),
        (worktree, "git worktree remove ../other; git branch -f side main~", "reset side!"),
        (
            "git notes add -m x",
            "git update-ref -d refs/notes/commits",
            "ref-deleted refs/notes/commits!",
        ),
        (remote, "git branch -qrD o/x", "ref-deleted refs/remotes/o/x!"),
        (remote, "git update-ref refs/remotes/o/x main", "ref-moved refs/remotes/o/x!"),
        (
            remote,
            "git merge -q o/x; git branch -qrD o/x",
            "merge main, ref-deleted refs/remotes/o/x",
        ),
    ] {
        let site = Site::plain();
        site.run(first);
        let (before, change) = (site.picture(), site.turn(turn));
        assert_eq!(told(&change), events);
        let (after, done) = (site.picture(), site.revert(&[change]));
        assert_eq!(site.picture(), before, "{turn}");
        site.undo(&done);
        assert_eq!(site.picture(), after, "{turn}");
    }
}

#[test]
fn a_fetch_that_loses_nothing_is_no_change() {
    let site = Site::plain();
    site.run("git clone -q . ../far; git remote add o ../far; git fetch -q o");
    assert!(site.turn("(cd ../far; save c 2; git branch new); git fetch -q o").is_empty());
}

#[test]
fn the_flags_of_the_index_come_back() {
    for turn in [
        "git sparse-checkout set nope",
        "git sparse-checkout set --sparse-index nope",
        "git update-index --skip-worktree a b; git update-index --assume-unchanged a",
        "git update-index --no-assume-unchanged c",
        "git rm -q --cached c",
    ] {
        let site = Site::plain();
        site.run("git update-index --assume-unchanged c");
        let (before, changes) = (site.picture(), [site.turn(turn)]);
        let (after, done) = (site.picture(), site.revert(&changes));
        assert_eq!(site.picture(), before, "{turn}");
        assert!(site.plan(&changes, false).change.is_empty(), "{turn}");
        site.undo(&done);
        assert_eq!(site.picture(), after, "{turn}");
    }
}

#[test]
fn a_merge_that_the_turn_aborted_is_resumed() {
    for site in Site::of_each_kind(0) {
        site.run("git switch -q side; save a 3; git switch -q main; echo mine > c");
        site.run("git merge -q --autostash side || true; echo both > a; git add a");
        let changes = [site.turn("git merge --abort")];
        let (after, done) = (site.picture(), site.revert(&changes));
        site.repository().roll_back(&done).unwrap();
        assert_eq!(site.picture(), after, "{}", site.kind);
        site.run("! git rev-parse -q --verify MERGE_HEAD");
        site.revert(&changes);
        site.run("git checkout-index -af; git commit -q --no-edit");
        assert_eq!(site.run("git rev-parse HEAD^2"), site.run("git rev-parse side"));
        assert_eq!(site.run("echo $(git show HEAD:a; cat c)"), "both mine", "{}", site.kind);
    }
}

#[test]
fn later_staging_and_flags_survive() {
    let site = Site::plain();
    let changes = [site.turn("git reset -q --hard HEAD~")];
    site.run("echo later > b; git add b; git update-index --assume-unchanged a; git update-index --skip-worktree c");
    site.revert(&changes);
    assert_eq!(site.run("echo $(git show :a :b; git ls-files -v)"), "2 later h a H b S c H d/e");
}

#[test]
fn staging_that_has_changed_again_is_a_conflict_and_stays() {
    let site = Site::plain();
    site.run("echo mine > a; git add a");
    let changes = [site.turn("echo its > a; git add a")];
    site.run("echo later > a; git add a");
    let plan = site.plan(&changes, false);
    assert_eq!(plan.conflicts[0].message, "The staging of a has changed again since.");
    assert!(plan.change.is_empty());
}

#[test]
fn a_ref_that_has_moved_again_is_a_conflict_or_its_commits_get_a_branch() {
    let site = Site::plain();
    let lost = site.run("git rev-parse HEAD");
    let changes = [site.turn("git commit -q --amend -m other; git branch -qD side")];
    site.run("save c later");
    let (head, plan) = (site.run("git rev-parse HEAD"), site.plan(&changes, false));
    assert_eq!(joined(plan.conflicts.iter().map(|it| &it.message)), "main has moved again since.");
    assert_eq!(joined(plan.change.refs.keys()), "refs/heads/side");

    let before = site.picture();
    let done = site.apply(site.plan(&changes, true));
    assert_eq!(
        site.run(&format!("git rev-parse HEAD belay/recovered-main-{lost:.7}")),
        format!("{head}\n{lost}")
    );
    assert!(site.revert(&changes).is_empty() && site.plan(&changes, true).change.is_empty());
    site.undo(&done);
    assert_eq!(site.picture(), before);
}

#[test]
fn a_branch_that_is_checked_out_since_is_not_moved() {
    for later in ["git worktree add -q ../other side", "git switch -q side"] {
        let site = Site::plain();
        let changes = [site.turn("git branch -f side main")];
        site.run(later);
        let plan = site.plan(&changes, false);
        assert_eq!(joined(plan.conflicts.iter().map(|it| &it.name)), "side");
        assert!(plan.change.is_empty());
    }
}

#[test]
fn what_the_turn_left_half_way_ends_clean() {
    for site in Site::of_each_kind(0).take(2).chain(Site::with_each_git().take(1)) {
        site.run("git switch -q side; save a 3; save a 4; git switch -q main; save a 5");
        let commands = [
            "merge side",
            "rebase side",
            "rebase --apply side",
            "cherry-pick main..side",
            "revert HEAD~",
        ];
        for command in commands {
            let before = (site.picture(), site.run("git status"));
            let changes = [site.turn(&format!("! git {command}"))];
            assert!(matches!(site.repository().check_ready(), Err(Error::InProgress { .. })));
            site.revert(&changes);
            site.run("git checkout-index -af; test ! -e .git/MERGE_MSG");
            assert_eq!(
                (site.picture(), site.run("git status")),
                before,
                "{}: {command}",
                site.kind
            );
        }
    }
}

#[test]
fn the_users_own_merge_gets_its_conflict_back_and_goes_on() {
    let site = Site::plain();
    let earlier =
        [site.turn(
            "git switch -q side; save a 3; git switch -q main; git commit -q --amend -m new",
        )];
    site.run("! git merge -q side");
    let before = site.picture();
    site.revert(&[site.turn("echo both > a; git add a")]);
    assert_eq!(site.picture(), before);
    site.run("git rev-parse MERGE_HEAD");
    let plan = site.plan(&earlier, false);
    assert!(
        plan.change.is_empty() && plan.conflicts[0].message.starts_with("A merge is under way")
    );
}

#[test]
fn a_sparse_checkout_stays_sparse() {
    for site in Site::with_each_git() {
        site.run("mkdir in; save in/x 1; echo 1 > d/gone; git add d; save d/e 2");
        site.run("git switch -qc less; git rm -q d/gone; save d/e 3; git switch -q main");
        site.run("git sparse-checkout set --sparse-index in");
        let before = site.picture();
        site.revert(&[site.turn("git reset -q --hard less")]);
        assert_eq!(site.picture(), before);
        assert_eq!(site.run("git status --porcelain"), "");
    }
}

#[test]
fn the_same_stash_twice_comes_back_twice() {
    let site = Site::plain();
    site.run("echo 3 > a; git stash -q; s=$(git rev-parse stash); echo 4 > a; git stash -q; git stash store -m again $s; git stash drop -q stash@{1}");
    let before = site.picture();
    site.revert(&[site.turn("git stash clear")]);
    assert_eq!(site.picture(), before);
}

#[test]
fn a_plan_that_is_out_of_date_changes_nothing() {
    let site = Site::plain();
    let plan = site.plan(&[site.turn("git reset -q --hard HEAD~")], false);
    site.run("echo later > a; git add a");
    let before = site.picture();
    assert!(matches!(site.repository().apply(&plan.change), Err(Error::Moved(_))));
    assert_eq!(site.picture(), before);
}

#[test]
fn an_apply_that_stops_at_any_command_is_rolled_back() {
    let mut site = Site::plain();
    site.run("for n in 3 4; do echo $n > b; git stash -qm $n; done");
    site.run(STAGING);
    let turn = "git stash drop -q stash@{1}; git reset -q --hard HEAD~; git branch -qD side; git switch -qc new";
    let plan = site.plan(&[site.turn(turn)], false);
    let (after, whole) = (site.picture(), site.repository());
    // A git that makes only as many writes as there are files in a folder.
    site.run(
        r#"mkdir ~/bin ~/left; cat > ~/bin/git <<END
#!/bin/sh
case "\$*" in *update-index*|*update-ref*|*"symbolic-ref -m"*|*" reflog "*|*" add "*)
    for file in ~/left/*; do rm "\$file" || exit 9; break; done;;
esac
exec $(command -v git) "\$@"
END
chmod +x ~/bin/git"#,
    );
    let mut path = site.home.path().join("bin:").into_os_string();
    path.push(&site.env[0].1);
    let usual = std::mem::replace(&mut site.env[0].1, path);
    let failing = site.repository();
    site.env[0].1 = usual;
    for writes in 0.. {
        site.run(&format!("for n in $(seq {writes}); do : > ~/left/$n; done"));
        let outcome = failing.apply(&plan.change);
        for _ in 0..2 {
            whole.roll_back(&plan.change).unwrap();
            assert_eq!(site.picture(), after, "after {writes} writes");
        }
        if outcome.is_ok() {
            assert!(writes > 6);
            break;
        }
    }
}

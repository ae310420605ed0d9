//! While something accepted cannot go in, nothing is committed until the user chooses.

use serde_json::json;

use super::{accepted, commit, conflicts, repository, says};
use crate::harness::text;

const TOKEN: &str = concat!("ghp", "_", "R2d2C3poBb8Kq7Lm4Xw9Zt1Vy6Nh5Jf0Gs3Ae");

#[test]
fn a_secret_waits_for_the_users_say() {
    let machine = repository("");
    accepted(&machine, &format!("echo 10 >> a; mv b keys; echo 'token = \"{TOKEN}\"' >> keys"));
    let objects = says(&machine, "git count-objects");
    assert_eq!(conflicts(&machine), json!(["b", "keys"]));
    let ran = machine.belay(&["commit", "-m", "work", "--others"]);
    assert!(
        ran.status == 3 && ran.stderr.contains("--allow-secrets") && !ran.stderr.contains(TOKEN),
        "{ran:?}"
    );
    assert_eq!(says(&machine, "git count-objects"), objects);

    commit(&machine, &["--skip-conflicts"]);
    assert_eq!(says(&machine, "git ls-tree --name-only HEAD"), "a b");
    commit(&machine, &["--allow-secrets"]);
    accepted(&machine, "echo 11 >> keys");
    commit(&machine, &[]);
    assert_eq!(says(&machine, "git ls-tree --name-only HEAD; git status --short"), "a keys");
}

#[test]
fn a_file_that_git_overlooks_stops_the_commit_and_keeps_its_mark() {
    for (flag, tag) in [("assume-unchanged", "h"), ("skip-worktree", "S")] {
        let machine = repository(&format!("git update-index --{flag} b"));
        accepted(&machine, "echo 10 >> a; echo 10 >> b");
        assert_eq!(conflicts(&machine), json!(["b"]));
        commit(&machine, &["--skip-conflicts"]);
        assert_eq!(
            says(&machine, "git show --format= --name-only; git ls-files -v b"),
            format!("a {tag} b")
        );
        machine.sh(&format!("git update-index --no-{flag} b")).ok();
        assert_eq!(commit(&machine, &[])["written"], json!(["b"]));
    }
}

#[test]
fn a_token_does_not_cover_a_conflict_that_came_later() {
    let machine = repository("echo draft > notes");
    accepted(&machine, "echo 10 >> a");
    let token = text(&commit(&machine, &["--dry-run"])["token"]);
    accepted(&machine, "echo more >> notes");
    let error = machine.error(3, &["commit", "-m", "work", "--skip-conflicts", "--expect", &token]);
    assert_eq!(error["code"], "stale");
}

#[test]
fn a_cherry_pick_under_way_stops_a_commit_whatever_stores_the_refs() {
    let machine = repository(
        "rm -rf .git; git init -qb main --ref-format=reftable || git init -qb main
        git add .; git commit -qm first
        git checkout -qb side; sed -i s/2/side/ b; git commit -qam side; git checkout -q main
        sed -i s/2/main/ b; git commit -qam main",
    );
    accepted(&machine, "echo 10 >> a");
    assert_eq!(machine.sh("git cherry-pick side").status, 1);
    assert_eq!(machine.error(1, &["commit", "-m", "work"])["code"], "busy");
}

#[test]
fn a_secret_that_head_has_already_may_move_with_its_file() {
    let machine = repository(&format!("echo 'token = \"{TOKEN}\"' >> b; git commit -qam key"));
    accepted(&machine, "mv b c");
    assert_eq!(commit(&machine, &[])["written"], json!(["c"]));
}

#[test]
#[cfg(target_os = "linux")]
fn a_commit_ends_with_an_engine_that_is_killed_in_its_hook() {
    use crate::harness::wait_until;

    let machine = repository("");
    let hook = "echo $PPID > ~/pid; mv ~/pid ~/git; while [ -e ~/git ]; do sleep 0.05; done";
    machine.write_script(".git/hooks/pre-commit", hook);
    accepted(&machine, "echo 1 > new");
    let mut client = machine.command(&["commit", "-m", "work"]).spawn().unwrap();
    wait_until("the hook", || machine.exists("../home/git"));
    let stat = format!("/proc/{}/stat", machine.read("../home/git").trim());
    machine.kill_engine();
    client.wait().unwrap();
    wait_until("git to end", || {
        std::fs::read_to_string(&stat).map_or(true, |it| it.contains(") Z "))
    });
    machine.sh("rm ~/git").ok();
    assert_eq!(says(&machine, "git log --format=%s; git status --short"), "first ?? new");
}

#[test]
fn what_a_filter_drops_from_the_users_staging_is_no_overlap() {
    let machine = repository(
        "git config filter.strip.clean 'sed /^out/d'; echo 'n filter=strip' > .gitattributes
        seq 9 | sed 's/.*/&\\nout &/' > n; git add .; git commit -qm notebook",
    );
    accepted(&machine, "sed -i 's/^2$/agent/; s/^out 2$/out new/' n");
    machine.sh("sed -i 's/^8$/staged/' n; git add n; sed -i 's/^6$/unstaged/' n").ok();
    commit(&machine, &[]);
    assert_eq!(says(&machine, "git show HEAD:n"), "1 agent 3 4 5 6 7 8 9");
    assert_eq!(says(&machine, "git show :n"), "1 agent 3 4 5 6 7 staged 9");
}

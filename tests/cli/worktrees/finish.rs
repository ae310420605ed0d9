use std::path::PathBuf;
use std::process::{Child, Stdio};

use belay_protocol::finish::{Finish, FinishState, FinishStep, Finished};
use belay_protocol::git::GetWorktree;
use belay_protocol::sessions::ListSessions;
use belay_protocol::{ErrorCode, OsText};
use rustix::process::Signal;
use serde_json::json;

use super::{project, says_in, worktree};
use crate::commit::says;
use crate::commit::unreviewed::{has_run, marking};
use crate::harness::{Machine, column, signal, text, wait_for, wait_until};

/// A worktree in which the agent has changed line 2 of `a`, and that is committed.
fn with_work(machine: &Machine, arguments: &[&str]) -> (String, PathBuf) {
    let (id, folder) = worktree(machine, &[&[".", "--title", "task"], arguments].concat());
    says_in(
        machine,
        &folder,
        "belay run -- sed -i s/2/agent/ a; belay accept --all; belay commit -m work",
    );
    (id, folder)
}

fn finish(
    machine: &Machine,
    session: &str,
    merge: bool,
    discard: &[&str],
) -> belay_protocol::Result<Finished> {
    let discard = discard.iter().map(|&path| OsText::from(path)).collect();
    machine.client().call(&Finish {
        session: session.parse().unwrap(),
        commit: None,
        merge,
        unreviewed: None,
        expect: None,
        remove: true,
        discard,
        env: None,
    })
}

#[test]
fn a_merge_spares_unrelated_work_and_the_worktree_goes_with_its_branch() {
    let machine = project("echo key > .env; echo 'worktree.copy = [\".env\"]' > .belay.toml");
    let (id, folder) = with_work(&machine, &[]);
    says_in(&machine, &folder, "mkdir node_modules; echo 1 > node_modules/f");
    machine.sh("sed -i s/8/main/ a; git commit -qam main; echo 1 > staged; git add staged").ok();
    assert_eq!(finish(&machine, &id, true, &[]).unwrap().kept, None);
    assert_eq!(
        says(&machine, "cat a; git status --short"),
        "1 agent 3 4 5 6 7 main 9 A staged ?? .belay.toml"
    );
    assert!(
        text(&machine.error(2, &["-s", &id, "start", "shell"])["message"])
            .contains("has been removed")
    );
    assert_eq!(
        says(&machine, "git branch; git log -1 --format=%s"),
        "* main Merge branch 'belay/task' into main"
    );
    assert!(!folder.exists());
    assert_eq!(column(&machine.json(&["sessions"]), "status")[0], "completed");
    assert_ne!(worktree(&machine, &[".", "--title", "task"]).1, folder);
    machine.json(&["log", "-s", &id]);
    machine.json(&["delete", "-s", &id]);
}

#[test]
fn a_merge_that_would_conflict_or_touch_uncommitted_work_changes_nothing() {
    let machine = project("");
    let (id, folder) = with_work(&machine, &[]);
    let refused = |code| {
        let state = "git for-each-ref; git status --short --branch; cat a; belay --json sessions";
        let before = says(&machine, state);
        let error = finish(&machine, &id, true, &[]).unwrap_err();
        assert_eq!((error.code, error.paths), (code, vec!["a".into()]));
        assert_eq!(says(&machine, state), before);
    };
    machine.sh("git config merge.autostash true; sed -i s/2/user/ a").ok();
    refused(ErrorCode::Busy);
    machine.sh("git commit -qam user").ok();
    refused(ErrorCode::Conflict);

    let resolve = "git merge main; seq 9 | sed s/2/both/ > a; git commit -qam resolved";
    says_in(&machine, &folder, &format!("belay run -- sh -c '{resolve}'"));
    refused(ErrorCode::Conflict);
    says_in(&machine, &folder, "belay accept --all");
    assert_eq!(finish(&machine, &id, true, &[]).unwrap().kept, None);
    assert_eq!(says(&machine, "head -2 a"), "1 both");
}

#[test]
fn a_base_that_is_not_checked_out_moves_alone_and_an_unmerged_branch_stays() {
    let machine = project("git branch release");
    let (id, _) = with_work(&machine, &["--base", "release"]);
    finish(&machine, &id, true, &[]).unwrap();
    assert_eq!(
        says(&machine, "git log -1 --format=%s release; git log -1 --format=%s"),
        "work first"
    );
    let (id, folder) = with_work(&machine, &[]);
    finish(&machine, &id, false, &[]).unwrap();
    assert!(!folder.exists());
    assert_eq!(says(&machine, "git log -1 --format=%s belay/task"), "work");
}

#[test]
fn a_worktree_stays_while_it_holds_anything_that_would_be_lost() {
    let machine = project(
        "echo key > .env; echo 'worktree.copy = [\".env\"]' > .belay.toml; git config status.showUntrackedFiles no",
    );
    let (id, folder) = with_work(&machine, &[]);
    for (make, why, unmake) in [
        ("echo 1 >> a", "uncommitted work in a", "git checkout -q a"),
        ("echo 1 > new", "uncommitted work in new", "rm new"),
        (
            "git update-index --assume-unchanged a; echo 1 >> a",
            "uncommitted work in a",
            "git update-index --no-assume-unchanged a; git checkout -q a",
        ),
        (
            "git checkout -q --detach; git commit -qm lost --allow-empty",
            "on no branch",
            "git checkout -q belay/task",
        ),
        ("belay new .", "Another session", "belay complete"),
        ("echo other > .env; mkdir out; echo 1 > out/f", "lacks: .env, out", "true"),
    ] {
        says_in(&machine, &folder, make);
        let kept = finish(&machine, &id, false, &[]).unwrap().kept.unwrap_or_default();
        assert!(kept.contains(why) && folder.exists(), "{make}: {kept}");
        says_in(&machine, &folder, unmake);
    }
    let state =
        machine.client().call(&GetWorktree { session: id.parse().unwrap() }).unwrap().unwrap();
    assert_eq!((state.commits, state.ignored), (1, vec![".env".into(), "out".into()]));
    assert!(finish(&machine, &id, false, &["out"]).unwrap().kept.is_some());
    assert_eq!(finish(&machine, &id, false, &[".env", "out"]).unwrap().kept, None);
    assert!(!folder.exists());
}

#[test]
fn a_hook_that_is_pending_in_the_project_stops_all_that_would_run_it() {
    let machine = project("");
    let (id, folder) = with_work(&machine, &[]);
    let own = machine.new_session();
    let hook = ".git/hooks/reference-transaction";
    machine.turn(&marking(hook));
    let refs = says(&machine, "git for-each-ref");
    for status in ["open", "completed"] {
        assert_eq!(machine.error(3, &["new", "--worktree", "."])["paths"][0], hook, "{status}");
        assert_eq!(machine.error(3, &["-s", &id, "commit", "-m", "more"])["paths"][0], hook);
        let refusal = finish(&machine, &id, true, &[]).unwrap_err();
        assert!(refusal.code == ErrorCode::Conflict && refusal.message.contains(hook));
        machine.json(&["complete", "-s", &own]);
    }
    assert!(finish(&machine, &id, false, &[]).unwrap().kept.unwrap().contains(hook));
    assert!(folder.exists() && !has_run(&machine));
    assert_eq!(says(&machine, "git for-each-ref"), refs);
    machine.sh(&format!("rm {hook}")).ok();
    worktree(&machine, &["."]);
}

#[test]
fn in_place_it_commits_what_is_accepted_and_completes_with_or_without_git() {
    let machine = project("");
    machine.new_session();
    machine.turn("sed -i s/2/agent/ a");
    machine.json(&["accept", "--all"]);
    machine.turn("sed -i s/8/pending/ a");
    machine.error(2, &["finish", "--merge"]);
    let report = machine.json(&["finish", "-m", "Work"]);
    assert_eq!(
        says(&machine, "git log -1 --format='%H %s'"),
        format!("{} Work", text(&report["commit"]))
    );
    assert_eq!(says(&machine, "git show HEAD:a"), "1 agent 3 4 5 6 7 8 9");
    assert_eq!([&report["merged"], &report["removed"]], [false, false]);

    let machine = Machine::with_session(&[("a", "1")]);
    assert_eq!(machine.json(&["finish"])["commit"], json!(null));
    assert_eq!(column(&machine.json(&["sessions"]), "status"), json!(["completed"]));
}

#[test]
fn it_goes_ahead_with_a_part_of_what_was_accepted_only_if_told_to() {
    let machine = project("");
    let (id, folder) = worktree(&machine, &["."]);
    let turn = "belay run -- sh -c 'sed -i s/2/agent/ a; echo 1 > b'; belay accept --all";
    says_in(&machine, &folder, &format!("sed -i s/2/2mine/ a; {turn}"));
    assert_eq!(machine.error(3, &["finish", "--merge", "-s", &id])["paths"], json!(["a"]));
    assert_eq!(says(&machine, "git log --all --format=%s"), "first");
    let report = machine.json(&["finish", "--merge", "--skip-conflicts", "-s", &id]);
    assert_eq!([&report["merged"], &report["removed"]], [true, false]);
    assert_eq!(says(&machine, "cat b; sed -n 2p a"), "1 2");
}

/// A finish that has got as far as its commit's hook, which waits for `~/go`.
fn in_its_hook() -> (Machine, String, Child) {
    let machine = project("");
    let hook =
        "touch ~/began; for i in $(seq 1800); do [ -e ~/go ] && exit; sleep 0.05; done; exit 1";
    machine.write_script(".git/hooks/pre-commit", hook);
    let (id, folder) = worktree(&machine, &["."]);
    says_in(&machine, &folder, "belay run -- sed -i s/2/agent/ a; belay accept --all");
    let mut command = machine.command(&["finish", "--merge", "-s", &id]);
    let client = command.stdout(Stdio::null()).stderr(Stdio::piped()).spawn().unwrap();
    wait_until("the hook", || machine.exists("../home/began"));
    (machine, id, client)
}

fn state(machine: &Machine) -> Option<FinishState> {
    machine.client().call(&ListSessions {}).unwrap().sessions.remove(0).finish
}

#[test]
fn it_goes_on_without_its_client_and_keeps_the_report() {
    let (machine, id, mut client) = in_its_hook();
    client.kill().unwrap();
    client.wait().unwrap();
    assert_eq!(machine.error(1, &["finish", "-s", &id])["code"], "busy");
    assert_eq!(machine.error(1, &["engine", "stop"])["code"], "busy");
    assert!(matches!(state(&machine), Some(FinishState::Running { step: FinishStep::Commit, .. })));

    machine.write("../home/go", "");
    wait_until("its end", || matches!(state(&machine), Some(FinishState::Done { .. })));
    machine.kill_engine();
    let Some(FinishState::Done { report }) = state(&machine) else { panic!("no report") };
    assert!(report.merged && report.removed, "{report:?}");
    assert_eq!(
        says(&machine, "git rev-parse main; sed -n 2p a"),
        format!("{} agent", report.commit.unwrap())
    );
}

#[test]
fn stopped_or_killed_in_a_hook_it_says_so_and_can_be_run_again() {
    for is_killed in [false, true] {
        let (machine, id, client) = in_its_hook();
        if is_killed {
            machine.kill_engine()
        } else {
            signal(client.id(), Signal::INT)
        }
        let said = String::from_utf8(client.wait_with_output().unwrap().stderr).unwrap();
        assert!(said.contains("stopped"), "{said}");
        assert_eq!(matches!(state(&machine), Some(FinishState::Failed { .. })), is_killed);
        assert_eq!(says(&machine, "git log --all --format=%s"), "first");

        machine.write("../home/go", "");
        // The git that outlived a killed engine may still hold its locks.
        wait_for("a whole finish", || {
            Some(machine.belay(&["finish", "--merge", "-s", &id])).filter(|ran| ran.status == 0)
        });
        assert_eq!(says(&machine, "sed -n 2p a; git status --short"), "agent");
    }
}

#[test]
fn caches_keep_no_worktree_however_git_sees_them_and_new_files_beside_tracked_ones_do() {
    let machine = project("echo '*.pyc' > .git/info/exclude");
    let (id, folder) = with_work(&machine, &[]);
    let caches = "mkdir -p app/__pycache__ .mypy_cache; touch app/__pycache__/a.pyc .mypy_cache/a";
    says_in(&machine, &folder, caches);
    assert_eq!(finish(&machine, &id, true, &[]).unwrap().kept, None);
    assert!(!folder.exists());

    let machine = project("mkdir app; touch app/pyvenv.cfg; git add .; git commit -qm app");
    let (id, folder) = with_work(&machine, &[]);
    says_in(&machine, &folder, "echo mine > app/new");
    assert!(finish(&machine, &id, true, &[]).unwrap().kept.unwrap().contains("app/new"));
}

#[test]
fn the_command_tells_of_a_check_that_fails_or_is_out_of_date() {
    for (script, told) in [
        ("belay check -- false || true", "failed on"),
        ("belay check -- true; echo 10 >> a", "has not run on"),
        ("belay check -- true", ""),
    ] {
        let machine = project("");
        let (id, folder) = with_work(&machine, &[]);
        says_in(&machine, &folder, script);
        let said = machine.belay(&["finish", "--merge", "-s", &id]).ok().stderr;
        assert!(said.contains(told) && said.contains("check") != told.is_empty(), "{said}");
    }
}

#[test]
fn a_worktree_that_is_gone_is_named_with_its_branch() {
    let machine = project("");
    let (id, folder) = with_work(&machine, &[]);
    std::fs::remove_dir_all(folder).unwrap();
    let error = machine.error(1, &["finish", "--merge", "-s", &id]);
    assert!(text(&error["hint"]).contains("belay/task"), "{error}");
}

#[test]
fn a_worktree_is_finished_and_removed_after_its_project_has_moved() {
    let machine = project("git clone -q . ../old");
    machine
        .sh("git -C ../old config user.name U; git -C ../old config user.email u@example.com")
        .ok();
    let (id, folder) = worktree(&machine, &["../old"]);
    says_in(&machine, &folder, "belay run -- sed -i s/2/agent/ a; belay accept --all");
    machine.sh("mv ../old ../new; git -C ../new worktree repair").ok();
    assert_eq!(machine.json(&["finish", "--merge", "-s", &id])["removed"], true);
    assert_eq!(says(&machine, "cd ../new; sed -n 2p a; git branch"), "agent * main");
}

//! Worktrees that outlive their sessions.

use serde_json::json;

use super::{project, says_in, worktree};
use crate::commit::says;
use crate::harness::{column, text};

#[test]
fn ending_a_session_names_its_worktree_which_is_listed_and_removed_with_its_branch() {
    let machine = project("");
    for (verb, title) in [("complete", "one"), ("delete", "two")] {
        let (id, folder) = worktree(&machine, &[".", "--title", title]);
        assert_eq!(machine.error(1, &["worktrees", "remove", title])["code"], "busy");
        let ended = machine.belay(&["--json", verb, "-s", &id]).ok();
        assert!(ended.stderr.contains(&format!("The worktree {} stays", folder.display())));
        assert_eq!(ended.json()["worktree"]["branch"], format!("belay/{title}"));
    }
    let listed = machine.json(&["worktrees"]);
    assert_eq!(
        [column(&listed, "left"), column(&listed, "session")],
        [json!([true, true]), json!(["1", null])]
    );
    machine.json(&["worktrees", "remove", "one"]);
    machine.json(&["worktrees", "remove", "belay/two"]);
    assert_eq!(
        says(&machine, "git branch; git worktree list | wc -l; belay --json worktrees"),
        "* main 1 []"
    );
    assert_eq!(machine.error(1, &["worktrees", "remove", "."])["code"], "not-found");
}

#[test]
fn reopening_brings_back_what_was_still_to_review() {
    let machine = project("");
    let (id, folder) = worktree(&machine, &[".", "--title", "task"]);
    says_in(&machine, &folder, "belay run -- sed -i s/2/agent/ a; belay complete");
    assert_eq!(machine.json(&["worktrees", "reopen", "task"])["id"], id);
    machine.json(&["delete", "-s", &id]);
    let new = text(&machine.json(&["worktrees", "reopen", "task"])["id"]);
    assert_eq!(machine.json(&["worktrees", "reopen", "task"])["id"], new);
    assert_eq!(column(&machine.json(&["changes", "-s", &new]), "path"), json!(["a"]));
    assert_eq!(says_in(&machine, &folder, "belay revert --all >&2; git status --short"), "");
}

#[test]
fn removing_loses_files_only_when_told_to_and_commits_never() {
    let machine = project("");
    let (_, folder) = worktree(&machine, &[".", "--title", "task"]);
    let work = "echo 10 >> a; git commit -qam work; echo 11 >> a; echo 1 > out; git init -q inner";
    says_in(&machine, &folder, &format!("{work}; belay delete"));
    assert_eq!(machine.error(3, &["worktrees", "remove", "task"])["paths"], json!(["a", "inner"]));
    let discard = ["worktrees", "remove", "task", "--discard"];
    assert_eq!(machine.error(3, &discard)["paths"], json!(["inner"]));
    assert_eq!(says_in(&machine, &folder, "tail -1 a; cat out; rm -r inner"), "11 1");

    assert_eq!(machine.json(&discard)["kept_branch"], "belay/task");
    assert!(!folder.exists());
    assert_eq!(says(&machine, "git log -1 --format=%s belay/task"), "work");
}

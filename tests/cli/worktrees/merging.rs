//! What a merge lands is what was accepted.

use std::path::PathBuf;

use belay_protocol::ErrorCode;
use belay_protocol::finish::{Finish, FinishCommit, MergePreview, PreviewMerge};
use serde_json::{Value, json};

use super::{project, says_in, worktree};
use crate::commit::says;
use crate::harness::{Machine, column, text};

struct Task {
    machine: Machine,
    id: String,
    folder: PathBuf,
}

impl Task {
    /// In a worktree of a project in which `script` has run.
    fn new(script: &str) -> Self {
        let machine = project(script);
        let (id, folder) = worktree(&machine, &[".", "--title", "task"]);
        Self { machine, id, folder }
    }

    #[track_caller]
    fn sh(&self, script: &str) -> String {
        says_in(&self.machine, &self.folder, script)
    }

    #[track_caller]
    fn turn(&self, script: &str) {
        self.machine.write("../home/turn", script);
        self.sh("belay run -- sh ~/turn");
    }

    /// Decides the change to `a` that starts at this line.
    #[track_caller]
    fn decide(&self, verdict: &str, line: u32) {
        let files = self.machine.json(&["diff", "-s", &self.id]);
        let hunk = files[0]["hunks"].as_array().unwrap().iter().find(|it| it["new_start"] == line);
        self.machine.json(&[verdict, "--id", &text(&hunk.unwrap()["id"]), "-s", &self.id]);
    }

    #[track_caller]
    fn merge(&self, flags: &[&str]) -> Value {
        self.machine.json(&[&["finish", "--merge", "-s", &self.id], flags].concat())
    }

    /// The merge stops at these files, and changes nothing.
    #[track_caller]
    fn stops_at(&self, paths: &[&str]) -> String {
        let state = "git for-each-ref; git worktree list; belay --json sessions";
        let before = says(&self.machine, state);
        let error = self.machine.error(3, &["finish", "--merge", "-s", &self.id]);
        assert_eq!(error["paths"], json!(paths), "{error}");
        assert_eq!(says(&self.machine, state), before);
        text(&error["message"])
    }

    fn preview_merge(&self) -> MergePreview {
        let request = PreviewMerge {
            session: self.id.parse().unwrap(),
            commit: Some(FinishCommit::default()),
        };
        self.machine.client().call(&request).unwrap().unwrap()
    }

    fn main(&self, path: &str) -> String {
        says(&self.machine, &format!("git show main:{path}"))
    }
}

const TWO_LINES: &str = "sed -i 's/2/kept/; s/8/dropped/' a; git commit -qam agent";

#[test]
fn a_line_that_the_agent_committed_and_the_user_reverted_stays_out() {
    let task = Task::new("");
    task.turn(TWO_LINES);
    task.decide("accept", 2);
    task.decide("revert", 8);
    let report = task.merge(&["-m", "Reviewed"]);
    assert_eq!(task.main("a"), "1 kept 3 4 5 6 7 8 9");
    assert_eq!([&report["merged"], &report["removed"]], [true, true]);
    assert_eq!(says(&task.machine, "git rev-parse main"), text(&report["commit"]));
}

#[test]
fn with_no_commit_first_a_reverted_line_stops_the_merge() {
    let task = Task::new("");
    task.turn(TWO_LINES);
    task.sh("belay revert --all");
    let request = json!({ "session": task.id, "merge": true, "remove": true, "discard": [] });
    let error = task
        .machine
        .client()
        .call(&serde_json::from_value::<Finish>(request).unwrap())
        .unwrap_err();
    assert!(error.code == ErrorCode::Conflict && error.message.contains("reverted"), "{error}");
    assert_eq!(task.main("a"), "1 2 3 4 5 6 7 8 9");
}

#[test]
fn unreviewed_lines_stop_it_until_they_are_decided_or_let_through() {
    let task = Task::new("");
    task.turn(TWO_LINES);
    assert!(task.stops_at(&["a"]).contains("not reviewed"));
    task.machine.error(3, &["finish", "-s", &task.id]);
    task.decide("accept", 2);
    task.stops_at(&["a"]);
    task.merge(&["--allow-unreviewed"]);
    assert_eq!(task.main("a"), "1 kept 3 4 5 6 7 dropped 9");
}

#[test]
fn every_kind_of_change_has_to_be_accepted() {
    for (change, paths) in [
        ("sed -i 5d a", &["a"][..]),
        ("sed -i '3{h;d};6G' a", &["a"]),
        ("chmod +x a", &["a"]),
        ("rm a", &["a"]),
        ("mv a b", &["a", "b"]),
        ("touch empty", &["empty"]),
        ("ln -s a link", &["link"]),
        (r"printf '\0\1' > binary", &["binary"]),
        ("echo 1 > out; git add -f out", &["out"]),
    ] {
        let task = Task::new("");
        task.turn(&format!("{change}; git add -A; git commit -qm agent"));
        task.stops_at(paths);
        let tree = task.sh("belay accept --all >&2; git rev-parse HEAD^{tree}");
        task.merge(&[]);
        assert_eq!(says(&task.machine, "git rev-parse main^{tree}"), tree, "{change}");
    }
}

#[test]
fn what_was_committed_and_never_shown_does_not_land() {
    let task = Task::new("");
    task.turn("git rm -q --cached a; git commit -qm agent");
    assert!(task.stops_at(&["a"]).contains("never shown"));

    let task = Task::new("");
    task.turn("echo hidden >> a; git commit -qam agent; seq 9 > a");
    task.merge(&[]);
    assert_eq!(task.main("a"), "1 2 3 4 5 6 7 8 9");

    let machine = project("mkdir app; echo 1 > app/f; git add .; git commit -qm app");
    let (id, folder) = worktree(&machine, &["app"]);
    let task = Task { machine, id, folder };
    task.turn("echo 2 > f; echo 10 >> ../a; git commit -qam agent");
    task.sh("belay accept --all");
    assert!(
        task.machine
            .error(3, &["finish", "--merge", "-s", &task.id])
            .to_string()
            .contains("a: lies outside")
    );
}

#[test]
fn the_users_own_commits_and_uncommitted_pending_lines_stop_nothing() {
    let task = Task::new("");
    task.sh("sed -i s/2/mine/ a; git commit -qam mine");
    task.turn("sed -i s/8/pending/ a");
    let report = task.merge(&[]);
    assert_eq!(task.main("a"), "1 mine 3 4 5 6 7 8 9");
    assert_eq!((&report["removed"], task.sh("sed -n 8p a")), (&json!(false), "pending".into()));
}

#[test]
fn an_edit_by_hand_to_an_accepted_line_stops_nothing_and_one_that_takes_a_line_back_counts() {
    let task = Task::new("");
    task.turn(TWO_LINES);
    task.sh("belay accept --all; sed -i s/kept/fixed/ a");
    task.merge(&[]);
    assert_eq!(task.sh("sed -n 2p a"), "fixed");

    let task = Task::new("");
    task.turn(TWO_LINES);
    task.sh("sed -i s/dropped/8/ a; belay accept --all");
    task.merge(&[]);
    assert_eq!(task.main("a"), "1 kept 3 4 5 6 7 8 9");
}

#[test]
fn a_revert_that_waits_for_the_turn_stops_it() {
    let task = Task::new("");
    task.turn(TWO_LINES);
    task.sh("belay accept --all; belay start -- sh -c 'while :; do echo working; sleep 0.1; done'");
    assert!(task.sh("belay --json revert --turn 1 --after-turn").contains(r#""held":true"#));
    assert_eq!(task.machine.error(1, &["finish", "--merge", "-s", &task.id])["code"], "busy");
    assert_eq!(task.main("a"), "1 2 3 4 5 6 7 8 9");
}

#[test]
fn the_bases_work_that_the_agent_merged_is_not_the_agents() {
    let task = Task::new("");
    task.turn("sed -i s/2/agent/ a; git commit -qam agent");
    task.sh("belay accept --all");
    task.machine.sh("sed -i s/8/base/ a; echo 1 > b; git add .; git commit -qm base").ok();
    task.turn("git merge -q --no-edit main");
    assert_eq!(
        task.preview_merge().patches.iter().map(|it| (it.added, it.removed)).collect::<Vec<_>>(),
        [(1, 1)]
    );
    task.turn("sed -i s/5/later/ a; git commit -qam later");
    task.stops_at(&["a"]);
    task.decide("accept", 5);
    task.merge(&[]);
    assert_eq!([task.main("a"), task.main("b")], ["1 agent 3 4 later 6 7 base 9", "1"]);
}

#[test]
fn the_bases_lines_are_gits_also_in_a_file_that_the_same_turn_edited() {
    for script in [
        "sed -i s/2/agent/ a; git commit -qam agent; git merge -q --no-edit main",
        "sed -i s/2/agent/ a; git commit -qam agent; git rebase -q main",
        "git merge -q main; sed -i s/2/agent/ a",
    ] {
        let task = Task::new("");
        task.machine.sh("sed -i s/8/base/ a; git commit -qam base").ok();
        task.turn(script);
        let hunks = &task.machine.json(&["diff", "-s", &task.id])[0]["hunks"];
        assert_eq!(column(hunks, "origins"), json!([[1], [1, "git"]]), "{script}");
    }
}

#[test]
fn a_merge_that_drops_the_bases_work_stops_it_unless_the_user_saw_that_go() {
    let base = "echo base >> a; echo 1 > b; git add .; git commit -qm base";
    let task = Task::new("");
    task.machine.sh(base).ok();
    task.turn("git merge -q --no-edit -s ours main");
    assert!(task.stops_at(&["a", "b"]).contains("takes back"));

    let task = Task::new("");
    task.machine.sh(base).ok();
    for script in ["git merge -q main", "seq 9 > a; rm b; git commit -qam agent"] {
        task.turn(script);
        task.sh("belay accept --all");
    }
    task.merge(&[]);
    assert_eq!(says(&task.machine, "tail -1 a; ls"), "9 a");
}

#[test]
fn filters_and_line_endings_neither_hide_a_line_nor_stop_accepted_ones() {
    let lossy =
        "git config filter.x.clean 'grep -v output'; echo 'a filter=x' > .git/info/attributes";
    for setting in [lossy, "git config core.autocrlf true", "git config core.filemode false"] {
        let task = Task::new(setting);
        task.turn("sed -i s/2/agent/ a; echo output >> a; chmod +x a; git commit -qam agent");
        task.stops_at(&["a"]);
        task.sh("belay accept --all");
        task.turn("sed -i s/8/pending/ a");
        task.merge(&[]);
        assert!(task.main("a").starts_with("1 agent 3 4 5 6 7 8 9"), "{setting}");
    }
}

/// Filters whose output does not have the file's lines: a pointer, a binary file, and lines with a sum of them all.
const OPAQUE_FILTERS: [&str; 3] = [
    "git lfs install --local; git lfs track a",
    r"git config filter.x.clean 'tr \\n \\0'; git config filter.x.smudge 'tr \\0 \\n'",
    r#"git config filter.x.clean 't=$(cat); echo "$t"; echo "$t" | wc -c'; git config filter.x.smudge 'sed \$d'"#,
];

/// A task in a project in which `a` goes through the filter that `setting` sets up.
fn filtered(setting: &str) -> Task {
    let machine = project("echo 'a filter=x' > .gitattributes");
    machine.install("git-lfs", r#"exec /usr/bin/git-lfs "$@""#);
    machine
        .sh(&format!(
            "set -e; {setting}; git add --renormalize .; git add .; git commit -qm filter"
        ))
        .ok();
    let (id, folder) = worktree(&machine, &[".", "--title", "task"]);
    Task { machine, id, folder }
}

#[test]
fn under_any_filter_the_users_uncommitted_edit_stops_nothing_and_an_unreviewed_line_does() {
    let adds_a_sum = r#"git config filter.x.smudge 't=$(cat); echo "$t"; echo "sum $(echo "$t" | wc -c)"'
        git config filter.x.clean 'sed /^sum/d'"#;
    for setting in OPAQUE_FILTERS.into_iter().chain([adds_a_sum]) {
        let task = filtered(setting);
        task.turn("sed -i '2s/2/agent/; 4s/4/unreviewed/' a; git commit -qam agent");
        task.sh("sed -i 8s/8/mine/ a");
        task.decide("accept", 8);
        task.decide("accept", 2);
        assert!(task.stops_at(&["a"]).contains("not reviewed"), "{setting}");
        task.decide("revert", 4);
        task.merge(&[]);
        assert_eq!(says(&task.machine, "head -9 a"), "1 agent 3 4 5 6 7 8 9", "{setting}");
        assert_eq!(task.sh("sed -n 8p a"), "mine");
    }
}

#[test]
fn under_any_filter_the_bases_lines_may_be_merged_but_not_dropped() {
    for setting in OPAQUE_FILTERS {
        let task = filtered(setting);
        task.machine.sh("sed -i 8s/8/base/ a; git commit -qam base").ok();
        task.turn(
            "sed -i 2s/2/agent/ a; git commit -qam agent; git merge -q --no-edit -s ours main",
        );
        task.turn("sed -i 4s/4/later/ a; git commit -qam later");
        task.sh("belay accept --all");
        assert!(task.stops_at(&["a"]).contains("takes back"), "{setting}");
        task.turn("sed -i 8s/8/base/ a; git commit -qam mended");
        task.merge(&[]);
        assert_eq!(says(&task.machine, "cat a"), "1 agent 3 later 5 6 7 base 9", "{setting}");
    }
}

#[test]
fn a_line_that_a_checkout_would_hide_stops_it() {
    let task =
        filtered("git config filter.x.clean cat; git config filter.x.smudge 'sed /hidden/d'");
    task.turn("sed -i '2s/2/agent/; 5a hidden' a; git commit -qam agent");
    task.decide("accept", 2);
    task.stops_at(&["a"]);
}

#[test]
fn the_landing_is_the_diff_that_the_merge_makes_and_goes_stale_with_the_branch() {
    let task = Task::new("");
    task.turn(TWO_LINES);
    task.decide("accept", 2);
    task.decide("revert", 8);
    task.machine.sh("sed -i s/5/main/ a; git commit -qam main").ok();
    let objects = says(&task.machine, "git count-objects");
    let first = task.preview_merge();
    assert_eq!(says(&task.machine, "git count-objects"), objects);

    task.turn("echo 1 > b");
    task.sh("belay accept --all");
    let finish = |token: &str| {
        let request = Finish {
            session: task.id.parse().unwrap(),
            commit: Some(FinishCommit::default()),
            merge: true,
            unreviewed: None,
            expect: Some(token.into()),
            remove: false,
            discard: Vec::new(),
            env: None,
        };
        task.machine.client().call(&request)
    };
    assert_eq!(finish(&first.token).unwrap_err().code, ErrorCode::Stale);
    let MergePreview { patches, token, .. } = task.preview_merge();
    finish(&token).unwrap();
    let landed = task.machine.sh("git diff main^ main | sed '/^diff/,/^+++/d'").ok().stdout;
    assert_eq!(patches.into_iter().map(|it| it.text).collect::<String>(), landed);
}

#[test]
fn a_conflict_that_the_agent_settled_for_its_own_side_stops_it() {
    for settling in ["git merge -q --no-edit -X ours main", "git rebase -q -X theirs main"] {
        let task = Task::new("");
        task.turn("sed -i s/2/agent/ a; git commit -qam agent");
        task.sh("belay accept --all");
        task.machine.sh("sed -i s/2/base/ a; git commit -qam base").ok();
        task.turn(settling);
        assert!(task.stops_at(&["a"]).contains("takes back"), "{settling}");

        task.turn("sed -i s/agent/both/ a");
        task.sh("belay accept --all");
        task.merge(&[]);
        assert_eq!(task.main("a"), "1 both 3 4 5 6 7 8 9");
    }
}

#[test]
fn the_bases_edit_to_a_file_that_the_agent_renamed_follows_it() {
    let task = Task::new("");
    task.turn("git mv a z; git commit -qm agent");
    task.sh("belay accept --all");
    task.machine.sh("sed -i s/8/base/ a; git commit -qam base").ok();
    task.turn("git merge -q --no-edit main");
    task.sh("belay accept --all");
    task.merge(&[]);
    assert_eq!(says(&task.machine, "ls; cat z"), "z 1 2 3 4 5 6 7 base 9");
}

#[test]
fn what_was_taken_out_of_the_base_does_not_come_back_unasked() {
    let start = "echo 1 > dump; echo 1 > b; git add .; git commit -qm second";
    let task = Task::new(start);
    task.turn("sed -i s/2/agent/ a; git commit -qam agent");
    task.sh("belay accept --all");
    task.machine.sh("git rm -q dump; git commit -q --amend -m second").ok();
    assert!(task.stops_at(&["dump"]).contains("brings back"));
    task.sh("git rebase -q --onto main HEAD~");
    task.merge(&[]);
    assert_eq!(says(&task.machine, "ls; sed -n 2p a"), "a b agent");

    let task = Task::new(start);
    task.machine.sh("git commit -q --amend -m reworded").ok();
    task.merge(&[]);
}

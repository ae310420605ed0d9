//! What is protected, and what is said about the rest.

use serde_json::json;

use crate::harness::{Machine, column};
use crate::review::{changes, picture, warnings};

const MIB: u64 = 1 << 20;

fn resize(machine: &Machine, path: &str, size: u64) {
    std::fs::File::options()
        .create(true)
        .append(true)
        .open(machine.workspace.join(path))
        .unwrap()
        .set_len(size)
        .unwrap();
}

#[test]
fn ignored_folders_caches_and_swap_files_are_left_out_but_small_and_tracked_files_are_not() {
    let machine = Machine::new();
    machine.sh("git init -q; printf 'build/\\n.env\\n' > .gitignore; mkdir -p build/keep; echo 1 > build/keep/tracked; echo 1 > build/out
        echo 1 > .env; git add -f build/keep/tracked").ok();
    machine.new_session();
    machine.turn("echo 2 > .env; echo 2 > build/out; echo 2 > build/keep/tracked; echo 2 > build/keep/new; echo 2 > .a.swp
        mkdir -p node_modules/x cache; echo 2 > node_modules/x/y; touch cache/CACHEDIR.TAG; echo 2 > .git/junk");
    assert_eq!(changes(&machine, &[]), [".env modified [1]", "build/keep/tracked modified [1]"]);
    machine.json(&["revert", "--all"]);
    assert_eq!(
        [".env", "build/keep/tracked", "build/out"].map(|path| machine.read(path)),
        ["1\n", "1\n", "2\n"]
    );
}

#[test]
fn a_path_stays_protected_when_the_agent_ignores_it() {
    let machine = Machine::with_session(&[("src/a", "1\n")]);
    machine.turn("echo src > .gitignore");
    machine.turn("echo 2 > src/a; echo 2 > src/b");
    assert_eq!(
        changes(&machine, &[]),
        [".gitignore added [1]", "src/a modified [2]", "src/b added [2]"]
    );
}

#[test]
fn bringing_back_an_ignore_file_deletes_nothing_that_it_covered() {
    let machine =
        Machine::with_session(&[(".gitignore", "data/\n*.bin\n"), ("data/deep/rows", "1\n")]);
    resize(&machine, "model.bin", 2 * MIB);
    machine.json(&["accept", "--all", "--others"]);
    let before = picture(&machine);
    machine.turn(": > .gitignore");
    assert_eq!(changes(&machine, &[]), [".gitignore modified [1]"]);
    machine.json(&["revert", "--all"]);
    assert_eq!(picture(&machine), before);
}

#[test]
fn an_ignored_folder_under_a_new_name_is_not_deleted_as_an_addition() {
    let machine = Machine::with_session(&[(".gitignore", "data/\n"), ("data/rows", "1\n")]);
    machine.turn("mv data moved");
    assert_eq!(changes(&machine, &[]), ["data/ deleted [1]"]);
    assert_eq!(machine.json(&["revert", "--all"])["left"], json!(["data/"]));
    assert_eq!(machine.read("moved/rows"), "1\n");
}

#[test]
fn changes_to_what_has_no_copy_are_listed_and_never_reverted() {
    let machine = Machine::new();
    for name in ["cut", "lost"] {
        resize(&machine, name, 101 * MIB);
    }
    machine.new_session();
    machine.turn("mv lost ../away; echo short > cut");
    resize(&machine, "new", 101 * MIB);
    assert_eq!(
        changes(&machine, &[]),
        ["cut modified [1]", "lost deleted [1]", "new added [outside]"]
    );
    assert_eq!(column(&machine.json(&["changes"]), "restorable"), json!([false, false, false]));
    assert_eq!(warnings(&machine, "lost"), json!(["too-large"]));
    assert_eq!(
        machine.json(&["revert", "--all", "--others"])["left"],
        json!(["cut", "lost", "new"])
    );
    assert!(machine.exists("cut") && machine.exists("new"));
    machine.json(&["accept", "--all", "--others"]);
    assert!(changes(&machine, &[]).is_empty());
}

#[test]
fn a_file_that_outgrew_the_limit_is_saved_before_it_is_reverted() {
    let machine = Machine::with_session(&[("log", "start\n")]);
    resize(&machine, "log", 101 * MIB);
    machine.json(&["revert", "log", "--others"]);
    assert_eq!(machine.read("log"), "start\n");
    machine.json(&["undo"]);
    assert_eq!(machine.workspace.join("log").metadata().unwrap().len(), 101 * MIB);
}

#[test]
fn files_in_nested_repositories_are_reviewed_and_no_git_folder_is_touched() {
    let machine = Machine::new();
    machine.sh("git init -q; git init -q inner; echo 1 > inner/a; mkdir module; echo 'gitdir: ../.git' > module/.git; echo 1 > module/b").ok();
    machine.new_session();
    let before = picture(&machine);
    machine.turn("echo 2 > inner/a; echo 2 > module/b");
    assert_eq!(changes(&machine, &[]), ["inner/a modified [1]", "module/b modified [1]"]);
    machine.json(&["revert", "--all"]);
    assert_eq!(picture(&machine), before);
}

#[test]
fn an_edit_that_keeps_size_and_modification_time_is_seen() {
    let machine = Machine::with_session(&[("a", "1\n")]);
    machine.turn("true");
    machine.turn("cp -p a ../time; echo 2 > a; touch -r ../time a");
    assert_eq!(changes(&machine, &[]), ["a modified [2]"]);
}

#[test]
fn a_folder_that_was_moved_away_is_not_recorded_as_deleted() {
    let machine = Machine::with_session(&[("a", "1\n")]);
    machine.turn("echo 2 > a");
    let away = machine.root.join("away");
    std::fs::rename(&machine.workspace, &away).unwrap();
    let ran = crate::harness::run(
        machine.command(&["--json", "revert", "--all", "-s", "1"]).current_dir(&machine.root),
    );
    assert_eq!((ran.status, &ran.json()["error"]["code"]), (1, &json!("not-found")));
    std::fs::rename(&away, &machine.workspace).unwrap();
    assert_eq!(changes(&machine, &[]), ["a modified [1]"]);
}

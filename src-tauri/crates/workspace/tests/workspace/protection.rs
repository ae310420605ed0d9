//! What is protected, and what happens to the rest.

use belay_review::Kind;
use belay_workspace::Action;

use crate::harness::*;

/// A session that protects at most 1 MiB of what git ignores.
fn with_small_budget(script: &str) -> Project {
    Folder::after(script).open_with_budget(MIB)
}

#[test]
fn build_output_caches_and_swap_files_are_left_out_but_tracked_files_in_them_are_not() {
    let project = Folder::after("git init -q; printf 'build/\\n.env\\n' > .gitignore; mkdir -p build/keep; echo 1 > build/keep/tracked; echo 1 > build/out
        echo 1 > .env; git add -f build/keep/tracked").open();
    project.turn("echo 2 > .env; echo 2 > build/out; echo 2 > build/keep/tracked; echo 2 > build/keep/new; echo 2 > .a.swp
        mkdir -p node_modules/x cache; echo 2 > node_modules/x/y; touch cache/CACHEDIR.TAG; echo 2 > .git/junk");
    assert_eq!(project.changes(), [".env modified [1]", "build/keep/tracked modified [1]"]);
    project.apply(&revert("."));
    assert_eq!(
        [".env", "build/keep/tracked", "build/out"].map(|path| project.read(path)),
        ["1\n", "1\n", "2\n"]
    );
}

#[test]
fn ignored_data_is_listed_and_comes_back() {
    for script in
        ["echo 2 > data/a; rm data/b", "rm -rf data", "echo 2 >> rows.db", "git clean -qfdx"]
    {
        let project = Folder::after("git init -q; printf 'data/\\nlater/\\n*.db\\n' > .gitignore; git add .; mkdir -p data/build; echo 1 > data/a
            echo 1 > data/b; echo 1 > data/build/c; head -c 1200000 /dev/urandom > rows.db").open();
        project.sh("mkdir later; echo 1 > later/a");
        let files = || {
            ["data/a", "data/b", "data/build/c", "later/a", "rows.db"].map(|it| project.bytes(it))
        };
        let before = files();
        project.turn(script);
        assert!(project.changes().iter().any(|change| change.ends_with("[1]")), "{script}");
        assert_eq!(left(project.apply(&Action::RevertTurn(1))), [""; 0]);
        assert!(files() == before, "{script}");
    }
}

#[test]
fn what_has_no_copy_goes_back_to_its_name() {
    for script in
        ["mv data/a data/b", "mv data/a taken", "mv data moved", "mkdir new; mv data new/"]
    {
        let project = with_small_budget(
            "echo data/ > .gitignore; mkdir data; head -c 2000000 /dev/urandom > data/a",
        );
        let before = project.picture();
        project.turn(script);
        assert_eq!(
            Vec::from_iter(project.listed().iter().map(|it| it.kind)),
            [Kind::Renamed],
            "{script}"
        );
        project.apply(&revert("."));
        assert_eq!(project.picture(), before, "{script}");
    }
}

#[test]
fn a_turn_that_lost_something_keeps_its_new_files_until_the_user_chooses() {
    for revert in &both_reverts() {
        let project = with_small_budget(
            "echo data/ > .gitignore; mkdir data; truncate -s 2M data/a; echo 1 > b",
        );
        project.turn("tar cf packed.tar data; rm -r data; echo 2 > b");
        assert_eq!(project.conflicts(revert, &[]), ["packed.tar"]);
        assert_eq!(
            left(project.apply_with(revert, &[Flag::SkipConflicts])),
            ["data/a", "packed.tar"]
        );
        assert!(project.exists("packed.tar") && project.read("b") == "1\n");
    }
}

#[test]
fn git_and_belay_agree_on_what_a_pattern_means() {
    let project = Folder::after("git init -q; echo '{dist,src}/' > .gitignore; echo 'target/' > .git/info/exclude; mkdir dist src target").open();
    project.turn("echo 1 > src/a; echo 1 > dist/a; echo 1 > target/a");
    assert_eq!(project.changes(), ["dist/a added [1]", "src/a added [1]"]);
}

#[test]
fn an_ignored_file_that_a_program_writes_to_is_left_and_named() {
    let project =
        Project::with_files(&[(".gitignore", "*.log\n"), ("a", "1\n"), ("server.log", "1\n")]);
    let _server = std::fs::File::options().append(true).open(project.path.join("server.log"));
    project.turn("echo 2 > a; echo 2 >> server.log");
    assert_eq!(left(project.apply(&revert("."))), ["server.log"]);
    assert_eq!([project.read("a"), project.read("server.log")], ["1\n", "1\n2\n"]);
}

#[test]
fn a_path_stays_protected_when_the_agent_ignores_it() {
    let project = Project::with_files(&[("src/a", "1\n")]);
    project.turn("echo src > .gitignore");
    project.turn("echo 2 > src/a; echo 2 > src/b");
    assert_eq!(
        project.changes(),
        [".gitignore added [1]", "src/a modified [2]", "src/b added [2]"]
    );
}

#[test]
fn bringing_back_an_ignore_file_deletes_nothing_that_it_covered() {
    let project =
        Project::with_files(&[(".gitignore", "data/\n*.bin\n"), ("data/deep/rows", "1\n")]);
    project.sh("truncate -s 2M model.bin");
    project.apply_with(&accept("."), &[Flag::Others]);
    let before = project.picture();
    project.turn(": > .gitignore");
    assert_eq!(project.changes(), [".gitignore modified [1]"]);
    project.apply(&revert("."));
    assert_eq!(project.picture(), before);
}

#[test]
fn a_file_that_outgrew_the_limit_is_saved_before_it_is_reverted() {
    let project = with_small_budget("echo start > log");
    project.sh("truncate -s 101M log");
    project.apply_with(&revert("log"), &[Flag::Others]);
    assert_eq!(project.read("log"), "start\n");
    project.apply(&Action::Undo(None));
    assert_eq!(project.path.join("log").metadata().unwrap().len(), 101 * MIB);
}

#[test]
fn files_in_nested_repositories_are_reviewed_and_no_git_folder_is_touched() {
    let project = Folder::after("git init -q; git init -q inner; echo 1 > inner/a; mkdir module; echo 'gitdir: ../.git' > module/.git; echo 1 > module/b").open();
    let before = project.picture();
    project.turn("echo 2 > inner/a; echo 2 > module/b");
    assert_eq!(project.changes(), ["inner/a modified [1]", "module/b modified [1]"]);
    project.apply(&revert("."));
    assert_eq!(project.picture(), before);
}

#[test]
fn an_edit_that_keeps_size_and_modification_time_is_seen() {
    let project = Project::with_files(&[("a", "1\n")]);
    project.turn("true");
    project.turn("cp -p a ../time; echo 2 > a; touch -r ../time a");
    assert_eq!(project.changes(), ["a modified [2]"]);
}

#[test]
fn a_listed_file_that_was_renamed_and_cannot_go_back_is_named_by_both_names() {
    let project = with_small_budget("printf 'huge\nnew\n' > .gitignore; truncate -s 3M huge");
    project.turn("chmod 600 huge; mv huge new");
    assert_eq!(left(project.apply(&Action::RevertTurn(1))), ["huge", "new"]);
    assert!(project.exists("new"));
}

#[test]
fn a_listed_file_that_was_moved_over_another_is_not_overwritten_unasked() {
    let project = with_small_budget("printf mine > small");
    project.sh("truncate -s 101M large");
    project.apply(&accept("."));
    project.turn("mv large small");
    for revert in &both_reverts() {
        assert_eq!(project.conflicts(revert, &[]), ["small"]);
        assert_eq!(project.path.join("small").metadata().unwrap().len(), 101 * MIB);
    }
}

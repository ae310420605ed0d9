//! Taking back a turn, and restoring the files to one.

use belay_workspace::Action;

use crate::harness::*;

#[test]
fn a_reverted_turn_that_a_restore_brought_back_can_be_reverted_again() {
    let project = Project::with_files(&[("a", "1\n"), ("b", "1\n")]);
    project.turn("echo agent >> a");
    project.turn("echo agent >> b");
    for _ in 0..2 {
        project.apply(&Action::RevertTurn(1));
        assert_eq!([project.read("a"), project.read("b")], ["1\n", "1\nagent\n"]);
        project.apply(&Action::Restore(2));
        assert_eq!(project.read("a"), "1\nagent\n");
    }
}

#[test]
fn a_turn_that_later_work_overlaps_is_a_conflict_and_nothing_is_written() {
    let project = Project::with_files(&[("a", "1\n"), ("b", "1\n")]);
    project.turn("echo agent > a; echo agent > b");
    project.write("a", "user\n");
    for flags in [&[][..], &[Flag::Others]] {
        assert_eq!(project.conflicts(&Action::RevertTurn(1), flags), ["a"]);
    }
    assert_eq!(project.read("b"), "agent\n");
    assert_eq!(left(project.apply_with(&Action::RevertTurn(1), &[Flag::SkipConflicts])), ["a"]);
    assert_eq!([project.read("a"), project.read("b")], ["user\n", "1\n"]);
}

#[test]
fn accepting_a_turn_leaves_what_a_later_turn_changed() {
    let project = Project::with_files(&[("a", "1\n"), ("b", "1\n")]);
    project.turn("echo 2 > a; echo 2 > b");
    project.turn("echo 3 > b");
    assert_eq!(left(project.apply(&accept_turn(1))), ["b"]);
    assert_eq!(project.changes(), ["b modified [1,2]"]);
}

#[test]
fn every_turn_can_be_restored_in_any_order() {
    let project = Project::with_files(&[("a", "0\n"), ("folder/b", "0\n")]);
    let mut pictures = vec![project.picture()];
    for script in [
        "echo 1 > a; chmod 700 folder/b",
        "rm -r folder; echo 2 > folder",
        "rm folder a; mkdir -p a/empty; ln -s a link",
    ] {
        project.turn(script);
        pictures.push(project.picture());
    }
    project.apply(&accept_turn(3));
    for turn in [0, 3, 1, 2, 0, 2] {
        project.apply(&Action::Restore(turn as u32));
        assert_eq!(project.picture(), pictures[turn], "turn {turn}");
    }
}

#[test]
fn a_restore_to_the_start_brings_back_the_users_own_file() {
    let project = Project::with_files(&[]);
    project.write("data.csv", "mine\n");
    project.turn("rm data.csv");
    project.apply(&Action::Restore(0));
    assert_eq!((project.read("data.csv"), project.changes()), ("mine\n".into(), vec![]));
}

#[test]
fn a_restore_deletes_nothing_that_was_only_uncovered() {
    let project = Project::with_files(&[(".gitignore", "data/\n"), ("data/rows", "1\n")]);
    let before = project.picture();
    project.turn(": > .gitignore");
    project.turn("echo 2 > data/rows");
    project.apply(&Action::Restore(0));
    assert_eq!(project.picture(), before);
}

//! Accept, revert and undo.

use belay_review::Verdict;
use belay_workspace::Action;

use crate::harness::*;

#[test]
fn reverting_one_hunk_leaves_every_other_byte() {
    let project = Folder::new();
    let files: [(&str, &[u8]); 5] = [
        ("crlf", b"one\r\n2\r\n3\r\nfour\r\n"),
        ("mixed", b"one\r\n2\n3\r\r\nfour\n"),
        ("bom", b"\xef\xbb\xbfone\n2\n3\nfour\n"),
        ("open", b"one\n2\n3\nfour"),
        ("latin", b"one \x99\n2\xe9\n3\nfour\n"),
    ];
    files.iter().for_each(|(name, bytes)| project.write(name, bytes));
    let project = project.open();
    project.turn("LC_ALL=C sed -i 's/one/ONE/;s/four/FOUR/' *");
    for (name, bytes) in files {
        project.apply(&decide_hunk(Verdict::Revert, project.hunks(name)[0].id));
        let at = bytes.windows(4).position(|word| word == b"four").unwrap();
        assert_eq!(project.bytes(name), [&bytes[..at], b"FOUR", &bytes[at + 4..]].concat());
    }
}

#[test]
fn a_turns_change_is_shown_against_what_the_user_had() {
    let project = Project::with_files(&[]);
    project.sh("mkdir data; echo mine > data/edited.csv; echo also > deleted.csv; mkdir inbox");
    let users = project.picture();
    project.turn("echo theirs >> data/edited.csv; rm deleted.csv; echo new > inbox/new");
    assert_eq!(
        project.changes(),
        ["data/edited.csv modified [1]", "deleted.csv deleted [1]", "inbox/new added [1]"]
    );
    project.apply(&revert("."));
    assert_eq!(project.picture(), users);
}

#[test]
fn text_that_comes_back_keeps_its_origin() {
    let project = Project::with_files(&[("a", &numbered(9))]);
    project.turn("sed -i 2s/$/!/ a; echo new > b");
    project.sh("cp a ../stash; seq 9 > a");
    project.turn("true");
    project.sh("cp ../stash a; mv b c");
    assert_eq!(project.changes(), ["a modified [1]", "c added [1]"]);
}

#[test]
fn undo_merges_with_later_edits_and_stops_at_an_overlap() {
    let project = Project::with_files(&[("a", &numbered(9)), ("b", "1\n")]);
    project.turn("sed -i 2s/$/!/ a; echo agent > b");
    project.apply(&revert("."));
    project.sh("sed -i '3s/$/?/;1i top' a; echo user > b");
    assert_eq!(project.conflicts(&Action::Undo(None), &[]), ["b"]);
    project.apply_with(&Action::Undo(None), &[Flag::SkipConflicts]);
    assert!(project.read("a").starts_with("top\n1\n2!\n3?\n4\n"));
    assert_eq!(
        Vec::from_iter(project.hunks("a").chunks(1).map(origins)),
        ["outside", "1", "outside"]
    );
}

#[test]
fn a_revert_follows_no_link() {
    let project =
        Project::with_files(&[("folder/file", "inside\n"), ("../elsewhere/file", "outside\n")]);
    project.turn("rm -r folder; ln -s ../elsewhere folder");
    project.apply(&revert("folder/file"));
    assert_eq!(
        (project.read("folder/file"), project.read("../elsewhere/file")),
        ("inside\n".into(), "outside\n".into())
    );
}

#[test]
fn a_hunk_seen_in_the_middle_of_a_turn_keeps_its_id() {
    let project = Project::with_files(&[("a", &numbered(30))]);
    let turn = project.begin_turn();
    project.sh("sed -i 20s/$/!/ a");
    let seen = project.hunks("a")[0].id;
    project.sh("sed -i 2d a");
    project.workspace.end_turn(turn).unwrap();
    assert_eq!(project.hunks("a")[1].id, seen);
}

#[test]
fn accepting_an_old_change_leaves_newer_work_alone() {
    let mut project = Project::with_files(&[("a", &numbered(20))]);
    let one = project.session;
    let other = project.store.create_session(project.workspace.id(), "Other").unwrap();
    project.turn("sed -i '2s/$/ one/' a");
    project.session = other;
    project.turn("sed -i '18s/$/ other/' a");
    let before = project.picture();
    project.session = one;
    assert_eq!(left(project.apply(&accept("."))), ["a"]);
    assert_eq!(project.picture(), before);
    assert!(project.changes().is_empty());
    project.session = other;
    assert_eq!(project.changes(), ["a modified [1]"]);
}

//! Short histories, each for one rule.

use belay_ids::SessionId;
use belay_review::Verdict::{Accept, Revert};
use belay_review::{Hunk, Origin, RelPath, list};

use crate::model::tree::{self, Node, Tree};
use crate::model::{Action, Options, Subject};
use crate::pure::Pure;

/// One session on a folder of text files.
struct Example(Pure);

/// Each path with its new text, or with none if it is deleted.
type Files<'a> = [(&'a str, Option<&'a str>)];

fn path(name: &str) -> RelPath {
    RelPath::new(name.as_bytes()).unwrap()
}

fn session() -> SessionId {
    SessionId(1)
}

fn changed(mut tree: Tree, files: &Files) -> Tree {
    for (name, text) in files {
        match text {
            Some(text) => tree::put(&mut tree, &path(name), Node::File((*text).into(), 0o644)),
            None => tree::remove(&mut tree, &path(name)),
        }
    }
    tree
}

impl Example {
    fn new(files: &Files) -> Self {
        Self(Pure::open(&changed(Tree::new(), files)))
    }

    fn turn(&mut self, files: &Files) {
        self.0.edit(Some(session()), &changed(self.0.disk(), files));
    }

    fn edit_outside(&mut self, files: &Files) {
        self.0.edit(None, &changed(self.0.disk(), files));
    }

    fn is_conflict(&mut self, action: Action) -> bool {
        !self.0.operate(session(), &action, Options::default())
    }

    #[track_caller]
    fn apply(&mut self, action: Action) {
        assert!(!self.is_conflict(action));
    }

    /// Checks that the folder holds these files, and no others.
    #[track_caller]
    fn assert_files(&self, files: &Files) {
        assert_eq!(self.0.disk(), changed(Tree::new(), files));
    }

    /// Each change, as in `a Modified`.
    fn changes(&self) -> Vec<String> {
        let changes = list(self.0.ledger().pending());
        changes.iter().map(|change| format!("{} {:?}", change.path, change.kind)).collect()
    }

    fn hunks(&self) -> Vec<Hunk> {
        let changes = list(self.0.ledger().pending());
        changes.iter().flat_map(|change| change.state.hunks.clone()).collect()
    }

    /// The origins of each hunk, which must all be turns.
    fn turns(&self) -> Vec<Vec<u32>> {
        let number = |origin: &Origin| match origin {
            Origin::Turn { number, .. } => *number,
            other => panic!("{other:?} is no turn"),
        };
        self.hunks().iter().map(|hunk| hunk.origins.iter().map(number).collect()).collect()
    }
}

/// A line for each word.
fn lines(words: &str) -> String {
    words.split(' ').map(|word| format!("{word}\n")).collect()
}

fn with_nine_lines() -> Example {
    Example::new(&[("a", Some(&lines("1 2 3 4 5 6 7 8 9")))])
}

#[test]
fn an_accepted_turn_can_be_reverted_and_leaves_nothing_pending() {
    let mut example = with_nine_lines();
    example.turn(&[("a", Some(&lines("1 3 4 5 6 7 8 9"))), ("b", Some("new\n"))]);
    example.turn(&[("a", Some(&lines("1 3 4 5 6 7 8 9!")))]);
    example.apply(Action::Path(Accept, path(".")));
    example.apply(Action::Turn(Revert, 1));
    example.assert_files(&[("a", Some(&lines("1 2 3 4 5 6 7 8 9!")))]);
    assert!(example.changes().is_empty());
}

#[test]
fn reverting_a_turn_accepts_no_text_that_nobody_reviewed() {
    let mut example = with_nine_lines();
    for text in ["1 2 added 3 4 5 6 7 8 9", "1 2 3 4 5 6 7 8 9", "1 2 3 4 5 6 7 8"] {
        example.turn(&[("a", Some(&lines(text)))]);
    }
    example.apply(Action::Turn(Revert, 2));
    example.assert_files(&[("a", Some(&lines("1 2 added 3 4 5 6 7 8")))]);
    assert_eq!(example.turns(), [[1], [3]]);
}

#[test]
fn lines_are_never_glued_together() {
    let mut example = Example::new(&[("a", Some("last"))]);
    example.turn(&[("a", Some("last\n"))]);
    example.turn(&[("a", Some("last\nmore\n"))]);
    assert_eq!(example.hunks().len(), 1);
    assert!(example.is_conflict(Action::Turn(Revert, 1)));
}

#[test]
fn changes_that_cancel_each_other_after_a_decision_vanish() {
    let mut example = with_nine_lines();
    for text in ["1 3 4 5 6 7 8 9", "1 3 2 4 5 6 7 8 9", "1 2 4 5 6 7 8 9", "1 2 4 5 6 7 8 9!"] {
        example.turn(&[("a", Some(&lines(text)))]);
    }
    assert_eq!(example.changes(), ["a Modified"]);
    assert_eq!(example.turns().concat(), [1, 3, 2, 4]);
    example.apply(Action::Turn(Accept, 3));
    assert_eq!(example.changes(), ["a Modified"]);
    assert_eq!(example.turns(), [[4]]);
}

#[test]
fn a_file_moved_into_a_folder_comes_back_as_accepted() {
    let mut example = Example::new(&[]);
    example.turn(&[("x.rs", Some("accepted\n"))]);
    example.apply(Action::Path(Accept, path(".")));
    example.turn(&[("x.rs", None), ("x/mod.rs", Some("accepted\nmore\n"))]);
    example.apply(Action::Path(Revert, path(".")));
    example.assert_files(&[("x.rs", Some("accepted\n"))]);
}

#[test]
fn the_users_copy_is_no_rename_of_what_the_agent_removed() {
    let mut example = Example::new(&[("a", Some("text\n"))]);
    example.edit_outside(&[("backup", Some("text\n"))]);
    example.turn(&[("a", None)]);
    example.apply(Action::Path(Revert, path(".")));
    example.assert_files(&[("a", Some("text\n")), ("backup", Some("text\n"))]);
}

#[test]
fn empty_and_unlike_files_are_no_rename() {
    let mut example = Example::new(&[("empty", Some("")), ("old", Some(&lines("1 2 3 4")))]);
    let unlike = lines("1 b c d");
    example.turn(&[("empty", None), ("old", None), ("other", Some("")), ("new", Some(&unlike))]);
    assert_eq!(example.changes(), ["empty Deleted", "new Added", "old Deleted", "other Added"]);
}

#[test]
fn the_name_and_the_edit_are_decided_apart() {
    let [original, edited] = ["1 2 3 4 5 6 7 8 9", "1 2 3 4 five 6 7 8 9"].map(lines);
    for (verdict, hunk, name, text, left) in [
        (Revert, 0, "a", &edited, "a Modified"),
        (Revert, 1, "z", &original, "z Renamed"),
        (Accept, 0, "z", &edited, "z Modified"),
        (Accept, 1, "z", &edited, "z Renamed"),
    ] {
        let mut example = with_nine_lines();
        example.turn(&[("a", None), ("z", Some(&edited))]);
        example.apply(Action::Hunk(verdict, example.hunks()[hunk].id));
        example.assert_files(&[(name, Some(text))]);
        assert_eq!(example.changes(), [left]);
        assert_eq!(example.hunks().len(), 1);
    }
}

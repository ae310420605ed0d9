//! Renamed files and folders, through the list, decisions, reverts of turns and undo.

use belay_review::Verdict;
use belay_workspace::Action;

use crate::harness::*;

fn with_line_five(text: &str) -> String {
    numbered(40).replacen("5\n", &format!("{text}\n"), 1)
}

fn with_file() -> Project {
    Project::with_files(&[("a.txt", &numbered(40))])
}

/// `app`, with dependencies and a repository of its own.
fn with_folder() -> Project {
    let script = "mkdir -p app/lib app/node_modules/x; cd app
        seq 40 > a.txt; echo b > lib/b; : > lib/empty; echo x > node_modules/x/y; git init -q";
    Folder::after(script).open()
}

#[test]
fn a_rename_is_one_change_under_either_name() {
    let project = Project::with_files(&[("old", "text\n")]);
    project.turn("mv old new");
    assert_eq!(project.listed()[0].old_path, Some(path("old")));
    for name in ["old", "new"] {
        project.apply(&revert(name));
        assert!(project.exists("old") && !project.exists("new"));
        project.apply(&Action::Undo(None));
    }
}

#[test]
fn a_renamed_folder_is_one_change_and_takes_everything_along() {
    for revert in [revert("."), Action::RevertTurn(1), revert("web"), Action::Restore(0)] {
        let project = with_folder();
        let before = project.picture();
        project.turn("mv app web");
        assert_eq!(project.changed_paths(), ["web/"]);
        assert_eq!(project.listed()[0].old_path, Some(path("app")));
        let after = project.picture();
        assert_eq!(left(project.apply(&revert)), [""; 0]);
        assert_eq!(project.picture(), before);
        assert!(project.changes().is_empty());
        project.apply(&Action::Undo(None));
        assert_eq!(project.picture(), after);
    }
}

#[test]
fn either_turn_is_reverted_by_itself_in_either_order_and_accepted_or_not() {
    let edit_first = ["sed -i 5s/5/five/ a.txt", "mv a.txt z.txt"];
    let rename_first = ["mv a.txt z.txt", "sed -i 5s/5/five/ z.txt"];
    for (turns, edit, rename) in [(edit_first, 1, 2), (rename_first, 2, 1)] {
        for is_accepted in [false, true] {
            for (turn, name, line) in [(edit, "z.txt", "5"), (rename, "a.txt", "five")] {
                let project = with_file();
                for script in turns {
                    project.turn(script);
                    if is_accepted {
                        project.apply(&accept("."));
                    }
                }
                let before = project.picture();
                project.apply(&Action::RevertTurn(turn));
                assert_eq!(project.sh("ls"), format!("{name}\n"), "{turns:?} {turn}");
                assert_eq!(project.read(name), with_line_five(line));
                assert_eq!(project.changes().len(), usize::from(!is_accepted), "{turns:?} {turn}");
                assert_eq!(project.apply(&Action::RevertTurn(turn)).operation, None);
                project.apply(&Action::Undo(None));
                assert_eq!(project.picture(), before);
            }
        }
    }
}

#[test]
fn an_undo_follows_a_later_rename() {
    let project = with_file();
    project.turn("sed -i 5s/5/five/ a.txt");
    project.apply(&revert("."));
    project.turn("mv a.txt z.txt; echo 41 >> z.txt");
    project.apply(&Action::Undo(None));
    assert_eq!(
        (project.read("z.txt"), project.exists("a.txt")),
        (with_line_five("five") + "41\n", false)
    );
}

#[test]
fn later_work_in_a_renamed_folder_goes_back_with_it() {
    let project = with_folder();
    project.turn("mv app web");
    project.turn("sed -i 5s/5/five/ web/a.txt; echo new > web/new");
    project.sh("cd web; git add lib; git -c user.name=a -c user.email=a commit -qm mine");
    assert_eq!(project.changed_paths(), ["web/", "web/a.txt", "web/new"]);
    project.apply(&Action::RevertTurn(1));
    assert!(!project.exists("web") && project.exists("app/node_modules/x/y"));
    assert_eq!(project.read("app/a.txt"), with_line_five("five"));
    assert_eq!(project.sh("git -C app log --format=%s && git -C app fsck"), "mine\n");
    assert_eq!(project.changed_paths(), ["app/a.txt", "app/new"]);
}

#[test]
fn accepting_a_folders_rename_leaves_the_edits_in_it() {
    let project = with_folder();
    project.turn("mv app web; sed -i 5s/5/five/ web/a.txt");
    project.apply(&decide_hunk(Verdict::Accept, project.hunks("web")[0].id));
    assert_eq!(project.changes(), ["web/a.txt modified [1]"]);
    project.apply(&revert("."));
    assert_eq!(project.read("web/a.txt"), with_line_five("5"));
}

#[test]
fn a_deleted_file_comes_back_where_its_folder_has_gone() {
    let project = with_folder();
    project.turn("rm app/lib/b");
    project.turn("mv app web");
    project.apply(&Action::RevertTurn(1));
    assert_eq!((project.read("web/lib/b"), project.exists("app")), ("b\n".into(), false));
}

#[test]
fn a_file_whose_old_name_is_taken_keeps_its_new_one_when_conflicts_are_skipped() {
    let project = Project::with_files(&[("old", "1\n2\n3\n")]);
    project.turn("mv old new; echo 4 >> new");
    project.write("old/mine", "mine");
    project.apply_with(&revert("."), &[Flag::SkipConflicts]);
    assert_eq!(
        (project.read("new"), project.read("old/mine")),
        ("1\n2\n3\n4\n".into(), "mine".into())
    );
}

#[test]
fn an_agents_lines_stay_its_own_when_the_user_moves_them_over_a_renamed_file() {
    let project = Project::with_files(&[("old", "1\n2\n3\n4\n")]);
    project.turn("mv old new");
    project.turn("cp new draft; echo agent >> draft");
    project.sh("mv draft new");
    project.turn("echo later >> new; sed -i /agent/d new");
    project.apply_with(&revert("."), &[Flag::Others]);
    assert_eq!(project.read("old"), "1\n2\n3\n4\n");
}

#[test]
fn accepted_work_that_the_user_renames_is_not_the_agents_again() {
    let project = Project::with_files(&[("original", "copied\n")]);
    project.turn("echo new > a; cp original copy");
    project.turn("mv a b; rm copy");
    project.apply(&accept("."));
    project.sh("mv b c; mv original renamed");
    assert_eq!(project.changes(), ["c renamed [outside]", "renamed renamed [outside]"]);
}

#[test]
fn a_renamed_file_stays_when_its_old_name_is_taken() {
    let project = Project::with_files(&[("old", "only copy\n")]);
    project.turn("mv old new");
    project.write("old", "another\n");
    assert_eq!(
        left(project.apply_with(&Action::RevertTurn(1), &[Flag::SkipConflicts])),
        ["new", "old"]
    );
    assert_eq!(project.read("new"), "only copy\n");
}

#[test]
fn a_restore_that_skips_a_files_old_name_leaves_it_under_its_new_one() {
    let project = Project::with_files(&[("old", &numbered(9))]);
    project.turn("mv old new; echo more >> new");
    project.write("old", "the user's\n");
    let outcome = project.apply_with(&Action::Restore(0), &[Flag::SkipConflicts]);
    assert_eq!(left(outcome), ["new", "old"]);
    assert_eq!(project.read("new"), numbered(9) + "more\n");
}

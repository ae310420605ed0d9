//! Renamed files and folders, through the list, decisions, reverts of turns and undo.

use serde_json::json;

use crate::harness::{Machine, column, text};
use crate::review::{changes, picture};

fn numbered(line_five: &str) -> String {
    (1..=40)
        .map(|line| if line == 5 { format!("{line_five}\n") } else { format!("{line}\n") })
        .collect()
}

fn with_file() -> Machine {
    Machine::with_session(&[("a.txt", &numbered("5"))])
}

/// `app`, with dependencies and a repository of its own.
fn with_folder() -> Machine {
    let machine = Machine::new();
    machine.write("app/a.txt", numbered("5"));
    machine.sh("cd app; mkdir -p lib node_modules/x; echo b > lib/b; : > lib/empty; echo x > node_modules/x/y; git init -q").ok();
    machine.new_session();
    machine
}

fn hunk_ids(machine: &Machine, path: &str) -> Vec<String> {
    machine.json(&["diff", path])[0]["hunks"]
        .as_array()
        .unwrap()
        .iter()
        .map(|hunk| text(&hunk["id"]))
        .collect()
}

#[test]
fn a_rename_with_an_edit_is_one_file_with_two_changes() {
    let machine = with_file();
    machine.turn("sed -i 5s/5/five/ a.txt");
    machine.turn("mv a.txt z.txt");
    assert_eq!(column(&machine.json(&["changes"]), "old_path"), json!(["a.txt"]));
    let hunks = &machine.json(&["diff"])[0]["hunks"];
    assert_eq!(column(hunks, "origins"), json!([[2], [1]]));
    assert_eq!(column(hunks, "new_lines"), json!([0, 1]));

    machine.sh("mkdir ../copy; seq 40 > ../copy/a.txt; belay diff > ../patch; cd ../copy; git apply ../patch").ok();
    assert_eq!(
        (machine.read("../copy/z.txt"), machine.exists("../copy/a.txt")),
        (numbered("five"), false)
    );
}

#[test]
fn either_turn_is_reverted_by_itself_in_either_order_and_accepted_or_not() {
    let edit_first = ["sed -i 5s/5/five/ a.txt", "mv a.txt z.txt"];
    let rename_first = ["mv a.txt z.txt", "sed -i 5s/5/five/ z.txt"];
    for (turns, edit, rename) in [(edit_first, "1", "2"), (rename_first, "2", "1")] {
        for is_accepted in [false, true] {
            for (turn, name, line) in [(edit, "z.txt", "5"), (rename, "a.txt", "five")] {
                let machine = with_file();
                for script in turns {
                    machine.turn(script);
                    if is_accepted {
                        machine.json(&["accept", "--all"]);
                    }
                }
                let before = picture(&machine);
                machine.json(&["revert", "--turn", turn]);
                assert_eq!(machine.sh("ls").stdout, format!("{name}\n"), "{turns:?} {turn}");
                assert_eq!(machine.read(name), numbered(line));
                assert_eq!(
                    changes(&machine, &[]).len(),
                    usize::from(!is_accepted),
                    "{turns:?} {turn}"
                );
                assert_eq!(machine.json(&["revert", "--turn", turn])["operation"], json!(null));
                machine.json(&["undo"]);
                assert_eq!(picture(&machine), before);
            }
        }
    }
}

#[test]
fn the_name_and_the_edit_are_decided_apart() {
    for (verdict, hunk, name, line, left) in [
        ("revert", 0, "a.txt", "five", "modified"),
        ("revert", 1, "z.txt", "5", "renamed"),
        ("accept", 0, "z.txt", "five", "modified"),
        ("accept", 1, "z.txt", "five", "renamed"),
    ] {
        let machine = with_file();
        machine.turn("mv a.txt z.txt; sed -i 5s/5/five/ z.txt");
        machine.json(&[verdict, "--id", &hunk_ids(&machine, "z.txt")[hunk]]);
        assert_eq!(machine.read(name), numbered(line));
        assert_eq!(column(&machine.json(&["changes"]), "kind"), json!([left]));
        assert_eq!(hunk_ids(&machine, name).len(), 1);
    }
}

#[test]
fn an_undo_follows_a_later_rename() {
    let machine = with_file();
    machine.turn("sed -i 5s/5/five/ a.txt");
    machine.json(&["revert", "--all"]);
    machine.turn("mv a.txt z.txt; echo 41 >> z.txt");
    machine.json(&["undo"]);
    assert_eq!(
        (machine.read("z.txt"), machine.exists("a.txt")),
        (numbered("five") + "41\n", false)
    );
}

#[test]
fn empty_and_unlike_files_are_no_rename() {
    let machine = Machine::with_session(&[("empty", ""), ("old", "1\n2\n3\n4\n")]);
    machine.turn("rm empty old; : > other; printf '1\\nb\\nc\\nd\\n' > new");
    assert_eq!(
        column(&machine.json(&["changes"]), "kind"),
        json!(["deleted", "added", "deleted", "added"])
    );
}

#[test]
fn a_renamed_folder_is_one_change_and_takes_everything_along() {
    for revert in [
        &["revert", "--all"][..],
        &["revert", "--turn", "1"],
        &["revert", "web"],
        &["restore", "--turn", "0"],
    ] {
        let machine = with_folder();
        let before = picture(&machine);
        machine.turn("mv app web");
        let listed = machine.json(&["changes"]);
        assert_eq!(
            [column(&listed, "path"), column(&listed, "old_path")],
            [json!(["web/"]), json!(["app/"])]
        );
        let after = picture(&machine);
        assert_eq!(machine.json(revert)["left"], json!([]), "{revert:?}");
        assert_eq!(picture(&machine), before);
        assert!(changes(&machine, &[]).is_empty());
        machine.json(&["undo"]);
        assert_eq!(picture(&machine), after);
    }
}

#[test]
fn later_work_in_a_renamed_folder_goes_back_with_it() {
    let machine = with_folder();
    machine.turn("mv app web");
    machine.turn("sed -i 5s/5/five/ web/a.txt; echo new > web/new");
    machine.sh("cd web; git add lib; git -c user.name=a -c user.email=a commit -qm mine").ok();
    assert_eq!(
        column(&machine.json(&["changes"]), "path"),
        json!(["web/", "web/a.txt", "web/new"])
    );
    machine.json(&["revert", "--turn", "1"]);
    assert!(!machine.exists("web") && machine.exists("app/node_modules/x/y"));
    assert_eq!(machine.read("app/a.txt"), numbered("five"));
    assert_eq!(machine.sh("git -C app log --format=%s && git -C app fsck").ok().stdout, "mine\n");
    assert_eq!(column(&machine.json(&["changes"]), "path"), json!(["app/a.txt", "app/new"]));
}

#[test]
fn accepting_a_folders_rename_leaves_the_edits_in_it() {
    let machine = with_folder();
    machine.turn("mv app web; sed -i 5s/5/five/ web/a.txt");
    machine.json(&["accept", "--id", &hunk_ids(&machine, "web")[0]]);
    assert_eq!(changes(&machine, &[]), ["web/a.txt modified [1]"]);
    machine.json(&["revert", "--all"]);
    assert_eq!(machine.read("web/a.txt"), numbered("5"));
}

#[test]
fn a_deleted_file_comes_back_where_its_folder_has_gone() {
    let machine = with_folder();
    machine.turn("rm app/lib/b");
    machine.turn("mv app web");
    machine.json(&["revert", "--turn", "1"]);
    assert_eq!((machine.read("web/lib/b"), machine.exists("app")), ("b\n".into(), false));
}

#[test]
fn a_file_whose_old_name_is_taken_keeps_its_new_one_when_conflicts_are_skipped() {
    let machine = Machine::with_session(&[("old", "1\n2\n3\n")]);
    machine.turn("mv old new; echo 4 >> new");
    machine.write("old/mine", "mine");
    machine.json(&["revert", "--all", "--skip-conflicts"]);
    assert_eq!(
        (machine.read("new"), machine.read("old/mine")),
        ("1\n2\n3\n4\n".into(), "mine".into())
    );
}

#[test]
fn an_agents_lines_stay_its_own_when_the_user_moves_them_over_a_renamed_file() {
    let machine = Machine::with_session(&[("old", "1\n2\n3\n4\n")]);
    machine.turn("mv old new");
    machine.turn("cp new draft; echo agent >> draft");
    machine.sh("mv draft new").ok();
    machine.turn("echo later >> new; sed -i /agent/d new");
    machine.json(&["revert", "--all", "--others"]);
    assert_eq!(machine.read("old"), "1\n2\n3\n4\n");
}

//! Accept, revert and undo, on real folders.

use belay_ids::SessionId;
use serde_json::{Value, json};

use crate::harness::{Machine, column, text};

/// `path kind origins` for each change, as one line.
pub fn changes(machine: &Machine, arguments: &[&str]) -> Vec<String> {
    let line = |change: &Value| {
        format!("{} {} {}", text(&change["path"]), text(&change["kind"]), change["origins"])
            .replace('"', "")
    };
    machine.json(&[&["changes"], arguments].concat()).as_array().unwrap().iter().map(line).collect()
}

/// Every name, type, mode, link target and byte in the workspace.
pub fn picture(machine: &Machine) -> Vec<(std::path::PathBuf, u32, Vec<u8>)> {
    use std::os::unix::ffi::OsStringExt;
    use std::os::unix::fs::MetadataExt;
    let (mut found, mut folders) = (Vec::new(), vec![machine.workspace.clone()]);
    while let Some(folder) = folders.pop() {
        for path in folder.read_dir().unwrap().map(|entry| entry.unwrap().path()) {
            let metadata = path.symlink_metadata().unwrap();
            folders.extend(metadata.is_dir().then(|| path.clone()));
            let target = path.read_link().map(|target| target.into_os_string().into_vec());
            let bytes = target.or_else(|_| std::fs::read(&path)).unwrap_or_default();
            found.push((
                path.strip_prefix(&machine.workspace).unwrap().into(),
                metadata.mode(),
                bytes,
            ));
        }
    }
    found.sort();
    found
}

pub fn ids(machine: &Machine, path: &str) -> Vec<String> {
    machine.json(&["diff", path])[0]["hunks"]
        .as_array()
        .unwrap()
        .iter()
        .map(|hunk| text(&hunk["id"]))
        .collect()
}

pub fn warnings(machine: &Machine, path: &str) -> Value {
    let changes = machine.json(&["changes"]);
    column(
        &changes.as_array().unwrap().iter().find(|change| change["path"] == path).unwrap()["warnings"],
        "code",
    )
}

pub fn numbered(lines: u32) -> String {
    (1..=lines).map(|line| format!("{line}\n")).collect()
}

const EVERY_KIND: &str = "sed -i s/one/two/ edited.txt; rm gone.txt; mv old.txt new.txt; echo hi > made.txt
    printf '\\211PNG\\0new' > logo.png; chmod 755 tool.sh; ln -sfn edited.txt link; mkdir -p deep/er empty; echo x > deep/er/x
    rm -r private; rm was-file; mkdir was-file; echo inner > was-file/inner; rm -r was-folder; echo flat > was-folder";

fn with_every_kind() -> Machine {
    let machine = Machine::new();
    machine.sh("echo one > edited.txt; echo gone > gone.txt; echo moved > old.txt; printf '\\211PNG\\0old' > logo.png
        echo tool > tool.sh; ln -s gone.txt link; mkdir -m 700 private; echo secret > private/key; chmod 600 private/key
        echo file > was-file; mkdir was-folder; echo held > was-folder/held").ok();
    machine.new_session();
    machine
}

#[test]
fn shell_edits_of_every_kind_are_listed_and_come_back_byte_for_byte() {
    let machine = with_every_kind();
    let before = picture(&machine);
    machine.turn(EVERY_KIND);
    let (after, listed) = (picture(&machine), changes(&machine, &[]));
    assert_eq!(
        listed,
        [
            "deep/er/x added [1]",
            "edited.txt modified [1]",
            "empty/ added [1]",
            "gone.txt deleted [1]",
            "link modified [1]",
            "logo.png modified [1]",
            "made.txt added [1]",
            "new.txt renamed [1]",
            "private/key deleted [1]",
            "tool.sh modified [1]",
            "was-file deleted [1]",
            "was-file/inner added [1]",
            "was-folder added [1]",
            "was-folder/held deleted [1]",
        ]
    );
    let outcome = machine.json(&["revert", "--all"]);
    assert_eq!(
        outcome["deleted"],
        json!(["deep/er/x", "empty/", "made.txt", "new.txt", "was-file/inner", "was-folder"])
    );
    assert_eq!(picture(&machine), before);
    assert!(changes(&machine, &[]).is_empty());

    machine.json(&["undo"]);
    assert_eq!((picture(&machine), changes(&machine, &[])), (after, listed));
}

#[test]
fn accepting_writes_nothing_and_can_be_undone_after_a_restart() {
    let machine = with_every_kind();
    let before = picture(&machine);
    machine.turn(EVERY_KIND);
    let (after, listed) = (picture(&machine), changes(&machine, &[]));
    let outcome = machine.json(&["accept", "--all"]);
    assert_eq!((&outcome["written"], &outcome["deleted"]), (&json!([]), &json!([])));
    assert!(changes(&machine, &[]).is_empty());
    machine.kill_engine();
    machine.json(&["undo"]);
    assert_eq!((picture(&machine), changes(&machine, &[])), (after, listed));
    machine.json(&["revert", "--all"]);
    assert_eq!(picture(&machine), before);
}

#[test]
fn the_patch_takes_the_baseline_to_the_disk_whatever_the_names() {
    let machine = with_every_kind();
    machine.sh("printf 'a\\r\\nb' > 'crlf \"quoted\".txt'; seq 50 > long; echo x > to-link; : > to-fill").ok();
    machine.json(&["accept", "--all", "--others"]);
    machine.sh("cp -a . ../copy").ok();
    machine.turn(EVERY_KIND);
    machine.turn("rmdir empty; printf 'a\\r\\nc' > crlf*; sed -i '3d;20s/$/!/;50d' long; ln -sf long to-link; echo x > to-fill; : > blank
        echo odd > \"$(printf 'caf\\351 \\n\\t.txt')\"; echo x > '日本 語'; echo y > ' lead'");
    machine.sh("belay diff > ../patch && cd ../copy && git apply ../patch && diff -r --no-dereference . ../workspace && test -x tool.sh").ok();
}

#[test]
fn hunks_are_decided_one_by_one_and_keep_their_ids() {
    let machine = Machine::with_session(&[("a", &numbered(30))]);
    machine.turn("sed -i '2s/.*/two\\nmore/;15d;28s/.*/late/' a");
    let [first, second, third] = &ids(&machine, "a")[..] else { panic!() };
    machine.json(&["accept", "--id", first]);
    machine.json(&["revert", "--id", third]);
    assert_eq!(ids(&machine, "a"), std::slice::from_ref(second));
    assert_eq!(machine.error(3, &["revert", "--id", third])["code"], "stale");
    machine.json(&["revert", "a"]);
    assert_eq!(machine.read("a"), numbered(30).replacen("2\n", "two\nmore\n", 1));
    assert_eq!(machine.json(&["revert", "--all"])["operation"], Value::Null);
    for _ in 0..3 {
        machine.json(&["undo"]);
    }
    assert_eq!(ids(&machine, "a"), [first.clone(), second.clone(), third.clone()]);
}

#[test]
fn a_hunk_that_changed_since_it_was_shown_is_stale() {
    let machine = Machine::with_session(&[("a", "1\n"), ("b", "1\n")]);
    machine.turn("echo 2 > a");
    let (id, token) =
        (ids(&machine, "a").remove(0), text(&machine.json(&["revert", "a", "--dry-run"])["token"]));
    machine.turn("echo 2 > b");
    assert_eq!(
        machine.json(&["revert", "a", "--dry-run", "--expect", &token])["written"],
        json!(["a"])
    );
    machine.turn("echo 3 > a");
    assert_eq!(machine.error(3, &["revert", "--id", &id])["code"], "stale");
    assert_eq!(machine.error(3, &["revert", "a", "--expect", &token])["code"], "stale");
    assert_eq!(machine.read("a"), "3\n");
}

#[test]
fn invisible_changes_are_labelled() {
    let machine = Machine::with_session(&[
        ("crlf", "a\r\nb\r\n"),
        ("mixed", "a\r\nb\nc\r\n"),
        ("bom", "\u{feff}a\n"),
        ("end", "a\n"),
        ("plain", "a\r\n"),
    ]);
    machine.turn("printf 'a\\nb\\n' > crlf; printf 'a\\nb\\nc\\r\\n' > mixed; echo a > bom; printf a > end; printf 'a\\r\\nb\\r\\n' > plain");
    for (name, codes) in [
        ("crlf", json!(["line-endings"])),
        ("mixed", json!(["line-endings"])),
        ("bom", json!(["bom"])),
        ("end", json!(["final-newline"])),
        ("plain", json!([])),
    ] {
        assert_eq!(warnings(&machine, name), codes, "{name}");
    }
}

#[test]
fn one_sessions_revert_never_wipes_anothers_work() {
    let machine = Machine::new();
    let (one, other) = (machine.new_session(), machine.new_session());
    machine.belay(&["run", "-s", &one, "--", "sh", "-c", "echo one > a"]).ok();
    assert_eq!(machine.json(&["revert", "-s", &other, "--all"])["operation"], Value::Null);
    machine.belay(&["run", "-s", &other, "--", "sh", "-c", "echo other >> a"]).ok();
    assert_eq!(changes(&machine, &["-s", &other]), ["a added [1,other]"]);
    assert_eq!(machine.error(3, &["revert", "-s", &other, "--all"])["paths"], json!(["a"]));
    assert_eq!(machine.read("a"), "one\nother\n");
}

#[test]
fn the_users_edits_survive_a_revert_unless_others_are_included() {
    let machine = Machine::with_session(&[("a", &numbered(40)), ("b", "1\n"), ("c", "1\n")]);
    machine.turn("sed -i 2s/$/!/ a; echo agent > b; echo agent > c");
    machine.sh("sed -i 3s/$/?/ a; echo user > b; echo mine > d").ok();
    assert_eq!(
        changes(&machine, &[]),
        ["a modified [1,outside]", "b modified [1,outside]", "c modified [1]", "d added [outside]"]
    );
    let before = picture(&machine);
    let error = machine.error(3, &["revert", "--all"]);
    assert_eq!(
        (&error["code"], &error["paths"], picture(&machine)),
        (&json!("conflict"), &json!(["b"]), before)
    );
    assert_eq!(
        machine.json(&["revert", "--all", "--skip-conflicts"])["left"],
        json!(["a", "b", "d"])
    );
    assert_eq!(
        (machine.read("a"), machine.read("b")),
        (numbered(40).replacen("3\n", "3?\n", 1), "user\n".into())
    );
    machine.json(&["revert", "--all", "--others"]);
    assert_eq!(
        (machine.read("a"), machine.read("b"), machine.exists("d")),
        (numbered(40), "1\n".into(), false)
    );
}

#[test]
fn a_turn_that_writes_over_the_users_edit_is_flagged() {
    let machine = Machine::with_session(&[("a", "1\n")]);
    machine.turn("echo agent > a");
    machine.write("a", "user\n");
    assert_eq!(warnings(&machine, "a"), json!([]));
    machine.turn("echo again > a");
    assert_eq!(warnings(&machine, "a"), json!(["overwrote"]));
}

#[test]
fn a_new_session_takes_over_what_was_left_but_not_the_users_part() {
    let machine = Machine::with_session(&[("a", "original\n")]);
    machine.turn("echo agent > added; echo agent > plain");
    machine.sh("echo user >> added; cp a backup").ok();
    machine.json(&["complete"]);
    machine.new_session();
    machine.turn("rm a");
    assert_eq!(machine.error(3, &["revert", "--all"])["paths"], json!(["added"]));
    machine.json(&["revert", "--all", "--skip-conflicts"]);
    assert!(
        machine.exists("a")
            && machine.exists("backup")
            && machine.exists("added")
            && !machine.exists("plain")
    );
}

#[test]
fn a_file_that_is_being_written_or_has_other_links_is_a_conflict() {
    let machine = Machine::with_session(&[("log", "1\n"), ("linked", "1\n")]);
    machine.turn("echo 2 >> log; echo 2 >> linked; ln linked ../other");
    let mut log =
        std::fs::File::options().append(true).open(machine.workspace.join("log")).unwrap();
    let error = machine.error(3, &["revert", "--all"]);
    assert_eq!(error["paths"], json!(["linked", "log"]));
    assert!(text(&error["message"]).contains("open for writing"));
    std::io::Write::write_all(&mut log, b"3\n").unwrap();
    assert_eq!(machine.read("log"), "1\n2\n3\n");
}

#[test]
fn a_workspace_that_a_turn_deleted_comes_back() {
    let machine = Machine::with_session(&[("src/a", "text\n")]);
    let before = picture(&machine);
    machine.turn("cd ..; rm -r workspace");
    crate::harness::run(
        machine.command(&["revert", "-s", "1", "--all"]).current_dir(&machine.root),
    )
    .ok();
    assert_eq!(picture(&machine), before);
}

#[test]
fn a_mistyped_path_is_an_error() {
    let machine = Machine::with_session(&[("a", "1\n")]);
    assert_eq!(machine.error(1, &["revert", "b"])["code"], "not-found");
    assert_eq!(machine.json(&["revert", "a"])["operation"], Value::Null);
}

#[test]
fn a_turn_is_logged_as_reverted_only_once_all_of_it_is() {
    let machine = Machine::with_session(&[("a", "1\n"), ("b", "1\n")]);
    machine.turn("echo 2 > a; echo 2 > b");
    machine.turn("echo 3 > a");
    let first_row = || machine.belay(&["log"]).ok().stdout.lines().next().unwrap().to_owned();
    machine.json(&["revert", "--turn", "1", "--skip-conflicts"]);
    assert!(first_row().ends_with("partly reverted"), "{}", first_row());
    machine.json(&["revert", "--turn", "2"]);
    machine.json(&["revert", "--turn", "1"]);
    assert!(first_row().ends_with("  reverted"), "{}", first_row());
    assert_eq!([machine.read("a"), machine.read("b")], ["1\n", "1\n"]);
}

#[test]
fn a_clash_says_which_of_its_lines_are_later_work() {
    use belay_protocol::review::{Decide, OperationOptions, Side, Target, Undo, Verdict};
    let machine = Machine::with_session(&[("a", "top\nold\nend\n")]);
    let options = || OperationOptions { explain: Some(true), ..Default::default() };
    let later = |outcome: belay_protocol::review::Outcome| {
        let region = &outcome.conflicts[0].regions[0];
        let Side::Text { text, .. } = &region.current else { panic!("{region:?}") };
        let line = |at: &u32| text.lines().nth(*at as usize).unwrap();
        region.later.iter().map(line).collect::<Vec<_>>().join(" ")
    };
    let revert = |target| {
        let (session, verdict) = (SessionId(1), Verdict::Revert);
        later(
            machine
                .client()
                .call(&Decide { session, verdict, target, options: options() })
                .unwrap(),
        )
    };
    machine.turn(r"sed -i 's/old/a\nb\nc\nd/' a");
    machine.turn("sed -i 's/^b$/second/; 1i first' a");
    machine.sh("sed -i 's/^d$/mine/' a").ok();
    assert_eq!(revert(Target::Turn { number: 1 }), "second mine");
    assert_eq!(revert(Target::All), "mine");

    machine.json(&["revert", "--all", "--others"]);
    machine.write("a", "top\nagain\nend\n");
    let undo = Undo { session: SessionId(1), operation: None, options: options() };
    assert_eq!(later(machine.client().call(&undo).unwrap()), "again");
}

#[test]
fn a_rename_with_an_edit_is_one_file_with_two_changes() {
    let machine = Machine::with_session(&[("a.txt", &numbered(40))]);
    machine.turn("sed -i 5s/5/five/ a.txt");
    machine.turn("mv a.txt z.txt");
    assert_eq!(column(&machine.json(&["changes"]), "old_path"), json!(["a.txt"]));
    let hunks = &machine.json(&["diff"])[0]["hunks"];
    assert_eq!(column(hunks, "origins"), json!([[2], [1]]));
    assert_eq!(column(hunks, "new_lines"), json!([0, 1]));

    machine.sh("mkdir ../copy; seq 40 > ../copy/a.txt; belay diff > ../patch; cd ../copy; git apply ../patch").ok();
    assert_eq!(
        (machine.read("../copy/z.txt"), machine.exists("../copy/a.txt")),
        (numbered(40).replacen("5\n", "five\n", 1), false)
    );
}

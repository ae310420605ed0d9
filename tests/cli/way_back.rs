//! Files had back from history, also once their session is gone.

use std::fs;
use std::os::unix::fs::PermissionsExt;

use belay_protocol::history::{ListRemoved, RemovedFile, SaveVersion};
use serde_json::json;

use crate::harness::*;

/// The bytes of each version, newest first. It runs outside the workspace.
fn versions(machine: &Machine, path: &str) -> Vec<Vec<u8>> {
    let file = machine.workspace.join(path);
    let history = |more: &[&str]| {
        run(machine.command(&["history"]).arg(&file).args(more).current_dir(&machine.root)).ok()
    };
    let listed = history(&["--json"]).json();
    let print = |version: &serde_json::Value| {
        let bytes = history(&["--print", &text(&version["version"])]).bytes;
        assert_eq!(version["bytes"], bytes.len());
        bytes
    };
    listed.as_array().unwrap().iter().map(print).collect()
}

fn removed(machine: &Machine) -> Vec<RemovedFile> {
    machine.client().call(&ListRemoved { near: None, matching: String::new() }).unwrap().files
}

#[test]
fn every_version_is_listed_newest_first_and_printed_exactly_whatever_its_size() {
    let machine = Machine::new();
    machine.write("data.bin", b"\0\xff\x1b[2J\r\n");
    machine.new_session();
    machine.turn("head -c 3500000 /dev/urandom > data.bin");
    let large = fs::read(machine.workspace.join("data.bin")).unwrap();
    machine.write("data.bin", "mine");
    assert!(versions(&machine, "data.bin") == [&b"mine"[..], &large, b"\0\xff\x1b[2J\r\n"]);
    let times = column(&machine.json(&["history", "data.bin"]), "time");
    assert!(times.as_array().unwrap().iter().rev().map(text).is_sorted(), "{times}");

    assert_eq!(machine.error(1, &["history", "data.bin", "--print", "1"])["code"], "not-found");
    assert_eq!(machine.error(1, &["history", "other.bin"])["code"], "not-found");
    assert_eq!(machine.error(1, &["history", "../bin/sh"])["code"], "not-found");
}

#[test]
fn what_a_revert_displaced_outlives_the_session_and_the_workspace() {
    let machine = Machine::with_session(&[("a.txt", "mine\n"), ("old/b.txt", "unreviewed\n")]);
    machine.turn("echo agent > a.txt; mkdir new; echo only > new/c.txt; rm -r old");
    machine.json(&["revert", "a.txt", "new"]);
    machine.json(&["delete"]);
    machine.json(&["gc"]);
    assert_eq!(
        column(&machine.json(&["history"]), "path"),
        json!(["a.txt", "new/c.txt", "old/b.txt"])
    );

    machine.kill_engine();
    fs::remove_dir_all(&machine.workspace).unwrap();
    assert!(versions(&machine, "a.txt").contains(&b"agent\n".to_vec()));
    assert_eq!(versions(&machine, "new/c.txt"), [b"only\n"]);
    assert_eq!(versions(&machine, "old/b.txt"), [b"unreviewed\n"]);
    assert!(!machine.workspace.exists());
}

#[test]
fn deleted_and_overwritten_files_are_listed_and_edited_renamed_or_returned_ones_are_not() {
    let names = ["back", "by-user", "deleted", "edited", "moved", "mover", "victim"];
    let machine = Machine::with_session(&names.map(|name| (name, name)));
    machine.turn("rm back deleted; echo more >> edited; mv moved elsewhere; mv mover victim");
    machine.json(&["revert", "back"]);
    machine.sh("rm by-user").ok();
    let listed = machine.json(&["history"]);
    assert_eq!(column(&listed, "path"), json!(["by-user", "deleted", "victim"]));
    let version = text(&listed[2]["version"]);
    assert_eq!(machine.belay(&["history", "victim", "--print", &version]).ok().stdout, "victim");
    assert_eq!(column(&machine.json(&["history", "--matching", "VIC"]), "path"), json!(["victim"]));
}

#[test]
fn a_version_is_saved_with_its_missing_folders_and_its_mode_and_never_over_a_file() {
    let machine = Machine::new();
    machine.sh("mkdir -p a/b; echo secret > a/b/key; chmod 600 a/b/key").ok();
    machine.new_session();
    machine.turn("rm -r a");
    let RemovedFile { file, can_put_back } = removed(&machine).remove(0);
    assert!(can_put_back);
    let save = SaveVersion { workspace: file.workspace, content: file.content, to: file.path };
    let saved = machine.client().call(&save).unwrap();
    assert_eq!(machine.read("a/b/key"), "secret\n");
    assert_eq!(saved.as_path().metadata().unwrap().permissions().mode() & 0o777, 0o600);

    machine.write("a/b/key", "newer");
    assert!(machine.client().call(&save).unwrap_err().message.contains("exists already"));
    assert_eq!(machine.read("a/b/key"), "newer");
}

#[test]
fn a_file_is_not_offered_to_be_put_back_through_a_link() {
    let machine = Machine::with_session(&[("docs/a.txt", "text")]);
    machine.turn("rm -r docs; ln -s ../home docs");
    assert!(matches!(removed(&machine)[..], [RemovedFile { can_put_back: false, .. }]));
}

#[test]
fn an_agent_cannot_read_stored_files() {
    let machine = Machine::with_session(&[("key", "secret")]);
    let version = text(&machine.json(&["history", "key"])[0]["version"]);
    machine.sh("rm key").ok();
    for arguments in ["", "key", &format!("key --print {version}")] {
        let ran = machine.belay(&["run", "--", "sh", "-c", &format!("belay history {arguments}")]);
        assert!(ran.status == 1 && ran.stdout.is_empty(), "{ran:?}");
        assert!(ran.stderr.contains("An agent cannot read stored files"), "{ran:?}");
    }
}

#[test]
fn history_follows_a_rename_and_keeps_the_file_that_it_replaced() {
    let text = "one\ntwo\nthree\nfour\n";
    let machine = Machine::with_session(&[("a.txt", text), ("b.txt", "old b\n"), ("c.txt", "c\n")]);
    machine.turn("mv a.txt z.txt; echo five >> z.txt; mv c.txt b.txt");
    assert_eq!(column(&machine.json(&["history", "z.txt"]), "path"), json!(["z.txt", "a.txt"]));
    assert_eq!(versions(&machine, "z.txt"), [format!("{text}five\n").as_bytes(), text.as_bytes()]);
    assert!(versions(&machine, "b.txt").contains(&b"old b\n".to_vec()));
    assert_eq!(column(&machine.json(&["history"]), "path"), json!(["b.txt"]));

    machine.turn("echo 'a\nb\nc\nd' > new.txt");
    machine.turn("mv new.txt newer.txt; echo e >> newer.txt");
    assert_eq!(column(&machine.json(&["history"]), "path"), json!(["b.txt"]));
}

#[test]
fn a_moved_folder_is_found_again_from_its_new_place() {
    let machine = Machine::with_session(&[("a.txt", "mine\n")]);
    machine.turn("echo agent > a.txt");
    let moved = machine.root.join("moved");
    fs::rename(&machine.workspace, &moved).unwrap();
    let there = |arguments: &[&str]| run(machine.command(arguments).current_dir(&moved));
    assert!(there(&["changes"]).stderr.contains("belay relocate"));
    assert_eq!(there(&["relocate", "nowhere"]).status, 1);

    assert_eq!(there(&["relocate", ".", "--json"]).ok().json()["workspace"], json!(moved));
    assert_eq!(column(&there(&["changes", "--json"]).ok().json(), "origins"), json!([[1]]));
    there(&["revert", "--turn", "1"]).ok();
    assert_eq!(fs::read_to_string(moved.join("a.txt")).unwrap(), "mine\n");
    assert!(!machine.workspace.exists());
}

fn repository() -> Machine {
    let machine = Machine::new();
    machine
        .sh("git config --global user.name test; git config --global user.email test@example.com
            git init -q -b main; echo '*.bin' > .gitignore; git add .; git commit -qm first")
        .ok();
    machine
}

#[test]
fn what_is_over_the_budget_is_named_leads_the_list_once_lost_and_can_be_protected() {
    let machine = repository();
    machine.json(&["config", "protection.max_mb", "1"]);
    machine.sh("for name in kept lost; do head -c 2000000 /dev/urandom > $name.bin; done").ok();
    let kept = fs::read(machine.workspace.join("kept.bin")).unwrap();
    let told = machine.belay(&["new", ".", "--json"]).ok().stderr;
    for word in ["kept.bin", "lost.bin", "belay protect", "protection.max_mb"] {
        assert!(told.contains(word), "{told}");
    }
    let left_out = machine.json(&["protect", "kept.bin"]);
    assert_eq!(left_out, json!([{ "path": "lost.bin", "bytes": 2000000, "reason": "budget" }]));

    machine.turn("rm kept.bin lost.bin; echo a > a.txt");
    let shown = machine.belay(&["changes"]).ok().stdout;
    let lines: Vec<_> = shown.lines().collect();
    assert!(lines[0].starts_with("LOST") && lines[1].contains("lost.bin"), "{shown}");
    assert_eq!(column(&machine.json(&["changes"]), "loss"), json!([true, false, false]));
    let reverted = machine.belay(&["revert", "kept.bin", "lost.bin"]).ok().stdout;
    assert!(
        reverted.lines().any(|line| line.starts_with('!') && line.contains("lost.bin")),
        "{reverted}"
    );
    assert!(fs::read(machine.workspace.join("kept.bin")).unwrap() == kept);
}

#[test]
fn a_turn_that_only_lost_commits_is_never_nothing_to_review() {
    let machine = repository();
    machine.new_session();
    let first = machine.sh("git rev-parse HEAD").ok().stdout;
    machine.turn("git commit -q --amend -m rewritten");
    let shown = machine.belay(&["changes"]).ok().stdout;
    assert!(shown.starts_with("LOST") && !shown.contains("Nothing to review"), "{shown}");
    let listed = machine.belay(&["changes", "--json"]).ok();
    assert!(listed.json() == json!([]) && listed.stderr.contains("warning: Turn 1"), "{listed:?}");
    let event = &machine.json(&["log"])[0]["git"][0];
    assert_eq!((&event["kind"], &event["loss"]), (&json!("amend"), &json!(true)));

    machine.sh("git commit -q --allow-empty -m later").ok();
    assert_eq!(machine.error(3, &["revert", "--turn", "1"])["code"], "conflict");
    machine.json(&["revert", "--turn", "1", "--keep-commits"]);
    assert!(machine.sh("git rev-parse --branches").ok().stdout.contains(&first));
    assert_eq!(machine.belay(&["changes"]).ok().stdout, "Nothing to review.\n");
}

#[test]
fn of_a_lost_repository_only_its_hooks_and_settings_are_listed_as_removed() {
    let machine = repository();
    machine
        .sh("rm -f .git/hooks/* .git/info/*; mkdir -p .git/hooks; echo exit > .git/hooks/pre-push")
        .ok();
    machine.new_session();
    machine.turn("rm -rf .git");
    let listed = column(&machine.json(&["history"]), "path");
    assert_eq!(listed, json!([".git/config", ".git/hooks/pre-push"]));
    assert!(removed(&machine).iter().all(|file| !file.can_put_back));
}

#[test]
fn protecting_shows_its_progress_and_an_interrupt_leaves_the_file_listed() {
    let machine = repository();
    // It takes no room, and longer to read than this test may run.
    fs::File::create(machine.workspace.join("disk.bin")).unwrap().set_len(1 << 40).unwrap();
    machine.new_session();
    let script = "trap : INT; TERM=xterm belay protect disk.bin; echo status $?; cat";
    let terminal = machine.at_keyboard(script);
    wait_for_text(&terminal, "of 1.00 TiB");
    terminal.write(b"\x03");
    assert!(wait_for_text(&terminal, "status 1").contains("cancelled"));
    assert_eq!(column(&machine.json(&["protect"]), "path"), json!(["disk.bin"]));
    machine.turn("echo a > a.txt");
    assert_eq!(column(&machine.json(&["changes"]), "path"), json!(["a.txt"]));
}

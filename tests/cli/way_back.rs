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

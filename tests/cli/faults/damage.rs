//! A store that is damaged, or has lost its key.

use std::fs;
use std::path::Path;

use super::rig::assert_store_is_whole;
use crate::harness::{Machine, text};
use crate::review::changes;

const PAGE: usize = 16 << 10;
const FILES: [&str; 3] = ["belay.db", "belay.db-wal", "key"];

/// A stopped engine's store, with a turn in the database and another in its log.
fn with_history(noise_bytes: u32) -> Machine {
    let machine = Machine::with_session(&[("a", "original\n")]);
    machine.turn(&format!("echo agent > a; head -c {noise_bytes} /dev/urandom > b"));
    machine.json(&["gc"]);
    machine.turn("echo agent > c");
    machine.kill_engine();
    machine
}

/// A file that is missing counts as empty.
fn read(store: &Path) -> [Vec<u8>; 3] {
    FILES.map(|name| fs::read(store.join(name)).unwrap_or_default())
}

fn write(store: &Path, files: &[Vec<u8>; 3]) {
    let _ = fs::remove_file(store.join("belay.db-shm"));
    FILES.iter().zip(files).for_each(|(name, bytes)| fs::write(store.join(name), bytes).unwrap());
}

#[test]
fn a_store_that_cannot_be_opened_is_left_alone_and_a_backup_mends_it() {
    let machine = with_history(2_000_000);
    let store = machine.root.join("belay");
    let backup = read(&store);
    let zeros = "0".repeat(64);
    for (harm, code) in [
        ("head -c 300000 /dev/urandom > belay.db", "failed"),
        ("head -c 300000 /dev/urandom > belay.db; rm belay.db-wal", "failed"),
        ("head -c 40000 belay.db > cut; mv cut belay.db; rm belay.db-wal", "failed"),
        ("head -c 40000 belay.db > cut; mv cut belay.db", "failed"),
        ("printf x > belay.db", "failed"),
        (": > belay.db", "failed"),
        ("rm belay.db", "failed"),
        (&format!("echo {zeros} > key"), "failed"),
        ("rm key", "locked"),
        (": > key", "locked"),
    ] {
        machine.sh(&format!("cd ../belay && {harm}")).ok();
        let harmed = read(&store);
        for command in [&["sessions"][..], &["new", "."]] {
            let ran = machine.belay(&[&["--json"], command].concat());
            assert_eq!(ran.status, 1, "{harm}: {ran:?}");
            let error = &ran.json()["error"];
            assert_eq!(error["code"], code, "{harm}: {error}");
            assert!(text(&error["hint"]).contains(" back"), "{harm}: {error}");
        }
        let doctor = machine.belay(&["doctor"]);
        assert!(doctor.status == 1 && doctor.stdout.contains("store is"), "{harm}: {doctor:?}");
        machine.json(&["engine", "stop"]);
        assert!(read(&store) == harmed, "{harm}: the store was written to");
        write(&store, &backup);
    }
    assert_eq!(changes(&machine, &[]), ["a modified [1]", "b added [1]", "c added [2]"]);
    assert_store_is_whole(&machine);
}

#[test]
fn moving_the_store_aside_as_the_hint_says_starts_afresh() {
    let machine = with_history(50_000);
    machine.sh("head -c 300000 /dev/urandom > ../belay/belay.db").ok();
    let hint = text(&machine.error(1, &["sessions"])["hint"]);
    for name in FILES {
        assert!(hint.contains(name), "{hint}");
        fs::rename(machine.root.join("belay").join(name), machine.root.join(name)).unwrap();
    }
    machine.new_session();
    assert_eq!(machine.read("a"), "agent\n");
    assert_store_is_whole(&machine);
}

#[test]
fn a_flipped_byte_in_any_page_is_reported_and_never_reaches_a_file() {
    let machine = with_history(50_000);
    machine.json(&["revert", "b"]);
    machine.json(&["gc"]);
    machine.json(&["engine", "stop"]);
    let store = machine.root.join("belay");
    let whole = read(&store);
    machine.json(&["undo"]);
    let noise = fs::read(machine.workspace.join("b")).unwrap();
    machine.json(&["engine", "stop"]);
    for page in 0..whole[0].len() / PAGE {
        let _ = fs::remove_file(machine.workspace.join("b"));
        let mut files = whole.clone();
        files[0][page * PAGE + 5000] ^= 1;
        write(&store, &files);
        let doctor = machine.belay(&["doctor"]);
        assert!(doctor.status == 1 && doctor.stdout.contains("damaged"), "page {page}: {doctor:?}");
        assert!(doctor.stdout.contains("backup"), "page {page}: {doctor:?}");

        let undo = machine.belay(&["undo"]);
        assert!(undo.status == 0 || undo.stderr.contains("backup"), "page {page}: {undo:?}");
        let written = fs::read(machine.workspace.join("b")).ok();
        assert!(written == (undo.status == 0).then(|| noise.clone()), "page {page}: {undo:?}");
        machine.json(&["engine", "stop"]);
    }
}

#[test]
fn writes_that_a_damaged_log_has_lost_are_reported() {
    let machine = with_history(50_000);
    let store = machine.root.join("belay");
    let (whole, mark) = (read(&store), fs::read(store.join("belay.mark")).unwrap());
    let last_frame = whole[1].len() - PAGE - 24;
    // In the log's header, its first page, the last frame's salt and checksum, and the last page.
    for place in [3, 17, 5000, last_frame + 9, last_frame + 20, last_frame + 5000] {
        let mut files = whole.clone();
        files[1][place] ^= 1;
        write(&store, &files);
        fs::write(store.join("belay.mark"), &mark).unwrap();
        machine.json(&["sessions"]);
        machine.json(&["engine", "stop"]);
        let doctor = machine.belay(&["doctor"]);
        assert!(
            doctor.status == 1 && doctor.stdout.contains("lost its newest"),
            "{place}: {doctor:?}"
        );
        machine.json(&["engine", "stop"]);
    }
    write(&store, &whole);
    assert_store_is_whole(&machine);

    for harm in ["truncate -s 20000", "rm"] {
        let machine = with_history(50_000);
        machine.sh(&format!("{harm} ../belay/belay.db-wal")).ok();
        assert!(machine.belay(&["doctor"]).stdout.contains("lost its newest"), "{harm}");
    }
}

#[test]
fn a_kill_or_an_older_backup_is_no_loss() {
    let machine = with_history(50_000);
    let store = machine.root.join("belay");
    let backup = read(&store);
    // The same log goes on, and then one that starts over several times.
    for script in ["echo more > d", "head -c 20000000 /dev/urandom > d"] {
        machine.turn(script);
        machine.kill_engine();
        assert_store_is_whole(&machine);
        machine.kill_engine();
        write(&store, &backup);
        fs::remove_file(machine.workspace.join("d")).unwrap();
        assert_store_is_whole(&machine);
    }
}

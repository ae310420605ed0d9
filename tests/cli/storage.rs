//! What the store keeps, and for how long.

use serde_json::{Value, json};

use crate::harness::{Machine, column, wait_until};
use crate::review::changes;

const MIB: u64 = 1 << 20;

fn stored(machine: &Machine) -> u64 {
    machine.json(&["gc"])["bytes"].as_u64().unwrap()
}

fn noise(name: &str, mib: u64) -> String {
    format!("head -c {} /dev/urandom > {name}", mib * MIB)
}

/// The store of an engine that is not running.
pub fn database(machine: &Machine) -> rusqlite::Connection {
    // SQLCipher sets itself up inside the first open, and another test's that overtakes it cannot take a key.
    static SET_UP: std::sync::Once = std::sync::Once::new();
    SET_UP.call_once(|| drop(rusqlite::Connection::open_in_memory()));
    let db = rusqlite::Connection::open(machine.root.join("belay/belay.db")).unwrap();
    let key = machine.read("../belay/key");
    let unlock = format!("PRAGMA key = \"x'{}'\"; PRAGMA cipher_page_size = 16384;", key.trim());
    db.execute_batch(&unlock).unwrap();
    db
}

/// To the store, a clock that has moved on is the same as dates that have moved back.
fn move_clock(machine: &Machine, days: i64) {
    machine.json(&["engine", "stop"]);
    let by = days * 24 * 60 * 60 * 1000;
    let script = format!(
        "UPDATE steps SET created_at = created_at - ({by}); UPDATE upkeep SET reading = reading - ({by});"
    );
    database(machine).execute_batch(&script).unwrap();
}

/// For each line of the log, after a clean-up.
fn expired(machine: &Machine) -> Value {
    machine.json(&["gc"]);
    column(&machine.json(&["log"]), "expired")
}

#[test]
fn an_unchanged_file_is_stored_once_and_deleting_the_session_frees_it() {
    let machine = Machine::new();
    machine.sh(&noise("image", 5)).ok();
    std::fs::File::create(machine.workspace.join("huge")).unwrap().set_len(2 << 30).unwrap();
    machine.sh("cp image copy").ok();
    machine.new_session();
    for turn in 0..20 {
        machine.turn(&format!("echo {turn} > note; touch image"));
    }
    assert!((5 * MIB..7 * MIB).contains(&stored(&machine)));
    machine.json(&["accept", "--all"]);
    machine.json(&["delete"]);
    assert!(machine.root.join("belay/belay.db").metadata().unwrap().len() < 2 * MIB);

    machine.new_session();
    machine.turn("rm image");
    assert_eq!(changes(&machine, &[]), ["image deleted [1]"]);
    machine.json(&["revert", "--all"]);
    machine.sh("cmp image copy").ok();
}

#[test]
fn old_turns_expire_but_pending_changes_and_displaced_bytes_do_not() {
    let machine = Machine::with_session(&[("a", "original\n")]);
    machine.turn(&noise("a", 2));
    machine.turn("echo pending > a; echo displaced > b");
    machine.json(&["revert", "b"]);
    machine.json(&["config", "history.days", "0"]);
    assert!(stored(&machine) < 2 * MIB);
    for command in
        [&["revert", "--turn", "2"][..], &["restore", "--turn", "0"], &["diff", "--turn", "1"]]
    {
        assert_eq!(machine.error(1, command)["code"], "expired");
    }
    machine.json(&["undo"]);
    machine.json(&["revert", "a"]);
    assert_eq!([machine.read("a"), machine.read("b")], ["original\n", "displaced\n"]);
    machine.json(&["doctor"]);
}

#[test]
fn past_the_size_limit_the_oldest_turns_go_first() {
    let machine = Machine::with_session(&[]);
    let empty = stored(&machine);
    for _ in 0..4 {
        machine.turn(&noise("a", 2));
    }
    machine.json(&["config", "history.max_mb", "5"]);
    assert!(stored(&machine) - empty < 5 * MIB);
    assert_eq!(column(&machine.json(&["log"]), "expired"), json!([true, true, true, false]));
    machine.json(&["revert", "--turn", "4"]);
}

#[test]
fn a_deleted_session_keeps_its_versions_until_they_are_purged() {
    let machine = Machine::new();
    machine.sh(&noise("deleted", 2)).ok();
    machine.new_session();
    let empty = stored(&machine) - 2 * MIB;
    machine.turn(&format!("rm deleted; {}", noise("displaced", 2)));
    machine.json(&["revert", "displaced"]);
    machine.json(&["accept", "--all"]);
    machine.json(&["delete"]);
    assert!(stored(&machine) - empty > 4 * MIB - MIB / 2);
    machine.json(&["config", "history.days", "0"]);
    assert!(stored(&machine) < empty + MIB / 2);
}

#[test]
fn a_clock_that_is_wrong_for_a_while_expires_nothing_young() {
    for error in [-400, 400] {
        let machine = Machine::with_session(&[]);
        // The first turn has no step before it to be compared with.
        for turn in ["echo 1 > a", "echo 2 > a"] {
            move_clock(&machine, error);
            machine.turn(turn);
            assert!(!expired(&machine).as_array().unwrap().contains(&json!(true)));
            move_clock(&machine, -error);
            machine.turn("echo right >> b");
        }
        machine.json(&["revert", "a"]);
        assert_eq!(expired(&machine), json!([false; 5].to_vec()), "{error}");
        machine.json(&["undo"]);
        assert_eq!(machine.read("a"), "2\n");
    }
}

#[test]
fn turns_expire_as_days_pass_even_one_dated_in_the_future() {
    let machine = Machine::with_session(&[]);
    machine.json(&["config", "history.days", "5"]);
    machine.turn("echo 1 > a");
    move_clock(&machine, 400);
    machine.turn("echo 2 > a");
    move_clock(&machine, -400);
    machine.json(&["gc"]);
    move_clock(&machine, 3);
    machine.turn("echo 3 > a");
    assert_eq!(expired(&machine), json!([false, false, false]));
    move_clock(&machine, 3);
    assert_eq!(expired(&machine), json!([true, true, false]));
}

#[test]
fn an_accept_outlasts_its_days_until_it_is_committed() {
    let machine = Machine::new();
    let identity = "git config user.name Test; git config user.email test@example.com";
    machine.sh(&format!("git init -q; {identity}; git commit -qm Start --allow-empty")).ok();
    machine.new_session();
    machine.turn("echo 1 > a");
    machine.json(&["accept", "--all"]);
    // The store counts three days at most between two readings of the clock.
    for _ in 0..11 {
        move_clock(&machine, 3);
        machine.json(&["gc"]);
    }
    assert_eq!(expired(&machine), json!([true, false]));
    machine.json(&["commit", "-m", "Work"]);
    assert_eq!(machine.sh("git show HEAD:a").ok().stdout, "1\n");
    wait_until("the accept to expire", || expired(&machine) == json!([true, true]));
}

#[test]
fn a_small_change_to_a_file_with_much_pending_costs_little_and_gc_counts_it() {
    let machine = Machine::new();
    machine.sh("od -An -tx1 -N64000 /dev/urandom > a").ok();
    machine.new_session();
    let empty = stored(&machine);
    let used = || machine.json(&["gc"])["workspaces"][0]["bytes"].as_u64().unwrap();
    let used_before = used();
    machine.turn("sed -i '0~2s/$/ changed/' a");
    let mut versions = vec![machine.read("a")];
    for turn in 1..=20 {
        machine.turn(&format!("sed -i '{}i added' a", turn * 100));
        versions.push(machine.read("a"));
    }
    // A version takes 80 kB by itself, and its 2,000 hunks 20 kB.
    let (grown, counted) = (stored(&machine) - empty, used() - used_before);
    assert!(grown < 300_000 && grown.abs_diff(counted) < 100_000, "{grown}, counted as {counted}");
    for turn in [11, 1, 20] {
        machine.json(&["restore", "--turn", &turn.to_string()]);
        assert!(machine.read("a") == versions[turn - 1], "{turn}");
    }
    machine.json(&["doctor"]);
}

#[test]
fn the_store_holds_no_readable_text() {
    let machine = Machine::with_session(&[("telltale-name", "x\n")]);
    machine.turn("echo telltale-prompt");
    for file in ["belay.db", "belay.db-wal"] {
        let bytes = std::fs::read(machine.root.join("belay").join(file)).unwrap();
        assert!(!bytes.windows(8).any(|word| word == b"telltale"), "{file}");
    }
}

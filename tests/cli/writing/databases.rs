//! An SQLite database and its logs as one file, judged by the sqlite3 program.

use super::{REVERT, Running, assert_conflict, assert_round_trip};
use crate::faults::scene::{Picture, assert_folder_is};
use crate::harness::Machine;
use crate::review::changes;

/// Leaves the WAL as a killed program would.
const UNTIDY: &str =
    "sqlite3 -cmd '.dbconfig no_ckpt_on_close on' -cmd 'pragma wal_autocheckpoint=0'";
/// Stops in the middle of a transaction that has outgrown its cache.
const CRASH: &str = "sqlite3 app.db 'pragma cache_size=5' begin 'update t set b = randomblob(1100)' \
    '.shell kill -9 $PPID' || true";

fn create(settings: &str) -> String {
    format!("sqlite3 app.db '{settings}; create table t(a, b)' '{}'", rows(200))
}

fn rows(count: u32) -> String {
    format!("insert into t select value, randomblob(1000) from generate_series(1, {count})")
}

fn ask(machine: &Machine, query: &str) -> String {
    machine.sh(&format!("sqlite3 app.db 'pragma integrity_check' '{query}'")).ok().stdout
}

#[test]
fn what_is_kept_of_a_database_is_what_sqlite_makes_of_it_and_its_logs() {
    const WAL: &str = "pragma journal_mode=wal";
    let grow = format!("{UNTIDY} app.db '{0}' '{0}' '{0}'", rows(100));
    let spoil = |log: &str, at: u32| {
        format!(
            "cp {log} ../log; (head -c {at} ../log; printf XXXXXXXX; tail -c +{} ../log) > {log}",
            at + 9
        )
    };
    for (settings, script) in [
        (WAL, grow.clone()),
        (WAL, format!("{UNTIDY} app.db '{}'", rows(9000))),
        ("pragma page_size=512; pragma journal_mode=wal", grow.clone()),
        ("pragma page_size=65536; pragma journal_mode=wal", grow.clone()),
        (WAL, format!("{UNTIDY} app.db 'delete from t where a > 5' vacuum")),
        (WAL, format!("{grow} 'pragma wal_checkpoint(restart)' 'delete from t where a = 1'")),
        (WAL, format!("{grow}; {CRASH}")),
        (WAL, format!("{grow}; truncate -s 300000 app.db-wal; rm app.db-shm")),
        (WAL, format!("{grow}; {}; rm app.db-shm", spoil("app.db-wal", 200_000))),
        (WAL, format!("{grow}; {}; rm app.db-shm", spoil("app.db-wal", 8))),
        ("pragma journal_mode=delete", CRASH.into()),
        ("pragma page_size=512", CRASH.replace("begin", "'pragma synchronous=off' begin")),
        ("pragma journal_mode=delete", format!("{CRASH}; {}", spoil("app.db-journal", 20))),
        ("pragma journal_mode=delete", format!("{CRASH}; truncate -s 30000 app.db-journal")),
        ("select 1", format!("sqlite3 app.db 'pragma journal_mode=persist' '{}'", rows(9))),
    ] {
        let machine = Machine::new();
        machine.sh(&format!("set -e; {}; {script}; ls app.db-*", create(settings))).ok();
        let raw = || machine.sh("stat -c '%n %s %y %z' *").ok().stdout;
        let (before, expected) = (raw(), Picture::of(&machine.workspace));
        machine.new_session();
        assert_eq!(raw(), before, "{script}");
        machine.turn("rm app.db*");
        machine.json(REVERT);
        assert_eq!(machine.sh("ls -A").stdout, "app.db\n", "{script}");
        assert_folder_is(&machine, &expected, script);
    }
}

#[test]
fn a_database_goes_back_without_the_logs_that_a_turn_left() {
    let grow = format!("{UNTIDY} app.db '{}'", rows(500));
    for (settings, turn) in [
        ("pragma journal_mode=wal", grow.clone()),
        ("pragma journal_mode=wal", format!("cp app.db new.db; {}", grow.replace("app", "new"))),
        ("pragma journal_mode=delete", format!("sqlite3 app.db '{}'; {CRASH}", rows(500))),
    ] {
        let machine = Machine::new();
        machine.write(".gitignore", "*.db*\n");
        assert_round_trip(
            &machine,
            &format!("git init -q --template=; {}", create(settings)),
            &turn,
        );
        assert_eq!(machine.sh("ls").stdout, "app.db\n", "{turn}");
        assert_eq!(ask(&machine, "select count(*) from t"), "ok\n200\n", "{turn}");
    }
}

#[test]
fn the_rows_of_a_log_that_a_turn_removed_are_that_turns_loss_and_come_back() {
    for turn in ["rm app.db-wal", "mv app.db-wal ..", ": > app.db-wal"] {
        let machine = Machine::new();
        let project = create("pragma journal_mode=wal");
        machine.sh(&format!("{project}; {UNTIDY} app.db '{}'", rows(500))).ok();
        machine.new_session();
        machine.turn(turn);
        machine.json(&["revert", "--turn", "1"]);
        assert_eq!(ask(&machine, "select count(*) from t"), "ok\n700\n", "{turn}");
    }
}

#[test]
fn a_database_that_comes_back_alone_meets_no_stale_log() {
    let machine = Machine::new();
    machine.sh(&create("pragma journal_mode=wal")).ok();
    machine.new_session();
    machine.turn(&format!("{UNTIDY} app.db 'delete from t'; rm app.db"));
    machine.json(&["revert", "app.db"]);
    assert_eq!(machine.sh("ls -A").stdout, "app.db\n");
    assert_eq!(ask(&machine, "select count(*) from t"), "ok\n200\n");
}

#[test]
fn a_database_of_which_there_is_no_copy_is_moved_back_with_its_logs() {
    let machine = Machine::new();
    let project = format!(
        "{}; {UNTIDY} app.db 'delete from t where a > 7'",
        create("pragma journal_mode=wal")
    );
    machine.sh(&format!("{project}; truncate -s 3G app.db")).ok();
    machine.new_session();
    machine.turn("mkdir data; mv app.db* data");
    machine.json(REVERT);
    assert_eq!(machine.sh("ls -A").stdout, "app.db\napp.db-shm\napp.db-wal\n");
    assert_eq!(ask(&machine, "select count(*) from t"), "ok\n7\n");
}

#[test]
fn a_file_that_is_only_named_like_a_log_stays() {
    let project = format!("{}; echo notes > app.db-journal", create("select 1"));
    let machine = Machine::new();
    machine.sh(&format!("{project}; printf '\\0a' > game; printf '\\0b' > game-journal")).ok();
    machine.new_session();
    machine.turn("printf '\\0c' > game; echo more >> app.db");
    machine.json(REVERT);
    assert_eq!(machine.sh("cat app.db-journal game game-journal").stdout, "notes\n\0a\0b");
}

#[test]
fn a_server_is_a_conflict_until_it_stops_and_its_checkpoint_is_no_change() {
    let machine = Machine::new();
    machine.sh(&create("pragma journal_mode=wal")).ok();
    let script = "exec sqlite3 -cmd 'select 1 from t where 0' -cmd '.shell echo ready' app.db";
    let server = Running::start(&machine, script);
    machine.new_session();
    machine.turn("sqlite3 app.db 'delete from t where a > 10'");
    assert!(machine.exists("app.db-wal"));
    assert_conflict(&machine, "open for writing");
    drop(server);
    assert_eq!(changes(&machine, &[]), ["app.db modified [1]"]);

    machine.turn(&format!("{UNTIDY} app.db 'delete from t'"));
    let holder = Running::writer_of(&machine, "app.db-wal");
    assert_conflict(&machine, "open for writing");
    drop(holder);
    machine.json(&["revert", "--turn", "2"]);
    machine.json(&["revert", "--turn", "1"]);
    assert_eq!(ask(&machine, "select count(*) from t"), "ok\n200\n");
}

#[test]
fn a_database_that_a_server_keeps_writing_is_only_ever_kept_between_transactions() {
    const TURNS: u32 = 4;
    // Each transaction touches pages all over the file, and keeps the sum.
    const WORK: &str = "begin; update t set a = a + 1 where rowid % 50 = 0; \
        update t set a = a - 1 where rowid % 50 = 25; commit;";
    for (mode, more) in [("wal", 0), ("delete", 0), ("wal", 8000)] {
        let machine = Machine::new();
        let create = create(&format!("pragma journal_mode={mode}"));
        machine.sh(&format!("{create} '{}'", rows(more.max(200)))).ok();
        let expected = ask(&machine, "select sum(a) from t");
        machine.new_session();
        let server = Running::start(
            &machine,
            &format!(
                "(echo 'pragma wal_autocheckpoint=50;'; until [ -e ../stop ]; do echo '{WORK}'; sleep 0.005; done) \
                | sqlite3 -bail app.db > /dev/null & echo ready; read -r _; touch ../stop; wait $! && touch ../unhindered"
            ),
        );
        (1..=TURNS).for_each(|turn| machine.turn(&format!("echo {turn} > turn")));
        drop(server);
        assert!(machine.exists("../unhindered"));
        for turn in 1..=TURNS {
            machine.json(&["restore", "--turn", &turn.to_string(), "--others"]);
            assert_eq!(ask(&machine, "select sum(a) from t"), expected, "{mode} {more} {turn}");
        }
    }
}

#[test]
fn a_log_that_claims_a_vast_database_is_ignored() {
    let machine = Machine::new();
    machine.sh(&create("select 1")).ok();
    let sound = std::fs::read(machine.workspace.join("app.db")).unwrap();
    let magic = [0xd9d5_05f9, 0x20a1_63d7];
    let header = [&magic[..], &[u32::MAX, 0, u32::MAX, 512, 65536], &[0; 200]].concat();
    machine.write("app.db-journal", Vec::from_iter(header.into_iter().flat_map(u32::to_be_bytes)));
    machine.new_session();
    machine.turn("rm app.db*");
    machine.json(REVERT);
    assert!(std::fs::read(machine.workspace.join("app.db")).unwrap() == sound);
}

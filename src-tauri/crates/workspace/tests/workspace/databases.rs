//! An SQLite database and its logs as one file, judged by the sqlite3 program.

use std::io::{BufRead, BufReader};
use std::process::{Child, Stdio};

use belay_review::Obstacle;
use belay_workspace::{Action, Error};

use crate::harness::*;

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

fn ask(folder: &Folder, query: &str) -> String {
    folder.sh(&format!("sqlite3 app.db 'pragma integrity_check' '{query}'"))
}

/// The folder as sqlite3 would leave it, with each database's logs played into it. With it, the extended attributes.
fn checkpointed(folder: &Folder) -> (Picture, String) {
    let attributes = folder.sh(
        "rm -rf ../copy; cp -a . ../copy; cd ../copy
        for db in *.db; do ls $db-* && sqlite3 $db 'pragma wal_checkpoint'; rm -f $db-*; done > /dev/null
        getfattr -R -d -m - .",
    );
    (picture_of(&folder.path.with_file_name("copy")), attributes)
}

/// Checks that a revert is refused for a file that is open for writing, and writes nothing.
#[track_caller]
fn assert_is_in_use(project: &Project) {
    let before = checkpointed(project);
    let Err(Error::Blocked(obstacles)) = project.operate(&revert("."), &[]) else {
        panic!("it is no conflict")
    };
    assert_eq!(Vec::from_iter(obstacles.into_values()), [Obstacle::OpenForWriting]);
    assert!(checkpointed(project) == before);
}

/// A script that prints a line once it is ready, and ends with its input when this is dropped.
struct Server(Child);

impl Server {
    fn start(folder: &Folder, script: &str) -> Self {
        let piped = folder.shell(script).stdin(Stdio::piped()).stdout(Stdio::piped()).spawn();
        let mut server = Self(piped.unwrap());
        let first = BufReader::new(server.0.stdout.as_mut().unwrap()).lines().next();
        assert_eq!(first.unwrap().unwrap(), "ready", "{script}");
        server
    }
}

impl Drop for Server {
    fn drop(&mut self) {
        self.0.wait().unwrap();
    }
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
        let project = Folder::new();
        project.sh(&format!("set -e; {}; {script}; ls app.db-*", create(settings)));
        let raw = |folder: &Folder| folder.sh("stat -c '%n %s %y %z' *");
        let (before, expected) = (raw(&project), checkpointed(&project));
        let project = project.open();
        assert_eq!(raw(&project), before, "{script}");
        project.turn("rm app.db*");
        project.apply(&revert("."));
        assert_eq!(project.sh("ls -A"), "app.db\n", "{script}");
        assert!(checkpointed(&project) == expected, "{script}");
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
        let project = Folder::new();
        project.write(".gitignore", "*.db*\n");
        project.sh(&format!("set -e; git init -q --template=; {}", create(settings)));
        let original = checkpointed(&project);
        let project = project.open();
        project.turn(&format!("set -e; {turn}"));
        let changed = checkpointed(&project);
        assert!(changed != original, "{turn} changes nothing");
        for (action, expected) in
            [(revert("."), &original), (Action::Undo(None), &changed), (Action::Redo, &original)]
        {
            let summary = project.apply(&action).summary;
            assert!(checkpointed(&project) == *expected, "{turn}: {summary}");
        }
        assert_eq!(project.changes(), [""; 0], "{turn}");
        assert_eq!(project.sh("ls"), "app.db\n", "{turn}");
        assert_eq!(ask(&project, "select count(*) from t"), "ok\n200\n", "{turn}");
    }
}

#[test]
fn the_rows_of_a_log_that_a_turn_removed_are_that_turns_loss_and_come_back() {
    for turn in ["rm app.db-wal", "mv app.db-wal ..", ": > app.db-wal"] {
        let setup = create("pragma journal_mode=wal");
        let project = Folder::after(&format!("{setup}; {UNTIDY} app.db '{}'", rows(500))).open();
        project.turn(turn);
        project.apply(&Action::RevertTurn(1));
        assert_eq!(ask(&project, "select count(*) from t"), "ok\n700\n", "{turn}");
    }
}

#[test]
fn a_database_that_comes_back_alone_meets_no_stale_log() {
    let project = Folder::after(&create("pragma journal_mode=wal")).open();
    project.turn(&format!("{UNTIDY} app.db 'delete from t'; rm app.db"));
    project.apply(&revert("app.db"));
    assert_eq!(project.sh("ls -A"), "app.db\n");
    assert_eq!(ask(&project, "select count(*) from t"), "ok\n200\n");
}

#[test]
fn a_database_of_which_there_is_no_copy_is_moved_back_with_its_logs() {
    let setup = format!(
        "{}; {UNTIDY} app.db 'delete from t where a > 7'",
        create("pragma journal_mode=wal")
    );
    let project = Folder::after(&format!("{setup}; truncate -s 3G app.db")).open();
    project.turn("mkdir data; mv app.db* data");
    project.apply(&revert("."));
    assert_eq!(project.sh("ls -A"), "app.db\napp.db-shm\napp.db-wal\n");
    assert_eq!(ask(&project, "select count(*) from t"), "ok\n7\n");
}

#[test]
fn a_file_that_is_only_named_like_a_log_stays() {
    let setup = format!("{}; echo notes > app.db-journal", create("select 1"));
    let project =
        Folder::after(&format!("{setup}; printf '\\0a' > game; printf '\\0b' > game-journal"))
            .open();
    project.turn("printf '\\0c' > game; echo more >> app.db");
    project.apply(&revert("."));
    assert_eq!(project.sh("cat app.db-journal game game-journal"), "notes\n\0a\0b");
}

#[test]
fn a_server_is_a_conflict_until_it_stops_and_its_checkpoint_is_no_change() {
    let project = Folder::new();
    project.sh(&create("pragma journal_mode=wal"));
    let script = "exec sqlite3 -cmd 'select 1 from t where 0' -cmd '.shell echo ready' app.db";
    let server = Server::start(&project, script);
    let project = project.open();
    project.turn("sqlite3 app.db 'delete from t where a > 10'");
    assert!(project.exists("app.db-wal"));
    assert_is_in_use(&project);
    drop(server);
    assert_eq!(project.changes(), ["app.db modified [1]"]);

    project.turn(&format!("{UNTIDY} app.db 'delete from t'"));
    let holder = Server::start(&project, "exec 3>> app.db-wal; echo ready; read -r _");
    assert_is_in_use(&project);
    drop(holder);
    project.apply(&Action::RevertTurn(2));
    project.apply(&Action::RevertTurn(1));
    assert_eq!(ask(&project, "select count(*) from t"), "ok\n200\n");
}

#[test]
fn a_database_that_a_server_keeps_writing_is_only_ever_kept_between_transactions() {
    const TURNS: u32 = 4;
    // Each transaction touches pages all over the file, and keeps the sum.
    const WORK: &str = "begin; update t set a = a + 1 where rowid % 50 = 0; \
        update t set a = a - 1 where rowid % 50 = 25; commit;";
    for (mode, more) in [("wal", 0), ("delete", 0), ("wal", 8000)] {
        let project = Folder::new();
        let create = create(&format!("pragma journal_mode={mode}"));
        project.sh(&format!("{create} '{}'", rows(more.max(200))));
        let expected = ask(&project, "select sum(a) from t");
        let project = project.open();
        let server = Server::start(
            &project,
            &format!(
                "(echo 'pragma wal_autocheckpoint=50;'; until [ -e ../stop ]; do echo '{WORK}'; sleep 0.005; done) \
                | sqlite3 -bail app.db > /dev/null & echo ready; read -r _; touch ../stop; wait $! && touch ../unhindered"
            ),
        );
        (1..=TURNS).for_each(|turn| project.turn(&format!("echo {turn} > turn")));
        drop(server);
        assert!(project.exists("../unhindered"));
        for turn in 1..=TURNS {
            project.apply_with(&Action::Restore(turn), &[Flag::Others]);
            assert_eq!(ask(&project, "select sum(a) from t"), expected, "{mode} {more} {turn}");
        }
    }
}

#[test]
fn a_log_that_claims_a_vast_database_is_ignored() {
    let project = Folder::new();
    project.sh(&create("select 1"));
    let sound = project.bytes("app.db");
    let magic = [0xd9d5_05f9, 0x20a1_63d7];
    let header = [&magic[..], &[u32::MAX, 0, u32::MAX, 512, 65536], &[0; 200]].concat();
    project.write("app.db-journal", Vec::from_iter(header.into_iter().flat_map(u32::to_be_bytes)));
    let project = project.open();
    project.turn("rm app.db*");
    project.apply(&revert("."));
    assert!(project.bytes("app.db") == sound);
}

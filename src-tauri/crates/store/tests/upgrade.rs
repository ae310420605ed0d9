//! A store of each release, taken through every later migration.

mod database;

use belay_ids::{SessionId, StepId, WorkspaceId};
use belay_store::record::{NewMessage, Role};
use belay_store::search::Query;
use belay_store::{KeyPlace, Status, Store};
use database::connect;
use rusqlite::Connection;
use rusqlite::types::Value;
use tempfile::TempDir;

const MIGRATIONS: [&str; 4] = [
    include_str!("../migrations/001.sql"),
    include_str!("../migrations/002.sql"),
    include_str!("../migrations/003.sql"),
    include_str!("../migrations/004.sql"),
];
const SCHEMA: &str = MIGRATIONS[0];
/// For the tables that the second release added.
const LATER_ROWS: &str = "
    INSERT INTO drafts VALUES (1, 'Half a thought');
    INSERT INTO queue VALUES (1, 1, 'Then the tests', 'A comment', 0);
    INSERT INTO comments VALUES (1, 1, X'61', NULL, 1, 1, NULL, 'tea', 'Why?');
    INSERT INTO turn_files VALUES (1, 1, 1, X'61');
    INSERT INTO message_index (rowid, words) VALUES (1, 'tea');";
const ROWS: &str = include_str!("released-001.sql");

fn released_store() -> TempDir {
    let folder = tempfile::tempdir().unwrap();
    std::fs::write(folder.path().join("key"), "07".repeat(32)).unwrap();
    let script = format!(
        "PRAGMA auto_vacuum = INCREMENTAL; BEGIN; {SCHEMA} {ROWS} COMMIT;
         PRAGMA user_version = 1; PRAGMA journal_mode = WAL;"
    );
    connect(folder.path()).execute_batch(&script).unwrap();
    folder
}

fn rows(db: &Connection, query: &str) -> Vec<Vec<Value>> {
    let mut query = db.prepare(query).unwrap();
    let columns = query.column_count();
    let rows = query.query_map([], |row| (0..columns).map(|column| row.get(column)).collect());
    rows.unwrap().map(Result::unwrap).collect()
}

#[test]
fn the_released_schema_is_as_it_was() {
    let hashes = MIGRATIONS.map(|script| blake3::hash(script.as_bytes()).to_hex()[..16].to_owned());
    assert_eq!(
        hashes,
        ["69d97c514fe61990", "50ecb4ca5318ce92", "ff430aea77d6504c", "661482518d8e0620"]
    );
}

#[test]
fn every_value_of_the_first_release_survives() {
    assert_values_survive(&released_store(), 11);
}

#[test]
fn every_value_of_the_second_release_survives() {
    let (folder, later) = (released_store(), MIGRATIONS[1..].concat());
    let script = format!("{later} {LATER_ROWS} PRAGMA user_version = 4;");
    connect(folder.path()).execute_batch(&script).unwrap();
    assert_values_survive(&folder, 16);
}

/// All but the encoded ones, which the next test reads.
fn assert_values_survive(folder: &TempDir, tables: usize) {
    let db = connect(folder.path());
    let selects = rows(
        &db,
        "SELECT 'SELECT ' || group_concat(c.name) || ' FROM ' || t.name
             || iif(t.name = 'sqlite_sequence', ' WHERE seq > 0', '')
         FROM sqlite_schema t, pragma_table_info(t.name) c 
         WHERE t.type = 'table' AND t.name NOT LIKE 'message_index%'
         AND c.name NOT IN ('state', 'before', 'after', 'notes') GROUP BY t.name",
    );
    let all = |db: &Connection| {
        let of = |select: &Value| match select {
            Value::Text(select) => rows(db, select),
            _ => unreachable!(),
        };
        selects.iter().flatten().map(of).collect::<Vec<_>>()
    };
    let before = all(&db);
    assert!(before.len() == tables && before.iter().all(|table| !table.is_empty()));
    drop(db);

    let store = Store::open(folder.path(), KeyPlace::File).unwrap();
    assert_eq!(store.problems().unwrap(), [""; 0]);
    drop(store);
    assert_eq!(all(&connect(folder.path())), before);
}

#[test]
fn it_is_read_searched_and_added_to() {
    let folder = released_store();
    drop(Store::open(folder.path(), KeyPlace::File).unwrap());
    let store = Store::open(folder.path(), KeyPlace::File).unwrap();

    let sessions = store.sessions().unwrap();
    let sessions: Vec<_> = sessions.iter().map(|row| (&*row.title, row.status)).collect();
    assert_eq!(sessions, [("Round the prices", Status::Active), ("Finished", Status::Completed)]);
    assert_eq!(
        store.next_to_undo(SessionId(1)).unwrap().unwrap().summary,
        "Reverted 1 change in notes.txt"
    );
    assert_eq!(store.terminals().unwrap().len(), 1);
    let steps = store.steps(WorkspaceId(1), StepId(0)).unwrap();
    let prices = store.transitions(steps[0].id).unwrap().remove(0);
    let text = |entry: &belay_review::Entry| store.content(entry.content().unwrap()).unwrap();
    assert_eq!(
        [text(&prices.before.disk), text(&prices.after.disk)],
        [&b"tea,1.005\n"[..], b"tea,1.01\n"]
    );

    let hunk = &prices.after.hunks[0];
    assert_eq!(hunk.edit(), Some(&belay_review::Edit { old: 0..1, new: 0..1 }));
    assert!(
        hunk.origins.iter().eq([&belay_review::Origin::Turn { session: SessionId(1), number: 1 }])
    );
    let files = store.files(WorkspaceId(1)).unwrap();
    let files = files.iter().map(|(path, state, _)| format!("{path} {}", state.hunks.len()));
    assert!(files.eq(["docs 1", "docs/Rounding.md 1", "notes.txt 0", "prices.csv 0"]));
    assert_eq!(store.notes(WorkspaceId(1)).unwrap(), belay_store::Notes::default());

    let turns = |text: &str| {
        let query = Query::new(text).unwrap();
        let (messages, paths) = (store.find_messages(&query, 9), store.find_paths(&query, 9));
        (
            messages.unwrap().iter().map(|(row, _)| row.turn.unwrap()).collect::<Vec<_>>(),
            paths.unwrap().iter().map(|(row, _)| row.turn).collect::<Vec<_>>(),
        )
    };
    assert_eq!(turns("五"), (vec![1], vec![]));
    assert_eq!(turns("rounding.MD"), (vec![2], vec![2]));
    assert_eq!(turns("notes.txt"), (vec![2], vec![2]));

    let turn = Some(store.begin_turn(SessionId(1), None).unwrap());
    let reply =
        NewMessage {
            session: SessionId(1), turn, role: Role::Assistant, tool: None, text: "五个"
        };
    store.add_message(&reply).unwrap();
    assert_eq!(turns("五").0, [3, 1]);
    store.delete_session(SessionId(1)).unwrap();
    assert_eq!(turns("t"), (vec![], vec![]));
}

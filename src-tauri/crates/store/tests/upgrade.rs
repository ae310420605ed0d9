//! A store of the first release, taken through every later migration.

use std::path::Path;

use belay_store::record::{NewMessage, Role};
use belay_store::search::Query;
use belay_store::{KeyPlace, Status, Store};
use rusqlite::Connection;
use rusqlite::types::Value;
use tempfile::TempDir;

const SCHEMA: &str = include_str!("../migrations/001.sql");
const ROWS: &str = include_str!("released-001.sql");

fn connect(folder: &Path) -> Connection {
    let db = Connection::open(folder.join("belay.db")).unwrap();
    let key = std::fs::read_to_string(folder.join("key")).unwrap();
    db.execute_batch(&format!("PRAGMA key = \"x'{key}'\"; PRAGMA cipher_page_size = 16384;"))
        .unwrap();
    db
}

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
    assert_eq!(&blake3::hash(SCHEMA.as_bytes()).to_hex()[..16], "69d97c514fe61990");
}

#[test]
fn every_value_survives() {
    let folder = released_store();
    let db = connect(folder.path());
    let selects = rows(
        &db,
        "SELECT 'SELECT ' || group_concat(c.name) || ' FROM ' || t.name
         FROM sqlite_schema t, pragma_table_info(t.name) c WHERE t.type = 'table' GROUP BY t.name",
    );
    let all = |db: &Connection| {
        let of = |select: &Value| match select {
            Value::Text(select) => rows(db, select),
            _ => unreachable!(),
        };
        selects.iter().flatten().map(of).collect::<Vec<_>>()
    };
    let before = all(&db);
    assert!(before.len() == 11 && before.iter().all(|table| !table.is_empty()));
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
    assert_eq!(store.next_to_undo(1).unwrap().unwrap().summary, "Reverted 1 change in notes.txt");
    assert_eq!(store.terminals().unwrap().len(), 1);
    let steps = store.steps(1, 0).unwrap();
    let prices = store.transitions(steps[0].id).unwrap().remove(0);
    let text = |entry: &belay_review::Entry| store.content(entry.content().unwrap()).unwrap();
    assert_eq!(
        [text(&prices.before.disk), text(&prices.after.disk)],
        [&b"tea,1.005\n"[..], b"tea,1.01\n"]
    );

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

    let turn = Some(store.begin_turn(1, None).unwrap());
    let reply = NewMessage { session: 1, turn, role: Role::Assistant, tool: None, text: "五个" };
    store.add_message(&reply).unwrap();
    assert_eq!(turns("五").0, [3, 1]);
    store.delete_session(1).unwrap();
    assert_eq!(turns("t"), (vec![], vec![]));
}

//! A store's database, with no store in between.

use std::path::Path;

use rusqlite::Connection;

pub fn connect(folder: &Path) -> Connection {
    // SQLCipher sets itself up inside the first open, and another test's that overtakes it cannot take a key.
    static SET_UP: std::sync::Once = std::sync::Once::new();
    SET_UP.call_once(|| drop(Connection::open_in_memory()));
    let db = Connection::open(folder.join("belay.db")).unwrap();
    let key = std::fs::read_to_string(folder.join("key")).unwrap();
    db.execute_batch(&format!(
        "PRAGMA key = \"x'{}'\"; PRAGMA cipher_page_size = 16384;",
        key.trim()
    ))
    .unwrap();
    db
}

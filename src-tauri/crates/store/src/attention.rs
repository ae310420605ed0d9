//! The files that the user has marked as seen.

use std::collections::HashMap;

use belay_ids::SessionId;
use rusqlite::params;

use crate::{Result, Store};

impl Store {
    /// The version that was seen, by path.
    pub fn seen_files(&self, session: SessionId) -> Result<HashMap<Vec<u8>, String>> {
        let query = "SELECT path, version FROM seen_files WHERE session = ?";
        self.rows(query, [session], |row| row.try_into())
    }

    /// Removes the marks of the `lapsed` paths, then adds one for a path and its version.
    pub fn change_seen_files(
        &self,
        session: SessionId,
        lapsed: &[Vec<u8>],
        added: Option<(&[u8], &str)>,
    ) -> Result<()> {
        self.write(|db| {
            let mut remove =
                db.prepare_cached("DELETE FROM seen_files WHERE session = ? AND path = ?")?;
            for path in lapsed {
                remove.execute(params![session, path])?;
            }
            if let Some((path, version)) = added {
                let insert = "INSERT OR REPLACE INTO seen_files VALUES (?, ?, ?)";
                db.execute(insert, params![session, path, version])?;
            }
            Ok(())
        })
    }
}

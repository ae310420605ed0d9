//! The files that the user has marked as seen.

use std::collections::HashMap;

use belay_ids::SessionId;
use belay_review::Entry;
use rusqlite::params;

use crate::{Result, Store};

impl Store {
    /// The version that was seen, by path.
    pub fn seen_files(&self, session: SessionId) -> Result<HashMap<Vec<u8>, Entry>> {
        let query = "SELECT path, version FROM seen_files WHERE session = ?";
        let rows: Vec<(Vec<u8>, String)> = self.rows(query, [session], |row| row.try_into())?;
        let read =
            |(path, version): (_, String)| Some((path, serde_json::from_str(&version).ok()?));
        Ok(rows.into_iter().filter_map(read).collect())
    }

    /// Removes the marks of the `lapsed` paths, then adds one for a path and its version.
    pub fn change_seen_files(
        &self,
        session: SessionId,
        lapsed: &[Vec<u8>],
        added: Option<(&[u8], &Entry)>,
    ) -> Result<()> {
        self.write(|db| {
            let mut remove =
                db.prepare_cached("DELETE FROM seen_files WHERE session = ? AND path = ?")?;
            for path in lapsed {
                remove.execute(params![session, path])?;
            }
            if let Some((path, version)) = added {
                let insert = "INSERT OR REPLACE INTO seen_files VALUES (?, ?, ?)";
                let version = serde_json::to_string(version).unwrap_or_default();
                db.execute(insert, params![session, path, version])?;
            }
            Ok(())
        })
    }
}

//! Where a session's secrets are to be found, so that they can be kept out of what is sent.

use std::collections::BTreeSet;

use belay_ids::{SessionId, StepId, WorkspaceId};
use belay_review::RelPath;
use rusqlite::params;

use crate::{Result, Store};

impl Store {
    /// The wanted paths that the steps since `after` name, and the latest step. With no `after`, all that the
    /// workspace is known to have had.
    pub fn paths_since(
        &self,
        workspace: WorkspaceId,
        after: Option<StepId>,
        is_wanted: fn(&[u8]) -> bool,
    ) -> Result<(BTreeSet<RelPath>, StepId)> {
        self.read(|db| {
            let latest = "SELECT coalesce(max(id), 0) FROM steps WHERE workspace = ? AND id <
                (SELECT coalesce(min(step), 1 << 62) FROM operations WHERE writing)";
            let latest = db.prepare_cached(latest)?.query_row([workspace], |row| row.get(0))?;
            let mut query = db.prepare_cached(
                "SELECT path FROM files WHERE workspace = ?1 AND ?2 IS NULL UNION ALL
                 SELECT path FROM steps CROSS JOIN step_files ON step = id
                 WHERE workspace = ?1 AND id > coalesce(?2, 0)",
            )?;
            let (mut rows, mut paths) = (query.query(params![workspace, after])?, BTreeSet::new());
            while let Some(row) = rows.next()? {
                let path = Some(row.get_ref(0)?.as_blob()?).filter(|path| is_wanted(path));
                paths.extend(path.and_then(RelPath::new));
            }
            Ok((paths, latest))
        })
    }

    /// Names and values.
    pub fn said_secrets(&self, session: SessionId) -> Result<Vec<(String, String)>> {
        let query = "SELECT name, value FROM said_secrets WHERE session = ?";
        self.rows(query, [session], |row| row.try_into())
    }

    pub fn add_said_secret(&self, session: SessionId, name: &str, value: &str) -> Result<()> {
        let statement = "INSERT OR IGNORE INTO said_secrets VALUES (?, ?, ?)";
        self.execute(statement, params![session, name, value])
    }
}

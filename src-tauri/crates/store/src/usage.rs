//! What each workspace takes of the store, and which contents it needs.

use std::collections::{HashMap, HashSet};

use belay_ids::{StepId, WorkspaceId};
use belay_review::ContentId;
use rusqlite::{Connection, Params};

use crate::codec::decode;
use crate::contents::chunk_ids;
use crate::files::IS_DRAFT;
use crate::states::StoredState;
use crate::{Result, Store};

/// About what a row and its index entries take besides their values.
const ROW_BYTES: u64 = 90;

/// What a workspace stores besides its files and steps.
const OTHER_ROWS: &str = "WITH own AS (SELECT id FROM sessions WHERE workspace = ?1)
    SELECT count(*), coalesce(sum(bytes), 0) FROM (
        SELECT octet_length(state) AS bytes FROM repositories WHERE workspace = ?1
        UNION ALL SELECT octet_length(text) FROM messages WHERE session IN own
        UNION ALL SELECT octet_length(prompt) FROM turns WHERE session IN own
        UNION ALL SELECT 2 * length(path) FROM turn_files WHERE session IN own
        UNION ALL SELECT length(replay) + octet_length(text) FROM terminals WHERE session IN own
        UNION ALL SELECT octet_length(output) FROM checks WHERE session IN own
        UNION ALL SELECT octet_length(text) + octet_length(attached) FROM queue WHERE session IN own
        UNION ALL SELECT octet_length(json) FROM builtin_messages WHERE session IN own
        UNION ALL SELECT octet_length(json) FROM builtin_rounds
            WHERE run IN (SELECT id FROM builtin_runs WHERE session IN own))";

#[derive(Default)]
pub(crate) struct Listed {
    pub bytes: u64,
    /// Its chunks, or the base of a delta.
    pub needs: Vec<ContentId>,
    /// A content's is lower than that of any that it needs.
    pub rank: u32,
}

/// Every content, without its data.
pub(crate) struct Catalogue(pub HashMap<ContentId, Listed>);

impl Catalogue {
    pub fn read(db: &Connection) -> rusqlite::Result<Self> {
        let whole = |row: &rusqlite::Row| {
            let bytes = ROW_BYTES + row.get::<_, i64>(1)? as u64;
            Ok((ContentId(row.get(0)?), Listed { bytes, needs: Vec::new(), rank: u32::MAX }))
        };
        let mut contents: HashMap<_, _> = db
            .prepare("SELECT hash, stored FROM contents")?
            .query_map([], whole)?
            .collect::<rusqlite::Result<_>>()?;
        let mut query = db.prepare(
            "SELECT hash, data, 0 FROM contents WHERE chunked UNION ALL SELECT hash, base, height FROM deltas",
        )?;
        let mut rows = query.query([])?;
        while let Some(row) = rows.next()? {
            if let Some(listed) = contents.get_mut(&ContentId(row.get(0)?)) {
                (listed.needs, listed.rank) = (chunk_ids(row.get_ref(1)?.as_blob()?), row.get(2)?);
                listed.bytes += ROW_BYTES;
            }
        }
        Ok(Self(contents))
    }
}

/// A set of contents with all that they need, and the bytes of those and of the rows that name them.
pub(crate) struct Tally<'a> {
    catalogue: &'a Catalogue,
    pub ids: HashSet<ContentId>,
    pub bytes: u64,
}

impl<'a> Tally<'a> {
    pub fn new(catalogue: &'a Catalogue) -> Self {
        Self { catalogue, ids: HashSet::new(), bytes: 0 }
    }

    pub fn add(&mut self, id: ContentId) {
        if self.ids.insert(id)
            && let Some(listed) = self.catalogue.0.get(&id)
        {
            self.bytes += listed.bytes;
            listed.needs.iter().for_each(|needed| self.add(*needed));
        }
    }

    /// All of a workspace but its steps.
    pub fn add_present(&mut self, db: &Connection, workspace: WorkspaceId) -> rusqlite::Result<()> {
        let (rows, bytes): (i64, i64) =
            db.prepare_cached(OTHER_ROWS)?.query_row([workspace], |row| row.try_into())?;
        self.bytes += rows as u64 * ROW_BYTES + bytes as u64;
        let files = "SELECT length(path), state FROM files WHERE workspace = ?";
        self.add_states(db, files, [workspace], true)
    }

    /// A step that has released its versions still has its rows and their hunks.
    pub fn add_step(
        &mut self,
        db: &Connection,
        step: StepId,
        with_versions: bool,
    ) -> rusqlite::Result<()> {
        let changes: i64 = db
            .prepare_cached(
                "SELECT coalesce(sum(length(change)), 0) FROM step_repositories WHERE step = ?",
            )?
            .query_row([step], |row| row.get(0))?;
        self.bytes += ROW_BYTES + changes as u64;
        // The path is in two indexes too.
        let files = "SELECT 3 * length(path), before, after FROM step_files WHERE step = ?";
        self.add_states(db, files, [step], with_versions)
    }

    /// The steps of any workspace that `condition` picks.
    pub fn add_steps(
        &mut self,
        db: &Connection,
        condition: &str,
        key: impl rusqlite::ToSql,
    ) -> rusqlite::Result<()> {
        let query = format!("SELECT id, expired = 0 FROM steps WHERE expired < 2 AND {condition}");
        let mut query = db.prepare_cached(&query)?;
        let mut rows = query.query([key])?;
        while let Some(row) = rows.next()? {
            self.add_step(db, row.get(0)?, row.get(1)?)?;
        }
        Ok(())
    }

    pub fn add_workspace(&mut self, db: &Connection, id: WorkspaceId) -> rusqlite::Result<()> {
        self.add_present(db, id)?;
        self.add_steps(db, "workspace = ?", id)
    }

    /// From rows that have a number of bytes, and then states.
    fn add_states(
        &mut self,
        db: &Connection,
        query: &str,
        key: impl Params,
        with_versions: bool,
    ) -> rusqlite::Result<()> {
        let mut query = db.prepare_cached(query)?;
        let columns = query.column_count();
        let mut rows = query.query(key)?;
        while let Some(row) = rows.next()? {
            self.bytes += ROW_BYTES / 2 + row.get::<_, i64>(0)? as u64;
            for column in 1..columns {
                let state: StoredState = decode(row, column)?;
                self.bytes += row.get_ref(column)?.as_blob()?.len() as u64;
                let versions = state.versions().into_iter().filter(|_| with_versions);
                versions.chain(state.hunk_lists()).flatten().for_each(|id| self.add(id));
            }
        }
        Ok(())
    }
}

impl Store {
    /// The size of the database and its log.
    pub fn size(&self) -> u64 {
        [self.file.clone(), self.file.with_extension("db-wal")]
            .iter()
            .filter_map(|file| file.metadata().ok())
            .map(|file| file.len())
            .sum()
    }

    /// The bytes that each workspace holds on to: its rows, and its content as stored.
    pub fn usage(&self) -> Result<HashMap<WorkspaceId, u64>> {
        let mut connection = self.side_connection()?;
        let db = connection.transaction()?;
        let catalogue = Catalogue::read(&db)?;
        let used = |workspace| {
            let mut tally = Tally::new(&catalogue);
            tally.add_workspace(&db, workspace)?;
            Ok((workspace, tally.bytes))
        };
        workspaces(&db)?.into_iter().map(used).collect()
    }
}

/// What any workspace needs.
pub(crate) fn needed<'a>(db: &Connection, catalogue: &'a Catalogue) -> rusqlite::Result<Tally<'a>> {
    let mut tally = Tally::new(catalogue);
    workspaces(db)?.into_iter().try_for_each(|workspace| tally.add_workspace(db, workspace))?;
    Ok(tally)
}

fn workspaces(db: &Connection) -> rusqlite::Result<Vec<WorkspaceId>> {
    db.prepare(&format!("SELECT id FROM workspaces WHERE NOT {IS_DRAFT}"))?
        .query_map([], |row| row.get(0))?
        .collect()
}

//! Leaves the rows that two large databases share out of their comparison, which then costs little more than reading them.

use std::hash::{BuildHasher, Hash, Hasher};

use belay_protocol::Result;
use foldhash::HashMap;
use foldhash::quality::FixedState;
use rusqlite::types::ValueRef;

use super::Database;
use crate::align::{Matching, NEW, OLD, SIDES};
use crate::compare::Pair;
use crate::reading::Unreadable;

/// By table: the rowid of each row that the other version lacks, and its number from 1.
pub type Wanted = HashMap<String, Vec<(i64, u64)>>;

/// Only tables with a primary key are narrowed, since finding a key takes all the rows.
pub fn differing_rows(pair: &Pair) -> Result<[Wanted; 2]> {
    let [old, new] = pair.read(|_, bytes| Database::open(bytes.into())?.digests())?;
    let mut wanted = [Wanted::default(), Wanted::default()];
    for (name, was) in &old {
        let Some(is) = new.get(name) else { continue };
        let (both, mut matching) = ([was, is], Matching::new([was.0.len(), is.0.len()]));
        matching.link_in_step([&both[OLD].0, &both[NEW].0]);
        matching.link_unique(|side, row| both[side].0[row]);
        // Columns are matched by what they hold, which a few rows would not show.
        if matching.pairs().next().is_some() {
            for side in SIDES {
                let rows =
                    matching.free(side).into_iter().map(|row| (both[side].1[row], row as u64 + 1));
                wanted[side].insert(name.clone(), rows.collect());
            }
        }
    }
    Ok(wanted)
}

/// A table's rows: their digests, and their rowids.
type Rows = (Vec<u64>, Vec<i64>);

impl Database<'_> {
    fn digests(&self) -> std::result::Result<HashMap<String, Rows>, Unreadable> {
        let mut all = HashMap::default();
        for (sheet, table) in
            self.sheets.iter().zip(&self.tables).filter(|(it, _)| !it.key.is_empty())
        {
            let Some((table, rowid)) = table.as_ref().and_then(|it| Some((it, it.rowid?))) else {
                continue;
            };
            let sql = format!("SELECT {}, {rowid} FROM {} NOT INDEXED", table.columns, table.name);
            let (mut statement, mut found) =
                (self.opened.connection.prepare(&sql)?, Rows::default());
            let (mut rows, names) =
                (statement.query([])?, FixedState::with_seed(crate::align::digest(&sheet.columns)));
            while let Some(row) = rows.next()? {
                let mut hasher = names.build_hasher();
                for column in 0..sheet.width {
                    match row.get_ref(column)? {
                        ValueRef::Null => 0u8.hash(&mut hasher),
                        ValueRef::Integer(number) => (1u8, number).hash(&mut hasher),
                        ValueRef::Real(number) => (2u8, number.to_bits()).hash(&mut hasher),
                        ValueRef::Text(bytes) => (3u8, bytes).hash(&mut hasher),
                        ValueRef::Blob(bytes) => (4u8, bytes).hash(&mut hasher),
                    }
                }
                found.0.push(hasher.finish());
                found.1.push(row.get(sheet.width)?);
            }
            all.insert(sheet.name.clone(), found);
        }
        Ok(all)
    }
}

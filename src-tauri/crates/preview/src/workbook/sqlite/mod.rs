//! SQLite databases. Only stored rows are read: views, virtual tables and computed columns would run the file's own SQL.

mod narrow;
mod vfs;

use std::sync::Arc;

use rusqlite::config::DbConfig;
use rusqlite::types::ValueRef;
use rusqlite::{Connection, OptionalExtension};

use self::narrow::Wanted;
pub use self::narrow::differing_rows;
use super::block::{BLOCK_ROWS, Block, Cell, NULL};
use super::book::{Book, Count, Sheet};
use crate::compare::Extras;
use crate::data::Data;
use crate::reading::Unreadable;

/// A moment's counting.
const COUNTED_BLOCKS: usize = 16;
const SCHEMA: &str = "SELECT name, rootpage, sql, (SELECT group_concat(sql || ';', char(10) ORDER BY name) \
    FROM sqlite_schema WHERE tbl_name = it.name AND type IN ('index', 'trigger')) FROM sqlite_schema it \
    WHERE type IN ('table', 'view') AND name NOT LIKE 'sqlite\\_%' ESCAPE '\\' ORDER BY type, rowid";

struct Database<'a> {
    opened: vfs::Opened<'a>,
    sheets: Vec<Sheet>,
    /// Nothing for a view or a virtual table.
    tables: Vec<Option<Table>>,
}

struct Table {
    /// Both quoted.
    name: String,
    columns: String,
    /// What its rowid is called, if it has one.
    rowid: Option<&'static str>,
    /// The rowid from which each block that has been found starts.
    starts: Vec<i64>,
    /// The only rows to give, each with its number.
    wanted: Option<Vec<(i64, u64)>>,
}

impl From<rusqlite::Error> for Unreadable {
    fn from(error: rusqlite::Error) -> Self {
        Self::damaged(error)
    }
}

pub fn open(data: Data<'_>) -> Result<Box<dyn Book + '_>, Unreadable> {
    open_narrowed(data, &Wanted::default())
}

pub fn open_narrowed<'a>(
    data: Data<'a>,
    wanted: &Wanted,
) -> Result<Box<dyn Book + 'a>, Unreadable> {
    let mut database = Database::open(data)?;
    for (sheet, table) in database.sheets.iter_mut().zip(&mut database.tables) {
        if let Some((table, rows)) = table.as_mut().zip(wanted.get(&sheet.name)) {
            (sheet.is_narrowed, table.wanted) = (true, Some(rows.clone()));
        }
    }
    Ok(Box::new(database))
}

impl<'a> Database<'a> {
    fn open(data: Data<'a>) -> Result<Self, Unreadable> {
        if data.start(16).map_err(Unreadable::damaged)? != b"SQLite format 3\0" {
            return Err(Unreadable::new(
                "The file does not begin as an SQLite database does. It may be encrypted, or of another kind.",
            ));
        }
        let opened = vfs::open(data)?;
        let connection = &opened.connection;
        connection.set_db_config(DbConfig::SQLITE_DBCONFIG_DEFENSIVE, true)?;
        connection.set_db_config(DbConfig::SQLITE_DBCONFIG_ENABLE_VIEW, false)?;
        connection.execute_batch(
            "PRAGMA trusted_schema = OFF; PRAGMA cell_size_check = ON; PRAGMA temp_store = MEMORY",
        )?;

        let (mut sheets, mut tables) = (Vec::new(), Vec::new());
        let listed = |row: &rusqlite::Row| <(String, i64, String, Option<String>)>::try_from(row);
        for entry in connection.prepare(SCHEMA)?.query_map([], listed)? {
            let (name, root, sql, attached) = entry?;
            let schema =
                Some(format!("{sql};\n{}", attached.unwrap_or_default()).trim_end().into());
            let mut sheet = Sheet {
                name,
                schema,
                columns: Some(Vec::new()),
                is_unordered: true,
                ..Sheet::default()
            };
            tables.push(if root > 0 {
                Some(Table::describe(connection, &mut sheet)?)
            } else {
                None
            });
            if root <= 0 {
                sheet.note = Some(
                "This is a view or a virtual table. Belay does not run it, so it shows no rows."
                    .into(),
            );
            }
            sheets.push(sheet);
        }
        Ok(Self { opened, sheets, tables })
    }
}

fn push_cells(block: &mut Block, row: &rusqlite::Row, width: usize) -> rusqlite::Result<()> {
    for column in 0..width {
        match row.get_ref(column)? {
            ValueRef::Null => block.push(column, Cell::plain(NULL)),
            ValueRef::Integer(number) => {
                block.push(column, Cell::plain(itoa::Buffer::new().format(number)))
            }
            ValueRef::Real(number) => {
                block.push(column, Cell::plain(ryu::Buffer::new().format(number)))
            }
            ValueRef::Text(bytes) if let Ok(text) = str::from_utf8(bytes) => {
                block.push(column, Cell::text(text))
            }
            ValueRef::Text(bytes) | ValueRef::Blob(bytes) => block.push_bytes(column, bytes),
        }
    }
    Ok(())
}

fn quoted(name: &str) -> String {
    format!("\"{}\"", name.replace('"', "\"\""))
}

impl Table {
    fn describe(connection: &Connection, sheet: &mut Sheet) -> rusqlite::Result<Self> {
        const COMPUTED: i64 = 2;
        let (name, mut all) = (quoted(&sheet.name), Vec::<(String, i64, i64)>::new());
        connection.pragma(None, "table_xinfo", &sheet.name, |row| {
            all.push((row.get("name")?, row.get("pk")?, row.get("hidden")?));
            Ok(())
        })?;
        let is_free = |word: &&str| all.iter().all(|(name, ..)| !name.eq_ignore_ascii_case(word));
        let rowid = ["rowid", "_rowid_", "oid"].into_iter().find(is_free);
        let rowid = rowid
            .filter(|rowid| connection.prepare(&format!("SELECT {rowid} FROM {name}")).is_ok());
        let stored: Vec<String> =
            all.iter().filter(|it| it.2 != COMPUTED).map(|it| it.0.clone()).collect();
        if stored.len() < all.len() {
            sheet.note = Some("Columns that are computed when they are read are left out.".into());
        }
        all.sort_by_key(|it| it.1);
        sheet.key = all.into_iter().filter(|it| it.1 > 0).map(|it| it.0).collect();
        let columns = stored.iter().map(|name| quoted(name)).collect::<Vec<_>>().join(", ");
        (sheet.width, sheet.columns) = (stored.len(), Some(stored));
        Ok(Self { name, columns, rowid, starts: vec![i64::MIN], wanted: None })
    }

    /// Finds where one more block starts. False if there is none.
    fn find_next(&mut self, connection: &Connection, rowid: &str) -> rusqlite::Result<bool> {
        let sql = format!(
            "SELECT {rowid} FROM {} NOT INDEXED WHERE {rowid} >= ? LIMIT 1 OFFSET {BLOCK_ROWS}",
            self.name
        );
        let next = connection
            .prepare_cached(&sql)?
            .query_row([self.starts.last()], |row| row.get(0))
            .optional()?;
        // In a damaged table rowids may not grow, and the count would never end.
        let next = next.filter(|next| Some(next) > self.starts.last());
        self.starts.extend(next);
        Ok(next.is_some())
    }
}

impl Book for Database<'_> {
    fn sheets(&self) -> &[Sheet] {
        &self.sheets
    }

    fn block(&mut self, sheet: usize, index: usize) -> Result<Arc<Block>, Unreadable> {
        let (connection, mut block) = (&self.opened.connection, Block::default());
        let Some(table) = &mut self.tables[sheet] else { return Ok(block.into()) };
        if let Some((wanted, rowid)) = table.wanted.as_ref().zip(table.rowid) {
            let mut one = connection.prepare_cached(&format!(
                "SELECT {} FROM {} WHERE {rowid} = ?",
                table.columns, table.name
            ))?;
            for &(rowid, number) in wanted.chunks(BLOCK_ROWS).nth(index).unwrap_or_default() {
                block.start_row(number);
                one.query_row([rowid], |row| {
                    push_cells(&mut block, row, self.sheets[sheet].width)
                })?;
            }
            return Ok(block.into());
        }
        let (clause, from) = match table.rowid {
            None => (format!("LIMIT {BLOCK_ROWS} OFFSET ?"), (index * BLOCK_ROWS) as i64),
            Some(rowid) => {
                while table.starts.len() <= index && table.find_next(connection, rowid)? {}
                let Some(&start) = table.starts.get(index) else { return Ok(block.into()) };
                (format!("WHERE {rowid} >= ? LIMIT {BLOCK_ROWS}"), start)
            }
        };
        let (columns, rowid) = (&table.columns, table.rowid.unwrap_or("0"));
        let sql = format!("SELECT {columns}, {rowid} FROM {} NOT INDEXED {clause}", table.name);
        let (mut statement, width) = (connection.prepare_cached(&sql)?, self.sheets[sheet].width);
        let mut rows = statement.query([from])?;
        while let Some(row) = rows.next()? {
            block.start_row((index * BLOCK_ROWS + block.len() + 1) as u64);
            push_cells(&mut block, row, width)?;
            // Reading on then needs no search for the next block.
            if block.len() == BLOCK_ROWS && table.rowid.is_some() && table.starts.len() == index + 1
            {
                table
                    .starts
                    .extend(row.get::<_, i64>(width)?.checked_add(1).filter(|&next| next > from));
            }
        }
        Ok(block.into())
    }

    fn count(&mut self, sheet: usize) -> Result<Count, Unreadable> {
        let connection = &self.opened.connection;
        let Some(table) = &mut self.tables[sheet] else {
            return Ok(Count { rows: 0, is_final: true });
        };
        let Some(rowid) = table.rowid else {
            let rows: i64 = connection.query_row(
                &format!("SELECT count(*) FROM {}", table.name),
                [],
                |row| row.get(0),
            )?;
            return Ok(Count { rows: rows as u64, is_final: true });
        };
        let (known, mut is_final) = (table.starts.len(), false);
        while !is_final && table.starts.len() < known + COUNTED_BLOCKS {
            is_final = !table.find_next(connection, rowid)?;
        }
        let last = table.starts.len() - 1;
        let rest = if is_final { self.block(sheet, last)?.len() } else { 0 };
        Ok(Count { rows: (last * BLOCK_ROWS + rest) as u64, is_final })
    }

    fn extras(&self) -> Extras {
        let number = |name| {
            self.opened.connection.pragma_query_value(None, name, |row| row.get::<_, i64>(0))
        };
        let numbers =
            [("the user version", "user_version"), ("the application id", "application_id")];
        let counters = "SELECT group_concat(name || seq ORDER BY name) FROM sqlite_sequence";
        let counters =
            self.opened.connection.query_row(counters, [], |row| row.get::<_, String>(0)).ok();
        numbers
            .into_iter()
            .map(|(kind, name)| (kind, number(name).unwrap_or(0) as u64))
            .chain(counters.map(|it| ("AUTOINCREMENT counters", crate::align::digest(it))))
            .collect()
    }
}

//! A table's rows, in the order of one column.

use belay_protocol::paging::RowSort;

use crate::formats::MIB;
use crate::table::Kind;

const MAX_BYTES: u64 = 100 * MIB;
const MAX_ROWS: u64 = 10_000_000;

/// Why a table of this size cannot be sorted.
pub fn why_unsortable(bytes: u64, rows: u64) -> Option<String> {
    let limit = if bytes > MAX_BYTES {
        format!("{} MiB", MAX_BYTES / MIB)
    } else if rows > MAX_ROWS {
        format!("{} million rows", MAX_ROWS / 1_000_000)
    } else {
        return None;
    };
    Some(format!("Sorting stops at {limit}. Filter and search still cover the whole file."))
}

pub struct Order {
    pub sort: RowSort,
    /// The column's cells, end to end.
    cells: String,
    /// Each row, with where its cell ends.
    ends: Vec<(u32, u32)>,
    sorted: Option<Vec<u32>>,
    pub is_current: bool,
    /// Judged over the whole column.
    pub kind: Option<Kind>,
}

impl Order {
    pub fn new(sort: RowSort) -> Self {
        Self {
            sort,
            cells: String::new(),
            ends: Vec::new(),
            sorted: None,
            is_current: false,
            kind: None,
        }
    }

    /// After an append, this is the old order until the new is ready.
    pub fn rows(&self) -> Option<&[u32]> {
        self.sorted.as_deref()
    }

    pub fn add(&mut self, row: u64, cells: &[impl AsRef<str>]) {
        self.cells += cells.get(self.sort.column).map_or("", |cell| cell.as_ref().trim());
        self.ends.push((row as u32, self.cells.len() as u32));
        self.is_current = false;
    }

    pub fn truncate(&mut self, rows: u64) {
        self.ends.truncate(self.ends.partition_point(|(row, _)| u64::from(*row) < rows));
        self.cells.truncate(self.ends.last().map_or(0, |(_, end)| *end as usize));
        self.is_current = false;
    }

    /// Equal rows keep the file's order. Cells that are not of the column's kind come last either way, then empty ones.
    pub fn sort(&mut self, delimiter: char) {
        let cell = |at: usize| {
            let start = at.checked_sub(1).map_or(0, |before| self.ends[before].1);
            &self.cells[start as usize..self.ends[at].1 as usize]
        };
        let kind = Kind::of((0..self.ends.len()).map(cell), delimiter);
        let mut keys = Vec::new();
        let keyed = self.ends.iter().enumerate().map(|(at, (row, _))| {
            let start = keys.len() as u32;
            let fits = kind.write_key(cell(at), &mut keys);
            (u8::from(!fits) + 2 * u8::from(cell(at).is_empty()), start, keys.len() as u32, *row)
        });
        let mut keyed: Vec<_> = keyed.collect();
        keyed.sort_unstable_by(|a, b| {
            let order = keys[a.1 as usize..a.2 as usize].cmp(&keys[b.1 as usize..b.2 as usize]);
            let order = if self.sort.descending { order.reverse() } else { order };
            a.0.cmp(&b.0).then(order).then(a.3.cmp(&b.3))
        });
        self.sorted = Some(keyed.iter().map(|entry| entry.3).collect());
        (self.kind, self.is_current) = (Some(kind), true);
    }
}

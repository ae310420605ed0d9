//! Ids, made of what a change is and not of where, so that they outlast decisions on the others.

use std::collections::BTreeSet;

use foldhash::{HashMap, HashSet};

use super::rows::Column;
use super::{Change, Changes};
use crate::align::{Link, NEW, OLD, SIDES, digest};

/// An id that is not found is looked for with each of this many columns as the key.
const MAX_FORMER_KEYS: usize = 32;

impl Changes<'_> {
    pub(super) fn id(&self, index: usize) -> String {
        self.pair.id(self.fingerprints()[index])
    }

    /// For each column, how many of its cells have changed, and one id for them all.
    pub(super) fn cells_by_column(&self) -> Vec<(u32, Option<String>)> {
        let mut sums = vec![(0, 0); self.columns.len()];
        for (change, fingerprint) in self.changes.iter().zip(self.fingerprints()) {
            if let Change::Cell { column, .. } = *change {
                let (count, sum) = &mut sums[column as usize];
                (*count, *sum) = (*count + 1, fingerprint.wrapping_add(*sum));
            }
        }
        let id = |count, sum| (count > 0).then(|| self.pair.id(("cells", sum)));
        sums.into_iter().map(|(count, sum)| (count, id(count, sum))).collect()
    }

    /// The changes that these ids name. Those that name none are left.
    pub(super) fn take_named(&self, ids: &mut BTreeSet<String>) -> HashSet<Change> {
        let columns = self.cells_by_column().into_iter();
        let whole: Vec<_> = columns.map(|(_, id)| id.is_some_and(|id| ids.remove(&id))).collect();
        let mut named = HashSet::default();
        for (index, &change) in self.changes.iter().enumerate() {
            let is_named = !ids.is_empty() && ids.remove(&self.id(index));
            if is_named || matches!(change, Change::Cell { column, .. } if whole[column as usize]) {
                named.insert(change);
            }
        }
        if !ids.is_empty() {
            named.extend(self.take_formerly_named(ids));
        }
        named
    }

    /// A decision can make another column the key, or a column shared. An id from before still finds its change,
    /// unless it could be more than one.
    fn take_formerly_named(&self, ids: &mut BTreeSet<String>) -> Vec<Change> {
        let shared: Vec<Column> = self.column_matching.pairs().take(MAX_FORMER_KEYS).collect();
        let mut found: HashMap<String, HashSet<Change>> = HashMap::default();
        // The bound keeps a stale decision on a huge change from waiting.
        for &change in self.changes.iter().take(1 << 15) {
            let alone = self.fingerprint(change, &self.key);
            let former = shared.iter().filter_map(|&column| match change {
                Change::Cell { .. } => Some(self.fingerprint(change, &[column])),
                Change::Row(row) => {
                    Some(self.row_fingerprint(self.rows[row as usize], Some(column)))
                }
                _ => None,
            });
            for id in former.chain([self.placed(change, alone)]).map(|it| self.pair.id(it)) {
                if ids.contains(&id) {
                    found.entry(id).or_default().insert(change);
                }
            }
        }
        found.retain(|id, changes| changes.len() == 1 && ids.remove(id));
        found.into_values().flatten().collect()
    }

    fn fingerprints(&self) -> &[u64] {
        self.fingerprints.get_or_init(|| {
            let alone = self.changes.iter().map(|&change| self.fingerprint(change, &self.key));
            let alone: Vec<_> = alone.collect();
            let mut sorted = alone.clone();
            sorted.sort_unstable();
            let repeated: HashSet<_> =
                sorted.windows(2).filter(|two| two[0] == two[1]).map(|two| two[0]).collect();
            let distinct = |(&change, alone)| match repeated.contains(&alone) {
                true => self.placed(change, alone),
                false => alone,
            };
            self.changes.iter().zip(alone).map(distinct).collect()
        })
    }

    /// Changes that are alike in everything are told apart by where they are.
    fn placed(&self, change: Change, alone: u64) -> u64 {
        let column = match change {
            Change::Cell { column, .. } | Change::Column(column) => {
                Some(self.columns[column as usize])
            }
            _ => None,
        };
        digest((alone, change.row().map(|row| self.rows[row]), column))
    }

    fn fingerprint(&self, change: Change, key: &[Column]) -> u64 {
        match change {
            Change::Top => digest(self.versions.each_ref().map(|version| {
                let header = version.header().filter(|_| self.is_header_changed());
                (&version.titles, header.map(|header| header.line()))
            })),
            Change::ColumnOrder | Change::RowOrder => digest(change),
            Change::Column(column) => digest(SIDES.map(|side| {
                self.columns[column as usize].at(side).map(|index| self.versions[side].name(index))
            })),
            Change::Row(row) => self.row_fingerprint(self.rows[row as usize], None),
            Change::Cell { row, column } => {
                let name = self.name(self.columns[column as usize]);
                let identity = self.row_identity(self.rows[row as usize], key);
                digest((identity, name, self.cell(row, column)))
            }
        }
    }

    fn row_fingerprint(&self, row: Link, without: Option<Column>) -> u64 {
        let (side, index) = row.latest();
        let cells = self.versions[side].row(index);
        let columns = self.column_matching.pairs().filter(|&column| Some(column) != without);
        let values = columns.map(|column| cells.value(column[side])).filter(|it| !it.is_empty());
        digest((side, values.map(digest).fold(0, u64::wrapping_add)))
    }

    /// What tells a changed row from the others: its key or, with none, the cells that stayed.
    fn row_identity(&self, row: Link, key: &[Column]) -> u64 {
        let Some(row) = row.both() else { return 0 };
        let [old, new] = SIDES.map(|side| self.versions[side].row(row[side]));
        let digested =
            |[_, column]: Column| digest((self.versions[NEW].name(column), new.value(column)));
        if !key.is_empty() {
            return key.iter().copied().map(digested).fold(0, u64::wrapping_add);
        }
        let columns = self.column_matching.pairs().take(MAX_FORMER_KEYS);
        let stayed = columns.filter(|column| old.value(column[OLD]) == new.value(column[NEW]));
        stayed.map(digested).fold(0, u64::wrapping_add)
    }
}

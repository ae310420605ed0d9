//! Which rows are the same in both versions.

use std::borrow::Cow;

use belay_protocol::{Error, ErrorCode, Result};

use super::matching::{Matching, NEW, OLD, SIDES, for_both, mark};
use super::version::Version;
use super::{key, likeness};

/// A column that both versions have, by its index in each.
pub type Column = [usize; 2];

/// Both versions, seen through the columns that they share.
pub struct Shared<'t> {
    pub versions: &'t [Version<'t>; 2],
    pub columns: Vec<Column>,
    /// Rows that are written the same are then equal.
    is_laid_out_alike: bool,
}

impl<'t> Shared<'t> {
    pub fn new(versions: &'t [Version<'t>; 2], columns: &Matching) -> Self {
        let is_laid_out_alike = versions[OLD].dialect == versions[NEW].dialect
            && SIDES.iter().all(|&side| columns.free(side).is_empty())
            && !columns.is_reordered();
        Self { versions, columns: columns.pairs().collect(), is_laid_out_alike }
    }

    pub fn value(&self, side: usize, row: usize, column: Column) -> Cow<'t, str> {
        self.versions[side].row(row).value(column[side])
    }

    pub fn mark(&self, side: usize, row: usize, columns: &[Column]) -> u64 {
        let cells = self.versions[side].row(row);
        columns.iter().fold(0, |sum, column| mark((sum, cells.value(column[side]))))
    }

    /// The columns in which these two rows differ.
    pub fn differing(&self, rows: [usize; 2]) -> impl Iterator<Item = Column> {
        let [old, new] = SIDES.map(|side| self.versions[side].row(rows[side]));
        let is_same = self.is_laid_out_alike && old.line() == new.line();
        let columns = if is_same { &[] } else { &self.columns[..] };
        columns.iter().copied().filter(move |&[was, is]| old.value(was) != new.value(is))
    }

    /// A mark for each row, equal for rows that are equal. A `quick` one may tell rows apart by their quotes alone.
    pub fn row_marks(&self, quick: bool) -> [Vec<u64>; 2] {
        for_both(self.versions[NEW].text.len(), |side| match quick && self.is_laid_out_alike {
            true => self.versions[side].rows().map(|row| mark(row.line())).collect(),
            false => (0..self.versions[side].len())
                .map(|row| self.mark(side, row, &self.columns))
                .collect(),
        })
    }

    fn named(&self, name: &str) -> Result<Column> {
        let find = |side: usize| {
            self.columns
                .iter()
                .find(|column| self.versions[side].name(column[side]).trim() == name.trim())
        };
        find(NEW).or_else(|| find(OLD)).copied().ok_or_else(|| {
            let names = self.columns.iter().take(12).map(|at| self.versions[NEW].name(at[NEW]));
            Error::new(
                ErrorCode::Invalid,
                format!("No column named {name:?} is in both versions."),
                format!("Choose the key among: {}.", names.collect::<Vec<_>>().join(", ")),
            )
        })
    }
}

/// The matching, and the key that it was made by.
pub fn pair_up(shared: &Shared, chosen: Option<&[String]>) -> Result<(Matching, Vec<Column>)> {
    let mut matching = Matching::new(shared.versions.each_ref().map(Version::len));
    if shared.versions.iter().any(Version::is_blank) || shared.columns.is_empty() {
        return Ok((matching, Vec::new()));
    }
    let marks = shared.row_marks(true);
    let whole = |side: usize, row: usize| marks[side][row];
    matching.link_unique(whole);
    let key = match chosen {
        Some(names) => names.iter().map(|name| shared.named(name)).collect::<Result<_>>()?,
        None => key::choose(shared, &matching),
    };
    if key.is_empty() {
        return Ok((likeness::pair_up(shared), key));
    }

    let keyed = |side, row| shared.mark(side, row, &key);
    matching.link_unique(keyed);
    // Of rows that share a key, those in the same place go together, so that removing one is no re-sort.
    matching.link_neighbours(whole);
    matching.link_in_turn(|side, row| Some(whole(side, row)));
    matching.link_neighbours(keyed);
    matching.link_in_turn(|side, row| Some(keyed(side, row)));
    if chosen.is_none() {
        // A key that lost its zeros or its last digits is damage to show, not a new row.
        matching.link_in_turn(|side, row| {
            let [column] = key[..] else { return None };
            shared.value(side, row, column).parse().ok().map(f64::to_bits)
        });
        // A column that only happens to be unique, such as an amount, can be edited like any other.
        if key[0][NEW] > 0 && !key.iter().all(|&column| key::is_named_as_id(shared, column)) {
            likeness::link_between(shared, &mut matching, true);
        }
    }
    Ok((matching, key))
}

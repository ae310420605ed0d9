//! Which rows are the same in both versions.

use std::borrow::Cow;

use belay_protocol::{Error, ErrorCode, Result};
use foldhash::HashMap;

use super::normalize::{self, Normalization};
use super::version::Version;
use super::{key, likeness};
use crate::align::{Matching, NEW, OLD, SIDES, digest, for_both};
use crate::identity::is_same;
use crate::table::dates;

/// A column that both versions have, by its index in each.
pub type Column = [usize; 2];

/// Both versions, seen through the columns that they share.
pub struct SharedColumns<'t> {
    pub versions: &'t [Version<'t>; 2],
    pub columns: Vec<Column>,
    /// Rows that are written the same are then equal.
    is_laid_out_alike: bool,
    /// The damaged columns, by their new index, while rows are matched.
    normalizations: HashMap<usize, Normalization>,
}

impl<'t> SharedColumns<'t> {
    pub fn new(versions: &'t [Version<'t>; 2], columns: &Matching) -> Self {
        let is_laid_out_alike = versions[OLD].dialect == versions[NEW].dialect
            && SIDES.iter().all(|&side| columns.free(side).is_empty())
            && !columns.is_reordered();
        Self {
            versions,
            columns: columns.pairs().collect(),
            is_laid_out_alike,
            normalizations: HashMap::default(),
        }
    }

    pub fn value(&self, side: usize, row: usize, column: Column) -> Cow<'t, str> {
        self.normalized(self.versions[side].row(row).value(column[side]), column)
    }

    fn normalized(&self, value: Cow<'t, str>, column: Column) -> Cow<'t, str> {
        match self.normalizations.get(&column[NEW]) {
            Some(normalization) => normalization.apply(value),
            None => value,
        }
    }

    pub fn digest(&self, side: usize, row: usize, columns: &[Column]) -> u64 {
        let cells = self.versions[side].row(row);
        let value = |column: Column| self.normalized(cells.value(column[side]), column);
        columns.iter().fold(0, |sum, &column| digest((sum, value(column))))
    }

    /// The columns in which these two rows differ.
    pub fn differing(&self, rows: [usize; 2]) -> impl Iterator<Item = Column> {
        let [old, new] = SIDES.map(|side| self.versions[side].row(rows[side]));
        let is_equal = self.is_laid_out_alike && old.line() == new.line();
        let columns = if is_equal { &[] } else { &self.columns[..] };
        columns.iter().copied().filter(move |&column| {
            let [was, is] = [old.value(column[OLD]), new.value(column[NEW])];
            was != is && self.normalized(was, column) != self.normalized(is, column)
        })
    }

    /// A digest of each row, equal for rows that are equal. A `quick` one may tell rows apart by their quotes alone.
    pub fn row_digests(&self, quick: bool) -> [Vec<u64>; 2] {
        for_both(self.versions[NEW].text.len(), |side| match quick && self.is_laid_out_alike {
            true => self.versions[side].rows().map(|row| digest(row.line())).collect(),
            false => (0..self.versions[side].len())
                .map(|row| self.digest(side, row, &self.columns))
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
pub fn pair_up(
    exact: &SharedColumns,
    chosen: Option<&[String]>,
) -> Result<(Matching, Vec<Column>)> {
    let mut matching = Matching::new(exact.versions.each_ref().map(Version::len));
    if exact.versions.iter().any(Version::is_blank) || exact.columns.is_empty() {
        return Ok((matching, Vec::new()));
    }
    let mut digests = exact.row_digests(true);
    matching.link_unique(|side, row| digests[side][row]);

    let normalizations = normalize::find(exact, &SIDES.map(|side| matching.free(side)));
    let is_damaged = !normalizations.is_empty();
    let shared = &SharedColumns { normalizations, columns: exact.columns.clone(), ..*exact };
    if is_damaged {
        digests = shared.row_digests(false);
        matching.link_unique(|side, row| digests[side][row]);
    }
    let whole = |side: usize, row: usize| digests[side][row];
    let key = match chosen {
        Some(names) => names.iter().map(|name| shared.named(name)).collect::<Result<_>>()?,
        None => key::choose(shared, &matching),
    };
    if key.is_empty() {
        return Ok((likeness::pair_up(shared), key));
    }

    let keyed = |side, row| shared.digest(side, row, &key);
    matching.link_unique(|side, row| exact.digest(side, row, &key));
    // Of rows that share a key, those in the same place go together, so that removing one is no re-sort.
    matching.link_neighbours(whole);
    matching.link_in_turn(|side, row| Some(whole(side, row)));
    if is_damaged {
        likeness::link_same_key(shared, &mut matching, keyed);
    }
    matching.link_neighbours(keyed);
    matching.link_in_turn(|side, row| Some(keyed(side, row)));
    if is_damaged {
        // Two ids that would round to the same number are still two ids.
        let mismatched: Vec<_> =
            matching.pairs().filter(|&pair| !has_same_key(exact, pair, &key)).collect();
        mismatched.into_iter().for_each(|pair| matching.unlink(pair));
    }
    // Damage that is too rare for a sample to show.
    if let [column] = key[..] {
        let mut by_number = matching.clone();
        by_number.link_in_turn(|side, row| {
            exact.value(side, row, column).parse().ok().map(f64::to_bits)
        });
        for pair in by_number.pairs() {
            if matching.is_free(NEW, pair[NEW]) && has_same_key(exact, pair, &key) {
                matching.link(pair);
            }
        }
    }
    // Without a header, nothing says that the key is an id. A row that kept its place and all else had it edited.
    if chosen.is_none()
        && shared.versions[NEW].header().is_none()
        && shared.columns.len() > key.len()
    {
        let others: Vec<_> =
            shared.columns.iter().copied().filter(|it| !key.contains(it)).collect();
        matching.link_neighbours(|side, row| shared.digest(side, row, &others));
    }
    // A column that only happens to be unique, such as an amount, can be edited like any other.
    if chosen.is_none() && key[0][NEW] > 0 && !key::has_identity(shared, &key) {
        likeness::link_between(shared, &mut matching, true);
    }
    Ok((matching, key))
}

fn has_same_key(exact: &SharedColumns, rows: [usize; 2], key: &[Column]) -> bool {
    key.iter().all(|&column| {
        let [old, new] = SIDES.map(|side| exact.value(side, rows[side], column));
        old == new || is_same(&old, &new) || dates::are_alike(&old, &new)
    })
}

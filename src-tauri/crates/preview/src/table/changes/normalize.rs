//! Matching rows despite damage. If a column lost its leading zeros, say, both versions are read without them.

use std::borrow::Cow;

use foldhash::{HashMap, HashSet};

use super::rows::{Column, SharedColumns};
use crate::align::{NEW, OLD, digest, spread};
use crate::identity::{
    KEPT_DIGITS, canonical, is_id_column, is_identifying_column, is_same, long_number,
    shown_digits, whole_number,
};
use crate::table::dates::NumericDate;

/// Damage affects a whole column, so a sample of the changed rows shows it. Ids stand in the first columns.
const SAMPLE: usize = 1000;
const COLUMNS: usize = 64;
/// As many as tell one double from another.
const DOUBLE_DIGITS: usize = 17;

#[derive(Clone, Copy)]
pub enum Normalization {
    /// Case, padding and leading zeros.
    Loose,
    /// Those, and what follows the digits that a spreadsheet keeps.
    Cut,
    /// Those, and a long number is rounded to this many digits.
    Rounded(usize),
    /// How a date is written, and which of its parts is the day.
    Date,
}

impl Normalization {
    pub fn apply(self, value: Cow<'_, str>) -> Cow<'_, str> {
        match self {
            Self::Rounded(digits) if let Some(number) = long_number(value.trim()) => {
                format!("{number:.*e}", digits.saturating_sub(1)).into()
            }
            Self::Cut
                if let Some(digits) = whole_number(&value).filter(|it| it.len() > KEPT_DIGITS) =>
            {
                format!("{}e{}", &digits[..KEPT_DIGITS], digits.len()).into()
            }
            Self::Date if let Some(date) = NumericDate::read(&value) => {
                let time = value.trim().split_once([' ', 'T']).map_or("", |(_, time)| time);
                format!("{:?}{}", date.unordered(), time.trim_end_matches(['0', ':'])).into()
            }
            _ => match value {
                Cow::Borrowed(value) => canonical(value),
                Cow::Owned(value) => canonical(&value).into_owned().into(),
            },
        }
    }
}

/// By the index of the new column. `free` are the rows that have changed.
pub fn find(shared: &SharedColumns, free: &[Vec<usize>; 2]) -> HashMap<usize, Normalization> {
    let columns = shared.columns.iter().take(COLUMNS);
    let has_id =
        columns.clone().any(|column| is_id_column(&shared.versions[NEW].name(column[NEW])));
    let normalization = |column| match !has_id && holds_rewritten_dates(shared, column, free) {
        true => Some(Normalization::Date),
        false => of_column(shared, column, free),
    };
    columns.filter_map(|&column| Some((column[NEW], normalization(column)?))).collect()
}

/// A swapped date is often another row's, so no value need be gone. Many rows must differ in nothing else.
fn holds_rewritten_dates(shared: &SharedColumns, column: Column, free: &[Vec<usize>; 2]) -> bool {
    let sample = || spread(free[OLD].len(), SAMPLE).map(|at| free[OLD][at]);
    if !sample().take(3).any(|row| NumericDate::read(&shared.value(OLD, row, column)).is_some()) {
        return false;
    }
    let others: Vec<_> = shared.columns.iter().copied().filter(|&other| other != column).collect();
    let normalized = |side, row| {
        let date = Normalization::Date.apply(shared.value(side, row, column));
        digest((date, shared.digest(side, row, &others)))
    };
    let mut sought: HashMap<_, _> = sample().map(|row| (normalized(OLD, row), row)).collect();
    let is_rewritten = |&&row: &&usize| {
        let old = sought.remove(&normalized(NEW, row));
        old.is_some_and(|old| shared.value(OLD, old, column) != shared.value(NEW, row, column))
    };
    let found = free[NEW].iter().filter(is_rewritten).count();
    // One pair can be chance. Only days up to 12 can swap, which is two in five, so a quarter is asked.
    found > 1 && found * 4 >= sample().count()
}

/// The mildest normalization under which the most values that are gone are found again.
fn of_column(
    shared: &SharedColumns,
    column: Column,
    free: &[Vec<usize>; 2],
) -> Option<Normalization> {
    let value = |side: usize, at: usize| shared.value(side, free[side][at], column);
    let sample = |side: usize| spread(free[side].len(), SAMPLE).map(move |at| value(side, at));
    let arrived = || (0..free[NEW].len()).map(|at| value(NEW, at));
    let is_long = |text: &str| whole_number(text).and(long_number(text)).is_some();
    let is_padded =
        |text: &str| text.starts_with('0') && whole_number(text).is_some_and(|it| it != text);
    let may_name =
        column[NEW] == 0 || is_identifying_column(&shared.versions[NEW].name(column[NEW]));
    if !may_name && !sample(OLD).any(|text| is_padded(&text) || is_long(&text)) {
        return None;
    }
    let mut gone: HashSet<_> = sample(OLD).collect();
    arrived().for_each(|text| _ = gone.remove(&text));
    if gone.is_empty() {
        return None;
    }

    let mut normalizations = vec![Normalization::Loose];
    if gone.iter().any(|text| is_long(text)) {
        let shown =
            sample(NEW).filter_map(|text| long_number(&text).and(shown_digits(&text))).max();
        normalizations.extend([
            Normalization::Rounded(DOUBLE_DIGITS),
            Normalization::Cut,
            Normalization::Rounded(KEPT_DIGITS),
        ]);
        normalizations
            .extend(shown.filter(|&digits| digits < KEPT_DIGITS).map(Normalization::Rounded));
    }
    let found = |normalization: Normalization| {
        // The least of the values that normalize alike stands for them all.
        let mut sought = HashMap::<_, (&str, usize)>::default();
        for text in &gone {
            let entry = sought.entry(normalization.apply(Cow::Borrowed(text))).or_insert((text, 0));
            *entry = (entry.0.min(text), entry.1 + 1);
        }
        let count = |text: Cow<str>| {
            let (old, count) = sought.get_mut(&*normalization.apply(Cow::Borrowed(&text)))?;
            (*count > 0 && is_same(old, &text)).then(|| std::mem::take(count))
        };
        arrived().filter_map(count).sum::<usize>()
    };
    let counted = normalizations.into_iter().rev().map(|it| (it, found(it)));
    let (best, count) = counted.max_by_key(|&(_, count)| count)?;
    (count > 0).then_some(best)
}

//! Seeing past damage while rows are matched: a damaged column is read, in both versions, without what it has lost.

use std::borrow::Cow;

use foldhash::{HashMap, HashSet};

use super::dates::Date;
use super::matching::{NEW, OLD, mark, spread};
use super::rows::{Column, Shared};
use crate::identity::{
    KEPT_DIGITS, is_id_column, is_naming_column, is_same, long_number, loosened, shown_digits,
    whole_number,
};

/// Damage is sought in this many of the rows that changed, and this many columns from the left.
const SAMPLE: usize = 1000;
const COLUMNS: usize = 64;
/// As many as tell one double from another.
const DOUBLE_DIGITS: usize = 17;

#[derive(Clone, Copy)]
pub enum Blur {
    /// Case, padding and leading zeros.
    Loose,
    /// Those, and what follows the digits that a spreadsheet keeps.
    Cut,
    /// Those, and a long number is rounded to this many digits.
    Rounded(usize),
    /// How a date is written, and which of its parts is the day.
    Date,
}

impl Blur {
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
            Self::Date if let Some(date) = Date::read(&value) => {
                let time = value.trim().split_once([' ', 'T']).map_or("", |(_, time)| time);
                format!("{:?}{}", date.unordered(), time.trim_end_matches(['0', ':'])).into()
            }
            _ => match value {
                Cow::Borrowed(value) => loosened(value),
                Cow::Owned(value) => loosened(&value).into_owned().into(),
            },
        }
    }
}

/// By the index of the new column. `free` are the rows that have changed.
pub fn find(shared: &Shared, free: &[Vec<usize>; 2]) -> HashMap<usize, Blur> {
    let columns = shared.columns.iter().take(COLUMNS);
    let has_id =
        columns.clone().any(|column| is_id_column(&shared.versions[NEW].name(column[NEW])));
    let blur = |column| match !has_id && holds_rewritten_dates(shared, column, free) {
        true => Some(Blur::Date),
        false => of_column(shared, column, free),
    };
    columns.filter_map(|&column| Some((column[NEW], blur(column)?))).collect()
}

/// A swapped date is often another row's, so no value need be gone. Many rows must differ in nothing else.
fn holds_rewritten_dates(shared: &Shared, column: Column, free: &[Vec<usize>; 2]) -> bool {
    let sample = || spread(free[OLD].len(), SAMPLE).map(|at| free[OLD][at]);
    if !sample().take(3).any(|row| Date::read(&shared.value(OLD, row, column)).is_some()) {
        return false;
    }
    let others: Vec<_> = shared.columns.iter().copied().filter(|&other| other != column).collect();
    let blurred = |side, row| {
        mark((Blur::Date.apply(shared.value(side, row, column)), shared.mark(side, row, &others)))
    };
    let mut sought: HashMap<_, _> = sample().map(|row| (blurred(OLD, row), row)).collect();
    let is_rewritten = |&&row: &&usize| {
        let old = sought.remove(&blurred(NEW, row));
        old.is_some_and(|old| shared.value(OLD, old, column) != shared.value(NEW, row, column))
    };
    let found = free[NEW].iter().filter(is_rewritten).count();
    found > 1 && found * 4 >= sample().count()
}

/// The finest blur under which the most values that are gone are found again.
fn of_column(shared: &Shared, column: Column, free: &[Vec<usize>; 2]) -> Option<Blur> {
    let value = |side: usize, at: usize| shared.value(side, free[side][at], column);
    let sample = |side: usize| spread(free[side].len(), SAMPLE).map(move |at| value(side, at));
    let arrived = || (0..free[NEW].len()).map(|at| value(NEW, at));
    let is_long = |text: &str| whole_number(text).and(long_number(text)).is_some();
    let is_padded =
        |text: &str| text.starts_with('0') && whole_number(text).is_some_and(|it| it != text);
    let may_name = column[NEW] == 0 || is_naming_column(&shared.versions[NEW].name(column[NEW]));
    if !may_name && !sample(OLD).any(|text| is_padded(&text) || is_long(&text)) {
        return None;
    }
    let mut gone: HashSet<_> = sample(OLD).collect();
    arrived().for_each(|text| _ = gone.remove(&text));
    if gone.is_empty() {
        return None;
    }

    let mut blurs = vec![Blur::Loose];
    if gone.iter().any(|text| is_long(text)) {
        let shown =
            sample(NEW).filter_map(|text| long_number(&text).and(shown_digits(&text))).max();
        blurs.extend([Blur::Rounded(DOUBLE_DIGITS), Blur::Cut, Blur::Rounded(KEPT_DIGITS)]);
        blurs.extend(shown.filter(|&digits| digits < KEPT_DIGITS).map(Blur::Rounded));
    }
    let found = |blur: Blur| {
        // The least of the values that blur alike stands for them all.
        let mut sought = HashMap::<_, (&str, usize)>::default();
        for text in &gone {
            let entry = sought.entry(blur.apply(Cow::Borrowed(text))).or_insert((text, 0));
            *entry = (entry.0.min(text), entry.1 + 1);
        }
        let count = |text: Cow<str>| {
            let (old, count) = sought.get_mut(&*blur.apply(Cow::Borrowed(&text)))?;
            (*count > 0 && is_same(old, &text)).then(|| std::mem::take(count))
        };
        arrived().filter_map(count).sum::<usize>()
    };
    let counted = blurs.into_iter().rev().map(|blur| (blur, found(blur)));
    counted.max_by_key(|&(_, count)| count).filter(|&(_, count)| count > 0).map(|(blur, _)| blur)
}

//! The column, or pair of columns, that matches the most rows.

use foldhash::HashMap;

use super::rows::{Column, SharedColumns};
use crate::align::{Matching, NEW, OLD, SIDES, for_both, spread};
use crate::identity::{is_id_column, is_identifying_column, long_number};

/// Each candidate is tried on this many rows, which are looked for in the whole of the other version.
const SAMPLE: usize = 1000;
/// Keys stand on the left, and each candidate costs a pass. Ten columns already make 45 pairs.
const SINGLES: usize = 64;
const PAIRED: usize = 10;
/// In fewer rows than this, any column may be unique by chance.
const MIN_SIGNIFICANT_ROWS: usize = 20;

struct Trial {
    key: Vec<Column>,
    /// Of the sampled rows.
    matched: usize,
    /// The equal cells of matched rows that are mostly equal. A row number matches every row, but to the wrong one.
    agreement: usize,
}

/// Every key would match the `unchanged_rows`, so only the others are tried. Empty if no key will do.
pub fn choose(shared: &SharedColumns, unchanged_rows: &Matching) -> Vec<Column> {
    let free = SIDES.map(|side| unchanged_rows.free(side));
    let sample: Vec<_> = spread(free[NEW].len(), SAMPLE).map(|at| free[NEW][at]).collect();
    let shorter = unchanged_rows.len(OLD).min(unchanged_rows.len(NEW));
    let unchanged = unchanged_rows.len(NEW) - free[NEW].len();
    let rows_matched = |trial: &Trial| trial.matched * free[NEW].len() / sample.len().max(1);

    // One or two more rows by chance do not outweigh a column's name and place.
    let margin = 1 + sample.len() / 100;
    let beats = |trial: &Trial, best: &Trial| {
        let is_better = trial.agreement > best.agreement
            || trial.agreement == best.agreement && trial.matched > best.matched + margin;
        is_better && may_displace(shared, trial, best)
    };
    let consider = |best: &mut Option<Trial>, key: Vec<Column>| {
        let trial = try_key(shared, key, &free[OLD], &sample);
        let matched = unchanged + rows_matched(&trial);
        // A column that matches under a quarter of the rows is no key, unless its name says so.
        if (matched * 4 >= shorter.max(1) || matched > 0 && is_identifying(shared, &trial.key))
            && best.as_ref().is_none_or(|best| beats(&trial, best))
            && is_unique(shared, &trial.key)
        {
            *best = Some(trial);
        }
    };

    let columns = shared.columns.iter().copied().take(SINGLES);
    let (mut varied, repetitive): (Vec<_>, Vec<_>) =
        columns.partition(|&column| looks_unique(shared, &[column]));
    varied.sort_by_key(|&column| {
        (!is_named_as_id(shared, column), column[NEW] > 0, !is_identifying(shared, &[column]))
    });
    // Prices are often all different by chance, so they have to beat every other key.
    let (amounts, varied): (Vec<_>, Vec<_>) =
        varied.into_iter().partition(|&column| holds_amounts(shared, column));
    let mut best = None;
    // Two columns may name a row together, as a first and a last name do.
    if !varied.iter().any(|&column| column[NEW] == 0 || is_identifying(shared, &[column])) {
        let names = repetitive.iter().copied().filter(|&column| is_identifying(shared, &[column]));
        pairs(shared, &names.collect::<Vec<_>>()).for_each(|key| consider(&mut best, key));
    }
    varied.iter().for_each(|&column| consider(&mut best, vec![column]));

    let possible = free[OLD].len().min(free[NEW].len());
    // Pairs cost more, so they are tried only if over a twentieth of the rows is still unmatched.
    if best.as_ref().is_none_or(|best| rows_matched(best) + possible / 20 < possible) {
        // A sample of a long table can look unique in a column that is not, such as a date.
        let parts = if best.is_none() { &shared.columns } else { &repetitive };
        pairs(shared, parts).for_each(|key| consider(&mut best, key));
    }
    amounts.iter().for_each(|&column| consider(&mut best, vec![column]));
    best.map(|best| best.key).unwrap_or_default()
}

/// Those that look unique.
fn pairs(shared: &SharedColumns, parts: &[Column]) -> impl Iterator<Item = Vec<Column>> {
    let with_earlier = move |(index, &second): (usize, &Column)| {
        parts[..index].iter().map(move |&first| vec![first, second])
    };
    let pairs = parts.iter().take(PAIRED).enumerate().flat_map(with_earlier);
    // All the columns together are the row itself, and leave no cell to change.
    pairs.filter(move |key| shared.columns.len() > 2 && looks_unique(shared, key))
}

/// A name or an id gives way only to a key that follows rows where it has been edited, or that shows it to be a row
/// number. Otherwise a new row with an old one's values would be taken for that row, renamed.
fn may_displace(shared: &SharedColumns, trial: &Trial, best: &Trial) -> bool {
    let first = || (shared.versions[NEW].len() > 0).then(|| shared.value(NEW, 0, trial.key[0]));
    let is_text = || first().is_some_and(|value| value.parse::<f64>().is_err());
    let is_significant = match trial.key[..] {
        _ if is_identifying(shared, &trial.key) => true,
        [[_, 0]] if is_text() => true,
        [_] => {
            shared.versions[NEW].len() >= MIN_SIGNIFICANT_ROWS
                || first().is_some_and(|value| long_number(&value).is_some())
        }
        _ => false,
    };
    match best.key[..] {
        _ if !is_identifying(shared, &best.key) => true,
        [column] if is_row_number(shared, column) => is_significant || is_text(),
        _ => is_significant && trial.matched > best.matched,
    }
}

/// Whether rows have a name or an id, in the key or beside it.
pub fn has_identity(shared: &SharedColumns, key: &[Column]) -> bool {
    let is_id = |&column: &Column| {
        is_named_as_id(shared, column)
            && looks_unique(shared, &[column])
            && !is_row_number(shared, column)
    };
    is_identifying(shared, key) || shared.columns.iter().take(SINGLES).any(is_id)
}

fn is_identifying(shared: &SharedColumns, key: &[Column]) -> bool {
    key.iter().all(|column| is_identifying_column(&shared.versions[NEW].name(column[NEW])))
}

fn is_named_as_id(shared: &SharedColumns, column: Column) -> bool {
    is_id_column(&shared.versions[NEW].name(column[NEW]))
}

/// Whether it counts the rows in both versions, from the same number.
fn is_row_number(shared: &SharedColumns, column: Column) -> bool {
    let mut starts = SIDES.into_iter().flat_map(|side| {
        let start =
            move |row| shared.value(side, row, column).parse::<usize>().ok()?.checked_sub(row);
        spread(shared.versions[side].len(), SAMPLE).map(start)
    });
    starts.next().flatten().is_some_and(|first| starts.all(|start| start == Some(first)))
}

fn holds_amounts(shared: &SharedColumns, column: Column) -> bool {
    let is_fraction = |text: &str| {
        let parts = text.split_once(['.', ',']);
        parts.is_some_and(|(whole, rest)| {
            whole.parse::<i64>().is_ok() && rest.parse::<u64>().is_ok()
        })
    };
    let rows = spread(shared.versions[NEW].len(), 20);
    let fractions = rows.clone().filter(|&row| is_fraction(&shared.value(NEW, row, column)));
    !is_named_as_id(shared, column) && fractions.count() * 2 > rows.count()
}

fn try_key(
    shared: &SharedColumns,
    key: Vec<Column>,
    old_rows: &[usize],
    sample: &[usize],
) -> Trial {
    let mut found: HashMap<u64, (usize, usize, usize)> =
        sample.iter().map(|&new| (shared.digest(NEW, new, &key), (0, new, 0))).collect();
    for &old in old_rows {
        if let Some((row, _, count)) = found.get_mut(&shared.digest(OLD, old, &key)) {
            (*row, *count) = (old, *count + 1);
        }
    }
    let mut trial = Trial { key, matched: 0, agreement: 0 };
    for (old, new, _) in found.into_values().filter(|&(.., count)| count == 1) {
        let equal = shared.columns.len() - shared.differing([old, new]).count();
        trial.matched += 1;
        trial.agreement += if equal * 2 > shared.columns.len() { equal } else { 0 };
    }
    trial
}

/// How often each value of a sample is in it, and the size of the sample. Empty values are left out.
fn tally(shared: &SharedColumns, side: usize, key: &[Column]) -> (HashMap<u64, usize>, usize) {
    let rows = spread(shared.versions[side].len(), SAMPLE);
    let mut counts = HashMap::default();
    let is_filled = |row: &usize| key.iter().any(|&at| !shared.value(side, *row, at).is_empty());
    for row in rows.clone().filter(is_filled) {
        *counts.entry(shared.digest(side, row, key)).or_default() += 1;
    }
    (counts, rows.count())
}

/// Real tables repeat or lack a few keys.
fn are_mostly_alone((counts, size): (HashMap<u64, usize>, usize)) -> bool {
    counts.values().filter(|&&count| count == 1).count() * 10 >= size * 9
}

fn looks_unique(shared: &SharedColumns, key: &[Column]) -> bool {
    SIDES.iter().all(|&side| are_mostly_alone(tally(shared, side, key)))
}

fn is_unique(shared: &SharedColumns, key: &[Column]) -> bool {
    let sides = for_both(shared.versions[NEW].text.len(), |side| {
        let (mut counts, size) = tally(shared, side, key);
        counts.values_mut().for_each(|count| *count = 0);
        for row in 0..shared.versions[side].len() {
            if let Some(count) = counts.get_mut(&shared.digest(side, row, key)) {
                *count += 1;
            }
        }
        are_mostly_alone((counts, size))
    });
    sides == [true; 2]
}

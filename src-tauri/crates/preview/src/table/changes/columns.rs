//! Which columns are the same in both versions: by name, then by what they hold.

use std::collections::BTreeSet;

use foldhash::HashMap;

use super::normalize::Normalization;
use super::version::Version;
use crate::align::{Matching, NEW, OLD, SIDES, digest, spread};
use crate::identity::is_same;
use crate::table::dates;

/// A column's content is known by this many of its values, enough to tell whether half of two columns is shared.
const SKETCH: usize = 64;
/// With more unmatched columns than this on a side, each is compared only with the one in its place, since
/// comparing all with all costs the square.
const MAX_CROSSED: usize = 100;
/// The same, for columns that are compared row by row.
const MAX_CROSSED_BY_ROW: usize = 8;
/// Rounding does not make a column another one. Spreadsheets show three digits, as in `5.90E+12`.
const NORMALIZATION: Normalization = Normalization::Rounded(3);

pub fn pair_up(versions: &[Version; 2]) -> Matching {
    let widths = named_widths(versions);
    let overflow = SIDES.map(|side| versions[side].widest.saturating_sub(widths[side]));
    let overflow = overflow[OLD].max(overflow[NEW]);
    let mut matching = Matching::new(widths.map(|width| width + overflow));
    (0..overflow).for_each(|extra| matching.link(widths.map(|width| width + extra)));

    if let [Some(old), Some(new)] = versions.each_ref().map(Version::header) {
        let name = |side: usize, column| [old, new][side].value(column);
        matching.link_in_turn(|side, column| Some(digest(name(side, column))));
        matching.link_in_turn(|side, column| plain(&name(side, column)).map(digest));
        link_by_content(versions, &mut matching);
    } else {
        if widths[OLD] != widths[NEW] {
            link_by_content(versions, &mut matching);
        }
        matching.link_neighbours(|_, _| 0);
    }
    matching
}

/// How many columns each version has, not counting the extra cells of ragged rows.
pub fn named_widths(versions: &[Version; 2]) -> [usize; 2] {
    // A version that holds nothing has the other's columns.
    let widths =
        SIDES.map(|side| versions[if versions[side].is_blank() { 1 - side } else { side }].width);
    // With no names, rows of many lengths leave nothing to go by but a cell's place.
    let is_shapeless = versions.iter().any(|version| version.header().is_none())
        && versions.iter().any(|version| version.width < version.widest);
    if is_shapeless { [widths[OLD].min(widths[NEW]); 2] } else { widths }
}

/// A name without its case, spaces and punctuation.
fn plain(name: &str) -> Option<String> {
    let plain: String = name.to_lowercase().matches(char::is_alphanumeric).collect();
    (!plain.is_empty()).then_some(plain)
}

fn link_by_content(versions: &[Version; 2], matching: &mut Matching) {
    let free = SIDES.map(|side| matching.free(side));
    if free.iter().any(Vec::is_empty) {
        return;
    }
    let sketches: [Vec<_>; 2] =
        SIDES.map(|side| free[side].iter().map(|&at| sketch(&versions[side], at)).collect());
    let crosses = free.iter().all(|free| free.len() <= MAX_CROSSED);
    let mut likely = Vec::new();
    for (old, was) in sketches[OLD].iter().enumerate() {
        for new in if crosses { 0..free[NEW].len() } else { old..free[NEW].len().min(old + 1) } {
            let is = &sketches[NEW][new];
            let share = (was.intersection(is).count() * 100).checked_div(was.len().min(is.len()));
            let pair = [free[OLD][old], free[NEW][new]];
            if let Some(share @ 50..) = share.or((pair[OLD] == pair[NEW]).then_some(100)) {
                likely.push((100 - share, pair[OLD].abs_diff(pair[NEW]), pair));
            }
        }
    }
    likely.sort_unstable();
    for (.., pair) in likely {
        matching.link_if_free(pair);
    }
}

/// The values with the lowest digests, which are the same ones however the rows are sorted.
fn sketch(version: &Version, column: usize) -> BTreeSet<u64> {
    let (mut lowest, mut bar) = (BTreeSet::new(), u64::MAX);
    for digest in version.rows().map(|row| digest(NORMALIZATION.apply(row.value(column)))) {
        if digest < bar && lowest.insert(digest) && lowest.len() > SKETCH {
            bar = lowest.pop_last().unwrap_or(bar);
        }
    }
    lowest
}

/// Judges renames row by row. Two columns of yes and no hold the same values without being one column, and a column
/// can be renamed while most of its cells change.
pub fn judge_renames(versions: &[Version; 2], columns: &mut Matching, rows: &Matching) {
    let [Some(old), Some(new)] = versions.each_ref().map(Version::header) else { return };
    let names = |[was, is]: [usize; 2]| [plain(&old.value(was)), plain(&new.value(is))];
    // A thousand rows tell a share of equal cells to within a few hundredths.
    let sample = spread(rows.len(NEW), 1000).filter_map(|new| Some([rows.partner(NEW, new)?, new]));
    let is_one = |pair| are_related(names(pair)) || agree(versions, pair, sample.clone());

    let is_renamed =
        |&pair: &[usize; 2]| pair[OLD] < old.len() && names(pair)[OLD] != names(pair)[NEW];
    for pair in columns.pairs().filter(is_renamed).collect::<Vec<_>>() {
        if !is_one(pair) {
            columns.unlink(pair);
        }
    }

    let free = SIDES.map(|side| columns.free(side));
    if free.iter().any(Vec::is_empty) || sample.clone().next().is_none() {
        return;
    }
    let mut in_place = columns.clone();
    in_place.link_neighbours(|_, _| 0);
    let mut candidates: Vec<_> = in_place.pairs().collect();
    if free.iter().all(|free| free.len() <= MAX_CROSSED_BY_ROW) {
        candidates
            .extend(free[OLD].iter().flat_map(|&was| free[NEW].iter().map(move |&is| [was, is])));
    }
    for pair in candidates {
        if columns.are_free(pair) && is_one(pair) {
            columns.link(pair);
        }
    }
}

/// As `price` and `price_usd` are.
fn are_related(names: [Option<String>; 2]) -> bool {
    let [Some(old), Some(new)] = names else { return false };
    let holds = |long: &str, short: &str| long.starts_with(short) || long.ends_with(short);
    // One or two letters begin or end too many names.
    old.len().min(new.len()) >= 3 && (holds(&old, &new) || holds(&new, &old))
}

/// Whether three in five cells stayed, damaged or not, or one in ten where chance would give far fewer.
fn agree(
    versions: &[Version; 2],
    pair: [usize; 2],
    rows: impl Iterator<Item = [usize; 2]>,
) -> bool {
    let (mut count, mut agreeing) = (0, 0);
    let mut tallies = HashMap::<_, [usize; 2]>::default();
    for row in rows {
        let [old, new] = SIDES.map(|side| versions[side].row(row[side]).value(pair[side]));
        agreeing += usize::from(is_same(&old, &new) || dates::are_alike(&old, &new));
        count += 1;
        tallies.entry(digest(old)).or_default()[OLD] += 1;
        tallies.entry(digest(new)).or_default()[NEW] += 1;
    }
    let chances: usize = tallies.values().map(|[old, new]| old * new).sum();
    agreeing * 5 >= count * 3 || agreeing * 10 >= count && agreeing * count > chances * 3
}

//! Which columns are the same in both versions: by name, then by what they hold.

use std::collections::BTreeSet;

use super::matching::{Matching, NEW, OLD, SIDES, mark, spread};
use super::version::Version;

/// A column's content is known by this many of its values.
const SKETCH: usize = 64;
/// With more unmatched columns than this on a side, each is held only against the one in its place.
const MAX_CROSSED: usize = 100;

pub fn pair_up(versions: &[Version; 2]) -> Matching {
    let widths = named_widths(versions);
    let overflow = SIDES.map(|side| versions[side].widest.saturating_sub(widths[side]));
    let overflow = overflow[OLD].max(overflow[NEW]);
    let mut matching = Matching::new(widths.map(|width| width + overflow));
    (0..overflow).for_each(|extra| matching.link(widths.map(|width| width + extra)));

    if let [Some(old), Some(new)] = versions.each_ref().map(Version::header) {
        let name = |side: usize, column| [old, new][side].value(column);
        matching.link_in_turn(|side, column| Some(mark(name(side, column))));
        matching.link_in_turn(|side, column| plain(&name(side, column)).map(mark));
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
        if SIDES.iter().all(|&side| matching.is_free(side, pair[side])) {
            matching.link(pair);
        }
    }
}

/// The values with the lowest marks, which are the same ones however the rows are sorted.
fn sketch(version: &Version, column: usize) -> BTreeSet<u64> {
    let (mut lowest, mut bar) = (BTreeSet::new(), u64::MAX);
    for mark in version.rows().map(|row| mark(row.value(column))) {
        if mark < bar && lowest.insert(mark) && lowest.len() > SKETCH {
            bar = lowest.pop_last().unwrap_or(bar);
        }
    }
    lowest
}

/// Two columns of yes and no hold the same values, but are one column only if they agree row by row.
pub fn drop_false_renames(versions: &[Version; 2], columns: &mut Matching, rows: &Matching) {
    let [Some(old), Some(new)] = versions.each_ref().map(Version::header) else { return };
    let renamed = |&[was, is]: &[usize; 2]| {
        was < old.len() && plain(&old.value(was)) != plain(&new.value(is))
    };
    let sample = spread(rows.len(NEW), 1000).filter_map(|new| Some([rows.partner(NEW, new)?, new]));
    for pair in columns.pairs().filter(renamed).collect::<Vec<_>>() {
        let value = |side: usize, row: [usize; 2]| versions[side].row(row[side]).value(pair[side]);
        let agreeing = sample.clone().filter(|&row| value(OLD, row) == value(NEW, row)).count();
        if agreeing * 5 < sample.clone().count() * 3 {
            columns.unlink(pair);
        }
    }
}

//! Which characters separate and quote a table's cells.

use std::borrow::Cow;

use super::layout::{Record, commonest};
use super::records::{Dialect, ending_length};

const CANDIDATES: [u8; 4] = [b'\t', b';', b'|', b','];
/// Python's manual quotes with pipes in its examples, and real files follow it.
const RARE_QUOTES: [u8; 2] = [b'\'', b'|'];

pub fn is_possible(delimiter: &u8) -> bool {
    delimiter.is_ascii() && !b"\"\r\n".contains(delimiter)
}

/// The delimiter that a first line such as `sep=;` names, and the length of that line.
pub fn declared(head: &[u8]) -> Option<(u8, usize)> {
    let (keyword, after) = head.strip_prefix(b"\"").unwrap_or(head).split_at_checked(4)?;
    let (&delimiter, after) = after.split_first()?;
    let padding = after.iter().take_while(|byte| [delimiter, b' ', b'"'].contains(byte)).count();
    let rest = &after[padding..];
    let declares = keyword.eq_ignore_ascii_case(b"sep=")
        && is_possible(&delimiter)
        && (rest.is_empty() || ending_length(rest) > 0);
    declares.then(|| (delimiter, head.len() - rest.len() + ending_length(rest)))
}

/// The candidate that gives the most regular table. The extension's `usual` one wins a tie.
pub fn choose(sample: &[u8], usual: u8) -> Dialect {
    let scored = |delimiter| {
        let dialect = with_quote(sample, delimiter);
        (dialect, score(sample, dialect))
    };
    let others = CANDIDATES.into_iter().filter(|other| *other != usual && sample.contains(other));
    others.map(scored).fold(scored(usual), |best, next| if next.1 > best.1 { next } else { best }).0
}

/// Double quotes, unless another kind plainly does their work.
pub fn with_quote(sample: &[u8], delimiter: u8) -> Dialect {
    let quotes =
        RARE_QUOTES.into_iter().filter(|quote| *quote != delimiter && sample.contains(quote));
    let mut rare = quotes.map(|quote| Dialect { delimiter, quote });
    rare.find(|&dialect| is_quoted_so(sample, dialect))
        .unwrap_or(Dialect { delimiter, quote: b'"' })
}

fn is_quoted_so(sample: &[u8], dialect: Dialect) -> bool {
    let rows = Record::sample(sample, 0, dialect);
    let double = Dialect { quote: b'"', ..dialect };
    let (mut quoted_rows, mut shields) = (0, false);
    // The sample may end inside its last row.
    for record in &rows[..rows.len().saturating_sub(1)] {
        let cells = || written(sample, record).zip(&record.cells);
        if record.row.fault.is_some() || cells().any(|(cell, _)| double.inside(&cell).is_some()) {
            return false;
        }
        let quoted = || cells().filter(|(cell, _)| dialect.inside(cell).is_some());
        quoted_rows += usize::from(quoted().next().is_some());
        shields |= record.cells.len() > 1
            && record.cells.len() == rows[0].cells.len()
            && quoted().any(|(_, value)| value.as_bytes().contains(&dialect.delimiter));
    }
    shields || quoted_rows > 1 && quoted_rows * 2 > rows.len()
}

fn written<'a>(sample: &'a [u8], record: &'a Record) -> impl Iterator<Item = Cow<'a, str>> {
    record.row.cells.iter().map(|cell| String::from_utf8_lossy(&sample[cell.clone()]))
}

/// From 0 to 1: high when rows are equally wide from the top, and cells hold no leftovers of another delimiter.
fn score(sample: &[u8], dialect: Dialect) -> f64 {
    let mut rows = Record::sample(sample, 0, dialect);
    let is_comment = |row: &Record| row.cells[0].starts_with('#');
    if !rows.iter().all(is_comment) {
        rows.drain(..rows.iter().take_while(|row| is_comment(row)).count());
    }
    let widths = || rows.iter().map(|row| row.cells.len());
    let Some(width) = commonest(widths().filter(|&width| width > 1)) else { return 0.0 };
    let titles = widths().take_while(|&other| other == 1).count();
    let body = &rows[titles..];

    let split = share(body.iter().map(|row| row.cells.len() > 1));
    // One column, with this character in a few of its cells.
    if titles > 0 && (split <= 0.5 || body.len() == 1) || body.len() * 5 < rows.len() {
        return 0.0;
    }
    let regular = share(body.iter().map(|row| row.cells.len() == width));
    let cells = body.iter().flat_map(|row| written(sample, row));
    let clean = share(cells.map(|cell| dialect.inside(&cell).is_some() || !has_leftovers(&cell)));
    // A wrong delimiter can split evenly too, so leftovers weigh most. Title rows are rare, and cost a fifth.
    let from_top = if titles == 0 { 1.0 } else { 0.8 };
    (split + regular) / 2.0 * (0.4 + 0.6 * clean) * from_top
}

fn has_leftovers(cell: &str) -> bool {
    // Commas are at home in prose and in numbers.
    let bare_comma = |around: &[u8]| {
        around[1] == b','
            && around[2] != b' '
            && !(around[0].is_ascii_digit() && around[2].is_ascii_digit())
    };
    cell.contains(['\t', ';', '|'])
        || cell.starts_with('"') != cell.ends_with('"')
        || cell.as_bytes().windows(3).any(bare_comma)
}

fn share(tests: impl Iterator<Item = bool>) -> f64 {
    let (passed, all) =
        tests.fold((0, 0), |(passed, all), test| (passed + u32::from(test), all + 1));
    f64::from(passed) / f64::from(all.max(1))
}

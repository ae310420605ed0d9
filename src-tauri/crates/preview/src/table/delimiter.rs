//! Which character separates a table's cells.

use super::records::{Record, Records};
use super::{SAMPLE_ROWS, commonest};
use crate::reading::first_line;

const CANDIDATES: [u8; 4] = [b'\t', b';', b'|', b','];
const SAMPLE_BYTES: usize = 256 << 10;

/// The delimiter that a first line such as `sep=;` names, and where the table starts.
pub fn declared(text: &str) -> Option<(u8, usize)> {
    let (line, rest) = first_line(text);
    let (keyword, after) = line.trim_matches('"').split_at_checked(4)?;
    let (&delimiter, padding) = after.as_bytes().split_first()?;
    let declares = keyword.eq_ignore_ascii_case("sep=")
        && delimiter.is_ascii()
        && padding.iter().all(|&byte| byte == delimiter || byte == b' ');
    declares.then_some((delimiter, text.len() - rest.len()))
}

/// The candidate that gives the most regular table. The extension's `usual` one wins a tie.
pub fn choose(text: &str, usual: u8) -> u8 {
    let sample = &text[..text.floor_char_boundary(SAMPLE_BYTES)];
    let mut best = (usual, score(sample, usual));
    for candidate in CANDIDATES {
        if candidate != usual && sample.contains(char::from(candidate)) {
            let score = score(sample, candidate);
            if score > best.1 {
                best = (candidate, score);
            }
        }
    }
    best.0
}

/// From 0 to 1: high when rows are equally wide from the top, and cells hold no leftovers of another delimiter.
fn score(sample: &str, delimiter: u8) -> f64 {
    let mut rows: Vec<Record> = Records::new(sample, 0, delimiter).take(SAMPLE_ROWS).collect();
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
    let clean = share(body.iter().flat_map(|row| &row.cells).map(|cell| !has_leftovers(cell)));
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

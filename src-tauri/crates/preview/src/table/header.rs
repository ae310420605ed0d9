//! Where a table starts, and whether its first row names the columns.

use super::layout::{Record, commonest};
use super::values::is_missing;

/// More short rows than this are data, not a title.
const MAX_TITLES: usize = 50;
/// What columns of words are commonly called.
const USUAL_NAMES: &str = "account action address answer author body brand category city class code color colour \
    column comment company content country county currency customer date day department description domain email \
    english field file first gender group header host id input item key kind label language last level link location \
    message month name note notes number output owner parent path phone product question region result role section \
    sku source state status street subject summary surname tag tags target task team term text time title topic \
    translation type unit url user username value version word";

#[derive(PartialEq, PartialOrd)]
enum FirstRow {
    Data,
    /// Words above words: a header, since most tables have one.
    Words,
    /// Words above numbers or dates.
    Names,
}

/// How many rows stand above the table, and whether it has a header.
pub fn find(rows: &[Record]) -> (usize, bool) {
    let titles = count_titles(rows);
    (titles, judge(&rows[titles..]) != FirstRow::Data)
}

/// Whether only habit speaks for a header: it is words above words, and none is named or written as a heading is.
pub fn is_doubtful(rows: &[Record]) -> bool {
    let is_heading = |(index, cell): (usize, &String)| {
        let is_capital = |cell: &str| cell.starts_with(char::is_uppercase);
        let below = rows[1..].iter().filter_map(|row| row.cells.get(index));
        let mut words = cell.split(|c: char| !c.is_alphanumeric());
        cell.chars().count() == 1
            || cell.contains('_')
            || is_value(cell)
            || words.any(|word| USUAL_NAMES.split(' ').any(|name| word.eq_ignore_ascii_case(name)))
            || below.filter(|it| !it.is_empty()).all(|it| is_capital(it) != is_capital(cell))
    };
    judge(rows) == FirstRow::Words && !rows[0].cells.iter().enumerate().any(is_heading)
}

fn count_titles(rows: &[Record]) -> usize {
    let wide = || rows.iter().filter(|row| row.filled() > 1);
    let Some(width) = commonest(wide().map(|row| row.cells.len())) else { return 0 };
    let filled = commonest(wide().map(Record::filled)).unwrap_or(width);
    let is_lone = |row: &Record| {
        // pandas leaves the first of its columns unnamed.
        let unnamed_index = row.cells.len() == 2 && width == 2 && row.cells[0].is_empty();
        row.filled() == 1 && !unnamed_index
            || row.cells[0].starts_with('#') && row.cells.len() != width
    };
    let is_short = |row: &Record| {
        row.cells.len() < width && row.used_width() < filled || row.filled() * 2 <= filled
    };

    let lone = rows.iter().take_while(|row| is_lone(row)).count();
    let short = rows.iter().take_while(|row| is_lone(row) || is_short(row)).count();
    // Rows such as "Exported,2026-01-31" could be a header or data, so more must speak for the row below them.
    if short > lone && short <= MAX_TITLES && short < rows.len() {
        let needed =
            if rows[short].row.after_empty_row { FirstRow::Words } else { FirstRow::Names };
        if judge(&rows[short..]) >= needed {
            return short;
        }
    }
    // One name above rows of two cells is likelier one column of decimal commas, which must not be split unremarked.
    let is_table = lone < rows.len() && (width > 2 || judge(&rows[lone..]) != FirstRow::Data);
    if is_table && lone <= MAX_TITLES { lone } else { 0 }
}

fn judge(rows: &[Record]) -> FirstRow {
    let Some((first, rest)) = rows.split_first() else { return FirstRow::Data };
    // Tables joined end to end repeat their header.
    let rest: Vec<&Record> = rest.iter().filter(|row| row.cells != first.cells).collect();
    let (mut values, mut recurs) = (Vec::new(), false);
    for (index, top) in first.cells.iter().map(|cell| cell.trim()).enumerate() {
        if is_missing(top) {
            continue;
        }
        let cells = rest.iter().filter_map(|row| row.cells.get(index)).map(|cell| cell.trim());
        let column: Vec<&str> = cells.filter(|cell| !is_missing(cell)).collect();
        if is_value(top) {
            values.push((top, column));
        } else if column.iter().filter(|cell| is_value(cell)).count() * 10 > column.len() * 8 {
            // A word above a column of values. A fifth may be notes or typing mistakes.
            return FirstRow::Names;
        } else {
            let repeats = column.iter().filter(|cell| **cell == top).count();
            recurs |= repeats > 1 && column.iter().take(3).any(|cell| *cell == top);
            recurs |= is_in_series(top, &column);
        }
    }

    // Years or dates may name columns of other numbers.
    let periods = values.len() > 1
        && values
            .iter()
            .all(|(top, column)| is_period(top) && !column.iter().all(|cell| is_period(cell)));
    if periods || values.is_empty() && !recurs { FirstRow::Words } else { FirstRow::Data }
}

/// A number, date, time or address: nothing that a column would be named.
fn is_value(cell: &str) -> bool {
    let numeric = |c: char| c.is_ascii_digit() || " .,:/+-()'%$€£¥eETZ\u{a0}\u{202f}−".contains(c);
    let is_figure = cell.chars().all(numeric)
        && !cell.starts_with(char::is_alphabetic)
        && cell.contains(|c: char| c.is_ascii_digit());
    let is_mail = !cell.contains(' ')
        && cell.split_once('@').is_some_and(|(user, host)| !user.is_empty() && host.contains('.'));
    is_figure || is_mail || cell.starts_with("http://") || cell.starts_with("https://")
}

/// As `SKU-001` is above `SKU-002`.
fn is_in_series(top: &str, column: &[&str]) -> bool {
    let letters = |cell: &str| cell.replace(|c: char| c.is_ascii_digit(), "");
    let pattern = letters(top);
    pattern != top && !column.is_empty() && column.iter().all(|cell| letters(cell) == pattern)
}

fn is_period(cell: &str) -> bool {
    let year = cell.split(['-', '/']).next().unwrap_or_default();
    matches!(year.parse(), Ok(1900..=2100))
}

//! Where the cells that formulas refer to have gone. A formula has not changed if it still refers to the same cells.

use std::borrow::Cow;
use std::sync::LazyLock;

use foldhash::HashMap;
use regex::{Captures, Regex};

use crate::table::letters;

/// A string, or a reference with its sheet and what follows it. Whole columns, as in `B:C`, have no row.
static PARTS: LazyLock<Option<Regex>> = LazyLock::new(|| {
    let cell = r"\$?[A-Z]{1,3}\$?[0-9]{1,7}";
    let range = format!(r"{cell}(?::{cell})?|\$?[A-Z]{{1,3}}:\$?[A-Z]{{1,3}}");
    Regex::new(&format!(r#""[^"]*"|(?:('(?:[^']|'')+'|[\w.]+)!)?({range})([\w(]?)|[\w.]+"#)).ok()
});

/// For each sheet, by its old name in lower case.
pub type AllMoves = HashMap<String, Moves>;

#[derive(Default)]
pub struct Moves {
    pub new_name: String,
    pub rows: Axis,
    pub columns: Axis,
}

/// Rows or columns, from 1.
#[derive(Default)]
pub struct Axis {
    /// The old and the new number of those in both versions, by the old.
    pairs: Vec<[u64; 2]>,
    /// The last that held anything.
    end: u64,
    is_reordered: bool,
}

impl Axis {
    pub fn new(mut pairs: Vec<[u64; 2]>, end: u64) -> Self {
        pairs.sort_unstable();
        Self { is_reordered: !pairs.is_sorted_by_key(|[_, new]| new), pairs, end }
    }

    pub fn partner(&self, old: u64) -> Option<u64> {
        Some(self.pairs[self.pairs.binary_search_by_key(&old, |pair| pair[0]).ok()?][1])
    }

    /// One that has no partner moves with its neighbour, so that a range shrinks when its end is deleted.
    fn moved(&self, old: u64, is_end: bool) -> u64 {
        let after = self.pairs.partition_point(|pair| pair[0] < old);
        let (before, next) = (self.pairs.get(after.wrapping_sub(1)), self.pairs.get(after));
        let guide = if is_end || next.is_some_and(|pair| pair[0] == old) {
            next.or(before)
        } else {
            before.or(next)
        };
        guide
            .filter(|_| old <= self.end)
            .map_or(old, |[was, is]| (old + is).saturating_sub(*was).max(1))
    }

    fn span(&self, [first, last]: [u64; 2]) -> [u64; 2] {
        match first == last {
            true => [self.moved(first, false); 2],
            // Sorting the rows of a range leaves the range where it is.
            false if self.is_reordered => [first, last],
            false => [self.moved(first, false), self.moved(last, true)],
        }
    }
}

fn replace<'f>(formula: &'f str, write: impl Fn(Option<Cow<str>>, &str) -> String) -> Cow<'f, str> {
    let part = |part: &Captures| match part.get(2).filter(|_| part[3].is_empty()) {
        Some(range) => write(part.get(1).map(|sheet| unquoted(sheet.as_str())), range.as_str()),
        None => part[0].into(),
    };
    PARTS.as_ref().map_or(formula.into(), |parts| parts.replace_all(formula, part))
}

fn unquoted(sheet: &str) -> Cow<'_, str> {
    let inside = sheet.strip_prefix('\'').and_then(|it| it.strip_suffix('\''));
    inside.map_or(sheet.into(), |it| it.replace("''", "'").into())
}

/// Without its references, so that rows can be matched before it is known where they went.
pub fn shape(formula: &str) -> Cow<'_, str> {
    replace(formula, |_, _| "#".into())
}

/// As it would be written after these moves, on the sheet named `own`. With no moves, only its spelling is evened out.
pub fn followed<'f>(formula: &'f str, own: &str, all: &AllMoves) -> Cow<'f, str> {
    replace(formula, |sheet, range| {
        let moves = all.get(&sheet.as_deref().unwrap_or(own).to_lowercase());
        let name = sheet.as_deref().map(|name| moves.map_or(name, |moves| &moves.new_name));
        let prefix = match name {
            Some(name) if name.chars().all(char::is_alphanumeric) => format!("{name}!"),
            Some(name) => format!("'{}'!", name.replace('\'', "''")),
            None => String::new(),
        };
        prefix + &moves.map_or_else(|| range.into(), |moves| moves.range(range))
    })
}

impl Moves {
    fn range(&self, range: &str) -> String {
        let (first, last) = range.split_once(':').unwrap_or((range, range));
        let ends = [first, last]
            .map(|end| end.split_at(end.rfind(char::is_alphabetic).map_or(0, |at| at + 1)));
        let number = |name: &str| {
            name.bytes()
                .filter(u8::is_ascii_uppercase)
                .fold(0, |sum, it| sum * 26 + u64::from(it - b'@'))
        };
        let columns = self.columns.span(ends.map(|(column, _)| number(column)));
        let rows =
            self.rows.span(ends.map(|(_, row)| row.trim_start_matches('$').parse().unwrap_or(0)));
        let written =
            ends.iter().zip(columns).zip(rows).map(|((&(was_column, was_row), column), row)| {
                let sign = |was: &str| if was.starts_with('$') { "$" } else { "" };
                let row = if was_row.is_empty() { String::new() } else { row.to_string() };
                [sign(was_column), &letters(column as usize - 1), sign(was_row), &row].concat()
            });
        written.take(1 + usize::from(range.contains(':'))).collect::<Vec<_>>().join(":")
    }
}

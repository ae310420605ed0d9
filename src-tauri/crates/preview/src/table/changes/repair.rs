//! The changed cells that are only damage, and can be given their old values without losing an edit.

use foldhash::{HashMap, HashSet};

use super::{Change, Changes};
use crate::align::NEW;
use crate::identity::{damage, is_same, without_point};
use crate::reading::lines;

/// With `breaks`, also the cells whose line breaks were converted along with the file's.
pub fn cells(changes: &Changes, breaks: bool) -> HashSet<Change> {
    let cells = changes.changes.iter().filter_map(|&change| match change {
        Change::Cell { row, column } => Some((row, column)),
        _ => None,
    });
    let (mut damaged, mut edited) = (HashSet::default(), HashSet::default());
    for (row, column) in cells.clone() {
        let [old, new] = changes.cell(row, column);
        if damage(&old, &new).is_some() {
            damaged.insert(column);
        } else if !is_same(&old, &new) {
            edited.insert(row);
        }
    }

    // Edited rows that moved, and whose ids were rounded to one number, may have been matched the wrong way round.
    let is_key = |column: u32| {
        let index = changes.columns[column as usize].at(NEW);
        changes.key.is_empty() || changes.key.iter().any(|key| Some(key[NEW]) == index)
    };
    let is_reordered = changes.row_matching.is_reordered();
    let may_be_guess = |&(row, column): &(u32, u32)| {
        is_reordered && edited.contains(&row) && damaged.contains(&column) && is_key(column)
    };
    let mut originals = HashMap::<_, HashSet<_>>::default();
    for (row, column) in cells.clone().filter(may_be_guess) {
        let [old, new] = changes.cell(row, column);
        originals.entry((column, new)).or_default().insert(old);
    }

    let is_mended = |&(row, column): &(u32, u32)| {
        let [old, new] = changes.cell(row, column);
        if breaks && new.contains(['\n', '\r']) {
            let is_ended = |text: &str| text.ends_with(['\n', '\r']);
            return lines(&old).eq(lines(&new)) && is_ended(&old) == is_ended(&new);
        }
        // The program that took the zeros also gave the other numbers a `.0`.
        damaged.contains(&column)
            && (damage(&old, &new).is_some() || without_point(&new) == old)
            && !(may_be_guess(&(row, column)) && originals[&(column, new)].len() > 1)
    };
    cells.filter(is_mended).map(|(row, column)| Change::Cell { row, column }).collect()
}

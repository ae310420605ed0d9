//! What spreadsheets and data frames do to a table unasked.

use std::borrow::Cow;

use belay_protocol::review::{Warning, WarningCode};
use foldhash::HashSet;

use super::rows::{Column, SharedColumns};
use super::version::Cells;
use super::{Change, Changes};
use crate::align::{NEW, OLD, SIDES};
use crate::damage::{counted, warnings};
use crate::identity::{self, DAMAGES};
use crate::table::dates::{NumericDate, is_day_first};

/// pandas reads these as missing and writes nothing back, though NA is also Namibia.
const READ_AS_MISSING: [&str; 9] =
    ["NA", "N/A", "n/a", "None", "null", "NULL", "nan", "NaN", "#N/A"];
/// What programs write where a value was lost.
const LOST: [&str; 8] = ["", "nan", "NaN", "NaT", "undefined", "#N/A", "#REF!", "#VALUE!"];

/// A changed cell, by its row and its column in each version.
#[derive(Clone, Copy)]
struct Cell {
    row: [u32; 2],
    column: [u32; 2],
}

impl Cell {
    fn new(row: [usize; 2], column: Column) -> Self {
        Self { row: row.map(|index| index as u32), column: column.map(|index| index as u32) }
    }

    fn values<'t>(self, changes: &'t Changes) -> [Cow<'t, str>; 2] {
        SIDES.map(|side| {
            changes.versions[side].row(self.row[side] as usize).value(self.column[side] as usize)
        })
    }
}

pub fn find(changes: &Changes) -> Vec<Warning> {
    let columns = changed_by_column(changes);
    let tell = |what: &str, damaged: &dyn Fn(&[Cell]) -> Vec<Cell>| {
        let cells: Vec<_> = columns.iter().flat_map(|cells| damaged(cells)).collect();
        let first = cells.first()?;
        let [old, new] = first.values(changes).map(|value| brief(&value));
        let name = brief(&changes.versions[NEW].name(first.column[NEW] as usize));
        let outcome =
            if new.is_empty() { format!("was {old}") } else { format!("went from {old} to {new}") };
        let example = if cells.len() > 1 { ", for example," } else { "" };
        Some(format!("{} {what}: {name}{example} {outcome}.", counted(cells.len(), "cell")))
    };
    let [zeros, ids] = DAMAGES.map(|(code, what)| {
        let has_it = |old: &str, new: &str| identity::damage(old, new) == Some(code);
        (code, tell(what, &|cells| those(changes, cells, has_it)))
    });
    let dates = tell("had day and month swapped", &|cells| swapped(changes, cells));
    let blanks = tell("went blank", &|cells| emptied(changes, cells));
    warnings([
        zeros,
        ids,
        (WarningCode::SwappedDates, dates),
        (WarningCode::EmptiedCells, blanks),
        (WarningCode::DroppedRows, dropped(changes)),
    ])
}

fn changed_by_column(changes: &Changes) -> Vec<Vec<Cell>> {
    let mut columns = vec![Vec::new(); changes.columns.len()];
    for change in &changes.changes {
        if let Change::Cell { row, column } = *change
            && let Some((row, pair)) =
                changes.rows[row as usize].both().zip(changes.columns[column as usize].both())
        {
            columns[column as usize].push(Cell::new(row, pair));
        }
    }
    // Swapped dates in a key match the wrong rows, or none. They show when the key is read in the file's order.
    let [old, new] = &changes.versions;
    for &column in changes.key.iter().filter(|_| old.len() == new.len()) {
        let mut changed = columns.iter().flat_map(|cells| cells.first());
        if !changed.any(|cell| cell.column[NEW] as usize == column[NEW]) {
            let in_order: Vec<_> = (0..new.len()).map(|row| Cell::new([row; 2], column)).collect();
            columns.push(swapped(changes, &in_order));
        }
    }
    columns
}

fn those(changes: &Changes, cells: &[Cell], test: impl Fn(&str, &str) -> bool) -> Vec<Cell> {
    let passes = |cell: &Cell| {
        let [old, new] = cell.values(changes);
        test(old.trim(), new.trim())
    };
    cells.iter().copied().filter(passes).collect()
}

fn brief(text: &str) -> String {
    belay_protocol::words::clip(text, 30)
}

fn swapped(changes: &Changes, cells: &[Cell]) -> Vec<Cell> {
    let dated = |&cell: &Cell| {
        let [old, new] = cell.values(changes);
        Some((cell, NumericDate::read(&old)?, NumericDate::read(&new)?))
    };
    let dates: Vec<_> = cells.iter().filter_map(dated).collect();
    let Some(&(Cell { column, .. }, ..)) = dates.first() else { return Vec::new() };
    let day_first = SIDES.map(|side| {
        let values = changes.versions[side].rows().map(|row| row.value(column[side] as usize));
        is_day_first(values.filter_map(|value| NumericDate::read(&value)))
    });
    let judged = dates
        .iter()
        .filter_map(|&(cell, old, new)| Some((cell, old.is_swapped_in(new, day_first)?)));
    let (swapped, other): (Vec<_>, Vec<_>) = judged.partition(|&(_, is_swapped)| is_swapped);
    // Among many new dates, one is the old one's mirror by chance.
    swapped.iter().filter(|_| swapped.len() >= other.len()).map(|&(cell, _)| cell).collect()
}

fn emptied(changes: &Changes, cells: &[Cell]) -> Vec<Cell> {
    let emptied = those(changes, cells, |old, new| {
        LOST.contains(&new) && !LOST.contains(&old)
            || new.is_empty() && READ_AS_MISSING.contains(&old)
    });
    let misread = those(changes, &emptied, |old, _| READ_AS_MISSING.contains(&old));
    // People clear a cell or two on purpose.
    let is_many = emptied.len() >= 3 || emptied.len() == 2 && changes.versions[NEW].len() <= 8;
    if is_many { emptied } else { misread }
}

fn dropped(changes: &Changes) -> Option<String> {
    let [old, new] = &changes.versions;
    let net = old.len().checked_sub(new.len()).filter(|&net| net > 1)?;
    // Removing repeats loses nothing.
    let shared = SharedColumns::new(&changes.versions, &changes.column_matching);
    let digests = &shared.row_digests(false)[OLD];
    let kept: HashSet<u64> = changes.row_matching.pairs().map(|pair| digests[pair[OLD]]).collect();
    let mut gone = changes.row_matching.free(OLD);
    gone.retain(|&row| !kept.contains(&digests[row]));
    let lost = gone.len().min(net);

    // People delete a few rows on purpose: it takes a tenth of a table, or a third of a small one.
    let is_many = lost >= 5 && lost * 10 >= old.len() || lost >= 3 && lost * 3 >= old.len();
    let is_tail = lost >= 5 && gone.first() == Some(&(old.len() - gone.len()));
    // As after `dropna`, or a reader that skips the lines it cannot parse.
    let is_odd = |row: Cells, width| {
        (0..width).any(|at| row.value(at).is_empty())
            || row.values().skip(width).any(|it| !it.is_empty())
    };
    let are_the_odd_ones = lost > 1
        && gone.iter().all(|&row| is_odd(old.row(row), old.width))
        && !new.rows().any(|row| is_odd(row, new.width));
    let (gone, all) = (counted(gone.len(), "row"), counted(old.len(), "row"));
    if is_tail {
        Some(format!("The last {gone} are gone, out of {all}."))
    } else if are_the_odd_ones {
        Some(format!("All {gone} with an empty or extra cell are gone, out of {all}."))
    } else {
        is_many.then(|| format!("{gone} are gone, out of {all}."))
    }
}

//! A page of changes, as the window draws it.

use belay_protocol::compare::PageRequest;
use belay_protocol::review::ChangeKind;
use belay_protocol::tables::{
    ChangedCell, ComparedColumn, ComparedRow, TableChanges, WholeTableChange,
};
use unicode_width::UnicodeWidthStr;

use super::{Change, Changes, kind_of};
use crate::align::{Link, NEW, OLD, SIDES, spread};
use crate::damage::counted;
use crate::reading::LineCounter;
use crate::table::Kind;

/// A page of a wide table has fewer rows, but never too few to fill a screen.
const MAX_CELLS: usize = 200_000;
const MIN_ROWS: usize = 100;
const MAX_CHARACTERS: usize = 10_000;
/// Shown above the first change.
const CONTEXT: usize = 3;
/// A column's width and type are judged on this many rows, and as many changes.
const SAMPLE: usize = 200;

/// What every page has in common.
pub struct Overview {
    changed_rows: Vec<usize>,
    columns: Vec<ComparedColumn>,
    facts: Vec<WholeTableChange>,
}

impl Changes<'_> {
    pub fn page(&self, PageRequest { first, count, unchanged, .. }: PageRequest) -> TableChanges {
        let Overview { changed_rows, columns, facts } = self.overview.get_or_init(|| Overview {
            changed_rows: self.changed_rows().collect(),
            columns: self.described_columns(),
            facts: self.facts(),
        });
        // A new column or a re-sort is about every row.
        let unchanged = unchanged || changed_rows.is_empty();
        let total = if unchanged { self.rows.len() } else { changed_rows.len() };
        let opening =
            changed_rows.first().filter(|_| unchanged).map(|row| row.saturating_sub(CONTEXT));
        let count = (count as usize).min((MAX_CELLS / columns.len().max(1)).max(MIN_ROWS));
        let first = first.map(|first| first as usize).or(opening).unwrap_or(0);
        let first = first.min(total.saturating_sub(count));
        let end = total.min(first + count);

        let mut lines = LineCounter::new(self.texts.new);
        let rows = (first..end).map(|at| if unchanged { at } else { changed_rows[at] });
        let changed_before = |at| match unchanged {
            true => changed_rows.partition_point(|&row| row < at),
            false => at,
        };
        let place = |index: usize| {
            changed_rows.get(index).map(|&row| if unchanged { row as u32 } else { index as u32 })
        };
        let rows_that_are = |kind| {
            changed_rows.iter().filter(|&&row| kind_of(self.rows[row]) == kind).count() as u32
        };
        let latest = &self.versions[if self.versions[NEW].is_blank() { OLD } else { NEW }];
        TableChanges {
            delimiter: latest.dialect.delimiter.into(),
            has_header: latest.header().is_some(),
            key: self.key.iter().map(|at| self.versions[NEW].name(at[NEW]).into()).collect(),
            facts: facts.clone(),
            columns: columns.clone(),
            modified: rows_that_are(ChangeKind::Modified),
            added: rows_that_are(ChangeKind::Added),
            deleted: rows_that_are(ChangeKind::Deleted),
            shows_unchanged: unchanged,
            total: total as u32,
            first: first as u32,
            rows: rows.map(|row| self.described_row(row, &mut lines)).collect(),
            previous: changed_before(first).checked_sub(1).and_then(place),
            next: place(changed_before(end)),
        }
    }

    fn described_row(&self, row: usize, lines: &mut LineCounter) -> ComparedRow {
        let link = self.rows[row];
        let start = self.changes.partition_point(|change| change.row() < Some(row));
        let own = (start..self.changes.len()).take_while(|&at| self.changes[at].row() == Some(row));
        let (mut id, mut changes) = (None, Vec::new());
        let mut shown: Vec<_> = self.columns.iter().map(|&it| self.shown_value(link, it)).collect();
        for index in own {
            match self.changes[index] {
                Change::Cell { row, column } => {
                    let [old, new] = self.cell(row, column).map(|value| clipped(&value));
                    shown[column as usize] = new;
                    changes.push(ChangedCell { column, old, id: self.id(index) });
                }
                _ => id = Some(self.id(index)),
            }
        }
        let (side, index) = link.latest();
        let cells = self.versions[side].row(index);
        ComparedRow {
            kind: (id.is_some() || !changes.is_empty()).then(|| kind_of(link)),
            id,
            number: self.number(link) as u32,
            line: (side == NEW && self.origin.is_none())
                .then(|| lines.at(cells.span().start) as u32),
            name: clipped(&self.row_name(link)),
            cells: shown,
            changes,
        }
    }

    fn shown_value(&self, row: Link, column: Link) -> String {
        let value = self.value(NEW, row, column).or_else(|| self.value(OLD, row, column));
        clipped(&value.unwrap_or_default())
    }

    fn described_columns(&self) -> Vec<ComparedColumn> {
        let mut ids = vec![None; self.columns.len()];
        let mut widths = vec![0; self.columns.len()];
        let mut measured = vec![0; self.columns.len()];
        for (index, change) in self.changes.iter().enumerate() {
            match *change {
                Change::Column(column) => ids[column as usize] = Some(self.id(index)),
                Change::Cell { row, column } if measured[column as usize] < SAMPLE => {
                    let both =
                        self.cell(row, column).iter().map(|it| width_of(it).max(1)).sum::<u32>();
                    widths[column as usize] = widths[column as usize].max(both + 2);
                    measured[column as usize] += 1;
                }
                _ => {}
            }
        }
        let changed = self.changed_rows().take(SAMPLE);
        let sample: Vec<_> = spread(self.rows.len(), SAMPLE).chain(changed).collect();
        let described =
            self.cells_by_column().into_iter().enumerate().map(|(at, (changed, cells_id))| {
                let link = self.columns[at];
                let values = sample.iter().map(|&row| self.shown_value(self.rows[row], link));
                let values: Vec<_> = values.filter(|value| !value.is_empty()).collect();
                let kind = self.column_kind(link);
                let was = link.at(OLD).filter(|_| kind == Some(ChangeKind::Renamed));
                ComparedColumn {
                    name: clipped(&self.name(link)),
                    old_name: was.map(|index| clipped(&self.versions[OLD].name(index))),
                    kind,
                    id: ids[at].take(),
                    changed,
                    cells_id,
                    is_numeric: matches!(self.kind_of_values(&values), Kind::Number { .. }),
                    width: values.iter().map(|value| width_of(value)).fold(widths[at], u32::max),
                }
            });
        described.collect()
    }

    fn kind_of_values(&self, values: &[impl AsRef<str>]) -> Kind {
        Kind::of(values.iter().map(AsRef::as_ref), self.versions[NEW].dialect.delimiter.into())
    }

    fn facts(&self) -> Vec<WholeTableChange> {
        let wholes = self.changes.iter().take_while(|change| change.row().is_none());
        let facts = wholes.enumerate().filter_map(|(index, change)| {
            let (text, versions) = match change {
                Change::Top => {
                    let flat = |side| {
                        self.top_rows(side).iter().map(|row| row.join(" ")).collect::<Vec<_>>()
                    };
                    let top = if self.is_header_changed() { "Header" } else { "Title rows" };
                    (top.into(), Some(SIDES.map(|side| clipped(flat(side).join(" / ").trim()))))
                }
                Change::ColumnOrder => ("Columns reordered".into(), None),
                Change::RowOrder => (self.new_order(), None),
                _ => return None,
            };
            let (old, new) = versions.map(|[old, new]| (old, new)).unzip();
            Some(WholeTableChange { id: self.id(index), text, old, new })
        });
        facts.collect()
    }

    fn new_order(&self) -> String {
        let rows: Vec<_> = self.row_matching.pairs().collect();
        let moved = rows.len() - self.row_matching.pairs_in_order().len();
        let sorted_by = self.columns.iter().find_map(|column| {
            let version = &self.versions[NEW];
            let index = column.at(NEW)?;
            let values = spread(rows.len(), 2000).map(|at| version.row(rows[at][NEW]).value(index));
            let values: Vec<_> = values.filter(|value| !value.is_empty()).collect();
            let kind = self.kind_of_values(&values);
            let keys = values.iter().map(|value| {
                let mut key = Vec::new();
                kind.write_key(value, &mut key);
                key
            });
            let direction = direction(&keys.collect::<Vec<_>>()).or_else(|| direction(&values));
            Some(format!("Rows re-sorted by {}, {}", version.name(index), direction?))
        });
        sorted_by.unwrap_or_else(|| match moved * 4 > rows.len() {
            true => "Rows re-sorted".into(),
            false => format!("{} moved", counted(moved, "row")),
        })
    }
}

fn direction<T: PartialOrd>(values: &[T]) -> Option<&'static str> {
    match (values.is_sorted(), values.iter().rev().is_sorted()) {
        (true, false) => Some("ascending"),
        (false, true) => Some("descending"),
        _ => None,
    }
}

fn clipped(text: &str) -> String {
    belay_protocol::words::clip(text, MAX_CHARACTERS)
}

/// No column is drawn wider than a cell's start.
fn width_of(text: &str) -> u32 {
    belay_protocol::words::clip(text, 200).width() as u32
}

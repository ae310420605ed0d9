//! Changes as the command line and the list of files give them.

use belay_protocol::compare::Difference;
use belay_protocol::review::ChangeKind;
use belay_protocol::words::clip;
use serde::Serialize;

use super::version::Version;
use super::{Change, Changes, kind_of};
use crate::align::{Link, NEW, SIDES};
use crate::compare::json;
use crate::damage::counted;
use crate::reading::line_at;

/// Some surveys head a column with a whole question.
const MAX_NAME_CHARS: usize = 40;

#[derive(Default, Serialize)]
struct At {
    row: Option<usize>,
    column: Option<usize>,
    /// Of the title rows, which are in no row or column.
    #[serde(skip_serializing_if = "Option::is_none")]
    line: Option<usize>,
}

impl Changes<'_> {
    pub(super) fn difference(&self, index: usize) -> Difference {
        let index_of = |link: Link| Some(link.latest().1);
        let (mut kind, mut at) = (ChangeKind::Modified, At::default());
        let [old, new] = match self.changes[index] {
            Change::Top => {
                at.line = Some(line_at(self.texts.new, self.versions[NEW].top.start));
                SIDES.map(|side| json(self.top_rows(side)))
            }
            Change::RowOrder => [json(()), json(())],
            Change::ColumnOrder => {
                let pairs = || self.column_matching.pairs();
                let first_moved = pairs().zip(pairs().skip(1)).find(|(one, next)| one > next);
                at.column = first_moved.map(|(pair, _)| pair[NEW]);
                self.versions.each_ref().map(|version| {
                    json((0..version.width).map(|index| version.name(index)).collect::<Vec<_>>())
                })
            }
            Change::Column(column) => {
                let link = self.columns[column as usize];
                (kind, at.column) = (self.column_kind(link).unwrap_or(kind), index_of(link));
                let name = |version: &Version, index| match version.header() {
                    Some(header) => json(header.value(index)),
                    None => json(version.name(index)),
                };
                SIDES.map(|side| {
                    link.at(side).map_or_else(|| json(()), |at| name(&self.versions[side], at))
                })
            }
            Change::Row(row) => {
                let link = self.rows[row as usize];
                (kind, at.row) = (kind_of(link), index_of(link));
                let cells = |side: usize, index| {
                    let columns = 0..self.versions[side].row(index).len();
                    columns
                        .map(|column| self.shown(side, [index, column], false))
                        .collect::<Vec<_>>()
                };
                SIDES.map(|side| json(link.at(side).map(|index| cells(side, index))))
            }
            Change::Cell { row, column } => {
                at.row = index_of(self.rows[row as usize]);
                at.column = index_of(self.columns[column as usize]);
                self.cell(row, column).map(json)
            }
        };
        let name = |column: u32| clip(&self.name(self.columns[column as usize]), MAX_NAME_CHARS);
        let (line, row) = (at.line.unwrap_or_default(), at.row.unwrap_or_default());
        let own = self.changes[index].row().filter(|_| self.origin.is_some());
        let row =
            own.map_or(row.to_string(), |row| clip(&self.row_name(self.rows[row]), MAX_NAME_CHARS));
        let place = match self.changes[index] {
            Change::Top if self.origin.is_some() => "the title rows".into(),
            Change::Top => format!("line {line}"),
            Change::RowOrder => "the order of the rows".into(),
            Change::ColumnOrder => "the order of the columns".into(),
            Change::Column(column) => format!("column {}", name(column)),
            Change::Row(_) => format!("row {row}"),
            Change::Cell { column, .. } => format!("row {row}, column {}", name(column)),
        };
        Difference { id: self.id(index), kind, place, at: json(at), old, new }
    }

    /// Its key, or else its number.
    pub(super) fn row_name(&self, row: Link) -> String {
        let (side, index) = row.latest();
        let key = self.key.iter().map(|column| self.shown(side, [index, column[side]], false));
        Some(key.collect::<Vec<_>>())
            .filter(|key| !key.is_empty())
            .map_or(self.number(row).to_string(), |key| key.join(" / "))
    }

    pub(super) fn top_rows(&self, side: usize) -> Vec<Vec<String>> {
        let header = self.versions[side].header().filter(|_| self.is_header_changed());
        let header = header.map(|header| header.values().map(String::from).collect());
        self.versions[side].titles.iter().cloned().chain(header).collect()
    }

    pub(super) fn brief_summary(&self) -> Option<String> {
        let columns = self.changes.iter().filter(|it| matches!(it, Change::Column(_))).count();
        let counts = [(self.changed_rows().count(), "row"), (columns, "column")];
        let counts = counts.iter().filter(|it| it.0 > 0).map(|&(count, noun)| counted(count, noun));
        let sorted = self
            .changes
            .iter()
            .take(3)
            .any(|&it| it == Change::RowOrder)
            .then(|| "re-sorted".into());
        let parts: Vec<_> = counts.chain(sorted).collect();
        Some(match self.changes.first()? {
            _ if !parts.is_empty() => parts.join(", "),
            Change::Top => "heading".into(),
            _ => "columns moved".into(),
        })
    }
}

//! What changed between two versions of a table, by row, column and cell.

mod columns;
mod damage;
mod decide;
mod ids;
mod key;
mod likeness;
mod listing;
mod normalize;
mod repair;
mod rows;
mod show;
mod version;
mod written;

use std::borrow::Cow;
use std::cell::OnceCell;
use std::collections::BTreeSet;
use std::rc::Rc;

use belay_protocol::compare::{Difference, PageChanges, PageRequest};
use belay_protocol::review::{ChangeKind, Warning};
use belay_protocol::{Error, ErrorCode, Result};

use self::rows::{Column, SharedColumns};
use self::version::Version;
pub use self::version::letters;
pub use self::written::{Origin, Written};
use super::{Layout, MAX_COLUMNS, Overrides, Record, header};
use crate::align::{Link, Matching, NEW, OLD, SIDE_NAMES, SIDES, for_both};
use crate::compare::{Comparison, Pair, Texts};
use crate::reading::line_at;

/// Rows and columns are counted among those of both versions together.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Change {
    /// The title rows, and the header if only one version has one.
    Top,
    ColumnOrder,
    RowOrder,
    /// Added, removed or renamed.
    Column(u32),
    /// Added or removed.
    Row(u32),
    Cell {
        row: u32,
        column: u32,
    },
}

pub struct Changes<'a> {
    pair: Pair<'a>,
    texts: Texts<'a>,
    versions: [Version<'a>; 2],
    column_matching: Matching,
    row_matching: Matching,
    key: Vec<Column>,
    /// Those of both versions, in the new one's order.
    columns: Vec<Link>,
    rows: Vec<Link>,
    /// What concerns the whole table, then row by row.
    changes: Vec<Change>,
    fingerprints: OnceCell<Vec<u64>>,
    overview: OnceCell<show::Overview>,
    origin: Option<Rc<dyn Origin>>,
}

pub(super) fn compare<'a>(pair: &Pair<'a>) -> Result<Box<dyn Comparison + 'a>> {
    let texts = Texts::decode(pair)?;
    let versions = read(pair, [texts.old, texts.new])?;
    Ok(Box::new(Changes::new(pair, texts, versions, pair.options.key.as_deref())?))
}

fn read<'a>(pair: &Pair, texts: [&'a str; 2]) -> Result<[Version<'a>; 2]> {
    let read_as = |header| {
        let overrides = Overrides { delimiter: pair.options.delimiter, header };
        for_both(texts[NEW].len(), |side| {
            let layout = Layout::detect(pair.names[side], texts[side].as_bytes(), overrides);
            Version::read(texts[side], layout)
        })
    };
    // UTF-16 of Latin text is half NULs from its start, and a stray few are far under a fifth.
    let has_many_nuls = |text: &str| {
        text.bytes().take(1000).filter(|&byte| byte == 0).count() * 5 > text.len().min(1000)
    };
    if let Some(side) = texts.into_iter().position(has_many_nuls) {
        let message = format!("The {} version is not text in this encoding.", SIDE_NAMES[side]);
        let hint = "If it is UTF-16 with no byte order mark, choose that encoding.";
        return Err(Error::new(ErrorCode::Failed, message, hint));
    }
    let mut versions = read_as(pair.options.header);
    if pair.options.header.is_none()
        && let Some(header) = agreed_header(&versions)
    {
        drop(versions);
        versions = read_as(Some(header));
    }
    if let Some(side) = versions.iter().position(|version| version.widest > MAX_COLUMNS) {
        let message = format!("The {} version has more than 16,384 columns.", SIDE_NAMES[side]);
        return Err(Error::new(ErrorCode::TooLarge, message, "Compare it by lines."));
    }
    Ok(versions)
}

/// Whether both have a header, where holding them together shows that one was misjudged alone.
fn agreed_header(versions: &[Version; 2]) -> Option<bool> {
    SIDES.into_iter().find_map(|side| {
        let (header, other) = (versions[side].header()?, &versions[1 - side]);
        let first = other.header().or(other.rows().next())?;
        let kept = header.values().zip(first.values()).filter(|(was, is)| was == is).count();
        let is_among_rows = || other.rows().any(|row| row.line() == header.line());
        match other.header() {
            None if kept == header.len() => Some(true),
            // A sort that took the first line along, or a table of words that never had a header.
            _ if kept < header.len() && is_among_rows() => Some(false),
            // An edit can make a row of data look like names, and names do not turn into data.
            None if kept > 0 => Some(false),
            _ => is_first_row_edited(versions).then_some(false),
        }
    })
}

/// Whether the two headers differ in a few cells, and are more likely rows of data.
fn is_first_row_edited(versions: &[Version; 2]) -> bool {
    let [Some(old), Some(new)] = versions.each_ref().map(Version::header) else { return false };
    let edited: Vec<_> = old.values().zip(new.values()).filter(|(was, is)| was != is).collect();
    let is_doubtful = |it: &Version| {
        header::is_doubtful(&Record::sample(it.text.as_bytes(), it.top.end, it.dialect))
    };
    old.len() == new.len()
        && (1..=old.len().div_ceil(2)).contains(&edited.len())
        && versions.iter().all(is_doubtful)
        && edited.iter().all(|(was, _)| new.values().all(|is| is != *was))
}

impl Change {
    fn row(self) -> Option<usize> {
        match self {
            Self::Row(row) | Self::Cell { row, .. } => Some(row as usize),
            _ => None,
        }
    }
}

impl<'a> Changes<'a> {
    fn new(
        pair: &Pair<'a>,
        texts: Texts<'a>,
        versions: [Version<'a>; 2],
        key: Option<&[String]>,
    ) -> Result<Self> {
        let mut column_matching = columns::pair_up(&versions);
        let shared = SharedColumns::new(&versions, &column_matching);
        let (row_matching, mut key) = rows::pair_up(&shared, key)?;
        columns::judge_renames(&versions, &mut column_matching, &row_matching);
        key.retain(|column| !column_matching.is_free(NEW, column[NEW]));
        let mut changes = Self {
            pair: *pair,
            texts,
            columns: column_matching.in_order_of(NEW),
            rows: row_matching.in_order_of(NEW),
            versions,
            column_matching,
            row_matching,
            key,
            changes: Vec::new(),
            fingerprints: OnceCell::new(),
            overview: OnceCell::new(),
            origin: None,
        };
        changes.changes = changes.find();
        Ok(changes)
    }

    fn find(&self) -> Vec<Change> {
        let [old, new] = &self.versions;
        let wholes = [
            (Change::Top, old.titles != new.titles || self.is_header_changed()),
            (Change::ColumnOrder, self.column_matching.is_reordered()),
            (Change::RowOrder, self.row_matching.is_reordered()),
        ];
        let mut changes: Vec<_> = wholes.iter().filter(|it| it.1).map(|it| it.0).collect();

        let mut places = vec![0; self.column_matching.len(NEW)];
        for (column, link) in (0..).zip(&self.columns) {
            link.at(NEW).inspect(|&index| places[index] = column);
            changes.extend(self.column_kind(*link).map(|_| Change::Column(column)));
        }
        let shared = SharedColumns::new(&self.versions, &self.column_matching);
        for (row, link) in (0..).zip(&self.rows) {
            let cell = |column: Column| Change::Cell { row, column: places[column[NEW]] };
            match link.both() {
                Some(pair) => changes.extend(shared.differing(pair).map(cell)),
                None => changes.push(Change::Row(row)),
            }
        }
        changes
    }

    /// Whether only one version has a header.
    fn is_header_changed(&self) -> bool {
        self.versions[OLD].header().is_some() != self.versions[NEW].header().is_some()
    }

    fn column_kind(&self, link: Link) -> Option<ChangeKind> {
        let Some(pair) = link.both() else { return Some(kind_of(link)) };
        let [old, new] = SIDES.map(|side| Some(self.versions[side].header()?.value(pair[side])));
        (old? != new?).then_some(ChangeKind::Renamed)
    }

    fn name(&self, column: Link) -> Cow<'_, str> {
        match (column.latest(), column.at(OLD)) {
            (_, Some(index))
                if self.versions[NEW].header().is_none() && self.is_header_changed() =>
            {
                self.versions[OLD].name(index)
            }
            ((side, index), _) => self.versions[side].name(index),
        }
    }

    /// None if that version lacks the row or the column.
    fn value(&self, side: usize, row: Link, column: Link) -> Option<Cow<'_, str>> {
        Some(self.shown(side, [row.at(side)?, column.at(side)?], false))
    }

    fn shown(&self, side: usize, [row, column]: [usize; 2], precise: bool) -> Cow<'_, str> {
        let written = self.versions[side].row(row).value(column);
        match &self.origin {
            Some(origin) => origin.shown(side, [row, column], &written, precise).into(),
            None => written,
        }
    }

    /// From 1.
    fn number(&self, row: Link) -> u64 {
        let (side, index) = row.latest();
        self.origin.as_ref().map_or(index as u64 + 1, |origin| origin.number(side, index))
    }

    /// What a changed cell held, and what it holds.
    fn cell(&self, row: u32, column: u32) -> [Cow<'_, str>; 2] {
        let (row, column) = (self.rows[row as usize], self.columns[column as usize]);
        let read = |precise| {
            let shown = |side| Some(self.shown(side, [row.at(side)?, column.at(side)?], precise));
            SIDES.map(|side| shown(side).unwrap_or_default())
        };
        Some(read(false)).filter(|[old, new]| old != new).unwrap_or_else(|| read(true))
    }

    /// Each row that has changed, once.
    fn changed_rows(&self) -> impl Iterator<Item = usize> {
        self.changes.chunk_by(|one, next| one.row() == next.row()).filter_map(|run| run[0].row())
    }
}

/// Of a row or a column that has changed.
fn kind_of(link: Link) -> ChangeKind {
    crate::compare::kind_of(SIDES.map(|side| link.at(side)))
}

impl Comparison for Changes<'_> {
    fn differences(&self) -> Vec<Difference> {
        (0..self.changes.len()).map(|index| self.difference(index)).collect()
    }

    fn show(&self, page: PageRequest) -> PageChanges {
        PageChanges::Table(self.page(page))
    }

    fn decide(&self, target: usize, ids: &mut BTreeSet<String>) -> Result<Vec<u8>> {
        self.texts.edited(target, decide::edits(self, target, &self.take_named(ids)))
    }

    fn summary(&self) -> Option<String> {
        self.brief_summary()
    }

    fn warnings(&self) -> Vec<Warning> {
        damage::find(self)
    }

    fn repaired(&self, breaks: bool) -> Option<Result<Vec<u8>>> {
        Some(self.texts.edited(NEW, decide::edits(self, NEW, &repair::cells(self, breaks))))
    }

    fn problems(&self) -> Vec<String> {
        let faults = self.versions.iter().zip(SIDE_NAMES).flat_map(|(version, age)| {
            version.faults.iter().map(move |&(offset, fault)| {
                format!("Line {} of the {age} version: {fault}.", line_at(version.text, offset))
            })
        });
        let [was, is] = self.versions.each_ref().map(|it| char::from(it.dialect.delimiter));
        let is_converted = was != is && self.versions.iter().all(|version| version.width > 1);
        let converted = is_converted.then(|| format!("The delimiter went from {was:?} to {is:?}."));
        self.texts.problems().chain(converted).chain(faults).collect()
    }
}

//! Brings chosen changes from one version, the source, into the other, the target.
//!
//! The target is written out again from pieces of its own text and of the source's. Only what differs becomes an edit.

use std::borrow::Cow;
use std::ops::Range;

use foldhash::HashSet;

use super::version::{Cells, Version};
use super::{Change, Changes, columns};
use crate::align::{Link, Matching};
use crate::compare::TextEdit;
use crate::table::Dialect;

struct Writer<'t> {
    target: &'t Version<'t>,
    source: &'t Version<'t>,
    dialect: Dialect,
    /// The columns to write, in order.
    columns: Vec<Slot>,
    usual_ending: &'t str,
    /// The target is accounted for up to here, and `pending` takes the place of what is skipped next.
    cursor: usize,
    pending: String,
    /// The last row written still lacks its line ending.
    owed: Option<&'t str>,
    edits: Vec<TextEdit>,
}

struct Slot {
    link: Link,
    target: Option<usize>,
    source: Option<usize>,
}

pub fn edits(changes: &Changes, side: usize, chosen: &HashSet<Change>) -> Vec<TextEdit> {
    if chosen.is_empty() {
        return Vec::new();
    }
    let (mut rows, mut columns, mut cells) =
        (HashSet::default(), HashSet::default(), HashSet::default());
    for change in chosen {
        match *change {
            Change::Row(row) => rows.insert(changes.rows[row as usize]),
            Change::Column(column) => columns.insert(changes.columns[column as usize]),
            Change::Cell { row, column } => {
                cells.insert((changes.rows[row as usize], changes.columns[column as usize]))
            }
            _ => false,
        };
    }
    let outcome = |matching: &Matching, order: Change, decided: &HashSet<Link>| {
        let mut links = matching.in_order_of(if chosen.contains(&order) { 1 - side } else { side });
        links.retain(|link| {
            link.both().is_some() || link.at(side).is_some() != decided.contains(link)
        });
        links
    };
    let (target, source) = (&changes.versions[side], &changes.versions[1 - side]);
    let slots = outcome(&changes.column_matching, Change::ColumnOrder, &columns).into_iter();
    let slots = slots.map(|link| Slot { link, target: link.at(side), source: link.at(1 - side) });
    let mut writer = Writer::new(target, source, slots.collect());
    let is_reshaped = chosen.contains(&Change::ColumnOrder) || !columns.is_empty();
    let widths = columns::named_widths(&changes.versions);
    let is_named = |slot: &Slot| slot.target.is_none_or(|index| index < widths[side]);
    let named = writer.columns.iter().filter(|slot| is_named(slot)).count();

    // Rows cannot be read without what stands above them.
    let takes_top = chosen.contains(&Change::Top) || target.is_blank();
    writer.top(takes_top);
    let header =
        if takes_top && changes.is_header_changed() { source.header() } else { target.header() };
    if header.is_some() {
        writer.row(target.header(), source.header(), named, |column| columns.contains(&column));
    }

    let mut gaps = gaps(target);
    let edited: HashSet<Link> = cells.iter().map(|&(row, _)| row).collect();
    let is_resorted = chosen.contains(&Change::RowOrder);
    let mut passed = 0;
    for link in outcome(&changes.row_matching, Change::RowOrder, &rows) {
        let own = link.at(side).map(|index| target.row(index));
        let other = link.at(1 - side).map(|index| source.row(index));
        if let Some(index) = link.at(side) {
            // Empty lines stay where they are, whichever row comes to follow them.
            let due = if is_resorted { passed + 1 } else { index + 1 };
            gaps.by_ref().take(due - passed).for_each(|gap| writer.gap(gap));
            passed = due;
        }
        match own {
            Some(own) if !is_reshaped && !edited.contains(&link) => writer.same_row(own),
            _ => writer.row(own, other, named, |column| cells.contains(&(link, column))),
        }
    }
    gaps.for_each(|gap| writer.gap(gap));
    writer.finish()
}

/// What stands before each row, and after the last.
fn gaps<'t>(version: &'t Version) -> impl Iterator<Item = Range<usize>> + 't {
    let body = version.header().map_or(version.top.end, |header| header.end);
    let starts = std::iter::once(body).chain(version.rows().map(|row| row.end));
    let ends = version.rows().map(|row| row.span().start).chain([version.text.len()]);
    starts.zip(ends).map(|(start, end)| start..end)
}

fn first_ending<'t>(version: &'t Version) -> Option<&'t str> {
    let first = version.header().or(version.rows().next())?;
    Some(first.ending()).filter(|ending| !ending.is_empty())
}

fn ends_mid_line(version: &Version) -> bool {
    !version.text.is_empty() && !version.text.ends_with(['\n', '\r'])
}

impl<'t> Writer<'t> {
    fn new(target: &'t Version<'t>, source: &'t Version<'t>, columns: Vec<Slot>) -> Self {
        // One column shows no delimiter.
        let mut dialect = if target.is_blank() { source.dialect } else { target.dialect };
        if target.widest == 1 && !target.text.contains(char::from(source.dialect.delimiter)) {
            dialect.delimiter = source.dialect.delimiter;
        }
        let usual_ending = first_ending(target).or(first_ending(source)).unwrap_or("\n");
        let (pending, edits) = Default::default();
        Self {
            target,
            source,
            dialect,
            columns,
            usual_ending,
            cursor: 0,
            pending,
            owed: None,
            edits,
        }
    }

    fn top(&mut self, from_source: bool) {
        let (own, other) = (self.target.top.clone(), self.source.top.clone());
        if self.target.is_blank() {
            self.pending.push_str(&self.source.text[..other.end]);
        } else if from_source {
            self.keep(0..own.start);
            let lines = crate::reading::lines(&self.source.text[other]);
            self.pending.extend(lines.flat_map(|line| [line, self.usual_ending]));
        } else {
            self.keep(0..own.end);
        }
    }

    fn gap(&mut self, gap: Range<usize>) {
        if !gap.is_empty() {
            self.end_line();
            self.keep(gap.clone());
            self.owed = (!self.target.text[gap].ends_with(['\n', '\r'])).then_some("");
        }
    }

    fn same_row(&mut self, row: Cells<'t>) {
        self.end_line();
        self.keep(row.span());
        self.owed = Some(row.ending());
    }

    /// `named` columns are filled even where the row has nothing for them.
    fn row(
        &mut self,
        own: Option<Cells<'t>>,
        other: Option<Cells<'t>>,
        named: usize,
        is_taken: impl Fn(Link) -> bool,
    ) {
        self.end_line();
        // Delimiters are held back until a cell follows them, so that a short row stays short.
        let mut written = 0;
        for index in 0..self.columns.len() {
            let Slot { link, target, source } = self.columns[index];
            let (kept, taken) = (own.zip(target), other.zip(source));
            let (place, text) = match (kept, taken) {
                (Some((row, column)), _) if !is_taken(link) => (row.place(column), None),
                (_, Some((row, column))) => {
                    (None, row.written(column).map(|it| self.converted(it)))
                }
                _ => (None, (index < named).then(Cow::default)),
            };
            if place.is_some() || text.is_some() {
                self.pending.extend((written..index).map(|_| char::from(self.dialect.delimiter)));
                written = index;
                self.pending.extend(text);
                place.inspect(|place| self.keep(place.clone()));
            }
        }
        // The source's ending suits the target only if their files end their lines alike.
        let suits = first_ending(self.source) == Some(self.usual_ending);
        let borrowed = other.map(Cells::ending).filter(|ending| suits && !ending.is_empty());
        let ends_file = ends_mid_line(self.target) || self.target.is_blank();
        let fresh = if ends_file && ends_mid_line(self.source) { "" } else { self.usual_ending };
        self.owed = own.map(Cells::ending).or(borrowed).or(Some(fresh));
    }

    /// One of the source's cells, as it must be written in the target.
    fn converted(&self, written: &'t str) -> Cow<'t, str> {
        if self.source.dialect == self.dialect || written.is_empty() {
            return written.into();
        }
        let was_quoted = self.source.dialect.inside(written).is_some();
        let style = if was_quoted { csv::QuoteStyle::Always } else { csv::QuoteStyle::Necessary };
        let mut writer = csv::WriterBuilder::new()
            .delimiter(self.dialect.delimiter)
            .quote(self.dialect.quote)
            .quote_style(style)
            .buffer_capacity(64)
            .from_writer(Vec::new());
        // Memory cannot fail to be written.
        let _ = writer.write_record([&*self.source.dialect.value(written)]);
        let line = writer.into_inner().unwrap_or_default();
        String::from_utf8_lossy(line.strip_suffix(b"\n").unwrap_or(&line)).into_owned().into()
    }

    fn end_line(&mut self) {
        if let Some(ending) = self.owed.take() {
            self.pending.push_str(if ending.is_empty() { self.usual_ending } else { ending });
        }
    }

    fn keep(&mut self, range: Range<usize>) {
        if range.start < self.cursor {
            return self.pending.push_str(&self.target.text[range]);
        }
        let skipped = self.cursor..range.start;
        if self.target.text[skipped.clone()] != self.pending {
            self.edits.push(TextEdit { range: skipped, text: self.pending.clone() });
        }
        self.pending.clear();
        self.cursor = range.end;
    }

    fn finish(mut self) -> Vec<TextEdit> {
        // Whichever row is last now, a file that never had a final newline gains none.
        if !(ends_mid_line(self.target) && ends_mid_line(self.source)) {
            self.pending.extend(self.owed);
        }
        self.keep(self.target.text.len()..self.target.text.len());
        self.edits
    }
}

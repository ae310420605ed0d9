//! What changed between two books: each pair of sheets is compared as a table.

use std::rc::Rc;

use belay_protocol::Result;
use belay_protocol::compare::{Difference, PageChanges, PageRequest};
use belay_protocol::review::{ChangeKind, Warning, WarningCode};
use belay_protocol::words::{clip, counted};
use belay_protocol::workbooks::{ComparedSheet, WorkbookChanges};
use serde::Serialize;

use super::Book;
use super::pairing::{self, Replaced};
use super::render::{self, Rendered};
use crate::align::{NEW, OLD, SIDES};
use crate::compare::{self, Comparison, Extras, Pair, json};
use crate::damage::warnings;
use crate::reading::Unreadable;
use crate::table::{self, Origin, Written, letters};

struct Changes<'a> {
    pair: Pair<'a>,
    sheets: Vec<ChangedSheet<'a>>,
    unshown: Vec<String>,
    replaced: Replaced,
}

struct ChangedSheet<'a> {
    about: ComparedSheet,
    versions: Rc<Versions>,
    /// Unless its rows are the same.
    table: Option<table::Changes<'a>>,
}

/// A version that lacks the sheet has an empty one.
struct Versions([Rendered; 2]);

#[derive(Serialize)]
struct At<'a> {
    sheet: &'a str,
    row: Option<usize>,
    column: Option<usize>,
}

impl Origin for Versions {
    fn number(&self, side: usize, row: usize) -> u64 {
        self.0[side].number(row)
    }

    fn shown(&self, side: usize, cell: [usize; 2], written: &str, precise: bool) -> String {
        self.0[side].shown(cell, written, precise)
    }
}

pub fn compare<'a>(
    pair: &Pair<'a>,
    open: impl Fn(usize, &'a [u8]) -> std::result::Result<Box<dyn Book + 'a>, Unreadable> + Sync,
) -> Result<Box<dyn Comparison + 'a>> {
    let [(old, was), (new, is)] = pair.read(|side, bytes| {
        if bytes.is_empty() {
            return Ok((Vec::new(), Extras::new()));
        }
        let mut book = open(side, bytes)?;
        Ok((render::all(&mut *book, pair.options.header)?, book.extras()))
    })?;
    let is_ordered = !new.iter().any(|(it, _)| it.sheet.is_unordered);
    let (mut sheets, is_reordered) = pairing::pair_up(pair, [old, new]);
    let replaced = pairing::follow_references(pair, &mut sheets)?;

    let has_both = pair.bytes.iter().all(|it| !it.is_empty());
    let mut unshown = if has_both { compare::differing([&was, &is]) } else { Vec::new() };
    unshown.extend((is_reordered && is_ordered).then(|| "the order of the sheets".into()));
    let texts = SIDES.map(|side| {
        pair.keep(side, sheets.iter_mut().map(|it| std::mem::take(&mut it.texts[side])).collect())
    });
    let mut changed = Vec::new();
    for (at, sheet) in sheets.into_iter().enumerate() {
        changed.extend(ChangedSheet::find(
            pair,
            sheet.kind,
            sheet.versions,
            texts.map(|it| &it[at][..]),
        )?);
    }
    Ok(Box::new(Changes { pair: *pair, sheets: changed, unshown, replaced }))
}

impl<'a> ChangedSheet<'a> {
    fn find(
        pair: &Pair<'a>,
        kind: ChangeKind,
        versions: [Rendered; 2],
        texts: [&'a str; 2],
    ) -> Result<Option<Self>> {
        let versions = Rc::new(Versions(versions));
        let [old, new] = versions.0.each_ref().map(|it| &it.sheet);
        let is_kept = kind == ChangeKind::Modified;
        let latest = &versions.0[if kind == ChangeKind::Deleted { OLD } else { NEW }];
        let written = || Written {
            origin: Some(versions.clone()),
            ..pairing::written(pair, &versions.0, texts)
        };
        let table = (texts[OLD] != texts[NEW])
            .then(|| table::Changes::of_written(pair, written()))
            .transpose()?;
        let summary = table.as_ref().and_then(Comparison::summary);
        let old_name = (is_kept && old.name != new.name).then(|| old.name.clone());
        let schema = (old.schema != new.schema)
            .then(|| [old, new].map(|it| it.schema.clone().unwrap_or_default()));
        if is_kept && summary.is_none() && old_name.is_none() && schema.is_none() {
            return Ok(None);
        }
        let table = table.filter(|_| summary.is_some());
        let about = ComparedSheet {
            name: latest.sheet.name.clone(),
            kind: if old_name.is_some() { ChangeKind::Renamed } else { kind },
            summary: summary.or(schema.as_ref().map(|_| "schema".into())).unwrap_or_default(),
            old_name,
            schema,
            has_schema_names: latest.sheet.columns.is_some(),
        };
        Ok(Some(Self { about, versions, table }))
    }

    fn is_in_both(&self) -> bool {
        !matches!(self.about.kind, ChangeKind::Added | ChangeKind::Deleted)
    }

    fn noun(&self) -> &'static str {
        let is_view = |it: &Rendered| {
            it.sheet.schema.as_ref().is_some_and(|it| it.starts_with("CREATE VIEW"))
        };
        match self.about.has_schema_names {
            true if self.versions.0.iter().any(is_view) => "view",
            true => "table",
            false => "sheet",
        }
    }

    /// Such as `Prices!B7`.
    fn address(&self, [row, column]: [usize; 2]) -> String {
        format!("{}!{}{}", self.about.name, letters(column), self.versions.number(NEW, row))
    }

    fn differences(&self, pair: &Pair) -> Vec<Difference> {
        let ComparedSheet { name, old_name, kind, schema, .. } = &self.about;
        let whole = |kind, place: String, [old, new]: [Option<&String>; 2]| Difference {
            id: pair.id((&place, old, new)),
            kind,
            place,
            at: json(At { sheet: name, row: None, column: None }),
            old: json(old),
            new: json(new),
        };
        let names = match kind {
            ChangeKind::Added => Some([None, Some(name)]),
            ChangeKind::Deleted => Some([Some(name), None]),
            _ => old_name.as_ref().map(|old| [Some(old), Some(name)]),
        };
        let mut found = Vec::from_iter(
            names.map(|names| whole(*kind, format!("{} {name}", self.noun()), names)),
        );
        if !self.is_in_both() {
            return found;
        }
        found.extend(schema.as_ref().map(|both| {
            whole(ChangeKind::Modified, format!("the schema of {name}"), both.each_ref().map(Some))
        }));
        for (difference, row, column) in self.table.iter().flat_map(table::Changes::located) {
            let place = match row.zip(column) {
                Some(((_, row), column)) if !self.about.has_schema_names => {
                    self.address([row, column])
                }
                _ => format!("{name}, {}", difference.place),
            };
            let at = json(At {
                sheet: name,
                row: row.map(|(side, row)| self.versions.0[side].index(row)),
                column,
            });
            found.push(Difference { place, at, ..difference });
        }
        found
    }
}

impl Changes<'_> {
    fn replaced_formulas(&self) -> Option<String> {
        Some(match self.replaced.as_ref()? {
            (first, 1) => format!("A formula became a constant: {first}."),
            (first, count) => format!("{count} formulas became constants. For example, {first}."),
        })
    }

    fn removed_sheets(&self) -> Option<String> {
        let held_something = |it: &&ChangedSheet| it.table.is_some() || it.about.schema.is_some();
        let gone: Vec<_> = self
            .sheets
            .iter()
            .filter(|it| it.about.kind == ChangeKind::Deleted)
            .filter(held_something)
            .collect();
        let names =
            clip(&gone.iter().map(|it| &it.about.name[..]).collect::<Vec<_>>().join(", "), 200);
        Some(match gone.len() {
            1 => format!("The {} {names} is gone.", gone[0].noun()),
            count => format!("{} are gone: {names}.", counted(count, gone.first()?.noun())),
        })
    }
}

impl Comparison for Changes<'_> {
    fn differences(&self) -> Vec<Difference> {
        let found = self.sheets.iter().flat_map(|sheet| sheet.differences(&self.pair));
        // In a damaged workbook, two sheets can have one name.
        found
            .enumerate()
            .map(|(at, it)| Difference { id: self.pair.id((at, &it.id)), ..it })
            .collect()
    }

    fn show(&self, page: PageRequest) -> PageChanges {
        let sheet = page.sheet.filter(|&at| (at as usize) < self.sheets.len()).unwrap_or(0);
        PageChanges::Workbook(WorkbookChanges {
            sheets: self.sheets.iter().map(|it| it.about.clone()).collect(),
            sheet,
            table: self
                .sheets
                .get(sheet as usize)
                .and_then(|it| Some(it.table.as_ref()?.page(page))),
        })
    }

    fn problems(&self) -> Vec<String> {
        Vec::new()
    }

    fn unshown(&self) -> Vec<String> {
        self.unshown.clone()
    }

    fn summary(&self) -> Option<String> {
        Some(match &self.sheets[..] {
            [only] if only.is_in_both() && !only.about.summary.is_empty() => {
                only.about.summary.clone()
            }
            sheets => counted(sheets.len(), sheets.first()?.noun()),
        })
    }

    fn warnings(&self) -> Vec<Warning> {
        let mut found = warnings([
            (WarningCode::FormulaReplaced, self.replaced_formulas()),
            (WarningCode::SheetRemoved, self.removed_sheets()),
        ]);
        for sheet in self.sheets.iter().filter(|it| it.is_in_both()) {
            for Warning { code, message } in sheet.table.iter().flat_map(Comparison::warnings) {
                if found.iter().all(|it| it.code != code) {
                    found.push(Warning {
                        code,
                        message: format!("{}: {message}", sheet.about.name),
                    });
                }
            }
        }
        found
    }
}

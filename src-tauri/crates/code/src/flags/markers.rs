//! The flags that a few words give away, such as a skip or a suppression. The rules are in markers.toml.

use std::ops::Range;
use std::sync::LazyLock;

use belay_protocol::overview::PlaceSide::{self, New, Old};
use belay_protocol::overview::{Flag, FlagCode};
use rayon::prelude::*;
use serde::Deserialize;

use super::marks::{self, MAX_MARKS, Mark};
use super::{Change, flag, settings, stubs};
use crate::file::Version;
use crate::pattern::Pattern;
use crate::syntax::{TextKind, node_at, nodes_at, text_kind};
use crate::words::{indentation, quote};

static TABLE: LazyLock<Table> = LazyLock::new(|| {
    toml_edit::de::from_str(include_str!("markers.toml")).expect("it is part of the program")
});
static CONDITION: Pattern =
    Pattern::new(r"\A[^(]*(?i:if|unless|cfg_attr|assum|importor|Disabled(On|For)|Enabled(On|For))");

#[derive(Deserialize)]
struct Table {
    rule: Vec<Rule>,
}

/// markers.toml explains the fields.
#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Rule {
    code: FlagCode,
    files: Vec<String>,
    pattern: Pattern,
    message: String,
    #[serde(default)]
    within: TextKind,
    #[serde(default)]
    when: Vec<Condition>,
    unless: Option<Pattern>,
    replaces: Option<Pattern>,
    respells: Option<Pattern>,
    #[serde(default)]
    removed: bool,
}

#[derive(Clone, Copy, Deserialize)]
#[serde(rename_all = "kebab-case")]
enum Condition {
    InTests,
    OutsideTests,
    /// The definition around it, or else the file, is on both sides.
    InExistingCode,
    /// The function does nothing, or returns a constant.
    InEmptyFunction,
    /// It is the function's only statement.
    WholeFunction,
    /// The function is not there to be overridden.
    NotAbstract,
    /// Its last line is in the same block as its first.
    ReturnsEarly,
    /// It took the place of lines that assigned its result.
    WasAssigned,
}

pub(super) fn find(change: &Change) -> Vec<Flag> {
    let marks = change.examined().flat_map_iter(|file| {
        let kinds = kinds_of(&change.files[file].new);
        let applies = move |(_, rule): &(usize, &Rule)| {
            rule.files.iter().any(|kind| kinds.contains(&kind.as_str()))
        };
        let rules = TABLE.rule.iter().enumerate().filter(applies);
        rules.flat_map(move |(index, rule)| {
            [Old, New].into_iter().flat_map(move |side| rule.marks(change, index, file, side))
        })
    });
    marks::uncancelled(change, marks.collect())
}

fn is_conditional(version: &Version, skip: &Range<usize>) -> bool {
    let is_branch = |kind: &str| kind.starts_with("if") || kind.starts_with("unless");
    CONDITION.is_in(&version.bytes[skip.clone()])
        || nodes_at(version, skip.start).iter().any(|it| is_branch(it.kind()))
}

fn starts_string(version: &Version, at: usize) -> bool {
    at > 0 && node_at(version, at).is_some_and(|it| matches!(it.kind(), "'" | "\""))
}

fn kinds_of(version: &Version) -> Vec<&'static str> {
    let language = version.language.into_iter().flat_map(|it| ["code", it.family()]);
    language.chain(settings::kinds_of(version)).collect()
}

impl Rule {
    fn marks(&self, change: &Change, index: usize, file: usize, side: PlaceSide) -> Vec<Mark> {
        let version = change.files[file].version(side);
        let found = self.pattern.find_iter(version.bytes).take(MAX_MARKS).filter_map(|found| {
            let text = found.as_bytes().trim_ascii_start();
            let bytes = found.end() - text.len()..found.end();
            let is_excepted = self.unless.as_ref().is_some_and(|unless| unless.is_in(text));
            // A match may start with the quote of a setting's name.
            let start = bytes.start - usize::from(starts_string(version, bytes.start));
            if is_excepted || text_kind(version, start) != self.within {
                return None;
            }
            let mut mark = Mark::new(change, index, file, side, bytes.clone());
            mark.is_about_scope = matches!(self.code, FlagCode::TestSkipped | FlagCode::Stub);
            if self.code == FlagCode::TestSkipped {
                mark.reach = usize::from(!is_conditional(version, &bytes));
            }
            if (side == Old) == self.removed {
                mark.flag = self.flag(change, file, version, &mark, bytes);
            }
            Some(mark)
        });
        found.collect()
    }

    fn flag(
        &self,
        change: &Change,
        file: usize,
        version: &Version,
        mark: &Mark,
        bytes: Range<usize>,
    ) -> Option<Flag> {
        let (side, text) = (version.side, version.bytes[bytes.clone()].trim_ascii());
        let line = version.line_at(bytes.start);
        let lines = line..version.line_at(bytes.start + text.len().saturating_sub(1)) + 1;
        change.edits_in(file, side, &lines).first()?;
        // pytest applies this variable to its whole file.
        let scope = mark.scope().filter(|&id| change.symbols.get(id).name != "pytestmark");
        let is_existing = change.is_on_both_sides(file, scope);
        let holds = |condition: &Condition| match condition {
            Condition::InTests => change.is_test_code(file, side, line),
            Condition::OutsideTests => !change.is_test_code(file, side, line),
            Condition::InExistingCode => is_existing,
            Condition::InEmptyFunction => {
                mark.scope().is_some_and(|id| stubs::is_empty(change, id))
            }
            Condition::WholeFunction => mark.scope().is_some_and(|id| stubs::is_bare(change, id)),
            Condition::NotAbstract => {
                !mark.scope().is_some_and(|id| stubs::is_abstract(change, id))
            }
            Condition::WasAssigned => {
                let assignment = [b"= ", text].concat();
                change
                    .counterparts(file, side, &lines)
                    .any(|it| memchr::memmem::find(it, &assignment).is_some())
            }
            Condition::ReturnsEarly => {
                indentation(version.line(line)) == indentation(version.line(lines.end - 1))
            }
        };
        let is_replaced =
            |old: &Pattern| change.counterparts(file, side, &lines).any(|it| old.is_in(it));
        if !self.when.iter().all(holds) || !self.replaces.as_ref().is_none_or(is_replaced) {
            return None;
        }
        let is_skip = self.code == FlagCode::TestSkipped;
        // A marker that is only given a name skips nothing yet.
        let is_named = scope.is_some_and(|id| change.symbols.get(id).kind == "variable");
        if is_skip && is_named || self.respells.as_ref().is_some_and(is_replaced) {
            return None;
        }
        let is_conditional = is_skip && mark.reach == 0;
        // A new test that needs some platform takes nothing away.
        if is_conditional && !is_existing {
            return None;
        }
        let name = scope.map(|id| change.symbols.get(id).name.as_str());
        let is_in_helper =
            is_skip && mark.scope().is_some_and(|id| change.symbols.get(id).is_function());
        let fill = |(index, part): (usize, &str)| match part {
            _ if index % 2 == 0 => part.into(),
            "code" if text.ends_with(b"(") => quote([text, "…)".as_bytes()].concat()),
            "code" => quote(text),
            "name" if is_in_helper => {
                format!("the tests that need {}", quote(name.unwrap_or_default()))
            }
            "name" => name.map_or("this file".into(), quote),
            _ => if is_conditional { " in some cases" } else { "" }.into(),
        };
        let message = self.message.split(['{', '}']).enumerate().map(fill).collect();
        Some(flag(self.code, version, line, name, message))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_rule_compiles_and_needs_some_text() {
        for rule in &TABLE.rule {
            for pattern in [&rule.pattern]
                .into_iter()
                .chain(&rule.unless)
                .chain(&rule.replaces)
                .chain(&rule.respells)
            {
                assert!(!pattern.is_in(""), "{}", pattern.as_str());
            }
            assert!(rule.message.ends_with('.'), "{}", rule.message);
        }
    }
}

//! The same replacement of a name or path in three places or more.

use std::collections::{BTreeMap, BTreeSet};

use belay_protocol::overview::GroupKind;
use belay_protocol::words::counted;
use rustc_hash::{FxHashMap, FxHashSet};

use super::align::common_runs;
use super::replacement::{self, Replacement};
use crate::file::File;
use crate::partition::{Fold, Pair, Span};

const MIN_PLACES: usize = 3;
/// Dropping a line can take another replacement below three places, and so on. Real changes settle in two rounds.
const MAX_ROUNDS: usize = 8;

/// An old and a new line that differ only by these replacements.
pub(super) struct ReplacedLine<'a> {
    pub pair: Pair,
    pub replacements: Vec<Replacement<'a>>,
}

/// The lines of an edit that differ only by replacements.
pub(super) fn replaced_lines<'a>(files: &[File<'a>], edit: &Pair) -> Vec<ReplacedLine<'a>> {
    if edit.old.lines.is_empty() || edit.new.lines.is_empty() {
        return Vec::new();
    }
    let (file, old_lines, new_lines) = (&files[edit.new.file], &edit.old.lines, &edit.new.lines);
    let old: Vec<_> = old_lines.clone().map(|at| file.old.line(at)).collect();
    let new: Vec<_> = new_lines.clone().map(|at| file.new.line(at)).collect();
    let shapes =
        |lines: &[&[u8]]| lines.iter().map(|line| replacement::shape(line)).collect::<Vec<_>>();
    let line_of = |span: &Span, index: usize| {
        let line = span.lines.start + index as u32;
        Span { file: span.file, lines: line..line + 1 }
    };
    (common_runs(&shapes(&old), &shapes(&new), 1).into_iter())
        .flat_map(|run| (0..run.len).map(move |at| (run.old + at, run.new + at)))
        .filter_map(|(old_at, new_at)| {
            let replacements = replacement::between(old[old_at], new[new_at])?;
            let pair = Pair { old: line_of(&edit.old, old_at), new: line_of(&edit.new, new_at) };
            Some(ReplacedLine { pair, replacements })
        })
        .collect()
}

/// Keeps the lines whose every replacement is repeated, and returns those replacements.
pub(super) fn keep_repeated<'a>(lines: &mut Vec<ReplacedLine<'a>>) -> FxHashSet<Replacement<'a>> {
    for _ in 0..MAX_ROUNDS {
        let mut places: FxHashMap<Replacement, usize> = FxHashMap::default();
        for replacement in lines.iter().flat_map(|line| &line.replacements) {
            *places.entry(*replacement).or_default() += 1;
        }
        places.retain(|_, count| *count >= MIN_PLACES);
        // If a name becomes one thing here and another there, each place was a choice.
        let mut outcomes: FxHashMap<&[u8], usize> = FxHashMap::default();
        places.keys().for_each(|it| *outcomes.entry(it.old).or_default() += 1);
        places.retain(|it, _| outcomes[it.old] == 1);
        let count = lines.len();
        lines.retain(|line| line.replacements.iter().all(|it| places.contains_key(it)));
        if lines.len() == count {
            return places.into_keys().collect();
        }
    }
    lines.clear();
    FxHashSet::default()
}

/// Replacements that share a line are one group, since a line is decided as a whole.
pub(super) fn folds(lines: &[ReplacedLine]) -> Vec<Fold> {
    let mut lines_with: BTreeMap<Replacement, Vec<usize>> = BTreeMap::new();
    for (index, line) in lines.iter().enumerate() {
        line.replacements.iter().for_each(|it| lines_with.entry(*it).or_default().push(index));
    }
    let mut folds = Vec::new();
    while let Some((&first, _)) = lines_with.first_key_value() {
        let (mut replacements, mut members) = (BTreeSet::new(), BTreeSet::new());
        let mut waiting = vec![first];
        while let Some(replacement) = waiting.pop() {
            replacements.insert(replacement);
            for index in lines_with.remove(&replacement).unwrap_or_default() {
                members.insert(index);
                waiting.extend(&lines[index].replacements);
            }
        }
        let (names, replacements) = describe(&replacements);
        folds.push(Fold {
            kind: GroupKind::Repeated,
            title: format!("{names}, {}", counted(members.len(), "place")),
            pairs: members.iter().map(|&index| lines[index].pair.clone()).collect(),
            replacements,
        });
    }
    folds.sort_by_key(|fold| std::cmp::Reverse(fold.pairs.len()));
    folds
}

/// For a title, which names every one of them, and as text.
pub(super) fn describe(replacements: &BTreeSet<Replacement>) -> (String, Vec<(String, String)>) {
    let text = |bytes: &[u8]| String::from_utf8_lossy(bytes).into_owned();
    let texts: Vec<_> = replacements.iter().map(|it| (text(it.old), text(it.new))).collect();
    let names: Vec<_> = texts.iter().map(|(old, new)| format!("`{old}` → `{new}`")).collect();
    (names.join(", "), texts)
}

//! What to look at first. A flag's sentence states a fact about the change, and leaves the verdict to the reader.

mod assertions;
mod dependencies;
mod handlers;
mod markers;
mod marks;
mod moves;
mod removed_tests;
mod settings;
mod still_used;
mod stubs;

use std::ops::Range;

use belay_protocol::overview::{FileRole, Flag, FlagCode, PlaceSide};
use rayon::prelude::*;

pub use still_used::StillUsed;
pub(crate) use still_used::gone;

use crate::file::{Edit, File, Version};
use crate::partition::{LineState, Partition};
use crate::symbols::{Id, Symbols};
use crate::syntax::is_code;

/// Of one code in one file. More would bury the others, and the file has to be read anyway.
const MAX_ALIKE: usize = 10;
const MOST_URGENT_FIRST: [FlagCode; 10] = [
    FlagCode::PackageSource,
    FlagCode::AssertionWeakened,
    FlagCode::TestSkipped,
    FlagCode::TestRemoved,
    FlagCode::StillUsed,
    FlagCode::Stub,
    FlagCode::ErrorSwallowed,
    FlagCode::CheckSilenced,
    FlagCode::EditInMove,
    FlagCode::DependencyAdded,
];

/// All that is known of a change before its flags.
pub(crate) struct Change<'a> {
    pub files: &'a [File<'a>],
    pub roles: &'a [FileRole],
    pub partition: &'a Partition,
    pub symbols: &'a Symbols<'a>,
}

pub(crate) fn find(change: &Change) -> Vec<Flag> {
    let rules: [fn(&Change) -> Vec<Flag>; 7] = [
        markers::find,
        assertions::find,
        handlers::find,
        removed_tests::find,
        stubs::emptied,
        settings::find,
        dependencies::find,
    ];
    let mut flags: Vec<Flag> = rules.par_iter().flat_map_iter(|rule| rule(change)).collect();
    moves::add(change, &mut flags);
    flags
}

/// The most urgent first, with one of a code on a line. Several packages or names can share a line.
pub(crate) fn in_order(mut flags: Vec<Flag>) -> Vec<Flag> {
    let urgency = |flag: &Flag| MOST_URGENT_FIRST.iter().position(|code| *code == flag.code);
    flags
        .sort_by_cached_key(|it| (urgency(it), it.path.clone(), it.line, it.side, it.name.clone()));
    flags.dedup_by(|one, other| {
        (one.code, &one.path, one.side, one.line, &one.name)
            == (other.code, &other.path, other.side, other.line, &other.name)
    });
    let mut kept = Vec::new();
    for alike in flags.chunk_by(|one, other| one.code == other.code && one.path == other.path) {
        kept.extend(alike.iter().take(MAX_ALIKE).cloned());
        if let Some(last) = kept.last_mut().filter(|_| alike.len() > MAX_ALIKE) {
            extend(last, &format!("and this file has {} more like it", alike.len() - MAX_ALIKE));
        }
    }
    kept
}

/// The line counts from 0.
pub(crate) fn flag(
    code: FlagCode,
    version: &Version,
    line: u32,
    name: Option<&str>,
    message: String,
) -> Flag {
    let (path, side, name) = (version.path.clone(), version.side, name.map(String::from));
    Flag { code, path, side, line: line + 1, message, name }
}

/// Adds a clause to its sentence.
fn extend(flag: &mut Flag, clause: &str) {
    flag.message = format!("{}, {clause}.", flag.message.trim_end_matches('.'));
}

impl<'a> Change<'a> {
    fn is_examined(&self, file: usize) -> bool {
        matches!(self.roles[file], FileRole::Source | FileRole::Test)
            && self.files[file].limit.is_none()
            && !self.files[file].edits.is_empty()
    }

    /// The indexes of the files that can get flags.
    fn examined(&self) -> impl ParallelIterator<Item = usize> {
        (0..self.files.len()).into_par_iter().filter(|&file| self.is_examined(file))
    }

    /// Whether it is in a file of tests, or in a test or module of tests among the source.
    fn is_test_code(&self, file: usize, side: PlaceSide, line: u32) -> bool {
        let mut around = self.symbols.outline(file, side).around(line);
        self.roles[file] == FileRole::Test
            || around.any(|it| it.is_test() || it.kind == "module" && it.name == "tests")
    }

    /// Whether the definition, or else the file, is on the other side too.
    fn is_on_both_sides(&self, file: usize, scope: Option<Id>) -> bool {
        let file = &self.files[file];
        scope.map_or(file.old.exists && file.new.exists, |id| self.symbols.partner(id).is_some())
    }

    /// The edits in these lines. One that has no lines on this side also counts just after them.
    fn edits_in(&self, file: usize, side: PlaceSide, lines: &Range<u32>) -> &'a [Edit] {
        let edits = &self.files[file].edits;
        let first = edits.partition_point(|edit| edit.lines(side).end <= lines.start);
        let count = edits[first..].partition_point(|edit| {
            let edit = edit.lines(side);
            edit.start < lines.end || edit.end == lines.end
        });
        &edits[first..first + count]
    }

    /// The added lines among these that are not blank or comments.
    fn added_code(&self, file: usize, lines: Range<u32>) -> impl Iterator<Item = u32> {
        let (states, version) =
            (self.partition.states(file, PlaceSide::New), &self.files[file].new);
        lines.filter(move |&line| {
            states[line as usize] != LineState::Unchanged && is_code(version, line)
        })
    }

    /// What the edits in these lines have on the other side, if it is little enough to be about them.
    fn counterparts(
        &self,
        file: usize,
        side: PlaceSide,
        lines: &Range<u32>,
    ) -> impl Iterator<Item = &'a [u8]> + use<'a> {
        const MAX_LINES: usize = 30;
        let other = self.files[file].version(opposite(side));
        let ranges = self.edits_in(file, side, lines).iter().map(|edit| edit.lines(other.side));
        ranges.filter(|lines| lines.len() <= MAX_LINES).map(|lines| other.text(lines))
    }
}

fn opposite(side: PlaceSide) -> PlaceSide {
    if side == PlaceSide::Old { PlaceSide::New } else { PlaceSide::Old }
}

//! Tests that are gone from the whole change, or are no longer run as tests.

use belay_protocol::overview::{Flag, FlagCode, PlaceSide};

use super::{Change, flag};
use crate::symbols::Id;
use crate::words::quote;

/// More neighbours than this share one flag.
const MAX_SEPARATE: usize = 3;

pub(super) fn find(change: &Change) -> Vec<Flag> {
    let symbols = change.symbols;
    let at = |id: Id, message: String| {
        let test = symbols.get(id);
        flag(FlagCode::TestRemoved, symbols.version(id), test.line, Some(&test.name), message)
    };
    let name = |id: Id| quote(&symbols.get(id).name);
    let tests: Vec<Id> =
        symbols.all(PlaceSide::Old).filter(|&id| symbols.get(id).is_test()).collect();
    let is_removed = |id: &Id| {
        // A subtest goes with its test.
        let parent = symbols.get(*id).parent.map(|index| Id { index, ..*id });
        symbols.is_unpaired(*id, change.partition)
            && !parent.is_some_and(|it| symbols.get(it).is_test() && symbols.partner(it).is_none())
    };
    let mut flags = Vec::new();
    for in_file in tests.chunk_by(|one, next| one.file == next.file) {
        let removed: Vec<Id> = in_file.iter().copied().filter(is_removed).collect();
        let edit = |id: &Id| {
            let line = symbols.get(*id).line;
            change.edits_in(id.file, id.side, &(line..line + 1)).first()
        };
        for run in removed.chunk_by(|one, next| edit(one) == edit(next)) {
            let gone = "and the change adds no test like";
            if run.len() > MAX_SEPARATE {
                let (first, more) = (name(run[0]), run.len() - 1);
                flags.push(at(
                    run[0],
                    format!("{first} and {more} more tests were removed, {gone} them."),
                ));
            } else {
                flags.extend(
                    run.iter().map(|&id| at(id, format!("{} was removed, {gone} it.", name(id)))),
                );
            }
        }
    }
    for &old in &tests {
        if let Some(new) = symbols.partner(old).filter(|&new| !symbols.get(new).is_test()) {
            let message = format!(
                "{} is still there, but is no longer named or marked as a test.",
                name(old)
            );
            flags.push(at(new, message));
        }
    }
    flags
}

//! Tests that are gone from the whole change, or are no longer run as tests.

use belay_protocol::overview::{Flag, FlagCode, PlaceSide};
use rustc_hash::FxHashSet;

use super::{Change, flag};
use crate::symbols::Id;
use crate::words::{WordBag, pair_similar, quote, words};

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
    let rewritten = rewritten(change, &tests);
    let is_removed = |id: &Id| {
        // A subtest goes with its test.
        let parent = symbols.get(*id).parent.map(|index| Id { index, ..*id });
        symbols.is_unpaired(*id, change.partition)
            && !rewritten.contains(id)
            && !is_merged(change, *id)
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
            if run.len() > MAX_SEPARATE {
                let (first, more) = (name(run[0]), run.len() - 1);
                let message = format!(
                    "{first} and {more} more tests were removed, and did not move elsewhere."
                );
                flags.push(at(run[0], message));
            } else {
                let message = |id| format!("{} was removed, and did not move elsewhere.", name(id));
                flags.extend(run.iter().map(|&id| at(id, message(id))));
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

/// The tests that are gone, but for which there is a new one with much the same name or body, or whose subtests live on.
fn rewritten(change: &Change, old: &[Id]) -> FxHashSet<Id> {
    /// Tests of one feature share less than this of their names and bodies.
    const LEAST_ALIKE: f32 = 0.6;
    let symbols = change.symbols;
    let (old, kept): (Vec<Id>, Vec<Id>) =
        old.iter().partition(|&&id| symbols.partner(id).is_none());
    let parents = kept.iter().filter_map(|&id| Some(Id { index: symbols.get(id).parent?, ..id }));
    let mut found: FxHashSet<Id> = parents.collect();
    let is_new = |&id: &Id| symbols.get(id).is_test() && symbols.partner(id).is_none();
    let new: Vec<Id> = symbols.all(PlaceSide::New).filter(is_new).collect();
    let by_name = |&id: &Id| {
        let parts = symbols.get(id).name.split('_').filter(|part| *part != "test");
        WordBag::new(parts.flat_map(|part| words(part.as_bytes())))
    };
    let by_body = |&id: &Id| WordBag::new(words(symbols.text(id)));
    for bag in [&by_name as &dyn Fn(&Id) -> WordBag, &by_body] {
        let [from, to] = [&old, &new].map(|ids| ids.iter().map(bag).collect::<Vec<_>>());
        found.extend(pair_similar(&from, &to, LEAST_ALIKE).into_iter().map(|(from, _)| old[from]));
    }
    found
}

/// Whether its title, or nearly all its words, are in a test that took its place, as when cases are joined in a table.
fn is_merged(change: &Change, old: Id) -> bool {
    /// How many added lines to look at. What takes a test's place is near.
    const REACH: usize = 100;
    let (symbols, test) = (change.symbols, change.symbols.get(old));
    let added = change.edits_in(old.file, old.side, &test.lines).iter().flat_map(|edit| {
        change.added_code(old.file, edit.new.start..edit.new.end.min(edit.new.start + REACH as u32))
    });
    let mut others: Vec<Id> =
        added.filter_map(|line| symbols.at(old.file, PlaceSide::New, line)).collect();
    others.dedup();
    let body = test.body.clone().map_or(&[][..], |body| &symbols.version(old).bytes[body]);
    let own: FxHashSet<&[u8]> = words(body).collect();
    others.into_iter().filter(|&new| symbols.get(new).is_test()).any(|new| {
        let theirs: FxHashSet<&[u8]> = words(symbols.text(new)).take(REACH * 20).collect();
        let title = || test.name.split([' ', '_']).flat_map(|part| words(part.as_bytes()));
        let is_in_name =
            |word: &[u8]| symbols.get(new).name.split('_').any(|it| it.as_bytes() == word);
        let has_name = title()
            .all(|word| is_in_name(word) || test.name.contains(' ') && theirs.contains(word));
        has_name
            && title().count() > 1
            && symbols.partner(new).is_none_or(|old| symbols.get(old).name != symbols.get(new).name)
            || own.difference(&theirs).count() * 20 < own.len()
    })
}

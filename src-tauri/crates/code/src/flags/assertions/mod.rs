//! Assertions that a test lost, or that now let more through. Each test is compared with what it became, wherever that is.

mod strength;

use std::collections::BTreeMap;
use std::ops::Range;

use belay_protocol::overview::PlaceSide::{self, New, Old};
use belay_protocol::overview::{FileRole, Flag, FlagCode};
use rayon::prelude::*;
use rustc_hash::{FxHashMap, FxHashSet};
use tree_sitter::Node;

use self::strength::Check;
use super::marks::MAX_MARKS;
use super::{Change, flag};
use crate::file::Version;
use crate::partition::LineState;
use crate::pattern::Pattern;
use crate::symbols::Id;
use crate::syntax::{TextKind, is_block, nodes_at, text_kind};
use crate::words::{WordBag, hash, pair_similar, quote, without_spaces, words};

static START: Pattern = Pattern::new(concat!(
    r"\b(assert\w*|refute\w*|\w*Assert\.|(EXPECT|ASSERT|TEST_ASSERT|BOOST_CHECK)\w*\(|(REQUIRE|CHECK)\w*\(|[Ee]xpect(\.soft)? ?[({]",
    r"|is_expected\b|require\.[A-Z]|verify\(|Should\w*\(|should\b[ .]|must_\w+|(raises|warns)\(",
    r"|[a-z]?t\.(Error|Fatal|Fail|is\b|not|ok\b|true|false|throws|rejects|match|same|\w*[eE]qual|strictSame)\w*)",
));
static SHELL_START: Pattern = Pattern::new(r"^[ \t]*(\[\[? |assert\w*|refute\w*)");
/// A call that may have taken the assertions over.
static HELPER: Pattern =
    Pattern::new(r"(?i)\b\w*(check|verify|assert|expect|valid|compare|ensure|test)\w*!?\(");
/// Ways to fail outright.
static FAILS: Pattern =
    Pattern::new(r"\bassert!?[ (](?i:false|0)\b|\b(fail\(|raise |throw |panic!|unreachable!)");
static TABLE: Pattern = Pattern::new(r"(?i)paramet(e)?rize|\.each\b|test_?case\(|rstest|\[Theory");
/// Longer ones are tables of data, of which the start tells enough.
const MAX_BYTES: usize = 4000;

/// A new definition, or the file with this index outside of any.
type Home = Result<Id, usize>;

struct Assertion<'a> {
    file: usize,
    version: &'a Version<'a>,
    lines: Range<u32>,
    text: &'a [u8],
    /// Go says when to fail, and not what to expect.
    is_inverted: bool,
    /// Absent in a definition that is on one side only.
    home: Option<Home>,
}

pub(super) fn find(change: &Change) -> Vec<Flag> {
    let found = change.examined().flat_map_iter(|file| {
        [Old, New].into_iter().flat_map(move |side| in_changed_tests(change, file, side))
    });
    let all: Vec<Assertion> = found.collect();
    let mut by_home: BTreeMap<Option<Home>, [Vec<&Assertion>; 2]> = BTreeMap::new();
    for assertion in &all {
        by_home.entry(assertion.home).or_default()[assertion.version.side as usize].push(assertion);
    }
    by_home.values_mut().for_each(drop_equal);
    let arrived: FxHashSet<u64> =
        by_home.values().flat_map(|[_, new]| new).map(|it| it.key()).collect();
    let mut flags = Vec::new();
    for (home, [old, new]) in &mut by_home {
        old.retain(|it| !arrived.contains(&it.key()));
        if let Some(home) = home.filter(|_| !old.is_empty()) {
            flags.extend(compare(change, home, old, new));
        }
    }
    flags
}

fn in_changed_tests<'a>(change: &Change<'a>, file: usize, side: PlaceSide) -> Vec<Assertion<'a>> {
    let (symbols, version) = (change.symbols, change.files[file].version(side));
    let has_tests = || symbols.in_file(file, side).any(|id| symbols.get(id).is_test());
    if version.tree().is_none() || change.roles[file] != FileRole::Test && !has_tests() {
        return Vec::new();
    }
    let is_shell = version.language.is_some_and(|it| it.name == "shell");
    let mut is_same = FxHashMap::default();
    let (mut assertions, mut end) = (Vec::new(), 0);
    for found in
        if is_shell { &SHELL_START } else { &START }.find_iter(version.bytes).take(MAX_MARKS)
    {
        let at = found.end() - found.as_bytes().trim_ascii_start().len();
        let line = version.line_at(at);
        let scope = symbols.at(file, side, line);
        let partner = scope.and_then(|id| symbols.partner(id));
        let is_unchanged = scope.zip(partner).is_some_and(|(id, partner)| {
            *is_same.entry(id).or_insert_with(|| symbols.text(id) == symbols.text(partner))
        });
        if at < end || is_unchanged || !change.is_test_code(file, side, line) {
            continue;
        }
        let Some((bytes, is_inverted)) = statement(version, at) else { continue };
        end = bytes.end;
        let home = match scope {
            Some(id) => partner.map(|partner| Ok(if side == New { id } else { partner })),
            None => change.is_on_both_sides(file, None).then_some(Err(file)),
        };
        let lines = version.line_at(bytes.start)..version.line_at(end - 1).max(line) + 1;
        let text = &version.bytes[bytes.start..end.min(bytes.start + MAX_BYTES)];
        assertions.push(Assertion { file, version, lines, text, is_inverted, home });
    }
    assertions
}

/// The assertion that has a word at this byte, and whether it is the condition under which a Go test fails.
fn statement(version: &Version, at: usize) -> Option<(Range<usize>, bool)> {
    let nodes = nodes_at(version, at);
    // What a Rust macro holds is not parsed, so an assertion there is a name, a `!` and brackets.
    if nodes.get(1)?.kind() == "token_tree" {
        let arguments = nodes[0].next_named_sibling().filter(|it| it.kind() == "token_tree")?;
        return Some((at..arguments.end_byte(), false));
    }
    let ends = |outer: &Node| {
        is_block(*outer)
            || matches!(
                outer.kind(),
                "with_clause" | "arrow_function" | "match_arm" | "lambda_expression"
            )
    };
    let count = nodes.iter().position(ends).unwrap_or(nodes.len().checked_sub(1)?);
    let node = *nodes.get(count.checked_sub(1)?)?;
    let kind = node.kind();
    let is_other = ["import", "use_", "definition", "declaration", "if_", "for_", "decorat"];
    if is_other.iter().any(|it| kind.contains(it))
        || nodes[1].kind().contains("parameter")
        || text_kind(version, at) != TextKind::Code
    {
        return None;
    }
    let is_failure = version.language?.name == "go" && version.bytes[at..].starts_with(b"t.");
    let guard = nodes[count..].iter().find(|it| !is_block(**it));
    let condition = guard.and_then(|it| it.child_by_field_name("condition")).filter(|_| is_failure);
    Some((condition.unwrap_or(node).byte_range(), condition.is_some()))
        .filter(|it| !it.0.is_empty())
}

fn drop_equal(sides: &mut [Vec<&Assertion>; 2]) {
    let mut counts: FxHashMap<u64, [usize; 2]> = FxHashMap::default();
    for (side, assertion) in (0..2).flat_map(|side| sides[side].iter().map(move |it| (side, it))) {
        counts.entry(assertion.key()).or_default()[side] += 1;
    }
    for (side, assertions) in sides.iter_mut().enumerate() {
        assertions.retain(|it| {
            let others = &mut counts.entry(it.key()).or_default()[1 - side];
            let is_answered = *others > 0 && it.home.is_some();
            *others = others.saturating_sub(1);
            !is_answered
        });
    }
}

fn compare(change: &Change, home: Home, old: &[&Assertion], new: &[&Assertion]) -> Vec<Flag> {
    let name = home.ok().map(|id| change.symbols.get(id).name.as_str());
    let at = |it: &Assertion, message: String| {
        let states = change.partition.states(it.file, it.version.side);
        let line = it.lines.clone().find(|&line| states[line as usize] == LineState::ToRead);
        flag(FlagCode::AssertionWeakened, it.version, line.unwrap_or(it.lines.start), name, message)
    };
    let [before, after] = [old, new]
        .map(|side| side.iter().map(|it| Check::new(it.text, it.is_inverted)).collect::<Vec<_>>());
    let bags = |checks: &[Check]| checks.iter().map(Check::subject_words).collect::<Vec<WordBag>>();
    let (old_bags, new_bags) = (bags(&before), bags(&after));
    let mut pairs = pair_similar(&old_bags, &new_bags, 0.1);
    let unpaired = |count: usize, taken: FxHashSet<usize>| -> Vec<usize> {
        (0..count).filter(|index| !taken.contains(index)).collect()
    };
    let mut lost = unpaired(old.len(), pairs.iter().map(|pair| pair.0).collect());
    let gained = unpaired(new.len(), pairs.iter().map(|pair| pair.1).collect());
    for &to in gained.iter().filter(|&&to| after[to].cannot_fail()) {
        pairs.extend(lost.pop().map(|from| (from, to)));
    }

    let mut flags = Vec::new();
    for (from, to) in pairs {
        // One assertion may have been split in several.
        let is_made_up_for = gained.iter().take(20).any(|&other| {
            old_bags[from].similarity(&new_bags[other]) > 0.0
                && after[other].weakening(&before[from]).is_none()
        });
        let message = after[to].weakening(&before[from]).filter(|_| !is_made_up_for);
        flags.extend(message.map(|message| at(new[to], message)));
    }
    let added = added_lines(change, home);
    // Its expected text may now be part of another assertion.
    let added_text = added.iter().map(|(_, text)| *text).collect::<Vec<_>>().concat();
    lost.retain(|&index| new.is_empty() || !before[index].has_text_in(&added_text));
    lost.retain(|&index| !(FAILS.is_in(old[index].text) && FAILS.is_in(&added_text)));
    if gained.is_empty()
        && !lost.is_empty()
        && !has_become_table(change, home)
        && !calls_new_helper(change, home, &added, new)
    {
        let (first, subject) = (old[lost[0]], name.map_or("This file".into(), quote));
        let more =
            if lost.len() > 1 { format!(" and {} more", lost.len() - 1) } else { String::new() };
        let what = if first.is_inverted { "fails when" } else { "checks" };
        flags.push(at(first, format!("{subject} no longer {what} {}{more}.", quote(first.text))));
    }
    flags
}

/// One assertion then does the work of several.
fn has_become_table(change: &Change, home: Home) -> bool {
    let is_table = |id: Id| TABLE.is_in(change.symbols.get(id).heading(change.symbols.version(id)));
    home.is_ok_and(|new| is_table(new) && !change.symbols.partner(new).is_some_and(is_table))
}

fn added_lines<'a>(change: &Change<'a>, home: Home) -> Vec<(u32, &'a [u8])> {
    let file = home.map_or_else(|file| file, |id| id.file);
    let version = &change.files[file].new;
    let lines = home.map_or(0..version.line_count(), |id| {
        let definition = change.symbols.get(id);
        definition.line + 1..definition.lines.end
    });
    change.added_code(file, lines).map(|line| (line, version.line(line))).collect()
}

fn calls_new_helper(
    change: &Change,
    home: Home,
    added: &[(u32, &[u8])],
    assertions: &[&Assertion],
) -> bool {
    let asserting: FxHashSet<u32> = assertions.iter().flat_map(|it| it.lines.clone()).collect();
    let before = match home {
        Ok(id) => change.symbols.partner(id).map_or(&[][..], |old| change.symbols.text(old)),
        Err(file) => change.files[file].old.bytes,
    };
    let known: FxHashSet<&[u8]> = words(before).collect();
    let others = added.iter().filter(|(line, _)| !asserting.contains(line));
    let mut calls = others.flat_map(|(_, text)| HELPER.find_iter(text));
    calls.any(|call| words(call.as_bytes()).any(|word| !known.contains(word)))
}

impl Assertion<'_> {
    /// The same for the same assertion, whatever a formatter did to it.
    fn key(&self) -> u64 {
        let mut text = without_spaces(self.text);
        text.retain(|byte| !b"\"'`,;()".contains(byte));
        hash(text)
    }
}

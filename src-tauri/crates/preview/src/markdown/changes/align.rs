//! Which block of the old version became which of the new, and which of those steps are decided together.

use std::collections::HashSet;
use std::ops::Range;

use belay_protocol::documents::BlockRole;
use similar::{Algorithm, DiffTag};

use super::Version;

/// How many blocks further on a block's rewrite is looked for.
const REACH: usize = 20;
/// The share of their words that two blocks must have in common.
const ALIKE: f32 = 0.4;

/// One block's place in the old version and in the new.
pub struct Step {
    pub blocks: [Option<usize>; 2],
    pub is_kept: bool,
}

pub fn steps(versions: &[Version; 2]) -> Vec<Step> {
    let [old, new] = versions.each_ref().map(|version| {
        (0..version.blocks.len()).map(|block| version.text_of(block)).collect::<Vec<_>>()
    });
    let mut steps = Vec::new();
    for change in similar::capture_diff_slices(Algorithm::Myers, &old, &new) {
        let (tag, old, new) = change.as_tag_tuple();
        if tag == DiffTag::Equal {
            let pairs = old.zip(new).map(|(old, new)| [Some(old), Some(new)]);
            steps.extend(pairs.map(|blocks| Step { blocks, is_kept: true }));
        } else {
            pair(versions, [old, new], &mut steps);
        }
    }
    steps
}

/// Pairs the blocks of a stretch that differs with their rewrites.
fn pair(versions: &[Version; 2], ranges: [Range<usize>; 2], steps: &mut Vec<Step>) {
    let [old, new] = &ranges;
    let words = [0, 1].map(|side| {
        ranges[side].clone().map(|block| words(versions[side].text_of(block))).collect::<Vec<_>>()
    });
    let same_role = |a: usize, b: usize| versions[0].blocks[a].role == versions[1].blocks[b].role;
    let likeness = |a: usize, b: usize| {
        let (ours, theirs) = (&words[0][a - old.start], &words[1][b - new.start]);
        let shared = 2 * ours.intersection(theirs).count();
        if same_role(a, b) {
            shared as f32 / (ours.len() + theirs.len()).max(1) as f32
        } else {
            0.0
        }
    };
    let mut push = |blocks: [Option<usize>; 2]| {
        let texts = [0, 1].map(|side| blocks[side].map(|block| versions[side].text_of(block)));
        steps.push(Step { blocks, is_kept: texts[0] == texts[1] });
    };

    let mut pairs = Vec::new();
    let mut next = new.start;
    for a in old.clone() {
        let candidates = (next..new.end.min(next + REACH)).rev().map(|b| (b, likeness(a, b)));
        if let Some((b, score)) = candidates.max_by(|x, y| x.1.total_cmp(&y.1))
            && score >= ALIKE
            && (a + 1..old.end.min(a + REACH)).all(|rival| likeness(rival, b) <= score)
        {
            pairs.push((a, b));
            next = b + 1;
        }
    }

    let mut from = (old.start, new.start);
    for (a, b) in pairs.into_iter().chain([(old.end, new.end)]) {
        let (removed, added) = (from.0..a, from.1..b);
        let twins = || removed.clone().zip(added.clone());
        if removed.len() == added.len() && twins().all(|(a, b)| same_role(a, b)) {
            twins().for_each(|(a, b)| push([Some(a), Some(b)]));
        } else {
            removed.for_each(|a| push([Some(a), None]));
            added.for_each(|b| push([None, Some(b)]));
        }
        if a < old.end {
            push([Some(a), Some(b)]);
        }
        from = (a + 1, b + 1);
    }
}

fn words(text: &str) -> HashSet<&str> {
    text.split(|c: char| !c.is_alphanumeric()).filter(|word| !word.is_empty()).collect()
}

/// The runs of steps that make one difference each.
pub fn runs(versions: &[Version; 2], steps: &[Step]) -> Vec<Range<usize>> {
    let sides = |step: &Step| {
        [0, 1].map(|side| step.blocks[side].map(|block| &versions[side].blocks[block]))
    };
    let joins = |first: &Step, last: &Step, next: &Step| match [first, last, next].map(sides) {
        // A column cannot come or go one row at a time.
        [[Some(old), Some(new)], _, [row, None] | [_, row]] if old.columns() != new.columns() => {
            old.role == BlockRole::HeaderRow && row.is_some_and(|row| row.role == BlockRole::Row)
        }
        [[Some(_), Some(_)], ..] | [.., [Some(_), Some(_)]] => false,
        // Items and rows that join a list or a table are decided one by one, each with what is nested in it.
        [[Some(first), _] | [_, Some(first)], _, [Some(next), _] | [_, Some(next)]]
            if first.follows =>
        {
            next.depth > first.depth
                || next.depth == first.depth && first.depth > 0 && next.role == BlockRole::Prose
        }
        // Other text comes and goes a section at a time, and together with what replaces it.
        [[Some(first), _], [Some(_), None], [None, Some(next)]] => {
            first.role == BlockRole::Heading || next.role != BlockRole::Heading
        }
        [.., [Some(next), _] | [_, Some(next)]] => next.role != BlockRole::Heading,
        _ => false,
    };
    let mut runs: Vec<Range<usize>> = Vec::new();
    for (at, step) in steps.iter().enumerate().filter(|(_, step)| !step.is_kept) {
        match runs.last_mut() {
            Some(run) if run.end == at && joins(&steps[run.start], &steps[at - 1], step) => {
                run.end += 1;
            }
            _ => runs.push(at..at + 1),
        }
    }
    runs
}

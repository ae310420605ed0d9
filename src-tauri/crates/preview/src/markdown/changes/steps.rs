//! Which block of the old version became which of the new, and which of those steps are decided together.

use std::collections::HashSet;
use std::ops::Range;

use belay_protocol::documents::BlockRole;
use similar::{Algorithm, DiffTag};

use super::Version;
use super::names::Names;
use crate::align::gaps;

/// How many blocks further on a block's rewrite is looked for. The bound keeps the cost linear.
const REACH: usize = 20;
/// The share of their words that two blocks must have in common. Under half, since rewording replaces many.
const ALIKE: f32 = 0.4;

/// One block's place in the old version and in the new.
pub struct Step {
    pub blocks: [Option<usize>; 2],
    pub is_kept: bool,
    /// Whether it is an item whose number only says where it stands.
    pub is_counted: bool,
}

impl Step {
    fn new(versions: &[Version; 2], blocks: [Option<usize>; 2]) -> Self {
        let [old, new] = [0, 1].map(|side| blocks[side].map(|block| versions[side].text_of(block)));
        Self { blocks, is_kept: old == new, is_counted: false }
    }
}

/// Blocks with the same name are paired first, and the rest are aligned between those.
pub fn align(versions: &[Version; 2]) -> Vec<Step> {
    let names = Names::new(versions);
    let whole = versions.each_ref().map(|version| 0..version.blocks.len());
    let mut steps = Vec::new();
    for (mut gap, anchor) in gaps(whole, names.anchors.iter().copied()) {
        let lone = split_off_sections(versions, &mut gap);
        stretch(versions, &names, gap, &mut steps);
        let rest = lone.into_iter().chain(anchor.map(|pair| pair.map(Some)));
        steps.extend(rest.map(|blocks| Step::new(versions, blocks)));
    }
    steps
}

/// Takes out the sections that only one version has, if what stands before them is the other's text, edited. A new
/// section that copies an old one must not be taken for it.
fn split_off_sections(
    versions: &[Version; 2],
    ranges: &mut [Range<usize>; 2],
) -> Vec<[Option<usize>; 2]> {
    let heading = |side: usize| {
        ranges[side].clone().find(|&block| versions[side].blocks[block].role == BlockRole::Heading)
    };
    let (side, start) = match [0, 1].map(heading) {
        [Some(start), None] => (0, start),
        [None, Some(start)] => (1, start),
        _ => return Vec::new(),
    };
    let first = |side: usize| words(versions[side].text_of(ranges[side].start));
    let others = ranges[1 - side].len();
    if others == 0 || start - ranges[side].start < others || share(&first(0), &first(1)) < ALIKE {
        return Vec::new();
    }
    let end = std::mem::replace(&mut ranges[side].end, start);
    (start..end).map(|block| [0, 1].map(|it| (it == side).then_some(block))).collect()
}

fn stretch(
    versions: &[Version; 2],
    names: &Names,
    ranges: [Range<usize>; 2],
    steps: &mut Vec<Step>,
) {
    if ranges.iter().all(Range::is_empty) {
        return;
    }
    let [old, new] = [0, 1].map(|side| {
        ranges[side].clone().map(|block| versions[side].unnumbered(block)).collect::<Vec<_>>()
    });
    for change in similar::capture_diff_slices(Algorithm::Myers, &old, &new) {
        let (tag, old, new) = change.as_tag_tuple();
        let [old, new] = [(0, old), (1, new)]
            .map(|(side, it)| ranges[side].start + it.start..ranges[side].start + it.end);
        if tag == DiffTag::Equal {
            steps
                .extend(old.zip(new).map(|(old, new)| Step::new(versions, [Some(old), Some(new)])));
        } else {
            pair(versions, names, [old, new], steps);
        }
    }
}

/// Pairs the blocks of a stretch that differs with their rewrites.
fn pair(versions: &[Version; 2], names: &Names, ranges: [Range<usize>; 2], steps: &mut Vec<Step>) {
    let [old, new] = &ranges;
    let words = [0, 1].map(|side| {
        ranges[side].clone().map(|block| words(versions[side].text_of(block))).collect::<Vec<_>>()
    });
    let may_pair = |a: usize, b: usize| {
        versions[0].blocks[a].role == versions[1].blocks[b].role
            && names.are_same(a, b) != Some(false)
    };
    let likeness = |a: usize, b: usize| match may_pair(a, b) {
        true => {
            let shared = share(&words[0][a - old.start], &words[1][b - new.start]);
            shared + f32::from(names.are_same(a, b) == Some(true))
        }
        false => 0.0,
    };
    let mut push = |blocks| steps.push(Step::new(versions, blocks));

    let mut pairs = Vec::new();
    let mut next = new.start;
    for a in old.clone() {
        let candidates = (next..new.end.min(next + REACH)).rev().map(|b| (b, likeness(a, b)));
        if let Some((b, score)) = candidates.max_by(|x, y| x.1.total_cmp(&y.1))
            && score >= ALIKE
            && (a + 1..old.end.min(a + REACH)).all(|rival| likeness(rival, b) <= score)
        {
            pairs.push([a, b]);
            next = b + 1;
        }
    }

    for ([removed, added], pair) in gaps(ranges.clone(), pairs) {
        let in_place = || removed.clone().zip(added.clone());
        if removed.len() == added.len() && in_place().all(|(a, b)| may_pair(a, b)) {
            in_place().for_each(|(a, b)| push([Some(a), Some(b)]));
        } else {
            removed.for_each(|a| push([Some(a), None]));
            added.for_each(|b| push([None, Some(b)]));
        }
        if let Some(pair) = pair {
            push(pair.map(Some));
        }
    }
}

fn share(ours: &HashSet<&str>, theirs: &HashSet<&str>) -> f32 {
    (2 * ours.intersection(theirs).count()) as f32 / (ours.len() + theirs.len()).max(1) as f32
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

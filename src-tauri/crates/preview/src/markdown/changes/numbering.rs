//! Numbered lists. Where both versions count up from the same number, an item's number only says where it stands, so
//! it is no change of its own and follows the decisions on the items before it.

use std::collections::HashMap;
use std::ops::Range;

use super::Version;
use super::steps::Step;

/// One list, as both versions have it.
pub struct Count {
    pub first: u64,
    /// Those of its items.
    pub steps: Vec<usize>,
}

impl Version<'_> {
    /// Where an item's number is in its text.
    pub(super) fn digits(&self, block: usize) -> Option<Range<usize>> {
        let text = self.blocks[block].list.map(|_| self.text_of(block))?;
        let start = text.len() - text.trim_start_matches([' ', '\t']).len();
        let length = text[start..].bytes().take_while(u8::is_ascii_digit).count();
        (length > 0).then_some(start..start + length)
    }

    /// What stands before and after its number. A block without one is all before.
    pub(super) fn unnumbered(&self, block: usize) -> [&str; 2] {
        let text = self.text_of(block);
        self.digits(block).map_or([text, ""], |digits| [&text[..digits.start], &text[digits.end..]])
    }

    /// The first number of a list of these items, if they count up from it.
    fn counts_from(&self, items: impl Iterator<Item = usize>) -> Option<u64> {
        let mut numbers =
            items.map(|block| Some(&self.text_of(block)[self.digits(block)?])).peekable();
        let first = (*numbers.peek()?)?.parse().ok()?;
        let counts =
            numbers.zip(first..).all(|(written, due): (_, u64)| written == Some(&due.to_string()));
        counts.then_some(first)
    }
}

/// Finds these lists, and marks their steps.
pub fn counts(versions: &[Version; 2], steps: &mut [Step]) -> Vec<Count> {
    let list = |step: &Step, side: usize| versions[side].blocks[step.blocks[side]?].list;
    let mut lists = [(); 2].map(|()| HashMap::<usize, Vec<usize>>::new());
    for (at, step) in steps.iter().enumerate() {
        for (side, lists) in lists.iter_mut().enumerate() {
            list(step, side).inspect(|&list| lists.entry(list).or_default().push(at));
        }
    }
    let count = |old: &Vec<usize>| {
        let is_paired = |&at: &usize| !steps[at].blocks.contains(&None);
        let paired = |items: &[usize]| Vec::from_iter(items.iter().copied().filter(is_paired));
        let in_both = paired(old);
        let new = &lists[1][&list(&steps[*in_both.first()?], 1)?];
        let [was, is] = [(0, old), (1, new)].map(|(side, items)| {
            versions[side].counts_from(items.iter().filter_map(|&at| steps[at].blocks[side]))
        });
        let first = was.filter(|_| was == is && paired(new) == in_both)?;
        let mut steps = [&old[..], new].concat();
        steps.sort_unstable();
        steps.dedup();
        Some(Count { first, steps })
    };
    let counts: Vec<_> = lists[0].values().filter_map(count).collect();
    for &at in counts.iter().flat_map(|count| &count.steps) {
        let step = &mut steps[at];
        let [old, new] =
            [0, 1].map(|side| step.blocks[side].map(|block| versions[side].unnumbered(block)));
        (step.is_kept, step.is_counted) = (old == new, true);
    }
    counts
}

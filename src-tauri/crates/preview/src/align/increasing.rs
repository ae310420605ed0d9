//! Longest increasing subsequences: the most pairs that are in the same order on both sides.

use std::collections::BTreeMap;

/// The longest subsequence of `items` whose ranks increase.
pub fn longest_increasing<T: Copy>(items: &[T], rank: impl Fn(T) -> usize) -> Vec<T> {
    // The last item of the best subsequence of each length, and the one before each item.
    let mut ends: Vec<usize> = Vec::new();
    let mut before = Vec::with_capacity(items.len());
    for (at, &item) in items.iter().enumerate() {
        let length = ends.partition_point(|&end| rank(items[end]) < rank(item));
        before.push(length.checked_sub(1).map(|shorter| ends[shorter]));
        match ends.get_mut(length) {
            Some(end) => *end = at,
            None => ends.push(at),
        }
    }
    let backwards = std::iter::successors(ends.last().copied(), |&at| before[at]);
    let mut chosen: Vec<_> = backwards.map(|at| items[at]).collect();
    chosen.reverse();
    chosen
}

/// The subsequence of `items` whose ranks increase and whose weights have the greatest sum.
pub fn heaviest_increasing<T: Copy>(
    items: &[T],
    rank: impl Fn(T) -> usize,
    weight: impl Fn(T) -> usize,
) -> Vec<T> {
    // By the rank that it ends at, the weight and last item of each subsequence that no lower one outweighs.
    let mut best = BTreeMap::<usize, (usize, usize)>::new();
    let mut before = Vec::with_capacity(items.len());
    for (at, &item) in items.iter().enumerate() {
        let lower = best.range(..rank(item)).next_back().map(|(_, &subsequence)| subsequence);
        let sum = lower.map_or(0, |(sum, _)| sum) + weight(item);
        before.push(lower.map(|(_, last)| last));
        while let Some((&end, _)) = best.range(rank(item)..).next().filter(|(_, it)| it.0 <= sum) {
            best.remove(&end);
        }
        best.entry(rank(item)).or_insert((sum, at));
    }
    let last = best.into_values().next_back().map(|(_, last)| last);
    let mut chosen: Vec<_> =
        std::iter::successors(last, |&at| before[at]).map(|at| items[at]).collect();
    chosen.reverse();
    chosen
}

//! The most matches that stand in the same order in two versions.

/// The longest selection of `items` whose ranks rise.
pub(crate) fn longest_rising<T: Copy>(items: &[T], rank: impl Fn(T) -> usize) -> Vec<T> {
    // The last item of the best selection of each length, and the one before each item.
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
    let mut rising: Vec<_> = backwards.map(|at| items[at]).collect();
    rising.reverse();
    rising
}

//! Shares the work on many files among the cores.

use std::ops::RangeInclusive;

/// Gives `work` the items in batches of a size within `sizes`, all at once. The outcomes are in their order.
pub fn in_batches<Item: Sync, Outcome: Send>(
    items: &[Item],
    sizes: RangeInclusive<usize>,
    work: impl Fn(&[Item]) -> Outcome + Sync,
) -> Vec<Outcome> {
    if items.len() <= *sizes.start() {
        return vec![work(items)];
    }
    let cores = std::thread::available_parallelism().map_or(1, usize::from);
    let size = items.len().div_ceil(cores).clamp(*sizes.start(), *sizes.end());
    std::thread::scope(|scope| {
        let work = &work;
        let start =
            |batch| (batch, std::thread::Builder::new().spawn_scoped(scope, move || work(batch)));
        let started: Vec<_> = items.chunks(size).map(start).collect();
        let outcomes = started.into_iter().map(|(batch, thread)| match thread {
            Ok(thread) => thread.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic)),
            Err(_) => work(batch),
        });
        outcomes.collect()
    })
}

//! A limit on processor time, for parsers that no limit on size or nesting keeps quick.
//!
//! Markdown and HTML both have rules that cost the square of a crafted input, and their libraries cannot be
//! interrupted. So the worker ends itself. Processor time is counted, since a busy machine is no fault of the file.

use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::mpsc::{self, RecvTimeoutError};
use std::time::Duration;

use rustix::time::{ClockId, clock_gettime};

/// The exit status of a worker that ran out.
pub(crate) const EXHAUSTED: i32 = 3;
/// Unoptimised code needs longer.
const SLOWDOWN: u32 = if cfg!(debug_assertions) { 5 } else { 1 };
const LIMIT: Duration = Duration::from_millis(900).saturating_mul(SLOWDOWN);
const TICK: Duration = Duration::from_millis(20);

static ENFORCED: AtomicBool = AtomicBool::new(false);

/// Only a worker may be ended.
pub(crate) fn enforce() {
    ENFORCED.store(true, Ordering::Relaxed);
}

pub(crate) fn within<T>(work: impl FnOnce() -> T) -> T {
    let (_working, finished) = mpsc::channel::<()>();
    if ENFORCED.load(Ordering::Relaxed) {
        let deadline = used() + LIMIT;
        std::thread::spawn(move || {
            while finished.recv_timeout(TICK) == Err(RecvTimeoutError::Timeout) {
                if used() > deadline {
                    std::process::exit(EXHAUSTED);
                }
            }
        });
    }
    work()
}

fn used() -> Duration {
    clock_gettime(ClockId::ProcessCPUTime).try_into().unwrap_or_default()
}

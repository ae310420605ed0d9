//! A terminal's output on its way to one window or client.

use std::collections::VecDeque;
use std::sync::{Arc, Weak};
use std::time::{Duration, Instant};

use parking_lot::{Condvar, Mutex};

use crate::Size;
use crate::pty::Pty;

const BATCH: usize = 64 << 10;

/// The program is paused while a viewer is this far behind. It is small, so that Ctrl+C shows at once.
const MAX_BACKLOG: usize = 256 << 10;

/// A viewer that keeps the program paused for this long, taking nothing, is dropped.
const MAX_STALL: Duration = Duration::from_secs(10);

pub struct Viewer {
    /// The size at which `replay` must be drawn.
    pub size: Size,
    /// Brings a fresh terminal to the point where `next` carries on.
    pub replay: Vec<u8>,
    subscription: Subscription,
}

/// Closes with the viewer. It is a type of its own so that `replay` can be moved out.
struct Subscription(Closer);

/// Ends a viewer from another thread.
#[derive(Clone)]
pub struct Closer(Arc<Backlog>);

pub(crate) struct Backlog {
    queue: Mutex<Queue>,
    changed: Condvar,
    pty: Weak<Pty>,
}

#[derive(Default)]
struct Queue {
    bytes: VecDeque<u8>,
    full_since: Option<Instant>,
    ended: bool,
}

impl Viewer {
    pub(crate) fn new(size: Size, replay: Vec<u8>, pty: Weak<Pty>) -> (Self, Arc<Backlog>) {
        let backlog = Arc::new(Backlog { queue: Mutex::default(), changed: Condvar::new(), pty });
        (Self { size, replay, subscription: Subscription(Closer(backlog.clone())) }, backlog)
    }

    /// Waits for output. None once the program has exited and all is delivered, or this viewer was closed or
    /// dropped for stalling.
    pub fn next(&self) -> Option<Vec<u8>> {
        let Closer(backlog) = &self.subscription.0;
        let mut queue = backlog.queue.lock();
        backlog.changed.wait_while(&mut queue, |queue| queue.bytes.is_empty() && !queue.ended);
        let count = queue.bytes.len().min(BATCH);
        let batch = queue.bytes.make_contiguous()[..count].to_vec();
        queue.bytes.drain(..count);
        if queue.full_since.is_some() {
            queue.full_since = (queue.bytes.len() >= MAX_BACKLOG).then(Instant::now);
            backlog.wake_reader();
        }
        (count > 0).then_some(batch)
    }

    pub fn closer(&self) -> Closer {
        self.subscription.0.clone()
    }
}

impl Closer {
    pub fn close(&self) {
        *self.0.queue.lock() = Queue { ended: true, ..Queue::default() };
        self.0.changed.notify_all();
        self.0.wake_reader();
    }
}

impl Drop for Subscription {
    fn drop(&mut self) {
        self.0.close();
    }
}

impl Backlog {
    pub fn push(&self, bytes: &[u8]) {
        let mut queue = self.queue.lock();
        if !queue.ended {
            queue.bytes.extend(bytes);
            if queue.bytes.len() >= MAX_BACKLOG {
                queue.full_since.get_or_insert_with(Instant::now);
            }
            self.changed.notify_all();
        }
    }

    /// What is queued is still delivered.
    pub fn end(&self) {
        self.queue.lock().ended = true;
        self.changed.notify_all();
    }

    pub fn has_ended(&self) -> bool {
        self.queue.lock().ended
    }

    /// How much longer the program should wait for this viewer, if at all. Ends one that has stalled.
    pub fn pause(&self) -> Option<Duration> {
        let stalled = self.queue.lock().full_since?.elapsed();
        let left = MAX_STALL.checked_sub(stalled);
        if left.is_none() {
            self.end();
        }
        left
    }

    fn wake_reader(&self) {
        if let Some(pty) = self.pty.upgrade() {
            pty.wake();
        }
    }
}

//! How far storing has got, for the window and for a way to stop it.

use std::sync::atomic::Ordering::Relaxed;
use std::sync::atomic::{AtomicBool, AtomicU64};

use crate::Workspace;

/// Less than this is stored before anyone could read about it.
const SHOWN_BYTES: u64 = 32 << 20;
/// Listeners hear of progress each time that this much more is stored.
const REPORTED_BYTES: u64 = 16 << 20;

#[derive(Default)]
pub struct Progress {
    pub files: AtomicU64,
    pub bytes: AtomicU64,
    pub counted: AtomicBool,
    pub saved: AtomicU64,
    pub saved_bytes: AtomicU64,
    /// Fails the whole scan.
    pub cancelled: AtomicBool,
    /// Leaves what the budget or the user had admitted as uncaptured.
    pub(crate) skips_extras: AtomicBool,
}

impl Progress {
    /// Returns whether it had been worth showing.
    pub(crate) fn reset(&self) -> bool {
        self.skips_extras.store(false, Relaxed);
        self.saved_bytes.store(0, Relaxed);
        self.bytes.swap(0, Relaxed) >= SHOWN_BYTES
    }
}

impl Workspace {
    /// How many bytes are being stored and how many of them are done, if that takes a while.
    pub fn storing(&self) -> Option<(u64, u64)> {
        let both = [&self.progress, &self.pack_queue.progress];
        let bytes: u64 = both.iter().map(|it| it.bytes.load(Relaxed)).sum();
        let saved: u64 = both.iter().map(|it| it.saved_bytes.load(Relaxed)).sum();
        (bytes >= SHOWN_BYTES).then_some((bytes, saved.min(bytes)))
    }

    pub fn cancel_storing(&self) {
        for progress in [&self.progress, &self.pack_queue.progress] {
            progress.skips_extras.fetch_or(progress.bytes.load(Relaxed) > 0, Relaxed);
        }
    }

    pub(crate) fn count_stored(&self, progress: &Progress, bytes: u64) {
        let before = progress.saved_bytes.fetch_add(bytes, Relaxed);
        if before / REPORTED_BYTES != (before + bytes) / REPORTED_BYTES {
            self.notify();
        }
    }

    /// Tells the listener of a change to something other than a file.
    pub(crate) fn notify(&self) {
        (self.listener)(self.id, Some(Vec::new()));
    }
}

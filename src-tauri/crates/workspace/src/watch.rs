//! Collects the paths that may have changed. Folders are watched one by one, so that rebuildable trees cost nothing.

mod arrivals;
pub mod clock;
mod mounts;

use std::collections::{BTreeMap, BTreeSet};
use std::ops::RangeInclusive;
use std::os::unix::ffi::OsStrExt;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::Duration;

use arrivals::Arrivals;
use belay_review::{Entry, GIT, RelPath};
use mounts::Mounts;
use notify::{Config, ErrorKind, EventKindMask, RecommendedWatcher, RecursiveMode, Watcher as _};
use parking_lot::{Condvar, Mutex};
use rayon::prelude::*;

use crate::on_disk;
use crate::pool::on_own_threads;

/// Beyond this many paths, one scan of everything is cheaper than the list.
const MAX_DIRTY_PATHS: usize = 20_000;

/// macOS restarts its stream of events for each added watch, so one watch covers the tree and its events are sifted.
const WATCHES_WHOLE_TREE: bool = cfg!(target_os = "macos");

pub struct Watcher {
    root: PathBuf,
    inner: Mutex<Option<RecommendedWatcher>>,
    watched: Arc<Mutex<BTreeMap<RelPath, ()>>>,
    outside: Mutex<BTreeSet<PathBuf>>,
    mounts: Mutex<Mounts>,
    pub queue: Arc<ChangeQueue>,
}

/// The paths that wait for a scan, with the times of their events.
#[derive(Default)]
pub struct ChangeQueue {
    inbox: Mutex<Inbox>,
    arrived: Condvar,
    pub arrivals: Mutex<Arrivals>,
}

#[derive(Default)]
struct Inbox {
    /// The root stands for everything.
    dirty: BTreeSet<RelPath>,
    /// When each path was first and last written to, since [`ChangeQueue::forget_before`].
    heard: BTreeMap<RelPath, RangeInclusive<i64>>,
    /// When a path was last marked, for whatever reason.
    marked_at: Option<i64>,
    failure: Option<String>,
    closed: bool,
}

impl ChangeQueue {
    pub fn mark(&self, paths: impl IntoIterator<Item = RelPath>) {
        let mut inbox = self.inbox.lock();
        let mut paths = paths.into_iter().peekable();
        if paths.peek().is_some() {
            inbox.marked_at = Some(clock::now());
        }
        inbox.dirty.extend(paths);
        if inbox.dirty.len() > MAX_DIRTY_PATHS {
            inbox.dirty = [RelPath::default()].into();
        }
        self.arrived.notify_all();
    }

    /// Marks paths that have just been written to.
    fn record_writes(&self, paths: Vec<RelPath>) {
        let (mut inbox, now) = (self.inbox.lock(), clock::now());
        for path in &paths {
            let path =
                if inbox.heard.len() < MAX_DIRTY_PATHS { path.clone() } else { RelPath::default() };
            let times = inbox.heard.entry(path).or_insert(now..=now);
            *times = now.min(*times.start())..=now;
        }
        drop(inbox);
        self.mark(paths);
    }

    pub fn heard(&self, path: &RelPath) -> Option<RangeInclusive<i64>> {
        self.inbox.lock().heard.get(path).cloned()
    }

    /// For when all that happened before `time` has been stored.
    pub fn forget_before(&self, time: i64) {
        self.arrivals.lock().forget_before(time);
        let mut inbox = self.inbox.lock();
        inbox.marked_at.take_if(|at| *at < time);
        inbox.heard.retain(|_, times| {
            *times = time.max(*times.start())..=*times.end();
            !RangeInclusive::is_empty(times)
        });
    }

    /// Whether writes are reported as they happen.
    pub fn is_reliable(&self) -> bool {
        cfg!(target_os = "linux") && self.inbox.lock().failure.is_none()
    }

    /// Waits for a path to be marked or, if `must_poll` or watching has failed, for `poll`. False when the watcher is gone.
    pub fn wait(&self, poll: Duration, must_poll: bool) -> bool {
        let mut inbox = self.inbox.lock();
        while inbox.dirty.is_empty() && !inbox.closed {
            if inbox.failure.is_none() && !must_poll {
                self.arrived.wait(&mut inbox);
            } else if self.arrived.wait_for(&mut inbox, poll).timed_out() {
                break;
            }
        }
        !inbox.closed
    }

    pub fn fail(&self, reason: String) {
        self.inbox.lock().failure.get_or_insert(reason);
        self.arrived.notify_all();
    }

    fn fail_with(&self, error: &notify::Error) {
        self.fail(match error.kind {
            ErrorKind::MaxFilesWatch => {
                "the system's limit on watched folders, fs.inotify.max_user_watches, is used up"
                    .into()
            }
            ErrorKind::Io(ref cause) if cause.raw_os_error() == Some(libc::EMFILE) => {
                "the system's limit on watching programs, fs.inotify.max_user_instances, is used up"
                    .into()
            }
            _ => error.to_string(),
        });
    }
}

impl Watcher {
    pub fn new(root: &Path) -> Self {
        let watcher = Self {
            root: root.into(),
            inner: Mutex::default(),
            watched: Arc::default(),
            outside: Mutex::default(),
            mounts: Mutex::default(),
            queue: Arc::default(),
        };
        watcher.restart();
        watcher
    }

    /// Starts afresh, with no folder watched. A scan of everything has to follow.
    pub fn restart(&self) {
        let (root, queue, watched) = (self.root.clone(), self.queue.clone(), self.watched.clone());
        let handle = move |event: notify::Result<notify::Event>| match event {
            Ok(event) if event.need_rescan() => queue.record_writes(vec![RelPath::default()]),
            Ok(event) => {
                // The only watches outside the root are on git's folders.
                let inside = |path: &PathBuf| {
                    RelPath::new(
                        path.strip_prefix(&root).map_or(GIT, |path| path.as_os_str().as_bytes()),
                    )
                };
                let is_wanted = |path: &RelPath| {
                    !WATCHES_WHOLE_TREE
                        || path.as_bytes() == GIT
                        || watched.lock().contains_key(&path.parent())
                };
                let paths: Vec<_> =
                    event.paths.iter().filter_map(inside).filter(is_wanted).collect();
                queue.arrivals.lock().note(&event, &paths);
                // Closing is the only sign of a write through a memory map, and says nothing of its time.
                if event.kind.is_access() { queue.mark(paths) } else { queue.record_writes(paths) }
            }
            Err(error) => queue.fail_with(&error),
        };
        let mut inner = self.inner.lock();
        *inner = None;
        self.watched.lock().clear();
        self.outside.lock().clear();
        self.queue.inbox.lock().failure = None;
        *self.mounts.lock() = Mounts::under(&self.root);
        let kinds = EventKindMask::CORE | EventKindMask::ACCESS_CLOSE;
        let config = Config::default().with_follow_symlinks(false).with_event_kinds(kinds);
        *inner = RecommendedWatcher::new(handle, config)
            .inspect_err(|error| self.queue.fail_with(error))
            .ok();
    }

    pub fn failure(&self) -> Option<String> {
        self.queue.inbox.lock().failure.clone()
    }

    /// Called before a folder is listed, so that whatever the listing misses raises an event.
    pub fn watch(&self, folder: &RelPath) {
        if self.failure().is_some() || self.watched.lock().insert(folder.clone(), ()).is_some() {
            return;
        }
        let mode = match WATCHES_WHOLE_TREE {
            true if folder.is_root() => RecursiveMode::Recursive,
            true => return,
            false => RecursiveMode::NonRecursive,
        };
        let Some(inner) = &mut *self.inner.lock() else { return };
        if let Err(error) = inner.watch(&on_disk(&self.root, folder), mode) {
            self.watched.lock().remove(folder);
            // The scan itself reports a folder that is gone or unreadable.
            if matches!(error.kind, ErrorKind::MaxFilesWatch | ErrorKind::Generic(_)) {
                self.queue.fail_with(&error);
            }
        }
    }

    /// Watches one of git's folders that lies outside the root. Its events mark the path `.git`.
    pub fn watch_outside(&self, location: &Path) {
        if self.failure().is_some() {
            return;
        }
        let Some(inner) = &mut *self.inner.lock() else { return };
        // Git removes folders and makes them again, which ends their watches. On Linux a second one costs little.
        let is_new = self.outside.lock().insert(location.into());
        if !is_new && WATCHES_WHOLE_TREE {
            return;
        }
        if let Err(error) = inner.watch(location, RecursiveMode::NonRecursive) {
            self.outside.lock().remove(location);
            if matches!(error.kind, ErrorKind::MaxFilesWatch) {
                self.queue.fail_with(&error);
            }
        }
    }

    /// Takes in all that the kernel has queued, and returns whether it could.
    fn drain(&self) -> bool {
        // A watch stays with its folder when another takes that one's place, or is mounted over it.
        if *self.mounts.lock() != Mounts::under(&self.root) {
            self.restart();
            self.queue.record_writes(vec![RelPath::default()]);
        }
        // Adding a watch makes notify hand over its queue first. Other systems have no such point.
        let add =
            |inner: &mut RecommendedWatcher| inner.watch(&self.root, RecursiveMode::NonRecursive);
        cfg!(target_os = "linux") && self.inner.lock().as_mut().is_some_and(|it| add(it).is_ok())
    }

    /// Whether anything may have been written here since [`ChangeQueue::forget_before`].
    pub fn may_have_new_writes(&self) -> bool {
        !self.drain() || !self.queue.is_reliable() || self.queue.inbox.lock().marked_at.is_some()
    }

    /// Makes the next scan see those of the `known` paths that are remote as they are now.
    pub fn revalidate(&self, known: &BTreeMap<RelPath, Entry>) {
        let spots = self.mounts.lock().blind_spots(&self.root);
        let below = spots.iter().flat_map(|spot| spot.below(known).map(|(path, _)| path));
        let paths: Vec<_> = spots.iter().chain(below).collect();
        if cfg!(target_os = "linux") && !paths.is_empty() {
            let revalidate = |path: &&RelPath| mounts::revalidate(&on_disk(&self.root, path));
            on_own_threads(|| paths.par_iter().for_each(revalidate));
        }
    }

    /// Every path that a finished write may have changed since the last call.
    pub fn take_dirty(&self) -> BTreeSet<RelPath> {
        let is_drained = self.drain();
        let mut inbox = self.queue.inbox.lock();
        let mut dirty = std::mem::take(&mut inbox.dirty);
        let is_trusted = is_drained && inbox.failure.is_none();
        drop(inbox);

        // A folder that was removed or renamed has lost its watch, whatever stands at its path now.
        let mut watched = self.watched.lock();
        for path in &dirty {
            let below: Vec<_> = path.below(&watched).map(|(folder, ())| folder.clone()).collect();
            below.iter().chain([path]).for_each(|folder| _ = watched.remove(folder));
        }
        if is_trusted {
            dirty.extend(self.mounts.lock().blind_spots(&self.root));
        } else {
            dirty.insert(RelPath::default());
        }
        dirty
    }
}

impl Drop for Watcher {
    fn drop(&mut self) {
        self.queue.inbox.lock().closed = true;
        self.queue.arrived.notify_all();
    }
}

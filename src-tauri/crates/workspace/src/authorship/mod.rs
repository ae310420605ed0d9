//! Who made a change on the disk.
//!
//! Time is cut into phases, in each of which the same turns could write. A change belongs to the phases in which the
//! watcher reported it or, with no report, to the phase of its ctime.

mod background;
mod groups;
mod moved_in;
mod phases;

use std::collections::{BTreeMap, BTreeSet, HashMap};
use std::ops::RangeInclusive;
use std::path::{Path, PathBuf};
use std::sync::Arc;

pub use background::{BackgroundProcesses, Suspicion, WriteEvidence};
use belay_review::{Entry, Origin, Origins, RelPath, has_turn};
use parking_lot::Mutex;
use phases::{PhaseView, Phases};
pub use phases::{Predicate, WriteScope};

use crate::capture::{self, Found, Times};
use crate::watch::{ChangeQueue, clock};
use crate::{State, Turn, on_disk, sqlite};

const SECOND: i64 = 1_000_000_000;

/// Some of what one scan found, and whose work it is.
pub(crate) struct AuthoredChanges {
    pub origins: Origins,
    pub changed: BTreeMap<RelPath, Entry>,
    /// The files among them whose bytes are older than their turn.
    pub moved_in: BTreeSet<RelPath>,
}

impl AuthoredChanges {
    pub fn new(origins: Origins, changed: BTreeMap<RelPath, Entry>) -> Self {
        Self { origins, changed, moved_in: BTreeSet::new() }
    }
}

/// What is known of who is writing, besides which turns are open.
#[derive(Default)]
pub(crate) struct Authorship {
    /// The root, and its watcher's events. Absent until there is a turn to tell from the user.
    place: Option<(PathBuf, Arc<ChangeQueue>)>,
    pub phases: Phases,
    /// The turns that are open, and each session's last.
    turns: BTreeMap<Origin, TurnWork>,
    background: Vec<(Turn, Arc<dyn BackgroundProcesses>)>,
    /// What background commands may have written since the latest snapshot. A later write does not clear them.
    suspected: Mutex<BTreeMap<(RelPath, Origin), Suspicion>>,
    /// While a turn's first snapshot is taken: whether its agent has given up waiting for it.
    has_timed_out: Option<Predicate>,
    sample: Mutex<ProcessSample>,
}

/// What processes were doing at the latest scan. They are asked once, so that all paths are judged alike.
#[derive(Clone, Default)]
struct ProcessSample {
    /// The turns whose background commands have just written something.
    suspects: Origins,
    /// The turns whose command may have begun, though it seems to wait for permission.
    begun: Origins,
    has_timed_out: bool,
}

struct TurnWork {
    began: i64,
    touched: BTreeSet<RelPath>,
}

impl Authorship {
    pub fn attach(&mut self, root: &Path, queue: &Arc<ChangeQueue>) {
        self.place.get_or_insert_with(|| (root.into(), queue.clone()));
    }

    pub fn note_waiting_agent(&mut self, has_timed_out: Option<Predicate>) {
        (self.has_timed_out, self.sample.get_mut().has_timed_out) = (has_timed_out, false);
    }

    /// A turn has opened, for the first time or again. `open` are the others.
    pub fn note_turn(&mut self, turn: Turn, is_new: bool, open: &Origins) {
        if is_new {
            self.turns.retain(|it, _| open.contains(it) || it.session() != Some(turn.session));
        }
        let work = || TurnWork { began: clock::last_tick(), touched: BTreeSet::new() };
        self.turns.entry(turn.into()).or_insert_with(work);
        self.phases.correct(turn, Some(WriteScope::ANYWHERE));
    }

    pub fn note_touched<'a>(&mut self, turn: Origin, paths: impl Iterator<Item = &'a RelPath>) {
        if let Some(work) = self.turns.get_mut(&turn) {
            work.touched.extend(paths.cloned());
        }
    }

    /// These changes have been stored.
    pub fn note_stored(&mut self, authored: &AuthoredChanges) {
        authored.origins.iter().for_each(|&turn| self.note_touched(turn, authored.changed.keys()));
        self.suspected.get_mut().retain(|(path, _), _| !authored.changed.contains_key(path));
    }

    /// A whole snapshot has been stored, whether or not it found anything.
    pub fn note_snapshot(&mut self) {
        self.phases.note_snapshot();
        self.suspected.get_mut().clear();
    }

    fn sample_processes(&self) -> ProcessSample {
        self.poll_background();
        let (now, mut suspects) = (clock::now(), Origins::new());
        self.add_suspects(&mut suspects, &WriteEvidence::during(now - 2 * SECOND..=now));
        let has_timed_out = self.has_timed_out.as_ref().is_some_and(|probe| probe());
        let sample = ProcessSample { begun: self.phases.begun(), suspects, has_timed_out };
        self.sample.lock().clone_from(&sample);
        sample
    }

    fn is_watched(&self) -> bool {
        self.place.as_ref().is_some_and(|(_, queue)| queue.is_reliable())
    }

    fn has_touched(&self, turn: &Origin, path: &RelPath) -> bool {
        self.turns.get(turn).is_some_and(|work| work.touched.contains(path))
    }

    fn is_database(&self, path: &RelPath) -> bool {
        let opened = self.place.as_ref().map(|(root, _)| capture::open(&on_disk(root, path)));
        opened.is_some_and(|it| it.is_ok_and(|(file, _)| sqlite::is_database(&file)))
    }

    fn metadata(&self, path: &RelPath) -> Option<std::fs::Metadata> {
        on_disk(&self.place.as_ref()?.0, path).symlink_metadata().ok()
    }
}

/// The changes that one scan found.
struct Changes<'a> {
    state: &'a State,
    changed: &'a BTreeMap<RelPath, Entry>,
    found: &'a BTreeMap<RelPath, Found>,
    /// Times that the scan did not record, read when first needed.
    times: Mutex<HashMap<RelPath, Option<Times>>>,
}

impl State {
    /// Divides the `changed` paths among their authors, in the order in which they are to be stored. `editor` is the
    /// turn whose edit tool wrote them all. The live view asks too, again and again.
    pub(crate) fn by_author(
        &self,
        changed: BTreeMap<RelPath, Entry>,
        found: &BTreeMap<RelPath, Found>,
        editor: Option<Turn>,
    ) -> Vec<AuthoredChanges> {
        let sample = self.authorship.sample_processes();
        if editor.is_some() || changed.is_empty() {
            let origins = editor.map_or_else(|| self.origins(), |turn| [turn.into()].into());
            return vec![AuthoredChanges::new(origins, changed)];
        }
        let changes = Changes { state: self, changed: &changed, found, times: Mutex::default() };
        let view = self.authorship.phases.view(&sample.begun);
        let mut copied = BTreeSet::new();
        let mut origins = BTreeMap::new();
        for path in changed.keys() {
            let (authors, only_copies) = changes.authors(path, &view);
            copied.extend(only_copies.then_some(path));
            origins.insert(path, authors);
        }
        groups::unite(&changes, &mut origins);
        let moved_in = moved_in::find(&changes, &origins, &copied);

        let mut by_author = BTreeMap::new();
        for (path, origins) in origins {
            let origins = self.completed(origins, sample.has_timed_out);
            // What the user did comes first, so that a turn's change shows against it.
            let order = (has_turn(&origins), origins.clone());
            let empty = || AuthoredChanges::new(origins, BTreeMap::new());
            let authored = by_author.entry(order).or_insert_with(empty);
            authored.changed.insert(path.clone(), changed[path].clone());
            authored.moved_in.extend(moved_in.get(path).cloned());
        }
        by_author.into_values().collect()
    }

    /// The origins of whatever changes now, unless more is known of its path. They hold until the next scan.
    pub(crate) fn origins(&self) -> Origins {
        let (phases, sample) = (&self.authorship.phases, self.authorship.sample.lock().clone());
        let (origins, _) = phases.view(&sample.begun).during(phases.since_snapshot(), |_| false);
        self.completed(&origins | &sample.suspects, sample.has_timed_out)
    }

    /// Adds the interrupted turns, and leaves at most one of `Outside` and `Concurrent`.
    fn completed(&self, mut origins: Origins, has_timed_out: bool) -> Origins {
        if !self.interrupted.is_empty() {
            origins.extend(self.interrupted.iter().chain([&Origin::Outside]));
        }
        if has_turn(&origins) {
            if origins.remove(&Origin::Concurrent) {
                origins.insert(Origin::Outside);
            }
        } else if has_timed_out || origins.contains(&Origin::Concurrent) {
            return [Origin::Concurrent].into();
        }
        origins
    }
}

impl Changes<'_> {
    /// Who may have changed `path`, and whether their commands only copy.
    fn authors(&self, path: &RelPath, view: &PhaseView) -> (Origins, bool) {
        let State { announced, authorship, interrupted, .. } = self.state;
        let is_new_folder = self.changed[path].is_folder() && !self.before(path).exists();
        let editor =
            announced.get(path).or(path.below(announced).find(|_| is_new_folder).map(|it| it.1));
        if let Some(&turn) = editor {
            return ([turn.into()].into(), false);
        }
        let heard = self.heard(path);
        let when = match &heard {
            _ if view.are_constant() => None,
            Some(heard) => Some(heard.clone()),
            None => self.changed_at(path),
        };
        let when = when.unwrap_or_else(|| authorship.phases.since_snapshot());
        let (mut origins, only_copies) =
            view.during(when, |turn| authorship.has_touched(turn, path));
        if !authorship.background.is_empty() {
            authorship.add_suspects(&mut origins, &self.write(path, heard));
        }
        origins.extend(interrupted);
        (origins, only_copies)
    }

    fn before(&self, path: &RelPath) -> &Entry {
        self.state.ledger.entry(path)
    }

    fn inode(&self, path: &RelPath) -> Option<u64> {
        Some(self.found.get(path)?.stamp?.inode)
    }

    fn has_same_inode(&self, path: &RelPath) -> bool {
        self.state.stamps.get(path).is_some_and(|known| Some(known.inode) == self.inode(path))
    }

    fn times(&self, path: &RelPath) -> Option<Times> {
        let read = || self.state.authorship.metadata(path).as_ref().map(capture::times);
        let found = self.found.get(path).and_then(|found| found.times);
        found.or_else(|| *self.times.lock().entry(path.clone()).or_insert_with(read))
    }

    /// The first and last event for it or its logs, or for a folder that it may have come or gone with.
    fn heard(&self, path: &RelPath) -> Option<RangeInclusive<i64>> {
        let Authorship { place, phases, .. } = &self.state.authorship;
        let queue = &place.as_ref()?.1;
        if !queue.is_reliable() {
            return Some(phases.since_snapshot());
        }
        let above = path.ancestors().chain([RelPath::default()]);
        let mut above = above.filter(|_| !self.has_same_inode(path));
        let own = queue.heard(path).or_else(|| above.find_map(|folder| queue.heard(&folder)));
        let logs = sqlite::log_paths(path).into_iter().filter_map(|log| queue.heard(&log));
        let logs = logs.filter(|_| self.state.authorship.is_database(path));
        logs.chain(own).reduce(|a, b| *a.start().min(b.start())..=*a.end().max(b.end()))
    }

    /// When it changed, by the file system's own account.
    fn changed_at(&self, path: &RelPath) -> Option<RangeInclusive<i64>> {
        let changed = |path: &RelPath| Some(self.times(path)?.changed);
        let at = if !self.changed[path].exists() {
            path.ancestors().chain([RelPath::default()]).find_map(|folder| changed(&folder))?
        } else if self.has_same_inode(path) {
            let (at, authorship) = (changed(path)?, &self.state.authorship);
            let is_stale = at < *authorship.phases.since_snapshot().start();
            // A database also changes when it loses a log, which leaves a trace in its folder alone.
            match is_stale && authorship.is_database(path) {
                true => at.max(changed(&path.parent())?),
                false => at,
            }
        } else {
            // A file keeps its ctime when its folder moves.
            let arrived = path.ancestors().filter(|folder| !self.before(folder).exists());
            arrived.filter_map(|folder| changed(&folder)).fold(changed(path)?, i64::max)
        };
        Some(at..=at.saturating_add(coarseness(at)))
    }
}

/// How much later than `time` the write may have been. A round time suggests a clock that counts in up to two seconds.
fn coarseness(time: i64) -> i64 {
    if time % (SECOND / 100) == 0 { 2 * SECOND } else { 0 }
}

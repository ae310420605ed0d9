//! Opening a workspace, and turning what is on disk into stored steps.

use std::collections::{BTreeMap, BTreeSet, HashMap, HashSet};
use std::io;
use std::path::Path;
use std::sync::Arc;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::atomic::{AtomicBool, AtomicU64};
use std::time::Instant;

use belay_review::{
    ContentId, Entry, FileState, Origin, Origins, RelPath, Step, Texts, Transition, fold_step,
};
use belay_store::{Intake, Store, WorkspaceId};
use parking_lot::Mutex;
use rayon::prelude::*;

use crate::capture::{Found, capture};
use crate::contents::Contents;
use crate::rules::Rules;
use crate::walk::{Sight, Walk, Walked};
use crate::watch::Watcher;
use crate::{Error, Listener, Result, State, Workspace, on_disk, os};

/// How many bytes of just-read files one look keeps at hand. The rest are read again if they are needed.
const FRESH_BYTES: u64 = 32 << 20;

/// How far a first snapshot has got.
#[derive(Default)]
pub struct Progress {
    pub files: AtomicU64,
    pub bytes: AtomicU64,
    pub counted: AtomicBool,
    pub saved: AtomicU64,
    pub cancelled: AtomicBool,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Look {
    /// At the paths that the watcher names, if it can be trusted.
    Watched,
    Everywhere,
}

/// The outcome of one look at the disk.
pub(crate) struct Scan {
    pub walked: Walked,
    /// The paths whose entry or stamp differs from the ledger's.
    pub found: BTreeMap<RelPath, Found>,
    pub surfaced: BTreeSet<RelPath>,
    pub fresh: HashMap<ContentId, Vec<u8>>,
}

impl Workspace {
    /// Takes the first snapshot of a folder that the store does not know yet. `root` is canonical.
    pub fn create(
        store: Arc<Store>,
        root: &Path,
        listener: Listener,
        progress: &Progress,
    ) -> Result<Arc<Self>> {
        let mut workspace = Self::new(store, 0, root, listener);
        let intake = workspace.store.intake();
        let found = workspace
            .scan(&mut State::default(), [RelPath::default()].into(), Some(&intake), progress)?
            .found;
        intake.finish()?;
        workspace.id = workspace.store.create_workspace(
            root,
            found.iter().map(|(path, found)| (path, &found.entry, found.stamp)),
        )?;
        let state = workspace.state.get_mut();
        for (path, Found { entry, stamp }) in found {
            state.stamps.extend(stamp.map(|stamp| (path.clone(), stamp)));
            state.ledger.set(path, FileState::clean(entry).into());
        }
        Ok(workspace.go_live())
    }

    /// Loads a workspace and starts to catch up with its folder. A folder that is gone gives a notice, not an error.
    pub fn open(
        store: Arc<Store>,
        id: WorkspaceId,
        root: &Path,
        listener: Listener,
    ) -> Result<Arc<Self>> {
        let mut workspace = Self::new(store, id, root, listener);
        let state = workspace.state.get_mut();
        workspace.store.each_file(id, |path, file, stamp| {
            state.stamps.extend(stamp.map(|stamp| (path.clone(), stamp)));
            state.ledger.set(path, file.into());
        })?;
        for session in workspace.store.sessions()?.iter().filter(|session| session.workspace == id)
        {
            let open = workspace
                .store
                .turns(session.id)?
                .into_iter()
                .filter(|turn| turn.ended_at.is_none());
            state
                .cut_off
                .extend(open.map(|turn| Origin::Turn { session: session.id, number: turn.number }));
        }
        state.has_journal = true;
        workspace.watcher.signal.mark([RelPath::default()]);
        Ok(workspace.go_live())
    }

    fn new(store: Arc<Store>, id: WorkspaceId, root: &Path, listener: Listener) -> Self {
        Self {
            id,
            root: root.into(),
            rules: Rules::new(root, store.file().parent().unwrap_or(store.file())),
            watcher: Watcher::new(root),
            store,
            state: Mutex::default(),
            view: Mutex::default(),
            last_change: Mutex::new(Instant::now()),
            listener,
        }
    }

    /// Stores what has changed so far, with the origins that it has now.
    pub fn snapshot(&self, look: Look) -> Result<()> {
        self.take_snapshot(&mut self.state.lock(), look)
    }

    pub(crate) fn take_snapshot(&self, state: &mut State, look: Look) -> Result<()> {
        self.looking(state, look, |state, mut scope| {
            scope.extend(state.found.keys().cloned());
            self.store_step(state, scope)
        })
    }

    /// Hands `work` the paths to look at, and publishes the view afterwards. If it fails, they are looked at again.
    pub(crate) fn looking(
        &self,
        state: &mut State,
        look: Look,
        work: impl FnOnce(&mut State, BTreeSet<RelPath>) -> Result<()>,
    ) -> Result<()> {
        let dirty = self.watcher.take_dirty();
        let mut scope = dirty.clone();
        if look == Look::Everywhere || state.failure.is_some() {
            scope.insert(RelPath::default());
        }
        scope.extend(dirty.iter().filter(|path| path.name() == b".gitignore").map(RelPath::parent));
        let outcome = self.recover(state).and_then(|()| work(state, scope));
        match &outcome {
            Ok(()) => state.failure = None,
            Err(Error::Restless(_)) => self.watcher.signal.mark([RelPath::default()]),
            Err(error) => state.failure = Some(error.to_string()),
        }
        self.publish(state, dirty);
        outcome
    }

    pub(crate) fn store_step(&self, state: &mut State, scope: BTreeSet<RelPath>) -> Result<()> {
        let intake = self.store.intake();
        let Scan { found, surfaced, fresh, .. } =
            self.scan(state, scope, Some(&intake), &Progress::default())?;
        intake.finish()?;
        let contents = Contents { fresh, ..Contents::stored(self) };
        let (texts, origins) = (Texts::new(&contents), state.origins());
        let step = Step {
            found: &state.changed(&found),
            surfaced: &surfaced,
            origins: &origins,
            earlier: None,
        };
        let folded = fold_step(&state.ledger, &step, &texts)?;
        if !found.is_empty() {
            self.store_texts(&texts, &folded.accepted)?;
            let stamps = found.iter().map(|(path, found)| (path, found.stamp));
            self.store.add_snapshot(
                self.id,
                &folded.accepted,
                &origins,
                &folded.transitions,
                stamps,
            )?;
        }
        state.apply(&folded.accepted);
        state.apply(&folded.transitions);
        for (path, found) in &found {
            match found.stamp {
                Some(stamp) => state.stamps.insert(path.clone(), stamp),
                None => state.stamps.remove(path),
            };
        }
        (state.found, state.surfaced, state.live) = Default::default();
        self.close_cut_off_turns(state)
    }

    /// Stores the texts that a plan made, ahead of the states that name them.
    pub(crate) fn store_texts(&self, texts: &Texts, transitions: &[Transition]) -> Result<()> {
        let intake = self.store.intake();
        for id in transitions
            .iter()
            .flat_map(|transition| [&transition.after.base, &transition.after.disk])
            .filter_map(Entry::content)
        {
            texts.made(id).map(|bytes| intake.add(id, &bytes)).transpose()?;
        }
        Ok(intake.finish()?)
    }

    /// Looks at `scope`. With an `intake`, the files that are read go into the store.
    pub(crate) fn scan(
        &self,
        state: &mut State,
        scope: BTreeSet<RelPath>,
        intake: Option<&Intake>,
        progress: &Progress,
    ) -> Result<Scan> {
        let State { ledger, stamps, .. } = &*state;
        let walk = Walk {
            root: &self.root,
            rules: &self.rules,
            watcher: &self.watcher,
            ledger,
            stamps,
            progress,
        };
        let walked = match walk.run(&scope) {
            Ok(walked) => walked,
            // Outside a turn a missing folder is more likely moved or unmounted than deleted, so nothing is recorded.
            Err(cause)
                if cause.kind() == io::ErrorKind::NotFound
                    && (!state.turns.is_empty() || state.is_wiped()) =>
            {
                Walk::nothing()
            }
            Err(cause) => return Err(Error::Folder { root: self.root.clone(), cause }),
        };
        progress.counted.store(true, Relaxed);

        let identities: HashMap<_, _> =
            walked.identities.iter().map(|(path, identity)| (path, *identity)).collect();
        let (fresh, fresh_bytes) = (Mutex::new(HashMap::new()), AtomicU64::new(0));
        let look_at = |path: &RelPath, what: &Sight| match what {
            _ if progress.cancelled.load(Relaxed) => Err(Error::Cancelled),
            Sight::Unchanged => Ok(None),
            Sight::Entry(entry) => Ok(Some(Found {
                entry: entry.clone(),
                stamp: entry.uncaptured().and(identities.get(path).copied()),
            })),
            Sight::File { stamp, size } => {
                if let Some(seen) = state
                    .found
                    .get(path)
                    .filter(|seen| intake.is_none() && seen.stamp == Some(*stamp))
                {
                    return Ok(Some(seen.clone()));
                }
                let (found, bytes) = capture(&on_disk(&self.root, path), intake)?;
                progress.saved.fetch_add(1, Relaxed);
                if let (Some(file), Some(bytes)) = (found.entry.text(), bytes)
                    && ledger.disk().contains_key(path)
                    && fresh_bytes.fetch_add(*size, Relaxed) < FRESH_BYTES
                {
                    fresh.lock().insert(file.content, bytes);
                }
                Ok(Some(found))
            }
        };
        let differs = |path: &RelPath, found: &Found| {
            *ledger.disk().get(path).unwrap_or(&Entry::Absent) != found.entry
                || stamps.get(path) != found.stamp.as_ref()
        };
        let mut found: BTreeMap<_, _> = walked
            .sightings
            .par_iter()
            .filter_map(|sighting| {
                let found = look_at(&sighting.path, &sighting.what)
                    .map(|found| found.filter(|found| differs(&sighting.path, found)));
                found.transpose().map(|found| Ok((sighting.path.clone(), found?)))
            })
            .collect::<Result<_>>()?;
        if progress.cancelled.load(Relaxed) {
            return Err(Error::Cancelled);
        }
        found.extend(
            walked
                .missing(ledger)
                .into_iter()
                .map(|path| (path, Found { entry: Entry::Absent, stamp: None })),
        );

        let lost = found.iter().chain(&state.found).filter(|(_, found)| !found.entry.exists());
        let lost = lost.filter(|(path, _)| {
            ledger.disk().get(path).is_some_and(|entry| entry.uncaptured().is_some())
        });
        let lost: HashSet<_> = lost.filter_map(|(path, _)| stamps.get(path)).collect();
        let surfaced = identities
            .into_iter()
            .filter(|(_, identity)| lost.contains(identity))
            .map(|(path, _)| path.clone())
            .collect();
        for sighting in &walked.sightings {
            match sighting.is_ignored {
                Some(true) => state.ignored.insert(sighting.path.clone()),
                Some(false) => state.ignored.remove(&sighting.path),
                None => false,
            };
        }
        Ok(Scan { walked, found, surfaced, fresh: fresh.into_inner() })
    }

    fn go_live(mut self) -> Arc<Self> {
        os::release_memory();
        let view = self.make_view(&self.state.lock());
        *self.view.get_mut() = Arc::new(view);
        let workspace = Arc::new(self);
        workspace.follow_watcher();
        workspace
    }
}

impl State {
    /// The origins of whatever changes now.
    pub(crate) fn origins(&self) -> Origins {
        let mut origins = &self.turns | &self.cut_off;
        if self.turns.is_empty() || !self.cut_off.is_empty() {
            origins.insert(Origin::Outside);
        }
        origins
    }

    /// Those of `found` that differ in more than their stamp.
    pub(crate) fn changed(&self, found: &BTreeMap<RelPath, Found>) -> BTreeMap<RelPath, Entry> {
        let differs = |(path, found): &(&RelPath, &Found)| {
            *self.ledger.disk().get(path).unwrap_or(&Entry::Absent) != found.entry
        };
        found
            .iter()
            .filter(differs)
            .map(|(path, found)| (path.clone(), found.entry.clone()))
            .collect()
    }

    pub(crate) fn apply(&mut self, transitions: &[Transition]) {
        self.ledger.apply(transitions);
        for transition in
            transitions.iter().filter(|transition| transition.moves(belay_review::Side::Disk))
        {
            self.stamps.remove(&transition.path);
        }
    }

    /// Whether everything has been recorded as deleted, so that a revert may bring the folder back.
    fn is_wiped(&self) -> bool {
        self.ledger.disk().is_empty() && !self.ledger.pending().is_empty()
    }
}

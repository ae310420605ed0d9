//! Opening a workspace, and turning what is on disk into stored steps.

use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;
use std::sync::Arc;
use std::time::Instant;

use belay_review::{Entry, FileState, Origin, RelPath, Step, Texts, Transition, fold_step};
use belay_store::{Authors, Notes, Stamp, Store, WorkspaceId};
use parking_lot::Mutex;

use crate::capture::Found;
use crate::contents::Contents;
use crate::rules::Rules;
use crate::scan::Scan;
use crate::watch::Watcher;
use crate::{Error, Listener, Progress, Result, State, Workspace, git, os};

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Look {
    /// At the paths that the watcher names, if it can be trusted.
    Watched,
    Everywhere,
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
        let store = workspace.store.clone();
        let (_hold, intake) = (store.hold(), store.intake());
        let notes = Notes::default();
        workspace.watcher.watch_git();
        let found = workspace
            .scan(&mut State::default(), [RelPath::default()].into(), Some(&intake), progress)?
            .found;
        intake.finish()?;
        workspace.id = workspace.store.create_workspace(
            root,
            &notes,
            found.iter().map(|(path, found)| (path, &found.entry, found.stamp)),
        )?;
        let state = workspace.state.get_mut();
        state.notes = notes;
        state.reflog_length = git::reflog(root, u64::MAX).length;
        state
            .load(found.into_iter().map(|(path, it)| (path, FileState::clean(it.entry), it.stamp)));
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
        state.load(workspace.store.files(id)?);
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
        state.notes = workspace.store.notes(id)?;
        state.reflog_length = git::reflog(root, u64::MAX).length;
        state.has_journal = true;
        // At once, so that the first view already tells of it. A failure comes up again at the first look.
        let _ = workspace.recover(&mut workspace.lock());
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
            past_view: Mutex::default(),
            last_change: Mutex::new(Instant::now()),
            listener,
        }
    }

    /// Stores what has changed so far, with the origins that it has now.
    pub fn snapshot(&self, look: Look) -> Result<()> {
        let mut state = self.lock();
        state.is_retired = false;
        self.take_snapshot(&mut state, look)
    }

    pub(crate) fn take_snapshot(&self, state: &mut State, look: Look) -> Result<()> {
        self.looking(state, look, |state, scope| self.store_step(state, scope))
    }

    /// Hands `work` the paths to look at, and publishes the view afterwards. If it fails, they are looked at again.
    pub(crate) fn looking(
        &self,
        state: &mut State,
        look: Look,
        work: impl FnOnce(&mut State, BTreeSet<RelPath>) -> Result<()>,
    ) -> Result<()> {
        if state.is_retired {
            return Ok(());
        }
        let dirty = self.watcher.take_dirty();
        self.watcher.watch_git();
        let mut scope = dirty.clone();
        if look == Look::Everywhere || state.failure.is_some() || state.is_cramped {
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

    pub(crate) fn store_step(&self, state: &mut State, mut scope: BTreeSet<RelPath>) -> Result<()> {
        // On a failure the step below takes these files too, or reports why it cannot.
        let _ = self.store_announced(state);
        scope.extend(state.found.keys().cloned());
        state.is_cramped = !self.store.has_room();
        match self.try_step(state, scope.clone()) {
            Err(Error::Store(belay_store::Error::NoSpace)) if !state.is_cramped => {
                self.store.release_reserve();
                state.is_cramped = true;
                self.try_step(state, scope)
            }
            outcome => outcome,
        }
    }

    /// Scans so that the step holds all the work of the git commands that its reflog names, and of no others.
    fn scan_with_reflog(
        &self,
        state: &mut State,
        mut scope: BTreeSet<RelPath>,
    ) -> Result<(Scan, git::Reflog)> {
        let since = state.reflog_length;
        let (mut reflog, mut attempts) = (git::reflog(&self.root, since), 0);
        loop {
            if reflog.length != since {
                git::wait_while_busy(&self.root);
                scope = [RelPath::default()].into();
            }
            let intake = self.store.intake();
            let scan = self.scan(state, scope.clone(), Some(&intake), &Progress::default())?;
            intake.finish()?;
            let before = std::mem::replace(&mut reflog, git::reflog(&self.root, since));
            attempts += 1;
            if before == reflog || attempts == 3 {
                return Ok((scan, reflog));
            }
        }
    }

    fn try_step(&self, state: &mut State, scope: BTreeSet<RelPath>) -> Result<()> {
        let (Scan { found, surfaced, fresh, .. }, reflog) = self.scan_with_reflog(state, scope)?;
        let contents = Contents { fresh, ..Contents::stored(self) };
        let (texts, origins) = (Texts::new(&contents), state.origins());
        self.keep_step(state, &found, &surfaced, (None, reflog.has_moved), &texts)?;
        state.authorship.note_snapshot();
        (state.found, state.surfaced, state.live, state.live_step, state.live_texts) =
            Default::default();
        if state.is_cramped {
            // The files that were left out still show, and still belong to the turns that wrote them.
            self.watcher.signal.mark([RelPath::default()]);
            return Ok(());
        }
        if reflog.has_moved && !origins.iter().any(|origin| origin.is_turn()) {
            self.accept_outside(state, Origin::Git, "Accepted what a git command changed")?;
        }
        self.note_reflog(state, &reflog, &texts)?;
        self.close_cut_off_turns(state)
    }

    /// Folds what a scan found into the ledger, and stores it as one step.
    pub(crate) fn keep_step(
        &self,
        state: &mut State,
        found: &BTreeMap<RelPath, Found>,
        surfaced: &BTreeSet<RelPath>,
        (editor, by_git): (Option<crate::Turn>, bool),
        texts: &Texts,
    ) -> Result<()> {
        let shares = state.shares(state.changed(found), found, editor);
        for (index, share) in shares.iter().enumerate() {
            let mut origins = share.origins.clone();
            origins.extend(by_git.then_some(Origin::Git));
            let step = Step {
                found: &share.changed,
                surfaced,
                moved_in: &share.moved_in,
                origins: &origins,
                earlier: None,
            };
            let folded = fold_step(&state.ledger, &step, texts)?;
            if !found.is_empty() {
                self.store_texts(texts, &folded.accepted)?;
                let stamps = found
                    .iter()
                    .filter(|_| index + 1 == shares.len())
                    .map(|(path, found)| (path, found.stamp));
                let authors = Authors { origins: &origins, by_tool: editor.is_some() };
                self.store.add_snapshot(
                    self.id,
                    &folded.accepted,
                    authors,
                    &folded.transitions,
                    &[],
                    stamps,
                )?;
            }
            state.apply(&folded.accepted);
            state.apply(&folded.transitions);
            state.authorship.note_stored(share);
        }
        for (path, found) in found {
            match found.stamp {
                Some(stamp) => state.stamps.insert(path.clone(), stamp),
                None => state.stamps.remove(path),
            };
        }
        Ok(())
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

    fn go_live(mut self) -> Arc<Self> {
        os::release_memory();
        let view = self.make_view(&self.lock());
        *self.view.get_mut() = Arc::new(view);
        let workspace = Arc::new(self);
        workspace.follow_watcher();
        workspace
    }
}

impl State {
    fn load(&mut self, files: impl IntoIterator<Item = (RelPath, FileState, Option<Stamp>)>) {
        let mut stamps = Vec::new();
        let take_stamp = |(path, file, stamp): (RelPath, _, Option<_>)| {
            stamps.extend(stamp.map(|stamp| (path.clone(), stamp)));
            (path, file)
        };
        self.ledger = files.into_iter().map(take_stamp).collect();
        self.stamps = stamps.into_iter().collect();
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
    pub(crate) fn is_wiped(&self) -> bool {
        self.ledger.disk().is_empty() && !self.ledger.pending().is_empty()
    }
}

//! A workspace's life: its first snapshot, loading it again, following its folder to a new place, and its end.

use std::path::Path;
use std::sync::{Arc, Weak};
use std::time::Instant;

use belay_ids::WorkspaceId;
use belay_review::{Entry, FileState, Origin, RelPath};
use belay_store::{Stamp, Store};
use parking_lot::Mutex;

use crate::ignores::IgnoreRules;
use crate::watch::Watcher;
use crate::{Callbacks, Progress, Result, State, Workspace, on_disk, os};

/// How many of the workspace's files are looked for in a new place. That is enough to tell half from few, and quick.
const SAMPLE: usize = 200;

impl Workspace {
    /// Takes the first snapshot of a folder that the store does not know yet. `root` is canonical.
    pub fn create(
        store: Arc<Store>,
        root: &Path,
        host: Callbacks,
        progress: &Progress,
    ) -> Result<Arc<Self>> {
        let mut workspace = Self::new(store, WorkspaceId::default(), root, host);
        let store = workspace.store.clone();
        let (_pause, writer) = (store.pause_cleanup(), store.content_writer());
        let mut state = State::default();
        state.notes.budget = Some((workspace.budget)());
        let scan =
            workspace.scan(&mut state, [RelPath::default()].into(), Some(&writer), progress)?;
        writer.finish()?;
        state.notes.extras = scan.admitted;
        let found = scan.findings.found;
        let files = found.iter().map(|(path, found)| (path, &found.entry, found.stamp));
        workspace.id = store.create_workspace(root, &state.notes, files)?;
        state
            .load(found.into_iter().map(|(path, it)| (path, FileState::clean(it.entry), it.stamp)));
        workspace.reread_repositories(&mut state)?;
        *workspace.state.get_mut() = state;
        Ok(workspace.go_live())
    }

    /// Loads a workspace and starts to catch up with its folder. A folder that is gone gives a notice, not an error.
    pub fn open(
        store: Arc<Store>,
        id: WorkspaceId,
        root: &Path,
        host: Callbacks,
    ) -> Result<Arc<Self>> {
        let workspace = Self::new(store, id, root, host);
        let mut state = workspace.lock();
        state.load(workspace.store.files(id)?);
        let mut sessions = workspace.store.sessions()?;
        sessions.retain(|session| session.workspace == id);
        state.is_retired = sessions.is_empty();
        for session in &sessions {
            let turns = workspace.store.turns(session.id)?;
            for turn in turns.iter().filter(|turn| turn.ended_at.is_none()) {
                state.interrupted.insert(Origin::Turn { session: session.id, number: turn.number });
            }
        }
        state.notes = workspace.store.notes(id)?;
        workspace.load_repositories(&mut state)?;
        state.has_journal = true;
        // At once, so that the first view already tells of it. A failure comes up again at the first scan.
        let _ = workspace.recover(&mut state);
        drop(state);
        workspace.watcher.queue.mark([RelPath::default()]);
        Ok(workspace.go_live())
    }

    /// Whether most of its files are at `folder`, which is then the same project in a new place.
    pub fn is_found_at(&self, folder: &Path) -> bool {
        let state = self.lock();
        let lost = state.ledger.pending().iter().filter(|_| state.is_wiped());
        let known = state.ledger.disk().iter().chain(lost.map(|(path, it)| (path, &it.base)));
        let files: Vec<_> = known
            .filter(|(path, entry)| entry.file().is_some() && path.git_folder().is_none())
            .collect();
        let sample: Vec<_> = files.iter().step_by(files.len() / SAMPLE + 1).collect();
        sample.iter().filter(|(path, _)| on_disk(folder, path).is_file()).count() * 2
            >= sample.len()
    }

    /// Calls `record`, which gives the workspace its new place, and then never looks at the old one again.
    pub fn relocate(&self, record: impl FnOnce() -> belay_store::Result<()>) -> Result<()> {
        let mut state = self.lock();
        record()?;
        (state.is_relocated, state.is_retired) = (true, true);
        self.cancel_storing();
        Ok(())
    }

    /// Lets go of the unchanged files, once no session is left. The next session's first snapshot finds them again.
    pub fn retire(&self) -> Result<()> {
        let mut state = self.lock();
        let is_unchanged = |(path, entry): &(&RelPath, &Entry)| {
            entry.file().is_some() && !state.ledger.pending().contains_key(path)
        };
        let paths: Vec<_> =
            state.ledger.disk().iter().filter(is_unchanged).map(|(path, _)| path.clone()).collect();
        self.store.forget_files(self.id, &paths)?;
        for path in paths {
            state.stamps.remove(&path);
            state.ledger.set(path, FileState::default().into());
        }
        state.live.clear();
        // A scan that is already under way would take those files for new ones.
        state.is_retired = true;
        Ok(())
    }

    fn new(
        store: Arc<Store>,
        id: WorkspaceId,
        root: &Path,
        Callbacks { listener, budget }: Callbacks,
    ) -> Self {
        let own_state = store.file().parent().unwrap_or(store.file());
        Self {
            id,
            this: Weak::new(),
            root: root.into(),
            own_state: own_state.canonicalize().unwrap_or_else(|_| own_state.into()),
            rules: IgnoreRules::new(root),
            watcher: Watcher::new(root),
            store,
            state: Mutex::default(),
            view: Mutex::default(),
            history_view: Mutex::default(),
            seen_view: Mutex::default(),
            last_change: Mutex::new(Instant::now()),
            progress: Progress::default(),
            pack_queue: Default::default(),
            listener,
            budget,
        }
    }

    fn go_live(mut self) -> Arc<Self> {
        os::release_memory();
        let view = self.make_view(&self.lock());
        *self.view.get_mut() = Arc::new(view);
        let workspace = Arc::new_cyclic(|this| Self { this: this.clone(), ..self });
        workspace.queue_waiting_packs(&mut workspace.lock());
        workspace.follow_watcher();
        workspace
    }
}

impl State {
    fn load(&mut self, files: impl IntoIterator<Item = (RelPath, FileState, Option<Stamp>)>) {
        let mut stamps = Vec::new();
        let take_stamp = |(path, file, stamp): (RelPath, FileState, Option<_>)| {
            stamps.extend(stamp.map(|stamp| (path.clone(), stamp)));
            self.note_entry(&path, &file.disk);
            (path, file)
        };
        self.ledger = files.into_iter().map(take_stamp).collect();
        self.stamps = stamps.into_iter().collect();
    }
}

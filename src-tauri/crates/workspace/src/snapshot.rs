//! Scans the disk and asks git, and stores what has changed.

use std::collections::BTreeSet;

use belay_review::{Origin, RelPath, Texts, has_turn};

use crate::contents::Contents;
use crate::repositories::GitObservation;
use crate::scan::Scan;
use crate::watch::clock;
use crate::{Error, Result, State, Turn, Workspace};

/// How often a scan starts over because git was at work during it. A git that never rests must not hold up a turn.
const ATTEMPTS: usize = 3;
/// FAT's clock, the coarsest, counts in steps of two seconds. In nanoseconds, with a margin.
const COARSEST_TICK: i64 = 3_000_000_000;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum ScanMode {
    /// The paths that the watcher names, or all if it cannot be trusted.
    Incremental,
    Full,
}

impl Workspace {
    /// Stores what has changed so far, with the origins that it has now.
    pub fn snapshot(&self, mode: ScanMode) -> Result<()> {
        let mut state = self.lock();
        state.is_retired = state.is_relocated;
        self.take_snapshot(&mut state, mode)
    }

    pub(crate) fn take_snapshot(&self, state: &mut State, mode: ScanMode) -> Result<()> {
        self.with_scan_scope(state, mode, |state, scope| self.store_snapshot(state, scope))
    }

    /// Gives `work` the paths to scan, and publishes the view afterwards. If it fails, the next scan is a full one.
    pub(crate) fn with_scan_scope(
        &self,
        state: &mut State,
        mode: ScanMode,
        work: impl FnOnce(&mut State, BTreeSet<RelPath>) -> Result<()>,
    ) -> Result<()> {
        if state.is_retired {
            return Ok(());
        }
        let dirty = self.watcher.take_dirty();
        let mut scope = dirty.clone();
        if mode == ScanMode::Full || state.failure.is_some() || state.is_low_on_disk {
            scope.insert(RelPath::default());
        }
        scope.extend(dirty.iter().filter(|path| path.name() == b".gitignore").map(RelPath::parent));
        let outcome = self.recover(state).and_then(|()| work(state, scope));
        match &outcome {
            Ok(()) => state.failure = None,
            Err(Error::KeepsChanging(_) | Error::Cancelled) => {
                self.watcher.queue.mark([RelPath::default()])
            }
            Err(error) => state.failure = Some(error.to_string()),
        }
        self.publish(state, dirty);
        outcome
    }

    pub(crate) fn store_snapshot(
        &self,
        state: &mut State,
        mut scope: BTreeSet<RelPath>,
    ) -> Result<()> {
        // On a failure the step below takes these files too, or reports why it cannot.
        let _ = self.store_announced(state);
        scope.extend(state.seen.found.keys().cloned());
        scope.extend(self.is_budget_new(state).then(RelPath::default));
        state.is_low_on_disk = !self.store.has_room();
        match self.try_snapshot(state, scope.clone()) {
            Err(Error::Store(belay_store::Error::NoSpace)) if !state.is_low_on_disk => {
                self.store.release_reserve();
                state.is_low_on_disk = true;
                self.try_snapshot(state, scope)
            }
            outcome => outcome,
        }
    }

    /// Whether what is uncaptured has to be offered to the budget again.
    pub(crate) fn is_budget_new(&self, state: &State) -> bool {
        state.notes.budget != Some((self.budget)())
    }

    fn scan_into_store(&self, state: &mut State, scope: BTreeSet<RelPath>) -> Result<Scan> {
        let writer = self.store.content_writer();
        let scan = self.scan(state, scope, Some(&writer), &self.progress);
        let scan = scan.and_then(|scan| Ok(writer.finish().map(|()| scan)?));
        if self.progress.reset() {
            self.notify();
        }
        scan
    }

    /// Scans so that the step holds all the work of the git commands that it tells of, and of no others.
    fn scan_with_git(
        &self,
        state: &mut State,
        mut scope: BTreeSet<RelPath>,
    ) -> Result<(Scan, GitObservation)> {
        let mut attempts = 0;
        loop {
            if state.wait_for_git() {
                scope.extend(self.watcher.take_dirty());
            }
            let before = state.git_fingerprints();
            let scan = self.scan_into_store(state, scope.clone())?;
            let observation = self.observe_git(state, &scan.findings, true)?;
            attempts += 1;
            if attempts == ATTEMPTS || before == state.git_fingerprints() {
                return Ok((scan, observation));
            }
        }
    }

    fn try_snapshot(&self, state: &mut State, scope: BTreeSet<RelPath>) -> Result<()> {
        let budget = (self.budget)();
        let began = clock::last_tick();
        let has_seen_all = scope.contains(&RelPath::default());
        let (Scan { findings, fresh, admitted, walked }, observation) =
            self.scan_with_git(state, scope)?;
        let contents = Contents { fresh, ..Contents::stored(self) };
        let texts = Texts::new(&contents);
        if state.notes.budget.is_none() {
            self.upgrade(state, &findings.found, &texts)?;
        }
        self.store_steps(state, &findings, None, &observation, &texts)?;
        state.authorship.note_snapshot();
        if has_seen_all && walked.unreadable.is_empty() {
            state.checked_at = began - COARSEST_TICK;
        }
        (state.seen, state.live, state.live_step, state.live_texts) = Default::default();
        state
            .closed_folders
            .retain(|folder, _| !walked.covers(folder) || walked.unreadable.contains(folder));
        for folder in &walked.unreadable {
            let closers = state.ledger.state(folder).origins();
            state.closed_folders.extend((!closers.is_empty()).then(|| (folder.clone(), closers)));
        }
        let is_by_user = !has_turn(&state.origins());
        let has_rewritten = !observation.rewritten.is_empty() || !observation.incoming.is_empty();
        self.note_git(state, observation)?;
        self.note_extras(state, admitted, has_seen_all.then_some(budget))?;
        if state.is_low_on_disk {
            // The files that were left out still show, and still belong to the turns that wrote them.
            self.watcher.queue.mark([RelPath::default()]);
            return Ok(());
        }
        if has_rewritten && is_by_user {
            self.accept_outside(state, Origin::Git, "Accepted what a git command changed")?;
        }
        self.close_interrupted_turns(state)
    }

    fn note_extras(
        &self,
        state: &mut State,
        admitted: BTreeSet<RelPath>,
        budget: Option<belay_store::Budget>,
    ) -> Result<()> {
        let budget = budget.or(state.notes.budget);
        if budget != state.notes.budget || !admitted.is_subset(&state.notes.extras) {
            let mut notes = state.notes.clone();
            notes.extras.extend(admitted);
            notes.extras.retain(|unit| *state.ledger.state(unit) != Default::default());
            notes.budget = budget;
            self.store.set_notes(self.id, &notes)?;
            state.notes = notes;
        }
        Ok(())
    }

    /// Stores each announced file as its turn's alone, before a wider snapshot would give it to all open turns.
    pub(crate) fn store_announced(&self, state: &mut State) -> Result<()> {
        if !state.announced.is_empty() && state.can_store_part() {
            for (path, turn) in state.announced.clone() {
                self.store_files(state, [path].into(), Some(turn))?;
            }
        }
        Ok(())
    }

    /// Stores these files alone, as the work of the `editor`'s tool if there is one.
    pub(crate) fn store_files(
        &self,
        state: &mut State,
        paths: BTreeSet<RelPath>,
        editor: Option<Turn>,
    ) -> Result<()> {
        if !state.can_store_part() || (editor.is_none() && state.may_git_have_changed()) {
            return self.take_snapshot(state, ScanMode::Incremental);
        }
        let Scan { walked, findings, fresh, admitted } =
            self.scan_into_store(state, paths.clone())?;
        if findings.found.is_empty() {
            return Ok(());
        }
        let contents = Contents { fresh, ..Contents::stored(self) };
        self.store_steps(state, &findings, editor, &Default::default(), &Texts::new(&contents))?;
        self.note_extras(state, admitted, None)?;
        // The live view of every other file still holds, unless it has paired one of these with another.
        state.seen.found.retain(|path, _| !walked.covers(path));
        state.seen.renamed_uncaptured.retain(|path, _| !walked.covers(path));
        state.live.retain(|path, it| {
            !walked.covers(path) && it.renamed.as_ref().is_none_or(|it| !walked.covers(&it.from))
        });
        state.live_step.retain(|transition| !walked.covers(&transition.path));
        self.publish(state, paths);
        Ok(())
    }
}

impl State {
    /// Whether a step may hold just some files. After an outage, a full disk or an upgrade, it needs a full scan.
    fn can_store_part(&self) -> bool {
        !(self.is_low_on_disk || self.is_retired || self.has_journal || self.failure.is_some())
            && self.interrupted.is_empty()
            && self.notes.budget.is_some()
    }

    /// Whether everything has been recorded as deleted, so that a revert may bring the folder back.
    pub(crate) fn is_wiped(&self) -> bool {
        self.ledger.disk().keys().all(RelPath::is_root) && !self.ledger.pending().is_empty()
    }
}

//! Edits that an agent announces. Their steps belong to one turn, whatever others are open.

use std::collections::BTreeSet;

use belay_review::{Origins, RelPath, Texts};

use crate::contents::Contents;
use crate::scan::Scan;
use crate::{Look, Progress, Result, State, Turn, Workspace, git};

impl Workspace {
    /// Stores these files as they are now. What happens to them until [`Self::end_edit`] is the turn's alone.
    pub fn begin_edit(&self, turn: Turn, paths: BTreeSet<RelPath>) -> Result<()> {
        let mut state = self.lock();
        self.store_announced(&mut state)?;
        let origins = state.origins();
        self.store_files(&mut state, paths.clone(), &origins)?;
        state.announced.extend(paths.into_iter().map(|path| (path, turn)));
        Ok(())
    }

    pub fn end_edit(&self, turn: Turn, paths: BTreeSet<RelPath>) -> Result<()> {
        let mut state = self.lock();
        state.announced.retain(|path, by| *by != turn || !paths.contains(path));
        self.store_files(&mut state, paths, &Origins::from_iter([turn.into()]))
    }

    /// For edits that may never happen, since they wait for the user or have failed.
    pub fn abandon_edits(&self, turn: Turn) {
        self.lock().announced.retain(|_, by| *by != turn);
    }

    /// Keeps a wider snapshot from sharing out an edit whose end has not been reported yet.
    pub(crate) fn store_announced(&self, state: &mut State) -> Result<()> {
        if state.turns.len() > 1 && self.can_store_part(state) {
            for (path, turn) in state.announced.clone() {
                self.store_files(state, [path].into(), &Origins::from_iter([turn.into()]))?;
            }
        }
        Ok(())
    }

    /// Otherwise the next step has to account for an outage, a full disk or a git command.
    fn can_store_part(&self, state: &State) -> bool {
        let since = state.notes.reflog_length;
        !(state.is_cramped || state.is_retired || state.has_journal || state.failure.is_some())
            && state.cut_off.is_empty()
            && git::reflog(&self.root, since).length == since
    }

    fn store_files(
        &self,
        state: &mut State,
        paths: BTreeSet<RelPath>,
        origins: &Origins,
    ) -> Result<()> {
        if !self.can_store_part(state) {
            return self.take_snapshot(state, Look::Watched);
        }
        let intake = self.store.intake();
        let Scan { walked, found, surfaced, fresh } =
            self.scan(state, paths.clone(), Some(&intake), &Progress::default())?;
        intake.finish()?;
        if found.is_empty() {
            return Ok(());
        }
        let contents = Contents { fresh, ..Contents::stored(self) };
        self.keep_step(state, &found, &surfaced, origins, &Texts::new(&contents))?;
        // The live view of every other file still holds.
        state.found.retain(|path, _| !walked.covers(path));
        state.surfaced.retain(|path| !walked.covers(path));
        state.live.retain(|path, _| !walked.covers(path));
        state.live_step.retain(|transition| !walked.covers(&transition.path));
        self.publish(state, paths);
        Ok(())
    }
}

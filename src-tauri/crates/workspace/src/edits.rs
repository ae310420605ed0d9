//! Edits that an agent announces. Their steps belong to one turn, whatever others are open.

use std::collections::BTreeSet;

use belay_review::{RelPath, Texts};

use crate::contents::Contents;
use crate::scan::Scan;
use crate::{Look, Progress, Result, State, Turn, Workspace, git};

impl Workspace {
    /// Stores these files as they are now. What happens to them until [`Self::end_edit`] is the turn's alone.
    pub fn begin_edit(&self, turn: Turn, paths: BTreeSet<RelPath>) -> Result<()> {
        let mut state = self.lock();
        self.store_announced(&mut state)?;
        self.store_files(&mut state, paths.clone(), None)?;
        state.announced.extend(paths.into_iter().map(|path| (path, turn)));
        Ok(())
    }

    pub fn end_edit(&self, turn: Turn, paths: BTreeSet<RelPath>) -> Result<()> {
        let mut state = self.lock();
        state.announced.retain(|path, by| *by != turn || !paths.contains(path));
        self.store_files(&mut state, paths, Some(turn))
    }

    /// For edits that may never happen, since they wait for the user or have failed.
    pub fn abandon_edits(&self, turn: Turn) {
        self.lock().announced.retain(|_, by| *by != turn);
    }

    /// The pending files that only edit tools have changed, so that no save of the user's can be among their changes.
    pub fn written_by_tools(&self) -> Result<BTreeSet<RelPath>> {
        let state = self.lock();
        let (mut by_tools, mut by_anyone) = (BTreeSet::new(), BTreeSet::new());
        for (path, origins, by_tool) in self.store.tool_edited(self.id)? {
            let hunks = state.ledger.pending().get(&path).map_or(&[][..], |file| &file.hunks);
            if hunks
                .iter()
                .any(|hunk| hunk.origins.iter().any(|it| it.is_turn() && origins.contains(it)))
            {
                if by_tool { &mut by_tools } else { &mut by_anyone }.insert(path);
            }
        }
        by_anyone.extend(state.live_step.iter().map(|transition| transition.path.clone()));
        Ok(&by_tools - &by_anyone)
    }

    /// Keeps a wider snapshot from sharing out an edit whose end has not been reported yet.
    pub(crate) fn store_announced(&self, state: &mut State) -> Result<()> {
        if !state.announced.is_empty() && self.can_store_part(state) {
            for (path, turn) in state.announced.clone() {
                self.store_files(state, [path].into(), Some(turn))?;
            }
        }
        Ok(())
    }

    /// Otherwise the next step has to account for an outage, a full disk or a git command.
    fn can_store_part(&self, state: &State) -> bool {
        let since = state.reflog_length;
        !(state.is_cramped || state.is_retired || state.has_journal || state.failure.is_some())
            && state.cut_off.is_empty()
            && git::reflog(&self.root, since).length == since
    }

    fn store_files(
        &self,
        state: &mut State,
        paths: BTreeSet<RelPath>,
        editor: Option<Turn>,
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
        self.keep_step(state, &found, &surfaced, (editor, false), &Texts::new(&contents))?;
        // The live view of every other file still holds.
        state.found.retain(|path, _| !walked.covers(path));
        state.surfaced.retain(|path| !walked.covers(path));
        state.live.retain(|path, _| !walked.covers(path));
        state.live_step.retain(|transition| !walked.covers(&transition.path));
        self.publish(state, paths);
        Ok(())
    }
}

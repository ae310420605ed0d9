//! Edits that an agent announces. Their steps belong to one turn, whatever others are open.

use std::collections::BTreeSet;

use belay_review::RelPath;

use crate::{Result, Turn, Workspace};

impl Workspace {
    /// Stores these files as they are now. What happens to them until [`Self::end_edit`] is the turn's alone.
    pub fn begin_edit(&self, turn: Turn, paths: BTreeSet<RelPath>) -> Result<()> {
        let mut state = self.lock();
        self.store_announced(&mut state)?;
        self.store_files(&mut state, paths.clone(), None)?;
        state.authorship.note_touched(turn.into(), paths.iter());
        state.announced.extend(paths.into_iter().map(|path| (path, turn)));
        Ok(())
    }

    pub fn end_edit(&self, turn: Turn, paths: BTreeSet<RelPath>) -> Result<()> {
        let mut state = self.lock();
        // They count as announced until they are stored, even if that takes a wider snapshot.
        state.announced.extend(paths.iter().map(|path| (path.clone(), turn)));
        let stored = self.store_files(&mut state, paths.clone(), Some(turn));
        state.announced.retain(|path, _| !paths.contains(path));
        stored
    }

    /// For an edit that has failed.
    pub fn abandon_edit(&self, turn: Turn, paths: &BTreeSet<RelPath>) {
        self.lock().announced.retain(|path, by| *by != turn || !paths.contains(path));
    }

    /// For edits that may never happen, since they wait for the user or were interrupted.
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
}

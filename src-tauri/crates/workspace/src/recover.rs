//! Operations that stopped half-way, because the engine died or the disk would not even take their rollback.

use belay_review::RelPath;

use crate::write::{Failure, Writer};
use crate::{Error, Result, State, Workspace};

const MAX_NAMED_FILES: usize = 20;

impl Workspace {
    /// Nothing else looks at the folder until this has succeeded, so half an operation never passes for new work.
    pub(crate) fn recover(&self, state: &mut State) -> Result<()> {
        if !state.has_journal {
            return Ok(());
        }
        for step in self.store.interrupted_operations(self.id)? {
            // An unmounted folder gets its rollback when it is back.
            self.root
                .read_dir()
                .map_err(|cause| Error::Folder { root: self.root.clone(), cause })?;
            // On a full disk, this releases the reserve.
            self.store.has_room();
            self.roll_back_git(step)?;
            let writer = Writer::new(&self.root, &self.store, step, &self.store.transitions(step)?);
            state.notes.recovery = Some(note(&writer.roll_back().map_err(half_done)?));
            // Stored, since the engine may well exit before anybody has read it.
            self.store.set_notes(self.id, &state.notes)?;
            self.store.abandon_operation(step)?;
        }
        state.has_journal = false;
        Ok(())
    }

    /// For when the user has gone on working, and so has seen it.
    pub(crate) fn drop_recovery_note(&self, state: &mut State) {
        if state.notes.recovery.take().is_some() {
            // At worst it shows again after a restart.
            let _ = self.store.set_notes(self.id, &state.notes);
        }
    }
}

pub(crate) fn half_done(failure: Failure) -> Error {
    match failure {
        Failure::Disk(path, cause) => Error::HalfDone { path, cause },
        Failure::Store(cause) => cause.into(),
        Failure::Obstacle(path, obstacle) => Error::Blocked([(path, obstacle)].into()),
    }
}

fn note(kept: &[RelPath]) -> String {
    const START: &str = "An operation was interrupted, and has been rolled back";
    let names: Vec<_> = kept.iter().take(MAX_NAMED_FILES).map(RelPath::to_string).collect();
    match (names.join(", "), kept.len() - names.len()) {
        _ if kept.is_empty() => format!("{START}."),
        (names, 0) => format!("{START} except in what had changed since: {names}."),
        (names, more) => {
            format!("{START} except in what had changed since: {names} and {more} more.")
        }
    }
}

//! What the user or an agent has committed.

use belay_review::{Texts, blob_id};
use belay_store::Committed;

use crate::git::{self, Reflog};
use crate::{Result, State, Workspace};

impl Workspace {
    /// Marks the pending files that the reflog's new commits took just as they are, and moves on in the reflog.
    pub(crate) fn note_reflog(
        &self,
        state: &mut State,
        reflog: &Reflog,
        texts: &Texts,
    ) -> Result<()> {
        if reflog.length == state.reflog_length {
            return Ok(());
        }
        let (pending, mut notes) = (state.ledger.pending(), state.notes.clone());
        let by_agent = state.origins().iter().any(|origin| origin.is_turn());
        notes.committed.retain(|path, committed| {
            pending.get(path).is_some_and(|state| state.disk.content() == committed.content)
        });
        for (path, blob) in reflog
            .commits
            .iter()
            .filter(|_| !pending.is_empty())
            .flat_map(|commit| git::changed_by(&self.root, commit))
        {
            let Some(disk) = pending.get(&path).map(|state| &state.disk) else { continue };
            let on_disk =
                disk.file().map(|file| texts.bytes(file)).transpose()?.map(|bytes| blob_id(&bytes));
            if on_disk == blob && (disk.file().is_some() || !disk.exists()) {
                notes.committed.insert(path, Committed { content: disk.content(), by_agent });
            }
        }

        self.store.set_notes(self.id, &notes)?;
        (state.notes, state.reflog_length) = (notes, reflog.length);
        Ok(())
    }
}

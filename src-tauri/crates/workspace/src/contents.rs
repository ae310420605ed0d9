//! Gives the review model its content and history.

use std::collections::HashMap;
use std::sync::Arc;

use belay_ids::StepId;
use belay_review::{
    ContentId, Entry, FileState, History, Pending, RecordedStep, RelPath, Texts, Transition,
};
use belay_store::Expiry;

use crate::{Error, Result, View, Workspace, capture, on_disk};

pub type Bytes = HashMap<ContentId, Arc<Vec<u8>>>;

/// The baselines of `pending` that were made on the way, and are in no store.
pub fn made_baselines(pending: &Pending, texts: &Texts) -> Bytes {
    pending
        .values()
        .filter_map(|state| state.base.content())
        .filter_map(|id| Some((id, texts.made(id)?)))
        .collect()
}

pub struct Contents<'a> {
    pub workspace: &'a Workspace,
    /// Bytes that were just read.
    pub fresh: Bytes,
    /// Where content that the store may not have was seen, and its size.
    pub unstored: HashMap<ContentId, (RelPath, u64)>,
}

impl<'a> Contents<'a> {
    pub fn stored(workspace: &'a Workspace) -> Self {
        Self { workspace, fresh: HashMap::new(), unstored: HashMap::new() }
    }

    pub fn of_view(workspace: &'a Workspace, view: &View) -> Self {
        Self { fresh: view.texts.clone(), ..Self::stored(workspace) }
            .with_unstored(view.pending.iter().map(|(path, state)| (path, &state.disk)))
    }

    pub fn with_unstored<'e>(
        mut self,
        entries: impl Iterator<Item = (&'e RelPath, &'e Entry)>,
    ) -> Self {
        self.unstored.extend(entries.filter_map(|(path, entry)| {
            entry.file().map(|file| (file.content, (path.clone(), file.size)))
        }));
        self
    }

    fn read(&self, id: ContentId) -> Result<Vec<u8>> {
        let Workspace { store, root, .. } = self.workspace;
        match (self.fresh.get(&id), self.unstored.get(&id)) {
            (Some(bytes), _) => Ok(bytes.to_vec()),
            (None, Some((path, size))) if !store.has_content(id)? => {
                // A log that has grown since still starts with the bytes that were seen.
                let bytes = capture::first_bytes(&on_disk(root, path), *size).ok();
                bytes
                    .filter(|bytes| ContentId::of(bytes) == id)
                    .ok_or_else(|| Error::KeepsChanging(path.clone()))
            }
            _ => Ok(store.content(id)?),
        }
    }
}

impl History for Contents<'_> {
    fn content(&self, id: ContentId) -> belay_review::Result<Vec<u8>> {
        Ok(self.read(id)?)
    }

    fn departure(
        &self,
        id: ContentId,
        path: &RelPath,
    ) -> belay_review::Result<Option<(RelPath, FileState)>> {
        Ok(self.workspace.store.departure(self.workspace.id, id, path).map_err(Error::from)?)
    }

    fn changes(
        &self,
        path: &RelPath,
        after_step: StepId,
    ) -> belay_review::Result<Vec<(StepId, Transition)>> {
        let Workspace { store, id, .. } = self.workspace;
        let history = store.path_entries(*id, path, after_step).map_err(Error::from)?;
        let kept = history.into_iter().filter(|(step, _)| step.expiry == Expiry::Kept);
        Ok(kept.map(|(step, transition)| (step.id, transition)).collect())
    }

    fn steps_of_same_turn(&self, step: StepId) -> belay_review::Result<Vec<RecordedStep>> {
        Ok(self.workspace.steps_of_same_turn(step)?)
    }
}

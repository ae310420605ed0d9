//! What steps did to refs and staging, for the timeline and the review.

use belay_git::{Change, Event};
use belay_ids::StepId;
use belay_review::{Origin, RelPath};
use belay_store::{Expiry, OperationKind};

use crate::repositories::decode;
use crate::{Result, State, Turn, Workspace};

/// What one step did to one repository.
#[derive(Clone, PartialEq)]
pub struct GitStep {
    pub step: StepId,
    /// Its checkout, or the root.
    pub repository: RelPath,
    pub events: Vec<Event>,
}

/// A turn's step that made work unreachable, and that the user has not accepted. It holds only those events.
#[derive(Clone, PartialEq)]
pub struct GitLoss {
    pub turn: Turn,
    pub what: GitStep,
    pub(crate) is_reverted: bool,
}

impl Workspace {
    /// Oldest first.
    pub fn git_steps(&self, after: StepId) -> Result<Vec<GitStep>> {
        let step = |(step, repository, Change { events, .. })| GitStep { step, repository, events };
        Ok(self.git_changes_after(after)?.into_iter().map(step).collect())
    }

    /// The same, with all that each step changed.
    pub fn git_changes_after(&self, after: StepId) -> Result<Vec<(StepId, RelPath, Change)>> {
        let changes = self.store.repository_changes(self.id, after)?.into_iter();
        changes.map(|it| Ok((it.step, it.path, decode(&it.change)?))).collect()
    }

    pub(crate) fn find_git_losses(&self, state: &mut State) -> Result<()> {
        let mut losses: Vec<GitLoss> = Vec::new();
        let changes = self.store.repository_changes(self.id, StepId::ZERO)?;
        for it in changes.into_iter().filter(|it| !it.is_accepted) {
            let Some(row) = self.store.step(it.step)?.filter(|row| row.expiry == Expiry::Kept)
            else {
                continue;
            };
            if let Some(operation) = &row.operation {
                let reverted = operation
                    .session
                    .zip(operation.turn)
                    .filter(|_| operation.kind == OperationKind::Revert && !operation.undone);
                let is_its = |loss: &&mut GitLoss| {
                    Some((loss.turn.session, loss.turn.number)) == reverted
                        && loss.what.repository == it.path
                };
                losses.iter_mut().filter(is_its).for_each(|loss| loss.is_reverted = true);
                continue;
            }
            let mut events = decode::<Change>(&it.change)?.events;
            events.retain(|event| event.is_loss);
            let what = GitStep { step: it.step, repository: it.path, events };
            for origin in row.origins.iter().filter(|_| !what.events.is_empty()) {
                if let Origin::Turn { session, number } = *origin {
                    let turn = Turn { session, number };
                    losses.push(GitLoss { turn, what: what.clone(), is_reverted: false });
                }
            }
        }
        state.git_losses = losses;
        Ok(())
    }

    /// Stops flagging the losses that `is_meant`, and returns whether there were any.
    pub(crate) fn accept_git_losses(
        &self,
        state: &mut State,
        is_meant: impl Fn(Turn) -> bool,
    ) -> Result<bool> {
        let meant = state.git_losses.iter().filter(|loss| !loss.is_reverted && is_meant(loss.turn));
        let steps: Vec<_> = meant.map(|loss| loss.what.step).collect();
        if !steps.is_empty() {
            self.store.accept_repository_changes(&steps)?;
            self.find_git_losses(state)?;
            self.publish(state, Default::default());
        }
        Ok(!steps.is_empty())
    }
}

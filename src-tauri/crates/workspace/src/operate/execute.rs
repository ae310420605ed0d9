//! A planned operation is journalled, written, and only then counted.

use std::collections::BTreeMap;
use std::os::unix::fs::PermissionsExt;
use std::sync::Arc;

use belay_ids::{SessionId, StepId};
use belay_review::{Entry, FileState, Obstacle, Origin, Side, Texts, Transition, UncapturedReason};
use belay_store::{Operation, OperationKind};

use crate::contents::Contents;
use crate::recover::half_done;
use crate::write::{Failure, Writer};
use crate::{Error, GitPlan, Result, ScanMode, State, Workspace, capture, on_disk};

impl Workspace {
    /// For the workspace's only open session: accepts what changed outside, and gives it what finished sessions left
    /// pending.
    pub fn adopt_pending_changes(&self, session: SessionId) -> Result<()> {
        let mut state = self.lock();
        let summary = "Accepted what had changed outside any session";
        self.accept_outside(&mut state, Origin::Outside, summary)?;
        let summary = "Took over the pending changes of finished sessions";
        self.execute_automatic(&mut state, OperationKind::Handover, summary, |state, _| {
            Ok(belay_review::hand_over(&state.ledger, session))
        })
    }

    pub(crate) fn accept_outside(
        &self,
        state: &mut State,
        source: Origin,
        summary: &str,
    ) -> Result<()> {
        self.execute_automatic(state, OperationKind::AutoAccept, summary, |state, texts| {
            belay_review::accept_outside(&state.ledger, source, texts)
        })
    }

    pub(crate) fn execute_automatic(
        &self,
        state: &mut State,
        kind: OperationKind,
        summary: &str,
        plan: impl FnOnce(&State, &Texts) -> belay_review::Result<Vec<Transition>>,
    ) -> Result<()> {
        let contents = Contents::stored(self);
        let texts = Texts::new(&contents);
        let mut transitions = plan(state, &texts)?;
        if !transitions.is_empty() {
            let operation = Operation::new(None, kind, summary.into());
            let changes = (&mut transitions[..], &GitPlan::default());
            self.execute(state, &operation, None, changes, &texts)?;
        }
        Ok(())
    }

    /// Journals the operation, writes it, and counts it as done. On a failure it rolls all of it back.
    pub(super) fn execute(
        &self,
        state: &mut State,
        operation: &Operation,
        undoes: Option<StepId>,
        (transitions, git): (&mut [Transition], &GitPlan),
        texts: &Texts,
    ) -> Result<StepId> {
        self.store_texts(texts, transitions)?;
        self.save_uncaptured(transitions)?;
        let step = self.store.begin_operation(self.id, operation, transitions, &git.journal()?)?;
        let mut writer = Writer::new(&self.root, &self.store, step, transitions);
        let outcome =
            writer.write().map_err(Ok).and_then(|()| git.apply().map_err(Err)).and_then(|()| {
                let finished = self.store.finish_operation(self.id, step, transitions, undoes);
                finished.map_err(|cause| Ok(cause.into()))
            });
        if let Err(failure) = outcome {
            let (refs, kept) = (self.roll_back_git(step), writer.roll_back());
            // If even this fails, the journal stays and is rolled back again before the next scan.
            state.has_journal =
                refs.is_err() || kept.is_err() || self.store.abandon_operation(step).is_err();
            // Whatever raced the write is stored at once.
            let _ = self.take_snapshot(state, ScanMode::Full);
            // That snapshot has tried the rollback a second time.
            let kept =
                if state.has_journal { kept.map_err(half_done)? } else { kept.unwrap_or_default() };
            return Err(match failure.map_err(Error::Git)? {
                Failure::Store(cause) => cause.into(),
                Failure::Disk(path, cause) => Error::Write { path, cause, kept },
                Failure::Obstacle(path, obstacle) => {
                    let kept = kept.into_iter().map(|path| (path, Obstacle::Stale));
                    Error::Blocked(kept.chain([(path, obstacle)]).collect::<BTreeMap<_, _>>())
                }
            });
        }
        state.apply(transitions);
        if !git.changes.is_empty()
            || transitions.iter().any(|it| it.moves(Side::Disk) && it.path.is_git_internal())
        {
            // Should this fail, the next snapshot takes what the operation did in git for an outside change.
            let _ = self.reread_repositories(state);
        }
        if !state.git_losses.is_empty() {
            let _ = self.find_git_losses(state);
        }
        if operation.session.is_some() {
            self.drop_recovery_note(state);
        }
        // The live view may have been folded into the old ledger since the snapshot.
        self.invalidate_live_view(state);
        self.publish(state, transitions.iter().map(|transition| transition.path.clone()).collect());
        Ok(step)
    }

    /// A protected file that grew past the budget, or was made unreadable, has no copy yet, and a write must keep what
    /// it displaces.
    fn save_uncaptured(&self, transitions: &mut [Transition]) -> Result<()> {
        let is_replaced = |it: &&mut Transition| {
            it.before.disk.uncaptured().is_some_and(|it| !it.is_folder)
                && it.after.disk.file().is_some()
        };
        for Transition { path, before, .. } in transitions.iter_mut().filter(is_replaced) {
            let is_unreadable =
                |entry: &Entry| entry.is_uncaptured_for(UncapturedReason::Unreadable);
            if is_unreadable(&before.disk) {
                // If it is not ours, it stays unreadable and the operation stops below.
                let location = on_disk(&self.root, path);
                if let Some(file) = location.symlink_metadata().ok().filter(|it| it.is_file()) {
                    let readable = PermissionsExt::from_mode(capture::mode(&file) | 0o400);
                    let _ = std::fs::set_permissions(location, readable);
                }
            }
            let contents = self.store.content_writer();
            let (found, _) = capture::capture(&on_disk(&self.root, path), Some(&contents))?;
            contents.finish()?;
            if found.entry.file().is_none() {
                let obstacle =
                    if is_unreadable(&found.entry) { Obstacle::Denied } else { Obstacle::Stale };
                return Err(Error::Blocked([(path.clone(), obstacle)].into()));
            }
            *before = Arc::new(FileState { disk: found.entry, ..(**before).clone() });
        }
        Ok(())
    }
}

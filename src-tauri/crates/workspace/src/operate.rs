//! Operations: planned on a fresh snapshot, journalled, written, and only then counted.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use belay_review::{
    Context, Entry, FileState, Obstacle, Plan, RelPath, Selection, SessionId, Side, Texts,
    Transition, Verdict, Viewer,
};
use belay_store::{OperationKind, StepId};

use crate::contents::Contents;
use crate::write::{Failure, Writer};
use crate::{Error, Look, Result, State, Workspace, capture, on_disk};

pub struct Request {
    pub viewer: Viewer,
    pub dry_run: bool,
    pub expect: Option<String>,
    pub others: bool,
    pub skip_conflicts: bool,
}

pub struct Done {
    /// Absent for a dry run, and when there was nothing to do.
    pub operation: Option<StepId>,
    pub summary: String,
    pub plan: Plan,
}

/// An operation as the store records it.
struct Record<'a> {
    session: Option<SessionId>,
    kind: OperationKind,
    summary: &'a str,
    /// The operation that it undoes.
    flips: Option<StepId>,
}

impl Workspace {
    pub fn decide(
        &self,
        request: &Request,
        verdict: Verdict,
        selection: &Selection,
    ) -> Result<Done> {
        let mut state = self.state.lock();
        // Hunks that were named are checked one by one, so the watcher is good enough for them.
        self.take_snapshot(
            &mut state,
            if matches!(selection, Selection::Paths(_)) { Look::Everywhere } else { Look::Watched },
        )?;
        let contents = Contents::stored(self);
        let texts = Texts::new(&contents);
        let mut plan = self.plan(&state, request, &texts, |context| {
            belay_review::decide(context, verdict, selection)
        })?;
        let summary = describe(verdict, &plan);
        let kind =
            if verdict == Verdict::Accept { OperationKind::Accept } else { OperationKind::Revert };
        let record =
            Record { session: Some(request.viewer.session), kind, summary: &summary, flips: None };
        let is_due = !request.dry_run && !plan.transitions.is_empty();
        let operation = is_due
            .then(|| self.carry_out(&mut state, &record, &mut plan.transitions, &texts))
            .transpose()?;
        Ok(Done { operation, summary, plan })
    }

    pub fn undo(&self, request: &Request) -> Result<Done> {
        let mut state = self.state.lock();
        self.take_snapshot(&mut state, Look::Everywhere)?;
        let Some(undone) = self.store.next_to_undo(request.viewer.session)? else {
            return Ok(Done {
                operation: None,
                summary: "Nothing to undo".into(),
                plan: Plan::default(),
            });
        };
        let transitions = self.store.transitions(undone.last_step)?;
        let contents = Contents::stored(self);
        let texts = Texts::new(&contents);
        let mut plan = self.plan(&state, request, &texts, |context| {
            belay_review::undo(context, undone.last_step, &transitions)
        })?;
        let summary = format!("Undone: {}", undone.summary);
        let record = Record {
            session: Some(request.viewer.session),
            kind: OperationKind::Undo,
            summary: &summary,
            flips: Some(undone.step),
        };
        // Recorded even if nothing is left to take back, so that the next undo reaches the operation before it.
        let operation = (!request.dry_run)
            .then(|| self.carry_out(&mut state, &record, &mut plan.transitions, &texts))
            .transpose()?;
        Ok(Done { operation, summary, plan })
    }

    /// Clears the way for the workspace's only open session: accepts what changed outside, and gives the session
    /// what finished ones left pending.
    pub fn welcome(&self, session: SessionId) -> Result<()> {
        let mut state = self.state.lock();
        let contents = Contents::stored(self);
        let texts = Texts::new(&contents);
        let mut record = |kind, summary, plan: &dyn Fn(&State) -> Result<Vec<Transition>>| {
            let mut transitions = plan(&state)?;
            if !transitions.is_empty() {
                self.carry_out(
                    &mut state,
                    &Record { session: None, kind, summary, flips: None },
                    &mut transitions,
                    &texts,
                )?;
            }
            Ok(())
        };
        record(
            OperationKind::AutoAccept,
            "Accepted what had changed outside any session",
            &|state| Ok(belay_review::accept_outside(&state.ledger, &texts)?),
        )?;
        record(
            OperationKind::Handover,
            "Took over the pending changes of finished sessions",
            &|state| Ok(belay_review::hand_over(&state.ledger, session)),
        )
    }

    /// A plan with nothing in its way, without the files that are in the way if the request allows that.
    fn plan(
        &self,
        state: &State,
        request: &Request,
        texts: &Texts,
        plan: impl Fn(&Context) -> belay_review::Result<Plan>,
    ) -> Result<Plan> {
        let mut skip = BTreeSet::new();
        loop {
            let context = Context {
                ledger: &state.ledger,
                viewer: &request.viewer,
                texts,
                others: request.others,
                skip: &skip,
            };
            let mut plan = plan(&context)?;
            if !plan.vanished.is_empty() && !request.skip_conflicts {
                return Err(Error::Vanished(plan.vanished));
            }
            let mut obstacles = std::mem::take(&mut plan.obstacles);
            obstacles.extend(crate::write::obstacles(&self.root, &plan.transitions));
            if obstacles.is_empty() {
                return if request.expect.as_ref().is_none_or(|token| *token == plan.token()) {
                    Ok(plan)
                } else {
                    Err(Error::Unexpected)
                };
            }
            if !request.skip_conflicts || obstacles.keys().all(|path| skip.contains(path)) {
                return Err(Error::Blocked(obstacles));
            }
            skip.extend(obstacles.into_keys());
        }
    }

    fn carry_out(
        &self,
        state: &mut State,
        record: &Record,
        transitions: &mut [Transition],
        texts: &Texts,
    ) -> Result<StepId> {
        self.store_texts(texts, transitions)?;
        self.save_oversized(transitions)?;
        let step = self.store.begin_operation(
            self.id,
            record.session,
            record.kind,
            record.summary,
            transitions,
        )?;
        let writer = Writer::new(&self.root, &self.store, step, transitions);
        let outcome = writer.write().and_then(|()| {
            Ok(self.store.finish_operation(self.id, step, transitions, record.flips)?)
        });
        if let Err(failure) = outcome {
            let kept = writer.roll_back();
            // If even this fails, the journal stays and is rolled back again before the next look.
            state.has_journal = self.store.abandon_operation(step).is_err();
            // Whatever raced the write is stored at once.
            let _ = self.take_snapshot(state, Look::Everywhere);
            return Err(match failure {
                Failure::Store(cause) => cause.into(),
                Failure::Disk(path, cause) => Error::Write { path, cause, kept },
                Failure::Obstacle(path, obstacle) => {
                    let kept = kept.into_iter().map(|path| (path, Obstacle::Stale));
                    Error::Blocked(kept.chain([(path, obstacle)]).collect::<BTreeMap<_, _>>())
                }
            });
        }
        state.apply(transitions);
        state.recovery_note = None;
        self.publish(state, transitions.iter().map(|transition| transition.path.clone()).collect());
        Ok(step)
    }

    /// A protected file that grew past the limit has no copy yet, and a write must keep what it displaces.
    fn save_oversized(&self, transitions: &mut [Transition]) -> Result<()> {
        let is_oversized = |entry: &Entry| entry.uncaptured().is_some() && !entry.is_folder();
        for transition in transitions.iter_mut().filter(|transition| {
            transition.moves(Side::Disk) && is_oversized(&transition.before.disk)
        }) {
            let intake = self.store.intake();
            let (found, _) =
                capture::capture(&on_disk(&self.root, &transition.path), Some(&intake))?;
            intake.finish()?;
            if found.entry.file().is_none() {
                return Err(Error::Blocked([(transition.path.clone(), Obstacle::Stale)].into()));
            }
            transition.before =
                Arc::new(FileState { disk: found.entry, ..(*transition.before).clone() });
        }
        Ok(())
    }

    /// Rolls back whatever operation was being written when the engine died.
    pub(crate) fn recover(&self, state: &mut State) -> Result<()> {
        if !state.has_journal {
            return Ok(());
        }
        for step in self.store.interrupted_operations(self.id)? {
            // An unmounted folder gets its rollback when it is back.
            self.root
                .read_dir()
                .map_err(|cause| Error::Folder { root: self.root.clone(), cause })?;
            let kept = Writer::new(&self.root, &self.store, step, &self.store.transitions(step)?)
                .roll_back();
            self.store.abandon_operation(step)?;
            let names = kept.iter().map(RelPath::to_string).collect::<Vec<_>>().join(", ");
            state.recovery_note = Some(match kept.len() {
                0 => "An operation was interrupted, and has been rolled back.".into(),
                _ => format!(
                    "An operation was interrupted, and has been rolled back except in what had changed since: {names}."
                ),
            });
        }
        state.has_journal = false;
        Ok(())
    }
}

fn describe(verdict: Verdict, plan: &Plan) -> String {
    let (done, verb) =
        if verdict == Verdict::Accept { ("Accepted", "accept") } else { ("Reverted", "revert") };
    let changes = match plan.decided.values().sum() {
        0 => return format!("Nothing to {verb}"),
        1 => "1 change".into(),
        count => format!("{count} changes"),
    };
    match plan.decided.keys().collect::<Vec<_>>()[..] {
        [path] => format!("{done} {changes} in {}", String::from_utf8_lossy(path)),
        ref paths => format!("{done} {changes} in {} files", paths.len()),
    }
}

//! Operations: planned on a fresh snapshot, journalled, written, and only then counted.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use belay_review::{
    Context, Entry, FileState, HunkId, Obstacle, Origin, Plan, Rewrite, Selection, SessionId, Side,
    Texts, Transition, Verdict, Viewer,
};
use belay_store::{Operation, OperationKind, StepId};

use crate::contents::{Bytes, Contents};
use crate::recover::half_done;
use crate::write::{Failure, Writer};
use crate::{Error, Look, Result, State, Turn, Workspace, capture, on_disk};

/// How many files' clashes an explanation has the texts of.
const MAX_EXPLAINED: usize = 200;

pub enum Action<'a> {
    Decide(Verdict, Selection, Vec<Rewrite<'a>>),
    Repair(Rewrite<'a>),
    RevertTurn(u32),
    Restore(u32),
    Undo,
    Redo,
}

pub struct Request {
    pub viewer: Viewer,
    pub dry_run: bool,
    pub expect: Option<String>,
    pub others: bool,
    pub skip_conflicts: bool,
    /// A dry run whose plan keeps its obstacles and clashes.
    pub explain: bool,
    pub choices: BTreeMap<HunkId, bool>,
}

#[derive(Default)]
pub struct Done {
    /// Absent for a dry run, and when there was nothing to do.
    pub operation: Option<StepId>,
    pub summary: String,
    pub plan: Plan,
    /// The texts on either side of the plan's clashes.
    pub texts: Bytes,
}

impl Workspace {
    pub fn operate(&self, request: &Request, action: &Action) -> Result<Done> {
        let mut state = self.lock();
        // Hunks that were named are checked one by one, so the watcher is good enough for them.
        let is_named = matches!(
            action,
            Action::Decide(
                _,
                Selection::Hunks(_) | Selection::Shown(_) | Selection::Lines { .. },
                _
            )
        );
        self.take_snapshot(&mut state, if is_named { Look::Watched } else { Look::Everywhere })?;
        let (session, contents) = (request.viewer.session, Contents::stored(self));
        let texts = Texts::new(&contents);
        let plan = |plan: &dyn Fn(&Context) -> belay_review::Result<Plan>| {
            self.plan(&state, request, &texts, plan)
        };
        let operation =
            |kind, summary, turn| Operation { session: Some(session), kind, summary, turn };
        let (mut plan, operation, flips) = match *action {
            Action::Decide(verdict, ref selection, ref rewrites) => {
                let turn = if let &Selection::Turn(number) = selection {
                    Some(self.turn_row(Turn { session, number })?.number)
                } else {
                    None
                };
                let plan = plan(&|context| {
                    belay_review::decide_with(context, verdict, selection, rewrites)
                })?;
                let kind = if verdict == Verdict::Accept {
                    OperationKind::Accept
                } else {
                    OperationKind::Revert
                };
                let summary = describe(verdict, selection, &plan);
                (plan, operation(kind, summary, turn), None)
            }
            Action::Repair(ref repair) => {
                let (no_hunks, rewrites) =
                    (Selection::Hunks(BTreeSet::new()), std::slice::from_ref(repair));
                let plan = plan(&|context| {
                    belay_review::decide_with(context, Verdict::Revert, &no_hunks, rewrites)
                })?;
                let summary = match plan.transitions.is_empty() {
                    true => "Nothing to repair".into(),
                    false => format!("Repaired {}", repair.path),
                };
                (plan, operation(OperationKind::Repair, summary, None), None)
            }
            Action::RevertTurn(number) => {
                let turn = Turn { session, number };
                let (steps, accepts) = self.turn_history(turn)?;
                let plan = plan(&|context| {
                    belay_review::revert_turn(context, turn.into(), &steps, &accepts)
                })?;
                let summary = if plan.transitions.is_empty() {
                    "Nothing to revert".into()
                } else {
                    format!("Reverted turn {number}")
                };
                (plan, operation(OperationKind::Revert, summary, Some(number)), None)
            }
            Action::Restore(number) => {
                let later = self.steps_after_turn(session, number)?;
                let plan = plan(&|context| belay_review::restore(context, &later))?;
                let summary = match number {
                    _ if plan.transitions.is_empty() => "Nothing to restore".into(),
                    0 => "Restored to before turn 1".into(),
                    _ => format!("Restored to after turn {number}"),
                };
                (plan, operation(OperationKind::Restore, summary, Some(number)), None)
            }
            Action::Undo | Action::Redo => {
                let (flipped, kind, [verb, done]) = match action {
                    Action::Undo => {
                        (self.store.next_to_undo(session)?, OperationKind::Undo, ["undo", "Undone"])
                    }
                    _ => {
                        (self.store.next_to_redo(session)?, OperationKind::Redo, ["redo", "Redone"])
                    }
                };
                let Some(flipped) = flipped else {
                    return Ok(Done { summary: format!("Nothing to {verb}"), ..Done::default() });
                };
                let last = self.kept_step(flipped.last_step)?;
                let plan = plan(&|context| belay_review::undo(context, &last))?;
                (
                    plan,
                    operation(kind, format!("{done}: {}", flipped.summary), None),
                    Some(flipped.step),
                )
            }
        };
        if state.is_cramped {
            plan.left.extend(
                self.view()
                    .pending
                    .keys()
                    .filter(|path| !state.ledger.pending().contains_key(path))
                    .map(|path| path.as_bytes().to_vec()),
            );
        }

        // An undo is recorded even if nothing is left to take back, so that the next one reaches further.
        let is_due = !request.dry_run
            && !request.explain
            && (flips.is_some() || !plan.transitions.is_empty());
        let step = is_due
            .then(|| self.carry_out(&mut state, &operation, flips, &mut plan.transitions, &texts))
            .transpose()?;
        let clashing = plan
            .clashes
            .values()
            .take(MAX_EXPLAINED)
            .flatten()
            .flat_map(|clash| [&clash.current, &clash.wanted]);
        let clashing: BTreeMap<_, _> =
            clashing.filter_map(Entry::text).map(|file| (file.content, file)).collect();
        let texts = clashing
            .into_iter()
            .map(|(id, file)| Ok((id, texts.bytes(file)?)))
            .collect::<Result<_>>()?;
        Ok(Done { operation: step, summary: operation.summary, plan, texts })
    }

    /// Clears the way for the workspace's only open session: accepts what changed outside, and gives the session
    /// what finished ones left pending.
    pub fn welcome(&self, session: SessionId) -> Result<()> {
        let mut state = self.lock();
        self.accept_outside(
            &mut state,
            Origin::Outside,
            "Accepted what had changed outside any session",
        )?;
        self.automatic(
            &mut state,
            OperationKind::Handover,
            "Took over the pending changes of finished sessions",
            |state, _| Ok(belay_review::hand_over(&state.ledger, session)),
        )
    }

    pub(crate) fn accept_outside(
        &self,
        state: &mut State,
        source: Origin,
        summary: &str,
    ) -> Result<()> {
        self.automatic(state, OperationKind::AutoAccept, summary, |state, texts| {
            belay_review::accept_outside(&state.ledger, source, texts)
        })
    }

    fn automatic(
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
            let operation = Operation { session: None, kind, summary: summary.into(), turn: None };
            self.carry_out(state, &operation, None, &mut transitions, &texts)?;
        }
        Ok(())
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
                choices: &request.choices,
            };
            let mut plan = plan(&context)?;
            if !plan.vanished.is_empty() && !request.skip_conflicts {
                return Err(Error::Vanished(plan.vanished));
            }
            let mut obstacles = std::mem::take(&mut plan.obstacles);
            obstacles.extend(crate::write::obstacles(&self.root, &plan.transitions));
            if request.explain {
                plan.obstacles = obstacles;
                return Ok(plan);
            }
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
        operation: &Operation,
        flips: Option<StepId>,
        transitions: &mut [Transition],
        texts: &Texts,
    ) -> Result<StepId> {
        self.store_texts(texts, transitions)?;
        self.save_oversized(transitions)?;
        let step = self.store.begin_operation(self.id, operation, transitions, &[])?;
        let mut writer = Writer::new(&self.root, &self.store, step, transitions);
        let outcome = writer.write().and_then(|()| {
            Ok(self.store.finish_operation(self.id, step, transitions, &[], flips)?)
        });
        if let Err(failure) = outcome {
            let kept = writer.roll_back();
            // If even this fails, the journal stays and is rolled back again before the next look.
            state.has_journal = kept.is_err() || self.store.abandon_operation(step).is_err();
            // Whatever raced the write is stored at once.
            let _ = self.take_snapshot(state, Look::Everywhere);
            // That snapshot has tried the rollback a second time.
            let kept =
                if state.has_journal { kept.map_err(half_done)? } else { kept.unwrap_or_default() };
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
        if operation.session.is_some() {
            self.drop_recovery_note(state);
        }
        // The live view may have been folded into the old ledger since the snapshot.
        state.live.clear();
        self.watcher.signal.mark(state.found.keys().cloned());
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
}

fn describe(verdict: Verdict, selection: &Selection, plan: &Plan) -> String {
    let (done, verb) =
        if verdict == Verdict::Accept { ("Accepted", "accept") } else { ("Reverted", "revert") };
    let changes = match plan.decided.values().sum::<usize>() {
        _ if plan.transitions.is_empty() => return format!("Nothing to {verb}"),
        _ if let Selection::Turn(number) = selection => return format!("{done} turn {number}"),
        _ if let Selection::Lines { old, new, .. } = selection => match old.len() + new.len() {
            1 => "1 line".into(),
            count => format!("{count} lines"),
        },
        1 => "1 change".into(),
        count => format!("{count} changes"),
    };
    match plan.decided.keys().collect::<Vec<_>>()[..] {
        [path] => format!("{done} {changes} in {}", String::from_utf8_lossy(path)),
        ref paths => format!("{done} {changes} in {} files", paths.len()),
    }
}

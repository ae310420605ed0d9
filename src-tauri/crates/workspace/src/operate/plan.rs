//! Asks the review model and git what an operation would do, and what stands in its way.

use std::collections::BTreeSet;

use belay_ids::{SessionId, StepId};
use belay_review::{Context, KeptReason, Obstacle, Plan, RelPath, Selection, Texts, Verdict};
use belay_store::{Operation, OperationKind, OperationRow};

use super::{Action, Request};
use crate::{Error, GitPlan, Result, State, Turn, Workspace};

pub(super) struct Planned {
    pub plan: Plan,
    pub git: GitPlan,
    pub operation: Operation,
    /// The operation that it undoes or redoes.
    pub undoes: Option<StepId>,
}

impl Workspace {
    pub(super) fn plan_action(
        &self,
        state: &mut State,
        request: &Request,
        action: &Action,
        texts: &Texts,
    ) -> Result<Planned> {
        let session = request.reviewer.session;
        let planned = |plan, kind, summary, turn| {
            let operation = Operation { turn, ..Operation::new(Some(session), kind, summary) };
            Planned { plan, git: GitPlan::default(), operation, undoes: None }
        };
        Ok(match *action {
            Action::Decide(verdict, ref selection, ref rewrites) => {
                let turn = match *selection {
                    Selection::Turn(number) => {
                        Some(self.turn_row(Turn { session, number })?.number)
                    }
                    _ => None,
                };
                let plan = self.plan(state, request, texts, |context| {
                    belay_review::decide(context, verdict, selection, rewrites)
                })?;
                let summary = describe(verdict, &plan, |count| match selection {
                    Selection::Turn(number) => format!("turn {number}"),
                    Selection::Lines { old, new, .. } => {
                        format!("{} in {}", counted(old.len() + new.len(), "line"), files(&plan))
                    }
                    _ => format!("{} in {}", counted(count, "change"), files(&plan)),
                });
                planned(plan, kind_of(verdict), summary, turn)
            }
            Action::Transfer(verdict, ref transfers, ref what) => {
                let plan = self.plan(state, request, texts, |context| {
                    belay_review::transfer(context, verdict, transfers)
                })?;
                let summary = describe(verdict, &plan, |_| format!("{what} in {}", files(&plan)));
                planned(plan, kind_of(verdict), summary, None)
            }
            Action::Repair(ref repair) => {
                let (no_hunks, rewrites) =
                    (Selection::Hunks(BTreeSet::new()), std::slice::from_ref(repair));
                let plan = self.plan(state, request, texts, |context| {
                    belay_review::decide(context, Verdict::Revert, &no_hunks, rewrites)
                })?;
                let summary = match plan.transitions.is_empty() {
                    true => "Nothing to repair".into(),
                    false => format!("Repaired {}", repair.path),
                };
                planned(plan, OperationKind::Repair, summary, None)
            }
            Action::Edit(ref edit) => {
                let plan = self.plan(state, request, texts, |context| {
                    belay_review::edit_file(context, edit)
                })?;
                let summary = match plan.transitions.is_empty() {
                    true => "Nothing was changed".into(),
                    false => format!("Edited {}", edit.path),
                };
                planned(plan, OperationKind::Edit, summary, None)
            }
            Action::RevertTurn(number) => {
                let history = self.turn_history(Turn { session, number })?;
                let steps: BTreeSet<_> = history.steps.iter().map(|step| step.id).collect();
                let changes = self.git_changes(&steps)?;
                let before = steps.first().map_or(StepId::ZERO, |first| first.previous());
                self.restore_objects(state, &changes, before)?;
                let plan = self.plan(state, request, texts, |context| {
                    belay_review::revert_turn(context, &history)
                })?;
                let git =
                    self.plan_git(state, changes, &plan.transitions, |git, changes, now| {
                        git.plan_revert(changes, now, request.keep_commits)
                    })?;
                let is_whole = plan.left.is_empty() && git.conflicts.is_empty();
                let summary =
                    match (plan.transitions.is_empty() && git.changes.is_empty(), is_whole) {
                        (true, true) => "Nothing to revert".into(),
                        (true, false) => "Nothing was reverted".into(),
                        (false, true) => format!("Reverted turn {number}"),
                        (false, false) => format!("Reverted part of turn {number}"),
                    };
                let mut planned = planned(plan, OperationKind::Revert, summary, Some(number));
                planned.operation.is_whole = Some(is_whole);
                Planned { git, ..planned }
            }
            Action::Restore(number) => {
                let later = self.steps_after_turn(session, number)?;
                let plan = self.plan(state, request, texts, |context| {
                    belay_review::restore(context, &later)
                })?;
                let summary = match number {
                    _ if plan.transitions.is_empty() && !plan.kept.is_empty() => {
                        "Nothing was restored".into()
                    }
                    _ if plan.transitions.is_empty() => "Nothing to restore".into(),
                    0 => "Restored to before turn 1".into(),
                    _ => format!("Restored to after turn {number}"),
                };
                planned(plan, OperationKind::Restore, summary, Some(number))
            }
            Action::Mine(ref paths) => {
                let plan = self.plan(state, request, texts, |context| {
                    belay_review::declare_mine(context, paths)
                })?;
                let summary = match plan.transitions.is_empty() {
                    true => "Nothing there is an agent's".into(),
                    false => format!("Marked the changes in {} as yours", files(&plan)),
                };
                planned(plan, OperationKind::Mine, summary, None)
            }
            Action::Undo(_) | Action::Redo => {
                let target = match *action {
                    Action::Undo(Some(step)) => self.to_undo(session, step)?,
                    Action::Undo(None) => self.store.next_to_undo(session)?,
                    _ => self.store.next_to_redo(session)?,
                };
                let (kind, verb, done) = match action {
                    Action::Redo => (OperationKind::Redo, "redo", "Redone"),
                    _ => (OperationKind::Undo, "undo", "Undone"),
                };
                let Some(target) = target else {
                    return Ok(planned(Plan::default(), kind, format!("Nothing to {verb}"), None));
                };
                let last = self.load_unexpired_step(target.last_step)?;
                let changes = self.git_changes(&[last.id].into())?;
                self.restore_objects(state, &changes, last.id)?;
                let plan =
                    self.plan(state, request, texts, |context| belay_review::undo(context, &last))?;
                let git =
                    self.plan_git(state, changes, &plan.transitions, |git, changes, now| {
                        git.plan_undo(&changes[0], now)
                    })?;
                let summary = format!("{done}: {}", target.summary);
                Planned { git, undoes: Some(target.step), ..planned(plan, kind, summary, None) }
            }
        })
    }

    /// Nothing if it has been undone already.
    fn to_undo(&self, session: SessionId, step: StepId) -> Result<Option<OperationRow>> {
        let own =
            |row: belay_store::StepRow| row.operation.filter(|it| it.session == Some(session));
        let named = self.store.step(step)?.and_then(own).ok_or(Error::NoOperation)?;
        let operation = match named.kind {
            OperationKind::Undo => return Err(Error::NoOperation),
            // A redo stands for what it did again, until that is undone once more.
            OperationKind::Redo => self
                .store
                .steps(self.id, StepId::ZERO)?
                .into_iter()
                .filter_map(own)
                .find(|it| it.last_step == step && it.step != step),
            _ => Some(named),
        };
        Ok(operation.filter(|it| !it.undone))
    }

    /// A plan with nothing in its way, without the files that are in the way if the request allows that.
    fn plan(
        &self,
        state: &State,
        request: &Request,
        texts: &Texts,
        plan: impl Fn(&Context) -> belay_review::Result<Plan>,
    ) -> Result<Plan> {
        let (mut skip, mut in_use) = (BTreeSet::new(), BTreeSet::new());
        loop {
            let context = Context {
                ledger: &state.ledger,
                reviewer: &request.reviewer,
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
            // A server's ignored log must not stand in the way of everything else.
            let is_left = |(path, obstacle): &(&RelPath, &Obstacle)| {
                use Obstacle::{HardLinked, Mounted, OpenForWriting};
                let is_in_use = matches!(obstacle, OpenForWriting | Mounted | HardLinked);
                is_in_use && state.ignored.contains(*path) && !skip.contains(*path)
            };
            let left: Vec<_> =
                obstacles.iter().filter(is_left).map(|(path, _)| path.clone()).collect();
            if !left.is_empty() {
                skip.extend(left.iter().cloned());
                in_use.extend(left);
                continue;
            }
            in_use.iter().for_each(|path| {
                plan.keep(path.label(state.ledger.state(path).disk.is_folder()), KeptReason::InUse)
            });
            if request.explain {
                plan.obstacles = obstacles;
                return Ok(plan);
            }
            if obstacles.is_empty() {
                let is_expected =
                    request.expect.as_ref().is_none_or(|token| *token == plan.token());
                return if is_expected { Ok(plan) } else { Err(Error::Unexpected) };
            }
            if !request.skip_conflicts || obstacles.keys().all(|path| skip.contains(path)) {
                return Err(Error::Blocked(obstacles));
            }
            skip.extend(obstacles.into_keys());
        }
    }
}

fn kind_of(verdict: Verdict) -> OperationKind {
    if verdict == Verdict::Accept { OperationKind::Accept } else { OperationKind::Revert }
}

/// `what` is given the number of changes that are decided.
fn describe(verdict: Verdict, plan: &Plan, what: impl Fn(usize) -> String) -> String {
    let (done, verb) =
        if verdict == Verdict::Accept { ("Accepted", "accept") } else { ("Reverted", "revert") };
    match (plan.transitions.is_empty(), plan.kept.is_empty()) {
        (true, false) => "Nothing was reverted".into(),
        (true, true) => format!("Nothing to {verb}"),
        (false, _) => format!("{done} {}", what(plan.decided.values().sum())),
    }
}

fn counted(count: usize, noun: &str) -> String {
    format!("{count} {noun}{}", if count == 1 { "" } else { "s" })
}

fn files(plan: &Plan) -> String {
    match plan.decided.keys().collect::<Vec<_>>()[..] {
        [path] => String::from_utf8_lossy(path).into(),
        ref paths => format!("{} files", paths.len()),
    }
}

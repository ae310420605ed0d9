//! Operations, planned on a fresh snapshot.

mod execute;
mod plan;

use std::collections::{BTreeMap, BTreeSet};

use belay_ids::StepId;
use belay_review::{
    Entry, HunkId, Plan, RelPath, Reviewer, Rewrite, Selection, Side, Texts, Transfers, Verdict,
};
use belay_store::OperationKind;

use self::plan::Planned;
use crate::contents::{Bytes, Contents};
use crate::{Error, GitPlan, Result, ScanMode, State, Turn, Workspace};

/// How many files' conflict regions an explanation has the texts of, which are all held in memory.
const MAX_EXPLAINED: usize = 200;
/// A revert goes on when it has opened a folder or brought back a repository, which may hold another.
const MAX_ROUNDS: usize = 4;

pub enum Action<'a> {
    Decide(Verdict, Selection, Vec<Rewrite<'a>>),
    /// With what it is about, for its summary.
    Transfer(Verdict, Transfers, String),
    Repair(Rewrite<'a>),
    Edit(Rewrite<'a>),
    RevertTurn(u32),
    Restore(u32),
    Mine(BTreeSet<RelPath>),
    /// This operation, or else the newest.
    Undo(Option<StepId>),
    Redo,
}

#[derive(Clone)]
pub struct Request {
    pub reviewer: Reviewer,
    pub dry_run: bool,
    /// The token of a dry run. The operation is refused if it would now decide anything else.
    pub expect: Option<String>,
    pub others: bool,
    pub skip_conflicts: bool,
    /// Where a branch has moved again, keeps the commits that the turn lost on a new one.
    pub keep_commits: bool,
    /// A dry run whose plan keeps its obstacles and conflict regions.
    pub explain: bool,
    pub choices: BTreeMap<HunkId, bool>,
}

#[derive(Default)]
pub struct OperationResult {
    /// Absent for a dry run, and when there was nothing to do.
    pub operation: Option<StepId>,
    pub summary: String,
    pub plan: Plan,
    pub git: GitPlan,
    /// The texts on either side of the plan's conflict regions.
    pub texts: Bytes,
}

impl Workspace {
    pub fn operate(&self, request: &Request, action: &Action) -> Result<OperationResult> {
        let mut state = self.lock();
        use Selection::{Hunks, Lines, Shown};
        let is_named = matches!(
            action,
            Action::Decide(_, Hunks(_) | Shown(_) | Lines { .. }, _)
                | Action::Transfer(..)
                | Action::Edit(_)
        );
        // Hunks that were named are checked one by one, so the watcher is good enough for them.
        let mode = if is_named { ScanMode::Incremental } else { ScanMode::Full };
        self.take_snapshot(&mut state, mode)?;
        let mut done = self.operate_once(&mut state, request, action)?;

        let request = Request { expect: None, skip_conflicts: true, ..request.clone() };
        let mut round = 0..done.plan.transitions.len();
        for _ in 1..MAX_ROUNDS {
            let written = done.plan.transitions[round].iter().filter(|it| it.moves(Side::Disk));
            let opened: BTreeSet<_> = written
                .map(|it| it.path.clone())
                .filter(|it| state.closed_folders.contains_key(it))
                .collect();
            if done.operation.is_none() || (opened.is_empty() && !done.git.is_unfinished) {
                break;
            }
            let inside = Action::Decide(Verdict::Revert, Selection::Paths(opened), Vec::new());
            let action = match action {
                Action::Decide(..) => &inside,
                Action::RevertTurn(_) | Action::Restore(_) => action,
                _ => break,
            };
            self.take_snapshot(&mut state, ScanMode::Full)?;
            let OperationResult { mut plan, mut git, .. } =
                self.operate_once(&mut state, &request, action)?;
            round =
                done.plan.transitions.len()..done.plan.transitions.len() + plan.transitions.len();
            done.plan.transitions.append(&mut plan.transitions);
            done.plan.left.append(&mut plan.left);
            done.plan.kept.append(&mut plan.kept);
            done.git.notes.append(&mut git.notes);
            done.git.is_unfinished = git.is_unfinished;
        }
        done.plan.transitions.sort_by(|one, other| one.path.cmp(&other.path));
        Ok(done)
    }

    fn operate_once(
        &self,
        state: &mut State,
        request: &Request,
        action: &Action,
    ) -> Result<OperationResult> {
        let contents = Contents::stored(self);
        let texts = Texts::new(&contents);
        let is_real = !request.dry_run && !request.explain;
        let Planned { mut plan, mut git, mut operation, undoes } =
            self.plan_action(state, request, action, &texts)?;
        if !request.explain && !git.conflicts.is_empty() {
            if !request.skip_conflicts {
                return Err(Error::GitBlocked(git.conflicts));
            }
            for conflict in std::mem::take(&mut git.conflicts) {
                plan.left.insert(conflict.path.label(true));
                git.notes.push(conflict.message);
            }
        }
        if state.is_low_on_disk {
            let view = self.view();
            let unsaved =
                view.pending.keys().filter(|path| !state.ledger.pending().contains_key(path));
            plan.left.extend(unsaved.map(|path| path.as_bytes().to_vec()));
        }

        // An undo is recorded even if nothing is left to take back, so that the next one reaches further.
        let is_due = is_real
            && (undoes.is_some() || !plan.transitions.is_empty() || !git.changes.is_empty());
        let step = is_due
            .then(|| self.execute(state, &operation, undoes, (&mut plan.transitions, &git), &texts))
            .transpose()?;
        let is_meant = |turn: Turn| {
            turn.session == request.reviewer.session
                && match action {
                    Action::Decide(Verdict::Accept, Selection::Turn(number), _) => {
                        turn.number == *number
                    }
                    Action::Decide(Verdict::Accept, Selection::Paths(paths), _) => {
                        paths.contains(&RelPath::default())
                    }
                    // The user has put the refs back themselves.
                    Action::RevertTurn(number) => {
                        turn.number == *number
                            && !git.is_unfinished
                            && !plan.left.iter().any(|it| it.ends_with(b".git/"))
                    }
                    _ => false,
                }
        };
        if is_real
            && self.accept_git_losses(state, is_meant)?
            && step.is_none()
            && operation.kind == OperationKind::Accept
        {
            operation.summary = "Accepted what was done in git".into();
        }

        let regions = plan.regions.values().take(MAX_EXPLAINED).flatten();
        let sides = regions.flat_map(|it| [&it.current, &it.wanted]).filter_map(Entry::text);
        let sides: BTreeMap<_, _> = sides.map(|file| (file.content, file)).collect();
        let texts = sides.into_iter().map(|(id, file)| Ok((id, texts.bytes(file)?)));
        let texts = texts.collect::<Result<_>>()?;
        Ok(OperationResult { operation: step, summary: operation.summary, plan, git, texts })
    }
}

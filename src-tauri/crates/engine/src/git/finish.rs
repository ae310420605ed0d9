//! The end of a session: what is accepted is committed, the branch merged or kept, and the worktree tidied away.

pub mod preview;
pub mod progress;

use std::collections::{BTreeSet, HashMap};
use std::sync::Arc;
use std::sync::atomic::AtomicBool;

use belay_git::Repository;
use belay_ids::SessionId;
use belay_protocol::finish::{Finish, FinishCommit, FinishStep as Step, Finished};
use belay_protocol::git::RemovedWorktree;
use belay_protocol::review::OperationOptions;
use belay_protocol::{Error, ErrorCode};
use belay_store::{SessionRow, Status, Store};
use derive_new::new;
use parking_lot::Mutex;
use preview::Preview;
use progress::Progress;

use super::Git;
use super::commit::CommitRequest;
use super::compare::{MergeBlockers, Reason};
use super::merge::merge;
use super::pending_hooks::Access;
use super::worktree::managed::ManagedWorktree;
use super::worktree::{BusyWorktree, Worktrees};
use crate::events::Events;
use crate::failure::{Failure, Result, failure, names};
use crate::lifecycle::Lifecycle;
use crate::sessions::Sessions;
use crate::terminals::Terminals;

#[derive(new)]
pub struct Finisher {
    store: &'static Store,
    events: &'static Events,
    sessions: &'static Sessions,
    terminals: &'static Terminals,
    lifecycle: &'static Lifecycle,
    git: &'static Git,
    worktrees: &'static Worktrees,
    /// The sessions that are being finished, each with the flag that cancels that.
    #[new(default)]
    running: Mutex<HashMap<SessionId, Arc<AtomicBool>>>,
}

impl Finisher {
    pub fn finish(&self, call: Finish) -> Result<Finished> {
        let session = self.sessions.get(call.session)?;
        // Now, because completing would refuse it only after the merge.
        self.terminals.refuse_runs(&session)?;
        // What it is to take back may be accepted, and would land first.
        if self.store.held_reverts(session.id)?.iter().any(|held| held.problem.is_none()) {
            let hint =
                "Nothing was changed. Let the turn end, or make or cancel that revert first.";
            return Err(failure(ErrorCode::Busy, "A revert is waiting for the turn to end.", hint));
        }
        let managed = ManagedWorktree::containing(self.git, &session.folder, call.env.clone())?;
        let row = self.store.worktree_around(&session.folder)?;
        if let Some(row) = row.filter(|_| call.merge && managed.is_none()) {
            let message = format!("The worktree {} is gone.", row.path.display());
            let hint = format!(
                "Nothing was changed. If its branch {} is still there, merge that with git.",
                row.branch
            );
            return Err(failure(ErrorCode::NotFound, message, hint));
        }
        if call.merge && managed.as_ref().is_none_or(|managed| managed.row.target.is_none()) {
            let message = "This session has no branch to merge into.";
            return Err(failure(ErrorCode::Invalid, message, "Finish it without a merge."));
        }
        let repository = self.git.repository(&session.folder, call.env.clone());
        let repository = repository.filter(|_| session.folder.is_dir());
        let removes = call.remove && managed.is_some();
        let steps = [
            // The review goes with the worktree, so a branch that is kept is compared too.
            (Step::Look, call.merge || removes),
            (Step::Commit, call.commit.is_some() && repository.is_some()),
            (Step::Compare, call.merge),
            (Step::Merge, call.merge),
            (Step::Complete, true),
            (Step::Remove, removes),
        ];
        let steps =
            steps.into_iter().filter_map(|(step, is_taken)| is_taken.then_some(step)).collect();
        let mut progress = Progress::begin(self, session.id, steps)?;
        let job = Job { finisher: self, git: self.git, session, managed, repository, call };
        let outcome = job.run(&mut progress);
        progress.end(outcome)
    }
}

struct Job<'a> {
    finisher: &'a Finisher,
    git: &'a Git,
    session: SessionRow,
    managed: Option<ManagedWorktree>,
    repository: Option<Repository>,
    call: Finish,
}

impl Job<'_> {
    fn run(&self, progress: &mut Progress) -> Result<Finished> {
        let Self { finisher, session, call, .. } = self;
        let mut report = Finished::default();
        let _busy =
            self.managed.as_ref().map(|it| BusyWorktree::new(finisher.worktrees, &it.row.path));
        let mut allowed = MergeBlockers::new();
        if let Some(managed) = self.managed.as_ref().filter(|_| progress.enter_step(Step::Look)) {
            allowed = self.try_commit(managed)?;
        }
        progress.refuse_if_cancelled()?;
        let committing = self.repository.as_ref().zip(call.commit.as_ref());
        if let Some((repository, commit)) = committing.filter(|_| progress.enter_step(Step::Commit))
        {
            self.commit(repository, commit, progress, &mut report)?;
        }
        progress.refuse_if_cancelled()?;
        if let Some(managed) = self.managed.as_ref().filter(|_| progress.enter_step(Step::Compare))
        {
            report.merged = self.merge(managed, &allowed, progress)?;
        }
        progress.enter_step(Step::Complete);
        finisher.lifecycle.set_status(&finisher.sessions.get(session.id)?, Status::Completed)?;
        progress.done += "The session is completed. ";
        if let Some(managed) = self.managed.as_ref().filter(|_| progress.enter_step(Step::Remove)) {
            match managed.remove(self.git, &call.discard) {
                Ok(RemovedWorktree { kept_branch }) => {
                    report.removed = true;
                    progress.done += &match kept_branch {
                        None => "Removed the worktree and its branch.".into(),
                        Some(branch) => format!("Removed the worktree, and kept {branch}."),
                    };
                }
                Err(Failure(error)) => report.kept = Some(error.message),
            }
        }
        Ok(Finished { summary: progress.done.trim_end().into(), ..report })
    }

    /// Tries the commit out, so that a branch that will be refused is left as it is. Gives what the user lets through.
    fn try_commit(&self, managed: &ManagedWorktree) -> Result<MergeBlockers> {
        let Finish { commit, expect, unreviewed, .. } = &self.call;
        let Some(preview) = Preview::new(self.git, &self.session, managed, commit.as_ref())? else {
            return Ok(MergeBlockers::new());
        };
        if expect.is_some() && *expect != Some(preview.token()?) {
            let message = "The branch has changed since it was shown.";
            let hint = "Nothing was changed. Look at it again.";
            return Err(failure(ErrorCode::Stale, message, hint));
        }
        // Then the commit is refused, and says better why.
        let is_stuck =
            preview.has_conflicts && commit.as_ref().is_some_and(|it| !it.skip_conflicts);
        if *unreviewed != Some(true) && !is_stuck {
            refuse(managed, &preview.blockers, "Nothing was changed.")?;
        }
        Ok(if *unreviewed == Some(true) { preview.blockers } else { MergeBlockers::new() })
    }

    fn commit(
        &self,
        repository: &Repository,
        commit: &FinishCommit,
        progress: &mut Progress,
        report: &mut Finished,
    ) -> Result<()> {
        let FinishCommit { message, others, secrets, skip_conflicts, expect } = commit.clone();
        let options = &OperationOptions { others, skip_conflicts, expect, ..Default::default() };
        let cancelled = &*progress.cancelled.clone();
        let request = CommitRequest { message: message.as_deref(), options, secrets, cancelled };
        let made = self.git.commit_accepted(&self.session, repository, &request)?;
        if made.commit.is_some() {
            progress.done += &format!("{}. ", made.summary);
        }
        (report.commit, report.output) = (made.commit, made.output);
        Ok(())
    }

    /// A hook or the agent may have changed the branch since the first look. What is merged is the commit compared here.
    fn merge(
        &self,
        managed: &ManagedWorktree,
        allowed: &MergeBlockers,
        progress: &mut Progress,
    ) -> Result<bool> {
        let target = managed.row.target.as_deref().unwrap_or_default();
        let lock = super::lock_of(&managed.row.repository);
        let _locked = lock.lock();
        for checkout in managed.checkout.checkout_of(target)?.iter().chain([&managed.checkout]) {
            self.git.refuse_pending_hooks(checkout, Access::Writing, "Nothing was merged.")?;
        }
        let Some(mut preview) = Preview::new(self.git, &self.session, managed, None)? else {
            let message =
                format!("The branch {target} no longer exists, or this one has no commit.");
            return Err(failure(ErrorCode::NotFound, message, "Finish it without a merge."));
        };
        preview.blockers.retain(|name, _| !allowed.contains_key(name));
        refuse(managed, &preview.blockers, "Nothing was merged.")?;
        progress.refuse_if_cancelled()?;
        progress.enter_step(Step::Merge);
        let is_merged = merge(&managed.checkout, &preview.sides.work, target)?;
        if is_merged {
            progress.done += &format!("Merged into {target}. ");
        }
        Ok(is_merged)
    }
}

/// `outcome` says what was not done.
fn refuse(managed: &ManagedWorktree, blockers: &MergeBlockers, outcome: &str) -> Result<()> {
    let reasons: BTreeSet<_> = blockers.values().collect();
    if reasons.is_empty() {
        return Ok(());
    }
    let advice = match reasons.first() {
        Some(Reason::Pending) => "Accept or revert it first",
        Some(Reason::Reverted) => "Commit the files as they should be",
        Some(Reason::DropsTargetsWork) => "Have that work put back, by undo if a revert took it",
        Some(Reason::Withdrawn) => "Move the branch onto the base with `git rebase --onto`",
        _ => "Take it out of the branch with git",
    };
    let sentences = reasons.into_iter().map(|reason| {
        let files = blockers.iter().filter(|(_, it)| *it == reason).map(|(name, _)| name);
        let each = if files.clone().count() > 1 { "each " } else { "" };
        format!(" {}: {each}{}.", names(files), reason.words())
    });
    let message = format!(
        "The branch holds work that you have not accepted.{}",
        String::from_iter(sentences)
    );
    let hint = format!("{outcome} {advice}, or let it through with --allow-unreviewed.");
    let paths = blockers.keys().map(|name| managed.shown(name)).collect();
    Err(Error::new(ErrorCode::Conflict, message, hint).with_paths(paths).into())
}

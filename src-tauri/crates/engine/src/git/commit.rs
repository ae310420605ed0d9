//! Drafts and makes the commit of a session's accepted work.

use std::collections::BTreeSet;
use std::sync::atomic::AtomicBool;

use belay_git::Repository;
use belay_protocol::commit::*;
use belay_protocol::review::OperationOptions;
use belay_protocol::words::counted;
use belay_protocol::{Error, ErrorCode, OsText};
use belay_review::RelPath;
use belay_store::SessionRow;
use belay_workspace::ScanMode;

use super::Git;
use super::patches::patches;
pub use super::plan::Consent;
use super::plan::{Plan, Planned, Reason};
use super::record::{Request, record, tidy_up, wait_for_index};
use super::stage::stage;
use super::unreviewed::{Triggers, Use};
use crate::fault::{Fault, Result, fault, names, wire};

/// How a commit is to be made.
pub struct Order<'a> {
    /// Without one, the drafted message is used.
    pub message: Option<&'a str>,
    pub options: &'a OperationOptions,
    /// Lets in the files that add what looks like a secret.
    pub secrets: bool,
    /// Ends git and its hooks once it is set.
    pub given_up: &'a AtomicBool,
}

impl Git {
    pub fn draft(
        &self,
        GetCommitDraft { session, others, secrets }: GetCommitDraft,
    ) -> Result<Option<CommitDraft>> {
        let session = self.sessions.get(session)?;
        let Some(repository) = self.repository(&session.folder, None) else { return Ok(None) };
        self.draft_accepted(&session, &repository, Consent { others, secrets }).map(Some)
    }

    pub fn commit(
        &self,
        Commit { session, message, options, secrets, env }: Commit,
        cancelled: &AtomicBool,
    ) -> Result<Committed> {
        let session = self.sessions.get(session)?;
        let repository =
            self.repository(&session.folder, env).ok_or_else(|| no_repository(&session.folder))?;
        let order =
            Order { message: Some(&message), options: &options, secrets, given_up: cancelled };
        self.commit_accepted(&session, &repository, &order)
    }

    /// What a commit that skips its conflicts would hold, with its diff. It writes nothing to the repository.
    pub fn draft_accepted(
        &self,
        session: &SessionRow,
        repository: &Repository,
        consent: Consent,
    ) -> Result<CommitDraft> {
        let _pause = self.store.pause_cleanup();
        let mut plan = self.plan(session, repository, consent, Use::Reading)?;
        let trial = plan.scratch.trial.clone();
        stage(self.store, &trial, &mut plan)?;
        let mut draft = describe(&plan, self.draft_message(session, &plan)?);
        if !plan.files.is_empty() {
            let head = trial.or_empty(plan.survey.head.as_deref())?;
            draft.patches = patches(&trial, &["diff-index", "--cached", &head])?;
        }
        Ok(draft)
    }

    /// Commits the session's accepted work. It takes the checkout's lock, so the caller must not hold that.
    pub fn commit_accepted(
        &self,
        session: &SessionRow,
        repository: &Repository,
        order: &Order,
    ) -> Result<Committed> {
        let Order { message, options, secrets, given_up } = *order;
        if message.is_some_and(|message| message.trim().is_empty()) {
            return Err(fault(
                ErrorCode::Invalid,
                "The commit's message is empty.",
                "Say what it changes.",
            ));
        }
        let lock = super::lock_of(&repository.top);
        let _turn = lock.lock();
        let hold = self.store.pause_cleanup();
        let consent = Consent { others: options.others, secrets };
        let mut plan = self.plan(session, repository, consent, Use::Writing)?;
        if !options.skip_conflicts {
            refuse_conflicts(&plan)?;
        }
        if options.expect.as_ref().is_some_and(|token| *token != plan.token) {
            let message = "What would be committed has changed since it was shown.";
            return Err(fault(
                ErrorCode::Stale,
                message,
                "Nothing was committed. Look at it again.",
            ));
        }
        let own = if options.dry_run { &plan.scratch.trial } else { &plan.scratch.own }.clone();
        let restaged = stage(self.store, &own, &mut plan)?;
        drop(hold);

        let drafted = || self.draft_message(session, &plan);
        let draft = describe(&plan, message.map_or_else(drafted, |given| Ok(given.into()))?);
        let place = draft
            .branch
            .as_ref()
            .map_or("on a detached HEAD".into(), |branch| format!("to {branch}"));
        let mut summary = match plan.files.len() {
            0 => "Nothing to commit".into(),
            count => format!("Committed {} {place}", counted(count, "file")),
        };
        let (mut commit, mut output) = (None, String::new());
        if !options.dry_run {
            if !plan.files.is_empty() {
                wait_for_index(&plan.survey.layout)?;
                let request =
                    Request { message: &draft.message, others: options.others, restaged, given_up };
                let (id, said) = record(repository, &plan, request)?;
                summary += &format!(" as {id:.7}");
                (commit, output) = (Some(id), said);
            }
            tidy_up(self.store, session.id, repository.clone(), plan, commit.clone());
        }
        Ok(Committed { commit, summary, draft, output })
    }

    fn plan(
        &self,
        session: &SessionRow,
        repository: &Repository,
        consent: Consent,
        usage: Use,
    ) -> Result<Plan> {
        if session.is_open() {
            // What goes in is the baseline, which no write that the watcher missed can change.
            self.sessions.workspace(session)?.snapshot(ScanMode::Incremental)?;
        }
        let survey = repository.survey()?;
        let triggers =
            Triggers::new(&repository.top, survey.layout.clone(), &survey.settings, usage);
        self.refuse_triggers(&triggers, "Nothing was committed.")?;
        Plan::new(self, session, repository, survey, consent)
    }
}

pub fn no_repository(folder: &std::path::Path) -> Fault {
    let message = format!("{} is not in a git repository.", folder.display());
    fault(ErrorCode::NotFound, message, "Make it one with `git init`.")
}

fn describe(plan: &Plan, message: String) -> CommitDraft {
    let file = |file: &Planned| CommitFile {
        path: OsText(file.path.as_bytes().into()),
        is_added: file.is_added,
        is_deleted: file.committed.is_none(),
    };
    let left = |(path, reason): (&RelPath, &Reason)| LeftOut {
        path: OsText(path.as_bytes().into()),
        reason: reason.words().into(),
        is_conflict: reason.is_conflict(),
    };
    CommitDraft {
        message,
        branch: plan.survey.branch.clone(),
        files: plan.files.iter().map(file).collect(),
        patches: Vec::new(),
        left: plan.left.iter().map(left).collect(),
        with_others: plan.with_others as u32,
        with_secrets: plan.with_secrets as u32,
        token: plan.token.clone(),
    }
}

fn refuse_conflicts(plan: &Plan) -> Result<()> {
    let conflicts = || plan.left.iter().filter(|(_, reason)| reason.is_conflict());
    let reasons: BTreeSet<_> = conflicts().map(|(_, reason)| *reason).collect();
    if reasons.is_empty() {
        return Ok(());
    }
    let sentence = |reason: &Reason| {
        let paths = conflicts().filter(|(_, it)| *it == reason).map(|(path, _)| path);
        format!("{}: {}.", names(paths), reason.words())
    };
    let message = reasons.iter().map(sentence).collect::<Vec<_>>().join("\n");
    let ways: BTreeSet<_> = reasons.iter().filter_map(|reason| reason.way_on()).collect();
    let hint = ["Nothing was committed. --skip-conflicts goes on without these files."];
    let hint = hint.into_iter().chain(ways).collect::<Vec<_>>().join(" ");
    Err(Error::new(ErrorCode::Conflict, message, hint)
        .with_paths(wire(conflicts().map(|it| it.0)))
        .into())
}

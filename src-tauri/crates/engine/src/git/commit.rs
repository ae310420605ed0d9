//! Drafts and makes the commit of a session's accepted work.

use std::collections::BTreeSet;
use std::sync::atomic::AtomicBool;

use belay_git::{CommitBuilder, Patch, Repository};
use belay_ids::SessionId;
use belay_protocol::commit::*;
use belay_protocol::review::OperationOptions;
use belay_protocol::words::counted;
use belay_protocol::{ErrorCode, OsText};
use belay_review::RelPath;
use belay_store::SessionRow;
use belay_store::commits::CommitMark;
use belay_workspace::ScanMode;

use super::Git;
use super::pending_hooks::{Access, CommandSources};
use super::plan::{Consent, Plan, PlannedFile, Reason};
use crate::failure::{Failure, Result, failure, names, wire_path};

/// How a commit is to be made.
pub struct CommitRequest<'a> {
    /// Without one, the drafted message is used.
    pub message: Option<&'a str>,
    pub options: &'a OperationOptions,
    /// Lets in the files that add what looks like a secret.
    pub secrets: bool,
    /// Ends git and its hooks once it is set.
    pub cancelled: &'a AtomicBool,
}

impl Git {
    /// What a commit that skips its conflicts would hold, with its diff. It writes nothing to the repository.
    pub fn draft(
        &self,
        GetCommitDraft { session, others, secrets }: GetCommitDraft,
    ) -> Result<Option<CommitDraft>> {
        let (session, consent) = (&self.sessions.get(session)?, Consent { others, secrets });
        let Some(repository) = self.repository(&session.folder, None) else { return Ok(None) };
        let _hold = self.store.pause_cleanup();
        let mut plan = self.plan(session, &repository, consent, Access::Reading)?;
        plan.stage(self.store, true)?;
        let mut draft = describe(&plan, self.draft_message(session, &plan)?);
        if !plan.files.is_empty() {
            let CommitBuilder { dry_run, head, .. } = &plan.builder;
            let head = dry_run.or_empty_tree(head.as_deref())?;
            draft.patches = file_patches(dry_run.patches("diff-index", ["--cached", &head])?);
        }
        Ok(Some(draft))
    }

    pub fn commit(
        &self,
        Commit { session, message, options, secrets, env }: Commit,
        cancelled: &AtomicBool,
    ) -> Result<Committed> {
        let session = self.sessions.get(session)?;
        let repository =
            self.repository(&session.folder, env).ok_or_else(|| no_repository(&session.folder))?;
        let request =
            CommitRequest { message: Some(&message), options: &options, secrets, cancelled };
        self.commit_accepted(&session, &repository, &request)
    }

    /// Commits the session's accepted work. It takes the checkout's lock, so the caller must not hold that.
    pub fn commit_accepted(
        &self,
        session: &SessionRow,
        repository: &Repository,
        request: &CommitRequest,
    ) -> Result<Committed> {
        let CommitRequest { message, options, secrets, cancelled } = *request;
        if message.is_some_and(|message| message.trim().is_empty()) {
            let message = "The commit's message is empty.";
            return Err(failure(ErrorCode::Invalid, message, "Say what it changes."));
        }
        let lock = super::lock_of(&repository.top);
        let _locked = lock.lock();
        let hold = self.store.pause_cleanup();
        let consent = Consent { others: options.others, secrets };
        let mut plan = self.plan(session, repository, consent, Access::Writing)?;
        if !options.skip_conflicts {
            refuse_conflicts(&plan)?;
        }
        if options.expect.as_ref().is_some_and(|token| *token != plan.token) {
            let message = "What would be committed has changed since it was shown.";
            let hint = "Nothing was committed. Look at it again.";
            return Err(failure(ErrorCode::Stale, message, hint));
        }
        plan.stage(self.store, options.dry_run)?;
        drop(hold);

        let drafted = || self.draft_message(session, &plan);
        let draft = describe(&plan, message.map_or_else(drafted, |given| Ok(given.into()))?);
        let place =
            draft.branch.as_ref().map_or("on a detached HEAD".into(), |it| format!("to {it}"));
        let mut summary = match plan.files.len() {
            0 => "Nothing to commit".into(),
            count => format!("Committed {} {place}", counted(count, "file")),
        };
        let (mut commit, mut output) = (None, String::new());
        if !options.dry_run {
            if !plan.files.is_empty() {
                let (id, stderr) =
                    plan.builder.commit(&draft.message, options.others, cancelled)?;
                summary += &format!(" as {id:.7}");
                (commit, output) = (Some(id), stderr);
            }
            self.after_commit(session.id, plan, commit.clone());
        }
        Ok(Committed { commit, summary, draft, output })
    }

    fn plan(
        &self,
        session: &SessionRow,
        repository: &Repository,
        consent: Consent,
        access: Access,
    ) -> Result<Plan> {
        if session.is_open() {
            // What goes in is the baseline, which no write that the watcher missed can change.
            self.sessions.workspace(session)?.snapshot(ScanMode::Incremental)?;
        }
        let builder = CommitBuilder::new(repository)?;
        let sources =
            CommandSources::new(&repository.top, builder.layout.clone(), &builder.settings, access);
        self.refuse_pending(&sources, "Nothing was committed.")?;
        Plan::new(self, session, builder, consent)
    }

    /// Notes how far the session's work is in git, and runs the maintenance that `git commit` would have. Nobody waits for it.
    fn after_commit(&self, session: SessionId, plan: Plan, commit: Option<String>) {
        let (Plan { builder, step, left_out, .. }, store) = (plan, self.store);
        let is_due = commit.is_some() && builder.settings.flag("maintenance.auto", true);
        let repository = builder.repository;
        let mark = commit.or(builder.head).map(|head| CommitMark { head, step, left_out });
        // If either fails, the next commit makes up for it.
        let _ = std::thread::Builder::new().spawn(move || {
            let _ = mark.map(|mark| store.set_commit_mark(session, &mark));
            let _ =
                is_due.then(|| repository.git(&["maintenance", "run", "--auto", "--quiet"]).run());
        });
    }
}

pub fn file_patches(patches: Vec<Patch>) -> Vec<FilePatch> {
    let convert = |Patch { path, old_path, note, added, removed, text, is_cut }| {
        let (path, old_path) = (OsText(path), old_path.map(OsText));
        FilePatch { path, old_path, note, added, removed, text, is_cut }
    };
    patches.into_iter().map(convert).collect()
}

pub fn no_repository(folder: &std::path::Path) -> Failure {
    let message = format!("{} is not in a git repository.", folder.display());
    failure(ErrorCode::NotFound, message, "Make it one with `git init`.")
}

fn describe(plan: &Plan, message: String) -> CommitDraft {
    let file = |file: &PlannedFile| CommitFile {
        path: wire_path(&file.path),
        is_added: file.is_added,
        is_deleted: file.is_deleted(),
    };
    let left = |(path, reason): (&RelPath, &Reason)| LeftOut {
        path: wire_path(path),
        reason: reason.words().into(),
        is_conflict: reason.is_conflict(),
    };
    CommitDraft {
        message,
        branch: plan.builder.branch.clone(),
        files: plan.files.iter().map(file).collect(),
        patches: Vec::new(),
        left: plan.left.iter().map(left).collect(),
        with_others: plan.with_others as u32,
        with_secrets: plan.with_secrets as u32,
        token: plan.token.clone(),
    }
}

fn refuse_conflicts(plan: &Plan) -> Result<()> {
    let reasons: BTreeSet<_> = plan.conflicts().map(|(_, reason)| *reason).collect();
    if reasons.is_empty() {
        return Ok(());
    }
    let sentence = |reason: &Reason| {
        let paths = plan.conflicts().filter(|(_, it)| *it == reason).map(|(path, _)| path);
        format!("{}: {}.", names(paths), reason.words())
    };
    let message = reasons.iter().map(sentence).collect::<Vec<_>>().join("\n");
    let ways: BTreeSet<_> = reasons.iter().filter_map(|reason| reason.hint()).collect();
    let hint = ["Nothing was committed. --skip-conflicts goes on without these files."];
    let hint = hint.into_iter().chain(ways).collect::<Vec<_>>().join(" ");
    Err(failure(ErrorCode::Conflict, message, hint).with_paths(plan.conflicts().map(|it| it.0)))
}

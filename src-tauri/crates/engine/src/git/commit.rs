//! The requests to draft and to make a commit.

use std::collections::BTreeSet;

use belay_git::Repository;
use belay_protocol::commit::*;
use belay_protocol::words::counted;
use belay_protocol::{Error, ErrorCode, OsText};
use belay_review::RelPath;
use belay_store::SessionRow;
use belay_workspace::Look;

use super::message;
use super::plan::{Plan, Planned, Reason};
use super::record::{Request, record};
use super::unreviewed::Use;
use crate::fault::{Fault, Result, fault, names, wire};
use crate::peer::Peer;

pub fn draft(
    peer: &Peer,
    GetCommitDraft { session, others }: GetCommitDraft,
) -> Result<Option<CommitDraft>> {
    let session = peer.session(&session)?;
    let Some(repository) = peer.repository(&session.folder, None) else { return Ok(None) };
    let plan = plan(peer, &session, &repository, others, Use::Reading)?;
    describe(peer, &session, &repository, &plan).map(Some)
}

pub fn commit(peer: &Peer, Commit { session, message, options, env }: Commit) -> Result<Committed> {
    peer.refuse_agents()?;
    let session = peer.session(&session)?;
    if message.trim().is_empty() {
        return Err(fault(
            ErrorCode::Invalid,
            "The commit's message is empty.",
            "Say what it changes.",
        ));
    }
    let repository =
        peer.repository(&session.folder, env).ok_or_else(|| no_repository(&session.folder))?;
    let lock = super::lock_of(&repository.top);
    let _turn = lock.lock();
    let plan = plan(peer, &session, &repository, options.others, Use::Writing)?;
    if !options.skip_conflicts {
        refuse_conflicts(&plan)?;
    }
    if options.expect.is_some_and(|token| token != plan.token()) {
        let message = "What would be committed has changed since it was shown.";
        return Err(fault(ErrorCode::Stale, message, "Nothing was committed. Look at it again."));
    }
    let draft = describe(peer, &session, &repository, &plan)?;
    let place =
        draft.branch.as_ref().map_or("on a detached HEAD".into(), |branch| format!("to {branch}"));
    let mut summary = match plan.files.len() {
        0 => "Nothing to commit".into(),
        count => format!("Committed {} {place}", counted(count, "file")),
    };
    if options.dry_run || plan.files.is_empty() {
        return Ok(Committed { commit: None, summary, draft, output: String::new() });
    }
    let request = Request { message: &message, others: options.others, given_up: &peer.has_left };
    let (commit, output) = record(&repository, &plan, &request)?;
    summary += &format!(" as {commit:.7}");
    Ok(Committed { commit: Some(commit), summary, draft, output })
}

pub fn no_repository(folder: &std::path::Path) -> Fault {
    let message = format!("{} is not in a git repository.", folder.display());
    fault(ErrorCode::NotFound, message, "Make it one with `git init`.")
}

fn plan(
    peer: &Peer,
    session: &SessionRow,
    repository: &Repository,
    others: bool,
    usage: Use,
) -> Result<Plan> {
    if session.is_open() {
        peer.workspace(session)?.snapshot(Look::Everywhere)?;
    }
    peer.refuse_unreviewed(repository, usage, "Nothing was committed.")?;
    Plan::new(&peer.store, session, repository, others)
}

fn describe(
    peer: &Peer,
    session: &SessionRow,
    repository: &Repository,
    plan: &Plan,
) -> Result<CommitDraft> {
    let file = |file: &Planned| CommitFile {
        path: OsText(file.path.as_bytes().into()),
        is_added: !plan.tree.contains_key(&file.name),
        is_deleted: file.committed.is_none(),
    };
    let left = |(path, reason): (&RelPath, &Reason)| LeftOut {
        path: OsText(path.as_bytes().into()),
        reason: reason.words().into(),
    };
    Ok(CommitDraft {
        message: message::draft(peer, session, plan)?,
        branch: repository.branch()?,
        files: plan.files.iter().map(file).collect(),
        left: plan.left.iter().map(left).collect(),
        with_others: plan.with_others as u32,
        token: plan.token(),
    })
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
    let others = match plan.with_others {
        0 => "",
        _ => " --others commits that work too.",
    };
    let message = reasons.iter().map(sentence).collect::<Vec<_>>().join("\n");
    let hint =
        format!("Nothing was committed. --skip-conflicts goes on without these files.{others}");
    Err(Error::new(ErrorCode::Conflict, message, hint)
        .with_paths(wire(conflicts().map(|it| it.0)))
        .into())
}

use std::sync::Arc;

use belay_protocol::review::*;
use belay_protocol::{ErrorCode, OsText};
use belay_review::{Entry, RelPath, Selection, Side};
use belay_workspace::{Done, Request, Workspace};

use super::inside;
use crate::fault::{Result, fault, wire};
use crate::peer::Peer;

pub fn decide(
    peer: &Peer,
    Decide { session, verdict, target, options }: Decide,
) -> Result<Outcome> {
    let (workspace, request) = prepare(peer, &session, options)?;
    let verdict = match verdict {
        Verdict::Accept => belay_review::Verdict::Accept,
        Verdict::Revert => belay_review::Verdict::Revert,
    };
    let selection = match target {
        Target::All => Selection::Paths([RelPath::default()].into()),
        Target::Paths { paths } => Selection::Paths(
            paths.iter().map(|path| known(&workspace, path)).collect::<Result<_>>()?,
        ),
        Target::Hunks { ids } => Selection::Hunks(hunk_ids(&ids)?),
        Target::Shown { files } => Selection::Shown(
            files
                .iter()
                .map(|file| Ok((inside(&file.path)?, hunk_ids(&file.ids)?)))
                .collect::<Result<_>>()?,
        ),
    };
    Ok(outcome(workspace.decide(&request, verdict, &selection)?))
}

pub fn undo(peer: &Peer, Undo { session, options }: Undo) -> Result<Outcome> {
    let (workspace, request) = prepare(peer, &session, options)?;
    Ok(outcome(workspace.undo(&request)?))
}

fn prepare(
    peer: &Peer,
    session: &str,
    options: OperationOptions,
) -> Result<(Arc<Workspace>, Request)> {
    let session = peer.session(session)?;
    if !session.is_open() {
        let hint =
            "Reopen it, or make a new session in its folder, which takes over what is pending.";
        return Err(fault(ErrorCode::Invalid, "This session is completed.", hint));
    }
    let OperationOptions { dry_run, expect, others, skip_conflicts } = options;
    Ok((
        peer.workspace(&session)?,
        Request { viewer: peer.viewer(&session)?, dry_run, expect, others, skip_conflicts },
    ))
}

/// A mistyped name must not pass for "nothing to do".
fn known(workspace: &Workspace, given: &OsText) -> Result<RelPath> {
    let path = inside(given)?;
    if workspace.knows(&path) {
        return Ok(path);
    }
    let message = format!("There is no {path} in this folder, and there was none before.");
    Err(fault(ErrorCode::NotFound, message, "`belay changes` lists what can be decided.")
        .0
        .with_paths(wire([&path]))
        .into())
}

fn hunk_ids(ids: &[HunkId]) -> Result<std::collections::BTreeSet<belay_review::HunkId>> {
    let unknown = |id| {
        fault(
            ErrorCode::Stale,
            format!("There is no change with the id {id:?}."),
            "`belay diff --json` gives the ids.",
        )
    };
    ids.iter().map(|id| id.parse().map_err(|_| unknown(id))).collect()
}

fn outcome(Done { operation, summary, plan }: Done) -> Outcome {
    let moved: Vec<_> =
        plan.transitions.iter().filter(|transition| transition.moves(Side::Disk)).collect();
    let is_leaf = |entry: &Entry| entry.exists() && !entry.is_folder();
    let (mut written, mut deleted) = (Vec::new(), Vec::new());
    for transition in &moved {
        let (path, was, is) = (&transition.path, &transition.before.disk, &transition.after.disk);
        let name = || OsText(path.as_bytes().into());
        if is_leaf(is) {
            written.push(name());
        } else if is_leaf(was) {
            deleted.push(name());
        }
        // A folder is named only when no file accounts for it.
        let folder = [path.as_bytes(), b"/"].concat();
        let next = moved.partition_point(|other| other.path.as_bytes() < &folder[..]);
        if was.is_folder() != is.is_folder()
            && moved.get(next).is_none_or(|other| !other.path.is_within(path))
        {
            if is.is_folder() { &mut written } else { &mut deleted }.push(OsText(folder));
        }
    }
    written.sort();
    deleted.sort();
    let token = plan.token();
    Outcome {
        operation: operation.map(|step| step.to_string()),
        summary,
        written,
        deleted,
        left: plan.left.into_iter().map(OsText).collect(),
        token,
    }
}

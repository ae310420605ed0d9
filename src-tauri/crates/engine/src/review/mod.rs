//! Requests about changes, and their wire forms.

mod conflicts;
mod describe;
mod diff;
mod findings;
pub mod held;
mod history;
mod media;
mod notes;
mod operations;
mod rewrites;
mod secrets;
mod sources;
mod structure;
mod timeline;

use std::sync::Arc;

use belay_protocol::compare::Versions;
use belay_protocol::history::{self as past, CancelStoring, ListUnprotected, Protect, Unprotected};
use belay_protocol::preview::{Preview, PreviewFile};
use belay_protocol::review::*;
use belay_protocol::sessions::Turn;
use belay_protocol::{ErrorCode, OsText};
use belay_review::{Ownership, RelPath, Skipped, Viewer};
use belay_workspace::{Look, Scope, Workspace};

pub use self::diff::file_diff;
pub use self::findings::Inspections;
pub use self::history::{compare_versions, save_version, versions};
pub use self::media::media;
pub use self::operations::{decide, mine, redo, repair, restore, undo};
pub use self::sources::Sources;
pub use self::structure::{Comparisons, differences, show_differences};
pub use self::timeline::timeline;
use crate::daemon::own_program;
use crate::fault::{Result, fault};
use crate::peer::Peer;

pub fn open(peer: &Peer, session: &str) -> Result<(Arc<Workspace>, Viewer)> {
    let session = peer.session(session)?;
    Ok((peer.workspace(&session)?, peer.viewer(&session)?))
}

pub fn inside(path: &OsText) -> Result<RelPath> {
    let outside = || {
        fault(
            ErrorCode::Invalid,
            format!("{path} is not inside the workspace."),
            "Name a file in the session's folder.",
        )
    };
    RelPath::new(&path.0).ok_or_else(outside)
}

fn scope(scope: Option<past::Scope>, viewer: &Viewer) -> Scope {
    match scope {
        None => Scope::Pending,
        Some(past::Scope::Turn { number }) => {
            Scope::Turn(belay_workspace::Turn { session: viewer.session, number })
        }
        Some(past::Scope::Steps { first, last }) => Scope::Steps { first: first.max(1), last },
    }
}

fn turn(row: belay_store::TurnRow) -> Turn {
    Turn {
        number: row.number,
        prompt: row.prompt,
        started_at: row.started_at,
        ended_at: row.ended_at,
    }
}

pub fn get(peer: &Peer, call: GetReview) -> Result<Review> {
    let (workspace, viewer) = open(peer, &call.session)?;
    if call.scan {
        workspace.refresh(Look::Everywhere)?;
    }
    let scope = scope(call.scope, &viewer);
    let inspection = findings::inspect(peer, (&workspace, &viewer), scope, call.scan);
    let summary = |operation: belay_store::OperationRow| operation.operation.summary;
    let undo = match held::next_to_cancel(peer, viewer.session)? {
        Some(held) => Some(held::summary(&held)),
        None => peer.store.next_to_undo(viewer.session)?.map(summary),
    };
    // Before the changes, so that none is listed as undecided that a held revert has just taken back.
    let held = held::list(peer, viewer.session)?;
    Ok(Review {
        changes: workspace.read_view(scope, |view, _| {
            let describe =
                |change| describe::change(change, inspection.findings(change), view, &viewer);
            let mut changes: Vec<_> = view.changes().iter().filter_map(describe).collect();
            changes.sort_by_key(|change| !change.is_loss);
            Ok(changes)
        })?,
        turns: peer.store.turns(viewer.session)?.into_iter().map(turn).collect(),
        undo,
        held,
        redo: peer.store.next_to_redo(viewer.session)?.map(summary),
        seen: crate::attention::seen(peer, viewer.session, &workspace.view())?,
        git_losses: timeline::git_losses(&workspace.view(), viewer.session),
    })
}

pub fn patch(peer: &Peer, GetPatch { session, paths, scope: wanted }: GetPatch) -> Result<OsText> {
    let (workspace, viewer) = open(peer, &session)?;
    let paths = paths.iter().map(inside).collect::<Result<Vec<_>>>()?;
    let is_wanted =
        |path: &RelPath| paths.is_empty() || paths.iter().any(|wanted| path.is_within(wanted));
    workspace.refresh(Look::Everywhere)?;
    Ok(OsText(workspace.read_view(scope(wanted, &viewer), |view, texts| {
        let mut changes = belay_review::list_with(&view.pending, |_| false);
        changes.retain(|change| change.paths().any(is_wanted));
        Ok(belay_review::patch(
            &changes,
            |hunk| viewer.ownership(&hunk.origins) != Ownership::Other,
            texts,
        )?)
    })?))
}

pub fn files(
    peer: &Peer,
    ListFiles { session, inside: folder }: ListFiles,
) -> Result<Vec<FileEntry>> {
    let (workspace, _) = open(peer, &session)?;
    let listed = match folder {
        Some(folder) => workspace.files_inside(&inside(&folder)?)?,
        None => workspace.files(),
    };
    let entry = |listed: belay_workspace::Listed| FileEntry {
        path: OsText(listed.path.label(listed.is_folder)),
        unprotected: listed.skipped.map(|reason| describe::reason(reason).into()),
    };
    let mut files: Vec<_> = listed.into_iter().map(entry).collect();
    files.sort_by(|one, other| one.path.cmp(&other.path));
    Ok(files)
}

pub fn unprotected(
    peer: &Peer,
    ListUnprotected { session, rebuildable }: ListUnprotected,
) -> Result<Vec<Unprotected>> {
    let describe = |item: belay_workspace::Unprotected| Unprotected {
        path: OsText(item.path.label(item.is_folder)),
        reason: match item.reason {
            Skipped::Rebuildable => past::LeftOutReason::Rebuildable,
            reason if reason.is_for_size() => past::LeftOutReason::Budget,
            _ => past::LeftOutReason::Unreadable,
        },
        bytes: item.bytes,
        more: !item.is_counted,
    };
    let (workspace, _) = open(peer, &session)?;
    // A folder that is gone has its own notice.
    let _ = workspace.refresh(Look::Watched);
    Ok(workspace.unprotected(rebuildable).into_iter().map(describe).collect())
}

pub fn protect(peer: &Peer, Protect { session, path }: Protect) -> Result<()> {
    Ok(open(peer, &session)?.0.protect(&inside(&path)?)?)
}

pub fn cancel_storing(peer: &Peer, CancelStoring { session }: CancelStoring) -> Result<()> {
    peer.refuse_agents()?;
    open(peer, &session)?.0.cancel_storing();
    Ok(())
}

pub fn preview(
    peer: &Peer,
    PreviewFile { session, path, options, scope }: PreviewFile,
) -> Result<Preview> {
    let versions = Versions { session, path, scope };
    let source = Sources::of(peer, &versions)?.latest()?;
    Ok(belay_preview::worker::preview(&own_program(), &versions.path.0, source, &options)?)
}

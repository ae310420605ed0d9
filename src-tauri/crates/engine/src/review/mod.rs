//! Requests about changes, and their wire forms.

mod blame;
mod conflicts;
mod describe;
mod diff;
mod edit;
mod findings;
mod held;
mod history;
mod lines;
mod media;
mod notes;
mod operations;
mod overview;
mod project;
mod readers;
mod recovery;
mod rewrites;
mod search;
mod secrets;
mod seen;
mod sources;
mod splice;
mod still_pending;
mod structure;
mod timeline;

use std::sync::Arc;

use belay_ids::{SessionId, StepId};
use belay_protocol::compare::Versions;
use belay_protocol::history::{self as past, CancelStoring, ListUnprotected, Protect, Unprotected};
use belay_protocol::preview::{Preview, PreviewFile};
use belay_protocol::review::*;
use belay_protocol::sessions::Turn;
use belay_protocol::{ErrorCode, OsText};
use belay_review::{RelPath, Reviewer, UncapturedReason};
use belay_store::Store;
use belay_workspace::{ScanMode, Scope, Workspace};
use derive_new::new;
use parking_lot::Mutex;

pub use self::readers::Readers;
pub use self::recovery::Download;
pub(crate) use self::sources::Sources;
use crate::events::Events;
use crate::failure::{Result, failure};
use crate::paths::{inside, own_program};
use crate::secrets::Secrets;
use crate::sessions::Sessions;

#[derive(new)]
pub struct Reviews {
    store: &'static Store,
    events: &'static Events,
    sessions: &'static Sessions,
    secrets: &'static Secrets,
    #[new(default)]
    inspections: findings::Inspections,
    #[new(default)]
    comparisons: structure::Comparisons,
    #[new(default)]
    overviews: overview::Cache,
    /// Taken to run a held revert and to cancel one, so that none is both.
    #[new(default)]
    held_lock: Mutex<()>,
}

impl Reviews {
    pub fn open(&self, session: SessionId) -> Result<(Arc<Workspace>, Reviewer)> {
        let session = self.sessions.get(session)?;
        Ok((self.sessions.workspace(&session)?, self.sessions.reviewer(&session)?))
    }

    pub fn get(&self, call: GetReview) -> Result<Review> {
        let (workspace, reviewer) = self.open(call.session)?;
        if call.scan {
            workspace.refresh(ScanMode::Full)?;
        }
        let scope = scope(call.scope, &reviewer);
        let inspection = self.inspect((&workspace, &reviewer), scope, call.scan);
        let summary = |operation: belay_store::OperationRow| operation.operation.summary;
        let undo = match self.held_revert_to_cancel(reviewer.session)? {
            Some(held) => Some(held::summary(&held)),
            None => self.store.next_to_undo(reviewer.session)?.map(summary),
        };
        // Before the changes, so that none is listed as undecided that a held revert has just taken back.
        let held = self.held_reverts(reviewer.session)?;
        let (seen, changed_since_seen) = self.seen(reviewer.session, &workspace.view())?;
        Ok(Review {
            changes: workspace.read_view(scope, |view, _| {
                let describe =
                    |change| describe::change(change, inspection.findings(change), view, &reviewer);
                let mut changes: Vec<_> = view.changes().iter().filter_map(describe).collect();
                changes.sort_by_key(|change| !change.is_loss);
                Ok(changes)
            })?,
            turns: self.store.turns(reviewer.session)?.into_iter().map(turn).collect(),
            undo,
            held,
            redo: self.store.next_to_redo(reviewer.session)?.map(summary),
            seen,
            changed_since_seen,
            git_losses: timeline::git_losses(&workspace.view(), reviewer.session),
        })
    }

    pub fn patch(&self, GetPatch { session, paths, scope: wanted }: GetPatch) -> Result<OsText> {
        let (workspace, reviewer) = self.open(session)?;
        let paths = paths.iter().map(inside).collect::<Result<Vec<_>>>()?;
        let is_wanted =
            |path: &RelPath| paths.is_empty() || paths.iter().any(|wanted| path.is_within(wanted));
        workspace.refresh(ScanMode::Full)?;
        Ok(OsText(workspace.read_view(scope(wanted, &reviewer), |view, texts| {
            let mut changes = belay_review::list_with(&view.pending, |_| false);
            changes.retain(|change| change.paths().any(is_wanted));
            Ok(belay_review::patch(&changes, |hunk| reviewer.lists(hunk), texts)?)
        })?))
    }

    pub fn files(
        &self,
        ListFiles { session, inside: folder }: ListFiles,
    ) -> Result<Vec<FileEntry>> {
        let (workspace, _) = self.open(session)?;
        let listed = match folder {
            Some(folder) => workspace.files_inside(&inside(&folder)?)?,
            None => workspace.files(),
        };
        let entry = |listed: belay_workspace::TreeEntry| FileEntry {
            path: OsText(listed.path.label(listed.is_folder)),
            unprotected: listed.skipped.map(|reason| describe::reason(reason).into()),
        };
        let mut files: Vec<_> = listed.into_iter().map(entry).collect();
        files.sort_by(|one, other| one.path.cmp(&other.path));
        Ok(files)
    }

    pub fn unprotected(
        &self,
        ListUnprotected { session, rebuildable }: ListUnprotected,
    ) -> Result<Vec<Unprotected>> {
        let describe = |item: belay_workspace::Unprotected| Unprotected {
            path: OsText(item.path.label(item.is_folder)),
            reason: match item.reason {
                UncapturedReason::Rebuildable => past::LeftOutReason::Rebuildable,
                reason if reason.is_for_size() => past::LeftOutReason::Budget,
                _ => past::LeftOutReason::Unreadable,
            },
            bytes: item.bytes,
            more: !item.is_counted,
        };
        let (workspace, _) = self.open(session)?;
        // A folder that is gone has its own notice.
        let _ = workspace.refresh(ScanMode::Incremental);
        Ok(workspace.unprotected(rebuildable).into_iter().map(describe).collect())
    }

    pub fn protect(&self, Protect { session, path }: Protect) -> Result<()> {
        Ok(self.open(session)?.0.protect(&inside(&path)?)?)
    }

    pub fn cancel_storing(&self, CancelStoring { session }: CancelStoring) -> Result<()> {
        self.open(session)?.0.cancel_storing();
        Ok(())
    }

    pub fn preview(
        &self,
        PreviewFile { session, path, options, scope }: PreviewFile,
    ) -> Result<Preview> {
        let versions = Versions { session, path, scope };
        let source = Sources::of(self, &versions)?.latest()?;
        Ok(belay_preview::worker::preview(&own_program(), &versions.path.0, source, &options)?)
    }
}

fn scope(scope: Option<past::TimelineRange>, reviewer: &Reviewer) -> Scope {
    match scope {
        None => Scope::Pending,
        Some(past::TimelineRange::SinceSeen) => Scope::SinceSeen(reviewer.session),
        Some(past::TimelineRange::Turn { number }) => {
            Scope::Turn(belay_workspace::Turn { session: reviewer.session, number })
        }
        Some(past::TimelineRange::Steps { first, last }) => {
            Scope::Steps { first: first.max(StepId(1)), last }
        }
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

/// A mistyped name must not pass for "nothing to do".
fn known_path(workspace: &Workspace, given: &OsText) -> Result<RelPath> {
    let path = inside(given)?;
    if workspace.knows(&path) {
        return Ok(path);
    }
    let message = format!("There is no {path} in this folder, and there was none before.");
    let hint = "`belay changes` lists what can be decided.";
    Err(failure(ErrorCode::NotFound, message, hint).with_paths([&path]))
}

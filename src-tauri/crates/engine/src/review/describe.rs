//! The review model's values, as one session sees them on the wire.

use std::collections::BTreeSet;
use std::ops::Range;

use belay_preview::damage::Findings;
use belay_protocol::OsText;
use belay_protocol::review::*;
use belay_review::{self as model, Edit, FileState, Kind, Reviewer, Span, UncapturedReason};
use belay_workspace::View;

use super::lines::text_lines;

/// Nothing, if all of it is for other sessions to review.
pub fn change(
    change: &model::Change,
    findings: Findings,
    view: &View,
    reviewer: &Reviewer,
) -> Option<Change> {
    let state = &change.state;
    let mut hunks = hunks(state, reviewer);
    hunks.retain(|hunk| hunk.ownership != Ownership::Other);
    let origins: BTreeSet<_> = hunks.iter().flat_map(|hunk| hunk.origins.iter().copied()).collect();
    (!hunks.is_empty()).then(|| Change {
        path: OsText(change.label()),
        kind: match change.kind {
            Kind::Added => ChangeKind::Added,
            Kind::Modified => ChangeKind::Modified,
            Kind::Deleted => ChangeKind::Deleted,
            Kind::Renamed => ChangeKind::Renamed,
        },
        old_path: change.old_path.as_ref().map(|path| OsText(path.label(change.is_folder))),
        role: belay_code::role_by_path(&OsText(change.label())),
        origins: origins.into_iter().collect(),
        restorable: state.is_restorable(),
        is_loss: change.is_loss(),
        warnings: findings
            .warnings
            .into_iter()
            .chain(repository_warning(change))
            .chain(model::warnings(state).into_iter().map(|found| warning(found, change)))
            .collect(),
        summary: findings.summary,
        ignored: view.ignored.contains(&change.path),
        committed: view
            .committed
            .get(&change.path)
            .map(|&by_agent| if by_agent { Committer::Agent } else { Committer::User }),
        hunks,
    })
}

pub fn hunks(state: &FileState, reviewer: &Reviewer) -> Vec<Hunk> {
    let start = |lines: &Range<u32>| lines.start + u32::from(!lines.is_empty());
    let describe = |hunk: &model::Hunk| {
        let Edit { old, new } = text_lines(state, hunk);
        let kind = match hunk.span {
            Span::Lines(_) => HunkKind::Lines,
            Span::Whole => HunkKind::Whole,
            Span::Mode => HunkKind::Mode,
            Span::Rename => HunkKind::Rename,
        };
        Hunk {
            id: hunk.id.to_string(),
            kind,
            old_start: start(&old),
            old_lines: old.len() as u32,
            new_start: start(&new),
            new_lines: new.len() as u32,
            origins: origins(&hunk.origins, reviewer),
            ownership: match reviewer.ownership(&hunk.origins) {
                model::Ownership::Own => Ownership::Own,
                model::Ownership::Shared => Ownership::Shared,
                model::Ownership::Outside => Ownership::Outside,
                model::Ownership::Other => Ownership::Other,
            },
        }
    };
    state.hunks.iter().map(describe).collect()
}

pub fn origins(origins: &model::Origins, reviewer: &Reviewer) -> Vec<Origin> {
    let describe = |origin: &model::Origin| match *origin {
        model::Origin::Outside | model::Origin::Concurrent => Origin::Outside,
        model::Origin::Git => Origin::Git,
        _ if origin.session() != Some(reviewer.session) => Origin::Other,
        model::Origin::Turn { number, .. } => Origin::Turn { number },
        model::Origin::Inherited(_) => Origin::Earlier,
        model::Origin::Operation(_) => Origin::Operation,
        model::Origin::Edit(_) => Origin::Edit,
    };
    origins.iter().map(describe).collect::<BTreeSet<_>>().into_iter().collect()
}

fn warning(warning: model::Warning, change: &model::Change) -> Warning {
    use model::Warning::*;
    let (code, message) = match warning {
        Mode { old, new } => {
            (WarningCode::Mode, format!("The mode changed from {old:o} to {new:o}."))
        }
        Uncaptured(skipped) => {
            let code = if skipped == UncapturedReason::TooLarge {
                WarningCode::TooLarge
            } else {
                WarningCode::Uncaptured
            };
            let outcome = if change.state.is_restorable() {
                "Its earlier version can be restored"
            } else {
                "This cannot be restored"
            };
            (code, format!("{}, so Belay has no copy. {outcome}.", reason(skipped)))
        }
        Owner => (WarningCode::Mode, "The owner or group changed.".into()),
        Attributes => (WarningCode::Mode, "The ACL or other extended attributes changed.".into()),
        MovedIn => (
            WarningCode::LastCopy,
            "It is older than the turn that brought it here, and may be the only copy. A revert leaves it.".into(),
        ),
        Overwrote => (
            WarningCode::Overwrote,
            format!("A turn changed lines of {} that you had edited.", change.path),
        ),
    };
    Warning { code, message }
}

fn repository_warning(change: &model::Change) -> Option<Warning> {
    let message = match change.kind {
        Kind::Deleted if change.is_repository() => {
            "The git repository was deleted, with its history."
        }
        Kind::Modified if change.is_repository() => {
            "The git repository was damaged, replaced or given other permissions."
        }
        _ if change.is_repository() => {
            "This is a new git repository. Reverting it deletes its history."
        }
        _ if change.path.is_git_hook() => "This is a git hook, a program that git runs by itself.",
        _ if change.path.is_git_settings() && change.path.parent().name() == b"info" => {
            "These are your own rules for git, which no commit holds."
        }
        _ if change.path.is_git_settings() => {
            "These git settings can run programs or name a remote."
        }
        _ => return None,
    };
    Some(Warning { code: WarningCode::Repository, message: message.into() })
}

pub fn reason(skipped: UncapturedReason) -> &'static str {
    match skipped {
        UncapturedReason::OverBudget => "Beyond the protection budget",
        UncapturedReason::Rebuildable => "Dependencies, cache or build output",
        UncapturedReason::TooLarge => "Over 100 MiB and beyond the protection budget",
        UncapturedReason::Unreadable => "Not readable",
        UncapturedReason::Waiting => "Still being stored",
        UncapturedReason::Special => "A pipe, socket or device",
    }
}

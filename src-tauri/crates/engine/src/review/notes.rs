//! What the user has to be told about an operation besides its files.

use std::collections::BTreeMap;

use belay_protocol::review::GitLoss;
use belay_review::{KeptReason, RelPath};
use belay_workspace::OperationResult;

use crate::failure::names;

/// `git_losses` are those that stand after it.
pub fn notes(done: &OperationResult, git_losses: &[GitLoss]) -> Vec<String> {
    let mut by_reason: BTreeMap<KeptReason, Vec<RelPath>> = BTreeMap::new();
    for (label, reason) in &done.plan.kept {
        by_reason.entry(*reason).or_default().extend(RelPath::new(label));
    }
    let kept = by_reason.iter().map(|(reason, paths)| {
        let files = names(paths);
        match reason {
            KeptReason::Lost => format!("Belay has no copy of {files}, and cannot restore what was there."),
            KeptReason::Rebuildable => format!("Belay keeps no copy of {files}. Install or build again to get that back."),
            KeptReason::Unprotected => format!("Belay left {files}: it replaces nothing of which it has no copy."),
            KeptReason::MovedIn => format!(
                "Belay left {files}: the turn moved that in from elsewhere, and there may be no other copy. Move or delete it yourself."
            ),
            KeptReason::InUse => format!("Belay left {files}, which cannot be replaced while open for writing, mounted or hard-linked."),
        }
    });
    let standing = git_losses.iter().map(|GitLoss { turn, events }| {
        let summaries: Vec<_> = events.iter().map(|event| event.summary.as_str()).collect();
        format!(
            "What turn {turn} did in git still stands: {}. Revert that turn to put it back.",
            summaries.join("; ")
        )
    });
    kept.chain(done.git.notes.iter().cloned()).chain(standing).collect()
}

//! The files that have left the disk lately, and whose bytes the store still holds.

use std::cell::LazyCell;
use std::collections::{HashMap, HashSet};
use std::path::Path;

use belay_ids::StepId;
use belay_protocol::history::{ListRemoved, RemovedFile, RemovedFiles, StoredFile};
use belay_review::{ContentId, File, RelPath, Side, Transition};
use belay_store::{Expiry, SessionRow, StepRow, Store, WorkspaceRow, now};

use super::{cause, describe};
use crate::failure::Result;
use crate::review::Reviews;

/// Displaced bytes are promised for 30 days.
const RECENT_MILLISECONDS: i64 = 30 * 24 * 60 * 60 * 1000;
const MOST: usize = 1000;
/// Tracing a file reads its whole turn. A step that removes more is known only by the renames that were under review.
const MOST_TRACED: usize = 20;

impl Reviews {
    pub fn removed(&self, ListRemoved { near, matching }: ListRemoved) -> Result<RemovedFiles> {
        let (sessions, mut workspaces) = (self.store.sessions()?, self.store.workspaces()?);
        let is_around = |row: &WorkspaceRow| {
            near.as_ref().is_some_and(|it| it.as_path().starts_with(&row.path))
        };
        if workspaces.iter().any(is_around) {
            workspaces.retain(is_around);
        }
        let (matching, mut files) = (matching.to_lowercase(), Vec::new());
        for row in &workspaces {
            self.snapshot_if_open(row, &sessions);
            files.extend(self.removed_from(row, &sessions, &matching)?);
        }
        files.sort_by_key(|file| std::cmp::Reverse(file.at));
        let more = files.len() > MOST;
        let with_place = |file| RemovedFile { can_put_back: can_put_back(&file), file };
        Ok(RemovedFiles { files: files.into_iter().take(MOST).map(with_place).collect(), more })
    }

    /// Newest first, and one more than [`MOST`] if there are that many.
    fn removed_from(
        &self,
        row: &WorkspaceRow,
        sessions: &[SessionRow],
        matching: &str,
    ) -> Result<Vec<StoredFile>> {
        let is_wanted = |path: &RelPath| {
            !path.is_git_internal()
                && format!("{}/{path}", row.path.display()).to_lowercase().contains(matching)
        };
        let (store, workspace) =
            (self.store, LazyCell::new(|| self.sessions.load(row.id, &row.path).ok()));
        let was_renamed = |path: &RelPath, step: &StepRow| {
            let name =
                workspace.as_ref().and_then(|it| it.current_name(path, step.id.previous()).ok());
            name.is_some_and(|name| name != *path)
        };
        let mut steps = store.steps(row.id, StepId::ZERO)?;
        let since = now() - RECENT_MILLISECONDS;
        steps.retain(|step| step.created_at >= since && step.may_have_written());
        let mut found = Vec::new();
        // What each path holds now, and what has been listed for it.
        let mut known: HashMap<RelPath, Vec<ContentId>> = HashMap::new();
        for step in steps.iter().rev().filter(|step| step.expiry != Expiry::Forgotten) {
            let mut changes = store.entry_changes(step.id)?;
            changes.retain(|change| change.moves(Side::Disk));
            for change in &changes {
                let latest = || change.after.disk.content().into_iter().collect();
                known.entry(change.path.clone()).or_insert_with(latest);
            }
            let departures = departures(store, step, &changes)?;
            let is_traced = step.operation.is_none() && departures.len() <= MOST_TRACED;
            for (change, file) in departures {
                let known = known.entry(change.path.clone()).or_default();
                if is_wanted(&change.path)
                    && !known.contains(&file.content)
                    && store.has_content(file.content)?
                    && !(is_traced
                        && !change.after.disk.exists()
                        && was_renamed(&change.path, step))
                {
                    known.push(file.content);
                    let verb = if change.after.disk.exists() { "Replaced" } else { "Deleted" };
                    let cause = cause(verb, step, sessions);
                    found.push(describe(row, &change.path, file, step.created_at, cause));
                }
                if found.len() > MOST {
                    return Ok(found);
                }
            }
        }
        // Steps go with the last session, but the baseline keeps a file whose deletion was never accepted.
        if let Some(forgotten) = steps.iter().rfind(|step| step.expiry == Expiry::Forgotten) {
            let files = store.files(row.id)?;
            let renamed: HashSet<_> = files
                .iter()
                .filter_map(|(_, state, _)| Some(&state.renamed.as_ref()?.from))
                .collect();
            for (path, state, _) in &files {
                if let Some(file) = state.base.file().filter(|_| state.disk.file().is_none())
                    && is_wanted(path)
                    && !renamed.contains(path)
                    && known.get(path).is_none_or(|known| !known.contains(&file.content))
                    && found.len() <= MOST
                {
                    let cause = "Deleted, and never reviewed".into();
                    found.push(describe(row, path, file, forgotten.created_at, cause));
                }
            }
        }
        Ok(found)
    }
}

/// The files that a step deleted or moved another over, and all that an operation wrote over. An edit removes nothing,
/// and neither does a rename.
fn departures<'a>(
    store: &Store,
    step: &StepRow,
    changes: &'a [Transition],
) -> Result<Vec<(&'a Transition, &'a File)>> {
    let is_gone = |change: &&Transition| change.after.disk.file().is_none();
    let deleted: HashSet<_> =
        changes.iter().filter(is_gone).filter_map(|it| it.before.disk.content()).collect();
    let arrived: HashSet<_> = changes.iter().filter_map(Transition::arrival).collect();
    let mut renamed = HashSet::new();
    if step.operation.is_none() && !deleted.is_subset(&arrived) {
        for added in changes.iter().filter(|it| !it.before.disk.exists() && it.arrival().is_some())
        {
            let state = store.transition(step.id, &added.path)?.map(|it| it.after);
            renamed.extend(state.and_then(|it| Some(it.renamed.as_ref()?.from.clone())));
        }
    }
    let departure = |change: &'a Transition| {
        let file = change.before.disk.file().filter(|file| file.size > 0)?;
        let is_removed = match change.after.disk.content() {
            Some(new) => {
                new != file.content && (step.operation.is_some() || deleted.contains(&new))
            }
            None => change.after.disk.uncaptured().is_none() && !renamed.contains(&change.path),
        };
        (is_removed && !arrived.contains(&file.content)).then_some((change, file))
    };
    Ok(changes.iter().filter_map(departure).collect())
}

/// Nothing is written through a link, and no stray file stands in for a lost workspace or repository.
fn can_put_back(StoredFile { workspace, path, .. }: &StoredFile) -> bool {
    let (root, path) = (workspace.as_path(), path.as_path());
    let leads_on = |folder: &Path| match root.join(folder).symlink_metadata() {
        Ok(found) => found.is_dir(),
        Err(_) => !folder.ends_with(".git"),
    };
    root.is_dir()
        && root.join(path).symlink_metadata().is_err()
        && path.ancestors().skip(1).all(leads_on)
}

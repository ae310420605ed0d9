//! What the session's turns committed and staged. A turn can change a file again afterwards, so that no snapshot has
//! the version that git got.

use std::collections::{BTreeMap, HashMap};

use belay_git::{Delta, IndexEntry, Object, Repository};
use belay_ids::StepId;
use belay_review::{Origins, RelPath};
use belay_store::{SessionRow, Store};
use belay_workspace::Workspace;

use crate::failure::Result;

/// By name from the top of the checkout.
#[derive(Default)]
pub struct TurnGit {
    /// Oldest first. It leaves out deletions, since `git rm --cached` is meant to leave the file in the folder.
    pub committed: BTreeMap<RelPath, Vec<CommittedFile>>,
    /// The entries of the index that only turns have set, with the step that last did.
    pub staged: BTreeMap<RelPath, (StepId, IndexEntry)>,
}

pub struct CommittedFile {
    pub step: StepId,
    pub origins: Origins,
    /// What the commit's parent has.
    pub before: Option<Object>,
    pub after: Object,
}

impl TurnGit {
    pub fn read(
        store: &Store,
        workspace: &Workspace,
        session: &SessionRow,
        repository: &Repository,
    ) -> Result<Self> {
        let (mut found, mut steps) = (Self::default(), Vec::new());
        let changes = workspace.git_changes_after(session.created_after)?.into_iter();
        for (step, _, change) in changes.filter(|(_, checkout, _)| checkout.is_root()) {
            let origins = store.step(step)?.map(|row| row.origins).unwrap_or_default();
            let is_turns =
                origins.iter().any(|it| it.is_turn() && it.session() == Some(session.id));
            let mut users = Vec::new();
            for (name, Delta { before, after }) in change.staged {
                let [before, after] = [before, after].map(|it| it.map(|staged| staged.index));
                let known =
                    found.staged.remove(&name).filter(|(_, it)| Some(it) == before.as_ref());
                let is_users = before.is_some() && known.is_none();
                let entry = match before == after {
                    true => known,
                    false => after.filter(|_| is_turns && !is_users).map(|it| (step, it)),
                };
                found.staged.extend(entry.map(|entry| (name.clone(), entry)));
                users.extend(is_users.then_some(name));
            }
            steps.extend(is_turns.then_some((change.commits, step, origins, users)));
        }
        let commits =
            || steps.iter().flat_map(|step| step.0.iter().map(move |id| (id.as_str(), step)));
        let by_commit: HashMap<_, _> = commits().collect();
        for (commit, files) in repository.diff_commits(&Vec::from_iter(commits().map(|it| it.0)))? {
            let Some((_, step, origins, users)) = by_commit.get(commit.as_str()) else { continue };
            for (name, Delta { before, after }) in files {
                let [before, after] = [before, after].map(|it| it.filter(|it| !it.is_submodule()));
                if let Some(after) = after.filter(|_| users.binary_search(&name).is_err()) {
                    let file =
                        CommittedFile { step: *step, origins: origins.clone(), before, after };
                    found.committed.entry(name).or_default().push(file);
                }
            }
        }
        Ok(found)
    }
}

//! What the session's turns committed and staged. A turn can change a file again afterwards, so that no snapshot has
//! the version that git got.

use std::collections::{BTreeMap, HashMap};

use belay_git::{Change, Move, Object, Repository, fields};
use belay_ids::StepId;
use belay_review::{Origins, RelPath};
use belay_store::{RepositoryChange, SessionRow};

use crate::fault::Result;
use crate::git::Git;

/// By name from the top of the checkout.
#[derive(Default)]
pub struct ByTurns {
    /// Oldest first. It leaves out deletions, since `git rm --cached` is meant to leave the file in the folder.
    pub committed: BTreeMap<RelPath, Vec<Version>>,
    /// The entries of the index that only turns have set, with the step that last did.
    pub staged: BTreeMap<RelPath, (StepId, belay_git::Entry)>,
}

pub struct Version {
    pub step: StepId,
    pub origins: Origins,
    /// What the commit's parent has.
    pub before: Option<Object>,
    pub after: Object,
}

impl ByTurns {
    pub fn new(git: &Git, session: &SessionRow, repository: &Repository) -> Result<Self> {
        let (mut found, mut commits) = (Self::default(), Vec::new());
        let changes = git.store.repository_changes(session.workspace, session.created_after)?;
        for RepositoryChange { step, change, .. } in
            changes.into_iter().filter(|it| it.path.is_root())
        {
            let change: Change = postcard::from_bytes(&change)
                .map_err(|cause| belay_store::Error::Damaged(cause.to_string()))?;
            let origins = git.store.step(step)?.map(|row| row.origins).unwrap_or_default();
            let is_turns =
                origins.iter().any(|it| it.is_turn() && it.session() == Some(session.id));
            let mut users = Vec::new();
            for (name, Move { before, after }) in change.staged {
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
            if is_turns && !change.commits.is_empty() {
                commits.push((change.commits, step, origins, users));
            }
        }
        let steps: HashMap<_, _> = (commits.iter())
            .flat_map(|step| step.0.iter().map(move |commit| (commit.as_bytes(), step)))
            .collect();
        if steps.is_empty() {
            return Ok(found);
        }
        let ids = commits.iter().flat_map(|step| &step.0).map(|id| format!("{id}\n"));
        let git = repository.git(&["diff-tree", "--stdin", "--root", "-r", "-z", "--no-renames"]);
        // It may stop at a commit that has been pruned.
        let listed = git.input(String::from_iter(ids)).run()?.stdout;
        let (mut fields, mut made_in) = (fields(&listed), None);
        while let Some(field) = fields.next() {
            let Some(record) = field.strip_prefix(b":") else {
                made_in = steps.get(field);
                continue;
            };
            if let Some(name) = fields.next().and_then(RelPath::new)
                && let Some((_, step, origins, users)) = made_in
                && users.binary_search(&name).is_err()
                && let Some([before, Some(after)]) = sides(record)
            {
                let version = Version { step: *step, origins: origins.clone(), before, after };
                found.committed.entry(name).or_default().push(version);
            }
        }
        Ok(found)
    }
}

/// Of one of `diff-tree`'s records. A submodule counts as no file.
fn sides(record: &[u8]) -> Option<[Option<Object>; 2]> {
    let words: Vec<_> = str::from_utf8(record).ok()?.split(' ').collect();
    let [old_mode, mode, old_id, id, _] = words[..] else { return None };
    Some([(old_mode, old_id), (mode, id)].map(|(mode, id)| {
        let mode = u32::from_str_radix(mode, 8).ok();
        let mode = mode.filter(|mode| ![0, Object::SUBMODULE].contains(mode))?;
        Some(Object { mode, id: id.into() })
    }))
}

//! Works out what a commit would hold. It writes nothing to the repository.

mod file;
mod obstacles;

use std::collections::{BTreeMap, BTreeSet};
use std::path::PathBuf;

use belay_git::{Listing, Repository};
use belay_review::{GIT, HunkId, Origins, RelPath, Side};
use belay_store::{Expiry, SessionRow, Store};
use tempfile::TempDir;

use super::fault::not_run;
use super::forms::Forms;
use crate::fault::Result;
use file::Planner;
pub use obstacles::Reason;

pub struct Plan {
    pub head: Option<String>,
    pub tree: Listing,
    pub index: Listing,
    /// The files that go in, sorted by path.
    pub files: Vec<Planned>,
    /// By their paths in the workspace.
    pub left: BTreeMap<RelPath, Reason>,
    /// How many files go in only with `others`.
    pub with_others: usize,
    /// Whether HEAD has moved since the session began.
    pub has_earlier_commits: bool,
    pub scratch: TempDir,
}

pub struct Planned {
    /// In the workspace.
    pub path: RelPath,
    /// From the top of the checkout.
    pub name: RelPath,
    /// Absent for a deletion.
    pub committed: Option<Blob>,
    /// What the index gets in place of that, where the user had staged more.
    pub restaged: Option<Option<Blob>>,
    pub origins: Origins,
    obstacle: Option<Reason>,
    /// The content that it came with, if HEAD lacks the file.
    arrived_as: Option<belay_review::ContentId>,
    fingerprint: HunkId,
}

/// Bytes in the scratch folder.
pub struct Blob {
    pub file: PathBuf,
    pub mode: u32,
    pub may_convert: bool,
}

impl Plan {
    /// The workspace has just been snapshotted.
    pub fn new(
        store: &Store,
        session: &SessionRow,
        repository: &Repository,
        others: bool,
    ) -> Result<Self> {
        repository.check_ready()?;
        let _hold = store.hold();
        let inside = session.folder.strip_prefix(&repository.top).unwrap_or(&session.folder);
        let prefix = RelPath::new(inside.as_os_str().as_encoded_bytes()).unwrap_or_default();
        let paths = decided_paths(store, session)?;
        let names: Vec<_> = paths.iter().map(|path| prefix.join(path.as_bytes())).collect();

        let head = repository.resolve("HEAD")?;
        let first_head = match store.first_head(session.id)? {
            Some(first) if first.is_empty() => None,
            Some(first) => repository.resolve(&first)?.or(head.clone()),
            None => head.clone(),
        };
        let tree = repository.tree(head.as_deref())?;
        let first_tree =
            (first_head != head).then(|| repository.tree(first_head.as_deref())).transpose()?;
        let index = repository.index()?;
        let private = std::os::unix::fs::PermissionsExt::from_mode(0o700);
        let scratch =
            tempfile::Builder::new().prefix("belay-commit-").permissions(private).tempdir();
        let scratch = scratch.map_err(not_run)?;
        let mut planner = Planner {
            store,
            session,
            forms: Forms::new(repository, names.iter())?,
            first_tree: first_tree.as_ref().unwrap_or(&tree),
            tree: &tree,
            committed_ids: tree.values().map(|object| object.id.as_str()).collect(),
            index: &index,
            scratch: scratch.path(),
            blobs: 0,
            removed_with_others: BTreeSet::new(),
        };
        let planned = paths.into_iter().zip(names).map(|(path, name)| planner.plan(path, name));
        let mut files: Vec<_> = planned.filter_map(Result::transpose).collect::<Result<_>>()?;
        let moved = planner.removed_with_others.clone();
        drop(planner);
        // A rename must not carry uncommitted work in under a new name.
        for file in
            files.iter_mut().filter(|it| it.arrived_as.is_some_and(|id| moved.contains(&id)))
        {
            file.obstacle.get_or_insert(Reason::BuildsOnOthers);
        }
        obstacles::mark_uncommittable(repository, &tree, &mut files)?;
        let is_lifted = |file: &Planned| file.obstacle.is_some_and(Reason::yields_to_others);
        let with_others = files.iter().filter(|file| is_lifted(file)).count();
        files
            .iter_mut()
            .filter(|file| others && is_lifted(file))
            .for_each(|file| file.obstacle = None);
        obstacles::mark_crowded(&tree, &mut files);
        let left =
            files.iter().filter_map(|file| Some((file.path.clone(), file.obstacle?))).collect();
        files.retain(|file| file.obstacle.is_none());
        let has_earlier_commits = first_head != head;
        Ok(Self { head, tree, index, files, left, with_others, has_earlier_commits, scratch })
    }

    /// Stays the same for as long as the commit would make the same changes.
    pub fn token(&self) -> String {
        HunkId::of(self.files.iter().map(|file| file.fingerprint).collect::<Vec<_>>()).to_string()
    }
}

/// The paths whose baseline some session has moved since this one began, apart from git's own.
fn decided_paths(store: &Store, session: &SessionRow) -> Result<BTreeSet<RelPath>> {
    let mut paths = BTreeSet::new();
    for step in store.steps(session.workspace, session.created_after)? {
        if step.expiry == Expiry::Kept && step.operation.is_some() && !step.origins.is_empty() {
            let moves = store
                .entry_changes(step.id)?
                .into_iter()
                .filter(|it| it.moves(Side::Base) && !it.path.is_root());
            paths.extend(moves.map(|transition| transition.path));
        }
    }
    paths.retain(|path| !path.parts().any(|name| name.eq_ignore_ascii_case(GIT)));
    Ok(paths)
}

//! What a worktree's branch would bring into its target, tried out with no write to the repository.

use belay_git::{CommitBuilder, MergeSides, MergedTree};
use belay_protocol::finish::{FinishCommit, MergeBlocker, MergePreview, PreviewMerge};
use belay_review::HunkId;
use belay_store::SessionRow;
use belay_workspace::ScanMode;

use crate::failure::Result;
use crate::git::Git;
use crate::git::commit::file_patches;
use crate::git::compare::{MergeBlockers, Reason, blockers};
use crate::git::pending_hooks::Access;
use crate::git::plan::{Consent, Plan};
use crate::git::worktree::managed::ManagedWorktree;

/// A branch as it is, or as it would be after a commit.
pub struct Preview {
    /// Holds the objects that were made for it.
    builder: CommitBuilder,
    pub sides: MergeSides,
    pub blockers: MergeBlockers,
    /// Whether the commit leaves out something accepted.
    pub has_conflicts: bool,
}

impl Preview {
    /// Nothing where there is no commit to compare the branch with.
    pub fn new(
        git: &Git,
        session: &SessionRow,
        managed: &ManagedWorktree,
        commit: Option<&FinishCommit>,
    ) -> Result<Option<Self>> {
        let workspace = git.sessions.workspace(session)?;
        workspace.snapshot(ScanMode::Full)?;
        git.refuse_pending_hooks(&managed.checkout, Access::Reading, "Git was asked nothing.")?;
        let mut builder = CommitBuilder::new(&managed.checkout)?;
        let tip = managed.target()?.map(|(_, tip)| tip).or(managed.row.start.clone());
        let Some((mut work, tip)) = builder.head.clone().zip(tip) else { return Ok(None) };
        let (store, _hold, mut has_conflicts) = (git.store, git.store.pause_cleanup(), false);
        if let Some(&FinishCommit { others, secrets, .. }) = commit {
            let mut plan = Plan::new(git, session, builder, Consent { others, secrets })?;
            plan.stage(store, true)?;
            if !plan.files.is_empty() {
                work = plan.builder.commit_dry_run(&work)?;
            }
            has_conflicts = plan.conflicts().next().is_some();
            builder = plan.builder;
        }
        let sides = builder.dry_run.merge_sides(work, tip, managed.row.start.as_deref())?;
        let mut blockers = blockers(store, session, &workspace.view().pending, &builder, &sides)?;
        if let Some(target) = &managed.row.target {
            for name in builder.dry_run.withdrawn(&sides, target)? {
                blockers.entry(name).or_insert(Reason::Withdrawn);
            }
        }
        Ok(Some(Self { builder, sides, blockers, has_conflicts }))
    }

    pub fn token(&self) -> Result<String> {
        let tree = format!("{}^{{tree}}", self.sides.work);
        let tree = self.builder.dry_run.git(&["rev-parse", &tree]).text()?;
        Ok(HunkId::of((tree, &self.blockers)).to_string())
    }
}

impl Git {
    pub fn preview_merge(
        &self,
        PreviewMerge { session, commit }: PreviewMerge,
    ) -> Result<Option<MergePreview>> {
        let session = self.sessions.get(session)?;
        let Some(managed) = ManagedWorktree::containing(self, &session.folder, None)? else {
            return Ok(None);
        };
        let Some(preview) = Preview::new(self, &session, &managed, commit.as_ref())? else {
            return Ok(None);
        };
        let (repository, MergeSides { work, tip, base, .. }) =
            (&preview.builder.dry_run, &preview.sides);
        let merged = if base == tip { None } else { repository.merged_tree(tip, work).ok() };
        let (compared, conflicts) = match &merged {
            Some(MergedTree::Clean(tree)) => ([tip, tree], Vec::new()),
            Some(MergedTree::Conflicts(names)) => ([base, work], Vec::from_iter(names)),
            _ => ([base, work], Vec::new()),
        };
        Ok(Some(MergePreview {
            patches: file_patches(repository.patches("diff-tree", compared.map(String::as_str))?),
            conflicts: conflicts.into_iter().map(|name| managed.shown(name)).collect(),
            blockers: (preview.blockers.iter())
                .map(|(name, reason)| MergeBlocker {
                    path: managed.shown(name),
                    reason: reason.words().into(),
                })
                .collect(),
            token: preview.token()?,
        }))
    }
}

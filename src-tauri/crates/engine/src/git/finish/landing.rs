//! What a worktree's branch would bring into its target, tried out with no write to the repository.

use belay_git::{CommitBuilder, MergeSides, MergedTree};
use belay_protocol::finish::{FinishCommit, GetLanding, Landing, Objection};
use belay_review::HunkId;
use belay_store::SessionRow;
use belay_workspace::ScanMode;

use crate::fault::Result;
use crate::git::Git;
use crate::git::commit::file_patches;
use crate::git::compare::{Objections, Reason, objections};
use crate::git::plan::{Consent, Plan};
use crate::git::unreviewed::Use;
use crate::git::worktree::site::Site;

/// A branch as it is, or as it would be after a commit.
pub struct Trial {
    /// Holds the objects that were made for it.
    builder: CommitBuilder,
    pub sides: MergeSides,
    pub objections: Objections,
    /// Whether the commit leaves out something accepted.
    pub has_conflicts: bool,
}

impl Trial {
    /// Nothing where there is no commit to compare the branch with.
    pub fn new(
        git: &Git,
        session: &SessionRow,
        site: &Site,
        commit: Option<&FinishCommit>,
    ) -> Result<Option<Self>> {
        let workspace = git.sessions.workspace(session)?;
        workspace.snapshot(ScanMode::Full)?;
        git.refuse_unreviewed(&site.worktree, Use::Reading, "Git was asked nothing.")?;
        let mut builder = CommitBuilder::new(&site.worktree)?;
        let tip = site.target()?.map(|(_, tip)| tip).or(site.row.start.clone());
        let Some((mut work, tip)) = builder.head.clone().zip(tip) else { return Ok(None) };
        let (store, _hold, mut has_conflicts) = (git.store, git.store.pause_cleanup(), false);
        if let Some(&FinishCommit { others, secrets, .. }) = commit {
            let consent = Consent { others, secrets };
            let mut plan = Plan::new(git, session, &mut builder, consent)?;
            plan.stage(store, &mut builder, true)?;
            if !plan.files.is_empty() {
                work = builder.commit_dry_run(&work)?;
            }
            has_conflicts = plan.conflicts().next().is_some();
        }
        let sides = builder.dry_run.merge_sides(work, tip, site.row.start.as_deref())?;
        let mut objections =
            objections(store, session, &workspace.view().pending, &builder, &sides)?;
        if let Some(target) = &site.row.target {
            for name in builder.dry_run.withdrawn(&sides, target)? {
                objections.entry(name).or_insert(Reason::Withdrawn);
            }
        }
        Ok(Some(Self { builder, sides, objections, has_conflicts }))
    }

    pub fn token(&self) -> Result<String> {
        let tree = format!("{}^{{tree}}", self.sides.work);
        let tree = self.builder.dry_run.git(&["rev-parse", &tree]).text()?;
        Ok(HunkId::of((tree, &self.objections)).to_string())
    }
}

impl Git {
    pub fn landing(&self, GetLanding { session, commit }: GetLanding) -> Result<Option<Landing>> {
        let session = self.sessions.get(session)?;
        let Some(site) = Site::around(self, &session.folder, None)? else { return Ok(None) };
        let Some(trial) = Trial::new(self, &session, &site, commit.as_ref())? else {
            return Ok(None);
        };
        let (repository, MergeSides { work, tip, base, .. }) =
            (&trial.builder.dry_run, &trial.sides);
        let merged = if base == tip { None } else { repository.merged_tree(tip, work).ok() };
        let (compared, conflicts) = match &merged {
            Some(MergedTree::Clean(tree)) => ([tip, tree], Vec::new()),
            Some(MergedTree::Conflicts(names)) => ([base, work], Vec::from_iter(names)),
            _ => ([base, work], Vec::new()),
        };
        Ok(Some(Landing {
            patches: file_patches(repository.patches("diff-tree", compared.map(String::as_str))?),
            conflicts: conflicts.into_iter().map(|name| site.shown(name)).collect(),
            objections: (trial.objections.iter())
                .map(|(name, reason)| Objection {
                    path: site.shown(name),
                    reason: reason.words().into(),
                })
                .collect(),
            token: trial.token()?,
        }))
    }
}

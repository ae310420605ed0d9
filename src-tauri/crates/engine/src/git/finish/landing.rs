//! What a worktree's branch would bring into its target, tried out with no write to the repository.

use belay_git::Repository;
use belay_protocol::finish::{FinishCommit, GetLanding, Landing, Objection};
use belay_review::HunkId;
use belay_store::SessionRow;
use belay_workspace::ScanMode;

use crate::fault::Result;
use crate::git::Git;
use crate::git::fault::not_run;
use crate::git::merge::compare::{Objections, Reason, Sides, objections};
use crate::git::merge::past::withdrawn;
use crate::git::merge::{Merged, merged_tree};
use crate::git::patches::patches;
use crate::git::plan::{Consent, Plan};
use crate::git::scratch::Scratch;
use crate::git::stage::stage;
use crate::git::unreviewed::Use;
use crate::git::worktree::site::Site;

/// A branch as it is, or as it would be after a commit.
pub struct Trial {
    /// Holds the objects that were made for it.
    scratch: Scratch,
    pub sides: Sides,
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
        let survey = site.worktree.survey()?;
        let tip = site.target()?.map(|(_, tip)| tip).or(site.row.start.clone());
        let Some((mut work, tip)) = survey.head.clone().zip(tip) else { return Ok(None) };
        let _hold = git.store.pause_cleanup();
        let (scratch, settings, has_conflicts) = match commit {
            None => (
                Scratch::new(&site.worktree, &survey.layout).map_err(not_run)?,
                survey.settings,
                false,
            ),
            Some(&FinishCommit { others, secrets, .. }) => {
                let consent = Consent { others, secrets };
                let mut plan = Plan::new(git, session, &site.worktree, survey, consent)?;
                let trial = plan.scratch.trial.clone();
                stage(git.store, &trial, &mut plan)?;
                if !plan.files.is_empty() {
                    work = commit_index(&trial, &work)?;
                }
                (
                    plan.scratch,
                    plan.survey.settings,
                    plan.left.values().any(|reason| reason.is_conflict()),
                )
            }
        };
        let sides = Sides::new(&scratch.trial, work, tip, site.row.start.as_deref())?;
        let mut objections = objections(git.store, session, (&scratch.trial, &settings), &sides)?;
        if let Some(target) = &site.row.target {
            for name in withdrawn(&scratch.trial, &sides, target)? {
                objections.entry(name).or_insert(Reason::Withdrawn);
            }
        }
        Ok(Some(Self { scratch, sides, objections, has_conflicts }))
    }

    pub fn token(&self) -> Result<String> {
        let tree = format!("{}^{{tree}}", self.sides.work);
        let tree = self.scratch.trial.git(&["rev-parse", &tree]).text()?;
        Ok(HunkId::of((tree, &self.objections)).to_string())
    }
}

fn commit_index(trial: &Repository, parent: &str) -> Result<String> {
    let tree = trial.git(&["write-tree"]).text()?;
    // The user need have no name yet, and nobody sees this commit.
    let nobody = ["-c", "user.name=Belay", "-c", "user.email=belay@localhost"];
    let command = ["commit-tree", "--no-gpg-sign", "-p", parent, "-m", "Trial", &tree];
    Ok(trial.git(&[&nobody[..], &command].concat()).text()?)
}

impl Git {
    pub fn landing(&self, GetLanding { session, commit }: GetLanding) -> Result<Option<Landing>> {
        let session = self.sessions.get(session)?;
        let Some(site) = Site::around(self, &session.folder, None)? else { return Ok(None) };
        let Some(trial) = Trial::new(self, &session, &site, commit.as_ref())? else {
            return Ok(None);
        };
        let (repository, Sides { work, tip, base, .. }) = (&trial.scratch.trial, &trial.sides);
        let merged = if base == tip { None } else { merged_tree(repository, tip, work).ok() };
        let (compared, conflicts) = match &merged {
            Some(Merged::Tree(tree)) => ([tip, tree], Vec::new()),
            Some(Merged::Conflicts(names)) => ([base, work], Vec::from_iter(names)),
            None => ([base, work], Vec::new()),
        };
        Ok(Some(Landing {
            patches: patches(repository, &["diff-tree", compared[0], compared[1]])?,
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

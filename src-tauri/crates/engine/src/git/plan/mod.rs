//! Works out what a commit would hold. It writes nothing to the repository.

mod by_turns;
mod file;
mod obstacles;
mod paths;
mod submodules;
mod versions;

use std::collections::{BTreeMap, BTreeSet};
use std::sync::{Arc, OnceLock};

use belay_git::{Listing, Repository, Staged, Survey, both};
use belay_ids::StepId;
use belay_review::{ContentId, Entry, HunkId, Pending, RelPath};
use belay_store::SessionRow;

use super::Git;
use super::fault::not_run;
use super::filters::recognise;
use super::forms::{Form, Forms};
use super::scratch::Scratch;
use crate::fault::Result;
use by_turns::ByTurns;
use file::{Notes, Planner};
pub use obstacles::Reason;
use paths::Scope;

/// What the user has agreed to let in.
#[derive(Clone, Copy)]
pub struct Consent {
    pub others: bool,
    pub secrets: bool,
}

pub struct Plan {
    pub survey: Survey,
    pub scratch: Scratch,
    /// Where the user's index differs from HEAD.
    pub staged: BTreeMap<RelPath, Staged>,
    /// The files that go in, sorted by path.
    pub files: Vec<Planned>,
    /// The other files of which a turn had staged only what has since been reverted.
    pub unstaged: BTreeSet<RelPath>,
    /// By their paths in the workspace.
    pub left: BTreeMap<RelPath, Reason>,
    /// How many files go in only with each consent.
    pub with_others: usize,
    pub with_secrets: usize,
    /// Whether HEAD has moved since the session began.
    pub has_earlier_commits: bool,
    /// Stays the same for as long as the commit would make the same changes, and have the same conflicts.
    pub token: String,
    /// The latest that it takes account of.
    pub step: StepId,
    /// The paths that the next commit has to look at again.
    pub left_out: BTreeSet<RelPath>,
}

#[derive(Default)]
pub struct Planned {
    /// In the workspace.
    pub path: RelPath,
    /// From the top of the checkout.
    pub name: RelPath,
    /// Absent for a deletion.
    pub committed: Option<Blob>,
    /// The file in the folder, if that is just what goes in.
    pub on_disk: Option<Entry>,
    /// What the index gets in place of the commit's version, where the user had staged more.
    pub restaged: Option<Option<Blob>>,
    pub is_added: bool,
    /// The turn that a message is drafted from.
    pub turn: Option<u32>,
    obstacles: BTreeSet<Reason>,
    fingerprint: Option<HunkId>,
}

pub struct Blob {
    pub mode: u32,
    pub content: Content,
    pub form: Form,
}

pub enum Content {
    Stored(ContentId),
    Made(Arc<Vec<u8>>),
    /// A submodule's.
    Commit(String),
    /// A file that is not protected.
    OnlyOnDisk,
}

impl Plan {
    /// The workspace has just been snapshotted, and the caller has a hold on the store.
    pub fn new(
        git: &Git,
        session: &SessionRow,
        repository: &Repository,
        survey: Survey,
        consent: Consent,
    ) -> Result<Self> {
        let scratch = Scratch::new(repository, &survey.layout).map_err(not_run)?;
        let view = git.sessions.workspace(session)?.view();
        let (head, by_turns) = (survey.head.as_deref(), ByTurns::new(git, session, repository)?);
        let scope = Scope::new(git.store, session, repository, head, &view.pending, by_turns)?;
        let first_head = git.store.first_head(session.id)?.filter(|it| !it.is_empty());
        let mut plan = Self {
            has_earlier_commits: first_head != survey.head,
            step: scope.step,
            survey,
            scratch,
            staged: BTreeMap::new(),
            files: Vec::new(),
            unstaged: BTreeSet::new(),
            left: BTreeMap::new(),
            with_others: 0,
            with_secrets: 0,
            token: String::new(),
            left_out: BTreeSet::new(),
        };
        if !scope.trails.is_empty() {
            let tree =
                plan.find_files(git, session, &scope, &view.pending, first_head.as_deref())?;
            [plan.with_others, plan.with_secrets] = obstacles::lift(&mut plan.files, consent);
            obstacles::mark_halves(&mut plan.files, |file| {
                scope.former_name(git.store, &file.path)
            })?;
            obstacles::mark_crowded(&tree, &mut plan.files);
        }
        for file in plan.files.extract_if(.., |file| !file.obstacles.is_empty()) {
            plan.left_out.extend(scope.within(&file.path).map(|trail| trail.path.clone()));
            plan.left.extend(file.obstacles.first().map(|reason| (file.path.clone(), *reason)));
        }
        let conflicts = plan.left.iter().filter(|(_, it)| it.is_conflict()).map(|(path, _)| path);
        let fingerprints = plan.files.iter().map(|file| file.fingerprint);
        plan.token =
            HunkId::of((Vec::from_iter(fingerprints), Vec::from_iter(conflicts))).to_string();
        Ok(plan)
    }

    /// Finds every file with something to commit, and what is in its way. Returns what HEAD has around them.
    fn find_files(
        &mut self,
        git: &Git,
        session: &SessionRow,
        scope: &Scope,
        pending: &Pending,
        first_head: Option<&str>,
    ) -> Result<Listing> {
        let (store, scratch, Survey { head, settings, .. }) =
            (git.store, &self.scratch, &self.survey);
        let (own, head) = (&scratch.own, head.as_deref());
        let names = scope.trails.iter().filter(|trail| trail.is_for_git());
        let names: BTreeSet<_> = names.map(|trail| trail.name.clone()).collect();
        let ((forms, overlooked), (tree, staged)) = both(
            || Ok((Forms::new(own, settings, &names), own.overlooked(&names)?)),
            || Ok((own.tree_around(head, &names)?, own.staged(head)?)),
        )?;
        let forms = forms?;
        let (trails, links) =
            submodules::plan(store, session, own, scope, (&tree, &staged), pending)?;
        let sought = trails.iter().filter_map(|trail| trail.sought(&forms, &tree, scope.marked));
        let planner = Planner {
            store,
            guard: git.secrets.guard(),
            session,
            scope,
            scratch,
            recognised: recognise(store, scratch, sought.collect())?,
            forms,
            names: &names,
            tree: &tree,
            first_head,
            first_tree: OnceLock::new(),
            staged: &staged,
        };
        let (mut files, Notes { removed_with_others, unstaged }) = planner.plan_all(&trails)?;
        for file in files.iter_mut().filter(|file| overlooked.contains(&file.name)) {
            file.obstacles.insert(Reason::Overlooked);
        }
        obstacles::mark_uncommittable(own, (&tree, &staged), &mut files)?;
        obstacles::mark_carried(&mut files, &removed_with_others, |file| {
            scope.former_name(store, &file.path)
        })?;
        files.extend(links);
        files.sort_by(|one, other| one.path.cmp(&other.path));
        (self.files, self.staged, self.unstaged) = (files, staged, unstaged);
        Ok(tree)
    }
}

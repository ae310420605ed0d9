//! Works out what a commit would hold, and stages it on the commit's own index.

mod file;
mod filtered;
mod obstacles;
mod paths;
mod submodules;
mod turn_git;

use std::collections::{BTreeMap, BTreeSet};
use std::sync::OnceLock;

use belay_git::{CommitBuilder, Converters, NewFile, both, in_batches};
use belay_guard::Guard;
use belay_ids::StepId;
use belay_review::{HunkId, Pending, RelPath};
use belay_store::{SessionRow, Store};

use super::Git;
use super::contents::Contents;
use crate::fault::Result;
use file::Planner;
pub use obstacles::Reason;
use paths::{Scope, Trail};

/// Fewer files than this are not worth a thread.
const LEAST_BATCH: usize = 100;

/// What the user has agreed to let in.
#[derive(Clone, Copy)]
pub struct Consent {
    pub others: bool,
    pub secrets: bool,
}

#[derive(Default)]
pub struct Plan {
    /// The files that go in, sorted by path.
    pub files: Vec<Planned>,
    /// Those that stay out, by their paths in the workspace.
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
    pub new: NewFile,
    pub is_added: bool,
    /// The turn that a message is drafted from.
    pub turn: Option<u32>,
    obstacles: BTreeSet<Reason>,
    fingerprint: Option<HunkId>,
}

impl Planned {
    pub fn is_deleted(&self) -> bool {
        self.new.committed.is_none()
    }
}

impl Plan {
    /// The workspace has just been snapshotted, and the caller has a hold on the store. It writes nothing to the repository.
    pub fn new(
        git: &Git,
        session: &SessionRow,
        builder: &mut CommitBuilder,
        consent: Consent,
    ) -> Result<Self> {
        let (store, workspace) = (git.store, &git.sessions.workspace(session)?);
        let pending = &workspace.view().pending;
        let scope = Scope::new(store, workspace, session, builder, pending)?;
        let first_head = store.first_head(session.id)?.filter(|it| !it.is_empty());
        let has_earlier_commits = first_head != builder.head;
        let mut plan = Self { has_earlier_commits, step: scope.step, ..Self::default() };
        if !scope.trails.is_empty() {
            plan.find_files(
                &scope,
                builder,
                git.secrets.guard(),
                pending,
                first_head.as_deref(),
                consent,
            )?;
        }
        for file in plan.files.extract_if(.., |file| !file.obstacles.is_empty()) {
            plan.left_out.extend(scope.within(&file.path).map(|trail| trail.path.clone()));
            plan.left.extend(file.obstacles.first().map(|reason| (file.path.clone(), *reason)));
        }
        let fingerprints = Vec::from_iter(plan.files.iter().map(|file| file.fingerprint));
        let conflicts = Vec::from_iter(plan.conflicts().map(|(path, _)| path));
        plan.token = HunkId::of((fingerprints, conflicts)).to_string();
        Ok(plan)
    }

    /// What was accepted and cannot go in.
    pub fn conflicts(&self) -> impl Iterator<Item = (&RelPath, &Reason)> {
        self.left.iter().filter(|(_, reason)| reason.is_conflict())
    }

    /// Files that turn out to be unchanged once git has filtered them leave the plan.
    pub fn stage(
        &mut self,
        store: &Store,
        builder: &mut CommitBuilder,
        is_dry_run: bool,
    ) -> Result<()> {
        let files = Vec::from_iter(self.files.iter().map(|file| &file.new));
        builder.stage(&files, &Contents::new(store), is_dry_run)?;
        self.files.retain(|file| builder.changed.contains(&file.new.name));
        Ok(())
    }

    /// Finds every file with something to commit, and what is in its way.
    fn find_files(
        &mut self,
        scope: &Scope,
        builder: &mut CommitBuilder,
        guard: Guard,
        pending: &Pending,
        first_head: Option<&str>,
        consent: Consent,
    ) -> Result<()> {
        let names = scope.trails.iter().filter(|trail| trail.is_for_git);
        let names = &names.map(|trail| trail.name.clone()).collect();
        let (repository, head) = (&builder.private, builder.head.as_deref());
        let ((converters, overlooked), (tree, staged)) = both(
            || Ok((Converters::new(builder, names)?, repository.overlooked(names)?)),
            || Ok((repository.tree_around(head, names)?, repository.staged(head)?)),
        )?;
        builder.staged = staged;
        let (trails, submodules) = submodules::plan(scope, builder, &tree, pending)?;
        let recognised = filtered::recognise(scope, builder, (&converters, &tree), &trails)?;
        let (tree, first_tree) = (&tree, OnceLock::new());
        let planner = Planner {
            scope,
            builder,
            guard,
            converters,
            recognised,
            names,
            tree,
            first_head,
            first_tree,
        };
        let plan_batch = |batch: &[&Trail]| Vec::from_iter(batch.iter().map(|it| planner.plan(it)));
        let outcomes =
            in_batches(&trails, LEAST_BATCH..=usize::MAX, plan_batch).into_iter().flatten();
        let (files, mut removed_with_others) = (&mut self.files, BTreeSet::new());
        for (Trail { path, name, .. }, outcome) in trails.into_iter().zip(outcomes) {
            let outcome = outcome?;
            removed_with_others.extend(outcome.removes_others.then_some(path));
            if outcome.is_unstaged {
                builder.restaged.insert(name.clone(), tree.get(name).cloned());
            }
            files.extend(outcome.file);
        }
        for file in files.iter_mut().filter(|file| overlooked.contains(&file.new.name)) {
            file.obstacles.insert(Reason::Overlooked);
        }
        obstacles::mark_not_addable(files, builder)?;
        obstacles::mark_renamed_with_others(files, scope, &removed_with_others)?;
        files.extend(submodules);
        files.sort_by(|one, other| one.path.cmp(&other.path));
        [self.with_others, self.with_secrets] = obstacles::lift(files, consent);
        obstacles::mark_old_names(files, scope)?;
        obstacles::mark_in_the_way(files, tree);
        Ok(())
    }
}

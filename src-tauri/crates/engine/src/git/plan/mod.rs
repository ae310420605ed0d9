//! Works out what a commit would hold, and stages it on the commit's own index.

mod file;
mod filtered;
mod obstacles;
mod scope;
mod submodules;
mod turn_git;

use std::collections::{BTreeMap, BTreeSet};
use std::sync::OnceLock;

use belay_git::{CommitBuilder, Converters, NewFile, Tree, both, in_batches};
use belay_guard::Guard;
use belay_ids::StepId;
use belay_review::{HunkId, RelPath};
use belay_store::{SessionRow, Store};
use file::Planner;
pub use obstacles::Reason;
use scope::{PathHistory, Scope};

use super::Git;
use super::contents::Contents;
use crate::failure::Result;

/// Fewer files than this are not worth a thread.
const LEAST_BATCH: usize = 100;

/// What the user has agreed to let in.
#[derive(Clone, Copy)]
pub struct Consent {
    pub others: bool,
    pub secrets: bool,
}

pub struct Plan {
    pub builder: CommitBuilder,
    /// The files that go in, sorted by path.
    pub files: Vec<PlannedFile>,
    /// Those that stay out, by their paths in the workspace.
    pub left: BTreeMap<RelPath, Reason>,
    /// How many files go in only with each consent.
    pub with_others: usize,
    pub with_secrets: usize,
    /// Stays the same for as long as the commit would make the same changes, and have the same conflicts.
    pub token: String,
    /// The latest that it takes account of.
    pub step: StepId,
    /// The paths that the next commit has to look at again.
    pub left_out: BTreeSet<RelPath>,
}

#[derive(Default)]
pub struct PlannedFile {
    /// In the workspace.
    pub path: RelPath,
    pub new: NewFile,
    pub is_added: bool,
    /// The turn that a message is drafted from.
    pub turn: Option<u32>,
    obstacles: BTreeSet<Reason>,
    fingerprint: Option<HunkId>,
}

impl PlannedFile {
    pub fn is_deleted(&self) -> bool {
        self.new.committed.is_none()
    }
}

impl Plan {
    /// The workspace has just been snapshotted, and the caller has a hold on the store. It writes nothing to the repository.
    pub fn new(
        git: &Git,
        session: &SessionRow,
        mut builder: CommitBuilder,
        consent: Consent,
    ) -> Result<Self> {
        let scope = Scope::new(git, session, &builder)?;
        let (mut files, tree) = match scope.histories.is_empty() {
            true => Default::default(),
            false => find_files(&scope, &mut builder, git.secrets.guard())?,
        };
        let [with_others, with_secrets] = obstacles::apply_consent(&mut files, consent);
        obstacles::mark_old_names(&mut files, &scope)?;
        obstacles::mark_in_the_way(&mut files, &tree);
        let (mut left, mut left_out) = (BTreeMap::<_, Reason>::new(), BTreeSet::new());
        for file in files.extract_if(.., |file| !file.obstacles.is_empty()) {
            left_out.extend(scope.within(&file.path).map(|history| history.path.clone()));
            left.extend(file.obstacles.first().map(|reason| (file.path.clone(), *reason)));
        }
        let fingerprints = Vec::from_iter(files.iter().map(|file| file.fingerprint));
        let conflicts = Vec::from_iter(left.iter().filter(|it| it.1.is_conflict()).map(|it| it.0));
        let (token, step) = (HunkId::of((fingerprints, conflicts)).to_string(), scope.step);
        Ok(Self { builder, files, left, with_others, with_secrets, token, step, left_out })
    }

    /// What was accepted and cannot go in.
    pub fn conflicts(&self) -> impl Iterator<Item = (&RelPath, &Reason)> {
        self.left.iter().filter(|(_, reason)| reason.is_conflict())
    }

    /// Files that turn out to be unchanged once git has filtered them leave the plan.
    pub fn stage(&mut self, store: &Store, is_dry_run: bool) -> Result<()> {
        let files = Vec::from_iter(self.files.iter().map(|file| &file.new));
        self.builder.stage(&files, &Contents::new(store), is_dry_run)?;
        self.files.retain(|file| self.builder.changed.contains(&file.new.name));
        Ok(())
    }
}

/// Finds every file with something to commit, and what is in its way. It also gives what HEAD has around them.
fn find_files(
    scope: &Scope,
    builder: &mut CommitBuilder,
    guard: Guard,
) -> Result<(Vec<PlannedFile>, Tree)> {
    let names = scope.histories.iter().filter(|history| history.is_for_git);
    let names = &names.map(|history| history.name.clone()).collect();
    let (repository, head) = (&builder.private, builder.head.as_deref());
    let ((converters, flagged), (listed, staged)) = both(
        || Ok((Converters::new(builder, names)?, repository.flagged_paths(names)?)),
        || Ok((repository.tree_around(head, names)?, repository.staged(head)?)),
    )?;
    builder.staged = staged;
    let (tree, first_tree) = (&listed, OnceLock::new());
    let (histories, submodules) = submodules::plan(scope, builder, tree)?;
    let recognised = filtered::recognise(scope, builder, (&converters, tree), &histories)?;
    let planner =
        Planner { scope, builder, guard, converters, recognised, names, tree, first_tree };
    let plan = |batch: &[&PathHistory]| Vec::from_iter(batch.iter().map(|it| planner.plan(it)));
    let outcomes = in_batches(&histories, LEAST_BATCH..=usize::MAX, plan).into_iter().flatten();
    let (mut files, mut removed_with_others) = (Vec::new(), BTreeSet::new());
    for (PathHistory { path, name, .. }, outcome) in histories.into_iter().zip(outcomes) {
        let outcome = outcome?;
        removed_with_others.extend(outcome.removes_others.then_some(path));
        builder
            .restaged
            .extend(outcome.is_unstaged.then(|| (name.clone(), tree.get(name).cloned())));
        files.extend(outcome.file);
    }
    for file in files.iter_mut().filter(|file| flagged.contains(&file.new.name)) {
        file.obstacles.insert(Reason::Flagged);
    }
    obstacles::mark_not_addable(&mut files, builder)?;
    obstacles::mark_renamed_with_others(&mut files, scope, &removed_with_others)?;
    files.extend(submodules);
    files.sort_by(|one, other| one.path.cmp(&other.path));
    Ok((files, listed))
}

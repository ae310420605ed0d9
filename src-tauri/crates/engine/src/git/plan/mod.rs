//! Works out what a commit would hold. It writes nothing to the repository.

mod file;
mod obstacles;
mod paths;
mod submodules;
mod versions;

use std::cell::OnceCell;
use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use belay_git::{Repository, Staged, Survey, both};
use belay_review::{ContentId, Entry, HunkId, RelPath};
use belay_store::{SessionRow, StepId};

use super::fault::not_run;
use super::filters::recognise;
use super::forms::{Form, Forms};
use super::scratch::Scratch;
use crate::Engine;
use crate::fault::Result;
use file::Planner;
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
        engine: &Engine,
        session: &SessionRow,
        repository: &Repository,
        survey: Survey,
        consent: Consent,
    ) -> Result<Self> {
        let scratch = Scratch::new(repository, &survey.layout).map_err(not_run)?;
        let (own, head) = (&scratch.own, survey.head.as_deref());
        let view = engine.workspace(session)?.view();
        let scope = Scope::new(&engine.store, session, repository, head, &view.pending)?;
        let first_head = engine.store.first_head(session.id)?.filter(|it| !it.is_empty());
        let (mut files, mut staged, mut left_out) = (Vec::new(), BTreeMap::new(), BTreeSet::new());
        let (mut with_others, mut with_secrets) = (0, 0);
        if !scope.trails.is_empty() {
            let names: BTreeSet<_> = scope
                .trails
                .iter()
                .filter(|it| it.is_for_git())
                .map(|it| it.name.clone())
                .collect();
            let (forms, listings) = both(
                || Ok((Forms::new(own, &survey.settings, &names), own.overlooked(&names)?)),
                || Ok((own.tree_around(head, &names)?, own.staged(head)?)),
            )?;
            let ((forms, overlooked), tree) = ((forms.0?, forms.1), listings.0);
            staged = listings.1;
            let (trails, links) = submodules::plan(
                &engine.store,
                session,
                repository,
                &scope,
                (&tree, &staged),
                &view.pending,
            )?;
            let sought =
                trails.iter().filter_map(|trail| trail.sought(&forms, &tree, scope.marked));
            let planner = Planner {
                store: &engine.store,
                guard: engine.guard(),
                session,
                scratch: &scratch,
                recognised: recognise(&engine.store, &scratch, sought.collect())?,
                forms,
                names: &names,
                tree: &tree,
                first_head: first_head.as_deref(),
                first_tree: OnceCell::new(),
                staged: &staged,
                marked: scope.marked,
            };
            let mut removed_with_others = BTreeSet::new();
            for trail in &trails {
                files.extend(planner.plan(trail, &mut removed_with_others)?);
            }
            drop(planner);
            for file in files.iter_mut().filter(|file| overlooked.contains(&file.name)) {
                file.obstacles.insert(Reason::Overlooked);
            }
            obstacles::mark_uncommittable(repository, (&tree, &staged), &mut files)?;
            let former_name = |file: &Planned| {
                let at = scope.trails.binary_search_by_key(&&file.path, |trail| &trail.path).ok();
                at.map_or(Ok(None), |at| scope.trails[at].former_name(&engine.store))
            };
            obstacles::mark_carried(&mut files, &removed_with_others, former_name)?;
            files.extend(links);
            files.sort_by(|one, other| one.path.cmp(&other.path));
            [with_others, with_secrets] = obstacles::lift(&mut files, consent);
            obstacles::mark_halves(&mut files, former_name)?;
            obstacles::mark_crowded(&tree, &mut files);
            for file in files.iter().filter(|file| !file.obstacles.is_empty()) {
                left_out.extend(scope.within(&file.path).map(|trail| trail.path.clone()));
            }
        }
        let left =
            files.iter().filter_map(|file| Some((file.path.clone(), *file.obstacles.first()?)));
        let left: BTreeMap<_, _> = left.collect();
        files.retain(|file| file.obstacles.is_empty());
        let conflicts: Vec<_> =
            left.iter().filter(|(_, it)| it.is_conflict()).map(|(path, _)| path).collect();
        let token = HunkId::of((Vec::from_iter(files.iter().map(|it| it.fingerprint)), conflicts))
            .to_string();
        Ok(Self {
            has_earlier_commits: first_head != survey.head,
            step: scope.step,
            survey,
            scratch,
            staged,
            files,
            left,
            with_others,
            with_secrets,
            token,
            left_out,
        })
    }
}

//! A submodule goes into a commit as `git add` takes it: as the commit that it has checked out.

use std::collections::{BTreeMap, BTreeSet};

use belay_git::{Blob, CommitBuilder, NewFile, Object, Repository, Tree, is_file_or_link};
use belay_review::{HunkId, Origins, RelPath, Side, StepKind};

use super::scope::{PathHistory, Scope};
use super::{PlannedFile, Reason};
use crate::failure::Result;

/// Gives the files that lie in no submodule, and what becomes of the others.
pub fn plan<'a>(
    scope: &'a Scope,
    CommitBuilder { repository, staged, .. }: &CommitBuilder,
    tree: &Tree,
) -> Result<(Vec<&'a PathHistory>, Vec<PlannedFile>)> {
    let (Scope { store, session, .. }, pending) = (scope, &scope.view.pending);
    let in_index = staged.iter().filter_map(|(name, it)| Some((name, it.index.object()??.mode)));
    let all = tree.iter().map(|(name, object)| (name, object.mode)).chain(in_index);
    let links = all.filter_map(|(name, mode)| (mode == Object::SUBMODULE).then_some(name));
    let is_own = |origins: &Origins| origins.iter().any(|it| it.session() == Some(session.id));
    let (mut inside, mut planned) = (BTreeSet::new(), Vec::new());
    for name in links.collect::<BTreeSet<_>>() {
        let Some(path) = scope.path_of(name) else { continue };
        let (folder, head) = (repository.on_disk(name), tree.get(name));
        let mut changes = path.below(pending).chain(pending.get_key_value(&path));
        let is_pending = changes.any(|(_, it)| is_own(&it.origins()));
        let members: Vec<_> = scope.within(&path).collect();
        let mut records = members.iter().flat_map(|it| &it.records);
        let is_decided = records.any(|it| it.is_by(session.id) && it.kind != StepKind::Snapshot);
        let link = |commit: Option<String>| PlannedFile {
            path: path.clone(),
            fingerprint: Some(HunkId::of((name, head, &commit))),
            new: NewFile {
                name: name.clone(),
                committed: commit.map(Blob::submodule),
                ..NewFile::default()
            },
            is_added: head.is_none(),
            turn: members.iter().find_map(|history| scope.turn(history)),
            obstacles: is_pending.then_some(Reason::Unreviewed).into_iter().collect(),
        };
        if !folder.join(".git").exists() {
            // An empty folder is a submodule that is not checked out.
            let is_gone =
                !folder.is_dir() || members.iter().any(|it| is_file_or_link(it.now(Side::Disk)));
            let is_replaced =
                members.iter().any(|it| it.path == path && is_file_or_link(it.now(Side::Base)));
            if is_decided && is_gone && !is_replaced && head.is_some() {
                planned.push(link(None));
            }
            inside.extend(members.iter().map(|it| &it.path).filter(|_| !is_gone));
            continue;
        }
        inside.extend(members.iter().map(|history| &history.path));
        if !is_decided {
            continue;
        }
        let submodule = Repository::internal(&folder);
        let commit = submodule.resolve("HEAD")?.filter(|id| Some(id) != head.map(|it| &it.id));
        let own = members.iter().filter(|it| it.path == path).flat_map(|it| &it.records);
        let mut is_moved = own.filter(|it| it.creates(Side::Disk)).any(|it| it.is_by(session.id));
        if head.is_some() {
            for change in store.repository_changes(session.workspace, session.created_after)? {
                is_moved |= change.path == path
                    && store.step(change.step)?.is_some_and(|it| is_own(&it.origins));
            }
        }
        planned.extend(commit.filter(|_| is_moved).map(|id| link(Some(id))));

        // What was accepted there, and is not in that commit, has to be committed in the submodule.
        let is_accepted = |history: &&&PathHistory| {
            let (start, base) = (history.first_baseline(), history.now(Side::Base));
            start != base && [start, base].into_iter().any(is_file_or_link)
        };
        let accepted = members.iter().filter(is_accepted);
        let accepted: BTreeMap<_, _> =
            accepted.map(|it| (it.path.moved(&path, &RelPath::default()), it)).collect();
        let committed = submodule.same_as_head(accepted.keys().cloned())?;
        for (_, history) in accepted.iter().filter(|(name, _)| !committed.contains(name)) {
            let (path, obstacles) = (history.path.clone(), [Reason::Nested].into());
            planned.push(PlannedFile { path, obstacles, ..PlannedFile::default() });
        }
    }
    let files = scope.histories.iter().filter(|it| it.is_for_git && !inside.contains(&it.path));
    Ok((files.collect(), planned))
}

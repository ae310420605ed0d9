//! A submodule goes into a commit as `git add` takes it: as the commit that it has checked out.

use std::collections::{BTreeMap, BTreeSet};

use belay_git::{Blob, CommitBuilder, Listing, NewFile, Object, Repository, is_file_or_link};
use belay_review::{Deed, DeedKind, HunkId, Origins, Pending, RelPath, Side};

use super::paths::{Scope, Trail};
use super::{Planned, Reason};
use crate::fault::Result;

/// Gives the files that lie in no submodule, and what becomes of the others.
pub fn plan<'a>(
    scope: &'a Scope,
    CommitBuilder { repository, staged, .. }: &CommitBuilder,
    tree: &Listing,
    pending: &Pending,
) -> Result<(Vec<&'a Trail>, Vec<Planned>)> {
    let Scope { store, session, .. } = scope;
    let in_index = staged.iter().filter_map(|(name, it)| Some((name, it.index.object()??.mode)));
    let all = tree.iter().map(|(name, object)| (name, object.mode)).chain(in_index);
    let links = all.filter_map(|(name, mode)| (mode == Object::SUBMODULE).then_some(name));
    let is_own = |origins: &Origins| origins.iter().any(|it| it.session() == Some(session.id));
    let (mut inside, mut planned) = (BTreeSet::new(), Vec::new());
    for name in links.collect::<BTreeSet<_>>() {
        let Some(path) = scope.path_of(name) else { continue };
        let (folder, head) = (repository.on_disk(name), tree.get(name));
        let is_pending = path
            .below(pending)
            .chain(pending.get_key_value(&path))
            .any(|(_, it)| is_own(&it.origins()));
        let members: Vec<_> = scope.within(&path).collect();
        let deeds =
            || members.iter().flat_map(|trail| &trail.deeds).filter(|deed| deed.is_by(session.id));
        let is_decided = deeds().any(|deed| deed.kind != DeedKind::Snapshot);
        let link = |commit: Option<String>| Planned {
            path: path.clone(),
            fingerprint: Some(HunkId::of((name, head, &commit))),
            new: NewFile {
                name: name.clone(),
                committed: commit.map(Blob::submodule),
                ..NewFile::default()
            },
            is_added: head.is_none(),
            turn: members.iter().find_map(|trail| scope.turn(trail)),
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
        inside.extend(members.iter().map(|trail| &trail.path));
        if !is_decided {
            continue;
        }
        let submodule = Repository::at_top(&folder);
        let commit = submodule.resolve("HEAD")?.filter(|id| Some(id) != head.map(|it| &it.id));
        let arrives =
            |deed: &Deed| !deed.change.before.disk.exists() && deed.change.after.disk.exists();
        let mut is_moved = deeds().any(|deed| deed.change.path == path && arrives(deed));
        if head.is_some() {
            for change in store.repository_changes(session.workspace, session.created_after)? {
                is_moved |= change.path == path
                    && store.step(change.step)?.is_some_and(|it| is_own(&it.origins));
            }
        }
        planned.extend(commit.filter(|_| is_moved).map(|id| link(Some(id))));

        // What was accepted there, and is not in that commit, has to be committed in the submodule.
        let is_accepted = |trail: &&&Trail| {
            let (start, base) = (&trail.deeds[0].change.before.base, trail.now(Side::Base));
            start != base && [start, base].into_iter().any(is_file_or_link)
        };
        let accepted = members.iter().filter(is_accepted);
        let accepted: BTreeMap<_, _> =
            accepted.map(|it| (it.path.moved(&path, &RelPath::default()), it)).collect();
        let committed = submodule.same_as_head(accepted.keys().cloned())?;
        for (_, trail) in accepted.iter().filter(|(name, _)| !committed.contains(name)) {
            let (path, obstacles) = (trail.path.clone(), [Reason::Nested].into());
            planned.push(Planned { path, obstacles, ..Planned::default() });
        }
    }
    let files =
        scope.trails.iter().filter(|trail| trail.is_for_git && !inside.contains(&trail.path));
    Ok((files.collect(), planned))
}

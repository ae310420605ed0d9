//! Which paths a commit looks at, and what has happened to each.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use belay_git::{Listing, Object, Repository};
use belay_ids::{SessionId, StepId};
use belay_review::{Deed, DeedKind, Entry, File, GIT, Origin, Pending, RelPath, Side, Transition};
use belay_store::{Expiry, OperationKind, SessionRow, StepRow, Store};

use super::by_turns::ByTurns;
use crate::fault::Result;
use crate::git::filters::Sought;
use crate::git::forms::{Forms, is_for_git};

pub struct Scope {
    /// The session's folder, from the top of the checkout.
    pub prefix: RelPath,
    /// Sorted by path.
    pub trails: Vec<Trail>,
    /// The latest step that the last commit took account of.
    pub marked: StepId,
    /// The latest that this one does.
    pub step: StepId,
    pub by_turns: ByTurns,
}

/// A path that the session has had a hand in.
pub struct Trail {
    pub path: RelPath,
    pub name: RelPath,
    /// Since the session began, oldest first. There is at least one.
    pub deeds: Vec<Deed>,
    /// Whether one of the session's turns has committed a file there.
    was_committed: bool,
}

impl Scope {
    /// It leaves out the paths at which nothing has happened since the session's last commit.
    pub fn new(
        store: &Store,
        session: &SessionRow,
        repository: &Repository,
        head: Option<&str>,
        pending: &Pending,
        by_turns: ByTurns,
    ) -> Result<Self> {
        let inside = session.folder.strip_prefix(&repository.top).unwrap_or(&session.folder);
        let prefix = RelPath::new(inside.as_os_str().as_encoded_bytes()).unwrap_or_default();
        let step = store.last_whole_step(session.workspace)?;
        let (mut marked, mut paths) = (session.created_after, BTreeSet::new());
        // A reset or a switch can take committed work out of HEAD again. The mark's commit may even have been pruned.
        if let Some(mark) = store.commit_mark(session.id)?
            && let Ok(moved) = repository.tree_moves(Some(&mark.head), head)
        {
            let moved = moved.into_keys().filter(|name| name.is_within(&prefix));
            (marked, paths) = (mark.step, mark.left_out);
            paths.extend(moved.map(|name| name.moved(&prefix, &RelPath::default())));
        }
        for (path, origins) in store.changed_paths(session.workspace, marked)? {
            let is_decided = origins.iter().any(|origin| matches!(origin, Origin::Operation(_)));
            // What an agent has committed can also be taken back by hand.
            let is_settled = !origins.is_empty()
                && !origins.contains(&Origin::Git)
                && (!pending.contains_key(&path)
                    || by_turns.committed.contains_key(&prefix.join(path.as_bytes())));
            paths.extend((is_decided || is_settled).then_some(path));
        }
        let committed = by_turns.committed.iter().filter(|(name, versions)| {
            name.is_within(&prefix) && versions.iter().any(|it| it.step > marked)
        });
        let committed = committed.map(|(name, _)| name.moved(&prefix, &RelPath::default()));
        paths.extend(committed.filter(|path| !pending.contains_key(path)));
        paths.retain(|path| {
            !path.is_root() && !path.parts().any(|name| name.eq_ignore_ascii_case(GIT))
        });

        let (mut trails, mut unseen) = (Vec::new(), BTreeMap::new());
        for path in paths {
            let history = store.path_entries(session.workspace, &path, session.created_after)?;
            let kept =
                history.into_iter().filter(|(row, _)| row.expiry == Expiry::Kept && row.id <= step);
            let deed = |(row, change)| Deed {
                kind: kind(&row),
                step: row.id,
                origins: row.origins,
                change,
            };
            let (deeds, name) = (Vec::from_iter(kept.map(deed)), prefix.join(path.as_bytes()));
            if deeds.iter().any(|deed| deed.is_by(session.id)) {
                let was_committed = by_turns.committed.contains_key(&name);
                trails.push(Trail { name, path, deeds, was_committed });
            } else if deeds.is_empty() && !pending.contains_key(&path) {
                let version = by_turns.committed.get(&name).and_then(|it| it.last());
                unseen.extend(version.map(|version| (path, (name, version))));
            }
        }
        // A turn committed these and left them as it had found them, so no step names them.
        if !unseen.is_empty() {
            let files =
                store.files(session.workspace)?.into_iter().map(|(path, state, _)| (path, state));
            let mut states: BTreeMap<_, _> =
                files.filter(|(path, _)| unseen.contains_key(path)).collect();
            for (path, (name, version)) in unseen {
                let state = Arc::new(states.remove(&path).unwrap_or_default());
                let is_known = match state.disk {
                    Entry::File(_) | Entry::Link(_) => state.base == state.disk,
                    _ => {
                        !state.base.exists()
                            && repository.on_disk(&name).symlink_metadata().is_err()
                    }
                };
                let change = Transition { path: path.clone(), before: state.clone(), after: state };
                let (step, origins) = (version.step, version.origins.clone());
                let deeds = vec![Deed { kind: DeedKind::Snapshot, step, origins, change }];
                trails.extend(is_known.then_some(Trail { name, path, deeds, was_committed: true }));
            }
            trails.sort_by(|one, other| one.path.cmp(&other.path));
        }
        Ok(Self { prefix, trails, marked, step, by_turns })
    }

    pub fn former_name(&self, store: &Store, path: &RelPath) -> Result<Option<RelPath>> {
        let trail = self.within(path).next().filter(|trail| trail.path == *path);
        trail.map_or(Ok(None), |trail| trail.former_name(store))
    }

    /// Those at and below a path.
    pub fn within<'a, 'p>(
        &'a self,
        path: &'p RelPath,
    ) -> impl Iterator<Item = &'a Trail> + use<'a, 'p> {
        let rest = self.trails[self.trails.partition_point(|trail| trail.path < *path)..].iter();
        let alike = rest.take_while(|trail| trail.path.as_bytes().starts_with(path.as_bytes()));
        alike.filter(|trail| trail.path.is_within(path))
    }
}

fn kind(row: &StepRow) -> DeedKind {
    use OperationKind::{Repair, Restore, Revert, Undo};
    match row.operation.as_ref().map(|operation| (operation.kind, operation.undone)) {
        None => DeedKind::Snapshot,
        Some((Revert | Restore | Repair, false)) => DeedKind::Revert,
        Some((Undo, _)) => DeedKind::Undo,
        Some(_) => DeedKind::OtherOperation,
    }
}

impl Trail {
    pub fn now(&self, side: Side) -> &Entry {
        self.deeds[self.deeds.len() - 1].change.after.side(side)
    }

    /// All that either side has been.
    pub fn versions(&self) -> impl Iterator<Item = &Entry> {
        let states =
            self.deeds.iter().map(|deed| &deed.change.after).chain([&self.deeds[0].change.before]);
        states.flat_map(|state| [&state.base, &state.disk])
    }

    pub fn is_for_git(&self) -> bool {
        self.was_committed || self.versions().any(is_for_git)
    }

    /// The session's first turn here after `marked`, or else its last.
    pub fn turn(&self, session: SessionId, marked: StepId) -> Option<u32> {
        let own = |deed: &Deed| {
            deed.origins.iter().find_map(|origin| match *origin {
                Origin::Turn { session: id, number } if id == session => Some(number),
                _ => None,
            })
        };
        let later = self.deeds.iter().filter(|deed| deed.step > marked).find_map(own);
        later.or_else(|| self.deeds.iter().rev().find_map(own))
    }

    /// The path that the file had before a rename brought it into the baseline here.
    pub fn former_name(&self, store: &Store) -> Result<Option<RelPath>> {
        let arrives =
            |deed: &&Deed| !deed.change.before.base.exists() && deed.change.after.base.exists();
        let Some(arrival) = self.deeds.iter().rfind(arrives) else { return Ok(None) };
        let transition = store.transition(arrival.step, &self.path)?;
        Ok(transition.and_then(|it| Some(it.before.renamed.as_ref()?.from.clone())))
    }

    /// For a filtered file: the versions that HEAD's object may stand for.
    pub fn sought<'a>(
        &'a self,
        forms: &Forms,
        tree: &'a Listing,
        marked: StepId,
    ) -> Option<Sought<'a>> {
        let filter = forms.filter(&self.name)?;
        let head = tree
            .get(&self.name)
            .filter(|it| ![Object::LINK, Object::SUBMODULE].contains(&it.mode))?;
        let since_commit = self.deeds.iter().find(|deed| deed.step > marked);
        let (base, start) = (self.now(Side::Base), &self.deeds[0].change.before.base);
        let committed = since_commit.map_or(base, |deed| &deed.change.before.base);
        let mut versions = Vec::<File>::new();
        for entry in [committed, base, start, self.now(Side::Disk)] {
            let new = entry
                .file()
                .filter(|file| versions.iter().all(|known| known.content != file.content));
            versions.extend(new);
        }
        Some(Sought { name: &self.name, filter, id: &head.id, versions })
    }
}

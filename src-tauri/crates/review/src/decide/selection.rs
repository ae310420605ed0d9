//! What a decision is about.

use std::collections::{BTreeMap, BTreeSet};

use crate::{Change, Context, Hunk, HunkId, Obstacle, Origin, Plan, RelPath};

#[derive(Debug, Clone)]
pub enum Selection {
    /// Files and folders; the root stands for all.
    Paths(BTreeSet<RelPath>),
    /// These hunks, whoever made them.
    Hunks(BTreeSet<HunkId>),
    /// Files as they were shown. Ownership counts as for `Paths`.
    Shown(BTreeMap<RelPath, BTreeSet<HunkId>>),
    /// The hunks of one of the session's turns that no later turn has changed.
    Turn(u32),
    /// Some of a hunk's removed and added lines, each counted from its start.
    Lines { id: HunkId, old: BTreeSet<u32>, new: BTreeSet<u32> },
}

impl Selection {
    pub(super) fn targets(&self, change: &Change, context: &Context) -> bool {
        let session = context.reviewer.session;
        match self {
            Self::Paths(paths) => change.paths().any(|path| {
                paths.contains(&RelPath::default())
                    || path.with_ancestors().any(|it| paths.contains(&it))
            }),
            Self::Hunks(_) | Self::Lines { .. } => {
                change.state.hunks.iter().any(|hunk| self.names(hunk))
            }
            &Self::Turn(number) => {
                change.state.origins().contains(&Origin::Turn { session, number })
            }
            Self::Shown(files) => change.paths().any(|path| files.contains_key(path)),
        }
    }

    /// Whether the user picked this very hunk, which is then decided whoever made it.
    pub(super) fn names(&self, hunk: &Hunk) -> bool {
        match self {
            Self::Hunks(ids) => ids.contains(&hunk.id),
            Self::Lines { id, .. } => *id == hunk.id,
            _ => false,
        }
    }

    /// For a hunk of a change that it targets.
    pub(super) fn takes(&self, change: &Change, hunk: &Hunk, context: &Context) -> bool {
        let is_covered = context.others || context.reviewer.has_part_in(hunk);
        match self {
            Self::Paths(_) => is_covered,
            Self::Hunks(_) | Self::Lines { .. } => self.names(hunk),
            &Self::Turn(number) => {
                let turn = Origin::Turn { session: context.reviewer.session, number };
                // The order of two sessions' turns is not known here, so another's counts as later.
                let is_later = |origin: &Origin| match origin.session() == turn.session() {
                    true => *origin > turn,
                    false => !context.others,
                };
                hunk.origins.contains(&turn)
                    && !hunk.origins.iter().any(|origin| origin.is_turn() && is_later(origin))
            }
            Self::Shown(files) => {
                is_covered && files.get(&change.path).is_some_and(|ids| ids.contains(&hunk.id))
            }
        }
    }

    /// Notes the hunks that were named, and are no longer there.
    pub(super) fn note_stale(&self, changes: &[Change], context: &Context, plan: &mut Plan) {
        let known =
            || changes.iter().flat_map(|change| change.state.ids()).collect::<BTreeSet<_>>();
        match self {
            Self::Paths(_) | Self::Turn(_) => {}
            Self::Hunks(ids) => plan.vanished.extend(ids.difference(&known())),
            Self::Lines { id, .. } => {
                plan.vanished.extend(Some(id).filter(|id| !known().contains(id)))
            }
            Self::Shown(files) => {
                let known = known();
                for (path, ids) in files {
                    if context.skip.contains(path) {
                        plan.left.insert(path.as_bytes().to_vec());
                    } else if !ids.is_subset(&known) {
                        plan.obstacles.insert(path.clone(), Obstacle::Stale);
                    }
                }
            }
        }
    }
}

//! Accept and revert, for hunks, files and all.

use std::collections::{BTreeMap, BTreeSet, HashMap};

use crate::fold::settle;
use crate::ledger::Draft;
use crate::{
    Change, Context, Hunk, HunkId, Obstacle, Ownership, Pending, Plan, RelPath, Result, Side, list,
};

#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub enum Verdict {
    Accept,
    Revert,
}

#[derive(Debug, Clone)]
pub enum Selection {
    /// Files and folders; the root stands for all.
    Paths(BTreeSet<RelPath>),
    /// These hunks, whoever made them.
    Hunks(BTreeSet<HunkId>),
    /// Files as they were shown. Ownership counts as for `Paths`.
    Shown(BTreeMap<RelPath, BTreeSet<HunkId>>),
}

pub fn decide(context: &Context, verdict: Verdict, selection: &Selection) -> Result<Plan> {
    let pending = context.ledger.pending();
    let changes = list(pending);
    let mut plan = Plan::default();
    note_stale(&mut plan, context, selection);

    let mut draft = Draft::new(context.ledger);
    let side = if verdict == Verdict::Accept { Side::Base } else { Side::Disk };
    for unit in units(pending, &changes) {
        let aimed: Vec<_> = unit.iter().filter(|change| selection.aims_at(change)).collect();
        let mut chosen: BTreeSet<_> = aimed
            .iter()
            .flat_map(|change| {
                change.state.hunks.iter().filter(|hunk| selection.takes(change, hunk, context))
            })
            .map(|hunk| hunk.id)
            .collect();
        let paths: BTreeSet<_> = unit
            .iter()
            .flat_map(|change| change.paths())
            .flat_map(|path| reach(pending, path))
            .collect();
        let is_lost =
            verdict == Verdict::Revert && paths.iter().any(|path| !pending[*path].is_restorable());
        if is_lost || paths.iter().any(|path| context.skip.contains(*path)) {
            chosen.clear();
        }
        let is_one_hunk = paths.len() > 1;
        if is_one_hunk && !chosen.is_empty() {
            chosen = paths.iter().flat_map(|path| pending[*path].ids()).collect();
        }

        for change in &unit {
            let (taken, kept): (Vec<_>, Vec<_>) =
                change.state.hunks.iter().partition(|hunk| chosen.contains(&hunk.id));
            if !taken.is_empty() {
                plan.decided.insert(change.label(), taken.len());
            }
            let is_left = !matches!(selection, Selection::Hunks(_)) || taken.is_empty();
            if is_left && !kept.is_empty() && selection.aims_at(change) {
                plan.left.insert(change.label());
            }
            if taken.iter().any(|hunk| !selection.names(hunk) && !may_take(context, verdict, hunk))
            {
                plan.obstacles.entry(change.path.clone()).or_insert(Obstacle::Shared);
            }
        }
        if !chosen.is_empty() {
            for path in paths {
                draft.set(path, settle(path, &pending[path], side, &chosen, context.texts)?);
            }
            plan.covered.extend(chosen);
        }
    }
    plan.finish(draft, context)
}

impl Selection {
    fn aims_at(&self, change: &Change) -> bool {
        match self {
            Self::Paths(paths) => change.paths().any(|path| {
                [path.clone(), RelPath::default()]
                    .into_iter()
                    .chain(path.ancestors())
                    .any(|path| paths.contains(&path))
            }),
            Self::Hunks(_) => change.state.hunks.iter().any(|hunk| self.names(hunk)),
            Self::Shown(files) => change.paths().any(|path| files.contains_key(path)),
        }
    }

    fn names(&self, hunk: &Hunk) -> bool {
        matches!(self, Self::Hunks(ids) if ids.contains(&hunk.id))
    }

    fn takes(&self, change: &Change, hunk: &Hunk, context: &Context) -> bool {
        let is_covered = context.others || context.viewer.has_part_in(hunk);
        match self {
            Self::Paths(_) => is_covered,
            Self::Hunks(_) => self.names(hunk),
            Self::Shown(files) => {
                is_covered && files.get(&change.path).is_some_and(|ids| ids.contains(&hunk.id))
            }
        }
    }
}

fn may_take(context: &Context, verdict: Verdict, hunk: &Hunk) -> bool {
    context.others
        || match context.viewer.ownership(&hunk.origins) {
            Ownership::Own => true,
            Ownership::Shared => verdict == Verdict::Accept,
            Ownership::Outside => verdict == Verdict::Accept && hunk.is_outside(),
            Ownership::Other => false,
        }
}

fn note_stale(plan: &mut Plan, context: &Context, selection: &Selection) {
    match selection {
        Selection::Paths(_) => {}
        Selection::Hunks(ids) => {
            let known: BTreeSet<_> = list(context.ledger.pending())
                .iter()
                .flat_map(|change| change.state.ids())
                .collect();
            plan.vanished.extend(ids.difference(&known));
        }
        Selection::Shown(files) => {
            for (path, ids) in files {
                if context.skip.contains(path) {
                    plan.left.insert(path.as_bytes().to_vec());
                } else if !ids.is_subset(&context.ledger.state(path).ids()) {
                    plan.obstacles.insert(path.clone(), Obstacle::Stale);
                }
            }
        }
    }
}

/// `path` and, where a folder and a file have changed places, everything in that folder.
fn reach<'a>(pending: &'a Pending, path: &'a RelPath) -> impl Iterator<Item = &'a RelPath> {
    let below = pending[path].swaps_folder().then(|| path.below(pending).map(|(path, _)| path));
    std::iter::once(path).chain(below.into_iter().flatten())
}

/// Groups the changes that can only be decided together: a folder with the file it replaced, or the reverse.
fn units<'a>(pending: &Pending, changes: &'a [Change]) -> Vec<Vec<&'a Change>> {
    let swap_of = |path: &RelPath| {
        let swaps = |path: &RelPath| pending.get(path).is_some_and(|state| state.swaps_folder());
        std::iter::once(path.clone()).chain(path.ancestors()).filter(swaps).last()
    };
    let mut units: Vec<Vec<&Change>> = Vec::new();
    let mut unit_of: HashMap<RelPath, usize> = HashMap::new();
    for change in changes {
        let (mut unit, index) = (vec![change], units.len());
        // A rename can tie two swaps together.
        for swap in change.paths().filter_map(swap_of) {
            if let Some(earlier) = unit_of.insert(swap, index).filter(|&earlier| earlier != index) {
                let mut joined = std::mem::take(&mut units[earlier]);
                joined.append(&mut unit);
                unit = joined;
                unit_of.values_mut().filter(|at| **at == earlier).for_each(|at| *at = index);
            }
        }
        units.push(unit);
    }
    units
}

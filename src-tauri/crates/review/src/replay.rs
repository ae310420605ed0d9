//! What some steps of the timeline did, such as one turn's, in the form of pending changes.

use std::sync::Arc;

use belay_ids::StepId;

use crate::fold::{resolve_hunks, set_side};
use crate::{FileState, Origins, Pending, RelPath, Result, Side, Texts, Transition, has_turn};

#[derive(Debug, Clone)]
pub struct RecordedStep {
    pub id: StepId,
    pub origins: Origins,
    /// Whether Belay made it, rather than finding it in a snapshot.
    pub is_operation: bool,
    pub transitions: Vec<Transition>,
}

impl RecordedStep {
    /// The transitions in which somebody changed the disk.
    pub fn edits(&self) -> impl Iterator<Item = &Transition> {
        self.transitions.iter().filter(|it| it.moves(Side::Disk) && !self.is_baselined(it))
    }

    pub(crate) fn transition(&self, path: &RelPath) -> Option<&Transition> {
        let index = self.transitions.binary_search_by(|transition| transition.path.cmp(path));
        index.ok().map(|index| &self.transitions[index])
    }

    /// Whether the path went straight into the baseline, as nobody's change.
    pub(crate) fn is_baselined(&self, transition: &Transition) -> bool {
        let is_clean = |state: &FileState| state.base == state.disk;
        // An operation may bring back objects that git pruned, which is no change to anyone's work.
        let is_object = || {
            transition.path.is_git_internal()
                && is_clean(&transition.before)
                && is_clean(&transition.after)
        };
        match self.is_operation {
            true => is_object(),
            false => transition.moves(Side::Base) || self.origins.is_empty(),
        }
    }
}

/// From before the first of the `wanted` steps to after the last, less what the steps in between did by themselves.
pub fn replay(
    steps: &[RecordedStep],
    wanted: impl Fn(&RecordedStep) -> bool,
    texts: &Texts,
) -> Result<Pending> {
    let (mut pending, mut between) = (Pending::new(), Vec::new());
    for step in steps {
        if !wanted(step) {
            between.push(step);
            continue;
        }
        // An accept shows as what it put in the baseline.
        let is_accept = step.is_operation && step.edits().next().is_none();
        let side = if is_accept { Side::Base } else { Side::Disk };
        for transition in
            step.transitions.iter().filter(|it| it.moves(side) && !step.is_baselined(it))
        {
            let (path, before, after) =
                (&transition.path, transition.before.side(side), transition.after.side(side));
            let mut state = pending
                .get(path)
                .map_or_else(|| FileState::clean(before.clone()), |state| (**state).clone());
            if state.disk != *before {
                let others = between.iter().filter(|it| it.edits().any(|edit| edit.path == *path));
                let foreign: Origins = others.flat_map(|step| &step.origins).copied().collect();
                let own = state.origins();
                state =
                    set_side(path, &state, Side::Disk, before.clone(), (&foreign).into(), texts)?;
                let theirs = state.hunks.iter().filter(|hunk| {
                    !hunk.origins.iter().any(|origin| origin.is_turn() && own.contains(origin))
                });
                let theirs = theirs.map(|hunk| hunk.id).collect();
                state = resolve_hunks(path, &state, Side::Base, &theirs, texts)?;
            }
            let mut state =
                set_side(path, &state, Side::Disk, after.clone(), (&step.origins).into(), texts)?;
            if let Some(first) = state.hunks.first_mut() {
                first.overwrote |= has_turn(&step.origins) && overwrites(transition);
            }
            pending.insert(path.clone(), Arc::new(state));
        }
    }
    pending.retain(|_, state| !state.hunks.is_empty());
    crate::find_renames(pending, texts)
}

fn overwrites(transition: &Transition) -> bool {
    let stayed = transition.after.ids();
    transition.before.hunks.iter().any(|hunk| hunk.is_users() && !stayed.contains(&hunk.id))
}

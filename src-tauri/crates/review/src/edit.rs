//! The user's own edit of a file, made in the review.

use std::collections::BTreeSet;

use crate::fold::set_side;
use crate::ledger::Draft;
use crate::{Context, HunkId, Obstacle, Origin, Origins, Plan, Result, Rewrite, Side};

/// Puts what `edit` makes on the disk. It is folded in like a turn's step, so it is pending, and fuses with the hunks
/// that it overlaps.
pub fn edit_file(context: &Context, Rewrite { path, make, .. }: &Rewrite) -> Result<Plan> {
    let (mut plan, mut draft) = (Plan::default(), Draft::new(context.ledger));
    if context.skip.contains(path) {
        plan.left.insert(path.label(false));
        return Ok(plan);
    }
    let file = draft.logical_file(path);
    let made = make(&file.state, context.texts)?;
    if made.is_stale {
        plan.block(path, Obstacle::Stale, []);
        return Ok(plan);
    }
    plan.covered.insert(HunkId::of((path, &file.state.disk, &made.entry)));
    let origins = Origins::from([Origin::Edit(context.reviewer.session)]);
    let state =
        set_side(path, &file.state, Side::Disk, made.entry, (&origins).into(), context.texts)?;
    if state == file.state {
        return Ok(plan);
    }
    let next = file.with_state(state);
    for path in draft.replace(vec![(file, next)], context.texts)? {
        plan.block(&path, Obstacle::NoRoom, []);
    }
    plan.finish(draft, &BTreeSet::new(), context)
}

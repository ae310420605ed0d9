use crate::ledger::Draft;
use crate::merge::carry;
use crate::{Context, HunkId, Obstacle, Plan, Result, Transition};

/// Takes back `transitions`, which were made by the step numbered `step`, and keeps whatever has happened since.
pub fn undo(context: &Context, step: i64, transitions: &[Transition]) -> Result<Plan> {
    let mut plan = Plan::default();
    let mut draft = Draft::new(context.ledger);
    for transition in transitions {
        let (path, current) = (&transition.path, context.ledger.state(&transition.path));
        if context.skip.contains(path) {
            plan.left.insert(path.as_bytes().to_vec());
            continue;
        }
        match carry(context, &transition.reversed(), step, &current)? {
            Some(state) => {
                plan.covered.insert(HunkId::of((step, path, &state.base, &state.disk)));
                draft.set(path, state);
            }
            None => drop(plan.obstacles.insert(path.clone(), Obstacle::Overlap)),
        }
    }
    plan.finish(draft, context)
}

//! Decisions finer than a line, and repairs: one side of a file gets bytes that its format has worked out.

mod realign;

use std::collections::BTreeSet;

use self::realign::matched_to_fresh_diff;
use crate::fold::set_side;
use crate::ledger::Draft;
use crate::rename::LogicalFile;
use crate::{
    Context, Entry, FileState, Hunk, HunkId, Obstacle, Origins, Ownership, Plan, RelPath, Result,
    Side, Texts,
};

pub struct Rewrite<'a> {
    pub path: RelPath,
    /// The differences that it decides, whoever made them. With none, it may only touch the session's own work.
    pub ids: BTreeSet<String>,
    pub make: RewriteFn<'a>,
}

pub type RewriteFn<'a> = Box<dyn Fn(&FileState, &Texts) -> Result<Rewritten> + 'a>;

pub struct Rewritten {
    /// What the side becomes.
    pub entry: Entry,
    /// Whether some of the differences are no longer there.
    pub is_stale: bool,
}

impl Rewrite<'_> {
    pub(crate) fn apply(
        &self,
        side: Side,
        draft: &mut Draft,
        plan: &mut Plan,
        context: &Context,
    ) -> Result<()> {
        let path = &self.path;
        if context.skip.contains(path) {
            plan.left.insert(path.as_bytes().to_vec());
            return Ok(());
        }
        let (shown, file) =
            (LogicalFile::of(path, &context.ledger.state(path)).state, draft.logical_file(path));
        let state = &file.state;
        let mut made = (self.make)(&shown, context.texts)?;
        if made.is_stale || state.swaps_folder() {
            plan.block(path, if made.is_stale { Obstacle::Stale } else { Obstacle::NoRoom }, []);
            return Ok(());
        }
        // Hunks that were decided in the same operation may have taken some of the differences with them.
        if *state != shown {
            made = (self.make)(state, context.texts)?;
        }
        if made.entry == *state.side(side) {
            return Ok(());
        }

        plan.covered.insert(match self.ids.is_empty() {
            true => HunkId::of((path, &made.entry)),
            false => HunkId::of(&self.ids),
        });
        let mut next =
            set_side(path, state, side, made.entry, (&Origins::new()).into(), context.texts)?;
        for hunk in next.hunks.iter_mut().filter(|hunk| hunk.origins.is_empty()) {
            hunk.origins =
                nearest(state, hunk).map(|near| near.origins.clone()).unwrap_or_default();
        }
        let remaining = next.ids();
        let takes_others = state.hunks.iter().any(|hunk| {
            !remaining.contains(&hunk.id)
                && context.reviewer.ownership(&hunk.origins) != Ownership::Own
        });
        if self.ids.is_empty() && takes_others && !context.others {
            plan.block(path, Obstacle::Shared, []);
        }
        *plan.decided.entry(path.as_bytes().to_vec()).or_default() += self.ids.len();
        let next = file.with_state(matched_to_fresh_diff(path, next, context.texts)?);
        draft.replace(vec![(file, next)], context.texts)?;
        Ok(())
    }
}

/// An edit can reach just past the changed lines, as with the comma before a removed value.
fn nearest<'a>(state: &'a FileState, stray: &Hunk) -> Option<&'a Hunk> {
    let start = |hunk: &Hunk| hunk.edit().map_or(u32::MAX, |edit| edit.new.start);
    state.hunks.iter().min_by_key(|hunk| start(hunk).abs_diff(start(stray)))
}

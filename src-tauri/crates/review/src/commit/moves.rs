//! The baseline's changes, with whose lines each put there.

use std::ops::Range;

use super::labels::{EDITED, FOREIGN, OWN, WITHDRAWN, meet};
use super::{Deed, DeedKind, Story};
use crate::hunk::origins_of;
use crate::lines::moved;
use crate::{Edit, Entry, Hunk, Origins, Result, Side, Span, Transition, diff};

/// One change to a path's baseline. Its origins are labels.
#[derive(Clone)]
pub struct Move {
    pub from: Entry,
    pub to: Entry,
    /// Of a change to the mode or to the file as a whole, and of all lines if there are no `edits`.
    pub labels: Origins,
    pub edits: Option<Vec<(Edit, Origins)>>,
}

impl Move {
    fn over(first: &Deed, last: &Deed, labels: Origins) -> Self {
        let (from, to) = (first.change.before.base.clone(), last.change.after.base.clone());
        Self { from, to, labels, edits: None }
    }

    /// Whether it is the session's alone.
    pub fn is_own(&self) -> bool {
        let lines = self.edits.iter().flatten().map(|(_, labels)| labels);
        lines.chain([&self.labels]).all(|labels| labels.iter().eq([&OWN]))
    }
}

/// The same moves, with each run of the session's own as one.
pub fn joined(moves: &[Move]) -> Vec<Move> {
    let runs = moves.chunk_by(|one, next| one.is_own() && next.is_own());
    let join = |run: &[Move]| match run {
        [first, .., last] => Move { to: last.to.clone(), edits: None, ..first.clone() },
        _ => run[0].clone(),
    };
    runs.map(join).collect()
}

/// Whether it only accepts or reverts what is pending.
fn is_decision(deed: &Deed) -> bool {
    !matches!(deed.kind, DeedKind::Snapshot | DeedKind::Undo)
        && deed.change.moves(Side::Base) != deed.change.moves(Side::Disk)
}

/// False where steps in between have expired.
fn follows(one: &Deed, next: &Deed) -> bool {
    let (left, found) = (&one.change.after, &next.change.before);
    (&left.base, &left.disk) == (&found.base, &found.disk)
}

impl Story<'_> {
    /// However many decisions follow each other, they are one move for as long as they take only the session's work.
    pub(super) fn moves(&self, deeds: Range<usize>) -> Result<Vec<Move>> {
        let (mut moves, is_alone) = (Vec::new(), self.is_alone());
        let mut base = deeds.start.checked_sub(1).map(|last| &self.deeds[last].change.after.base);
        let is_run =
            |one: &Deed, next: &Deed| is_decision(one) && is_decision(next) && follows(one, next);
        for run in self.deeds[deeds].chunk_by(is_run) {
            // Nobody knows any more whose work an expired step accepted.
            let (from, to) =
                (base.replace(&run[run.len() - 1].change.after.base), &run[0].change.before.base);
            if let Some(from) = from.filter(|from| *from != to) {
                moves.push(Move {
                    from: from.clone(),
                    to: to.clone(),
                    labels: [FOREIGN].into(),
                    edits: None,
                });
            }
            let deed = &run[0];
            if is_decision(deed) {
                self.decisions(run, is_alone, &mut moves)?;
            } else if deed.change.moves(Side::Base) {
                let labels = match deed.kind {
                    DeedKind::Snapshot => [EDITED].into(),
                    _ if deed.change.moves(Side::Disk) => self.labels(&deed.origins),
                    _ => [WITHDRAWN].into(),
                };
                moves.push(Move::over(deed, deed, labels));
            }
        }
        Ok(moves)
    }

    /// Whether nothing but the session's work has ever been pending here, so that no hunk has to be read.
    fn is_alone(&self) -> bool {
        let start = &self.deeds[0].change.before;
        let is_own = |deed: &Deed| match deed.change.moves(Side::Disk) {
            true => self.is_own(&deed.origins),
            // What moves neither side changes whose the hunks are.
            false => deed.change.moves(Side::Base),
        };
        start.base == start.disk
            && self.deeds.iter().all(is_own)
            && self.deeds.windows(2).all(|pair| follows(&pair[0], &pair[1]))
    }

    fn decisions(&self, run: &[Deed], is_alone: bool, moves: &mut Vec<Move>) -> Result<()> {
        let (first, last) = (&run[0], &run[run.len() - 1]);
        let own = Move::over(first, last, [OWN].into());
        if own.from == own.to {
            return Ok(());
        } else if is_alone {
            moves.push(own);
            return Ok(());
        }
        let mut change = self.sources.transition(first.step)?;
        if run.len() > 1 {
            change.after = self.sources.transition(last.step)?.after;
        }
        let stayed = change.after.ids();
        let taken: Vec<_> =
            change.before.hunks.iter().filter(|it| !stayed.contains(&it.id)).collect();
        let is_own = !taken.is_empty() && taken.iter().all(|hunk| self.is_own(&hunk.origins));
        if run.len() == 1 && taken.is_empty() {
            moves.push(Move { labels: self.labels(&first.origins), ..own });
        } else if is_own {
            moves.push(own);
        } else if run.len() == 1 {
            moves.push(self.accept(&change, &taken)?);
        } else {
            let (early, late) = run.split_at(run.len() / 2);
            self.decisions(early, is_alone, moves)?;
            self.decisions(late, is_alone, moves)?;
        }
        Ok(())
    }

    /// An accept of hunks that are not all the session's.
    fn accept(
        &self,
        Transition { before, after, .. }: &Transition,
        taken: &[&Hunk],
    ) -> Result<Move> {
        let labels = |hunks: &[&Hunk]| self.labels(&origins_of(hunks.iter().copied()));
        let mut edits = None;
        if let (Some(from), Some(to)) = (before.base.text(), after.base.text()) {
            let (from, to) = (self.texts.lines(from)?, self.texts.lines(to)?);
            let mut growth = 0;
            let exact = taken.iter().filter_map(|&hunk| {
                let Edit { old, new } = hunk.edit()?;
                let at = moved(old, growth).start;
                let edit = Edit { old: old.clone(), new: at..at + new.len() as u32 };
                growth += edit.growth();
                Some((edit, labels(&[hunk])))
            });
            let exact: Vec<_> = exact.collect();
            let is_exact = exact.iter().all(|(edit, _)| edit.new.end <= to.all().end)
                && from
                    .spliced(exact.iter().map(|(edit, _)| (edit.old.clone(), to.slice(&edit.new))))
                    == to.slice(&to.all());
            // A decision on some lines or on a cell takes part of a hunk.
            let by_place = |edit: Edit| {
                let is_near = |hunk: &&Hunk| hunk.edit().is_none_or(|it| meet(&it.old, &edit.old));
                let near: Vec<_> = taken.iter().copied().filter(is_near).collect();
                (edit, labels(if near.is_empty() { taken } else { &near }))
            };
            edits = Some(match is_exact {
                true => exact,
                false => diff(&from, &to).into_iter().map(by_place).collect(),
            });
        }
        let modes: Vec<_> = taken.iter().copied().filter(|hunk| hunk.span == Span::Mode).collect();
        let labels = labels(if edits.is_some() && !modes.is_empty() { &modes } else { taken });
        Ok(Move { from: before.base.clone(), to: after.base.clone(), labels, edits })
    }

    /// What the user wrote into the session's hunk is part of it.
    fn labels(&self, origins: &Origins) -> Origins {
        let sessions = origins.iter().filter_map(|origin| origin.session());
        let labels: Origins =
            sessions.map(|it| if it == self.session { OWN } else { FOREIGN }).collect();
        if labels.is_empty() { [EDITED].into() } else { labels }
    }

    fn is_own(&self, origins: &Origins) -> bool {
        self.labels(origins).iter().eq([&OWN])
    }
}

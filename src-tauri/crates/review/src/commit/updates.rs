//! The baseline's changes, with whose lines each put there.

use std::ops::Range;

use super::labels::{OTHERS, SESSION, UNDONE, USER_EDIT, touch};
use super::{FileHistory, StepKind, StepRecord};
use crate::hunk::origins_of;
use crate::lines::moved;
use crate::{Edit, Entry, Hunk, Origins, Result, Side, Span, Transition, diff};

/// One change to a path's baseline. Its origins are labels.
#[derive(Clone)]
pub struct Update {
    pub from: Entry,
    pub to: Entry,
    /// Of a change to the mode or to the file as a whole, and of all lines if there are no `edits`.
    pub labels: Origins,
    pub edits: Option<Vec<(Edit, Origins)>>,
}

impl Update {
    fn over(first: &StepRecord, last: &StepRecord, labels: Origins) -> Self {
        let (from, to) = (first.before.base.clone(), last.after.base.clone());
        Self { from, to, labels, edits: None }
    }

    /// Whether it is the session's alone.
    pub fn is_own(&self) -> bool {
        let lines = self.edits.iter().flatten().map(|(_, labels)| labels);
        lines.chain([&self.labels]).all(|labels| labels.iter().eq([&SESSION]))
    }
}

/// The same updates, with each run of the session's own as one.
pub fn joined(updates: &[Update]) -> Vec<Update> {
    let runs = updates.chunk_by(|one, next| one.is_own() && next.is_own());
    let join = |run: &[Update]| match run {
        [first, .., last] => Update { to: last.to.clone(), edits: None, ..first.clone() },
        _ => run[0].clone(),
    };
    runs.map(join).collect()
}

/// Whether it only accepts or reverts what is pending.
fn is_decision(record: &StepRecord) -> bool {
    !matches!(record.kind, StepKind::Snapshot | StepKind::Undo)
        && record.moves(Side::Base) != record.moves(Side::Disk)
}

/// False where steps in between have expired.
fn follows(one: &StepRecord, next: &StepRecord) -> bool {
    let (left, found) = (&one.after, &next.before);
    (&left.base, &left.disk) == (&found.base, &found.disk)
}

impl FileHistory<'_> {
    /// However many decisions follow each other, they are one update for as long as they take only the session's work.
    pub(super) fn updates(&self, records: Range<usize>) -> Result<Vec<Update>> {
        let (mut updates, is_alone) = (Vec::new(), self.is_alone());
        let mut base = records.start.checked_sub(1).map(|last| &self.records[last].after.base);
        let is_run =
            |one: &_, next: &_| is_decision(one) && is_decision(next) && follows(one, next);
        for run in self.records[records].chunk_by(is_run) {
            // Nobody knows any more whose work an expired step accepted.
            let (from, to) = (base.replace(&run[run.len() - 1].after.base), &run[0].before.base);
            if let Some(from) = from.filter(|from| *from != to) {
                let (from, to) = (from.clone(), to.clone());
                updates.push(Update { from, to, labels: [OTHERS].into(), edits: None });
            }
            let record = &run[0];
            if is_decision(record) {
                self.decisions(run, is_alone, &mut updates)?;
            } else if record.moves(Side::Base) {
                let labels = match record.kind {
                    StepKind::Snapshot => [USER_EDIT].into(),
                    _ if record.moves(Side::Disk) => self.labels(&record.origins),
                    _ => [UNDONE].into(),
                };
                updates.push(Update::over(record, record, labels));
            }
        }
        Ok(updates)
    }

    /// Whether nothing but the session's work has ever been pending here, so that no hunk has to be read.
    fn is_alone(&self) -> bool {
        let start = &self.records[0].before;
        let is_own = |record: &StepRecord| match record.moves(Side::Disk) {
            true => self.is_own(&record.origins),
            // What moves neither side changes whose the hunks are.
            false => record.moves(Side::Base),
        };
        start.base == start.disk
            && self.records.iter().all(is_own)
            && self.records.windows(2).all(|pair| follows(&pair[0], &pair[1]))
    }

    fn decisions(
        &self,
        run: &[StepRecord],
        is_alone: bool,
        updates: &mut Vec<Update>,
    ) -> Result<()> {
        let (first, last) = (&run[0], &run[run.len() - 1]);
        let own = Update::over(first, last, [SESSION].into());
        if own.from == own.to {
            return Ok(());
        } else if is_alone {
            updates.push(own);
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
            updates.push(Update { labels: self.labels(&first.origins), ..own });
        } else if is_own {
            updates.push(own);
        } else if run.len() == 1 {
            updates.push(self.accept(&change, &taken)?);
        } else {
            let (early, late) = run.split_at(run.len() / 2);
            self.decisions(early, is_alone, updates)?;
            self.decisions(late, is_alone, updates)?;
        }
        Ok(())
    }

    /// An accept of hunks that are not all the session's.
    fn accept(
        &self,
        Transition { before, after, .. }: &Transition,
        taken: &[&Hunk],
    ) -> Result<Update> {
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
            let parts = exact.iter().map(|(edit, _)| (edit.old.clone(), to.slice(&edit.new)));
            let is_exact = exact.iter().all(|(edit, _)| edit.new.end <= to.all().end)
                && from.spliced(parts) == to.bytes();
            // A decision on some lines or on a cell takes part of a hunk.
            let by_place = |edit: Edit| {
                let is_near = |hunk: &&Hunk| hunk.edit().is_none_or(|it| touch(&it.old, &edit.old));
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
        Ok(Update { from: before.base.clone(), to: after.base.clone(), labels, edits })
    }

    /// What the user wrote into the session's hunk is part of it.
    fn labels(&self, origins: &Origins) -> Origins {
        let sessions = origins.iter().filter_map(|origin| origin.session());
        let labels: Origins =
            sessions.map(|it| if it == self.session { SESSION } else { OTHERS }).collect();
        if labels.is_empty() { [USER_EDIT].into() } else { labels }
    }

    fn is_own(&self, origins: &Origins) -> bool {
        self.labels(origins).iter().eq([&SESSION])
    }
}

//! Reading the timeline: what a turn did, and a file's versions.

use std::collections::BTreeSet;
use std::sync::Arc;

use belay_review::{Entry, Origin, PastStep, RelPath, SessionId, Side, Texts, Transition, replay};
use belay_store::{Expiry, OperationKind, StepId, StepRow, TurnRow};

use crate::contents::Contents;
use crate::{Error, Result, Turn, View, Workspace};

/// What a view shows.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Scope {
    Pending,
    Turn(Turn),
    Steps { first: StepId, last: StepId },
}

pub struct Version {
    pub entry: Entry,
    /// Nothing for the oldest, which is how the file was found.
    pub step: Option<StepRow>,
}

impl Workspace {
    pub(crate) fn view_of(&self, scope: Scope) -> Result<Arc<View>> {
        let after = match scope {
            Scope::Pending => return Ok(self.view()),
            Scope::Turn(turn) => self.turn_row(turn)?.began_after,
            Scope::Steps { first, .. } => first - 1,
        };
        let is_wanted = |id: StepId, origins: &belay_review::Origins| match scope {
            Scope::Turn(turn) => origins.contains(&turn.into()),
            Scope::Steps { last, .. } => id <= last,
            Scope::Pending => false,
        };
        let state = self.lock();
        let mut rows = self.store.steps(self.id, after)?;
        let is_open = is_wanted(StepId::MAX, &state.origins());
        if !is_open {
            rows.truncate(
                rows.iter()
                    .rposition(|row| is_wanted(row.id, &row.origins))
                    .map_or(0, |last| last + 1),
            );
        }
        if rows.iter().any(|row| is_wanted(row.id, &row.origins) && row.expiry != Expiry::Kept) {
            return Err(Error::Expired);
        }
        // Each file of a turn is asked for in its own request.
        let key = (scope, rows.last().map(|row| row.id));
        if let Some((_, view)) =
            self.past_view.lock().as_ref().filter(|(known, _)| *known == key && !is_open)
        {
            return Ok(view.clone());
        }
        let mut steps = rows.iter().map(|row| self.past_step(row)).collect::<Result<Vec<_>>>()?;
        if is_open {
            steps.push(PastStep {
                id: StepId::MAX,
                origins: state.origins(),
                is_operation: false,
                transitions: state.live_step.clone(),
            });
        }
        let contents = Contents::stored(self)
            .with_unstored(state.live.iter().map(|(path, state)| (path, &state.disk)));
        let texts = Texts::new(&contents);
        let pending = replay(&steps, |step| is_wanted(step.id, &step.origins), &texts)?;
        let view = Arc::new(View::of_past(pending, &texts));
        *self.past_view.lock() = (!is_open).then(|| (key, view.clone()));
        Ok(view)
    }

    /// Oldest first, as far as the latest snapshot.
    pub fn versions(&self, path: &RelPath) -> Result<Vec<Version>> {
        let state = self.lock();
        let mut versions = Vec::new();
        for (step, transition) in self
            .store
            .path_history(self.id, path, 0)?
            .into_iter()
            .filter(|(_, moved)| moved.moves(Side::Disk))
        {
            if versions.last().is_none_or(|last: &Version| last.entry != transition.before.disk) {
                versions.push(Version { entry: transition.before.disk.clone(), step: None });
            }
            versions.push(Version { entry: transition.after.disk.clone(), step: Some(step) });
        }
        let now = state.ledger.state(path);
        if versions.is_empty() {
            versions.push(Version { entry: now.disk.clone(), step: None });
        }
        // The steps that led from the baseline may have expired, but the baseline itself never does.
        if now.base.file().is_some()
            && versions.iter().all(|version| version.entry != now.base)
            && now.base != now.disk
        {
            versions.insert(0, Version { entry: now.base.clone(), step: None });
        }
        versions.dedup_by(|next, last| next.entry == last.entry);
        Ok(versions.into_iter().skip_while(|version| !version.entry.exists()).collect())
    }

    /// The turn's steps, less the files that a revert of it has dealt with, and the accepts that stand since.
    pub(crate) fn turn_history(&self, turn: Turn) -> Result<(Vec<PastStep>, Vec<PastStep>)> {
        let (mut steps, mut accepts) = (Vec::<PastStep>::new(), Vec::new());
        for row in self.store.steps(self.id, self.turn_row(turn)?.began_after)? {
            match row.operation.as_ref().filter(|operation| !operation.undone) {
                None if row.origins.contains(&Origin::from(turn)) => {
                    steps.push(self.kept_step(row.id)?)
                }
                Some(accept)
                    if accept.kind == OperationKind::Accept && row.expiry == Expiry::Kept =>
                {
                    accepts.push(self.past_step(&row)?);
                }
                Some(revert)
                    if (revert.kind, revert.session, revert.turn)
                        == (OperationKind::Revert, Some(turn.session), Some(turn.number)) =>
                {
                    let done: BTreeSet<_> = self
                        .store
                        .transitions(revert.last_step)?
                        .into_iter()
                        .map(|transition| transition.path)
                        .collect();
                    steps.iter_mut().for_each(|step| {
                        step.transitions.retain(|transition| !done.contains(&transition.path))
                    });
                }
                _ => {}
            }
        }
        Ok((steps, accepts))
    }

    /// The steps since the moment after a turn: when the next one began or, for the newest, when it ended.
    pub(crate) fn steps_after_turn(
        &self,
        session: SessionId,
        number: u32,
    ) -> Result<Vec<PastStep>> {
        let turns = self.store.turns_from(session, number)?;
        let ended =
            if number == 0 { None } else { self.turn_row(Turn { session, number })?.ended_after };
        let moment = match turns.iter().find(|turn| turn.number > number) {
            Some(next) => next.began_after,
            None if number == 0 => return Err(Error::NoTurn(1)),
            None => ended.unwrap_or(StepId::MAX),
        };
        let (mut steps, mut seen) = (Vec::new(), BTreeSet::new());
        for row in self.store.steps(self.id, moment)? {
            let step = self.past_step(&row)?;
            let first_seen = |transition: &&Transition| {
                transition.moves(Side::Disk) && seen.insert(transition.path.clone())
            };
            for needed in step
                .transitions
                .iter()
                .filter(first_seen)
                .filter_map(|transition| transition.before.disk.content())
            {
                if row.expiry == Expiry::Released && !self.store.has_content(needed)? {
                    return Err(Error::Expired);
                }
            }
            let may_have_written =
                row.operation.as_ref().map_or(row.has_edits, |operation| operation.kind.writes());
            if row.expiry == Expiry::Forgotten && may_have_written {
                return Err(Error::Expired);
            }
            steps.push(step);
        }
        Ok(steps)
    }

    pub(crate) fn kept_step(&self, id: StepId) -> Result<PastStep> {
        let row = self.store.step(id)?.filter(|row| row.expiry == Expiry::Kept);
        self.past_step(&row.ok_or(Error::Expired)?)
    }

    pub(crate) fn turn_row(&self, Turn { session, number }: Turn) -> Result<TurnRow> {
        self.store
            .turns_from(session, number)?
            .into_iter()
            .find(|row| row.number == number)
            .ok_or(Error::NoTurn(number))
    }

    fn past_step(&self, row: &StepRow) -> Result<PastStep> {
        let transitions = self.store.transitions(row.id)?;
        Ok(PastStep {
            id: row.id,
            origins: row.origins.clone(),
            is_operation: row.operation.is_some(),
            transitions,
        })
    }
}

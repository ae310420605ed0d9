//! Reading the timeline: what a turn did, and a file's versions.

use std::collections::{BTreeSet, HashMap};
use std::sync::Arc;

use belay_ids::{SessionId, StepId};
use belay_review::{
    Entry, Origin, RecordedStep, RelPath, Side, Texts, Transition, TurnHistory, replay,
};
use belay_store::{Expiry, OperationKind, StepRow, TurnRow};

use crate::contents::Contents;
use crate::{Error, Result, Turn, View, Workspace};

/// What a view shows.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Scope {
    Pending,
    Turn(Turn),
    Steps {
        first: StepId,
        last: StepId,
    },
    /// What is pending, less what this session has marked as seen.
    SinceSeen(SessionId),
}

pub struct Version {
    pub entry: Entry,
    /// Nothing for the oldest, which is how the file was found.
    pub step: Option<StepRow>,
    /// Its name at the time.
    pub path: RelPath,
}

impl Workspace {
    pub(crate) fn view_of(&self, scope: Scope) -> Result<Arc<View>> {
        let after = match scope {
            Scope::Pending => return Ok(self.view()),
            Scope::SinceSeen(session) => return self.view_since_seen(session),
            Scope::Turn(turn) => self.turn_row(turn)?.began_after,
            Scope::Steps { first, .. } => first.previous(),
        };
        let is_wanted = |id: StepId, origins: &belay_review::Origins| match scope {
            Scope::Turn(turn) => origins.contains(&turn.into()),
            Scope::Steps { last, .. } => id <= last,
            Scope::Pending | Scope::SinceSeen(_) => false,
        };
        let state = self.lock();
        let mut rows = self.store.steps(self.id, after)?;
        let is_open = is_wanted(StepId::MAX, &state.origins());
        if !is_open {
            let last = rows.iter().rposition(|row| is_wanted(row.id, &row.origins));
            rows.truncate(last.map_or(0, |last| last + 1));
        }
        if rows.iter().any(|row| is_wanted(row.id, &row.origins) && row.expiry != Expiry::Kept) {
            return Err(Error::Expired);
        }
        // Each file of a turn is asked for in its own request.
        let key = (scope, rows.last().map(|row| row.id));
        if let Some((_, view)) =
            self.history_view.lock().as_ref().filter(|(known, _)| *known == key && !is_open)
        {
            return Ok(view.clone());
        }
        let load = |row: &StepRow| match is_wanted(row.id, &row.origins) {
            true => self.load_step(row),
            false => self.load_step_without_hunks(row),
        };
        let mut steps = rows.iter().map(load).collect::<Result<Vec<_>>>()?;
        if is_open {
            steps.push(RecordedStep {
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
        let view = Arc::new(View::of_history(pending, &texts));
        *self.history_view.lock() = (!is_open).then(|| (key, view.clone()));
        Ok(view)
    }

    /// Oldest first, as far as the latest snapshot, and across renames in both directions.
    pub fn versions(&self, path: &RelPath) -> Result<Vec<Version>> {
        let state = self.lock();
        let contents = Contents::stored(self);
        let texts = Texts::new(&contents);
        let mut history = self.moves_on_disk(path, StepId::MAX)?;
        // A name that the file has left leads on to the one that it has now.
        let path = &match history.last().filter(|(_, it)| !it.after.disk.exists()) {
            Some((step, _)) => texts.current_name(path, step.id.previous())?,
            None => path.clone(),
        };
        history = self.moves_on_disk(path, StepId::MAX)?;
        let (mut earliest, mut former_names) = (history.len(), HashMap::new());
        while let Some(arrival) =
            history[..earliest].iter().rposition(|(_, it)| !it.before.disk.exists())
        {
            let (step, transition) = &history[arrival];
            let Some(name) = texts.former_name(step.id, transition)? else {
                earliest = arrival;
                continue;
            };
            let mut earlier = self.moves_on_disk(&name, step.id)?;
            let departure = self
                .store
                .path_entries(self.id, &name, step.id.previous())?
                .into_iter()
                .find(|(_, it)| it.before.disk.exists());
            let last = earlier.pop_if(|(_, it)| !it.after.disk.exists()).or(departure);
            if let Some((_, last)) = last {
                history[arrival].1.before = last.before;
                former_names.insert(history[arrival].0.id, name);
            }
            earliest = earlier.len();
            history.splice(..arrival, earlier);
        }
        let mut versions = Vec::new();
        for (step, Transition { path, before, after }) in history {
            if versions.last().is_none_or(|last: &Version| last.entry != before.disk) {
                let path = former_names.remove(&step.id).unwrap_or_else(|| path.clone());
                versions.push(Version { entry: before.disk.clone(), step: None, path });
            }
            versions.push(Version { entry: after.disk.clone(), step: Some(step), path });
        }
        let now = state.ledger.state(path);
        if versions.is_empty() {
            versions.push(Version { entry: now.disk.clone(), step: None, path: path.clone() });
        }
        // The steps that led from the baseline may have expired, but the baseline itself never does.
        if now.base.file().is_some()
            && versions.iter().all(|version| version.entry != now.base)
            && now.base != now.disk
        {
            versions.insert(0, Version { entry: now.base.clone(), step: None, path: path.clone() });
        }
        versions.dedup_by(|next, last| (&next.entry, &next.path) == (&last.entry, &last.path));
        Ok(versions.into_iter().skip_while(|version| !version.entry.exists()).collect())
    }

    /// The name now of the file that was at `path` after a step.
    pub fn current_name(&self, path: &RelPath, after_step: StepId) -> Result<RelPath> {
        let _pause = self.store.pause_cleanup();
        Ok(Texts::new(&Contents::stored(self)).current_name(path, after_step)?)
    }

    /// What the steps before `end` did to a path on the disk, without hunks.
    fn moves_on_disk(&self, path: &RelPath, end: StepId) -> Result<Vec<(StepRow, Transition)>> {
        let mut history = self.store.path_entries(self.id, path, StepId::ZERO)?;
        history.retain(|(step, it)| step.id < end && it.moves(Side::Disk));
        Ok(history)
    }

    /// A step with the others of its turn, without hunks.
    pub(crate) fn steps_of_same_turn(&self, id: StepId) -> Result<Vec<RecordedStep>> {
        let Some(step) = self.store.step(id)? else { return Ok(Vec::new()) };
        let turn = step.origins.iter().find_map(|origin| match *origin {
            Origin::Turn { session, number } => {
                Some((origin, self.turn_row(Turn { session, number }).ok()?))
            }
            _ => None,
        });
        let Some((turn, row)) = turn else { return Ok(vec![self.load_step_without_hunks(&step)?]) };
        let steps = self.store.steps(self.id, row.began_after)?;
        let own = steps.iter().filter(|step| step.origins.contains(turn));
        own.map(|step| self.load_step_without_hunks(step)).collect()
    }

    pub(crate) fn turn_history(&self, turn: Turn) -> Result<TurnHistory> {
        let mut history = TurnHistory {
            turn: turn.into(),
            steps: Vec::new(),
            accepts: Vec::new(),
            reverts_and_claims: Vec::new(),
            whole_revert: None,
        };
        for row in self.store.steps(self.id, self.turn_row(turn)?.began_after)? {
            match row.operation.as_ref().filter(|operation| !operation.undone) {
                None if row.origins.contains(&history.turn) => {
                    history.steps.push(self.load_unexpired_step(row.id)?)
                }
                Some(operation) => match operation.kind {
                    OperationKind::Accept if row.expiry == Expiry::Kept => {
                        history.accepts.push(self.load_step(&row)?)
                    }
                    OperationKind::Revert
                        if (operation.session, operation.turn)
                            == (Some(turn.session), Some(turn.number)) =>
                    {
                        if operation.is_whole == Some(true) {
                            history.whole_revert = Some(row.id);
                        }
                        history.reverts_and_claims.push(self.load_step_without_hunks(&row)?)
                    }
                    OperationKind::Mine => history.reverts_and_claims.push(self.load_step(&row)?),
                    OperationKind::Restore if !history.reverts_and_claims.is_empty() => {
                        if let Some((session, number)) = operation.session.zip(operation.turn) {
                            history.note_restore(self.moment_after_turn(session, number, row.id)?)
                        }
                    }
                    _ => {}
                },
                None => {}
            }
        }
        Ok(history)
    }

    /// The last step before the next turn began or, if none had by the step `now`, before this one ended.
    fn moment_after_turn(&self, session: SessionId, number: u32, now: StepId) -> Result<StepId> {
        let turns = self.store.turns_from(session, number)?;
        let ended =
            if number == 0 { None } else { self.turn_row(Turn { session, number })?.ended_after };
        match turns.iter().find(|turn| turn.number > number && turn.began_after < now) {
            Some(next) => Ok(next.began_after),
            None if number == 0 => Err(Error::NoTurn(1)),
            None => Ok(ended.unwrap_or(StepId::MAX)),
        }
    }

    pub(crate) fn steps_after_turn(
        &self,
        session: SessionId,
        number: u32,
    ) -> Result<Vec<RecordedStep>> {
        let moment = self.moment_after_turn(session, number, StepId::MAX)?;
        let (mut steps, mut seen) = (Vec::new(), BTreeSet::new());
        for row in self.store.steps(self.id, moment)? {
            let mut step = self.load_step_without_hunks(&row)?;
            let edited = step.edits().map(|it| it.path.clone());
            let first_edits: BTreeSet<_> = edited.filter(|it| seen.insert(it.clone())).collect();
            for transition in
                step.transitions.iter_mut().filter(|it| first_edits.contains(&it.path))
            {
                let needed =
                    transition.before.disk.content().filter(|_| row.expiry == Expiry::Released);
                if needed.map(|id| self.store.has_content(id)).transpose()? == Some(false) {
                    return Err(Error::Expired);
                }
                *transition =
                    self.store.transition(row.id, &transition.path)?.ok_or(Error::Expired)?;
            }
            if row.expiry == Expiry::Forgotten && row.may_have_written() {
                return Err(Error::Expired);
            }
            steps.push(step);
        }
        Ok(steps)
    }

    pub(crate) fn load_unexpired_step(&self, id: StepId) -> Result<RecordedStep> {
        let row = self.store.step(id)?.filter(|row| row.expiry == Expiry::Kept);
        self.load_step(&row.ok_or(Error::Expired)?)
    }

    pub(crate) fn turn_row(&self, Turn { session, number }: Turn) -> Result<TurnRow> {
        self.store.turn(session, number)?.ok_or(Error::NoTurn(number))
    }

    fn load_step(&self, row: &StepRow) -> Result<RecordedStep> {
        Ok(with_transitions(row, self.store.transitions(row.id)?))
    }

    /// Quicker, since hunks are stored apart.
    pub(crate) fn load_step_without_hunks(&self, row: &StepRow) -> Result<RecordedStep> {
        Ok(with_transitions(row, self.store.entry_changes(row.id)?))
    }
}

fn with_transitions(row: &StepRow, transitions: Vec<Transition>) -> RecordedStep {
    RecordedStep {
        id: row.id,
        origins: row.origins.clone(),
        is_operation: row.operation.is_some(),
        transitions,
    }
}

//! Turns, as the snapshots see them: each starts and ends with one, and lends its origin to the steps in between.

use belay_review::{Origin, SessionId};

use crate::{Look, Result, State, Workspace};

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Turn {
    pub session: SessionId,
    pub number: u32,
}

impl From<Turn> for Origin {
    fn from(Turn { session, number }: Turn) -> Self {
        Self::Turn { session, number }
    }
}

impl Workspace {
    /// Everything written before this call belongs to earlier steps.
    pub fn begin_turn(&self, session: SessionId, prompt: Option<&str>) -> Result<Turn> {
        let mut state = self.lock();
        self.take_snapshot(&mut state, Look::Watched)?;
        if state.is_cramped {
            return Err(belay_store::Error::NoSpace.into());
        }
        let turn = Turn { session, number: self.store.begin_turn(session, prompt)? };
        self.join(&mut state, turn);
        if state.notes.recovery.is_some() {
            self.drop_recovery_note(&mut state);
            self.publish(&state, Default::default());
        }
        Ok(turn)
    }

    /// Opens `ended` again, or a turn with no prompt, and gives it whatever was written since the latest snapshot.
    pub fn resume_turn(&self, session: SessionId, ended: Option<Turn>) -> Result<Turn> {
        let mut state = self.lock();
        let turn = match ended {
            Some(turn) => self.store.reopen_turn(session, turn.number).map(|()| turn)?,
            None => Turn { session, number: self.store.begin_turn(session, None)? },
        };
        self.join(&mut state, turn);
        Ok(turn)
    }

    /// For a turn that began on a guess at its prompt.
    pub fn reword_turn(&self, turn: Turn, prompt: &str) -> Result<()> {
        self.store.reword_turn(turn.session, turn.number, prompt)?;
        (self.listener)(self.id, Some(Vec::new()));
        Ok(())
    }

    /// Returns the turn, unless it had no prompt and no change and so is forgotten.
    pub fn end_turn(&self, turn: Turn) -> Result<Option<Turn>> {
        let mut state = self.lock();
        let snapshot = self.take_snapshot(&mut state, Look::Everywhere);
        state.leave(turn);
        if snapshot.is_err() || state.is_cramped {
            // Its work is still on disk, and the next snapshot that succeeds will take it in.
            state.cut_off.insert(turn.into());
            return snapshot.map(|()| Some(turn));
        }
        self.close(turn)
    }

    /// Ends a turn that may not be the only author of what was written since the latest snapshot.
    pub fn end_turn_in_doubt(&self, turn: Turn) -> Result<()> {
        let mut state = self.lock();
        state.leave(turn);
        state.cut_off.insert(turn.into());
        self.take_snapshot(&mut state, Look::Everywhere)
    }

    pub(crate) fn close_cut_off_turns(&self, state: &mut State) -> Result<()> {
        while let Some(&Origin::Turn { session, number }) = state.cut_off.first() {
            self.close(Turn { session, number })?;
            state.cut_off.pop_first();
        }
        Ok(())
    }

    fn join(&self, state: &mut State, turn: Turn) {
        state.cut_off.remove(&turn.into());
        state.turns.insert(turn.into());
        // The live view was folded with other origins.
        state.live.clear();
        self.watcher.signal.mark(state.seen.found.keys().cloned());
        (self.listener)(self.id, Some(Vec::new()));
    }

    fn close(&self, turn: Turn) -> Result<Option<Turn>> {
        let Some(row) = self
            .store
            .turns_from(turn.session, turn.number)?
            .into_iter()
            .find(|row| row.number == turn.number)
        else {
            return Ok(None);
        };
        let steps = self.store.steps(self.id, row.began_after)?;
        let is_kept = row.prompt.is_some()
            || steps.iter().any(|step| step.has_edits && step.origins.contains(&turn.into()));
        if is_kept {
            self.store.end_turn(turn.session, turn.number)?;
        } else {
            self.store.forget_turn(turn.session, turn.number)?;
        }
        (self.listener)(self.id, Some(Vec::new()));
        Ok(is_kept.then_some(turn))
    }
}

impl State {
    fn leave(&mut self, turn: Turn) {
        self.turns.remove(&turn.into());
        self.announced.retain(|_, by| *by != turn);
    }
}

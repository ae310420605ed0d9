//! Turns, as the snapshots see them: each starts and ends with one, and lends its origin to the steps in between.

use std::sync::Arc;
use std::time::Duration;

use belay_ids::SessionId;
use belay_review::Origin;

use crate::watch::clock;
use crate::{Background, Look, Probe, Reach, Result, State, Workspace};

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
        self.begin_awaited_turn(session, prompt, Arc::new(|| false))
    }

    /// For an agent that waits only so long. Once it `has_gone_ahead`, what was written may be the turn's already.
    pub fn begin_awaited_turn(
        &self,
        session: SessionId,
        prompt: Option<&str>,
        has_gone_ahead: Probe,
    ) -> Result<Turn> {
        let mut state = self.lock();
        let is_late = has_gone_ahead();
        if !is_late {
            state.authorship.note_waiting_agent(Some(has_gone_ahead));
            let parted = self.part(&mut state, Some(Look::Watched));
            state.authorship.note_waiting_agent(None);
            parted?;
        }
        if state.is_cramped {
            return Err(belay_store::Error::NoSpace.into());
        }
        let turn = Turn { session, number: self.store.begin_turn(session, prompt)? };
        self.join(&mut state, turn, true);
        if is_late {
            state.authorship.phases.correct(turn, Some(Reach::UNSURE));
            // On a failure the next snapshot takes it in, with the same origins.
            let _ = self.part(&mut state, Some(Look::Watched));
            state.authorship.phases.correct(turn, Some(Reach::ANYWHERE));
        }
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
        self.join(&mut state, turn, ended.is_none());
        Ok(turn)
    }

    /// Stores what has been written so far, so that nothing that is learnt later changes whose it is.
    pub fn settle(&self) -> Result<()> {
        self.part(&mut self.lock(), Some(Look::Watched))
    }

    /// Whether anything may have been written since a turn last began, ended or changed its reach.
    pub fn has_news(&self) -> bool {
        self.watcher.has_news()
    }

    /// Says what an open turn can write from now on. It takes a snapshot only if something has been written.
    pub fn set_reach(&self, turn: Turn, reach: Reach) -> Result<()> {
        let mut state = self.lock();
        if !state.authorship.phases.differs(turn, &reach) {
            return Ok(());
        }
        let parted = self.part(&mut state, None);
        state.authorship.phases.correct(turn, Some(reach));
        parted
    }

    /// Says what an open turn could write since its reach was last set or, at most, for the `last` while.
    pub fn correct_reach(&self, turn: Turn, reach: Reach, last: Option<Duration>) {
        let mut state = self.lock();
        if state.authorship.phases.differs(turn, &reach) {
            if let Some(last) = last {
                state.authorship.phases.cut(clock::last_tick() - last.as_nanos() as i64);
            }
            state.authorship.phases.correct(turn, Some(reach));
            self.fold_afresh(&mut state);
        }
    }

    /// What these processes may have written is the turn's too, also after its end.
    pub fn add_background(&self, turn: Turn, background: Arc<dyn Background>) {
        let mut state = self.lock();
        state.authorship.attach(&self.root, &self.watcher.signal);
        state.authorship.add_background(turn, background);
        self.fold_afresh(&mut state);
    }

    /// Stores the last work of background commands that have ended.
    pub fn settle_background(&self) -> Result<()> {
        let mut state = self.lock();
        // An open turn's end will look everywhere.
        if state.turns.is_empty() {
            self.look_everywhere(&mut state)
        } else {
            self.take_snapshot(&mut state, Look::Watched)
        }
    }

    /// For a turn that began on a guess at its prompt.
    pub fn reword_turn(&self, turn: Turn, prompt: &str) -> Result<()> {
        self.store.reword_turn(turn.session, turn.number, prompt)?;
        self.notify();
        Ok(())
    }

    /// Returns the turn, unless it had no prompt and no change and so is forgotten.
    pub fn end_turn(&self, turn: Turn) -> Result<Option<Turn>> {
        let mut state = self.lock();
        let snapshot = self.look_everywhere(&mut state);
        state.leave(turn);
        if snapshot.is_err() || state.is_cramped {
            // Its work is still on disk, and the next snapshot that succeeds will take it in.
            state.cut_off.insert(turn.into());
            return snapshot.map(|()| Some(turn));
        }
        self.close(&state, turn)
    }

    /// Ends a turn that may not be the only author of what was written since the latest snapshot.
    pub fn end_turn_in_doubt(&self, turn: Turn) -> Result<()> {
        let mut state = self.lock();
        state.leave(turn);
        state.cut_off.insert(turn.into());
        self.look_everywhere(&mut state)
    }

    pub(crate) fn close_cut_off_turns(&self, state: &mut State) -> Result<()> {
        while let Some(&Origin::Turn { session, number }) = state.cut_off.first() {
            self.close(state, Turn { session, number })?;
            state.cut_off.pop_first();
        }
        Ok(())
    }

    /// Ends the current phase with a snapshot. With no `look`, that is left out if the watcher has heard nothing.
    fn part(&self, state: &mut State, look: Option<Look>) -> Result<()> {
        state.authorship.attach(&self.root, &self.watcher.signal);
        let has_news = self.watcher.has_news();
        let (tick, now) = (clock::last_tick(), clock::now());
        if look.is_some() {
            self.watcher.revalidate(state.ledger.disk());
        }
        let look = look.or(has_news.then_some(Look::Watched));
        let snapshot = look.map_or(Ok(()), |look| self.take_snapshot(state, look));
        state.authorship.phases.cut(tick);
        if snapshot.is_ok() && !state.is_cramped {
            self.watcher.signal.forget_before(now);
            state.authorship.phases.note_snapshot();
        }
        snapshot
    }

    fn look_everywhere(&self, state: &mut State) -> Result<()> {
        let ended = state.authorship.ended_background();
        self.part(state, Some(Look::Everywhere))?;
        if !state.is_cramped {
            state.authorship.phases.forget_past();
            state.authorship.forget_background(&ended);
        }
        Ok(())
    }

    fn join(&self, state: &mut State, turn: Turn, is_new: bool) {
        state.cut_off.remove(&turn.into());
        state.authorship.attach(&self.root, &self.watcher.signal);
        state.authorship.note_turn(turn, is_new, &state.turns);
        state.turns.insert(turn.into());
        self.fold_afresh(state);
        self.notify();
    }

    fn close(&self, state: &State, turn: Turn) -> Result<Option<Turn>> {
        let Some(row) = self.store.turn(turn.session, turn.number)? else { return Ok(None) };
        let is_kept = row.prompt.is_some()
            || state.authorship.has_background(turn)
            || self.store.has_turn_edited(self.id, turn.session, &row)?;
        if is_kept {
            self.store.end_turn(turn.session, turn.number)?;
        } else {
            self.store.forget_turn(turn.session, turn.number)?;
        }
        self.notify();
        Ok(is_kept.then_some(turn))
    }
}

impl State {
    fn leave(&mut self, turn: Turn) {
        self.turns.remove(&turn.into());
        self.authorship.phases.correct(turn, None);
        self.announced.retain(|_, by| *by != turn);
    }
}

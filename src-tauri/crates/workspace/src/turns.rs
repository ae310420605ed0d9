//! Turns. Each starts and ends with a snapshot, and is an origin of the steps in between.
//!
//! A phase is a time in which the same turns could write in the same places. See [`crate::authorship`].

use std::sync::Arc;
use std::time::Duration;

use belay_ids::SessionId;
use belay_review::Origin;

use crate::watch::clock;
use crate::{BackgroundProcesses, Predicate, Result, ScanMode, State, Workspace, WriteScope};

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

    /// For an agent whose hook waits only so long. Once it `has_timed_out`, what was written may be the turn's already.
    pub fn begin_awaited_turn(
        &self,
        session: SessionId,
        prompt: Option<&str>,
        has_timed_out: Predicate,
    ) -> Result<Turn> {
        let mut state = self.lock();
        let is_late = has_timed_out();
        if !is_late {
            state.authorship.note_waiting_agent(Some(has_timed_out));
            let snapshot = self.start_next_phase(&mut state, Some(ScanMode::Incremental));
            state.authorship.note_waiting_agent(None);
            snapshot?;
        }
        if state.is_low_on_disk {
            return Err(belay_store::Error::NoSpace.into());
        }
        let turn = Turn { session, number: self.store.begin_turn(session, prompt)? };
        self.open_turn(&mut state, turn, true);
        if is_late {
            state.authorship.phases.correct(turn, Some(WriteScope::UNSURE));
            // On a failure the next snapshot takes it in, with the same origins.
            let _ = self.start_next_phase(&mut state, Some(ScanMode::Incremental));
            state.authorship.phases.correct(turn, Some(WriteScope::ANYWHERE));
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
        self.open_turn(&mut state, turn, ended.is_none());
        Ok(turn)
    }

    /// Stores what has been written so far, so that nothing that is learnt later changes its authors.
    pub fn end_phase(&self) -> Result<()> {
        self.start_next_phase(&mut self.lock(), Some(ScanMode::Incremental))
    }

    /// Whether anything may have been written since the current phase began.
    pub fn may_have_new_writes(&self) -> bool {
        self.watcher.may_have_new_writes()
    }

    /// Says where an open turn can write from now on. It takes a snapshot only if something has been written.
    pub fn set_write_scope(&self, turn: Turn, scope: WriteScope) -> Result<()> {
        let mut state = self.lock();
        if !state.authorship.phases.differs(turn, &scope) {
            return Ok(());
        }
        let snapshot = self.start_next_phase(&mut state, None);
        state.authorship.phases.correct(turn, Some(scope));
        snapshot
    }

    /// Says, after the fact, where an open turn could write in the current phase, or only in the `last` part of it.
    pub fn correct_write_scope(&self, turn: Turn, scope: WriteScope, last: Option<Duration>) {
        let mut state = self.lock();
        if state.authorship.phases.differs(turn, &scope) {
            if let Some(last) = last {
                state.authorship.phases.cut(clock::last_tick() - last.as_nanos() as i64);
            }
            state.authorship.phases.correct(turn, Some(scope));
            self.invalidate_live_view(&mut state);
        }
    }

    /// What these processes may have written is the turn's too, also after its end.
    pub fn add_background(&self, turn: Turn, background: Arc<dyn BackgroundProcesses>) {
        let mut state = self.lock();
        state.authorship.attach(&self.root, &self.watcher.queue);
        state.authorship.add_background(turn, background);
        self.invalidate_live_view(&mut state);
    }

    /// Stores the last work of background commands that have ended.
    pub fn store_background_writes(&self) -> Result<()> {
        let mut state = self.lock();
        // An open turn will end with a full scan.
        if state.turns.is_empty() {
            self.take_full_snapshot(&mut state)
        } else {
            self.take_snapshot(&mut state, ScanMode::Incremental)
        }
    }

    /// Replaces the prompt of a turn that began on a guess at it.
    pub fn reword_turn(&self, turn: Turn, prompt: &str) -> Result<()> {
        self.store.reword_turn(turn.session, turn.number, prompt)?;
        self.notify();
        Ok(())
    }

    /// Returns the turn, unless it had no prompt and no change and so is forgotten.
    pub fn end_turn(&self, turn: Turn) -> Result<Option<Turn>> {
        let mut state = self.lock();
        let snapshot = self.take_full_snapshot(&mut state);
        state.remove_open_turn(turn);
        if snapshot.is_err() || state.is_low_on_disk {
            // Its work is still on disk, and the next snapshot that succeeds will take it in.
            state.interrupted.insert(turn.into());
            return snapshot.map(|()| Some(turn));
        }
        self.close(&state, turn)
    }

    /// Ends a turn that may not be the only author of what was written since the latest snapshot.
    pub fn end_turn_in_doubt(&self, turn: Turn) -> Result<()> {
        let mut state = self.lock();
        state.remove_open_turn(turn);
        state.interrupted.insert(turn.into());
        self.take_full_snapshot(&mut state)
    }

    pub(crate) fn close_interrupted_turns(&self, state: &mut State) -> Result<()> {
        while let Some(&Origin::Turn { session, number }) = state.interrupted.first() {
            self.close(state, Turn { session, number })?;
            state.interrupted.pop_first();
        }
        Ok(())
    }

    /// Ends the current phase with a snapshot. With no `mode`, it takes one only if the watcher has seen a write.
    fn start_next_phase(&self, state: &mut State, mode: Option<ScanMode>) -> Result<()> {
        state.authorship.attach(&self.root, &self.watcher.queue);
        let may_have_new_writes = self.watcher.may_have_new_writes();
        let (tick, now) = (clock::last_tick(), clock::now());
        if mode.is_some() {
            self.watcher.revalidate(state.ledger.disk());
        }
        let mode = mode.or(may_have_new_writes.then_some(ScanMode::Incremental));
        let snapshot = mode.map_or(Ok(()), |mode| self.take_snapshot(state, mode));
        state.authorship.phases.cut(tick);
        if snapshot.is_ok() && !state.is_low_on_disk {
            self.watcher.queue.forget_before(now);
            state.authorship.phases.note_snapshot();
        }
        snapshot
    }

    fn take_full_snapshot(&self, state: &mut State) -> Result<()> {
        let ended = state.authorship.ended_background();
        self.start_next_phase(state, Some(ScanMode::Full))?;
        if !state.is_low_on_disk {
            state.authorship.phases.forget_past();
            state.authorship.forget_background(&ended);
        }
        Ok(())
    }

    fn open_turn(&self, state: &mut State, turn: Turn, is_new: bool) {
        state.interrupted.remove(&turn.into());
        state.authorship.attach(&self.root, &self.watcher.queue);
        state.authorship.note_turn(turn, is_new, &state.turns);
        state.turns.insert(turn.into());
        self.invalidate_live_view(state);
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
    fn remove_open_turn(&mut self, turn: Turn) {
        self.turns.remove(&turn.into());
        self.authorship.phases.correct(turn, None);
        self.announced.retain(|_, by| *by != turn);
    }
}

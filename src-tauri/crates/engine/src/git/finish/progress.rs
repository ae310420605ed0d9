//! How a finish is going, kept with its session so that any window, now or later, can show it.

use std::collections::hash_map::Entry;
use std::sync::Arc;
use std::sync::atomic::AtomicBool;
use std::sync::atomic::Ordering::SeqCst;

use belay_ids::SessionId;
use belay_protocol::finish::*;
use belay_protocol::{Error, ErrorCode, Event};
use belay_store::SessionRow;

use super::Finisher;
use crate::failure::{Failure, Result, failure};

impl Finisher {
    pub fn state(&self, session: &SessionRow) -> Option<FinishState> {
        session.finish.as_ref()?;
        // Read again under the lock, since it may have ended meanwhile.
        let running = self.running.lock();
        match serde_json::from_str(&self.store.session(session.id).ok()??.finish?).ok()? {
            FinishState::Running { step, done, .. } if !running.contains_key(&session.id) => {
                let message = "Belay's engine stopped before the finish had ended.";
                let hint = format!("{done}Finish again, which takes up what is left.");
                Some(FinishState::Failed {
                    step,
                    error: Error::new(ErrorCode::Failed, message, hint),
                })
            }
            state => Some(state),
        }
    }

    pub fn is_busy(&self) -> bool {
        !self.running.lock().is_empty()
    }

    pub fn cancel_all(&self) {
        self.running.lock().values().for_each(|flag| flag.store(true, SeqCst));
    }

    pub fn cancel(&self, CancelFinish { session }: CancelFinish) -> Result<()> {
        let id = self.sessions.get(session)?.id;
        self.running.lock().get(&id).inspect(|flag| flag.store(true, SeqCst));
        Ok(())
    }

    pub fn dismiss(&self, DismissFinish { session }: DismissFinish) -> Result<()> {
        let running = self.running.lock();
        let session = self.sessions.get(session)?;
        let state = session.finish.and_then(|json| serde_json::from_str(&json).ok());
        if !(running.contains_key(&session.id)
            && matches!(state, Some(FinishState::Running { .. })))
        {
            self.store.set_finish(session.id, None)?;
            self.events.send(Event::Sessions);
        }
        Ok(())
    }
}

/// One finish under way. A session has only one at a time.
pub struct Progress<'a> {
    finisher: &'a Finisher,
    session: SessionId,
    steps: Vec<FinishStep>,
    step: FinishStep,
    /// What has changed so far. Each sentence ends in a space.
    pub done: String,
    pub cancelled: Arc<AtomicBool>,
}

impl<'a> Progress<'a> {
    pub fn begin(
        finisher: &'a Finisher,
        session: SessionId,
        steps: Vec<FinishStep>,
    ) -> Result<Self> {
        let cancelled = match finisher.running.lock().entry(session) {
            Entry::Vacant(free) => free.insert(Arc::default()).clone(),
            Entry::Occupied(_) => {
                let message = "This session is being finished already.";
                return Err(failure(ErrorCode::Busy, message, "Wait for that to end."));
            }
        };
        let step = steps.first().copied().unwrap_or(FinishStep::Complete);
        Ok(Self { finisher, session, steps, step, done: String::new(), cancelled })
    }

    /// Moves on to a step, and gives whether this finish takes it.
    pub fn enter_step(&mut self, step: FinishStep) -> bool {
        let is_taken = self.steps.contains(&step);
        if is_taken {
            self.step = step;
            let (steps, done) = (self.steps.clone(), self.done.clone());
            self.keep(&FinishState::Running { steps, step, done });
        }
        is_taken
    }

    pub fn refuse_if_cancelled(&self) -> Result<()> {
        match self.cancelled.load(SeqCst) {
            true => Err(failure(
                ErrorCode::Cancelled,
                "The finish was stopped.",
                "The session stays open.",
            )),
            false => Ok(()),
        }
    }

    pub fn end(self, outcome: Result<Finished>) -> Result<Finished> {
        // A hook that was ended has not failed.
        let outcome = outcome.map_err(|failure| match self.step {
            FinishStep::Commit => self.refuse_if_cancelled().err().unwrap_or(failure),
            _ => failure,
        });
        let outcome = outcome
            .map_err(|Failure(error)| Error { hint: self.done.clone() + &error.hint, ..error });
        self.keep(&match outcome.clone() {
            Ok(report) => FinishState::Done { report },
            Err(error) => FinishState::Failed { step: self.step, error },
        });
        Ok(outcome?)
    }

    /// A full disk is no reason to stop half-way.
    fn keep(&self, state: &FinishState) {
        let json = serde_json::to_string(state).ok();
        if let Err(error) = self.finisher.store.set_finish(self.session, json.as_deref()) {
            tracing::warn!("cannot store how a finish is going: {error}");
        }
        self.finisher.events.send(Event::Sessions);
    }
}

impl Drop for Progress<'_> {
    fn drop(&mut self) {
        self.finisher.running.lock().remove(&self.session);
        self.finisher.events.send(Event::Sessions);
    }
}

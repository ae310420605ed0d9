//! What stops a run that is getting nowhere, or going too far.

use std::collections::{BTreeSet, HashMap};

use belay_protocol::builtin::{Round, RoundCall};

/// A second try is normal, and a third with the same result is a loop.
const MAX_STRIKES: u32 = 3;

#[derive(Clone, Copy)]
pub struct Bounds {
    pub max_rounds: usize,
    /// How many files may change before the person is asked.
    pub max_files: usize,
}

/// One run's progress toward its bounds.
#[derive(Default)]
pub struct Tally {
    /// By tool, arguments and result.
    repeats: HashMap<[String; 3], Repeat>,
    malformed: u32,
    rounds: usize,
    unapproved_files: BTreeSet<String>,
}

#[derive(Default)]
struct Repeat {
    times: u32,
    last_round: usize,
}

impl Tally {
    pub fn count_call(&mut self, arguments: &str, call: &RoundCall) {
        if !call.failure.as_deref().is_some_and(|it| matches!(it, "malformed" | "interrupted")) {
            let key = [call.tool.clone(), arguments.into(), call.result.clone()];
            let repeat = self.repeats.entry(key).or_default();
            (repeat.times, repeat.last_round) = (repeat.times + 1, self.rounds);
        }
    }

    pub fn count_round(&mut self, round: &Round, changed: &[String]) {
        let is_malformed = |call: &RoundCall| call.failure.as_deref() == Some("malformed");
        let is_useless = !round.calls.is_empty() && round.calls.iter().all(is_malformed);
        self.malformed = if round.problem.is_some() || is_useless { self.malformed + 1 } else { 0 };
        // A test that fails the same way after each edit is no loop.
        if !changed.is_empty() {
            self.repeats.retain(|_, repeat| repeat.last_round == self.rounds);
        }
        self.unapproved_files.extend(changed.iter().cloned());
        self.rounds += 1;
    }

    pub fn has_too_many_malformed(&self) -> bool {
        self.malformed >= MAX_STRIKES
    }

    pub fn is_repeating(&self) -> bool {
        self.repeats.values().any(|repeat| repeat.times >= MAX_STRIKES)
    }

    /// How many files have changed since the last such warning, if that is too many.
    pub fn take_unapproved_count(&mut self, bounds: Bounds) -> Option<usize> {
        let count = self.unapproved_files.len();
        (count > bounds.max_files).then(|| std::mem::take(&mut self.unapproved_files).len())
    }
}

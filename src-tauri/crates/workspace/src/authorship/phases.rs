//! Which turns could write, and when.

use std::collections::BTreeMap;
use std::ops::RangeInclusive;
use std::sync::Arc;

use belay_review::{Origin, Origins};

use crate::Turn;
use crate::watch::clock;

/// It is asked again each time, since its answer may change at any moment.
pub type Predicate = Arc<dyn Fn() -> bool + Send + Sync>;

/// Where an open turn can write. `only_copies` says that its commands make files with old dates, and move none.
#[derive(Clone)]
pub enum WriteScope {
    Anywhere {
        only_copies: bool,
    },
    /// Perhaps anywhere, so each change is both the turn's and outside.
    Unsure {
        only_copies: bool,
    },
    /// Nowhere, as its command waits for permission; but `Unsure` while the predicate says that it may have begun.
    Waiting(Predicate),
    /// Only the files that it announces.
    Announced,
}

impl WriteScope {
    pub const ANYWHERE: Self = Self::Anywhere { only_copies: false };
    pub const UNSURE: Self = Self::Unsure { only_copies: false };

    fn only_copies(&self) -> bool {
        matches!(self, Self::Anywhere { only_copies: true } | Self::Unsure { only_copies: true })
    }

    fn is_like(&self, other: &Self) -> bool {
        std::mem::discriminant(self) == std::mem::discriminant(other)
            && self.only_copies() == other.only_copies()
    }
}

#[derive(Clone)]
struct Phase {
    since: i64,
    turns: BTreeMap<Origin, WriteScope>,
}

/// The phases since the latest full scan.
pub struct Phases {
    past: Vec<Phase>,
    current: Phase,
    /// The start of the phase in which the latest snapshot was taken.
    stored_until: i64,
}

impl Default for Phases {
    fn default() -> Self {
        let current = Phase { since: i64::MIN, turns: BTreeMap::new() };
        Self { past: Vec::new(), current, stored_until: i64::MIN }
    }
}

impl Phases {
    /// Whether the turn is open, and has another scope.
    pub fn differs(&self, turn: Turn, scope: &WriteScope) -> bool {
        self.current.turns.get(&turn.into()).is_some_and(|known| !known.is_like(scope))
    }

    /// Starts a phase that is like the current one.
    pub fn cut(&mut self, since: i64) {
        self.past.push(self.current.clone());
        self.current.since = since.max(self.current.since);
    }

    /// Says what the turn could write throughout the current phase. With nothing, it is not open.
    pub fn correct(&mut self, turn: Turn, scope: Option<WriteScope>) {
        match scope {
            Some(scope) => self.current.turns.insert(turn.into(), scope),
            None => self.current.turns.remove(&turn.into()),
        };
    }

    /// For after a full scan, which leaves no earlier write to be found.
    pub fn forget_past(&mut self) {
        self.past.clear();
        (self.current.since, self.stored_until) = (i64::MIN, i64::MIN);
    }

    pub fn note_snapshot(&mut self) {
        self.stored_until = self.current.since;
    }

    pub fn since_snapshot(&self) -> RangeInclusive<i64> {
        self.stored_until..=clock::now().max(self.current.since)
    }

    /// The turns that are waiting, and whose command may have begun all the same.
    pub fn begun(&self) -> Origins {
        let has_begun =
            |scope: &WriteScope| matches!(scope, WriteScope::Waiting(has_begun) if has_begun());
        self.current.turns.iter().filter(|(_, scope)| has_begun(scope)).map(|it| *it.0).collect()
    }

    pub fn view(&self, begun: &Origins) -> PhaseView<'_> {
        let mut current = self.current.clone();
        for (turn, scope) in &mut current.turns {
            if matches!(scope, WriteScope::Waiting(_)) && begun.contains(turn) {
                *scope = WriteScope::UNSURE;
            }
        }
        PhaseView { past: &self.past, current }
    }
}

/// The phases as they stand at one scan.
pub struct PhaseView<'a> {
    past: &'a [Phase],
    current: Phase,
}

impl PhaseView<'_> {
    pub fn are_constant(&self) -> bool {
        self.past.is_empty()
    }

    /// Who may have written a file then, and whether the commands that ran only copy.
    pub fn during(
        &self,
        when: RangeInclusive<i64>,
        has_touched: impl Fn(&Origin) -> bool,
    ) -> (Origins, bool) {
        let (mut origins, mut only_copies) = (Origins::new(), None);
        let newest_first = [&self.current].into_iter().chain(self.past.iter().rev());
        for phase in newest_first.skip_while(|phase| phase.since > *when.end()) {
            let mut is_explained = false;
            for (turn, scope) in &phase.turns {
                let is_writing =
                    matches!(scope, WriteScope::Anywhere { .. } | WriteScope::Unsure { .. });
                // The agent's own hooks may format a file after its edit.
                if is_writing || has_touched(turn) {
                    origins.insert(*turn);
                }
                if is_writing {
                    only_copies = Some(only_copies.unwrap_or(true) && scope.only_copies());
                }
                is_explained |= matches!(scope, WriteScope::Anywhere { .. });
            }
            if !is_explained {
                let is_idle = phase.turns.is_empty();
                origins.insert(if is_idle { Origin::Outside } else { Origin::Concurrent });
            }
            if phase.since <= *when.start() {
                break;
            }
        }
        (origins, only_copies.unwrap_or(false))
    }
}

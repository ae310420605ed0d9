//! The latest overviews, by a hash of all that they were made from.

use std::sync::Arc;

use belay_protocol::overview::Overview;
use belay_review::HunkId;
use parking_lot::Mutex;

/// Each overview takes up to two: one before the project is searched, and one after.
const KEPT: usize = 6;

type Slot = Arc<Mutex<Option<Arc<Overview>>>>;

/// The one that was used last comes last.
#[derive(Default)]
pub struct Cache(Mutex<Vec<(HunkId, Slot)>>);

impl Cache {
    /// Whoever asks for one that is being made waits for it.
    pub(super) fn get(
        &self,
        key: HunkId,
        make: impl FnOnce() -> belay_workspace::Result<Overview>,
    ) -> belay_workspace::Result<Arc<Overview>> {
        let mut all = self.0.lock();
        let known = all.extract_if(.., |(known, _)| *known == key).next();
        let slot = known.map_or_else(Slot::default, |(_, slot)| slot);
        if all.len() >= KEPT {
            all.remove(0);
        }
        all.push((key, slot.clone()));
        drop(all);

        let mut slot = slot.lock();
        match &*slot {
            Some(overview) => Ok(overview.clone()),
            None => Ok(slot.insert(Arc::new(make()?)).clone()),
        }
    }

    pub(super) fn forget_problems(&self) {
        let has_problem = |slot: &Slot| {
            slot.try_lock().is_some_and(|it| it.as_ref().is_some_and(|it| it.problem.is_some()))
        };
        self.0.lock().retain(|(_, slot)| !has_problem(slot));
    }
}

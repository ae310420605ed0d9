//! Which steps are due, by their age and by their workspace's size.

use std::collections::HashMap;

use belay_ids::{StepId, WorkspaceId};
use rusqlite::params;

use crate::clock::{self, DAY};
use crate::usage::{Catalogue, Tally};
use crate::{Expiry, Result, Store, now};

/// Whatever the limits say, an operation can be undone for this long, and what it displaced can be had back.
const OPERATION_DAYS: u32 = 30;
/// Turns wait while one such batch is written.
const STEPS_PER_WRITE: usize = 200;

#[derive(Debug, Clone, Copy)]
pub struct Retention {
    pub days: u32,
    /// For each workspace.
    pub bytes: u64,
}

impl Store {
    /// Marks the steps that are due, and returns whether there were any. `sweep` then frees their content.
    pub fn expire(&self, retention: Retention) -> Result<bool> {
        let _no_sweep = self.cleanup.lock();
        let now = now();
        // On a full disk the reading goes unrecorded.
        let elapsed = self
            .write(|db| clock::elapsed(db, now))
            .or_else(|_| self.read(|db| Ok(clock::peek(db, now)?.0)))?;
        let mut due = Vec::new();
        for workspace in self.workspaces()? {
            due.extend(self.due(workspace.id, retention, (now, elapsed))?);
        }
        for batch in due.chunks(STEPS_PER_WRITE) {
            let between_pauses = self.between_pauses();
            self.write(|db| {
                for (step, expiry) in batch {
                    db.prepare_cached("UPDATE steps SET expired = ? WHERE id = ?")?
                        .execute(params![*expiry as u8, step])?;
                    if *expiry == Expiry::Forgotten {
                        for table in ["step_files", "step_repositories"] {
                            db.prepare_cached(&format!("DELETE FROM {table} WHERE step = ?"))?
                                .execute([step])?;
                        }
                    }
                }
                Ok(())
            })?;
            parking_lot::RwLockWriteGuard::unlock_fair(between_pauses);
        }
        Ok(!due.is_empty())
    }

    fn due(
        &self,
        workspace: WorkspaceId,
        retention: Retention,
        (now, elapsed): (i64, i64),
    ) -> Result<Vec<(StepId, Expiry)>> {
        let steps = self.steps(workspace, StepId::ZERO)?;
        let query = "SELECT id, elapsed FROM steps WHERE workspace = ? AND expired < 2";
        let seen_at: HashMap<StepId, i64> = self.rows(query, [workspace], |row| row.try_into())?;
        let uncommitted = self.first_uncommitted(workspace)?.filter(|_| retention.days > 0);
        let (mut due, mut pinned, mut optional) = (Vec::new(), Vec::new(), Vec::new());
        let mut latest = i64::MIN;
        for step in &steps {
            // A step is never older than one before it. A date that has yet to come says nothing.
            if step.created_at <= now {
                latest = latest.max(step.created_at);
            }
            let Some(seen_at) = seen_at.get(&step.id) else { continue };
            // Both clocks have to agree, so that neither a wrong date nor its correction expires anything young.
            let age = now.saturating_sub(latest).min(elapsed - seen_at);
            let is_older = |days: u32| days == 0 || age > i64::from(days) * DAY;
            // With no days to keep, the user means to be rid of what a deleted session left.
            let is_pinned = step.operation.as_ref().is_some_and(|operation| {
                operation.session.is_some() || (operation.kind.writes() && retention.days > 0)
            });
            if is_pinned && !is_older(OPERATION_DAYS) {
                pinned.push(step.id);
            } else if is_older(retention.days) && uncommitted.is_none_or(|first| step.id < first) {
                due.push((step.id, Expiry::Forgotten));
            } else {
                optional.push((step.id, step.expiry));
            }
        }
        if self.size() > retention.bytes {
            due.extend(self.overflow(workspace, &pinned, &optional, retention.bytes)?);
        }
        Ok(due)
    }

    /// The `optional` steps that do not fit in `limit`, beside the present and the `pinned` steps. From the newest back,
    /// steps keep their versions, then only their rows, then nothing.
    fn overflow(
        &self,
        workspace: WorkspaceId,
        pinned: &[StepId],
        optional: &[(StepId, Expiry)],
        limit: u64,
    ) -> Result<Vec<(StepId, Expiry)>> {
        let mut connection = self.side_connection()?;
        let db = connection.transaction()?;
        let catalogue = Catalogue::read(&db)?;
        let mut tally = Tally::new(&catalogue);
        tally.add_present(&db, workspace)?;
        pinned.iter().try_for_each(|&step| tally.add_step(&db, step, true))?;
        // A workspace that is over the limit by itself still gets some history.
        let limit = limit.max(tally.bytes + limit / 10);
        let (mut due, mut stage) = (Vec::new(), Expiry::Kept);
        for &(step, expiry) in optional.iter().rev() {
            if stage == Expiry::Kept {
                let (bytes, mut rows) = (tally.bytes, Tally::new(&catalogue));
                tally.add_step(&db, step, expiry == Expiry::Kept)?;
                if tally.bytes > limit {
                    rows.add_step(&db, step, false)?;
                    (stage, tally.bytes) = (Expiry::Released, bytes + rows.bytes);
                }
            } else if stage == Expiry::Released {
                tally.add_step(&db, step, false)?;
            }
            if tally.bytes > limit {
                stage = Expiry::Forgotten;
            }
            due.extend((stage > expiry).then_some((step, stage)));
        }
        due.reverse();
        Ok(due)
    }
}

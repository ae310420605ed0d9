//! Makes a version that a step replaced a delta against the one that replaced it.
//!
//! Deltas point forward in time. So the disk's and the baseline's versions, which every turn reads, stay whole, and
//! nothing depends on the oldest, which expire first.

use std::collections::HashSet;

use belay_ids::StepId;
use belay_review::ContentId;
use rusqlite::{Connection, OptionalExtension, params};
use zstd::zstd_safe::{CCtx, CParameter};

use crate::codec::decode;
use crate::contents::{COMPRESSION_LEVEL, Chain, ContentRow, LONGEST_CHAIN, chunk_ids, expand};
use crate::states::StoredState;
use crate::{Result, Store};

/// After this many chunks in a row that are unlike their successors, a file counts as rewritten.
const MOST_MISSES: usize = 2;
/// What the look-ups and page writes for one row cost, as bytes of content.
const ROW_COST: u64 = 64 << 10;
/// The same, for reading a step's row, and for listing the chunks of a pair of versions.
const READ_COST: u64 = 1 << 10;
const PAIR_COST: u64 = 4 << 10;
const BATCH_COST: u64 = 4 << 20;

/// How much work one transaction may do.
pub(crate) struct WorkLimit {
    /// A row that takes fewer bytes is left as it is.
    smallest: i64,
    cost: u64,
    limit: u64,
}

impl Store {
    /// How many deltas a step of that many files makes at once, while its turn waits. [`Self::compact`] does the rest.
    pub(crate) fn quick_work_limit(&self, files: usize) -> WorkLimit {
        let limit = if self.has_room_for_deltas() { BATCH_COST } else { 0 };
        // The more files, the more each has to promise, so that a usual turn takes no longer.
        WorkLimit { smallest: files.min(16) as i64 * (2 << 10), cost: 0, limit }
    }

    /// A delta needs room in the log before it frees any.
    fn has_room_for_deltas(&self) -> bool {
        self.spare_bytes() > 4 * BATCH_COST
    }

    /// Makes the deltas that steps had no time for.
    pub fn compact(&self) -> Result<()> {
        let _no_sweep = self.cleanup.lock();
        let done: StepId = self.value("SELECT compacted FROM upkeep", [])?;
        let mut place = Some((StepId(done.0 + 1), Vec::new()));
        while let Some((step, path)) = place.filter(|_| self.has_room_for_deltas()) {
            // Below 512 bytes, the row that names a base takes much of what a delta saves.
            let mut work = WorkLimit { smallest: 512, cost: 0, limit: u64::MAX };
            place = self.write(|db| compact_from(db, step, &path, &mut work))?;
        }
        Ok(())
    }
}

/// Does one batch of the rows after this one, and gives the last of them if there may be more.
fn compact_from(
    db: &Connection,
    step: StepId,
    path: &[u8],
    work: &mut WorkLimit,
) -> rusqlite::Result<Option<(StepId, Vec<u8>)>> {
    let mut query = db.prepare_cached(
        "SELECT step, path, before, after FROM step_files CROSS JOIN steps ON id = step
         WHERE (step, path) > (?, ?) AND NOT expired ORDER BY step, path",
    )?;
    let (mut rows, mut finished) = (query.query(params![step, path])?, None);
    let note = |step| db.execute("UPDATE upkeep SET compacted = ?1 WHERE compacted < ?1", [step]);
    while let Some(row) = rows.next()? {
        let step: StepId = row.get(0)?;
        shrink(db, &decode(row, 2)?, &decode(row, 3)?, work)?;
        (work.cost, finished) = (work.cost + READ_COST, Some(step));
        if work.cost >= BATCH_COST {
            note(step.previous())?;
            return Ok(Some((step, row.get(1)?)));
        }
    }
    note(finished.unwrap_or(step.previous())).map(|_| None)
}

/// For a step that has just come into effect.
pub(crate) fn shrink_step(
    db: &Connection,
    step: StepId,
    mut work: WorkLimit,
) -> rusqlite::Result<()> {
    let mut query = db.prepare_cached("SELECT before, after FROM step_files WHERE step = ?")?;
    let mut rows = query.query([step])?;
    while work.cost < work.limit
        && let Some(row) = rows.next()?
    {
        shrink(db, &decode(row, 0)?, &decode(row, 1)?, &mut work)?;
    }
    Ok(())
}

fn shrink(
    db: &Connection,
    before: &StoredState,
    after: &StoredState,
    work: &mut WorkLimit,
) -> rusqlite::Result<()> {
    let current = Vec::from_iter(after.contents().flatten());
    for (old, new) in before.contents().zip(after.contents()).filter_map(|(old, new)| old.zip(new))
    {
        if current.contains(&old) {
            continue;
        }
        work.cost += PAIR_COST;
        let (mut olds, mut news) = (parts(db, old)?, parts(db, new)?);
        let (was, is) = (HashSet::<_>::from_iter(olds.clone()), HashSet::from_iter(news.clone()));
        olds.retain(|part| !is.contains(part));
        news.retain(|part| !was.contains(part));
        let mut in_use: HashSet<_> = is;
        if was.len() > 1 {
            for &id in current.iter().filter(|&&id| id != new) {
                in_use.extend(parts(db, id)?);
            }
        }
        let mut misses = 0;
        for (index, &part) in olds.iter().enumerate().filter(|(_, it)| !in_use.contains(it)) {
            if news.is_empty() || misses == MOST_MISSES || work.cost >= work.limit {
                break;
            }
            let successor = news[index * news.len() / olds.len()];
            misses = if try_delta(db, part, successor, work)? { misses + 1 } else { 0 };
        }
    }
    Ok(())
}

/// The rows that hold its bytes.
fn parts(db: &Connection, id: ContentId) -> rusqlite::Result<Vec<ContentId>> {
    let chunks = db
        .prepare_cached("SELECT data FROM contents WHERE hash = ? AND chunked")?
        .query_row([id.0], |row| Ok(chunk_ids(row.get_ref(0)?.as_blob()?)));
    Ok(chunks.optional()?.unwrap_or_else(|| vec![id]))
}

/// Makes `old` a delta against `new` where that is allowed and pays. True if it was tried, and did not pay.
fn try_delta(
    db: &Connection,
    old: ContentId,
    new: ContentId,
    work: &mut WorkLimit,
) -> rusqlite::Result<bool> {
    let height: Option<u32> = db
        .prepare_cached(
            "SELECT (SELECT coalesce(max(height), 0) + 1 FROM deltas WHERE base = ?1) FROM contents
             WHERE hash = ?1 AND stored >= ?2 AND NOT EXISTS (SELECT 1 FROM deltas WHERE hash = ?1)",
        )?
        .query_row(params![old.0, work.smallest], |row| row.get(0))
        .optional()?;
    let Some(height) = height.filter(|&height| height <= LONGEST_CHAIN) else { return Ok(false) };
    let (old_chain, new_chain) = (Chain::of(db, old)?, Chain::of(db, new)?);
    let Some((bytes, base)) = old_chain.bytes().zip(new_chain.bytes()) else { return Ok(true) };
    work.cost += ROW_COST + bytes.len() as u64;
    let delta = difference(&bytes, &base)
        .filter(|data| data.len() <= old_chain.0[0].data.len() / 2)
        .map(|data| ContentRow { id: old, size: bytes.len() as u64, chunked: false, data })
        // The whole copy is about to go.
        .filter(|delta| expand(delta, &base).is_some_and(|back| back == bytes));
    let Some(delta) = delta else { return Ok(true) };
    // A version that has come back is made whole again. Since a base is always whole, no chain can form a loop.
    if new_chain.0.len() > 1 {
        let Ok(whole) = ContentRow::whole(new, &base) else { return Ok(false) };
        replace(db, &whole)?;
    }
    replace(db, &delta)?;
    db.prepare_cached("INSERT INTO deltas VALUES (?, ?, ?)")?
        .execute(params![old.0, new.0, height])?;
    Ok(false)
}

/// An update would leave the row's page half empty, where a deletion merges it with its neighbours.
fn replace(db: &Connection, row: &ContentRow) -> rusqlite::Result<()> {
    remove(db, row.id)?;
    row.insert(db)
}

pub(crate) fn remove(db: &Connection, id: ContentId) -> rusqlite::Result<()> {
    db.prepare_cached("DELETE FROM deltas WHERE hash = ?")?.execute([id.0])?;
    db.prepare_cached("DELETE FROM contents WHERE hash = ?")?.execute([id.0]).map(drop)
}

fn difference(bytes: &[u8], base: &[u8]) -> Option<Vec<u8>> {
    let window = (bytes.len() + base.len()).next_power_of_two().ilog2().clamp(10, 30);
    let (mut context, mut data) = (CCtx::try_create()?, Vec::with_capacity(bytes.len() / 2));
    for parameter in [
        CParameter::CompressionLevel(COMPRESSION_LEVEL),
        CParameter::WindowLog(window),
        CParameter::EnableLongDistanceMatching(true),
    ] {
        context.set_parameter(parameter).ok()?;
    }
    context.ref_prefix(base).ok()?;
    context.compress2(&mut data, bytes).ok()?;
    Some(data)
}

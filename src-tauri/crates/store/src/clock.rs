//! The time that the store has seen pass. It never runs backward, and a jump of the system's clock adds little to it.

use rusqlite::Connection;

const HOUR: i64 = 60 * 60 * 1000;
pub(crate) const DAY: i64 = 24 * HOUR;
/// A longer gap between two readings may be an absence or a wrong clock, and nothing tells which. A weekend fits.
const LONGEST_GAP: i64 = 3 * DAY;

/// As of the system clock's `reading`. It is written down at most once an hour.
pub(crate) fn elapsed(db: &Connection, reading: i64) -> rusqlite::Result<i64> {
    let (elapsed, gap) = peek(db, reading)?;
    if gap.saturating_abs() >= HOUR {
        db.execute("UPDATE upkeep SET reading = ?, elapsed = ?", [reading, elapsed])?;
    }
    Ok(elapsed)
}

/// The same with no write, and how far the clock has moved since the last one.
pub(crate) fn peek(db: &Connection, reading: i64) -> rusqlite::Result<(i64, i64)> {
    db.prepare_cached("SELECT reading, elapsed FROM upkeep")?.query_row([], |row| {
        let gap = reading.saturating_sub(row.get(0)?);
        Ok((row.get::<_, i64>(1)? + gap.clamp(0, LONGEST_GAP), gap))
    })
}

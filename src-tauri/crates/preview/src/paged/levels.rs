//! The level of every line.

use std::borrow::Cow;

use belay_protocol::paging::LevelCount;
use belay_protocol::preview::ColorSpan;
use belay_protocol::preview::LogLevel::{self, Debug, Error, Info, Trace, Warn};

use super::row_set::RowSet;
use crate::log::{Painter, level_of, without_service};
use crate::reading::lines;

const ALL: [Option<LogLevel>; 6] =
    [Some(Error), Some(Warn), Some(Info), Some(Debug), Some(Trace), None];

#[derive(Default)]
pub struct Levels {
    of_rows: Vec<Option<LogLevel>>,
    /// The rows that begin an entry.
    entries: RowSet,
    /// Those that begin an error.
    pub errors: RowSet,
    counts: [u64; ALL.len()],
}

impl Levels {
    pub fn known(&self) -> u64 {
        self.entries.known()
    }

    pub fn of(&self, row: u64) -> Option<Option<LogLevel>> {
        self.of_rows.get(row as usize).copied()
    }

    pub fn read(&mut self, text: &str) {
        for (line, _) in painted(text) {
            let (level, begins) = classify(&line, self.of_rows.last().copied().flatten());
            self.of_rows.push(level);
            self.entries.push(begins);
            self.errors.push(begins && level == Some(Error));
            self.counts[slot(level)] += u64::from(begins);
        }
    }

    pub fn truncate(&mut self, rows: u64) {
        for (row, level) in (rows..).zip(self.of_rows.drain(rows.min(self.known()) as usize..)) {
            self.counts[slot(level)] -= u64::from(self.entries.contains(row));
        }
        self.entries.truncate(rows);
        self.errors.truncate(rows);
    }

    pub fn counts(&self) -> Vec<LevelCount> {
        let counts = ALL.into_iter().zip(self.counts).filter(|(_, count)| *count > 0);
        counts.map(|(level, count)| LevelCount { level, count }).collect()
    }
}

/// A line's level, and whether it begins an entry. The indented lines of a stack trace go with the line above them.
pub fn classify(line: &str, above: Option<LogLevel>) -> (Option<LogLevel>, bool) {
    let (level, line) = (level_of(line), without_service(line));
    let continues = level.is_none()
        && above.is_some()
        && (line.starts_with([' ', '\t']) || line.starts_with("Caused by"));
    if continues { (above, false) } else { (level, true) }
}

pub fn painted(text: &str) -> impl Iterator<Item = (Cow<'_, str>, Vec<ColorSpan>)> {
    let mut painter = Painter::default();
    lines(text).map(move |line| painter.paint(line))
}

fn slot(level: Option<LogLevel>) -> usize {
    ALL.iter().position(|other| *other == level).unwrap_or_default()
}

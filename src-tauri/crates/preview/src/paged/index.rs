//! Where each block of whole rows begins.

use std::hash::BuildHasher;
use std::ops::Range;

use belay_protocol::preview::{PreviewProblem, ProblemCode};
use foldhash::fast::FixedState;

use super::content::{Content, ReadError, ReadResult};
use super::shape::Shape;
use crate::reading::{LineCounter, line_at, undecodable};

/// Small, since each row of a sorted page may come from a block of its own.
const BLOCK_BYTES: u64 = 16 << 10;
/// What is known of this many fits the worker's memory.
const MAX_ROWS: u64 = 200_000_000;
const LISTED_PROBLEMS: u64 = 20;
/// How many blocks are checked before growth is taken for an append.
const SPOT_CHECKS: usize = 64;

/// What comes before a point in the file.
#[derive(Clone, Copy, Default)]
pub struct Position {
    pub offset: u64,
    pub rows: u64,
    pub lines: u64,
    faults: u64,
}

#[derive(Default)]
pub struct Index {
    /// Each with the hash of its bytes.
    blocks: Vec<(Position, u64)>,
    pub end: Position,
    faults: Vec<String>,
    /// The first line with bytes that do not decode.
    undecoded: Option<u64>,
}

pub struct Block {
    pub start: Position,
    pub rows: Range<u64>,
    pub bytes: Vec<u8>,
}

impl Index {
    /// For rows that begin at `offset`, below this many lines.
    pub fn new(offset: u64, lines: u64, undecoded: Option<u64>) -> Self {
        let end = Position { offset, lines, ..Position::default() };
        Self { end, undecoded, ..Self::default() }
    }

    pub fn is_complete(&self, content: &Content) -> bool {
        self.end.offset >= content.stamp.size || self.end.rows >= MAX_ROWS
    }

    /// Adds one block.
    pub fn extend(&mut self, content: &Content, shape: &mut Shape) -> ReadResult<()> {
        let start = self.end;
        let mut length = BLOCK_BYTES;
        loop {
            let chunk = content.lines_from(start.offset, length, shape.longest_row())?;
            let (text, malformed) = content.decode(&chunk.bytes);
            let Some(scan) = shape.scan(&text, chunk.reach) else {
                length *= 4;
                continue;
            };
            let (text, bytes) = match scan.length {
                all if all == text.len() => (&*text, &chunk.bytes[..]),
                some => {
                    (&text[..some], &chunk.bytes[..content.length_of(&text[..some], &chunk.bytes)])
                }
            };

            let mut lines = LineCounter::new(text);
            for (offset, what) in &scan.faults {
                self.end.faults += 1;
                if self.end.faults <= LISTED_PROBLEMS {
                    let line = start.lines + lines.at(*offset) as u64;
                    self.faults.push(format!("Line {line}: {what}."));
                }
            }
            if malformed && self.undecoded.is_none() {
                self.undecoded = undecoded_line(text).map(|line| start.lines + line);
            }
            self.blocks.push((start, hash(bytes)));
            self.end.offset += bytes.len() as u64;
            self.end.rows += scan.rows;
            self.end.lines += count_endings(text);
            return Ok(());
        }
    }

    /// Forgets the last block, whose last row may have grown.
    pub fn drop_last_block(&mut self) {
        let Some((start, _)) = self.blocks.pop() else { return };
        self.end = start;
        self.faults.truncate(start.faults as usize);
        self.undecoded.take_if(|line| *line > start.lines);
    }

    pub fn spot_check(&self, content: &Content) -> ReadResult<()> {
        let stride = self.blocks.len().div_ceil(SPOT_CHECKS).max(1);
        let first = (!self.blocks.is_empty()).then_some(0);
        let mut chosen = (0..self.blocks.len()).rev().step_by(stride).chain(first);
        chosen.try_for_each(|number| self.block(number, content).map(drop))
    }

    /// For a row that has been counted.
    pub fn block_with_row(&self, row: u64, content: &Content) -> ReadResult<Block> {
        self.block(self.blocks.partition_point(|(start, _)| start.rows <= row) - 1, content)
    }

    /// The row that holds a byte; past the last row, their number. Nothing, until the count has got there.
    pub fn row_at(&self, offset: u64, content: &Content, shape: &Shape) -> ReadResult<Option<u64>> {
        if offset >= self.end.offset {
            return Ok(self.is_complete(content).then_some(self.end.rows));
        }
        let after = self.blocks.partition_point(|(start, _)| start.offset <= offset);
        let Some(number) = after.checked_sub(1) else { return Ok(Some(0)) };
        let Block { start, bytes, .. } = self.block(number, content)?;
        let before = &bytes[..(content.align_to_unit(offset) - start.offset) as usize];
        let within = content.decode(before).0.len();
        Ok(Some(start.rows + shape.row_at(&content.decode(&bytes).0, within)))
    }

    /// How far into the file a pass is that has got to this row.
    pub fn offset_of(&self, row: u64) -> u64 {
        let next = self.blocks.get(self.blocks.partition_point(|(start, _)| start.rows < row));
        next.map_or(self.end.offset, |(start, _)| start.offset)
    }

    pub fn problems(&self, content: &Content) -> Vec<PreviewProblem> {
        let mut problems = Vec::new();
        let mut add = |code, message| problems.push(PreviewProblem { code, message });
        if let Some(line) = self.undecoded {
            add(ProblemCode::Encoding, undecodable(line, content.encoding));
        }
        if self.end.rows >= MAX_ROWS && self.end.offset < content.stamp.size {
            let millions = MAX_ROWS / 1_000_000;
            add(ProblemCode::Limit, format!("Only the first {millions} million rows are read."));
        }
        self.faults.iter().for_each(|fault| add(ProblemCode::Syntax, fault.clone()));
        if self.end.faults > LISTED_PROBLEMS {
            add(ProblemCode::Syntax, format!("And {} more.", self.end.faults - LISTED_PROBLEMS));
        }
        problems
    }

    fn block(&self, number: usize, content: &Content) -> ReadResult<Block> {
        let (start, expected) = self.blocks[number];
        let end = self.blocks.get(number + 1).map_or(self.end, |(next, _)| *next);
        let bytes = content.read(start.offset..end.offset)?;
        if hash(&bytes) != expected {
            return Err(ReadError::Rewritten);
        }
        Ok(Block { start, rows: start.rows..end.rows, bytes })
    }
}

/// In a text that had bytes which did not decode.
pub fn undecoded_line(text: &str) -> Option<u64> {
    text.find(char::REPLACEMENT_CHARACTER).map(|offset| line_at(text, offset) as u64)
}

pub fn count_endings(text: &str) -> u64 {
    match memchr::memchr(b'\r', text.as_bytes()) {
        None => memchr::memchr_iter(b'\n', text.as_bytes()).count() as u64,
        Some(_) => line_at(text, text.len()) as u64 - 1,
    }
}

fn hash(bytes: &[u8]) -> u64 {
    FixedState::default().hash_one(bytes)
}

//! How a file's text divides into rows.

use belay_protocol::compare::CompareOptions;
use belay_protocol::preview::{PreviewProblem, ProblemCode};

use super::content::{Content, Reach, ReadError, ReadResult};
use super::index::{Index, count_endings, undecoded_line};
use super::table::Table;
use crate::formats::{Format, MIB};
use crate::reading::line_at;

/// A file is judged on this much of its start.
pub const SAMPLE_BYTES: u64 = 256 << 10;
const LONGEST_LINE: u64 = MIB;
pub const LONGEST_RECORD: u64 = 8 * MIB;

pub enum Shape {
    Lines { opens_at_end: bool, lacks_mark: bool },
    Table(Table),
    Binary,
}

/// The whole rows at the start of a text.
#[derive(Default)]
pub struct Scan {
    pub length: usize,
    pub rows: u64,
    /// Each with its offset.
    pub faults: Vec<(usize, String)>,
}

impl Shape {
    /// With an index that stands before the first row.
    pub fn detect(
        name: &[u8],
        content: &Content,
        options: &CompareOptions,
    ) -> ReadResult<(Self, Index)> {
        let format = Format::of(name);
        let mut head = content.lines_from(content.start, SAMPLE_BYTES, LONGEST_RECORD)?.bytes;
        let (text, malformed) = content.decode(&head);
        if crate::is_binary(format, &text, malformed) && !format.spec().may_hold_nul {
            return Ok((Self::Binary, Index::new(content.stamp.size, 0, None)));
        }
        if format != Format::Table {
            // A run of NULs is the hole that truncating a log under its writer leaves. UTF-16 has them one by one,
            // so five lone characters between NULs in the first 256 bytes are no accident.
            let start = &text[..text.floor_char_boundary(256)];
            let lacks_mark = start.split('\0').filter(|between| between.len() == 1).count() > 4;
            let lines = Self::Lines { opens_at_end: format.spec().is_append_only, lacks_mark };
            return Ok((lines, Index::new(content.start, 0, None)));
        }

        let (mut table, body) = Table::detect(name, &text, options);
        let above = &text[..body];
        let length = if body == text.len() { head.len() } else { content.length_of(above, &head) };
        let undecoded = undecoded_line(above).filter(|_| malformed);
        let index = Index::new(content.start + length as u64, count_endings(above), undecoded);
        head.truncate(length);
        table.head = head;
        Ok((Self::Table(table), index))
    }

    /// That what stands above the first row is still there.
    pub fn check_head(&self, content: &Content) -> ReadResult<()> {
        let is_same = match self {
            Self::Lines { .. } => true,
            Self::Table(Table { head, .. }) => {
                content.read(content.start..content.start + head.len() as u64)? == *head
            }
            Self::Binary => false,
        };
        is_same.then_some(()).ok_or(ReadError::Rewritten)
    }

    /// A longer one becomes several rows.
    pub fn longest_row(&self) -> u64 {
        if matches!(self, Self::Table(_)) { LONGEST_RECORD } else { LONGEST_LINE }
    }

    /// Nothing, if the first row needs more text.
    pub fn scan(&mut self, text: &str, reach: Reach) -> Option<Scan> {
        if let Self::Table(table) = self {
            return table.scan(text, reach);
        }
        let rows = count_endings(text) + u64::from(!text.ends_with(['\n', '\r']));
        Some(Scan { length: text.len(), rows, faults: Vec::new() })
    }

    /// How many of a block's rows end at or before this offset.
    pub fn row_at(&self, text: &str, offset: usize) -> u64 {
        match self {
            Self::Table(table) => table.row_at(text, offset),
            _ => line_at(text, offset) as u64 - 1,
        }
    }

    pub fn problem(&self) -> Option<PreviewProblem> {
        let (code, message) = match self {
            Self::Table(table) => (ProblemCode::Limit, table.excess()?),
            Self::Lines { lacks_mark: false, .. } | Self::Binary => return None,
            Self::Lines { .. } => (
                ProblemCode::Encoding,
                "The file holds NUL bytes. If it is UTF-16 with no byte order mark, choose that encoding.".into(),
            ),
        };
        Some(PreviewProblem { code, message })
    }
}

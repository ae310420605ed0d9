//! Lines of bytes, their diff, and the one definition of overlap.

use std::ops::Range;
use std::sync::Arc;

use serde::{Deserialize, Serialize};
use similar::{Algorithm, DiffTag};

use crate::Side;

/// A text cut after each LF. A line includes its ending.
#[derive(Clone)]
pub struct Lines {
    bytes: Arc<Vec<u8>>,
    /// Where each line starts, and then the end of the text.
    starts: Vec<usize>,
}

/// A run of lines in one text, and the run that takes its place in another.
#[derive(Debug, Clone, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Edit {
    pub old: Range<u32>,
    pub new: Range<u32>,
}

impl Edit {
    pub fn flipped(&self) -> Self {
        Self { old: self.new.clone(), new: self.old.clone() }
    }

    /// For an edit from the baseline to the disk: the same, from `side` to the other.
    pub(crate) fn facing(&self, side: Side) -> Self {
        if side == Side::Base { self.clone() } else { self.flipped() }
    }

    /// How many lines it removes and adds.
    pub(crate) fn size(&self) -> usize {
        self.old.len() + self.new.len()
    }

    pub(crate) fn growth(&self) -> i32 {
        self.new.len() as i32 - self.old.len() as i32
    }
}

pub(crate) fn moved(range: &Range<u32>, by: i32) -> Range<u32> {
    range.start.wrapping_add_signed(by)..range.end.wrapping_add_signed(by)
}

impl Lines {
    pub fn new(bytes: impl Into<Arc<Vec<u8>>>) -> Self {
        let bytes = bytes.into();
        let mut starts = vec![0];
        starts.extend(memchr::memchr_iter(b'\n', &bytes).map(|at| at + 1));
        if starts.last() != Some(&bytes.len()) {
            starts.push(bytes.len());
        }
        Self { bytes, starts }
    }

    /// The same lines for comparing: other line endings, or a lost final newline, do not change them.
    pub fn with_plain_endings(bytes: &[u8]) -> Self {
        let (mut plain, mut next) = (Vec::with_capacity(bytes.len() + 1), 0);
        for at in memchr::memchr_iter(b'\r', bytes) {
            plain.extend_from_slice(&bytes[next..at]);
            next = at + 1;
        }
        plain.extend_from_slice(&bytes[next..]);
        if bytes.last().is_some_and(|&byte| byte != b'\n') {
            plain.push(b'\n');
        }
        Self::new(plain)
    }

    pub fn all(&self) -> Range<u32> {
        0..self.starts.len() as u32 - 1
    }

    pub fn bytes(&self) -> &[u8] {
        &self.bytes
    }

    pub fn slice(&self, lines: &Range<u32>) -> &[u8] {
        &self.bytes[self.starts[lines.start as usize]..self.starts[lines.end as usize]]
    }

    pub fn each(&self, lines: &Range<u32>) -> impl Iterator<Item = &[u8]> {
        lines.clone().map(|line| self.slice(&(line..line + 1)))
    }

    /// This text with each of the sorted ranges replaced.
    pub(crate) fn spliced<'a>(
        &self,
        replacements: impl IntoIterator<Item = (Range<u32>, &'a [u8])>,
    ) -> Vec<u8> {
        let mut bytes = Vec::with_capacity(self.bytes.len());
        let mut next = 0;
        for (range, replacement) in replacements {
            bytes.extend_from_slice(self.slice(&(next..range.start)));
            bytes.extend_from_slice(replacement);
            next = range.end;
        }
        bytes.extend_from_slice(self.slice(&(next..self.all().end)));
        bytes
    }

    /// Whether its first line ends in CRLF.
    pub(crate) fn is_crlf(&self) -> bool {
        self.each(&self.all()).next().is_some_and(|line| line.ends_with(b"\r\n"))
    }

    fn ends_open(&self, lines: &Range<u32>) -> bool {
        self.slice(lines).last().is_some_and(|&byte| byte != b'\n')
    }
}

/// The runs of changed lines, in order.
pub fn diff(old: &Lines, new: &Lines) -> Vec<Edit> {
    diff_within(old, new, &Edit { old: old.all(), new: new.all() })
}

pub(crate) fn diff_within(old: &Lines, new: &Lines, within: &Edit) -> Vec<Edit> {
    let (old_lines, new_lines): (Vec<_>, Vec<_>) =
        (old.each(&within.old).collect(), new.each(&within.new).collect());
    let mut edits: Vec<Edit> = Vec::new();
    let (mut old_at, mut new_at) = (within.old.start, within.new.start);
    // No deadline: the same texts must always give the same hunks.
    for op in similar::capture_diff_slices(Algorithm::Myers, &old_lines, &new_lines) {
        let edit = Edit {
            old: old_at..old_at + op.old_range().len() as u32,
            new: new_at..new_at + op.new_range().len() as u32,
        };
        (old_at, new_at) = (edit.old.end, edit.new.end);
        match edits.last_mut() {
            _ if op.tag() == DiffTag::Equal => {}
            Some(last) if last.old.end == edit.old.start => {
                (last.old.end, last.new.end) = (old_at, new_at)
            }
            _ => edits.push(edit),
        }
    }
    edits
}

/// A range of one text that two sets of edits change together.
#[derive(Debug)]
pub(crate) struct Region {
    pub middle: Range<u32>,
    pub left: RegionSide,
    pub right: RegionSide,
}

#[derive(Debug)]
pub(crate) struct RegionSide {
    /// Indexes of the edits that fall in the region.
    pub edits: Range<usize>,
    /// What they make of it.
    pub lines: Range<u32>,
}

/// Groups the edits from one text to `left_text` with those from the same text to `right_text`, where they overlap.
///
/// Adjacent edits stay apart. Two that are empty at one point overlap, and so does a last line without its LF with
/// everything after it: deciding those apart would glue lines together.
pub(crate) fn align(
    left: &[Edit],
    left_text: &Lines,
    right: &[Edit],
    right_text: &Lines,
) -> Vec<Region> {
    let sides = [left, right];
    let (mut next, mut growth) = ([0, 0], [0, 0]);
    let mut regions: Vec<Region> = Vec::new();
    let range_at =
        |side: usize, next: [usize; 2]| sides[side].get(next[side]).map(|edit| &edit.old);
    while let Some(first) =
        (0..2).filter_map(|side| range_at(side, next)).min_by_key(|range| (range.start, range.end))
    {
        let (first_edits, growth_before) = (next, growth);
        let mut middle = first.clone();
        let meet = first.is_empty() && (0..2).all(|side| range_at(side, next) == Some(first));
        let mut take = |side: usize, next: &mut [usize; 2], middle: &mut Range<u32>| {
            let edit = &sides[side][next[side]];
            middle.end = middle.end.max(edit.old.end);
            growth[side] += edit.growth();
            next[side] += 1;
        };
        take(usize::from(range_at(0, next) != Some(first)), &mut next, &mut middle);
        while let Some(side) = (0..2).find(|&side| {
            range_at(side, next)
                .is_some_and(|range| range.start < middle.end || (meet && range == first))
        }) {
            take(side, &mut next, &mut middle);
        }
        let flank = |side: usize| RegionSide {
            edits: first_edits[side]..next[side],
            lines: middle.start.wrapping_add_signed(growth_before[side])
                ..middle.end.wrapping_add_signed(growth[side]),
        };
        let region = Region { left: flank(0), right: flank(1), middle };
        match regions.last_mut() {
            Some(last)
                if left_text.ends_open(&last.left.lines)
                    || right_text.ends_open(&last.right.lines) =>
            {
                last.middle.end = region.middle.end;
                for (flank, more) in
                    [(&mut last.left, region.left), (&mut last.right, region.right)]
                {
                    (flank.edits.end, flank.lines.end) = (more.edits.end, more.lines.end);
                }
            }
            _ => regions.push(region),
        }
    }
    regions
}

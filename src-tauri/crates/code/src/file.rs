//! A changed file: both versions as lines, each parsed at most once and only when asked.

mod parse;

use std::ops::Range;
use std::sync::Arc;

use belay_protocol::OsText;
use belay_protocol::overview::{Place, PlaceSide};
use tree_sitter::{InputEdit, Point, Tree};

use self::parse::LazyTree;
use crate::languages::Language;

/// Several times the largest source files that people write. A tree takes some thirty times its text in memory.
const MAX_FILE_BYTES: usize = 2 << 20;
/// All versions of all files together.
const MAX_TOTAL_BYTES: usize = 128 << 20;

#[derive(Debug, Clone, Default)]
pub struct ChangedFile {
    /// Absent for an added file.
    pub old_path: Option<OsText>,
    /// Absent for a deleted file.
    pub new_path: Option<OsText>,
    pub old: Vec<u8>,
    pub new: Vec<u8>,
    /// In order. An added or deleted file has one, of all its lines.
    pub edits: Vec<Edit>,
    /// Whether the project marked it as generated before the change.
    pub is_marked_generated: bool,
}

/// A run of removed lines and the run that takes its place. Lines count from 0 and end at LF.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Edit {
    pub old: Range<u32>,
    pub new: Range<u32>,
}

impl Edit {
    pub(crate) fn lines(&self, side: PlaceSide) -> &Range<u32> {
        if side == PlaceSide::Old { &self.old } else { &self.new }
    }
}

pub(crate) struct File<'a> {
    pub old: Version<'a>,
    pub new: Version<'a>,
    /// In order, and within both versions.
    pub edits: Vec<Edit>,
    pub is_marked_generated: bool,
    /// Why it is simply left to read. Such a file has no trees.
    pub limit: Option<&'static str>,
}

/// One side of a file. An absent side is empty, and has the other side's path.
pub(crate) struct Version<'a> {
    pub path: &'a OsText,
    pub side: PlaceSide,
    pub exists: bool,
    pub bytes: &'a [u8],
    pub language: Option<&'static Language>,
    /// Where each line starts, and then the end of the text.
    starts: Vec<usize>,
    tree: Option<Arc<LazyTree<'a>>>,
}

pub(crate) fn prepare(files: &[ChangedFile]) -> Vec<File<'_>> {
    let mut total = 0;
    let mut limit_of = |file: &ChangedFile| {
        if file.old.len().max(file.new.len()) > MAX_FILE_BYTES {
            return Some("It is larger than 2 MiB.");
        }
        total += file.old.len() + file.new.len();
        (total > MAX_TOTAL_BYTES).then_some("The files before it already come to 128 MiB.")
    };
    files.iter().filter_map(|file| File::new(file, limit_of(file))).collect()
}

impl<'a> File<'a> {
    fn new(file: &'a ChangedFile, limit: Option<&'static str>) -> Option<Self> {
        let any_path = file.new_path.as_ref().or(file.old_path.as_ref())?;
        let version = |side, path: &'a Option<OsText>, bytes: &'a [u8]| {
            let mut version = Version::new(path.as_ref().unwrap_or(any_path), side, bytes);
            version.exists = path.is_some();
            if limit.is_some() {
                version.tree = None;
            }
            version
        };
        let mut old = version(PlaceSide::Old, &file.old_path, &file.old);
        let new = version(PlaceSide::New, &file.new_path, &file.new);
        let (mut old_end, mut new_end) = (0, 0);
        let within = |lines: &Range<u32>, end: &mut u32, count: u32| {
            let start = lines.start.clamp(*end, count);
            *end = lines.end.clamp(start, count);
            start..*end
        };
        let edits: Vec<Edit> = (file.edits.iter())
            .map(|edit| Edit {
                old: within(&edit.old, &mut old_end, old.line_count()),
                new: within(&edit.new, &mut new_end, new.line_count()),
            })
            .collect();
        old.parse_from(&new, edits.iter().map(|edit| (edit.new.clone(), edit.old.clone())));
        Some(Self { old, new, edits, is_marked_generated: file.is_marked_generated, limit })
    }

    /// Its new name, or its old one if it was deleted.
    pub fn path(&self) -> &'a OsText {
        self.new.path
    }

    pub fn version(&self, side: PlaceSide) -> &Version<'a> {
        if side == PlaceSide::Old { &self.old } else { &self.new }
    }
}

impl<'a> Version<'a> {
    pub fn new(path: &'a OsText, side: PlaceSide, bytes: &'a [u8]) -> Self {
        let mut starts = vec![0];
        starts.extend(memchr::memchr_iter(b'\n', bytes).map(|at| at + 1));
        if starts.last() != Some(&bytes.len()) {
            starts.push(bytes.len());
        }
        let language = Language::of(&path.to_string(), bytes);
        let parsed = language.filter(|_| bytes.len() <= MAX_FILE_BYTES);
        let tree = parsed.map(|language| LazyTree::new(language, bytes, None));
        Self { path, side, exists: true, bytes, language, starts, tree }
    }

    /// If it is mostly the same as `base`, only the rest will be parsed. `changes` are the lines of `base` that differ
    /// and those here that take their place, in order.
    pub fn parse_from(
        &mut self,
        base: &Self,
        changes: impl Iterator<Item = (Range<u32>, Range<u32>)>,
    ) {
        let (Some(language), Some(base_tree)) = (self.language, &base.tree) else { return };
        let (mut edits, mut base_at, mut at, mut kept) = (Vec::new(), 0, 0, 0);
        let end = |version: &Self| version.line_count()..version.line_count();
        for (from, to) in changes.chain([(end(base), end(self))]) {
            let text = self.text(&(at..to.start));
            if text != base.text(&(base_at..from.start)) {
                return;
            }
            (base_at, at, kept) = (from.end, to.end, kept + text.len());
            let (bytes, start) = (base.byte_range(&from), base.point(from.start));
            let added = self.point(to.end);
            edits.push(InputEdit {
                start_byte: bytes.start,
                old_end_byte: bytes.end,
                new_end_byte: bytes.start + self.text(&to).len(),
                start_position: start,
                old_end_position: base.point(from.end),
                new_end_position: Point::new(
                    start.row + added.row - self.point(to.start).row,
                    added.column,
                ),
            });
        }
        edits.pop();
        edits.reverse();
        if kept * 2 > self.bytes.len() && base.language.is_some_and(|it| it.name == language.name) {
            self.tree = Some(LazyTree::new(language, self.bytes, Some((base_tree.clone(), edits))));
        }
    }

    /// Where a line starts, or else where the text ends.
    fn point(&self, line: u32) -> Point {
        match line.checked_sub(1).map(|before| self.line(before)) {
            Some(last) if !last.ends_with(b"\n") => Point::new(line as usize - 1, last.len()),
            _ => Point::new(line as usize, 0),
        }
    }

    pub fn line_count(&self) -> u32 {
        self.starts.len() as u32 - 1
    }

    /// With its ending. Lines count from 0.
    pub fn line(&self, line: u32) -> &'a [u8] {
        self.text(&(line..line + 1))
    }

    pub fn text(&self, lines: &Range<u32>) -> &'a [u8] {
        &self.bytes[self.byte_range(lines)]
    }

    pub fn byte_range(&self, lines: &Range<u32>) -> Range<usize> {
        self.starts[lines.start as usize]..self.starts[lines.end as usize]
    }

    /// The line that holds this byte.
    pub fn line_at(&self, byte: usize) -> u32 {
        self.starts.partition_point(|&start| start <= byte) as u32 - 1
    }

    pub fn place(&self, lines: &Range<u32>) -> Place {
        let (start, lines) = (lines.start + 1, lines.len() as u32);
        Place { path: self.path.clone(), side: self.side, start, lines }
    }

    /// Absent without a language, or past a limit. It may hold errors.
    pub fn tree(&self) -> Option<&Tree> {
        self.tree.as_ref()?.get()
    }
}

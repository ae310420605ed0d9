//! A changed file: both versions as lines, each parsed at most once and only when asked.

use std::ops::{ControlFlow, Range};
use std::sync::OnceLock;
use std::time::{Duration, Instant};

use belay_protocol::OsText;
use belay_protocol::overview::{Place, PlaceSide};
use tree_sitter::{ParseOptions, ParseState, Parser, Tree};

use crate::languages::Language;

/// Several times the largest source files that people write. A tree takes some thirty times its text in memory.
const MAX_FILE_BYTES: usize = 2 << 20;
/// All versions of all files together.
const MAX_TOTAL_BYTES: usize = 128 << 20;
/// Ordinary code of the largest size parses in under a second. Recovery from errors can take minutes.
const MAX_PARSE_TIME: Duration = Duration::from_secs(5);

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
    tree: OnceLock<Option<Tree>>,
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
                version.tree = OnceLock::from(None);
            }
            version
        };
        let old = version(PlaceSide::Old, &file.old_path, &file.old);
        let new = version(PlaceSide::New, &file.new_path, &file.new);
        let (mut old_end, mut new_end) = (0, 0);
        let within = |lines: &Range<u32>, end: &mut u32, count: u32| {
            let start = lines.start.clamp(*end, count);
            *end = lines.end.clamp(start, count);
            start..*end
        };
        let edits = (file.edits.iter())
            .map(|edit| Edit {
                old: within(&edit.old, &mut old_end, old.line_count()),
                new: within(&edit.new, &mut new_end, new.line_count()),
            })
            .collect();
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
        Self { path, side, exists: true, bytes, language, starts, tree: OnceLock::new() }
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
        self.tree.get_or_init(|| parse(self.language?, self.bytes)).as_ref()
    }
}

fn parse(language: &Language, bytes: &[u8]) -> Option<Tree> {
    let mut parser = Parser::new();
    parser.set_language(&language.grammar()).ok()?;
    let started = Instant::now();
    let mut progress = |_: &ParseState| {
        if started.elapsed() < MAX_PARSE_TIME {
            ControlFlow::Continue(())
        } else {
            ControlFlow::Break(())
        }
    };
    let options = ParseOptions::new().progress_callback(&mut progress);
    parser.parse_with_options(&mut |at, _| bytes.get(at..).unwrap_or_default(), None, Some(options))
}

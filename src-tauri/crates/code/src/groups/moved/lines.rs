//! The lines of one side of all the files, numbered in a single row.

use std::ops::Range;
use std::sync::OnceLock;

use belay_protocol::overview::PlaceSide;

use super::outline::{self, Context, Setting};
use crate::file::{File, Version};
use crate::groups::text::{has_word, split_indentation};
use crate::partition::{LineState, Partition, Span};

pub(super) struct Line<'a> {
    pub file: usize,
    pub number: u32,
    pub indentation: &'a [u8],
    pub text: &'a [u8],
    pub state: LineState,
    /// How many unchanged lines with words come before it in its file.
    pub landmarks: u32,
}

pub(super) struct Lines<'f, 'a> {
    pub all: Vec<Line<'a>>,
    versions: Vec<&'f Version<'a>>,
    settings: Vec<OnceLock<Vec<Setting>>>,
    /// Where each file starts in `all`.
    pub starts: Vec<usize>,
}

impl Line<'_> {
    pub fn is_blank(&self) -> bool {
        matches!(self.text, b"" | b"\r")
    }

    pub fn has_word(&self) -> bool {
        has_word(self.text)
    }

    /// Letters and digits.
    pub fn weight(&self) -> usize {
        let is_letter = |byte: &&u8| byte.is_ascii_alphanumeric() || **byte >= 0xc0;
        self.text.iter().filter(is_letter).count()
    }
}

impl<'f, 'a> Lines<'f, 'a> {
    pub fn new(files: &'f [File<'a>], partition: &Partition, side: PlaceSide) -> Self {
        let (mut all, mut starts) = (Vec::new(), Vec::new());
        for (index, file) in files.iter().enumerate() {
            starts.push(all.len());
            let states = partition.states(index, side);
            let is_open = |side| partition.states(index, side).contains(&LineState::ToRead);
            if file.limit.is_some() || !(is_open(PlaceSide::Old) || is_open(PlaceSide::New)) {
                continue;
            }
            let mut landmarks = 0;
            for (number, &state) in (0..).zip(states) {
                let (indentation, text) = split_indentation(file.version(side).line(number));
                let line = Line { file: index, number, indentation, text, state, landmarks };
                landmarks += u32::from(state == LineState::Unchanged && line.has_word());
                all.push(line);
            }
        }
        let versions = files.iter().map(|file| file.version(side)).collect();
        Self { all, versions, settings: files.iter().map(|_| OnceLock::new()).collect(), starts }
    }

    /// The line so far from another, if it is in the same file and no group holds it.
    pub fn beside(&self, from: usize, by: isize) -> Option<usize> {
        let at = from.checked_add_signed(by)?;
        let line = self.all.get(at)?;
        (line.file == self.all[from].file && !matches!(line.state, LineState::Folded(_)))
            .then_some(at)
    }

    pub fn is_to_read(&self, at: usize) -> bool {
        self.all[at].state == LineState::ToRead
    }

    pub fn unchanged(&self, file: usize) -> impl Iterator<Item = usize> {
        let end = self.starts.get(file + 1).copied().unwrap_or(self.all.len());
        (self.starts[file]..end).filter(|&at| self.all[at].state == LineState::Unchanged)
    }

    pub fn settings(&self, file: usize) -> &[Setting] {
        self.settings[file].get_or_init(|| outline::settings(self.versions[file]))
    }

    /// The lines of the function that holds this one.
    pub fn scope(&self, at: usize) -> Option<Range<usize>> {
        let Line { file, number, .. } = self.all[at];
        let (first, last) = self.settings(file)[number as usize].function?;
        Some(self.starts[file] + first as usize..self.starts[file] + last as usize + 1)
    }

    pub fn context(&self, at: usize) -> Option<Context> {
        self.settings(self.all[at].file)[self.all[at].number as usize].context
    }

    /// `lines` are in the same file as `beside`.
    pub fn span(&self, lines: Range<usize>, beside: usize) -> Span {
        let file = self.all[beside].file;
        let start = self.starts[file];
        Span { file, lines: (lines.start - start) as u32..(lines.end - start) as u32 }
    }
}

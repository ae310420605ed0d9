//! Two versions of a document, compared block by block and marked word by word.

mod blocks;
mod decide;
mod draw;
mod names;
mod numbering;
mod steps;
mod words;

use std::collections::{BTreeSet, HashMap};
use std::ops::Range;

use belay_protocol::compare::{Difference, PageChanges, PageRequest};
use belay_protocol::documents::DocumentChanges;
use belay_protocol::preview::TocEntry;
use belay_protocol::{Error, ErrorCode, Result};

use self::blocks::Block;
use self::numbering::Count;
use self::steps::Step;
use super::SPEC;
use super::outline::Notes;
use super::parse::{Parsed, Source};
use super::prose::{self, Prose};
use crate::align::{NEW, OLD, SIDE_NAMES, SIDES, for_both};
use crate::budget;
use crate::compare::{Comparison, Pair, Texts, json, kind_of};
use crate::formats::MIB;
use crate::reading::lines_with_endings;

/// For each version. Both must fit in the worker's memory.
const MAX_MIB: u64 = 32;
const MAX_ELEMENTS: usize = 500_000;

pub(crate) struct Document<'a> {
    texts: Texts<'a>,
    /// The old, then the new.
    versions: [Version<'a>; 2],
    steps: Vec<Step>,
    counts: Vec<Count>,
    changes: Vec<Change>,
}

struct Version<'a> {
    written: &'a str,
    /// Where each line is in `written`, without its ending.
    lines: Vec<Range<usize>>,
    source: Source,
    blocks: Vec<Block>,
    toc: Vec<TocEntry>,
    notes: Notes,
}

struct Change {
    id: String,
    /// An empty run stands for the blank lines before that step.
    steps: Range<usize>,
}

pub fn compare<'a>(pair: &Pair<'a>) -> Result<Box<dyn Comparison + 'a>> {
    let (texts, is_mdx) = (Texts::decode(pair)?, pair.names.into_iter().any(super::is_mdx));
    let both = [texts.old, texts.new];
    let [old, new] = for_both(texts.new.len(), |side| Version::parse(both[side], side, is_mdx));
    Ok(Box::new(Document::new(pair, texts, [old?, new?])))
}

fn refusal(side: usize, why: &str) -> Error {
    let message =
        format!("The {} version cannot be compared as a document. {why}", SIDE_NAMES[side]);
    Error::new(ErrorCode::TooLarge, message, "Compare it by lines.")
}

/// Whether it is more than is drawn whole.
fn is_large(text: &str) -> bool {
    text.len() as u64 > SPEC.max_bytes
}

/// A large document has as long as the worker has.
fn in_time<T>(texts: &[&str], work: impl FnOnce() -> T) -> T {
    if texts.iter().copied().any(is_large) { work() } else { budget::within(work) }
}

impl<'a> Version<'a> {
    fn parse(written: &'a str, side: usize, is_mdx: bool) -> Result<Self> {
        if written.len() as u64 > MAX_MIB * MIB {
            return Err(refusal(side, &format!("It is larger than {MAX_MIB} MiB.")));
        }
        let source = Source::new(written);
        let parsed = in_time(&[written], || Parsed::new(&source, MAX_ELEMENTS, is_mdx));
        if let Some(excess) = &parsed.excess {
            return Err(refusal(side, excess));
        }
        let blocks = blocks::of(&source, &parsed);
        let Parsed { toc, notes, .. } = parsed;
        Ok(Self::new(written, source, blocks, (toc, notes)))
    }

    fn new(
        written: &'a str,
        source: Source,
        blocks: Vec<Block>,
        (toc, notes): (Vec<TocEntry>, Notes),
    ) -> Self {
        let (mut lines, mut start) = (Vec::new(), 0);
        for (line, ending) in lines_with_endings(written) {
            lines.push(start..start + line.len());
            start += line.len() + ending.len();
        }
        Self { written, lines, source, blocks, toc, notes }
    }

    /// With LF for every line ending.
    fn text_of(&self, block: usize) -> &str {
        self.source.text_of(self.blocks[block].lines.clone())
    }

    /// Where a block is in `written`.
    fn place(&self, block: usize) -> Range<usize> {
        let lines = &self.blocks[block].lines;
        self.lines[lines.start].start..self.lines[lines.end - 1].end
    }

    /// The line ending and blank lines before a block or, one past the last block, at the end.
    fn gap(&self, block: usize) -> &'a str {
        let start = block.checked_sub(1).map_or(0, |before| self.place(before).end);
        let end = self.blocks.get(block).map_or(self.written.len(), |_| self.place(block).start);
        &self.written[start..end]
    }
}

impl<'a> Document<'a> {
    fn new(pair: &Pair, texts: Texts<'a>, versions: [Version<'a>; 2]) -> Self {
        let mut steps = in_time(&[texts.old, texts.new], || steps::align(&versions));
        let counts = numbering::counts(&versions, &mut steps);
        let mut runs = steps::runs(&versions, &steps);
        let mut document = Document { texts, versions, steps, counts, changes: Vec::new() };
        let respaced = (0..=document.steps.len()).filter(|&at| document.is_respaced(at));
        runs.extend(respaced.map(|at| at..at));
        runs.sort_by_key(|run| (run.start, run.end));
        document.changes = document.identify(runs, pair);
        document
    }

    pub fn of_prose(pair: &Pair<'a>, [old, new]: [Prose; 2]) -> Result<Self> {
        let version = |side: usize, prose: Prose| {
            if prose.elements() > MAX_ELEMENTS {
                return Err(refusal(side, "It has more than 500,000 elements."));
            }
            let written = &pair.keep(side, vec![prose.text])[0];
            let (source, parsed) = (Source::new(written), Parsed::of(prose.events));
            let blocks = blocks::of(&source, &parsed);
            Ok(Version::new(written, source, blocks, (parsed.toc, parsed.notes)))
        };
        let versions = [version(OLD, old)?, version(NEW, new)?];
        Ok(Self::new(pair, Texts::made(versions.each_ref().map(|it| it.written)), versions))
    }

    /// One for each block, in plain text, for a format that has no lines.
    pub fn differences_by_block(&self, pair: &Pair) -> Vec<Difference> {
        let changed = self.steps.iter().enumerate().filter(|(_, step)| !step.is_kept);
        let difference = |(at, Step { blocks, .. }): (usize, &Step)| {
            let [old, new] = SIDES.map(|side| {
                let text = blocks[side]
                    .map(|it| prose::plain(self.versions[side].blocks[it].events.iter()));
                json(text.as_deref().map(|text| text.trim_end_matches('\n')))
            });
            let block = blocks[NEW].or(blocks[OLD]).unwrap_or_default();
            let aspect =
                if old.0.get() == new.0.get() { ", its formatting, links or images" } else { "" };
            let (id, kind, place) =
                (pair.id((at, blocks)), kind_of(*blocks), format!("block {block}{aspect}"));
            Difference {
                id,
                kind,
                place,
                at: json(serde_json::json!({ "block": block })),
                old,
                new,
            }
        };
        changed.map(difference).collect()
    }

    /// A document is one page.
    pub fn page(&self, unchanged: bool) -> DocumentChanges {
        in_time(&[self.texts.old, self.texts.new], || draw::page(self, unchanged))
    }

    fn is_large(&self) -> bool {
        self.versions.iter().any(|version| is_large(version.written))
    }

    /// The gaps before a step that was kept, or at the end.
    fn gaps(&self, step: usize) -> [&str; 2] {
        [0, 1].map(|side| {
            let version = &self.versions[side];
            let block = self.steps.get(step).and_then(|step| step.blocks[side]);
            version.gap(block.unwrap_or(version.blocks.len()))
        })
    }

    /// Blank lines beside a changed block go with that change.
    fn is_respaced(&self, step: usize) -> bool {
        let around = self.steps.iter().take(step + 1).skip(step.saturating_sub(1));
        let [old, new] = self.gaps(step).map(|gap| decide::with_ending(gap, "\n"));
        around.clone().all(|step| step.is_kept) && old != new
    }

    fn blocks_in(&self, run: &Range<usize>, side: usize) -> Option<Range<usize>> {
        let mut blocks = self.steps[run.clone()].iter().filter_map(|step| step.blocks[side]);
        let first = blocks.next()?;
        Some(first..blocks.next_back().unwrap_or(first) + 1)
    }

    /// What a run is in each version, as written.
    fn sides(&self, run: &Range<usize>) -> [Option<&str>; 2] {
        if run.is_empty() {
            return self.gaps(run.start).map(Some);
        }
        [0, 1].map(|side| {
            let (version, blocks) = (&self.versions[side], self.blocks_in(run, side)?);
            let (first, last) = (version.place(blocks.start), version.place(blocks.end - 1));
            Some(&version.written[first.start..last.end])
        })
    }

    /// Changes that read alike are told apart by how many steps before them have the text of their first block. A
    /// step that has been decided still counts, as a block that is kept.
    fn identify(&self, runs: Vec<Range<usize>>, pair: &Pair) -> Vec<Change> {
        let texts = |step: &Step| {
            [0, 1].map(|side| {
                let (version, block) = (&self.versions[side], step.blocks[side]?);
                Some(if step.is_counted {
                    version.unnumbered(block)
                } else {
                    [version.text_of(block), ""]
                })
            })
        };
        let (mut seen, mut counted) = (HashMap::<_, usize>::new(), 0);
        let changes = runs.into_iter().map(|run| {
            for step in &self.steps[counted..run.start] {
                *seen.entry(texts(step)).or_default() += 1;
            }
            counted = run.start;
            let [old, new] = self.steps.get(run.start).map(texts).unwrap_or_default();
            let alike = BTreeSet::from([[old, new], [old, old], [new, new]]);
            let before: usize = alike.iter().filter_map(|texts| seen.get(texts)).sum();
            // A number that follows other decisions is no part of an id.
            let steps = &self.steps[run.clone()];
            let id = match steps.iter().any(|step| step.is_counted) {
                true => pair.id((steps.iter().map(texts).collect::<Vec<_>>(), before)),
                false => pair.id((self.sides(&run), [old, new], before)),
            };
            Change { id, steps: run }
        });
        changes.collect()
    }

    /// In the new version, or in the old for what was only removed. Counted from 1.
    fn line_of(&self, run: &Range<usize>) -> usize {
        let from = run.start..(run.end.max(run.start + 1)).min(self.steps.len());
        let first = |side: usize| {
            Some(self.versions[side].blocks[self.blocks_in(&from, side)?.start].lines.start + 1)
        };
        first(1).or_else(|| first(0)).unwrap_or(self.versions[1].lines.len().max(1))
    }
}

impl Comparison for Document<'_> {
    fn differences(&self) -> Vec<Difference> {
        let difference = |Change { id, steps }: &Change| {
            let sides = self.sides(steps);
            let (line, [old, new]) = (self.line_of(steps), sides.map(json));
            let (place, at) = (format!("line {line}"), json(serde_json::json!({ "line": line })));
            Difference { id: id.clone(), kind: kind_of(sides), place, at, old, new }
        };
        self.changes.iter().map(difference).collect()
    }

    fn show(&self, page: PageRequest) -> PageChanges {
        PageChanges::Document(self.page(page.unchanged))
    }

    fn decide(&self, target: usize, ids: &mut BTreeSet<String>) -> Result<Vec<u8>> {
        let chosen = self.changes.iter().filter(|change| ids.remove(&change.id));
        let runs: Vec<_> = chosen.map(|change| change.steps.clone()).collect();
        self.texts.edited(target, decide::edits(self, target, &runs))
    }

    fn problems(&self) -> Vec<String> {
        self.texts.problems().collect()
    }
}
